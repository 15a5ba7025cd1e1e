/* lazuli/builtins.h. A call from a binding is a run of the empty program, with one step. */
#include "lazuli/builtins.h"

#include "jit/graph/graph.h"
#include "jit/graph/masked.h"
#include "jit/lang/registered.h"
#include "jit/ops/elementwise.h"
#include "jit/user/names.h"

#include <string.h>

/* ---- Listing ---- */

typedef struct tour {
    lz_builtin_visitor *visitor;
    void *data;
} tour;

static void function_visit(const tour *t, span name, lz_builtin about, const char *signature)
{
    if (name.length > LZ_MAX_BUILTIN_NAME)
        return;
    memcpy(about.name, name.bytes, name.length);
    t->visitor(&about, signature ? strchr(signature, '(') : NULL, t->data);
}

static void name_visit(void *state, span name)
{
    value meaning = builtin_named(name);
    if (meaning.kind == VALUE_OPERATION) {
        lz_builtin about = {.arity = op_table[meaning.op].arity, .operation_ = (int)meaning.op};
        about.is_function = true;
        function_visit(state, name, about, NULL);
    } else if (meaning.kind == VALUE_FUNCTION) {
        const builtin *row = meaning.function;
        lz_builtin about = {.is_function = true, .updates = row->use == USE_UPDATE, .row_ = row};
        function_visit(state, name, about, row->signature);
    }
}

static void method_visit(void *state, span name)
{
    const builtin *row = builtin_method(name);
    lz_builtin about = {.is_property = row->use == USE_PROPERTY, .row_ = row};
    about.is_method = !about.is_property;
    about.updates = row->use == USE_UPDATE;
    function_visit(state, name, about, row->signature);
}

void lz_visit_builtins(lz_context *context, lz_builtin_visitor *visitor, void *data)
{
    if (!visitor)
        return;
    tour t = {visitor, data};
    builtin_each_name(name_visit, &t);
    builtin_each_method(method_visit, &t);
    graph *g = context ? graph_lock(token_of(context)) : NULL;
    for (const table_link *link = g && g->routines ? g->routines->names.newest : NULL; link;
         link = link->older) {
        const registered_name *added = (const registered_name *)link;
        if (added->function)
            function_visit(&t, (span){link->key, link->key_size},
                           (lz_builtin){.is_function = true, .is_added = true}, added->signature);
    }
    if (g)
        graph_unlock(g);
}

/* ---- Arguments ---- */

static value value_import(machine *m, const lz_value *given, int depth);

static value sequence_import(machine *m, value_kind kind, const lz_value *given, int depth)
{
    size_t count = given->as.sequence.count;
    if (depth >= LZ_MAX_VALUE_DEPTH)
        return machine_fail(m, LZ_ERROR_LIMIT, "tuples and lists nest at most %d deep", depth);
    if ((count > 0 && !given->as.sequence.items) || (kind == VALUE_SLICE && count != 3))
        return machine_fail(m, LZ_ERROR_ARGUMENT, "a tuple, a list or a slice lacks its items");
    value *items = machine_allocate(m, count, sizeof *items);
    for (size_t i = 0; i < count && machine_is_fine(m); i++)
        items[i] = value_import(m, &given->as.sequence.items[i], depth + 1);
    return (value){kind, .object = kind == VALUE_LIST ? ++m->objects : 0, .items = items,
                   .count = count};
}

