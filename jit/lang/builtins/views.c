/* Functions that rearrange, join and pick elements. */
#include "jit/lang/builtin.h"
#include "jit/lang/convert.h"

static value call_reshape(machine *m, const value *a)
{
    lz_array x = as_array(m, &a[0], "a");
    return machine_array(m, lz_reshape_at(machine_site(m), x, as_shape(m, &a[1], "shape")));
}

static value call_broadcast_to(machine *m, const value *a)
{
    lz_array x = as_array(m, &a[0], "array");
    return machine_array(m, lz_broadcast_to_at(machine_site(m), x, as_shape(m, &a[1], "shape")));
}

static value call_of_axes(machine *m, const value *a)
{
    lz_array x = as_array(m, &a[0], "the first argument");
    return machine_array(m, m->function->of_axes(machine_site(m), x, as_axes(m, &a[1], "axis")));
}

static value call_of_counts(machine *m, const value *a)
{
    lz_array x = as_array(m, &a[0], "the first argument");
    lz_shape counts = as_shape(m, &a[1], "the second argument");
    lz_axes axes = as_axes(m, &a[2], "axis");
    return machine_array(m, m->function->of_counts(machine_site(m), x, counts, axes));
}

static value call_of_operand(machine *m, const value *a)
{
    lz_array x = as_array(m, &a[0], "a");
    lz_operand operand = as_operand(m, &a[1], "the second argument");
    lz_axes axes = as_axes(m, &a[2], "axis");
    return machine_array(m, m->function->of_operand(machine_site(m), x, operand, axes));
}

static value call_of_offset(machine *m, const value *a)
{
    lz_array x = as_array(m, &a[0], "m");
    return machine_array(m, m->function->of_offset(machine_site(m), x, as_integer(m, &a[1], "k")));
}

static value call_swapaxes(machine *m, const value *a)
{
    lz_array x = as_array(m, &a[0], "a");
    int first = as_int(m, &a[1], "axis1");
    return machine_array(m, lz_swapaxes_at(machine_site(m), x, first, as_int(m, &a[2], "axis2")));
}

static lz_array matrix_transpose(lz_site site, lz_array x)
{
    return lz_swapaxes_at(site, x, -2, -1);
}

static lz_array flip_rows(lz_site site, lz_array x)
{
    return lz_flip_at(site, x, LZ_AXES(0));
}

static lz_array flip_columns(lz_site site, lz_array x)
{
    return lz_flip_at(site, x, LZ_AXES(1));
}

static value call_moveaxis(machine *m, const value *a)
{
    lz_array x = as_array(m, &a[0], "a");
    lz_axes from = as_axes(m, &a[1], "source");
    lz_axes to = as_axes(m, &a[2], "destination");
    return machine_array(m, lz_moveaxis_at(machine_site(m), x, from, to));
}

static value call_tile(machine *m, const value *a)
{
    lz_array x = as_array(m, &a[0], "A");
    return machine_array(m, lz_tile_at(machine_site(m), x, as_shape(m, &a[1], "reps")));
}

/* One width, a pair, or a list of those with an item for each axis. */
static lz_widths as_widths(machine *m, const value *v)
{
    lz_widths widths = {0};
    if (!value_is_sequence(v) || v->count == 0 || !value_is_sequence(&v->items[0])) {
        widths.count = as_integers(m, v, "pad_width", 2, widths.items);
        return widths;
    }
    if (v->count > LZ_MAX_RANK)
        machine_fail(m, LZ_ERROR_SHAPE, "pad_width has more pairs than an array has axes");
    for (size_t axis = 0; axis < v->count && machine_is_fine(m); axis++, widths.count += 2) {
        int64_t *pair = widths.items + widths.count;
        int given = as_integers(m, &v->items[axis], "a pair of pad_width", 2, pair);
        if (given == 0)
            machine_fail(m, LZ_ERROR_SHAPE, "a pair of pad_width is empty");
        pair[1] = pair[given == 2];
    }
    return widths;
}

