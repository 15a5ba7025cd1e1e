/* Makes every device look smaller than it is, and holds the program to that. Load it with
 * LD_PRELOAD, and name the limits in SMALL_DEVICE:
 *
 *     SMALL_DEVICE="doubles=0 atomics=0 arguments=256 group=64 kernel_group=16 local=1024"
 *
 * `atomics` are those on 64 bits, and `kernel_group` is a limit that each kernel has beneath the
 * device's. `memory` and `buffer` are the bytes in all buffers, and in one. `modern`, `longs` and
 * `little_endian` at 0 make a device of OpenCL 1.1, one without 64-bit integers, and a big-endian
 * one; those three change only what it says of itself. `starved` is the number of a launch, from 1,
 * whose last work-group never starts. */
#define _GNU_SOURCE

#include <CL/cl.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define REAL(name) (__extension__(__typeof__(&name)) dlsym(RTLD_NEXT, #name))
#define NO_LIMIT UINT64_MAX

static uint64_t limit_of(const char *name)
{
    const char *word = getenv("SMALL_DEVICE");
    size_t length = strlen(name);
    for (; word && *word; word += strcspn(word, " "), word += strspn(word, " "))
        if (strncmp(word, name, length) == 0 && word[length] == '=')
            return strtoull(word + length + 1, NULL, 10);
    return NO_LIMIT;
}

/* ---- Questions ---- */

/* Every answer that is lowered here has 64 bits. */
static void answer_lower(void *answer, const char *name)
{
    if (answer && *(uint64_t *)answer > limit_of(name))
        *(uint64_t *)answer = limit_of(name);
}

static void extension_hide(char *extensions, const char *name)
{
    for (char *found; (found = strstr(extensions, name));)
        memset(found, ' ', strcspn(found, " "));
}

static void identity_change(cl_device_info property, void *answer)
{
    if (property == CL_DEVICE_EXTENSIONS && limit_of("doubles") == 0)
        extension_hide(answer, "cl_khr_fp64");
    if (property == CL_DEVICE_EXTENSIONS && limit_of("atomics") == 0)
        extension_hide(answer, "cl_khr_int64_");
    if (property == CL_DEVICE_VERSION && limit_of("modern") == 0)
        memcpy(answer, "OpenCL 1.1", sizeof "OpenCL 1.1");
    if (property == CL_DEVICE_PROFILE && limit_of("longs") == 0)
        memcpy(answer, "EMBEDDED", sizeof "EMBEDDED"); /* all that there is room for */
    if (property == CL_DEVICE_ENDIAN_LITTLE && limit_of("little_endian") == 0)
        *(cl_bool *)answer = CL_FALSE;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    static const struct {
        cl_device_info property;
        const char *name;
    } lowered[] = {
        {CL_DEVICE_DOUBLE_FP_CONFIG, "doubles"},  {CL_DEVICE_MAX_PARAMETER_SIZE, "arguments"},
        {CL_DEVICE_MAX_WORK_GROUP_SIZE, "group"}, {CL_DEVICE_LOCAL_MEM_SIZE, "local"},
        {CL_DEVICE_GLOBAL_MEM_SIZE, "memory"},    {CL_DEVICE_MAX_MEM_ALLOC_SIZE, "buffer"},
    };
    cl_int code = REAL(clGetDeviceInfo)(device, param_name, param_value_size, param_value,
                                        param_value_size_ret);
    for (size_t i = 0; code == CL_SUCCESS && i < sizeof lowered / sizeof *lowered; i++)
        if (lowered[i].property == param_name)
            answer_lower(param_value, lowered[i].name);
    if (code == CL_SUCCESS && param_value)
        identity_change(param_name, param_value);
    return code;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info param_name, size_t param_value_size,
                                void *param_value, size_t *param_value_size_ret)
{
    cl_int code = REAL(clGetKernelWorkGroupInfo)(kernel, device, param_name, param_value_size,
                                                 param_value, param_value_size_ret);
    if (code == CL_SUCCESS && param_name == CL_KERNEL_WORK_GROUP_SIZE) {
        answer_lower(param_value, "group");
        answer_lower(param_value, "kernel_group");
    }
    return code;
}

/* ---- Sources ---- */

