/* NumPy's further functions, with the arguments that they take in the language and in Python.
 *
 *     lz_array c = lz_cov(samples, LZ_KEYWORD("rowvar", false));
 *     lz_array halves[2];
 *     lz_split(2, halves, c, 2, LZ_KEYWORD("axis", 1));
 *
 * Each is a call of lz_named, or of lz_named_all if it starts with a count and a list of results.
 * They are compositions of the other operations, and fuse as those do. One that *waits* computes
 * what its result's shape depends on at once. Written by ./dev reference, from jit/lang/prelude. */
#ifndef LAZULI_NUMPY_H
#define LAZULI_NUMPY_H

#include "named.h"

/* clang-format off */

/* ---- Bits ---- */

/* `x.view(dtype=None)`: The same bytes as another type. One of another size changes the last
 * axis. */
#define lz_view(...) lz_named("view", __VA_ARGS__)

/* `x.byteswap(inplace=False)`: With the bytes of each real number in the opposite order. */
#define lz_byteswap(...) lz_named("byteswap", __VA_ARGS__)

/* `packbits(a, axis=None, bitorder='big')`: Eight truths to a byte. */
#define lz_packbits(...) lz_named("packbits", __VA_ARGS__)

/* `unpackbits(a, axis=None, count=None, bitorder='big')`: A byte to eight zeros and ones. */
#define lz_unpackbits(...) lz_named("unpackbits", __VA_ARGS__)

/* ---- Types ---- */

/* `result_type(*arrays_and_dtypes)`: The type that promotion gives. Plain numbers are weak. */
#define lz_result_type(...) lz_named("result_type", __VA_ARGS__)

/* `can_cast(from_, to, casting='safe')`: Whether the rule allows the conversion. */
#define lz_can_cast(...) lz_named("can_cast", __VA_ARGS__)

/* `isdtype(dtype, kind)`: Whether the type is of a kind, or of one of a tuple of kinds. */
#define lz_isdtype(...) lz_named("isdtype", __VA_ARGS__)

/* `issubdtype(arg1, arg2)`: Whether a type is that one, or is of a family such as `np.floating`
 * or `np.integer`. */
#define lz_issubdtype(...) lz_named("issubdtype", __VA_ARGS__)

/* `common_type(*arrays)`: The inexact type that holds them all. Integers count as float64. */
#define lz_common_type(...) lz_named("common_type", __VA_ARGS__)

/* `finfo(dtype) -> bits, eps, max, min, smallest_normal, dtype, tiny, smallest_subnormal,
 * epsneg, resolution, precision, nmant, nexp, minexp, maxexp`: The limits of a float type, or of
 * the parts of a complex one. */
#define lz_finfo(count, results, ...) lz_named_all("finfo", count, results, __VA_ARGS__)

/* `iinfo(int_type) -> bits, max, min, dtype`: The limits of an integer type. */
#define lz_iinfo(count, results, ...) lz_named_all("iinfo", count, results, __VA_ARGS__)

/* `iscomplexobj(x)`: Whether the type is complex. */
#define lz_iscomplexobj(...) lz_named("iscomplexobj", __VA_ARGS__)

/* `isrealobj(x)`: Whether the type is not complex. */
#define lz_isrealobj(...) lz_named("isrealobj", __VA_ARGS__)

/* `isscalar(element)`: Whether it is a plain number, a string or a 0-d array. */
#define lz_isscalar(...) lz_named("isscalar", __VA_ARGS__)

/* `asanyarray(a, dtype=None, order=None, *, device=None, copy=None, like=None)`: The same as
 * `asarray`. */
#define lz_asanyarray(...) lz_named("asanyarray", __VA_ARGS__)

/* `asarray_chkfinite(a, dtype=None, order=None)`: `asarray`, which refuses NaNs and infinities.
 * It waits. */
#define lz_asarray_chkfinite(...) lz_named("asarray_chkfinite", __VA_ARGS__)

/* `ascontiguousarray(a, dtype=None, *, like=None)`: With at least one axis. The order in memory
 * is the planner's choice. */
