#include "runtime/warm/lending.h"

#include "jit/user/routines.h"

lz_sizes call_begin_warming(call *c, lz_site site, const char *name, lz_context *context,
                            const lz_bundle *bundle, const lz_program *program,
                            const lz_sizes *sizes)
{
    lz_sizes own = LZ_SIZES_INIT;
    if (call_begin(c, site, name, context) && !c->graph->plan_only)
        call_fail(c, LZ_ERROR_ARGUMENT, "the context needs the option plan_only");
    if (!bundle || !program)
        call_fail(c, LZ_ERROR_ARGUMENT, "the %s is NULL", bundle ? "program" : "bundle");
    if (sizes)
        call_take_struct(c, &own, sizeof own, sizes, "LZ_SIZES_INIT");
    if (own.range_count > 0 && !own.ranges)
        call_fail(c, LZ_ERROR_ARGUMENT, "the list of ranges is NULL");
    if (own.flags & ~(uint64_t)(LZ_SIZES_FIRST | LZ_SIZES_GENERAL))
        call_fail(c, LZ_ERROR_UNSUPPORTED, "a flag is set that Lazuli %s does not have",
                  lz_version());
    return own;
}

lz_math context_lend(lz_context *context, plan_observer *listener, lz_math math)
{
    graph *g = graph_lock(token_of(context));
    if (!g)
        return math;
    lz_math before = g->math;
    graph_set_math(g, math);
    runtime_of(g)->observer = listener;
    graph_unlock(g);
    return before;
}
