/* The leaves of a value: itself, or those of its items, in order. A tuple can hold another many
 * times over, so these fail on one that is too deep or too large. */
#ifndef JIT_LANG_LEAVES_H
#define JIT_LANG_LEAVES_H

#include "jit/lang/machine.h"

/* The leaves stay where they are until that memory is freed. */
typedef LIST(value *) leaf_list;

/* Copies a value and all its items to `copy`, and appends the copy's leaves to the list. */
void value_copy(machine *m, arena *memory, const value *original, value *copy, leaf_list *leaves);

/* Whether it, or anything in it, is that object or a view of it. */
bool value_holds(machine *m, const value *v, uint64_t object);

/* Whether they are the same tuples and lists, but for their leaves. Both must have passed
 * value_copy. */
bool values_nest_alike(const value *a, const value *b);

/* Room for a list that may be lengthened, with `count` items to be filled in. NULL on failure. */
value *list_allocate(machine *m, arena *memory, size_t count);

static inline list_room *room_of(const value *list)
{
    return (list_room *)list->items - 1;
}

#endif
