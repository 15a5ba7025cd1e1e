#include "jit/passes/links.h"

#include "jit/base/numbers.h"

enum {
    LEAST_SIDE = 32,
    MANY_SCORES = 1 << 18
};

/* ---- Patterns along a row ---- */

static int64_t size_of(const ir_instruction *in)
{
    return shape_size(&in->shape);
}

static int64_t row_length(const ir_instruction *in)
{
    return in->shape.rank > 0 ? in->shape.extents[in->shape.rank - 1] : 1;
}

static bool applies(const ir_instruction *in, op_id op)
{
    return in->kind == IR_APPLY && in->op == op;
}

static bool reshapes(const ir_instruction *in)
{
    return in->kind == IR_RESHAPE ||
           (in->kind == IR_VIEW &&
            map_keeps_order(in->as.map, &in->shape, &in->operands[0]->shape));
}

/* Beneath reshapes, and the casts that short floats pass through. */
static const ir_instruction *bare(const ir_instruction *in)
{
    while (reshapes(in) || (applies(in, OP_CAST) &&
                            dtype_computed(in->dtype) == dtype_computed(in->operands[0]->dtype)))
        in = in->operands[0];
    return in;
}

/* Whether operand `side` of a binary operation is constant along its rows, and the other whole. */
static bool spreads_along_rows(const ir_instruction *in, int side)
{
    return row_length(in->operands[side]) == 1 && size_of(in->operands[1 - side]) == size_of(in);
}

/* If `each` has, for every row of `whole`, a reduction of that row of some array: that array. */
static const ir_instruction *rows_reduced(const ir_instruction *each, const ir_instruction *whole,
                                          combiner how, int64_t length)
{
    const ir_instruction *reduced = bare(each);
    if (reduced->kind != IR_REDUCE || reduced->op != how || row_length(each) != 1 ||
        size_of(each) != size_of(whole) / row_length(whole))
        return NULL;
    const ir_instruction *terms = reduced->operands[0];
    bool along_rows = reduced->axes == 1U << (terms->shape.rank - 1) && row_length(terms) == length;
    return along_rows ? terms : NULL;
}

/* The x of exp(x - max(x)), or NULL. */
static const ir_instruction *shifted_exponent(const ir_instruction *weights, int64_t length)
{
    const ir_instruction *gap = applies(weights, OP_EXP) ? bare(weights->operands[0]) : NULL;
    if (!gap || !applies(gap, OP_SUBTRACT) || row_length(gap) != length ||
        !spreads_along_rows(gap, 1))
        return NULL;
    const ir_instruction *x = rows_reduced(gap->operands[1], gap, COMBINE_MAX, length);
    return x && bare(x) == bare(gap->operands[0]) ? gap->operands[0] : NULL;
}

/* Notes a factor of the weights, which may be a sum that divides them, or a number over one. */
static void factor_note(chain_link *link, const ir_instruction *applied,
                        const ir_instruction *value)
{
    const ir_instruction *divisor = applied->op == OP_DIVIDE ? value : NULL, *rest = NULL;
    if (!divisor && (applies(value, OP_DIVIDE) || applies(value, OP_RECIPROCAL))) {
        divisor = value->operands[value->operand_count - 1];
        rest = value->op == OP_DIVIDE ? value->operands[0] : NULL;
    }
    if (divisor && !link->summed) {
        link->summed = rows_reduced(divisor, applied, COMBINE_SUM, row_length(applied));
        value = link->summed ? rest : value;
    }
    if (value)
        link->factors[link->factor_count++] = (factor){applied, value};
}

/* Takes the factors that are constant along a row off the second's left side, and gives
 * the rest. */
static const ir_instruction *factors_peel(chain_link *link)
{
    const ir_instruction *left = link->second->operands[0], *x = bare(left);
    while (link->factor_count < MOST_FACTORS && !(link->summed && x == bare(link->summed)) &&
           (applies(x, OP_MULTIPLY) || applies(x, OP_DIVIDE)) &&
           row_length(x) == row_length(left)) {
        int side = x->op == OP_DIVIDE || spreads_along_rows(x, 1);
        if (!spreads_along_rows(x, side))
            break;
        factor_note(link, x, x->operands[side]);
        x = bare(x->operands[1 - side]);
    }
    return x;
}

static bool can_chain(const ir_instruction *in)
{
    return in && in->kind == IR_CONTRACT && in->op == PAIR_MULTIPLY_ADD &&
           dtype_is_inexact(in->dtype) && !dtype_is_complex(in->dtype);
}

static bool link_match(const link_note *notes, const ir_instruction *root, chain_link *link)
{
    bool divides = applies(root, OP_DIVIDE) && spreads_along_rows(root, 1);
    const ir_instruction *second = divides ? bare(root->operands[0]) : root;
    if (!can_chain(second) || second->serial || row_length(second) != row_length(root))
        return false;
    *link = (chain_link){.root = root, .second = second};
    int64_t depth = row_length(second->operands[0]);
    if (divides && !(link->summed = rows_reduced(root->operands[1], root, COMBINE_SUM, depth)))
        return false;
    const ir_instruction *weights = factors_peel(link);
    if (link->summed && bare(link->summed) != weights)
        return false;
    const ir_instruction *exponent = shifted_exponent(weights, depth);
    link->job.shifted = exponent != NULL;
    link->job.normalised = link->summed != NULL;
    link->scored = exponent ? exponent : link->summed ? link->summed : second->operands[0];
    /* Without a reduction to wait for, factors can stay where they are, and keep their rounding. */
    if (!exponent && !link->summed)
        link->factor_count = 0;
    link->first = notes[link->scored->position].origin;
    return can_chain(link->first) && row_length(link->first) == depth &&
           link->first->operands[0]->dtype == second->operands[0]->dtype &&
           size_of(link->first) / depth == size_of(second) / row_length(second);
}

