/* The 16 workloads: each as a graph, and as plain C that gives any one element of a result. */
#ifndef BENCH_SUPPORT_WORKLOAD_H
#define BENCH_SUPPORT_WORKLOAD_H

#include <lazuli.h>

enum {
    WORKLOAD_COUNT = 16,
    MOST_INPUTS = 4,
    MOST_OUTPUTS = 3
};

typedef struct host_inputs {
    const float *data[MOST_INPUTS];
    const lz_shape *shapes;
} host_inputs;

typedef struct workload {
    const char *name;
    void (*build)(const lz_array *in, lz_array *out);
    /* Element `at` of an output. For a position, the distance that it should lead to. */
    double (*expect)(const host_inputs *in, int output, int64_t at);
    int input_count, output_count;
    lz_shape shapes[MOST_INPUTS];
} workload;

/* The elements in a large array: 2^27 on a GPU, and 2^24 on a CPU. */
int64_t workload_size(bool gpu);

void workloads_list(bool gpu, workload list[WORKLOAD_COUNT]);

/* ---- expected.c ---- */

#define EACH_WORKLOAD(row)                                                                      \
    row(triad) row(black_scholes) row(haversine) row(gelu_bias) row(adam) row(squared_distance) \
        row(column_stats) row(softmax) row(layer_norm) row(jacobi_residual) row(transpose_add)  \
            row(nbody) row(nearest_centre) row(running_sum) row(rgb_to_gray) row(small_chain)
#define DECLARE_EXPECTED(name) double name##_expect(const host_inputs *in, int output, int64_t at);
EACH_WORKLOAD(DECLARE_EXPECTED)

/* The squared distance from a point to a centre. */
double centre_distance(const host_inputs *in, int64_t point, int64_t centre);

#endif
