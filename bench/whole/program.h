/* Twelve whole programs, with what real code has around its kernels: time loops, boundary writes,
 * recurrences, masks, sparse rows and matrix products. bench/program_peers.py has the same. */
#ifndef BENCH_WHOLE_PROGRAM_H
#define BENCH_WHOLE_PROGRAM_H

#include "rounds.h"

enum {
    PROGRAM_COUNT = 12,
    MOST_PROGRAM_INPUTS = 4,
    MOST_PROGRAM_RESULTS = 2
};

typedef enum program_size {
    SIZE_SMALL,
    SIZE_CPU,
    SIZE_GPU
} program_size;

typedef struct program {
    const char *name;
    /* Returns the number of results. */
    size_t (*build)(loop_form form, const lz_array *in, lz_array *out);
    lz_dtype dtype;
    size_t input_count;
    lz_shape shapes[MOST_PROGRAM_INPUTS];
} program;

void programs_list(program_size size, program list[PROGRAM_COUNT]);

/* Uploads the numbers that NumPy's default_rng(1).random(shape, dtype) + 0.1 gives, for each input
 * in turn. */
void inputs_upload(lz_context *cx, const program *p, lz_array *in);

#endif
