/* Matrix products. With arguments, only the workloads named. Prints CSV; products.py sets it beside
 * the peers, and compares the mean squares of the results. */
#include "support/timing.h"

#include <stdio.h>

typedef struct product_size {
    int count, rows, depth, columns;
} product_size;

typedef struct product_workload {
    const char *name, *type;
    product_size gpu, cpu;
    bool left_transposed, right_transposed; /* as they are stored */
} product_workload;

static const product_workload product_workloads[] = {
    {"square", "float32", {1, 4096, 4096, 4096}, {1, 1024, 1024, 1024}, false, false},
    {"odd", "float32", {1, 4093, 4091, 4099}, {1, 1021, 1019, 1031}, false, false},
    {"tall", "float32", {1, 262144, 256, 128}, {1, 16384, 256, 128}, false, false},
    {"long_inner", "float32", {1, 256, 262144, 128}, {1, 256, 16384, 128}, true, false},
    {"batched", "float32", {512, 256, 256, 256}, {128, 128, 128, 128}, false, false},
    {"left_transposed", "float32", {1, 4096, 4096, 4096}, {1, 1024, 1024, 1024}, true, false},
    {"right_transposed", "float32", {1, 4096, 4096, 4096}, {1, 1024, 1024, 1024}, false, true},
    {"medium", "float32", {1, 1024, 1024, 1024}, {1, 512, 512, 512}, false, false},
    {"small", "float32", {1, 256, 256, 256}, {1, 256, 256, 256}, false, false},
    {"narrow", "float32", {1, 65536, 512, 16}, {1, 4096, 512, 16}, false, false},
    {"matvec", "float32", {1, 16384, 16384, 1}, {1, 4096, 4096, 1}, false, false},
    {"double", "float64", {1, 4096, 4096, 4096}, {1, 1024, 1024, 1024}, false, false},
    {"half", "float16", {1, 4096, 4096, 4096}, {1, 256, 256, 256}, false, false}};

typedef struct product_trial {
    lz_context *cx;
    lz_array a, b;
} product_trial;

static void product_call(void *state)
{
    const product_trial *t = state;
    lz_scope scope = lz_enter(t->cx);
    require(lz_eval(lz_matmul(t->a, t->b)) == LZ_OK, NULL);
    lz_leave(scope);
}

static void product_wait(void *state)
{
    require(lz_sync(((product_trial *)state)->cx) == LZ_OK, NULL);
}

/* A stack of matrices in [-0.5, 0.5), as products.py makes it. */
static lz_array operand_make(const char *type, int count, int rows, int columns, bool transposed)
{
    char program[200];
    (void)snprintf(program, sizeof program,
                   "i = arange(%d); x = %s((i * i %% 1000003 %% 251) / 251 - 0.5); "
                   "reshape(x, (%d, %d, %d))",
                   count * rows * columns, type, count, transposed ? columns : rows,
                   transposed ? rows : columns);
    lz_array x = lz_expr(program);
    require(lz_eval(x) == LZ_OK, NULL);
    return transposed ? lz_expr("x.mT", x) : x;
}

static void product_workload_run(lz_context *cx, const product_workload *w)
{
    lz_scope scope = lz_enter(cx);
    product_size n = lz_device_is_gpu(cx) ? w->gpu : w->cpu;
    product_trial t = {cx, operand_make(w->type, n.count, n.rows, n.depth, w->left_transposed),
                       operand_make(w->type, n.count, n.depth, n.columns, w->right_transposed)};
    timed work = {product_call, product_wait, &t};
    double seconds = time_calls(work, lz_device_is_gpu(cx) ? 10 : 1).median, mean_square = 0;
    lz_array y = lz_matmul(t.a, t.b);
    require(lz_eval(y) == LZ_OK, NULL);
    require(lz_item_double(lz_expr("mean(float64(y) ** 2)", y), &mean_square) == LZ_OK, NULL);
    printf("%s,%s,%d,%d,%d,%d,%d,%d,%.4f,%.7g\n", w->name, w->type, n.count, n.rows, n.depth,
           n.columns, w->left_transposed, w->right_transposed, 1e3 * seconds, mean_square);
    (void)fflush(stdout);
    lz_leave(scope);
}

int main(int argc, char **argv)
{
    lz_context *cx = context_open();
    puts("workload,type,count,rows,depth,columns,left_transposed,right_transposed,ms,mean_square");
    for (size_t i = 0; i < sizeof product_workloads / sizeof *product_workloads; i++)
        if (is_chosen(product_workloads[i].name, argc, argv))
            product_workload_run(cx, &product_workloads[i]);
    lz_close(cx);
    return 0;
}
