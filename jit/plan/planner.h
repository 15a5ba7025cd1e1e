/* The state of one run of the planner.
 *
 * The fusion pass goes once through the entries, last to first. By the time it reaches an entry,
 * every kernel that needs it has left a demand with the location that it needs, so the pass can
 * decide on the spot whether to compute the entry inside those kernels or to store it. Clusters are
 * made in that order too, so the last one made runs first. */
#ifndef JIT_PLAN_PLANNER_H
#define JIT_PLAN_PLANNER_H

#include "jit/ir/routine.h"
#include "jit/plan/cluster.h"
#include "jit/plan/plan.h"
#include "jit/plan/survey.h"

/* What a buffer takes of a kernel's arguments. */
enum {
    POINTER_BYTES = 8
};

typedef struct demand {
    uint32_t cluster, next;
    value_id value;
} demand;

typedef struct planner {
    const ir_function *function;
    const device_limits *limits;
    lz_math math;
    struct tuning *tuning;
    struct waivers *waivers;              /* or NULL */
    int64_t size_budget, argument_budget; /* of one cluster */
    entry_list entries;
    LIST(cluster *) clusters;
    LIST(demand) demands;
    LIST(plan_cut) cuts; /* with entries for slots */
    loop_list *refused;  /* loops that turned out too large to fuse */
    bool summarises, failed;
} planner;

/* What is waived in the cluster with this number: see waivers.h. */
unsigned waivers_of(const planner *p, uint32_t number);

#define EACH_DEMAND(p, e, i) \
    for (uint32_t i = (e)->first_demand; (i) != NO_ENTRY; (i) = (p)->demands.items[i].next)

static inline const entry *operand_of(const planner *p, const entry *e, int i)
{
    return &p->entries.items[e->operands[i]];
}

/* ---- fuse.c ---- */

void planner_fuse(planner *p);

/* A cluster for the entry, which runs before all that there are so far; or NO_ENTRY. */
uint32_t cluster_add(planner *p, uint32_t seed);

/* Whether the cluster only opens or closes a loop. */
static inline bool cluster_marks_loop(const planner *p, const cluster *d)
{
    const entry *e = d->opaque != NO_ENTRY ? &p->entries.items[d->opaque] : NULL;
    return e && (e->kind == IR_COUNTER || e->kind == IR_LOOP);
}

/* Its steps, for results.c. */
void entry_fuse(planner *p, uint32_t index);
void entry_require(planner *p, uint32_t index, uint32_t earliest_cluster);
cut_reason entry_cut_reason(const planner *p, const entry *e);
bool repeating_is_cheap(const entry *e, int64_t instances);
bool address_covers(const cluster *d, value_id address, int64_t size, bool partitions);

/* ---- results.c: calls with several results ---- */

void results_link(planner *p);

/* In place of entry_fuse. A call's results wait for the first, when all their demands are in. */
void results_fuse(planner *p, uint32_t first);

/* ---- windows.c ---- */

/* From a place in the box of a slice or a splice to that in the whole; or, for -1, back. */
location window_move(planner *p, uint32_t cluster_id, const entry *e, const location *place,
                     int direction);
value_id slice_lower(planner *p, uint32_t cluster_id, const entry *e, const location *place);
value_id splice_lower(planner *p, uint32_t cluster_id, const entry *e, const location *place);

/* ---- lower.c: one entry, inside one cluster ---- */

/* Asks for an entry at a location, and returns the value that will stand for it. */
value_id lower_demand(planner *p, uint32_t cluster_id, uint32_t index, const location *place);

location demand_location(const cluster *d, value_id demanded);

/* Tells summaries that the cluster does an entry's work there without a demand. */
void lower_note_folded(planner *p, uint32_t cluster_id, uint32_t index, const location *place);

/* What a location in a view, a reshape or an elementwise entry stands for in an operand. */
location operand_location(cluster *d, const entry *e, const location *place,
                          const lz_shape *source);

/* An IR_APPLY of these values. */
value_id lower_apply(cluster *d, const entry *e, const value_id *operands);

/* A check that reports to the entry's record of faults. */
value_id lower_check(const planner *p, cluster *d, const entry *e, check_rule rule, int count,
                     const value_id *operands);

/* Whether the cluster can compute the entry for this demand without repeating a loop or starving
 * the device. If not, the reason. */
cut_reason lower_obstacle(const planner *p, cluster *d, const entry *e, const location *place);

/* These meet a demand. */
void lower_compute(planner *p, uint32_t cluster_id, uint32_t index, value_id demanded);
void lower_load(planner *p, uint32_t cluster_id, uint32_t index, value_id demanded);

/* A partial reduction in a cluster that is empty, or was split for one like it. */
bool lower_partial_fits(const planner *p, const cluster *d, const entry *e);
void lower_partial(planner *p, uint32_t cluster_id, uint32_t index);

/* ---- frame.c ---- */

/* Sets up the cluster of an opaque entry that is a frame. True if it then demands operand 0. */
bool lower_frame(planner *p, uint32_t cluster_id, uint32_t index);

/* ---- eliminate.c ---- */

value_id eliminate_lower(planner *p, uint32_t cluster_id, const entry *e, const location *place);

/* As lower_obstacle. */
cut_reason elimination_obstacle(const planner *p, const cluster *d, const entry *e,
                                const location *place);

/* ---- updates.c ---- */

value_id update_lower(planner *p, uint32_t cluster_id, const entry *e, const location *place);

/* Whether nothing needs an entry that would be stored or launched, since updates hide all that
 * comes of it. It must not run: the results do not wait for it, and they are what holds
 * its node. */
bool entry_is_overwritten(const planner *p, const entry *e);

/* ---- repeats.c ---- */

/* How many of the demands for an entry, from one cluster or for NO_ENTRY from all, add next to
 * nothing to the work. */
int64_t demands_excused(const planner *p, const entry *e, uint32_t cluster_id);

/* ---- pieces.c: joins are named by their entry, plus one ---- */

lz_shape join_piece_shape(const planner *p, uint32_t join);

/* Whether it is a join, and one to be stored piece by piece. */
bool join_is_walked(const planner *p, uint32_t join);

/* The join by whose pieces the cluster could store the entry, or 0. */
uint32_t join_for_sibling(const planner *p, const cluster *d, const entry *e);

/* Stores an entry of the join's shape, from a cluster whose axes are those of a piece. */
void pieces_store(planner *p, uint32_t cluster_id, uint32_t index, uint32_t join);

/* Whether a location in a join ranges over more than one piece. */
bool join_spans_pieces(const planner *p, const cluster *d, const entry *e, const location *place);

/* Whether the cluster's demands for the entry are taken to be for different parts of it. */
bool join_takes_parts(const cluster *d, const entry *e);

/* Whether a reduction, at a location that depends on those axes, is better written term by term: it
 * runs across the pieces of a join, or feeds them. */
bool reduction_unrolls(const planner *p, const cluster *d, const entry *e, axis_set axes);

#endif
