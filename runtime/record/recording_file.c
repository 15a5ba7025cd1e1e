/* Each visit opens the file, locks it, reads what others have added, and appends with one write.
 * The lock's holder may cut the end off, so nobody else may write meanwhile. On a file system
 * without locks, nothing is ever cut. */
#define _DEFAULT_SOURCE /* NOLINT: the C library's own name for flock and realpath */
#include "runtime/record/recording_file.h"

#include "jit/lang/recording.h"
#include "jit/lang/source.h"
#include "runtime/system/file_error.h"
#include "support/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define FORMAT_OPENING "lz.recording(format="

enum {
    LOCK_TRIES = 10000 /* a millisecond apart */
};

typedef struct visit {
    recording_file *file;
    const char *path;
    int descriptor;
    bool locked;
    size_t size;
    text addition;
    error *failure;
} visit;

static void visit_refuse(visit *v, lz_status status, const char *cause)
{
    if (!v->failure)
        v->failure = error_new(status, "cannot record to %s: %s", v->path, cause);
}

/* Takes the cause from errno. */
static bool visit_check(visit *v, bool succeeded)
{
    if (!succeeded && !v->failure)
        v->failure = error_of_file("record to", v->path, errno);
    return !v->failure;
}

static void visit_lock(visit *v)
{
    for (int tries = 0; tries < LOCK_TRIES; tries++) {
        v->locked = flock(v->descriptor, LOCK_EX | LOCK_NB) == 0;
        if (v->locked || (errno != EWOULDBLOCK && errno != EINTR))
            return;
        (void)nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    visit_refuse(v, LZ_ERROR_FILE,
                 "another process has kept it locked for ten seconds; resume or end that one");
}

/* ---- Reading what is there ---- */

static bool starts_with(const char *line, const char *start)
{
    return strncmp(line, start, strlen(start)) == 0;
}

static const char *line_after(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

static void format_check(visit *v, const char *line, size_t length)
{
    bool is_text = strlen(line) == length;
    line += utf8_mark_length(line, length);
    while (*(line += strspn(line, " \t\r\n")) == '#')
        line = line_after(line);
    if (!is_text || !starts_with(line, FORMAT_OPENING))
        visit_refuse(v, LZ_ERROR_FILE, "the file exists and is not a recording; name another");
    else if (strtol(line + strlen(FORMAT_OPENING), NULL, 10) != RECORDING_FORMAT)
        visit_refuse(v, LZ_ERROR_FILE, "it is a recording of another format; name another file");
}

/* Notes the ids, and returns the start of a last graph that lacks its end, or NULL. */
static const char *graphs_note(visit *v, const char *line)
{
    const char *unfinished = NULL;
    uint64_t id = 0;
    for (; *line && !v->failure; line = line_after(line)) {
        bool opens = starts_with(line, GRAPH_OPENING);
        if (unfinished && (opens || (starts_with(line, "evaluate(") && strchr(line, ')')))) {
            visit_check(v, hash_set_add(&v->file->ids, id));
            unfinished = NULL;
        }
        if (opens)
            id = strtoull(line + strlen(GRAPH_OPENING), NULL, 16);
        bool cut_short = strncmp(line, GRAPH_OPENING, strnlen(line, sizeof GRAPH_OPENING)) == 0;
        if (opens || (!unfinished && cut_short))
            unfinished = line;
    }
    return unfinished;
}

/* A writer died in the middle of this graph. As comments, it harms nothing and is not lost. */
static void graph_retire(visit *v, const char *torn)
{
    v->size -= strlen(torn);
    for (const char *line = torn; *line; line = line_after(line))
        text_print(&v->addition, "# %.*s\n", (int)strcspn(line, "\n"), line);
    errno = ENOMEM;
    visit_check(v, !v->addition.failed && ftruncate(v->descriptor, (off_t)v->size) == 0);
}

static bool bytes_read(visit *v, char *bytes, size_t from, size_t length)
{
    for (size_t done = 0; done < length && !v->failure;) {
        ssize_t got = pread(v->descriptor, bytes + done, length - done, (off_t)(from + done));
        if (got == 0)
            visit_refuse(v, LZ_ERROR_FILE, "something else is changing the file");
        if (visit_check(v, got >= 0 || errno == EINTR) && got > 0)
            done += (size_t)got;
    }
    return !v->failure;
}

static void news_read(visit *v)
{
    size_t from = v->file->known, length = v->size - from;
    char *news = calloc(length + 1, 1);
    if (visit_check(v, news != NULL) && news && bytes_read(v, news, from, length)) {
        if (from == 0)
            format_check(v, news, length);
        const char *torn = graphs_note(v, news);
        if (!v->failure && torn && v->locked)
            graph_retire(v, torn);
        else if (news[length - 1] != '\n')
            text_put(&v->addition, "\n");
        if (!v->failure && (!torn || v->locked))
            v->file->known = v->size;
    }
    free(news);
}

static void visit_begin(visit *v)
{
    recording_file *file = v->file;
    struct stat facts;
    v->descriptor = open(v->path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK, 0666);
    if (!visit_check(v, v->descriptor >= 0))
        return;
    visit_lock(v);
    if (!visit_check(v, fstat(v->descriptor, &facts) == 0))
        return;
    if (!S_ISREG(facts.st_mode))
        visit_refuse(v, LZ_ERROR_FILE, "it is not a regular file");
    if (facts.st_size > SOURCE_MAX_BYTES)
        visit_refuse(v, LZ_ERROR_FILE, "the file has over 64 MiB, and so is no recording");
    if (v->failure)
        return;
    v->size = (size_t)facts.st_size;
    if (facts.st_ino != file->inode || v->size < file->known) {
        hash_set_free(&file->ids);
        file->inode = facts.st_ino;
        file->known = 0;
    }
    if (v->size == 0)
        text_print(&v->addition, FORMAT_OPENING "%d)\n", RECORDING_FORMAT);
    else if (v->size > file->known)
        news_read(v);
}

/* ---- Adding to it ---- */

static void addition_write(visit *v)
{
    if (v->size + v->addition.length > SOURCE_MAX_BYTES)
        visit_refuse(v, LZ_ERROR_LIMIT,
                     "it would pass 64 MiB, the most that can be read back; record a shorter run");
    errno = ENOMEM;
    if (!visit_check(v, !v->addition.failed))
        return;
    if (!visit_check(v, descriptor_write(v->descriptor, v->addition.bytes, v->addition.length)) &&
        v->locked)
        visit_check(v, ftruncate(v->descriptor, (off_t)v->size) == 0);
}

static error *visit_finish(visit *v)
{
    if (!v->failure)
        addition_write(v);
    /* Closing is not enough if another thread has forked in the meantime. */
    if (v->locked)
        (void)flock(v->descriptor, LOCK_UN);
    if (v->descriptor >= 0)
        visit_check(v, close(v->descriptor) == 0);
    text_free(&v->addition);
    return v->failure;
}

error *recording_open(recording_file *file, const char *path)
{
    visit v = {.file = file, .path = path};
    visit_begin(&v);
    if (!v.failure) {
        file->needs_heading = file->ids.count > 0;
        file->path = realpath(path, NULL);
        visit_check(&v, file->path != NULL);
    }
    return visit_finish(&v);
}

error *recording_add(recording_file *file, uint64_t id, const text *graph_text)
{
    visit v = {.file = file, .path = file->path};
    visit_begin(&v);
    if (hash_set_has(&file->ids, id))
        return visit_finish(&v);
    /* Warming compares runs, so each has a heading of its own. */
    if (file->needs_heading && v.size > 0)
        text_print(&v.addition, "\n" FORMAT_OPENING "%d)\n", RECORDING_FORMAT);
    text_append(&v.addition, graph_text->bytes, graph_text->length);
    error *failure = visit_finish(&v);
    file->needs_heading &= failure != NULL;
    return failure;
}

void recording_close(recording_file *file)
{
    free(file->path);
    hash_set_free(&file->ids);
}
