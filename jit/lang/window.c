/* Subscripts that move with a loop's counter. */
#include "jit/lang/control.h"
#include "jit/lang/varying.h"

static bool is_varying_integer(const value *v)
{
    return v->kind == VALUE_VARYING && plain_dtype(v) == LZ_INT64;
}

bool subscript_varies(const value *v)
{
    if (v->kind == VALUE_SLICE)
        return is_varying_integer(&v->items[0]) && is_varying_integer(&v->items[1]);
    return is_varying_integer(v);
}

static bool bounds_are_within(const value *v, double low, double high)
{
    interval bounds = facts_of(v).bounds;
    return bounds.low >= low && bounds.high <= high;
}

/* One that is sure to leave the axis is settled, so that its error comes at once, in Python's
 * words. The device checks the others. */
static bool index_move(machine *m, const value *v, int64_t extent, lz_subscript *moving)
{
    if (!bounds_are_within(v, (double)-extent, (double)extent - 1)) {
        if (facts_of(v).reaches_bounds || !control_is_tracing(m) || extent == 0)
            return false;
        control_note_hazard(m);
    }
    *moving = (lz_subscript){LZ_SUBSCRIPT_ARRAY, .array = v->varying.array};
    return true;
}

/* Python cuts a slice short at the axis's ends, and a stop of 0 does not count from the end. */
static bool slice_move(machine *m, const value *slice, int64_t extent, lz_subscript *moving)
{
    const value *start = &slice->items[0], *stop = &slice->items[1], *stride = &slice->items[2];
    double size = (double)extent;
    facts first = facts_of(start), last = facts_of(stop), length;
    bool is_dense = stride->kind == VALUE_NONE ||
                    (stride->kind == VALUE_NUMBER && stride->operand.kind == LZ_OPERAND_INT &&
                     stride->operand.as.integer == 1);
    bool inside = (bounds_are_within(start, 0, size) && bounds_are_within(stop, 0, size)) ||
                  (bounds_are_within(start, -size, -1) && bounds_are_within(stop, -size, -1));
    if (!is_dense || !inside || !facts_combine(m, OP_SUBTRACT, LZ_INT64, &last, &first, &length) ||
        length.term_count != 0 || length.offset < 1)
        return false;
    *moving = LZ_WINDOW(start->varying.array, length.offset);
    return true;
}

bool subscript_move(machine *m, const value *v, int64_t extent, lz_subscript *moving)
{
    return (v->kind == VALUE_SLICE ? slice_move : index_move)(m, v, extent, moving);
}
