#define _GNU_SOURCE /* dladdr, secure_getenv */
#include "jit/clang/library.h"

#include "jit/base/list.h"
#include "support/driver_call.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    NEWEST_VERSION = 32,
    OLDEST_VERSION = 11
};

static libclang opened;
static char complaint[1024]; /* about the best one that was found, if none works */

void clang_string_move(const libclang *clang, clang_string string, text *out)
{
    const char *bytes = clang->string_bytes(string);
    text_put(out, bytes ? bytes : "");
    clang->string_free(string);
}

const char *cursor_name(const libclang *clang, clang_cursor cursor, text *out)
{
    text_clear(out);
    clang_string_move(clang, clang->spelling(cursor), out);
    return text_string(out);
}

typedef struct countdown {
    int left;
    clang_cursor found;
} countdown;

static enum visit_result expression_note(clang_cursor cursor, clang_cursor parent, void *data)
{
    (void)parent;
    countdown *search = data;
    if (cursor.kind < CURSOR_IMPLICIT || cursor.kind >= CURSOR_FIRST_STATEMENT)
        return VISIT_NEXT;
    search->found = cursor;
    return search->left-- > 0 ? VISIT_NEXT : VISIT_STOP;
}

clang_cursor cursor_expression(const libclang *clang, clang_cursor parent, int number)
{
    countdown search = {number, {0}};
    if (parent.kind != 0)
        clang->visit(parent, expression_note, &search);
    return search.found;
}

/* ---- clang's own headers ---- */

static bool headers_try(libclang *clang, const char *first, const char *middle, const char *last)
{
    static const char *const needed[] = {"opencl-c-base.h", "stddef.h"};
    char path[sizeof clang->headers + 32];
    int length =
        snprintf(clang->headers, sizeof clang->headers, "%s%s%s/include", first, middle, last);
    bool found = length > 0 && (size_t)length < sizeof clang->headers;
    for (size_t i = 0; found && i < COUNT_OF(needed); i++) {
        (void)snprintf(path, sizeof path, "%s/%s", clang->headers, needed[i]);
        found = access(path, R_OK) == 0;
    }
    return found;
}

/* libclang looks beside itself, which is not where Debian puts them. The folder is named by the
 * whole version up to clang 15, and by its first number since. */
static bool headers_find(libclang *clang, void *symbol, const char *whole, const char *major)
{
    const char *given = secure_getenv("LAZULI_CLANG_RESOURCE_DIR");
    if (given && *given)
        return headers_try(clang, given, "", "");
    Dl_info about;
    char *beside = dladdr(symbol, &about) ? realpath(about.dli_fname, NULL) : NULL;
    if (beside)
        *strrchr(beside, '/') = '\0';
    char debian[48];
    (void)snprintf(debian, sizeof debian, "/usr/lib/llvm-%s/lib", major);
    const char *folders[] = {beside, debian, "/usr/lib", "/usr/lib64", "/usr/local/lib"};
    bool found = false;
    for (size_t i = beside ? 0 : 1; !found && i < COUNT_OF(folders); i++)
        found = headers_try(clang, folders[i], "/clang/", whole) ||
                headers_try(clang, folders[i], "/clang/", major);
    free(beside);
    return found;
}

static bool headers_check(libclang *clang, void *handle, const char *name)
{
    char whole[24] = "", major[24] = "";
    clang_string version = clang->version();
    const char *number = strstr(clang->string_bytes(version), "version ");
    if (number && sscanf(number, "version %23[0-9.]", whole) == 1)
        memcpy(major, whole, strcspn(whole, "."));
    clang->string_free(version);
    if (headers_find(clang, dlsym(handle, "clang_createIndex"), whole, major))
        return true;
    if (!complaint[0])
        (void)snprintf(
            complaint, sizeof complaint,
            "%s was found, but not clang's include/opencl-c-base.h and stddef.h: install "
            "libclang-common-%s-dev (Debian, Ubuntu) or clang, or set "
            "LAZULI_CLANG_RESOURCE_DIR to what `clang -print-resource-dir` prints",
            name, major);
    return false;
}

/* ---- The library ---- */

/* One that turns out unfit stays loaded, since LLVM does not survive dlclose. */
static bool library_try(const char *name)
{
#define CLANG_ROW(field, symbol, ...) {#symbol, offsetof(libclang, field)},
    static const struct {
        char symbol[40];
        size_t offset;
    } rows[] = {CLANG_FUNCTIONS(CLANG_ROW)};
#undef CLANG_ROW
    void *handle = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; handle && i < COUNT_OF(rows); i++) {
        char symbol[48];
        (void)snprintf(symbol, sizeof symbol, "clang_%.40s", rows[i].symbol);
        void *address = dlsym(handle, symbol);
        if (!address)
            return false;
        memcpy((char *)&opened + rows[i].offset, &address, sizeof address);
    }
    if (!handle || !headers_check(&opened, handle, name))
        return false;
    /* Making an index turns on crash recovery, whose signal handlers this takes away again. */
    opened.index = opened.index_create(0, 0);
    opened.crash_recovery_toggle(0);
    return opened.index != NULL;
}

static bool libraries_try(void)
{
    /* Debian's names, then those of Fedora, Arch and LLVM itself. */
    static const char *const names[][2] = {
        {"libclang-", ".so.1"}, {"libclang.so.", ""}, {"libclang.so.", ".1"}};
    for (int version = NEWEST_VERSION; version >= OLDEST_VERSION; version--) {
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            char name[32];
            (void)snprintf(name, sizeof name, "%s%d%s", names[i][0], version, names[i][1]);
            if (library_try(name))
                return true;
        }
    }
    return library_try("libclang.so.1") || library_try("libclang.so");
}

static void library_find(void *unused)
{
    (void)unused;
    const char *given = secure_getenv("LAZULI_LIBCLANG");
    bool named = given && *given;
    if ((named ? library_try(given) : libraries_try()) || complaint[0])
        return;
    const char *reason = named ? dlerror() : NULL; /* NOLINT(concurrency-mt-unsafe) */
    (void)snprintf(complaint, sizeof complaint,
                   "this needs libclang, which %s%s%s: install libclang-dev (Debian, Ubuntu), "
                   "clang-libs (Fedora) or clang (Arch), or set LAZULI_LIBCLANG to its path",
                   named ? "LAZULI_LIBCLANG does not lead to (" : "was not found",
                   reason ? reason : "", named ? ")" : "");
}

static void library_start(void)
{
    driver_call(library_find, NULL);
}

const libclang *libclang_open(reporter *report)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, library_start);
    if (opened.index)
        return &opened;
    report_at(report, LZ_ERROR_UNSUPPORTED, (place){0}, "%s", complaint);
    return NULL;
}
