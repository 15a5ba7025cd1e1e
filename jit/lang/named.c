/* lazuli/named.h: finds a function by its name, and makes arrays of what lz_invoke gives. */
#include "lazuli/named.h"

#include "jit/graph/call.h"
#include "jit/graph/context.h"
#include "jit/graph/masked.h"
#include "jit/lang/apply.h"
#include "jit/lang/builtin.h"
#include "lazuli/extend.h"

#include <stdio.h>

static bool has_items(const lz_value *v)
{
    return v->kind == LZ_VALUE_TUPLE || v->kind == LZ_VALUE_LIST;
}

static const lz_operand *first_array(size_t count, const lz_value *values, int depth)
{
    const lz_operand *found = NULL;
    for (size_t i = 0; values && i < count && !found && depth < LZ_MAX_VALUE_DEPTH; i++) {
        const lz_value *v = &values[i];
        if (has_items(v))
            found = first_array(v->as.sequence.count, v->as.sequence.items, depth + 1);
        else if (v->kind == LZ_VALUE_OPERAND && v->as.operand.kind == LZ_OPERAND_ARRAY)
            found = &v->as.operand;
    }
    return found;
}

static lz_builtin function_named(const char *name)
{
    value meaning = builtin_named(span_of(name));
    const builtin *row =
        meaning.kind == VALUE_FUNCTION ? meaning.function : builtin_method(span_of(name));
    lz_builtin found = {.updates = row && row->use == USE_UPDATE, .row_ = row};
    if (meaning.kind == VALUE_OPERATION)
        found = (lz_builtin){.arity = op_table[meaning.op].arity, .operation_ = (int)meaning.op};
    (void)snprintf(found.name, sizeof found.name, "np.%s", name);
    return found;
}

static lz_array result_convert(const application *request, const lz_value *result)
{
    lz_site site = request->site;
    if (result->kind == LZ_VALUE_DTYPE)
        return lz_scalar_at(site, request->context, result->as.dtype, lz_operand_int(0));
    if (result->kind == LZ_VALUE_OPERAND)
        return result->as.operand.kind == LZ_OPERAND_ARRAY
                   ? result->as.operand.as.array
                   : lz_scalar_at(site, request->context, LZ_NO_DTYPE, result->as.operand);
    if (!has_items(result))
        return lz_failure_at(site, request->context, request->name, LZ_ERROR_TYPE,
                             "its result cannot be an array");
    lz_value *stacked =
        lz_invoke_at(site, request->context, (lz_builtin[]){function_named("asarray")}, 1, result);
    lz_array array = stacked
                         ? stacked->as.operand.as.array
                         : lz_failure_at(site, request->context, request->name, lz_last_status(),
                                         "its results do not stack: call lz_named_all");
    lz_value_free(stacked);
    return array;
}

static lz_status results_convert(const application *request, const lz_value *made, bool unpacks)
{
    size_t count = unpacks && has_items(made) ? made->as.sequence.count : 1;
    const lz_value *items = unpacks && has_items(made) ? made->as.sequence.items : made;
    if (count != request->result_count)
        return application_fail(request, error_at(LZ_ERROR_ARGUMENT, request->site, request->name,
                                                  "the number of its results is %zu, not %zu",
                                                  count, request->result_count));
    for (size_t i = 0; i < count; i++) {
        request->results[i] = result_convert(request, &items[i]);
        lz_status status = lz_status_of(request->results[i]);
        if (status != LZ_OK)
            return application_fail(request, error_new(status, "%s", lz_last_error()));
    }
    return LZ_OK;
}

static lz_status named_run(application *request, bool unpacks, size_t count,
                           const lz_value *arguments)
{
    const lz_operand *first = first_array(count, arguments, 0);
    request->context = first ? lz_context_of(first->as.array) : scope_innermost_context();
    bool is_named = request->name;
    request->name = is_named ? request->name : "named";
    call c;
    if (call_begin_among(&c, request->site, request->name, first != NULL, first) && first)
        call_node_or_masked(&c, first->as.array);
    if (!is_named || (!request->results && request->result_count > 0))
        call_fail(&c, LZ_ERROR_ARGUMENT, "the name or the list of results is NULL");
    error *failure = error_retain(c.failure);
    if (call_finish_status(&c) != LZ_OK)
        return application_fail(request, failure);
    lz_builtin function = function_named(request->name);
    lz_value *made = lz_invoke_at(request->site, request->context, &function, count, arguments);
    if (!made)
        return application_fail(request, error_new(lz_last_status(), "%s", lz_last_error()));
    lz_status status = results_convert(request, made, unpacks);
    lz_value_free(made);
    return status;
}

lz_array lz_named_at(lz_site site, const char *name, size_t count, const lz_value *arguments)
{
    lz_array result = {0};
    named_run(&(application){site, name, .result_count = 1, .results = &result}, false, count,
              arguments);
    return result;
}

lz_status lz_named_all_at(lz_site site, const char *name, size_t result_count, lz_array *results,
                          size_t count, const lz_value *arguments)
{
    application request = {site, name, .result_count = result_count};
    request.results = results;
    return named_run(&request, true, count, arguments);
}
