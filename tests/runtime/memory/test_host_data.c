/* Data in and out: typed pointers, byte counts, single values, and C numbers as operands. */
#include "tests/helpers/support.h"

#include <complex.h>
#include <math.h>

#define single(dtype, type, ...) \
    lz_from_host(cx, dtype, lz_shape_of(0, NULL), (type[]){__VA_ARGS__})

TEST(every_type_makes_the_round_trip)
{
    unsigned char in[3 * 16], out[sizeof in + 1];
    for (lz_dtype dtype = LZ_BOOL; dtype <= LZ_BFLOAT16; dtype++) {
        size_t bytes = 3 * lz_dtype_size(dtype);
        for (size_t i = 0; i < sizeof in; i++)
            in[i] = (unsigned char)(dtype == LZ_BOOL ? i % 2 : i + dtype);
        memset(out, 0xEE, sizeof out);
        assert_ok(lz_read(lz_from_host(cx, dtype, LZ_SHAPE(3), (void *)in), (void *)out, bytes));
        assert_memory_equal(out, in, bytes);
        assert_int_equal(out[bytes], 0xEE);
        assert_int_equal(lz_dtype_named(lz_dtype_name(dtype)), dtype);
    }
    assert_int_equal(lz_counter_value(cx, LZ_KERNEL_LAUNCHES), 0);
}

TEST(from_host_is_done_with_the_memory)
{
    int32_t data[] = {1, 2, 3};
    lz_array x = lz_from_host(cx, LZ_INT32, LZ_SHAPE(3), data);
    memset(data, 0, sizeof data);
    assert_holds(x, 1, 2, 3);
}

TEST(a_pointer_of_the_wrong_type_is_refused)
{
    float floats[2] = {0};
    const double doubles[2] = {0};
    uint32_t words[2] = {0};
    assert_carries(lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(2), doubles), LZ_ERROR_TYPE,
                   "the array is float32, but the pointer is to float64");
    assert_fails(lz_read(ints(1, 2), floats, sizeof floats), LZ_ERROR_TYPE,
                 "pointer is to float32");
    assert_fails(lz_read(ints(1, 2), words, sizeof words), LZ_ERROR_TYPE, "pointer is to uint32");
    assert_ok(lz_read(ints(1, 2), (char *)words, sizeof words));
    assert_live(single(LZ_BOOL, uint8_t, 1));
    assert_live(single(LZ_FLOAT16, uint16_t, 0x3C00));
    assert_live(single(LZ_COMPLEX64, float, 1, 2));
    assert_live(single(LZ_COMPLEX64, float complex, 1));
    assert_carries(single(LZ_FLOAT32, float complex, 1), LZ_ERROR_TYPE, "complex64");
}

TEST(read_wants_the_exact_byte_count)
{
    int32_t out[3] = {0};
    assert_fails(lz_read(ints(1, 2), out, 12), LZ_ERROR_ARGUMENT, "has 8 bytes, not 12");
    assert_fails(lz_read(ints(1, 2), out, 2), LZ_ERROR_ARGUMENT, "has 8 bytes, not 2");
    assert_int_equal(out[0], 0);
}

TEST(only_an_empty_array_takes_a_null_pointer)
{
    lz_array empty = lz_from_host(cx, LZ_INT32, LZ_SHAPE(4, 0), NULL);
    assert_ok(lz_read(lz_add(empty, 1), NULL, 0));
    assert_int_equal(lz_counter_value(cx, LZ_KERNEL_LAUNCHES), 0);
    assert_carries(lz_from_host(cx, LZ_INT32, LZ_SHAPE(1), NULL), LZ_ERROR_ARGUMENT, "NULL");
    assert_fails(lz_read(ints(1), NULL, 4), LZ_ERROR_ARGUMENT, "NULL");
    assert_fails(lz_item_double(ints(1), NULL), LZ_ERROR_ARGUMENT, "NULL");
    assert_fails(lz_eval_all(1, NULL), LZ_ERROR_ARGUMENT, "NULL");
    assert_ok(lz_eval_all(0, NULL));
}

