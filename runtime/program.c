#include "runtime/program.h"

#include "codegen/emit.h"

#include <string.h>

enum {
    RESIDENT_PROGRAMS = 1024
};

/* Warnings are off because PoCL prints their count on the host's stderr. */
static const char *options_of(const runtime *cx)
{
    if (cx->graph.math == LZ_MATH_FAST)
        return "-w -cl-std=CL1.2 -cl-mad-enable";
    return cx->device.rounds_correctly ? "-w -cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt"
                                       : "-w -cl-std=CL1.2";
}

static store_key key_of(const runtime *cx, const char *source)
{
    return (store_key){source, options_of(cx), cx->device.platform_name, cx->device.name,
                       cx->device.driver};
}

static void program_discard_build(program *made)
{
    if (made->entry)
        clReleaseKernel(made->entry);
    if (made->built)
        clReleaseProgram(made->built);
    made->entry = NULL;
    made->built = NULL;
}

void program_release(program *made)
{
    if (!made || --made->references > 0)
        return;
    program_discard_build(made);
    free(made->unsaved_source);
    free(made);
}

static cl_int program_finish(const runtime *cx, program *made, const char *name)
{
    cl_int code = clBuildProgram(made->built, 1, &cx->device.id, options_of(cx), NULL, NULL);
    if (code == CL_SUCCESS)
        made->entry = clCreateKernel(made->built, name, &code);
    return code;
}

static bool program_load(const runtime *cx, program *made, const char *source, const char *name)
{
    store_key key = key_of(cx, source);
    size_t size = 0;
    unsigned char *binary = store_load(cx->cache, &key, &size);
    if (!binary)
        return false;
    cl_int code = CL_SUCCESS;
    const unsigned char *binaries[] = {binary};
    made->built =
        clCreateProgramWithBinary(cx->opencl, 1, &cx->device.id, &size, binaries, NULL, &code);
    if (code != CL_SUCCESS || program_finish(cx, made, name) != CL_SUCCESS)
        program_discard_build(made);
    free(binary);
    return made->entry != NULL;
}

static cl_int program_compile(const runtime *cx, program *made, const char *source,
                              const char *name)
{
    cl_int code = CL_SUCCESS;
    made->built = clCreateProgramWithSource(cx->opencl, 1, &source, NULL, &code);
    return code == CL_SUCCESS ? program_finish(cx, made, name) : code;
}

static void call_fail_build(call *c, const program *made, cl_int code, const char *source)
{
    cl_device_id id = runtime_of(c->graph)->device.id;
    size_t size = 0;
    if (made->built)
        clGetProgramBuildInfo(made->built, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log && size > 0)
        clGetProgramBuildInfo(made->built, id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    call_fail(
        c, opencl_status(code) == LZ_ERROR_MEMORY ? LZ_ERROR_MEMORY : LZ_ERROR_BUILD,
        "the driver failed to build a kernel: %s (%d)\n---- log ----\n%s\n---- source ----\n%s",
        opencl_code_name(code), code, log ? log : "", source);
    free(log);
}

program *program_recall(runtime *cx, const kernel *description)
{
    program *found = (program *)table_find(&cx->programs, description, description->size);
    if (found)
        found->references++;
    return found;
}

static void program_forget_oldest(runtime *cx)
{
    program *oldest = (program *)cx->programs.oldest;
    table_remove(&cx->programs, &oldest->link);
    program_release(oldest);
}

/* Another thread may have made the same program meanwhile. */
static program *program_remember(runtime *cx, program *made, const kernel *description)
{
    program *twin = program_recall(cx, description);
    if (twin) {
        program_release(made);
        return twin;
    }
    table_add(&cx->programs, &made->link, memcpy(made + 1, description, description->size),
              description->size);
    made->references++;
    if (cx->programs.count > RESIDENT_PROGRAMS)
        program_forget_oldest(cx);
    return made;
}

program *program_create(call *c, const kernel *description)
{
    runtime *cx = runtime_of(c->graph);
    program *made = calloc(1, sizeof *made + description->size);
    text source = {0};
    bool loaded = false;
    cl_int code = CL_SUCCESS;
    graph_pause(c->graph);
    kernel_emit(description, &source);
    if (made && !source.failed) {
        loaded = program_load(cx, made, source.bytes, kernel_name(description));
        if (!loaded)
            code = program_compile(cx, made, source.bytes, kernel_name(description));
    }
    graph_resume(c->graph);
    if (made)
        made->references = 1;
    if (!made || source.failed)
        call_fail_with(c, error_out_of_memory());
    else if (code != CL_SUCCESS)
        call_fail_build(c, made, code, source.bytes);
    if (!made || c->failure) {
        program_release(made);
        text_free(&source);
        return NULL;
    }
    cx->counters[loaded ? LZ_BINARY_LOADS : LZ_SOURCE_BUILDS]++;
    if (loaded)
        text_free(&source);
    made->unsaved_source = source.bytes;
    return program_remember(cx, made, description);
}

void program_save(runtime *cx, program *made)
{
    store_key key = key_of(cx, made->unsaved_source);
    saver_add(&cx->saver, cx->cache, &key, made->built);
    free(made->unsaved_source);
    made->unsaved_source = NULL;
}

void programs_free(runtime *cx)
{
    while (cx->programs.oldest)
        program_forget_oldest(cx);
}
