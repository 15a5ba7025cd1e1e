/* A buffer from the pool never shows what its last array held. */
#include "tests/helpers/support.h"

#include "lazuli/extend.h"
#include "lazuli/opencl.h"

/* Leaves the pool a buffer full of 7s, which the next small array gets. */
static void secret_release(void)
{
    int32_t secret[64];
    for (size_t i = 0; i < COUNT_OF(secret); i++)
        secret[i] = 7;
    assert_ok(lz_drop(lz_from_host(cx, LZ_INT32, LZ_SHAPE(COUNT_OF(secret)), secret)));
}

TEST(an_empty_array_is_zeros)
{
    lz_array x = ints(1, 2, 3);
    secret_release();
    assert_holds(lz_expr("lz.empty(x.shape, int32)", x), 0, 0, 0);
    secret_release();
    assert_holds(lz_assign(lz_expr("lz.empty(x.shape, int32)", x), 1, 1), 0, 1, 0);
}

static lz_status nothing_run(lz_foreign_job *job)
{
    (void)job;
    return LZ_OK;
}

TEST(what_a_kernel_or_a_foreign_call_leaves_unwritten_is_zeros)
{
    lz_kernel first = LZ_KERNEL_INIT;
    first.name = "first";
    first.source = "kernel void first(global int *y, int k) { y[0] = k; }";
    for (int items = 0; items < 2; items++) {
        first.work.size[0] = items;
        secret_release();
        assert_holds(lz_launch(&first, LZ_INT32, LZ_SHAPE(3), 1), items, 0, 0);
    }
    lz_foreign nothing = LZ_FOREIGN_INIT;
    nothing.name = "nothing";
    nothing.run = nothing_run;
    assert_ok(lz_register_foreign(cx, &nothing));
    lz_output output = {LZ_INT32, LZ_SHAPE(3), NULL};
    lz_array y;
    secret_release();
    assert_ok(lz_call_foreign(cx, "nothing", NULL, 0, 0, NULL, 1, &output, &y));
    assert_holds(y, 0, 0, 0);
}

TEST(a_cl_mem_has_zeros_after_its_array)
{
    for (int writes = 0; writes < 2; writes++) {
        secret_release();
        lz_array x = ints(1);
        cl_mem memory = NULL;
        assert_ok(writes ? lz_opencl_buffer_to_write(x, &memory) : lz_opencl_buffer(x, &memory));
        assert_holds(lz_opencl_wrap(cx, LZ_INT32, LZ_SHAPE(3), memory, NULL, NULL), 1, 0, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(an_empty_array_is_zeros),
        ON_DEVICE(what_a_kernel_or_a_foreign_call_leaves_unwritten_is_zeros),
        ON_DEVICE(a_cl_mem_has_zeros_after_its_array),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
