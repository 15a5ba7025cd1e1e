/* Looking up variables and attributes, and what to say when there is none. */
#include "jit/lang/builtin.h"
#include "jit/lang/convert.h"
#include "jit/lang/iterable.h"
#include "jit/lang/journal.h"
#include "jit/lang/nearest.h"
#include "jit/lang/registered.h"
#include "jit/lang/types.h"

#include <stdio.h>
#include <string.h>

#define NUMPY_PREFIX "np."

static nearest nearest_variable(const machine *m, const char *name)
{
    nearest search = nearest_to(span_of(name));
    for (size_t i = 0; i < m->input_count; i++)
        nearest_consider(&search, span_of(m->inputs[i].name));
    for (size_t i = 0; i < m->program->symbols.count; i++)
        if (m->variables[i].kind != VALUE_UNSET)
            nearest_consider(&search, span_of(m->program->symbols.items[i].name));
    return search;
}

value machine_read(machine *m, uint32_t name)
{
    const char *spelling = m->program->symbols.items[name].name;
    value held = m->variables[name];
    journal_note_read(m, name);
    if (held.kind == VALUE_STALE)
        return machine_fail(m, LZ_ERROR_PROGRAM, "'%s' %s", spelling, held.string.bytes);
    if (held.kind != VALUE_PROVISIONAL)
        return held;
    if (!machine_truth(m, &held.items[1]))
        return machine_fail(m, LZ_ERROR_PROGRAM,
                            "the loop that assigns '%s' had no rounds: assign it before the loop",
                            spelling);
    return held.items[0];
}

value machine_load(machine *m, uint32_t name)
{
    const symbol *named = &m->program->symbols.items[name];
    value meaning = machine_read(m, name);
    if (meaning.kind != VALUE_UNSET || !machine_is_fine(m)) {
        meaning.is_new = false;
        meaning.variable = (name + 1) & 0xFFFFFFF;
        return meaning;
    }
    if (named->owner)
        return machine_fail(m, LZ_ERROR_PROGRAM,
                            "'%s' has no value yet: it is local, since its function assigns it",
                            named->name);
    meaning = machine_resolve(m, span_of(named->name), named->builtin);
    if (meaning.kind == VALUE_UNSET && !named->is_input)
        meaning = iterable_builtin(named->name);
    if (meaning.kind != VALUE_UNSET)
        return meaning;
    if (named->assigned.line > 0 && !named->is_input)
        return machine_fail(m, LZ_ERROR_PROGRAM, "'%s' has no value, since line %u has not run",
                            named->name, named->assigned.line);
    nearest search = nearest_variable(m, named->name);
    /* Nearly every short name is one letter away from some built-in. */
    if (search.wanted.length > 2 || !named->is_input)
        machine_each_name(m, nearest_consider, &search);
    if (!named->is_input)
        nearest_consider(&search, span_of("range"));
    return machine_fail(m, LZ_ERROR_PROGRAM,
                        named->is_input ? "'%s' is not defined, and no input has that name%s"
                                        : "there is no function named '%s'%s",
                        named->name, search.advice);
}

value machine_output(machine *m, const char *name)
{
    uint32_t number = program_find(m->program, span_of(name));
    m->where = number == NO_SYMBOL ? (place){0} : m->program->symbols.items[number].assigned;
    if (number != NO_SYMBOL && m->variables[number].kind != VALUE_UNSET)
        return machine_read(m, number);
    nearest search = nearest_variable(m, name);
    return machine_fail(m, LZ_ERROR_PROGRAM, "the program does not assign '%s'%s", name,
                        m->where.line > 0 ? ", since this line has not run" : search.advice);
}

/* What np.name means: the built-in, else what was registered with that prefix. */
static value numpy_resolve(machine *m, const char *prefixed)
{
    /* Of types. Each is its own name, for issubdtype. */
    static const char *const families[] = {"number",          "integer", "signedinteger",
                                           "unsignedinteger", "inexact", "floating",
                                           "complexfloating"};
    span name = span_of(prefixed + strlen(NUMPY_PREFIX));
    value member = builtin_named(name);
    if (member.kind == VALUE_UNSET && dtype_of_c_name(name) != LZ_NO_DTYPE)
        member = (value){VALUE_DTYPE, .dtype = dtype_of_c_name(name)};
    for (size_t i = 0; member.kind == VALUE_UNSET && i < COUNT_OF(families); i++)
        if (span_is(name, families[i]))
            member = (value){VALUE_STRING, .string = span_of(families[i])};
    if (member.kind == VALUE_UNSET)
        member = machine_resolve(m, span_of(prefixed), NO_VALUE);
    member.in_numpy = true;
    return member;
}

