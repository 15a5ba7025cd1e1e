#include "runtime/device.h"

#include "jit/base/list.h"
#include "jit/base/numbers.h"

#include <CL/cl_ext.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_PLATFORMS = 32,
    MAX_DEVICES = 64
};

typedef LIST(device) device_list;

#define DEFINE_QUERY(name, type)                                            \
    static type name(const device *found, cl_device_info property)          \
    {                                                                       \
        type answer = 0;                                                    \
        clGetDeviceInfo(found->id, property, sizeof answer, &answer, NULL); \
        return answer;                                                      \
    }
DEFINE_QUERY(query_uint, cl_uint)
DEFINE_QUERY(query_ulong, cl_ulong)
DEFINE_QUERY(query_size, size_t)

/* A string of the device, or of its platform; to be freed. NULL when memory runs out. */
static char *query_string(const device *found, bool of_platform, cl_uint property)
{
    size_t size = 0;
    cl_int code = of_platform ? clGetPlatformInfo(found->platform, property, 0, NULL, &size)
                              : clGetDeviceInfo(found->id, property, 0, NULL, &size);
    size = code == CL_SUCCESS ? size : 0;
    char *answer = calloc(size + 1, 1);
    if (answer && of_platform)
        clGetPlatformInfo(found->platform, property, size, answer, NULL);
    else if (answer)
        clGetDeviceInfo(found->id, property, size, answer, NULL);
    return answer;
}

static bool name_append(char *name, size_t size, const device *found, bool of_platform,
                        cl_uint property)
{
    char *answer = query_string(found, of_platform, property);
    if (!answer)
        return false;
    size_t length = strlen(name);
    (void)snprintf(name + length, size - length, "%s%s", length > 0 ? ", " : "", answer);
    free(answer);
    return true;
}

/* False when memory runs out: the names are part of the cache's keys, so none may be missing. */
static bool device_describe(device *found)
{
    found->type = query_ulong(found, CL_DEVICE_TYPE);
    found->memory_bytes = query_ulong(found, CL_DEVICE_GLOBAL_MEM_SIZE);
    found->largest_buffer = query_ulong(found, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    found->shares_memory = query_uint(found, CL_DEVICE_HOST_UNIFIED_MEMORY);
    found->rounds_correctly =
        query_ulong(found, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    char *extensions = query_string(found, false, CL_DEVICE_EXTENSIONS);
    if (!extensions)
        return false;
    found->long_atomics = strstr(extensions, "cl_khr_int64_base_atomics");
    free(extensions);
    char *platform = found->platform_name;
    return name_append(found->name, sizeof found->name, found, false, CL_DEVICE_NAME) &&
           name_append(platform, sizeof found->platform_name, found, true, CL_PLATFORM_NAME) &&
           name_append(platform, sizeof found->platform_name, found, true, CL_PLATFORM_VERSION) &&
           name_append(found->driver, sizeof found->driver, found, false, CL_DRIVER_VERSION) &&
           name_append(found->driver, sizeof found->driver, found, false, CL_DEVICE_VERSION);
}

/* Some releases of Khronos's loader cut OCL_ICD_FILENAMES apart in the environment itself, which
 * would leave the host's child processes with only the first driver. This mends the cuts. */
static cl_uint platforms_list(cl_platform_id platforms[MAX_PLATFORMS])
{
    char *drivers = getenv("OCL_ICD_FILENAMES"); /* NOLINT(concurrency-mt-unsafe) */
    size_t length = drivers ? strlen(drivers) : 0;
    cl_uint count = 0;
    cl_int code = clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    for (size_t i = 0; i < length; i++)
        if (drivers[i] == '\0')
            drivers[i] = ':';
    return code == CL_SUCCESS ? count : 0;
}

/* Every device that can compile and run kernels, in the loader's order. */
static bool devices_list(device_list *devices)
{
    /* Loaders and drivers start up on first use, and not all do so safely from two threads. */
    static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
    cl_platform_id platforms[MAX_PLATFORMS];
    bool listed = true;
    pthread_mutex_lock(&starting);
    cl_uint platform_count = platforms_list(platforms);
    for (cl_uint p = 0; p < platform_count && p < MAX_PLATFORMS; p++) {
        cl_device_id ids[MAX_DEVICES];
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count) !=
            CL_SUCCESS)
            continue;
        for (cl_uint i = 0; i < count && i < MAX_DEVICES && listed; i++) {
            device found = {.platform = platforms[p], .id = ids[i]};
            if (query_uint(&found, CL_DEVICE_AVAILABLE) &&
                query_uint(&found, CL_DEVICE_COMPILER_AVAILABLE))
                listed = device_describe(&found) && list_push(devices, found);
        }
    }
    pthread_mutex_unlock(&starting);
    return listed;
}

static int ascii_lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool name_contains(const char *name, const char *part)
{
    for (; *name; name++) {
        size_t i = 0;
        while (part[i] && ascii_lower(name[i]) == ascii_lower(part[i]))
            i++;
        if (!part[i])
            return true;
    }
    return false;
}

static bool device_matches(const device *found, size_t index, const char *choice)
{
    if (!choice)
        return true;
    if (strlen(choice) == 3 && name_contains(choice, "gpu"))
        return found->type & CL_DEVICE_TYPE_GPU;
    if (strlen(choice) == 3 && name_contains(choice, "cpu"))
        return found->type & CL_DEVICE_TYPE_CPU;
    /* Three digits or more are part of a name, such as 4090. */
    if (strlen(choice) < 3 && strspn(choice, "0123456789") == strlen(choice))
        return strtoul(choice, NULL, 10) == index;
    return name_contains(found->name, choice) || name_contains(found->platform_name, choice);
}

