#include "tests/helpers/support_ir.h"

#include "jit/ir/listing.h"
#include "runtime/context/context.h"
#include "tests/helpers/support_replay.h"

const ir_target cpu_target = {&model_cpu, LZ_MATH_DEFAULT, NULL},
                gpu_target = {&model_gpu, LZ_MATH_DEFAULT, NULL};

typedef struct reader {
    plan_observer observer; /* first, so that it leads to the rest */
    const ir_function *latest;
} reader;

static void function_note(plan_observer *self, call *c, const capture *t, const plan *made)
{
    (void)made;
    error *failure = NULL;
    ir_release(((reader *)self)->latest);
    ((reader *)self)->latest = capture_function(t, &failure);
    call_fail_with(c, failure);
}

const ir_function *function_read(const char *program)
{
    lz_program *parsed = lz_parse(program, NULL);
    if (!parsed)
        fail_msg("%s", lz_last_error());
    lz_context *outer = cx;
    cx = recording_context(NULL, LZ_MATH_DEFAULT);
    reader own = {{function_note}, NULL};
    graph *g = graph_lock(token_of(cx));
    runtime_of(g)->observer = &own.observer;
    graph_unlock(g);
    graph_rehearse(parsed);
    lz_close(cx);
    cx = outer;
    lz_program_free(parsed);
    assert_non_null(own.latest);
    assert_ok(ir_status(own.latest));
    return own.latest;
}

const char *function_text(const ir_function *f)
{
    static text printed;
    text_clear(&printed);
    ir_print(&printed, f);
    return text_string(&printed);
}

const char *after_pass(ir_pass *pass, const ir_target *target, const char *program)
{
    error *failure = NULL;
    const ir_function *before = function_read(program), *after = pass(before, target, &failure);
    ir_release(before);
    assert_ok(after ? ir_status(after) : error_report(failure));
    const char *printed = function_text(after);
    ir_release(after);
    return printed;
}

void assert_pass_returns(ir_pass *pass, const char *program)
{
    error *failure = NULL;
    const ir_function *f = function_read(program);
    assert_ptr_equal(pass(f, &cpu_target, &failure), f);
    ir_release(f);
    ir_release(f);
}
