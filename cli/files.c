#define _XOPEN_SOURCE 700 /* realpath */

#include "cli/files.h"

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

static char *text_join(const char *first, const char *second, const char *third)
{
    size_t size = strlen(first) + strlen(second) + strlen(third) + 1;
    char *joined = malloc(size);
    if (joined)
        snprintf(joined, size, "%s%s%s", first, second, third);
    return joined;
}

/* ---- Finding the target. These return false or NULL with errno set. ---- */

/* The path of `name` in the folder that holds `path`, which must exist and be writable. */
static char *sibling_path(const char *path, const char *name)
{
    char *copy = strdup(path);
    char *folder = copy ? realpath(dirname(copy), NULL) : NULL;
    char *sibling = folder && access(folder, W_OK) == 0 ? text_join(folder, "/", name) : NULL;
    free(folder);
    free(copy);
    return sibling;
}

/* Renaming over a file that a standard stream is redirected to would lose what is printed. */
static FILE *standard_stream_at(const struct stat *status)
{
    FILE *streams[] = {stdout, stderr};
    for (int i = 0; i < 2; i++) {
        struct stat open;
        if (fstat(fileno(streams[i]), &open) == 0 && open.st_dev == status->st_dev &&
            open.st_ino == status->st_ino)
            return streams[i];
    }
    return NULL;
}

static bool target_find_existing(output_file *file, const struct stat *status)
{
    if (S_ISDIR(status->st_mode)) {
        errno = EISDIR;
        return false;
    }
    file->standard = standard_stream_at(status);
    if (file->standard || !S_ISREG(status->st_mode))
        return true;
    file->existed = true;
    file->mode = status->st_mode & 0777;
    file->target = access(file->path, W_OK) == 0 ? realpath(file->path, NULL) : NULL;
    return file->target != NULL;
}

static bool target_find(output_file *file)
{
    if (strcmp(file->path, "-") == 0) {
        file->standard = stdout;
        return true;
    }
    struct stat status;
    if (stat(file->path, &status) == 0)
        return target_find_existing(file, &status);
    const char *slash = strrchr(file->path, '/');
    const char *name = slash ? slash + 1 : file->path;
    /* Neither a link to nothing nor a missing folder's name is a place for a file. */
    if (errno != ENOENT || lstat(file->path, &status) == 0 || name[0] == '\0')
        return false;
    mode_t mask = umask(0);
    umask(mask);
    file->mode = 0666 & ~mask;
    file->target = sibling_path(file->path, name);
    return file->target != NULL;
}

outcome files_add(file_set *set, const char *path)
{
    output_file *files = realloc(set->files, (set->count + 1) * sizeof *files);
    if (!files)
        return report_no_memory();
    set->files = files;
    output_file *added = &files[set->count++];
    *added = (output_file){.path = path};
    if (!target_find(added))
        return file_error_report(added);
    for (const output_file *other = files; added->target && other < added; other++)
        if (other->target && strcmp(other->target, added->target) == 0)
            return report_misuse("%s is named for two outputs", path);
    return DONE;
}

/* ---- Writing ---- */

static FILE *temporary_open(output_file *file)
{
    char *temporary = sibling_path(file->target, ".lazuli-XXXXXX");
    int descriptor = temporary ? mkstemp(temporary) : -1;
    if (descriptor < 0) {
        free(temporary);
        return NULL;
    }
    file->temporary = temporary;
    fchmod(descriptor, file->mode); /* some file systems have no modes */
    FILE *stream = fdopen(descriptor, "wb");
    if (!stream)
        close(descriptor);
    return stream;
}

outcome files_write(file_set *set, size_t index, file_writer *writer, const void *data)
{
    /* A closed pipe or a size limit should be an error, so that temporary files are removed. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    output_file *file = &set->files[index];
    FILE *stream = file->standard;
    if (!stream)
        stream = file->target ? temporary_open(file) : fopen(file->path, "wb");
    if (!stream)
        return file_error_report(file);
    bool written = writer(stream, data) && fflush(stream) == 0 &&
                   (!file->target || fsync(fileno(stream)) == 0 || errno == EINVAL);
    outcome result = written ? DONE : file_error_report(file);
    if (!file->standard && fclose(stream) != 0 && written)
        return file_error_report(file);
    return result;
}

/* ---- Committing ---- */

static void path_forget(char **path)
{
    free(*path);
    *path = NULL;
}

static bool file_commit(output_file *file)
{
    if (!file->target)
        return true;
    file->backup = file->existed ? text_join(file->temporary, ".old", "") : NULL;
    if (file->backup && link(file->target, file->backup) != 0)
        path_forget(&file->backup);
    if (rename(file->temporary, file->target) != 0)
        return false;
    path_forget(&file->temporary);
    return true;
}

static void file_take_back(output_file *file)
{
    if (!file->target)
        return;
    if (!file->existed)
        unlink(file->target);
    else if (!file->backup)
        report("%s was already replaced", file->path);
    else if (rename(file->backup, file->target) != 0)
        report("%s was already replaced; what it held is in %s", file->path, file->backup);
    path_forget(&file->backup);
}

outcome files_commit(file_set *set)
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

void files_free(file_set *set)
{
    for (size_t i = 0; i < set->count; i++) {
        output_file *file = &set->files[i];
        if (file->temporary)
            unlink(file->temporary);
        if (file->backup)
            unlink(file->backup);
        free(file->temporary);
        free(file->backup);
        free(file->target);
    }
    free(set->files);
}
