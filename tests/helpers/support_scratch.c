#define _XOPEN_SOURCE 700

#include "tests/helpers/support_scratch.h"

#include "runtime/caching/precompile.h"
#include "runtime/caching/program.h"

#include <dirent.h>
#include <ftw.h>
#include <limits.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

char warnings[4096];
static char scratch[PATH_MAX];

int scratch_enter(void **state)
{
    (void)state;
    const char *base = getenv("TMPDIR");
    snprintf(scratch, sizeof scratch, "%s/lazuli-test-XXXXXX", base ? base : "/tmp");
    return mkdtemp(scratch) && chmod(scratch, 0755) == 0 ? chdir(scratch) : -1;
}

static int path_remove(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int scratch_leave(void **state)
{
    (void)state;
    lz_close(cx);
    return nftw(scratch, path_remove, 8, FTW_DEPTH | FTW_PHYS);
}

static void warning_keep(lz_log_level level, const char *message, void *unused)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    (void)unused;
    pthread_mutex_lock(&lock);
    size_t used = strlen(warnings);
    if (level == LZ_LOG_WARNING)
        snprintf(warnings + used, sizeof warnings - used, "%s\n", message);
    pthread_mutex_unlock(&lock);
}

void reopen_with(lz_options options)
{
    lz_close(cx);
    warnings[0] = '\0';
    options.cache_dir = options.cache_dir ? options.cache_dir : "cache";
    options.log = options.log ? options.log : warning_keep;
    cx = lz_open(&options);
    if (!cx)
        fail_msg("%s", lz_last_error());
    lz_enter(cx);
}

lz_array tiny(int number)
{
    lz_array x = ints(1, 2, 3);
    return number == 0 ? lz_add(x, 1) : number == 1 ? lz_mul(x, x) : lz_negative(x);
}

void tiny_check(int number)
{
    static const int32_t values[][3] = {{2, 3, 4}, {1, 4, 9}, {-1, -2, -3}};
    assert_ints(tiny(number), values[number], 3);
}

program *tiny_seek(call *c, int number)
{
    lz_array y = tiny(number);
    ready_plan *ready = call_begin_planning(c, NULL, "seek", 1, &y);
    plan_request_programs(c, ready, false);
    program *made = ready->made->steps.items[0].program;
    plan_release(ready);
    program_seek(c, made);
    return made;
}

int files_in(const char *path)
{
    int count = 0;
    DIR *folder = opendir(path);
    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count - 2;
}

int self_run(const char *part, const char *argument)
{
    char path[PATH_MAX];
    const char *const arguments[] = {realpath("/proc/self/exe", path), part, argument, NULL};
    pid_t child = 0;
    int status = -1;
    if (arguments[0] &&
        posix_spawn(&child, path, NULL, NULL, (char *const *)arguments, environ) == 0)
        waitpid(child, &status, 0);
    return status;
}