#define lz_ascontiguousarray(...) lz_named("ascontiguousarray", __VA_ARGS__)

/* `asfortranarray(a, dtype=None, *, like=None)`: The same as `ascontiguousarray`. */
#define lz_asfortranarray(...) lz_named("asfortranarray", __VA_ARGS__)

/* ---- Elementwise functions ---- */

/* `isposinf(x, out=None)`: Where it is infinite and positive. */
#define lz_isposinf(...) lz_named("isposinf", __VA_ARGS__)

/* `isneginf(x, out=None)`: Where it is infinite and negative. */
#define lz_isneginf(...) lz_named("isneginf", __VA_ARGS__)

/* `isreal(x)`: Where the imaginary part is 0. */
#define lz_isreal(...) lz_named("isreal", __VA_ARGS__)

/* `iscomplex(x)`: Where the imaginary part is not 0. */
#define lz_iscomplex(...) lz_named("iscomplex", __VA_ARGS__)

/* `isclose(a, b, rtol=1e-05, atol=1e-08, equal_nan=False)`: Where `abs(a - b) <= atol + rtol *
 * abs(b)`, or they are equal. */
#define lz_isclose(...) lz_named("isclose", __VA_ARGS__)

/* `allclose(a, b, rtol=1e-05, atol=1e-08, equal_nan=False)`: Whether `isclose` holds everywhere. */
#define lz_allclose(...) lz_named("allclose", __VA_ARGS__)

/* `array_equal(a1, a2, equal_nan=False)`: Whether the shapes and the elements are equal. */
#define lz_array_equal(...) lz_named("array_equal", __VA_ARGS__)

/* `array_equiv(a1, a2)`: Whether they broadcast, and are then equal. */
#define lz_array_equiv(...) lz_named("array_equiv", __VA_ARGS__)

/* `nan_to_num(x, copy=True, nan=0.0, posinf=None, neginf=None)`: With finite numbers in place of
 * NaNs and infinities. */
#define lz_nan_to_num(...) lz_named("nan_to_num", __VA_ARGS__)

/* `real_if_close(a, tol=100)`: The real part, if the imaginary one is negligible. It waits. */
#define lz_real_if_close(...) lz_named("real_if_close", __VA_ARGS__)

/* `sinc(x)`: `sin(pi * x) / (pi * x)`, and 1 at 0. */
#define lz_sinc(...) lz_named("sinc", __VA_ARGS__)

/* `i0(x)`: The modified Bessel function of order 0. */
#define lz_i0(...) lz_named("i0", __VA_ARGS__)

/* `float_power(x1, x2)`: The power in double precision. */
#define lz_float_power(...) lz_named("float_power", __VA_ARGS__)

/* `heaviside(x1, x2)`: 0 below zero, `x2` at it, and 1 above. */
#define lz_heaviside(...) lz_named("heaviside", __VA_ARGS__)

/* `logaddexp2(x1, x2)`: `log2(2 ** x1 + 2 ** x2)`, without overflow. */
#define lz_logaddexp2(...) lz_named("logaddexp2", __VA_ARGS__)

/* `gcd(x1, x2)`: The greatest common divisor. */
#define lz_gcd(...) lz_named("gcd", __VA_ARGS__)

/* `lcm(x1, x2)`: The least common multiple. */
#define lz_lcm(...) lz_named("lcm", __VA_ARGS__)

/* `bitwise_count(x)`: The number of set bits in the magnitude. */
#define lz_bitwise_count(...) lz_named("bitwise_count", __VA_ARGS__)

/* `modf(x)`: The fraction and the whole part, both with the sign of x. */
#define lz_modf(count, results, ...) lz_named_all("modf", count, results, __VA_ARGS__)

/* `frexp(x)`: The m, of magnitude from 0.5 to 1, and the n for which x is `m * 2 ** n`. */
#define lz_frexp(count, results, ...) lz_named_all("frexp", count, results, __VA_ARGS__)

