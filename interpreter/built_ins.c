/* OpenCL C's built-in functions. Most are operations of the machine, or are spelt in terms of
 * others. Those that only the translator's own spellings call start with $. */
#include "interpreter/translator.h"

#include <stdio.h>

typedef struct built_in_use {
    translator *t;
    const symbol *name;
    const char *suffix; /* of the name, after that of its family */
    int detail;
    size_t count;
    c_value *arguments;
} built_in_use;

c_value spelling_translate(translator *t, const char *spelling, size_t count, const c_value *values)
{
    symbol *const *resume = t->next;
    scope_mark names = scope_enter(t);
    for (size_t i = 0; i < count; i++)
        name_bind(t, symbol_of(t, (char[]){'$', (char)('0' + i), '\0'}), values[i]);
    t->next = symbols_of(t, spelling);
    c_value result = constant_of(t->void_type, 0);
    if (next_is(t, "{"))
        statement_translate(t);
    else
        result = expression_translate(t);
    scope_forget(t, names);
    t->next = resume;
    return result;
}

static _Noreturn void use_refuse(const built_in_use *u)
{
    refuse(u->t, "this call of '%s'", u->name->text);
}

/* ---- Arithmetic ---- */

/* Unlike an operator's, arguments of one type are not promoted. */
static const c_type *arguments_unify(const built_in_use *u)
{
    const c_type *type = u->arguments[0].type;
    for (size_t i = 1; i < u->count; i++)
        type = u->arguments[i].type == type ? type : common_type(u->t, type, u->arguments[i].type);
    if (type->kind != TYPE_NUMBER)
        use_refuse(u);
    for (size_t i = 0; i < u->count; i++)
        u->arguments[i] = value_convert(u->t, u->arguments[i], type);
    return type;
}

static c_value operation_call(const built_in_use *u)
{
    const c_type *type = arguments_unify(u);
    if (u->detail > DO_MAX && type_is_real(type) != (u->detail == DO_FMA))
        use_refuse(u);
    operation op = {.code = (unsigned char)u->detail, .type = (unsigned char)type->lane};
    return lanes_compute(u->t, type, op, u->count, u->arguments);
}

static c_value real_function_call(const built_in_use *u)
{
    const c_type *type = arguments_unify(u);
    if (!type_is_real(type))
        use_refuse(u);
    bool is_wide = u->detail >= FIRST_WIDE_FUNCTION && !u->t->limits->gpu_form;
    if (u->detail >= FIRST_SCALAR_FUNCTION && type->lanes != (is_wide ? WIDE_FUNCTION_LANES : 1))
        u->t->is_exact = false;
    operation op = {.code = DO_FUNCTION, .type = (unsigned char)type->lane, .detail = u->detail};
    return lanes_compute(u->t, type, op, u->count, u->arguments);
}

/* The sign of a real is a bit like any other. */
static c_value sign_call(const built_in_use *u)
{
    translator *t = u->t;
    const c_type *type = arguments_unify(u);
    vm_word size = integer_greatest(mask_type(t, type)->lane);
    c_value parts[2];
    for (size_t i = 0; i < u->count; i++) {
        c_value operands[] = {u->arguments[i], constant_of(type, i == 0 ? size : size + 1)};
        parts[i] =
            lanes_compute(t, type, (operation){.code = DO_AND, .type = LANE_ULONG}, 2, operands);
    }
    return u->count == 1
               ? parts[0]
               : lanes_compute(t, type, (operation){.code = DO_OR, .type = LANE_ULONG}, 2, parts);
}

static c_value abs_call(const built_in_use *u)
{
    const c_type *type = arguments_unify(u);
    c_value size = spelling_translate(u->t, "$0 < 0 ? -$0 : $0", 1, u->arguments);
    return value_convert(u->t, size, number_type(u->t, type->lane | 1, type->lanes));
}

static c_value upsample_call(const built_in_use *u)
{
    translator *t = u->t;
    const c_type *half = u->arguments[0].type;
    if (half->lane >= LANE_LONG)
        use_refuse(u);
    const c_type *type = number_type(t, half->lane + 2, half->lanes);
    c_value low = value_convert(t, u->arguments[1], number_type(t, half->lane | 1, half->lanes));
    c_value parts[] = {value_convert(t, u->arguments[0], type),
                       integer_of(t, (int)half->bytes / (int)half->lanes * 8),
                       value_convert(t, low, type)};
    return value_convert(t, spelling_translate(t, "$0 << $1 | $2", 3, parts), type);
}

