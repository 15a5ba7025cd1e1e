/* Conversions, and what OpenCL C's operators mean. Only scalars are promoted, and a comparison that
 * holds is 1 in a scalar and -1 in the lane of a vector. */
#include "interpreter/translator.h"

enum {
    EXACT_IN_FLOAT = 1 << 24
};

/* && and || take their opcodes only on vectors. */
static const binary_operator binary_operators[] = {{"*", 10, .code = DO_MULTIPLY},
                                                   {"/", 10, .code = DO_DIVIDE},
                                                   {"%", 10, .code = DO_REMAINDER},
                                                   {"+", 9, .code = DO_ADD},
                                                   {"-", 9, .code = DO_SUBTRACT},
                                                   {"<<", 8, .code = DO_SHIFT_LEFT},
                                                   {">>", 8, .code = DO_SHIFT_RIGHT},
                                                   {"<", 7, .code = DO_LESS},
                                                   {"<=", 7, .code = DO_LESS_EQUAL},
                                                   {">", 7, .code = DO_LESS, .swaps = true},
                                                   {">=", 7, .code = DO_LESS_EQUAL, .swaps = true},
                                                   {"==", 6, .code = DO_EQUAL},
                                                   {"!=", 6, .code = DO_NOT_EQUAL},
                                                   {"&", 5, .code = DO_AND},
                                                   {"^", 4, .code = DO_XOR},
                                                   {"|", 3, .code = DO_OR},
                                                   {"&&", 2, .code = DO_AND, .is_logical = true},
                                                   {"||", 1, .code = DO_OR, .is_logical = true},
                                                   {"=", 0, .code = DO_MOVE},
                                                   {"*=", 0, .code = DO_MULTIPLY},
                                                   {"/=", 0, .code = DO_DIVIDE},
                                                   {"%=", 0, .code = DO_REMAINDER},
                                                   {"+=", 0, .code = DO_ADD},
                                                   {"-=", 0, .code = DO_SUBTRACT},
                                                   {"<<=", 0, .code = DO_SHIFT_LEFT},
                                                   {">>=", 0, .code = DO_SHIFT_RIGHT},
                                                   {"&=", 0, .code = DO_AND},
                                                   {"^=", 0, .code = DO_XOR},
                                                   {"|=", 0, .code = DO_OR}};

void operators_declare(translator *t)
{
    for (size_t i = 0; i < COUNT_OF(binary_operators); i++)
        symbol_of(t, binary_operators[i].spelling)->binary = &binary_operators[i];
}

/* ---- Conversions ---- */

static bool lane_holds(lane_type wide, lane_type narrow)
{
    if (wide == narrow || wide >= LANE_FLOAT || narrow >= LANE_FLOAT)
        return wide == narrow;
    return lane_bytes(wide) == sizeof(vm_word) ||
           (lane_bytes(wide) > lane_bytes(narrow) &&
            (lane_is_signed(wide) || !lane_is_signed(narrow)));
}

/* Anything that would round is left to the device, whose rounding the host cannot change. */
static bool constant_becomes_real(c_value *v, lane_type lane)
{
    vm_signed number = (vm_signed)v->bits;
    if (v->storage != STORED_NOWHERE || lane < LANE_FLOAT || v->type->lane >= LANE_ULONG ||
        number < -EXACT_IN_FLOAT || number > EXACT_IN_FLOAT)
        return false;
    *v = (c_value){.is_uniform = true, .bits = real_bits(lane, (double)number)};
    return true;
}

static c_value lanes_convert(translator *t, c_value v, const c_type *type, lane_type from)
{
    operation conversion = {
        .code = DO_CONVERT, .type = (unsigned char)type->lane, .detail = (int)from};
    return lanes_compute(t, type, conversion, 1, &v);
}

static bool type_is_numeric(const c_type *type)
{
    return type->kind == TYPE_NUMBER || type->kind == TYPE_POINTER;
}

c_value value_convert(translator *t, c_value v, const c_type *type)
{
    if (type->kind == TYPE_VOID)
        return constant_of(type, 0);
    v = value_read(t, v);
    if (v.type == type)
        return v;
    if (!type_is_numeric(v.type) || !type_is_numeric(type) ||
        (v.type->lanes > 1 && v.type->lanes != type->lanes))
        refuse(t, "a conversion between unlike types");
    v.is_uniform |= v.type->lanes == 1;
    if (type->is_bool)
        v = binary_apply(t, DO_NOT_EQUAL, v, integer_of(t, 0));
    else if (v.type->is_bool && type_is_vector(type))
        refuse(t, "a vector made of a bool");
    else if (!lane_holds(type->lane, v.type->lane) && !constant_becomes_real(&v, type->lane))
        v = lanes_convert(t, v, type, v.type->lane);
    v.type = type;
    return v;
}