/* NumPy's (before, after) or one such pair for each axis. Later axes fill the corners. */
static value pad_each_side(machine *m, lz_array x, const lz_widths *widths, const value *fills)
{
    int rank = lz_rank(x);
    lz_site site = machine_site(m);
    machine_array(m, lz_pad_at(site, x, *widths, LZ_PAD_CONSTANT, lz_operand_int(0)));
    lz_array table = as_array_of(m, fills, lz_dtype_of(x), "constant_values");
    table = lz_ravel_at(site, lz_broadcast_to_at(site, table, LZ_SHAPE(rank, 2)));
    for (int side = 0; side < 2 * rank && machine_is_fine(m); side++) {
        lz_widths one = {.count = 2 * rank};
        one.items[side] = widths->items[side % widths->count];
        lz_array fill = lz_take_at(site, table, lz_operand_int(side), LZ_ALL_AXES);
        x = lz_pad_at(site, x, one, LZ_PAD_CONSTANT, lz_operand_array(fill));
    }
    return machine_array(m, x);
}

static value call_pad(machine *m, const value *a)
{
    static const char *const modes[] = {
        [LZ_PAD_CONSTANT] = "constant", [LZ_PAD_EDGE] = "edge", [LZ_PAD_SYMMETRIC] = "symmetric",
        [LZ_PAD_REFLECT] = "reflect",   [LZ_PAD_WRAP] = "wrap", NULL,
    };
    lz_array x = as_array(m, &a[0], "array");
    lz_widths widths = as_widths(m, &a[1]);
    lz_pad_mode mode = (lz_pad_mode)as_choice(m, &a[2], "mode", modes);
    bool filled = a[3].kind != VALUE_NONE;
    if (filled && mode != LZ_PAD_CONSTANT)
        return machine_fail(m, LZ_ERROR_PROGRAM, "constant_values needs mode='constant'");
    if (value_is_sequence(&a[3]) && widths.count > 0)
        return pad_each_side(m, x, &widths, &a[3]);
    lz_operand fill = filled ? as_operand(m, &a[3], "constant_values") : lz_operand_int(0);
    return machine_array(m, lz_pad_at(machine_site(m), x, widths, mode, fill));
}

/* The items of a sequence, with leading axes added up to `least_rank`; NULL on failure. */
static lz_array *as_arrays(machine *m, const value *v, int least_rank)
{
    if (!value_is_sequence(v)) {
        convert_refuse(m, v, "the first argument", "a tuple or a list of arrays");
        return NULL;
    }
    lz_array *arrays = machine_allocate(m, v->count, sizeof *arrays);
    for (size_t i = 0; arrays && i < v->count; i++) {
        arrays[i] = as_array(m, &v->items[i], "each item");
        for (int rank = lz_rank(arrays[i]); rank >= 0 && rank < least_rank; rank++)
            arrays[i] = lz_expand_dims_at(machine_site(m), arrays[i], LZ_AXES(0));
    }
    return arrays;
}

static value join(machine *m, const value *items, const lz_array *arrays, lz_axes axis)
{
    return arrays ? machine_array(m, lz_concatenate_at(machine_site(m), axis, items->count, arrays))
                  : NO_VALUE;
}

static value call_concatenate(machine *m, const value *a)
{
    const lz_array *arrays = as_arrays(m, a, 0);
    return join(m, a, arrays, as_axes(m, &a[1], "axis"));
}

static value call_vstack(machine *m, const value *a)
{
    return join(m, a, as_arrays(m, a, 2), LZ_AXES(0));
}

static value call_hstack(machine *m, const value *a)
{
    const lz_array *arrays = as_arrays(m, a, 1);
    return join(m, a, arrays, LZ_AXES(arrays && a->count > 0 && lz_rank(arrays[0]) > 1));
}

static value call_stack(machine *m, const value *a)
{
    const lz_array *arrays = as_arrays(m, a, 0);
    int axis = as_int(m, &a[1], "axis");
    return arrays ? machine_array(m, lz_stack_at(machine_site(m), axis, a->count, arrays))
                  : NO_VALUE;
}

