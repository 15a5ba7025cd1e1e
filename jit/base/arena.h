/* Memory that is freed all at once, or back to a mark. Zero is empty. */
#ifndef JIT_BASE_ARENA_H
#define JIT_BASE_ARENA_H

#include "jit/base/list.h"

typedef struct arena {
    LIST(void *) blocks;
    char *spare;
    size_t spare_bytes;
} arena;

/* NULL if memory runs out. */
void *arena_allocate(arena *self, size_t count, size_t size);

/* Frees what has been allocated since `mark` was copied from it. */
void arena_rewind(arena *self, const arena *mark);

void arena_free(arena *self);

#endif