c_value value_reinterpret(translator *t, c_value v, const c_type *type)
{
    if (v.type->bytes != type->bytes || v.type->kind != TYPE_NUMBER)
        refuse(t, "a reinterpretation that changes the size");
    if (v.type->lanes != type->lanes) {
        v = value_in_memory(t, v);
        v.type = type;
        return value_read(t, v);
    }
    v = value_read(t, v);
    if (type->lane < LANE_LONG && type->lane != v.type->lane)
        v = lanes_convert(t, v, type, LANE_ULONG);
    v.type = type;
    return v;
}

static const c_type *promoted_type(translator *t, const c_type *type)
{
    if (type->kind != TYPE_NUMBER)
        refuse(t, "arithmetic on what is not a number");
    return type->lanes == 1 && type->lane < LANE_INT ? number_type(t, LANE_INT, 1) : type;
}

c_value value_promote(translator *t, c_value v)
{
    return value_convert(t, v, promoted_type(t, v.type));
}

const c_type *common_type(translator *t, const c_type *a, const c_type *b)
{
    if (a->kind != TYPE_NUMBER || b->kind != TYPE_NUMBER)
        return a->kind != TYPE_NUMBER ? a : b;
    if (a->lanes > 1 || b->lanes > 1)
        return a->lanes > 1 ? a : b;
    return promoted_type(t, a->lane > b->lane ? a : b);
}

/* ---- Operators ---- */

static c_value pointer_move(translator *t, opcode code, c_value a, c_value b)
{
    const c_type *difference = number_type(t, LANE_LONG, 1);
    if (a.type->kind != TYPE_POINTER)
        return address_take(t, pointer_follow(t, b, a));
    b = value_convert(t, b, b.type->kind == TYPE_POINTER ? b.type : difference);
    if (b.type->kind != TYPE_POINTER)
        return address_take(t, pointer_follow(t, a, code == DO_ADD ? b : value_negate(t, b)));
    c_value bytes = binary_apply(t, DO_SUBTRACT, value_convert(t, a, difference),
                                 value_convert(t, b, difference));
    return binary_apply(t, DO_DIVIDE, bytes, constant_of(difference, a.type->target->bytes));
}

c_value binary_apply(translator *t, opcode code, c_value a, c_value b)
{
    a = value_read(t, a);
    b = value_read(t, b);
    bool compares = code >= DO_EQUAL && code <= DO_LESS_EQUAL,
         shifts = code == DO_SHIFT_LEFT || code == DO_SHIFT_RIGHT;
    const c_type *type = shifts ? promoted_type(t, a.type) : common_type(t, a.type, b.type);
    if (type->kind == TYPE_POINTER && (code == DO_ADD || code == DO_SUBTRACT))
        return pointer_move(t, code, a, b);
    if (!type_is_numeric(type) || (type_is_real(type) && code > DO_MAX))
        refuse(t, "an operator on a type that does not have it");
    c_value operands[2] = {value_convert(t, a, type)};
    operands[1] = value_convert(t, b, type);
    const c_type *result = !compares         ? type
                           : type->lanes > 1 ? mask_type(t, type)
                                             : number_type(t, LANE_INT, 1);
    operation op = {.code = (unsigned char)code,
                    .type = (unsigned char)type->lane,
                    .detail = type->lanes > 1 ? -1 : 1};
    return lanes_compute(t, result, op, 2, operands);
}

c_value value_negate(translator *t, c_value v)
{
    v = value_promote(t, v);
    if (!type_is_real(v.type))
        return binary_apply(t, DO_SUBTRACT, constant_of(v.type, 0), v);
    c_value operands[] = {v, constant_of(v.type, (vm_word)1 << (8 * lane_bytes(v.type->lane) - 1))};
    return lanes_compute(t, v.type, (operation){.code = DO_XOR, .type = LANE_ULONG}, 2, operands);
}

c_value lanes_select(translator *t, c_value mask, c_value chosen, c_value otherwise)
{
    const c_type *type = chosen.type->lanes == 1 && chosen.type == otherwise.type
                             ? chosen.type
                             : common_type(t, chosen.type, otherwise.type);
    c_value operands[3] = {value_reinterpret(t, mask, mask_type(t, mask.type))};
    type = number_type(t, type->lane, mask.type->lanes);
    operands[1] = value_convert(t, chosen, type);
    operands[2] = value_convert(t, otherwise, type);
    return lanes_compute(t, type, (operation){.code = DO_SELECT}, 3, operands);
}
