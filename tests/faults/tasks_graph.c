/* Graphs, the language, and code of the user's. */
#include "lazuli/extend.h"
#include "lazuli/opencl.h"
#include "tests/faults/task.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A checked gather, a reduction, a write in place and a scan. */
static void graph_run(void)
{
    lz_array x = ints(1, 2, 3, 4, 5, 6), picks = ints(5, 0), u = x;
    lz_array rows = lz_max(lz_mul(lz_reshape(x, LZ_SHAPE(2, 3)), 2), LZ_AXES(1));
    lz_array table = lz_add(lz_take(x, picks, 0), rows);
    passes(lz_set(&u, lz_assign(u, table, LZ_SLICE(1, 3))));
    holds(lz_cumsum(u, LZ_DTYPE(LZ_INT32)), 1, 13, 26, 30, 35, 41);
    holds(u, 1, 12, 13, 4, 5, 6);
    holds(x, 1, 2, 3, 4, 5, 6);
}

static lz_array doubled_pull(const lz_pullback *asked)
{
    return lz_mul(asked->cotangent, 2);
}

/* Through a history, a rule of the user's, and a loop with checkpoints and a last, shorter leg. */
static void gradients_run(void)
{
    lz_array x = lz_zeros(cx, LZ_FLOAT32, LZ_SHAPE(2, 128, 128)), square = lz_square(x);
    bool is_kept = passes(lz_status_of(lz_keep_history(cx)));
    if (!is_kept || !passes(lz_eval(square)))
        return;
    lz_array y = lz_with_vjp(lz_mul(square, 2), 1, &square, doubled_pull, NULL, 0);
    lz_array loss = lz_expr("for i in range(19):\n"
                            "    y = sin(roll(y, 1, axis=1)) * x[i % 2]\n"
                            "sum(sort(y @ x[0])[:, [0, 1]]) + prod(pad(y[0, 0], 2, 'edge'))",
                            y, x);
    passes(lz_status_of(lz_grad(loss, x)));
}

/* Nothing else holds the buffer, so a failure must not lose its old value. */
static void update_run(void)
{
    lz_array start = ints(1, 2, 3, 4), u = lz_assign(start, 9, LZ_SLICE(1, 3));
    lz_drop(start);
    lz_array kept = lz_keep(u);
    holds(u, 1, 9, 9, 4);
    lz_drop(kept);
}

static void interpreter_store(void)
{
    lz_bundle *bundle = lz_bundle_new();
    require(lz_bundle_add_interpreter(bundle, cx) == LZ_OK && lz_bundle_fill(bundle, cx) == LZ_OK);
    lz_bundle_free(bundle);
}

/* The failure must not hide the bad index, nor blame it on a sound array. */
static void bad_index_run(void)
{
    lz_array x = ints(1, 2, 3), bad = lz_take(x, ints(0, 7), 0), good = lz_take(x, ints(2, 0), 0);
    int32_t got[2];
    lz_token token;
    passes(lz_eval(good));
    for (int attempt = 0; attempt < 3; attempt++) {
        lz_status status = attempt == 0 ? lz_read_async(bad, got, sizeof got, &token)
                                        : lz_read(bad, got, sizeof got);
        if (attempt == 0 && status == LZ_OK)
            status = lz_wait(token);
        require(status == LZ_ERROR_INDEX || !passes(status));
    }
    holds(good, 3, 1);
    holds(lz_take(x, ints(1, 1), 0), 2, 2);
}

/* A loop that has settled down allocates nothing, so there is nothing left to fail. */
static void loop_run(void)
{
    lz_array x = ints(1, 2, 3, 4, 5, 6);
    for (int round = 0; round < 5; round++) {
        long before = fault_calls(FAULT_ALLOCATION);
        lz_scope inner = lz_enter(cx);
        if (inner.serial_ == 0)
            return;
        lz_array shifted = lz_expr("x[1:] * round - x[:-1]", x, round);
        int64_t total = 0;
        if (passes(lz_item_int64(lz_sum(lz_add(shifted, 1)), &total)))
            require(total == 20 * round - 10);
        passes(lz_leave(inner));
        require(round < 3 || fault_victim() || fault_calls(FAULT_ALLOCATION) == before);
    }
}

static void twice(lz_invocation *call, void *data)
{
    (void)data;
    lz_array x = lz_argument_array(call, 0);
    int64_t factor = lz_argument_integer(call, 1);
    if (lz_invocation_status(call) == LZ_OK)
        lz_return(call, lz_mul(x, factor));
}

static void language_run(void)
{
    lz_array x = ints(1, 2, 3), y;
    if (!passes(lz_register_function(cx, "my.twice(x, factor=2)", twice, NULL)))
        return;
    lz_program *program = lz_parse("x: int32[n]\n"
                                   "a, b = x[::-1], array([1, 0, 1], dtype='int32')\n"
                                   "y = my.twice(a) + b * n  # a comment\n",
                                   NULL);
    lz_binding input = LZ_AS("x", x);
    if (exists(program) &&
        passes(lz_apply(cx, program, 1, &input, 1, (const char *[]){"y"}, &y, NULL)))
        holds(y, 9, 4, 5);
    lz_program_free(program);
    holds(lz_expr("x + 1", x), 2, 3, 4);
    lz_status mistaken = lz_status_of(lz_expr("sinn(x)", x));
    require(mistaken == LZ_ERROR_PROGRAM || !passes(mistaken));
}

static void sorting_run(void)
{
    lz_array x = ints(3, 0, 2, 0);
    holds(lz_sort(x), 0, 0, 2, 3);
    holds(lz_scatter_add(ints(1, 1, 1, 1), x, x, 0), 1, 1, 3, 4);
    holds(lz_extract(lz_greater(x, 0), x), 3, 2);
}

