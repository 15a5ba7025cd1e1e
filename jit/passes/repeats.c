/* From counterparts to repeats. The last round is the model, and earlier ones join it for as long
 * as they do exactly the same, and nothing outside needs their values. */
#include "jit/passes/repeats.h"

#include "jit/base/numbers.h"
#include "jit/ir/op_table.h"
#include "jit/ir/routine.h"

#include <string.h>

enum {
    LEAST_ROUNDS = 4,
    /* What rounds must cost in all to be worth a loop, which nothing outside it fuses with; and if
     * they would take a launch each anyway. */
    WORTH_ROLLING = 256,
    LAUNCH_COST = 64,
    WORTH_CUTTING = 1024,
    CUT_COST = 256,    /* of the rounds between two cuts */
    UNUSED_ROUNDS = 2, /* that a role may lack, since nothing needs it at the start or the end */
    SHORT_CHAIN = 32,  /* of writes */
    SLAB_RATIO = 8,
    SMALL_SLAB = 4096,
    SMALL_COPY = 1 << 16 /* elements that may be held twice, to save launches */
};

typedef LIST(const ir_instruction *) round_list;

int64_t instruction_cost(const ir_instruction *in)
{
    return in->kind == IR_APPLY  ? op_table[in->op].cost
           : in->kind == IR_CALL ? in->as.function->cost
                                 : in->operand_count > 0;
}

void repeat_free(repeat *r)
{
    list_free(&r->roles);
    list_free(&r->operands);
}

/* ---- The last round ---- */

static const ir_instruction *counterpart_at(const matching *m, const ir_instruction *in,
                                            int64_t age)
{
    for (; in && age > 0; age--)
        in = counterpart_before(m, in);
    return in;
}

static uint32_t role_length(const matching *m, const ir_instruction *last)
{
    uint32_t length = 0;
    for (; last; last = counterpart_before(m, last))
        length++;
    return length;
}

/* The last instruction of each role that is about as long as the given one. */
static void round_find(matching *m, uint32_t length, round_list *round)
{
    for (size_t i = 0; i < m->matched.count; i++) {
        const ir_instruction *in = ir_at(m->f, m->matched.items[i]);
        if (m->later[in->position] == 0 && role_length(m, in) + UNUSED_ROUNDS >= length)
            m->failed |= !list_push(round, in);
    }
}

/* Moves every role back so far that all have equally many rounds before them. */
static void round_level(const matching *m, round_list *round)
{
    uint32_t shortest = UINT32_MAX;
    for (size_t i = 0; i < round->count; i++)
        shortest = (uint32_t)least(shortest, role_length(m, round->items[i]));
    for (size_t i = 0; i < round->count; i++)
        round->items[i] =
            counterpart_at(m, round->items[i], role_length(m, round->items[i]) - shortest);
}

static int position_compare(const void *left, const void *right)
{
    const ir_instruction *a = *(const ir_instruction *const *)left;
    const ir_instruction *b = *(const ir_instruction *const *)right;
    return (a->position > b->position) - (a->position < b->position);
}

static void roles_number(matching *m, const round_list *round, bool erase)
{
    for (uint32_t i = 0; i < round->count; i++) {
        const ir_instruction *in = round->items[i];
        for (uint32_t age = 0; in && age <= MAX_DELAY; age++, in = counterpart_before(m, in))
            m->role[in->position] = erase ? 0 : i * (MAX_DELAY + 1) + age + 1;
    }
}

static void operand_add(matching *m, repeat *r, const ir_instruction *operand)
{
    uint32_t number = m->role[operand->position];
    role_operand own = {NO_ROLE, 0};
    if (number > 0) {
        own = (role_operand){(number - 1) / (MAX_DELAY + 1), (int)((number - 1) % (MAX_DELAY + 1))};
        role *source = &r->roles.items[own.role];
        source->reads[own.delay]++;
        source->before[own.delay] = operand;
        source->depth = (int)greatest(source->depth, own.delay);
    }
    m->failed |= !list_push(&r->operands, own);
}

