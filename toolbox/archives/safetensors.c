/* Safetensors: the length of a header in eight bytes, the header in JSON, and then the arrays,
 * little-endian and row-major, with nothing between them.
 *
 *     {"x": {"dtype": "F32", "shape": [3, 4], "data_offsets": [0, 48]}, "__metadata__": {}}
 */
#include "support/elements.h"
#include "toolbox/archives/archive.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define METADATA "__metadata__"
#define MOST_ELEMENTS 0x1p56

enum {
    LENGTH_BYTES = 8,
    MOST_HEADER_BYTES = 100000000, /* the format's own limit */
    WIDEST_ELEMENT = 8
};

static const char *const type_names[] = {
    [LZ_BOOL] = "BOOL",     [LZ_INT8] = "I8",      [LZ_INT16] = "I16",   [LZ_INT32] = "I32",
    [LZ_INT64] = "I64",     [LZ_UINT8] = "U8",     [LZ_UINT16] = "U16",  [LZ_UINT32] = "U32",
    [LZ_UINT64] = "U64",    [LZ_FLOAT16] = "F16",  [LZ_FLOAT32] = "F32", [LZ_FLOAT64] = "F64",
    [LZ_COMPLEX64] = "C64", [LZ_BFLOAT16] = "BF16"};

static lz_dtype dtype_named(const char *name)
{
    for (size_t dtype = 0; dtype < sizeof type_names / sizeof *type_names; dtype++)
        if (type_names[dtype] && strcmp(name, type_names[dtype]) == 0)
            return (lz_dtype)dtype;
    return LZ_NO_DTYPE;
}

/* Between the file's byte order and the machine's. */
static void numbers_reorder(void *numbers, size_t bytes, lz_dtype dtype)
{
    if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
        numbers_swap(numbers, bytes, lz_dtype_size(dtype_real(dtype)));
}

/* ---- The list ---- */

static bool bytes_read(task *t, lz_archive *archive, uint64_t offset, void *bytes, size_t count)
{
    clearerr(archive->file);
    if (fseeko(archive->file, (off_t)offset, SEEK_SET) == 0 &&
        fread(bytes, 1, count, archive->file) == count)
        return true;
    return feof(archive->file) ? archive_refuse(t, archive, NULL, "truncated while it was open")
                               : system_refuse(t, archive->path);
}

static bool header_read(task *t, lz_archive *archive, uint64_t *data_offset)
{
    uint64_t length = 0;
    if (!bytes_read(t, archive, 0, &length, LENGTH_BYTES))
        return false;
    numbers_reorder(&length, sizeof length, LZ_UINT64);
    if (length > archive->file_bytes - LENGTH_BYTES)
        return archive_refuse(t, archive, NULL,
                              "truncated: %" PRIu64 " of the %" PRIu64
                              " bytes of the header are there",
                              archive->file_bytes - LENGTH_BYTES, length);
    if (length > MOST_HEADER_BYTES)
        return archive_refuse(t, archive, NULL,
                              "the header has %" PRIu64 " bytes, and the limit is 100 MB", length);
    *data_offset = LENGTH_BYTES + length;
    char *text = malloc(length + 1);
    json_error_t error;
    if (text ? bytes_read(t, archive, LENGTH_BYTES, text, length) : memory_refuse(t)) {
        archive->directory = json_loadb(text, length, JSON_REJECT_DUPLICATES, &error);
        if (!archive->directory)
            archive_refuse(t, archive, NULL, "damaged header: %s at its byte %d",
                           text_quote(error.text).text, error.position);
    }
    free(text);
    return archive->directory != NULL;
}

/* -1 for what is no shape. As for any array, the extents other than 0 must have a small product. */
static int64_t elements_count(const json_t *shape)
{
    int64_t product = 1;
    bool empty = false;
    for (size_t axis = 0; axis < json_array_size(shape); axis++) {
        const json_t *item = json_array_get(shape, axis);
        json_int_t extent = json_is_integer(item) ? json_integer_value(item) : -1;
        if (extent < 0 || (double)product * (double)extent > MOST_ELEMENTS)
            return -1;
        product *= extent > 0 ? extent : 1;
        empty = empty || extent == 0;
    }
    return !json_is_array(shape) ? -1 : empty ? 0 : product;
}

