/* Types, and the words that name them. */
#include "interpreter/translator.h"
#include "jit/base/numbers.h"

#include <stdio.h>

enum {
    MOST_BYTES = 1 << 24 /* of one object */
};

static const char qualifiers[] =
    "const volatile restrict __restrict global __global local __local constant __constant private "
    "__private typedef static inline __inline extern register kernel __kernel " LAYOUT_MARK;
static const char type_words[] = "unsigned signed struct union enum __typeof__";

static c_type *type_create(translator *t, c_type fields)
{
    return memcpy(translator_allocate(t, 1, sizeof fields), &fields, sizeof fields);
}

static void type_name(translator *t, const char *name, const c_type *type)
{
    meaning_add(t, &symbol_of(t, name)->meaning,
                (meaning){.kind = MEANS_TYPE, .value = {.type = type}});
}

void types_declare(translator *t)
{
    static const char *const names[] = {"char", "uchar", "short", "ushort", "int",
                                        "uint", "long",  "ulong", "float",  "double"};
    static const uint32_t widths[] = {1, 2, 3, 4, 8, 16};
    for (lane_type lane = LANE_CHAR; lane <= LANE_DOUBLE; lane++) {
        for (size_t i = 0; i < COUNT_OF(widths); i++) {
            char name[16];
            uint32_t bytes = (uint32_t)(lane_bytes(lane) * power_above(widths[i]));
            (void)snprintf(name, sizeof name, "%s%.0u", names[lane], i > 0 ? widths[i] : 0);
            t->numbers[lane][widths[i]] = type_create(t, (c_type){.kind = TYPE_NUMBER,
                                                                  .lane = lane,
                                                                  .lanes = widths[i],
                                                                  .bytes = bytes,
                                                                  .alignment = bytes});
            type_name(t, name, t->numbers[lane][widths[i]]);
        }
    }
    c_type *boolean = type_create(t, *t->numbers[LANE_UCHAR][1]);
    c_type *half = type_create(t, (c_type){.kind = TYPE_VOID, .bytes = 2, .alignment = 2});
    boolean->is_bool = true;
    t->bool_type = boolean;
    t->void_type = type_create(t, (c_type){.kind = TYPE_VOID, .bytes = 1, .alignment = 1});
    type_name(t, "bool", boolean);
    type_name(t, "half", half);
    type_name(t, "void", t->void_type);
    for (symbol *const *s = symbols_of(t, qualifiers); (*s)->kind != C_END; s++)
        (*s)->is_qualifier = (*s)->is_specifier = true;
    for (symbol *const *s = symbols_of(t, type_words); (*s)->kind != C_END; s++)
        (*s)->is_specifier = true;
}

const c_type *number_type(translator *t, lane_type lane, uint32_t lanes)
{
    if (lanes > MOST_LANES || !t->numbers[lane][lanes])
        refuse(t, "a vector of %u lanes", lanes);
    return t->numbers[lane][lanes];
}

const c_type *pointer_type(translator *t, const c_type *target, bool is_polled)
{
    return type_create(t, (c_type){.kind = TYPE_POINTER,
                                   .lane = LANE_ULONG,
                                   .is_polled = is_polled,
                                   .lanes = 1,
                                   .bytes = sizeof(vm_word),
                                   .alignment = sizeof(vm_word),
                                   .target = target});
}

static uint32_t bytes_check(translator *t, uint64_t bytes)
{
    if (bytes > MOST_BYTES)
        refuse(t, "an object of more than %d bytes", MOST_BYTES);
    return (uint32_t)bytes;
}

/* Sets the pieces in which an array or a record is copied. */
static const c_type *pieces_choose(c_type *type)
{
    int piece = (int)least(type->alignment, sizeof(vm_word));
    type->lane = (lane_type)(2 * __builtin_ctz((unsigned)piece) + 1);
    type->lanes = type->bytes / (uint32_t)piece;
    return type;
}

const c_type *array_type(translator *t, const c_type *element, uint64_t length)
{
    uint32_t bytes = bytes_check(t, (uint64_t)bytes_check(t, length) * element->bytes);
    return pieces_choose(type_create(t, (c_type){.kind = TYPE_ARRAY,
                                                 .bytes = bytes,
                                                 .alignment = element->alignment,
                                                 .length = (uint32_t)length,
                                                 .target = element}));
}

const c_type *mask_type(translator *t, const c_type *type)
{
    return number_type(t, (lane_type)(2 * __builtin_ctz((unsigned)lane_bytes(type->lane))),
                       type->lanes);
}

/* ---- Specifiers ---- */

static void field_add(translator *t, c_type *record, declarator field)
{
    int64_t offset = record->is_union ? 0 : round_up(record->bytes, field.type->alignment);
    append(t, &record->fields, (c_field){field.name, field.type, (uint32_t)offset});
    record->bytes = bytes_check(t, (uint64_t)greatest(record->bytes, offset + field.type->bytes));
    record->alignment = (uint32_t)greatest(record->alignment, field.type->alignment);
}

static bool layout_is_marked(symbol *const *token, symbol *const *last)
{
    while (token < last && !symbol_is(*token, LAYOUT_MARK))
        token++;
    return symbol_is(*token, LAYOUT_MARK);
}

