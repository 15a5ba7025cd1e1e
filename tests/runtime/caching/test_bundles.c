/* Bundles and blobs, and what a miss says on a context that may not compile. */
#define _XOPEN_SOURCE 700

#include "tests/helpers/support_scratch.h"

#include "cache/bundle.h"
#include "lazuli/warm.h"
#include "runtime/caching/compile.h"

#include <ftw.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static lz_bundle *warmed; /* the first tiny kernel, built once for all the tests */

static runtime *insides(void)
{
    graph *g = graph_lock(token_of(cx));
    graph_unlock(g);
    return runtime_of(g);
}

static int warmed_make(void **state)
{
    (void)state;
    reopen(.no_disk_cache = true);
    warmed = lz_bundle_new();
    assert_ok(lz_bundle_add_arrays(warmed, tiny(0)));
    assert_ok(lz_bundle_fill(warmed, cx));
    assert_made(1, 0);
    assert_int_equal(lz_counter_value(cx, LZ_KERNEL_LAUNCHES), 0);
    return 0;
}

static int warmed_free(void **state)
{
    (void)state;
    lz_bundle_free(warmed);
    return 0;
}

static const entry_fields *warmed_fields(void)
{
    return &warmed->binaries.items[0]->is;
}

static lz_bundle *bundle_of(const entry_fields *is)
{
    lz_bundle *bundle = lz_bundle_new();
    cache_entry *e = entry_create(is);
    assert_true(bundle_put(bundle, e));
    entry_release(e);
    return bundle;
}

static bool entry_count(const lz_cache_entry *entry, void *count)
{
    assert_string_equal(entry->damage, "");
    ++*(int *)count;
    return true;
}

static int entries_in(const lz_bundle *bundle)
{
    int count = 0;
    assert_ok(lz_bundle_visit(bundle, entry_count, &count));
    return count;
}

/* ---- Using bundles ---- */

TEST(a_bundle_serves_from_a_file_or_from_memory)
{
    lz_bundle *empty = lz_bundle_new();
    assert_ok(lz_bundle_save(empty, "empty.lzb"));
    lz_bundle_free(empty);
    assert_ok(lz_bundle_save(warmed, "made.lzb"));
    assert_int_equal(rename("made.lzb", "moved.lzb"), 0);
    reopen(.bundles = "empty.lzb::moved.lzb:", .no_compile = true);
    assert_holds(lz_add(ints(7, 8, 9, 10, 11), -7), 0, 1, 2, 3, 4);
    assert_made(0, 1);

    size_t size = 0;
    const void *bytes = lz_bundle_bytes(warmed, &size);
    assert_ptr_equal(lz_bundle_bytes(warmed, &size), bytes);
    lz_bundle *copy = lz_bundle_from_memory(bytes, size);
    reopen(.no_compile = true);
    assert_fails(lz_eval(tiny(0)), LZ_ERROR_FORBIDDEN, "unknown graph");
    assert_ok(lz_use_bundle(cx, copy));
    lz_bundle_free(copy);
    tiny_check(0);
    lz_close(cx);
    assert_int_equal(files_in("."), 2);
}

static void assert_unusable(const char *path, const char *why)
{
    assert_null(lz_bundle_load(path));
    assert_fails(lz_last_status(), LZ_ERROR_FILE, why);
    assert_null(lz_open(&(lz_options){sizeof(lz_options), .device = "none", .bundles = path}));
    assert_fails(lz_last_status(), LZ_ERROR_FILE, why);
    assert_non_null(strstr(lz_last_error(), path));
}

