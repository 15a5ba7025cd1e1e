#include "cli/arrays/npy.h"

#include "cli/arrays/npy_header.h"
#include "cli/arrays/stream.h"

#include <errno.h>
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

static char machine_byte_order(void)
{
    const uint16_t one = 1;
    return *(const unsigned char *)&one ? '<' : '>';
}

/* ---- Reading ---- */

static const struct {
    const char *start, *description;
} other_formats[] = {
    {"PK\x03\x04", "a zip archive, such as .npz; unzip it and name one of the arrays inside"},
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
    for (size_t i = 0; i < sizeof other_formats / sizeof other_formats[0]; i++)
        if (strncmp(start, other_formats[i].start, strlen(other_formats[i].start)) == 0)
            return other_formats[i].description;
    for (size_t i = 0; i < size; i++)
        if ((start[i] < '\t' || start[i] > '\r') && (start[i] < ' ' || start[i] > '~'))
            return "something else, with no \\x93NUMPY at its start";
    return "text; convert it with numpy.loadtxt and numpy.save";
}

/* Exactly `size` bytes, terminated, or NULL. */
static void *part_read(FILE *file, size_t size, const char *part, npy_fault *fault)
{
    size_t found;
    void *bytes = stream_read(file, size, &found);
    if (bytes && found == size)
        return bytes;
    if (bytes)
        (void)npy_refuse(fault, "truncated: %zu of the %zu bytes of %s are there", found, size,
                         part);
    else
        (void)npy_refuse(fault, "%s", strerror(errno));
    free(bytes);
    return NULL;
}

/* Reads what precedes the header, and gives the header's size. */
static bool prefix_read(FILE *file, size_t *header_size, npy_fault *fault)
{
    char prefix[PREFIX_SIZE + 1] = {0};
    size_t found = fread(prefix, 1, PREFIX_SIZE, file);
    if (ferror(file))
        return npy_refuse(fault, "%s", strerror(errno));
    if (found == 0 || memcmp(prefix, MAGIC, found < MAGIC_SIZE ? found : MAGIC_SIZE) != 0)
        return npy_refuse(fault, "not a .npy file: it is %s", format_describe(prefix, found));
    if (found < PREFIX_SIZE)
        return npy_refuse(fault, "truncated: it ends before its header");
    unsigned char major = (unsigned char)prefix[MAGIC_SIZE];
    unsigned char minor = (unsigned char)prefix[MAGIC_SIZE + 1];
    if (major < 1 || major > 3 || minor != 0)
        return npy_refuse(fault, ".npy version %d.%d; Lazuli reads 1.0, 2.0 and 3.0", major, minor);

    size_t width = major == 1 ? 2 : 4;
    unsigned char *length = part_read(file, width, "the header's length", fault);
    if (!length)
        return false;
    for (*header_size = 0; width > 0; width--)
        *header_size = *header_size << 8 | length[width - 1];
    free(length);
    return *header_size <= MAX_HEADER_SIZE ||
           npy_refuse(fault, "damaged header: it claims to be %zu bytes long", *header_size);
}

static bool header_read(FILE *file, npy_header *header, npy_fault *fault)
{
    size_t size = 0;
    if (!prefix_read(file, &size, fault))
        return false;
    char *text = part_read(file, size, "the header", fault);
    bool parsed = text && npy_parse_header(text, size, header, fault);
    free(text);
    return parsed;
}

static void bytes_swap(host_array *array)
{
    size_t width = dtype_part_size(array->dtype);
    for (unsigned char *part = array->data; part < array->data + array->size; part += width) {
        for (size_t low = 0, high = width - 1; low < high; low++, high--) {
            unsigned char byte = part[low];
            part[low] = part[high];
            part[high] = byte;
        }
    }
}

bool npy_read(FILE *file, host_array *array, bool *transposed, npy_fault *fault)
{
    npy_header header;
    if (!header_read(file, &header, fault))
        return false;
    *array = (host_array){.dtype = header.dtype, .shape = header.shape};
    int rank = header.shape.rank;
    *transposed = header.fortran_order && rank > 1;
    for (int axis = 0; *transposed && axis < rank; axis++)
        array->shape.extents[axis] = header.shape.extents[rank - 1 - axis];
    if (!host_measure(array))
        return npy_refuse(fault, "damaged header: the shape is too large for any machine");

    array->data = part_read(file, array->size, "data", fault);
    if (!array->data)
        return false;
    if (header.byte_order != '=' && header.byte_order != machine_byte_order())
        bytes_swap(array);
    /* NumPy takes any byte but 0 as True, and writes what a view of other data held. */
    for (size_t i = 0; array->dtype == LZ_BOOL && i < array->size; i++)
        array->data[i] = array->data[i] != 0;
    return true;
}

/* ---- Writing ---- */

bool npy_write(FILE *file, const host_array *array)
{
    char shape[LZ_MAX_RANK * sizeof "9223372036854775807, "] = "";
    for (int axis = 0, used = 0; axis < array->shape.rank; axis++)
        used += snprintf(shape + used, sizeof shape - (size_t)used, "%s%" PRId64, axis ? ", " : "",
                         array->shape.extents[axis]);

    char header[sizeof shape + 80];
    size_t item_size = lz_dtype_size(array->dtype);
    int length = snprintf(header, sizeof header,
                          "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (%s%s), }",
                          item_size == 1 ? '|' : machine_byte_order(), dtype_kind(array->dtype),
                          item_size, shape, array->shape.rank == 1 ? "," : "");
    /* Spaces and a final newline bring the data to an aligned offset. */
    int before = PREFIX_SIZE + 2;
    int padded = ((before + length) / DATA_ALIGNMENT + 1) * DATA_ALIGNMENT - before;
    return fprintf(file, MAGIC "%c%c%c%c%-*s\n", 1, 0, padded & 0xff, padded >> 8, padded - 1,
                   header) > 0 &&
           fwrite(array->data, 1, array->size, file) == array->size;
}
