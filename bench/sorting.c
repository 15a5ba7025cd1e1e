/* Sorts and selections along rows. With arguments, only the operations or the shapes named. Prints
 * CSV; sorting.py sets it beside the peers, and compares a weighted mean of each result. */
#include "support/timing.h"

#include <stdio.h>

typedef struct row_shape {
    const char *name, *type;
    int gpu_rows, gpu_length, cpu_rows, cpu_length, k;
} row_shape;

static const row_shape row_shapes[] = {
    {"one_long", "float32", 1, 1 << 26, 1, 1 << 22, 100},
    {"one_medium", "float32", 1, 1 << 20, 1, 1 << 16, 100},
    {"many_long", "float32", 1 << 10, 1 << 16, 1 << 6, 1 << 16, 100},
    {"many_medium", "float32", 1 << 14, 1 << 12, 1 << 10, 1 << 12, 64},
    {"many_short", "float32", 1 << 17, 1 << 9, 1 << 13, 1 << 9, 8},
    {"many_tiny", "float32", 1 << 21, 1 << 4, 1 << 18, 1 << 4, 2},
    {"one_long_double", "float64", 1, 1 << 25, 1, 1 << 21, 100000}};

typedef enum operation {
    SORT,
    ARGSORT,
    MEDIAN,
    TOP_K
} operation;

static const char *const operation_names[] = {"sort", "argsort", "median", "top_k"};

typedef struct sort_trial {
    lz_context *cx;
    operation what;
    lz_array x;
    int k;
} sort_trial;

/* Top-k computes the positions too, as the peers' does. */
static lz_array trial_evaluate(const sort_trial *t)
{
    lz_array y = t->what == SORT      ? lz_sort(t->x)
                 : t->what == ARGSORT ? lz_argsort(t->x)
                 : t->what == MEDIAN  ? lz_median(t->x, 1)
                                      : lz_top_k(t->x, t->k);
    require(lz_eval(y, t->what == TOP_K ? lz_arg_top_k(t->x, t->k) : y) == LZ_OK, NULL);
    return y;
}

static void trial_call(void *state)
{
    const sort_trial *t = state;
    lz_scope scope = lz_enter(t->cx);
    trial_evaluate(t);
    lz_leave(scope);
}

static void trial_wait(void *state)
{
    require(lz_sync(((sort_trial *)state)->cx) == LZ_OK, NULL);
}

/* Scattered over (-0.25, 0.75), as sorting.py makes them. */
static lz_array rows_make(const char *type, int rows, int length)
{
    char program[200];
    (void)snprintf(program, sizeof program,
                   "h = arange(%d) * 48271 %% 2147483647; "
                   "reshape(%s(h * h %% 2147483647 / 2147483647 - 0.25), (%d, %d))",
                   rows * length, type, rows, length);
    lz_array x = lz_expr(program);
    require(lz_eval(x) == LZ_OK, NULL);
    return x;
}

static void workload_run(lz_context *cx, const row_shape *shape, operation what)
{
    lz_scope scope = lz_enter(cx);
    bool gpu = lz_device_is_gpu(cx);
    int rows = gpu ? shape->gpu_rows : shape->cpu_rows;
    int length = gpu ? shape->gpu_length : shape->cpu_length;
    sort_trial t = {cx, what, rows_make(shape->type, rows, length), shape->k};
    double seconds = time_calls((timed){trial_call, trial_wait, &t}, gpu ? 3 : 1).median, mean = 0;
    lz_array y = lz_ravel(trial_evaluate(&t));
    lz_array weighted = lz_expr("mean(float64(y) * (arange(size(y)) % 7 + 1))", y);
    require(lz_item_double(weighted, &mean) == LZ_OK, NULL);
    printf("%s,%s,%s,%d,%d,%d,%.4f,%.15g\n", operation_names[what], shape->name, shape->type, rows,
           length, shape->k, 1e3 * seconds, mean);
    (void)fflush(stdout);
    lz_leave(scope);
}

int main(int argc, char **argv)
{
    lz_context *cx = context_open();
    puts("operation,shape,type,rows,length,k,ms,mean");
    for (operation what = SORT; what <= TOP_K; what++)
        for (size_t i = 0; i < sizeof row_shapes / sizeof *row_shapes; i++)
            if (is_chosen(operation_names[what], argc, argv) ||
                is_chosen(row_shapes[i].name, argc, argv))
                workload_run(cx, &row_shapes[i], what);
    lz_close(cx);
    return 0;
}
