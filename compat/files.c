/* ArrayFire's files of arrays, in the host's byte order:
 *
 *     file    version (1 byte), count (int32), entries
 *     entry   key's length (int32), key, size of the rest (int64), type (1 byte), dimensions
 *             (4 int64), data */
#include "compat/memory.h"
#include "support/replacement.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    FORMAT_VERSION = 1,
    DESCRIPTION_BYTES = 1 + sizeof(dimensions)
};

typedef struct archive {
    frame *f;
    const char *path;
    FILE *stream;
    int64_t left; /* bytes after the present position */
    int32_t count;
} archive;

/* Reports errno. */
static bool file_fail(frame *f, af_err code, const char *action, const char *path)
{
    code = errno == ENOMEM ? AF_ERR_NO_MEM : code;
    char cause[128] = "";
    strerror_r(errno, cause, sizeof cause);
    return frame_fail(f, code, "cannot %s %s: %s", action, path, cause);
}

static bool archive_expect(archive *a, bool sound)
{
    return frame_require(a->f, sound, AF_ERR_ARG, "%s is damaged, or not a file of saved arrays",
                         a->path);
}

/* Skips the bytes if `data` is NULL. */
static bool archive_read(archive *a, void *data, int64_t bytes)
{
    if (!archive_expect(a, bytes >= 0 && bytes <= a->left) || !a->stream)
        return false;
    a->left -= bytes;
    bool done = data ? fread(data, 1, (size_t)bytes, a->stream) == (size_t)bytes
                     : fseeko(a->stream, bytes, SEEK_CUR) == 0;
    return done || file_fail(a->f, AF_ERR_RUNTIME, "read", a->path);
}

static archive archive_open(frame *f, const char *path, const char *mode)
{
    archive a = {f, path, NULL, 0, 0};
    struct stat about;
    if (!check_pointer(f, path, "the file's name"))
        return a;
    a.stream = fopen(path, mode);
    if (a.stream && fstat(fileno(a.stream), &about) == 0)
        a.left = about.st_size;
    else
        file_fail(f, AF_ERR_ARG, "open", path);
    return a;
}

static void archive_close(archive *a)
{
    if (a->stream && fclose(a->stream) != 0)
        file_fail(a->f, AF_ERR_RUNTIME, "write", a->path);
}

static bool key_matches(archive *a, const char *key, int32_t length)
{
    bool same = key && length >= 0 && strlen(key) == (size_t)length;
    for (; same && length > 0; length--) {
        char byte = 0;
        same = archive_read(a, &byte, 1) && byte == *key++;
    }
    return archive_read(a, NULL, length) && same;
}

/* Reads up to the type of the entry with that key or index, and gives its index and the size of its
 * rest. Without such an entry it reads past the last, and gives -1. */
static int archive_find(archive *a, const char *key, int64_t wanted, int64_t *size)
{
    unsigned char version = 0;
    if (archive_read(a, &version, 1) && archive_read(a, &a->count, sizeof a->count))
        archive_expect(a, version == FORMAT_VERSION && a->count >= 0);
    for (int index = 0; index < a->count && !a->f->code; index++) {
        int32_t length = 0;
        bool found = (archive_read(a, &length, sizeof length) && key_matches(a, key, length)) ||
                     index == wanted;
        if (archive_read(a, size, sizeof *size) && found)
            return index;
        archive_read(a, NULL, *size);
    }
    return -1;
}

/* ---- Reading ---- */

static lz_array entry_read(archive *a, int64_t size)
{
    unsigned char type = 0;
    dimensions dims = {{0}};
    archive_read(a, &type, 1);
    archive_read(a, dims.n, sizeof dims.n);
    lz_dtype dtype = type_to_lazuli((af_dtype)type);
    double bytes = (double)lz_dtype_size(dtype);
    for (int dim = 0; dim < AF_MAX_DIMS; dim++)
        bytes *= dims.n[dim] < 0 ? -0x1p64 : (double)dims.n[dim];
    bool sound = dtype != LZ_NO_DTYPE && bytes >= 0 && bytes <= (double)a->left &&
                 (int64_t)bytes + DESCRIPTION_BYTES == size;
    void *data = archive_expect(a, sound) ? malloc((size_t)bytes + 1) : NULL;
    lz_array x = {0};
    if (frame_require(a->f, data, AF_ERR_NO_MEM, "out of memory") &&
        archive_read(a, data, (int64_t)bytes))
        x = memory_copy_in(a->f, data, afHost, dtype, dimensions_shape(dims));
    free(data);
    return x;
}

