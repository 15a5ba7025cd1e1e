/* The disk cache. Each test gets a fresh scratch directory as its working directory. */
#define _XOPEN_SOURCE 700

#include "cache/entry.h"
#include "cache/store.h"

#include <dirent.h>
#include <ftw.h>
#include <limits.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#define SAMPLE_NAME "2a9b218ec98869851e2a59d0d3b623e7.lzk"
#define ENTRY "cache/" SAMPLE_NAME
#define OTHER_USER 65534

static const store_key key = {.source = "kernel void nothing(void) {}\n",
                              .options = "-cl-std=CL1.2",
                              .platform = "A platform",
                              .device = "A device",
                              .driver = "1.0"};
static const unsigned char binary[] = {0x7f, 0, 1, 2, 0xff, '\n', '\r', 0};

typedef struct contents {
    unsigned char bytes[512];
    size_t size;
} contents;

static contents sample; /* that key and binary in format 1 */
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

static int files_in(const char *path)
{
    int count = 0;
    DIR *folder = opendir(path);
    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count - 2;
}

static mode_t mode_of(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status.st_mode & 0777;
}

static bool saves(const store *to)
{
    return store_save(to, &key, binary, sizeof binary);
}

static bool hits(const store *from, const store_key *wanted)
{
    size_t size;
    unsigned char *found = store_load(from, wanted, &size);
    if (!found)
        return false;
    assert_int_equal(size, sizeof binary);
    assert_memory_equal(found, binary, size);
    free(found);
    return true;
}

static int sample_load(void **state)
{
    (void)state;
    sample = file_get("tests/data/cache-format-1.lzk");
    umask(022);
    return 0;
}

static int scratch_enter(void **state)
{
    (void)state;
    const char *base = getenv("TMPDIR");
    snprintf(scratch, sizeof scratch, "%s/lazuli-store-XXXXXX", base ? base : "/tmp");
    if (!mkdtemp(scratch) || chmod(scratch, 0755) != 0 || chdir(scratch) != 0)
        return -1;
    cache = store_open("cache");
    return cache ? 0 : -1;
}

