/* Names of files. */
#ifndef SUPPORT_PATH_H
#define SUPPORT_PATH_H

/* "FOLDER/NAME", to be freed by the caller; or NULL. */
char *path_join(const char *folder, const char *name);

#endif
