#include "cli/inputs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* ---- Names ---- */

static bool path_has_parts(const char *path)
{
    return lz_archive_format_of(path) != LZ_NO_ARCHIVE_FORMAT || lz_csv_separator_of(path);
}

/* Ends the text after the file's name, and gives the part; or NULL. Either may have colons. */
static char *part_split(char *text)
{
    for (char *colon = strchr(text, ':'); colon; colon = strchr(colon + 1, ':')) {
        *colon = '\0';
        if (path_has_parts(text))
            return colon + 1;
        *colon = ':';
    }
    return NULL;
}

bool input_is_file(const char *text)
{
    char *path = strdup(text);
    bool parted = path && part_split(path);
    free(path);
    return parted || path_has_parts(text) || strstr(text, ".np") ||
           lz_image_format_of(text) != LZ_NO_IMAGE_FORMAT;
}

/* ---- Formats ---- */

/* Reads no more than the header. False for a pipe, or a file that loading will find fault with. */
static bool file_stand_in(lz_context *context, const char *path, lz_array *array)
{
    struct stat facts;
    FILE *file = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    char start[4096];
    size_t count = fread(start, 1, sizeof start, file);
    fclose(file);
    lz_npy_header header = LZ_NPY_HEADER_INIT;
    if (lz_npy_parse_header_at(NULL, start, count, &header) != LZ_OK ||
        header.data_bytes != (uint64_t)facts.st_size - header.data_offset)
        return false;
    lz_shape stored = header.shape;
    for (int axis = 0; header.column_major && axis < stored.rank; axis++)
        stored.extents[axis] = header.shape.extents[stored.rank - 1 - axis];
    *array = lz_placeholder_at(NULL, context, header.dtype, stored);
    if (header.column_major)
        *array = lz_transpose_at(NULL, *array, LZ_ALL_AXES);
    return true;
}

static outcome array_check(const char *name, lz_array array)
{
    lz_status status = lz_status_of(array);
    if (status == LZ_ERROR_FILE)
        return report_last_error();
    return status == LZ_OK ? DONE : report_failure("%s: %s", name, lz_last_error());
}

/* Without a part, it is the only array, or else the one of the input's name. */
static outcome member_load(lz_context *context, const char *name, const char *path,
                           const char *part, lz_array *array)
{
    lz_archive *archive = lz_archive_open_at(NULL, path);
    if (!archive)
        return report_last_error();
    const char *implied = lz_archive_count(archive) == 1 ? lz_archive_name(archive, 0) : name;
    *array = lz_archive_load_at(NULL, context, archive, part ? part : implied);
    outcome result =
        part || lz_archive_has(archive, implied)
            ? array_check(name, *array)
            : report_failure("%s; choose one as %s=%s:NAME", lz_last_error(), name, path);
    lz_archive_close(archive);
    return result;
}

/* Commas stand between the names of columns. One before a space is within a name. */
static outcome table_load(value_maker maker, const char *name, const char *path, char *part,
                          lz_array *array)
{
    lz_csv_options options = *maker.csv;
    const char **columns = calloc(part ? strlen(part) + 1 : 1, sizeof *columns);
    if (!columns)
        return report_no_memory();
    options.columns = columns;
    if (part)
        columns[options.column_count++] = part;
    for (char *at = part; at && (at = strchr(at, ',')); at++) {
        if (at[1] != ' ') {
            *at = '\0';
            columns[options.column_count++] = at + 1;
        }
    }
    *array = lz_csv_load_at(NULL, maker.context, path, &options);
    free(columns);
    if (lz_status_of(*array) == LZ_ERROR_FILE && strstr(lz_last_error(), " the option "))
        return report_failure("%s (see --csv in lazuli run --help)", lz_last_error());
    return array_check(name, *array);
}

static outcome file_load(value_maker maker, const char *name, const char *path, char *part,
                         lz_array *array)
{
    if (lz_archive_format_of(path) != LZ_NO_ARCHIVE_FORMAT)
        return member_load(maker.context, name, path, part, array);
    if (lz_csv_separator_of(path))
        return table_load(maker, name, path, part, array);
    if (lz_image_format_of(path) != LZ_NO_IMAGE_FORMAT)
        *array = lz_image_load_at(NULL, maker.context, path);
    else if (!maker.placeholders || !file_stand_in(maker.context, path, array))
        *array = lz_npy_load_at(NULL, maker.context, path);
    return array_check(name, *array);
}

outcome input_load(value_maker maker, const char *name, const char *text, lz_array *array)
{
    char *path = strdup(text);
    if (!path)
        return report_no_memory();
    char *part = access(text, F_OK) != 0 ? part_split(path) : NULL;
    outcome result = file_load(maker, name, path, part, array);
    free(path);
    return result;
}

/* ---- Options ---- */

static const char *setting_value(const char *setting, const char *key)
{
    return strncmp(setting, key, strlen(key)) == 0 ? setting + strlen(key) : NULL;
}

/* One of the characters allowed, by itself or by its name; or 0. */
static char mark_parse(const char *value, const char *allowed)
{
    static const char *const marks[] = {".point", ",comma", ";semicolon",
                                        "\ttab",  "|bar",   " space"};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (strchr(allowed, marks[i][0]) &&
            (strcmp(value, marks[i] + 1) == 0 || (value[0] == marks[i][0] && value[1] == '\0')))
            return marks[i][0];
    return '\0';
}

outcome csv_option_set(lz_csv_options *options, const char *setting)
{
    const char *value;
    bool valid = false;
    if (strcmp(setting, "missing") == 0) {
        valid = options->missing = true;
    } else if ((value = setting_value(setting, "decimal="))) {
        options->decimal = mark_parse(value, ".,");
        valid = options->decimal != '\0';
    } else if ((value = setting_value(setting, "separator="))) {
        options->separator = mark_parse(value, ",;\t| ");
        valid = options->separator != '\0';
    } else if ((value = setting_value(setting, "dtype="))) {
        options->dtype = lz_dtype_named(value);
        valid = options->dtype != LZ_NO_DTYPE;
    } else if ((value = setting_value(setting, "start="))) {
        options->start = strtoull(value, NULL, 10);
        valid = options->start > 0 && value[strspn(value, "0123456789")] == '\0';
    }
    return valid ? DONE
                 : report_misuse("--csv takes missing, start=LINE, decimal=point or comma, "
                                 "separator=comma, semicolon, tab, bar or space, or dtype=TYPE; "
                                 "not '%s'",
                                 setting);
}