/* `ldexp(x1, x2)`: `x1 * 2 ** x2`, rounded once. */
#define lz_ldexp(...) lz_named("ldexp", __VA_ARGS__)

/* `spacing(x)`: The distance to the next float away from zero. */
#define lz_spacing(...) lz_named("spacing", __VA_ARGS__)

/* `select(condlist, choicelist, default=0)`: The choice of the first condition that holds. */
#define lz_select(...) lz_named("select", __VA_ARGS__)

/* `choose(a, choices, out=None, mode='raise')`: For each element, the one of the choice that `a`
 * names. It is also a method. */
#define lz_choose(...) lz_named("choose", __VA_ARGS__)

/* `unwrap(p, discont=None, axis=-1, *, period=6.283185307179586)`: With jumps of more than half
 * a period taken out. */
#define lz_unwrap(...) lz_named("unwrap", __VA_ARGS__)

/* ---- Fourier transforms of Hermitian signals ---- */

/* `fft.hfft(a, n=None, axis=-1, norm=None, out=None)`: The transform of a Hermitian signal, from
 * half of it. It needs the toolbox. */
#define lz_fft_hfft(...) lz_named("fft.hfft", __VA_ARGS__)

/* `fft.ihfft(a, n=None, axis=-1, norm=None, out=None)`: The inverse of `fft.hfft`. It needs the
 * toolbox. */
#define lz_fft_ihfft(...) lz_named("fft.ihfft", __VA_ARGS__)

/* ---- Grids and indices ---- */

/* `logspace(start, stop, num=50, endpoint=True, base=10.0, dtype=None, axis=0)`: Powers of
 * `base`, with evenly spaced exponents. */
#define lz_logspace(...) lz_named("logspace", __VA_ARGS__)

/* `geomspace(start, stop, num=50, endpoint=True, dtype=None, axis=0)`: A geometric progression. */
#define lz_geomspace(...) lz_named("geomspace", __VA_ARGS__)

/* `meshgrid(*xi, copy=True, sparse=False, indexing='xy')`: Coordinate arrays from vectors. They
 * take no storage. */
#define lz_meshgrid(count, results, ...) lz_named_all("meshgrid", count, results, __VA_ARGS__)

/* `indices(dimensions, dtype=None, sparse=False)`: The position along each axis, of each
 * element. */
#define lz_indices(...) lz_named("indices", __VA_ARGS__)

/* `ix_(*args)`: Subscripts that select the cross product of vectors. */
#define lz_ix_(count, results, ...) lz_named_all("ix_", count, results, __VA_ARGS__)

/* `mgrid[...]`: Stacked coordinate arrays, from slices. An imaginary step is a count, with the
 * end included. */

/* `ogrid[...]`: The same as vectors, each on its own axis. */

/* `r_[...]`: Arrays, numbers and slices, joined along the first axis. */

/* `c_[...]`: The same as columns. */

/* `s_[...]`: The subscripts themselves, for later use. */

/* `tri(N, M=None, k=0, dtype=None, *, like=None)`: Ones on and below a diagonal. */
#define lz_tri(...) lz_named("tri", __VA_ARGS__)

/* `tril_indices(n, k=0, m=None)`: The rows and columns of a lower triangle. It waits. */
#define lz_tril_indices(count, results, ...) \
    lz_named_all("tril_indices", count, results, __VA_ARGS__)

/* `triu_indices(n, k=0, m=None)`: The rows and columns of an upper triangle. It waits. */
#define lz_triu_indices(count, results, ...) \
    lz_named_all("triu_indices", count, results, __VA_ARGS__)

/* `tril_indices_from(arr, k=0)`: `tril_indices` for the shape of a matrix. */
#define lz_tril_indices_from(count, results, ...) \
    lz_named_all("tril_indices_from", count, results, __VA_ARGS__)

/* `triu_indices_from(arr, k=0)`: `triu_indices` for the shape of a matrix. */
#define lz_triu_indices_from(count, results, ...) \
    lz_named_all("triu_indices_from", count, results, __VA_ARGS__)

