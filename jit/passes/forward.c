/* Drops a write that the next one replaces, as in `a[i] -= s; a[i] /= d`. What read that place in
 * between gets the value itself, and what read elsewhere gets the array as it was. */
#include "jit/ir/map.h"
#include "jit/passes/passes.h"

#include <string.h>

/* To write in place, the runtime looks past the dropped writes, but only so far. If their values
 * are very long it copies the array instead, and each write that is dropped pays for some of that.
 */
enum {
    LONGEST_RUN = 2,
    COPIED_BYTES_EACH = 64 << 10,
    LEAST_DROPPED = 8
};

/* Of an update. */
typedef struct write_uses {
    uint32_t rereads, rewrites;
    bool is_needed;              /* by any other use */
    uint8_t run;                 /* of dropped writes that ends with it; 0 if it stays */
    const ir_instruction *value; /* in the new function */
} write_uses;

typedef struct forwarder {
    const ir_function *f;
    write_uses *uses; /* by position */
} forwarder;

static const lz_shape *region_shape(const ir_instruction *in)
{
    return in->kind == IR_UPDATE ? &in->operands[1]->shape : &in->shape;
}

static bool regions_match(const ir_instruction *a, const ir_instruction *b)
{
    return shape_equal(region_shape(a), region_shape(b)) &&
           memcmp(a->as.map, b->as.map, sizeof(index_map)) == 0;
}

static bool view_misses(const ir_instruction *read, const ir_instruction *write)
{
    for (int axis = 0; axis < write->shape.rank; axis++) {
        place_range a = map_span(read->as.map, region_shape(read), axis);
        place_range b = map_span(write->as.map, region_shape(write), axis);
        if (read->as.map->boundary[axis] == BOUNDARY_NONE && (a.high < b.low || b.high < a.low))
            return true;
    }
    return false;
}

static void use_note(write_uses *uses, const ir_instruction *user, int operand)
{
    const ir_instruction *write = user->operands[operand];
    if (user->kind == IR_UPDATE && operand == 0 && regions_match(user, write))
        uses->rewrites++;
    else if (user->kind == IR_VIEW && regions_match(user, write))
        uses->rereads++;
    else
        uses->is_needed |= user->kind != IR_VIEW || !view_misses(user, write);
}

static bool write_is_replaced(const write_uses *uses, const ir_instruction *in)
{
    return in->kind == IR_UPDATE && uses->rereads > 0 && uses->rewrites == 1 && !uses->is_needed &&
           !(in->is_result || in->is_kept || in->in_place);
}

/* Returns whether to drop them pays. */
static bool writes_choose(const forwarder *s)
{
    uint64_t dropped = 0, largest = 0;
    for (size_t position = 0; position < s->f->instructions.count; position++) {
        const ir_instruction *in = ir_at(s->f, position);
        if (!write_is_replaced(&s->uses[position], in) ||
            s->uses[in->operands[0]->position].run == LONGEST_RUN)
            continue;
        s->uses[position].run = (uint8_t)(s->uses[in->operands[0]->position].run + 1);
        dropped++;
        if (shape_bytes(&in->shape, in->dtype) > largest)
            largest = shape_bytes(&in->shape, in->dtype);
    }
    return dropped >= LEAST_DROPPED && dropped * COPIED_BYTES_EACH >= largest;
}

static const ir_instruction *value_forward(ir_builder *b, const ir_instruction *in, void *state)
{
    (void)b;
    const forwarder *s = state;
    const ir_instruction *old = ir_at(s->f, in->position);
    if (s->uses[old->position].run > 0) {
        s->uses[old->position].value = in->operands[1];
        return in->operands[0];
    }
    bool rereads = in->kind == IR_VIEW && s->uses[old->operands[0]->position].run > 0 &&
                   regions_match(old, old->operands[0]);
    return rereads ? s->uses[old->operands[0]->position].value : in;
}

const ir_function *forward_pass(const ir_function *f, const ir_target *target, error **failure)
{
    (void)target;
    if (!ir_has(f, IR_UPDATE))
        return ir_retain(f);
    forwarder s = {f, calloc(f->instructions.count, sizeof(write_uses))};
    if (!s.uses) {
        *failure = error_out_of_memory();
        return NULL;
    }
    for (size_t position = 0; position < f->instructions.count; position++) {
        const ir_instruction *in = ir_at(f, position);
        for (int i = 0; i < in->operand_count; i++)
            if (in->operands[i]->kind == IR_UPDATE)
                use_note(&s.uses[in->operands[i]->position], in, i);
    }
    const ir_function *made =
        writes_choose(&s) ? ir_rewrite(f, value_forward, &s, failure) : ir_retain(f);
    free(s.uses);
    return made;
}
