/* DLPack through the system's own header, which has legacy tensors at least. Versioned ones, and
 * every type, are exchanged with NumPy in tests/runtime/memory/test_dlpack.py. */
#include "lazuli/opencl.h"
#include "tests/helpers/support.h"

#include <dlpack/dlpack.h>

static int deletions;

static void deletion_count(DLManagedTensor *self)
{
    (void)self;
    deletions++;
}

static DLManagedTensor tensor_over(void *data, int64_t *extent)
{
    deletions = 0;
    return (DLManagedTensor){
        {data, {kDLCPU, 0}, 1, {kDLInt, 32, 1}, extent, NULL, 0}, NULL, deletion_count};
}

TEST(a_tensor_is_deleted_when_its_last_array_goes)
{
    int32_t data[] = {1, 2, 3};
    DLManagedTensor theirs = tensor_over(data, &(int64_t){2});
    theirs.dl_tensor.byte_offset = sizeof *data;
    lz_array x = lz_from_dlpack_legacy(cx, &theirs);
    assert_holds(x, 2, 3);
    assert_int_equal(deletions, !lz_device_shares_memory(cx));
    lz_drop(x);
    assert_int_equal(deletions, 1);
}

TEST(a_refused_tensor_is_deleted_too)
{
    int32_t data[2] = {0};
    int64_t extent = 2;
    const struct {
        lz_status status;
        const char *cause;
    } refusals[] = {{LZ_ERROR_UNSUPPORTED, "type 2"}, {LZ_ERROR_TYPE, "code 4, 32 bits"},
                    {LZ_ERROR_TYPE, "4 lanes"},       {LZ_ERROR_SHAPE, "not -1"},
                    {LZ_ERROR_ARGUMENT, "shape"},     {LZ_ERROR_ARGUMENT, "data is NULL"},
                    {LZ_ERROR_HANDLE, "NULL"}};
    DLManagedTensor tensors[COUNT_OF(refusals)];
    for (size_t i = 0; i < COUNT_OF(tensors); i++)
        tensors[i] = tensor_over(data, &extent);
    tensors[0].dl_tensor.device.device_type = kDLCUDA;
    tensors[1].dl_tensor.dtype = (DLDataType){kDLBfloat, 32, 1};
    tensors[2].dl_tensor.dtype.lanes = 4;
    tensors[3].dl_tensor.ndim = -1;
    tensors[4].dl_tensor.shape = NULL;
    tensors[5].dl_tensor.data = NULL;
    for (size_t i = 0; i < COUNT_OF(tensors); i++)
        assert_carries(lz_from_dlpack_legacy(i == 6 ? NULL : cx, &tensors[i]), refusals[i].status,
                       refusals[i].cause);
    assert_int_equal(deletions, COUNT_OF(tensors));
    assert_carries(lz_from_dlpack_legacy(cx, NULL), LZ_ERROR_ARGUMENT, "NULL");
    assert_carries(lz_from_dlpack(cx, NULL), LZ_ERROR_ARGUMENT, "NULL");
}

TEST(bfloat16_has_a_code_of_its_own)
{
    DLManagedTensor *ours = lz_to_dlpack_legacy(lz_astype(ints(3), LZ_BFLOAT16), LZ_DLPACK_HOST);
    assert_non_null(ours);
    assert_int_equal(ours->dl_tensor.dtype.code, kDLBfloat);
    assert_int_equal(*(uint16_t *)ours->dl_tensor.data, 0x4040);
    assert_int_equal(lz_dtype_of(lz_from_dlpack_legacy(cx, ours)), LZ_BFLOAT16);
}

TEST(a_host_tensor_outlives_its_context)
{
    DLManagedTensor *ours = lz_to_dlpack_legacy(lz_mul(ints(1, 2), 3), LZ_DLPACK_HOST);
    assert_non_null(ours);
    assert_int_equal(lz_counter_value(cx, LZ_DEVICE_ALLOCATIONS), 2 - lz_device_shares_memory(cx));
    assert_null(lz_to_dlpack(ints(1), (lz_dlpack_place)kDLCUDA));
    assert_fails(lz_last_status(), LZ_ERROR_ARGUMENT, "not a place");
    assert_null(lz_to_dlpack(lz_take(ints(1, 2), ints(0, 5)), LZ_DLPACK_OPENCL));
    assert_fails(lz_last_status(), LZ_ERROR_INDEX, "index 5");
    lz_close(cx);
    assert_int_equal(ours->dl_tensor.device.device_type, kDLCPU);
    assert_int_equal((uintptr_t)ours->dl_tensor.data % 256, 0);
    assert_int_equal(((int32_t *)ours->dl_tensor.data)[1], 6);
    ours->deleter(ours);
}

TEST(a_device_tensor_passes_between_contexts_without_the_host)
{
    lz_context *other = lz_opencl_open(NULL, lz_opencl_context(cx), lz_opencl_device(cx), NULL);
    lz_enter(other);
    lz_array x = ints(1, 2);
    cl_mem own = NULL, seen = NULL;
    assert_ok(lz_opencl_buffer(x, &own));
    DLManagedTensor *legacy = lz_to_dlpack_legacy(x, LZ_DLPACK_OPENCL);
    assert_int_equal(legacy->dl_tensor.device.device_type, kDLOpenCL);
    assert_true(legacy->dl_tensor.data != own);
    assert_holds(lz_from_dlpack_legacy(other, legacy), 1, 2);

    lz_array shared = lz_from_dlpack(other, lz_to_dlpack(x, LZ_DLPACK_OPENCL));
    assert_ok(lz_opencl_buffer(shared, &seen));
    assert_true(seen == own);
    assert_ok(lz_write(x, ((int32_t[]){8, 9}), 8));
    assert_holds(shared, 1, 2);
    lz_close(other);
    assert_int_equal(lz_counter_value(cx, LZ_DEVICE_BUFFERS), 1);
}

TEST(a_tensor_without_a_deleter_is_released_with_its_handle)
{
    int32_t data[] = {1, 2};
    DLManagedTensor theirs = {.dl_tensor = {.data = data,
                                            .device = {kDLCPU, 0},
                                            .ndim = 1,
                                            .dtype = {kDLInt, 32, 1},
                                            .shape = (int64_t[]){2}}};
    lz_scope scope = lz_enter(cx);
    lz_array kept = lz_keep(lz_from_dlpack_legacy(cx, &theirs));
    assert_ok(lz_leave(scope));
    data[0] = 9;
    assert_holds(kept, 1, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(a_tensor_without_a_deleter_is_released_with_its_handle),
        ON_DEVICE(a_tensor_is_deleted_when_its_last_array_goes),
        ON_DEVICE(a_refused_tensor_is_deleted_too),
        ON_DEVICE(bfloat16_has_a_code_of_its_own),
        ON_DEVICE(a_host_tensor_outlives_its_context),
        ON_DEVICE(a_device_tensor_passes_between_contexts_without_the_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
