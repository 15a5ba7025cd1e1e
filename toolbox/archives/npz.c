/* .npz: a zip file with a .npy file for each array. libzip does the one, and the core the other. */
#define _GNU_SOURCE /* fopencookie */

#include "toolbox/archives/archive.h"

#ifdef HAVE_ZIP

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

#define EXTENSION ".npy"

enum {
    EXTENSION_LENGTH = sizeof EXTENSION - 1,
    MOST_INFLATION = 1032,   /* deflate takes at least two bits for 258 bytes */
    SURE_TO_FIT = 128 << 20, /* OpenCL's least limit on a buffer */
    COMPRESSION_LEVEL = 6,   /* NumPy's; libzip's own is several times slower */
    FIRST_DOS_DATE = 1 << 5 | 1
};

/* ---- The list ---- */

/* `unclaimed` is what the entries before this one leave of the file. Those of a zip bomb overlap,
 * and so claim more than there is. */
static bool entry_check(task *t, lz_archive *archive, const zip_stat_t *entry, uint64_t *unclaimed)
{
    if (entry->encryption_method != ZIP_EM_NONE)
        return archive_refuse(t, archive, entry->name, "it is encrypted");
    if (entry->comp_method != ZIP_CM_STORE && entry->comp_method != ZIP_CM_DEFLATE)
        return archive_refuse(t, archive, entry->name,
                              "it is compressed by method %d, and .npz has only deflate",
                              entry->comp_method);
    if (entry->comp_size > *unclaimed)
        return archive_refuse(t, archive, entry->name,
                              "its %" PRIu64 " bytes overlap another array's, or the file's end",
                              entry->comp_size);
    *unclaimed -= entry->comp_size;
    uint64_t inflation = entry->comp_method == ZIP_CM_DEFLATE ? MOST_INFLATION : 1;
    return entry->size / inflation <= entry->comp_size ||
           archive_refuse(t, archive, entry->name,
                          "it claims %" PRIu64 " bytes, too many for the %" PRIu64 " that it takes",
                          entry->size, entry->comp_size);
}

/* A folder that macOS has zipped gets a file of attributes for each real one. */
static bool entry_is_array(const char *name)
{
    return extension_is(name, &EXTENSION[1]) && strncmp(name, "__MACOSX/", 9) != 0;
}

static bool directory_open(task *t, lz_archive *archive)
{
    zip_error_t error;
    zip_error_init(&error);
    zip_source_t *source = zip_source_filep_create(archive->file, 0, -1, &error);
    if (source) {
        archive->file = NULL;
        archive->directory = zip_open_from_source(source, ZIP_RDONLY, &error);
    }
    if (!archive->directory) {
        zip_source_free(source);
        archive_refuse(t, archive, NULL, "damaged or truncated: %s", zip_error_strerror(&error));
    }
    zip_error_fini(&error);
    return archive->directory != NULL;
}

static bool npz_list(task *t, lz_archive *archive)
{
    rewind(archive->file);
    if (!directory_open(t, archive))
        return false;
    zip_t *zip = archive->directory;
    uint64_t count = (uint64_t)zip_get_num_entries(zip, 0), unclaimed = archive->file_bytes;
    if (!members_reserve(t, archive, count))
        return false;
    for (uint64_t i = 0; i < count; i++) {
        zip_stat_t entry;
        if (zip_stat_index(zip, i, 0, &entry) != 0)
            return archive_refuse(t, archive, NULL, "damaged: %s", zip_strerror(zip));
        if (entry_is_array(entry.name) &&
            (!entry_check(t, archive, &entry, &unclaimed) ||
             !member_add(t, archive, entry.name, strlen(entry.name) - EXTENSION_LENGTH,
                         (member){.place = i, .bytes = entry.size})))
            return false;
    }
    return archive->count > 0 || count == 0 ||
           archive_refuse(t, archive, NULL,
                          "not a .npz file: it is a zip file with no .npy files in it, as a "
                          "spreadsheet or a checkpoint of PyTorch is");
}