TEST(a_missing_or_damaged_bundle_is_an_error)
{
    assert_unusable("absent.lzb", "No such file");
    assert_int_equal(mkfifo("pipe.lzb", 0600), 0);
    assert_unusable("pipe.lzb", "not a file");
    assert_fails(lz_bundle_save(warmed, "pipe.lzb"), LZ_ERROR_FILE, "not a file");
    assert_fails(lz_bundle_save(warmed, "no/such.lzb"), LZ_ERROR_FILE, "No such file");
    assert_ok(lz_bundle_save(warmed, "cut.lzb"));
    assert_int_equal(truncate("cut.lzb", 500), 0);
    assert_unusable("cut.lzb", "damaged");
    assert_int_equal(truncate("cut.lzb", 4), 0);
    assert_fails(lz_bundle_update(warmed, "cut.lzb"), LZ_ERROR_FILE, "not a Lazuli bundle");
    assert_unusable("cut.lzb", "not a Lazuli bundle");

    assert_null(lz_bundle_load_at("app.c:7", NULL));
    assert_string_equal(lz_last_error(), "app.c:7: bundle_load: the path is NULL");
    assert_null(lz_bundle_from_memory(NULL, 1));
    reopen(.device = "none");
    assert_fails(lz_use_bundle(cx, NULL), LZ_ERROR_ARGUMENT, "NULL");
    assert_fails(lz_bundle_add_arrays(NULL, lz_zeros(cx, LZ_INT8, LZ_SHAPE(2))), LZ_ERROR_ARGUMENT,
                 "NULL");
    assert_fails(lz_bundle_build(warmed, cx, 1), LZ_ERROR_INDEX, "no kernel 1");
    assert_fails(lz_cache_remove(cx, "../notes"), LZ_ERROR_ARGUMENT, "32 hexadecimal");
}

TEST(a_file_gathers_the_binaries_of_several_devices)
{
    entry_fields is = *warmed_fields();
    is.device = "Another device";
    lz_bundle *other = bundle_of(&is);
    is.source = "asm(\"bar.sync 0;\");";
    is.source_size = strlen(is.source);
    is.target = "another kind";
    lz_bundle *foreign = bundle_of(&is);
    assert_ok(lz_bundle_merge(other, foreign));
    assert_ok(lz_bundle_update(other, "app.lzb"));
    assert_int_equal(symlink("app.lzb", "link.lzb"), 0);
    assert_ok(lz_bundle_update(warmed, "link.lzb"));
    assert_ok(lz_bundle_update(warmed, "app.lzb"));

    lz_bundle *all = lz_bundle_load("app.lzb");
    assert_int_equal(lz_bundle_count(all), 2);
    assert_int_equal(entries_in(all), 3);
    reopen(.no_compile = true);
    assert_true(lz_bundle_suits(all, cx, 0) && !lz_bundle_suits(all, cx, 1));
    assert_fails(lz_bundle_build(all, cx, 1), LZ_ERROR_UNSUPPORTED, "another kind of device");
    assert_false(lz_bundle_is_cached(all, cx, 0));
    assert_ok(lz_cache_import(cx, all));
    assert_true(lz_bundle_is_cached(all, cx, 0));
    tiny_check(0);
    lz_bundle_free(all);
    lz_bundle_free(foreign);
    lz_bundle_free(other);
}

TEST(a_device_stays_of_its_kind_when_its_driver_refuses_large_groups)
{
    reopen(.device = "none", .kernel_form = "gpu");
    insides()->device.limits.inline_ptx = insides()->graph.limits.inline_ptx = true;
    lz_bundle *earlier = lz_bundle_new();
    assert_ok(lz_bundle_add_arrays(earlier, lz_add(lz_placeholder(cx, LZ_INT32, LZ_SHAPE(5)), 1)));
    insides()->graph.limits.inline_ptx = false;
    assert_true(lz_bundle_suits(earlier, cx, 0));
    lz_bundle_free(earlier);
}

TEST(what_a_context_has_used_can_be_passed_on)
{
    reopen(.no_disk_cache = true);
    assert_ok(lz_use_bundle(cx, warmed));
    tiny_check(0);
    tiny_check(1);
    assert_ok(lz_blob_save(cx, LZ_BLOB_DEVICE, "plan", "k", 1, "value", 6));
    lz_bundle *used = lz_bundle_new();
    assert_ok(lz_bundle_add_used(used, cx));
    assert_made(1, 1);
    assert_int_equal(entries_in(used), 3);
    assert_ok(lz_bundle_save(used, "used.lzb"));
    lz_bundle_free(used);

    size_t size = 0;
    reopen(.bundles = "used.lzb", .no_compile = true);
    tiny_check(0);
    tiny_check(1);
    char *value = lz_blob_load(cx, LZ_BLOB_DEVICE, "plan", "k", 1, &size);
    assert_string_equal(value, "value");
    free(value);
    assert_made(0, 3);
}

