#include "jit/lang/defined.h"

#include "jit/graph/build.h"
#include "jit/lang/nearest.h"
#include "jit/lang/registered.h"
#include "jit/user/names.h"
#include "jit/user/outline.h"
#include "lazuli/cache.h"

#include <string.h>

const definition *definition_find(call *c, const char *code)
{
    routines *all = routines_of(c);
    return all ? (const definition *)table_find(&all->definitions, code, strlen(code)) : NULL;
}

const definition *definition_intern(call *c, const char *code, const char *outline)
{
    const definition *known = definition_find(c, code);
    definition *made = known || c->failure ? NULL : outline_read(c, code, outline);
    if (!made)
        return known;
    table_add(&c->graph->routines->definitions, &made->link, made->source, strlen(code));
    return made;
}

/* ---- Calls ---- */

static bool arguments_take(call *c, const user_function *function, size_t count,
                           const lz_operand *arguments, node **operands)
{
    if (count != (size_t)function->parameter_count)
        return call_fail(c, LZ_ERROR_ARGUMENT, "%s takes %d argument%s, not %zu",
                         function->signature, function->parameter_count,
                         function->parameter_count == 1 ? "" : "s", count);
    if (function->owner->doubles && !call_limits(c)->doubles)
        return call_fail(c, LZ_ERROR_UNSUPPORTED,
                         "its definition uses double, and the device has no double precision");
    const char *name = strchr(function->signature, '(') + 1;
    for (size_t i = 0; i < count; i++) {
        size_t length = strcspn(name, ",)");
        operands[i] = node_of_argument(c, arguments[i], function->parameters[i], name, length,
                                       function->name);
        name += length + (name[length] == ',' ? 2 : 0);
    }
    return !c->failure;
}

/* Finishes the call. The function is NULL if that has failed. */
static lz_status function_apply(call *c, const user_function *function, size_t count,
                                const lz_operand *arguments, size_t result_count, lz_array *results)
{
    node *operands[LZ_MAX_PARAMETERS], *made[LZ_MAX_RESULTS] = {NULL};
    if (function)
        c->name = function->name;
    if (function && result_count != (size_t)function->result_count)
        call_fail(c, LZ_ERROR_ARGUMENT, "%s has %d result%s, not %zu%s", function->signature,
                  function->result_count, function->result_count == 1 ? "" : "s", result_count,
                  result_count == 1 ? ": use lz_call_results" : "");
    else if (function && arguments_take(c, function, count, arguments, operands))
        for (int i = 0; i < function->result_count; i++)
            made[i] = node_call(c, function, i, operands);
    return call_finish_several(c, result_count, made, results);
}

static void name_refuse(call *c, const char *name)
{
    nearest search = nearest_to(span_of(name));
    const table_link *known = c->graph->routines ? c->graph->routines->names.newest : NULL;
    for (; known; known = known->older)
        if (((const registered_name *)known)->defined)
            nearest_consider(&search, (span){known->key, known->key_size});
    call_fail(c, LZ_ERROR_ARGUMENT, "lz_define has made no function named '%s' in this context%s",
              name, search.advice);
}

static const user_function *function_find(call *c, const char *name)
{
    const registered_name *known = names_find(c->graph, name, strlen(name));
    if (!known || !known->defined)
        name_refuse(c, name);
    return known ? known->defined : NULL;
}

lz_status lz_call_results_at(lz_site site, size_t result_count, lz_array *results, const char *name,
                             size_t count, const lz_operand *arguments)
{
    call c;
    const user_function *function = NULL;
    bool begun = call_begin_among(&c, site, "call", arguments ? count : 0, arguments);
    if (begun && (!name || !results || (count > 0 && !arguments)))
        call_fail(&c, LZ_ERROR_ARGUMENT, "the name or a list is NULL");
    else if (begun)
        function = function_find(&c, name);
    return function_apply(&c, function, count, arguments, result_count, results);
}

lz_array lz_call_at(lz_site site, const char *name, size_t count, const lz_operand *arguments)
{
    lz_array result;
    lz_call_results_at(site, 1, &result, name, count, arguments);
    return result;
}

/* The function is looked at only while its context is known to be open. */
static void function_invoke(lz_invocation *invocation, void *data)
{
    lz_operand arguments[LZ_MAX_PARAMETERS];
    size_t count = invocation_argument_count(invocation);
    for (size_t i = 0; i < count; i++)
        arguments[i] = lz_argument_operand(invocation, (int)i);
    if (lz_invocation_status(invocation) != LZ_OK)
        return;
    call c;
    bool open =
        call_begin(&c, lz_invocation_site(invocation), "call", lz_invocation_context(invocation));
    const user_function *function = open ? data : NULL;
    lz_array results[LZ_MAX_RESULTS];
    size_t result_count = function ? (size_t)function->result_count : 1;
    function_apply(&c, function, count, arguments, result_count, results);
    if (result_count == 1)
        lz_return(invocation, results[0]);
    else
        lz_return_tuple(invocation, result_count, results);
}

/* A helper may be meant for its own text alone, so it takes a name only from one of its
 * own kind. */
static bool function_may_take_name(const call *c, const user_function *function)
{
    if (!function->is_helper)
        return true;
    const registered_name *known = names_find(c->graph, function->name, strlen(function->name));
    if (known && known->defined)
        return !function_is_plain(known->defined);
    value meaning = builtin_named(span_of(function->name));
    return !known && (meaning.kind == VALUE_UNSET || builtin_yields_to_input(&meaning));
}

bool definition_publish(call *c, const definition *defined)
{
    for (size_t i = 0; i < defined->functions.count && !c->failure; i++) {
        user_function *function = &defined->functions.items[i];
        if (function_may_take_name(c, function))
            names_add(c, function->signature, function_invoke, function, function);
    }
    return !c->failure;
}

size_t definition_call(lz_site site, lz_context *context, const char *code, const char *outline,
                       const char *name, size_t count, const lz_operand *arguments,
                       lz_array *results)
{
    call c;
    call_begin(&c, site, name, context);
    bool is_new = !definition_find(&c, code);
    const definition *defined = definition_intern(&c, code, outline);
    const user_function *function = NULL;
    for (size_t i = 0; defined && i < defined->functions.count; i++)
        if (strcmp(defined->functions.items[i].name, name) == 0)
            function = &defined->functions.items[i];
    if (!function)
        call_fail(&c, LZ_ERROR_PROGRAM, "the definition has no such function");
    size_t result_count = function ? (size_t)function->result_count : 1;
    function_apply(&c, function, count, arguments, result_count, results);
    /* So that the program which was recorded finds it, where the recording has warmed the cache. */
    if (function && is_new)
        lz_blob_save_at(site, context, LZ_BLOB_PORTABLE, OUTLINE_BLOB, code, strlen(code), outline,
                        strlen(outline) + 1);
    return result_count;
}
