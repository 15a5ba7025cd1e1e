/* A task is a short use of Lazuli whose every status and value is checked. main.c runs it over and
 * over, with each of its calls to the system failing in turn. */
#ifndef TESTS_FAULTS_TASK_H
#define TESTS_FAULTS_TASK_H

#include "lazuli.h"
#include "tests/faults/shim.h"

typedef struct task {
    const char *name;
    /* In a scope of `cx`, and in a folder of its own. It must bear running twice in a row. */
    void (*run)(void);
    lz_options options;    /* without a cache_dir, it has no disk cache */
    void (*prepare)(void); /* NULL, or what to do first, on another context and without faults */
    lz_status also; /* a status that a fault may cause here, besides the usual for its kind */
    /* For a library that has contexts of its own, these take the place of `cx`. */
    bool (*open)(void);
    void (*close)(void);
} task;

/* Each list ends with a task that has no name. */
extern const task graph_tasks[], memory_tasks[], storage_tasks[], library_tasks[];

extern lz_context *cx;

/* The working directory. A context that cannot resolve a relative path goes without a cache. */
#define HERE "/proc/self/cwd/"

/* The repository, which is not the working directory. */
extern char root[];

/* Whether a call has failed, and the system has not recovered since. */
bool fault_is_on(void);

/* Whether the status is LZ_OK. Another is a finding, unless the fault explains it. */
bool status_passes(lz_status status, int line);
#define passes(status) status_passes(status, __LINE__)

/* The same for a function that fails by returning NULL. */
#define exists(pointer) ((pointer) ? true : (passes(lz_last_status()), false))

/* A condition that no fault excuses. */
#define require(condition) \
    ((condition) ? (void)0 : finding_note("line %d: not so: %s", __LINE__, #condition))

/* Reads an int32 array, and compares it. If only the reading fails, it is read again once the fault
 * is over. */
bool array_holds(lz_array array, const int32_t *want, size_t count, int line);
#define holds(array, ...) \
    array_holds(array, LZ_LIST_(int32_t, __VA_ARGS__), LZ_COUNT_(__VA_ARGS__), __LINE__)

#define ints(...) \
    lz_from_host(cx, LZ_INT32, LZ_SHAPE(LZ_COUNT_(__VA_ARGS__)), LZ_LIST_(int32_t, __VA_ARGS__))

#endif
