/* What the formats of archives have in common. Functions that return false have failed the task,
 * except that a writer may leave the cause in errno instead. */
#ifndef TOOLBOX_ARCHIVES_ARCHIVE_H
#define TOOLBOX_ARCHIVES_ARCHIVE_H

#include "toolbox/files/access.h"

/* One named array. */
typedef struct member {
    char *name;
    uint64_t place; /* in a zip file, its number there; in safetensors, the offset of its data */
    uint64_t bytes; /* once it is inflated */
} member;

typedef struct archive_reader {
    bool (*list)(task *t, lz_archive *archive); /* fills in the members and the directory */
    lz_array (*load)(task *t, lz_archive *archive, const member *wanted);
    void (*close)(void *directory);
} archive_reader;

struct lz_archive {
    char *path;
    FILE *file; /* NULL if the directory has taken it over */
    uint64_t file_bytes;
    const archive_reader *reader;
    void *directory; /* the format's own */
    member *members;
    size_t count;
};

extern const archive_reader npz_reader, safetensors_reader;

/* Room for so many members, of which none counts yet. */
bool members_reserve(task *t, lz_archive *archive, size_t count);
bool member_add(task *t, lz_archive *archive, const char *name, size_t length, member facts);

/* Fails the task with LZ_ERROR_FILE and "path: 'name': ...". The name may be NULL. */
bool archive_refuse(task *t, const lz_archive *archive, const char *name, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* The data of the writers below: evaluated arrays with distinct names. */
typedef struct archive_contents {
    task *t;
    size_t count;
    const char *const *names;
    const lz_array *arrays;
    bool compressed;
} archive_contents;

file_writer npz_write, safetensors_write;

#endif
