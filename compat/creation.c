/* Arrays made from a rule. */
#include "compat/creation.h"

#include <math.h>

static uint64_t whole_bits(double value)
{
    if (isnan(value))
        return 0;
    if (value >= 0)
        return value < 0x1p64 ? (uint64_t)value : UINT64_MAX;
    return (uint64_t)(value > -0x1p63 ? (int64_t)value : INT64_MIN);
}

lz_operand number_for(lz_dtype dtype, lz_operand number)
{
    bool real = number.kind == LZ_OPERAND_FLOAT;
    if (dtype_is_inexact(dtype) || dtype == LZ_NO_DTYPE)
        return number;
    if (dtype == LZ_BOOL)
        return lz_operand_bool(real ? number.as.parts[0] != 0 : number.as.natural != 0);
    if (real && dtype == LZ_INT64 && number.as.parts[0] >= 0x1p63)
        return lz_operand_int(INT64_MAX);
    uint64_t bits = real ? whole_bits(number.as.parts[0]) : number.as.natural;
    uint64_t top = 1ULL << (8 * lz_dtype_size(dtype) - 1);
    bits &= 2 * top - 1;
    return type_is_signed_integer(dtype) ? lz_operand_int((int64_t)((bits ^ top) - top))
                                         : lz_operand_uint(bits);
}

lz_dtype type_holding(frame *f, lz_dtype dtype, lz_operand number)
{
    bool wide = dtype == LZ_BOOL && number_for(LZ_INT8, number).as.natural > 1;
    return wide ? type_widen(f, dtype) : dtype;
}

lz_array positions_along(frame *f, dimensions dims, int dim, lz_dtype dtype)
{
    dimensions line = {{1, 1, 1, 1}};
    line.n[dim] = dims.n[dim];
    return lz_reshape(lz_arange(f->cx, dtype, dims.n[dim]), dimensions_shape(line));
}

lz_array positions_out(frame *f, lz_array positions, dim_t count)
{
    if (count > 1LL << 32)
        frame_fail(f, AF_ERR_SIZE, "positions among %lld elements do not fit in u32", count);
    return lz_astype(positions, LZ_UINT32);
}

/* ---- Constants ---- */

static af_err constant_make(const char *name, af_array *out, lz_operand number, unsigned ndims,
                            const dim_t *dims, af_dtype type)
{
    frame f;
    frame_begin_deferred(&f, name);
    lz_dtype dtype = type_in(&f, type);
    lz_shape shape = dimensions_shape(dimensions_in(&f, ndims, dims));
    if (!frame_require(&f, number.kind != LZ_OPERAND_COMPLEX || dtype_is_complex(dtype),
                       AF_ERR_TYPE, "the type is %s, not c32 or c64", type_name(dtype)))
        return frame_finish(&f);
    dtype = type_holding(&f, dtype, number);
    array_record model = {.uniform = true, .number = number_for(dtype, number)};
    array_out_like(&f, out, lz_full(f.cx, dtype, shape, model.number), &model);
    return frame_finish(&f);
}

af_err af_constant(af_array *arr, double val, unsigned ndims, const dim_t *dims, af_dtype type)
{
    return constant_make(__func__, arr, lz_operand_float(val), ndims, dims, type);
}

af_err af_constant_complex(af_array *arr, double real, double imag, unsigned ndims,
                           const dim_t *dims, af_dtype type)
{
    return constant_make(__func__, arr, lz_operand_complex(real, imag), ndims, dims, type);
}

af_err af_constant_long(af_array *arr, long long val, unsigned ndims, const dim_t *dims)
{
    return constant_make(__func__, arr, lz_operand_int(val), ndims, dims, s64);
}

af_err af_constant_ulong(af_array *arr, unsigned long long val, unsigned ndims, const dim_t *dims)
{
    return constant_make(__func__, arr, lz_operand_uint(val), ndims, dims, u64);
}

af_err af_create_handle(af_array *arr, unsigned ndims, const dim_t *dims, af_dtype type)
{
    return constant_make(__func__, arr, lz_operand_float(0), ndims, dims, type);
}

/* ---- Sequences ---- */

