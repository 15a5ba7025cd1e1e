#include "jit/lang/sharing.h"

#include "jit/lang/builtin.h"
#include "jit/lang/journal.h"
#include "jit/lang/leaves.h"

static const char changed_elsewhere[] =
    "would have been changed by a function, under another name, which Lazuli cannot follow here: "
    "have the function return the new array and assign that, or give it a copy";

bool builtin_gives_view(const builtin *row)
{
    span name = builtin_name(row);
    return words_include("asarray reshape ravel squeeze expand_dims broadcast_to transpose T mT "
                         "permute_dims matrix_transpose swapaxes moveaxis flip flipud fliplr real "
                         "imag sliding_window_view diagonal evaluate view rot90 rollaxis "
                         "atleast_1d atleast_2d atleast_3d asanyarray linalg.diagonal",
                         name.bytes, name.length);
}

value value_as_view(value part, const value *whole)
{
    if (part.kind == VALUE_ARRAY && whole->kind == VALUE_ARRAY &&
        lz_rank(part.operand.as.array) > 0) {
        part.object = whole->object;
        part.is_view = true;
    }
    return part;
}

static value stale_of(const value *v, uint64_t object)
{
    return (value){VALUE_STALE, .is_view = v->is_view || v->object != object, .object = object,
                   .string = {changed_elsewhere, sizeof changed_elsewhere - 1}};
}

static bool must_go_stale(machine *m, const value *v, uint64_t object)
{
    return v->kind != VALUE_STALE && value_holds(m, v, object);
}

/* Those of unfinished expressions, as the first `a` of a + f(a), have nowhere to go stale. */
static void others_make_stale(machine *m, uint32_t variable, uint64_t object)
{
    const char *name = m->program->symbols.items[variable].name;
    for (uint32_t i = 0; i < m->program->symbols.count; i++)
        if (i != variable && must_go_stale(m, &m->variables[i], object))
            machine_store(m, i, stale_of(&m->variables[i], object));
    for (activation *f = m->frame; f->caller; f = f->caller) {
        f->has_shared = true;
        for (size_t i = 0; i < f->hidden_count; i++)
            if (must_go_stale(m, &f->hidden[i], object))
                f->hidden[i] = stale_of(&f->hidden[i], object);
        for (const value *v = f->caller->waiting; v > f->caller->stack; v--)
            if (value_holds(m, v, object))
                machine_fail(
                    m, LZ_ERROR_PROGRAM,
                    "this changes '%s', which the statement that calls the function has "
                    "read already: make the call a statement of its own, or copy the array",
                    name);
    }
}

static bool is_iterated(machine *m, uint64_t object)
{
    for (running_loop *loop = m->loop; loop && object; loop = loop->outer) {
        if (!loop->iterable || object > loop->objects || object == loop->unheld)
            continue;
        if (value_holds(m, loop->iterable, object))
            return true;
        loop->unheld = object;
    }
    return false;
}

value machine_update(machine *m, uint32_t variable, value updated)
{
    value old = m->variables[variable];
    if (old.kind == VALUE_PROVISIONAL)
        old = old.items[0];
    if (is_iterated(m, old.object))
        return machine_fail(m, LZ_ERROR_PROGRAM,
                            "this changes '%s', and so what a loop runs over: loop over "
                            "range(len(a)) and assign a[i], or change a copy",
                            m->program->symbols.items[variable].name);
    if (old.object && old.object <= m->frame->serial) {
        control_note_hazard(m);
        updated.object = old.object;
        updated.is_view = old.is_view;
        others_make_stale(m, variable, old.object);
        if (old.object < m->control->oldest_update)
            m->control->oldest_update = old.object;
    }
    machine_store(m, variable, updated);
    return updated;
}

static const value *whole_find(size_t count, const value *values, uint64_t object)
{
    for (size_t i = 0; i < count; i++)
        if (values[i].object == object && values[i].kind != VALUE_STALE && !values[i].is_view)
            return &values[i];
    return NULL;
}

/* Gives the object's latest value to the stale variables of one function, or of any. */
static bool variables_revive(machine *m, const value *latest, bool only_callers)
{
    bool any = false;
    for (uint32_t i = 0; i < m->program->symbols.count; i++) {
        const value *v = &m->variables[i];
        if (v->object != latest->object || v->is_view ||
            (only_callers && m->program->symbols.items[i].owner != m->frame->function))
            continue;
        if (v->kind == VALUE_STALE)
            machine_store(m, i, *latest);
        any = true;
    }
    return any;
}

/* If the caller has the object, the variables further out can wait until it returns in its turn. */
void sharing_return(machine *m, size_t count, const value *locals)
{
    for (uint32_t i = 0; i < m->program->symbols.count; i++) {
        const value *v = &m->variables[i];
        if (v->kind != VALUE_STALE || v->is_view || !v->object)
            continue;
        const value *latest = whole_find(count, locals, v->object);
        if (!latest)
            latest = whole_find(m->program->symbols.count + 1, m->variables, v->object);
        if (latest && !variables_revive(m, latest, true))
            variables_revive(m, latest, false);
    }
}
