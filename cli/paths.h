/* Names of files, and temporary folders. */
#ifndef CLI_PATHS_H
#define CLI_PATHS_H

#include "cli/command.h"
#include "cli/interrupt.h"
#include "support/private_folder.h"

/* Whether a word is the name of a file with that extension, in either case, and not the text of a
 * program whose comment ends so. */
bool word_has_extension(const char *word, const char *extension);

/* A scratch folder that an interrupt deletes too. */
typedef struct temporary_folder {
    private_folder scratch;
    cleanup deletion;
} temporary_folder;

outcome temporary_folder_create(temporary_folder *folder);

/* Makes one only if PoCL needs it, for this process and its children. The library would too, but
 * could not delete it on an interrupt. */
void temporary_folder_for_pocl(temporary_folder *folder);

void temporary_folder_remove(temporary_folder *folder);

#endif
