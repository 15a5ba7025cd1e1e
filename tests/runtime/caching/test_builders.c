/* Builder processes, and what kills, forks and exits leave of their work. The builder is started by
 * a script, which notes its process and can hold it at a gate. Two of OpenCL's calls are wrapped at
 * link time, to tell what this process has done itself. */
#define _GNU_SOURCE /* usleep */
#include "tests/helpers/support_scratch.h"

#include "runtime/caching/program.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PATIENCE_MILLISECONDS = 120000
};

#define AWAIT(condition)                             \
    for (int waited = 0; !(condition); usleep(1000)) \
    assert_true(++waited < PATIENCE_MILLISECONDS)

static _Atomic int own_builds, own_fetches;
static volatile sig_atomic_t children_ended;

cl_program __real_clCreateProgramWithSource(cl_context, cl_uint, const char **, const size_t *,
                                            cl_int *);
cl_program __wrap_clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                            const size_t *lengths, cl_int *code)
{
    own_builds++;
    return __real_clCreateProgramWithSource(context, count, texts, lengths, code);
}

cl_int __real_clGetProgramInfo(cl_program, cl_program_info, size_t, void *, size_t *);
cl_int __wrap_clGetProgramInfo(cl_program built, cl_program_info asked, size_t room, void *answer,
                               size_t *size)
{
    own_fetches += asked == CL_PROGRAM_BINARIES;
    return __real_clGetProgramInfo(built, asked, room, answer, size);
}

static void child_note(int number)
{
    (void)number;
    children_ended++;
}

/* ---- The stage ---- */

static char usual_temporaries[PATH_MAX];

static int stage_enter(void **state)
{
    char folder[PATH_MAX];
    setenv("TMPDIR", usual_temporaries, 1);
    FILE *script = scratch_enter(state) == 0 ? fopen("builder", "w") : NULL;
    if (!script || mkdir("temporary", 0700) != 0 || !realpath("temporary", folder))
        return -1;
    fputs("#!/bin/sh\necho $$ >> started\nwhile [ -e gate ]; do sleep 0.02; done\n"
          "exec '" BUILDER "' \"$@\"\n",
          script);
    own_builds = own_fetches = 0;
    return fclose(script) | chmod("builder", 0700) | setenv("LAZULI_BUILDER", "builder", 1) |
           setenv("TMPDIR", folder, 1) | setenv("LAZULI_TIER", "compiled", 1);
}

#define ON_STAGE(test) cmocka_unit_test_setup_teardown(test, stage_enter, scratch_leave)

static void gate_close(void)
{
    assert_int_equal(close(creat("gate", 0600)), 0);
}

/* The first builder's process, or 0 if none has started. */
static pid_t first_builder(void)
{
    char line[32] = "0";
    FILE *list = fopen("started", "r");
    if (list) {
        (void)!fgets(line, sizeof line, list);
        fclose(list);
    }
    return (pid_t)strtol(line, NULL, 10);
}

static void pocl_require(void)
{
    graph *g = graph_lock(token_of(cx));
    bool is_pocl = runtime_of(g)->device.is_pocl;
    graph_unlock(g);
    if (!is_pocl)
        skip();
}

static void tiny_hand(void (*hand)(runtime *, program *), int number)
{
    call c;
    program *made = tiny_seek(&c, number);
    hand(runtime_of(c.graph), made);
    assert_ok(call_finish_status(&c));
}

/* ---- While the host lives ---- */

TEST(a_started_program_is_built_elsewhere_and_the_host_sees_no_child)
{
    reopen();
    pocl_require();
    signal(SIGCHLD, child_note);
    tiny_hand(program_start, 0);
    AWAIT(lz_precompile_pending(cx) == 0);
    tiny_check(0);
    assert_made(1, 0);
    reopen(.no_compile = true);
    assert_int_equal(files_in("temporary"), 0);
    tiny_check(0);
    signal(SIGCHLD, SIG_DFL);
    assert_int_equal(own_builds + own_fetches, 0);
    assert_int_equal(children_ended, 0); /* nor did PoCL run its linker here */
    assert_true(waitpid(-1, NULL, WNOHANG | __WALL) < 0 && errno == ECHILD);
}

TEST(a_builder_needs_no_disk_cache_and_serves_again)
{
    reopen(.no_disk_cache = true);
    pocl_require();
    for (int number = 0; number < 2; number++) {
        assert_ok(lz_precompile(tiny(number)));
        AWAIT(lz_precompile_pending(cx) == 0);
        tiny_check(number);
    }
    struct stat started;
    assert_int_equal(stat("started", &started), 0);
    assert_int_equal(started.st_size, snprintf(NULL, 0, "%d\n", first_builder()));
    assert_int_equal(own_builds, 0);
}

TEST(what_is_built_here_is_saved_elsewhere)
{
    reopen();
    pocl_require();
    tiny_check(0);
    AWAIT(first_builder() > 0);
    AWAIT(files_in("cache") == 1);
    assert_int_equal(own_builds, 1);
    assert_int_equal(own_fetches, 0);
    reopen(.no_compile = true);
    tiny_check(0);
}

