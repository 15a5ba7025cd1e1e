#include "cli/command.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void report(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("lazuli: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

outcome output_flush(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        return report_failure("cannot write to standard output: %s", strerror(errno));
    return DONE;
}

void environment_clear_deployment(void)
{
    unsetenv("LAZULI_NO_COMPILE");
    unsetenv("LAZULI_BUNDLES");
    unsetenv("LAZULI_RECORD");
    unsetenv("LAZULI_PROFILE");
}
