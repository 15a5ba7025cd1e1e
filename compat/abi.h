/* ArrayFire's headers, as the definitions of its functions see them: each bool is a byte.
 *
 * Some bindings pass a bool with junk in its byte. A compiler may take a bool for 0 or 1, and clang
 * keeps only its lowest bit. A byte is passed and laid out in the same way, so only this side of
 * the ABI changes. A definition that still takes a bool conflicts with its prototype. */
#ifndef COMPAT_ABI_H
#define COMPAT_ABI_H

/* What those headers include comes first, and keeps the real type. */
#include <CL/cl.h>
#include <af/defines.h>

typedef unsigned char abi_bool;
_Static_assert(sizeof(abi_bool) == sizeof(bool), "a bool takes one byte");

#pragma push_macro("bool")
#undef bool
#define bool abi_bool
#include <af/lazuli.h>
#include <af/opencl.h>
#include <arrayfire.h>
#pragma pop_macro("bool")

/* Any byte but 0 is true. It is read from memory, since clang would test a whole register, whose
 * other bytes may hold junk too. */
static inline bool flag_in(const abi_bool *flag)
{
    return *(const volatile abi_bool *)flag != 0;
}

#endif
