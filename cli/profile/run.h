/* The two ways in which `lazuli profile` makes records of its own. */
#ifndef CLI_PROFILE_RUN_H
#define CLI_PROFILE_RUN_H

#include "cli/files.h"
#include "cli/profile/records.h"
#include "cli/request.h"

/* Warms the program up, and records `rounds` runs. From index `first` on, the set has a file for
 * each output of the request and then one for its statistics, which this writes. */
outcome program_profile(records *all, request *asked, long rounds, file_set *files, size_t first);

/* Runs a command, whose arguments end with NULL, and adds a lane for each context that it and its
 * children open. If it fails, that is reported and `succeeded` cleared, but its records count. */
outcome command_profile(records *all, char **arguments, const char *device, bool *succeeded);

#endif