static c_value select_call(const built_in_use *u)
{
    c_value mask = u->arguments[2];
    if (mask.type->lanes == 1)
        mask = spelling_translate(u->t, "-($0 != 0)", 1, &mask);
    return lanes_select(u->t, mask, u->arguments[1], u->arguments[0]);
}

/* any and all, by halving with the opcode `detail`. */
static c_value signs_call(const built_in_use *u)
{
    c_value v = u->arguments[0];
    for (uint32_t half = v.type->lanes / 2; half > 0; half /= 2) {
        if (v.type->lanes != 2 * half)
            use_refuse(u);
        v = binary_apply(u->t, (opcode)u->detail, lanes_range(u->t, v, 0, half),
                         lanes_range(u->t, v, half, half));
    }
    return binary_apply(u->t, DO_LESS, v, integer_of(u->t, 0));
}

/* ---- Conversions ---- */

/* Takes the name of a type from the start of the suffix. */
static const c_type *suffix_type(const built_in_use *u, const char **rest)
{
    char name[16];
    int length = (int)strcspn(u->suffix, "_");
    (void)snprintf(name, sizeof name, "%.*s", length, u->suffix);
    const meaning *named = symbol_of(u->t, name)->meaning;
    if (!named || named->kind != MEANS_TYPE || named->value.type->kind != TYPE_NUMBER)
        use_refuse(u);
    *rest = u->suffix + length;
    return named->value.type;
}

static c_value as_call(const built_in_use *u)
{
    const char *rest;
    return value_reinterpret(u->t, u->arguments[0], suffix_type(u, &rest));
}

static c_value integer_saturate(translator *t, c_value v, lane_type lane)
{
    vm_word most = integer_greatest(lane);
    if (lane_is_signed(v.type->lane) && (lane < v.type->lane || !lane_is_signed(lane)))
        v = binary_apply(t, DO_MAX, v, constant_of(v.type, lane_is_signed(lane) ? ~most : 0));
    if (most < integer_greatest(v.type->lane))
        v = binary_apply(t, DO_MIN, v, constant_of(v.type, most));
    return v;
}

static c_value convert_call(const built_in_use *u)
{
    const char *rest;
    const c_type *type = suffix_type(u, &rest);
    c_value v = u->arguments[0];
    bool saturates = strncmp(rest, "_sat", 4) == 0;
    rest += saturates ? 4 : 0;
    if (*rest && strcmp(rest, type_is_real(type) ? "_rte" : "_rtz") != 0)
        use_refuse(u);
    if (saturates && !type_is_real(v.type))
        v = integer_saturate(u->t, v, type->lane);
    return value_convert(u->t, v, type);
}

/* ---- Memory ---- */

/* What the last two arguments of a vload or a vstore name. */
static c_value vector_place(const built_in_use *u, bool *is_half)
{
    translator *t = u->t;
    c_value index = u->arguments[u->count - 2], pointer = u->arguments[u->count - 1];
    *is_half = strncmp(u->suffix, "_half", 5) == 0;
    char *rest;
    uint32_t lanes = (uint32_t)strtoul(u->suffix + (*is_half ? 5 : 0), &rest, 10);
    lanes += lanes == 0;
    if (pointer.type->kind != TYPE_POINTER || (*rest && strcmp(rest, "_rte") != 0))
        use_refuse(u);
    const c_type *element = pointer.type->target;
    pointer.type = pointer_type(t, array_type(t, element, lanes), false);
    c_value place = pointer_follow(t, pointer, index);
    place.type = number_type(t, *is_half ? LANE_FLOAT : element->lane, lanes);
    return place;
}

static c_value vload_call(const built_in_use *u)
{
    bool is_half;
    c_value place = vector_place(u, &is_half);
    return operation_result(u->t, place.type, access_of(is_half ? DO_LOAD_HALF : DO_LOAD, place));
}