/* The repeat of that one round. */
static repeat repeat_begin(matching *m, round_list *round)
{
    repeat r = {.rounds = 1};
    qsort((void *)round->items, round->count, sizeof(void *), position_compare);
    for (size_t i = 0; i < round->count; i++)
        m->failed |=
            !list_push(&r.roles, (role){.last = round->items[i], .before = {round->items[i]}});
    roles_number(m, round, false);
    for (size_t i = 0; i < r.roles.count && !m->failed; i++) {
        r.roles.items[i].first_operand = (uint32_t)r.operands.count;
        for (int k = 0; k < round->items[i]->operand_count; k++)
            operand_add(m, &r, round->items[i]->operands[k]);
    }
    roles_number(m, round, true);
    return r;
}

/* ---- Earlier rounds ---- */

static bool kind_may_roll(ir_kind kind)
{
    return kind == IR_SCALAR || kind == IR_EMPTY ||
           !(ir_kind_is_unique(kind) || kind == IR_NEXT || kind == IR_LOOP || kind == IR_FINAL);
}

/* An update that moves becomes a splice, which takes the other axes whole. */
static bool moves_suit(const role *own)
{
    const ir_instruction *in = own->last;
    int count = 0;
    int64_t slab = shape_size(&in->shape);
    for (int axis = 0; axis < in->operands[0]->shape.rank; axis++) {
        if (own->moves[axis] != 0 && in->as.map->boundary[axis] != BOUNDARY_NONE)
            return false;
        count += own->moves[axis] != 0;
        if (own->moves[axis] != 0 && in->kind == IR_UPDATE) {
            place_range reach = map_span(in->as.map, &in->operands[1]->shape, axis);
            slab = slab / in->shape.extents[axis] * (reach.high - reach.low + 1);
        }
    }
    return in->kind != IR_UPDATE || count == 0 ||
           (count <= 2 &&
            slab <= greatest(SMALL_SLAB, SLAB_RATIO * shape_size(&in->operands[1]->shape)));
}

/* The round before the last also shows how the role's map moves. */
static bool instruction_repeats(role *own, const ir_instruction *in, int64_t age)
{
    ir_instruction expected = *own->last;
    expected.operands = in->operands;
    if (!ir_kind_carries(in->kind, PAYLOAD_MAP))
        return kind_may_roll(in->kind) && ir_equal(&expected, in);
    index_map map = *expected.as.map;
    for (int axis = 0; axis < LZ_MAX_RANK; axis++) {
        if (age == 1)
            own->moves[axis] = map.offset[axis] - in->as.map->offset[axis];
        map.offset[axis] -= age * own->moves[axis];
    }
    expected.as.map = &map;
    return ir_equal(&expected, in) && moves_suit(own);
}

/* Whether something outside the repeat needs the instruction. */
static bool instruction_escapes(const matching *m, const role *own, const ir_instruction *in,
                                int64_t age)
{
    uint32_t inside = 0;
    for (int delay = 0; delay <= least(age, MAX_DELAY); delay++)
        inside += own->reads[delay];
    return in->is_result || in->is_kept ||
           m->first_use[in->position + 1] - m->first_use[in->position] > inside;
}

static bool operands_repeat(const repeat *r, role *roles, const role *own)
{
    const ir_instruction *in = own->before[0];
    for (int i = 0; i < in->operand_count; i++) {
        const ir_instruction *operand = in->operands[i], *model = own->last->operands[i];
        role_operand source = r->operands.items[own->first_operand + (uint32_t)i];
        const ir_instruction **known =
            source.role == NO_ROLE ? &model : &roles[source.role].before[source.delay];
        if (source.role != NO_ROLE && !*known && operand->dtype == model->dtype &&
            shape_equal(&operand->shape, &model->shape))
            *known = operand;
        if (*known != operand)
            return false;
    }
    return true;
}

