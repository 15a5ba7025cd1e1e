/* Functions that rearrange and pick elements. */
#include "jit/lang/builtin.h"
#include "jit/lang/convert.h"

/* Fortran's order reads and writes the first axis fastest. 'A' and 'K' depend on a layout in
 * memory, which a lazy array does not have. */
static value reshape_in_order(machine *m, lz_array x, lz_shape shape, const value *order)
{
    static const char *const orders[] = {"C", "F", NULL};
    lz_site site = machine_site(m);
    if (order->kind == VALUE_NONE || as_choice(m, order, "order", orders) == 0)
        return machine_array(m, lz_reshape_at(site, x, shape));
    lz_shape reversed = shape;
    for (int axis = 0; axis < shape.rank; axis++)
        reversed.extents[axis] = shape.extents[shape.rank - 1 - axis];
    x = lz_reshape_at(site, lz_transpose_at(site, x, LZ_ALL_AXES), reversed);
    return machine_array(m, lz_transpose_at(site, x, LZ_ALL_AXES));
}

static value call_reshape(machine *m, const value *a)
{
    lz_array x = as_array(m, &a[0], "a");
    return reshape_in_order(m, x, as_shape(m, &a[1], "shape"), &a[2]);
}

static value call_ravel(machine *m, const value *a)
{
    return reshape_in_order(m, as_array(m, &a[0], "a"), LZ_SHAPE(-1), &a[1]);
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

/* Counts or indices: one, or an array. */
static lz_operand as_whole_operand(machine *m, const value *v, const char *what)
{
    return v->kind == VALUE_NUMBER ? v->operand : lz_operand_array(as_indices(m, v, what));
}

static value call_repeat(machine *m, const value *a)
{
    lz_array x = as_array(m, &a[0], "a");
    lz_operand counts = as_whole_operand(m, &a[1], "repeats");
    return machine_array(m, lz_repeat_at(machine_site(m), x, counts, as_axes(m, &a[2], "axis")));
}

static value call_take(machine *m, const value *a)
{
    enum {
        RAISE,
        WRAP,
        CLIP
    };
    static const char *const modes[] = {"raise", "wrap", "clip", NULL};
    lz_array x = as_array(m, &a[0], "a");
    lz_operand indices = as_whole_operand(m, &a[1], "indices");
    lz_axes axes = as_axes(m, &a[2], "axis");
    int mode = as_choice(m, &a[4], "mode", modes);
    lz_site site = machine_site(m);
    lz_dtype own = indices.kind == LZ_OPERAND_ARRAY ? lz_dtype_of(indices.as.array)
                                                    : number_default_dtype(indices);
    int64_t extent = axes.listed && lz_rank(x) > 0 ? lz_extent(x, axes.items[0]) : lz_size(x);
    bool adjusts = mode != RAISE && extent > 0 && !dtype_is_inexact(own);
    if (adjusts || own == LZ_BOOL)
        indices = LZ_OPERAND(lz_astype_at(site, indices, LZ_INT64));
    if (adjusts)
        indices = LZ_OPERAND(mode == WRAP ? lz_remainder_at(site, indices, lz_operand_int(extent))
                                          : lz_clip_at(site, indices, lz_operand_int(0),
                                                       lz_operand_int(extent - 1)));
    return machine_array(m, lz_take_at(site, x, indices, axes));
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
    bool has_pairs = v->kind == VALUE_ARRAY
                         ? lz_rank(v->operand.as.array) == 2
                         : value_is_sequence(v) && v->count > 0 && value_is_sequence(v->items);
    if (!has_pairs) {
        widths.count = as_integers(m, v, "pad_width", 2, widths.items);
        return widths;
    }
    int64_t count = as_length(m, v);
    if (count > LZ_MAX_RANK)
        machine_fail(m, LZ_ERROR_SHAPE, "pad_width has more pairs than an array has axes");
    for (int axis = 0; axis < count && machine_is_fine(m); axis++, widths.count += 2) {
        int64_t *pair = widths.items + widths.count;
        value position = value_of_integer(axis), item = machine_index(m, v, &position);
        int given = as_integers(m, &item, "a pair of pad_width", 2, pair);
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
    bool several = value_is_sequence(&a[3]) ||
                   (a[3].kind == VALUE_ARRAY && lz_rank(a[3].operand.as.array) > 0);
    if (several && widths.count > 0)
        return pad_each_side(m, x, &widths, &a[3]);
    lz_operand fill = filled ? as_operand(m, &a[3], "constant_values") : lz_operand_int(0);
    return machine_array(m, lz_pad_at(machine_site(m), x, widths, mode, fill));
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
    {"reshape(a, shape, order='C', *, copy=None)", call_reshape, .use = USE_SPREAD_METHOD},
    {"ravel(a, order='C')", call_ravel, .use = USE_METHOD},
    {".flatten(a, order='C')", call_ravel, .use = USE_METHOD},
    {"squeeze(a, axis=None)", call_of_axes, USE_METHOD, .of_axes = lz_squeeze_at},
    {"expand_dims(a, axis=0)", call_of_axes, .of_axes = lz_expand_dims_at},
    {"broadcast_to(array, shape, subok=False)", .call = call_broadcast_to},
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
    {"repeat(a, repeats, axis=None)", call_repeat, .use = USE_METHOD},
    {"pad(array, pad_width, mode='constant', *, constant_values=None)", .call = call_pad},
    {"sliding_window_view(x, window_shape, axis=None, *, subok=False)", call_of_counts,
     .of_counts = lz_sliding_window_view_at},
    {"diagonal(a, offset=0, axis1=0, axis2=1)", call_diagonal, .use = USE_METHOD},
    {"tril(m, k=0)", call_of_offset, .of_offset = lz_tril_at},
    {"triu(m, k=0)", call_of_offset, .of_offset = lz_triu_at},
    {"take(a, indices, axis=None, out=None, mode='raise')", call_take, .use = USE_METHOD},
    {"take_along_axis(arr, indices, axis=-1)", .call = call_take_along_axis},
    {0},
};
