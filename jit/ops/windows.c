#include "jit/ops/windows.h"

#include "jit/graph/masked.h"
#include "jit/ops/elementwise.h"

#include <inttypes.h>
#include <string.h>

/* The number of axes that it names, and whether it is a window. Faults are left to selection.c. */
static int subscript_measure(call *c, const lz_subscript *subscript, bool *moves)
{
    *moves = subscript->kind == LZ_SUBSCRIPT_WINDOW;
    if (subscript->kind != LZ_SUBSCRIPT_ARRAY)
        return subscript->kind != LZ_SUBSCRIPT_NEWAXIS && subscript->kind != LZ_SUBSCRIPT_ELLIPSIS;
    const node *array = call_node_or_masked(c, subscript->array);
    *moves = array && array->shape.rank == 0 && dtype_is_integer(array->dtype);
    return array && array->dtype == LZ_BOOL ? array->shape.rank : 1;
}

/* Both ends are checked. A negative start counts from the end of the axis. */
static node *start_check(call *c, node *start, int64_t length, int64_t extent)
{
    if (start && (start->shape.rank != 0 || !dtype_is_integer(start->dtype)))
        return call_fail(c, LZ_ERROR_TYPE, "a window starts at a 0-d array of integers, not %s%s",
                         lz_dtype_name(start->dtype), shape_spell(start->shape).text);
    if (length < 1 || (length > extent && extent > 0))
        return call_fail(c, LZ_ERROR_INDEX,
                         "a window of %" PRId64 " does not fit an axis of extent %" PRId64, length,
                         extent);
    start = node_check(c, start, extent);
    if (length == 1)
        return start;
    node *reach = node_whole(c, LZ_INT64, length - 1);
    return node_binary(c, OP_SUBTRACT, node_check(c, node_binary(c, OP_ADD, start, reach), extent),
                       reach);
}

static void window_open(call *c, windows *w, int axis, lz_subscript *subscript)
{
    bool is_window = subscript->kind == LZ_SUBSCRIPT_WINDOW;
    int64_t length = is_window ? subscript->stop : 1;
    node *start =
        start_check(c, call_node(c, subscript->array), length, w->inside->shape.extents[axis]);
    w->each[w->count].axis = axis;
    w->each[w->count].source = w->inside;
    w->each[w->count++].start = start;
    ir_instruction model = {IR_SLICE, .axes = (uint8_t)(1U << axis), .as.number = length};
    w->inside = node_make(c, model, 2, (node *[]){w->inside, start});
    *subscript = is_window ? LZ_ALL : LZ_SUBSCRIPT(0);
}

const lz_subscript *windows_open(call *c, windows *w, node *source, size_t count,
                                 const lz_subscript *subscripts)
{
    w->count = 0;
    w->inside = source;
    if (!source || !subscripts || count > WINDOW_MAX_SUBSCRIPTS)
        return subscripts;
    int widths[WINDOW_MAX_SUBSCRIPTS], spare = source->shape.rank;
    bool moves[WINDOW_MAX_SUBSCRIPTS], any = false;
    for (size_t k = 0; k < count; k++) {
        spare -= widths[k] = subscript_measure(c, &subscripts[k], &moves[k]);
        any |= moves[k];
    }
    if (!any || spare < 0)
        return subscripts;
    memcpy(w->rest, subscripts, count * sizeof *subscripts);
    int axis = 0;
    for (size_t k = 0; k < count && w->inside; axis += widths[k++]) {
        if (moves[k])
            window_open(c, w, axis, &w->rest[k]);
        if (subscripts[k].kind == LZ_SUBSCRIPT_ELLIPSIS) {
            axis += spare;
            spare = 0;
        }
    }
    return w->rest;
}

/* A node has room for two starts, so further windows are written back one by one. */
node *windows_close(call *c, const windows *w, node *replacement)
{
    if (w->count > 0 && replacement == w->inside)
        return w->each[0].source;
    for (int end = w->count; end > 0;) {
        int first = end == 2 ? 0 : end - 1;
        node *operands[NODE_MAX_OPERANDS] = {w->each[first].source, replacement};
        ir_instruction model = {.kind = IR_SPLICE};
        for (int k = first; k < end; k++) {
            model.axes |= (uint8_t)(1U << w->each[k].axis);
            operands[2 + k - first] = w->each[k].start;
        }
        replacement = node_make(c, model, 2 + end - first, operands);
        end = first;
    }
    return replacement;
}
