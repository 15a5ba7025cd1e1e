/* lz_define: what it takes and refuses, and how its functions join a graph. Their values in every
 * form of kernel are in tests/jit/user/test_define.py. */
#include "codegen/emit.h"
#include "lazuli/extend.h"
#include "tests/helpers/support.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>

/* This comes first, since libclang is opened once. */
TEST(libclang_leaves_signals_alone)
{
    static const int signals[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP, SIGINT};
    struct sigaction before[COUNT_OF(signals)], after;
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], NULL, &before[i]);
    assert_ok(lz_check_opencl(NULL, "kernel void k(global int *p) { *p = 1; }", NULL));
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        sigaction(signals[i], NULL, &after);
        assert_true(after.sa_handler == before[i].sa_handler);
    }
}

TEST(what_is_not_a_pure_scalar_function_is_refused_at_its_place)
{
    /* The mistake is at the '@'. */
    static const char *const cases[][2] = {
        {"float f(float x)\n{\n    return x * @y;\n}", "undeclared identifier 'y'"},
        {"float f(float x) { /* é */ return @sinn(x); }", "sinn"},
        {"float f(float x) { if (x > 0) return x; @}", "does not return a value"},
        {"float f(float *@x) { return *x; }", "takes and returns numbers"},
        {"float f(float4 @x) { return x.x; }", "float4"},
        {"void f(float x, const float *@p) {}", "add pointers"},
        {"float f(int i, constant float *@p) { return *p; }", "takes and returns numbers"},
        {"void f(float x, float4 *@p) { *p = x; }", "float4"},
        {"void f(float x, float @p[2]) { p[1] = x; }", "takes and returns numbers"},
        {"void f(float x, float *p) { @p[1] = x; }", "points to one result"},
        {"void f(float x, float *p) { *(@p + 1) = x; }", "write *p"},
        {"typedef struct { float @v[2]; } two; two f(float x) { return (two){{x}}; }", "float"},
        {"union u { int i; }; union u @f(int i) { return (union u){i}; }", "returns"},
        {"void @f(float x) {}", "'f' returns 'void'"},
        {"float g(global float *@p) { return *p; }\nfloat f(float x) { return g(0); }", "global"},
        {"float f(int i) { return *@(global float *)(size_t)i; }", "global memory"},
        {"float @total = 0;\nfloat f(float x) { return total += x; }", "constant address space"},
        {"float f(float x) { static float @last; return last = x; }", "static"},
        {"extern constant float @k;\nfloat f(float x) { return k; }", "from outside"},
        {"float f(float x) { return x + @get_global_id(0); }", "depends on the work-item"},
        {"#define ME get_local_id(0)\nfloat f(float x) { return x + @ME; }", "get_local_id"},
        {"float f(float x) { @barrier(CLK_LOCAL_MEM_FENCE); return x; }", "other work-items"},
        {"float f(float x) { @printf(\"%f\", x); return x; }", "'printf', which reaches outside"},
        {"int f(int n) { return n < 2 ? 1 : n * @f(n - 1); }", "'f' is recursive"},
        {"float g(float);\nfloat f(float x) { return @g(x); }", "does not define it"},
        {"  #  @include \"/dev/null\"\nfloat f(float x) { return x; }", "cannot include"},
        {"#@pragma OPENCL FP_CONTRACT ON\nfloat f(float x) { return x; }", "pragmas"},
        {"@__kernel void f(int x) {}", "lz_launch"},
        {"int f(int x) { @__asm__(\"nop\"); return x; }", "assembly"},
        {"__attribute__((overloadable)) int @f(int x) { return x; }\n"
         "__attribute__((overloadable)) float f(float x) { return x; }",
         "overloaded"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *given = cases[i][0], *mark = strchr(given, '@');
        char code[256], place[64];
        size_t line = 1, column = 1;
        for (const char *at = given; at < mark; at++) {
            line += *at == '\n';
            column = *at == '\n' ? 1 : column + ((*at & 0xc0) != 0x80);
        }
        (void)snprintf(code, sizeof code, "%.*s%s", (int)(mark - given), given, mark + 1);
        (void)snprintf(place, sizeof place, "mine.cl:%zu:%zu: ", line, column);
        lz_diagnostic where = LZ_DIAGNOSTIC_INIT;
        lz_status status = lz_define_source(cx, "mine.cl", code, strlen(code), &where);
        assert_fails(status, LZ_ERROR_PROGRAM, cases[i][1]);
        assert_fails(status, LZ_ERROR_PROGRAM, place);
        assert_true(where.line == line && where.column == column);
    }
    assert_false(lz_has_function(cx, "f"));
    assert_fails(lz_define(cx, "int b(int n); int a(int n) { return b(n); }\n"
                               "int b(int n) { return a(n); } int f(int n) { return a(n); }"),
                 LZ_ERROR_PROGRAM, "is recursive");
    assert_fails(lz_define(cx, "// nothing"), LZ_ERROR_PROGRAM, "defines no function");
    assert_fails(lz_define(cx, NULL), LZ_ERROR_ARGUMENT, "NULL");
    assert_fails(lz_define(NULL, "int f(int n) { return n; }"), LZ_ERROR_HANDLE, "NULL");
}

static lz_status repeated_define(const char *start, const char *piece, int times, const char *end)
{
    text code = {0};
    text_put(&code, start);
    for (int i = 0; i < times; i++)
        text_put(&code, piece);
    text_put(&code, end);
    lz_status status = lz_define(cx, code.bytes);
    text_free(&code);
    return status;
}

TEST(an_expression_that_would_overflow_clangs_stack_is_refused)
{
    const char *start = "float f(float x) { return ";
    static const char *const pieces[] = {"x + ", "(float)", "- ", "x, "};
    for (size_t i = 0; i < COUNT_OF(pieces); i++)
        assert_fails(repeated_define(start, pieces[i], 30000, "x; }"), LZ_ERROR_PROGRAM,
                     "too long");
    /* These fit in a statement, but not on the stack of every libclang. */
    static const char *const deep[] = {"(float)", "(float)-", "(real)", "sizeof ", "- - - - (x + "};
    for (size_t i = 0; i < COUNT_OF(deep); i++)
        assert_fails(repeated_define(start, deep[i], 300, "x; }"), LZ_ERROR_PROGRAM, "too long");
    const char *branch = "if (x > 0) return x; else ";
    assert_fails(repeated_define("float f(float x) { ", branch, 2049, "return x; }"),
                 LZ_ERROR_PROGRAM, "too many branches");
    assert_ok(repeated_define("float f(float x) { ", branch, 2048, "return x; }"));
    assert_ok(repeated_define(start, "(float)", 256, "x; }"));
    assert_ok(repeated_define(start, "(x) - (float)x * -fabs(-x) + ", 250, "x; }"));
    assert_ok(repeated_define("constant float t[] = {", "-1.5f, ", 5000,
                              "0}; float f(int i) { return t[i]; }"));
}

TEST(arguments_broadcast_and_convert)
{
    assert_ok(lz_define(cx, "static float twice(float x) { return 2 * x; }\n"
                            "float scale(float x, uchar k) { return twice(x) * k; }\n"
                            "static inline double seven(void) { return 7; }"));
    lz_array column = placeholder(LZ_FLOAT64, LZ_SHAPE(3, 1)),
             row = placeholder(LZ_INT64, LZ_SHAPE(5));
    lz_array y = lz_call("scale", column, row);
    assert_int_equal(lz_dtype_of(y), LZ_FLOAT32);
    assert_true(lz_rank(y) == 2 && lz_extent(y, 0) == 3 && lz_extent(y, 1) == 5);
    assert_int_equal(lz_size(lz_call("scale", placeholder(LZ_BOOL, LZ_SHAPE(0)), 1)), 0);
    assert_int_equal(lz_dtype_of(lz_call("seven")), LZ_FLOAT64);
    assert_int_equal(lz_dtype_of(lz_expr("seven() + scale(k=2, x=1)")), LZ_FLOAT64);

    assert_carries(lz_call("scale", row, column), LZ_ERROR_TYPE,
                   "'k' of 'scale' is uint8, and cannot take float64");
    assert_carries(lz_call("scale", lz_operand_complex(1, 1), 1), LZ_ERROR_TYPE, "complex128");
    assert_carries(lz_call("scale", row, 256), LZ_ERROR_ARGUMENT, "256");
    assert_carries(lz_call("scale", row), LZ_ERROR_ARGUMENT,
                   "scale(x, k) takes 2 arguments, not 1");
    assert_carries(lz_expr("scale(row, row[1:])", row), LZ_ERROR_SHAPE, "do not broadcast");
    assert_carries(lz_call("scalle", row, 1), LZ_ERROR_ARGUMENT, "did you mean 'scale'?");
    assert_carries(lz_expr("scalle(row, 1)", row), LZ_ERROR_PROGRAM, "did you mean 'scale'?");
    assert_carries(lz_call("twice", row), LZ_ERROR_ARGUMENT, "no function named 'twice'");
    limits_of(cx)->doubles = false;
    assert_carries(lz_call("scale", 1, 1), LZ_ERROR_UNSUPPORTED, "uses double");
}

static size_t occurrences(const char *whole, const char *part)
{
    size_t count = 0;
    for (; (whole = strstr(whole, part)); whole++)
        count++;
    return count;
}

TEST(several_results_come_in_order_or_all_fail)
{
    assert_ok(lz_define(cx, "int sort(int n, int *rest) { *rest = n % 2; return n / 2; }\n"
                            "float f(int n, long *m) { int r; *m = sort(n, &r); return r; }"));
    lz_array n = placeholder(LZ_INT32, LZ_SHAPE(5)), results[3];
    assert_ok(lz_call_results(2, results, "f", n));
    assert_true(lz_dtype_of(results[0]) == LZ_FLOAT32 && lz_dtype_of(results[1]) == LZ_INT64);
    assert_int_equal(lz_size(results[1]), 5);
    assert_int_equal(lz_dtype_of(lz_expr("sort(n)", n)), LZ_INT32);

    assert_fails(lz_status_of(lz_call("f", n)), LZ_ERROR_ARGUMENT, "use lz_call_results");
    assert_fails(lz_call_results(3, results, "f", n), LZ_ERROR_ARGUMENT, "2 results, not 3");
    assert_fails(lz_status_of(results[2]), LZ_ERROR_ARGUMENT, "2 results, not 3");
    assert_fails(lz_call_results(2, results, "f", n, n), LZ_ERROR_ARGUMENT, "f(n) takes 1");
    assert_fails(lz_call_results(2, results, "f", 0.5), LZ_ERROR_TYPE, "cast it first");
    assert_fails(lz_call_results(2, NULL, "f", n), LZ_ERROR_ARGUMENT, "NULL");
}

TEST(a_kernel_holds_each_text_once_and_only_so_many)
{
    char code[80];
    lz_array x = placeholder(LZ_FLOAT32, LZ_SHAPE(1000));
    for (int i = 0; i < KERNEL_MAX_FUNCTIONS + 1; i++) {
        (void)snprintf(code, sizeof code, "float f(float x) { return x + %d; } /* mine */", i);
        assert_ok(lz_define(cx, code));
        x = lz_call("f", lz_call("f", x));
    }
    plan *made = plan_of(x);
    assert_int_equal(made->steps.count, 2);
    text written = {0};
    kernel_emit(made->steps.items[1].description, &written);
    assert_int_equal(occurrences(written.bytes, "/* mine */"), KERNEL_MAX_FUNCTIONS);
    assert_ok(lz_check_opencl("fused", written.bytes, NULL));
    text_free(&written);
    plan_destroy(made);
}

TEST(definitions_of_one_name_do_not_clash)
{
    static const char *const texts[] = {
        "#define K 1\ntypedef int T; enum { BIG = 10 };\n"
        "static T help(T n) { return n * BIG; } T f(T n) { return help(n) + K; }",
        "#define K 2\ntypedef long T; enum { BIG = 100 };\n"
        "static T help(T n) { return n * BIG; } int f(int n) { return help(n) + K; }",
        /* Names that only the preprocessor sees. */
        "#define K 3\n#define MAKE(end) static int he##end(int n) { return n * 1000; }\n"
        "MAKE(lp) int f(int n) { return help(n) + K; }",
        /* Names that the kernel around it needs. */
        "#define min(a, b) 4\n#define p n\nstatic int max(int p) { return -p; }\n"
        "int f(int n) { int2 f = n; return max(f.x) + min(0, 0); }"};
    lz_array x = ints(1, 2, 3), results[COUNT_OF(texts)];
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_ok(lz_define(cx, texts[i]));
        results[i] = lz_call("f", x);
    }
    assert_ok(lz_eval_all(COUNT_OF(results), results));
    assert_int_equal(lz_counter_value(cx, LZ_KERNEL_LAUNCHES), 1);
    assert_holds(results[0], 11, 21, 31);
    assert_holds(results[1], 102, 202, 302);
    assert_holds(results[2], 1003, 2003, 3003);
    assert_holds(results[3], 3, 2, 1);
}

