/* Values in registers and in memory, and the operations that move them. */
#include "interpreter/translator.h"
#include "jit/base/numbers.h"

enum {
    MOST_REGISTERS = 1 << 20,
    MOST_MEMORY = 1 << 26,
    OBJECT_ALIGNMENT = 8, /* any object may be read as words */
    NO_INDEX = WORD_ZERO * OPERAND_STEP + OPERAND_CONSTANT
};

/* ---- Places ---- */

c_value constant_of(const c_type *type, vm_word bits)
{
    return (c_value){.type = type, .storage = STORED_NOWHERE, .is_uniform = true, .bits = bits};
}

c_value integer_of(translator *t, int number)
{
    return constant_of(number_type(t, LANE_INT, 1), (vm_word)number);
}

c_value register_place(const c_type *type, uint32_t first)
{
    return (c_value){
        .type = type, .storage = STORED_IN_REGISTERS, .is_place = true, .first = first};
}

c_value memory_place(const c_type *type, uint32_t base_register, uint32_t offset)
{
    return (c_value){.type = type,
                     .storage = STORED_IN_MEMORY,
                     .is_place = true,
                     .first = base_register * OPERAND_STEP,
                     .index = NO_INDEX,
                     .offset = offset};
}

c_value registers_take(translator *t, const c_type *type)
{
    c_value taken = register_place(type, t->registers);
    t->registers += type->lanes;
    if (t->registers > MOST_REGISTERS)
        refuse(t, "code with more than %d values at once", MOST_REGISTERS);
    t->most_registers = (uint32_t)greatest(t->most_registers, t->registers);
    return taken;
}

static c_value memory_take(translator *t, const c_type *type, uint32_t base_register,
                           uint32_t *used)
{
    c_value taken = memory_place(type, base_register, *used);
    *used += (uint32_t)round_up(type->bytes, OBJECT_ALIGNMENT);
    if (*used > MOST_MEMORY)
        refuse(t, "code with more than %d bytes of variables", MOST_MEMORY);
    return taken;
}

c_value private_take(translator *t, const c_type *type)
{
    c_value taken = memory_take(t, type, REGISTER_PRIVATE, &t->private_bytes);
    t->most_private_bytes = (uint32_t)greatest(t->most_private_bytes, t->private_bytes);
    return taken;
}

c_value local_take(translator *t, const c_type *type)
{
    return memory_take(t, type, REGISTER_LOCAL, &t->local_bytes);
}

/* ---- Operations ---- */

uint32_t operand_of(translator *t, c_value v)
{
    if (v.storage == STORED_IN_REGISTERS)
        return v.first * OPERAND_STEP + (v.is_uniform || v.type->lanes == 1 ? 0 : OPERAND_VARIES);
    if (v.bits == 0)
        return NO_INDEX;
    append(t, &t->words, v.bits);
    return (uint32_t)(t->words.count - 1) * OPERAND_STEP + OPERAND_CONSTANT;
}

void operation_emit(translator *t, operation op)
{
    bool converts_double = op.code == DO_CONVERT && op.detail == LANE_DOUBLE;
    if ((op.type == LANE_DOUBLE || converts_double) && !t->limits->doubles)
        refuse(t, "doubles on this device");
    append(t, &t->operations, op);
}

static unsigned short lanes_of(translator *t, const c_type *type)
{
    if (type->lanes > UINT16_MAX)
        refuse(t, "code that copies %u bytes at once", type->bytes);
    return (unsigned short)type->lanes;
}

c_value operation_result(translator *t, const c_type *type, operation op)
{
    c_value result = registers_take(t, type);
    op.to = operand_of(t, result);
    op.lanes = lanes_of(t, type);
    operation_emit(t, op);
    result.is_place = false;
    result.maker = t->operations.count;
    return result;
}

static bool operation_folds(operation op)
{
    return op.type < LANE_FLOAT &&
           (op.code == DO_CONVERT ? op.detail < LANE_FLOAT : op.code <= DO_SHIFT_RIGHT);
}