/* ---- What a frame would replace ---- */

static bool member_add(member_list *members, const ir_instruction *in)
{
    int at = 0;
    while (at < members->count && members->items[at]->position < in->position)
        at++;
    if (at < members->count && members->items[at] == in)
        return true;
    if (members->count == MOST_MEMBERS)
        return false;
    for (int i = members->count++; i > at; i--)
        members->items[i] = members->items[i - 1];
    members->items[at] = in;
    return true;
}

/* Whether a member's operand is a member too. */
static bool link_continues(const link_note *notes, const chain_link *link, const ir_instruction *in,
                           int i)
{
    const ir_instruction *origin = notes[in->operands[i]->position].origin;
    return in != link->first && (in != link->second || i == 0) &&
           (origin == link->first || origin == link->second);
}

/* All that lies between the first contraction and `top`. False if that is too much. */
static bool members_list(const link_note *notes, const chain_link *link, const ir_instruction *top,
                         member_list *members)
{
    *members = (member_list){1, {top}};
    for (int done = 0; done < members->count; done++) {
        const ir_instruction *in = members->items[members->count - 1 - done];
        for (int i = 0; i < in->operand_count; i++)
            if (link_continues(notes, link, in, i) && !member_add(members, in->operands[i]))
                return false;
    }
    return true;
}

static bool scoring_is_elementwise(const link_note *notes, const chain_link *link)
{
    bool elementwise = true;
    for (int i = 1; elementwise && i < link->scoring.count; i++) {
        const ir_instruction *in = link->scoring.items[i];
        elementwise = (in->kind == IR_APPLY || reshapes(in)) && size_of(in) == size_of(link->first);
    }
    for (int i = 0; i < link->factor_count; i++)
        elementwise &= notes[link->factors[i].value->position].origin != link->first;
    return elementwise;
}

/* A sum is kept, or serial, so that it has one value wherever it is computed, but the frame
 * computes none of these. They can stay pending, provided that the root is never computed again,
 * from them. */
static bool stays_pending(const chain_link *link, const ir_instruction *member)
{
    const ir_instruction *root = link->root;
    bool sums = member == link->first ? !member->is_kept
                                      : member == link->second || row_length(bare(member)) == 1;
    return sums && (root == link->second || root->is_result || root->is_kept);
}

static bool members_are_private(const link_note *notes, const chain_link *link)
{
    /* A factor from a larger contraction hides the way back to the first. */
    if (link->members.items[0] != link->first)
        return false;
    int64_t outside = 0;
    for (int m = 0; m < link->members.count; m++) {
        const ir_instruction *in = link->members.items[m];
        for (int i = 0; i < in->operand_count; i++)
            outside -= link_continues(notes, link, in, i);
        if (in == link->root)
            continue;
        if (in->is_result || in->is_cut ||
            ((in->is_kept || in->serial) && !stays_pending(link, in)))
            return false;
        outside += notes[in->position].uses;
    }
    return outside == 0;
}

/* ---- The whole ---- */

/* A right side that serves a whole stack makes that stack rows, so the two may
 * count differently. */
static bool job_measure(chain_link *link)
{
    contraction first = CONTRACTION_OF(link->first), *outer = &link->job.outer;
    *outer = CONTRACTION_OF(link->second);
    link->job.inner = first.depth;
    bool nested = greatest(first.rows, outer->rows) % least(first.rows, outer->rows) == 0;
    outer->batches = greatest(first.batches, outer->batches);
    outer->rows = least(first.rows, outer->rows);
    bool tiled = contraction_is_tiled(first) && contraction_is_tiled(*outer);
    /* Thin contractions fuse as reductions do, but the reductions of rows would have
     * them stored. */
    bool many = (link->job.shifted || link->job.normalised) && outer->rows >= LEAST_SIDE &&
                outer->depth >= LEAST_SIDE && size_of(link->first) >= MANY_SCORES;
    return nested && outer->columns <= CHAIN_MOST_COLUMNS && (tiled || many);
}

bool link_find(const link_note *notes, const ir_instruction *root, chain_link *link)
{
    /* Scores that a loop does not change are better computed once. */
    return link_match(notes, root, link) &&
           notes[link->first->position].counter == notes[root->position].counter &&
           members_list(notes, link, link->scored, &link->scoring) &&
           members_list(notes, link, root, &link->members) && scoring_is_elementwise(notes, link) &&
           members_are_private(notes, link) && job_measure(link);
}

link_note *link_notes_take(const ir_function *f)
{
    link_note *notes = calloc(f->instructions.count, sizeof *notes);
    for (size_t position = 0; notes && position < f->instructions.count; position++) {
        const ir_instruction *in = ir_at(f, position);
        link_note *own = &notes[position];
        bool passes_on = in->kind == IR_APPLY || in->kind == IR_REDUCE || reshapes(in);
        own->origin = in->kind == IR_CONTRACT ? in : NULL;
        own->counter = in->kind == IR_COUNTER ? in : NULL;
        for (int i = 0; i < in->operand_count; i++) {
            link_note *operand = &notes[in->operands[i]->position];
            operand->uses++;
            if (passes_on && operand->origin &&
                (!own->origin || size_of(operand->origin) > size_of(own->origin)))
                own->origin = operand->origin;
            if (in->kind != IR_FINAL && operand->counter &&
                (!own->counter || operand->counter->position > own->counter->position))
                own->counter = operand->counter;
        }
    }
    return notes;
}
