#include "jit/gradients/node_map.h"

#include "jit/base/numbers.h"

typedef struct node_map_slot {
    const node *key;
    size_t number;
} node_map_slot;

static node_map_slot *slot_find(const node_map *map, const node *key)
{
    size_t at = (size_t)hash_step(0, (uintptr_t)key) & (map->capacity - 1);
    while (map->slots[at].key && map->slots[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

size_t node_map_find(const node_map *map, const node *key)
{
    const node_map_slot *slot = map->slots ? slot_find(map, key) : NULL;
    return slot && slot->key ? slot->number : NODE_MAP_NONE;
}

void node_map_free(node_map *map)
{
    free(map->slots);
}

bool node_map_add(call *c, node_map *map, const node *key, size_t number)
{
    if (2 * map->count >= map->capacity) {
        size_t capacity = map->capacity > 0 ? 4 * map->capacity : 64;
        node_map larger = {calloc(capacity, sizeof(node_map_slot)), map->count, capacity};
        if (!larger.slots)
            return call_fail_with(c, error_out_of_memory());
        for (size_t i = 0; i < map->capacity; i++)
            if (map->slots[i].key)
                *slot_find(&larger, map->slots[i].key) = map->slots[i];
        free(map->slots);
        *map = larger;
    }
    *slot_find(map, key) = (node_map_slot){key, number};
    map->count++;
    return !c->failure;
}

bool node_list_add(call *c, node_list *list, node *n)
{
    if (!list_push(list, n))
        call_fail_with(c, error_out_of_memory());
    return !c->failure;
}

void node_list_add_operands(call *c, node_list *list, const node *form)
{
    for (int i = 0; i < form->operand_count; i++) {
        if (form->operands[i]->kind == NODE_LIST) {
            form = form->operands[i];
            i = -1;
        } else {
            node_list_add(c, list, form->operands[i]);
        }
    }
}