static bool tensor_add(task *t, lz_archive *archive, const char *name, json_t *tensor,
                       uint64_t data_offset)
{
    const char *type;
    json_t *shape;
    json_int_t begin, end;
    if (json_unpack(tensor, "{s:s, s:o, s:[II!]}", "dtype", &type, "shape", &shape, "data_offsets",
                    &begin, &end) != 0)
        return archive_refuse(t, archive, name,
                              "damaged header: it needs a dtype, a shape and two data_offsets");
    int64_t count = elements_count(shape);
    if (count < 0)
        return archive_refuse(t, archive, name,
                              "damaged header: the shape is negative, too large or no list");
    if (begin < 0 || end < begin)
        return archive_refuse(t, archive, name, "damaged header: its offsets run from %lld to %lld",
                              (long long)begin, (long long)end);
    uint64_t bytes = (uint64_t)(end - begin), size = lz_dtype_size(dtype_named(type));
    if (size > 0 && (uint64_t)count * size != bytes)
        return archive_refuse(t, archive, name,
                              "damaged header: its shape needs %" PRIu64
                              " bytes, and its offsets give %" PRIu64,
                              (uint64_t)count * size, bytes);
    return member_add(t, archive, name, strlen(name),
                      (member){.place = data_offset + (uint64_t)begin, .bytes = bytes});
}

static int places_compare(const void *first, const void *second)
{
    const member *a = first, *b = second;
    if (a->place != b->place)
        return a->place < b->place ? -1 : 1;
    return (a->bytes > b->bytes) - (a->bytes < b->bytes);
}

/* Each byte after the header belongs to exactly one array. */
static bool places_check(task *t, lz_archive *archive, uint64_t data_offset)
{
    qsort(archive->members, archive->count, sizeof(member), places_compare);
    uint64_t end = data_offset;
    for (const member *m = archive->members; m < archive->members + archive->count; m++) {
        if (m->place != end)
            return archive_refuse(t, archive, m->name, "damaged header: %s",
                                  m->place < end ? "its data overlaps another array's"
                                                 : "there is a gap before its data");
        if (m->bytes > archive->file_bytes - end)
            return archive_refuse(t, archive, m->name,
                                  "truncated: %" PRIu64 " of the %" PRIu64
                                  " bytes of data are there",
                                  archive->file_bytes - end, m->bytes);
        end += m->bytes;
    }
    return end == archive->file_bytes ||
           archive_refuse(t, archive, NULL, "damaged: %" PRIu64 " bytes follow the last array",
                          archive->file_bytes - end);
}

static bool safetensors_list(task *t, lz_archive *archive)
{
    uint64_t data_offset = 0;
    if (!header_read(t, archive, &data_offset) ||
        !members_reserve(t, archive, json_object_size(archive->directory)))
        return false;
    json_t *header = archive->directory;
    for (void *at = json_object_iter(header); at; at = json_object_iter_next(header, at)) {
        const char *name = json_object_iter_key(at);
        if (strcmp(name, METADATA) != 0 &&
            !tensor_add(t, archive, name, json_object_iter_value(at), data_offset))
            return false;
    }
    return places_check(t, archive, data_offset);
}

/* ---- Reading ---- */

static bool tensor_describe(task *t, const lz_archive *archive, const char *name, lz_dtype *dtype,
                            lz_shape *shape)
{
    const json_t *tensor = json_object_get(archive->directory, name);
    const json_t *extents = json_object_get(tensor, "shape");
    const char *type = json_string_value(json_object_get(tensor, "dtype"));
    *dtype = dtype_named(type);
    if (*dtype == LZ_NO_DTYPE)
        return archive_refuse(t, archive, name,
                              "its type is %s; Lazuli reads BOOL, integers of 8 to 64 bits, F16, "
                              "BF16, F32, F64 and C64",
                              text_quote(type).text);
    if (json_array_size(extents) > LZ_MAX_RANK)
        return archive_refuse(t, archive, name, "the array has more than %d axes", LZ_MAX_RANK);
    shape->rank = (int)json_array_size(extents);
    for (int axis = 0; axis < shape->rank; axis++)
        shape->extents[axis] = json_integer_value(json_array_get(extents, (size_t)axis));
    return true;
}

