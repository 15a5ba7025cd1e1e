/* The way from a launch to the nodes of its outputs. */
#ifndef JIT_GRAPH_OUTPUTS_H
#define JIT_GRAPH_OUTPUTS_H

#include "jit/graph/node.h"
#include "jit/ir/routine.h"

/* The IR_OUTPUT for each output, or NULL once that is released or evaluated. They are not held,
 * since they hold the launch. They follow its bytes. */
static inline node **launch_nodes(user_launch *launch)
{
    return (node **)((char *)launch + launch->size);
}

#endif
