/* Back ends. There is one, OpenCL. */
#ifndef AF_BACKEND_H
#define AF_BACKEND_H

#include "defines.h"

AF_BEGIN_DECLARATIONS_

AFAPI af_err af_get_active_backend(af_backend *backend);
AFAPI af_err af_get_available_backends(int *backends);
AFAPI af_err af_get_backend_count(unsigned *num_backends);
AFAPI af_err af_get_backend_id(af_backend *backend, af_array in);
AFAPI af_err af_get_device_id(int *device, af_array in);
AFAPI af_err af_set_backend(af_backend bknd);

AF_END_DECLARATIONS_

#endif
