#include "jit/lang/builtin.h"

#include "jit/lang/convert.h"
#include "jit/lang/prelude.h"

#include <math.h>
#include <string.h>

static const builtin *const tables[] = {
    creation_builtins,  element_builtins, evaluation_builtins, random_builtins,
    reduction_builtins, sorting_builtins, view_builtins,       map_builtins,
    primitive_builtins, code_builtins,    counting_builtins,   joining_builtins,
    segment_builtins,   product_builtins, gradient_builtins,
};

/* clang-format off */
#define FLOAT(x) {VALUE_NUMBER, .operand = {LZ_OPERAND_FLOAT, .as.parts = {x, 0}}}
#define MODULE(prefix) {VALUE_MODULE, .string = {prefix, sizeof(prefix) - 1}}
/* clang-format on */

static const struct {
    const char *name;
    value meaning;
} constants[] = {
    {"pi", FLOAT(3.141592653589793)},
    {"e", FLOAT(2.718281828459045)},
    {"euler_gamma", FLOAT(0.5772156649015329)},
    {"inf", FLOAT(HUGE_VAL)},
    {"nan", FLOAT((double)NAN)},
    {"newaxis", {.kind = VALUE_NONE}},
    {"int", {VALUE_PLAIN_TYPE, .dtype = LZ_INT64}},
    {"float", {VALUE_PLAIN_TYPE, .dtype = LZ_FLOAT64}},
    {"complex", {VALUE_PLAIN_TYPE, .dtype = LZ_COMPLEX128}},
    {"bool_", {VALUE_DTYPE, .dtype = LZ_BOOL}},
    {"intp", {VALUE_DTYPE, .dtype = LZ_INT64}},
    {"half", {VALUE_DTYPE, .dtype = LZ_FLOAT16}},
    {"single", {VALUE_DTYPE, .dtype = LZ_FLOAT32}},
    {"double", {VALUE_DTYPE, .dtype = LZ_FLOAT64}},
    {"np", {VALUE_MODULE, .in_numpy = true, .string = {"", 0}}},
    {"numpy", {VALUE_MODULE, .in_numpy = true, .string = {"", 0}}},
    {"lz", MODULE("lz")},
    {"random", MODULE("random")},
    {"linalg", MODULE("linalg")},
    {"fft", MODULE("fft")},
    {"lib", MODULE("lib")},
    {"lib.stride_tricks", MODULE("")},
};

value builtin_call_of_array(machine *m, const value *arguments)
{
    lz_array x = as_array(m, arguments, "the argument");
    return machine_array(m, m->function->of_array(machine_site(m), x));
}

static bool builtin_is_only_method(const builtin *row)
{
    return row->signature[0] == '.';
}

static bool builtin_is_method(const builtin *row)
{
    return builtin_is_only_method(row) || (row->use >= USE_METHOD && row->use <= USE_PROPERTY);
}

span builtin_name(const builtin *row)
{
    const char *start = row->signature + builtin_is_only_method(row);
    return (span){start, strcspn(start, "(")};
}

static const builtin *builtin_find(span name, bool as_method)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const builtin *row = tables[i]; row->signature; row++) {
            const char *own = row->signature + (as_method && builtin_is_only_method(row));
            if (own[0] == name.bytes[0] && strncmp(own, name.bytes, name.length) == 0 &&
                own[name.length] == '(' && (!as_method || builtin_is_method(row)))
                return row;
        }
    }
    if (name.length == 0 || name.bytes[0] == '_' || name.bytes[0] == '.')
        return NULL;
    const builtin *row = as_method ? prelude_find(".", name) : NULL;
    row = row ? row : prelude_find("", name);
    return row && (!as_method || builtin_is_method(row)) ? row : NULL;
}

const builtin *builtin_method(span name)
{
    return builtin_find(name, true);
}

bool builtin_yields_to_input(const value *meaning)
{
    if (meaning->kind == VALUE_MODULE)
        return span_is(meaning->string, "linalg") || span_is(meaning->string, "fft");
    return meaning->kind == VALUE_FUNCTION && meaning->function->call == prelude_call &&
           meaning->function->use != USE_SUBSCRIPT;
}

bool builtin_is_numpy(span name)
{
    return span_is(name, "np") || span_is(name, "numpy");
}

value builtin_named(span name)
{
    const builtin *row = builtin_find(name, false);
    if (row)
        return (value){VALUE_FUNCTION, .function = row};
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        if (span_is(name, constants[i].name))
            return constants[i].meaning;
    for (lz_dtype dtype = LZ_BOOL; dtype_is_valid(dtype); dtype++)
        if (span_is(name, lz_dtype_name(dtype)))
            return (value){VALUE_DTYPE, .dtype = dtype};
    op_id op = op_named(name.bytes, name.length);
    return op == OP_COUNT ? NO_VALUE : (value){VALUE_OPERATION, .op = op};
}

/* The prelude's rows are public unless they start with '_', or a table has that name already. */
static void rows_visit(bool methods, name_visitor *visit, void *state)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const builtin *row = tables[i]; row->signature; row++)
            if (methods ? builtin_is_method(row) : !builtin_is_only_method(row))
                visit(state, builtin_name(row));
    for (size_t i = 0; i < prelude_count(); i++)
        if (builtin_find(builtin_name(prelude_at(i)), methods) == prelude_at(i))
            visit(state, builtin_name(prelude_at(i)));
}

void builtin_each_name(name_visitor *visit, void *state)
{
    for (size_t op = 0; op < OP_COUNT; op++) {
        if (!op_table[op].internal)
            visit(state, span_of(op_table[op].name));
        for (const char *rest = op_table[op].aliases; rest && *rest; rest += *rest == ' ') {
            span alias = {rest, strcspn(rest, " ")};
            visit(state, alias);
            rest += alias.length;
        }
    }
    rows_visit(false, visit, state);
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        visit(state, span_of(constants[i].name));
    for (lz_dtype dtype = LZ_BOOL; dtype_is_valid(dtype); dtype++)
        visit(state, span_of(lz_dtype_name(dtype)));
}

void builtin_each_method(name_visitor *visit, void *state)
{
    rows_visit(true, visit, state);
}
