/* The user's own kernels as nodes. */
#include "jit/ir/routine.h"
#include "tests/helpers/support.h"

#include <stdio.h>
#include <stdlib.h>

static lz_kernel kernel_of(const char *name, const char *source, int64_t items)
{
    lz_kernel made = LZ_KERNEL_INIT;
    made.name = name;
    made.source = source;
    made.work.size[0] = items;
    return made;
}

static uint64_t launches(void)
{
    return lz_counter_value(cx, LZ_KERNEL_LAUNCHES);
}

static const char scale_source[] =
    "// kernel void scale(int decoy) {\n"
    "__kernel void scale(__global const IN0_T *x, global OUT0_T *y, IN0_C factor, unsigned n);\n"
    "__kernel __attribute__((reqd_work_group_size(4, 1, 1)))\n"
    "void scale(__global const IN0_T *restrict x, global OUT0_T y[], IN0_C factor, unsigned n)\n"
    "{\n"
    "    size_t i = get_global_id(0);\n"
    "    if (i < n)\n"
    "        OUT0_STORE(y, i, IN0_LOAD(x, i) * factor + OFFSET);\n"
    "}\n";

static lz_array scaled(lz_array x, lz_operand factor, const char *preamble)
{
    /* A copy that is gone before anything runs. */
    char *source = strdup(scale_source);
    lz_kernel scale = kernel_of("scale", source, lz_size(x));
    scale.preamble = preamble;
    scale.work.group[0] = 4;
    lz_array y = lz_launch(&scale, lz_dtype_of(x), lz_extents(x), x, factor, lz_size(x));
    memset(source, 0, sizeof scale_source);
    free(source);
    return y;
}

TEST(a_kernel_is_lazy_and_keyed_by_its_text_alone)
{
    lz_array y = scaled(ints(1, 2, 3, 4, 5), lz_operand_int(3), "#define OFFSET 0");
    lz_array z = scaled(y, lz_operand_int(-1), "#define OFFSET 0");
    assert_int_equal(launches(), 0);
    assert_holds(z, -3, -6, -9, -12, -15);
    assert_int_equal(launches(), 2);
    assert_holds(scaled(ints(7, 8), lz_operand_int(10), "#define OFFSET 0"), 70, 80);
    assert_int_equal(programs_made(), 1);
    uint64_t plans = lz_counter_value(cx, LZ_PLANS_MADE);
    assert_holds(scaled(ints(7, 8), lz_operand_int(2), "#define OFFSET 0"), 14, 16);
    assert_int_equal(lz_counter_value(cx, LZ_PLANS_MADE), plans);
    assert_holds(scaled(ints(7, 8), lz_operand_int(2), "#define OFFSET 1"), 15, 17);
    assert_int_equal(programs_made(), 2);
}

TEST(the_macros_reach_short_floats)
{
    const uint16_t bits[] = {0x3c00, 0x4000}; /* 1 and 2 */
    uint16_t got[2];
    lz_array x = lz_from_host(cx, LZ_FLOAT16, LZ_SHAPE(2), bits);
    assert_ok(lz_read(scaled(x, lz_operand_float(1.5), "#define OFFSET 0"), got, sizeof got));
    assert_int_equal(got[0], 0x3e00);
    assert_int_equal(got[1], 0x4200);
    /* As bfloat16 they are 2^-7 and 2, and the factor makes ties of them. */
    x = lz_from_host(cx, LZ_BFLOAT16, LZ_SHAPE(2), bits);
    assert_ok(
        lz_read(scaled(x, lz_operand_float(1 + 0x3p-8), "#define OFFSET 0"), got, sizeof got));
    assert_int_equal(got[0], 0x3c02);
    assert_int_equal(got[1], 0x4002);
}

