/* evaluate(a, b, keep=[u], spare=[x], serial=[s]). A plan also depends on who holds the graph's
 * values, which the lists state for the length of the evaluation. */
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

/* The arrays are the requested ones, then the kept, the spare and the serial. Hiding a
 * spare buffer's handles changes only the plan: a launch still copies a buffer that is held. */
static lz_status arrays_evaluate(machine *m, const array_list *arrays, size_t first_kept,
                                 size_t first_spare, size_t first_serial, bool names_all_sums,
                                 uint32_t *hidden)
{
    call c;
    call_begin(&c, machine_site(m), "evaluate", m->context);
    for (size_t i = 0; i < arrays->count; i++)
        call_node(&c, arrays->items[i]);
    if (names_all_sums && !c.failure)
        orders_replay(&c, first_kept);
    for (size_t i = first_serial; i < arrays->count && !c.failure; i++)
        c.held[i]->serial = true;
    size_t count = c.failure ? 0 : first_serial;
    for (size_t i = first_kept; i < count; i++) {
        hidden[i] = i < first_spare ? 0 : c.held[i]->handles;
        c.held[i]->handles -= hidden[i];
        c.held[i]->pins += i < first_spare;
    }
    call_evaluate(&c, first_kept, c.held);
    for (size_t i = first_kept; i < count; i++) {
        c.held[i]->handles += hidden[i];
        c.held[i]->pins -= i < first_spare;
    }
    return call_finish_status(&c);
}

static value call_evaluate_arrays(machine *m, const value *a)
{
    array_list arrays = {0};
    for (size_t i = 0; i < a[0].count; i++)
        arrays_add(m, &arrays, &a[0].items[i], "each value");
    size_t first_kept = arrays.count;
    size_t first_spare = arrays_add(m, &arrays, &a[1], "each of keep");
    size_t first_serial = arrays_add(m, &arrays, &a[2], "each of spare");
    arrays_add(m, &arrays, &a[3], "each of serial");
    if (first_kept == 0)
        machine_fail(m, LZ_ERROR_PROGRAM, "it needs at least one array");
    uint32_t *hidden = machine_allocate(m, arrays.count, sizeof *hidden);
    value first = NO_VALUE;
    bool names_all_sums = m->program->is_recorded && a[3].kind != VALUE_NONE;
    if (hidden && arrays.items &&
        machine_check(m, arrays_evaluate(m, &arrays, first_kept, first_spare, first_serial,
                                         names_all_sums, hidden)))
        first = machine_array(m, arrays.items[0]);
    list_free(&arrays);
    return first;
}

const builtin evaluation_builtins[] = {
    {"evaluate(*arrays, keep=None, spare=None, serial=None)", .call = call_evaluate_arrays},
    {0},
};