/* `diag_indices(n, ndim=2)`: Subscripts of the main diagonal. */
#define lz_diag_indices(count, results, ...) \
    lz_named_all("diag_indices", count, results, __VA_ARGS__)

/* `diag_indices_from(arr)`: `diag_indices` for an array with equal extents. */
#define lz_diag_indices_from(count, results, ...) \
    lz_named_all("diag_indices_from", count, results, __VA_ARGS__)

/* `unravel_index(indices, shape, order='C')`: Positions along each axis, from flat ones. */
#define lz_unravel_index(count, results, ...) \
    lz_named_all("unravel_index", count, results, __VA_ARGS__)

/* `ravel_multi_index(multi_index, dims, mode='raise', order='C')`: Flat positions, from those
 * along each axis. */
#define lz_ravel_multi_index(...) lz_named("ravel_multi_index", __VA_ARGS__)

/* `bartlett(M)`: The triangular window. */
#define lz_bartlett(...) lz_named("bartlett", __VA_ARGS__)

/* `hanning(M)`: Hann's window. */
#define lz_hanning(...) lz_named("hanning", __VA_ARGS__)

/* `hamming(M)`: Hamming's window. */
#define lz_hamming(...) lz_named("hamming", __VA_ARGS__)

/* `blackman(M)`: Blackman's window. */
#define lz_blackman(...) lz_named("blackman", __VA_ARGS__)

/* `kaiser(M, beta)`: Kaiser's window. */
#define lz_kaiser(...) lz_named("kaiser", __VA_ARGS__)

/* ---- Joining, splitting and rearranging ---- */

/* `atleast_1d(*arys)`: Each with at least one axis. */
#define lz_atleast_1d(...) lz_named("atleast_1d", __VA_ARGS__)

/* `atleast_2d(*arys)`: Each with at least two axes. */
#define lz_atleast_2d(...) lz_named("atleast_2d", __VA_ARGS__)

/* `atleast_3d(*arys)`: Each with at least three axes. */
#define lz_atleast_3d(...) lz_named("atleast_3d", __VA_ARGS__)

/* `broadcast_shapes(*args)`: The shape that these broadcast to. */
#define lz_broadcast_shapes(...) lz_named("broadcast_shapes", __VA_ARGS__)

/* `broadcast_arrays(*args, subok=False)`: Each with the shape that they broadcast to. */
#define lz_broadcast_arrays(count, results, ...) \
    lz_named_all("broadcast_arrays", count, results, __VA_ARGS__)

/* `dstack(tup)`: Joined along the third axis. */
#define lz_dstack(...) lz_named("dstack", __VA_ARGS__)

/* `column_stack(tup)`: Joined as columns. */
#define lz_column_stack(...) lz_named("column_stack", __VA_ARGS__)

/* `block(arrays)`: One array from nested lists of blocks. */
#define lz_block(...) lz_named("block", __VA_ARGS__)

/* `unstack(x, *, axis=0)`: The slices along an axis. */
#define lz_unstack(count, results, ...) lz_named_all("unstack", count, results, __VA_ARGS__)

/* `array_split(ary, indices_or_sections, axis=0)`: Parts cut at those positions, or so many
 * parts that differ by at most one in length. */
#define lz_array_split(count, results, ...) lz_named_all("array_split", count, results, __VA_ARGS__)

/* `split(ary, indices_or_sections, axis=0)`: Parts cut at those positions, or so many equal
 * parts. */
#define lz_split(count, results, ...) lz_named_all("split", count, results, __VA_ARGS__)

/* `hsplit(ary, indices_or_sections)`: `split` into columns. */
#define lz_hsplit(count, results, ...) lz_named_all("hsplit", count, results, __VA_ARGS__)

/* `vsplit(ary, indices_or_sections)`: `split` into rows. */
#define lz_vsplit(count, results, ...) lz_named_all("vsplit", count, results, __VA_ARGS__)