static void name_forbid(FILE *text, const char *prefix, const char *name, const char *suffix)
{
    fprintf(text, "#undef %s%s%s\n#define %s%s%s @not_on_this_device\n", prefix, name, suffix,
            prefix, name, suffix);
}

/* What the device lacks becomes a mistake wherever it is used. */
static void lacks_write(FILE *text)
{
    static const char *const widths[] = {"", "2", "3", "4", "8", "16"};
    static const char *const prefixes[] = {"", "as_", "convert_"};
    static const char *const atomics[] = {"add", "sub", "xchg", "cmpxchg", "min", "max"};
    if (limit_of("doubles") == 0) {
        fputs("#undef cl_khr_fp64\n", text);
        for (size_t i = 0; i < sizeof widths / sizeof *widths; i++)
            for (size_t k = 0; k < sizeof prefixes / sizeof *prefixes; k++)
                name_forbid(text, prefixes[k], "double", widths[i]);
    }
    if (limit_of("atomics") == 0) {
        /* NVIDIA's atomics on 32 bits are macros for these names. */
        fputs("#undef cl_khr_int64_base_atomics\n#ifndef __NV_CL_C_VERSION\n", text);
        for (size_t i = 0; i < sizeof atomics / sizeof *atomics; i++)
            name_forbid(text, "atom_", atomics[i], "");
        fputs("#endif\n", text);
    }
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret)
{
    char *source = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&source, &size);
    lacks_write(text);
    for (cl_uint i = 0; i < count; i++)
        fwrite(strings[i], 1, lengths && lengths[i] ? lengths[i] : strlen(strings[i]), text);
    fclose(text);
    cl_program made =
        REAL(clCreateProgramWithSource)(context, 1, (const char **)&source, &size, errcode_ret);
    free(source);
    return made;
}

/* ---- Launches ---- */

/* A kernel's arguments are set in order. */
cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value)
{
    static _Thread_local size_t bytes;
    bytes = (arg_index == 0 ? 0 : bytes) + arg_size;
    return bytes > limit_of("arguments")
               ? CL_OUT_OF_RESOURCES
               : REAL(clSetKernelArg)(kernel, arg_index, arg_size, arg_value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
    cl_device_id device = NULL;
    cl_ulong local_bytes = 0;
    size_t items = 1;
    clGetCommandQueueInfo(command_queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes,
                             &local_bytes, NULL);
    for (cl_uint i = 0; local_work_size && i < work_dim; i++)
        items *= local_work_size[i];
    if (items > limit_of("group") || items > limit_of("kernel_group"))
        return CL_INVALID_WORK_GROUP_SIZE;
    if (local_bytes > limit_of("local"))
        return CL_OUT_OF_RESOURCES;
    static _Atomic uint64_t launches;
    size_t fewer = global_work_size[0] - items;
    return REAL(clEnqueueNDRangeKernel)(
        command_queue, kernel, work_dim, global_work_offset,
        ++launches == limit_of("starved") ? &fewer : global_work_size, local_work_size,
        num_events_in_wait_list, event_wait_list, event);
}

/* ---- Buffers ---- */

static _Atomic uint64_t bytes_in_use;

static void CL_CALLBACK buffer_forget(cl_mem memory, void *size)
{
    (void)memory;
    bytes_in_use -= (uintptr_t)size;
}

/* A driver may report a buffer's end from another thread, a little after it came. */
static bool memory_has_room(size_t size)
{
    for (int waits = 0; waits < 100 && bytes_in_use + size > limit_of("memory"); waits++)
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    return bytes_in_use + size <= limit_of("memory");
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *errcode_ret)
{
    cl_int refusal = size > limit_of("buffer") ? CL_INVALID_BUFFER_SIZE
                     : !memory_has_room(size)  ? CL_MEM_OBJECT_ALLOCATION_FAILURE
                                               : CL_SUCCESS;
    if (refusal != CL_SUCCESS) {
        if (errcode_ret)
            *errcode_ret = refusal;
        return NULL;
    }
    cl_mem memory = REAL(clCreateBuffer)(context, flags, size, host_ptr, errcode_ret);
    if (memory &&
        clSetMemObjectDestructorCallback(memory, buffer_forget, (void *)size) == CL_SUCCESS)
        bytes_in_use += size;
    return memory;
}