static value value_import(machine *m, const lz_value *given, int depth)
{
    switch (given->kind) {
    case LZ_VALUE_NONE:
        return (value){.kind = VALUE_NONE};
    case LZ_VALUE_ELLIPSIS:
        return (value){.kind = VALUE_ELLIPSIS};
    case LZ_VALUE_OPERAND:
        /* Being new, an array may stand for `out`. The caller stores the result. */
        if (given->as.operand.kind == LZ_OPERAND_ARRAY)
            return machine_new_array(m, given->as.operand.as.array);
        if ((unsigned)given->as.operand.kind <= LZ_OPERAND_COMPLEX)
            return value_of_operand(given->as.operand);
        break;
    case LZ_VALUE_STRING:
        if (given->as.string)
            return (value){VALUE_STRING, .string = span_of(given->as.string)};
        break;
    case LZ_VALUE_DTYPE:
        if (dtype_is_valid(given->as.dtype))
            return (value){VALUE_DTYPE, .dtype = given->as.dtype};
        break;
    case LZ_VALUE_TUPLE:
        return sequence_import(m, VALUE_TUPLE, given, depth);
    case LZ_VALUE_LIST:
        return sequence_import(m, VALUE_LIST, given, depth);
    case LZ_VALUE_SLICE:
        return sequence_import(m, VALUE_SLICE, given, depth);
    }
    return machine_fail(m, LZ_ERROR_ARGUMENT, "an argument is not a valid lz_value");
}

static value function_import(machine *m, const lz_builtin *function)
{
    if (function->row_)
        return (value){VALUE_FUNCTION, .function = function->row_};
    if (function->arity > 0)
        return (value){VALUE_OPERATION, .op = (op_id)function->operation_};
    value added = machine_resolve(m, span_of(function->name), NO_VALUE);
    return added.kind == VALUE_FUNCTION
               ? added
               : machine_fail(m, LZ_ERROR_PROGRAM, "the context has no function named '%s'",
                              function->name);
}

static value machine_invoke(machine *m, const lz_builtin *function, size_t count,
                            const lz_value *arguments)
{
    value callee = function_import(m, function);
    value *stack = machine_allocate(m, count, 2 * sizeof *stack);
    size_t height = 0;
    for (size_t i = 0; i < count && machine_is_fine(m); i++) {
        if (arguments[i].keyword)
            stack[height++] = (value){VALUE_KEYWORD, .string = span_of(arguments[i].keyword)};
        else if (height > i)
            machine_fail(m, LZ_ERROR_ARGUMENT, "an argument without a keyword follows one with");
        stack[height++] = value_import(m, &arguments[i], 0);
    }
    if (!machine_is_fine(m))
        return NO_VALUE;
    if (function->is_method && count > 0 && !arguments[0].keyword) {
        callee.receiver = stack++;
        height--;
    }
    return machine_call(m, &callee, height, stack, function->updates);
}

/* ---- Results: one block, with the values and then the characters ---- */

typedef struct result_block {
    lz_scope scope;
    size_t value_count, character_count;
    lz_value *values;
    char *characters;
} result_block;

static void result_measure(result_block *block, const value *result)
{
    block->value_count++;
    if (result->kind == VALUE_STRING)
        block->character_count += result->string.length + 1;
    for (size_t i = 0; value_is_sequence(result) && i < result->count; i++)
        result_measure(block, &result->items[i]);
}

static void result_export(machine *m, result_block *block, const value *result, lz_value *out)
{
    *out = (lz_value){.kind = LZ_VALUE_NONE};
    if (result->kind == VALUE_ARRAY) {
        lz_array outer = lz_escape_at(m->report.site, block->scope, result->operand.as.array);
        machine_check(m, lz_status_of(outer));
        *out = (lz_value){LZ_VALUE_OPERAND, .as.operand = lz_operand_array(outer)};
    } else if (result->kind == VALUE_NUMBER) {
        *out = (lz_value){LZ_VALUE_OPERAND, .as.operand = result->operand};
    } else if (result->kind == VALUE_DTYPE || result->kind == VALUE_PLAIN_TYPE) {
        *out = (lz_value){LZ_VALUE_DTYPE, .as.dtype = result->dtype};
    } else if (result->kind == VALUE_STRING) {
        *out = (lz_value){LZ_VALUE_STRING, .as.string = block->characters};
        memcpy(block->characters, result->string.bytes, result->string.length);
        block->characters += result->string.length;
        *block->characters++ = '\0';
    } else if (value_is_sequence(result)) {
        *out = (lz_value){result->kind == VALUE_LIST ? LZ_VALUE_LIST : LZ_VALUE_TUPLE,
                          .as.sequence = {block->values, result->count}};
        block->values += result->count;
        for (size_t i = 0; i < result->count; i++)
            result_export(m, block, &result->items[i], &out->as.sequence.items[i]);
    } else if (result->kind != VALUE_NONE) {
        machine_fail(m, LZ_ERROR_PROGRAM, "the result is %s, which only a program can hold",
                     value_describe(result));
    }
}

