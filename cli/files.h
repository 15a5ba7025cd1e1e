/* Output files that appear together or not at all: none is committed until all are complete. A
 * pipe, a device, and "-" for standard output are written directly. */
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include "cli/formats.h"
#include "cli/interrupt.h"
#include "support/replacement.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct output_file {
    const char *path; /* as the user wrote it */
    replacement replacing;
    char *place;    /* the name that all paths to the target share; NULL if written directly */
    char *backup;   /* while that exists: a second link to what the target held */
    FILE *standard; /* the standard stream that the path stands for, if any */
    size_t writer;  /* its own index, or that of the first name for the same archive */
} output_file;

/* Zero is the empty set. */
typedef struct file_set {
    output_file *files;
    size_t count;
    cleanup staged; /* deletes the temporary files */
} file_set;

/* Checks that the path can be written in that format and adds it, without touching the disk. All
 * are added before any is written. Only an archive may be named twice. */
outcome files_add(file_set *set, const char *path, output_format format);

/* Gives the contents of the file at `index`. The writer returns false with errno set, to 0 if it
 * has reported the cause itself. */
outcome files_write(file_set *set, size_t index, file_writer *writer, const void *data);

/* Puts every file in place. If one cannot be, those before it are taken back. */
outcome files_commit(file_set *set);

/* Also removes whatever was not committed. */
void files_free(file_set *set);

#endif
