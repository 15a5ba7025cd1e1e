/* The file of a recording: who may add to it, and what survives. Nothing here needs a device. */
#define _DEFAULT_SOURCE /* NOLINT: the C library's own name for flock */
#include "tests/helpers/support_replay.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *path;

static int setup_path(void **state)
{
    (void)state;
    path = scratch_path("an app é.lz");
    return 0;
}

/* Each size is another graph. */
static lz_status evaluate_on(lz_context *context, int64_t size, double factor)
{
    lz_scope scope = lz_enter(context);
    lz_status status = lz_eval(lz_mul(lz_placeholder(context, LZ_FLOAT32, LZ_SHAPE(size)), factor));
    lz_leave(scope);
    return status;
}

/* One run of a program that evaluates these sizes. */
static bool run_sizes(int64_t first, int64_t last)
{
    lz_context *context = recording_context(path, LZ_MATH_DEFAULT);
    bool fine = context != NULL;
    for (int64_t size = first; size <= last && fine; size++)
        fine = evaluate_on(context, size, 2) == LZ_OK;
    lz_close(context);
    return fine;
}

static size_t graphs_in_file(void)
{
    lz_program *parsed = lz_parse(file_text(path), NULL);
    if (!parsed)
        fail_msg("%s", lz_last_error());
    size_t count = lz_program_graph_count(parsed);
    for (size_t i = 0; i < count; i++)
        assert_true(lz_program_evaluates(lz_program_graph(parsed, i)));
    lz_program_free(parsed);
    return count;
}

TEST(a_graph_is_written_when_first_seen_and_only_then)
{
    lz_context *context = recording_context(path, LZ_MATH_DEFAULT);
    assert_string_equal(file_text(path), "lz.recording(format=1)\n");
    assert_int_equal(graphs_in_file(), 0);
    for (int round = 0; round < 9; round++) {
        assert_ok(evaluate_on(context, 5, 1.25 * round));
        assert_int_equal(graphs_in_file(), 1);
    }
    lz_close(context);
}

TEST(runs_and_contexts_add_without_repeating)
{
    assert_true(run_sizes(2, 3));
    lz_context *one = recording_context(path, LZ_MATH_DEFAULT);
    lz_context *other = recording_context(path, LZ_MATH_DEFAULT);
    lz_context *fast = recording_context(path, LZ_MATH_FAST);
    for (int size = 3; size <= 5; size++) {
        assert_ok(evaluate_on(size % 2 ? one : other, size, 1));
        assert_ok(evaluate_on(size % 2 ? other : one, size, 1));
    }
    assert_int_equal(graphs_in_file(), 4);
    assert_ok(evaluate_on(fast, 5, 1));
    assert_int_equal(graphs_in_file(), 5);
    lz_close(one);
    lz_close(other);
    lz_close(fast);
}

TEST(racing_processes_write_each_graph_once)
{
    enum {
        PROCESSES = 16
    };
    for (int i = 0; i < PROCESSES; i++)
        if (fork() == 0)
            _exit(!run_sizes(2 + i % 2, 100 + i));
    for (int i = 0, status = 0; i < PROCESSES; i++) {
        assert_true(wait(&status) > 0);
        assert_int_equal(status, 0);
    }
    assert_int_equal(graphs_in_file(), 114);
    const char *heading = "lz.recording(format=1)\n";
    for (const char *at = file_text(path); (at = strstr(at, heading)); at++)
        assert_memory_equal(at + strlen(heading), "\nlz.graph", 9);
}

/* The holder may be about to cut the file back to the size that it saw. */
TEST(nothing_is_written_while_a_stopped_process_has_the_lock)
{
    lz_context *context = recording_context(path, LZ_MATH_DEFAULT);
    int holder = open(path, O_RDONLY | O_CLOEXEC);
    assert_int_equal(flock(holder, LOCK_EX), 0);
    assert_fails(evaluate_on(context, 5, 1), LZ_ERROR_FILE, "locked");
    assert_null(strstr(file_text(path), "evaluate"));
    close(holder);
    assert_ok(evaluate_on(context, 5, 1));
    assert_int_equal(graphs_in_file(), 1);
    lz_close(context);
}

TEST(a_graph_cut_off_anywhere_is_set_aside_and_written_again)
{
    assert_true(run_sizes(2, 3));
    char *whole = strdup(file_text(path));
    for (size_t end = strlen(whole) - 1; end >= strlen("lz.recording(format=1)"); end--) {
        whole[end] = '\0';
        file_put(path, whole);
        assert_true(run_sizes(2, 3));
        assert_int_equal(graphs_in_file(), 2);
    }
    free(whole);
}