TEST(several_results_carry_a_loop)
{
    assert_ok(lz_define(cx, "int euclid(int a, int b, int *rest)"
                            "{ *rest = b ? a % b : 0; return b ? b : a; }"));
    lz_array pair[2] = {ints(48, 35, 9), ints(18, 64, 0)};
    lz_loop loop = lz_loop_over(&pair[0], &pair[1]);
    while (lz_while(&loop, lz_any(pair[1])))
        assert_ok(lz_call_results(2, pair, "euclid", pair[0], pair[1]));
    assert_holds(pair[0], 6, 1, 9);
}

TEST(the_text_is_the_key)
{
    lz_array x = ints(1, 2, 3);
    assert_ok(lz_define(cx, "int f(int n, int k) { return n + k; }"));
    assert_holds(lz_call("f", x, 1), 2, 3, 4);
    assert_ok(lz_define(cx, "int f(int n, int k) { return n * k; }"));
    assert_holds(lz_call("f", x, 2), 2, 4, 6);
    assert_ok(lz_define(cx, "int f(int n, int k) { return n + k; }"));
    assert_holds(lz_expr("f(x, 5)", x), 6, 7, 8);
    assert_int_equal(programs_made(), 2);
}

static void *define_and_call(void *number)
{
    char code[64];
    (void)snprintf(code, sizeof code, "int f(int n) { return n + %d; }", *(int *)number % 2);
    lz_scope scope = lz_enter(cx);
    *(int *)number = lz_define(cx, code) == LZ_OK && lz_dtype_of(lz_expr("f(1)")) == LZ_INT32;
    lz_leave(scope);
    return NULL;
}

