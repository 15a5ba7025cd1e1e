#include "compat/devices.h"

const bool backend_is_cpu = false;
