#include "runtime/caching/compile.h"

#include "lazuli/devices.h"
#include "runtime/caching/hopper.h"
#include "runtime/caching/miss.h"
#include "runtime/context/linker.h"
#include "support/driver_call.h"

#include <limits.h>
#include <string.h>

enum {
    MOST_ARGUMENT_BYTES = 1 << 15
};

/* ---- Building ---- */

typedef struct build {
    const runtime *cx;
    const entry_fields *from; /* its binary if it has one, or else its source */
    cl_program made;
    cl_int code;
} build;

static void build_run(void *argument)
{
    build *b = argument;
    const cl_device_id *id = &b->cx->device.id;
    const unsigned char *binary = b->from->binary;
    const char *source = b->from->source;
    b->made = b->from->binary_size > 0
                  ? clCreateProgramWithBinary(b->cx->opencl, 1, id, &b->from->binary_size, &binary,
                                              NULL, &b->code)
                  : clCreateProgramWithSource(b->cx->opencl, 1, &source, NULL, &b->code);
    if (b->code == CL_SUCCESS)
        b->code = clBuildProgram(b->made, 1, id, b->from->options, NULL, NULL);
}

cl_program binary_load(const runtime *cx, const cache_entry *stored)
{
    build b = {.cx = cx, .from = &stored->is};
    driver_call(build_run, &b);
    if (b.code != CL_SUCCESS && b.made)
        clReleaseProgram(b.made);
    return b.code == CL_SUCCESS ? b.made : NULL;
}

cl_program kernel_load(const runtime *cx, const cache_entry *stored, cl_kernel *entry)
{
    cl_program built = binary_load(cx, stored);
    *entry = built ? clCreateKernel(built, stored->is.name, NULL) : NULL;
    if (built && !*entry)
        clReleaseProgram(built);
    return *entry ? built : NULL;
}

/* NVIDIA's log, which names the source "<kernel>", ignores the #line before a user's kernel. */
static void log_renumber(text *out, const char *log, const char *source)
{
    static const char marker[] = "<kernel>:", directive[] = "\n#line 1\n";
    const char *start = strstr(source, directive);
    long before = start ? 2 : LONG_MAX;
    for (const char *at = source; start && at < start; at++)
        before += *at == '\n';
    for (const char *next; (next = strstr(log, marker)) != NULL;) {
        char *end;
        long line = strtol(next + strlen(marker), &end, 10);
        text_print(out, "%.*s", (int)((line > before ? next : end) - log), log);
        if (line > before)
            text_print(out, "%s%ld", marker, line - before);
        log = end;
    }
    text_put(out, log);
}