TEST(threads_define_at_once)
{
    pthread_t threads[4];
    int outcomes[] = {0, 1, 2, 3};
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, define_and_call, &outcomes[i]), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    assert_memory_equal(outcomes, ((int[]){1, 1, 1, 1}), sizeof outcomes);
}

TEST(opencl_is_checked_at_its_line)
{
    lz_diagnostic where = LZ_DIAGNOSTIC_INIT;
    assert_fails(lz_check_opencl("k.cl", "kernel void k(global int *p)\n{ *q = 1; }", &where),
                 LZ_ERROR_PROGRAM, "k.cl:2:4: use of undeclared identifier 'q'");
    assert_true(where.line == 2 && where.column == 4);
    assert_fails(lz_check_opencl(NULL, NULL, NULL), LZ_ERROR_ARGUMENT, "NULL");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(libclang_leaves_signals_alone),
        WITHOUT_DEVICE(what_is_not_a_pure_scalar_function_is_refused_at_its_place),
        WITHOUT_DEVICE(an_expression_that_would_overflow_clangs_stack_is_refused),
        WITHOUT_DEVICE(arguments_broadcast_and_convert),
        WITHOUT_DEVICE(several_results_come_in_order_or_all_fail),
        WITHOUT_DEVICE(a_kernel_holds_each_text_once_and_only_so_many),
        ON_DEVICE(definitions_of_one_name_do_not_clash),
        ON_DEVICE(several_results_carry_a_loop),
        ON_DEVICE(the_text_is_the_key),
        WITHOUT_DEVICE(threads_define_at_once),
        cmocka_unit_test(opencl_is_checked_at_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