static c_value vstore_call(const built_in_use *u)
{
    bool is_half;
    c_value place = vector_place(u, &is_half);
    if (is_half && u->arguments[0].type->lane == LANE_DOUBLE)
        use_refuse(u);
    operation store = access_of(is_half ? DO_STORE_HALF : DO_STORE, place);
    store.to = operand_of(u->t, value_convert(u->t, u->arguments[0], place.type));
    store.lanes = (unsigned short)place.type->lanes;
    operation_emit(u->t, store);
    return constant_of(u->t->void_type, 0);
}

static c_value atomic_call(const built_in_use *u)
{
    translator *t = u->t;
    const c_type *type = u->arguments[0].type->target;
    if (!type || type->kind != TYPE_NUMBER || type->lanes > 1 || type->bytes < 4 ||
        (type->bytes > 4 && !t->limits->long_atomics) ||
        (type_is_real(type) && u->detail != DO_ADD))
        use_refuse(u);
    for (size_t i = 1; i < u->count; i++)
        u->arguments[i] = value_convert(t, u->arguments[i], type);
    operation op = {.code = DO_ATOMIC, .type = (unsigned char)type->lane, .detail = u->detail};
    return lanes_compute(t, type, op, u->count, u->arguments);
}

/* ---- Work-items ---- */

static uint32_t axis_of(const built_in_use *u)
{
    if (u->arguments[0].storage != STORED_NOWHERE || u->arguments[0].bits > 2)
        use_refuse(u);
    return (uint32_t)u->detail + (uint32_t)u->arguments[0].bits;
}

static c_value id_call(const built_in_use *u)
{
    return value_read(u->t, register_place(number_type(u->t, LANE_ULONG, 1), axis_of(u)));
}

static c_value size_call(const built_in_use *u)
{
    uint32_t number = u->count > 0 ? axis_of(u) : (uint32_t)u->detail;
    return value_read(u->t, memory_place(number_type(u->t, LANE_ULONG, 1), REGISTER_MESSAGE,
                                         number * (uint32_t)sizeof(vm_word)));
}

static c_value wait_call(const built_in_use *u)
{
    translator *t = u->t;
    operation_emit(t, (operation){.code = (unsigned char)u->detail,
                                  .a = operand_of(t, u->arguments[0]),
                                  .b = operand_of(t, u->arguments[u->count - 1])});
    return u->detail == DO_BARRIER ? constant_of(t->void_type, 0)
                                   : value_duplicate(t, register_place(number_type(t, LANE_UINT, 1),
                                                                       REGISTER_RECEIVED));
}

/* ---- The table ---- */

