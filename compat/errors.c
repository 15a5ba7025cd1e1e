#include "compat/errors.h"

#include "compat/settings.h"

#include <af/exception.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_key_t message_key;
static bool message_key_made;
static _Thread_local af_err last_code;

static void message_key_create(void)
{
    message_key_made = pthread_key_create(&message_key, free) == 0;
}

/* Takes over the new message, and hands over the old one. */
static char *message_exchange(char *fresh)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, message_key_create);
    char *old = message_key_made ? pthread_getspecific(message_key) : NULL;
    if (!message_key_made || pthread_setspecific(message_key, fresh) != 0)
        free(fresh);
    return old;
}

af_err error_set_list(af_err code, const char *name, const char *format, va_list arguments)
{
    char *message = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&message, &length);
    if (stream) {
        if (name)
            fprintf(stream, "%s: ", name);
        vfprintf(stream, format, arguments);
        fclose(stream);
    }
    if (message && setting_is_on("AF_PRINT_ERRORS"))
        fprintf(stderr, "%s\n", message);
    free(message_exchange(message));
    return last_code = code;
}

af_err error_set(af_err code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_set_list(code, NULL, format, arguments);
    va_end(arguments);
    return code;
}

af_err error_code_of(lz_status status)
{
    switch (status) {
    case LZ_OK:
        return AF_SUCCESS;
    case LZ_ERROR_HANDLE:
        return AF_ERR_INVALID_ARRAY;
    case LZ_ERROR_SHAPE:
    case LZ_ERROR_LIMIT:
        return AF_ERR_SIZE;
    case LZ_ERROR_TYPE:
        return AF_ERR_TYPE;
    case LZ_ERROR_ARGUMENT:
    case LZ_ERROR_INDEX:
        return AF_ERR_ARG;
    case LZ_ERROR_MEMORY:
        return AF_ERR_NO_MEM;
    case LZ_ERROR_NO_DEVICE:
    case LZ_ERROR_BUILD:
    case LZ_ERROR_DEVICE:
        return AF_ERR_DRIVER;
    case LZ_ERROR_UNSUPPORTED:
        return strstr(lz_last_error(), "double precision") ? AF_ERR_NO_DBL : AF_ERR_NOT_CONFIGURED;
    case LZ_ERROR_SCOPE:
    case LZ_ERROR_PROGRAM:
        return AF_ERR_INTERNAL;
    default:
        return AF_ERR_RUNTIME;
    }
}

const char *af_err_to_string(af_err err)
{
    static const struct {
        af_err code;
        const char *meaning;
    } meanings[] = {
        {AF_SUCCESS, "Success"},
        {AF_ERR_NO_MEM, "Out of host or device memory"},
        {AF_ERR_DRIVER, "The OpenCL driver is missing or has failed"},
        {AF_ERR_RUNTIME, "The call could not be carried out"},
        {AF_ERR_INVALID_ARRAY, "Not a live array"},
        {AF_ERR_ARG, "An argument has a value that is not accepted"},
        {AF_ERR_SIZE, "The dimensions do not fit"},
        {AF_ERR_TYPE, "The function does not take this type"},
        {AF_ERR_DIFF_TYPE, "The arrays differ in type"},
        {AF_ERR_BATCH, "The batches do not fit"},
        {AF_ERR_DEVICE, "The array is not on the active device"},
        {AF_ERR_NOT_SUPPORTED, "The function is not provided"},
        {AF_ERR_NOT_CONFIGURED, "This build lacks a library that the function needs"},
        {AF_ERR_NONFREE, "The function needs code that is not free"},
        {AF_ERR_NO_DBL, "The device has no double precision"},
        {AF_ERR_NO_GFX, "There is no display, or no library to draw with"},
        {AF_ERR_NO_HALF, "The device has no half precision"},
        {AF_ERR_LOAD_LIB, "The back end cannot be loaded"},
        {AF_ERR_LOAD_SYM, "The back end lacks the function"},
        {AF_ERR_ARR_BKND_MISMATCH, "The array belongs to another back end"},
        {AF_ERR_INTERNAL, "A fault inside the library"},
    };
    for (size_t i = 0; i < sizeof meanings / sizeof *meanings; i++)
        if (meanings[i].code == err)
            return meanings[i].meaning;
    return "Unknown error";
}

/* Reading the message clears it. */
void af_get_last_error(char **msg, dim_t *len)
{
    char *message = message_exchange(NULL);
    if (!message)
        message = strdup(last_code ? af_err_to_string(last_code) : "");
    last_code = AF_SUCCESS;
    if (len)
        *len = message ? (dim_t)strlen(message) : 0;
    if (msg)
        *msg = message;
    else
        free(message);
}