/* `dsplit(ary, indices_or_sections)`: `split` along the third axis. */
#define lz_dsplit(count, results, ...) lz_named_all("dsplit", count, results, __VA_ARGS__)

/* `append(arr, values, axis=None)`: With the values at the end. */
#define lz_append(...) lz_named("append", __VA_ARGS__)

/* `delete(arr, obj, axis=None)`: Without those positions. It waits, unless they are one integer
 * or a slice of step 1. */
#define lz_delete(...) lz_named("delete", __VA_ARGS__)

/* `insert(arr, obj, values, axis=None)`: With the values before those positions. */
#define lz_insert(...) lz_named("insert", __VA_ARGS__)

/* `trim_zeros(filt, trim='fb', axis=None)`: Without the slices of zeros at the front, the back
 * or both. It waits. */
#define lz_trim_zeros(...) lz_named("trim_zeros", __VA_ARGS__)

/* `rot90(m, k=1, axes=None)`: Turned by k right angles, from the first of two axes towards the
 * second: by default 0 and 1. */
#define lz_rot90(...) lz_named("rot90", __VA_ARGS__)

/* `rollaxis(a, axis, start=0)`: With an axis moved to lie before another. */
#define lz_rollaxis(...) lz_named("rollaxis", __VA_ARGS__)

/* `x.flat`: The elements in order, for reading. */

/* ---- Matrices ---- */

/* `diag(v, k=0)`: A matrix's diagonal, or a matrix with a vector on its diagonal. */
#define lz_diag(...) lz_named("diag", __VA_ARGS__)

/* `diagflat(v, k=0)`: A matrix with all the elements on its diagonal. */
#define lz_diagflat(...) lz_named("diagflat", __VA_ARGS__)

/* `trace(a, offset=0, axis1=0, axis2=1, dtype=None, out=None)`: The sum of a diagonal. It is
 * also a method. */
#define lz_trace(...) lz_named("trace", __VA_ARGS__)

/* `kron(a, b)`: The Kronecker product. */
#define lz_kron(...) lz_named("kron", __VA_ARGS__)

/* `cross(a, b, axisa=-1, axisb=-1, axisc=-1, axis=None)`: The cross product of vectors with 3
 * elements, or with 2. */
#define lz_cross(...) lz_named("cross", __VA_ARGS__)

/* `matvec(x1, x2)`: The products of stacks of matrices and of vectors. */
#define lz_matvec(...) lz_named("matvec", __VA_ARGS__)

/* `vecmat(x1, x2)`: The products of stacks of conjugated vectors and of matrices. */
#define lz_vecmat(...) lz_named("vecmat", __VA_ARGS__)

/* `linalg.cross(x1, x2, *, axis=-1)`: The cross product of vectors with 3 elements. */
#define lz_linalg_cross(...) lz_named("linalg.cross", __VA_ARGS__)

/* `linalg.diagonal(x, *, offset=0)`: The diagonal of each matrix. */
#define lz_linalg_diagonal(...) lz_named("linalg.diagonal", __VA_ARGS__)

/* `linalg.trace(x, *, offset=0, dtype=None)`: The trace of each matrix. */
#define lz_linalg_trace(...) lz_named("linalg.trace", __VA_ARGS__)

/* `linalg.matmul(x1, x2)`: The same as `matmul`. */
#define lz_linalg_matmul(...) lz_named("linalg.matmul", __VA_ARGS__)

/* `linalg.matrix_transpose(x)`: The same as `matrix_transpose`. */
#define lz_linalg_matrix_transpose(...) lz_named("linalg.matrix_transpose", __VA_ARGS__)

/* `linalg.tensordot(x1, x2, *, axes=2)`: The same as `tensordot`. */
#define lz_linalg_tensordot(...) lz_named("linalg.tensordot", __VA_ARGS__)

/* `linalg.outer(x1, x2)`: The outer product of two vectors. */
#define lz_linalg_outer(...) lz_named("linalg.outer", __VA_ARGS__)

