/* Sparse arrays. The toolbox sees the caller's own matrix, not its transpose. */
#include "compat/toolbox/sparse.h"

#include "compat/memory.h"
#include "compat/toolbox/matrices.h"

/* ---- Matrices in and out ---- */

bool array_is_sparse(af_array handle)
{
    const handle_record *found = handle_lock(handle, HANDLE_ARRAY);
    bool sparse = found && found->array.storage != AF_STORAGE_DENSE;
    if (found)
        handles_unlock();
    return sparse;
}

static array_record sparse_record_in(frame *f, af_array handle)
{
    array_record a = array_in_any(f, handle);
    (void)frame_require(f, a.storage != AF_STORAGE_DENSE, AF_ERR_ARG, "the array is not sparse");
    return a;
}

/* Compressed columns are the compressed rows of the transpose, and come as coordinates. */
static lz_sparse sparse_in(frame *f, af_array handle)
{
    array_record a = sparse_record_in(f, handle);
    lz_array values = lz_ravel(a.value);
    dim_t rows = a.dims.n[0], columns = a.dims.n[1];
    if (a.storage != AF_STORAGE_CSC)
        return (lz_sparse){a.storage == AF_STORAGE_CSR ? LZ_SPARSE_CSR : LZ_SPARSE_COO,
                           rows,
                           columns,
                           values,
                           a.rows,
                           a.columns};
    lz_sparse turned = {LZ_SPARSE_CSR, columns, rows, values, a.columns, a.rows};
    return lz_sparse_transpose(lz_sparse_convert(turned, LZ_SPARSE_COO));
}

/* A matrix is made once and used often, so its parts are computed at once. */
static af_err parts_return(frame *f, af_array *out, lz_sparse a, af_storage storage)
{
    array_record model = {.dims = {{a.row_count, a.column_count, 1, 1}},
                          .storage = storage,
                          .rows = lz_astype(a.rows, LZ_INT32),
                          .columns = lz_astype(a.columns, LZ_INT32)};
    if (frame_check(f, lz_status_of(a.values)) &&
        frame_require(f, (a.row_count | a.column_count | lz_size(a.values)) <= INT32_MAX,
                      AF_ERR_SIZE, "rows, columns and entries must each number less than 2^31") &&
        frame_check(f, lz_eval(a.values, model.rows, model.columns)))
        array_out_like(f, out, a.values, &model);
    return frame_finish(f);
}

static af_err sparse_return(frame *f, af_array *out, lz_sparse a)
{
    return parts_return(f, out, a, a.format == LZ_SPARSE_CSR ? AF_STORAGE_CSR : AF_STORAGE_COO);
}

static lz_array matrix_in(frame *f, af_array handle)
{
    return matrix_turn(array_with_rank(f, array_in(f, handle), 2));
}

static lz_array dense_of(lz_sparse a)
{
    return matrix_turn(lz_sparse_to_dense(a));
}

/* ---- Making and converting ---- */

static bool check_storage(frame *f, af_storage storage)
{
    return frame_require(f, storage >= AF_STORAGE_CSR && storage <= AF_STORAGE_COO, AF_ERR_ARG,
                         "the storage is %d, not CSR, CSC or COO", (int)storage);
}

static lz_sparse_format format_in(frame *f, af_storage storage)
{
    if (check_storage(f, storage) && storage == AF_STORAGE_CSC)
        frame_fail(f, AF_ERR_ARG, "nothing converts to AF_STORAGE_CSC");
    return storage == AF_STORAGE_CSR ? LZ_SPARSE_CSR : LZ_SPARSE_COO;
}

static af_err sparse_create(frame *f, af_array *out, lz_sparse a, af_storage storage)
{
    lz_shape shape = LZ_SHAPE(a.row_count, a.column_count);
    if (!check_storage(f, storage) || !check_floating(f, a.values))
        return frame_finish(f);
    if (storage == AF_STORAGE_COO)
        return sparse_return(f, out, lz_sparse_coo(a.values, a.rows, a.columns, shape));
    if (storage == AF_STORAGE_CSR)
        return sparse_return(f, out, lz_sparse_csr(a.values, a.rows, a.columns, shape));
    lz_sparse turned =
        lz_sparse_csr(a.values, a.columns, a.rows, LZ_SHAPE(a.column_count, a.row_count));
    a.values = turned.values;
    a.rows = turned.columns;
    a.columns = turned.rows;
    return parts_return(f, out, a, storage);
}

