/* The disk cache: eviction, its folder, and races. */
#include "tests/helpers/support_store.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define OTHER_USER 65534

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
        contents_put(others[i], binary, sizeof binary);
        age_set(others[i], 100000);
    }
    assert_int_equal(symlink("notes.lzk", link), 0);
    assert_int_equal(mkdir("cache/fedcba9876543210fedcba9876543210.lzk", 0700), 0);
    contents_put(ENTRY ".1-1.tmp", binary, sizeof binary);
    contents_put(ENTRY ".2-2.tmp", binary, sizeof binary);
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
    assert_int_equal(contents_get("target").size, sample.size);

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
    contents_put("cache", binary, sizeof binary);
    assert_false(saves(cache));
    assert_false(hits(cache, &key));
    assert_int_equal(contents_get("cache").size, sizeof binary);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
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
