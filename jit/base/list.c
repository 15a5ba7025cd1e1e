#include "jit/base/list.h"

#include <stdint.h>
#include <string.h>

bool list_grow(void *items_address, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed <= *capacity)
        return true;
    if (needed > SIZE_MAX / 2 / item_size)
        return false;
    size_t larger = *capacity > 0 ? 2 * *capacity : 8;
    if (larger < needed)
        larger = needed;
    void *items = NULL;
    memcpy(&items, items_address, sizeof items);
    items = realloc(items, larger * item_size);
    if (!items)
        return false;
    memcpy(items_address, &items, sizeof items);
    *capacity = larger;
    return true;
}
