/* Growing arrays of any element type. Zero is the empty list. */
#ifndef JIT_BASE_LIST_H
#define JIT_BASE_LIST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define LIST(type)              \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

/* Makes room for `needed` items at *items_address. On failure the list is as it was. */
bool list_grow(void *items_address, size_t *capacity, size_t needed, size_t item_size);

/* These return false when memory runs out. */
#define list_reserve(list, needed)   \
    ((needed) <= (list)->capacity || \
     list_grow(&(list)->items, &(list)->capacity, needed, sizeof(__typeof__(*(list)->items))))
#define list_push(list, ...)                  \
    (list_reserve(list, (list)->count + 1) && \
     ((list)->items[(list)->count++] = (__VA_ARGS__), true))

#define list_last(list) ((list)->items[(list)->count - 1])
#define list_free(list) \
    (free((list)->items), (list)->items = NULL, (list)->count = (list)->capacity = 0)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
