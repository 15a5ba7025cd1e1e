/* Lists of nodes, and numbers by node. Neither holds its nodes. */
#ifndef JIT_GRADIENTS_NODE_MAP_H
#define JIT_GRADIENTS_NODE_MAP_H

#include "jit/base/list.h"
#include "jit/graph/call.h"

typedef LIST(node *) node_list;

/* Zero is empty. */
typedef struct node_map {
    struct node_map_slot *slots;
    size_t count, capacity;
} node_map;

#define NODE_MAP_NONE SIZE_MAX

size_t node_map_find(const node_map *map, const node *key);
void node_map_free(node_map *map);

/* These fail the call when memory runs out, and return whether it is sound. The key must be new. */
bool node_map_add(call *c, node_map *map, const node *key, size_t number);
bool node_list_add(call *c, node_list *list, node *n);

/* All the operands of a form, with those of a NODE_LIST in its place. */
void node_list_add_operands(call *c, node_list *list, const node *form);

#endif
