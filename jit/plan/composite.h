/* Makes one step of several, whose kernels become the members of a composite kernel.
 *
 *     composite c = {.how = SIDE_BY_SIDE, .limits = limits};
 *     if (composite_add(&c, first) && composite_add(&c, second))
 *         composite_install(&c, first);
 *
 * A member keeps its schedule, and so computes the same bits as it would alone. */
#ifndef JIT_PLAN_COMPOSITE_H
#define JIT_PLAN_COMPOSITE_H

#include "jit/plan/plan.h"

enum {
    COMPOSITE_MAX_BUFFERS = 120
};

/* A step; or without one, a copy of so many elements. */
typedef struct composite_member {
    const plan_step *step;
    slot_pair copied; /* to and from */
    int32_t elements;
} composite_member;

/* The rounds that a composite runs, unless its members are side by side. */
typedef struct composite_rounds {
    const plan_loop *loop;      /* with its swaps */
    const uint32_t *homes;      /* by slot: the one that members use in its place */
    int32_t skew[SKEW_NUMBERS]; /* if it is skewed */
} composite_rounds;

/* Set the first three fields, and zero the rest. */
typedef struct composite {
    composition how;
    const device_limits *limits;
    composite_rounds rounds;

    int count, local_size;
    composite_member members[KERNEL_MAX_MEMBERS];
    int slot_count;
    uint32_t slots[COMPOSITE_MAX_BUFFERS];
    uint8_t dtypes[COMPOSITE_MAX_BUFFERS];
    bool written[COMPOSITE_MAX_BUFFERS];
    const struct user_function *functions[KERNEL_MAX_FUNCTIONS];
    int64_t size;           /* a measure of build time */
    size_t parameter_bytes; /* at most */
} composite;

/* Whether the step is a generated kernel that needs nothing of a launch but its arguments. */
bool step_suits_composite(const plan_step *step);

/* These return false, with nothing changed, if the kernel would pass the limit on arguments or on
 * build time. The last adds a slot that is swapped, whether or not a member uses it. */
bool composite_add(composite *c, const plan_step *step);
bool composite_add_copy(composite *c, slot_pair copied, lz_dtype dtype, int32_t elements);
bool composite_add_slot(composite *c, uint32_t slot, lz_dtype dtype);

/* Frees the members' steps, and puts the joint one at `place`, which is one of them. False when
 * memory runs out. */
bool composite_install(const composite *c, plan_step *place);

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
