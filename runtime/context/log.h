/* Messages for the caller's log function, which never runs under a lock of ours. Without one these
 * cost a test, and when memory runs out the message is lost. */
#ifndef RUNTIME_CONTEXT_LOG_H
#define RUNTIME_CONTEXT_LOG_H

#include "runtime/context/context.h"

/* For a thread that has the context locked. The message goes out when its call ends. */
void log_later(runtime *cx, lz_log_level level, const char *format, ...) PRINTF_LIKE(3, 4);

/* For a thread that holds no lock: one that has paused, or one of Lazuli's own. */
void log_now(const runtime *cx, lz_log_level level, const char *format, ...) PRINTF_LIKE(3, 4);

#endif