static value call_diff(machine *m, const value *a)
{
    lz_array x = as_array(m, &a[0], "a");
    int order = as_int(m, &a[1], "n");
    return machine_array(m, lz_diff_at(machine_site(m), x, order, as_int(m, &a[2], "axis")));
}

static value call_diagonal(machine *m, const value *a)
{
    lz_array x = as_array(m, &a[0], "a");
    int64_t offset = as_integer(m, &a[1], "offset");
    int rows = as_int(m, &a[2], "axis1");
    int columns = as_int(m, &a[3], "axis2");
    return machine_array(m, lz_diagonal_at(machine_site(m), x, offset, rows, columns));
}

static value call_take_along_axis(machine *m, const value *a)
{
    lz_array x = as_array(m, &a[0], "arr");
    lz_array indices = as_array(m, &a[1], "indices");
    lz_axes axis = as_axes(m, &a[2], "axis");
    return machine_array(m, lz_take_along_axis_at(machine_site(m), x, indices, axis));
}

const builtin view_builtins[] = {
    {"reshape(a, shape)", call_reshape, .use = USE_SPREAD_METHOD},
    {"ravel(a)", builtin_call_of_array, USE_METHOD, .of_array = lz_ravel_at},
    {".flatten(a)", builtin_call_of_array, USE_METHOD, .of_array = lz_ravel_at},
    {"squeeze(a, axis=None)", call_of_axes, USE_METHOD, .of_axes = lz_squeeze_at},
    {"expand_dims(a, axis)", call_of_axes, .of_axes = lz_expand_dims_at},
    {"broadcast_to(array, shape)", .call = call_broadcast_to},
    {"transpose(a, axes=None)", call_of_axes, USE_SPREAD_METHOD, .of_axes = lz_transpose_at},
    {"permute_dims(a, axes=None)", call_of_axes, .of_axes = lz_transpose_at},
    {".T(a, axes=None)", call_of_axes, USE_PROPERTY, .of_axes = lz_transpose_at},
    {"matrix_transpose(x)", builtin_call_of_array, .of_array = matrix_transpose},
    {".mT(x)", builtin_call_of_array, USE_PROPERTY, .of_array = matrix_transpose},
    {"swapaxes(a, axis1, axis2)", call_swapaxes, .use = USE_METHOD},
    {"moveaxis(a, source, destination)", .call = call_moveaxis},
    {"flip(m, axis=None)", call_of_axes, .of_axes = lz_flip_at},
    {"flipud(m)", builtin_call_of_array, .of_array = flip_rows},
    {"fliplr(m)", builtin_call_of_array, .of_array = flip_columns},
    {"roll(a, shift, axis=None)", call_of_counts, .of_counts = lz_roll_at},
    {"tile(A, reps)", .call = call_tile},
    {"repeat(a, repeats, axis=None)", call_of_operand, USE_METHOD, .of_operand = lz_repeat_at},
    {"pad(array, pad_width, mode='constant', *, constant_values=None)", .call = call_pad},
    {"concatenate(arrays, axis=0)", .call = call_concatenate},
    {"concat(arrays, axis=0)", .call = call_concatenate},
    {"stack(arrays, axis=0)", .call = call_stack},
    {"vstack(tup)", .call = call_vstack},
    {"hstack(tup)", .call = call_hstack},
    {"diff(a, n=1, axis=-1)", .call = call_diff},
    {"sliding_window_view(x, window_shape, axis=None)", call_of_counts,
     .of_counts = lz_sliding_window_view_at},
    {"diagonal(a, offset=0, axis1=0, axis2=1)", call_diagonal, .use = USE_METHOD},
    {"tril(m, k=0)", call_of_offset, .of_offset = lz_tril_at},
    {"triu(m, k=0)", call_of_offset, .of_offset = lz_triu_at},
    {"take(a, indices, axis=None)", call_of_operand, USE_METHOD, .of_operand = lz_take_at},
    {"take_along_axis(arr, indices, axis=-1)", .call = call_take_along_axis},
    {0},
};
