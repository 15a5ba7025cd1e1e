#include "jit/user/names.h"

#include <string.h>

const registered_name *names_find(const graph *g, const char *name, size_t length)
{
    if (!g || !g->routines)
        return NULL;
    return (const registered_name *)table_find(&g->routines->names, name, length);
}

static registered_name *name_put(call *c, const char *signature, size_t length, size_t name_length)
{
    routines *all = routines_of(c);
    registered_name *added = all ? calloc(1, sizeof *added + length + 1) : NULL;
    if (!added) {
        call_fail_with(c, error_out_of_memory());
        return NULL;
    }
    table_link *earlier = table_find(&all->names, signature, name_length);
    if (earlier)
        table_remove(&all->names, earlier);
    free(earlier);
    table_add(&all->names, &added->link, signature, name_length);
    added->link.key = memcpy(added->signature, signature, length);
    return added;
}

bool names_add(call *c, const char *signature, lz_function *function, void *data,
               const user_function *defined)
{
    size_t name_length = strcspn(signature, "(");
    for (size_t length = 0; length < name_length; length++)
        if (signature[length] == '.' && !names_find(c->graph, signature, length))
            name_put(c, signature, length, length);
    registered_name *added = name_put(c, signature, strlen(signature), name_length);
    if (added) {
        added->function = function;
        added->data = data;
        added->defined = defined;
    }
    return added != NULL;
}

bool lz_has_function(lz_context *context, const char *name)
{
    graph *g = graph_lock(token_of(context));
    const registered_name *known = name ? names_find(g, name, strlen(name)) : NULL;
    bool found = known && known->function;
    if (g)
        graph_unlock(g);
    return found;
}