/* Seven inputs, and three outputs of different types and shapes. */
static lz_status survey(lz_array a, lz_array start, int64_t depth, lz_array *results)
{
    lz_kernel k = kernel_of(
        "survey",
        "kernel void survey(global int *cube, global const int *a, constant int *b,\n"
        "    global const int *c, float k, global const int *d, global const int *e,\n"
        "    volatile global int *count, global const int *f, global const int *none,\n"
        "    unsigned char small, long int large, global float *corner, float2 z)\n"
        "{\n"
        "    int x = get_global_id(0), y = get_global_id(1), w = get_global_id(2);\n"
        "    cube[(w * 2 + y) * 3 + x] = a[x] + b[0] * y + c[0] * w + d[0] + e[0] + f[0];\n"
        "    atomic_inc(count + y);\n"
        "    if (x + y + w == 0)\n"
        "        *corner = k + small + (large >> 40) + z.y + (none ? 1000 : 0);\n"
        "}\n",
        3);
    k.work.size[1] = 2;
    k.work.size[2] = depth;
    k.work.size[0] *= depth > 0;
    lz_array one = ints(1), none = lz_from_host(cx, LZ_INT32, LZ_SHAPE(0), (const int32_t *)NULL);
    lz_operand arguments[] = {LZ_OPERAND(a),
                              LZ_OPERAND(ints(10)),
                              LZ_OPERAND(ints(100)),
                              LZ_OPERAND(0.5),
                              LZ_OPERAND(one),
                              LZ_OPERAND(one),
                              LZ_OPERAND(one),
                              LZ_OPERAND(none),
                              LZ_OPERAND(200),
                              LZ_OPERAND((int64_t)3 << 40),
                              lz_operand_complex(0, 20)};
    lz_output outputs[] = {{LZ_INT32, LZ_SHAPE(depth, 2, 3), NULL},
                           {LZ_INT32, LZ_SHAPE(2), &start},
                           {LZ_FLOAT32, lz_shape_of(0, NULL), NULL}};
    return lz_launch_all(cx, &k, COUNT_OF(arguments), arguments, 3, outputs, results);
}

TEST(one_launch_fills_every_output)
{
    lz_array results[3], start = ints(50, 60);
    double corner = 0;
    assert_ok(survey(ints(1, 2, 3), start, 2, results));
    assert_holds(results[1], 56, 66);
    assert_holds(results[0], 4, 5, 6, 14, 15, 16, 104, 105, 106, 114, 115, 116);
    assert_ok(lz_item_double(results[2], &corner));
    assert_true(corner == 223.5);
    assert_int_equal(launches(), 1);
    assert_holds(start, 50, 60);

    /* Outputs that nobody holds still get room. */
    assert_ok(survey(ints(1, 2, 3), start, 1, results));
    lz_drop(results[0]);
    lz_drop(results[2]);
    assert_holds(results[1], 53, 63);

    /* Without work-items the initial values are the result. */
    assert_ok(survey(ints(1, 2, 3), start, 0, results));
    assert_holds(results[1], 50, 60);
    assert_int_equal(launches(), 2);
}

TEST(computed_inputs_go_in_and_their_faults_come_out)
{
    lz_array results[3], choices = ints(5, 6, 7);
    assert_ok(
        survey(lz_take(choices, ints(2, 1, 0), 0), lz_take(choices, ints(0, 0), 0), 1, results));
    assert_holds(results[0], 10, 9, 8, 20, 19, 18);
    assert_holds(results[1], 8, 8);
    assert_int_equal(lz_counter_value(cx, LZ_BUFFER_COPIES), 0);
    int32_t got[2];
    assert_ok(survey(lz_take(choices, ints(2, 9, 0), 0), ints(0, 0), 1, results));
    assert_fails(lz_read(results[1], got, sizeof got), LZ_ERROR_INDEX, "index 9");
}

