#include "jit/ir/function.h"

#include "jit/base/numbers.h"
#include "jit/ir/fixed.h"
#include "jit/ir/routine.h"
#include "jit/ir/table.h"
#include "jit/ir/tiled.h"

#include <string.h>
#include <xxhash.h>

size_t ir_payload_bytes(const ir_instruction *in)
{
    if (ir_kind_carries(in->kind, PAYLOAD_LAUNCH))
        return in->as.launch->size;
    if (ir_kind_carries(in->kind, PAYLOAD_TABLE))
        return in->as.table->size;
    if (ir_kind_carries(in->kind, PAYLOAD_KERNEL))
        return sizeof *in->as.kernel;
    if (ir_kind_carries(in->kind, PAYLOAD_TILING))
        return sizeof *in->as.tiling;
    return ir_kind_carries(in->kind, PAYLOAD_MAP) ? sizeof *in->as.map : 0;
}

static uint64_t signature_of(const ir_instruction *in)
{
    return (uint64_t)in->kind | (uint64_t)in->dtype << 8 | (uint64_t)in->op << 16 |
           (uint64_t)in->axes << 24 | (uint64_t)in->component << 32 |
           (uint64_t)in->operand_count << 40 | (uint64_t)in->in_place << 48 |
           (uint64_t)in->serial << 56;
}

uint64_t ir_hash(const ir_instruction *in, uint64_t operands)
{
    uint64_t hash = hash_step(operands, signature_of(in));
    for (int axis = 0; axis < in->shape.rank; axis++)
        hash = hash_step(hash, (uint64_t)in->shape.extents[axis]);
    size_t bytes = ir_payload_bytes(in);
    return bytes > 0 ? XXH3_64bits_withSeed(in->as.map, bytes, hash)
                     : hash_step(hash, (uint64_t)in->as.number);
}

bool ir_equal(const ir_instruction *a, const ir_instruction *b)
{
    size_t bytes = ir_payload_bytes(a);
    bool equal = signature_of(a) == signature_of(b) && shape_equal(&a->shape, &b->shape) &&
                 bytes == ir_payload_bytes(b);
    for (int i = 0; equal && i < a->operand_count; i++)
        equal = a->operands[i] == b->operands[i];
    return equal &&
           (bytes > 0 ? memcmp(a->as.map, b->as.map, bytes) == 0 : a->as.number == b->as.number);
}

const ir_function *ir_retain(const ir_function *f)
{
    if (f)
        ((ir_function *)f)->references++;
    return f;
}

void ir_release(const ir_function *f)
{
    ir_function *own = (ir_function *)f;
    if (!own || --own->references > 0)
        return;
    for (size_t i = 0; i < own->blocks.count; i++)
        free(own->blocks.items[i]);
    list_free(&own->blocks);
    list_free(&own->instructions);
    list_free(&own->results);
    free(own);
}
