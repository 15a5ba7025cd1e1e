/* Products of CSR matrices with a vector and with a matrix. With arguments, only the workloads
 * named. Prints CSV; sparse.py sets it beside the peers, and compares the results' mean squares. */
#include "support/timing.h"

#include <lazuli/toolbox.h>

#include <stdio.h>

/* These give each row's length, and the column of entry k, which is number j of row i. */
#define BANDED "0 * i + 17", "(i + j - 8) % n"
#define SCATTERED "(k * k % 1000003 * 7919 + k * 104729) % n"
/* A length of L or more has a chance of about 2 / L, and the longest is a twentieth of a row. */
#define POWER_LAW "2 * n // (i * 2654435761 % n + 40)", SCATTERED
#define POWER_LAW_SORTED "2 * n // (i + 40)", SCATTERED

typedef struct product_workload {
    const char *name, *lengths, *columns;
    lz_dtype dtype;
    int breadth; /* of the dense matrix; 0 for a vector */
} product_workload;

static const product_workload product_workloads[] = {
    {"banded", BANDED, LZ_FLOAT64, 0},
    {"banded_single", BANDED, LZ_FLOAT32, 0},
    {"power_law", POWER_LAW, LZ_FLOAT64, 0},
    {"power_law_single", POWER_LAW, LZ_FLOAT32, 0},
    {"power_law_sorted", POWER_LAW_SORTED, LZ_FLOAT64, 0},
    {"banded_matrix", BANDED, LZ_FLOAT32, 32},
    {"power_law_matrix", POWER_LAW, LZ_FLOAT32, 32}};

typedef struct product_trial {
    lz_context *cx;
    lz_sparse a;
    lz_array x;
} product_trial;

static void product_call(void *state)
{
    const product_trial *t = state;
    lz_scope scope = lz_enter(t->cx);
    require(lz_eval(lz_sparse_matmul(t->a, t->x)) == LZ_OK, NULL);
    lz_leave(scope);
}

static void product_wait(void *state)
{
    require(lz_sync(((product_trial *)state)->cx) == LZ_OK, NULL);
}

static lz_sparse matrix_make(lz_context *cx, const product_workload *chosen, int64_t n)
{
    lz_array lengths = lz_expr(chosen->lengths, LZ_AS("i", lz_arange(cx, LZ_INT64, n)), n);
    lz_array offsets = lz_expr("cumulative_sum(lengths, include_initial=True)", lengths);
    int64_t entries = 0;
    require(lz_item_int64(lz_sum(lengths), &entries) == LZ_OK, NULL);
    lz_array k = lz_arange(cx, LZ_INT64, entries);
    lz_array i = lz_sub(lz_searchsorted(offsets, k, LZ_RIGHT), 1);
    lz_array j = lz_sub(k, lz_take(offsets, i));
    lz_array values = lz_astype(lz_expr("float32(k * 37 % 251) / 251 - 0.25", k), chosen->dtype);
    lz_sparse a =
        lz_sparse_csr(values, offsets, lz_expr(chosen->columns, i, j, k, n), LZ_SHAPE(n, n));
    require(lz_eval(a.values, a.rows, a.columns) == LZ_OK, NULL);
    return a;
}

static void product_workload_run(lz_context *cx, const product_workload *chosen)
{
    lz_scope scope = lz_enter(cx);
    int64_t n = (lz_device_is_gpu(cx) ? 1 << 22 : 1 << 19) / (chosen->breadth > 0 ? 8 : 1);
    lz_shape shape = chosen->breadth > 0 ? LZ_SHAPE(n, chosen->breadth) : LZ_SHAPE(n);
    lz_array k = lz_arange(cx, LZ_INT64, chosen->breadth > 0 ? n * chosen->breadth : n);
    lz_array x = lz_astype(lz_expr("float32(k * 101 % 241) / 241", k), chosen->dtype);
    product_trial t = {cx, matrix_make(cx, chosen, n), lz_reshape(x, shape)};
    require(lz_eval(t.x) == LZ_OK, NULL);
    timed work = {product_call, product_wait, &t};
    double seconds = time_calls(work, lz_device_is_gpu(cx) ? 10 : 1).median, mean_square = 0;
    lz_array y = lz_sparse_matmul(t.a, t.x);
    require(lz_item_double(lz_mean(lz_mul(y, y)), &mean_square) == LZ_OK, NULL);
    printf("%s,%s,%lld %d,%.4f,%.7g\n", chosen->name, lz_dtype_name(chosen->dtype), (long long)n,
           chosen->breadth, 1e3 * seconds, mean_square);
    (void)fflush(stdout);
    lz_leave(scope);
}

int main(int argc, char **argv)
{
    lz_context *cx = context_open();
    puts("workload,type,rows and breadth,ms,mean_square");
    for (size_t i = 0; i < sizeof product_workloads / sizeof *product_workloads; i++)
        if (is_chosen(product_workloads[i].name, argc, argv))
            product_workload_run(cx, &product_workloads[i]);
    lz_close(cx);
    return 0;
}
