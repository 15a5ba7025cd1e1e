/* Variables and their initialisers. */
#include "interpreter/translator.h"

/* ---- Initialisers ---- */

static c_value part_of(translator *t, c_value whole, size_t number)
{
    const c_type *type = whole.type;
    if (number >= (type->kind == TYPE_ARRAY    ? type->length
                   : type->kind == TYPE_RECORD ? type->fields.count
                                               : type->lanes))
        refuse(t, "an initialiser that is too long, or lacks inner braces");
    if (type->kind == TYPE_ARRAY)
        return pointer_follow(t, whole, integer_of(t, (int)number));
    if (type->kind != TYPE_RECORD)
        return type->lanes > 1 ? lanes_range(t, whole, (uint32_t)number, 1) : whole;
    whole.type = type->fields.items[number].type;
    whole.offset += type->fields.items[number].offset;
    return whole;
}

static bool type_has_parts(const c_type *type)
{
    return type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD;
}

/* The place is zero already. Inner braces may be left out only around the last value, as in {0}. */
static void part_initialise(translator *t, c_value place)
{
    if (!next_accept(t, "{")) {
        scope_mark temporaries = scope_enter(t);
        c_value v = assignment_translate(t);
        while (type_has_parts(place.type) && place.type != v.type) {
            if (!next_is(t, "}"))
                refuse(t, "an initialiser that lacks inner braces");
            place = part_of(t, place, 0);
        }
        place_write(t, place, value_convert(t, v, place.type));
        scope_leave(t, temporaries);
        return;
    }
    nesting_enter(t);
    for (size_t number = 0; !next_accept(t, "}"); number++) {
        if (next_accept(t, ".")) {
            number = (size_t)(field_find(t, place.type, next_name(t)) - place.type->fields.items);
            next_expect(t, "=");
        }
        part_initialise(t, part_of(t, place, number));
        next_accept(t, ",");
    }
    nesting_leave(t);
}

void initialiser_translate(translator *t, c_value place)
{
    if (next_is(t, "{"))
        place_write(t, place, constant_of(place.type, 0));
    part_initialise(t, place);
}

/* ---- Variables ---- */

bool variable_needs_memory(const translator *t, const declarator *declared)
{
    return type_has_parts(declared->type) || !t->function ||
           (declared->name && declared->name->addressed_in == t->function);
}

/* A constant is known by its value, and so may be the length of an array. */
static void constant_define(translator *t, const declarator *declared)
{
    scope_mark before = scope_enter(t);
    c_value place = registers_take(t, declared->type);
    scope_mark temporaries = scope_enter(t);
    c_value v = value_convert(t, assignment_translate(t), declared->type);
    bool is_known = v.storage == STORED_NOWHERE;
    if (!is_known && v.is_uniform && type_is_vector(v.type)) {
        place_write(t, lanes_range(t, place, 0, 1), lanes_range(t, v, 0, 1));
        place.is_uniform = true;
    } else if (!is_known) {
        place_write(t, place, v);
    }
    scope_leave(t, is_known ? before : temporaries);
    name_bind(t, declared->name, is_known ? v : value_read(t, place));
}

static void variable_define(translator *t, const declarator *declared)
{
    bool in_memory = variable_needs_memory(t, declared), has_value = next_accept(t, "=");
    if (declared->is_const && has_value && !in_memory && !next_is(t, "{")) {
        constant_define(t, declared);
        return;
    }
    c_value place = declared->is_local ? local_take(t, declared->type)
                    : in_memory        ? private_take(t, declared->type)
                                       : registers_take(t, declared->type);
    name_bind(t, declared->name, place);
    if (has_value)
        initialiser_translate(t, place);
}

void declaration_translate(translator *t)
{
    specifiers given = specifiers_parse(t);
    while (!next_accept(t, ";")) {
        declarator declared = declarator_parse(t, &given);
        if (!declared.name)
            refuse(t, "code with '%s' where it expects a name", (*t->next)->text);
        if (given.is_typedef) {
            meaning_add(t, &declared.name->meaning,
                        (meaning){.kind = MEANS_TYPE, .value = {.type = declared.type}});
        } else if (next_is(t, "(") && !t->function) {
            function_note(t, &declared);
            return;
        } else {
            variable_define(t, &declared);
        }
        if (!next_is(t, ";"))
            next_expect(t, ",");
    }
}