/* A GPU with its own memory, then any GPU, then a CPU; among equals, the most cycles a second. */
static uint64_t device_merit(const device *found)
{
    uint64_t rank = found->type & CL_DEVICE_TYPE_CPU ? 1 : 0;
    if (found->type & CL_DEVICE_TYPE_GPU)
        rank = found->shares_memory ? 2 : 3;
    uint64_t cycles = (uint64_t)query_uint(found, CL_DEVICE_MAX_COMPUTE_UNITS) *
                      query_uint(found, CL_DEVICE_MAX_CLOCK_FREQUENCY);
    return rank << 48 | cycles;
}

static error *no_device_error(const device_list *devices, const char *choice)
{
    if (devices->count == 0)
        return error_new(LZ_ERROR_NO_DEVICE,
                         "found no OpenCL device. To run on the CPU, install PoCL: the package "
                         "pocl-opencl-icd on Debian and Ubuntu, or pocl on Fedora and Arch. For a "
                         "GPU, install its OpenCL driver: nvidia-opencl-icd, intel-opencl-icd or "
                         "rocm-opencl-icd");
    text list = {0};
    for (size_t i = 0; i < devices->count; i++)
        text_print(&list, "\n  %zu: %s (%s)", i, devices->items[i].name,
                   devices->items[i].platform_name);
    error *failure =
        error_new(LZ_ERROR_NO_DEVICE, "no OpenCL device matches \"%s\"; the devices are:%s", choice,
                  text_string(&list));
    text_free(&list);
    return failure;
}

error *device_choose(const char *choice, device *found)
{
    device_list devices = {0};
    error *failure = devices_list(&devices) ? NULL : error_out_of_memory();
    const device *best = NULL;
    for (size_t i = 0; i < devices.count; i++)
        if (device_matches(&devices.items[i], i, choice) &&
            (!best || device_merit(&devices.items[i]) > device_merit(best)))
            best = &devices.items[i];
    if (best)
        *found = *best;
    else if (!failure)
        failure = no_device_error(&devices, choice);
    list_free(&devices);
    return failure;
}

/* From Volta on, the threads of a warp make progress independently, which waiting for mail needs.
 */
static bool device_takes_ptx(const device *found)
{
    return strncmp(found->platform_name, "NVIDIA CUDA", 11) == 0 &&
           query_uint(found, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >= 7;
}

device_limits device_limits_of(const device *found, bool gpu_form)
{
    int64_t native_bytes = 4 * (int64_t)query_uint(found, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
    return (device_limits){
        .gpu_form = gpu_form,
        .doubles = query_ulong(found, CL_DEVICE_DOUBLE_FP_CONFIG) != 0,
        .long_atomics = found->long_atomics,
        .inline_ptx = gpu_form && device_takes_ptx(found),
        .vector_bytes = gpu_form ? 16 : (int)greatest(16, least(native_bytes, 64)),
        .compute_units = (int)greatest(1, query_uint(found, CL_DEVICE_MAX_COMPUTE_UNITS)),
        .max_local_size = (int)greatest(
            1, least((int64_t)query_size(found, CL_DEVICE_MAX_WORK_GROUP_SIZE), 1024)),
        .local_bytes = (int)least((int64_t)query_ulong(found, CL_DEVICE_LOCAL_MEM_SIZE), 1 << 20),
        .parameter_bytes =
            (int)least((int64_t)query_size(found, CL_DEVICE_MAX_PARAMETER_SIZE), 1 << 15),
        .cache_bytes = (int64_t)query_ulong(found, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE)};
}

lz_status opencl_status(cl_int code)
{
    bool memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
    return memory ? LZ_ERROR_MEMORY : LZ_ERROR_DEVICE;
}

const char *opencl_code_name(cl_int code)
{
#define NAMED(code) [-(code)] = #code
    static const char *const names[] = {NAMED(CL_DEVICE_NOT_AVAILABLE),
                                        NAMED(CL_COMPILER_NOT_AVAILABLE),
                                        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
                                        NAMED(CL_OUT_OF_RESOURCES),
                                        NAMED(CL_OUT_OF_HOST_MEMORY),
                                        NAMED(CL_BUILD_PROGRAM_FAILURE),
                                        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
                                        NAMED(CL_INVALID_VALUE),
                                        NAMED(CL_INVALID_DEVICE),
                                        NAMED(CL_INVALID_CONTEXT),
                                        NAMED(CL_INVALID_COMMAND_QUEUE),
                                        NAMED(CL_INVALID_MEM_OBJECT),
                                        NAMED(CL_INVALID_BINARY),
                                        NAMED(CL_INVALID_BUILD_OPTIONS),
                                        NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
                                        NAMED(CL_INVALID_KERNEL_NAME),
                                        NAMED(CL_INVALID_ARG_INDEX),
                                        NAMED(CL_INVALID_ARG_VALUE),
                                        NAMED(CL_INVALID_ARG_SIZE),
                                        NAMED(CL_INVALID_KERNEL_ARGS),
                                        NAMED(CL_INVALID_WORK_GROUP_SIZE),
                                        NAMED(CL_INVALID_WORK_ITEM_SIZE),
                                        NAMED(CL_INVALID_OPERATION),
                                        NAMED(CL_INVALID_BUFFER_SIZE),
                                        NAMED(CL_INVALID_GLOBAL_WORK_SIZE)};
#undef NAMED
    bool known = code < 0 && code > -(cl_int)COUNT_OF(names) && names[-code];
    return known ? names[-code] : "an OpenCL error";
}
