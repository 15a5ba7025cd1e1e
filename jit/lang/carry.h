/* Passing variables from one round of a loop on the host to the next. A round has a scope of its
 * own, and gives back the run's memory when it ends. So what it has assigned is first copied to a
 * holder, one for each variable, and memory stays flat in the number of rounds. */
#ifndef JIT_LANG_CARRY_H
#define JIT_LANG_CARRY_H

#include "jit/lang/journal.h"
#include "jit/lang/leaves.h"

typedef struct holder holder;

/* Zero is empty. */
typedef struct carrier {
    LIST(holder *) holders;
    uint64_t first_serial; /* of the loop's journals */
    leaf_list leaves;      /* working memory */
} carrier;

/* Call this at the end of a round, while its scope is open. */
void carrier_take(machine *m, carrier *self, const journal *assigned, lz_scope round);

/* After the last round, moves the variables back to the run's memory and to the innermost scope. */
void carrier_finish(machine *m, carrier *self);

#endif
