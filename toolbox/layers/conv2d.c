/* Convolution layers, as contractions over a view of the patches. In the subscripts, n counts
 * images, c channels, f filters, y and x patches, and i and j the taps of a window. */
#include "toolbox/layers/patches.h"

/* Whether both have four axes, and agree in the number of `what`. */
static bool operands_check(task *t, lz_array a, int a_axis, lz_array b, int b_axis,
                           const char *what)
{
    if (!task_accepts(t, b))
        return false;
    bool have_four = lz_rank(a) == 4 && lz_rank(b) == 4;
    if (have_four && lz_extent(a, a_axis) == lz_extent(b, b_axis))
        return true;
    shape_text first = shape_spell(lz_extents(a)), second = shape_spell(lz_extents(b));
    if (!have_four)
        return task_refuse(t, LZ_ERROR_SHAPE, "it takes arrays of four axes, not %s and %s",
                           first.text, second.text);
    return task_refuse(t, LZ_ERROR_SHAPE, "the shapes %s and %s differ in their number of %s",
                       first.text, second.text, what);
}

lz_array lz_conv2d_at(lz_site site, lz_array x, lz_array weights, lz_shape stride, lz_shape padding,
                      lz_shape dilation)
{
    task t[1];
    tiling g;
    if (!task_begin(t, site, "conv2d", x) || !operands_check(t, x, 1, weights, 1, "channels") ||
        !tiling_make(t, &g, extents_last(x, 2), extents_last(weights, 2), stride, padding,
                     dilation))
        return task_finish(t, t->failure);
    return task_finish(t, lz_einsum("fcij,ncyxij->nfyx", weights, patches_cut(t, &g, x)));
}

lz_array lz_conv2d_input_gradient_at(lz_site site, lz_array outer, lz_array weights, lz_shape shape,
                                     lz_shape stride, lz_shape padding, lz_shape dilation)
{
    task t[1];
    tiling g;
    if (!task_begin(t, site, "conv2d_input_gradient", outer) ||
        !operands_check(t, outer, 1, weights, 0, "filters") ||
        !tiling_make(t, &g, shape, extents_last(weights, 2), stride, padding, dilation) ||
        !tiling_count_check(t, &g, lz_extent(outer, 2), lz_extent(outer, 3)))
        return task_finish(t, t->failure);
    return task_finish(t, patches_add(t, &g, lz_einsum("fcij,nfyx->ncyxij", weights, outer)));
}

lz_array lz_conv2d_weight_gradient_at(lz_site site, lz_array outer, lz_array x, lz_shape window,
                                      lz_shape stride, lz_shape padding, lz_shape dilation)
{
    task t[1];
    tiling g;
    if (!task_begin(t, site, "conv2d_weight_gradient", outer) ||
        !operands_check(t, outer, 0, x, 0, "images") ||
        !tiling_make(t, &g, extents_last(x, 2), window, stride, padding, dilation) ||
        !tiling_count_check(t, &g, lz_extent(outer, 2), lz_extent(outer, 3)))
        return task_finish(t, t->failure);
    return task_finish(t, lz_einsum("nfyx,ncyxij->fcij", outer, patches_cut(t, &g, x)));
}
