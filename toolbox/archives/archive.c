#include "toolbox/archives/archive.h"

#include "support/utf8.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    NAMES_SHOWN = 5
};

lz_archive_format lz_archive_format_of(const char *path)
{
    if (extension_is(path, "npz"))
        return LZ_ARCHIVE_NPZ;
    return extension_is(path, "safetensors") ? LZ_ARCHIVE_SAFETENSORS : LZ_NO_ARCHIVE_FORMAT;
}

bool archive_refuse(task *t, const lz_archive *archive, const char *name, const char *format, ...)
{
    char cause[768];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return task_refuse(t, LZ_ERROR_FILE, "%s: %s%s%s", archive->path,
                       name ? text_quote(name).text : "", name ? ": " : "", cause);
}

/* ---- Members ---- */

bool members_reserve(task *t, lz_archive *archive, size_t count)
{
    archive->members = calloc(count + 1, sizeof *archive->members);
    return archive->members || memory_refuse(t);
}

bool member_add(task *t, lz_archive *archive, const char *name, size_t length, member facts)
{
    facts.name = strndup(name, length);
    if (!facts.name)
        return memory_refuse(t);
    archive->members[archive->count++] = facts;
    return true;
}

/* Of anything that starts with a pointer to its name. */
static int names_compare(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Sorts such things, and gives a name that two of them have, or NULL. */
static const char *names_sort(void *items, size_t count, size_t size)
{
    qsort(items, count, size, names_compare);
    for (const char *item = items; count > 1; count--, item += size)
        if (names_compare(item, item + size) == 0)
            return *(const char *const *)item;
    return NULL;
}

static const member *member_find(const lz_archive *archive, const char *name)
{
    return bsearch(&name, archive->members, archive->count, sizeof(member), names_compare);
}

size_t lz_archive_count(const lz_archive *archive)
{
    return archive ? archive->count : 0;
}

const char *lz_archive_name(const lz_archive *archive, size_t index)
{
    return index < lz_archive_count(archive) ? archive->members[index].name : NULL;
}

bool lz_archive_has(const lz_archive *archive, const char *name)
{
    return archive && name && member_find(archive, name);
}

/* ---- Reading ---- */

/* Safetensors has no signature, but its ninth byte opens a JSON object. */
static const archive_reader *reader_choose(task *t, const lz_archive *archive)
{
    char start[32] = "";
    if (fread(start, 1, sizeof start - 1, archive->file) == 0 && ferror(archive->file))
        return system_refuse(t, archive->path), NULL;
    if (memcmp(start, "PK\3\4", 4) == 0 || memcmp(start, "PK\5\6", 4) == 0)
        return &npz_reader;
    if (start[8] == '{')
        return &safetensors_reader;
    const char *kind = archive->file_bytes == 0             ? ": it is empty"
                       : memcmp(start, "\x93NUMPY", 6) == 0 ? ": it is a .npy file"
                       : strstr(start, "git-lfs") ? ": it is a pointer of Git LFS; fetch the file"
                                                  : "";
    archive_refuse(t, archive, NULL, "not a .npz or safetensors file%s", kind);
    return NULL;
}

static bool archive_fill(task *t, lz_archive *archive, const char *path)
{
    struct stat found;
    archive->path = strdup(path);
    archive->file = archive->path ? fopen(path, "rbe") : NULL;
    if (!archive->file || fstat(fileno(archive->file), &found) != 0)
        return system_refuse(t, path);
    if (!S_ISREG(found.st_mode))
        return archive_refuse(t, archive, NULL, "an archive must be a regular file");
    archive->file_bytes = (uint64_t)found.st_size;
    archive->reader = reader_choose(t, archive);
    if (!archive->reader || !archive->reader->list(t, archive))
        return false;
    const char *twice = names_sort(archive->members, archive->count, sizeof(member));
    return !twice || archive_refuse(t, archive, twice, "two arrays have this name");
}

lz_archive *lz_archive_open_at(lz_site site, const char *path)
{
    task t[1] = {{.site = site, .name = "archive_open"}};
    lz_archive *archive = calloc(1, sizeof *archive);
    if (archive ? pointer_check(t, path, "path") && archive_fill(t, archive, path)
                : memory_refuse(t))
        return archive;
    lz_archive_close(archive);
    return NULL;
}

void lz_archive_close(lz_archive *archive)
{
    if (!archive)
        return;
    if (archive->directory)
        archive->reader->close(archive->directory);
    if (archive->file)
        (void)fclose(archive->file);
    for (size_t i = 0; i < archive->count; i++)
        free(archive->members[i].name);
    free(archive->members);
    free(archive->path);
    free(archive);
}

static lz_array absence_refuse(task *t, const lz_archive *archive, const char *name)
{
    char list[NAMES_SHOWN * (sizeof(quotation) + 2) + 32] = "none";
    size_t used = 0;
    for (size_t i = 0; i < archive->count && i < NAMES_SHOWN; i++)
        used += (size_t)snprintf(list + used, sizeof list - used, "%s%s", i > 0 ? ", " : "",
                                 text_quote(archive->members[i].name).text);
    if (archive->count > NAMES_SHOWN)
        (void)snprintf(list + used, sizeof list - used, " and %zu more",
                       archive->count - NAMES_SHOWN);
    archive_refuse(t, archive, NULL, "there is no array named %s; it has %s", text_quote(name).text,
                   list);
    return t->failure;
}

lz_array lz_archive_load_at(lz_site site, lz_context *context, lz_archive *archive,
                            const char *name)
{
    task t[1];
    if (!task_begin_in(t, site, "archive_load", context) || !pointer_check(t, archive, "archive") ||
        !pointer_check(t, name, "name"))
        return task_finish(t, t->failure);
    const member *wanted = member_find(archive, name);
    return task_finish(t, wanted ? archive->reader->load(t, archive, wanted)
                                 : absence_refuse(t, archive, name));
}

/* ---- Writing ---- */

static bool name_check(task *t, const char *name)
{
    if (!pointer_check(t, name, "name of an array"))
        return false;
    size_t length;
    for (const char *at = name; *at != '\0'; at += length)
        if (utf8_decode(at, &length) < 0)
            return task_refuse(t, LZ_ERROR_ARGUMENT, "the name %s is not UTF-8",
                               text_quote(name).text);
    return true;
}

/* Everything that can fail before a file is touched. */
static bool contents_prepare(task *t, const archive_contents *contents)
{
    size_t count = contents->count;
    if (!pointer_check(t, contents->names, "list of names"))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!name_check(t, contents->names[i]) || !task_accepts(t, contents->arrays[i]))
            return false;
    const char **sorted = calloc(count + 1, sizeof *sorted);
    if (!sorted)
        return memory_refuse(t);
    memcpy(sorted, contents->names, count * sizeof *sorted);
    const char *twice = names_sort(sorted, count, sizeof *sorted);
    free(sorted);
    if (twice)
        return task_refuse(t, LZ_ERROR_ARGUMENT, "two arrays are named %s", text_quote(twice).text);
    t->status = lz_eval_all(count, contents->arrays);
    return t->status == LZ_OK;
}

