/* Expressions, by recursive descent and precedence climbing. */
#include "interpreter/translator.h"

static c_value unary_translate(translator *t);

/* Takes back the operations of something that was parsed only for its type. */
static void code_discard(translator *t, int position)
{
    t->operations.count = (size_t)position;
}

/* ---- Primary and postfix expressions ---- */

static c_value call_translate(translator *t, const symbol *name)
{
    LIST(c_value) arguments = {0};
    while (!next_accept(t, ")")) {
        if (arguments.count > 0)
            next_expect(t, ",");
        c_value argument = value_read(t, assignment_translate(t));
        append(t, &arguments, argument);
    }
    if (name->meaning && name->meaning->kind == MEANS_FUNCTION)
        return function_call(t, name->meaning->function, arguments.count, arguments.items);
    return built_in_call(t, name, arguments.count, arguments.items);
}

static c_value primary_translate(translator *t)
{
    if ((*t->next)->kind == C_LITERAL)
        return literal_value(t, *t->next++);
    if (next_accept(t, "(")) {
        c_value inner = expression_translate(t);
        next_expect(t, ")");
        return inner;
    }
    const symbol *name = next_name(t);
    if (next_accept(t, "("))
        return call_translate(t, name);
    if (!name->meaning || name->meaning->kind != MEANS_VALUE)
        refuse(t, "code with '%s'", name->text);
    return name->meaning->value;
}

static c_value swizzle_translate(translator *t, c_value vector, const symbol *name)
{
    uint8_t picks[MOST_LANES];
    uint32_t count = 0, half = (vector.type->lanes + 1) / 2;
    if (symbol_among(name, "lo hi even odd")) {
        uint32_t step = name->length > 2 ? 2 : 1;
        uint32_t first = symbol_is(name, "hi") ? half : symbol_is(name, "odd");
        for (; count < half; count++)
            picks[count] = (uint8_t)(first + count * step);
        return lanes_pick(t, vector, count, picks);
    }
    bool is_numbered = (name->text[0] | 0x20) == 's';
    const char *letters = is_numbered ? "0123456789abcdef" : "xyzw";
    for (const char *at = name->text + is_numbered; *at; at++) {
        const char *found = strchr(letters, *at | 0x20);
        if (!found || count == MOST_LANES)
            refuse(t, "the lanes '%s'", name->text);
        picks[count++] = (uint8_t)(found - letters);
    }
    return lanes_pick(t, vector, count, picks);
}

static c_value member_translate(translator *t, c_value whole)
{
    if (type_is_vector(whole.type))
        return swizzle_translate(t, whole, next_name(t));
    const c_field *field = field_find(t, whole.type, next_name(t));
    whole = value_in_memory(t, whole);
    whole.type = field->type;
    whole.offset += field->offset;
    return whole;
}

static c_value place_assign(translator *t, c_value place, opcode code, c_value v)
{
    v = value_convert(t, code == DO_MOVE ? v : binary_apply(t, code, place, v), place.type);
    place_write(t, place, v);
    v.maker = 0;
    return place.storage == STORED_IN_REGISTERS ? place : v;
}

static bool next_steps(const translator *t)
{
    return next_is(t, "++") || next_is(t, "--");
}

static opcode step_code(const symbol *token)
{
    return token->text[0] == '+' ? DO_ADD : DO_SUBTRACT;
}

static c_value postfixes_translate(translator *t, c_value v)
{
    for (;;) {
        if (next_accept(t, "[")) {
            v = pointer_follow(t, v, value_read(t, expression_translate(t)));
            next_expect(t, "]");
        } else if (next_accept(t, ".")) {
            v = member_translate(t, v);
        } else if (next_accept(t, "->")) {
            v = member_translate(t, pointer_follow(t, v, integer_of(t, 0)));
        } else if (next_steps(t)) {
            c_value before = value_duplicate(t, v);
            place_assign(t, v, step_code(*t->next++), integer_of(t, 1));
            v = before;
        } else {
            return v;
        }
    }
}