static lz_value *result_make(machine *m, lz_scope scope, const value *result)
{
    result_block block = {.scope = scope};
    result_measure(&block, result);
    lz_value *root = malloc(block.value_count * sizeof *root + block.character_count);
    if (!root) {
        report_memory(&m->report);
        return NULL;
    }
    block.values = root + 1;
    block.characters = (char *)(root + block.value_count);
    result_export(m, &block, result, root);
    return root;
}

void lz_value_free(lz_value *result)
{
    free(result);
}

/* ---- Calls ---- */

static const lz_program no_program;

lz_value *lz_invoke_at(lz_site site, lz_context *context, const lz_builtin *function, size_t count,
                       const lz_value *arguments)
{
    if (!function || (count > 0 && !arguments)) {
        error_report(error_at(LZ_ERROR_ARGUMENT, site, "invoke",
                              "the function or the list of arguments is NULL"));
        return NULL;
    }
    lz_scope scope = lz_enter_at(site, context);
    if (scope.serial_ == 0)
        return NULL;
    machine m;
    machine_start(&m, site, context, &no_program);
    value result = machine_invoke(&m, function, count, arguments);
    lz_value *made = machine_is_fine(&m) ? result_make(&m, scope, &result) : NULL;
    machine_check(&m, lz_leave_at(site, scope));
    machine_finish(&m);
    if (machine_is_fine(&m))
        return made;
    free(made);
    error_report(m.report.failure);
    return NULL;
}

lz_array lz_operate_at(lz_site site, const lz_builtin *function, const lz_operand *operands)
{
    if (!function || function->arity == 0 || !operands)
        return lz_failure_at(site, NULL, "operate", LZ_ERROR_ARGUMENT,
                             "it takes an elementwise function and its operands");
    return elementwise_apply(site, (op_id)function->operation_, operands);
}

static bool arrays_are_alike(lz_array a, lz_array b)
{
    call c;
    const node *first = call_begin_on_masked(&c, NULL, "augment", a);
    const node *second = call_node_or_masked(&c, b);
    bool alike = second && !node_is_masked(first) && !node_is_masked(second) &&
                 first->dtype == second->dtype && shape_equal(&first->shape, &second->shape);
    call_finish_status(&c);
    return alike;
}

lz_array lz_augment_at(lz_site site, const lz_builtin *function, lz_array a, lz_operand b)
{
    if (!function || function->arity != 2)
        return lz_failure_at(site, NULL, "augment", LZ_ERROR_ARGUMENT,
                             "it takes an elementwise function of two operands");
    lz_array plain = lz_operate_at(site, function, (lz_operand[]){lz_operand_array(a), b});
    if (arrays_are_alike(a, plain) || lz_status_of(plain) != LZ_OK)
        return plain;
    machine m;
    machine_start(&m, site, lz_context_of(a), &no_program);
    value target = value_of_operand(lz_operand_array(a));
    value fitted = machine_fit(&m, &target, value_of_operand(lz_operand_array(plain)));
    machine_finish(&m);
    if (!machine_is_fine(&m) || fitted.operand.as.array.slot_ != plain.slot_)
        lz_drop_only_at(site, plain);
    if (machine_is_fine(&m))
        return fitted.operand.as.array;
    call c;
    call_begin(&c, site, "augment", m.context);
    return call_finish(&c, call_fail_with(&c, m.report.failure));
}