static void whole_kernel_run(void)
{
    lz_kernel step = LZ_KERNEL_INIT;
    step.name = "step_up";
    step.source = "kernel void step_up(global int *y, global int *z, global const int *x, int k)\n"
                  "{ size_t i = get_global_id(0); y[i] += x[i] * k; z[i] = -x[i]; }";
    step.work = (lz_work){{3}, {1}};
    lz_array x = ints(1, 2, 3), results[2];
    lz_output outputs[] = {{LZ_INT32, LZ_SHAPE(3), &x}, {LZ_INT32, LZ_SHAPE(3), NULL}};
    lz_operand arguments[] = {LZ_OPERAND(x), LZ_OPERAND(10)};
    passes(lz_launch_all(cx, &step, 2, arguments, 2, outputs, results));
    holds(results[0], 11, 22, 33);
    holds(results[1], -1, -2, -3);
}

/* ---- Defined functions ---- */

static char functions[4096], outline[4096];

static void sample_read(char *text, size_t room, const char *name)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/tests/data/%s", root, name);
    FILE *file = fopen(path, "r");
    require(file && fread(text, 1, room - 1, file) > 0);
    if (file)
        fclose(file);
}

static void outline_store(void)
{
    sample_read(functions, sizeof functions, "functions.cl");
    sample_read(outline, sizeof outline, "definition-format-1.txt");
    outline[strcspn(outline, "\n")] = '\0';
    passes(lz_blob_save(cx, LZ_BLOB_PORTABLE, "definition-1", functions, strlen(functions), outline,
                        strlen(outline) + 1));
}

static void define_run(void)
{
    if (passes(lz_define(cx, functions)))
        holds(lz_call("collatz", ints(1, 2, 3)), 0, 1, 7);
}

/* ---- Foreign calls ---- */

static lz_status copy_queue(lz_foreign_job *job)
{
    cl_int code = clEnqueueCopyBuffer(job->queue, job->inputs[0].memory, job->outputs[0].memory, 0,
                                      0, 3 * sizeof(int32_t), 0, NULL, NULL);
    return code == CL_SUCCESS ? LZ_OK : LZ_ERROR_DEVICE;
}

static void data_release(void *data)
{
    require(ledger_give_back(data));
}

static void foreign_run(void)
{
    static char data;
    lz_foreign copy = {sizeof copy, "copy", copy_queue, NULL, &data, data_release, 0, NULL};
    ledger_take(&data, "lz_register_foreign");
    if (!passes(lz_register_foreign(cx, &copy)))
        return;
    lz_array x = lz_add(ints(1, 2, 3), 1), y;
    lz_output output = {LZ_INT32, LZ_SHAPE(3), NULL};
    passes(lz_call_foreign(cx, "copy", "abc", 3, 1, &x, 1, &output, &y));
    holds(lz_add(y, 1), 3, 4, 5);
}

/* ---- Without running ---- */

static void explain_run(void)
{
    lz_program *program = lz_parse("x[0] = sum(x); x / max(x)", NULL);
    lz_binding input = LZ_AS("x", lz_placeholder(cx, LZ_FLOAT32, LZ_SHAPE(100)));
    lz_explanation *shown =
        exists(program) ? lz_explain_program(cx, program, 1, &input, 1, NULL) : NULL;
    if (program && exists(shown))
        require(shown->kernel_count > 0 && strrchr(shown->graphviz, '}'));
    lz_explanation_free(shown);
    lz_program_free(program);
}

static void warming_run(void)
{
    lz_program *program = lz_parse("x: int32[n]; x + 1", NULL);
    lz_bundle *bundle = exists(program) ? lz_bundle_new() : NULL;
    lz_sizes sizes = {sizeof sizes, 1, &(lz_size_range){"n", 2, 100}, LZ_SIZES_FIRST};
    if (program && exists(bundle) &&
        passes(lz_bundle_add_program(bundle, cx, program, &sizes, NULL)))
        require(lz_bundle_count(bundle) == 1);
    lz_bundle_free(bundle);
    lz_program_free(program);
}

const task graph_tasks[] = {
    {.name = "graph", .run = graph_run},
    {.name = "graph-gpu-form", .run = graph_run, .options.kernel_form = "gpu"},
    {.name = "interpreted", .run = update_run, .options.tier = "interpreted"},
    {.name = "automatic",
     .run = update_run,
     .options = {.tier = "auto", .cache_dir = HERE "cache"},
     .prepare = interpreter_store},
    {.name = "update", .run = update_run},
    {.name = "bad-index", .run = bad_index_run},
    {.name = "loop", .run = loop_run},
    {.name = "language", .run = language_run},
    /* A history that cannot grow has lost the way. */
    {.name = "gradients",
     .run = gradients_run,
     .options = {.device = "none", .plan_only = true},
     .also = LZ_ERROR_ARGUMENT},
    {.name = "sorting", .run = sorting_run},
    {.name = "whole-kernel", .run = whole_kernel_run},
    /* An outline that cannot be read is as good as none, and libclang is hidden. */
    {.name = "define",
     .run = define_run,
     .options.cache_dir = HERE "cache",
     .prepare = outline_store,
     .also = LZ_ERROR_UNSUPPORTED},
    {.name = "foreign", .run = foreign_run},
    {.name = "explain", .run = explain_run, .options = {.device = "none", .plan_only = true}},
    {.name = "warming", .run = warming_run, .options = {.device = "none", .plan_only = true}},
    {0},
};
