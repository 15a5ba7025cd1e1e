/* What the library says of itself and of its devices. */
#include "compat/devices.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- The library ---- */

af_err af_init(void)
{
    frame f;
    frame_begin(&f, __func__);
    return frame_finish(&f);
}

af_err af_get_version(int *major, int *minor, int *patch)
{
    af_err code = answer_give(major, AF_VERSION_MAJOR);
    code = code ? code : answer_give(minor, AF_VERSION_MINOR);
    return code ? code : answer_give(patch, AF_VERSION_PATCH);
}

const char *af_get_revision(void)
{
    return "lazuli-" LZ_STRING_(LZ_VERSION_MAJOR) "." LZ_STRING_(LZ_VERSION_MINOR) "." LZ_STRING_(
        LZ_VERSION_PATCH);
}

af_err af_get_size_of(size_t *size, af_dtype type)
{
    size_t bytes = lz_dtype_size(type_to_lazuli(type));
    return bytes ? answer_give(size, bytes)
                 : error_set(AF_ERR_TYPE, "%s: %d is not a type", __func__, (int)type);
}

/* A message names its call, and has no trace of the stack to leave out. */
af_err af_set_enable_stacktrace(int is_enabled)
{
    (void)is_enabled;
    return AF_SUCCESS;
}

/* ---- Back ends ---- */

af_err af_set_backend(af_backend bknd)
{
    if (bknd == AF_BACKEND_DEFAULT || bknd == AF_BACKEND_OPENCL ||
        (bknd == AF_BACKEND_CPU && backend_is_cpu))
        return AF_SUCCESS;
    if (bknd == AF_BACKEND_CPU || bknd == AF_BACKEND_CUDA || bknd == AF_BACKEND_ONEAPI)
        return error_set(AF_ERR_LOAD_LIB, "%s: the only back end is OpenCL", __func__);
    return error_set(AF_ERR_ARG, "%s: %d is not a back end", __func__, (int)bknd);
}

af_err af_get_backend_count(unsigned *num_backends)
{
    return answer_give(num_backends, 1U);
}

af_err af_get_available_backends(int *backends)
{
    return answer_give(backends, AF_BACKEND_OPENCL);
}

af_err af_get_active_backend(af_backend *backend)
{
    return answer_give(backend, AF_BACKEND_OPENCL);
}

/* ---- Devices ---- */

af_err af_get_device_count(int *num_of_devices)
{
    return answer_give(num_of_devices, device_count());
}

af_err af_get_device(int *device)
{
    return answer_give(device, device_active());
}

af_err af_get_dbl_support(abi_bool *available, int device)
{
    const lz_device_info *info = NULL;
    af_err code = device_describe(__func__, device, &info);
    return info ? answer_give(available, info->doubles) : code;
}

/* Halves are computed in float, so every device has them. */
af_err af_get_half_support(abi_bool *available, int device)
{
    const lz_device_info *info = NULL;
    af_err code = device_describe(__func__, device, &info);
    return info ? answer_give(available, true) : code;
}

af_err af_device_info(char *d_name, char *d_platform, char *d_toolkit, char *d_compute)
{
    enum {
        LONG_TEXT = 64,
        SHORT_TEXT = 10
    };
    if (!d_name || !d_platform || !d_toolkit || !d_compute)
        return error_set(AF_ERR_ARG, "%s: a pointer to a result is NULL", __func__);
    const lz_device_info *info = NULL;
    af_err code = device_describe(__func__, device_active(), &info);
    if (!info)
        return code;
    snprintf(d_name, LONG_TEXT, "%s", info->name);
    for (char *space = d_name; (space = strchr(space, ' '));)
        *space = '_';
    snprintf(d_platform, SHORT_TEXT, "OpenCL");
    snprintf(d_toolkit, LONG_TEXT, "%s", info->platform->name);
    const char *number = info->version + strcspn(info->version, "0123456789");
    snprintf(d_compute, SHORT_TEXT, "%.*s", (int)strcspn(number, " "), number);
    return AF_SUCCESS;
}

