/* What an IR_TABLE carries: a source for each of its elements. */
#ifndef JIT_IR_TABLE_H
#define JIT_IR_TABLE_H

#include <stddef.h>
#include <stdint.h>

/* Its `op`. */
typedef enum table_contents {
    TABLE_OF_SCALARS, /* the values of those sources */
    TABLE_OF_SOURCES  /* their own numbers, as int32 */
} table_contents;

typedef struct scalar_table {
    size_t size; /* in bytes, with the sources */
    uint32_t sources[];
} scalar_table;

static inline size_t scalar_table_bytes(size_t count)
{
    return sizeof(scalar_table) + (count + count % 2) * sizeof(uint32_t);
}

#endif
