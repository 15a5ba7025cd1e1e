/* The calls for .npy files and printing. The formats themselves are compared with NumPy's in
 * tests/cli/test_cli_npy.py and test_cli_print.py. */
#include "tests/helpers/support.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[64];

static int setup_folder(void **state)
{
    snprintf(folder, sizeof folder, "/tmp/lazuli-files-XXXXXX");
    return mkdtemp(folder) && chdir(folder) == 0 ? setup_device(state) : -1;
}

/* This fails if a temporary file was left behind. */
static int teardown_folder(void **state)
{
    unlink("x.npy");
    unlink("link.npy");
    return teardown_context(state) || chdir("/") || rmdir(folder);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, setup_folder, teardown_folder)

TEST(saving_keeps_links_and_modes)
{
    assert_ok(lz_npy_save(ints(1, 2), "x.npy"));
    assert_int_equal(chmod("x.npy", 0640) | symlink("x.npy", "link.npy"), 0);
    assert_ok(lz_npy_save(lz_reshape(counting(6), LZ_SHAPE(2, 3)), "link.npy"));
    lz_array loaded = lz_npy_load(cx, "x.npy");
    assert_int_equal(lz_extent(loaded, 1), 3);
    assert_holds(loaded, 0, 1, 2, 3, 4, 5);
    struct stat status;
    assert_int_equal(stat("x.npy", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0640);
}

TEST(a_failed_save_leaves_the_old_file)
{
    assert_ok(lz_npy_save(ints(1, 2), "x.npy"));
    assert_fails(lz_npy_save(lz_add(ints(1, 2), ints(1, 2, 3)), "x.npy"), LZ_ERROR_SHAPE, "add");
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    lz_array large = counting(10000);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max});
    lz_status status = lz_npy_save(large, "x.npy");
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_fails(status, LZ_ERROR_FILE, "x.npy: File too large");
    assert_holds(lz_npy_load(cx, "x.npy"), 1, 2);
}

TEST(paths_that_cannot_serve_are_named)
{
    assert_carries(lz_npy_load(cx, "absent.npy"), LZ_ERROR_FILE, "absent.npy: No such file");
    assert_carries(lz_npy_load(cx, "."), LZ_ERROR_FILE, ".: Is a directory");
    assert_carries(lz_npy_load(cx, NULL), LZ_ERROR_ARGUMENT, "NULL");
    assert_fails(lz_npy_save(ints(1), "absent/x.npy"), LZ_ERROR_FILE, "absent/x.npy: No such");
    assert_fails(lz_npy_save(ints(1), "."), LZ_ERROR_FILE, "Is a directory");
    assert_fails(lz_npy_save(ints(1), NULL), LZ_ERROR_ARGUMENT, "NULL");
}

TEST(a_stream_holds_one_array_after_another)
{
    FILE *stream = tmpfile();
    assert_ok(lz_npy_write(ints(1, 2), stream));
    assert_ok(lz_npy_write(counting(0), stream));
    assert_ok(lz_npy_write(ints(3), stream));
    rewind(stream);
    assert_holds(lz_npy_read(cx, stream), 1, 2);
    assert_int_equal(lz_size(lz_npy_read(cx, stream)), 0);
    assert_holds(lz_npy_read(cx, stream), 3);
    assert_carries(lz_npy_read(cx, stream), LZ_ERROR_FILE, "empty");
    fclose(stream);

    char room[16];
    stream = fmemopen(room, sizeof room, "w");
    assert_fails(lz_npy_write(ints(1), stream), LZ_ERROR_FILE, "npy_write");
    fclose(stream);
}

TEST(a_header_is_written_and_read_without_a_context)
{
    static const char want[] =
        "\x93NUMPY\1\0v\0{'descr': '|u1', 'fortran_order': False, 'shape': (5000000000, 3), } ";
    char bytes[LZ_NPY_HEADER_BYTES];
    lz_shape shape = LZ_SHAPE(5000000000, 3);
    assert_int_equal(lz_npy_format_header(LZ_UINT8, shape, bytes, sizeof bytes), 128);
    assert_memory_equal(bytes, want, sizeof want - 1);
    assert_int_equal(lz_npy_format_header(LZ_UINT8, shape, bytes, 127), 0);
    assert_int_equal(lz_npy_format_header(LZ_NO_DTYPE, shape, bytes, sizeof bytes), 0);
    assert_int_equal(lz_npy_format_header(LZ_UINT8, LZ_SHAPE(-1), bytes, sizeof bytes), 0);

    lz_npy_header header = {0};
    assert_fails(lz_npy_parse_header(bytes, 128, &header), LZ_ERROR_ARGUMENT, "size");
    header.size = sizeof header;
    for (size_t count = 1; count < 128; count++) {
        assert_fails(lz_npy_parse_header(bytes, count, &header), LZ_ERROR_FILE, "truncated");
        assert_true(header.data_offset > count && header.data_offset <= 128);
    }
    assert_ok(lz_npy_parse_header(bytes, 128, &header));
    assert_true(shape_equal(&header.shape, &shape) && header.dtype == LZ_UINT8);
    assert_true(header.data_offset == 128 && header.data_bytes == 15000000000);
    assert_false(header.column_major || header.swapped);
    bytes[20] = '?';
    assert_fails(lz_npy_parse_header(bytes, 128, &header), LZ_ERROR_FILE, "damaged");
    assert_int_equal(header.data_offset, 0);
}

TEST(printing_writes_a_line_or_nothing)
{
    char *lines = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&lines, &length);
    assert_ok(lz_print(lz_reshape(ints(1, 20, -3, 4), LZ_SHAPE(2, 2)), stream));
    assert_fails(lz_print((lz_array){0}, stream), LZ_ERROR_HANDLE, "zeroed");
    fclose(stream);
    assert_string_equal(lines, "[[ 1 20]\n [-3  4]]\n");
    free(lines);
    lines = lz_format(counting(2000));
    assert_string_equal(lines, "[   0    1    2 ... 1997 1998 1999]");
    free(lines);
    assert_fails(lz_print(ints(1), NULL), LZ_ERROR_ARGUMENT, "NULL");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(saving_keeps_links_and_modes),
        IN_FOLDER(a_failed_save_leaves_the_old_file),
        IN_FOLDER(paths_that_cannot_serve_are_named),
        ON_DEVICE(a_stream_holds_one_array_after_another),
        cmocka_unit_test(a_header_is_written_and_read_without_a_context),
        ON_DEVICE(printing_writes_a_line_or_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
