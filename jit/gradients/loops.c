/* The rule of a loop: another that runs its rounds backwards.
 *
 * That needs the state of each round. So one loop *stacks* the states that some *legs* start from,
 * and a second takes them from the last to the first. A leg is one round, or about the square root
 * of all of them, which are then reversed in the same way. The pass `nest` drops any stack that the
 * derivative turns out not to read. */
#include "jit/base/numbers.h"
#include "jit/gradients/body.h"
#include "jit/gradients/rules.h"
#include "jit/graph/graph.h"

#include <math.h>

enum {
    /* Up to either of these, every round's state is stacked at once. */
    FEW_ROUNDS = 16,
    FEW_BYTES = 1 << 20,
    /* For a number of rounds that only the device knows. */
    FIXED_LEGS = 32,
    TYPICAL_ROUNDS = 1000
};

typedef struct reversal {
    call *c;
    pull *p;
    loop_body body;
    size_t states, sources; /* a list of cotangents has one for each source */
    LIST(void *) memory;
} reversal;

/* Rounds from `first` on: `count` legs of `length`, for loops of that depth and deeper. */
typedef struct legs {
    node *first;
    int64_t count, length;
    int depth;
    /* Or single rounds, as many as `limit` turns out to be. Every `stride`th is then stacked. */
    node *limit, *stride;
} legs;

static void *reversal_allocate(reversal *r, size_t count, size_t size)
{
    void *items = r->c->failure ? NULL : calloc(count, size);
    if (items && list_push(&r->memory, items))
        return items;
    free(items);
    return call_fail_with(r->c, error_out_of_memory());
}

/* ---- Making loops ---- */

typedef struct new_loop {
    node *counter, *nexts;
} new_loop;

static new_loop loop_begin(call *c, int64_t count, int depth)
{
    node *rounds = node_whole(c, LZ_INT64, count);
    return (new_loop){node_make(c, (ir_instruction){IR_COUNTER, .op = (uint8_t)depth}, 1, &rounds),
                      NULL};
}

static node *loop_carry(call *c, const new_loop *loop, node *initial)
{
    return node_carried(c, loop->counter, initial);
}

static void loop_pass_on(call *c, new_loop *loop, node *carried, node *value)
{
    loop->nexts = node_next(c, loop->nexts, carried, value, false);
}

static void loop_go_on_while(call *c, new_loop *loop, node *carried, node *condition)
{
    loop->nexts = node_next(c, loop->nexts, carried, condition, true);
}

static new_loop loop_over(call *c, legs all)
{
    new_loop loop = loop_begin(c, all.limit ? INT64_MAX : all.count, all.depth);
    if (all.limit)
        loop_go_on_while(c, &loop, loop_carry(c, &loop, FORMULA(c, "0 < y", .y = all.limit)),
                         FORMULA(c, "y + 1 < a", all.limit, .y = loop.counter));
    return loop;
}

static node *loop_result(call *c, const new_loop *loop, node *carried)
{
    node *end =
        node_make(c, (ir_instruction){.kind = IR_LOOP}, 2, (node *[]){loop->counter, loop->nexts});
    return node_make(c, (ir_instruction){.kind = IR_FINAL}, 2, (node *[]){end, carried});
}

/* ---- Stacks ---- */

static lz_shape stack_shape(const node *item, int64_t count)
{
    lz_shape own =
        item->shape.rank < LZ_MAX_RANK ? item->shape : (lz_shape){1, {shape_size(&item->shape)}};
    return shape_splice(&own, 0, 0, &(lz_shape){1, {count}});
}

static node *stack_write(call *c, node *stack, node *place, node *item)
{
    lz_shape one = stack_shape(item, 1);
    return node_make(c, (ir_instruction){IR_SPLICE, .axes = 1}, 3,
                     (node *[]){stack, node_reshape(c, item, &one), place});
}

static node *stack_read(call *c, node *stack, node *place, const node *model)
{
    node *one = node_make(c, (ir_instruction){IR_SLICE, .axes = 1, .as.number = 1}, 2,
                          (node *[]){stack, place});
    return node_reshape(c, one, &model->shape);
}

/* ---- Forwards and backwards ---- */

