/* Writes a context's profile where LAZULI_PROFILE says, at lz_close or else at exit.
 *
 * No profile ever replaces another. In a folder each has a name of its own. A file's name goes to
 * the latest, and whatever had that name moves aside to a numbered one; a writer keeps its open
 * file through such a move, so processes need no lock. */
#include "runtime/profile/profiler.h"

#include "runtime/context/log.h"
#include "runtime/system/file_error.h"
#include "support/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_CONTEXTS = 256,
    MOST_TRIES = 1 << 20
};

/* ---- Names ---- */

static bool path_is_folder(const char *path)
{
    struct stat found;
    return stat(path, &found) == 0 && S_ISDIR(found.st_mode);
}

static int file_claim(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

/* Creates the first that is free of STEM.1SUFFIX, STEM.2SUFFIX and so on. */
static int numbered_claim(char name[PATH_MAX], const char *stem, size_t length, const char *suffix)
{
    int file = -1;
    errno = EEXIST;
    for (int number = 1; file < 0 && errno == EEXIST && number < MOST_TRIES; number++) {
        if (snprintf(name, PATH_MAX, "%.*s.%d%s", (int)length, stem, number, suffix) < PATH_MAX)
            file = file_claim(name);
        else
            errno = ENAMETOOLONG;
    }
    return file;
}

/* Another process may move it first, which is as good. */
static bool file_move_aside(const char *path)
{
    char name[PATH_MAX];
    const char *base = strrchr(path, '/') + 1, *dot = strrchr(base, '.');
    const char *suffix = dot && dot != base ? dot : "";
    int claimed = numbered_claim(name, path, strlen(path) - strlen(suffix), suffix);
    if (claimed < 0)
        return false;
    close(claimed);
    if (rename(path, name) == 0)
        return true;
    int cause = errno;
    unlink(name);
    errno = cause;
    return cause == ENOENT;
}

static int output_open(const profiler *self)
{
    char stem[PATH_MAX + 32], name[PATH_MAX];
    if (path_is_folder(self->path)) {
        (void)snprintf(stem, sizeof stem, "%s/lazuli-%ld", self->path, (long)self->process);
        return numbered_claim(name, stem, strlen(stem), ".json");
    }
    /* Such as a pipe, or the link /dev/stdout. */
    struct stat found;
    if (lstat(self->path, &found) == 0 && !S_ISREG(found.st_mode))
        return open(self->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    int file = file_claim(self->path);
    for (int tries = 0; file < 0 && errno == EEXIST && tries < MOST_TRIES; tries++)
        file = file_move_aside(self->path) ? file_claim(self->path) : -1;
    return file;
}

/* ---- Writing ---- */

/* An exit handler of the program's may close the context after ours has run: the fuller profile
 * then takes the place of the first. Returns 0, or the cause of a failure. */
static int output_write(runtime *cx)
{
    profiler *self = cx->profiler;
    bool again = self->file >= 0;
    if (again && ((fcntl(self->file, F_GETFL) & O_APPEND) || ftruncate(self->file, 0) != 0 ||
                  lseek(self->file, 0, SEEK_SET) != 0))
        return 0;
    lz_profile *profile = snapshot_take(cx);
    const char *json = profile ? lz_profile_json(profile) : NULL;
    if (json && !again)
        self->file = output_open(self);
    int cause = !json                                                                 ? ENOMEM
                : self->file >= 0 && descriptor_write(self->file, json, strlen(json)) ? 0
                                                                                      : errno;
    lz_profile_free(profile);
    return cause;
}

void output_finish(runtime *cx)
{
    profiler *self = cx->profiler;
    bool due = self->path && cx->graph.token != 0 && self->process == getpid();
    int cause = due ? output_write(cx) : 0;
    error *failure = cause != 0 ? error_of_file("write the profile to", self->path, cause) : NULL;
    if (failure)
        log_now(cx, LZ_LOG_WARNING, "%s", error_message(failure));
    error_release(failure);
    if (self->file >= 0)
        close(self->file);
    free(self->path);
}

/* ---- At exit ---- */

/* By their places in the registry. A closed context's token stays, and finds nothing. */
static _Atomic uint64_t watched_tokens[MOST_CONTEXTS];
static _Atomic pid_t watched_process;

/* The queues have been drained by now, as far as they can be. */
static void outputs_write_at_exit(void)
{
    for (size_t i = 0; i < MOST_CONTEXTS && watched_process == getpid(); i++) {
        graph *g = watched_tokens[i] != 0 ? graph_lock(watched_tokens[i]) : NULL;
        if (g) {
            output_write(runtime_of(g));
            graph_unlock(g);
        }
    }
}

void profiler_watch_exit(const runtime *cx)
{
    if (!cx->profiler || !cx->profiler->path)
        return;
    watched_tokens[cx->graph.token % MOST_CONTEXTS] = cx->graph.token;
    if (atomic_exchange(&watched_process, getpid()) == 0)
        (void)atexit(outputs_write_at_exit);
}

/* ---- At the start ---- */

/* A path that ends in a slash is a folder, and is made if it is missing. */
static bool path_is_writable(char *path)
{
    char *slash = strrchr(path, '/');
    if (slash[1] == '\0' && mkdir(path, 0777) != 0 && errno != EEXIST)
        return false;
    struct stat found;
    if (path_is_folder(path) || (lstat(path, &found) == 0 && !S_ISREG(found.st_mode)))
        return access(path, W_OK) == 0;
    char first = slash[1];
    slash[1] = '\0';
    bool writable = access(path, W_OK) == 0;
    slash[1] = first;
    return writable;
}

/* lz_close could report no failure, and the program may change its folder before then. */
error *output_prepare(runtime *cx)
{
    const char *given = cx->options.profile;
    char here[PATH_MAX];
    text path = {0};
    bool found = given[0] == '/' || getcwd(here, sizeof here);
    if (found && given[0] != '/')
        text_print(&path, "%s/", here);
    text_put(&path, given);
    if (found && !path.failed && path_is_writable(path.bytes)) {
        cx->profiler->path = path.bytes;
        return NULL;
    }
    error *failure = error_of_file("write a profile to", given, path.failed ? ENOMEM : errno);
    text_free(&path);
    return error_of_opening(failure);
}
