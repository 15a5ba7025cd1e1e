#include "jit/passes/passes.h"

#define PASS(name) name##_pass,
static ir_pass *const passes[] = {IR_PASSES(PASS)};

/* Takes over the reference. */
static const ir_function *function_verified(const ir_function *f, error **failure)
{
#ifndef NDEBUG
    if (f && (*failure = ir_verify(f)) != NULL) {
        ir_release(f);
        return NULL;
    }
#endif
    (void)failure;
    return f;
}

const ir_function *passes_run(const ir_function *f, const ir_target *target, error **failure)
{
    f = function_verified(ir_retain(f), failure);
    for (size_t i = 0; f && i < COUNT_OF(passes); i++) {
        const ir_function *next = passes[i](f, target, failure);
        if (next != f)
            next = function_verified(next, failure);
        ir_release(f);
        f = next;
    }
    return f;
}