#define FUNCTION_ROW(name, arguments) \
    {#name, sizeof #arguments > sizeof "(x)" ? 2 : 1, real_function_call, .detail = REAL_##name},
#define ESTIMATE_ROW(name, arguments) {"$" #name, 1, real_function_call, .detail = REAL_##name},
#define NATIVE_ROW(name)                             \
    {                                                \
        "native_" #name, 1, .spelling = #name "($0)" \
    }
#define ATOMIC_ROWS(name, ...)     \
    {"atomic_" name, __VA_ARGS__}, \
    {                              \
        "atom_" name, __VA_ARGS__  \
    }

/* clang-format off */
static const struct built_in {
    const char *name; /* with * at its end, of a family */
    size_t arity;
    c_value (*call)(const built_in_use *u);
    int detail;
    const char *spelling; /* if there is no call */
} built_ins[] = {
    {"as_*", 1, .call = as_call},
    {"convert_*", 1, .call = convert_call},
    {"fma", 3, operation_call, .detail = DO_FMA},
    {"min", 2, operation_call, .detail = DO_MIN},
    {"max", 2, operation_call, .detail = DO_MAX},
    {"fmin", 2, operation_call, .detail = DO_MIN},
    {"fmax", 2, operation_call, .detail = DO_MAX},
    {"clz", 1, operation_call, .detail = DO_CLZ},
    {"popcount", 1, operation_call, .detail = DO_POPCOUNT},
    {"mul_hi", 2, operation_call, .detail = DO_MUL_HI},
    {"fabs", 1, .call = sign_call},
    {"copysign", 2, .call = sign_call},
    {"abs", 1, .call = abs_call},
    {"upsample", 2, .call = upsample_call},
    {"select", 3, .call = select_call},
    {"any", 1, signs_call, .detail = DO_OR},
    {"all", 1, signs_call, .detail = DO_AND},
    {"clamp", 3, .spelling = "min(max($0, $1), $2)"},
    {"mad", 3, .spelling = "$0 * $1 + $2"},
    {"isnan", 1, .spelling = "$0 != $0"},
    {"isinf", 1, .spelling = "fabs($0) == as_float(0x7f800000)"},
    {"isfinite", 1, .spelling = "fabs($0) < as_float(0x7f800000)"},
    {"isordered", 2, .spelling = "($0 == $0) & ($1 == $1)"},
    {"signbit", 1, .spelling = "copysign((__typeof__($0))1, $0) < 0"},
    {"vload*", 2, .call = vload_call},
    {"vstore*", 3, .call = vstore_call},
    {"get_global_id", 1, id_call, .detail = REGISTER_GLOBAL_ID},
    {"get_local_id", 1, id_call, .detail = REGISTER_LOCAL_ID},
    {"get_group_id", 1, id_call, .detail = REGISTER_GROUP_ID},
    {"get_global_size", 1, size_call, .detail = WORD_GLOBAL_SIZE},
    {"get_local_size", 1, size_call, .detail = WORD_LOCAL_SIZE},
    {"get_num_groups", 1, size_call, .detail = WORD_NUM_GROUPS},
    {"get_work_dim", 0, size_call, .detail = WORD_DIMENSIONS},
    {"get_global_offset", 1, .spelling = "0UL"},
    {"barrier", 1, wait_call, .detail = DO_BARRIER},
    {"$shuffle", 2, wait_call, .detail = DO_SHUFFLE},
    {"$ballot", 1, wait_call, .detail = DO_BALLOT},
    {"prefetch", 2, .spelling = "0"},
    ATOMIC_ROWS("add", 2, atomic_call, .detail = DO_ADD),
    ATOMIC_ROWS("sub", 2, atomic_call, .detail = DO_SUBTRACT),
    ATOMIC_ROWS("min", 2, atomic_call, .detail = DO_MIN),
    ATOMIC_ROWS("max", 2, atomic_call, .detail = DO_MAX),
    ATOMIC_ROWS("and", 2, atomic_call, .detail = DO_AND),
    ATOMIC_ROWS("or", 2, atomic_call, .detail = DO_OR),
    ATOMIC_ROWS("xor", 2, atomic_call, .detail = DO_XOR),
    ATOMIC_ROWS("xchg", 2, atomic_call, .detail = DO_MOVE),
    ATOMIC_ROWS("cmpxchg", 3, atomic_call, .detail = DO_EQUAL),
    ATOMIC_ROWS("inc", 1, .spelling = "atomic_add($0, 1)"),
    ATOMIC_ROWS("dec", 1, .spelling = "atomic_sub($0, 1)"),
    NATIVE_ROW(cos), NATIVE_ROW(exp), NATIVE_ROW(exp2), NATIVE_ROW(log), NATIVE_ROW(log10),
    NATIVE_ROW(log2), NATIVE_ROW(rsqrt), NATIVE_ROW(sin), NATIVE_ROW(sqrt), NATIVE_ROW(tan),
    EXACT_FUNCTIONS(FUNCTION_ROW)
    SCALAR_FUNCTIONS(FUNCTION_ROW)
    WIDE_FUNCTIONS(FUNCTION_ROW)
    ESTIMATES(ESTIMATE_ROW)
};
/* clang-format on */

c_value built_in_call(translator *t, const symbol *name, size_t count, c_value *arguments)
{
    for (const struct built_in *row = built_ins; row < built_ins + COUNT_OF(built_ins); row++) {
        size_t same = 0;
        while (row->name[same] && row->name[same] == name->text[same])
            same++;
        if (row->arity != count || (row->name[same] != '*' && row->name[same] != name->text[same]))
            continue;
        if (!row->call)
            return spelling_translate(t, row->spelling, count, arguments);
        return row->call(
            &(built_in_use){t, name, name->text + same, row->detail, count, arguments});
    }
    refuse(t, "a call of '%s'", name->text);
}
