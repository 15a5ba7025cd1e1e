/* The disk cache. Each test gets a fresh scratch directory as its working directory. */
#include "tests/c/support_scratch.h"

#include "cache/bundle.h"
#include "cache/store.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SAMPLE_NAME "04644fd218f22e22a0423d36cc565c32.lzk"
#define ENTRY "cache/" SAMPLE_NAME
#define OTHER_USER 65534

#define ROOMY ((uint64_t)1 << 30)
#define SOURCE "kernel void nothing(void) {}\n"

static const entry_fields key = {.math = LZ_MATH_STRICT,
                                 .platform = "A platform",
                                 .device = "A device",
                                 .driver = "1.0",
                                 .options = "-cl-std=CL1.2",
                                 .name = "nothing",
                                 .launch = "1,1,1",
                                 .source = SOURCE,
                                 .source_size = sizeof SOURCE - 1,
                                 .warmed = true,
                                 .target = "cpu",
                                 .version = "0.1.0"};
static const unsigned char binary[] = {0x7f, 0, 1, 2, 0xff, '\n', '\r', 0};

typedef struct contents {
    unsigned char bytes[1024];
    size_t size;
} contents;

static contents sample, bundle_sample; /* that key and binary in format 1 */
static char scratch[PATH_MAX];
static store *cache;

static contents file_get(const char *path)
{
    contents result = {0};
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    result.size = fread(result.bytes, 1, sizeof result.bytes, file);
    fclose(file);
    return result;
}

