#include "compat/devices.h"

#include "compat/errors.h"

#include <pthread.h>

af_err device_open(const char *name, int *device, lz_context **context)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static lz_context *opened;
    lz_options options = LZ_OPTIONS_INIT;
    options.device = backend_is_cpu ? "cpu" : NULL;
    pthread_mutex_lock(&lock);
    if (!opened)
        opened = lz_open(&options);
    *context = opened;
    pthread_mutex_unlock(&lock);
    *device = 0;
    return *context ? AF_SUCCESS
                    : error_set(error_code_of(lz_last_status()), "%s: %s", name, lz_last_error());
}
