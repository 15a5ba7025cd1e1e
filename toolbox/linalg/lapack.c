/* LAPACKE is opened at first use, so that it is not needed to build, and a program that has no use
 * for it does not pay for loading it. */
#include "toolbox/linalg/lapack.h"

#include "support/environment.h"

#include <lazuli/toolbox.h>

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static const char type_letters[] = "sdcz"; /* in the order of lz_dtype */
static lapack tables[4];
static bool opened;

static bool table_fill(lapack *table, void *library, char letter)
{
#define ROW(name, real_name)                      \
    {                                             \
#name, #real_name, offsetof(lapack, name) \
    }
    static const struct {
        char name[8], real_name[8];
        size_t offset;
    } rows[] = {ROW(getrf, getrf), ROW(getrs, getrs), ROW(trtrs, trtrs), ROW(posv, posv),
                ROW(gtsv, gtsv),   ROW(sysv, sysv),   ROW(hesv, sysv),   ROW(potrf, potrf),
                ROW(geqrf, geqrf), ROW(ungqr, orgqr), ROW(gesdd, gesdd), ROW(heevd, syevd),
                ROW(geev, geev)};
#undef ROW
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        char symbol[32];
        (void)snprintf(symbol, sizeof symbol, "LAPACKE_%c%.8s_work", letter,
                       letter == 's' || letter == 'd' ? rows[i].real_name : rows[i].name);
        void *function = dlsym(library, symbol);
        if (!function)
            return false;
        memcpy((char *)table + rows[i].offset, &function, sizeof function);
    }
    return true;
}

/* NULL if there is none. It stays open. */
static void *library_open(void)
{
    static const char *const names[] = {"liblapacke.so.3", "liblapacke.so", "libopenblas.so.0",
                                        NULL};
    const char *given = environment_get("LAZULI_LAPACKE");
    if (given)
        return dlopen(given, RTLD_NOW | RTLD_LOCAL);
    void *library = NULL;
    for (const char *const *name = names; *name && !library; name++)
        library = dlopen(*name, RTLD_NOW | RTLD_LOCAL);
    return library;
}

static void tables_fill(void)
{
    void *library = library_open();
    opened = library != NULL;
    for (int i = 0; i < 4; i++)
        opened = opened && table_fill(&tables[i], library, type_letters[i]);
}

bool lz_has_lapack(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, tables_fill);
    return opened;
}

const lapack *lapack_for(lz_dtype dtype)
{
    bool known = dtype >= LZ_FLOAT32 && dtype <= LZ_COMPLEX128;
    return known && lz_has_lapack() ? &tables[dtype - LZ_FLOAT32] : NULL;
}
