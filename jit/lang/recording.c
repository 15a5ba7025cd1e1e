#include "jit/lang/recording.h"

#include <stddef.h>

const char *const math_names[] = {"default", "strict", "fast", NULL};
