/* Replaces each chain of two contractions with one frame, which never stores what lies between
 * them. links.h says what a chain is, and jit/ir/chain.h what the frame does. */
#include "jit/passes/links.h"
#include "jit/passes/passes.h"

#include <string.h>

typedef struct chosen_link {
    chain_link link;
    tiling frame;
} chosen_link;

/* What becomes of an instruction. */
typedef struct fate {
    uint32_t link;              /* plus one: the chain that it is a member of */
    const ir_instruction *copy; /* in the new function */
} fate;

typedef struct chainer {
    const ir_function *f;
    fate *fates;
    LIST(chosen_link) chosen;
} chainer;

/* ---- Choosing ---- */

static bool chain_choose(const chain *job, const ir_target *target, tiling *t)
{
    memset(t, 0, sizeof *t);
    (target->limits->gpu_form ? gpu_chain_choose : cpu_chain_choose)(job, target, t);
    if (!t->name)
        return false;
    t->pair = PAIR_MULTIPLY_ADD;
    t->lane_axes[2] = 2;
    t->reads[2] = 1;
    t->operations = 2 * job->outer.depth * (job->inner + job->outer.columns) / job->outer.columns;
    tiling_number(t, "INNER", job->inner);
    if (job->shifted)
        schedule_set(&t->schedule, (choice){CHOICE_RESCALE, .on = ON_KERNEL});
    if (job->normalised)
        schedule_set(&t->schedule, (choice){CHOICE_NORMALISE, .on = ON_KERNEL});
    return true;
}

static bool link_is_free(const chainer *c, const chain_link *link)
{
    for (int m = 0; m < link->members.count; m++)
        if (c->fates[link->members.items[m]->position].link != 0)
            return false;
    return true;
}

/* Takes the chains that reduce rows, or the others. False if memory ran out. */
static bool links_choose(chainer *c, const link_note *notes, const ir_target *target, bool reducing)
{
    chosen_link next;
    const chain_link *link = &next.link;
    for (size_t position = 0; position < c->f->instructions.count; position++) {
        if (!link_find(notes, ir_at(c->f, position), &next.link) ||
            (link->job.shifted || link->job.normalised) != reducing || !link_is_free(c, link) ||
            !chain_choose(&link->job, target, &next.frame))
            continue;
        if (!list_push(&c->chosen, next))
            return false;
        for (int m = 0; m < link->members.count; m++)
            c->fates[link->members.items[m]->position].link = (uint32_t)c->chosen.count;
    }
    return true;
}

/* ---- Rewriting ---- */

static const ir_instruction *copy_of(const chainer *c, const ir_instruction *old)
{
    return c->fates[old->position].copy;
}

/* One side of a contraction, with three axes and a matrix for each of the chain's batches. */
static const ir_instruction *side_make(ir_builder *b, const chainer *c, const chain *job,
                                       const ir_instruction *old, int side)
{
    const ir_instruction *x = contraction_operand(b, copy_of(c, old), side);
    if (!x)
        return NULL;
    const int64_t *extents = x->shape.extents, batches = job->outer.batches;
    if (side == 0)
        return ir_reshape(b, x, &(lz_shape){3, {batches, job->outer.rows, extents[2]}});
    view repeated = {0};
    view_append_whole(&repeated, &x->shape, 0);
    view_append(&repeated, batches / extents[0], 0, 0);
    view_append_whole(&repeated, &x->shape, 1);
    view_append_whole(&repeated, &x->shape, 2);
    return batches == extents[0] ? x
                                 : ir_reshape(b, ir_view(b, x, &repeated),
                                              &(lz_shape){3, {batches, extents[1], extents[2]}});
}

/* The elementwise work again, on a hole. */
static const ir_instruction *scoring_make(ir_builder *b, const chainer *c, const chain_link *link)
{
    const contraction *outer = &link->job.outer;
    const member_list *members = &link->scoring;
    lz_shape shape = {3, {outer->batches, outer->rows, outer->depth}};
    const ir_instruction *made[MOST_MEMBERS] = {
        ir_reshape(b, ir_add(b, (ir_instruction){IR_HOLE, (uint8_t)outer->total, .shape = shape}),
                   &link->first->shape)};
    for (int m = 1; m < members->count; m++) {
        const ir_instruction *old = members->items[m], *operands[3] = {NULL};
        for (int i = 0; i < old->operand_count; i++) {
            operands[i] = copy_of(c, old->operands[i]);
            for (int earlier = 0; earlier < m; earlier++)
                operands[i] =
                    members->items[earlier] == old->operands[i] ? made[earlier] : operands[i];
        }
        ir_instruction again = {IR_APPLY, old->dtype, old->op, .operand_count = old->operand_count,
                                .operands = operands};
        made[m] =
            old->kind == IR_APPLY ? ir_add(b, again) : ir_reshape(b, operands[0], &old->shape);
    }
    return ir_reshape(b, ir_cast(b, made[members->count - 1], outer->total), &shape);
}

static const ir_instruction *chain_make(ir_builder *b, const chainer *c, const chosen_link *chosen)
{
    const chain_link *link = &chosen->link;
    const contraction *outer = &link->job.outer;
    const ir_instruction *operands[4];
    operands[0] = side_make(b, c, &link->job, link->first, 0);
    operands[1] = side_make(b, c, &link->job, link->first, 1);
    operands[2] = scoring_make(b, c, link);
    operands[3] = side_make(b, c, &link->job, link->second, 1);
    const ir_instruction *x =
        ir_tiled(b, outer->total, outer->columns, &chosen->frame, 4, operands);
    for (const factor *f = link->factors; f < link->factors + link->factor_count; f++) {
        lz_shape rows = f->applied->shape;
        rows.extents[rows.rank - 1] = outer->columns;
        x = ir_reshape(b, x, &rows);
        x = ir_binary(b, f->applied->op, x, ir_cast(b, copy_of(c, f->value), outer->total));
    }
    return ir_cast(b, ir_reshape(b, x, &link->root->shape), link->root->dtype);
}

static const ir_instruction *instruction_chain(ir_builder *b, const ir_instruction *in, void *state)
{
    chainer *c = state;
    const ir_instruction *old = ir_at(c->f, in->position);
    fate *own = &c->fates[in->position];
    if (own->link == 0)
        return in;
    for (int i = 0; i < in->operand_count; i++)
        c->fates[old->operands[i]->position].copy = in->operands[i];
    const chosen_link *chosen = &c->chosen.items[own->link - 1];
    own->copy = in;
    if (old == chosen->link.root)
        return chain_make(b, c, chosen);
    /* It is the rewriter's own copy, and nothing is to compute it. */
    ((ir_instruction *)in)->is_kept = false;
    return in;
}

const ir_function *chain_pass(const ir_function *f, const ir_target *target, error **failure)
{
    if (!ir_has(f, IR_CONTRACT))
        return ir_retain(f);
    chainer c = {.f = f, .fates = calloc(f->instructions.count, sizeof(fate))};
    link_note *notes = link_notes_take(f);
    const ir_function *made = NULL;
    /* A contraction is in one chain at most, and those with reductions gain the most. */
    if (c.fates && notes && links_choose(&c, notes, target, true) &&
        links_choose(&c, notes, target, false))
        made = c.chosen.count > 0 ? ir_rewrite(f, instruction_chain, &c, failure) : ir_retain(f);
    else
        *failure = error_out_of_memory();
    list_free(&c.chosen);
    free(notes);
    free(c.fates);
    return made;
}
