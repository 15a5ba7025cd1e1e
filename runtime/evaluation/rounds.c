/* A round's steps are queued like any others. Between rounds the buffers of the nexts move to the
 * carried slots, so the pool turns a few buffers round and round. Where this waits for the device,
 * the context stays locked, since another evaluation would take over the capture. */
#include "runtime/evaluation/rounds.h"

#include "jit/base/numbers.h"
#include "lazuli/loops.h"
#include "runtime/evaluation/tiers.h"
#include "runtime/memory/faults.h"
#include "runtime/memory/pool.h"
#include "runtime/memory/transfer.h"

#include <inttypes.h>
#include <stdatomic.h>

enum {
    MOST_AHEAD = 64,  /* launches of a body between two looks at the condition */
    WASTED_SHARE = 4, /* at most one in so many is past the end; or of a costly body: */
    COSTLY_WASTED_SHARE = 16,
    COSTLY_STATE_BYTES = 16 << 20
};

static atomic_uint interrupts;

void lz_interrupt(void)
{
    atomic_fetch_add(&interrupts, 1);
}

unsigned interrupts_count(void)
{
    return atomic_load(&interrupts);
}

static loop_progress *progress_of(execution *e, const plan_loop *loop)
{
    return &e->loops[ir_at(e->made->function, loop->counter)->op];
}

static void slot_assign(execution *e, uint32_t slot, buffer *memory)
{
    if (memory)
        memory->references++;
    buffer_release(e->cx, e->slots[slot]);
    e->slots[slot] = memory;
}

/* Whatever the loop has done to it is then its own affair, faults included. */
static void slot_make_private(execution *e, uint32_t slot)
{
    buffer *shared = e->slots[slot];
    if (e->c->failure || (shared->references == 1 && !shared->loan))
        return;
    e->slots[slot] = buffer_duplicate(e->c, shared->memory, 0, e->made->slots.items[slot].bytes);
    buffer_release(e->cx, shared);
}

/* ---- Whether to go on ---- */

static void work_charge(execution *e, const plan_loop *loop, int64_t rounds)
{
    uint64_t work = 0, limit = e->cx->options.work_limit;
    if (__builtin_mul_overflow(loop->work, (uint64_t)rounds, &work) ||
        __builtin_add_overflow(e->work, work, &e->work))
        e->work = UINT64_MAX;
    if (e->work > limit)
        call_fail(e->c, LZ_ERROR_LIMIT,
                  "a loop takes %" PRIu64 " operations on elements in each round, and would pass "
                  "the work_limit for one evaluation, %" PRIu64,
                  loop->work, limit);
}

/* One that a fault has spoilt might hold for ever, so that ends the loop too. */
static bool condition_holds(execution *e, const plan_loop *loop)
{
    uint8_t holds = 0;
    cl_event read = NULL;
    cl_mem memory = e->slots[loop->states.items[0].carried]->memory;
    if (transfer_run(e->c, TO_HOST, memory, &holds, 1, &read)) {
        call_check_opencl(e->c, clWaitForEvents(1, &read), "run a loop");
        clReleaseEvent(read);
    }
    return holds && !e->c->failure && !faults_poll(e->c, loop->counter + 1);
}

static int64_t rounds_ahead(const execution *e, const plan_loop *loop, int64_t done)
{
    if (!loop->runs_ahead)
        return 1;
    uint64_t bytes = 0;
    for (size_t i = 0; i < loop->states.count; i++)
        bytes += e->made->slots.items[loop->states.items[i].carried].bytes;
    int64_t share = bytes >= COSTLY_STATE_BYTES ? COSTLY_WASTED_SHARE : WASTED_SHARE;
    int64_t stride = tier_stride(e, loop);
    int64_t passes = clamped(done / stride / share, loop->stride > 1 ? 1 : 2, MOST_AHEAD);
    uint64_t limit = e->cx->options.work_limit, left = limit > e->work ? limit - e->work : 0;
    uint64_t allowed = loop->work > 0 ? left / loop->work : UINT32_MAX;
    return least(passes * stride, (int64_t)(allowed < UINT32_MAX ? allowed : UINT32_MAX) + 1);
}

/* A fused loop is launched at least once, since that is what computes its initial values. */
static bool loop_goes_on(execution *e, const plan_loop *loop, loop_progress *at, bool opens)
{
    if (interrupts_count() != e->interrupts)
        call_fail(e->c, LZ_ERROR_INTERRUPTED, "a loop was interrupted after %" PRId64 " rounds",
                  at->round);
    if (e->c->failure || (at->round >= at->count && !(opens && loop->is_fused)))
        return false;
    if (loop->has_condition && at->round >= at->next_look) {
        if (!condition_holds(e, loop))
            return false;
        work_charge(e, loop, at->round - at->last_look);
        at->last_look = at->round;
        at->next_look = at->round + rounds_ahead(e, loop, at->round);
    }
    at->rounds = least(tier_stride(e, loop), at->count - at->round);
    if (loop->has_condition)
        at->rounds = least(at->rounds, at->next_look > at->round ? at->next_look - at->round : 1);
    return !e->c->failure;
}

/* ---- A body that is one composite kernel ---- */

