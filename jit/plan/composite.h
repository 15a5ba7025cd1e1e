/* Makes one step of several, whose kernels become the members of a composite kernel.
 *
 *     composite c = {.how = SIDE_BY_SIDE, .limits = limits};
 *     if (composite_add(&c, first) && composite_add(&c, second))
 *         composite_describe(&c, &joint);
 *
 * A member keeps its schedule, and so computes the same bits as it would alone. */
#ifndef JIT_PLAN_COMPOSITE_H
#define JIT_PLAN_COMPOSITE_H

#include "jit/plan/plan.h"

enum {
    COMPOSITE_MAX_BUFFERS = 120
};

/* Set the first two fields, and zero the rest. */
typedef struct composite {
    composition how;
    const device_limits *limits;
    int count, local_size;
    const plan_step *steps[KERNEL_MAX_MEMBERS];
    int slot_count;
    uint32_t slots[COMPOSITE_MAX_BUFFERS];
    bool written[COMPOSITE_MAX_BUFFERS];
    const struct user_function *functions[KERNEL_MAX_FUNCTIONS];
    int64_t size;           /* a measure of build time */
    size_t parameter_bytes; /* at most */
} composite;

/* Whether the step is a generated kernel that needs nothing of a launch but its arguments. */
bool step_suits_composite(const plan_step *step);

/* False, with nothing changed, if the kernel would pass the limit on arguments or on build time. */
bool composite_add(composite *c, const plan_step *step);

/* False when memory runs out. Whatever the result, the caller frees the step's parts. */
bool composite_describe(const composite *c, plan_step *step);

/* Gives each step its new number, once every composite has taken the place of its first member and
 * the others have been freed. Numbers first appear in order. False when memory runs out. */
bool plan_renumber(plan *made, const uint32_t *numbers);

/* The struct of a generated or composite kernel's parameters. */
typedef struct parameter_layout {
    size_t bytes, alignment;
    size_t members[KERNEL_MAX_MEMBERS]; /* where their structs start */
} parameter_layout;

parameter_layout parameters_layout(const kernel *k);

#endif
