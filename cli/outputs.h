/* Saving the results that -o names, each in the format that its file's name stands for. */
#ifndef CLI_OUTPUTS_H
#define CLI_OUTPUTS_H

#include "cli/files.h"
#include "cli/request.h"

/* The set has a file for each output of the request, from `first` on. */
outcome outputs_save(file_set *files, size_t first, const request *asked, const lz_array *results);

#endif
