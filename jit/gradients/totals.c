/* The rules of reductions, scans and segmented reductions. */
#include "jit/gradients/rules.h"
#include "jit/ops/scatter.h"
#include "jit/ops/sort.h"

/* x moved along an axis, toward its end if `by` is positive, with a small number in the gap. */
static node *node_shift(call *c, node *x, int axis, int64_t by, int fill)
{
    if (!x)
        return NULL;
    int64_t kept = x->shape.extents[axis] - llabs(by);
    node *filled = node_broadcast(c, node_constant(c, x->dtype, fill), &x->shape);
    view region = view_whole(&x->shape);
    region.map.offset[axis] = by > 0 ? by : 0;
    return node_update(c, filled, node_narrow(c, x, axis, by > 0 ? 0 : -by, kept), &region.map,
                       false);
}

static node *scan_backwards(call *c, combiner how, int axis, node *x)
{
    return node_flip(c, node_scan(c, how, axis, node_flip(c, x, LZ_AXES(axis))), LZ_AXES(axis));
}

/* ---- Reductions ---- */

/* The product of all the other elements. It divides by none, so zeros need no care. */
static node *others_product(call *c, node *x, unsigned axes)
{
    node *slope = node_constant(c, x->dtype, 1);
    for (int axis = 0; axes >> axis != 0; axis++) {
        if (!mask_has_axis(axes, axis))
            continue;
        node *before = node_shift(c, node_scan(c, COMBINE_PRODUCT, axis, x), axis, 1, 1);
        node *after = node_shift(c, scan_backwards(c, COMBINE_PRODUCT, axis, x), axis, -1, 1);
        slope = FORMULA(c, "a * b * y", before, after, .y = slope);
        x = node_combine(c, COMBINE_PRODUCT, 1U << axis, x);
    }
    return slope;
}

/* 1 where x is the extreme, and 0 elsewhere. */
static node *extremes_mark(call *c, node *x, node *extreme)
{
    return node_cast(c, node_binary(c, OP_EQUAL, x, extreme), dtype_real(dtype_computed(x->dtype)));
}

static void moments_pull(pull *p)
{
    call *c = p->c;
    node *x[] = {pull_operand(p, 0), pull_operand(p, 1)};
    int component = p->form->component;
    if (component == 0)
        return;
    node *other = node_reduce(c, COMBINE_MOMENTS, p->form->axes, component - 1, 2, x);
    const char *slope = component == 1 ? "a / maximum(y, 1)" : "2 * a * (b - y)";
    pull_add(p, 1, pull_scaled(p, p->g, FORMULA(c, slope, x[0], x[1], .y = other)));
}

void reduce_pull(pull *p)
{
    call *c = p->c;
    node *x = pull_operand(p, 0);
    unsigned axes = p->form->axes;
    if (p->form->op == COMBINE_SUM) {
        pull_add(p, 0, p->g);
    } else if (p->form->op == COMBINE_PRODUCT) {
        pull_add(p, 0, pull_scaled(p, p->g, others_product(c, x, axes)));
    } else if (p->form->op == COMBINE_MOMENTS) {
        moments_pull(p);
    } else {
        node *marks = extremes_mark(c, x, p->y);
        node *each = pull_scaled(p, p->g, FORMULA(c, "1 / y", .y = node_total(c, marks, axes)));
        pull_add(p, 0, node_binary(c, OP_MULTIPLY, each, marks));
    }
}

/* ---- Scans ---- */

/* Solves s[i] = g[i] + x[i + 1] * s[i + 1] by doubling, again without dividing. */
static node *running_product_pull(const pull *p, node *x, int axis)
{
    call *c = p->c;
    node *sum = p->g, *factor = node_shift(c, x, axis, -1, 0);
    for (int64_t reach = 1; reach < x->shape.extents[axis]; reach *= 2) {
        sum = node_binary(c, OP_ADD, sum,
                          pull_scaled(p, node_shift(c, sum, axis, -reach, 0), factor));
        factor = node_binary(c, OP_MULTIPLY, factor, node_shift(c, factor, axis, -reach, 0));
    }
    return pull_scaled(p, sum, node_shift(c, p->y, axis, 1, 1));
}

