#include "tests/helpers/support.h"

#include "jit/graph/build.h"
#include "jit/graph/graph.h"

lz_context *cx;

lz_context *context_on(const char *device)
{
    lz_options options = LZ_OPTIONS_INIT;
    options.device = device;
    return lz_open(&options);
}

static int setup_on(const char *device)
{
    cx = context_on(device);
    if (!cx) {
        print_error("%s\n", lz_last_error());
        return -1;
    }
    lz_enter(cx);
    return 0;
}

int setup_device(void **state)
{
    (void)state;
    return setup_on(NULL);
}

int setup_no_device(void **state)
{
    (void)state;
    return setup_on("none");
}

int setup_plan_only(void **state)
{
    (void)state;
    lz_options options = LZ_OPTIONS_INIT;
    options.device = "none";
    options.plan_only = true;
    cx = lz_open(&options);
    return lz_enter(cx).serial_ != 0 ? 0 : -1;
}

int teardown_context(void **state)
{
    (void)state;
    lz_close(cx);
    return 0;
}

device_limits *limits_of(lz_context *context)
{
    graph *g = graph_lock(token_of(context));
    graph_unlock(g);
    return &g->limits;
}

uint64_t programs_made(void)
{
    return lz_counter_value(cx, LZ_SOURCE_BUILDS) + lz_counter_value(cx, LZ_BINARY_LOADS);
}

void status_expect(lz_status got, lz_status want, const char *part, const char *file, int line)
{
    if (got == want && (!part || (lz_last_status() == want && strstr(lz_last_error(), part))))
        return;
    print_error("%s:%d: got %s, want %s \"%s\"; the last error is \"%s\"\n", file, line,
                lz_status_name(got), lz_status_name(want), part ? part : "", lz_last_error());
    _fail(file, line);
}

void ints_expect(lz_array array, const int32_t *want, size_t count, const char *file, int line)
{
    int32_t *got = calloc(count + 1, sizeof *got);
    lz_status status = lz_read(array, got, count * sizeof *got);
    size_t same = 0;
    while (got && same < count && got[same] == want[same])
        same++;
    if (got && status == LZ_OK && same < count)
        print_error("%s:%d: element %zu is %d, want %d\n", file, line, same, got[same], want[same]);
    free(got);
    status_expect(status, LZ_OK, NULL, file, line);
    if (same < count)
        _fail(file, line);
}

lz_array counting(int64_t count)
{
    int32_t *values = malloc((size_t)count * sizeof *values);
    for (int32_t i = 0; values && i < count; i++)
        values[i] = i;
    lz_array array = lz_from_host(cx, LZ_INT32, LZ_SHAPE(count), values);
    free(values);
    return array;
}

lz_array placeholder(lz_dtype dtype, lz_shape shape)
{
    call c;
    bool open = call_begin(&c, LZ_HERE, "placeholder", cx);
    return call_finish(&c, open ? node_buffer(&c, dtype, &shape, NULL) : NULL);
}

void capture_of(capture *t, size_t count, const lz_array *arrays)
{
    call c;
    call_begin(&c, LZ_HERE, "capture_of", cx);
    for (size_t i = 0; i < count; i++)
        call_node(&c, arrays[i]);
    bool recorded = !c.failure && capture_record(t, c.held_count, c.held);
    assert_ok(call_finish_status(&c));
    assert_true(recorded);
}

lz_status ir_status(const ir_function *f)
{
    error *problem = ir_verify(f);
    return problem ? error_report(problem) : LZ_OK;
}

const ir_function *function_of(size_t count, const lz_array *arrays)
{
    capture t = {0};
    error *failure = NULL;
    capture_of(&t, count, arrays);
    const ir_function *f = capture_function(&t, &failure);
    capture_free(&t);
    assert_ok(f ? ir_status(f) : error_report(failure));
    return f;
}

plan *plan_of_all(size_t count, const lz_array *arrays)
{
    error *failure = NULL;
    const ir_function *f = function_of(count, arrays);
    plan *made = plan_create(f, &(ir_target){limits_of(cx), LZ_MATH_DEFAULT, NULL}, &failure);
    ir_release(f);
    assert_ok(made ? LZ_OK : error_report(failure));
    return made;
}
