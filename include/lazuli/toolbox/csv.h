/* Tables of numbers as CSV. None of this depends on the locale.
 *
 *     lz_array table = lz_csv_load(cx, "samples.csv");              // float64[rows, columns]
 *     if (lz_csv_save(lz_cumsum(table, 0), "totals.csv") != LZ_OK)
 *         fprintf(stderr, "%s\n", lz_last_error());
 *
 * A title, a header, empty rows, the separator and the decimal mark are found by themselves, as
 * docs/files.md describes. Whatever is in doubt is LZ_ERROR_FILE, with its line and column, and an
 * option settles it. If the toolbox was built without libcsv, reading is LZ_ERROR_UNSUPPORTED. */
#ifndef LAZULI_TOOLBOX_CSV_H
#define LAZULI_TOOLBOX_CSV_H

#include "defaults.h"

#include <stdio.h>

LZ_BEGIN_DECLARATIONS_

/* Start from LZ_CSV_OPTIONS_INIT. A zero leaves the choice to the file. */
typedef struct lz_csv_options {
    size_t size; /* sizeof(lz_csv_options), so that the struct can grow */

    /* The columns to read, by their names in the header. The others may hold anything. */
    const char *const *columns;
    size_t column_count;

    size_t start; /* the line where the numbers start, counted from 1 */

    /* float64, float32 or int64. By default float64, or float32 on a device without it. */
    lz_dtype dtype;

    char separator; /* ',', ';', '\t', '|', or ' ' for any run of spaces */
    char decimal;   /* '.' or ','; the other may then stand between thousands */
    bool missing;   /* an empty cell, NA, N/A or null is NaN, and not an error */
} lz_csv_options;

#define LZ_CSV_OPTIONS_INIT                                          \
    {                                                                \
        sizeof(lz_csv_options), NULL, 0, 0, LZ_NO_DTYPE, 0, 0, false \
    }

/* The separator that a name's ending stands for: ',' for .csv and '\t' for .tsv, in either case,
 * and otherwise 0. */
LZ_API char lz_csv_separator_of(const char *path);

/* lz_csv_load(cx, path [, options]) gives [rows, columns], or [rows] if there is one column. The
 * options may be NULL. */
LZ_API lz_array lz_csv_load_at(lz_site site, lz_context *context, const char *path,
                               const lz_csv_options *options);
#define lz_csv_load(...) LZ_DEFAULTS_(LZ_CSV_LOAD_, (LZ_NEEDED_, LZ_NEEDED_, NULL, 0), __VA_ARGS__)

/* Writes real numbers on up to two axes, a vector as a column, without a header. Floats get the
 * digits that tell them from their neighbours, and bools become 0 and 1. A .tsv file has tabs, and
 * any other commas. An existing file is replaced only once the new one is complete. */
LZ_API lz_status lz_csv_save_at(lz_site site, lz_array array, const char *path);
#define lz_csv_save(array, path) lz_csv_save_at(LZ_HERE, array, path)

/* The same on a stream, which need not be seekable, and is read to its end. When writing fails with
 * LZ_ERROR_FILE, errno has the cause too. */
LZ_API lz_array lz_csv_read_at(lz_site site, lz_context *context, FILE *stream,
                               const lz_csv_options *options);
LZ_API lz_status lz_csv_write_at(lz_site site, lz_array array, FILE *stream, char separator);
#define lz_csv_read(context, stream, options) lz_csv_read_at(LZ_HERE, context, stream, options)
#define lz_csv_write(array, stream, separator) lz_csv_write_at(LZ_HERE, array, stream, separator)

LZ_END_DECLARATIONS_

/* ---- Private: optional arguments ---- */

#define LZ_CSV_LOAD_(context, path, options, spare) lz_csv_load_at(LZ_HERE, context, path, options)

#endif