static void file_put(const char *path, const unsigned char *bytes, size_t size)
{
    remove(path);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

static mode_t mode_of(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status.st_mode & 0777;
}

static cache_entry *entry_with(entry_fields is, const void *bytes, size_t size)
{
    is.binary = bytes;
    is.binary_size = size;
    return entry_create(&is);
}

static bool saves_as(store *to, const entry_fields *is, const void *bytes, size_t size)
{
    cache_entry *e = entry_with(*is, bytes, size);
    bool saved = e && store_save(to, e);
    entry_release(e);
    return saved;
}

static bool saves(store *to)
{
    return saves_as(to, &key, binary, sizeof binary);
}

static cache_entry *loaded(const store *from, const entry_fields *wanted)
{
    const char *damage = NULL;
    cache_entry *probe = entry_create(wanted), *found = store_load(from, probe, &damage);
    entry_release(probe);
    return found;
}

static bool hits(const store *from, const entry_fields *wanted)
{
    cache_entry *found = loaded(from, wanted);
    if (!found)
        return false;
    assert_int_equal(found->is.binary_size, sizeof binary);
    assert_memory_equal(found->is.binary, binary, sizeof binary);
    entry_release(found);
    return true;
}

static int sample_load(void **state)
{
    (void)state;
    sample = file_get("tests/data/cache-format-1.lzk");
    bundle_sample = file_get("tests/data/bundle-format-1.lzb");
    umask(022);
    return 0;
}

static int store_enter(void **state)
{
    bool entered = scratch_enter(state) == 0 && getcwd(scratch, sizeof scratch);
    cache = entered ? store_open("cache", ROOMY) : NULL;
    return cache ? 0 : -1;
}

static int store_leave(void **state)
{
    store_close(cache);
    return scratch_leave(state);
}

/* ---- The format ---- */

TEST(saves_privately_and_loads)
{
    assert_false(hits(cache, &key));
    assert_int_equal(files_in("."), 0);
    assert_true(saves(cache));
    assert_true(hits(cache, &key));
    assert_int_equal(files_in("cache"), 1);
    assert_int_equal(mode_of("cache"), 0700);
    assert_int_equal(mode_of(ENTRY), 0644);
}

TEST(writes_and_reads_format_1)
{
    assert_true(saves(cache));
    contents written = file_get(ENTRY);
    assert_int_equal(written.size, sample.size);
    assert_memory_equal(written.bytes, sample.bytes, sample.size);
    file_put(ENTRY, sample.bytes, sample.size);
    assert_true(hits(cache, &key));
}

TEST(every_field_is_in_the_key)
{
    entry_fields others[] = {key, key, key, key, key, key, key, key, key, key};
    others[0].source = "kernel void nothing(void) { }";
    others[1].options = NULL;
    others[2].platform = "B platform";
    others[3].device = "B device";
    others[4].driver = "1.1";
    others[5].device = "A device1"; /* the same characters, split elsewhere */
    others[5].driver = ".0";
    others[6].name = "something";
    others[7].launch = "2,1,1";
    others[8].math = LZ_MATH_FAST;
    others[9].kind = ENTRY_BLOB;
    assert_true(saves(cache));
    for (int i = 0; i < 10; i++) {
        assert_false(hits(cache, &others[i]));
        assert_true(saves_as(cache, &others[i], binary, sizeof binary));
    }
    assert_int_equal(files_in("cache"), 11);
}

TEST(every_truncation_and_extension_misses)
{
    assert_true(saves(cache));
    for (size_t size = 0; size < sample.size + 32; size++) {
        file_put(ENTRY, sample.bytes, size);
        assert_int_equal(hits(cache, &key), size == sample.size);
    }
}

TEST(every_bit_flip_misses)
{
    assert_true(saves(cache));
    for (size_t bit = 0; bit < 8 * sample.size; bit++) {
        contents damaged = sample;
        damaged.bytes[bit / 8] ^= (unsigned char)(1U << bit % 8);
        file_put(ENTRY, damaged.bytes, damaged.size);
        assert_false(hits(cache, &key));
    }
    assert_true(saves(cache));
    assert_true(hits(cache, &key));
}

TEST(an_intact_entry_of_another_key_or_format_misses)
{
    assert_true(saves(cache));
    /* The low byte of the version, and the first of the platform's name. */
    const size_t offsets[] = {8, 40};
    for (int i = 0; i < 2; i++) {
        contents foreign = sample;
        foreign.bytes[offsets[i]]++;
        checksum_put(foreign.bytes, foreign.size);
        file_put(ENTRY, foreign.bytes, foreign.size);
        assert_false(hits(cache, &key));
    }
}

TEST(sizes_are_bounded)
{
    assert_null(entry_with(key, binary, ENTRY_MAX_SIZE));
    assert_null(entry_with(key, binary, SIZE_MAX));
    assert_true(saves(cache));
    assert_int_equal(truncate(ENTRY, (off_t)1 << 36), 0);
    assert_false(hits(cache, &key));
}

/* ---- Bundles ---- */

static bool decodes(const unsigned char *bytes, size_t size)
{
    lz_bundle bundle = {0};
    const char *damage = NULL;
    bool decoded = bundle_decode(&bundle, bytes, size, &damage);
    assert_true(decoded == !damage);
    bundle_clear(&bundle);
    return decoded;
}

TEST(writes_and_reads_bundle_format_1)
{
    lz_bundle *made = lz_bundle_new();
    cache_entry *e = entry_with(key, binary, sizeof binary);
    assert_true(bundle_put(made, e) && bundle_put(made, e));
    assert_int_equal(lz_bundle_save(made, "sample.lzb"), LZ_OK);
    contents written = file_get("sample.lzb");
    assert_int_equal(written.size, bundle_sample.size);
    assert_memory_equal(written.bytes, bundle_sample.bytes, written.size);

    lz_bundle *read = lz_bundle_from_memory(bundle_sample.bytes, bundle_sample.size);
    assert_int_equal(lz_bundle_count(read), 1);
    assert_string_equal(lz_bundle_name(read, 0), "nothing");
    assert_string_equal(lz_bundle_source(read, 0), SOURCE);
    assert_null(lz_bundle_source(read, 1));
    assert_memory_equal(set_find(&read->binaries, e)->is.binary, binary, sizeof binary);
    entry_release(e);
    lz_bundle_free(read);
    lz_bundle_free(made);
}

TEST(every_truncated_or_flipped_bundle_is_refused)
{
    for (size_t size = 0; size < bundle_sample.size + 32; size++)
        assert_int_equal(decodes(bundle_sample.bytes, size), size == bundle_sample.size);
    for (size_t bit = 0; bit < 8 * bundle_sample.size; bit++) {
        contents damaged = bundle_sample;
        damaged.bytes[bit / 8] ^= (unsigned char)(1U << bit % 8);
        assert_false(decodes(damaged.bytes, damaged.size));
        /* The layout is checked for itself too. */
        checksum_put(damaged.bytes, damaged.size);
        assert_int_equal(decodes(damaged.bytes, damaged.size),
                         bit / 8 >= damaged.size - CHECKSUM_SIZE);
    }
}

TEST(lengths_are_checked_behind_the_checksum)
{
    size_t refused = 0;
    for (size_t at = 0; at < sample.size - CHECKSUM_SIZE; at++) {
        contents odd = sample;
        const char *damage = NULL;
        odd.bytes[at] ^= 0x81;
        checksum_put(odd.bytes, odd.size);
        cache_entry *e = entry_parse(odd.bytes, odd.size, &damage);
        assert_true(e ? e->is.binary_size == sizeof binary : damage != NULL);
        refused += !e;
        entry_release(e);
    }
    /* The magic, version and kind, and each field's length and final zero. */
    assert_int_equal(refused, 3 * NUMBER_SIZE + 10 * (NUMBER_SIZE + 1));
}

/* ---- Eviction ---- */

/* Entries of one size, told apart by their driver's version. */
static const entry_fields *numbered(int number)
{
    static char driver[8];
    static entry_fields is;
    snprintf(driver, sizeof driver, "%03d", number % 1000);
    is = key;
    is.driver = driver;
    return &is;
}

static void age_set(const char *path, time_t seconds)
{
    struct timespec then = {.tv_sec = time(NULL) - seconds};
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0), 0);
}

