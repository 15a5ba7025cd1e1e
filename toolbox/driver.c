#include "toolbox/driver.h"

#include <lazuli/devices.h>

#include <stdio.h>

lz_status driver_fail(lz_foreign_job *job, cl_int code, const char *action)
{
    const char *name = lz_opencl_error_name(code);
    (void)snprintf(job->message, sizeof job->message, "could not %s: %s (%d)", action,
                   name ? name : "an OpenCL error", code);
    if (code == CL_OUT_OF_HOST_MEMORY || code == CL_MEM_OBJECT_ALLOCATION_FAILURE)
        return LZ_ERROR_MEMORY;
    return code == CL_BUILD_PROGRAM_FAILURE ? LZ_ERROR_BUILD : LZ_ERROR_DEVICE;
}