static af_err array_load(const char *name, af_array *out, const char *path, const char *key,
                         int64_t index)
{
    frame f;
    frame_begin_deferred(&f, name);
    if (index < 0)
        check_pointer(&f, key, "the key");
    archive a = archive_open(&f, path, "rb");
    int64_t size = 0;
    lz_array x = {0};
    if (archive_find(&a, key, index, &size) >= 0)
        x = entry_read(&a, size);
    else if (key)
        frame_fail(&f, AF_ERR_ARG, "%s has no array with the key '%s'", path, key);
    else
        frame_fail(&f, AF_ERR_ARG, "%s has %d arrays, so none has the index %lld", path, a.count,
                   (dim_t)index);
    archive_close(&a);
    return frame_return(&f, out, x);
}

af_err af_read_array_index(af_array *out, const char *filename, unsigned index)
{
    return array_load(__func__, out, filename, NULL, index);
}

af_err af_read_array_key(af_array *out, const char *filename, const char *key)
{
    return array_load(__func__, out, filename, key, -1);
}

af_err af_read_array_key_check(int *index, const char *filename, const char *key)
{
    frame f;
    frame_begin(&f, __func__);
    if (check_pointer(&f, index, "the result") && check_pointer(&f, key, "the key")) {
        archive a = archive_open(&f, filename, "rb");
        *index = archive_find(&a, key, -1, &(int64_t){0});
        archive_close(&a);
    }
    return frame_finish(&f);
}

/* ---- Writing ---- */

typedef struct entry {
    const char *key;
    const array_record *record;
    const void *data;
} entry;

static bool bytes_write(FILE *stream, const void *data, size_t bytes)
{
    return fwrite(data, 1, bytes, stream) == bytes;
}

static bool header_write(FILE *stream, int32_t count)
{
    return putc(FORMAT_VERSION, stream) != EOF && bytes_write(stream, &count, sizeof count);
}

static bool entry_write(FILE *stream, const entry *e)
{
    size_t length = strlen(e->key), bytes = record_bytes(e->record);
    return bytes_write(stream, &(int32_t){(int32_t)length}, sizeof(int32_t)) &&
           bytes_write(stream, e->key, length) &&
           bytes_write(stream, &(int64_t){(int64_t)bytes + DESCRIPTION_BYTES}, sizeof(int64_t)) &&
           putc((int)type_from_lazuli(record_type(e->record)), stream) != EOF &&
           bytes_write(stream, e->record->dims.n, sizeof e->record->dims.n) &&
           bytes_write(stream, e->data, bytes);
}

static bool contents_write(FILE *stream, const void *only_entry)
{
    return header_write(stream, 1) && entry_write(stream, only_entry);
}

static void archive_replace(frame *f, const char *path, const entry *e)
{
    replacement r;
    bool begun = replacement_begin(&r, path);
    if (!begun || !replacement_fill(&r, contents_write, e) || !replacement_commit(&r)) {
        bool opened = begun && (r.temporary || r.direct);
        file_fail(f, opened ? AF_ERR_RUNTIME : AF_ERR_ARG, opened ? "write" : "open", path);
    }
    replacement_end(&r);
}

/* The entry is counted only once it is written, so a failure leaves the earlier ones readable.
 * Gives its index. */
static int archive_append(frame *f, const char *path, const entry *e)
{
    archive a = archive_open(f, path, "r+b");
    archive_find(&a, NULL, -1, &(int64_t){0});
    if (!f->code && a.stream &&
        (fseeko(a.stream, 0, SEEK_CUR) != 0 || !entry_write(a.stream, e) ||
         fseeko(a.stream, 0, SEEK_SET) != 0 || !header_write(a.stream, a.count + 1)))
        file_fail(f, AF_ERR_RUNTIME, "write", path);
    archive_close(&a);
    return a.count;
}

af_err af_save_array(int *index, const char *key, af_array arr, const char *filename,
                     abi_bool append)
{
    frame f;
    frame_begin_at(&f, __func__, arr);
    array_record record = array_in_record(&f, arr);
    bool named =
        check_pointer(&f, key, "the key") && check_pointer(&f, filename, "the file's name");
    void *data = named ? array_to_host(&f, &record) : NULL;
    if (!data)
        return frame_finish(&f);
    entry e = {key, &record, data};
    struct stat about;
    int place = 0;
    if (flag_in(&append) && stat(filename, &about) == 0 && about.st_size > 0)
        place = archive_append(&f, filename, &e);
    else
        archive_replace(&f, filename, &e);
    free(data);
    if (index && !f.code)
        *index = place;
    return frame_finish(&f);
}
