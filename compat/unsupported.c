/* The refusals. They read no argument, so they do without the prototypes. */
#include "compat/errors.h"

#define REFUSAL(name, code, reason)                     \
    AFAPI af_err name(void);                            \
    af_err name(void)                                   \
    {                                                   \
        return error_set(code, #name ": %s", (reason)); \
    }
#define UNSUPPORTED(name) \
    REFUSAL(name, AF_ERR_NOT_SUPPORTED, "Lazuli does not provide this function of ArrayFire")
#define WINDOW(name) REFUSAL(name, AF_ERR_NO_GFX, "Lazuli has no windows or graphics")

#include "compat/unsupported.h"
