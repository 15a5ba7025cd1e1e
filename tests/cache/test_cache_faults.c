/* Right results while the cache's disk fills, its writers die and its entries rot. The library's
 * system calls are wrapped at link time; the driver's are not. */
#include "tests/helpers/support_scratch.h"

#include "cache/bundle.h"
#include "cache/store.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* ---- The disk ---- */

static int calls_to_live = -1; /* then the process is killed */
static _Atomic long bytes_free = -1;

static void call_count(void)
{
    if (calls_to_live >= 0 && calls_to_live-- == 0)
        raise(SIGKILL);
}

#define COUNTED(name, parameters, arguments) \
    int __real_##name parameters;            \
    int __wrap_##name parameters             \
    {                                        \
        call_count();                        \
        return __real_##name arguments;      \
    }
COUNTED(close, (int file), (file))
COUNTED(fsync, (int file), (file))
COUNTED(mkdir, (const char *path, mode_t mode), (path, mode))
COUNTED(unlinkat, (int folder, const char *name, int flags), (folder, name, flags))
COUNTED(renameat, (int from, const char *old, int to, const char *name), (from, old, to, name))

ssize_t __real_write(int file, const void *bytes, size_t size);
ssize_t __wrap_write(int file, const void *bytes, size_t size)
{
    call_count();
    if (calls_to_live >= 0 && size > 50)
        size = 50;
    if (bytes_free == 0) {
        errno = ENOSPC;
        return -1;
    }
    if (bytes_free > 0) {
        size = size < (size_t)bytes_free ? size : (size_t)bytes_free;
        bytes_free -= (long)size;
    }
    return __real_write(file, bytes, size);
}

/* ---- Killed writers ---- */

static void blob_write(const char *key, const char *value)
{
    reopen(.device = "none", .cache_max = 400);
    assert_ok(lz_blob_save(cx, LZ_BLOB_PORTABLE, "test", key, 1, value, strlen(value) + 1));
}

/* The first letter of the value, or 0 for none. */
static char blob_read(const char *key)
{
    size_t size = 0;
    reopen(.device = "none");
    char *value = lz_blob_load(cx, LZ_BLOB_PORTABLE, "test", key, 1, &size), first = '\0';
    if (value) {
        first = value[0];
        assert_string_equal(value, first == 'o' ? "old" : "new");
    }
    free(value);
    assert_string_equal(warnings, "");
    return first;
}

static bool survives(int calls, void (*write_all)(void))
{
    int status = 0;
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        calls_to_live = calls;
        write_all();
        _exit(0);
    }
    waitpid(child, &status, 0);
    assert_true(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
    return status == 0;
}

/* Replaces an entry, adds one, and adds another that evicts. */
static void blobs_write(void)
{
    blob_write("a", "new");
    blob_write("b", "new");
    blob_write("c", "new");
}

TEST(a_writer_killed_at_any_point_leaves_whole_entries)
{
    int calls = 0, leftovers = 0;
    for (bool finished = false; !finished; calls++) {
        blob_write("a", "old");
        finished = survives(calls, blobs_write);
        int whole = !!blob_read("a") + !!blob_read("b") + !!blob_read("c");
        assert_in_range(whole, finished ? 2 : 1, finished ? 2 : 3);
        leftovers += files_in("cache") - whole;
        blob_write("b", "old");
        assert_int_equal(blob_read("b"), 'o');
        assert_ok(lz_cache_prune(cx, 0));
        assert_int_equal(files_in("cache"), 0);
    }
    assert_true(calls > 20 && leftovers > 10);
}

static lz_status bundle_update_with(const char *name)
{
    lz_bundle *bundle = lz_bundle_new();
    cache_entry *recipe = entry_create(&(entry_fields){.name = name});
    assert_true(bundle_put(bundle, recipe));
    lz_status status = lz_bundle_update(bundle, "app.lzb");
    entry_release(recipe);
    lz_bundle_free(bundle);
    return status;
}

static size_t kernels_bundled(void)
{
    lz_bundle *bundle = lz_bundle_load("app.lzb");
    size_t count = lz_bundle_count(bundle);
    lz_bundle_free(bundle);
    return count;
}

static void bundle_extend(void)
{
    assert_ok(bundle_update_with("second"));
}

TEST(a_bundle_outlives_a_killed_writer_and_a_full_disk)
{
    assert_ok(bundle_update_with("first"));
    bytes_free = 100;
    lz_status status = bundle_update_with("second");
    bytes_free = -1;
    assert_fails(status, LZ_ERROR_FILE, "app.lzb: No space left");
    assert_int_equal(files_in("."), 1);
    assert_int_equal(kernels_bundled(), 1);
    for (int calls = 0; !survives(calls, bundle_extend); calls++)
        assert_in_range(kernels_bundled(), 1, 2);
    assert_int_equal(kernels_bundled(), 2);
}

/* ---- With a device ---- */

TEST(a_full_disk_costs_only_the_entry)
{
    for (long room = 0; room <= 1000; room += 1000) {
        reopen();
        bytes_free = room;
        tiny_check(0);
        lz_close(cx);
        bytes_free = -1;
        assert_non_null(strstr(warnings, "No space left"));
        assert_int_equal(files_in("cache"), 0);
    }
}

