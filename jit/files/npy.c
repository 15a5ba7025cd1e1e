/* Loading and saving .npy files. A failure that concerns a file has its path in the place of the
 * operation's name. */
#include "jit/base/list.h"
#include "jit/base/numbers.h"
#include "jit/files/npy_header.h"
#include "lazuli/array.h"
#include "lazuli/context.h"
#include "lazuli/views.h"
#include "support/elements.h"
#include "support/replacement.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SIGNATURE_SIZE = 8,
    FIRST_CAPACITY = 1 << 16
};

/* ---- Reading ---- */

typedef LIST(char) byte_list;

/* Reads until the list has `wanted` bytes or the stream ends. Memory grows with the bytes that
 * really arrive, not with what a header claims. */
static bool stream_take(call *c, FILE *stream, byte_list *bytes, uint64_t wanted)
{
    while (bytes->count < wanted) {
        size_t goal = (size_t)least((int64_t)wanted, (int64_t)(2 * bytes->count + FIRST_CAPACITY));
        if (!list_reserve(bytes, goal))
            return call_fail_with(c, error_out_of_memory());
        bytes->count += fread(bytes->items + bytes->count, 1, goal - bytes->count, stream);
        if (bytes->count < goal)
            return !ferror(stream) || call_fail_errno(c);
    }
    return true;
}

/* Each parse says how much more to read, so nothing past the header is taken. */
static bool header_read(call *c, FILE *stream, lz_npy_header *header)
{
    byte_list bytes = {0};
    for (uint64_t wanted = SIGNATURE_SIZE; stream_take(c, stream, &bytes, wanted);) {
        if (npy_parse_header(c, bytes.items, bytes.count, header) || header->data_offset == 0 ||
            bytes.count < wanted)
            break;
        wanted = header->data_offset;
        error_release(c->failure);
        c->failure = NULL;
    }
    list_free(&bytes);
    return !c->failure;
}

static void data_normalise(const lz_npy_header *header, char *data, size_t size)
{
    size_t width = lz_dtype_size(dtype_real(header->dtype));
    if (header->swapped)
        numbers_swap(data, size, width);
    /* NumPy takes any byte but 0 as True, and writes what a view of other data held. */
    for (size_t i = 0; header->dtype == LZ_BOOL && i < size; i++)
        data[i] = (char)(data[i] != 0);
}

/* A column-major file is the transpose of a row-major array, so no element has to move. */
static lz_array data_upload(lz_site site, lz_context *context, const lz_npy_header *header,
                            const char *data)
{
    lz_shape shape = header->shape;
    bool transposed = header->column_major && shape.rank > 1;
    for (int axis = 0; transposed && axis < shape.rank; axis++)
        shape.extents[axis] = header->shape.extents[shape.rank - 1 - axis];
    lz_array stored = lz_from_host_at(site, context, header->dtype, shape, data, LZ_NO_DTYPE);
    if (!transposed)
        return stored;
    lz_array array = lz_transpose_at(site, stored, LZ_ALL_AXES);
    lz_drop_at(site, stored);
    return array;
}

/* `reading` has no context, so none is locked while the stream is read. It may have failed. */
static lz_array array_read(call *reading, lz_context *context, FILE *stream)
{
    lz_npy_header header = {0};
    byte_list data = {0};
    if (!reading->failure && header_read(reading, stream, &header) &&
        stream_take(reading, stream, &data, header.data_bytes) && data.count < header.data_bytes)
        (void)npy_refuse(reading, "truncated: %zu of the %" PRIu64 " bytes of data are there",
                         data.count, header.data_bytes);
    lz_array array;
    if (reading->failure) {
        call c;
        call_begin(&c, reading->site, "npy_read", context);
        array = call_finish(&c, call_fail_with(&c, reading->failure));
    } else {
        data_normalise(&header, data.items, data.count);
        array = data_upload(reading->site, context, &header, data.items);
    }
    list_free(&data);
    return array;
}

lz_array lz_npy_read_at(lz_site site, lz_context *context, FILE *stream)
{
    call reading = {.site = site, .name = "npy_read"};
    if (!stream)
        call_fail(&reading, LZ_ERROR_ARGUMENT, "the stream is NULL");
    return array_read(&reading, context, stream);
}

lz_array lz_npy_load_at(lz_site site, lz_context *context, const char *path)
{
    call reading = {.site = site, .name = path ? path : "npy_load"};
    FILE *stream = path ? fopen(path, "rbe") : NULL;
    if (!path)
        call_fail(&reading, LZ_ERROR_ARGUMENT, "the path is NULL");
    else if (!stream)
        call_fail_errno(&reading);
    lz_array array = array_read(&reading, context, stream);
    if (stream)
        fclose(stream);
    return array;
}

/* ---- Writing ---- */

static bool host_write(FILE *stream, const void *data)
{
    const host_array *host = data;
    char header[LZ_NPY_HEADER_BYTES];
    size_t length = npy_format_header(host->dtype, &host->shape, header);
    return fwrite(header, 1, length, stream) == length &&
           fwrite(host->data, 1, host->size, stream) == host->size && fflush(stream) == 0;
}

lz_status lz_npy_write_at(lz_site site, lz_array array, FILE *stream)
{
    host_array host;
    if (!stream)
        return null_report(site, "npy_write", "stream");
    lz_status status = host_fetch(site, "npy_write", array, &host);
    if (status != LZ_OK)
        return status;
    status = host_write(stream, &host) ? LZ_OK : errno_report(site, "npy_write");
    free(host.data);
    return status;
}

lz_status lz_npy_save_at(lz_site site, lz_array array, const char *path)
{
    host_array host;
    if (!path)
        return null_report(site, "npy_save", "path");
    lz_status status = host_fetch(site, "npy_save", array, &host);
    if (status != LZ_OK)
        return status;
    status = file_replace(path, host_write, &host) ? LZ_OK : errno_report(site, path);
    free(host.data);
    return status;
}
