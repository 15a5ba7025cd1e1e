/* The messages of failed calls. */
#ifndef AF_EXCEPTION_H
#define AF_EXCEPTION_H

#include "defines.h"

AF_BEGIN_DECLARATIONS_

AFAPI const char *af_err_to_string(af_err err);
AFAPI void af_get_last_error(char **msg, dim_t *len);

AF_END_DECLARATIONS_

#endif