/* ---- Reading ---- */

/* An entry as a stream, which ends with an error if it outgrows its claim. */
typedef struct inflation {
    zip_file_t *entry;
    uint64_t left;
    const char *complaint;
} inflation;

static ssize_t inflation_read(void *data, char *bytes, size_t room)
{
    inflation *in = data;
    zip_int64_t count = in->complaint ? -1 : zip_fread(in->entry, bytes, room);
    if (count >= 0 && (uint64_t)count <= in->left) {
        in->left -= (uint64_t)count;
        return count;
    }
    if (!in->complaint)
        in->complaint = count < 0 ? zip_file_strerror(in->entry) : "it is longer than it claims";
    errno = EIO;
    return -1;
}

/* A small file may honestly hold gigabytes of zeros. If the device cannot, they stay deflated. */
static bool size_check(task *t, const lz_archive *archive, const member *wanted)
{
    int index = wanted->bytes > SURE_TO_FIT ? lz_device_index(t->context) : -1;
    lz_device_list *list = index >= 0 ? lz_list_devices() : NULL;
    uint64_t most = list && (size_t)index < list->device_count
                        ? list->devices[index]->largest_buffer_bytes
                        : UINT64_MAX - LZ_NPY_HEADER_BYTES;
    lz_device_list_free(list);
    return wanted->bytes <= most + LZ_NPY_HEADER_BYTES ||
           task_refuse(t, LZ_ERROR_MEMORY,
                       "%s: %s has %" PRIu64 " bytes, and the device's largest buffer %" PRIu64,
                       archive->path, text_quote(wanted->name).text, wanted->bytes, most);
}

/* libzip compares the checksum when it reaches the entry's end. */
static lz_array array_read(task *t, lz_archive *archive, const char *name, FILE *stream,
                           const inflation *in)
{
    static const char operation[] = "npy_read: ";
    lz_array array = lz_npy_read(t->context, stream);
    lz_status status = lz_status_of(array);
    bool ended = status == LZ_OK && getc(stream) == EOF;
    const char *cause = strstr(lz_last_error(), operation);
    if (in->complaint)
        archive_refuse(t, archive, name, "damaged: %s", in->complaint);
    else if (status == LZ_ERROR_FILE && cause)
        archive_refuse(t, archive, name, "%s", cause + strlen(operation));
    else if (status == LZ_OK && !ended)
        archive_refuse(t, archive, name, "damaged: there is more data than its shape has room for");
    return t->status == LZ_OK ? array : t->failure;
}

static lz_array npz_load(task *t, lz_archive *archive, const member *wanted)
{
    if (!size_check(t, archive, wanted))
        return t->failure;
    inflation in = {zip_fopen_index(archive->directory, wanted->place, 0), wanted->bytes, NULL};
    if (!in.entry) {
        archive_refuse(t, archive, wanted->name, "damaged: %s", zip_strerror(archive->directory));
        return t->failure;
    }
    FILE *stream = fopencookie(&in, "r", (cookie_io_functions_t){.read = inflation_read});
    lz_array array =
        stream ? array_read(t, archive, wanted->name, stream, &in) : (memory_refuse(t), t->failure);
    if (stream)
        (void)fclose(stream);
    zip_fclose(in.entry);
    return array;
}

static void npz_close(void *directory)
{
    zip_discard(directory);
}

/* ---- Writing. libzip seeks as it writes, so the file is made in memory. ---- */

static bool library_refuse(task *t, zip_t *zip)
{
    bool memory = zip_error_code_zip(zip_get_error(zip)) == ZIP_ER_MEMORY;
    return task_refuse(t, memory ? LZ_ERROR_MEMORY : LZ_ERROR_ARGUMENT, "%s", zip_strerror(zip));
}