static const c_type *record_parse(translator *t, bool is_union)
{
    symbol *const *start = t->next;
    next_accept(t, LAYOUT_MARK);
    symbol *tag = next_is(t, "{") ? NULL : next_name(t);
    if (tag && tag->tag && !next_is(t, "{"))
        return tag->tag->value.type;
    next_expect(t, "{");
    c_type *record =
        type_create(t, (c_type){.kind = TYPE_RECORD, .is_union = is_union, .alignment = 1});
    if (tag)
        meaning_add(t, &tag->tag, (meaning){.kind = MEANS_TYPE, .value = {.type = record}});
    while (!next_accept(t, "}")) {
        specifiers given = specifiers_parse(t);
        do
            field_add(t, record, declarator_parse(t, &given));
        while (next_accept(t, ","));
        next_expect(t, ";");
    }
    if (!is_union && record->fields.count > 1 && layout_is_marked(start, t->next))
        refuse(t, "a struct that is packed or aligned");
    record->bytes = (uint32_t)round_up(record->bytes, record->alignment);
    return pieces_choose(record);
}

static const c_type *enumeration_parse(translator *t)
{
    const c_type *type = number_type(t, LANE_INT, 1);
    if (!next_is(t, "{"))
        next_name(t);
    if (!next_accept(t, "{"))
        return type;
    for (vm_word number = 0; !next_accept(t, "}"); number++) {
        symbol *name = next_name(t);
        number = next_accept(t, "=") ? constant_translate(t) : number;
        if (number != integer_wrap(LANE_INT, number))
            refuse(t, "the enumerator '%s', which is no int", name->text);
        name_bind(t, name, constant_of(type, number));
        next_accept(t, ",");
    }
    return type;
}

static const c_type *typeof_parse(translator *t)
{
    next_expect(t, "(");
    const c_type *type = starts_type(*t->next) ? type_name_parse(t) : expression_type(t);
    next_expect(t, ")");
    return type;
}

static bool names_type(const symbol *token)
{
    return token->meaning && token->meaning->kind == MEANS_TYPE;
}

bool starts_type(const symbol *token)
{
    return token->is_specifier || names_type(token);
}

static void qualifier_note(specifiers *found, const symbol *token)
{
    found->is_typedef |= symbol_is(token, "typedef");
    found->is_const |= symbol_is(token, "const") || symbol_among(token, "constant __constant");
    found->is_volatile |= symbol_is(token, "volatile");
    found->is_global |= symbol_among(token, "global __global");
    found->is_local |= symbol_among(token, "local __local");
}

specifiers specifiers_parse(translator *t)
{
    specifiers found = {0};
    const symbol *sign = NULL;
    nesting_enter(t);
    while ((*t->next)->is_specifier ||
           (names_type(*t->next) && (!found.type || next_is(t, "int")) &&
            (!sign || symbol_among(*t->next, "char short int long")))) {
        const symbol *token = *t->next++;
        if (!token->is_specifier)
            found.type = found.type ? found.type : token->meaning->value.type;
        else if (token->is_qualifier)
            qualifier_note(&found, token);
        else if (symbol_among(token, "signed unsigned"))
            sign = token;
        else if (symbol_is(token, "enum"))
            found.type = enumeration_parse(t);
        else if (symbol_is(token, "__typeof__"))
            found.type = typeof_parse(t);
        else
            found.type = record_parse(t, symbol_is(token, "union"));
    }
    nesting_leave(t);
    if (sign) {
        lane_type lane = found.type ? found.type->lane : LANE_INT;
        found.type = number_type(t, (lane_type)(lane | symbol_is(sign, "unsigned")), 1);
    }
    if (!found.type)
        refuse(t, "code with '%s' where it expects a type", (*t->next)->text);
    return found;
}

/* ---- Declarators ---- */

/* Of an array whose length is left to its initialiser; 0 if it has none. */
static uint64_t elements_count(translator *t)
{
    symbol *const *token = t->next;
    while (symbol_is(*token, "["))
        token = group_skip(t, token);
    if (!symbol_is(token[0], "=") || !symbol_is(token[1], "{"))
        return 0;
    uint64_t count = 1;
    for (token += 2; !symbol_is(*token, "}"); token = group_skip(t, token))
        count += symbol_is(token[0], ",") && !symbol_is(token[1], "}");
    return count;
}

static const c_type *lengths_parse(translator *t, const c_type *element)
{
    if (!next_accept(t, "["))
        return element;
    bool is_given = !next_is(t, "]");
    uint64_t length = is_given ? constant_translate(t) : 0;
    next_expect(t, "]");
    length = is_given ? length : elements_count(t);
    nesting_enter(t);
    element = lengths_parse(t, element);
    nesting_leave(t);
    return array_type(t, element, length);
}

/* What is in brackets, as in (*rows)[4], applies last. */
declarator declarator_parse(translator *t, const specifiers *given)
{
    specifiers now = *given;
    while (next_accept(t, "*")) {
        now = (specifiers){.type = pointer_type(t, now.type, now.is_volatile && now.is_global)};
        while ((*t->next)->is_qualifier)
            qualifier_note(&now, *t->next++);
    }
    declarator found = {.is_const = now.is_const, .is_local = now.is_local};
    if (next_is(t, "(") && symbol_is(t->next[1], "*")) {
        symbol *const *inner = t->next + 1;
        t->next = group_skip(t, t->next);
        now.type = lengths_parse(t, now.type);
        symbol *const *end = t->next;
        t->next = inner;
        nesting_enter(t);
        found = declarator_parse(t, &now);
        nesting_leave(t);
        t->next = end;
        return found;
    }
    found.name = (*t->next)->kind == C_WORD ? *t->next++ : NULL;
    found.type = lengths_parse(t, now.type);
    next_accept(t, LAYOUT_MARK);
    return found;
}

const c_type *type_name_parse(translator *t)
{
    specifiers given = specifiers_parse(t);
    return declarator_parse(t, &given).type;
}

const c_field *field_find(translator *t, const c_type *record, const symbol *name)
{
    for (size_t i = 0; i < record->fields.count; i++)
        if (record->fields.items[i].name == name)
            return &record->fields.items[i];
    refuse(t, "code with the member '%s'", name->text);
}
