/* What the foreign calls that use OpenCL themselves share. */
#ifndef TOOLBOX_DRIVER_H
#define TOOLBOX_DRIVER_H

#include <lazuli/extend.h>
#include <lazuli/opencl.h>

/* Gives the job the message "could not ACTION: ..." for a failed call, and returns its status. */
lz_status driver_fail(lz_foreign_job *job, cl_int code, const char *action);

#endif
