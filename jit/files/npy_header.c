#include "jit/files/npy_header.h"

#include "jit/base/list.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"

enum {
    MAGIC_SIZE = sizeof MAGIC - 1,
    PREFIX_SIZE = MAGIC_SIZE + 2, /* with the version */
    /* A numeric array's header takes some 128 bytes. The rest is room to recognise a structured
     * array by. */
    MAX_HEADER_SIZE = 1 << 20,
    DATA_ALIGNMENT = 64
};

/* ---- Reading ---- */

static const struct {
    const char *start, *description;
} other_formats[] = {
    {"PK\x03\x04", "a zip archive, such as .npz; name it so, and open it as an archive"},
    {"\x1f\x8b", "gzip data; decompress it first"},
    {"\x89HDF", "an HDF5 file"},
    {"MATLAB", "a MATLAB file"},
    {"\x89PNG", "a PNG image"},
    {"\x80\x02", "a Python pickle"},
    {"\x80\x03", "a Python pickle"},
    {"\x80\x04", "a Python pickle"},
    {"\x80\x05", "a Python pickle"},
};

static const char *format_describe(const char *start, size_t size)
{
    if (size == 0)
        return "empty";
    for (size_t i = 0; i < COUNT_OF(other_formats); i++)
        if (size >= strlen(other_formats[i].start) &&
            memcmp(start, other_formats[i].start, strlen(other_formats[i].start)) == 0)
            return other_formats[i].description;
    for (size_t i = 0; i < size; i++)
        if ((start[i] < '\t' || start[i] > '\r') && (start[i] < ' ' || start[i] > '~'))
            return "something else, with no \\x93NUMPY at its start";
    return "text; if it is a table, name it .csv and load it as such";
}

/* Whether a part lies within the `count` bytes. If not, the header asks for more. */
static bool part_check(call *c, const char *part, size_t start, size_t size, size_t count,
                       lz_npy_header *header)
{
    if (count - start >= size)
        return true;
    header->data_offset = start + size;
    return npy_refuse(c, "truncated: %zu of the %zu bytes of %s are there", count - start, size,
                      part);
}

/* Finds where the dictionary lies. */
static bool prefix_parse(call *c, const char *bytes, size_t count, lz_npy_header *header,
                         size_t *start, size_t *size)
{
    if (count == 0 || memcmp(bytes, MAGIC, count < MAGIC_SIZE ? count : MAGIC_SIZE) != 0)
        return npy_refuse(c, "not a .npy file: it is %s",
                          format_describe(bytes, count < PREFIX_SIZE ? count : PREFIX_SIZE));
    if (!part_check(c, "the signature", 0, PREFIX_SIZE, count, header))
        return false;
    const unsigned char *version = (const unsigned char *)bytes + MAGIC_SIZE;
    if (version[0] < 1 || version[0] > 3 || version[1] != 0)
        return npy_refuse(c, ".npy version %d.%d; Lazuli reads 1.0, 2.0 and 3.0", version[0],
                          version[1]);
    size_t width = version[0] == 1 ? 2 : 4;
    if (!part_check(c, "the header's length", PREFIX_SIZE, width, count, header))
        return false;
    *start = PREFIX_SIZE + width;
    for (*size = 0; width > 0; width--)
        *size = *size << 8 | (unsigned char)bytes[PREFIX_SIZE + width - 1];
    if (*size > MAX_HEADER_SIZE)
        return npy_refuse(
            c, "damaged header: it claims to be %zu bytes long, and the limit is 1 MiB", *size);
    return part_check(c, "the header", *start, *size, count, header);
}

bool npy_parse_header(call *c, const char *bytes, size_t count, lz_npy_header *header)
{
    size_t start = 0, size = 0;
    *header = (lz_npy_header){.size = header->size};
    if (!prefix_parse(c, bytes, count, header, &start, &size))
        return false;
    char *dictionary = calloc(size + 1, 1);
    if (!dictionary)
        return call_fail_with(c, error_out_of_memory());
    bool parsed = npy_parse_dictionary(c, memcpy(dictionary, bytes + start, size), size, header);
    free(dictionary);
    if (!parsed)
        return false;
    if (shape_size(&header->shape) < 0)
        return npy_refuse(c, "damaged header: the shape is too large for any machine");
    header->data_offset = start + size;
    header->data_bytes = shape_bytes(&header->shape, header->dtype);
    return true;
}

lz_status lz_npy_parse_header_at(lz_site site, const void *bytes, size_t count,
                                 lz_npy_header *header)
{
    call c = {.site = site, .name = "npy_parse_header"};
    if (!header || (!bytes && count > 0))
        call_fail(&c, LZ_ERROR_ARGUMENT, "the pointer to the %s is NULL",
                  header ? "bytes" : "header");
    else if (header->size < sizeof *header)
        call_fail(&c, LZ_ERROR_ARGUMENT, "set the header's size to sizeof(lz_npy_header) first");
    else
        npy_parse_header(&c, bytes, count, header);
    return call_finish_status(&c);
}

/* ---- Writing ---- */

size_t npy_format_header(lz_dtype dtype, const lz_shape *shape, char bytes[LZ_NPY_HEADER_BYTES])
{
    /* Extents multiply to at most 2^56, so they have few digits between them. */
    size_t item_size = lz_dtype_size(dtype);
    int used =
        snprintf(bytes, LZ_NPY_HEADER_BYTES,
                 MAGIC "%c%c..{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (", 1, 0,
                 item_size == 1 ? '|' : machine_byte_order(), dtype_letter(dtype), item_size);
    for (int axis = 0; axis < shape->rank; axis++)
        used += snprintf(bytes + used, (size_t)(LZ_NPY_HEADER_BYTES - used), "%s%" PRId64,
                         axis ? ", " : "", shape->extents[axis]);
    used += snprintf(bytes + used, (size_t)(LZ_NPY_HEADER_BYTES - used), "%s), }",
                     shape->rank == 1 ? "," : "");
    /* Spaces and a final newline bring the data to an aligned offset. */
    int length = (used / DATA_ALIGNMENT + 1) * DATA_ALIGNMENT;
    memset(bytes + used, ' ', (size_t)(length - used));
    bytes[length - 1] = '\n';
    bytes[PREFIX_SIZE] = (char)(length - PREFIX_SIZE - 2);
    bytes[PREFIX_SIZE + 1] = 0;
    return (size_t)length;
}

size_t lz_npy_format_header_at(lz_site site, lz_dtype dtype, lz_shape shape, void *bytes,
                               size_t room)
{
    call c = {.site = site, .name = "npy_format_header"};
    char header[LZ_NPY_HEADER_BYTES];
    if (!dtype_is_valid(dtype))
        call_fail(&c, LZ_ERROR_TYPE, "%d is not an element type", (int)dtype);
    size_t length = call_check_shape(&c, &shape) ? npy_format_header(dtype, &shape, header) : 0;
    if (!bytes || room < length)
        call_fail(&c, LZ_ERROR_ARGUMENT, "the header has %zu bytes, and there is room for %zu",
                  length, bytes ? room : 0);
    else
        memcpy(bytes, header, length);
    return call_finish_status(&c) == LZ_OK ? length : 0;
}
