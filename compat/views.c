/* The elements of arrays in another arrangement. */
#include "compat/subarrays.h"

#include <stdlib.h>

af_err af_flat(af_array *out, af_array in)
{
    frame f;
    frame_begin_deferred(&f, __func__);
    lz_array x = array_in(&f, in);
    dimensions line = {{dimensions_elements(dimensions_of(x)), 1, 1, 1}};
    return frame_return_view(&f, out, in, x, &(view_step){VIEW_RESHAPE, .reshaped = line});
}

af_err af_moddims(af_array *out, af_array in, unsigned ndims, const dim_t *dims)
{
    frame f;
    frame_begin_deferred(&f, __func__);
    array_record a = array_in_record(&f, in);
    dimensions wanted = ndims > 0 ? dimensions_in(&f, ndims, dims) : a.dims;
    if (dimensions_elements(wanted) != dimensions_elements(a.dims))
        frame_fail(&f, AF_ERR_SIZE, "%s and %s differ in their number of elements",
                   dimensions_spell(a.dims).text, dimensions_spell(wanted).text);
    return frame_return_view(&f, out, in, a.value, &(view_step){VIEW_RESHAPE, .reshaped = wanted});
}

af_err af_flip(af_array *out, af_array in, unsigned dim)
{
    frame f;
    frame_begin_deferred(&f, __func__);
    lz_array x = array_in(&f, in);
    return check_dim(&f, dim) ? frame_return(&f, out, lz_flip(x, axis_of(dim))) : frame_finish(&f);
}

af_err af_reorder(af_array *out, af_array in, unsigned x, unsigned y, unsigned z, unsigned w)
{
    frame f;
    frame_begin_deferred(&f, __func__);
    lz_array source = array_in(&f, in);
    bool sound = (x | y | z | w) < AF_MAX_DIMS && (1U << x | 1U << y | 1U << z | 1U << w) == 15;
    if (!frame_require(&f, sound, AF_ERR_SIZE, "%u, %u, %u, %u is not an order of the dimensions",
                       x, y, z, w))
        return frame_finish(&f);
    view_step step = {VIEW_REORDER, dimensions_of(source),
                      .order = LZ_AXES(axis_of(w), axis_of(z), axis_of(y), axis_of(x))};
    return frame_return_view(&f, out, in, source, &step);
}

af_err af_shift(af_array *out, af_array in, int x, int y, int z, int w)
{
    frame f;
    frame_begin_deferred(&f, __func__);
    return frame_return(&f, out,
                        lz_roll(array_in(&f, in), LZ_SHAPE(w, z, y, x), LZ_AXES(0, 1, 2, 3)));
}

/* Clients tile where they mean to broadcast, and then it needs no division of positions. */
af_err af_tile(af_array *out, af_array in, unsigned x, unsigned y, unsigned z, unsigned w)
{
    frame f;
    frame_begin_deferred(&f, __func__);
    array_record a = array_in_record(&f, in);
    dimensions times = {{x, y, z, w}};
    for (int dim = 0; dim < AF_MAX_DIMS; dim++) {
        if (a.dims.n[dim] == 1) {
            a.dims.n[dim] = times.n[dim];
            times.n[dim] = 1;
        }
    }
    lz_array wide = lz_broadcast_to(a.value, dimensions_shape(a.dims));
    bool done = dimensions_equal(times, (dimensions){{1, 1, 1, 1}});
    return frame_return(&f, out, done ? wide : lz_tile(wide, dimensions_shape(times)));
}

static lz_array transposed(lz_array x, bool conjugate)
{
    lz_array turned = lz_swapaxes(x, axis_of(0), axis_of(1));
    return conjugate && dtype_is_complex(lz_dtype_of(x)) ? lz_conj(turned) : turned;
}

af_err af_transpose(af_array *out, af_array in, abi_bool conjugate)
{
    frame f;
    frame_begin_deferred(&f, __func__);
    return frame_return(&f, out, transposed(array_in(&f, in), flag_in(&conjugate)));
}

