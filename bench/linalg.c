/* Solves, inverses and factorisations. With arguments, only the workloads named. Prints CSV;
 * linalg.py sets it beside the peers, and compares the mean squares of the results. */
#include "support/workload.h"

#include "support/timing.h"

#include <lazuli/toolbox.h>

#include <stdio.h>

typedef struct stack_size {
    int count, rows;
} stack_size;

typedef struct stack_workload {
    const char *name, *call, *type;
    stack_size gpu, cpu;
} stack_workload;

static const stack_workload stack_workloads[] = {
    {"solve_6", "solve", "float32", {100000, 6}, {100000, 6}},
    {"solve_6_double", "solve", "float64", {100000, 6}, {100000, 6}},
    {"inv_4", "inv", "float32", {1000000, 4}, {100000, 4}},
    {"det_3", "det", "float32", {1000000, 3}, {100000, 3}},
    {"cholesky_6", "cholesky", "float32", {100000, 6}, {100000, 6}},
    {"solve_12", "solve", "float32", {100000, 12}, {10000, 12}},
    {"solve_32", "solve", "float32", {10000, 32}, {1000, 32}},
    {"solve_128", "solve", "float32", {500, 128}, {20, 128}},
    {"solve_512", "solve", "float32", {1, 512}, {1, 512}},
    {"solve", "solve", "float32", {1, 2048}, {1, 2048}},
    {"solve_double", "solve", "float64", {1, 2048}, {1, 2048}},
    {"inv", "inv", "float32", {1, 2048}, {1, 1024}},
    {"cholesky", "cholesky", "float32", {1, 2048}, {1, 2048}},
    {"solve_large", "solve", "float32", {1, 8192}, {1, 4096}}};

typedef struct stack_trial {
    lz_context *cx;
    char program[32];
    lz_array a, b;
} stack_trial;

static lz_array stack_result(const stack_trial *t)
{
    lz_array y = lz_expr(t->program, LZ_AS("a", t->a), LZ_AS("b", t->b));
    require(lz_eval(y) == LZ_OK, NULL);
    return y;
}

static void stack_call(void *state)
{
    lz_scope scope = lz_enter(((stack_trial *)state)->cx);
    stack_result(state);
    lz_leave(scope);
}

static void stack_wait(void *state)
{
    require(lz_sync(((stack_trial *)state)->cx) == LZ_OK, NULL);
}

/* As linalg.py makes them: noise about a heavy diagonal. For all but Cholesky's factorisation the
 * rows are rolled, so that every column needs a pivot. */
static void operands_make(stack_trial *t, const stack_workload *w, stack_size size)
{
    char program[300];
    (void)snprintf(program, sizeof program,
                   "c, n = %d, %d; i = reshape(arange(c * n * n), (c, n, n))\n"
                   "a = (i * i %% 1000003 %% 251) / 251 - 0.5 + 2 * n ** 0.5 * eye(n)\n"
                   "a = %s(roll(a, %d, axis=1)); a[0] if c == 1 else a",
                   size.count, size.rows, w->type, w->call[0] != 'c');
    t->a = lz_expr(program);
    require(lz_eval(t->a) == LZ_OK, NULL);
    t->b = lz_expr("a[..., :1] + 1", LZ_AS("a", t->a));
    require(lz_eval(t->b) == LZ_OK, NULL);
}

static void stack_workload_run(lz_context *cx, const stack_workload *w)
{
    lz_scope scope = lz_enter(cx);
    stack_size size = lz_device_is_gpu(cx) ? w->gpu : w->cpu;
    stack_trial t = {.cx = cx};
    (void)snprintf(t.program, sizeof t.program, "linalg.%s(a%s)", w->call,
                   w->call[0] == 's' ? ", b" : "");
    operands_make(&t, w, size);
    timed work = {stack_call, stack_wait, &t};
    double seconds = time_calls(work, lz_device_is_gpu(cx) ? 3 : 1).median, mean_square = 0;
    lz_array y = stack_result(&t);
    require(lz_item_double(lz_expr("mean(float64(y) ** 2)", y), &mean_square) == LZ_OK, NULL);
    printf("%s,%s,%s,%d,%d,%.4f,%.7g\n", w->name, w->call, w->type, size.count, size.rows,
           1e3 * seconds, mean_square);
    (void)fflush(stdout);
    lz_leave(scope);
}

int main(int argc, char **argv)
{
    lz_context *cx = context_open();
    require(lz_register_toolbox(cx) == LZ_OK, NULL);
    puts("workload,call,type,count,rows,ms,mean_square");
    for (size_t i = 0; i < sizeof stack_workloads / sizeof *stack_workloads; i++)
        if (is_chosen(stack_workloads[i].name, argc, argv))
            stack_workload_run(cx, &stack_workloads[i]);
    lz_close(cx);
    return 0;
}
