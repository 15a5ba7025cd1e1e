/* lazuli warm --tune. */
#ifndef CLI_WARM_TUNE_H
#define CLI_WARM_TUNE_H

#include "cli/warm/sources.h"

/* Shares the time among the programs, adds their winners to the bundle, and unless it is quiet says
 * what each gained. */
outcome sources_tune(sources *found, lz_bundle *bundle, const lz_sizes *sizes, double seconds,
                     bool quiet);

#endif
