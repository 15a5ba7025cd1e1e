#include "runtime/devices/device.h"

#include "jit/base/list.h"
#include "jit/base/numbers.h"
#include "lazuli/devices.h"
#include "runtime/devices/drivers.h"
#include "runtime/system/process.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_DEVICES = 64
};

bool opencl_is_exhausted(cl_int code)
{
    return code == CL_OUT_OF_HOST_MEMORY || code == CL_OUT_OF_RESOURCES;
}

/* A driver need not know every property, and the answer is then zero. One that could not answer for
 * want of resources has told us nothing, so the device must not be used. */
static void query_note(device *found, cl_int code)
{
    if (opencl_is_exhausted(code))
        found->trouble = code;
}

#define DEFINE_QUERY(name, type)                                                               \
    static type name(device *found, cl_device_info property)                                   \
    {                                                                                          \
        type answer = 0;                                                                       \
        query_note(found, clGetDeviceInfo(found->id, property, sizeof answer, &answer, NULL)); \
        return answer;                                                                         \
    }
DEFINE_QUERY(query_uint, cl_uint)
DEFINE_QUERY(query_ulong, cl_ulong)
DEFINE_QUERY(query_size, size_t)

void *opencl_query(cl_platform_id platform, cl_device_id id, cl_uint property, size_t *size)
{
    *size = 0;
    cl_int code = id ? clGetDeviceInfo(id, property, 0, NULL, size)
                     : clGetPlatformInfo(platform, property, 0, NULL, size);
    void *answer = calloc(code == CL_SUCCESS ? *size + 1 : 1, 1);
    if (answer && code == CL_SUCCESS && *size > 0)
        code = id ? clGetDeviceInfo(id, property, *size, answer, NULL)
                  : clGetPlatformInfo(platform, property, *size, answer, NULL);
    if (code != CL_SUCCESS)
        *size = QUERY_REFUSED;
    if (!opencl_is_exhausted(code))
        return answer;
    free(answer);
    return NULL;
}

