/* What passes between the library and a builder: the program in builder/, which is started as
 *
 *     lazuli-builder ROLE DEVICE CACHE_MAX
 *
 * with three numbers, of which the last is 0 if there is no disk cache. It reads orders until they
 * end, and answers each. Either is a heading, and then the bytes of an entry. */
#ifndef RUNTIME_CACHING_ORDERS_H
#define RUNTIME_CACHING_ORDERS_H

#include <stdint.h>

enum {
    ORDERS_DESCRIPTOR = 0, /* a socket; or for an heir, which does not answer, a file */
    CACHE_DESCRIPTOR = 3,  /* the open folder, which so is never made anew once it is deleted */
    IDLE_SECONDS = 10      /* without an order, after which a builder ends */
};

/* The first two share the driver's own cache with the host, and do not outlast its exit. */
typedef enum builder_role {
    ROLE_URGENT,     /* builds what is or will be waited for */
    ROLE_SAVER,      /* makes the binary of what the host has built */
    ROLE_BACKGROUND, /* builds what the host can do without */
    ROLE_HEIR,       /* builds for later processes alone */
    BUILDER_ROLES
} builder_role;

/* The grids that a kernel is launched on before its binary is fetched. */
typedef enum warming {
    WARM_NONE,
    WARM_SMALL,
    WARM_ALL
} warming;

typedef struct order_heading {
    uint32_t warming; /* of an order */
    uint32_t saved;   /* of an answer: the disk cache has it */
    uint64_t size;    /* 0 if the build failed */
} order_heading;

#endif
