/* Checks an input against `x: float32[n, 768]`. */
#include "jit/base/shape.h"
#include "jit/lang/convert.h"
#include "jit/lang/operators.h"
#include "jit/ops/promotion.h"

static const char *symbol_name(const machine *m, uint32_t number)
{
    return m->program->symbols.items[number].name;
}

static void declaration_refuse(machine *m, const program_input *input, lz_status status,
                               lz_array given, const char *detail)
{
    text wanted = {0};
    text_print(&wanted, "%s%s", lz_dtype_name(input->dtype), input->shape.rank < 0 ? "" : "[");
    for (int axis = 0; axis < input->shape.rank; axis++) {
        text_put(&wanted, axis > 0 ? ", " : "");
        if (input->extent_symbols[axis] == NO_SYMBOL)
            text_print(&wanted, "%lld", (long long)input->shape.extents[axis]);
        else
            text_put(&wanted, symbol_name(m, input->extent_symbols[axis]));
    }
    text_put(&wanted, input->shape.rank < 0 ? "" : "]");
    lz_shape shape = lz_extents(given);
    machine_fail(m, status, "'%s' is declared as %s, but the input is %s%s%s",
                 symbol_name(m, input->symbol), text_string(&wanted),
                 lz_dtype_name(lz_dtype_of(given)), shape_spell(shape).text, detail);
    text_free(&wanted);
}

/* The first mention of a named extent sets it, and later ones must agree. */
static void extent_match(machine *m, const program_input *input, lz_array given, int axis)
{
    int64_t extent = machine_shape(m, given).extents[axis];
    uint32_t name = input->extent_symbols[axis];
    if (name == NO_SYMBOL) {
        if (extent != input->shape.extents[axis])
            declaration_refuse(m, input, LZ_ERROR_SHAPE, given, "");
        return;
    }
    if (m->variables[name].kind == VALUE_UNSET)
        m->variables[name] = value_of_integer(extent);
    int64_t known = as_integer(m, &m->variables[name], "a named extent");
    if (known != extent) {
        text detail = {0};
        text_print(&detail, " and %s is %lld", symbol_name(m, name), (long long)known);
        declaration_refuse(m, input, LZ_ERROR_SHAPE, given, text_string(&detail));
        text_free(&detail);
    }
}

/* A plain number takes the declared type, if that is of its own kind or a higher one. */
static value number_declare(machine *m, const program_input *input, value number)
{
    if (!dtype_takes_kind(input->dtype, number_default_dtype(number.operand)))
        return machine_fail(m, LZ_ERROR_TYPE, "'%s' is declared as %s, but the input is %s",
                            symbol_name(m, input->symbol), lz_dtype_name(input->dtype),
                            value_describe(&number));
    bool stays_plain = input->plain && input->shape.rank < 0;
    value type = {stays_plain ? VALUE_PLAIN_TYPE : VALUE_DTYPE, .dtype = input->dtype};
    return machine_cast(m, &type, 1, &number);
}

void machine_declare(machine *m, const program_input *input)
{
    value *variable = &m->variables[input->symbol];
    if (variable->kind == VALUE_UNSET)
        machine_fail(m, LZ_ERROR_PROGRAM, "'%s' is declared, but no input has that name",
                     symbol_name(m, input->symbol));
    if (variable->kind == VALUE_NUMBER)
        *variable = number_declare(m, input, *variable);
    if (variable->kind != VALUE_ARRAY)
        return;
    lz_array given = variable->operand.as.array;
    if (lz_dtype_of(given) != input->dtype)
        declaration_refuse(m, input, LZ_ERROR_TYPE, given, "");
    if (input->shape.rank >= 0 && lz_rank(given) != input->shape.rank)
        declaration_refuse(m, input, LZ_ERROR_SHAPE, given, "");
    for (int axis = 0; axis < input->shape.rank && machine_is_fine(m); axis++)
        extent_match(m, input, given, axis);
}
