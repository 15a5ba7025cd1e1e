/* lazuli/toolbox/sparse.h in the language. A matrix is a tuple: its three arrays in SciPy's order,
 * and an array without elements, whose shape is the matrix's and whose type is its format. */
#include "toolbox/language/bindings.h"

enum {
    PARTS = 4
};

static const lz_dtype format_marks[] = {[LZ_SPARSE_CSR] = LZ_UINT8, [LZ_SPARSE_COO] = LZ_INT8};
static const lz_sparse_format csr = LZ_SPARSE_CSR, coo = LZ_SPARSE_COO;

static lz_array argument_part(lz_invocation *call, int argument, size_t part)
{
    return lz_argument_array(call, lz_argument_item(call, argument, part));
}

/* Or 0, for anything but a sequence. */
static size_t argument_parts(lz_invocation *call, int argument)
{
    bool listed = lz_argument_kind_of(call, argument) == LZ_ARGUMENT_SEQUENCE;
    return listed ? lz_argument_length(call, argument) : 0;
}

bool argument_is_sparse(lz_invocation *call, int argument)
{
    if (argument_parts(call, argument) != PARTS ||
        lz_argument_kind_of(call, lz_argument_item(call, argument, PARTS - 1)) != LZ_ARGUMENT_ARRAY)
        return false;
    lz_array mark = argument_part(call, argument, PARTS - 1);
    return lz_rank(mark) == 3 && lz_extent(mark, 2) == 0 &&
           lz_rank(argument_part(call, argument, 0)) == 1;
}

static lz_sparse argument_sparse(lz_invocation *call, int argument)
{
    if (!argument_is_sparse(call, argument))
        lz_invocation_fail(call, LZ_ERROR_PROGRAM,
                           "it takes a sparse matrix: make one with sparse.csr_array");
    lz_array mark = argument_part(call, argument, PARTS - 1);
    bool compressed = lz_dtype_of(mark) == format_marks[LZ_SPARSE_CSR];
    return (lz_sparse){compressed ? LZ_SPARSE_CSR : LZ_SPARSE_COO,
                       lz_extent(mark, 0),
                       lz_extent(mark, 1),
                       argument_part(call, argument, 0),
                       argument_part(call, argument, compressed ? 2 : 1),
                       argument_part(call, argument, compressed ? 1 : 2)};
}

static void sparse_return(lz_invocation *call, lz_sparse a)
{
    bool compressed = a.format == LZ_SPARSE_CSR;
    lz_array mark = lz_zeros(lz_invocation_context(call), format_marks[a.format],
                             LZ_SHAPE(a.row_count, a.column_count, 0));
    lz_return_tuple(call, PARTS,
                    (lz_array[]){a.values, compressed ? a.columns : a.rows,
                                 compressed ? a.rows : a.columns, mark});
}

/* (data, indices, indptr) or (data, (row, col)). */
static lz_sparse sparse_of_parts(lz_invocation *call, lz_sparse_format format)
{
    lz_shape shape = lz_argument_integers(call, 1);
    lz_array values = argument_part(call, 0, 0);
    if (format == LZ_SPARSE_CSR && argument_parts(call, 0) == 3)
        return lz_sparse_csr(values, argument_part(call, 0, 2), argument_part(call, 0, 1), shape);
    int places = lz_argument_item(call, 0, 1);
    if (argument_parts(call, 0) != 2 || argument_parts(call, places) != 2)
        lz_invocation_fail(call, LZ_ERROR_PROGRAM,
                           format == LZ_SPARSE_CSR
                               ? "with a shape, give (data, indices, indptr) or (data, (row, col))"
                               : "with a shape, give (data, (row, col))");
    lz_array rows = argument_part(call, places, 0), columns = argument_part(call, places, 1);
    return lz_sparse_convert(lz_sparse_coo(values, rows, columns, shape), format);
}

/* Whether it is rather (data, indices, indptr) or (data, (row, col)) than the rows of a matrix. */
static bool argument_is_parts(lz_invocation *call, int argument)
{
    size_t count = argument_parts(call, argument);
    if (count == 0)
        return false;
    int first = lz_argument_item(call, argument, 0),
        last = lz_argument_item(call, argument, count - 1);
    if (lz_argument_kind_of(call, first) == LZ_ARGUMENT_ARRAY)
        return true;
    if (count == 3)
        return argument_parts(call, first) ==
                   argument_parts(call, lz_argument_item(call, argument, 1)) &&
               argument_parts(call, first) != argument_parts(call, last);
    return count == 2 && argument_parts(call, last) == 2 &&
           argument_parts(call, lz_argument_item(call, last, 0)) > 0;
}

static void call_array(lz_invocation *call, void *data)
{
    lz_sparse_format format = *(const lz_sparse_format *)data;
    if (!argument_is_none(call, 1))
        sparse_return(call, sparse_of_parts(call, format));
    else if (argument_is_sparse(call, 0))
        sparse_return(call, lz_sparse_convert(argument_sparse(call, 0), format));
    else if (argument_is_parts(call, 0))
        lz_invocation_fail(call, LZ_ERROR_PROGRAM, "a matrix from its parts needs shape=(m, n)");
    else
        sparse_return(call, lz_sparse_from_dense(lz_argument_array(call, 0), format));
}

static void call_toarray(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_sparse_to_dense(argument_sparse(call, 0)));
}

static void call_transpose(lz_invocation *call, void *data)
{
    (void)data;
    sparse_return(call, lz_sparse_transpose(argument_sparse(call, 0)));
}

static void call_sum_duplicates(lz_invocation *call, void *data)
{
    (void)data;
    sparse_return(call, lz_sparse_sum_duplicates(argument_sparse(call, 0)));
}

/* With data, it subtracts. */
static void call_add(lz_invocation *call, void *data)
{
    sparse_return(call, (data ? lz_sparse_subtract_at : lz_sparse_add_at)(
                            LZ_HERE, argument_sparse(call, 0), argument_sparse(call, 1)));
}

/* With data, it divides. */
static void call_multiply(lz_invocation *call, void *data)
{
    if (argument_is_sparse(call, 1))
        lz_invocation_fail(call, LZ_ERROR_UNSUPPORTED, "x must be dense: use sparse.toarray");
    sparse_return(call, (data ? lz_sparse_divide_at : lz_sparse_multiply_at)(
                            LZ_HERE, argument_sparse(call, 0), lz_argument_array(call, 1)));
}

lz_array sparse_product(lz_invocation *call)
{
    if (!argument_is_sparse(call, 0))
        return lz_matmul_sparse(lz_argument_array(call, 0), argument_sparse(call, 1));
    if (argument_is_sparse(call, 1))
        lz_invocation_fail(
            call, LZ_ERROR_UNSUPPORTED,
            "only one factor may be sparse: make the other dense with sparse.toarray");
    return lz_sparse_matmul(argument_sparse(call, 0), lz_argument_array(call, 1));
}

const binding sparse_bindings[] = {{"sparse.csr_array(a, shape=None)", call_array, &csr},
                                   {"sparse.coo_array(a, shape=None)", call_array, &coo},
                                   {"sparse.toarray(a)", .function = call_toarray},
                                   {"sparse.transpose(a)", .function = call_transpose},
                                   {"sparse.sum_duplicates(a)", .function = call_sum_duplicates},
                                   {"sparse.add(a, b)", .function = call_add},
                                   {"sparse.subtract(a, b)", call_add, "subtract"},
                                   {"sparse.multiply(a, x)", .function = call_multiply},
                                   {"sparse.divide(a, x)", call_multiply, "divide"},
                                   {0}};
