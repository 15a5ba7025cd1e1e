#include "runtime/warm/unknowns.h"

#include "jit/base/numbers.h"
#include "jit/base/shape.h"
#include "jit/graph/graph.h"
#include "jit/lang/program.h"
#include "lazuli/array.h"

#include <string.h>

enum {
    TYPICAL_EXTENT = 96,
    TYPICAL_INTEGER = 6,
    LEAST_INTEGER = -2, /* the lowest exponent that is written into a kernel */
    MOST_LANDMARKS = 64
};

/* A plain float changes a kernel only as one of the exponents that become products. */
static const double reals[] = {1.5, -2, -1, 0, 0.5, 1, 2, 3, 4};

static size_t variable_find(const unknowns *u, const char *name)
{
    size_t number = 0;
    while (number < u->first_guess && strcmp(u->names[number], name) != 0)
        number++;
    return number;
}

bool unknowns_add(unknowns *u, search_variable variable)
{
    if (u->first_guess + GUESS_COUNT >= SEARCH_VARIABLES)
        return false;
    u->names[u->first_guess] = "";
    u->space.variables[u->first_guess] = variable;
    u->space.count = ++u->first_guess;
    return true;
}

static bool variable_add(unknowns *u, const char *name, search_variable variable)
{
    if (variable_find(u, name) < u->first_guess)
        return true;
    if (!unknowns_add(u, variable))
        return false;
    u->names[u->first_guess - 1] = name;
    return true;
}

static error *graph_refuse(const unknowns *u, lz_status status, const char *name, const char *why)
{
    const char *file = u->graph->source.name;
    return error_new(status, "%s%s'%s' %s", file ? file : "", file ? ": " : "", name, why);
}

static error *extents_add(unknowns *u, size_t input)
{
    const char *name = lz_program_input_name(u->graph, input);
    lz_shape shape = lz_program_input_shape(u->graph, input);
    if (lz_program_input_is_number(u->graph, input))
        return NULL;
    if (shape.rank < 0)
        return graph_refuse(u, LZ_ERROR_PROGRAM, name,
                            "needs a declaration with a type and a shape, as in 'x: float32[n, 3]' "
                            "or, for a number, 'k: float'");
    for (int axis = 0; axis < shape.rank; axis++) {
        const char *extent = lz_program_input_extent_name(u->graph, input, axis);
        search_variable variable = {0, LARGEST_EXTENT, TYPICAL_EXTENT, true};
        if (extent && !variable_add(u, extent, variable))
            return graph_refuse(u, LZ_ERROR_LIMIT, extent, "is one named extent too many to warm");
    }
    return NULL;
}

/* Numbers that find no room keep their typical values. */
static void number_add(unknowns *u, size_t input)
{
    const program_input *declared = &u->graph->inputs.items[input];
    const char *name = lz_program_input_name(u->graph, input);
    if (!declared->plain || declared->shape.rank >= 0)
        return;
    if (dtype_is_integer(declared->dtype))
        variable_add(u, name, (search_variable){LEAST_INTEGER, LARGEST_EXTENT, TYPICAL_INTEGER, 0});
    else if (!dtype_is_complex(declared->dtype))
        variable_add(u, name, (search_variable){0, COUNT_OF(reals) - 1, 0, false});
}

static error *range_apply(unknowns *u, const lz_size_range *range)
{
    if (!range->name || range->least > range->most)
        return error_new(LZ_ERROR_ARGUMENT, "the range of '%s' is empty",
                         range->name ? range->name : "(NULL)");
    size_t number = variable_find(u, range->name);
    search_variable *variable = &u->space.variables[number];
    if (number == u->first_guess || variable->most != LARGEST_EXTENT)
        return NULL;
    if (range->most < 0 && variable->is_extent)
        return graph_refuse(u, LZ_ERROR_ARGUMENT, range->name, "is an extent, so not negative");
    int64_t lowest = variable->is_extent ? 0 : -LARGEST_EXTENT;
    variable->least = least(greatest(range->least, lowest), LARGEST_EXTENT);
    variable->most = greatest(least(range->most, LARGEST_EXTENT), variable->least);
    variable->typical = least(greatest(variable->typical, variable->least), variable->most);
    return NULL;
}

static bool landmark_add(unknowns *u, int64_t number)
{
    bool wanted = number > 1 && number <= LARGEST_EXTENT && u->landmarks.count < MOST_LANDMARKS;
    for (size_t i = 0; wanted && i < u->landmarks.count; i++)
        wanted = u->landmarks.items[i] != number;
    return !wanted || list_push(&u->landmarks, number);
}

