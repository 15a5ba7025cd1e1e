#include "jit/ir/builder.h"

#include "jit/base/numbers.h"
#include "jit/ir/rules.h"

#include <string.h>

enum {
    USUAL_BYTES = sizeof(ir_instruction) + 2 * sizeof(void *) /* with two operands */
};

void *ir_fail(ir_builder *b, error *failure)
{
    if (b->failure)
        error_release(failure);
    else
        b->failure = failure;
    return NULL;
}

/* Instructions point at each other, so blocks never move. */
static bool block_add(ir_function *f, size_t bytes)
{
    void *block = malloc(bytes);
    if (!block || !list_push(&f->blocks, block)) {
        free(block);
        return false;
    }
    f->next = block;
    f->room = bytes;
    f->bytes += bytes;
    return true;
}

static void *function_allocate(ir_function *f, size_t bytes)
{
    if (bytes > f->room && !block_add(f, 4 * bytes + f->bytes / 4))
        return NULL;
    f->room -= bytes;
    f->next += bytes;
    return f->next - bytes;
}

ir_builder ir_begin(size_t expected)
{
    ir_builder b = {.made = calloc(1, sizeof *b.made)};
    if (b.made)
        b.made->references = 1;
    if (!b.made || !list_reserve(&b.made->instructions, expected) ||
        !block_add(b.made, (expected + 1) * USUAL_BYTES))
        b.failure = error_out_of_memory();
    return b;
}

const ir_instruction *ir_append(ir_builder *b, const ir_instruction *model)
{
    if (b->failure)
        return NULL;
    ir_function *f = b->made;
    size_t listed = model->operand_count * sizeof(void *), carried = ir_payload_bytes(model);
    ir_instruction *in = function_allocate(f, sizeof *in + listed + carried);
    if (!in || !list_push(&f->instructions, in))
        return ir_fail(b, error_out_of_memory());
    const ir_instruction **operands = (const ir_instruction **)(in + 1);
    *in = *model;
    in->position = (uint32_t)f->instructions.count - 1;
    in->is_result = false;
    in->operands = operands;
    for (int i = 0; i < model->operand_count; i++)
        operands[i] = model->operands[i];
    if (carried > 0)
        in->as.map = memcpy(operands + model->operand_count, model->as.map, carried);
    f->check_count += ir_kind_checks(in->kind);
    f->has_stages |= in->is_stage;
    f->kinds |= (uint64_t)1 << in->kind;
    return in;
}

void ir_return(ir_builder *b, const ir_instruction *result)
{
    if (b->failure || result->is_result)
        return;
    ((ir_instruction *)result)->is_result = true;
    if (!list_push(&b->made->results, result))
        ir_fail(b, error_out_of_memory());
}

const ir_function *ir_finish(ir_builder *b, error **failure)
{
    if (!b->failure)
        return b->made;
    *failure = b->failure;
    ir_release(b->made);
    return NULL;
}

/* ---- Rewriting ---- */

/* A stage becomes the value itself. Another value may stand in for it too, unless the caller is to
 * get it: then it needs an instruction of its own. */
static const ir_instruction *replacement_adopt(ir_builder *b, const ir_instruction *replacement,
                                               const ir_instruction *old)
{
    if (replacement && !replacement->is_stage && (old->is_result || old->is_kept))
        replacement = ir_add(
            b, (ir_instruction){IR_RESHAPE, IR_OPERANDS(replacement), .shape = replacement->shape});
    if (!replacement || !replacement->is_stage)
        return replacement;
    ir_instruction *own = (ir_instruction *)replacement;
    own->is_stage = old->is_stage;
    own->is_kept = old->is_kept;
    own->is_cut = old->is_cut;
    if (!old->is_stage)
        own->source = old->source;
    return own;
}

const ir_function *ir_rewrite(const ir_function *f, ir_rewriter *rewrite, void *state,
                              error **failure)
{
    ir_builder b = ir_begin(f->instructions.count);
    const ir_instruction **replacements = calloc(f->instructions.count + 1, sizeof(void *));
    const ir_instruction *operands[UINT8_MAX];
    if (!replacements)
        ir_fail(&b, error_out_of_memory());
    for (size_t position = 0; replacements && position < f->instructions.count && !b.failure;
         position++) {
        ir_instruction in = *ir_at(f, position);
        for (int i = 0; i < in.operand_count; i++)
            operands[i] = replacements[in.operands[i]->position];
        in.operands = operands;
        b.source = in.source;
        const ir_instruction *given = rewrite(&b, &in, state);
        replacements[position] =
            given == &in ? ir_append(&b, &in) : replacement_adopt(&b, given, &in);
    }
    for (size_t i = 0; replacements && i < f->results.count; i++)
        ir_return(&b, replacements[f->results.items[i]->position]);
    free(replacements);
    return ir_finish(&b, failure);
}

/* ---- Stages ---- */

const ir_instruction *ir_add(ir_builder *b, ir_instruction model)
{
    if (b->failure)
        return NULL;
    const ir_rules *rules = &ir_rules_table[model.kind];
    ir_problem problem = rules->infer(&model);
    if (problem.status != LZ_OK)
        return ir_fail(b, error_new(problem.status, "%s: %s", rules->name, problem.message));
    if (shape_size(&model.shape) < 0)
        return ir_fail(b, error_new(LZ_ERROR_LIMIT, "a step on the way would have more than "
                                                    "2^56 elements"));
    model.is_stage = true;
    model.is_kept = false;
    model.source = b->source;
    return ir_append(b, &model);
}

const ir_instruction *ir_constant(ir_builder *b, lz_dtype dtype, int number)
{
    return ir_add(b, (ir_instruction){IR_CONSTANT, (uint8_t)dtype, .as.number = number});
}

const ir_instruction *ir_binary(ir_builder *b, op_id op, const ir_instruction *x,
                                const ir_instruction *y)
{
    return ir_add(b, (ir_instruction){IR_APPLY, .op = (uint8_t)op, IR_OPERANDS(x, y)});
}

const ir_instruction *ir_cast(ir_builder *b, const ir_instruction *x, lz_dtype dtype)
{
    if (!x || x->dtype == dtype)
        return x;
    return ir_add(b, (ir_instruction){IR_APPLY, (uint8_t)dtype, OP_CAST, IR_OPERANDS(x)});
}

const ir_instruction *ir_view(ir_builder *b, const ir_instruction *x, const view *v)
{
    if (!x || (shape_equal(&v->shape, &x->shape) && map_is_identity(&v->shape, &v->map)))
        return x;
    return ir_add(b,
                  (ir_instruction){IR_VIEW, IR_OPERANDS(x), .as.map = &v->map, .shape = v->shape});
}

const ir_instruction *ir_reshape(ir_builder *b, const ir_instruction *x, const lz_shape *shape)
{
    if (!x || shape_equal(shape, &x->shape))
        return x;
    return ir_add(b, (ir_instruction){IR_RESHAPE, IR_OPERANDS(x), .shape = *shape});
}

const ir_instruction *ir_slice(ir_builder *b, const ir_instruction *x, int axis,
                               const ir_instruction *start, int64_t length)
{
    return ir_add(b, (ir_instruction){IR_SLICE, .axes = (uint8_t)(1U << axis),
                                      IR_OPERANDS(x, start), .as.number = length});
}
