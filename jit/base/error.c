#include "jit/base/error.h"

#include "jit/base/list.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

struct error {
    atomic_uint references;
    lz_status status;
    bool urgent;
    text message;
};

static error no_memory = {.status = LZ_ERROR_MEMORY};

error *error_out_of_memory(void)
{
    return &no_memory;
}

error *error_new(lz_status status, const char *format, ...)
{
    error *failure = calloc(1, sizeof *failure);
    if (!failure)
        return &no_memory;
    atomic_init(&failure->references, 1);
    failure->status = status;
    va_list arguments;
    va_start(arguments, format);
    text_print_list(&failure->message, format, arguments);
    va_end(arguments);
    if (!failure->message.failed)
        return failure;
    error_release(failure);
    return &no_memory;
}

error *error_at_list(lz_status status, lz_site site, const char *name, const char *format,
                     va_list arguments)
{
    text cause = {0};
    text_print_list(&cause, format, arguments);
    error *failure = cause.failed ? &no_memory
                                  : error_new(status, "%s%s%s: %s", site ? site : "",
                                              site ? ": " : "", name, text_string(&cause));
    text_free(&cause);
    return failure;
}

error *error_at(lz_status status, lz_site site, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error *failure = error_at_list(status, site, name, format, arguments);
    va_end(arguments);
    return failure;
}

error *error_retain(error *failure)
{
    if (failure && failure != &no_memory)
        atomic_fetch_add(&failure->references, 1);
    return failure;
}

void error_release(error *failure)
{
    if (!failure || failure == &no_memory || atomic_fetch_sub(&failure->references, 1) > 1)
        return;
    text_free(&failure->message);
    free(failure);
}

error *error_make_urgent(error *failure)
{
    if (failure != &no_memory)
        failure->urgent = true;
    return failure;
}

bool error_is_urgent(const error *failure)
{
    return failure && failure->urgent;
}

lz_status error_status(const error *failure)
{
    return failure->status;
}

const char *error_message(const error *failure)
{
    return failure == &no_memory ? "out of host memory" : text_string(&failure->message);
}

/* The key exists only for its destructor, which releases the last error when a thread ends. */
static _Thread_local error *last;
static pthread_key_t exit_key;
static bool has_exit_key;

static void last_release(void *unused)
{
    (void)unused;
    error_release(last);
    last = NULL;
}

static void exit_key_create(void)
{
    has_exit_key = pthread_key_create(&exit_key, last_release) == 0;
}

lz_status error_report(error *failure)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, exit_key_create);
    if (has_exit_key)
        pthread_setspecific(exit_key, failure);
    error_release(last);
    last = failure;
    return failure->status;
}

const char *lz_last_error(void)
{
    return last ? error_message(last) : "";
}

lz_status lz_last_status(void)
{
    return last ? last->status : LZ_OK;
}

const char *lz_status_name(lz_status status)
{
#define NAMED(status) [status] = #status
    static const char *const names[] = {NAMED(LZ_OK),
                                        NAMED(LZ_ERROR_ARGUMENT),
                                        NAMED(LZ_ERROR_HANDLE),
                                        NAMED(LZ_ERROR_SCOPE),
                                        NAMED(LZ_ERROR_SHAPE),
                                        NAMED(LZ_ERROR_TYPE),
                                        NAMED(LZ_ERROR_INDEX),
                                        NAMED(LZ_ERROR_PROGRAM),
                                        NAMED(LZ_ERROR_MEMORY),
                                        NAMED(LZ_ERROR_NO_DEVICE),
                                        NAMED(LZ_ERROR_UNSUPPORTED),
                                        NAMED(LZ_ERROR_BUILD),
                                        NAMED(LZ_ERROR_DEVICE),
                                        NAMED(LZ_ERROR_LIMIT),
                                        NAMED(LZ_ERROR_FILE),
                                        NAMED(LZ_ERROR_FORBIDDEN),
                                        NAMED(LZ_ERROR_INTERRUPTED)};
#undef NAMED
    return (size_t)status < COUNT_OF(names) ? names[status] : "invalid";
}

lz_status status_as_failure(lz_status status)
{
    return status == LZ_OK || strcmp(lz_status_name(status), "invalid") == 0 ? LZ_ERROR_ARGUMENT
                                                                             : status;
}
