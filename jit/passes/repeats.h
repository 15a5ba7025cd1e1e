/* Repeats: what a loop on the host leaves in a function.
 *
 * Each instruction of a round has a counterpart in the round before, and the chain of those is its
 * *role*. An operand of a role is the same instruction in every round, or else another role, as it
 * was so many rounds earlier: its *delay*. Roles that are read with a delay are the loop's state.
 * The *age* of an instruction is the number of rounds after its own. */
#ifndef JIT_PASSES_REPEATS_H
#define JIT_PASSES_REPEATS_H

#include "jit/ir/loops.h"

#define NO_ROLE UINT32_MAX

enum {
    MAX_DELAY = 3
};

/* Counterparts, by position. Here a position is plus one, so that 0 is none. */
typedef struct matching {
    const ir_function *f;
    uint32_t *earlier, *later;
    uint32_t *first_use, *users; /* the consumers of each, as rows of a sparse matrix */
    uint32_t *repeat;            /* the one that it is in, plus one */
    uint32_t *role;              /* room to work in; all zeros between uses */
    bool *is_cut;
    bool *is_fenced;        /* it may not be matched for now */
    LIST(uint32_t) matched; /* those that the latest search gave an `earlier` */
    bool failed;
} matching;

typedef struct role_operand {
    uint32_t role; /* NO_ROLE if it is always the same */
    int delay;
} role_operand;

typedef struct role {
    const ir_instruction *last;                  /* in the last round */
    const ir_instruction *before[MAX_DELAY + 1]; /* in the first round, and so many before it */
    int64_t moves[LZ_MAX_RANK];                  /* of its index map, from round to round */
    uint32_t first_operand;
    uint32_t reads[MAX_DELAY + 1]; /* by other roles, with each delay */
    int depth;                     /* how many of its latest values the state has */
} role;

/* Rounds that differ only in their scalars and in the offsets of their views. */
typedef struct repeat {
    LIST(role) roles; /* operands first */
    LIST(role_operand) operands;
    int64_t rounds;
} repeat;

typedef LIST(repeat) repeat_list;

static inline const ir_instruction *counterpart_before(const matching *m, const ir_instruction *in)
{
    return m->earlier[in->position] > 0 ? ir_at(m->f, m->earlier[in->position] - 1) : NULL;
}

/* ---- periods.c ---- */

/* Finds the repeats that are worth a loop, and marks where to cut the long ones that cannot be one.
 * It sets `failed` when memory runs out. */
void repeats_find(matching *m, repeat_list *found);
void matching_free(matching *m);

/* ---- repeats.c ---- */

/* These two take the roles of the latest search, one of which has that many rounds. The first adds
 * their repeats to the list, and returns whether there were any. */
bool repeats_take(matching *m, uint32_t length, repeat_list *found);
bool repeats_cut(matching *m, uint32_t length);

/* Of one element. */
int64_t instruction_cost(const ir_instruction *in);

void repeat_free(repeat *r);

#endif
