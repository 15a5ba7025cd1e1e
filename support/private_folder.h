/* Temporary folders that only this user can enter. A process locks each of its own, so those that a
 * killed process left can be told from those in use, and go when the next one is made. */
#ifndef SUPPORT_PRIVATE_FOLDER_H
#define SUPPORT_PRIVATE_FOLDER_H

#include <stdbool.h>

/* Zero is none. */
typedef struct private_folder {
    char *path; /* absolute */
    int lock;
} private_folder;

/* In TMPDIR, or in the first of the usual places that will do. With `for_code`, libraries can be
 * loaded from it. False with errno set. */
bool private_folder_create(private_folder *scratch, bool for_code);

/* Deletes the folder with all that is in it. Safe in a signal handler. */
void private_folder_delete(const private_folder *scratch);

/* Deletes it, and makes it none. */
void private_folder_end(private_folder *scratch);

/* Whether the folder's file system lets libraries be loaded. */
bool folder_runs_code(const char *path);

#endif