af_err af_range(af_array *out, unsigned ndims, const dim_t *dims, int seq_dim, af_dtype type)
{
    frame f;
    frame_begin_deferred(&f, __func__);
    lz_dtype dtype = type_in(&f, type);
    dimensions extents = dimensions_in(&f, ndims, dims);
    int dim = seq_dim < 0 ? 0 : seq_dim;
    if (!check_dim(&f, dim))
        return frame_finish(&f);
    lz_array line = positions_along(&f, extents, dim, position_dtype(extents.n[dim]));
    return frame_return(&f, out,
                        lz_broadcast_to(lz_astype(line, dtype), dimensions_shape(extents)));
}

af_err af_iota(af_array *out, unsigned ndims, const dim_t *dims, unsigned t_ndims,
               const dim_t *tdims, af_dtype type)
{
    frame f;
    frame_begin_deferred(&f, __func__);
    lz_dtype dtype = type_in(&f, type);
    dimensions extents = dimensions_in(&f, ndims, dims);
    dimensions times = t_ndims > 0 ? dimensions_in(&f, t_ndims, tdims) : (dimensions){{1, 1, 1, 1}};
    dim_t count = dimensions_elements(extents);
    lz_array block =
        lz_reshape(lz_arange(f.cx, position_dtype(count), count), dimensions_shape(extents));
    return frame_return(&f, out, lz_tile(lz_astype(block, dtype), dimensions_shape(times)));
}

/* ---- Diagonals and triangles ---- */

/* True where the column is the row plus `offset`. */
static lz_array diagonal_mask(frame *f, dimensions dims, int64_t offset)
{
    return lz_eye(f->cx, LZ_BOOL, dims.n[1], dims.n[0], -offset);
}

af_err af_identity(af_array *out, unsigned ndims, const dim_t *dims, af_dtype type)
{
    frame f;
    frame_begin_deferred(&f, __func__);
    lz_dtype dtype = type_in(&f, type);
    dimensions extents = dimensions_in(&f, ndims, dims);
    lz_array matrix = lz_astype(diagonal_mask(&f, extents, 0), dtype);
    return frame_return(&f, out, lz_broadcast_to(matrix, dimensions_shape(extents)));
}

/* Each column gives one matrix. */
af_err af_diag_create(af_array *out, af_array in, int num)
{
    frame f;
    frame_begin_deferred(&f, __func__);
    lz_array x = array_with_rank(&f, array_in(&f, in), 2);
    if (lz_size(x) == 0)
        return frame_return(&f, out, array_empty(&f, lz_dtype_of(x)));
    dim_t beyond = num < 0 ? -(dim_t)num : num, side = dimensions_of(x).n[0] + beyond;
    lz_array lines = lz_expand_dims(lz_pad(x, LZ_WIDTHS(0, 0, 0, beyond)), num < 0 ? 2 : 1);
    lz_array mask = diagonal_mask(&f, (dimensions){{side, side, 1, 1}}, num);
    return frame_return(&f, out, lz_where(mask, lines, (bool)false));
}

/* The diagonal is that of the largest square at the matrix's first corner. */
af_err af_diag_extract(af_array *out, af_array in, int num)
{
    frame f;
    frame_begin_deferred(&f, __func__);
    lz_array x = array_in(&f, in);
    dimensions dims = dimensions_of(x);
    lz_subscript side = LZ_TO(dims.n[0] < dims.n[1] ? dims.n[0] : dims.n[1]);
    lz_array lines = lz_diagonal(lz_index(x, LZ_ELLIPSIS, side, side), num, axis_of(0), axis_of(1));
    return frame_return(&f, out, lz_expand_dims(lines, axis_of(1)));
}

static af_err triangle_take(const char *name, af_array *out, af_array in, bool upper, bool unit)
{
    frame f;
    frame_begin_deferred(&f, name);
    lz_array x = array_in(&f, in);
    lz_array triangle = upper ? lz_tril(x) : lz_triu(x);
    if (unit)
        triangle = lz_where(diagonal_mask(&f, dimensions_of(x), 0), (bool)true, triangle);
    return frame_return(&f, out, triangle);
}

af_err af_lower(af_array *out, af_array in, abi_bool is_unit_diag)
{
    return triangle_take(__func__, out, in, false, flag_in(&is_unit_diag));
}

af_err af_upper(af_array *out, af_array in, abi_bool is_unit_diag)
{
    return triangle_take(__func__, out, in, true, flag_in(&is_unit_diag));
}
