/* Rolls each repeat up into a loop, so that no kernel grows with the number of rounds. A pass sees
 * no scalar's value, so each round looks its own up in a table; and a view whose offset moves
 * becomes a slice at the counter. */
#include "jit/base/numbers.h"
#include "jit/ir/table.h"
#include "jit/passes/passes.h"
#include "jit/passes/repeats.h"

#include <string.h>

enum {
    LEAST_INSTRUCTIONS = 32
};

typedef struct roller {
    matching m;
    repeat_list repeats;
    ir_builder b;
    const ir_instruction **made; /* by position */
    ir_list waiting;             /* for a loop that is still to come; a loop, by its last member */
    uint8_t depth;               /* for the new loops */
} roller;

/* One role in the new body: its value in this round, and in those before. */
typedef struct rolled {
    const ir_instruction *values[MAX_DELAY + 1];
    const ir_instruction *cell; /* of a table, for a scalar or a check */
} rolled;

typedef struct body {
    ir_builder *b;
    const repeat *r;
    const ir_instruction *counter;
    rolled *roles;
} body;

/* ---- Tables ---- */

static bool role_has_column(const role *own, lz_dtype dtype, table_contents contents)
{
    return contents == TABLE_OF_SOURCES
               ? own->last->kind == IR_CHECK
               : own->last->kind == IR_SCALAR && dtype_computed(own->last->dtype) == dtype;
}

/* It has a row for each round, and a column for each role that needs one of the sort. */
static const ir_instruction *table_add(const roller *s, const body *in, ir_instruction model)
{
    const repeat *r = in->r;
    int64_t columns = model.shape.extents[1];
    size_t size = scalar_table_bytes((size_t)(r->rounds * columns));
    scalar_table *table = calloc(1, size);
    if (!table)
        return ir_fail(in->b, error_out_of_memory());
    table->size = size;
    for (size_t i = 0, column = 0; i < r->roles.count; i++) {
        const ir_instruction *member = r->roles.items[i].last;
        if (!role_has_column(&r->roles.items[i], model.dtype, model.op))
            continue;
        for (int64_t round = r->rounds; round-- > 0; member = counterpart_before(&s->m, member))
            table->sources[(size_t)(round * columns) + column] = member->source;
        column++;
    }
    model.as.table = table;
    const ir_instruction *made = ir_add(in->b, model);
    free(table);
    return made;
}

static void cells_look_up(const roller *s, const body *in, lz_dtype dtype, table_contents contents)
{
    const repeat *r = in->r;
    int64_t columns = 0;
    for (size_t i = 0; i < r->roles.count; i++)
        columns += role_has_column(&r->roles.items[i], dtype, contents);
    if (columns == 0)
        return;
    ir_instruction table = {IR_TABLE, (uint8_t)dtype, (uint8_t)contents,
                            .shape = {2, {r->rounds, columns}}};
    const ir_instruction *row = ir_slice(in->b, table_add(s, in, table), 0, in->counter, 1);
    view cell = {0};
    for (size_t i = 0; i < r->roles.count; i++) {
        if (!role_has_column(&r->roles.items[i], dtype, contents))
            continue;
        in->roles[i].cell =
            ir_add(in->b, (ir_instruction){IR_VIEW, IR_OPERANDS(row), .as.map = &cell.map});
        cell.map.offset[1]++;
    }
}

/* ---- Maps that move ---- */

/* A number that is no argument of the run, though it reaches kernels as one: a place in an iota. */
static const ir_instruction *number_add(ir_builder *b, int64_t number)
{
    index_map map = {.offset = {number}};
    const ir_instruction *all =
        ir_add(b, (ir_instruction){IR_IOTA, LZ_INT64, .shape = {1, {number + 1}}});
    return ir_add(b, (ir_instruction){IR_VIEW, IR_OPERANDS(all), .as.map = &map});
}

static const ir_instruction *start_add(const body *in, int64_t last, int64_t move)
{
    const ir_instruction *moved = move == 1 || move == -1
                                      ? in->counter
                                      : ir_binary(in->b, OP_MULTIPLY, in->counter,
                                                  number_add(in->b, move < 0 ? -move : move));
    return ir_binary(in->b, move < 0 ? OP_SUBTRACT : OP_ADD,
                     number_add(in->b, last - (in->r->rounds - 1) * move), moved);
}

/* Whether the map takes all of an array of that size, in order. */
static bool map_is_reshape(const index_map *map, const lz_shape *shape, const lz_shape *source)
{
    bool in_order = shape_size(shape) == shape_size(source);
    for (int axis = 0, latest = 0; axis < shape->rank; axis++) {
        if (shape->extents[axis] == 1)
            continue;
        in_order &= map->step[axis] == 1 && map->moves[axis] > latest;
        latest = map->moves[axis];
    }
    return in_order;
}