static int path_remove(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int scratch_leave(void **state)
{
    (void)state;
    store_close(cache);
    return nftw(scratch, path_remove, 8, FTW_DEPTH | FTW_PHYS);
}

/* ---- The format ---- */

static void saves_privately_and_loads(void **state)
{
    (void)state;
    assert_false(hits(cache, &key));
    assert_int_equal(files_in("."), 0);
    assert_true(saves(cache));
    assert_true(hits(cache, &key));
    assert_int_equal(files_in("cache"), 1);
    assert_int_equal(mode_of("cache"), 0700);
    assert_int_equal(mode_of(ENTRY), 0600);
}

static void writes_and_reads_format_1(void **state)
{
    (void)state;
    assert_true(saves(cache));
    contents written = file_get(ENTRY);
    assert_int_equal(written.size, sample.size);
    assert_memory_equal(written.bytes, sample.bytes, sample.size);
    file_put(ENTRY, sample.bytes, sample.size);
    assert_true(hits(cache, &key));
}

static void every_field_is_in_the_key(void **state)
{
    (void)state;
    store_key others[] = {key, key, key, key, key, key};
    others[0].source = "kernel void nothing(void) { }\n";
    others[1].options = NULL;
    others[2].platform = "B platform";
    others[3].device = "B device";
    others[4].driver = "1.1";
    others[5].device = "A device1"; /* the same characters, split elsewhere */
    others[5].driver = ".0";
    assert_true(saves(cache));
    for (int i = 0; i < 6; i++) {
        assert_false(hits(cache, &others[i]));
        assert_true(store_save(cache, &others[i], binary, sizeof binary));
    }
    assert_int_equal(files_in("cache"), 7);
}

static void every_truncation_and_extension_misses(void **state)
{
    (void)state;
    assert_true(saves(cache));
    for (size_t size = 0; size < sample.size + 32; size++) {
        file_put(ENTRY, sample.bytes, size);
        assert_int_equal(hits(cache, &key), size == sample.size);
    }
}

static void every_bit_flip_misses(void **state)
{
    (void)state;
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

static void an_intact_entry_of_another_key_or_format_misses(void **state)
{
    (void)state;
    assert_true(saves(cache));
    /* The low byte of the version, and the first of the platform's name. */
    const size_t offsets[] = {8, 24};
    for (int i = 0; i < 2; i++) {
        entry_head head;
        assert_true(entry_make_head(&key, &head));
        head.bytes[offsets[i]]++;
        size_t size;
        unsigned char *foreign = entry_encode(&head, binary, sizeof binary, &size);
        assert_non_null(foreign);
        file_put(ENTRY, foreign, size);
        assert_false(hits(cache, &key));
        free(foreign);
        free(head.bytes);
    }
}

static void sizes_are_bounded(void **state)
{
    (void)state;
    assert_false(store_save(cache, &key, binary, 0));
    assert_false(store_save(cache, &key, binary, ENTRY_MAX_SIZE));
    assert_false(store_save(cache, &key, binary, SIZE_MAX));
    assert_true(saves(cache));
    assert_int_equal(truncate(ENTRY, (off_t)1 << 36), 0);
    assert_false(hits(cache, &key));
}

/* ---- The folder ---- */

static void other_kinds_of_file_miss(void **state)
{
    (void)state;
    assert_int_equal(mkdir("cache", 0700), 0);
    assert_int_equal(mkfifo(ENTRY, 0600), 0);
    assert_false(hits(cache, &key));
    assert_true(saves(cache));
    assert_true(hits(cache, &key));

    assert_int_equal(rename(ENTRY, "target"), 0);
    assert_int_equal(symlink("../target", ENTRY), 0);
    assert_false(hits(cache, &key));
    assert_true(store_save(cache, &key, binary, 1));
    assert_int_equal(file_get("target").size, sample.size);

    assert_int_equal(remove(ENTRY), 0);
    assert_int_equal(mkdir(ENTRY, 0700), 0);
    assert_false(hits(cache, &key));
    assert_false(saves(cache));
    assert_int_equal(files_in("cache"), 1);
}

static void what_anyone_can_write_is_not_used(void **state)
{
    (void)state;
    assert_true(saves(cache));
    assert_int_equal(chmod("cache", 01777), 0);
    assert_false(hits(cache, &key));
    assert_false(saves(cache));
    assert_int_equal(chmod("cache", 0755), 0);
    assert_true(hits(cache, &key));
    assert_int_equal(chmod(ENTRY, 0606), 0);
    assert_false(hits(cache, &key));
}

static void what_others_own_is_not_used(void **state)
{
    (void)state;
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

static void a_read_only_folder_still_serves(void **state)
{
    (void)state;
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

static void a_file_in_the_folders_place_is_left_alone(void **state)
{
    (void)state;
    file_put("cache", binary, sizeof binary);
    assert_false(saves(cache));
    assert_false(hits(cache, &key));
    assert_int_equal(file_get("cache").size, sizeof binary);
}

static void a_file_size_limit_drops_the_entry(void **state)
{
    (void)state;
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){16, before.rlim_max}), 0);
    bool saved = saves(cache);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
    assert_false(saved);
    assert_int_equal(files_in("cache"), 0);
}

static void the_folder_outlasts_deletion_and_chdir(void **state)
{
    (void)state;
    assert_true(saves(cache));
    assert_int_equal(rename("cache", "elsewhere"), 0);
    assert_int_equal(chdir("elsewhere"), 0);
    assert_false(hits(cache, &key));
    assert_true(saves(cache));
    assert_int_equal(files_in("../cache"), 1);
}

static void assert_default_folder(const char *expected)
{
    store *chosen = store_open(NULL);
    assert_true(saves(chosen));
    assert_int_equal(files_in(expected), 1);
    store_close(chosen);
}

static void the_environment_chooses_the_folder(void **state)
{
    (void)state;
    unsetenv("HOME");
    setenv("LAZULI_CACHE_DIR", "", 1);
    setenv("XDG_CACHE_HOME", "relative", 1);
    assert_null(store_open(NULL));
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
        size_t size;
        good = store_save(cache, &key, mine, (size_t)n * RACE_UNIT);
        unsigned char *found = store_load(cache, &key, &size);
        good = good && found && size == (size_t)found[0] * RACE_UNIT &&
               memcmp(found, found + 1, size - 1) == 0;
        free(found);
    }
    return good ? number : NULL;
}

static void racing_threads_and_processes_see_whole_entries(void **state)
{
    (void)state;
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

#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(saves_privately_and_loads),
        IN_SCRATCH(writes_and_reads_format_1),
        IN_SCRATCH(every_field_is_in_the_key),
        IN_SCRATCH(every_truncation_and_extension_misses),
        IN_SCRATCH(every_bit_flip_misses),
        IN_SCRATCH(an_intact_entry_of_another_key_or_format_misses),
        IN_SCRATCH(sizes_are_bounded),
        IN_SCRATCH(other_kinds_of_file_miss),
        IN_SCRATCH(what_anyone_can_write_is_not_used),
        IN_SCRATCH(what_others_own_is_not_used),
        IN_SCRATCH(a_read_only_folder_still_serves),
        IN_SCRATCH(a_file_in_the_folders_place_is_left_alone),
        IN_SCRATCH(a_file_size_limit_drops_the_entry),
        IN_SCRATCH(the_folder_outlasts_deletion_and_chdir),
        IN_SCRATCH(the_environment_chooses_the_folder),
        IN_SCRATCH(racing_threads_and_processes_see_whole_entries),
    };
    return cmocka_run_group_tests(tests, sample_load, NULL);
}
