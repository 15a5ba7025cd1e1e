/* What an IR_TABLE carries: for each of its elements, the source of the scalar that it is. */
#ifndef JIT_IR_TABLE_H
#define JIT_IR_TABLE_H

#include <stddef.h>
#include <stdint.h>

typedef struct scalar_table {
    size_t size; /* in bytes, with the sources */
    uint32_t sources[];
} scalar_table;

static inline size_t scalar_table_bytes(size_t count)
{
    return sizeof(scalar_table) + (count + count % 2) * sizeof(uint32_t);
}

#endif
