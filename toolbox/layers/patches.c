/* Cutting images into patches, and adding patches up into images. */
#include "toolbox/layers/patches.h"

#include "toolbox/window.h"

static bool pair_read(task *t, const char *name, lz_shape given, int64_t least, int64_t pair[2])
{
    if (given.rank < 1 || given.rank > 2)
        return task_refuse(t, LZ_ERROR_SHAPE, "%s is one number or two, not %d", name, given.rank);
    for (int k = 0; k < 2; k++) {
        pair[k] = given.extents[k % given.rank];
        if (!range_check(t, name, pair[k], least, INT32_MAX))
            return false;
    }
    return true;
}

bool tiling_make(task *t, tiling *made, lz_shape image, lz_shape window, lz_shape stride,
                 lz_shape padding, lz_shape dilation)
{
    *made = (tiling){.stride = {1, 1}};
    if (!pair_read(t, "the image's shape", image, 0, made->image) ||
        !pair_read(t, "the window", window, 1, made->window) ||
        !pair_read(t, "the stride", stride, 1, made->stride) ||
        !pair_read(t, "the padding", padding, 0, made->padding) ||
        !pair_read(t, "the dilation", dilation, 1, made->dilation))
        return false;
    for (int k = 0; k < 2; k++) {
        int64_t padded = made->image[k] + 2 * made->padding[k];
        made->span[k] = (made->window[k] - 1) * made->dilation[k] + 1;
        if (made->span[k] > padded)
            return task_refuse(t, LZ_ERROR_SHAPE,
                               "the window spans %" PRId64 " %s, and the padded image has %" PRId64,
                               made->span[k], k == 0 ? "rows" : "columns", padded);
        made->count[k] = (padded - made->span[k]) / made->stride[k] + 1;
    }
    return true;
}

bool tiling_count_check(task *t, const tiling *g, int64_t down, int64_t across)
{
    return (down == g->count[0] && across == g->count[1]) ||
           task_refuse(t, LZ_ERROR_SHAPE, "an image of %s has %s patches, not %s",
                       shape_spell(lz_shape_of(2, g->image)).text,
                       shape_spell(lz_shape_of(2, g->count)).text,
                       shape_spell(LZ_SHAPE(down, across)).text);
}

lz_array patches_cut(task *t, const tiling *g, lz_array x)
{
    margins around = {2, {g->padding[0], g->padding[1]}, {g->padding[0], g->padding[1]}};
    lz_array padded = margins_pad(t, x, around, LZ_PAD_CONSTANT, LZ_OPERAND(0));
    lz_array all = lz_sliding_window_view(padded, lz_shape_of(2, g->span), axes_last(2));
    return lz_index(all, LZ_ELLIPSIS, LZ_STEP(g->stride[0]), LZ_STEP(g->stride[1]),
                    LZ_STEP(g->dilation[0]), LZ_STEP(g->dilation[1]));
}

/* Turns the last two axes, of patches and their taps, into the image's axis k. Each pixel gathers
 * its terms: it tries every tap, or every patch that reaches it, whichever are fewer. */
static lz_array axis_fold(task *t, const tiling *g, int k, lz_array patches)
{
    int64_t stride = g->stride[k], dilation = g->dilation[k], taps = g->window[k];
    int64_t reaching = (g->span[k] + stride - 1) / stride;
    lz_dtype whole = position_dtype(2 * (g->image[k] + 2 * g->padding[k] + stride));
    lz_array place = lz_add(axis_positions(t, whole, g->image[k], 1), g->padding[k]), patch, tap_at;
    if (reaching < taps) {
        patch = lz_sub(lz_floor_divide(place, stride), axis_positions(t, whole, reaching, 0));
        tap_at = lz_floor_divide(lz_sub(place, lz_mul(patch, stride)), dilation);
    } else {
        tap_at = axis_positions(t, whole, taps, 0);
        patch = lz_floor_divide(lz_sub(place, lz_mul(tap_at, dilation)), stride);
    }
    patch = lz_clip(patch, 0, g->count[k] - 1);
    lz_array real = lz_less(tap_at, taps);
    real = lz_logical_and(real,
                          lz_equal(lz_add(lz_mul(patch, stride), lz_mul(tap_at, dilation)), place));
    lz_array terms = lz_index(patches, LZ_ELLIPSIS, patch, lz_minimum(tap_at, taps - 1));
    return lz_sum(lz_where(real, terms, 0), -1);
}

lz_array patches_add(task *t, const tiling *g, lz_array patches)
{
    lz_dtype dtype = lz_dtype_of(patches);
    lz_array lines =
        axis_fold(t, g, 1, lz_swapaxes(lz_astype(patches, dtype_computed(dtype)), -3, -2));
    return lz_astype(lz_swapaxes(axis_fold(t, g, 0, lz_moveaxis(lines, -1, -3)), -2, -1), dtype);
}

lz_array lz_unfold_at(lz_site site, lz_array x, lz_shape window, lz_shape stride, lz_shape padding,
                      lz_shape dilation)
{
    task t[1];
    tiling g;
    lz_axes axes = axes_last(2);
    bool ready = task_begin(t, site, "unfold", x) && axes_choose(t, &axes, 2, x) &&
                 tiling_make(t, &g, extents_last(x, 2), window, stride, padding, dilation);
    return task_finish(t, ready ? patches_cut(t, &g, x) : t->failure);
}

lz_array lz_fold_at(lz_site site, lz_array patches, lz_shape shape, lz_shape stride,
                    lz_shape padding, lz_shape dilation)
{
    task t[1];
    tiling g;
    lz_axes axes = axes_last(4);
    bool ready = task_begin(t, site, "fold", patches) && axes_choose(t, &axes, 4, patches) &&
                 tiling_make(t, &g, shape, extents_last(patches, 2), stride, padding, dilation) &&
                 tiling_count_check(t, &g, lz_extent(patches, -4), lz_extent(patches, -3));
    return task_finish(t, ready ? patches_add(t, &g, patches) : t->failure);
}