/* `model` is the role's view or update, with the body's operands. */
static const ir_instruction *map_move(const body *in, const role *own, ir_instruction model)
{
    bool writes = model.kind == IR_UPDATE;
    const ir_instruction *part = model.operands[0], *operands[2 + LZ_MAX_RANK] = {part};
    const lz_shape *shape = writes ? &model.operands[1]->shape : &model.shape;
    ir_instruction splice = {IR_SPLICE, .operand_count = 2, .operands = operands};
    index_map map = *model.as.map;
    for (int axis = 0; axis < LZ_MAX_RANK && part; axis++) {
        if (own->moves[axis] == 0)
            continue;
        place_range reach = map_span(&map, shape, axis);
        const ir_instruction *start = start_add(in, reach.low, own->moves[axis]);
        part = ir_slice(in->b, part, axis, start, reach.high - reach.low + 1);
        map.offset[axis] -= reach.low;
        splice.axes |= (uint8_t)(1U << axis);
        operands[splice.operand_count++] = start;
    }
    if (!part || splice.axes == 0)
        return ir_add(in->b, model);
    if (!writes)
        return ir_view(in->b, part, &(view){*shape, map});
    operands[1] =
        map_is_reshape(&map, shape, &part->shape)
            ? ir_reshape(in->b, model.operands[1], &part->shape)
            : ir_add(in->b, (ir_instruction){IR_UPDATE, IR_OPERANDS(part, model.operands[1]),
                                             .as.map = &map});
    return ir_add(in->b, splice);
}

/* ---- Loops ---- */

static void role_roll(const roller *s, const body *in, size_t number)
{
    const role *own = &in->r->roles.items[number];
    const ir_instruction *operands[UINT8_MAX] = {NULL};
    ir_instruction model = *own->last;
    for (int i = 0; i < model.operand_count; i++) {
        role_operand source = in->r->operands.items[own->first_operand + (uint32_t)i];
        operands[i] = source.role == NO_ROLE ? s->made[model.operands[i]->position]
                                             : in->roles[source.role].values[source.delay];
    }
    rolled *made = &in->roles[number];
    if (model.kind == IR_CHECK)
        operands[model.operand_count++] = made->cell;
    model.operands = operands;
    in->b->source = model.source;
    if (model.kind == IR_SCALAR)
        made->values[0] = ir_cast(in->b, made->cell, model.dtype);
    else if (ir_kind_carries(model.kind, PAYLOAD_MAP))
        made->values[0] = map_move(in, own, model);
    else
        made->values[0] = ir_add(in->b, model);
}

/* A state that only passes out starts as anything. */
static void states_begin(const roller *s, const body *in)
{
    for (size_t i = 0; i < in->r->roles.count; i++) {
        const role *own = &in->r->roles.items[i];
        in->b->source = own->last->source;
        for (int delay = 1; delay <= own->depth; delay++) {
            const ir_instruction *initial =
                own->before[delay] ? s->made[own->before[delay]->position]
                                   : ir_add(in->b, (ir_instruction){IR_EMPTY, own->last->dtype,
                                                                    .shape = own->last->shape});
            in->roles[i].values[delay] =
                ir_add(in->b, (ir_instruction){IR_CARRIED, IR_OPERANDS(in->counter, initial)});
        }
    }
}

/* The finals take the places of the latest members. */
static void states_finish(roller *s, const body *in)
{
    const repeat *r = in->r;
    const ir_instruction *listed = NULL;
    for (size_t i = 0; i < r->roles.count; i++) {
        const ir_instruction *const *values = in->roles[i].values;
        for (int delay = 1; delay <= r->roles.items[i].depth; delay++) {
            const ir_instruction *operands[] = {values[delay], values[delay - 1], listed};
            listed = ir_add(in->b, (ir_instruction){IR_NEXT, .operand_count = listed ? 3 : 2,
                                                    .operands = operands});
        }
    }
    const ir_instruction *loop =
        ir_add(in->b, (ir_instruction){IR_LOOP, IR_OPERANDS(in->counter, listed)});
    for (size_t i = 0; i < r->roles.count; i++) {
        const ir_instruction *member = r->roles.items[i].last;
        for (int delay = 1; delay <= r->roles.items[i].depth; delay++) {
            s->made[member->position] = ir_append(
                in->b, &(ir_instruction){IR_FINAL, member->dtype, .is_kept = member->is_kept,
                                         .source = member->source,
                                         IR_OPERANDS(loop, in->roles[i].values[delay]),
                                         .shape = member->shape});
            member = counterpart_before(&s->m, member);
        }
    }
}