/* `linalg.vecdot(x1, x2, *, axis=-1)`: The same as `vecdot`. It needs the toolbox. */
#define lz_linalg_vecdot(...) lz_named("linalg.vecdot", __VA_ARGS__)

/* `linalg.matrix_power(a, n)`: By repeated squaring. A negative power needs the toolbox. */
#define lz_linalg_matrix_power(...) lz_named("linalg.matrix_power", __VA_ARGS__)

/* `linalg.multi_dot(arrays, *, out=None)`: The product of up to 32 matrices, in the cheapest
 * order. The first and the last may be vectors. */
#define lz_linalg_multi_dot(...) lz_named("linalg.multi_dot", __VA_ARGS__)

/* `linalg.cond(x, p=None)`: The condition number. It needs the toolbox. */
#define lz_linalg_cond(...) lz_named("linalg.cond", __VA_ARGS__)

/* `linalg.tensorinv(a, ind=2)`: The inverse under `tensordot`. It needs the toolbox. */
#define lz_linalg_tensorinv(...) lz_named("linalg.tensorinv", __VA_ARGS__)

/* `linalg.tensorsolve(a, b, axes=None)`: The x for which `tensordot(a, x, x.ndim)` is b. It
 * needs the toolbox. */
#define lz_linalg_tensorsolve(...) lz_named("linalg.tensorsolve", __VA_ARGS__)

/* ---- Writing into an array ---- */

/* `x.fill(value)`: Sets every element. */
#define lz_fill(...) lz_named("fill", __VA_ARGS__)

/* `copyto(dst, src, casting='same_kind', where=True)`: Copies into `dst`, where the mask is set.
 * It updates its first argument. */
#define lz_copyto(...) lz_named("copyto", __VA_ARGS__)

/* `put(a, ind, v, mode='raise')`: Writes values, repeated as needed, at flat positions. It
 * updates its first argument. */
#define lz_put(...) lz_named("put", __VA_ARGS__)

/* `x.put(indices, values, mode='raise')`: The same as `put`. */

/* `putmask(a, mask, values)`: Where the mask is set, writes the value of that flat position. The
 * values repeat as needed. It updates its first argument. */
#define lz_putmask(...) lz_named("putmask", __VA_ARGS__)

/* `place(arr, mask, vals)`: Where the mask is set, writes the values one after another. They
 * repeat as needed. It updates its first argument. */
#define lz_place(...) lz_named("place", __VA_ARGS__)

/* `put_along_axis(arr, indices, values, axis)`: The write that matches `take_along_axis`. It
 * updates its first argument. */
#define lz_put_along_axis(...) lz_named("put_along_axis", __VA_ARGS__)

/* `fill_diagonal(a, val, wrap=False)`: Writes the main diagonal. The values repeat as needed. It
 * updates its first argument. */
#define lz_fill_diagonal(...) lz_named("fill_diagonal", __VA_ARGS__)

/* ---- Polynomials, with the highest coefficient first ---- */

/* `vander(x, N=None, increasing=False)`: Columns of the powers of a vector. */
#define lz_vander(...) lz_named("vander", __VA_ARGS__)

/* `polyval(p, x)`: A polynomial's values, by Horner's rule. */
#define lz_polyval(...) lz_named("polyval", __VA_ARGS__)

/* `polyadd(a1, a2)`: The sum of two polynomials. */
#define lz_polyadd(...) lz_named("polyadd", __VA_ARGS__)

/* `polysub(a1, a2)`: The difference of two polynomials. */
#define lz_polysub(...) lz_named("polysub", __VA_ARGS__)

/* `polymul(a1, a2)`: The product of two polynomials. It needs the toolbox, and waits. */
#define lz_polymul(...) lz_named("polymul", __VA_ARGS__)

/* `poly(seq_of_zeros)`: The polynomial with those roots, or with a matrix's eigenvalues. Complex
 * ones make it wait. */
#define lz_poly(...) lz_named("poly", __VA_ARGS__)