void scan_pull(pull *p)
{
    call *c = p->c;
    node *x = pull_operand(p, 0);
    int axis = __builtin_ctz(p->form->axes);
    if (p->form->op == COMBINE_SUM) {
        pull_add(p, 0, scan_backwards(c, COMBINE_SUM, axis, p->g));
    } else if (p->form->op == COMBINE_PRODUCT) {
        pull_add(p, 0, running_product_pull(p, x, axis));
    } else {
        node *records =
            node_where(c, node_binary(c, OP_EQUAL, x, p->y),
                       node_positions(c, LZ_INT64, &x->shape, axis), node_constant(c, LZ_INT64, 0));
        node *holders = node_scan(c, COMBINE_MAX, axis, records);
        pull_add(p, 0, node_add_along(c, pull_take(p, 0), axis, holders, p->g));
    }
}

/* ---- Segments ---- */

typedef struct segmentation {
    const pull *p;
    int axis;
    node *owners; /* each element's segment, lined up with the axis; out of range for none */
} segmentation;

static node *segments_spread(const segmentation *s, node *totals)
{
    return node_gather(s->p->c, totals, s->axis, s->owners);
}

/* For each element, the combination of its segment. */
static node *segments_combine(const segmentation *s, segment_op how, node *terms)
{
    const pull *p = s->p;
    ir_instruction model = {IR_SEGMENTS, .op = (uint8_t)how, .axes = p->form->axes,
                            .component = p->form->component};
    return segments_spread(s, node_make(p->c, model, 2, (node *[]){terms, pull_operand(p, 1)}));
}

/* A lone zero among the other factors enters as itself, which keeps second derivatives right. */
static node *segments_product_slope(const segmentation *s, node *x)
{
    call *c = s->p->c;
    node *factors = FORMULA(c, "where(y == 0, 1, y)", .y = x);
    node *zeros = FORMULA(c, "where(y == 0, y, 0)", .y = x);
    node *marks = extremes_mark(c, x, node_constant(c, x->dtype, 0));
    return FORMULA(
        c, "y * where(a == 0, 1, where(a == 1, b, 0))",
        node_binary(c, OP_SUBTRACT, segments_combine(s, SEGMENT_ADD, marks), marks),
        node_binary(c, OP_SUBTRACT, segments_combine(s, SEGMENT_ADD, zeros), zeros),
        .y = node_binary(c, OP_DIVIDE, segments_combine(s, SEGMENT_MULTIPLY, factors), factors));
}

/* A start that the next one repeats has a segment of one element. Starts that fall would make
 * segments overlap, and are a fault. */
static void lone_segments_pull(pull *p, int axis, node *starts)
{
    call *c = p->c;
    int64_t count = starts->shape.extents[0] - 1;
    int after = p->y->shape.rank - 1 - axis;
    node *own = node_narrow(c, starts, 0, 0, count), *next = node_narrow(c, starts, 0, 1, count);
    node *falls =
        FORMULA(c, "where(b < a, y + 1, 0)", own, next, .y = node_iota(c, LZ_INT64, count));
    node *checked = node_binary(c, OP_ADD, own, node_check_by(c, falls, 1, CHECK_RISE));
    node *g = FORMULA(c, "where(a, y, 0)",
                      node_align(c, node_binary(c, OP_EQUAL, own, next), axis, after),
                      .y = node_narrow(c, p->g, axis, 0, count));
    pull_add(p, 0,
             node_add_along(c, pull_take(p, 0), axis, node_align(c, checked, axis, after), g));
}

void segments_pull(pull *p)
{
    call *c = p->c;
    node *x = pull_operand(p, 0), *bounds = node_cast(c, pull_operand(p, 1), LZ_INT64);
    int axis = __builtin_ctz(p->form->axes);
    node *ends = node_searchsorted(c, bounds, node_iota(c, LZ_INT64, x->shape.extents[axis]), true);
    node *owners = FORMULA(c, "y - 1", .y = node_align(c, ends, axis, x->shape.rank - 1 - axis));
    segmentation s = {p, axis, owners};
    node *inside = FORMULA(c, "(0 <= y) & (y < a)",
                           node_whole(c, LZ_INT64, p->y->shape.extents[axis]), .y = owners);
    node *g = FORMULA(c, "where(a, y, 0)", inside, .y = segments_spread(&s, p->g));
    p->gated = true;
    if (p->form->op == SEGMENT_MULTIPLY) {
        g = pull_scaled(p, g, segments_product_slope(&s, x));
    } else if (p->form->op != SEGMENT_ADD) {
        node *marks = extremes_mark(c, x, segments_spread(&s, p->y));
        g = pull_scaled(p, g,
                        node_binary(c, OP_DIVIDE, marks, segments_combine(&s, SEGMENT_ADD, marks)));
    }
    pull_add(p, 0, g);
    if (p->form->component == SEGMENTS_BY_STARTS && !c->failure && bounds->shape.extents[0] > 1)
        lone_segments_pull(p, axis, bounds);
}