c_value lanes_compute(translator *t, const c_type *result, operation op, size_t count,
                      const c_value *operands)
{
    bool uniform = type_is_vector(result), known = operation_folds(op);
    for (size_t i = 0; i < count; i++) {
        uniform &= operands[i].is_uniform;
        known &= operands[i].storage == STORED_NOWHERE;
    }
    vm_word a = operands[0].bits, b = operands[count - 1].bits;
    if (known)
        return constant_of(result, op.code == DO_CONVERT
                                       ? integer_wrap(op.type, a)
                                       : integer_compute(op.code, op.type, a, b, op.detail));
    op.a = operand_of(t, operands[0]);
    op.b = count > 1 ? operand_of(t, operands[1]) : op.a;
    op.c = count > 2 ? operand_of(t, operands[2]) : 0;
    c_value made = operation_result(t, uniform ? number_type(t, result->lane, 1) : result, op);
    made.type = result;
    made.is_uniform = uniform;
    return made;
}

operation access_of(opcode code, c_value place)
{
    return (operation){.code = (unsigned char)code,
                       .type = (unsigned char)place.type->lane,
                       .a = place.first,
                       .b = place.index,
                       .c = place.offset,
                       .detail = (int)place.scale};
}

/* ---- Lanes ---- */

c_value lanes_range(translator *t, c_value v, uint32_t first, uint32_t count)
{
    if (v.storage == STORED_IN_MEMORY)
        v.offset += first * (uint32_t)lane_bytes(v.type->lane);
    else if (!v.is_uniform)
        v.first += first;
    v.type = number_type(t, v.type->lane, count);
    v.is_picked = false;
    v.maker = 0;
    return v;
}

c_value lanes_pick(translator *t, c_value v, uint32_t count, const uint8_t *picks)
{
    c_value picked = lanes_range(t, v, 0, count);
    for (uint32_t i = 0; i < count; i++) {
        if (picks[i] >= v.type->lanes)
            refuse(t, "lane %d of a vector of %u", picks[i], v.type->lanes);
        picked.picks[i] = v.is_picked ? v.picks[picks[i]] : picks[i];
        picked.is_picked |= picked.picks[i] != picked.picks[0] + i && !v.is_uniform;
    }
    return picked.is_picked ? picked : lanes_range(t, v, picked.picks[0], count);
}

/* ---- Reading and writing ---- */

c_value address_take(translator *t, c_value place)
{
    if (place.storage != STORED_IN_MEMORY || place.is_picked)
        refuse(t, "code that takes the address of what is in registers");
    return operation_result(t, pointer_type(t, place.type, place.is_polled),
                            access_of(DO_ADDRESS, place));
}

c_value pointer_follow(translator *t, c_value pointer, c_value index)
{
    const c_type *target = pointer.type->target;
    if (!target || index.type->kind != TYPE_NUMBER || index.type->lanes > 1)
        refuse(t, "an index into what is neither a pointer nor an array");
    bool is_near =
        index.storage == STORED_NOWHERE && index.bits < MOST_REGISTERS / (target->bytes + 1);
    c_value place = pointer;
    if (pointer.type->kind != TYPE_ARRAY || (pointer.index != NO_INDEX && !is_near)) {
        pointer = value_read(t, pointer);
        place = memory_place(target, 0, 0);
        place.first = operand_of(t, pointer);
        place.is_polled = pointer.type->is_polled;
    }
    place.type = target;
    if (is_near) {
        place.offset += (uint32_t)index.bits * target->bytes;
    } else {
        place.index = operand_of(t, index);
        place.scale = target->bytes;
    }
    return place;
}

static c_value memory_read(translator *t, c_value v)
{
    if (v.type->kind == TYPE_ARRAY) {
        v.type = v.type->target;
        return address_take(t, v);
    }
    bool polls = v.is_polled && v.type->lanes == 1 && v.type->bytes >= 4;
    t->polls |= polls;
    return operation_result(t, v.type, access_of(polls ? DO_POLL : DO_LOAD, v));
}