af_err af_transpose_inplace(af_array in, abi_bool conjugate)
{
    frame f;
    frame_begin_deferred(&f, __func__);
    array_overwrite(&f, in, transposed(array_in(&f, in), flag_in(&conjugate)));
    return frame_finish(&f);
}

/* ---- Joining and padding ---- */

static void part_check(frame *f, lz_array first, lz_array part, int dim)
{
    dimensions wanted = dimensions_of(first), dims = dimensions_of(part);
    wanted.n[dim] = dims.n[dim];
    if (type_known(f, first) != type_known(f, part))
        frame_fail(f, AF_ERR_ARG, "the types %s and %s differ", type_name(type_known(f, first)),
                   type_name(type_known(f, part)));
    if (!dimensions_equal(wanted, dims))
        frame_fail(f, AF_ERR_SIZE, "%s and %s differ outside dimension %d",
                   dimensions_spell(dimensions_of(first)).text, dimensions_spell(dims).text, dim);
}

/* Empty arrays are left out, whatever their type and dimensions. */
static af_err arrays_join(const char *name, af_array *out, int dim, unsigned count,
                          const af_array *handles)
{
    frame f;
    frame_begin_deferred(&f, name);
    if (!check_dim(&f, dim) || !check_pointer(&f, handles, "the arrays") ||
        !frame_require(&f, count > 0, AF_ERR_ARG, "there are no arrays"))
        return frame_finish(&f);
    lz_array *parts = count > 0 ? calloc(count, sizeof *parts) : NULL;
    if (!parts) {
        frame_fail(&f, AF_ERR_NO_MEM, "out of memory");
        return frame_finish(&f);
    }
    size_t kept = 0;
    for (unsigned i = 0; i < count && !f.code; i++) {
        parts[kept] = array_in(&f, handles[i]);
        if (lz_size(parts[kept]) > 0)
            part_check(&f, parts[0], parts[kept++], dim);
    }
    lz_array joined = kept > 1 ? lz_concatenate_all(axis_of(dim), kept, parts) : parts[0];
    free(parts);
    return frame_return(&f, out, joined);
}

af_err af_join(af_array *out, int dim, af_array first, af_array second)
{
    return arrays_join(__func__, out, dim, 2, (af_array[]){first, second});
}

af_err af_join_many(af_array *out, int dim, unsigned n_arrays, const af_array *inputs)
{
    return arrays_join(__func__, out, dim, n_arrays, inputs);
}

static void widths_in(frame *f, lz_widths *widths, int side, unsigned count, const dim_t *extents)
{
    if (count > AF_MAX_DIMS)
        frame_fail(f, AF_ERR_SIZE, "an array has 4 dimensions, not %u", count);
    for (unsigned dim = 0; dim < count && check_pointer(f, extents, "the widths"); dim++)
        if (frame_require(f, extents[dim] >= 0, AF_ERR_SIZE, "a width is %lld", extents[dim]))
            widths->items[2 * axis_of(dim) + side] = extents[dim];
}

af_err af_pad(af_array *out, af_array in, unsigned begin_ndims, const dim_t *begin_dims,
              unsigned end_ndims, const dim_t *end_dims, af_border_type pad_fill_type)
{
    static const lz_pad_mode modes[] = {[AF_PAD_ZERO] = LZ_PAD_CONSTANT,
                                        [AF_PAD_SYM] = LZ_PAD_SYMMETRIC,
                                        [AF_PAD_CLAMP_TO_EDGE] = LZ_PAD_EDGE,
                                        [AF_PAD_PERIODIC] = LZ_PAD_WRAP};
    frame f;
    frame_begin_deferred(&f, __func__);
    lz_widths widths = {.count = 2 * AF_MAX_DIMS};
    widths_in(&f, &widths, 0, begin_ndims, begin_dims);
    widths_in(&f, &widths, 1, end_ndims, end_dims);
    lz_array x = array_in(&f, in);
    if (!frame_require(&f, (unsigned)pad_fill_type <= AF_PAD_PERIODIC, AF_ERR_ARG,
                       "%d is not a kind of border", (int)pad_fill_type))
        return frame_finish(&f);
    return frame_return(&f, out, lz_size(x) == 0 ? x : lz_pad(x, widths, modes[pad_fill_type]));
}
