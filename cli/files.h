/* Output files that appear together or not at all.
 *
 * Each is written under a temporary name beside its target, and renamed once all are complete.
 * What cannot be replaced in that way (a pipe, a device, or "-" for standard output) is written
 * directly. */
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include "cli/command.h"

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

typedef struct output_file {
    const char *path; /* as the user wrote it */
    char *target;     /* with links resolved; NULL if it is written directly */
    char *temporary;  /* while that file exists */
    char *backup;     /* likewise: a second link to what the target held */
    bool existed;
    mode_t mode;
    FILE *standard; /* the standard stream that the path stands for, if any */
} output_file;

/* Zero is the empty set. */
typedef struct file_set {
    output_file *files;
    size_t count;
} file_set;

/* Checks that the path can be written and adds it, without touching the disk. */
outcome files_add(file_set *set, const char *path);

/* Gives the contents of the file at `index`. The writer returns false with errno set, to 0 if it
 * has reported the cause itself. */
typedef bool file_writer(FILE *stream, const void *data);
outcome files_write(file_set *set, size_t index, file_writer *writer, const void *data);

/* Puts every file in place. If one cannot be, those before it are taken back. */
outcome files_commit(file_set *set);

/* Also removes whatever was not committed. */
void files_free(file_set *set);

#endif
