/* For tests of what is stored: a scratch folder to work in, and contexts whose cache is there. */
#ifndef TESTS_HELPERS_SUPPORT_SCRATCH_H
#define TESTS_HELPERS_SUPPORT_SCRATCH_H

#include "tests/helpers/support.h"

/* The first makes an empty folder the working directory; the second closes `cx` and deletes it. */
int scratch_enter(void **state);
int scratch_leave(void **state);
#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)

/* Replaces `cx` by a context with a scope open, whose cache is "cache" unless the options say
 * otherwise. What it logs as warnings gathers in `warnings`. */
void reopen_with(lz_options options);
#define reopen(...) reopen_with((lz_options){.size = sizeof(lz_options), __VA_ARGS__})
extern char warnings[4096];

/* Checks the counters of `cx`. */
#define assert_made(builds, loads)                                        \
    do {                                                                  \
        assert_int_equal(lz_counter_value(cx, LZ_SOURCE_BUILDS), builds); \
        assert_int_equal(lz_counter_value(cx, LZ_BINARY_LOADS), loads);   \
    } while (0)

/* Three tiny kernels, by number, for the tests to share: pending, and evaluated and checked. */
lz_array tiny(int number);
void tiny_check(int number);

/* Begins a call, and looks in the stores for that one's program. */
struct call;
struct program *tiny_seek(struct call *c, int number);

/* Names in a folder, less "." and ".."; -2 if there is no such folder. */
int files_in(const char *path);

/* Runs this program again with two arguments, and returns its wait status. */
int self_run(const char *part, const char *argument);

#endif
