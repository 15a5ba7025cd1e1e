/* The refusals. They read no argument, so they do without the prototypes. */
#include "compat/errors.h"

#define UNSUPPORTED(name)                                                               \
    AFAPI af_err name(void);                                                            \
    af_err name(void)                                                                   \
    {                                                                                   \
        return error_set(AF_ERR_NOT_SUPPORTED,                                          \
                         #name ": Lazuli does not provide this function of ArrayFire"); \
    }

#include "compat/unsupported.h"