/* Adds the round before the first, if it can. `roles` is room for as many as the repeat has. */
static bool repeat_extend(const matching *m, repeat *r, role *roles)
{
    for (size_t i = 0; i < r->roles.count; i++) {
        role *own = &roles[i];
        *own = r->roles.items[i];
        const ir_instruction *in = counterpart_before(m, own->before[0]);
        if (!in || m->repeat[in->position] != 0 || (own->before[1] && own->before[1] != in) ||
            !instruction_repeats(own, in, r->rounds))
            return false;
        if (instruction_escapes(m, own, in, r->rounds)) {
            if (r->rounds >= greatest(own->depth, 2))
                return false;
            own->depth = (int)greatest(own->depth, r->rounds + 1);
        }
        memmove((void *)own->before, (const void *)(own->before + 1), MAX_DELAY * sizeof(void *));
        own->before[0] = in;
        own->before[MAX_DELAY] = NULL;
    }
    for (size_t i = 0; i < r->roles.count; i++)
        if (!operands_repeat(r, roles, &roles[i]))
            return false;
    memcpy(r->roles.items, roles, r->roles.count * sizeof *roles);
    r->rounds++;
    return true;
}

static repeat repeat_ending_at(matching *m, round_list *round)
{
    repeat r = repeat_begin(m, round);
    role *room = calloc(round->count + 1, sizeof *room);
    m->failed |= !room;
    for (size_t i = 0; i < r.roles.count; i++) {
        role *own = &r.roles.items[i];
        own->depth = (int)greatest(own->depth, instruction_escapes(m, own, own->last, 0));
    }
    while (room && !m->failed && repeat_extend(m, &r, room))
        continue;
    free(room);
    return r;
}

/* ---- Whether it pays ---- */

static double state_bytes(const repeat *r)
{
    double bytes = 0;
    for (size_t i = 0; i < r->roles.count; i++) {
        const role *own = &r->roles.items[i];
        bytes += own->depth * (double)shape_bytes(&own->last->shape, own->last->dtype);
    }
    return bytes;
}

static int64_t round_cost(const repeat *r, bool with_launches)
{
    int64_t cost = 1;
    bool launches = false;
    for (size_t i = 0; i < r->roles.count; i++) {
        const role *own = &r->roles.items[i];
        const ir_instruction *in = own->last;
        cost += instruction_cost(in);
        launches |= in->kind != IR_APPLY && in->kind != IR_CALL && in->kind != IR_RESHAPE &&
                    in->operand_count > 0 && r->operands.items[own->first_operand].role != NO_ROLE;
    }
    return cost + (launches && with_launches ? LAUNCH_COST : 0);
}

/* A loop starts on a copy of an array that the rounds, one by one, could write in place. */
static bool copying_is_dear(const repeat *r)
{
    int64_t largest = 0, donated = 0;
    for (size_t i = 0; i < r->roles.count; i++) {
        const role *own = &r->roles.items[i];
        if (!ir_writes_part(own->last))
            largest = greatest(largest, shape_size(&own->last->shape));
        else if (own->before[1] && own->before[1]->is_donated)
            donated = greatest(donated, shape_size(&own->last->shape));
    }
    return donated > SMALL_COPY && donated / SLAB_RATIO / r->rounds > largest;
}

/* A few light rounds that each work on a small part of an array, as a stack or boundary conditions
 * do, are better as one kernel without a loop. */
static bool repeat_is_short_chain(const repeat *r)
{
    int64_t writes = 0, whole = 0, part = 0;
    for (size_t i = 0; i < r->roles.count; i++) {
        const ir_instruction *in = r->roles.items[i].last;
        if (in->kind == IR_REDUCE)
            return false;
        if (in->kind == IR_UPDATE) {
            writes += r->rounds;
            whole = greatest(whole, shape_size(&in->shape));
            in = in->operands[1];
        }
        part = greatest(part, shape_size(&in->shape));
    }
    return writes <= SHORT_CHAIN && part <= whole / LEAST_ROUNDS &&
           r->rounds * round_cost(r, false) < WORTH_CUTTING;
}

