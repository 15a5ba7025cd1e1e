/* Sparse matrices and segments from C: optional arguments, scopes and errors. Values are checked in
 * Python, through the language. */
#include "tests/helpers/support.h"

#include <lazuli/toolbox.h>

TEST(segments_take_an_axis_and_a_type)
{
    lz_array x = lz_reshape(ints(1, 2, 3, 4, 5, 6), LZ_SHAPE(2, 3));
    assert_int_equal(lz_extent(lz_add_reduceat(x, ints(0)), 1), 3);
    assert_int_equal(lz_dtype_of(lz_segment_prod(x, ints(0, 1), LZ_DTYPE(LZ_INT8))), LZ_INT8);
    assert_holds(lz_ravel(lz_segment_sum(x, ints(0, 2, 2, 3), -1, LZ_DTYPE(LZ_INT32))), 3, 0, 3, 9,
                 0, 6);
    assert_carries(lz_maximum_reduceat(x, ints(0), LZ_AXES(0, 1)), LZ_ERROR_ARGUMENT, "one axis");
}

TEST(a_matrix_belongs_to_the_callers_scope)
{
    lz_scope scope = lz_enter(cx);
    lz_sparse a = lz_sparse_csr(ints(2, 3, 4), ints(0, 2, 3), ints(0, 2, 1), LZ_SHAPE(2, 3));
    assert_holds(lz_sparse_matmul(a, ints(1, 10, 100)), 302, 40);
    lz_sparse turned = lz_sparse_transpose(a);
    assert_true(turned.format == LZ_SPARSE_CSR && turned.row_count == 3 &&
                turned.column_count == 2);
    assert_int_equal(lz_size(turned.rows), 4);
    assert_ok(lz_leave(scope));
    assert_stale(a.values);
    assert_stale(turned.columns);
}

TEST(a_failure_is_in_every_part_and_passes_on)
{
    lz_sparse a = lz_sparse_coo(ints(2, 3), ints(0), ints(0, 1), LZ_SHAPE(2, 2));
    const char *cause = "sparse_coo: the rows must have shape [2], not [1]";
    assert_carries(a.values, LZ_ERROR_SHAPE, cause);
    assert_carries(a.rows, LZ_ERROR_SHAPE, cause);
    assert_carries(lz_sparse_convert(a, LZ_SPARSE_CSR).columns, LZ_ERROR_SHAPE, cause);
    assert_carries(lz_sparse_sum_duplicates(a).rows, LZ_ERROR_SHAPE, cause);
    assert_carries(lz_sparse_to_dense(a), LZ_ERROR_SHAPE, cause);
    assert_carries(lz_matmul_sparse(ints(1, 2), a), LZ_ERROR_SHAPE, cause);
    assert_carries(lz_sparse_from_dense(ints(1), (lz_sparse_format)7).values, LZ_ERROR_ARGUMENT,
                   "lz_sparse_format");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(segments_take_an_axis_and_a_type),
        ON_DEVICE(a_matrix_belongs_to_the_callers_scope),
        ON_DEVICE(a_failure_is_in_every_part_and_passes_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
