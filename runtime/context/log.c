#include "runtime/context/log.h"

#include "runtime/context/context.h"

/* It carries the function, since another thread may close the context before it is delivered. */
typedef struct letter {
    deferred_call delivery; /* first, so that it leads to its letter */
    lz_log_function *log;
    void *data;
    lz_log_level level;
    text message;
} letter;

static void letter_deliver(deferred_call *delivery)
{
    letter *sent = (letter *)delivery;
    for (size_t i = 0; i < sent->message.length; i++)
        if (sent->message.bytes[i] == '\n')
            sent->message.bytes[i] = ' ';
    if (!sent->message.failed)
        sent->log(sent->level, text_string(&sent->message), sent->data);
    text_free(&sent->message);
    free(sent);
}

PRINTF_LIKE(3, 0)
static letter *letter_write(const runtime *cx, lz_log_level level, const char *format,
                            va_list arguments)
{
    letter *written = cx->options.log ? malloc(sizeof *written) : NULL;
    if (!written)
        return NULL;
    *written = (letter){.delivery.run = letter_deliver,
                        .log = cx->options.log,
                        .data = cx->options.log_data,
                        .level = level};
    text_print_list(&written->message, format, arguments);
    return written;
}

void log_later(runtime *cx, lz_log_level level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    letter *written = letter_write(cx, level, format, arguments);
    va_end(arguments);
    if (written)
        graph_defer(&cx->graph, &written->delivery);
}

void log_now(const runtime *cx, lz_log_level level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    letter *written = letter_write(cx, level, format, arguments);
    va_end(arguments);
    if (written)
        letter_deliver(&written->delivery);
}
