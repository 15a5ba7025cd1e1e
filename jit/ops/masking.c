#include "jit/ops/masking.h"

#include "jit/graph/graph.h"
#include "jit/ops/elementwise.h"
#include "jit/ops/scatter.h"

enum {
    /* The allowance: for the wait and the launches, and for each place of the mask. */
    WAIT_WORK = 1 << 26,
    PLACE_WORK = 512,
    /* Fewer elements count as this many, so that no chain of operations grows without end. */
    LEAST_CHARGED = 1 << 16,
    REDUCTION_COST = 16,
    LONG_ROW = 8
};

int masked_reduction_cost(const node *masked)
{
    return REDUCTION_COST * (int)least(shape_size(&masked->shape), LONG_ROW);
}

/* ---- Selecting and compacting ---- */

static node *masked_gather(call *c, node *masked)
{
    node *values = masked->operands[MASKED_VALUES], *mask = masked->operands[MASKED_MASK];
    node *flags = mask->operands[MASK_FLAGS];
    node *found = mask->operands[MASK_POSITIONS] ? NULL : node_nonzero_flat(c, flags);
    if (found && !mask->operands[MASK_POSITIONS])
        node_attach(mask, found);
    int axis = masked_axis(masked);
    selection s = {.region = view_whole(&values->shape),
                   .first_indexed = axis,
                   .indexed_count = flags->shape.rank,
                   .selector_count = 1,
                   .frame = shape_without(&masked->shape, 1U << axis),
                   .first_picked = axis};
    return selection_read(c, &s, values, mask->operands[MASK_POSITIONS]);
}

bool selection_is_maskable(const selection *s)
{
    return s->selector_count == 1 && s->selectors[0].array->dtype == LZ_BOOL &&
           s->indexed_count > 0 && s->frame.rank + s->indexed_count <= LZ_MAX_RANK &&
           shape_size(&s->region.shape) > 0;
}

node *selection_read_masked(call *c, const selection *s, node *source)
{
    node *flags = s->selectors[0].array;
    lz_shape dense = shape_splice(&s->frame, s->first_picked, 0, &flags->shape);
    node *values = node_reshape(c, node_through(c, source, &s->region), &dense);
    return node_masked(c, values, node_mask(c, flags, masked_gather), s->first_picked);
}

/* ---- Opening ---- */

static int masked_trailing(const node *masked)
{
    return masked->shape.rank - 1 - masked_axis(masked);
}

/* The mask that has been worked under the most. It has none if some value's count is known. */
static masking masking_choose(int count, node *const *operands)
{
    masking m = {0};
    for (int i = 0; i < count; i++) {
        if (!node_is_masked(operands[i]))
            continue;
        node *mask = masked_mask(operands[i]);
        if (!mask)
            return (masking){0};
        if (!m.mask || mask->as.mask.work > m.mask->as.mask.work)
            m = (masking){mask, mask->operands[MASK_FLAGS], masked_trailing(operands[i])};
    }
    return m;
}

static bool operand_fits(const masking *m, const node *n)
{
    if (node_is_masked(n))
        return masked_trailing(n) == m->trailing &&
               masks_match(masked_mask(n)->operands[MASK_FLAGS], m->flags);
    int axis = n->shape.rank - 1 - m->trailing;
    return axis < 0 || n->shape.extents[axis] == 1;
}

/* The number of dense elements that the operands broadcast to; not positive if they cannot. */
static int64_t masking_size(const masking *m, int count, node *const *operands)
{
    lz_shape common = {0};
    for (int i = 0; i < count; i++)
        if (operands[i] &&
            !(operand_fits(m, operands[i]) && shape_broadcast(&common, &operands[i]->shape)))
            return 0;
    if (common.rank - 1 + m->flags->shape.rank > LZ_MAX_RANK)
        return 0;
    common = shape_splice(&common, common.rank - 1 - m->trailing, 1, &m->flags->shape);
    return shape_size(&common);
}

bool masking_is_possible(int count, node *const *operands)
{
    masking m = masking_choose(count, operands);
    return m.mask && masking_size(&m, count, operands) > 0;
}

/* Returns whether the allowance covers the work. */
static bool masking_charge(const masking *m, int64_t size, int cost)
{
    double *work = &m->mask->as.mask.work;
    *work += (double)greatest(size, LEAST_CHARGED) * (double)greatest(cost, 1);
    return *work <= WAIT_WORK + PLACE_WORK * (double)shape_size(&m->flags->shape);
}

static node *operand_open(call *c, const masking *m, node *n)
{
    if (node_is_masked(n))
        return call_share(c, n->operands[MASKED_VALUES]);
    if (!n || n->shape.rank <= m->trailing)
        return n;
    lz_shape ones = shape_reduced(&m->flags->shape, ~0U);
    lz_shape dense = shape_splice(&n->shape, n->shape.rank - 1 - m->trailing, 1, &ones);
    return node_reshape(c, n, &dense);
}

masking masking_open(call *c, int count, node **operands, int cost)
{
    masking m = masking_choose(count, operands);
    int64_t size = m.mask ? masking_size(&m, count, operands) : 0;
    bool in_loop = false;
    for (int i = 0; i < count; i++)
        in_loop |= operands[i] && operands[i]->loops != 0;
    if (size <= 0 || !(in_loop || masking_charge(&m, size, cost)) || !call_share(c, m.mask))
        m = (masking){0};
    for (int i = 0; i < count; i++)
        operands[i] = m.mask ? operand_open(c, &m, operands[i]) : node_compact(c, operands[i]);
    return m;
}

/* ---- Dense values ---- */

static int masking_axis(const masking *m, const node *dense)
{
    return dense->shape.rank - m->trailing - m->flags->shape.rank;
}

node *masking_close(call *c, const masking *m, node *dense)
{
    return m->mask && dense ? node_masked(c, dense, m->mask, masking_axis(m, dense)) : dense;
}

node *masking_flags(call *c, const masking *m)
{
    return node_align(c, m->flags, 0, m->trailing);
}

node *masking_guard(call *c, const masking *m, node *dense, node *other)
{
    return m->mask ? node_where(c, masking_flags(c, m), dense, other) : dense;
}

unsigned masking_axes(const masking *m, const node *dense, unsigned axes)
{
    int first = masking_axis(m, dense), width = m->flags->shape.rank;
    unsigned before = axes & ((1U << first) - 1), after = axes >> (first + 1) << (first + width);
    return before | after | (mask_has_axis(axes, first) ? ((1U << width) - 1) << first : 0);
}
