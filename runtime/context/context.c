/* What any call on a context may need. */
#include "runtime/context/context.h"

bool call_check_opencl(call *c, cl_int code, const char *doing)
{
    if (code != CL_SUCCESS)
        call_fail(c, opencl_status(code), "the driver failed to %s: %s (%d)", doing,
                  opencl_code_name(code), code);
    return code == CL_SUCCESS;
}

void call_fail_for(call *c, error *cause)
{
    if (cause)
        call_fail(c, error_status(cause), "%s", error_message(cause));
    error_release(cause);
}

bool call_check_device(call *c)
{
    if (!c->failure && !runtime_of(c->graph)->queue)
        call_fail(c, LZ_ERROR_NO_DEVICE, "the context was opened without a device");
    /* PoCL's destructors take only its compiler. */
    if (!c->failure && !runtime_of(c->graph)->device.is_pocl)
        call_fail_for(c, process_check_drivers());
    return !c->failure;
}

bool call_await_queue(call *c)
{
    cl_command_queue queue = runtime_of(c->graph)->queue;
    if (!queue)
        return true;
    graph_pause(c->graph);
    cl_int code = clFinish(queue);
    graph_resume(c->graph);
    return call_check_opencl(c, code, "finish its work");
}

error *error_of_opening(error *cause)
{
    error *named = cause ? error_new(error_status(cause), "open: %s", error_message(cause)) : NULL;
    error_release(cause);
    return named;
}