/* A string of the device, or of its platform; to be freed. NULL when memory runs out. */
static char *query_string(const device *found, bool of_platform, cl_uint property)
{
    size_t size;
    return opencl_query(found->platform, of_platform ? NULL : found->id, property, &size);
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

static bool device_divides_by_counts(device *found)
{
    cl_device_partition_property ways[16] = {0};
    query_note(found,
               clGetDeviceInfo(found->id, CL_DEVICE_PARTITION_PROPERTIES, sizeof ways, ways, NULL));
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        if (ways[i] == CL_DEVICE_PARTITION_BY_COUNTS)
            return true;
    return false;
}

bool platform_is_nvidias(const char *platform_name)
{
    return strncmp(platform_name, "NVIDIA CUDA", 11) == 0;
}

/* From Volta on, the threads of a warp make progress independently, which waiting for a group
 * needs. */
static bool device_takes_ptx(device *found)
{
    return platform_is_nvidias(found->platform_name) &&
           query_uint(found, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >= 7;
}

static int device_tensor_cores(device *found)
{
    cl_uint capability = query_uint(found, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV);
    return capability >= 8 ? (int)capability : 0;
}

static void limits_query(device *found)
{
    device_limits *limits = &found->limits;
    int64_t native_bytes = 4 * (int64_t)query_uint(found, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
    size_t widths[16] = {0};
    query_note(found, clGetDeviceInfo(found->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof widths,
                                      widths, NULL));
    int64_t group = least((int64_t)query_size(found, CL_DEVICE_MAX_WORK_GROUP_SIZE), 1024);
    limits->doubles = query_ulong(found, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
    limits->inline_ptx = device_takes_ptx(found);
    limits->tensor_cores = limits->inline_ptx ? device_tensor_cores(found) : 0;
    limits->borrows_stacks =
        found->type & CL_DEVICE_TYPE_CPU && strncmp(found->platform_name, "Intel", 5) == 0;
    limits->vector_bytes = (int)greatest(16, least(native_bytes, 64));
    limits->max_local_size =
        (int)greatest(1, widths[0] > 0 ? least((int64_t)widths[0], group) : group);
    limits->local_bytes =
        (int)least((int64_t)query_ulong(found, CL_DEVICE_LOCAL_MEM_SIZE), 1 << 20);
    limits->parameter_bytes =
        (int)least((int64_t)query_size(found, CL_DEVICE_MAX_PARAMETER_SIZE), 1 << 15);
    limits->cache_bytes = (int64_t)query_ulong(found, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
}

static bool text_starts(device *found, cl_device_info property, const char *start)
{
    char answer[DEVICE_TEXT] = "";
    query_note(found, clGetDeviceInfo(found->id, property, sizeof answer - 1, answer, NULL));
    return strncmp(answer, start, strlen(start)) == 0;
}

/* What every kernel takes for granted, and a conforming device may lack. */
static const char *device_lack(device *found, const char *extensions)
{
    cl_bool little = CL_TRUE;
    query_note(found,
               clGetDeviceInfo(found->id, CL_DEVICE_ENDIAN_LITTLE, sizeof little, &little, NULL));
    if (text_starts(found, CL_DEVICE_VERSION, "OpenCL 1.0") ||
        text_starts(found, CL_DEVICE_VERSION, "OpenCL 1.1"))
        return "OpenCL 1.2";
    if (text_starts(found, CL_DEVICE_PROFILE, "EMBEDDED") && !strstr(extensions, "cles_khr_int64"))
        return "64-bit integers";
    return little ? NULL : "little-endian byte order";
}

/* False when memory runs out: the names are part of the cache's keys, so none may be missing. */
static bool device_describe(device *found)
{
    found->type = query_ulong(found, CL_DEVICE_TYPE);
    found->compute_units = (int)greatest(1, query_uint(found, CL_DEVICE_MAX_COMPUTE_UNITS));
    found->megahertz = query_uint(found, CL_DEVICE_MAX_CLOCK_FREQUENCY);
    found->divisible = device_divides_by_counts(found);
    found->memory_bytes = query_ulong(found, CL_DEVICE_GLOBAL_MEM_SIZE);
    found->largest_buffer = query_ulong(found, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    found->shares_memory = query_uint(found, CL_DEVICE_HOST_UNIFIED_MEMORY);
    found->rounds_correctly =
        query_ulong(found, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    char *extensions = query_string(found, false, CL_DEVICE_EXTENSIONS);
    if (!extensions)
        return false;
    found->limits.long_atomics = strstr(extensions, "cl_khr_int64_base_atomics");
    found->lack = device_lack(found, extensions);
    free(extensions);
    char *platform = found->platform_name;
    bool named =
        name_append(found->name, sizeof found->name, found, false, CL_DEVICE_NAME) &&
        name_append(platform, sizeof found->platform_name, found, true, CL_PLATFORM_NAME) &&
        name_append(platform, sizeof found->platform_name, found, true, CL_PLATFORM_VERSION) &&
        name_append(found->driver, sizeof found->driver, found, false, CL_DRIVER_VERSION) &&
        name_append(found->driver, sizeof found->driver, found, false, CL_DEVICE_VERSION) &&
        driver_settings_append(found->driver, sizeof found->driver, platform);
    found->is_pocl = strstr(platform, POCL_PLATFORM) != NULL;
    limits_query(found);
    return named;
}

/* Some releases of Khronos's loader cut OCL_ICD_FILENAMES apart in the environment itself, which
 * would leave the host's child processes with only the first driver. This mends the cuts. */
static cl_uint platforms_list(device_list *devices)
{
    char *drivers = getenv("OCL_ICD_FILENAMES"); /* NOLINT(concurrency-mt-unsafe) */
    size_t length = drivers ? strlen(drivers) : 0;
    cl_uint count = 0;
    cl_int code = clGetPlatformIDs(MAX_PLATFORMS, devices->platforms, &count);
    devices->trouble = opencl_is_exhausted(code) ? code : CL_SUCCESS;
    for (size_t i = 0; i < length; i++)
        if (drivers[i] == '\0')
            drivers[i] = ':';
    return code == CL_SUCCESS ? count : 0;
}

static bool platform_is_pocl(cl_platform_id platform)
{
    char name[DEVICE_TEXT] = "";
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    return strstr(name, POCL_PLATFORM) != NULL;
}

static bool devices_gather(void *list)
{
    device_list *devices = list;
    cl_platform_id *platforms = devices->platforms;
    bool listed = true;
    devices->platform_count = (size_t)least(platforms_list(devices), MAX_PLATFORMS);
    for (size_t p = 0; p < devices->platform_count; p++) {
        cl_device_id ids[MAX_DEVICES];
        cl_uint count = 0;
        devices->has_pocl |= platform_is_pocl(platforms[p]);
        cl_int code = clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count);
        if (opencl_is_exhausted(code))
            devices->trouble = code;
        for (cl_uint i = 0; code == CL_SUCCESS && i < count && i < MAX_DEVICES && listed; i++) {
            device found = {.platform = platforms[p], .id = ids[i], .index = (int)devices->count};
            if (query_uint(&found, CL_DEVICE_AVAILABLE) &&
                query_uint(&found, CL_DEVICE_COMPILER_AVAILABLE))
                listed = device_describe(&found) && (found.trouble || list_push(devices, found));
            if (found.trouble)
                devices->trouble = found.trouble;
        }
    }
    devices->is_whole = listed;
    return devices->has_pocl;
}

bool devices_list(device_list *devices)
{
    drivers_enter(devices_gather, devices);
    return devices->is_whole;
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
    if (!*choice)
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
    return (found->lack ? 0 : rank + 1) << 48 | (uint64_t)found->compute_units * found->megahertz;
}

error *opencl_open_error(cl_int code, const char *object)
{
    if (opencl_is_exhausted(code))
        return error_new(opencl_status(code), "open: the driver failed to describe the %s: %s (%d)",
                         object, opencl_code_name(code), code);
    return error_new(LZ_ERROR_ARGUMENT, "open: the driver does not know the %s: %s (%d)", object,
                     opencl_code_name(code), code);
}

static error *no_device_error(const device_list *devices, const char *choice)
{
    if (devices->trouble)
        return opencl_open_error(devices->trouble, "devices");
    if (devices->count == 0 && devices->has_pocl)
        return error_new(LZ_ERROR_NO_DEVICE, "found no OpenCL device: PoCL is installed, but %s",
                         drivers_lack_folder()
                             ? "has no folder to build kernels in; set TMPDIR or POCL_CACHE_DIR to "
                               "one that can be written and is not mounted noexec"
                             : "offers none; POCL_DEBUG=err has it say why");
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

static error *device_match(const char *choice, device *found)
{
    device_list devices = {0};
    error *failure = process_claim_drivers();
    if (!failure && !devices_list(&devices))
        failure = error_out_of_memory();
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

/* The digits after the colon of "DEVICE:UNITS", or NULL. Names have colons too: gfx90a:xnack-. */
static const char *choice_units(const char *choice)
{
    const char *colon = strrchr(choice, ':');
    return colon && colon[1] && strspn(colon + 1, "0123456789") == strlen(colon + 1) ? colon + 1
                                                                                     : NULL;
}

error *device_find(const char *choice, device *found, int *units)
{
    const char *digits = choice ? choice_units(choice) : NULL;
    char *name = digits ? strndup(choice, (size_t)(digits - 1 - choice)) : NULL;
    if (digits && !name)
        return error_out_of_memory();
    error *failure = device_match(name ? name : choice ? choice : "", found);
    free(name);
    if (failure)
        return failure;
    long asked = digits ? strtol(digits, NULL, 10) : found->compute_units;
    if (asked < 1 || asked > found->compute_units)
        return error_new(LZ_ERROR_NO_DEVICE, "\"%s\" asks for %s compute units, but %s has 1 to %d",
                         choice, digits, found->name, found->compute_units);
    if (asked < found->compute_units && !found->divisible)
        return error_new(LZ_ERROR_UNSUPPORTED,
                         "\"%s\" asks for part of %s, which its driver cannot divide", choice,
                         found->name);
    *units = (int)asked;
    return NULL;
}

/* A part keeps the names of the whole. They are in the cache's keys, and one binary serves both:
 * where the number of units changes a kernel, it changes the source, which is in the key too. */
error *device_choose(const char *choice, device *found)
{
    int units = 0;
    error *failure = device_find(choice, found, &units);
    if (failure || units == found->compute_units)
        return failure;
    const cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, units,
                                                   CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    cl_device_id part = NULL;
    cl_int code = clCreateSubDevices(found->id, counts, 1, &part, NULL);
    if (code != CL_SUCCESS)
        return error_new(opencl_status(code),
                         "open: the driver failed to set apart %d compute units of %s: %s (%d)",
                         units, found->name, opencl_code_name(code), code);
    found->id = part;
    found->compute_units = units;
    found->owned = true;
    return NULL;
}

error *device_adopt(cl_device_id id, device *found)
{
    *found = (device){.id = id, .index = -1};
    cl_int code =
        clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &found->platform, NULL);
    if (code != CL_SUCCESS)
        return opencl_open_error(code, "device");
    cl_device_id whole = id;
    for (cl_device_id parent = id; parent;) {
        whole = parent;
        parent = NULL;
        query_note(found, clGetDeviceInfo(whole, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id),
                                          &parent, NULL));
    }
    device_list devices = {0};
    bool described = device_describe(found) && devices_list(&devices);
    for (size_t i = 0; i < devices.count; i++)
        if (devices.items[i].id == whole)
            found->index = (int)i;
    code = found->trouble || found->index >= 0 ? found->trouble : devices.trouble;
    list_free(&devices);
    return !described ? error_out_of_memory() : code ? opencl_open_error(code, "device") : NULL;
}

void device_release(device *found)
{
    if (found->owned)
        clReleaseDevice(found->id);
    found->owned = false;
}

device_limits device_limits_of(const device *found, bool gpu_form)
{
    device_limits limits = found->limits;
    limits.gpu_form = gpu_form;
    limits.inline_ptx &= gpu_form;
    limits.tensor_cores = gpu_form ? limits.tensor_cores : 0;
    limits.vector_bytes = gpu_form ? 16 : limits.vector_bytes;
    limits.compute_units = found->compute_units;
    return limits;
}

lz_status opencl_status(cl_int code)
{
    bool memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
    return memory ? LZ_ERROR_MEMORY : LZ_ERROR_DEVICE;
}

const char *opencl_code_name(cl_int code)
{
    const char *name = lz_opencl_error_name(code);
    return name ? name : "an OpenCL error";
}
