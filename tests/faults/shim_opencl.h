/* What the stand-ins for OpenCL's functions share. */
#ifndef TESTS_FAULTS_SHIM_OPENCL_H
#define TESTS_FAULTS_SHIM_OPENCL_H

#include "tests/faults/shim.h"

#include <CL/cl.h>

#define FAILS(name) fault_strikes(FAULT_OPENCL, #name)
#define CALL(name, ...) (FAILS(name) ? fault_opencl_code() : __real_##name(__VA_ARGS__))

/* QUERY(name, (arguments), the parameters before those of the answer...) */
#define ANSWER room, answer, size
#define QUERY(name, arguments, ...)                                          \
    WRAP(cl_int, name, __VA_ARGS__, size_t room, void *answer, size_t *size) \
    {                                                                        \
        return FAILS(name) ? fault_opencl_code() : __real_##name arguments;  \
    }

/* Notes a finding if it is not. */
bool object_is_held(const void *object, const char *function);

/* What a function that creates something returns, when it fails and when it succeeds. */
void *object_refuse(cl_int *code);
void *object_note(void *object, const char *source);

#endif
