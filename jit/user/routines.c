#include "jit/user/routines.h"

#include "jit/ops/elementwise.h"

#include <string.h>

enum {
    LARGEST_STRUCT = 4096
};

routines *routines_of(call *c)
{
    if (c->failure)
        return NULL;
    if (!c->graph->routines && !(c->graph->routines = calloc(1, sizeof(routines))))
        call_fail_with(c, error_out_of_memory());
    return c->graph->routines;
}

void definition_free(definition *defined)
{
    if (!defined)
        return;
    for (size_t i = 0; i < defined->strings.count; i++)
        free(defined->strings.items[i]);
    list_free(&defined->strings);
    hash_set_free(&defined->words);
    list_free(&defined->functions);
    free(defined);
}

static void *table_take_oldest(table *things)
{
    table_link *oldest = things->oldest;
    if (oldest)
        table_remove(things, oldest);
    return oldest;
}

void routines_free(routines *all)
{
    if (!all)
        return;
    while (all->foreigns.oldest) {
        registered_foreign *known = table_take_oldest(&all->foreigns);
        if (known->foreign.release)
            known->foreign.release(known->foreign.data);
        free(known);
    }
    while (all->definitions.oldest)
        definition_free(table_take_oldest(&all->definitions));
    while (all->kernels.oldest)
        free(table_take_oldest(&all->kernels));
    while (all->names.oldest)
        free(table_take_oldest(&all->names));
    text_free(&all->key);
    free(all);
}

bool call_take_struct(call *c, void *own, size_t own_size, const void *given, const char *start)
{
    size_t size = 0;
    if (given)
        memcpy(&size, given, sizeof size);
    if (size < sizeof size || size > LARGEST_STRUCT)
        return call_fail(c, LZ_ERROR_ARGUMENT, "the struct is NULL, or was not started from %s",
                         start);
    memcpy(own, given, size < own_size ? size : own_size);
    for (size_t i = own_size; i < size; i++)
        if (((const unsigned char *)given)[i] != 0)
            return call_fail(c, LZ_ERROR_UNSUPPORTED, "a field is set that Lazuli %s does not have",
                             lz_version());
    return !c->failure;
}

node *node_of_argument(call *c, lz_operand operand, lz_dtype dtype, const char *parameter,
                       size_t parameter_length, const char *owner)
{
    node *array = operand.kind == LZ_OPERAND_ARRAY ? call_node(c, operand.as.array) : NULL;
    if (c->failure)
        return NULL;
    if ((unsigned)operand.kind > LZ_OPERAND_COMPLEX)
        return call_fail(c, LZ_ERROR_ARGUMENT, "an argument is neither an array nor a number");
    lz_dtype given = array ? array->dtype : number_default_dtype(operand);
    if (!dtype_takes_kind(dtype, given))
        return call_fail(c, LZ_ERROR_TYPE,
                         "the parameter '%.*s' of '%s' is %s, and cannot take %s; cast it first",
                         (int)parameter_length, parameter, owner, lz_dtype_name(dtype),
                         lz_dtype_name(given));
    return node_of_operand(c, operand, dtype);
}

lz_status call_finish_several(call *c, size_t count, node *const *nodes, lz_array *results)
{
    for (size_t i = 0; results && i < count; i++)
        results[i] = call_handle(c, c->failure ? NULL : nodes[i]);
    /* Memory may have run out after the first handles were made. */
    for (size_t i = 0; results && c->failure && count > 1 && i < count; i++)
        results[i] = call_handle(c, NULL);
    return call_finish_status(c);
}

lz_array lz_failure_at(lz_site site, lz_context *context, const char *operation, lz_status status,
                       const char *message)
{
    call c = {.site = site, .name = operation ? operation : "failure"};
    if (context)
        call_begin(&c, site, c.name, context);
    call_fail(&c, status_as_failure(status), "%s", message ? message : "it failed");
    return call_finish(&c, NULL);
}