/* The rounds of one of the legs. */
static legs leg_at(call *c, legs all, node *place)
{
    node *first =
        FORMULA(c, "a + b * y", all.first, node_whole(c, LZ_INT64, all.length), .y = place);
    return (legs){first, all.length, 1, .depth = all.depth + 1};
}

/* Replaces the state with what the legs leave. Any stacks get what each of them found. */
/* NOLINTNEXTLINE(misc-no-recursion): two deep */
static void legs_advance(reversal *r, legs all, node **state, node **stacks)
{
    call *c = r->c;
    node **carried = reversal_allocate(r, r->states, sizeof(node *));
    new_loop loop = loop_over(c, all);
    /* Of the rounds that write to one place, the last is a multiple of the stride. */
    node *place = all.stride
                      ? FORMULA(c, "floor_divide(y + a - 1, a)", all.stride, .y = loop.counter)
                      : loop.counter;
    for (size_t i = 0; carried && i < r->states && !c->failure; i++) {
        lz_shape shape = stack_shape(state[i], all.count);
        state[i] = carried[i] = loop_carry(c, &loop, state[i]);
        if (!stacks || !state[i])
            continue;
        stacks[i] = loop_carry(c, &loop, node_empty(c, state[i]->dtype, &shape));
        loop_pass_on(c, &loop, stacks[i], stack_write(c, stacks[i], place, state[i]));
    }
    legs leg = leg_at(c, all, loop.counter);
    if (!carried || c->failure)
        return;
    if (all.length == 1)
        body_replay(c, &r->body, all.depth, leg.first, state);
    else
        legs_advance(r, leg, state, NULL);
    for (size_t i = 0; i < r->states; i++)
        loop_pass_on(c, &loop, carried[i], state[i]);
    for (size_t i = 0; i < r->states; i++) {
        state[i] = loop_result(c, &loop, carried[i]);
        if (stacks)
            stacks[i] = loop_result(c, &loop, stacks[i]);
    }
}

/* Takes the cotangents of the state back through one round, and adds to the other sources'. */
static void round_reverse(reversal *r, int depth, node *round, node *const *state, tape_sum *sums)
{
    node **after = reversal_allocate(r, r->states, sizeof(node *));
    node_list inputs = {0};
    for (size_t i = 0; after && i < r->sources; i++) {
        node *x = i < r->states ? after[i] = state[i] : r->body.sources.items[i];
        if (i < r->states ? dtype_is_inexact(x->dtype) : pull_wants(r->p, i))
            node_list_add(r->c, &inputs, x);
    }
    if (after)
        body_replay(r->c, &r->body, depth, round, after);
    tape t = {r->c, .depth = depth + 1, .is_closed = true};
    if (after && tape_record(&t, r->states, after, inputs.count, inputs.items)) {
        for (size_t i = r->sources; i-- > 0;)
            tape_add(&t, i < r->states ? after[i] : r->body.sources.items[i], sums[i]);
        tape_sweep(&t);
        for (size_t i = 0; i < r->sources; i++)
            sums[i] = tape_cotangent(&t, i < r->states ? state[i] : r->body.sources.items[i]);
    }
    tape_free(&t);
    list_free(&inputs);
}

/* The same through all the legs, given their stacks. */
/* NOLINTNEXTLINE(misc-no-recursion): two deep */
static void legs_reverse(reversal *r, legs all, node *const *stacks, tape_sum *sums)
{
    call *c = r->c;
    node **state = reversal_allocate(r, 2 * r->states + r->sources, sizeof(node *));
    new_loop loop = loop_over(c, all);
    node *last =
        all.limit ? FORMULA(c, "y - 1", .y = all.limit) : node_whole(c, LZ_INT64, all.count - 1);
    node *place = node_binary(c, OP_SUBTRACT, last, loop.counter);
    node *stacked = all.stride ? node_binary(c, OP_FLOOR_DIVIDE, place, all.stride) : place;
    if (!state || c->failure)
        return;
    node **inner_stacks = state + r->states, **carried = inner_stacks + r->states;
    for (size_t i = 0; i < r->states; i++)
        state[i] = stack_read(c, stacks[i], stacked, r->body.sources.items[i]);
    if (all.stride) {
        node *first = node_binary(c, OP_MULTIPLY, stacked, all.stride);
        legs since = {first, 0, 1, all.depth + 1,
                      .limit = node_binary(c, OP_SUBTRACT, place, first)};
        legs_advance(r, since, state, NULL);
    }
    for (size_t i = 0; i < r->sources; i++)
        if (sums[i].value)
            sums[i].value = carried[i] = loop_carry(c, &loop, sums[i].value);
    legs leg = leg_at(c, all, place);
    if (all.length == 1) {
        round_reverse(r, all.depth, leg.first, state, sums);
    } else {
        legs_advance(r, leg, state, inner_stacks);
        legs_reverse(r, leg, inner_stacks, sums);
    }
    for (size_t i = 0; i < r->sources; i++)
        if (carried[i])
            loop_pass_on(c, &loop, carried[i],
                         sums[i].value ? sums[i].value : node_zeros_like(c, carried[i]));
    for (size_t i = 0; i < r->sources; i++)
        sums[i].value = carried[i] ? loop_result(c, &loop, carried[i]) : NULL;
}