/* To the stream, or else to the path. */
static lz_status archive_write(task *t, FILE *stream, const char *path, archive_contents contents,
                               lz_archive_format format)
{
    contents.compressed = format == LZ_ARCHIVE_NPZ_COMPRESSED;
    if (format < LZ_ARCHIVE_NPZ || format > LZ_ARCHIVE_SAFETENSORS)
        task_refuse(t, LZ_ERROR_ARGUMENT, "%d is not a format to write", (int)format);
    else if (contents.count == 0)
        task_refuse(t, LZ_ERROR_ARGUMENT, "an archive needs at least one array");
    else if (pointer_check(t, contents.arrays, "list of arrays") &&
             task_begin_with_effect(t, t->site, t->name, contents.arrays[0]) &&
             contents_prepare(t, &contents))
        contents_write(t, stream, path,
                       format == LZ_ARCHIVE_SAFETENSORS ? safetensors_write : npz_write, &contents);
    return writing_end(t);
}

lz_status lz_archive_write_at(lz_site site, FILE *stream, size_t count, const char *const *names,
                              const lz_array *arrays, lz_archive_format format)
{
    task t[1] = {{.site = site, .name = "archive_write"}};
    archive_contents contents = {t, count, names, arrays, false};
    return pointer_check(t, stream, "stream") ? archive_write(t, stream, NULL, contents, format)
                                              : t->status;
}

lz_status lz_archive_save_at(lz_site site, const char *path, size_t count, const char *const *names,
                             const lz_array *arrays, lz_archive_format format)
{
    task t[1] = {{.site = site, .name = "archive_save"}};
    if (format == LZ_NO_ARCHIVE_FORMAT)
        format = lz_archive_format_of(path);
    if (pointer_check(t, path, "path") && format == LZ_NO_ARCHIVE_FORMAT)
        task_refuse(t, LZ_ERROR_ARGUMENT, "%s must end in .npz or .safetensors", path);
    archive_contents contents = {t, count, names, arrays, false};
    return t->status == LZ_OK ? archive_write(t, NULL, path, contents, format) : t->status;
}