/* ---- Unary expressions ---- */

static c_value vector_translate(translator *t, const c_type *type)
{
    c_value part = assignment_translate(t);
    if (next_accept(t, ")"))
        return value_convert(t, part, type);
    c_value vector = registers_take(t, type);
    for (uint32_t filled = 0;; part = assignment_translate(t)) {
        uint32_t lanes = part.type->lanes;
        if (filled + lanes > type->lanes)
            refuse(t, "a vector with too many lanes");
        c_value range = lanes_range(t, vector, filled, lanes);
        place_write(t, range, value_convert(t, part, range.type));
        filled += lanes;
        if (!next_accept(t, ","))
            break;
    }
    next_expect(t, ")");
    return value_read(t, vector);
}

/* A cast, or the literal of a vector or a record. */
static c_value typed_translate(translator *t)
{
    const c_type *type = type_name_parse(t);
    next_expect(t, ")");
    if (next_is(t, "{")) {
        c_value literal = private_take(t, type);
        initialiser_translate(t, literal);
        return postfixes_translate(t, literal);
    }
    if (type_is_vector(type) && next_is(t, "(") && !starts_type(t->next[1])) {
        t->next++;
        return postfixes_translate(t, vector_translate(t, type));
    }
    return value_convert(t, unary_translate(t), type);
}

static c_value size_translate(translator *t)
{
    int position = code_position(t);
    const c_type *type;
    if (next_is(t, "(") && starts_type(t->next[1])) {
        t->next++;
        type = type_name_parse(t);
        next_expect(t, ")");
    } else {
        type = unary_translate(t).type;
    }
    code_discard(t, position);
    return constant_of(number_type(t, LANE_ULONG, 1), type->bytes);
}

static c_value prefixed_translate(translator *t)
{
    if (next_accept(t, "sizeof"))
        return size_translate(t);
    if (next_is(t, "(") && starts_type(t->next[1])) {
        t->next++;
        return typed_translate(t);
    }
    if (next_steps(t)) {
        opcode code = step_code(*t->next++);
        return place_assign(t, unary_translate(t), code, integer_of(t, 1));
    }
    if ((*t->next)->length != 1 || !strchr("+-!~*&", (*t->next)->text[0]))
        return postfixes_translate(t, primary_translate(t));
    char mark = (*t->next++)->text[0];
    c_value v = unary_translate(t);
    switch (mark) {
    case '+':
        return value_promote(t, v);
    case '-':
        return value_negate(t, v);
    case '!':
        return binary_apply(t, DO_EQUAL, v, integer_of(t, 0));
    case '~':
        return binary_apply(t, DO_XOR, v, integer_of(t, -1));
    case '*':
        return pointer_follow(t, v, integer_of(t, 0));
    default:
        return address_take(t, v);
    }
}

static c_value unary_translate(translator *t)
{
    nesting_enter(t);
    c_value v = prefixed_translate(t);
    nesting_leave(t);
    return v;
}

/* ---- Binary and conditional expressions ---- */

static c_value binary_translate(translator *t, int least_precedence);

static c_value truth_of(translator *t, c_value v)
{
    return binary_apply(t, DO_NOT_EQUAL, v, integer_of(t, 0));
}

/* Only if both sides are scalars is the second ever skipped, and that shows only afterwards. */
static c_value logical_translate(translator *t, const binary_operator *op, c_value left)
{
    jump_list decided = {0};
    left = truth_of(t, left);
    bool is_known = left.storage == STORED_NOWHERE;
    if (left.type->lanes == 1 && !is_known)
        jump_add(t, &decided, op->code == DO_AND ? DO_JUMP_UNLESS : DO_JUMP_IF, left);
    int position = code_position(t);
    c_value right = truth_of(t, binary_translate(t, op->precedence + 1));
    if (left.type->lanes > 1 || right.type->lanes > 1) {
        if (decided.last > 0)
            t->operations.items[decided.last - 1].detail = position;
        return binary_apply(t, op->code, left.type->lanes > 1 ? left : value_negate(t, left),
                            right.type->lanes > 1 ? right : value_negate(t, right));
    }
    if (is_known && (left.bits != 0) == (op->code == DO_AND))
        return right;
    if (is_known) {
        code_discard(t, position);
        return left;
    }
    c_value result = register_place(left.type, left.first);
    place_write(t, result, right);
    jumps_land(t, &decided);
    return value_read(t, result);
}

