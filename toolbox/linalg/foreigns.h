/* Registers the foreign call of each of LAPACK's routines that the context lacks. */
#ifndef TOOLBOX_LINALG_FOREIGNS_H
#define TOOLBOX_LINALG_FOREIGNS_H

#include <lazuli/types.h>

lz_status lapack_register(lz_site site, lz_context *context);

#endif