c_value value_read(translator *t, c_value v)
{
    if (v.is_picked) {
        c_value gathered = registers_take(t, v.type);
        for (uint32_t i = 0; i < v.type->lanes; i++)
            place_write(t, lanes_range(t, gathered, i, 1),
                        value_read(t, lanes_range(t, v, v.picks[i], 1)));
        v = gathered;
    }
    v.is_place = false;
    return v.storage == STORED_IN_MEMORY ? memory_read(t, v) : v;
}

/* Whether an operation that writes the place lane by lane would spoil the operand on the way. */
static bool operand_overlaps(uint32_t operand, c_value place)
{
    uint32_t first = operand / OPERAND_STEP, lanes = place.type->lanes;
    bool varies = operand & OPERAND_VARIES;
    return !(operand & OPERAND_CONSTANT) && lanes > 1 && first < place.first + lanes &&
           (varies ? first != place.first && first + lanes > place.first : first >= place.first);
}

/* Has the operation that has just made the value write to the place instead. */
static bool maker_redirect(translator *t, c_value place, c_value v)
{
    if (v.maker == 0 || v.maker != t->operations.count)
        return false;
    operation *maker = &list_last(&t->operations);
    if (maker->lanes != place.type->lanes || operand_overlaps(maker->a, place) ||
        operand_overlaps(maker->b, place) || operand_overlaps(maker->c, place))
        return false;
    maker->to = operand_of(t, place);
    return true;
}

c_value value_duplicate(translator *t, c_value v)
{
    v = value_read(t, v);
    return lanes_compute(t, v.type, (operation){.code = DO_MOVE}, 1, &v);
}

void place_write(translator *t, c_value place, c_value v)
{
    if (!place.is_place)
        refuse(t, "an assignment to what is not a variable");
    if (place.is_picked) {
        v = value_duplicate(t, v);
        for (uint32_t i = 0; i < place.type->lanes; i++)
            place_write(t, lanes_range(t, place, place.picks[i], 1), lanes_range(t, v, i, 1));
    } else if (place.storage == STORED_IN_MEMORY) {
        operation store = access_of(DO_STORE, place);
        store.to = operand_of(t, v);
        store.lanes = lanes_of(t, place.type);
        operation_emit(t, store);
    } else if (!maker_redirect(t, place, v)) {
        uint32_t from = operand_of(t, v);
        if (operand_overlaps(from, place))
            from = operand_of(t, value_duplicate(t, v));
        operation_emit(t, (operation){.code = DO_MOVE,
                                      .lanes = lanes_of(t, place.type),
                                      .to = operand_of(t, place),
                                      .a = from});
    }
}

c_value value_in_memory(translator *t, c_value v)
{
    if (v.storage == STORED_IN_MEMORY && !v.is_picked)
        return v;
    c_value place = private_take(t, v.type);
    place_write(t, place, value_read(t, v));
    return place;
}

/* ---- Jumps ---- */

void jump_add(translator *t, jump_list *jumps, opcode code, c_value condition)
{
    operation jump = {.code = (unsigned char)code, .detail = (int)jumps->last};
    if (code != DO_JUMP) {
        if (condition.type->lanes != 1)
            refuse(t, "a condition that is not a scalar");
        condition = type_is_real(condition.type) ? value_convert(t, condition, t->bool_type)
                                                 : value_read(t, condition);
        if (condition.storage == STORED_NOWHERE && (condition.bits != 0) != (code == DO_JUMP_IF))
            return;
        jump.a = operand_of(t, condition);
    }
    operation_emit(t, jump);
    jumps->last = t->operations.count;
}

void jumps_land(translator *t, jump_list *jumps)
{
    while (jumps->last > 0) {
        operation *jump = &t->operations.items[jumps->last - 1];
        jumps->last = (size_t)jump->detail;
        jump->detail = code_position(t);
    }
}

void jump_back(translator *t, int target)
{
    operation_emit(t, (operation){.code = DO_JUMP, .detail = target});
}
