#include "jit/lang/recording.h"

#include <stddef.h>

const char *const math_names[] = {"default", "strict", "fast", NULL};
const char *const boundary_names[] = {"none", "edge", "wrap", "symmetric", "reflect", NULL};
const char *const combiner_names[] = {"sum",    "prod",   "min",     "max",
                                      "argmin", "argmax", "moments", NULL};
