/* Files of named arrays: NumPy's .npz, and safetensors.
 *
 *     lz_archive *model = lz_archive_open("model.safetensors");
 *     if (!model)
 *         fprintf(stderr, "%s\n", lz_last_error());
 *     lz_array weight = lz_archive_load(cx, model, "dense.weight");
 *     lz_archive_close(model);
 *
 *     const char *names[] = {"mean", "spread"};
 *     lz_array arrays[] = {lz_mean(weight, 0), lz_std(weight, 0)};
 *     if (lz_archive_save("summary.npz", 2, names, arrays) != LZ_OK)
 *         fprintf(stderr, "%s\n", lz_last_error());
 *
 * A file that is missing, damaged or of another kind, or that cannot be written, is LZ_ERROR_FILE.
 * If the toolbox was built without libzip, .npz is LZ_ERROR_UNSUPPORTED. */
#ifndef LAZULI_TOOLBOX_ARCHIVES_H
#define LAZULI_TOOLBOX_ARCHIVES_H

#include "defaults.h"

#include <stdio.h>

LZ_BEGIN_DECLARATIONS_

typedef enum lz_archive_format {
    LZ_NO_ARCHIVE_FORMAT = 0,
    LZ_ARCHIVE_NPZ = 1,
    LZ_ARCHIVE_NPZ_COMPRESSED = 2,
    LZ_ARCHIVE_SAFETENSORS = 3
} lz_archive_format;

/* The format that a name's ending stands for: .npz or .safetensors, in either case. */
LZ_API lz_archive_format lz_archive_format_of(const char *path);

/* ---- Reading ---- */

/* An open file. One thread at a time may use it. */
typedef struct lz_archive lz_archive;

/* Reads and checks the list of arrays, and none of their data. The contents decide the format, and
 * the file must be a regular one. NULL on failure: see lz_last_error. */
LZ_API lz_archive *lz_archive_open_at(lz_site site, const char *path);
#define lz_archive_open(path) lz_archive_open_at(LZ_HERE, path)

/* Arrays that were loaded stay. NULL is ignored, and to the next three it holds nothing. */
LZ_API void lz_archive_close(lz_archive *archive);

LZ_API size_t lz_archive_count(const lz_archive *archive);

/* In the order of strcmp, and NULL past the last. A name lasts until the archive is closed. */
LZ_API const char *lz_archive_name(const lz_archive *archive, size_t index);

LZ_API bool lz_archive_has(const lz_archive *archive, const char *name);

/* Reads one array, with the type and shape that it was saved with. One that Lazuli has no type
 * for, such as strings or 8-bit floats, is an error that leaves the others readable. */
LZ_API lz_array lz_archive_load_at(lz_site site, lz_context *context, lz_archive *archive,
                                   const char *name);
#define lz_archive_load(context, archive, name) lz_archive_load_at(LZ_HERE, context, archive, name)

/* ---- Writing ---- */

/* lz_archive_save(path, count, names, arrays [, format]) evaluates one or more arrays together, and
 * saves them under distinct names in UTF-8. Without a format the path decides. Safetensors has no
 * complex128. An existing file is replaced only once the new one is complete. */
LZ_API lz_status lz_archive_save_at(lz_site site, const char *path, size_t count,
                                    const char *const *names, const lz_array *arrays,
                                    lz_archive_format format);
#define lz_archive_save(...)                                                                \
    LZ_DEFAULTS_(LZ_ARCHIVE_SAVE_,                                                          \
                 (LZ_NEEDED_, LZ_NEEDED_, LZ_NEEDED_, LZ_NEEDED_, LZ_NO_ARCHIVE_FORMAT, 0), \
                 __VA_ARGS__)

/* The same on a stream, which need not be seekable. When writing fails with LZ_ERROR_FILE, errno
 * has the cause too. */
LZ_API lz_status lz_archive_write_at(lz_site site, FILE *stream, size_t count,
                                     const char *const *names, const lz_array *arrays,
                                     lz_archive_format format);
#define lz_archive_write(stream, count, names, arrays, format) \
    lz_archive_write_at(LZ_HERE, stream, count, names, arrays, format)

LZ_END_DECLARATIONS_

/* ---- Private: optional arguments ---- */

#define LZ_ARCHIVE_SAVE_(path, count, names, arrays, format, spare) \
    lz_archive_save_at(LZ_HERE, path, count, names, arrays, format)

#endif
