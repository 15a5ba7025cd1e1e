/* What the extension of a file's name promises about its contents. */
#ifndef CLI_FORMATS_H
#define CLI_FORMATS_H

#include "cli/command.h"

typedef enum output_format {
    FORMAT_ARRAY,
    FORMAT_JSON,
    FORMAT_HTML,
    FORMAT_DOT,
    FORMAT_BUNDLE
} output_format;

bool extension_is_known(const char *path);

/* Refuses a name that stands for another format. One with no known extension promises nothing. */
outcome format_check(const char *path, output_format format);

#endif
