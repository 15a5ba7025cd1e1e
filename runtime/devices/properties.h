/* Every property of a platform or a device, asked of the driver and decoded. */
#ifndef RUNTIME_DEVICES_PROPERTIES_H
#define RUNTIME_DEVICES_PROPERTIES_H

#include "lazuli/devices.h"

#include <CL/cl.h>

/* Those of the device, or if that is NULL, of the platform. False when memory runs out; what was
 * gathered must be freed either way. */
bool properties_gather(lz_properties *properties, cl_platform_id platform, cl_device_id id);
void properties_free(lz_properties *properties);

#endif
