/* The one way in which every library and the command replace a file. */
#include "support/replacement.h"
#include "tests/helpers/support_replay.h"
#include "tests/helpers/support_scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum {
    OTHER_USER = 65534,
    OTHER_GROUP = 65533
};

static bool words_write(FILE *stream, const void *words)
{
    return fputs(words, stream) >= 0;
}

static bool half_write(FILE *stream, const void *words)
{
    assert_true(words_write(stream, words) && fflush(stream) == 0);
    errno = ENOSPC;
    return false;
}

static void refusal_expect(const char *path, file_writer *writer, int cause)
{
    int files = files_in(".");
    assert_false(file_replace(path, writer, "new"));
    assert_int_equal(errno, cause);
    assert_int_equal(files_in("."), files);
}

static mode_t mode_of(const char *path)
{
    struct stat status;
    assert_int_equal(lstat(path, &status), 0);
    return status.st_mode;
}

TEST(the_old_file_stays_until_the_commit)
{
    replacement r;
    file_put("file", "old");
    assert_int_equal(chmod("file", 0640), 0);
    assert_true(replacement_begin(&r, "file") && replacement_fill_bytes(&r, "new", 3));
    assert_string_equal(file_text("file"), "old");
    assert_true(suffix_is_temporary(r.temporary + strlen("file")));
    assert_int_equal(mode_of(r.temporary), S_IFREG | 0640);
    assert_true(replacement_commit(&r));
    replacement_end(&r);
    assert_string_equal(file_text("file"), "new");
    assert_int_equal(files_in("."), 1);
}

static void owners_expect(const char *path, uid_t owner, gid_t group, mode_t mode)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_uid, owner);
    assert_int_equal(status.st_gid, group);
    assert_int_equal(status.st_mode & 0777, mode);
}

TEST(the_owner_and_group_stay_where_they_may)
{
    file_put("file", "old");
    if (geteuid() != 0 || chown("file", OTHER_USER, OTHER_GROUP) != 0)
        skip();
    assert_int_equal(chmod("file", 0664) | chmod(".", 0777), 0);
    assert_true(file_replace("file", words_write, "new"));
    owners_expect("file", OTHER_USER, OTHER_GROUP, 0664);
    /* The owner is not in the group, and the group that it gets instead must not gain by that. */
    assert_int_equal(seteuid(OTHER_USER), 0);
    bool replaced = file_replace("file", words_write, "newer");
    assert_true(seteuid(0) == 0 && replaced);
    owners_expect("file", OTHER_USER, getegid(), 0644);
}

TEST(an_access_control_list_stays)
{
    static const char name[] = "system.posix_acl_access";
    /* A version, and pairs of permissions << 16 | tag, and id. Another user may read, the group
     * not. */
    static const int32_t list[] = {2,  0x60001, -1, 0x40002, OTHER_USER, 0x4,
                                   -1, 0x40010, -1, 0x20,    -1};
    char got[sizeof list];
    file_put("file", "old");
    if (setxattr("file", name, list, sizeof list, 0) != 0)
        skip();
    assert_true(file_replace("file", words_write, "new"));
    assert_int_equal(getxattr("file", name, got, sizeof got), sizeof list);
    assert_memory_equal(got, list, sizeof list);
}

TEST(a_failed_writer_changes_nothing)
{
    refusal_expect("file", half_write, ENOSPC);
    file_put("file", "old");
    refusal_expect("file", half_write, ENOSPC);
    assert_string_equal(file_text("file"), "old");
}

TEST(the_umask_decides_a_new_files_mode)
{
    lz_bundle *bundle = lz_bundle_new();
    mode_t usual = umask(002);
    assert_true(file_replace("file", words_write, "new"));
    assert_ok(lz_bundle_save(bundle, "code.lzb"));
    umask(usual);
    lz_bundle_free(bundle);
    assert_int_equal(mode_of("file"), S_IFREG | 0664);
    assert_int_equal(mode_of("code.lzb"), S_IFREG | 0644);
}

TEST(a_link_stays_a_link)
{
    assert_int_equal(symlink("file", "link"), 0);
    refusal_expect("link", words_write, ENOENT);
    file_put("file", "old");
    assert_true(file_replace("link", words_write, "new"));
    assert_true(S_ISLNK(mode_of("link")));
    assert_string_equal(file_text("file"), "new");
}

TEST(a_name_may_have_all_of_255_bytes)
{
    char name[256] = "a";
    for (int i = 1; i < 255; i += 2)
        memcpy(name + i, "\xC3\xA9", 3);
    assert_true(file_replace(name, words_write, "new"));
    assert_string_equal(file_text(name), "new");
    char *temporary = temporary_name(name, 0);
    assert_string_equal(temporary + 197, "\xC3\xA9.0-0.tmp");
    free(temporary);
}

TEST(a_pipe_is_written_directly)
{
    char got[8] = "";
    assert_int_equal(mkfifo("pipe", 0600), 0);
    int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    assert_true(file_replace("pipe", words_write, "new"));
    assert_int_equal(read(reader, got, sizeof got), 3);
    assert_string_equal(got, "new");
    close(reader);
    assert_true(S_ISFIFO(mode_of("pipe")));
}

TEST(what_is_no_place_for_a_file_is_refused)
{
    refusal_expect("", words_write, ENOENT);
    refusal_expect(".", words_write, EISDIR);
    refusal_expect("missing/", words_write, ENOENT);
    refusal_expect("missing/file", words_write, ENOENT);
}

TEST(a_read_only_file_is_refused)
{
    lz_bundle *bundle = lz_bundle_new();
    file_put("file", "old");
    assert_int_equal(chmod("file", 0444) | chmod(".", 0777), 0);
    bool root = geteuid() == 0;
    lz_status status = LZ_OK;
    bool tried = !root || seteuid(OTHER_USER) == 0;
    if (tried)
        status = lz_bundle_save(bundle, "file");
    lz_bundle_free(bundle);
    if (!tried)
        skip();
    assert_true(!root || seteuid(0) == 0);
    assert_fails(status, LZ_ERROR_FILE, "Permission denied");
    assert_string_equal(file_text("file"), "old");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(the_old_file_stays_until_the_commit),
        IN_SCRATCH(the_owner_and_group_stay_where_they_may),
        IN_SCRATCH(an_access_control_list_stays),
        IN_SCRATCH(a_failed_writer_changes_nothing),
        IN_SCRATCH(the_umask_decides_a_new_files_mode),
        IN_SCRATCH(a_link_stays_a_link),
        IN_SCRATCH(a_name_may_have_all_of_255_bytes),
        IN_SCRATCH(a_pipe_is_written_directly),
        IN_SCRATCH(what_is_no_place_for_a_file_is_refused),
        IN_SCRATCH(a_read_only_file_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