TEST(items_are_converted)
{
    double real = 0, imaginary = 1;
    int64_t integer = 0;
    uint64_t natural = 0;
    bool truth = false;
    assert_ok(lz_item_double(single(LZ_FLOAT16, uint16_t, 0xC100), &real));
    assert_true(real == -2.5);
    assert_ok(lz_item_int64(single(LZ_FLOAT32, float, -2.75F), &integer));
    assert_int_equal(integer, -2);
    assert_ok(lz_item_int64(single(LZ_INT64, int64_t, INT64_MIN + 1), &integer));
    assert_int_equal(integer, INT64_MIN + 1);
    assert_ok(lz_item_uint64(single(LZ_UINT64, uint64_t, UINT64_MAX), &natural));
    assert_int_equal(natural, UINT64_MAX);
    assert_ok(lz_item_bool(single(LZ_COMPLEX64, float, 0, 1), &truth));
    assert_true(truth);
    assert_ok(lz_item_complex(single(LZ_INT8, int8_t, -7), &real, &imaginary));
    assert_true(real == -7 && imaginary == 0);
    assert_ok(lz_item_complex(single(LZ_COMPLEX64, float, 1, 2), &real, &imaginary));
    assert_true(real == 1 && imaginary == 2);
}

TEST(an_item_that_does_not_fit_is_an_error)
{
    double real = 9;
    int64_t integer = 9;
    uint64_t natural = 9;
    assert_fails(lz_item_double(ints(1, 2), &real), LZ_ERROR_SHAPE, "[2]");
    assert_fails(lz_item_double(single(LZ_COMPLEX64, float, 1, 2), &real), LZ_ERROR_TYPE,
                 "complex");
    assert_fails(lz_item_uint64(ints(-1), &natural), LZ_ERROR_ARGUMENT, "out of range");
    lz_array unfit[] = {single(LZ_FLOAT32, float, NAN), single(LZ_FLOAT32, float, 0x1p63F),
                        single(LZ_UINT64, uint64_t, UINT64_MAX)};
    for (size_t i = 0; i < COUNT_OF(unfit); i++)
        assert_fails(lz_item_int64(unfit[i], &integer), LZ_ERROR_ARGUMENT, "out of range");
    assert_true(real == 9 && integer == 9 && natural == 9);
}

TEST(every_c_number_is_an_operand)
{
    enum {
        THREE = 3
    };
    const struct {
        unsigned narrow : 3;
        int negative : 20;
    } fields = {5, -6};
    const volatile int qualified = 4;
    lz_array zero = single(LZ_COMPLEX64, float, 0, 0);
#define CASE(number)                                 \
    {                                                \
        LZ_OPERAND(number), (double complex)(number) \
    }
    const struct {
        lz_operand operand;
        double complex want;
    } cases[] = {CASE((bool)true),
                 CASE((char)65),
                 CASE((signed char)-1),
                 CASE((unsigned char)255),
                 CASE((short)-2),
                 CASE((unsigned short)65535),
                 CASE(-3),
                 CASE(1U << 31),
                 CASE(-4L),
                 CASE(1UL << 31),
                 CASE(-(1LL << 62)),
                 CASE(1ULL << 63),
                 CASE(THREE),
                 CASE(qualified),
                 CASE(fields.narrow),
                 CASE(fields.negative),
                 CASE(0.5F),
                 CASE(0.25),
                 CASE(0.125L),
                 CASE(1.0F + 2.0F * I),
                 CASE(3.0 - 4.0 * I),
                 CASE(5.0L + 6.0L * I)};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double real = 0, imaginary = 0;
        assert_ok(lz_item_complex(lz_add(zero, cases[i].operand), &real, &imaginary));
        assert_true(real == creal(cases[i].want) && imaginary == cimag(cases[i].want));
    }
    assert_int_equal(lz_dtype_of(lz_add(ints(1), fields.narrow)), LZ_INT32);
    assert_int_equal(programs_made(), 1);
}

TEST(macros_evaluate_their_arguments_once)
{
    int32_t data[] = {7, 8}, *next = data;
    int count = 0;
    lz_array x = lz_from_host(cx, LZ_INT32, LZ_SHAPE(++count), next++);
    assert_holds(lz_add(x, ++count), 9);
    assert_int_equal(count, 2);
    assert_ptr_equal(next, data + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(every_type_makes_the_round_trip),
        ON_DEVICE(from_host_is_done_with_the_memory),
        ON_DEVICE(a_pointer_of_the_wrong_type_is_refused),
        ON_DEVICE(read_wants_the_exact_byte_count),
        ON_DEVICE(only_an_empty_array_takes_a_null_pointer),
        ON_DEVICE(items_are_converted),
        ON_DEVICE(an_item_that_does_not_fit_is_an_error),
        ON_DEVICE(every_c_number_is_an_operand),
        ON_DEVICE(macros_evaluate_their_arguments_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