static bool path_take(const lz_cache_entry *entry, void *path)
{
    sprintf(path, "cache/%s.lzk", entry->key);
    return false;
}

static void bit_flip(const char *path, off_t at)
{
    unsigned char byte = 0;
    int file = open(path, O_RDWR);
    assert_int_equal(pread(file, &byte, 1, at), 1);
    byte ^= (unsigned char)(1U << at % 8);
    assert_int_equal(pwrite(file, &byte, 1, at), 1);
    close(file);
}

static void assert_entry_is_refused(void)
{
    assert_fails(lz_eval(tiny(0)), LZ_ERROR_FORBIDDEN, "is damaged");
}

/* The driver would abort on some of these. test_cache_formats.c tries every bit of a
 * smaller entry. */
TEST(no_damaged_entry_reaches_the_driver)
{
    char path[64];
    struct stat status;
    reopen();
    tiny_check(0);
    assert_ok(lz_cache_visit(cx, path_take, path));
    assert_int_equal(stat(path, &status), 0);
    reopen(.no_compile = true);
    for (off_t at = 0, step = status.st_size / 200 | 1; at < status.st_size; at += step) {
        bit_flip(path, at);
        assert_entry_is_refused();
        bit_flip(path, at);
    }
    for (off_t size = status.st_size - 1; size >= 0; size -= size / 16 + 1) {
        assert_int_equal(truncate(path, size), 0);
        assert_entry_is_refused();
    }
    reopen();
    tiny_check(0);
    assert_made(1, 0);
    assert_non_null(strstr(warnings, "cut short"));
    reopen(.no_compile = true);
    tiny_check(0);
}

static bool file_spoil(const stored_file *file, void *cache)
{
    static const char junk[64] = "This is no program.";
    entry_fields is = file->contents->is;
    is.binary = junk;
    is.binary_size = sizeof junk;
    cache_entry *e = entry_create(&is);
    assert_true(store_save(cache, e));
    entry_release(e);
    return false;
}

TEST(a_binary_that_the_driver_refuses_is_replaced)
{
    reopen();
    tiny_check(0);
    reopen(.no_compile = true);
    store *cache = store_open("cache", UINT32_MAX);
    assert_true(store_visit(cache, file_spoil, cache));
    store_close(cache);
    assert_fails(lz_eval(tiny(0)), LZ_ERROR_FORBIDDEN, "the driver refused its stored binary");
    reopen();
    tiny_check(0);
    reopen(.no_compile = true);
    tiny_check(0);
}

TEST(a_read_only_folder_serves_and_is_left_as_it_is)
{
    reopen();
    tiny_check(0);
    reopen();
    assert_int_equal(chmod("cache", 0555), 0);
    /* Permissions do not bind root, so there the disk takes their part. */
    bytes_free = geteuid() == 0 ? 0 : -1;
    tiny_check(0);
    tiny_check(1);
    assert_made(1, 1);
    lz_close(cx);
    bytes_free = -1;
    assert_int_equal(chmod("cache", 0700), 0);
    assert_non_null(strstr(warnings, "cannot write"));
    assert_int_equal(files_in("cache"), 1);
}

TEST(a_folder_that_others_can_write_is_refused_with_the_reason)
{
    const char *reason = "other users can write it";
    reopen();
    tiny_check(0);
    reopen();
    assert_ok(lz_cache_check(cx, true));
    assert_int_equal(chmod("cache", 0777), 0);
    reopen(.no_compile = true);
    assert_non_null(strstr(warnings, reason));
    assert_fails(lz_cache_check(cx, false), LZ_ERROR_FORBIDDEN, reason);
    assert_fails(lz_cache_prune(cx, 0), LZ_ERROR_FORBIDDEN, reason);
    assert_fails(lz_eval(tiny(0)), LZ_ERROR_FORBIDDEN, reason);
    assert_int_equal(files_in("cache"), 1);
}

TEST(without_a_disk_cache_the_folder_is_neither_read_nor_written)
{
    reopen();
    tiny_check(0);
    reopen(.no_disk_cache = true);
    tiny_check(0);
    tiny_check(1);
    assert_made(2, 0);
    assert_string_equal(lz_cache_dir(cx), "");
    assert_ok(lz_cache_prune(cx, 0));
    assert_fails(lz_cache_check(cx, true), LZ_ERROR_FILE, "turned off");
    lz_close(cx);
    assert_int_equal(files_in("cache"), 1);
}

int main(void)
{
    /* Those that fork come before any driver is started. */
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_writer_killed_at_any_point_leaves_whole_entries),
        IN_SCRATCH(a_bundle_outlives_a_killed_writer_and_a_full_disk),
        IN_SCRATCH(a_full_disk_costs_only_the_entry),
        IN_SCRATCH(no_damaged_entry_reaches_the_driver),
        IN_SCRATCH(a_binary_that_the_driver_refuses_is_replaced),
        IN_SCRATCH(a_read_only_folder_serves_and_is_left_as_it_is),
        IN_SCRATCH(a_folder_that_others_can_write_is_refused_with_the_reason),
        IN_SCRATCH(without_a_disk_cache_the_folder_is_neither_read_nor_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
