/* Arrays as NumPy's .npy files, and as text. None of this depends on the locale.
 *
 *     lz_array x = lz_npy_load(cx, "height.npy");
 *     lz_print(lz_max(x), stdout);
 *     if (lz_npy_save(lz_sqrt(x), "root.npy") != LZ_OK)
 *         fprintf(stderr, "%s\n", lz_last_error());
 */
#ifndef LAZULI_FILES_H
#define LAZULI_FILES_H

#include "types.h"

#include <stdio.h>

LZ_BEGIN_DECLARATIONS_

/* ---- Printing ---- */

/* Evaluates the array and writes it as NumPy's print does, with a final newline. Of an array with
 * more than 1,000 elements only the edges appear. */
LZ_API lz_status lz_print_at(lz_site site, lz_array array, FILE *stream);
#define lz_print(array, stream) lz_print_at(LZ_HERE, array, stream)

/* The same text without the newline, to be released with free. NULL on failure. */
LZ_API char *lz_format_at(lz_site site, lz_array array);
#define lz_format(array) lz_format_at(LZ_HERE, array)

/* ---- .npy files ----
 *
 * Versions 1 to 3 are read, with any of Lazuli's types, in either byte order, row- or column-major.
 * Version 1 is written, row-major. A file that is missing, damaged or of another kind, or that
 * cannot be written, is LZ_ERROR_FILE.
 *
 * A bfloat16 is '<V2', as NumPy saves the type of ml_dtypes. There, load it with
 * np.load(path).view(ml_dtypes.bfloat16). */

LZ_API lz_array lz_npy_load_at(lz_site site, lz_context *context, const char *path);
#define lz_npy_load(context, path) lz_npy_load_at(LZ_HERE, context, path)

/* An existing file is replaced only once the new one is complete. */
LZ_API lz_status lz_npy_save_at(lz_site site, lz_array array, const char *path);
#define lz_npy_save(array, path) lz_npy_save_at(LZ_HERE, array, path)

/* The same on a stream, which need not be seekable, and may hold one array after another. When
 * writing fails with LZ_ERROR_FILE, errno has the cause too. */
LZ_API lz_array lz_npy_read_at(lz_site site, lz_context *context, FILE *stream);
LZ_API lz_status lz_npy_write_at(lz_site site, lz_array array, FILE *stream);
#define lz_npy_read(context, stream) lz_npy_read_at(LZ_HERE, context, stream)
#define lz_npy_write(array, stream) lz_npy_write_at(LZ_HERE, array, stream)

/* ---- Headers alone ----
 *
 * For moving the data in another way, such as by mmap or MPI-IO. */

/* Start from LZ_NPY_HEADER_INIT. */
typedef struct lz_npy_header {
    size_t size; /* sizeof(lz_npy_header), so that the struct can grow */
    uint64_t data_offset, data_bytes;
    lz_shape shape;
    lz_dtype dtype;
    bool column_major;
    bool swapped; /* the bytes of each number are not in this machine's order */
} lz_npy_header;

#define LZ_NPY_HEADER_INIT                                               \
    {                                                                    \
        sizeof(lz_npy_header), 0, 0, {0, {0}}, LZ_NO_DTYPE, false, false \
    }

/* Parses the first `count` bytes of a file. If they end inside the header, this fails and sets
 * data_offset to the number that it needs next; after any other failure that is 0. */
LZ_API lz_status lz_npy_parse_header_at(lz_site site, const void *bytes, size_t count,
                                        lz_npy_header *header);
#define lz_npy_parse_header(bytes, count, header) \
    lz_npy_parse_header_at(LZ_HERE, bytes, count, header)

#define LZ_NPY_HEADER_BYTES 256

/* Writes what precedes row-major data in this machine's byte order, and returns its length: a
 * multiple of 64, up to LZ_NPY_HEADER_BYTES. 0 on failure, as when `room` is too little. */
LZ_API size_t lz_npy_format_header_at(lz_site site, lz_dtype dtype, lz_shape shape, void *bytes,
                                      size_t room);
#define lz_npy_format_header(dtype, shape, bytes, room) \
    lz_npy_format_header_at(LZ_HERE, dtype, shape, bytes, room)

LZ_END_DECLARATIONS_

#endif