static error *build_failure(const runtime *cx, cl_program built, cl_int code, const char *source)
{
    cl_device_id id = cx->device.id;
    cl_build_status status = CL_BUILD_NONE;
    size_t size = 0;
    if (built) {
        clGetProgramBuildInfo(built, id, CL_PROGRAM_BUILD_STATUS, sizeof status, &status, NULL);
        clGetProgramBuildInfo(built, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    }
    char *log = calloc(size + 1, 1);
    if (log && size > 0)
        clGetProgramBuildInfo(built, id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    text shown = {0};
    log_renumber(&shown, log ? log : "", source);
    error *failure = error_new(
        opencl_status(code) == LZ_ERROR_MEMORY ? LZ_ERROR_MEMORY : LZ_ERROR_BUILD,
        "the driver failed to build a kernel: %s (%d), %s\n---- log ----\n%s\n---- source ----\n%s",
        opencl_code_name(code), code, lz_opencl_build_status_name(status), text_string(&shown),
        source);
    text_free(&shown);
    free(log);
    return failure;
}

/* The program with Hopper's own instructions, or as it is if the driver will not have them. */
static cl_program hopper_rebuild(const runtime *cx, const cache_entry *recipe, cl_program built)
{
    cache_entry *stored = NULL;
    text ptx = {0}, uncovered = {0};
    binary_fetch(cx, recipe, built, false, &stored);
    if (stored)
        text_print(&ptx, "%.*s", (int)stored->is.binary_size, (const char *)stored->is.binary);
    cl_program rebuilt = NULL;
    if (!ptx.failed && hopper_uncover(&uncovered, text_string(&ptx))) {
        cache_entry changed = {.is = recipe->is};
        changed.is.binary = (const unsigned char *)text_string(&uncovered);
        changed.is.binary_size = uncovered.length + 1;
        rebuilt = binary_load(cx, &changed);
    }
    if (rebuilt)
        clReleaseProgram(built);
    free(stored);
    text_free(&ptx);
    text_free(&uncovered);
    return rebuilt ? rebuilt : built;
}

error *source_build(const runtime *cx, const cache_entry *recipe, cl_program *built)
{
    *built = NULL;
    if (cx->options.no_compile)
        return miss_explain(cx, recipe);
    build b = {.cx = cx, .from = &recipe->is};
    driver_call(build_run, &b);
    if (b.code == CL_SUCCESS) {
        bool covered = strstr(recipe->is.source, HOPPER_MARK) != NULL;
        *built = covered ? hopper_rebuild(cx, recipe, b.made) : b.made;
        return NULL;
    }
    error *failure = build_failure(cx, b.made, b.code, recipe->is.source);
    if (b.made)
        clReleaseProgram(b.made);
    return failure;
}

/* ---- Launching on no elements ---- */

bool driver_compiles_at_launch(const runtime *cx)
{
    return cx->device.is_pocl;
}

bool recipe_can_warm(const runtime *cx, const cache_entry *recipe)
{
    return driver_compiles_at_launch(cx) && recipe->is.launch[0] != '\0';
}

/* Reads the text of launch_describe: sets the arguments, and gives the local size. */
static cl_int launch_prepare(cl_kernel entry, const char *launch, size_t local[3])
{
    static char zeros[MOST_ARGUMENT_BYTES]; /* not const, which would put them in the file */
    char *next = NULL;
    for (int axis = 0; axis < 3; axis++, launch = next) {
        local[axis] = strtoul(launch + (*launch == ','), &next, 10);
        if (local[axis] == 0)
            return CL_INVALID_WORK_GROUP_SIZE;
    }
    cl_int code = CL_SUCCESS;
    for (cl_uint index = 0; code == CL_SUCCESS && launch && *launch == ' '; index++) {
        size_t size = strtoul(launch + 1, NULL, 10);
        if (launch[1] == '*')
            code = clSetKernelArg(entry, index, sizeof(cl_mem), NULL);
        else
            code = size <= sizeof zeros ? clSetKernelArg(entry, index, size, zeros)
                                        : CL_INVALID_ARG_SIZE;
        launch = strchr(launch + 1, ' ');
    }
    return code;
}

static cl_int grids_launch(cl_command_queue queue, cl_kernel entry, const size_t local[3],
                           bool all_grids)
{
    size_t large[] = {(LARGE_GRID / local[0] + 1) * local[0], local[1], local[2]};
    cl_int code = clEnqueueNDRangeKernel(queue, entry, 3, NULL, local, local, 0, NULL, NULL);
    /* Code for large grids serves small ones too, so PoCL must not meet it first. */
    if (code == CL_SUCCESS)
        code = clFinish(queue);
    if (code == CL_SUCCESS && all_grids)
        code = clEnqueueNDRangeKernel(queue, entry, 3, NULL, large, local, 0, NULL, NULL);
    return code == CL_SUCCESS ? clFinish(queue) : code;
}

cl_int program_warm(const runtime *cx, const cache_entry *recipe, cl_program built, bool all_grids)
{
    cl_int code = CL_SUCCESS;
    size_t local[3];
    cl_command_queue queue = NULL;
    cl_kernel entry = clCreateKernel(built, recipe->is.name, &code);
    if (code == CL_SUCCESS)
        code = launch_prepare(entry, recipe->is.launch, local);
    if (code == CL_SUCCESS)
        queue = clCreateCommandQueue(cx->opencl, cx->device.id, 0, &code);
    bool heeded = linker_wait_begin(cx);
    if (code == CL_SUCCESS)
        code = grids_launch(queue, entry, local, all_grids);
    linker_wait_end(heeded, queue);
    if (queue)
        clReleaseCommandQueue(queue);
    if (entry)
        clReleaseKernel(entry);
    return code;
}

/* ---- Fetching ---- */

/* A program has a binary for each of its devices, and a caller's OpenCL context may
 * have several. */
typedef struct binary_table {
    cl_program built;
    cl_int code;
    cl_uint count;
    cl_device_id *devices;
    size_t *sizes;
    unsigned char **binaries;
} binary_table;

static cl_int table_fetch(binary_table *t, cl_program built)
{
    cl_int code = clGetProgramInfo(built, CL_PROGRAM_NUM_DEVICES, sizeof t->count, &t->count, NULL);
    if (code != CL_SUCCESS)
        return code;
    t->devices = calloc(t->count, sizeof(cl_device_id));
    t->sizes = calloc(t->count, sizeof *t->sizes);
    t->binaries = calloc(t->count, sizeof *t->binaries);
    if (!t->devices || !t->sizes || !t->binaries)
        return CL_OUT_OF_HOST_MEMORY;
    code = clGetProgramInfo(built, CL_PROGRAM_DEVICES, t->count * sizeof(cl_device_id), t->devices,
                            NULL);
    if (code == CL_SUCCESS)
        code = clGetProgramInfo(built, CL_PROGRAM_BINARY_SIZES, t->count * sizeof *t->sizes,
                                t->sizes, NULL);
    for (cl_uint i = 0; code == CL_SUCCESS && i < t->count; i++) {
        t->binaries[i] = malloc(t->sizes[i] + 1);
        code = t->binaries[i] ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    }
    return code != CL_SUCCESS ? code
                              : clGetProgramInfo(built, CL_PROGRAM_BINARIES,
                                                 t->count * sizeof *t->binaries, t->binaries, NULL);
}

/* PoCL compiles when it is asked for a binary. */
static void table_fill(void *argument)
{
    binary_table *t = argument;
    t->code = table_fetch(t, t->built);
}

cl_int binary_fetch(const runtime *cx, const cache_entry *recipe, cl_program built, bool warmed,
                    cache_entry **stored)
{
    binary_table t = {.built = built};
    entry_fields is = recipe->is;
    is.warmed = warmed || !driver_compiles_at_launch(cx);
    bool heeded = linker_wait_begin(cx);
    driver_call(table_fill, &t);
    linker_wait_end(heeded, NULL);
    cl_int code = t.code;
    /* PoCL names the parent of a sub-device. */
    for (cl_uint i = 0; code == CL_SUCCESS && i < t.count; i++) {
        if (t.sizes[i] > 0 && (is.binary_size == 0 || t.devices[i] == cx->device.id)) {
            is.binary = t.binaries[i];
            is.binary_size = t.sizes[i];
        }
    }
    *stored = is.binary_size > 0 ? entry_create(&is) : NULL;
    for (cl_uint i = 0; t.binaries && i < t.count; i++)
        free(t.binaries[i]);
    free(t.binaries);
    free(t.sizes);
    free(t.devices);
    return is.binary_size > 0 && !*stored ? CL_OUT_OF_HOST_MEMORY : code;
}

error *binary_build(const runtime *cx, const cache_entry *recipe, warming grids,
                    cache_entry **stored)
{
    cl_program built = NULL;
    error *failure = source_build(cx, recipe, &built);
    if (failure)
        return failure;
    bool warms = grids != WARM_NONE && recipe_can_warm(cx, recipe);
    cl_int code = warms ? program_warm(cx, recipe, built, grids == WARM_ALL) : CL_SUCCESS;
    const char *doing = code == CL_SUCCESS ? "give the binary of" : "launch";
    *stored = NULL;
    if (code == CL_SUCCESS)
        code = binary_fetch(cx, recipe, built, warms && grids == WARM_ALL, stored);
    clReleaseProgram(built);
    if (code != CL_SUCCESS)
        return error_new(opencl_status(code), "the driver failed to %s kernel '%s': %s (%d)", doing,
                         recipe->is.name, opencl_code_name(code), code);
    return *stored ? NULL
                   : error_new(LZ_ERROR_DEVICE, "the driver gave no binary for kernel '%s'",
                               recipe->is.name);
}
