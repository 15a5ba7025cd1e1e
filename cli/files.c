#define _GNU_SOURCE /* realpath and asprintf */

#include "cli/files.h"

#include "support/path.h"

#include <lazuli/toolbox.h>

#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static outcome file_error_report(const output_file *file)
{
    return errno == 0 ? FAILED : report_failure("cannot write %s: %s", file->path, strerror(errno));
}

static void path_forget(char **path)
{
    free(*path);
    *path = NULL;
}

/* ---- Finding the target. These return false or NULL with errno set. ---- */

/* The absolute path of a file whose folder must exist and be writable. */
static char *place_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    char *copy = strdup(path);
    char *folder = copy ? realpath(dirname(copy), NULL) : NULL;
    char *place =
        folder && access(folder, W_OK) == 0 ? path_join(folder, slash ? slash + 1 : path) : NULL;
    free(folder);
    free(copy);
    return place;
}

/* Renaming over a file that a standard stream is redirected to would lose what is printed. */
static FILE *standard_stream_at(const char *path)
{
    if (strcmp(path, "-") == 0)
        return stdout;
    FILE *streams[] = {stdout, stderr};
    struct stat named, open;
    for (int i = 0; i < 2 && stat(path, &named) == 0; i++)
        if (fstat(fileno(streams[i]), &open) == 0 && open.st_dev == named.st_dev &&
            open.st_ino == named.st_ino)
            return streams[i];
    return NULL;
}

static bool target_find(output_file *file)
{
    file->standard = standard_stream_at(file->path);
    if (file->standard)
        return true;
    if (!replacement_begin(&file->replacing, file->path))
        return false;
    file->place = file->replacing.direct ? NULL : place_of(file->replacing.target);
    return file->replacing.direct || file->place;
}

static bool targets_coincide(const output_file *a, const output_file *b)
{
    return a->place && b->place ? strcmp(a->place, b->place) == 0 : strcmp(a->path, b->path) == 0;
}

outcome files_add(file_set *set, const char *path, output_format format)
{
    output_file *files = realloc(set->files, (set->count + 1) * sizeof *files);
    if (!files)
        return report_no_memory();
    set->files = files;
    output_file *added = &files[set->count];
    *added = (output_file){.path = path, .writer = set->count++};
    if (!target_find(added))
        return file_error_report(added);
    lz_archive_format archive = lz_archive_format_of(path);
    for (const output_file *other = files; other < added; other++) {
        if (!targets_coincide(other, added))
            continue;
        if (archive != LZ_NO_ARCHIVE_FORMAT && archive == lz_archive_format_of(other->path)) {
            added->writer = other->writer;
            path_forget(&added->place);
        } else if (added->place) {
            return report_misuse("%s is named for two outputs", path);
        }
    }
    return format_check(path, format);
}

/* ---- Writing ---- */

static void temporaries_delete(void *data, int number)
{
    (void)number;
    const file_set *set = data;
    for (size_t i = 0; i < set->count; i++) {
        if (set->files[i].replacing.temporary)
            unlink(set->files[i].replacing.temporary);
        if (set->files[i].backup)
            unlink(set->files[i].backup);
    }
}

typedef struct staging {
    file_writer *writer;
    const void *data;
} staging;

static bool contents_stage(FILE *stream, const void *data)
{
    const staging *job = data;
    interrupts_release();
    bool written = job->writer(stream, job->data);
    interrupts_hold();
    return written;
}

/* Interrupts wait from before the temporary file is made until its name is noted. */
static bool file_stage(file_set *set, output_file *file, file_writer *writer, const void *data)
{
    if (!set->staged.run) {
        set->staged = (cleanup){.run = temporaries_delete, .data = set};
        cleanup_add(&set->staged);
    }
    interrupts_hold();
    bool written = replacement_fill(&file->replacing, contents_stage, &(staging){writer, data});
    interrupts_release();
    return written;
}

outcome files_write(file_set *set, size_t index, file_writer *writer, const void *data)
{
    /* A closed pipe or a size limit should be an error, so that temporary files are removed. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    output_file *file = &set->files[index];
    bool written = file->standard ? writer(file->standard, data) && fflush(file->standard) == 0
                   : file->place  ? file_stage(set, file, writer, data)
                                  : replacement_fill(&file->replacing, writer, data);
    return written ? DONE : file_error_report(file);
}

/* ---- Committing ---- */

static bool file_commit(output_file *file)
{
    replacement *r = &file->replacing;
    if (!file->place)
        return true;
    if (!r->existed || asprintf(&file->backup, "%s.old", r->temporary) < 0)
        file->backup = NULL;
    if (file->backup && link(r->target, file->backup) != 0)
        path_forget(&file->backup);
    return replacement_commit(r);
}

static void file_take_back(output_file *file)
{
    if (!file->place)
        return;
    if (!file->replacing.existed)
        unlink(file->place);
    else if (!file->backup)
        report("%s was already replaced", file->path);
    else if (rename(file->backup, file->place) != 0)
        report("%s was already replaced; what it held is in %s", file->path, file->backup);
    path_forget(&file->backup);
}

static outcome set_commit(file_set *set)
{
    for (size_t i = 0; i < set->count; i++) {
        if (file_commit(&set->files[i]))
            continue;
        outcome result = file_error_report(&set->files[i]);
        while (i > 0)
            file_take_back(&set->files[--i]);
        return result;
    }
    return DONE;
}

outcome files_commit(file_set *set)
{
    interrupts_hold();
    outcome result = set_commit(set);
    interrupts_release();
    return result;
}

void files_free(file_set *set)
{
    interrupts_hold();
    cleanup_remove(&set->staged);
    for (size_t i = 0; i < set->count; i++) {
        output_file *file = &set->files[i];
        replacement_end(&file->replacing);
        if (file->backup)
            unlink(file->backup);
        free(file->backup);
        free(file->place);
    }
    free(set->files);
    interrupts_release();
}