static void save_aged(store *to, int number, time_t seconds)
{
    char path[64];
    cache_entry *e = entry_with(*numbered(number), binary, sizeof binary);
    assert_true(store_save(to, e));
    snprintf(path, sizeof path, "cache/%s.lzk", e->key);
    age_set(path, seconds);
    entry_release(e);
}

TEST(the_least_recently_used_go_first)
{
    store *small = store_open("cache", 4 * sample.size + sample.size / 2);
    for (int i = 0; i < 4; i++)
        save_aged(small, i, 100 - i);
    assert_true(hits(small, numbered(0)));
    save_aged(small, 4, 50);
    save_aged(small, 5, 40);
    for (int i = 0; i < 6; i++)
        assert_int_equal(hits(small, numbered(i)), i != 1 && i != 2);
    store_close(small);
}

TEST(the_limit_holds_with_several_writers)
{
    enum {
        FITTING = 200
    };
    store *writers[] = {store_open("cache", FITTING * sample.size),
                        store_open("cache", FITTING * sample.size)};
    for (int i = 0; i < 3 * FITTING; i++) {
        save_aged(writers[i % 2], i, 1000 - i);
        assert_in_range(files_in("cache"), i < FITTING ? i : FITTING * 9 / 10, FITTING + 4);
    }
    store_close(writers[0]);
    store_close(writers[1]);
}

TEST(an_entry_over_the_limit_evicts_nothing)
{
    store *small = store_open("cache", sample.size);
    assert_true(saves(small));
    assert_false(saves_as(small, numbered(1), sample.bytes, sample.size));
    assert_true(hits(small, &key));
    store_close(small);
}

TEST(only_its_own_files_are_deleted)
{
    const char *others[] = {"cache/notes.lzk", "cache/notes.tmp", ENTRY ".bak", ENTRY ".old.tmp",
                            "cache/0" SAMPLE_NAME};
    const char *link = "cache/0123456789abcdef0123456789abcdef.lzk";
    assert_true(saves(cache));
    for (int i = 0; i < 5; i++) {
        file_put(others[i], binary, sizeof binary);
        age_set(others[i], 100000);
    }
    assert_int_equal(symlink("notes.lzk", link), 0);
    assert_int_equal(mkdir("cache/fedcba9876543210fedcba9876543210.lzk", 0700), 0);
    file_put(ENTRY ".1-1.tmp", binary, sizeof binary);
    file_put(ENTRY ".2-2.tmp", binary, sizeof binary);
    age_set(ENTRY ".1-1.tmp", 7200);
    assert_true(store_prune(cache, ROOMY));
    assert_int_equal(files_in("cache"), 9);
    assert_int_equal(access(ENTRY ".2-2.tmp", F_OK), 0);
    assert_true(store_prune(cache, 0));
    assert_int_equal(files_in("cache"), 7);
    assert_false(hits(cache, &key));
}

