/* What following a piece of advice would save, from the records alone. docs/profiling.md gives each
 * method. */
#ifndef CLI_PROFILE_GAINS_H
#define CLI_PROFILE_GAINS_H

#include "cli/profile/records.h"

typedef struct gain {
    double milliseconds;
    const char *basis; /* how it was estimated; NULL if the records give no estimate */
} gain;

gain gain_of_reading_once(const json_t *transfer);
gain gain_of_pinning(const records *all, const json_t *transfer);
gain gain_of_computing_once(const json_t *kernel);
gain gain_of_dense_access(const records *all, const json_t *kernel);
gain gain_of_float32(const records *all, const json_t *kernel);
gain gain_of_one_program(const json_t *kernel);

/* From the sums over the kernels of one loop. */
gain gain_of_graph_loop(double host_ms, double idle_ms);

#endif
