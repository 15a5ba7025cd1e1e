/* The toolbox, and ArrayFire's functions. */
#include "lazuli/opencl.h"
#include "lazuli/toolbox.h"
#include "tests/faults/task.h"

#include <af/opencl.h>
#include <arrayfire.h>
#include <string.h>

static void filter_run(void)
{
    lz_array x = lz_reshape(ints(1, 5, 2, 4), LZ_SHAPE(1, 4));
    holds(lz_maximum_filter(x, 3), 5, 5, 5, 4);
}

/* The toolbox makes OpenCL objects of its own for this, and keeps their binaries as blobs. */
static void transform_run(void)
{
    static const float ones[] = {1, 1, 1, 1};
    float got[8];
    lz_array x = lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(4), ones);
    if (passes(lz_read(lz_rfft(x), (void *)got, 6 * sizeof *got)))
        require(got[0] == 4 && got[2] == 0);
}

/* LAPACK's routines move their matrices themselves. */
static void singular_values_run(void)
{
    static const float diagonal[] = {2, 0, 0, 4};
    float got[2] = {0};
    if (!lz_has_lapack())
        return;
    lz_array a = lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(2, 2), diagonal);
    lz_status status = lz_read(lz_svd(a), got, sizeof got);
    if (status != LZ_OK && strstr(lz_last_error(), "CL_OUT_OF_HOST_MEMORY"))
        require(status == LZ_ERROR_MEMORY);
    if (passes(status))
        require(got[0] == 4 && got[1] == 2);
}

/* Its evaluation reads the table of faults. */
static void determinant_run(void)
{
    static const float crossed[] = {0, 2, 4, 0};
    float got = 0;
    if (passes(lz_read(lz_det(lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(2, 2), crossed)), &got,
                       sizeof got)))
        require(got == -8);
}

static void image_run(void)
{
    static const uint8_t pixels[] = {1, 2, 3, 4};
    uint8_t got[4];
    if (lz_has_image_format(LZ_IMAGE_PNG) &&
        passes(lz_image_save(lz_from_host(cx, LZ_UINT8, LZ_SHAPE(2, 2), pixels), "x.png")) &&
        passes(lz_read(lz_image_load(cx, "x.png"), got, sizeof got)))
        require(got[0] == 1 && got[3] == 4);
}

/* ---- ArrayFire ---- */

#define af_passes(code) af_code_passes(code, __LINE__)

static bool af_code_passes(af_err code, int line)
{
    /* ArrayFire's code for a file that cannot be used is AF_ERR_ARG. */
    bool explained = (code == AF_ERR_ARG && fault_armed_kind() == FAULT_FILE) ||
                     code == AF_ERR_NO_MEM || code == AF_ERR_RUNTIME || code == AF_ERR_DRIVER;
    if (code != AF_SUCCESS && !(explained && fault_is_on()))
        finding_note("line %d: error %d", line, code);
    return code == AF_SUCCESS;
}

/* Its own devices never close, but one that the client adds does. */
static cl_context added;
static cl_device_id device;

static void device_remove(void)
{
    af_passes(afcl_delete_device_context(device, added));
    clReleaseContext(added);
}

static bool device_add(void)
{
    if (!device) {
        lz_context *first = lz_open(NULL);
        device = lz_opencl_device(first);
        lz_close(first);
    }
    cl_int code;
    added = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    if (added && af_passes(afcl_add_device_context(device, added, NULL)))
        return af_passes(afcl_set_device_context(device, added));
    if (added)
        clReleaseContext(added);
    return false;
}

static void arrayfire_run(void)
{
    static const int values[] = {1, 2, 3};
    af_array x = NULL, y = NULL, loaded = NULL;
    int got[3], index;
    if (af_passes(af_create_array(&x, values, 1, (dim_t[]){3}, s32)) &&
        af_passes(af_mul(&y, x, x, false)) &&
        af_passes(af_save_array(&index, "y", y, "y.af", false)) &&
        af_passes(af_read_array_key(&loaded, "y.af", "y")) &&
        af_passes(af_get_data_ptr(got, loaded)))
        require(got[0] == 1 && got[2] == 9);
    af_passes(af_release_array(x));
    af_passes(af_release_array(y));
    af_passes(af_release_array(loaded));
}

const task library_tasks[] = {
    {.name = "toolbox-filter", .run = filter_run},
    {.name = "toolbox-fft", .run = transform_run, .options.cache_dir = "cache"},
    {.name = "toolbox-lapack", .run = singular_values_run},
    {.name = "toolbox-determinant", .run = determinant_run},
    {.name = "toolbox-image", .run = image_run},
    {.name = "arrayfire", .run = arrayfire_run, .open = device_add, .close = device_remove},
    {0},
};
