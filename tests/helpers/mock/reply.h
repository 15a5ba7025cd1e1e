/* How a mock of OpenCL answers a question, into a `reply` named `to`. */
#ifndef TESTS_HELPERS_MOCK_REPLY_H
#define TESTS_HELPERS_MOCK_REPLY_H

#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_ext.h>
#include <string.h>

typedef struct reply {
    size_t room;
    void *value;
    size_t *size;
} reply;

static inline cl_int reply_with(reply to, const void *value, size_t size)
{
    if (to.value && to.room < size)
        return CL_INVALID_VALUE;
    if (to.value)
        memcpy(to.value, value, size);
    if (to.size)
        *to.size = size;
    return CL_SUCCESS;
}

#define REPLY(type, ...) reply_with(to, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))
#define REPLY_TEXT(text) reply_with(to, text, strlen(text) + 1)

#endif
