/* Allocations, threads and files. The names with 64 are those that large-file support links to. */
#include "tests/faults/shim.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>

static bool call_fails(fault_kind kind, const char *function, int cause)
{
    int before = errno;
    bool fails = fault_strikes(kind, function);
    errno = fails ? cause : before;
    return fails;
}

/* ---- Memory ---- */

static void *memory_note(void *memory, const char *source)
{
    ledger_take(memory, source);
    return memory;
}

#define ALLOCATE(name, ...)                             \
    (call_fails(FAULT_ALLOCATION, #name, ENOMEM) ? NULL \
                                                 : memory_note(__real_##name(__VA_ARGS__), #name))

WRAP(void *, malloc, size_t size)
{
    return ALLOCATE(malloc, size);
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return ALLOCATE(calloc, count, size);
}

WRAP(void *, aligned_alloc, size_t alignment, size_t size)
{
    return ALLOCATE(aligned_alloc, alignment, size);
}

WRAP(char *, strdup, const char *text)
{
    return ALLOCATE(strdup, text);
}

WRAP(char *, strndup, const char *text, size_t most)
{
    return ALLOCATE(strndup, text, most);
}

/* A table of the whole process, which predates the ledger, may grow without leaking. */
WRAP(void *, realloc, void *memory, size_t size)
{
    if (call_fails(FAULT_ALLOCATION, "realloc", ENOMEM))
        return NULL;
    bool counted = !memory || ledger_give_back(memory);
    void *moved = __real_realloc(memory, size);
    return counted ? memory_note(moved, "realloc") : moved;
}

WRAP(int, posix_memalign, void **memory, size_t alignment, size_t size)
{
    if (fault_strikes(FAULT_ALLOCATION, "posix_memalign"))
        return ENOMEM;
    int cause = __real_posix_memalign(memory, alignment, size);
    ledger_take(cause == 0 ? *memory : NULL, "posix_memalign");
    return cause;
}

WRAP(void, free, void *memory)
{
    ledger_give_back(memory);
    __real_free(memory);
}

/* ---- Threads ---- */

static const char any_thread;

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
     void *argument)
{
    int cause = fault_strikes(FAULT_THREAD, "pthread_create")
                    ? EAGAIN
                    : __real_pthread_create(thread, attributes, run, argument);
    ledger_take(cause == 0 ? &any_thread : NULL, "pthread_create");
    return cause;
}

WRAP(int, pthread_join, pthread_t thread, void **result)
{
    ledger_give_back(&any_thread);
    return __real_pthread_join(thread, result);
}

/* ---- Files ---- */

#define FILE_FAILS(name) call_fails(FAULT_FILE, #name, EIO)

/* FILE_CALL(type, name, its value on failure, (arguments), parameters...) */
#define FILE_CALL(type, name, failure, arguments, ...)               \
    WRAP(type, name, __VA_ARGS__)                                    \
    {                                                                \
        return FILE_FAILS(name) ? failure : __real_##name arguments; \
    }

/* clang-format off */
FILE_CALL(int, access, -1, (path, mode), const char *path, int mode)
FILE_CALL(int, faccessat, -1, (at, path, mode, flags), int at, const char *path, int mode, int flags)
FILE_CALL(int, fchmod, -1, (file, mode), int file, mode_t mode)
FILE_CALL(FILE *, fdopen, NULL, (file, mode), int file, const char *mode)
FILE_CALL(DIR *, fdopendir, NULL, (file), int file)
FILE_CALL(int, fflush, EOF, (stream), FILE *stream)
FILE_CALL(int, flock, -1, (file, operation), int file, int operation)
FILE_CALL(FILE *, fopen64, NULL, (path, mode), const char *path, const char *mode)
FILE_CALL(size_t, fread, 0, (to, size, count, stream), void *to, size_t size, size_t count, FILE *stream)
FILE_CALL(int, fstat64, -1, (file, facts), int file, struct stat *facts)
FILE_CALL(int, fstatat64, -1, (at, path, facts, flags), int at, const char *path, struct stat *facts, int flags)
FILE_CALL(int, fsync, -1, (file), int file)
FILE_CALL(int, ftruncate64, -1, (file, size), int file, off_t size)
FILE_CALL(size_t, fwrite, 0, (from, size, count, stream), const void *from, size_t size, size_t count, FILE *stream)
FILE_CALL(char *, getcwd, NULL, (path, size), char *path, size_t size)
FILE_CALL(off_t, lseek64, -1, (file, offset, whence), int file, off_t offset, int whence)
FILE_CALL(int, lstat64, -1, (path, facts), const char *path, struct stat *facts)
FILE_CALL(int, mkdir, -1, (path, mode), const char *path, mode_t mode)
FILE_CALL(ssize_t, pread64, -1, (file, to, size, offset), int file, void *to, size_t size, off_t offset)
FILE_CALL(ssize_t, read, -1, (file, to, size), int file, void *to, size_t size)
FILE_CALL(struct dirent *, readdir64, NULL, (folder), DIR *folder)
FILE_CALL(int, rename, -1, (from, to), const char *from, const char *to)
FILE_CALL(int, renameat, -1, (at, from, to_at, to), int at, const char *from, int to_at, const char *to)
FILE_CALL(int, stat64, -1, (path, facts), const char *path, struct stat *facts)
FILE_CALL(int, unlink, -1, (path), const char *path)
FILE_CALL(int, unlinkat, -1, (at, path, flags), int at, const char *path, int flags)
FILE_CALL(int, utimensat, -1, (at, path, times, flags), int at, const char *path, const struct timespec *times, int flags)
/* clang-format on */

/* Half arrives first, as when a disk fills up. */
WRAP(ssize_t, write, int file, const void *from, size_t size)
{
    static _Thread_local bool is_second_half;
    if (FILE_FAILS(write))
        return -1;
    is_second_half = !is_second_half && size > 1;
    return __real_write(file, from, is_second_half ? size / 2 : size);
}

WRAP(char *, realpath, const char *path, char *resolved)
{
    if (FILE_FAILS(realpath))
        return NULL;
    return resolved ? __real_realpath(path, resolved) : ALLOCATE(realpath, path, NULL);
}

#define MODE_AFTER(flags)                                     \
    va_list rest;                                             \
    va_start(rest, flags);                                    \
    mode_t mode = (flags)&O_CREAT ? va_arg(rest, mode_t) : 0; \
    va_end(rest)

WRAP(int, open64, const char *path, int flags, ...)
{
    MODE_AFTER(flags);
    return FILE_FAILS(open64) ? -1 : __real_open64(path, flags, mode);
}

WRAP(int, openat64, int at, const char *path, int flags, ...)
{
    MODE_AFTER(flags);
    return FILE_FAILS(openat64) ? -1 : __real_openat64(at, path, flags, mode);
}

/* The descriptor is gone even when closing fails. */
#define CLOSING_CALL(name, type)                                   \
    WRAP(int, name, type file)                                     \
    {                                                              \
        int result = __real_##name(file);                          \
        if (result != 0 && errno == EBADF)                         \
            finding_note("%s of something that is closed", #name); \
        return FILE_FAILS(name) ? -1 : result;                     \
    }

CLOSING_CALL(close, int)
CLOSING_CALL(closedir, DIR *)
CLOSING_CALL(fclose, FILE *)
