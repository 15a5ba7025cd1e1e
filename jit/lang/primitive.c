#include "jit/lang/primitive.h"

#include "jit/lang/convert.h"

bool primitive_begin(call *c, machine *m, const char *name, int count, const value *arrays,
                     node **nodes)
{
    lz_array handles[NODE_MAX_OPERANDS];
    for (int i = 0; i < count; i++)
        handles[i] = as_array(m, &arrays[i], "an operand");
    call_begin(c, machine_site(m), name, m->context);
    if (!machine_is_fine(m))
        call_fail_with(c, error_retain(m->report.failure));
    for (int i = 0; i < count; i++)
        nodes[i] = call_node(c, handles[i]);
    return !c->failure;
}

value primitive_finish(call *c, machine *m, node *result)
{
    return machine_array(m, call_finish(c, result));
}