static bool landmarks_find(unknowns *u)
{
    bool room = true;
    for (size_t i = 0; i < u->input_count; i++) {
        lz_shape shape = lz_program_input_shape(u->graph, i);
        for (int axis = 0; axis < shape.rank; axis++)
            room &= landmark_add(u, shape.extents[axis]);
    }
    for (size_t i = 0; i < u->graph->constants.count; i++) {
        const value *constant = &u->graph->constants.items[i];
        if (constant->kind == VALUE_NUMBER && constant->operand.kind == LZ_OPERAND_INT)
            room &=
                landmark_add(u, (int64_t)scalar_from_number(constant->operand, LZ_INT64).words[0]);
    }
    u->space.landmarks = u->landmarks.items;
    u->space.landmark_count = u->landmarks.count;
    return room;
}

error *unknowns_find(unknowns *u, const lz_program *program, const lz_sizes *sizes)
{
    *u = (unknowns){.graph = program, .input_count = lz_program_input_count(program)};
    u->inputs = calloc(u->input_count + 1, sizeof *u->inputs);
    error *failure = u->inputs && landmarks_find(u) ? NULL : error_out_of_memory();
    for (size_t i = 0; i < u->input_count && !failure; i++)
        failure = extents_add(u, i);
    for (size_t i = 0; i < u->input_count && !failure; i++)
        number_add(u, i);
    for (size_t i = 0; i < sizes->range_count && !failure; i++)
        failure = range_apply(u, &sizes->ranges[i]);
    return failure;
}

void unknowns_add_guesses(unknowns *u, size_t count)
{
    while (u->space.count < u->first_guess + (size_t)least((int64_t)count, GUESS_COUNT))
        u->space.variables[u->space.count++] =
            (search_variable){0, LARGEST_EXTENT, TYPICAL_EXTENT / 2, false};
}

static lz_operand number_at(const unknowns *u, size_t input, const int64_t *point)
{
    const program_input *declared = &u->graph->inputs.items[input];
    size_t number = variable_find(u, lz_program_input_name(u->graph, input));
    bool varies = number < u->first_guess;
    if (!declared->plain)
        return lz_operand_bool(true);
    if (dtype_is_integer(declared->dtype))
        return lz_operand_int(varies ? point[number] : TYPICAL_INTEGER);
    return lz_operand_float(reals[varies ? point[number] : 0]);
}

static lz_shape shape_at(const unknowns *u, size_t input, const int64_t *point)
{
    lz_shape shape = lz_program_input_shape(u->graph, input);
    for (int axis = 0; axis < shape.rank; axis++) {
        const char *extent = lz_program_input_extent_name(u->graph, input, axis);
        if (extent)
            shape.extents[axis] = point[variable_find(u, extent)];
    }
    return shape;
}

bool unknowns_fit(const unknowns *u, const int64_t *point, uint64_t largest)
{
    for (size_t i = 0; i < u->input_count; i++) {
        lz_shape shape = shape_at(u, i, point);
        size_t bytes = lz_dtype_size(lz_program_input_dtype(u->graph, i));
        if (!lz_program_input_is_number(u->graph, i) &&
            (uint64_t)shape_size(&shape) > largest / bytes)
            return false;
    }
    return true;
}

static lz_status unknowns_apply(unknowns *u, lz_site site, lz_context *context,
                                const int64_t *point, bool last_value, lz_diagnostic *where)
{
    lz_scope scope = lz_enter_at(site, context);
    for (size_t i = 0; i < u->input_count; i++) {
        lz_dtype dtype = lz_program_input_dtype(u->graph, i);
        u->inputs[i].name = lz_program_input_name(u->graph, i);
        u->inputs[i].value =
            lz_program_input_is_number(u->graph, i)
                ? number_at(u, i, point)
                : lz_operand_array(lz_placeholder_at(NULL, context, dtype, shape_at(u, i, point)));
    }
    lz_array result;
    lz_status status = lz_apply_at(site, context, u->graph, u->input_count, u->inputs, last_value,
                                   NULL, &result, where);
    if (status == LZ_OK && last_value)
        status = lz_eval_at(site, 1, &result);
    lz_leave_at(site, scope);
    return status;
}

lz_status unknowns_rehearse(unknowns *u, lz_site site, lz_context *context, const int64_t *point,
                            lz_diagnostic *where)
{
    return unknowns_apply(u, site, context, point, !lz_program_evaluates(u->graph), where);
}

lz_status program_build(lz_context *context, const lz_program *program, lz_diagnostic *where)
{
    static const int64_t nowhere[SEARCH_VARIABLES];
    unknowns u;
    error *failure = unknowns_find(&u, program, &(lz_sizes)LZ_SIZES_INIT);
    lz_status status =
        failure ? error_report(failure) : unknowns_apply(&u, NULL, context, nowhere, false, where);
    unknowns_free(&u);
    return status;
}

void unknowns_free(unknowns *u)
{
    list_free(&u->landmarks);
    free(u->inputs);
}