TEST(each_form_has_its_own_work_size)
{
    lz_kernel k =
        kernel_of("sizes",
                  "kernel void sizes(global int *out)\n"
                  "{\n"
                  "    local int seen[LZ_GROUP_0 * LZ_GROUP_1];\n"
                  "    seen[get_local_id(1) * LZ_GROUP_0 + get_local_id(0)] = 7;\n"
                  "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                  "    if (get_global_id(0) + get_global_id(1) == 0)\n"
                  "        vstore4((int4)(LZ_GPU_FORM, get_global_size(0),\n"
                  "            get_global_size(1), seen[LZ_GROUP_0 * LZ_GROUP_1 - 1]), 0, out);\n"
                  "}\n",
                  0);
    k.work = (lz_work){{5, 3}, {4, 2}};
    k.cpu_work = (lz_work){{5}, {1}};
    limits_of(cx)->gpu_form = true;
    assert_holds(lz_launch(&k, LZ_INT32, LZ_SHAPE(4)), 1, 8, 4, 7);
    limits_of(cx)->gpu_form = false;
    /* Another shape, since a plan is remembered whatever the limits. */
    assert_holds(lz_launch(&k, LZ_INT32, LZ_SHAPE(2, 2)), 0, 5, 1, 7);
}

TEST(the_driver_reports_mistakes_at_the_users_line)
{
    lz_kernel k =
        kernel_of("wrong", "kernel void wrong(global int *y)\n{\n\n    *y = missing;\n}", 1);
    assert_fails(lz_eval(lz_launch(&k, LZ_INT32, LZ_SHAPE(1))), LZ_ERROR_BUILD, "missing");
    const char *log = strstr(lz_last_error(), "log");
    assert_true(log && (strstr(log, ":4:") || strstr(log, "line 4")));
}

TEST(nothing_fuses_through_a_kernel)
{
    lz_array x = placeholder(LZ_INT32, LZ_SHAPE(100));
    lz_array y = scaled(lz_add(lz_mul(x, x), 1), lz_operand_int(2), NULL);
    plan *made = plan_of(lz_sum(lz_mul(y, y)));
    assert_int_equal(made->steps.count, 3);
    assert_string_equal(launch_name(made->steps.items[1].launch), "scale");
    plan_destroy(made);
}

static lz_array launched(const char *parameters, lz_operand argument)
{
    char source[200];
    (void)snprintf(source, sizeof source, "kernel void k(global float *y, %s) {}", parameters);
    lz_kernel k = kernel_of("k", source, 1);
    return lz_launch(&k, LZ_FLOAT32, LZ_SHAPE(1), argument);
}

TEST(arguments_must_suit_their_parameters)
{
    lz_operand array = LZ_OPERAND(placeholder(LZ_INT32, LZ_SHAPE(4))), one = LZ_OPERAND(1);
    assert_live(launched("global const uint4 *x", array));
    assert_live(launched("global struct pair const *x", array));
    assert_carries(launched("global const double *x", array), LZ_ERROR_TYPE,
                   "'x' of 'k' points to float64, but its array is int32");
    assert_carries(launched("global const int *x", one), LZ_ERROR_TYPE, "an array, not a number");
    assert_carries(launched("int n", array), LZ_ERROR_TYPE, "a number, not an array");
    assert_carries(launched("int n", LZ_OPERAND(0.5)), LZ_ERROR_TYPE, "cannot take float64");
    assert_carries(launched("uchar n", LZ_OPERAND(256)), LZ_ERROR_ARGUMENT, "256");
    assert_carries(launched("global int *x", array), LZ_ERROR_ARGUMENT, "not const is an output");
    assert_carries(launched("int a, int b", one), LZ_ERROR_ARGUMENT, "1 and 2, not 1 and 1");
    assert_carries(launched("local const int *x", array), LZ_ERROR_PROGRAM, "inside the kernel");
    assert_carries(launched("real n", one), LZ_ERROR_PROGRAM, "'n' of the kernel 'k' must be");
    assert_carries(launched("int4 n", one), LZ_ERROR_PROGRAM, "built-in");
    assert_carries(launched("IN3_C n", one), LZ_ERROR_PROGRAM, "names no array");
    assert_carries(launched("\n#if A\nint n\n#endif\n", one), LZ_ERROR_PROGRAM, "written out");
    assert_carries(launched("int n /* ", one), LZ_ERROR_PROGRAM, "has no 'kernel void k(");
}