TEST(an_edited_graph_is_not_added_again)
{
    assert_true(run_sizes(7, 7));
    text edited = {0};
    text_put(&edited, "\xef\xbb\xbf# Mine.\r\n\r\n");
    for (const char *at = file_text(path); *at; at++)
        text_print(&edited, "%s%c", *at == '\n' ? "\r" : "", strncmp(at, "7]", 2) == 0 ? 'n' : *at);
    file_put(path, text_string(&edited));
    assert_true(run_sizes(7, 7));
    assert_string_equal(file_text(path), text_string(&edited));
    assert_true(run_sizes(8, 8));
    assert_int_equal(graphs_in_file(), 2);
    text_free(&edited);
}

TEST(a_file_that_is_deleted_meanwhile_starts_again)
{
    lz_context *context = recording_context(path, LZ_MATH_DEFAULT);
    assert_ok(evaluate_on(context, 5, 1));
    unlink(path);
    assert_ok(evaluate_on(context, 6, 1));
    assert_int_equal(graphs_in_file(), 1);
    assert_true(run_sizes(6, 6));
    lz_close(context);
}

static void refusal_check(const char *where, const char *part)
{
    assert_null(recording_context(where, LZ_MATH_DEFAULT));
    assert_fails(lz_last_status(), LZ_ERROR_FILE, part);
    assert_non_null(strstr(lz_last_error(), where));
}

TEST(any_other_file_is_left_alone)
{
    static const char *const contents[][2] = {{"y = x * 2\n", "is not a recording"},
                                              {"# lz.recording(format=1)", "is not a recording"},
                                              {"lz.recording(format=2)\n", "another format"}};
    for (size_t i = 0; i < COUNT_OF(contents); i++) {
        file_put(path, contents[i][0]);
        refusal_check(path, contents[i][1]);
        assert_string_equal(file_text(path), contents[i][0]);
    }
    unlink(path);
    assert_int_equal(mkfifo(path, 0600), 0);
    refusal_check(path, "not a regular file");
    refusal_check(scratch_path("no folder/app.lz"), "No such file");
    refusal_check(".", "directory");
}

TEST(a_limit_on_file_size_fails_the_evaluation_and_raises_no_signal)
{
    assert_true(run_sizes(2, 2));
    lz_context *context = recording_context(path, LZ_MATH_DEFAULT);
    size_t length = strlen(file_text(path));
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){length + 40, usual.rlim_max});
    lz_status status = evaluate_on(context, 3, 1);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_fails(status, LZ_ERROR_FILE, "cannot record to");
    assert_int_equal(strlen(file_text(path)), length);
    assert_ok(evaluate_on(context, 3, 1));
    assert_int_equal(graphs_in_file(), 2);
    lz_close(context);
}

TEST(a_recording_never_outgrows_what_can_be_read)
{
    text nearly_full = {0};
    text_print(&nearly_full, "lz.recording(format=1)\n#%*s\n", (64 << 20) - 60, "");
    file_put(path, text_string(&nearly_full));
    text_free(&nearly_full);
    assert_false(run_sizes(2, 2));
    assert_fails(lz_last_status(), LZ_ERROR_LIMIT, "64 MiB");
}

TEST(the_variable_records_an_evaluation_that_fails)
{
    setenv("LAZULI_RECORD", path, 1);
    lz_context *failing = context_on("none"), *planning = recording_context(NULL, LZ_MATH_DEFAULT);
    unsetenv("LAZULI_RECORD");
    assert_int_equal(evaluate_on(failing, 5, 1), LZ_ERROR_NO_DEVICE);
    assert_ok(evaluate_on(planning, 6, 1));
    assert_int_equal(graphs_in_file(), 1);
    lz_close(failing);
    lz_close(planning);
}

/* It needs its kernels under LAZULI_NO_COMPILE even if it is never evaluated. */
TEST(a_graph_that_is_only_precompiled_is_recorded)
{
    lz_context *context = recording_context(path, LZ_MATH_DEFAULT);
    lz_enter(context);
    lz_precompile(lz_negative(lz_placeholder(context, LZ_FLOAT32, LZ_SHAPE(5))));
    assert_int_equal(graphs_in_file(), 1);
    lz_close(context);
}

#define WITH_PATH(test) cmocka_unit_test_setup(test, setup_path)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PATH(a_graph_is_written_when_first_seen_and_only_then),
        WITH_PATH(runs_and_contexts_add_without_repeating),
        WITH_PATH(racing_processes_write_each_graph_once),
        WITH_PATH(nothing_is_written_while_a_stopped_process_has_the_lock),
        WITH_PATH(a_graph_cut_off_anywhere_is_set_aside_and_written_again),
        WITH_PATH(an_edited_graph_is_not_added_again),
        WITH_PATH(a_file_that_is_deleted_meanwhile_starts_again),
        WITH_PATH(any_other_file_is_left_alone),
        WITH_PATH(a_limit_on_file_size_fails_the_evaluation_and_raises_no_signal),
        WITH_PATH(a_recording_never_outgrows_what_can_be_read),
        WITH_PATH(the_variable_records_an_evaluation_that_fails),
        WITH_PATH(a_graph_that_is_only_precompiled_is_recorded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