static lz_array safetensors_load(task *t, lz_archive *archive, const member *wanted)
{
    lz_dtype dtype;
    lz_shape shape = {0};
    if (!tensor_describe(t, archive, wanted->name, &dtype, &shape))
        return t->failure;
    char *data = calloc(wanted->bytes + 1, 1);
    if (!data)
        return memory_refuse(t), t->failure;
    bool read = bytes_read(t, archive, wanted->place, data, wanted->bytes);
    if (read) {
        numbers_reorder(data, wanted->bytes, dtype);
        for (size_t i = 0; dtype == LZ_BOOL && i < wanted->bytes; i++)
            data[i] = (char)(data[i] != 0);
    }
    lz_array array = read ? lz_from_host(t->context, dtype, shape, data) : t->failure;
    free(data);
    return array;
}

static void safetensors_close(void *directory)
{
    json_decref(directory);
}

const archive_reader safetensors_reader = {safetensors_list, safetensors_load, safetensors_close};

/* ---- Writing ---- */

typedef bool tensor_action(task *t, const char *name, lz_array array, void *data);

/* Wide elements go first, so that every array is aligned for a reader that maps the file. */
static bool tensors_visit(const archive_contents *contents, tensor_action *act, void *data)
{
    for (size_t size = 2 * WIDEST_ELEMENT; size > 0; size /= 2)
        for (size_t i = 0; i < contents->count; i++)
            if (lz_dtype_size(lz_dtype_of(contents->arrays[i])) == size &&
                !act(contents->t, contents->names[i], contents->arrays[i], data))
                return false;
    return true;
}

typedef struct listing {
    json_t *header;
    json_int_t end;
} listing;

static bool tensor_list(task *t, const char *name, lz_array array, void *data)
{
    listing *list = data;
    lz_dtype dtype = lz_dtype_of(array);
    if (!type_names[dtype])
        return task_refuse(t, LZ_ERROR_TYPE, "%s is %s, which safetensors has no type for",
                           text_quote(name).text, lz_dtype_name(dtype));
    if (strcmp(name, METADATA) == 0)
        return task_refuse(t, LZ_ERROR_ARGUMENT, "safetensors reserves the name " METADATA);
    json_t *shape = json_array();
    bool whole = true;
    for (int axis = 0; axis < lz_rank(array); axis++)
        whole = whole && json_array_append_new(shape, json_integer(lz_extent(array, axis))) == 0;
    json_int_t begin = list->end;
    list->end += lz_size(array) * (json_int_t)lz_dtype_size(dtype);
    json_t *tensor = json_pack("{s:s, s:o, s:[II]}", "dtype", type_names[dtype], "shape", shape,
                               "data_offsets", begin, list->end);
    return (json_object_set_new(list->header, name, tensor) == 0 && whole) || memory_refuse(t);
}

static bool tensor_write(task *t, const char *name, lz_array array, void *stream)
{
    (void)name;
    size_t bytes = 0;
    void *elements = elements_fetch(t, array, &bytes);
    if (!elements)
        return false;
    numbers_reorder(elements, bytes, lz_dtype_of(array));
    bool written = fwrite(elements, 1, bytes, stream) == bytes;
    free(elements);
    return written;
}

static bool header_write(task *t, const json_t *header, FILE *stream)
{
    char *text = json_dumps(header, JSON_COMPACT);
    if (!text)
        return memory_refuse(t);
    size_t padded = (strlen(text) + WIDEST_ELEMENT - 1) / WIDEST_ELEMENT * WIDEST_ELEMENT;
    uint64_t length = padded;
    numbers_reorder(&length, sizeof length, LZ_UINT64);
    bool written = padded <= MOST_HEADER_BYTES
                       ? fwrite(&length, LENGTH_BYTES, 1, stream) == 1 &&
                             fprintf(stream, "%-*s", (int)padded, text) > 0
                       : task_refuse(t, LZ_ERROR_LIMIT, "the header would be over 100 MB");
    free(text);
    return written;
}

bool safetensors_write(FILE *stream, const void *data)
{
    const archive_contents *contents = data;
    listing list = {json_object(), 0};
    bool begun = tensors_visit(contents, tensor_list, &list) &&
                 header_write(contents->t, list.header, stream);
    json_decref(list.header);
    return begun && tensors_visit(contents, tensor_write, stream);
}
