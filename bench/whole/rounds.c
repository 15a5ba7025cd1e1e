#include "rounds.h"

#include "bench/support/timing.h"

rounds rounds_over_all(loop_form form, size_t count, lz_array *const *variables)
{
    require(count <= MOST_STATE, "a loop has more state than MOST_STATE");
    rounds r = {.form = form, .count = count};
    for (size_t i = 0; i < count; i++) {
        r.variables[i] = variables[i];
        r.carried[i] = *variables[i];
    }
    if (form == FORM_GRAPH)
        r.loop = lz_loop_over_all(count, variables);
    return r;
}

/* One variable may have taken another's old value, which that one's lz_set releases. */
static void host_round_end(rounds *r)
{
    lz_array next[MOST_STATE];
    for (size_t i = 0; i < r->count; i++)
        next[i] = lz_ref(*r->variables[i]);
    for (size_t i = 0; i < r->count; i++) {
        lz_set(&r->carried[i], next[i]);
        *r->variables[i] = r->carried[i];
    }
    lz_leave(r->scope);
}

static bool host_range(rounds *r, int64_t start, int64_t stop, int64_t step)
{
    if (r->open)
        host_round_end(r);
    r->counter = r->open ? r->counter + step : start;
    r->open = step > 0 ? r->counter < stop : r->counter > stop;
    r->index = LZ_SUBSCRIPT(r->counter);
    if (r->open)
        r->scope = lz_enter(lz_context_of(r->carried[0]));
    for (size_t i = 0; !r->open && i < r->count; i++)
        *r->variables[i] = lz_ref(r->carried[i]);
    return r->open;
}

bool rounds_range(rounds *r, int64_t start, int64_t stop, int64_t step)
{
    if (r->form == FORM_PLAIN)
        return host_range(r, start, stop, step);
    bool open = lz_for(&r->loop, start, stop, step);
    r->index = LZ_SUBSCRIPT(r->loop.index);
    return open;
}
