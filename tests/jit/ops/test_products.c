/* The macros of products.h, in every form that they take. */
#include "tests/helpers/support.h"

TEST(each_product_sums_along_its_own_axes)
{
    lz_array a = lz_reshape(ints(1, 2, 3, 4), LZ_SHAPE(2, 2));
    lz_array b = lz_reshape(ints(5, 6, 7, 8), LZ_SHAPE(2, 2));
    lz_array all =
        lz_concatenate(LZ_ALL_AXES, lz_dot(a, b), lz_inner(a, b), lz_tensordot(a, b, 0, -2),
                       lz_tensordot(a, b, LZ_AXES(1, 0), LZ_ALL_AXES),
                       lz_einsum("ij,jk,ki", a, b, a), lz_einsum_all("ii->i", 1, &b));
    assert_holds(all, 19, 22, 43, 50, 17, 23, 39, 53, 26, 30, 38, 44, 69, 371, 5, 8);
}

TEST(einsum_refuses_what_only_c_can_pass)
{
    lz_array many[33], x = placeholder(LZ_FLOAT32, LZ_SHAPE(3));
    for (size_t i = 0; i < COUNT_OF(many); i++)
        many[i] = x;
    assert_carries(lz_einsum(NULL, x), LZ_ERROR_ARGUMENT, "subscripts are NULL");
    assert_carries(lz_einsum_all("i", 1, NULL), LZ_ERROR_ARGUMENT, "at least one array");
    assert_carries(lz_einsum_all("i", 33, many), LZ_ERROR_LIMIT, "at most 32");
    assert_carries(lz_einsum("i,i", x, lz_reshape(x, LZ_SHAPE(2))), LZ_ERROR_SHAPE, "reshape");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(each_product_sums_along_its_own_axes),
        WITHOUT_DEVICE(einsum_refuses_what_only_c_can_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
