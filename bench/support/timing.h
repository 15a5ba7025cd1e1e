/* The one method of timing: a first call, then the median of 7 batches, each timed by the wall
 * clock around its calls and one final wait. */
#ifndef BENCH_SUPPORT_TIMING_H
#define BENCH_SUPPORT_TIMING_H

#include <lazuli.h>

typedef struct timed {
    void (*call)(void *state);
    void (*wait)(void *state);
    void *state;
} timed;

typedef struct timing {
    double first, median; /* seconds a call */
} timing;

double seconds_now(void);
timing time_calls(timed work, int calls);

/* Sorts them. */
double seconds_median(double *seconds, size_t count);

/* These end the program with a message if something failed. */
void require(bool condition, const char *cause);
lz_context *context_open(void);

/* Whether the arguments include the name, or there are none. */
bool is_chosen(const char *name, int argc, char **argv);

/* Floats uniform in [0.1, 1.1), the same on every run; to be freed. */
float *noise_create(size_t count);

#endif