static bool repeat_pays(const repeat *r)
{
    int64_t states = 0;
    for (size_t i = 0; i < r->roles.count; i++)
        states += r->roles.items[i].depth;
    return r->rounds >= LEAST_ROUNDS && states > 0 &&
           r->rounds * round_cost(r, true) >= WORTH_ROLLING && !copying_is_dear(r) &&
           !repeat_is_short_chain(r);
}

/* The roles need not end in step, as when the last round's velocity is never used. Then their
 * starts may show better where a round begins. */
static repeat repeat_choose(matching *m, round_list *round)
{
    repeat ending = repeat_ending_at(m, round);
    round_list level = {0};
    for (size_t i = 0; i < round->count; i++)
        m->failed |= !list_push(&level, round->items[i]);
    round_level(m, &level);
    bool differs =
        !m->failed && level.items &&
        memcmp((void *)level.items, (void *)round->items, level.count * sizeof(void *)) != 0;
    repeat starting = differs ? repeat_ending_at(m, &level) : (repeat){0};
    bool better = differs && repeat_pays(&starting) &&
                  (!repeat_pays(&ending) || state_bytes(&starting) < state_bytes(&ending));
    list_free(&level);
    repeat_free(better ? &ending : &starting);
    return better ? starting : ending;
}

static void repeat_claim(matching *m, const repeat *r, uint32_t number)
{
    for (size_t i = 0; i < r->roles.count; i++) {
        const ir_instruction *in = r->roles.items[i].last;
        for (int64_t age = 0; age < r->rounds; age++, in = counterpart_before(m, in))
            m->repeat[in->position] = number;
    }
}

/* A value that escapes ends one repeat, and the rounds before it may be another. */
bool repeats_take(matching *m, uint32_t length, repeat_list *found)
{
    round_list round = {0};
    size_t before = found->count;
    round_find(m, length, &round);
    for (bool first = true, more = round.count > 0; more && !m->failed; first = false) {
        repeat r = first ? repeat_choose(m, &round) : repeat_ending_at(m, &round);
        bool pays = !m->failed && repeat_pays(&r);
        for (size_t i = 0; i < r.roles.count; i++) {
            round.items[i] = counterpart_at(m, r.roles.items[i].last,
                                            pays ? r.rounds : greatest(r.rounds - 2, 1));
            more &= round.items[i] != NULL;
        }
        if (pays && list_push(found, r)) {
            repeat_claim(m, &r, (uint32_t)found->count);
            continue;
        }
        m->failed |= pays;
        repeat_free(&r);
    }
    list_free(&round);
    return found->count > before;
}

bool repeats_cut(matching *m, uint32_t length)
{
    round_list round = {0};
    round_find(m, length, &round);
    repeat r = round.count > 0 ? repeat_begin(m, &round) : (repeat){0};
    int64_t cost = m->failed ? 1 : round_cost(&r, false), apart = greatest(CUT_COST / cost, 1);
    bool pays = !m->failed && cost * length >= WORTH_CUTTING;
    for (size_t i = 0; pays && i < r.roles.count; i++) {
        const role *own = &r.roles.items[i];
        const ir_instruction *in = own->last;
        bool computes = in->operand_count > 0 && kind_may_roll(in->kind) && in->kind != IR_VIEW &&
                        in->kind != IR_RESHAPE;
        for (int64_t age = 0; in && computes; age++, in = counterpart_before(m, in))
            m->is_cut[in->position] |= age >= apart && age % apart < own->depth;
    }
    repeat_free(&r);
    list_free(&round);
    return pays;
}
