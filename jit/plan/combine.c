#include "jit/plan/combine.h"

#include "jit/plan/survey.h"

#include <string.h>

static value_id unary(cluster *d, op_id op, lz_dtype dtype, value_id a)
{
    return cluster_apply(d, (int)op, dtype, 1, &a);
}

static value_id binary(cluster *d, op_id op, lz_dtype dtype, value_id a, value_id b)
{
    return cluster_apply(d, (int)op, dtype, 2, (value_id[]){a, b});
}

combination combination_of_factor(cluster *d, lz_dtype dtype, value_id factor)
{
    value_id exponent = unary(d, OP_EXPONENT, LZ_INT64, factor);
    value_id significand =
        binary(d, OP_SCALE, dtype, unary(d, OP_NEGATIVE, LZ_INT64, exponent), factor);
    d->size += 16;
    return (combination){COMBINE_SCALED_PRODUCT, 2, {dtype, LZ_INT64}, {significand, exponent}};
}

/* Adds the reduction or scan of the terms, and gives its components from number `first` on. */
static combination state_add(cluster *d, value model, combination terms, int first)
{
    model.dtype = (uint8_t)terms.types[0];
    model.op = (uint8_t)terms.how;
    model.operand_count = (uint8_t)terms.count;
    memcpy(model.operands, terms.parts, (size_t)terms.count * sizeof *terms.parts);
    if (model.kind == INSTRUCTION_REDUCE)
        model.axes = cluster_path(d, d->spaces[model.number].parent);
    value_id state = cluster_intern(d, model, NULL);
    terms.count = combiner_components(terms.how);
    for (int i = 0; i < terms.count; i++) {
        value component = {.kind = INSTRUCTION_COMPONENT,
                           .dtype = (uint8_t)terms.types[i],
                           .operand_count = 1,
                           .operands = {state},
                           .number = first + i};
        terms.parts[i] = cluster_intern(d, component, NULL);
    }
    return terms;
}

combination combination_reduce(cluster *d, int loop, combination terms)
{
    d->size += 16;
    return state_add(d, (value){.kind = INSTRUCTION_REDUCE, .number = loop}, terms, 0);
}

combination combination_scan(cluster *d, int loop, combination terms)
{
    d->size += 32;
    return state_add(d, (value){.kind = INSTRUCTION_SCAN, .number = loop}, terms, 0);
}

combination combination_of_scan(cluster *d, int loop, combination scanned, int level)
{
    value model = {.kind = INSTRUCTION_REDUCE, .number = loop, .of_scan = true};
    return state_add(d, model, scanned, level * scanned.count);
}

combination combination_join(cluster *d, combination earlier, combination later)
{
    for (int i = 0; i < later.count; i++)
        later.parts[i] =
            binary(d, combiner_op(later.how, i), later.types[i], earlier.parts[i], later.parts[i]);
    return later;
}

bool combiner_needs_anchor(combiner how, lz_dtype dtype)
{
    return how == COMBINE_SUM ? dtype_is_inexact(dtype)
                              : how == COMBINE_SCALED_PRODUCT && !dtype_is_complex(dtype);
}

/* What says which of two states is the greater: a sum itself, or a product's size in units of the
 * power of two that `unit` has. */
static value_id measure_of(cluster *d, combination state, combination unit)
{
    if (state.how == COMBINE_SUM)
        return state.parts[0];
    value_id size = unary(d, OP_FABS, state.types[0], state.parts[0]);
    if (state.parts[1] == unit.parts[1])
        return size;
    value_id shift = binary(d, OP_SUBTRACT, LZ_INT64, state.parts[1], unit.parts[1]);
    return binary(d, OP_SCALE, state.types[0], shift, size);
}

combination combination_anchor(cluster *d, combination joined, combination own, combination total,
                               combination end)
{
    lz_dtype dtype = joined.types[0];
    value_id operands[3];
    operands[0] = measure_of(d, joined, joined);
    value_id reached = measure_of(d, own, own);
    operands[1] = binary(d, OP_SUBTRACT, dtype, reached, measure_of(d, total, own));
    operands[2] = measure_of(d, end, joined);
    value_id anchored = cluster_apply(d, OP_ANCHOR, dtype, 3, operands);
    joined.parts[0] = joined.how == COMBINE_SUM
                          ? anchored
                          : binary(d, OP_COPYSIGN, dtype, anchored, joined.parts[0]);
    return joined;
}

value_id combination_result(cluster *d, combination state, int component)
{
    if (state.how == COMBINE_SCALED_PRODUCT && component == WHOLE_PRODUCT)
        return binary(d, OP_SCALE, state.types[0], state.parts[1], state.parts[0]);
    return state.parts[component];
}