/* `roots(p)`: The eigenvalues of the companion matrix. It needs the toolbox, and waits. */
#define lz_roots(...) lz_named("roots", __VA_ARGS__)

/* `polyder(p, m=1)`: A polynomial's derivative of order m. */
#define lz_polyder(...) lz_named("polyder", __VA_ARGS__)

/* `polyint(p, m=1, k=None)`: A polynomial's antiderivative of order m, with the constants k. */
#define lz_polyint(...) lz_named("polyint", __VA_ARGS__)

/* `polyfit(x, y, deg, rcond=None, full=False, w=None, cov=False)`: The coefficients that fit
 * best in least squares. It needs the toolbox, and waits. */
#define lz_polyfit(...) lz_named("polyfit", __VA_ARGS__)

/* ---- Sorting and sets ---- */

/* `x.sort(axis=-1, kind=None, order=None, *, stable=None)`: Sorts in place. */

/* `partition(a, kth, axis=-1, kind='introselect', order=None)`: It sorts, which puts every rank
 * in its place. `top_k` does less work. */
#define lz_partition(...) lz_named("partition", __VA_ARGS__)

/* `x.partition(kth, axis=-1, kind='introselect', order=None)`: The same in place. */

/* `argpartition(a, kth, axis=-1, kind='introselect', order=None)`: The positions that
 * `partition` takes. It is also a method. */
#define lz_argpartition(...) lz_named("argpartition", __VA_ARGS__)

/* `lexsort(keys, axis=-1)`: The order by several keys, of which the last counts most. */
#define lz_lexsort(...) lz_named("lexsort", __VA_ARGS__)

/* `sort_complex(a)`: Sorted, as complex numbers. */
#define lz_sort_complex(...) lz_named("sort_complex", __VA_ARGS__)

/* `unique_all(x) -> values, indices, inverse_indices, counts`: The distinct elements in order,
 * with all that `unique` can tell. NaNs differ. It waits. */
#define lz_unique_all(count, results, ...) lz_named_all("unique_all", count, results, __VA_ARGS__)

/* `unique_counts(x) -> values, counts`: Two parts of `unique_all`. */
#define lz_unique_counts(count, results, ...) \
    lz_named_all("unique_counts", count, results, __VA_ARGS__)

/* `unique_inverse(x) -> values, inverse_indices`: Two parts of `unique_all`. */
#define lz_unique_inverse(count, results, ...) \
    lz_named_all("unique_inverse", count, results, __VA_ARGS__)

/* `unique_values(x)`: The first part of `unique_all`. */
#define lz_unique_values(...) lz_named("unique_values", __VA_ARGS__)

/* `isin(element, test_elements, assume_unique=False, invert=False, *, kind=None)`: Where an
 * element is among the others. */
#define lz_isin(...) lz_named("isin", __VA_ARGS__)

/* `union1d(ar1, ar2)`: The distinct elements of either. It waits. */
#define lz_union1d(...) lz_named("union1d", __VA_ARGS__)

/* `intersect1d(ar1, ar2, assume_unique=False, return_indices=False)`: The distinct elements of
 * both, and perhaps their first positions in each. It waits. */
#define lz_intersect1d(...) lz_named("intersect1d", __VA_ARGS__)

/* `setdiff1d(ar1, ar2, assume_unique=False)`: The distinct elements of the first alone. It
 * waits. */
#define lz_setdiff1d(...) lz_named("setdiff1d", __VA_ARGS__)

/* `setxor1d(ar1, ar2, assume_unique=False)`: The distinct elements of exactly one. It waits. */
#define lz_setxor1d(...) lz_named("setxor1d", __VA_ARGS__)

/* ---- Statistics and sampled functions ---- */

/* `ptp(a, axis=None, out=None, keepdims=False)`: The greatest less the least. */
#define lz_ptp(...) lz_named("ptp", __VA_ARGS__)

/* `average(a, axis=None, weights=None, returned=False, *, keepdims=False)`: The weighted mean,
 * and perhaps the sum of the weights. If that is 0, the mean is not finite. */