/* Gives zeros to each source that some round adds to, and notes which will be gated. It finds them
 * by reversing a round that is never used, until that shows nothing new. */
static void sums_complete(reversal *r, int depth, tape_sum *sums)
{
    call *c = r->c;
    node **state = reversal_allocate(r, r->states, sizeof(node *));
    tape_sum *tried = reversal_allocate(r, r->sources, sizeof *tried);
    new_loop loop = loop_begin(c, 1, depth);
    for (size_t i = 0; state && i < r->states; i++)
        state[i] = loop_carry(c, &loop, r->body.sources.items[i]);
    for (bool changed = true; changed && state && tried && !c->failure;) {
        for (size_t i = 0; i < r->sources; i++)
            tried[i] = i < r->states ? sums[i] : (tape_sum){0};
        round_reverse(r, depth, loop.counter, state, tried);
        changed = false;
        for (size_t i = 0; i < r->sources; i++) {
            bool is_new = tried[i].value && !sums[i].value;
            changed |= i < r->states && (is_new || (tried[i].gated && !sums[i].gated));
            sums[i].gated |= tried[i].gated;
            if (is_new)
                sums[i].value = node_zeros_like(c, tried[i].value);
        }
    }
}

/* ---- The whole ---- */

/* The most rounds that it runs. */
static int64_t rounds_bound(const reversal *r)
{
    const node *counter = r->body.counter;
    return counter->operand_count > 0 ? (int64_t)counter->operands[0]->as.value.words[0]
                                      : counter->as.number;
}

/* How many it does run, as another loop finds. */
static node *rounds_count(reversal *r, int depth)
{
    call *c = r->c;
    node **carried = reversal_allocate(r, 2 * r->states, sizeof(node *));
    if (!carried)
        return NULL;
    node **state = carried + r->states;
    new_loop loop = loop_begin(c, rounds_bound(r), depth);
    for (size_t i = 0; i < r->states; i++)
        state[i] = carried[i] = loop_carry(c, &loop, r->body.sources.items[i]);
    body_replay(c, &r->body, depth, loop.counter, state);
    for (size_t i = 0; i < r->states; i++)
        (r->body.nexts.items[i]->op ? loop_go_on_while : loop_pass_on)(c, &loop, carried[i],
                                                                       state[i]);
    node *rounds = loop_carry(c, &loop, node_constant(c, LZ_INT64, 0));
    loop_pass_on(c, &loop, rounds, FORMULA(c, "y + 1", .y = loop.counter));
    return loop_result(c, &loop, rounds);
}

/* Near the square root. One that divides the count spares the kernels of a last, shorter leg. */
static int64_t leg_length(const reversal *r, int64_t count)
{
    double bytes = 0;
    for (size_t i = 0; i < r->states; i++)
        bytes +=
            (double)shape_bytes(&r->body.sources.items[i]->shape, r->body.sources.items[i]->dtype);
    if (count <= FEW_ROUNDS || bytes * (double)count <= FEW_BYTES)
        return 1;
    int64_t root = (int64_t)sqrt((double)count);
    for (int64_t length = root; 3 * length > 2 * root && root - length < TYPICAL_ROUNDS; length--)
        if (count % length == 0)
            return length;
    return root;
}

