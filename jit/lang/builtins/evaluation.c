/* evaluate(a, b, keep=[u], spare=[x], serial=[s], held=[h]). A plan also depends on who holds the
 * graph's values, which the lists state for the length of the evaluation. */
#include "jit/graph/call.h"
#include "jit/graph/orders.h"
#include "jit/lang/builtin.h"
#include "jit/lang/convert.h"

typedef LIST(lz_array) array_list;

static void array_add(machine *m, array_list *arrays, const value *v, const char *what)
{
    if (!list_push(arrays, as_array(m, v, what)))
        report_memory(&m->report);
}

/* An array, the items of a tuple or a list, or None. Returns the length of the list so far. */
static size_t arrays_add(machine *m, array_list *arrays, const value *v, const char *what)
{
    if (!value_is_sequence(v) && v->kind != VALUE_NONE)
        array_add(m, arrays, v, what);
    for (size_t i = 0; value_is_sequence(v) && i < v->count; i++)
        array_add(m, arrays, &v->items[i], what);
    return arrays->count;
}

/* A recording with a list `serial` has named all the sums that were kept or serial, and the handles
 * of its replay must add none. Without one, they decide as a program's would. */
static void orders_replay(call *c, size_t count)
{
    capture t = {0};
    if (!capture_record(&t, count, c->held))
        call_fail_with(c, error_out_of_memory());
    for (size_t i = 0; i < t.items.count; i++)
        t.items.items[i].source->replayed = true;
    capture_free(&t);
}

/* Where each list starts among the arrays, of which the requested ones come first. */
typedef struct list_starts {
    size_t kept, spare, serial, held;
} list_starts;

/* Hiding a spare buffer's handles changes only the plan: a launch still copies a buffer that is
 * held. */
static lz_status arrays_evaluate(machine *m, const array_list *arrays, list_starts first,
                                 bool names_all_sums, uint32_t *hidden)
{
    call c;
    call_begin(&c, machine_site(m), "evaluate", m->context);
    for (size_t i = 0; i < arrays->count; i++)
        call_node(&c, arrays->items[i]);
    if (names_all_sums && !c.failure)
        orders_replay(&c, first.kept);
    for (size_t i = first.serial; i < first.held && !c.failure; i++)
        c.held[i]->serial = true;
    for (size_t i = first.held; i < arrays->count && !c.failure; i++)
        c.held[i]->replayed = false;
    size_t count = c.failure ? 0 : first.serial;
    for (size_t i = first.kept; i < count; i++) {
        hidden[i] = i < first.spare ? 0 : c.held[i]->handles;
        c.held[i]->handles -= hidden[i];
        c.held[i]->pins += i < first.spare;
    }
    call_evaluate(&c, first.kept, c.held);
    for (size_t i = first.kept; i < count; i++) {
        c.held[i]->handles += hidden[i];
        c.held[i]->pins -= i < first.spare;
    }
    return call_finish_status(&c);
}

static value call_evaluate_arrays(machine *m, const value *a)
{
    array_list arrays = {0};
    for (size_t i = 0; i < a[0].count; i++)
        arrays_add(m, &arrays, &a[0].items[i], "each value");
    list_starts starts = {.kept = arrays.count};
    starts.spare = arrays_add(m, &arrays, &a[1], "each of keep");
    starts.serial = arrays_add(m, &arrays, &a[2], "each of spare");
    starts.held = arrays_add(m, &arrays, &a[3], "each of serial");
    arrays_add(m, &arrays, &a[4], "each of held");
    if (starts.kept == 0)
        machine_fail(m, LZ_ERROR_PROGRAM, "it needs at least one array");
    uint32_t *hidden = machine_allocate(m, arrays.count, sizeof *hidden);
    value first = NO_VALUE;
    bool names_all_sums = m->program->is_recorded && a[3].kind != VALUE_NONE;
    if (hidden && arrays.items &&
        machine_check(m, arrays_evaluate(m, &arrays, starts, names_all_sums, hidden)))
        first = machine_array(m, arrays.items[0]);
    list_free(&arrays);
    return first;
}

const builtin evaluation_builtins[] = {
    {"evaluate(*arrays, keep=None, spare=None, serial=None, held=None)",
     .call = call_evaluate_arrays},
    {0},
};