static void buffers_provide(execution *e, const plan_loop *loop)
{
    for (size_t i = 0; i < loop->states.count; i++)
        slot_make_private(e, loop->states.items[i].carried);
    for (size_t i = 0; i < loop->scratch.count && !e->c->failure; i++) {
        uint32_t slot = loop->scratch.items[i];
        e->slots[slot] = buffer_create(e->c, e->made->slots.items[slot].bytes);
    }
}

/* The slots follow the swaps that the kernel has made among its arguments. */
static void buffers_swap(execution *e, const plan_loop *loop, int64_t rounds)
{
    for (int64_t round = 0; round < rounds % loop->period; round++) {
        for (size_t i = 0; i < loop->swaps.count; i++) {
            slot_pair pair = loop->swaps.items[i];
            buffer *first = e->slots[pair.first];
            e->slots[pair.first] = e->slots[pair.second];
            e->slots[pair.second] = first;
        }
    }
}

/* Whether the body is to be launched again for the same rounds, to fill in their wedges. */
static bool phase_advance(const execution *e, const plan_loop *loop, loop_progress *at)
{
    const kernel *body = e->made->steps.items[loop->opening + 1].description;
    at->phase = loop->period > 0 && body->composition == SKEWED && at->phase == 0;
    return at->phase > 0;
}

/* ---- The steps ---- */

static void loop_enter(execution *e, const plan_loop *loop)
{
    int64_t count = loop_count(e->made, loop, e->arguments);
    *progress_of(e, loop) = (loop_progress){
        .count = count, .next_look = loop->runs_ahead ? rounds_ahead(e, loop, 0) : 0};
    e->open_loops++;
    if (!loop->has_condition)
        work_charge(e, loop, count);
    const plan_state *states = loop->states.items;
    for (size_t i = 0; i < loop->states.count; i++)
        if (states[i].initial != PLAN_NONE)
            slot_assign(e, states[i].carried, e->slots[states[i].initial]);
    for (size_t i = 0; i < loop->states.count; i++)
        if (states[i].initial != PLAN_NONE &&
            e->made->slots.items[states[i].initial].last_step == loop->opening)
            slot_assign(e, states[i].initial, NULL);
    for (size_t i = 0; i < loop->states.count; i++)
        if (loop->is_fused && states[i].next == states[i].carried)
            slot_make_private(e, states[i].carried);
    if (loop->period > 0)
        buffers_provide(e, loop);
}

/* By way of the final slots, since one state's next may be another's carried value. */
static void states_advance(execution *e, const plan_loop *loop)
{
    const plan_state *states = loop->states.items;
    for (size_t i = 0; i < loop->states.count; i++)
        slot_assign(e, states[i].final, e->slots[states[i].next]);
    for (size_t i = 0; i < loop->states.count; i++)
        if (!states[i].next_is_invariant && states[i].next != states[i].final)
            slot_assign(e, states[i].next, NULL);
    for (size_t i = 0; i < loop->states.count; i++) {
        slot_assign(e, states[i].carried, e->slots[states[i].final]);
        slot_assign(e, states[i].final, NULL);
    }
}

static void loop_leave(execution *e, const plan_loop *loop)
{
    const plan_state *states = loop->states.items;
    for (size_t i = 0; i < loop->states.count; i++) {
        slot_assign(e, states[i].final, e->slots[states[i].carried]);
        slot_assign(e, states[i].carried, NULL);
    }
    for (size_t i = 0; i < loop->scratch.count; i++)
        slot_assign(e, loop->scratch.items[i], NULL);
    for (size_t i = 0; i < loop->invariants.count; i++)
        if (e->made->slots.items[loop->invariants.items[i]].last_step == loop->closing)
            slot_assign(e, loop->invariants.items[i], NULL);
    for (size_t i = 0; i < loop->states.count; i++)
        slot_make_private(e, states[i].final);
    if (!e->c->failure)
        execution_deliver_ready(e, loop->closing + 1);
    for (size_t i = 0; i < loop->states.count; i++)
        if (e->made->slots.items[states[i].final].last_step == loop->closing)
            slot_assign(e, states[i].final, NULL);
}

size_t rounds_step(execution *e, size_t number)
{
    const plan_loop *loop = &e->made->loops.items[e->made->steps.items[number].loop];
    loop_progress *at = progress_of(e, loop);
    if (number == loop->opening) {
        loop_enter(e, loop);
    } else if (phase_advance(e, loop, at)) {
        e->known_rounds = 0;
        return loop->opening + 1;
    } else {
        if (loop->period > 0) {
            buffers_swap(e, loop, at->rounds);
            execution_count_share(e, (double)at->rounds / (double)loop->stride);
        } else {
            states_advance(e, loop);
        }
        at->round += at->rounds;
        execution_pace(e);
    }
    bool goes_on = loop_goes_on(e, loop, at, number == loop->opening);
    e->rounds = goes_on ? at->rounds : 1;
    e->known_rounds = loop->has_condition ? 1 : e->rounds;
    if (goes_on)
        return loop->opening + 1;
    e->open_loops--;
    if (!e->c->failure)
        loop_leave(e, loop);
    return loop->closing + 1;
}