TEST(launches_are_checked)
{
    lz_kernel k = kernel_of("k", "kernel void k(global int *y) {}", -1);
    assert_carries(lz_launch(&k, LZ_INT32, LZ_SHAPE(1)), LZ_ERROR_ARGUMENT, "-1 work-items");
    k.work = (lz_work){{1 << 30, 1 << 30}, {0}};
    assert_carries(lz_launch(&k, LZ_INT32, LZ_SHAPE(1)), LZ_ERROR_LIMIT, "2^56");
    k.work = (lz_work){{1, 1}, {1024, 1024}};
    k.source = "kernel void k(global int *y) { *y = get_local_id(0); }";
    assert_carries(lz_launch(&k, LZ_INT32, LZ_SHAPE(1)), LZ_ERROR_LIMIT, "the device's limit");
    k.work = (lz_work){{1}, {0}};
    assert_carries(lz_launch(&k, LZ_INT32, LZ_SHAPE(-1)), LZ_ERROR_SHAPE, "negative");
    assert_carries(lz_launch(&k, LZ_NO_DTYPE, LZ_SHAPE(1)), LZ_ERROR_TYPE, "element type");
    assert_carries(lz_launch(NULL, LZ_INT32, LZ_SHAPE(1)), LZ_ERROR_ARGUMENT, "LZ_KERNEL_INIT");
    lz_array result, initial = placeholder(LZ_INT32, LZ_SHAPE(3));
    lz_output output = {LZ_INT32, LZ_SHAPE(2), &initial};
    assert_fails(lz_launch_all(cx, &k, 0, NULL, 1, &output, &result), LZ_ERROR_SHAPE, "broadcast");
    assert_carries(result, LZ_ERROR_SHAPE, "broadcast");
    assert_fails(lz_launch_all(cx, &k, 0, NULL, 0, NULL, NULL), LZ_ERROR_ARGUMENT, "no output");
    k.name = "other";
    assert_carries(lz_launch(&k, LZ_INT32, LZ_SHAPE(1)), LZ_ERROR_PROGRAM, "void other(");
    k.source = NULL;
    assert_carries(lz_launch(&k, LZ_INT32, LZ_SHAPE(1)), LZ_ERROR_ARGUMENT, "NULL");
}

TEST(vectors_can_be_loaded_from_wrapped_memory_at_any_address)
{
    _Alignas(LZ_HOST_ALIGNMENT) static const int32_t data[] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
    lz_kernel copy =
        kernel_of("copy", "kernel void copy(global const int8 *x, global int8 *y) { *y = *x; }", 1);
    for (int first = 0; first < 2; first++) {
        lz_array x = lz_wrap(cx, LZ_INT32, LZ_SHAPE(8), data + first, NULL, NULL);
        assert_ints(lz_launch(&copy, LZ_INT32, LZ_SHAPE(8), x), data + first, 8);
        assert_int_equal(lz_counter_value(cx, LZ_BUFFER_COPIES),
                         first && lz_device_shares_memory(cx));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(a_kernel_is_lazy_and_keyed_by_its_text_alone),
        ON_DEVICE(the_macros_reach_short_floats),
        ON_DEVICE(one_launch_fills_every_output),
        ON_DEVICE(vectors_can_be_loaded_from_wrapped_memory_at_any_address),
        ON_DEVICE(computed_inputs_go_in_and_their_faults_come_out),
        ON_DEVICE(each_form_has_its_own_work_size),
        ON_DEVICE(the_driver_reports_mistakes_at_the_users_line),
        WITHOUT_DEVICE(nothing_fuses_through_a_kernel),
        WITHOUT_DEVICE(arguments_must_suit_their_parameters),
        WITHOUT_DEVICE(launches_are_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