#define lz_average(...) lz_named("average", __VA_ARGS__)

/* `quantile(a, q, axis=None, out=None, overwrite_input=False, method='linear', keepdims=False,
 * *, weights=None)`: The values at fractions q of the way through the sorted elements, by any of
 * NumPy's methods. */
#define lz_quantile(...) lz_named("quantile", __VA_ARGS__)

/* `percentile(a, q, axis=None, out=None, overwrite_input=False, method='linear', keepdims=False,
 * *, weights=None)`: `quantile`, with q from 0 to 100. */
#define lz_percentile(...) lz_named("percentile", __VA_ARGS__)

/* `nanquantile(a, q, axis=None, out=None, overwrite_input=False, method='linear',
 * keepdims=False, *, weights=None)`: `quantile` without the NaNs. */
#define lz_nanquantile(...) lz_named("nanquantile", __VA_ARGS__)

/* `nanpercentile(a, q, axis=None, out=None, overwrite_input=False, method='linear',
 * keepdims=False, *, weights=None)`: `percentile` without the NaNs. */
#define lz_nanpercentile(...) lz_named("nanpercentile", __VA_ARGS__)

/* `cov(m, y=None, rowvar=True, bias=False, ddof=None, fweights=None, aweights=None, *,
 * dtype=None)`: The covariance matrix. */
#define lz_cov(...) lz_named("cov", __VA_ARGS__)

/* `corrcoef(x, y=None, rowvar=True, *, dtype=None)`: Pearson's correlation coefficients. */
#define lz_corrcoef(...) lz_named("corrcoef", __VA_ARGS__)

/* `digitize(x, bins, right=False)`: The bin of each element. The edges rise or fall; only a list
 * of them is checked for that. */
#define lz_digitize(...) lz_named("digitize", __VA_ARGS__)

/* `histogramdd(sample, bins=10, range=None, density=None, weights=None)`: The counts in a grid
 * of bins, and the list of its edges. Without a range it waits. */
#define lz_histogramdd(...) lz_named("histogramdd", __VA_ARGS__)

/* `histogram2d(x, y, bins=10, range=None, density=None, weights=None)`: `histogramdd` of two
 * variables, with the edges of each. */
#define lz_histogram2d(count, results, ...) lz_named_all("histogram2d", count, results, __VA_ARGS__)

/* `interp(x, xp, fp, left=None, right=None, period=None)`: Linear interpolation between points
 * whose xp rise. */
#define lz_interp(...) lz_named("interp", __VA_ARGS__)

/* `trapezoid(y, x=None, dx=1.0, axis=-1)`: The integral by the trapezoidal rule. */
#define lz_trapezoid(...) lz_named("trapezoid", __VA_ARGS__)

/* `ediff1d(ary, to_end=None, to_begin=None)`: The differences of the flattened elements, perhaps
 * between other values. */
#define lz_ediff1d(...) lz_named("ediff1d", __VA_ARGS__)

/* ---- Methods of elementwise functions ---- */

/* `ufunc.reduce(array, axis=0, dtype=None, out=None, keepdims=False, initial=None, where=True)`:
 * The terms combined along axes. */
#define lz_ufunc_reduce(ufunc, ...) lz_named(ufunc ".reduce", __VA_ARGS__)

/* `ufunc.accumulate(array, axis=0, dtype=None, out=None)`: The running combination along an
 * axis. */
#define lz_ufunc_accumulate(ufunc, ...) lz_named(ufunc ".accumulate", __VA_ARGS__)

/* `ufunc.outer(A, B)`: Of every pair, with the axes of A and then those of B. */
#define lz_ufunc_outer(ufunc, ...) lz_named(ufunc ".outer", __VA_ARGS__)

/* `ufunc.at(a, indices, b=None)`: Applies it in place at subscripts, once for each time that
 * they name an element. It updates its first argument. */
#define lz_ufunc_at(ufunc, ...) lz_named(ufunc ".at", __VA_ARGS__)

/* clang-format on */

#endif