/* All but those of a last, shorter leg, whose number goes in `left`. A loop with a condition is run
 * to count its rounds, which inside another loop cannot be done in advance. */
static legs legs_choose(reversal *r, int depth, int64_t *left)
{
    call *c = r->c;
    node *zero = node_constant(c, LZ_INT64, 0);
    int64_t count = rounds_bound(r);
    node *counted = r->body.has_condition ? rounds_count(r, depth) : NULL;
    if (counted && counted->loops != 0) {
        node *stride = FORMULA(c, "floor_divide(y, a) + 1", node_constant(c, LZ_INT64, FIXED_LEGS),
                               .y = counted);
        return (legs){zero, FIXED_LEGS + 1, 1, depth, counted, stride};
    }
    if (c->failure || (counted && !call_read_size(c, counted, &count, TYPICAL_ROUNDS)))
        count = 0;
    int64_t length = leg_length(r, count);
    *left = count % length;
    return (legs){zero, count / length, length, .depth = depth};
}

/* The entry of what the loop leaves of one part of its state, if that has a cotangent. */
static const tape_entry *final_find(const reversal *r, size_t state)
{
    const tape *t = r->p->tape;
    size_t place = node_map_find(&t->finals, r->body.nexts.items[state]->operands[0]);
    return place == NODE_MAP_NONE ? NULL : &t->entries.items[place];
}

/* The loop that stacks the states also gives the values, so the original need not run. Another
 * sweep's tape would not survive the change of form. */
static void finals_redirect(const reversal *r, node *const *state)
{
    for (size_t i = 0; i < r->states && !r->c->failure; i++) {
        const tape_entry *final = final_find(r, i);
        if (final && final->value->kind == IR_FINAL && final->value->loops == 0 &&
            r->c->graph->nodes.history.sweeps == 1)
            final_redirect(r->c, final->value, state[i]);
    }
}

static void rounds_reverse(reversal *r, tape_sum *sums)
{
    call *c = r->c;
    int depth = r->body.counter->op;
    for (size_t i = 0; i < r->states; i++)
        while (sums[i].value && sums[i].value->loops >> depth != 0)
            depth++;
    int64_t left = 0;
    legs whole = legs_choose(r, depth, &left);
    if (whole.count <= 0)
        return;
    sums_complete(r, depth, sums);
    node **state = reversal_allocate(r, 3 * r->states, sizeof(node *));
    if (!state)
        return;
    node **stacks = state + r->states, **last_stacks = stacks + r->states;
    for (size_t i = 0; i < r->states; i++)
        state[i] = r->body.sources.items[i];
    legs_advance(r, whole, state, stacks);
    if (left != 0) {
        legs rest = {node_whole(c, LZ_INT64, whole.count * whole.length), left, 1, .depth = depth};
        legs_advance(r, rest, state, last_stacks);
        legs_reverse(r, rest, last_stacks, sums);
    }
    legs_reverse(r, whole, stacks, sums);
    finals_redirect(r, state);
}

/* Its cotangent waits for the loop's turn, which any value will ask for. */
void final_pull(pull *p)
{
    tape *t = p->tape;
    if (pull_operand(p, 0)->kind != IR_LOOP)
        call_fail(p->c, LZ_ERROR_ARGUMENT, "the parts of a loop do not belong together");
    node_map_add(p->c, &t->finals, p->form->operands[1], (size_t)(p->entry - t->entries.items));
    pull_entry(p, 0)->sum.value = p->g;
}

void loop_pull(pull *p)
{
    reversal r = {.c = p->c, .p = p};
    body_read(p->c, p->y, &r.body);
    r.states = r.body.nexts.count;
    r.sources = r.body.sources.count;
    tape_sum *sums = reversal_allocate(&r, r.sources, sizeof *sums);
    for (size_t i = 0; sums && i < r.states; i++) {
        const tape_entry *final = final_find(&r, i);
        if (final)
            sums[i] = final->sum;
    }
    if (sums)
        rounds_reverse(&r, sums);
    for (size_t i = 0; sums && i < r.sources; i++)
        tape_add(p->tape, r.body.sources.items[i], sums[i]);
    for (size_t i = 0; i < r.memory.count; i++)
        free(r.memory.items[i]);
    list_free(&r.memory);
    body_free(&r.body);
}
