#include "cli/outputs.h"

#include <errno.h>
#include <stdlib.h>

/* What NumPy calls the first array that it was given no name for. */
#define UNNAMED "arr_0"

/* What goes in one file: one array, unless that is an archive. */
typedef struct contents {
    const char *path;
    bool compress;
    size_t count;
    const char **names;
    lz_array *arrays;
} contents;

static lz_status format_write(FILE *stream, const contents *saved)
{
    lz_archive_format archive = lz_archive_format_of(saved->path);
    lz_image_format image = lz_image_format_of(saved->path);
    char separator = lz_csv_separator_of(saved->path);
    if (archive == LZ_ARCHIVE_NPZ && saved->compress)
        archive = LZ_ARCHIVE_NPZ_COMPRESSED;
    if (archive != LZ_NO_ARCHIVE_FORMAT)
        return lz_archive_write_at(NULL, stream, saved->count, saved->names, saved->arrays,
                                   archive);
    if (image != LZ_NO_IMAGE_FORMAT)
        return lz_image_write_at(NULL, saved->arrays[0], stream, image, LZ_JPEG_QUALITY);
    return separator ? lz_csv_write_at(NULL, saved->arrays[0], stream, separator)
                     : lz_npy_write_at(NULL, saved->arrays[0], stream);
}

static bool contents_write(FILE *stream, const void *data)
{
    lz_status status = format_write(stream, data);
    if (status != LZ_OK && status != LZ_ERROR_FILE) {
        report("%s", lz_last_error());
        errno = 0;
    }
    return status == LZ_OK;
}

outcome outputs_save(file_set *files, size_t first, const request *asked, const lz_array *results)
{
    size_t count = asked->output_count;
    contents saved = {.compress = asked->compress,
                      .names = calloc(count + 1, sizeof *saved.names),
                      .arrays = calloc(count + 1, sizeof *saved.arrays)};
    outcome result = saved.names && saved.arrays ? DONE : report_no_memory();
    for (size_t file = first; result == DONE && file < first + count; file++) {
        saved.path = files->files[file].path;
        saved.count = 0;
        for (size_t i = file - first; i < count; i++) {
            if (files->files[first + i].writer != file)
                continue;
            saved.names[saved.count] = asked->outputs[i].name ? asked->outputs[i].name : UNNAMED;
            saved.arrays[saved.count++] = results[i];
        }
        if (saved.count > 0)
            result = files_write(files, file, contents_write, &saved);
    }
    free(saved.names);
    free(saved.arrays);
    return result;
}
