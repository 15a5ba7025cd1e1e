/* Foreign calls as nodes. runtime/evaluation/foreign.c runs them. */
#include "jit/user/launch.h"

#include <string.h>

static const lz_foreign *foreign_find(const graph *g, const char *name)
{
    const table_link *found =
        g && g->routines && name ? table_find(&g->routines->foreigns, name, strlen(name)) : NULL;
    return found ? &((const registered_foreign *)found)->foreign : NULL;
}

static bool foreign_add(call *c, const lz_foreign *foreign)
{
    if (!foreign->name || !*foreign->name || !foreign->run)
        return call_fail(c, LZ_ERROR_ARGUMENT, "a foreign call needs a name and a callback to run");
    routines *all = routines_of(c);
    if (!all || foreign_find(c->graph, foreign->name))
        return false;
    size_t length = strlen(foreign->name);
    registered_foreign *added = calloc(1, sizeof *added + length + 1);
    if (!added)
        return call_fail_with(c, error_out_of_memory());
    added->foreign = *foreign;
    added->foreign.name = memcpy(added + 1, foreign->name, length);
    table_add(&all->foreigns, &added->link, added->foreign.name, length);
    return true;
}

lz_status lz_register_foreign_at(lz_site site, lz_context *context, const lz_foreign *foreign)
{
    call c;
    lz_foreign own = LZ_FOREIGN_INIT;
    call_begin(&c, site, "register_foreign", context);
    bool taken =
        call_take_struct(&c, &own, sizeof own, foreign, "LZ_FOREIGN_INIT") && foreign_add(&c, &own);
    lz_status status = call_finish_status(&c);
    if (!taken && own.release)
        own.release(own.data);
    return status;
}

bool lz_has_foreign(lz_context *context, const char *name)
{
    graph *g = graph_lock(token_of(context));
    bool found = foreign_find(g, name) != NULL;
    if (g)
        graph_unlock(g);
    return found;
}

void *lz_foreign_data(lz_context *context, const char *name)
{
    graph *g = graph_lock(token_of(context));
    const lz_foreign *found = foreign_find(g, name);
    void *data = found ? found->data : NULL;
    if (g)
        graph_unlock(g);
    return data;
}

uint64_t foreigns_trim(const graph *g, uint64_t bytes)
{
    uint64_t kept = 0;
    for (const table_link *link = g->routines ? g->routines->foreigns.oldest : NULL; link;
         link = link->newer) {
        const lz_foreign *each = &((const registered_foreign *)link)->foreign;
        kept += each->trim ? each->trim(each->data, kept < bytes ? bytes - kept : 0) : 0;
    }
    return kept;
}

lz_status lz_call_foreign_at(lz_site site, lz_context *context, const char *name,
                             const void *parameters, size_t parameter_bytes, size_t input_count,
                             const lz_array *inputs, size_t output_count, const lz_output *outputs,
                             lz_array *results)
{
    call c;
    launch_cluster d;
    call_begin(&c, site, "call_foreign", context);
    d.foreign = foreign_find(c.graph, name);
    if (!d.foreign)
        call_fail(&c, LZ_ERROR_ARGUMENT, "no foreign call named '%s' is registered",
                  name ? name : "");
    else
        c.name = d.foreign->name;
    if (parameter_bytes > 0 && !parameters)
        call_fail(&c, LZ_ERROR_ARGUMENT, "the parameters are NULL");
    if (launch_start(&c, &d, input_count, inputs, output_count, outputs, parameter_bytes)) {
        d.launch->flags = d.foreign ? d.foreign->flags : 0;
        if (parameters)
            memcpy((void *)launch_parameters(d.launch), parameters, parameter_bytes);
        for (size_t i = 0; i < input_count; i++) {
            const node *input = d.operands[d.operand_count++] = call_node(&c, inputs[i]);
            if (input)
                launch_array_set(&d.launch->outputs[output_count + i], input->dtype, &input->shape);
        }
    }
    return launch_finish(&c, &d, output_count, outputs, results);
}