/* ---- Misses ---- */

static void assert_miss_says(const entry_fields *stored, const char *words)
{
    lz_bundle *bundle = bundle_of(stored);
    reopen(.no_compile = true);
    assert_ok(lz_use_bundle(cx, bundle));
    lz_bundle_free(bundle);
    assert_fails(lz_eval(tiny(0)), LZ_ERROR_FORBIDDEN, words);
}

enum {
    WRITERS = 4,
    UPDATES = 8
};

static void *kernels_contribute(void *first)
{
    for (int i = 0; i < UPDATES; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "k%d", *(int *)first + i);
        lz_bundle *one = lz_bundle_new();
        cache_entry *e = entry_create(&(entry_fields){.name = name});
        if (bundle_put(one, e))
            lz_bundle_update(one, "shared.lzb");
        entry_release(e);
        lz_bundle_free(one);
    }
    return NULL;
}

TEST(updates_at_once_lose_no_kernel)
{
    pthread_t writers[WRITERS];
    int firsts[WRITERS];
    for (int i = 0; i < WRITERS; i++) {
        firsts[i] = i * UPDATES;
        assert_int_equal(pthread_create(&writers[i], NULL, kernels_contribute, &firsts[i]), 0);
    }
    for (int i = 0; i < WRITERS; i++)
        pthread_join(writers[i], NULL);
    lz_bundle *all = lz_bundle_load("shared.lzb");
    assert_int_equal(lz_bundle_count(all), WRITERS * UPDATES);
    assert_int_equal(files_in("."), 1);
    lz_bundle_free(all);
}

TEST(a_bundles_path_may_have_colons)
{
    assert_int_equal(mkdir("run", 0700) | mkdir("run:12:30", 0700), 0);
    assert_ok(lz_bundle_save(warmed, "run:12:30/a:b.lzb"));
    reopen(.bundles = "run:12:30/a:b.lzb", .no_compile = true);
    tiny_check(0);
    reopen(.bundles = "run:12:30/a:b.lzb:run:12:30/a:b.lzb", .no_compile = true);
    tiny_check(0);
}

#define assert_miss_with(field, value, words) \
    do {                                      \
        entry_fields stored = is;             \
        stored.field = value;                 \
        assert_miss_says(&stored, words);     \
    } while (0)

TEST(a_miss_names_the_part_of_the_key_that_differs)
{
    entry_fields is = *warmed_fields();
    assert_miss_with(device, "Abacus", "stored, but the device differs (stored: \"Abacus\"");
    assert_miss_with(driver, "0.1", "stored, but the driver differs (stored: \"0.1\"");
    assert_miss_with(platform, "Other", "stored, but the platform differs");
    assert_miss_with(options, "-O0", "build options differs");
    assert_miss_with(math, LZ_MATH_FAST, "math mode differs (stored: \"fast\"; here: \"default\")");
    assert_miss_with(binary_size, 0, "only its source");
    is.source_size--;
    assert_miss_says(&is, "unknown graph");
    assert_miss_with(version, "0.0.1", "version of Lazuli differs (stored: \"0.0.1\"");
    assert_miss_with(math, LZ_MATH_FAST, "math mode differs");
    assert_miss_with(target, "abacus", "kind of device differs");
    char larger[128];
    (void)snprintf(larger, sizeof larger, "%s0", is.target);
    assert_miss_with(target, larger, "another number of compute units");
    assert_fails(lz_permit_build(cx, "an FFT"), LZ_ERROR_FORBIDDEN, "forbids building an FFT");
}

static void reopen_after_upgrade(lz_options options)
{
    options.size = sizeof options;
    reopen_with(options);
    strcpy(insides()->device.driver, "999.0");
}

