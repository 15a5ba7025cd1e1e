/* The real driver builds each source once, and every later request gets that program. What passes
 * for its binary is its number here, so a round spends no time in the driver's compiler. */
#include "tests/faults/shim_opencl.h"

#include <pthread.h>
#include <string.h>

enum {
    MOST_PROGRAMS = 128
};

typedef struct kept_program {
    char *source;
    cl_program real;
    bool built;
} kept_program;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kept_program programs[MOST_PROGRAMS];
static size_t program_count;

char *__real_strdup(const char *text);

static size_t program_number(cl_program real)
{
    size_t number = 0;
    while (programs[number].real != real)
        number++;
    return number;
}

WRAP(cl_program, clCreateProgramWithSource, cl_context context, cl_uint count, const char **sources,
     const size_t *lengths, cl_int *code)
{
    if (FAILS(clCreateProgramWithSource))
        return object_refuse(code);
    pthread_mutex_lock(&lock);
    size_t number = 0;
    while (number < program_count && strcmp(programs[number].source, sources[0]) != 0)
        number++;
    *code = number < MOST_PROGRAMS ? CL_SUCCESS : CL_INVALID_VALUE;
    if (number == program_count && *code == CL_SUCCESS)
        programs[program_count++] = (kept_program){
            .source = __real_strdup(sources[0]),
            .real = __real_clCreateProgramWithSource(context, count, sources, lengths, code)};
    pthread_mutex_unlock(&lock);
    return *code == CL_SUCCESS ? object_note(programs[number].real, "clCreateProgramWithSource")
                               : NULL;
}

WRAP(cl_program, clCreateProgramWithBinary, cl_context context, cl_uint count,
     const cl_device_id *devices, const size_t *sizes, const unsigned char **binaries,
     cl_int *statuses, cl_int *code)
{
    (void)context, (void)count, (void)devices, (void)statuses;
    if (FAILS(clCreateProgramWithBinary))
        return object_refuse(code);
    size_t number = MOST_PROGRAMS;
    if (sizes[0] == sizeof number)
        memcpy(&number, binaries[0], sizeof number);
    if (number >= MOST_PROGRAMS) {
        finding_note("a damaged binary reached the driver");
        return object_refuse(code);
    }
    *code = CL_SUCCESS;
    return object_note(programs[number].real, "clCreateProgramWithBinary");
}

WRAP(cl_int, clBuildProgram, cl_program real, cl_uint count, const cl_device_id *devices,
     const char *options, void *notify, void *data)
{
    if (FAILS(clBuildProgram))
        return fault_opencl_code();
    pthread_mutex_lock(&lock);
    kept_program *kept = &programs[program_number(real)];
    cl_int code = kept->built ? CL_SUCCESS
                              : __real_clBuildProgram(real, count, devices, options, notify, data);
    kept->built = code == CL_SUCCESS;
    pthread_mutex_unlock(&lock);
    return code;
}

WRAP(cl_int, clGetProgramInfo, cl_program real, cl_program_info name, size_t room, void *answer,
     size_t *size)
{
    if (!object_is_held(real, "clGetProgramInfo") || FAILS(clGetProgramInfo))
        return fault_opencl_code();
    size_t number = program_number(real);
    if (size)
        *size = sizeof number;
    if (name == CL_PROGRAM_BINARY_SIZES)
        *(size_t *)answer = sizeof number;
    else if (name == CL_PROGRAM_BINARIES)
        memcpy(*(unsigned char **)answer, &number, sizeof number);
    else
        return __real_clGetProgramInfo(real, name, room, answer, size);
    return CL_SUCCESS;
}
