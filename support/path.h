/* Names of files. */
#ifndef SUPPORT_PATH_H
#define SUPPORT_PATH_H

/* "FOLDER/NAME", to be freed by the caller; or NULL. */
char *path_join(const char *folder, const char *name);

/* Takes the next path off a list with colons between them: the longest start of it that names a
 * file, so that a name may have colons too, or else all up to the first. It is to be freed by the
 * caller, and NULL if memory runs out, or if the list has ended, which leaves *list NULL. */
char *path_list_take(const char **list);

#endif
