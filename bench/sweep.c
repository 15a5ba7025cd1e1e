/* Looks for cliffs: five operations over lengths, row lengths, alignments and types, each as a
 * share of the device's copy rate. With arguments, only the operations named. Prints CSV. */
#include "support/ceiling.h"
#include "support/workload.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct operation {
    const char *name, *program;
    int inputs;
    bool rows, floats_only;
} operation;

static const operation operations[] = {
    {"triad", "a * b + c", 3, false, false},
    {"triad_unaligned", "a[1:-2] * b[2:-1] + c[3:]", 3, false, false},
    {"sum", "sum(a)", 1, false, false},
    {"sum_unaligned", "sum(a[1:])", 1, false, false},
    {"row_sum", "sum(a, axis=1)", 1, true, false},
    {"column_sum", "sum(a, axis=0)", 1, true, false},
    {"softmax", "e = exp(a - max(a, axis=1, keepdims=True)); e / sum(e, axis=1, keepdims=True)", 1,
     true, true},
    {"transpose", "a.T", 1, true, false},
};

static const lz_dtype dtypes[] = {LZ_FLOAT32, LZ_FLOAT64, LZ_UINT8};
static const int64_t row_lengths[] = {3, 10, 32, 100, 1001, 4096, 10000, 100003, 1000000};

typedef struct trial {
    lz_context *cx;
    const operation *op;
    lz_array in[3];
    double result_bytes;
} trial;

static double bytes_of(lz_array x)
{
    return (double)lz_size(x) * (double)lz_dtype_size(lz_dtype_of(x));
}

static void trial_call(void *state)
{
    trial *t = state;
    lz_scope scope = lz_enter(t->cx);
    lz_array a = t->in[0], b = t->in[1], c = t->in[2];
    lz_array result = lz_expr(t->op->program, a, b, c);
    require(lz_eval(result) == LZ_OK, NULL);
    t->result_bytes = bytes_of(result);
    lz_leave(scope);
}

static void trial_wait(void *state)
{
    require(lz_sync(((trial *)state)->cx) == LZ_OK, NULL);
}

static void case_run(lz_context *cx, const operation *op, lz_dtype dtype, lz_shape shape,
                     double ceiling)
{
    lz_scope scope = lz_enter(cx);
    trial t = {.cx = cx, .op = op};
    for (int i = 0; i < 3; i++) {
        lz_array noise = lz_random_uniform(cx, LZ_FLOAT32, shape, (uint64_t)i);
        t.in[i] = lz_astype(lz_mul(noise, dtype == LZ_UINT8 ? 255 : 1), dtype);
    }
    for (int i = 0; i < op->inputs; i++)
        require(lz_eval(t.in[i]) == LZ_OK, NULL);
    double seconds =
        time_calls((timed){trial_call, trial_wait, &t}, lz_device_is_gpu(cx) ? 10 : 1).median;
    double bytes = op->inputs * bytes_of(t.in[0]) + t.result_bytes;
    printf("%s,%s,%" PRId64 ",%" PRId64 ",%.1f,%.4f,%.0f\n", op->name, lz_dtype_name(dtype),
           shape.extents[0], op->rows ? shape.extents[1] : 1, 1e-6 * bytes, 1e3 * seconds,
           100 * bytes / seconds / ceiling);
    (void)fflush(stdout);
    lz_leave(scope);
}

static void operation_sweep(lz_context *cx, const operation *op, lz_dtype dtype, double ceiling)
{
    int64_t largest = lz_device_is_gpu(cx) ? 100000000 : 10000000;
    for (int64_t length = 1000; !op->rows && length <= largest; length *= 10)
        if (dtype == LZ_FLOAT32 || length == largest)
            case_run(cx, op, dtype, LZ_SHAPE(length + 3), ceiling);
    for (size_t i = 0; op->rows && i < sizeof row_lengths / sizeof *row_lengths; i++)
        case_run(cx, op, dtype, LZ_SHAPE(largest / row_lengths[i], row_lengths[i]), ceiling);
}

int main(int argc, char **argv)
{
    lz_context *cx = context_open();
    double copy_rate = copy_rate_measure(cx, (size_t)workload_size(lz_device_is_gpu(cx)));
    puts("operation,dtype,rows,columns,megabytes,ms,percent_of_copy");
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++)
        for (size_t k = 0; k < sizeof dtypes / sizeof *dtypes; k++)
            if (is_chosen(operations[i].name, argc, argv) &&
                !(operations[i].floats_only && dtypes[k] == LZ_UINT8))
                operation_sweep(cx, &operations[i], dtypes[k], copy_rate);
    lz_close(cx);
    return 0;
}