/* The bytes of a .npy file, or NULL. */
static zip_source_t *source_create(task *t, zip_t *zip, lz_array array)
{
    char header[LZ_NPY_HEADER_BYTES];
    size_t length =
        lz_npy_format_header(lz_dtype_of(array), lz_extents(array), header, sizeof header);
    size_t bytes = (size_t)lz_size(array) * lz_dtype_size(lz_dtype_of(array));
    char *file = malloc(length + bytes);
    if (file) {
        memcpy(file, header, length);
        t->status = lz_read(array, file + length, bytes);
    }
    zip_source_t *source =
        file && t->status == LZ_OK ? zip_source_buffer(zip, file, length + bytes, true) : NULL;
    if (!source)
        free(file);
    if (!source && t->status == LZ_OK)
        memory_refuse(t);
    return source;
}

/* With one date for all, the same arrays give the same file. */
static bool entry_add(task *t, zip_t *zip, const char *name, lz_array array, bool compressed)
{
    char *file_name;
    if (strlen(name) + EXTENSION_LENGTH > UINT16_MAX)
        return task_refuse(t, LZ_ERROR_LIMIT, "the name %s is too long for a zip file",
                           text_quote(name).text);
    if (asprintf(&file_name, "%s" EXTENSION, name) < 0)
        return memory_refuse(t);
    zip_source_t *source = source_create(t, zip, array);
    zip_int64_t added = source ? zip_file_add(zip, file_name, source, ZIP_FL_ENC_UTF_8) : -1;
    free(file_name);
    if (added < 0) {
        zip_source_free(source);
        return source && library_refuse(t, zip);
    }
    zip_uint64_t index = (zip_uint64_t)added;
    return (zip_set_file_compression(zip, index, compressed ? ZIP_CM_DEFLATE : ZIP_CM_STORE,
                                     compressed ? COMPRESSION_LEVEL : 0) == 0 &&
            zip_file_set_dostime(zip, index, 0, FIRST_DOS_DATE, 0) == 0) ||
           library_refuse(t, zip);
}

static bool source_fill(task *t, zip_source_t *whole, const archive_contents *contents)
{
    zip_t *zip = zip_open_from_source(whole, ZIP_TRUNCATE, NULL);
    if (!zip)
        return memory_refuse(t);
    zip_source_keep(whole);
    bool filled = true;
    for (size_t i = 0; filled && i < contents->count; i++)
        filled = entry_add(t, zip, contents->names[i], contents->arrays[i], contents->compressed);
    if (filled && (zip_close(zip) == 0 || library_refuse(t, zip)))
        return true;
    zip_discard(zip);
    return false;
}

static bool source_copy(task *t, zip_source_t *whole, FILE *stream)
{
    char piece[BUFSIZ];
    zip_int64_t count = zip_source_open(whole);
    while (count >= 0 && (count = zip_source_read(whole, piece, sizeof piece)) > 0)
        if (fwrite(piece, 1, (size_t)count, stream) < (size_t)count)
            return false;
    return count == 0 || memory_refuse(t);
}

bool npz_write(FILE *stream, const void *data)
{
    const archive_contents *contents = data;
    task *t = contents->t;
    zip_source_t *whole = zip_source_buffer_create(NULL, 0, false, NULL);
    bool written =
        whole ? source_fill(t, whole, contents) && source_copy(t, whole, stream) : memory_refuse(t);
    zip_source_free(whole);
    return written;
}

const archive_reader npz_reader = {npz_list, npz_load, npz_close};

#else

static bool npz_list(task *t, lz_archive *archive)
{
    (void)archive;
    return task_refuse(t, LZ_ERROR_UNSUPPORTED,
                       ".npz files need libzip, and this build was without it");
}

bool npz_write(FILE *stream, const void *data)
{
    (void)stream;
    return npz_list(((const archive_contents *)data)->t, NULL);
}

const archive_reader npz_reader = {.list = npz_list};

#endif