static void devices_write(FILE *stream, bool verbose)
{
    fprintf(stream, "ArrayFire v" AF_VERSION " (OpenCL, 64-bit Linux, build %s)\n",
            af_get_revision());
    for (int device = 0, count = device_count(); device < count; device++) {
        const lz_device_info *info = NULL;
        if (device_describe("af_info", device, &info))
            continue;
        fprintf(stream, device == device_active() ? "[%d] " : "-%d- ", device);
        fprintf(stream, "%s: %s, %llu MB", info->platform->name, info->name,
                (uintl)info->memory_bytes >> 20);
        if (verbose)
            fprintf(stream, " -- %s -- driver %s -- %s double precision", info->version,
                    info->driver_version, info->doubles ? "with" : "without");
        fputc('\n', stream);
    }
}

af_err af_info(void)
{
    devices_write(stdout, false);
    fflush(stdout);
    return AF_SUCCESS;
}

af_err af_info_string(char **str, abi_bool verbose)
{
    af_err code = answer_give(str, NULL);
    if (code)
        return code;
    size_t length = 0;
    FILE *stream = open_memstream(str, &length);
    if (stream) {
        devices_write(stream, flag_in(&verbose));
        fclose(stream);
    }
    return *str ? AF_SUCCESS : error_set(AF_ERR_NO_MEM, "%s: out of memory", __func__);
}

/* ---- OpenCL ---- */

af_err afcl_get_device_type(afcl_device_type *res)
{
    const lz_device_info *info = NULL;
    af_err code = device_describe(__func__, device_active(), &info);
    if (!info)
        return code;
    return answer_give(res, info->kind == LZ_DEVICE_CPU           ? AFCL_DEVICE_TYPE_CPU
                            : info->kind == LZ_DEVICE_GPU         ? AFCL_DEVICE_TYPE_GPU
                            : info->kind == LZ_DEVICE_ACCELERATOR ? AFCL_DEVICE_TYPE_ACC
                                                                  : AFCL_DEVICE_TYPE_UNKNOWN);
}

af_err afcl_get_platform(afcl_platform *res)
{
    static const struct {
        const char *part;
        afcl_platform platform;
    } names[] = {{"AMD", AFCL_PLATFORM_AMD},         {"Apple", AFCL_PLATFORM_APPLE},
                 {"Gen OCL", AFCL_PLATFORM_BEIGNET}, {"Intel", AFCL_PLATFORM_INTEL},
                 {"NVIDIA", AFCL_PLATFORM_NVIDIA},   {"Portable Computing", AFCL_PLATFORM_POCL}};
    const lz_device_info *info = NULL;
    af_err code = device_describe(__func__, device_active(), &info);
    for (size_t i = 0; info && i < sizeof names / sizeof *names; i++)
        if (strstr(info->platform->name, names[i].part))
            return answer_give(res, names[i].platform);
    return info ? answer_give(res, AFCL_PLATFORM_UNKNOWN) : code;
}

static bool objects_begin(frame *f, const char *name, const void *out)
{
    frame_begin(f, name);
    device_expose(f);
    return check_pointer(f, out, "the result");
}

af_err afcl_get_context(cl_context *ctx, abi_bool retain)
{
    frame f;
    if (objects_begin(&f, __func__, ctx)) {
        *ctx = lz_opencl_context(f.cx);
        if (flag_in(&retain))
            frame_check_opencl(&f, clRetainContext(*ctx), "retain the context");
    }
    return frame_finish(&f);
}

af_err afcl_get_queue(cl_command_queue *queue, abi_bool retain)
{
    frame f;
    if (objects_begin(&f, __func__, queue)) {
        *queue = lz_opencl_queue(f.cx);
        if (flag_in(&retain))
            frame_check_opencl(&f, clRetainCommandQueue(*queue), "retain the queue");
    }
    return frame_finish(&f);
}

af_err afcl_get_device_id(cl_device_id *id)
{
    frame f;
    if (objects_begin(&f, __func__, id))
        *id = lz_opencl_device(f.cx);
    return frame_finish(&f);
}
