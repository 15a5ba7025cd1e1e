#include "jit/base/arena.h"

#include <stdint.h>

enum {
    BLOCK_BYTES = 16384
};

void *arena_allocate(arena *self, size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        return NULL;
    bytes += -bytes % _Alignof(max_align_t);
    if (bytes > self->spare_bytes || !self->spare) {
        size_t room = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
        void *block = malloc(room);
        if (!block || !list_push(&self->blocks, block)) {
            free(block);
            return NULL;
        }
        self->spare = block;
        self->spare_bytes = room;
    }
    self->spare += bytes;
    self->spare_bytes -= bytes;
    return self->spare - bytes;
}

void arena_rewind(arena *self, const arena *mark)
{
    while (self->blocks.count > mark->blocks.count)
        free(self->blocks.items[--self->blocks.count]);
    self->spare = mark->spare;
    self->spare_bytes = mark->spare_bytes;
}

void arena_free(arena *self)
{
    arena_rewind(self, &(arena){0});
    list_free(&self->blocks);
}