static void repeat_roll(roller *s, const repeat *r)
{
    body in = {&s->b, r, NULL, calloc(r->roles.count, sizeof(rolled))};
    if (!in.roles) {
        ir_fail(&s->b, error_out_of_memory());
        return;
    }
    s->b.source = list_last(&r->roles).last->source;
    in.counter =
        ir_add(&s->b, (ir_instruction){IR_COUNTER, .op = s->depth, .as.number = r->rounds});
    for (lz_dtype dtype = LZ_BOOL; dtype_is_valid(dtype); dtype++)
        cells_look_up(s, &in, dtype, TABLE_OF_SCALARS);
    cells_look_up(s, &in, LZ_INT32, TABLE_OF_SOURCES);
    states_begin(s, &in);
    for (size_t i = 0; i < r->roles.count && !s->b.failure; i++)
        role_roll(s, &in, i);
    states_finish(s, &in);
    free(in.roles);
}

/* ---- The new function ---- */

static bool repeat_is_ready(const roller *s, const repeat *r)
{
    bool ready = true;
    for (size_t i = 0; i < r->roles.count; i++) {
        const role *own = &r->roles.items[i];
        for (int delay = 1; delay <= own->depth; delay++)
            ready &= !own->before[delay] || s->made[own->before[delay]->position];
        for (int k = 0; k < own->last->operand_count; k++)
            ready &= r->operands.items[own->first_operand + (uint32_t)k].role != NO_ROLE ||
                     s->made[own->last->operands[k]->position];
    }
    return ready;
}

/* False if it must wait. */
static bool instruction_emit(roller *s, const ir_instruction *in)
{
    uint32_t number = s->m.repeat[in->position];
    if (number > 0) {
        bool ready = repeat_is_ready(s, &s->repeats.items[number - 1]);
        if (ready)
            repeat_roll(s, &s->repeats.items[number - 1]);
        return ready;
    }
    const ir_instruction *operands[UINT8_MAX];
    ir_instruction copy = *in;
    for (int i = 0; i < in->operand_count; i++)
        if ((operands[i] = s->made[in->operands[i]->position]) == NULL)
            return false;
    copy.operands = operands;
    copy.is_cut = s->m.is_cut[in->position];
    s->made[in->position] = ir_append(&s->b, &copy);
    return true;
}

static void waiting_emit(roller *s)
{
    for (size_t before = SIZE_MAX; s->waiting.count < before;) {
        before = s->waiting.count;
        s->waiting.count = 0;
        for (size_t i = 0; i < before; i++)
            if (!instruction_emit(s, s->waiting.items[i]))
                s->waiting.items[s->waiting.count++] = s->waiting.items[i];
    }
}

static void function_emit(roller *s)
{
    const ir_function *f = s->m.f;
    for (size_t position = 0; position < f->instructions.count && !s->b.failure; position++) {
        const ir_instruction *in = ir_at(f, position);
        uint32_t number = s->m.repeat[position];
        if (number > 0 && list_last(&s->repeats.items[number - 1].roles).last != in)
            continue;
        if (!instruction_emit(s, in) && !list_push(&s->waiting, in))
            ir_fail(&s->b, error_out_of_memory());
        if (number > 0)
            waiting_emit(s);
    }
    for (size_t i = 0; i < f->results.count && s->waiting.count == 0; i++)
        ir_return(&s->b, s->made[f->results.items[i]->position]);
}

/* What still waits at the end is needed by a loop, and also follows from it. */
static const ir_function *function_roll(roller *s, error **failure)
{
    const ir_function *f = s->m.f;
    s->b = ir_begin(0);
    s->made = calloc(f->instructions.count, sizeof(void *));
    if (s->made)
        function_emit(s);
    else
        ir_fail(&s->b, error_out_of_memory());
    const ir_function *made = ir_finish(&s->b, failure);
    if (!made || s->waiting.count == 0)
        return made;
    ir_release(made);
    return ir_retain(f);
}

const ir_function *roll_pass(const ir_function *f, const ir_target *target, error **failure)
{
    (void)target;
    roller s = {.m.f = f};
    for (size_t i = 0; ir_has(f, IR_COUNTER) && i < f->instructions.count; i++)
        if (ir_at(f, i)->kind == IR_COUNTER)
            s.depth = (uint8_t)greatest(s.depth, ir_at(f, i)->op + 1);
    if (f->instructions.count < LEAST_INSTRUCTIONS || s.depth == IR_MAX_LOOP_DEPTH)
        return ir_retain(f);
    repeats_find(&s.m, &s.repeats);
    const ir_function *made = NULL;
    if (s.m.failed)
        *failure = error_out_of_memory();
    else if (s.repeats.count > 0 || memchr(s.m.is_cut, true, f->instructions.count))
        made = function_roll(&s, failure);
    else
        made = ir_retain(f);
    for (size_t i = 0; i < s.repeats.count; i++)
        repeat_free(&s.repeats.items[i]);
    list_free(&s.repeats);
    list_free(&s.waiting);
    free((void *)s.made);
    matching_free(&s.m);
    return made;
}