TEST(a_changed_driver_falls_back_to_the_source)
{
    reopen();
    assert_ok(lz_cache_import(cx, warmed));
    assert_made(0, 0);
    reopen_after_upgrade((lz_options){.no_compile = true});
    assert_fails(lz_eval(tiny(0)), LZ_ERROR_FORBIDDEN, "here: \"999.0\"");

    reopen_after_upgrade((lz_options){0});
    assert_ok(lz_use_bundle(cx, warmed));
    tiny_check(0);
    assert_made(1, 0);

    reopen_after_upgrade((lz_options){.cache_dir = "imported"});
    assert_ok(lz_cache_import(cx, warmed));
    assert_made(1, 0);
    reopen_after_upgrade((lz_options){.cache_dir = "imported", .no_compile = true});
    tiny_check(0);

    /* Going back finds the old entry. */
    reopen(.no_compile = true);
    tiny_check(0);
}

/* ---- Blobs ---- */

static bool blob_holds(lz_blob_kind kind, const char *name, const char *key, const char *wanted)
{
    size_t size = 1;
    char *value = lz_blob_load(cx, kind, name, key, 3, &size);
    bool holds = value && size == strlen(wanted) && memcmp(value, wanted, size) == 0;
    assert_true(value ? holds : size == 0);
    free(value);
    return holds;
}

TEST(a_blob_is_found_by_kind_name_and_key)
{
    reopen();
    assert_ok(lz_blob_save(cx, LZ_BLOB_PORTABLE, "name", "a\0b", 3, "for all", 7));
    assert_ok(lz_blob_save(cx, LZ_BLOB_DEVICE, "name", "a\0b", 3, "for one", 7));
    assert_fails(lz_blob_save(cx, LZ_BLOB_DEVICE, "name", "", 0, "", 0), LZ_ERROR_ARGUMENT, "byte");
    assert_ok(lz_permit_build(cx, "a plan"));
    assert_made(1, 0);
    reopen();
    assert_true(blob_holds(LZ_BLOB_DEVICE, "name", "a\0b", "for one"));
    assert_false(blob_holds(LZ_BLOB_DEVICE, "name", "a\0c", ""));
    assert_false(blob_holds(LZ_BLOB_DEVICE, "other", "a\0b", ""));
    reopen_after_upgrade((lz_options){0});
    assert_false(blob_holds(LZ_BLOB_DEVICE, "name", "a\0b", ""));
    reopen(.device = "none");
    assert_true(blob_holds(LZ_BLOB_PORTABLE, "name", "a\0b", "for all"));
    assert_fails(lz_blob_save(cx, LZ_BLOB_DEVICE, "name", "", 0, "x", 1), LZ_ERROR_NO_DEVICE,
                 "device");

    lz_bundle *touched = lz_bundle_new();
    assert_ok(lz_bundle_add_used(touched, cx));
    assert_int_equal(entries_in(touched), 1);
    reopen(.device = "none", .cache_dir = "imported");
    assert_ok(lz_cache_import(cx, touched));
    assert_true(blob_holds(LZ_BLOB_PORTABLE, "name", "a\0b", "for all"));
    lz_bundle_free(touched);
}

/* ---- Launch-time code ---- */

enum {
    RESULTS = 4
};

/* Generated kernels with a loop and with a check of indices, fixed ones, one in place, and a
 * user's, which would write through a null pointer and divide by zero if it ran on no elements. */
static void work_describe(lz_array results[RESULTS])
{
    lz_array x = ints(30, 10, 20), at = ints(2, 0, 2);
    results[0] = lz_sum(lz_take(x, at, 0));
    results[1] = lz_sort(x);
    results[2] = lz_scatter_add(x, at, x, 0);
    lz_kernel mirror = LZ_KERNEL_INIT;
    mirror.name = "mirror";
    mirror.source = "kernel void mirror(global const int *x, short by, global int *y) {\n"
                    "    local int held[3];\n"
                    "    held[get_local_id(1)] = x[get_local_id(1)] / by;\n"
                    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                    "    y[get_local_id(1)] = held[2 - get_local_id(1)];\n"
                    "}";
    mirror.work = (lz_work){{1, 3}, {1, 3}};
    results[3] = lz_launch(&mirror, LZ_INT32, LZ_SHAPE(3), x, 10);
}

