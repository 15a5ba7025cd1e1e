/* A kernel's variants mostly exploit facts about its sizes. To *waive* those gives a more general
 * kernel, which serves more sizes and gives the same bits. */
#ifndef JIT_PLAN_WAIVERS_H
#define JIT_PLAN_WAIVERS_H

#include "jit/plan/plan.h"

enum {
    WAIVE_STREAMING = 1, /* that the arrays outgrow a cache */
    WAIVE_MULTIPLES = 2, /* that vectors or trips divide an extent, or start aligned */
    WAIVE_LENGTHS = 4,   /* that a loop has this very number of steps */
    WAIVE_ALL = 7
};

/* What one planning of a function waives. */
typedef struct waivers {
    const uint8_t *by_cluster; /* see plan_step; for the first `count` */
    size_t count;
    unsigned others;
    unsigned effective; /* gets those that may have changed a kernel */
} waivers;

/* As plan_create. Fast math waives nothing, since the compiler may then round each kernel in its
 * own way. */
plan *plan_create_waived(const ir_function *f, const ir_target *target, waivers *waived,
                         error **failure);

/* The same, or NULL unless it cuts the function as `own` does, and so gives the same bits. One that
 * needs an argument more could pass a limit. */
plan *plan_create_general(const ir_function *f, const ir_target *target, waivers *waived,
                          const plan *own);

#endif
