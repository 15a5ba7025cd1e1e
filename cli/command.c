#include "cli/command.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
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
