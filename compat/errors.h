/* Each thread's last error, as af_get_last_error gives it. */
#ifndef COMPAT_ERRORS_H
#define COMPAT_ERRORS_H

#include <af/defines.h>
#include <lazuli/types.h>
#include <stdarg.h>

#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

/* These replace the thread's message, and return the code. `name` may be NULL. */
af_err error_set(af_err code, const char *format, ...) PRINTF_LIKE(2, 3);
af_err error_set_list(af_err code, const char *name, const char *format, va_list arguments)
    PRINTF_LIKE(3, 0);

af_err error_code_of(lz_status status);

#endif
