/* What the tests of the core share: a context for each test, and assertions that show the cause. */
#ifndef TESTS_HELPERS_SUPPORT_H
#define TESTS_HELPERS_SUPPORT_H

#include "jit/graph/capture.h"
#include "jit/plan/plan.h"
#include "lazuli.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

/* The running test's context, with one scope open. */
extern lz_context *cx;

int setup_device(void **state);
int setup_no_device(void **state);
int setup_plan_only(void **state);
int teardown_context(void **state);
#define ON_DEVICE(test) cmocka_unit_test_setup_teardown(test, setup_device, teardown_context)
#define WITHOUT_DEVICE(test) \
    cmocka_unit_test_setup_teardown(test, setup_no_device, teardown_context)
#define PLAN_ONLY(test) cmocka_unit_test_setup_teardown(test, setup_plan_only, teardown_context)

lz_context *context_on(const char *device);

/* The limits that the context plans for, to be altered before its first evaluation. */
device_limits *limits_of(lz_context *context);

/* Programs that the context has built or loaded, so that tests pass with a warm cache too. */
uint64_t programs_made(void);

void status_expect(lz_status got, lz_status want, const char *part, const char *file, int line);
#define assert_ok(status) status_expect(status, LZ_OK, NULL, __FILE__, __LINE__)
/* The last error's message must contain `part`. */
#define assert_fails(status, want, part) status_expect(status, want, part, __FILE__, __LINE__)
#define assert_carries(array, want, part) assert_fails(lz_status_of(array), want, part)
#define assert_live(array) assert_ok(lz_status_of(array))
#define assert_stale(array) assert_carries(array, LZ_ERROR_HANDLE, "stale")

/* Reads an int32 array and compares it. */
void ints_expect(lz_array array, const int32_t *want, size_t count, const char *file, int line);
#define assert_ints(array, want, count) ints_expect(array, want, count, __FILE__, __LINE__)
#define assert_holds(array, ...) \
    assert_ints(array, LZ_LIST_(int32_t, __VA_ARGS__), LZ_COUNT_(__VA_ARGS__))

/* An int32 array on the device. */
#define ints(...) \
    lz_from_host(cx, LZ_INT32, LZ_SHAPE(LZ_COUNT_(__VA_ARGS__)), LZ_LIST_(int32_t, __VA_ARGS__))

/* The int32 array 0, 1, 2, ... on the device. */
lz_array counting(int64_t count);

/* An array that looks computed and has no memory: for planning, never for evaluating. */
lz_array placeholder(lz_dtype dtype, lz_shape shape);

/* What the verifier says, with its message as the last error. */
lz_status ir_status(const ir_function *f);

/* Records what evaluating the arrays together would do. */
void capture_of(capture *t, size_t count, const lz_array *arrays);
const ir_function *function_of(size_t count, const lz_array *arrays);
plan *plan_of_all(size_t count, const lz_array *arrays);
#define plan_of(...) plan_of_all(LZ_COUNT_(__VA_ARGS__), LZ_LIST_(lz_array, __VA_ARGS__))

#endif
