/* Fourier transforms, which apply only the caller's scale factor. */
#include "compat/subarrays.h"
#include "compat/toolbox/images.h"

typedef enum direction {
    FORWARD,
    INVERSE,
    FROM_REAL,
    TO_REAL
} direction;

/* `lengths` has one for each of the first `rank` dimensions, where 0 means its own. */
static lz_array transformed(frame *f, lz_array x, direction way, double factor, int rank,
                            dimensions lengths)
{
    dimensions own = dimensions_of(x);
    lz_shape shape = {.rank = rank};
    double points = 1;
    for (int dim = 0; dim < rank; dim++) {
        if (lengths.n[dim] < 0)
            frame_fail(f, AF_ERR_SIZE, "a length must not be negative");
        shape.extents[rank - 1 - dim] = lengths.n[dim] > 0 ? lengths.n[dim] : own.n[dim];
        points *= (double)shape.extents[rank - 1 - dim];
    }
    if (dimensions_elements(own) == 0 || !check_least_rank(f, x, rank, AF_ERR_SIZE) ||
        !check_floating(f, x))
        return x;
    /* The usual factor of an inverse costs no pass of its own. */
    bool inverse = way == INVERSE || way == TO_REAL, usual = inverse && factor == 1 / points;
    lz_fft_scaling scaling = inverse && !usual ? LZ_FFT_FORWARD : LZ_FFT_BACKWARD;
    lz_array (*const transforms[])(lz_site, lz_array, lz_axes, lz_shape, lz_fft_scaling) = {
        lz_fft_at, lz_ifft_at, lz_rfft_at, lz_irfft_at};
    lz_array y = transforms[way](LZ_HERE, floats_of(x), axes_of_first(rank), shape, scaling);
    return usual || factor == 1 ? y : lz_mul(y, factor);
}

static bool check_complex(frame *f, lz_array x)
{
    return frame_require(f, dtype_is_complex(lz_dtype_of(x)) || lz_size(x) == 0, AF_ERR_TYPE,
                         "the array must be complex, not %s", type_name(lz_dtype_of(x)));
}

static af_err transform_padded(const char *name, af_array *out, af_array in, direction way,
                               double factor, int rank, dimensions lengths)
{
    frame f;
    frame_begin(&f, name);
    return frame_return(&f, out, transformed(&f, array_in(&f, in), way, factor, rank, lengths));
}

static af_err transform_in_place(const char *name, af_array in, direction way, double factor,
                                 int rank)
{
    frame f;
    frame_begin(&f, name);
    lz_array x = array_in(&f, in);
    if (check_complex(&f, x))
        array_overwrite(&f, in, transformed(&f, x, way, factor, rank, (dimensions){{0}}));
    return frame_finish(&f);
}

static af_err transform_to_real(const char *name, af_array *out, af_array in, double factor,
                                int rank, bool odd)
{
    frame f;
    frame_begin(&f, name);
    lz_array x = array_in(&f, in);
    dimensions own = dimensions_of(x), lengths = {{0}};
    if (dimensions_elements(own) > 0)
        lengths.n[0] = 2 * (own.n[0] - 1) + odd;
    if (!check_complex(&f, x) ||
        !frame_require(&f, own.n[0] != 1 || odd, AF_ERR_SIZE, "the signal would have no elements"))
        return frame_finish(&f);
    return frame_return(&f, out, lz_real(transformed(&f, x, TO_REAL, factor, rank, lengths)));
}

af_err af_fft(af_array *out, af_array in, double norm_factor, dim_t odim0)
{
    return transform_padded(__func__, out, in, FORWARD, norm_factor, 1, (dimensions){{odim0}});
}

af_err af_fft2(af_array *out, af_array in, double norm_factor, dim_t odim0, dim_t odim1)
{
    return transform_padded(__func__, out, in, FORWARD, norm_factor, 2,
                            (dimensions){{odim0, odim1}});
}

af_err af_fft3(af_array *out, af_array in, double norm_factor, dim_t odim0, dim_t odim1,
               dim_t odim2)
{
    return transform_padded(__func__, out, in, FORWARD, norm_factor, 3,
                            (dimensions){{odim0, odim1, odim2}});
}

af_err af_ifft(af_array *out, af_array in, double norm_factor, dim_t odim0)
{
    return transform_padded(__func__, out, in, INVERSE, norm_factor, 1, (dimensions){{odim0}});
}

af_err af_ifft2(af_array *out, af_array in, double norm_factor, dim_t odim0, dim_t odim1)
{
    return transform_padded(__func__, out, in, INVERSE, norm_factor, 2,
                            (dimensions){{odim0, odim1}});
}

af_err af_ifft3(af_array *out, af_array in, double norm_factor, dim_t odim0, dim_t odim1,
                dim_t odim2)
{
    return transform_padded(__func__, out, in, INVERSE, norm_factor, 3,
                            (dimensions){{odim0, odim1, odim2}});
}

af_err af_fft_r2c(af_array *out, af_array in, double norm_factor, dim_t pad0)
{
    return transform_padded(__func__, out, in, FROM_REAL, norm_factor, 1, (dimensions){{pad0}});
}

af_err af_fft2_r2c(af_array *out, af_array in, double norm_factor, dim_t pad0, dim_t pad1)
{
    return transform_padded(__func__, out, in, FROM_REAL, norm_factor, 2,
                            (dimensions){{pad0, pad1}});
}

af_err af_fft3_r2c(af_array *out, af_array in, double norm_factor, dim_t pad0, dim_t pad1,
                   dim_t pad2)
{
    return transform_padded(__func__, out, in, FROM_REAL, norm_factor, 3,
                            (dimensions){{pad0, pad1, pad2}});
}

af_err af_fft_c2r(af_array *out, af_array in, double norm_factor, abi_bool is_odd)
{
    return transform_to_real(__func__, out, in, norm_factor, 1, flag_in(&is_odd));
}

af_err af_fft2_c2r(af_array *out, af_array in, double norm_factor, abi_bool is_odd)
{
    return transform_to_real(__func__, out, in, norm_factor, 2, flag_in(&is_odd));
}

af_err af_fft3_c2r(af_array *out, af_array in, double norm_factor, abi_bool is_odd)
{
    return transform_to_real(__func__, out, in, norm_factor, 3, flag_in(&is_odd));
}

af_err af_fft_inplace(af_array in, double norm_factor)
{
    return transform_in_place(__func__, in, FORWARD, norm_factor, 1);
}

af_err af_fft2_inplace(af_array in, double norm_factor)
{
    return transform_in_place(__func__, in, FORWARD, norm_factor, 2);
}

af_err af_fft3_inplace(af_array in, double norm_factor)
{
    return transform_in_place(__func__, in, FORWARD, norm_factor, 3);
}

af_err af_ifft_inplace(af_array in, double norm_factor)
{
    return transform_in_place(__func__, in, INVERSE, norm_factor, 1);
}

af_err af_ifft2_inplace(af_array in, double norm_factor)
{
    return transform_in_place(__func__, in, INVERSE, norm_factor, 2);
}

af_err af_ifft3_inplace(af_array in, double norm_factor)
{
    return transform_in_place(__func__, in, INVERSE, norm_factor, 3);
}

af_err af_set_fft_plan_cache_size(size_t cache_size)
{
    frame f;
    if (frame_begin(&f, __func__))
        frame_check(&f, lz_fft_keep_plans(f.cx, cache_size));
    return frame_finish(&f);
}