static lz_array indices_in(frame *f, af_array handle)
{
    lz_array x = lz_ravel(array_in(f, handle));
    (void)frame_require(f, lz_dtype_of(x) == LZ_INT32, AF_ERR_ARG, "indices must be s32, not %s",
                        type_name(lz_dtype_of(x)));
    return x;
}

af_err af_create_sparse_array(af_array *out, dim_t nRows, dim_t nCols, af_array values,
                              af_array rowIdx, af_array colIdx, af_storage stype)
{
    frame f;
    frame_begin(&f, __func__);
    lz_sparse a = {.row_count = nRows, .column_count = nCols};
    a.values = lz_ravel(floating_in(&f, values));
    a.rows = indices_in(&f, rowIdx);
    a.columns = indices_in(&f, colIdx);
    return sparse_create(&f, out, a, stype);
}

/* The offsets of a matrix without entries are all 0, and need not be given. */
static lz_array part_in(frame *f, const void *data, af_source source, lz_dtype dtype, dim_t count,
                        dim_t entries)
{
    if (entries == 0)
        return lz_zeros(f->cx, dtype, LZ_SHAPE(count));
    return check_pointer(f, data, "the values or the indices")
               ? memory_copy_in(f, data, source, dtype, LZ_SHAPE(count))
               : (lz_array){0};
}

af_err af_create_sparse_array_from_ptr(af_array *out, dim_t nRows, dim_t nCols, dim_t nNZ,
                                       const void *values, const int *rowIdx, const int *colIdx,
                                       af_dtype type, af_storage stype, af_source src)
{
    frame f;
    frame_begin(&f, __func__);
    lz_dtype dtype = type_in(&f, type);
    if (!check_storage(&f, stype) ||
        !frame_require(&f, (uintl)(nRows | nCols | nNZ) <= INT32_MAX, AF_ERR_SIZE,
                       "rows, columns and entries must each number from 0 to 2^31 - 1"))
        return frame_finish(&f);
    lz_sparse a = {.row_count = nRows, .column_count = nCols};
    a.values = part_in(&f, values, src, dtype, nNZ, nNZ);
    frame_check(&f, lz_status_of(a.values));
    a.rows = part_in(&f, rowIdx, src, LZ_INT32, stype == AF_STORAGE_CSR ? nRows + 1 : nNZ, nNZ);
    a.columns = part_in(&f, colIdx, src, LZ_INT32, stype == AF_STORAGE_CSC ? nCols + 1 : nNZ, nNZ);
    return sparse_create(&f, out, a, stype);
}

/* Coordinates come column by column. */
static af_err dense_convert(frame *f, af_array *out, af_array dense, af_storage storage)
{
    lz_sparse_format format = format_in(f, storage);
    lz_array x = matrix_in(f, dense);
    if (!check_floating(f, x))
        return frame_finish(f);
    return sparse_return(f, out,
                         format == LZ_SPARSE_CSR
                             ? lz_sparse_from_dense(x, format)
                             : lz_sparse_transpose(lz_sparse_from_dense(matrix_turn(x), format)));
}

af_err af_create_sparse_array_from_dense(af_array *out, af_array dense, af_storage stype)
{
    frame f;
    frame_begin(&f, __func__);
    return dense_convert(&f, out, dense, stype);
}

af_err af_sparse_convert_to(af_array *out, af_array in, af_storage destStorage)
{
    frame f;
    frame_begin(&f, __func__);
    if (!array_is_sparse(in))
        return dense_convert(&f, out, in, destStorage);
    lz_sparse a = sparse_in(&f, in);
    if (destStorage == AF_STORAGE_DENSE)
        return frame_return(&f, out, dense_of(a));
    return sparse_return(&f, out, lz_sparse_convert(a, format_in(&f, destStorage)));
}

af_err af_sparse_to_dense(af_array *out, af_array sparse)
{
    frame f;
    frame_begin(&f, __func__);
    return frame_return(&f, out, dense_of(sparse_in(&f, sparse)));
}

/* ---- Parts ---- */

/* Any of the results may be NULL. */
af_err af_sparse_get_info(af_array *values, af_array *rowIdx, af_array *colIdx, af_storage *stype,
                          af_array in)
{
    frame f;
    frame_begin_at(&f, __func__, in);
    array_record a = sparse_record_in(&f, in);
    if (values)
        array_out(&f, values, a.value);
    if (rowIdx)
        array_out(&f, rowIdx, a.rows);
    if (colIdx)
        array_out(&f, colIdx, a.columns);
    if (stype && !f.code)
        *stype = a.storage;
    return frame_finish(&f);
}

