/* Replacing a file so that readers see the old one or the new one, never a part.
 *
 * The contents go under a temporary name beside the target, and are renamed once they are whole.
 * A link stays a link, a file keeps its permissions and as far as allowed its owner and group, and
 * one that is read-only is refused. What cannot be replaced, such as a pipe, is written directly. A
 * failure leaves its cause in errno. */
#ifndef SUPPORT_REPLACEMENT_H
#define SUPPORT_REPLACEMENT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

typedef struct replacement {
    int folder;      /* borrowed: what relative names start from */
    char *target;    /* past any link */
    char *temporary; /* while that file exists */
    uint64_t stamp;  /* what tells the temporary file from other writers' */
    mode_t mode;     /* of the old file, or else for the new one, before the umask */
    uid_t owner;     /* these two of the old file */
    gid_t group;
    bool existed;
    bool direct;  /* the target is no regular file */
    bool durable; /* the new file is whole after a power cut too */
} replacement;

/* Returns false with errno set. */
typedef bool file_writer(FILE *stream, const void *data);

/* All of the steps below. */
bool file_replace(const char *path, file_writer *writer, const void *data);

/* ---- Step by step: begin, fill, commit, and in any case end ---- */

/* Finds the target, and changes nothing on the disk. */
bool replacement_begin(replacement *r, const char *path);

/* For a file of Lazuli's own: whatever has that name goes, and the new one is not durable. */
bool replacement_begin_in(replacement *r, int folder, const char *name);

bool replacement_fill(replacement *r, file_writer *writer, const void *data);

/* As descriptor_write does, this raises no SIGXFSZ. */
bool replacement_fill_bytes(replacement *r, const void *bytes, size_t size);

bool replacement_commit(replacement *r);

/* Removes what was not committed, and keeps errno. A zeroed replacement may be ended too. */
void replacement_end(replacement *r);

/* ---- Temporary names ---- */

/* To be freed by the caller; or NULL. */
char *temporary_name(const char *target, uint64_t stamp);

/* Whether this is what temporary_name adds to a name. */
bool suffix_is_temporary(const char *suffix);

#endif