/* ---- The folder ---- */

TEST(other_kinds_of_file_miss)
{
    assert_int_equal(mkdir("cache", 0700), 0);
    assert_int_equal(mkfifo(ENTRY, 0600), 0);
    assert_false(hits(cache, &key));
    assert_true(saves(cache));
    assert_true(hits(cache, &key));

    assert_int_equal(rename(ENTRY, "target"), 0);
    assert_int_equal(symlink("../target", ENTRY), 0);
    assert_false(hits(cache, &key));
    assert_true(saves_as(cache, &key, binary, 1));
    assert_int_equal(file_get("target").size, sample.size);

    assert_int_equal(remove(ENTRY), 0);
    assert_int_equal(mkdir(ENTRY, 0700), 0);
    assert_false(hits(cache, &key));
    assert_false(saves(cache));
    assert_int_equal(files_in("cache"), 1);
}

TEST(what_anyone_can_write_is_not_used)
{
    assert_true(saves(cache));
    assert_int_equal(chmod("cache", 01777), 0);
    assert_false(hits(cache, &key));
    assert_false(saves(cache));
    assert_int_equal(chmod("cache", 0755), 0);
    assert_true(hits(cache, &key));
    assert_int_equal(chmod(ENTRY, 0606), 0);
    assert_false(hits(cache, &key));
}

TEST(what_others_own_is_not_used)
{
    assert_true(saves(cache));
    if (chown(ENTRY, OTHER_USER, (gid_t)-1) != 0 || geteuid() == OTHER_USER)
        skip(); /* only root can give a file away */
    assert_false(hits(cache, &key));
    assert_true(saves(cache));

    assert_int_equal(chown("cache", OTHER_USER, (gid_t)-1), 0);
    assert_false(hits(cache, &key));
    assert_false(saves(cache));

    assert_int_equal(chown("cache", geteuid(), OTHER_USER), 0);
    assert_true(hits(cache, &key));
    assert_int_equal(chmod("cache", 0770), 0);
    assert_false(hits(cache, &key));
    assert_int_equal(chown("cache", geteuid(), 0), 0); /* root's group of one */
    assert_true(hits(cache, &key));
}

TEST(a_read_only_folder_still_serves)
{
    assert_true(saves(cache));
    assert_int_equal(chmod("cache", 0500), 0);
    /* Permissions do not bind root, who takes another identity for a moment. */
    bool root = geteuid() == 0;
    if (root && (chown(ENTRY, OTHER_USER, 0) != 0 || chown("cache", OTHER_USER, 0) != 0 ||
                 seteuid(OTHER_USER) != 0))
        skip();
    bool reachable = files_in(scratch) == 1, saved = saves(cache), hit = hits(cache, &key);
    assert_true(!root || seteuid(0) == 0);
    assert_int_equal(chmod("cache", 0700), 0);
    assert_false(saved);
    assert_int_equal(hit, reachable);
    assert_int_equal(files_in("cache"), 1);
}

TEST(a_file_in_the_folders_place_is_left_alone)
{
    file_put("cache", binary, sizeof binary);
    assert_false(saves(cache));
    assert_false(hits(cache, &key));
    assert_int_equal(file_get("cache").size, sizeof binary);
}

TEST(a_file_size_limit_drops_the_entry)
{
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){16, before.rlim_max}), 0);
    bool saved = saves(cache);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
    assert_false(saved);
    assert_int_equal(files_in("cache"), 0);
}

TEST(the_folder_outlasts_deletion_and_chdir)
{
    assert_true(saves(cache));
    assert_int_equal(rename("cache", "elsewhere"), 0);
    assert_int_equal(chdir("elsewhere"), 0);
    assert_false(hits(cache, &key));
    assert_true(saves(cache));
    assert_int_equal(files_in("../cache"), 1);
}

