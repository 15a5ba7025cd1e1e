/* A context's builders. While PoCL compiles or hands out a binary, it holds up every launch and
 * every other build in its process; so that work goes to other processes, at most one for each
 * core. Other drivers get only an heir, since threads serve them better.
 *
 * Any thread may call these, without the context's lock. They accept a context that has no crew. */
#ifndef RUNTIME_CACHING_CREW_H
#define RUNTIME_CACHING_CREW_H

#include "cache/entry.h"
#include "runtime/caching/orders.h"
#include "runtime/caching/workers.h"
#include "runtime/context/context.h"

/* Leaves the context without one if there is no builder, or it may not compile. */
void crew_open(runtime *cx);

/* For when the workers have stopped; exit does the same. Ends the idle builders, and starts an heir
 * if there are bequests. */
void crew_close(runtime *cx);

/* Whether builders take work while the context is open. */
bool crew_takes_work(const runtime *cx);

typedef enum urgency {
    URGENCY_CALLER, /* this thread's caller waits, and could build it here */
    URGENCY_SIDE,   /* a caller waits, and is building another meanwhile */
    URGENCY_SOON,   /* a caller will wait */
    URGENCY_LATER,  /* nobody will, not even exit */
    URGENCY_SAVE    /* it is built, and exit waits for its binary */
} urgency;

/* Has a builder make the recipe's binary, for a job of the workers, and sees to it that the disk
 * cache has it. NULL if this process had better do that, or has to; or if nobody needs it any more,
 * as *dropped then says. */
cache_entry *crew_build(const runtime *cx, const job *task, const cache_entry *recipe, urgency need,
                        warming grids, bool *dropped);

/* Adds the kernel to those that an heir gets, or takes it off. */
void crew_bequeath(const runtime *cx, cache_entry *recipe);
void crew_revoke(const runtime *cx, const cache_entry *recipe);

#endif
