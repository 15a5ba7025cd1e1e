/* The queue runs in order, so every launch can use the same two buffers. */
#include "runtime/evaluation/interpret.h"

#include "interpreter/machine.h"
#include "jit/base/numbers.h"
#include "runtime/evaluation/arguments.h"
#include "runtime/evaluation/tables.h"
#include "runtime/memory/pool.h"

enum {
    LEAST_SCRATCH = 1 << 18
};

static void scratch_free(scratch_buffer *scratch)
{
    if (scratch->memory)
        clReleaseMemObject(scratch->memory);
    *scratch = (scratch_buffer){0};
}

static bool scratch_reserve(call *c, scratch_buffer *scratch, uint64_t bytes)
{
    if (bytes <= scratch->bytes)
        return true;
    bytes = (uint64_t)power_above(greatest((int64_t)bytes, LEAST_SCRATCH));
    if (!call_permit_allocation(c, "buffer", bytes))
        return false;
    cl_int code = CL_SUCCESS;
    scratch_free(scratch);
    scratch->memory = scratch_create(runtime_of(c->graph), bytes, NULL, &code);
    scratch->bytes = code == CL_SUCCESS ? bytes : 0;
    return call_check_opencl(c, code, "allocate the interpreter's memory");
}

/* Those left from an earlier launch are cleared, since their buffers may be gone. */
static cl_int machine_arguments_set(execution *e, const plan_step *step, vm_word *message)
{
    interpreter_state *state = &e->cx->interpreter;
    cl_kernel entry = state->machine->entry;
    cl_uint end = state->clear_from > 0 ? state->clear_from : MACHINE_ARGUMENTS;
    argument_sink sink = {.entry = entry,
                          .next = MACHINE_ARGUMENTS - MACHINE_BUFFERS,
                          .code = ((program *)step->program)->code,
                          .message = message,
                          .status =
                              clSetKernelArg(entry, 0, sizeof(cl_mem), &state->working.memory)};
    cl_int code = arguments_give(e, step, &sink);
    if (code == CL_SUCCESS)
        code = clSetKernelArg(entry, 1, sizeof(cl_mem), &state->message.memory);
    for (cl_uint i = sink.next; i < end && code == CL_SUCCESS; i++)
        code = clSetKernelArg(entry, i, sizeof(cl_mem), NULL);
    state->clear_from = code == CL_SUCCESS ? sink.next : 0;
    return code;
}

bool interpreter_load(execution *e, const plan_step *step, work_range *range)
{
    runtime *cx = e->cx;
    interpreter_state *state = &cx->interpreter;
    const bytecode *code = ((program *)step->program)->code;
    machine_launch launch = machine_launch_of(code, *range, &cx->graph.limits);
    size_t bytes = code->word_count * sizeof(vm_word);
    if (!scratch_reserve(e->c, &state->working, launch.groups * launch.group_bytes) ||
        !scratch_reserve(e->c, &state->message, bytes))
        return false;
    vm_word *message = sending_begin(e->c, bytes);
    if (!message)
        return false;
    message_write(message, code, &launch);
    cl_event arrival = NULL;
    cl_int status = machine_arguments_set(e, step, message);
    if (status == CL_SUCCESS)
        status = clEnqueueWriteBuffer(cx->queue, state->message.memory, CL_FALSE, 0, bytes, message,
                                      0, NULL, &arrival);
    sending_end(cx, message, status == CL_SUCCESS ? arrival : NULL);
    size_t local = program_description(state->machine)->local_size;
    *range = (work_range){1, {launch.groups * local}, {local}};
    return call_check_opencl(e->c, status, "hand a kernel to the interpreter");
}

void interpreter_free(runtime *cx)
{
    scratch_free(&cx->interpreter.working);
    scratch_free(&cx->interpreter.message);
    program_release(cx->interpreter.machine);
}