#define PART(name, field)                                             \
    af_err name(af_array *out, af_array in)                           \
    {                                                                 \
        frame f;                                                      \
        frame_begin_at(&f, __func__, in);                             \
        return frame_return(&f, out, sparse_record_in(&f, in).field); \
    }

PART(af_sparse_get_values, value)
PART(af_sparse_get_row_idx, rows)
PART(af_sparse_get_col_idx, columns)

#define FACT(name, type, answer)                   \
    af_err name(type *out, af_array in)            \
    {                                              \
        frame f;                                   \
        frame_begin_at(&f, __func__, in);          \
        array_record a = sparse_record_in(&f, in); \
        if (check_pointer(&f, out, "the result"))  \
            *out = answer;                         \
        return frame_finish(&f);                   \
    }

FACT(af_sparse_get_nnz, dim_t, lz_size(a.value))
FACT(af_sparse_get_storage, af_storage, a.storage)

/* ---- Arithmetic ---- */

/* Both in the type that ArrayFire promotes them to. */
static void types_unite(lz_array *a, lz_array *b)
{
    lz_dtype dtype = type_promote(lz_dtype_of(*a), lz_dtype_of(*b));
    *a = lz_astype(*a, dtype);
    *b = lz_astype(*b, dtype);
}

static af_err sparse_with_sparse(frame *f, af_array *out, af_array lhs, af_array rhs,
                                 sparse_operation operation)
{
    lz_sparse a = sparse_in(f, lhs), b = sparse_in(f, rhs);
    if (!frame_require(f, operation == SPARSE_ADD || operation == SPARSE_SUBTRACT,
                       AF_ERR_NOT_SUPPORTED, "two sparse arrays only add and subtract"))
        return frame_finish(f);
    types_unite(&a.values, &b.values);
    return sparse_return(f, out,
                         operation == SPARSE_ADD ? lz_sparse_add(a, b) : lz_sparse_subtract(a, b));
}

af_err sparse_arithmetic(const char *name, af_array *out, af_array lhs, af_array rhs,
                         sparse_operation operation)
{
    frame f;
    frame_begin(&f, name);
    bool first = array_is_sparse(lhs);
    if (first && array_is_sparse(rhs))
        return sparse_with_sparse(&f, out, lhs, rhs, operation);
    lz_sparse a = sparse_in(&f, first ? lhs : rhs);
    lz_array x = matrix_in(&f, first ? rhs : lhs);
    if (!frame_require(&f, first || operation != SPARSE_DIVIDE, AF_ERR_NOT_SUPPORTED,
                       "a sparse array cannot be the divisor"))
        return frame_finish(&f);
    types_unite(&a.values, &x);
    if (operation == SPARSE_MULTIPLY)
        return sparse_return(&f, out, lz_sparse_multiply(a, x));
    if (operation == SPARSE_DIVIDE)
        return sparse_return(&f, out, lz_sparse_divide(a, x));
    lz_array full = dense_of(a), other = matrix_turn(x);
    if (operation == SPARSE_ADD)
        return frame_return(&f, out, lz_add(full, other));
    return frame_return(&f, out, first ? lz_sub(full, other) : lz_sub(other, full));
}

static bool check_orientation(frame *f, af_mat_prop properties)
{
    return frame_require(f, !(properties & ~(unsigned)(AF_MAT_TRANS | AF_MAT_CTRANS | AF_MAT_CONJ)),
                         AF_ERR_NOT_SUPPORTED,
                         "with a sparse array, factors can only be transposed and conjugated");
}

lz_array sparse_product(frame *f, af_array lhs, af_array rhs, af_mat_prop of_lhs,
                        af_mat_prop of_rhs)
{
    bool first = array_is_sparse(lhs);
    af_mat_prop of_sparse = first ? of_lhs : of_rhs;
    lz_sparse a = sparse_in(f, first ? lhs : rhs);
    lz_array x = matrix_oriented(matrix_in(f, first ? rhs : lhs), first ? of_rhs : of_lhs);
    if (!check_orientation(f, of_lhs | of_rhs) || !check_same_type(f, a.values, x))
        return (lz_array){0};
    if (of_sparse & (AF_MAT_CTRANS | AF_MAT_CONJ))
        a.values = lz_conj(a.values);
    if (of_sparse & (AF_MAT_TRANS | AF_MAT_CTRANS))
        a = lz_sparse_transpose(a);
    return matrix_turn(first ? lz_sparse_matmul(a, x) : lz_matmul_sparse(x, a));
}
