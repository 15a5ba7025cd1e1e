#include "cli/paths.h"

#include "support/pocl_folder.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

bool word_has_extension(const char *word, const char *extension)
{
    const char *dot = strrchr(word, '.');
    return dot && strcasecmp(dot, extension) == 0 &&
           (!strstr(word, "# ") || access(word, F_OK) == 0);
}

static void folder_delete(void *scratch, int number)
{
    (void)number;
    private_folder_delete(scratch);
}

/* Holds interrupts, until the folder is made. */
static void folder_begin(temporary_folder *folder)
{
    *folder = (temporary_folder){.deletion = {.run = folder_delete, .data = &folder->scratch}};
    interrupts_hold();
    cleanup_add(&folder->deletion);
}

outcome temporary_folder_create(temporary_folder *folder)
{
    folder_begin(folder);
    int cause = private_folder_create(&folder->scratch, false) ? 0 : errno;
    interrupts_release();
    if (cause == 0)
        return DONE;
    temporary_folder_remove(folder);
    return report_failure("cannot make a temporary folder: %s; set TMPDIR", strerror(cause));
}

void temporary_folder_for_pocl(temporary_folder *folder)
{
    folder_begin(folder);
    (void)pocl_folder_provide(&folder->scratch); /* the library reports a failure, if it matters */
    interrupts_release();
}

void temporary_folder_remove(temporary_folder *folder)
{
    interrupts_hold();
    cleanup_remove(&folder->deletion);
    private_folder_end(&folder->scratch);
    interrupts_release();
}