static int objects;

static int object_count(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    const char *suffix = strrchr(path, '.');
    objects += suffix && strcmp(suffix, ".so") == 0;
    return 0;
}

/* PoCL keeps what it unpacks from a binary, and what it compiles at a launch, as shared objects. */
static int driver_objects(void)
{
    objects = 0;
    nftw("driver", object_count, 8, FTW_PHYS);
    return objects;
}

static int child_main(void)
{
    lz_array results[RESULTS];
    setenv("POCL_CACHE_DIR", "driver", 1);
    reopen(.cache_dir = "moved", .no_compile = true);
    work_describe(results);
    assert_ok(lz_precompile_all(RESULTS, results));
    assert_ok(lz_precompile_wait(cx));
    int unpacked = driver_objects();
    assert_ok(lz_eval_at(NULL, RESULTS, results));
    int64_t total = 0;
    assert_ok(lz_read(results[0], &total, sizeof total));
    assert_int_equal(total, 70);
    assert_holds(results[1], 10, 20, 30);
    assert_holds(results[2], 40, 10, 70);
    assert_holds(results[3], 2, 1, 3);
    if (!driver_compiles_at_launch(insides()) || limits_of(cx)->gpu_form)
        return 0;
    assert_int_equal(driver_objects(), unpacked);
    /* Each has code for any launch, for small grids and for large ones. */
    assert_true(unpacked >= 3 * (int)programs_made());
    return 0;
}

TEST(a_warmed_binary_compiles_nothing_at_its_launch)
{
    lz_array results[RESULTS];
    lz_bundle *sources = lz_bundle_new();
    reopen();
    work_describe(results);
    assert_ok(lz_bundle_add_arrays_at(NULL, sources, RESULTS, results));
    assert_ok(lz_bundle_add_arrays_at(NULL, sources, RESULTS, results));
    size_t count = lz_bundle_count(sources);
    assert_int_equal(entries_in(sources), count);
    for (size_t i = 0; i < count; i++) {
        assert_false(lz_bundle_is_cached(sources, cx, i));
        assert_ok(lz_bundle_build(sources, cx, i));
        assert_true(lz_bundle_is_cached(sources, cx, i));
    }
    assert_ok(lz_bundle_fill(sources, cx));
    assert_made(count, 0);
    lz_bundle_free(sources);
    assert_int_equal(rename("cache", "moved"), 0);
    assert_int_equal(self_run("child", "launch"), 0);
}

/* An ordinary run meets one class of grid, so warming has to replace its entry. */
TEST(an_entry_of_an_ordinary_run_is_not_yet_warmed)
{
    reopen();
    tiny_check(0);
    reopen();
    assert_int_equal(lz_bundle_is_cached(warmed, cx, 0),
                     !recipe_can_warm(insides(), warmed->recipes.items[0]));
    assert_ok(lz_cache_import(cx, warmed));
    assert_true(lz_bundle_is_cached(warmed, cx, 0));
}

int main(int count, char **arguments)
{
    (void)arguments;
    if (count == 3)
        return child_main();
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_bundle_serves_from_a_file_or_from_memory),
        IN_SCRATCH(a_missing_or_damaged_bundle_is_an_error),
        IN_SCRATCH(a_file_gathers_the_binaries_of_several_devices),
        IN_SCRATCH(a_device_stays_of_its_kind_when_its_driver_refuses_large_groups),
        IN_SCRATCH(what_a_context_has_used_can_be_passed_on),
        IN_SCRATCH(updates_at_once_lose_no_kernel),
        IN_SCRATCH(a_bundles_path_may_have_colons),
        IN_SCRATCH(a_miss_names_the_part_of_the_key_that_differs),
        IN_SCRATCH(a_changed_driver_falls_back_to_the_source),
        IN_SCRATCH(a_blob_is_found_by_kind_name_and_key),
        IN_SCRATCH(a_warmed_binary_compiles_nothing_at_its_launch),
        IN_SCRATCH(an_entry_of_an_ordinary_run_is_not_yet_warmed),
    };
    return cmocka_run_group_tests(tests, warmed_make, warmed_free);
}