TEST(a_plan_of_many_kernels_is_shared_with_builders)
{
    if (cores_usable() < 2)
        skip();
    reopen(.no_disk_cache = true);
    pocl_require();
    static const lz_dtype types[] = {LZ_INT8, LZ_INT16, LZ_INT64, LZ_UINT8, LZ_UINT16, LZ_UINT64};
    lz_array y = ints(1, 5, 3);
    for (size_t i = 0; i < COUNT_OF(types); i++)
        y = lz_flip(lz_cummax(lz_astype(lz_add(y, 1), types[i])));
    assert_holds(lz_astype(y, LZ_INT32), 11, 11, 11);
    assert_in_range(own_builds, 1, programs_made() - 1);
}

TEST(a_builder_that_is_killed_or_gets_no_time_is_done_without)
{
    reopen();
    pocl_require();
    tiny_hand(program_start, 0);
    AWAIT(files_in("temporary") == 1);
    assert_int_equal(kill(-first_builder(), SIGKILL), 0);
    AWAIT(lz_precompile_pending(cx) == 0);
    tiny_check(0);
    reopen();
    assert_int_equal(files_in("temporary"), 0);

    own_builds = 0;
    gate_close();
    assert_int_equal(remove("started"), 0);
    tiny_hand(program_start, 1);
    AWAIT(first_builder() > 0);
    tiny_check(1);
    assert_made(1, 0);
    assert_int_equal(own_builds, 1);
    reopen(.no_compile = true);
    tiny_check(0);
    tiny_check(1);
}

TEST(a_program_that_is_no_builder_is_given_up)
{
    setenv("LAZULI_BUILDER", "/dev/null", 1);
    reopen();
    pocl_require();
    tiny_hand(program_start, 0);
    AWAIT(lz_precompile_pending(cx) == 0);
    tiny_check(0);
    assert_int_equal(own_builds, 1);
    assert_non_null(strstr(warnings, "gave no answer"));
}

/* ---- When it ends ---- */

/* Ends with one kernel at a builder and one bequeathed, all behind the gate. */
static int host_main(const char *ending)
{
    alarm(PATIENCE_MILLISECONDS / 1000);
    reopen();
    tiny_hand(program_start, 0);
    tiny_hand(program_bequeath, 1);
    AWAIT(first_builder() > 0);
    usleep(50000); /* for the order to be sent, which only a kill would show */
    if (strcmp(ending, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(ending, "fork") == 0 && fork() == 0) {
        AWAIT(files_in("cache") == 2);
        lz_close(cx);
        _exit(0);
    }
    if (strcmp(ending, "close") == 0)
        lz_close(cx);
    return 0;
}

/* This process adopts the builders, and so can wait until the last has ended. */
static void host_end(const char *ending, bool deletes_cache)
{
    reopen();
    pocl_require();
    assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    gate_close();
    assert_int_equal(self_run("host", ending), strcmp(ending, "kill") == 0 ? SIGKILL : 0);
    assert_int_equal(files_in("cache"), 0);
    if (strcmp(ending, "kill") != 0) /* it had not begun, so the heir has its kernel */
        AWAIT(waitpid(first_builder(), NULL, WNOHANG) > 0);
    if (deletes_cache)
        assert_int_equal(rmdir("cache"), 0);
    assert_int_equal(remove("gate"), 0);
    while (wait(NULL) > 0)
        continue;
    assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 0), 0);
    assert_int_equal(files_in("temporary"), 0);
}

static void assert_inherits(int count)
{
    assert_int_equal(files_in("cache"), count);
    reopen(.no_compile = true);
    for (int number = 0; number < count; number++)
        tiny_check(number);
}

TEST(exit_waits_for_neither_builder_nor_heir_even_after_a_fork)
{
    host_end("fork", false);
    assert_inherits(2);
}

TEST(a_killed_host_still_gets_what_was_begun)
{
    host_end("kill", false);
    assert_inherits(1);
}

TEST(a_cache_that_is_deleted_after_closing_stays_deleted)
{
    host_end("close", true);
    assert_int_equal(access("cache", F_OK), -1);
}

int main(int count, char **arguments)
{
    if (count == 3)
        return host_main(arguments[2]);
    const char *given = getenv("TMPDIR");
    snprintf(usual_temporaries, sizeof usual_temporaries, "%s", given ? given : "/tmp");
    const struct CMUnitTest tests[] = {
        ON_STAGE(a_started_program_is_built_elsewhere_and_the_host_sees_no_child),
        ON_STAGE(a_builder_needs_no_disk_cache_and_serves_again),
        ON_STAGE(what_is_built_here_is_saved_elsewhere),
        ON_STAGE(a_plan_of_many_kernels_is_shared_with_builders),
        ON_STAGE(a_builder_that_is_killed_or_gets_no_time_is_done_without),
        ON_STAGE(a_program_that_is_no_builder_is_given_up),
        ON_STAGE(exit_waits_for_neither_builder_nor_heir_even_after_a_fork),
        ON_STAGE(a_killed_host_still_gets_what_was_begun),
        ON_STAGE(a_cache_that_is_deleted_after_closing_stays_deleted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
