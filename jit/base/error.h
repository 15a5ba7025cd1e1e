/* Errors as shared, immutable values, and each thread's last one. */
#ifndef JIT_BASE_ERROR_H
#define JIT_BASE_ERROR_H

#include "jit/base/text.h"
#include "lazuli/types.h"

typedef struct error error;

/* Never NULL: when memory runs out, the result is error_out_of_memory(). */
error *error_new(lz_status status, const char *format, ...) PRINTF_LIKE(2, 3);
error *error_out_of_memory(void);

/* The same with the message "site: name: cause", or "name: cause" without a site. */
error *error_at(lz_status status, lz_site site, const char *name, const char *format, ...)
    PRINTF_LIKE(4, 5);
error *error_at_list(lz_status status, lz_site site, const char *name, const char *format,
                     va_list arguments) PRINTF_LIKE(4, 0);

/* Both accept NULL, and are safe across threads. */
error *error_retain(error *failure);
void error_release(error *failure);

/* An urgent fault fails the evaluation of what depends on it, where others wait for a read. Only a
 * new error may be made so. */
error *error_make_urgent(error *failure);
bool error_is_urgent(const error *failure);

lz_status error_status(const error *failure);
const char *error_message(const error *failure);

/* A status that the user's code gave for a failure; LZ_ERROR_ARGUMENT if it is none. */
lz_status status_as_failure(lz_status status);

/* Makes this the thread's last error, taking over the reference, and returns its status. */
lz_status error_report(error *failure);

#endif
