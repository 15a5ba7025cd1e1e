/* Opening and closing contexts: options, the environment, the choice of device, and the end of a
 * process. What needs a process of its own runs in a second copy of this program. */
#include "tests/helpers/support.h"

#include "runtime/context/context.h"

#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>

extern char **environ;

static const char *program_path;
static char folder[] = "/tmp/lazuli-test-XXXXXX";

static int process_run(const char *const *arguments)
{
    pid_t child = 0;
    int status = -1;
    if (posix_spawnp(&child, arguments[0], NULL, NULL, (char *const *)arguments, environ) == 0)
        waitpid(child, &status, 0);
    return status;
}
#define run(...) process_run((const char *const[]){__VA_ARGS__, NULL})

static const char *folder_path(const char *name)
{
    static char path[100];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static void assert_refused(const lz_options *options, lz_status status, const char *part)
{
    assert_null(lz_open(options));
    assert_fails(lz_last_status(), status, part);
}

static void assert_chooses(const char *wanted, const char *name)
{
    lz_context *chosen = context_on(wanted);
    assert_non_null(chosen);
    assert_string_equal(lz_device_name(chosen), name);
    lz_close(chosen);
}

/* ---- Options ---- */

TEST(bad_options_are_named)
{
    lz_options options = {0};
    assert_refused(&options, LZ_ERROR_ARGUMENT, "LZ_OPTIONS_INIT");
    options.size = sizeof options;
    options.math = (lz_math)7;
    assert_refused(&options, LZ_ERROR_ARGUMENT, "math mode");
    options.math = LZ_MATH_STRICT;
    options.kernel_form = "tpu";
    assert_refused(&options, LZ_ERROR_ARGUMENT, "\"tpu\"");
}

TEST(options_of_other_versions_are_understood)
{
    lz_options older = {.size = offsetof(lz_options, cache_dir), .device = "none", .math = 7};
    lz_context *opened = lz_open(&older);
    assert_non_null(opened);
    lz_close(opened);
    struct {
        lz_options known;
        size_t later;
    } newer = {{.size = sizeof newer, .device = "none"}, 0};
    opened = lz_open(&newer.known);
    assert_non_null(opened);
    lz_close(opened);
    newer.later = 1;
    assert_refused(&newer.known, LZ_ERROR_UNSUPPORTED, lz_version());
}

TEST(an_option_wins_over_the_environment)
{
    assert_int_equal(run(program_path, "environment", folder), 0);
}

static int child_environment(void)
{
    setenv("LAZULI_DEVICE", "none", 1);
    setenv("LAZULI_KERNEL_FORM", "gpu", 1);
    cx = lz_open(NULL);
    assert_string_equal(lz_device_name(cx), "");
    assert_true(limits_of(cx)->gpu_form);
    lz_close(cx);
    setenv("LAZULI_DEVICE", "no such device", 1);
    assert_refused(NULL, LZ_ERROR_NO_DEVICE, "\"no such device\"");
    cx = lz_open(&(lz_options){.size = sizeof(lz_options), .device = "none", .kernel_form = "cpu"});
    assert_non_null(cx);
    assert_false(limits_of(cx)->gpu_form);
    lz_close(cx);
    return 0;
}

/* ---- Devices ---- */

TEST(a_device_is_chosen_by_kind_index_or_name)
{
    lz_context *best = context_on("CPU"), *gpu = context_on("gpu");
    assert_true(best || gpu);
    assert_false(lz_device_is_gpu(best));
    if (gpu) {
        assert_true(lz_device_is_gpu(gpu));
        lz_close(best);
        best = gpu;
    } else {
        assert_fails(lz_last_status(), LZ_ERROR_NO_DEVICE, lz_device_name(best));
    }
    char part[DEVICE_TEXT];
    snprintf(part, sizeof part, "%s", lz_device_name(best) + 1);
    for (char *letter = part; *letter; letter++)
        *letter = *letter >= 'a' && *letter <= 'z' ? (char)(*letter - 'a' + 'A') : *letter;
    assert_chooses(part, lz_device_name(best));
    device unasked;
    assert_null(device_choose(NULL, &unasked));
    assert_string_equal(unasked.name, lz_device_name(best));
    lz_close(best);

    lz_context *first = context_on("0");
    assert_non_null(first);
    char line[DEVICE_TEXT + 8];
    snprintf(line, sizeof line, "\n  0: %s", lz_device_name(first));
    assert_null(context_on("99"));
    assert_fails(lz_last_status(), LZ_ERROR_NO_DEVICE, line);
    lz_close(first);
}

TEST(with_no_platform_the_error_names_the_package)
{
    assert_int_equal(run("mkdir", folder_path("empty")), 0);
    assert_int_equal(run(program_path, "no_platform", folder_path("empty")), 0);
}

static int child_no_platform(const char *empty)
{
    setenv("OCL_ICD_VENDORS", empty, 1);
    unsetenv("OCL_ICD_FILENAMES");
    unsetenv("LAZULI_DEVICE");
    assert_refused(NULL, LZ_ERROR_NO_DEVICE, "pocl-opencl-icd");
    cx = context_on("none");
    assert_non_null(cx);
    lz_close(cx);
    return 0;
}

/* ---- Closing ---- */

TEST(a_closed_context_is_an_error)
{
    lz_context *closed = context_on("none");
    lz_scope scope = lz_enter(closed);
    lz_close(closed);
    lz_context *successor = context_on("none");
    lz_close(closed);
    lz_close(NULL);
    assert_ok(lz_sync(successor));
    assert_fails(lz_sync(closed), LZ_ERROR_HANDLE, "closed");
    assert_fails(lz_sync(NULL), LZ_ERROR_HANDLE, "NULL");
    assert_fails(lz_leave(scope), LZ_ERROR_HANDLE, "closed");
    assert_int_equal(lz_leave(lz_enter(closed)), LZ_ERROR_HANDLE);
    assert_carries(lz_zeros(closed, LZ_INT8, LZ_SHAPE(1)), LZ_ERROR_HANDLE, "closed");
    assert_string_equal(lz_device_name(closed), "");
    assert_int_equal(lz_counter_value(closed, LZ_KERNEL_LAUNCHES), 0);
    assert_int_equal(lz_counter_value(successor, (lz_counter)99), 0);
    lz_close(successor);
}

TEST(too_many_contexts_are_an_error)
{
    static lz_context *opened[1000];
    size_t count = 0;
    while (count < COUNT_OF(opened) && (opened[count] = context_on("none")))
        count++;
    assert_int_equal(count, 256);
    assert_fails(lz_last_status(), LZ_ERROR_LIMIT, "too many");
    while (count > 0)
        lz_close(opened[--count]);
}

/* The first child ends with work queued and binaries still to be saved, of kernels that use
 * different parts of the compiler. The second must find them all, and ends with work queued. */
TEST(a_process_may_end_without_closing)
{
    setenv("MALLOC_PERTURB_", "165", 1); /* so that glibc makes a use after free show */
    assert_int_equal(run(program_path, "exit_after_building", folder_path("first")), 0);
    assert_int_equal(run(program_path, "exit_after_loading", folder_path("first")), 0);
}

static int child_exit(const char *cache, lz_counter expected)
{
    setenv("POCL_KERNEL_CACHE", "0", 1);
    setenv("POCL_CACHE_DIR", cache, 1);
    cx = lz_open(
        &(lz_options){.size = sizeof(lz_options), .cache_dir = cache, .kernel_form = "gpu"});
    lz_enter(cx);
    lz_array x = counting(1 << 22);
    assert_ok(lz_eval(lz_add(counting(1 << 12), 1)));
    assert_ok(lz_eval(lz_sum(counting(4000))));
    assert_ok(lz_eval(lz_sort(counting(4000))));
    for (int i = 0; i < 20; i++) {
        lz_scope round = lz_enter(cx);
        assert_ok(lz_eval(lz_add(x, 1)));
        assert_ok(lz_leave(round));
    }
    assert_true(lz_counter_value(cx, expected) >= 2);
    assert_int_equal(lz_counter_value(cx, expected), programs_made());
    return 0;
}

static int child_main(const char *part, const char *path)
{
    if (strcmp(part, "environment") == 0)
        return child_environment();
    if (strcmp(part, "no_platform") == 0)
        return child_no_platform(path);
    return child_exit(path,
                      strcmp(part, "exit_after_loading") == 0 ? LZ_BINARY_LOADS : LZ_SOURCE_BUILDS);
}

int main(int count, char **arguments)
{
    if (count == 3)
        return child_main(arguments[1], arguments[2]);
    program_path = arguments[0];
    if (!mkdtemp(folder))
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_options_are_named),
        cmocka_unit_test(options_of_other_versions_are_understood),
        cmocka_unit_test(an_option_wins_over_the_environment),
        cmocka_unit_test(a_device_is_chosen_by_kind_index_or_name),
        cmocka_unit_test(with_no_platform_the_error_names_the_package),
        cmocka_unit_test(a_closed_context_is_an_error),
        cmocka_unit_test(too_many_contexts_are_an_error),
        cmocka_unit_test(a_process_may_end_without_closing),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    run("rm", "-r", folder);
    return failures;
}