/* np.sin, random.normal, add.at: a built-in whose name has the owner's before it. */
static value member_load(machine *m, span owner, bool in_numpy, const symbol *name)
{
    if (owner.length == 0 && name->builtin.kind != VALUE_UNSET) {
        value member = name->builtin;
        member.in_numpy = in_numpy;
        return member;
    }
    size_t skipped = strlen(NUMPY_PREFIX);
    if (owner.length > skipped && strncmp(owner.bytes, NUMPY_PREFIX, skipped) == 0)
        owner = (span){owner.bytes + skipped, owner.length - skipped};
    char prefixed[2 * NEAREST_MAX_LENGTH];
    (void)snprintf(prefixed, sizeof prefixed, NUMPY_PREFIX "%.*s%s%s", SPAN_PARTS(owner),
                   owner.length > 0 ? "." : "", name->name);
    const char *whole = prefixed + skipped;
    value member = in_numpy ? numpy_resolve(m, prefixed) : NO_VALUE;
    if (member.kind != VALUE_UNSET)
        return member;
    member = machine_resolve(m, span_of(whole), builtin_named(span_of(whole)));
    if (member.kind != VALUE_UNSET && in_numpy)
        return machine_fail(m, LZ_ERROR_PROGRAM,
                            "Lazuli lacks '%s'; for the function that was added, write '%s'",
                            prefixed, whole);
    if (member.kind != VALUE_UNSET)
        return member;
    nearest search = nearest_to(span_of(whole));
    machine_each_name(m, nearest_consider, &search);
    return machine_fail(m, LZ_ERROR_PROGRAM, "'%s' is not among Lazuli's names%s", whole,
                        search.advice);
}

static value method_load(machine *m, const value *owner, const char *name)
{
    const builtin *method = builtin_method(span_of(name));
    value_kind namesake =
        method ? VALUE_UNSET : machine_resolve(m, span_of(name), builtin_named(span_of(name))).kind;
    if (namesake == VALUE_OPERATION || namesake == VALUE_FUNCTION)
        return machine_fail(m, LZ_ERROR_PROGRAM, "'%s' is not a method: write %s(x)", name, name);
    if (!method) {
        nearest search = nearest_to(span_of(name));
        builtin_each_method(nearest_consider, &search);
        return machine_fail(m, LZ_ERROR_PROGRAM, "%s has no attribute '%s'%s",
                            value_describe(owner), name, search.advice);
    }
    value held = machine_sequence(m, VALUE_TUPLE, 1, owner);
    value bound = {VALUE_FUNCTION, .function = method, .receiver = held.items};
    if (!machine_is_fine(m))
        return NO_VALUE;
    return method->use == USE_PROPERTY ? machine_call(m, &bound, 0, owner, false) : bound;
}

static value field_load(machine *m, const value *tuple, const char *name)
{
    const char *at = tuple->fields;
    for (size_t i = 0; i < tuple->count && *at; i++) {
        span field = {at, strcspn(at, ",")};
        value position = value_of_integer((int64_t)i);
        if (span_is(field, name))
            return machine_index(m, tuple, &position);
        at += field.length + strspn(at + field.length, ", ");
    }
    return machine_fail(m, LZ_ERROR_PROGRAM, "the tuple has no field '%s', but these: %s", name,
                        tuple->fields);
}

/* VALUE_UNSET if it has none of that name. */
static value dtype_attribute(lz_dtype dtype, const char *name)
{
    static const char *const kinds[] = {[KIND_BOOL] = "b",
                                        [KIND_SIGNED] = "i",
                                        [KIND_UNSIGNED] = "u",
                                        [KIND_FLOAT] = "f",
                                        [KIND_COMPLEX] = "c"};
    if (strcmp(name, "kind") == 0)
        return (value){VALUE_STRING, .string = span_of(kinds[dtype_kind_of(dtype)])};
    if (strcmp(name, "itemsize") == 0)
        return value_of_integer((int64_t)lz_dtype_size(dtype));
    return strcmp(name, "type") == 0 ? (value){VALUE_DTYPE, .dtype = dtype} : NO_VALUE;
}

value machine_attribute(machine *m, const value *owner, const symbol *name)
{
    if (owner->kind == VALUE_TUPLE && owner->fields)
        return field_load(m, owner, name->name);
    value known = owner->kind == VALUE_DTYPE ? dtype_attribute(owner->dtype, name->name) : NO_VALUE;
    if (known.kind != VALUE_UNSET)
        return known;
    switch (owner->kind) {
    case VALUE_MODULE:
        return member_load(m, owner->string, owner->in_numpy, name);
    case VALUE_OPERATION:
        return member_load(m, span_of(op_table[owner->op].name), owner->in_numpy, name);
    case VALUE_FUNCTION:
        return member_load(m, builtin_name(owner->function), owner->in_numpy, name);
    case VALUE_NUMBER:
    case VALUE_VARYING:
    case VALUE_ARRAY:
        return method_load(m, owner, name->name);
    default:
        return machine_fail(m, LZ_ERROR_PROGRAM, "%s has no attribute '%s'", value_describe(owner),
                            name->name);
    }
}