static c_value binary_translate(translator *t, int least_precedence)
{
    c_value left = unary_translate(t);
    for (const binary_operator *op;
         (op = (*t->next)->binary) != NULL && op->precedence >= least_precedence;) {
        t->next++;
        left = value_read(t, left);
        if (op->is_logical) {
            left = logical_translate(t, op, left);
            continue;
        }
        c_value right = binary_translate(t, op->precedence + 1);
        left = binary_apply(t, op->code, op->swaps ? right : left, op->swaps ? left : right);
    }
    return left;
}

static c_value conditional_translate(translator *t);

static c_value arm_translate(translator *t, bool is_second)
{
    if (is_second)
        next_expect(t, ":");
    nesting_enter(t);
    c_value v = value_read(t, is_second ? conditional_translate(t) : expression_translate(t));
    nesting_leave(t);
    return v;
}

static c_value known_arm_translate(translator *t, bool takes_second)
{
    c_value arms[2];
    for (int i = 0; i < 2; i++) {
        int position = code_position(t);
        arms[i] = arm_translate(t, i);
        if (i != takes_second)
            code_discard(t, position);
    }
    return value_convert(t, arms[takes_second], common_type(t, arms[0].type, arms[1].type));
}

/* The type is known only after the second arm, so the first is converted after that too. */
static c_value branches_translate(translator *t, c_value condition)
{
    jump_list to_second = {0}, to_finish_first = {0}, to_end = {0};
    jump_add(t, &to_second, DO_JUMP_UNLESS, condition);
    c_value first = arm_translate(t, false);
    jump_add(t, &to_finish_first, DO_JUMP, condition);
    jumps_land(t, &to_second);
    c_value second = arm_translate(t, true);
    c_value result = registers_take(t, common_type(t, first.type, second.type));
    place_write(t, result, value_convert(t, second, result.type));
    jump_add(t, &to_end, DO_JUMP, condition);
    jumps_land(t, &to_finish_first);
    place_write(t, result, value_convert(t, first, result.type));
    jumps_land(t, &to_end);
    return value_read(t, result);
}

static c_value conditional_translate(translator *t)
{
    c_value condition = binary_translate(t, 1);
    if (!next_accept(t, "?"))
        return condition;
    condition = value_read(t, condition);
    if (type_is_vector(condition.type)) {
        c_value first = arm_translate(t, false);
        return lanes_select(t, condition, first, arm_translate(t, true));
    }
    if (condition.storage == STORED_NOWHERE && !type_is_real(condition.type))
        return known_arm_translate(t, condition.bits == 0);
    return branches_translate(t, condition);
}

/* ---- Whole expressions ---- */

c_value assignment_translate(translator *t)
{
    c_value left = conditional_translate(t);
    const binary_operator *op = (*t->next)->binary;
    if (!op)
        return left;
    t->next++;
    nesting_enter(t);
    c_value right = assignment_translate(t);
    nesting_leave(t);
    return place_assign(t, left, op->code, right);
}

c_value expression_translate(translator *t)
{
    c_value last = assignment_translate(t);
    while (next_accept(t, ","))
        last = assignment_translate(t);
    return last;
}

vm_word constant_translate(translator *t)
{
    c_value v = conditional_translate(t);
    if (v.storage != STORED_NOWHERE || type_is_real(v.type))
        refuse(t, "code with a constant that it cannot work out, before '%s'", (*t->next)->text);
    return v.bits;
}

const c_type *expression_type(translator *t)
{
    int position = code_position(t);
    const c_type *type = expression_translate(t).type;
    code_discard(t, position);
    return type;
}