static void assert_default_folder(const char *expected)
{
    store *chosen = store_open(NULL, ROOMY);
    assert_true(saves(chosen));
    assert_int_equal(files_in(expected), 1);
    store_close(chosen);
}

TEST(the_environment_chooses_the_folder)
{
    unsetenv("HOME");
    setenv("LAZULI_CACHE_DIR", "", 1);
    setenv("XDG_CACHE_HOME", "relative", 1);
    assert_null(store_open(NULL, ROOMY));
    assert_false(saves(NULL));
    assert_false(hits(NULL, &key));
    store_close(NULL);

    setenv("HOME", scratch, 1);
    assert_default_folder(".cache/lazuli");
    setenv("XDG_CACHE_HOME", scratch, 1);
    assert_default_folder("lazuli");
    setenv("LAZULI_CACHE_DIR", "deep/down/here/", 1);
    assert_default_folder("deep/down/here");
}

/* ---- Races ---- */

enum {
    RACERS = 4,
    RACE_ROUNDS = 50,
    RACE_UNIT = 20000
};

/* Racer n writes n units of the byte n. Every load must find some racer's whole binary. Returns
 * its argument on success. */
static void *racer_run(void *number)
{
    unsigned char mine[RACERS * RACE_UNIT], n = *(unsigned char *)number;
    memset(mine, n, sizeof mine);
    bool good = true;
    for (int round = 0; good && round < RACE_ROUNDS; round++) {
        good = saves_as(cache, &key, mine, (size_t)n * RACE_UNIT);
        cache_entry *e = loaded(cache, &key);
        const unsigned char *found = e ? e->is.binary : NULL;
        good = good && found && e->is.binary_size == (size_t)found[0] * RACE_UNIT &&
               memcmp(found, found + 1, e->is.binary_size - 1) == 0;
        entry_release(e);
    }
    return good ? number : NULL;
}

TEST(racing_threads_and_processes_see_whole_entries)
{
    unsigned char numbers[RACERS] = {1, 2, 3, 4};
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0)
        _exit(racer_run(&numbers[0]) ? 0 : 1);
    pthread_t threads[RACERS];
    for (int i = 1; i < RACERS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, racer_run, &numbers[i]), 0);
    int failures = 0, status = -1;
    for (int i = 1; i < RACERS; i++) {
        void *result = NULL;
        pthread_join(threads[i], &result);
        failures += !result;
    }
    waitpid(child, &status, 0);
    assert_int_equal(failures, 0);
    assert_int_equal(status, 0);
    assert_int_equal(files_in("cache"), 1);
}

#define WITH_STORE(test) cmocka_unit_test_setup_teardown(test, store_enter, store_leave)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_STORE(saves_privately_and_loads),
        WITH_STORE(writes_and_reads_format_1),
        WITH_STORE(every_field_is_in_the_key),
        WITH_STORE(every_truncation_and_extension_misses),
        WITH_STORE(every_bit_flip_misses),
        WITH_STORE(an_intact_entry_of_another_key_or_format_misses),
        WITH_STORE(sizes_are_bounded),
        WITH_STORE(writes_and_reads_bundle_format_1),
        WITH_STORE(every_truncated_or_flipped_bundle_is_refused),
        WITH_STORE(lengths_are_checked_behind_the_checksum),
        WITH_STORE(the_least_recently_used_go_first),
        WITH_STORE(the_limit_holds_with_several_writers),
        WITH_STORE(an_entry_over_the_limit_evicts_nothing),
        WITH_STORE(only_its_own_files_are_deleted),
        WITH_STORE(other_kinds_of_file_miss),
        WITH_STORE(what_anyone_can_write_is_not_used),
        WITH_STORE(what_others_own_is_not_used),
        WITH_STORE(a_read_only_folder_still_serves),
        WITH_STORE(a_file_in_the_folders_place_is_left_alone),
        WITH_STORE(a_file_size_limit_drops_the_entry),
        WITH_STORE(the_folder_outlasts_deletion_and_chdir),
        WITH_STORE(the_environment_chooses_the_folder),
        WITH_STORE(racing_threads_and_processes_see_whole_entries),
    };
    return cmocka_run_group_tests(tests, sample_load, NULL);
}
