/* Names of files, and temporary folders. */
#ifndef CLI_PATHS_H
#define CLI_PATHS_H

#include <stdbool.h>

/* Whether a word is the name of a file with that extension, in either case, and not the text of a
 * program whose comment ends so. */
bool word_has_extension(const char *word, const char *extension);

/* Makes a folder under TMPDIR, whose name ends in XXXXXX as for mkdtemp. Returns its absolute
 * path, or reports why not and returns NULL. */
char *temporary_folder_create(const char *name);

/* Deletes the folder with the files in it, and frees the path. */
void temporary_folder_remove(char *folder);

#endif
