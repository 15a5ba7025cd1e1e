/* The rules of the kinds that read and write through an index map, or at a place known at run time.
 */
#include "jit/base/numbers.h"
#include "jit/gradients/rules.h"

enum {
    MOST_PIECES = 32, /* that are added one by one; a scatter takes more */
    SMALL_PART = 4    /* a region this many times smaller than its array is added where it lies */
};

void reshape_pull(pull *p)
{
    pull_add(p, 0, node_reshape(p->c, p->g, &pull_operand(p, 0)->shape));
}

/* ---- Views ---- */

/* The inverse of a view that shows each element of its source once. */
static view view_inverse(const view *v, const lz_shape *source)
{
    view inverse = {0};
    for (int s = 0; s < source->rank; s++) {
        int k = 0;
        while (k < v->shape.rank && !mask_has_axis(v->map.moves[k], s))
            k++;
        bool moves = k < v->shape.rank;
        view_append(&inverse, source->extents[s], moves ? 1U << k : 0, moves ? v->map.step[k] : 0);
        if (moves && v->map.step[k] < 0)
            inverse.map.offset[k] = source->extents[s] - 1;
    }
    return inverse;
}

/* The sum, or zeros if that is NULL, with g added to a region as node_update takes it. */
static node *region_add(call *c, node *sum, node *g, const view *region, const lz_shape *shape)
{
    if (!g)
        return NULL;
    int64_t size = shape_size(&region->shape);
    if (sum && size <= shape_size(shape) / SMALL_PART)
        return node_update(c, sum, node_binary(c, OP_ADD, node_through(c, sum, region), g),
                           &region->map, false);
    view inverse = view_inverse(region, shape);
    node *spread = size == shape_size(shape)
                       ? node_through(c, g, &inverse)
                       : node_update(c, node_zeros(c, g->dtype, shape), g, &region->map, false);
    return sum ? node_binary(c, OP_ADD, sum, spread) : spread;
}

/* Of the axes that move one source axis together, as a sliding window's do, all but the longest. */
static unsigned axes_overlapping(const view *v)
{
    unsigned overlapping = 0;
    for (int k = 0; k < v->shape.rank; k++)
        for (int other = 0; other < k; other++)
            if (v->map.moves[k] & v->map.moves[other])
                overlapping |= 1U << (v->shape.extents[k] > v->shape.extents[other] ? other : k);
    return overlapping;
}

/* For a view without boundaries: a region for each position along the overlapping axes. */
static node *regions_add(call *c, node *sum, node *g, const view *v, const lz_shape *shape)
{
    unsigned overlapping = axes_overlapping(v);
    lz_shape across = shape_reduced(&v->shape, ~overlapping);
    for (int64_t piece = 0; piece < shape_size(&across); piece++) {
        view region = *v;
        node *part = g;
        for (int64_t k = 0, rest = piece; k < v->shape.rank; rest /= across.extents[k++]) {
            if (!mask_has_axis(overlapping, (int)k))
                continue;
            int64_t at = rest % across.extents[k];
            part = node_narrow(c, part, (int)k, at, 1);
            region.map.offset[__builtin_ctz(v->map.moves[k])] += at * v->map.step[k];
            region.shape.extents[k] = 1;
            region.map.moves[k] = 0;
            region.map.step[k] = 0;
        }
        sum = region_add(c, sum, part, &region, shape);
    }
    return sum;
}

/* The positions from `at` on that a boundary maps in one direction, or to one element. */
typedef struct run {
    int64_t start, step, length;
} run;

static run run_at(boundary outside, int64_t extent, int64_t at)
{
    if (extent == 1)
        return (run){0, 0, INT64_MAX};
    if (outside == BOUNDARY_EDGE && (at < 0 || at >= extent))
        return at < 0 ? (run){0, 0, -at} : (run){extent - 1, 0, INT64_MAX};
    int64_t period = outside == BOUNDARY_SYMMETRIC ? 2 * extent
                     : outside == BOUNDARY_REFLECT ? 2 * extent - 2
                                                   : extent;
    int64_t phase = (at % period + period) % period;
    if (phase < extent)
        return (run){phase, 1, extent - phase};
    return (run){period - phase - (outside == BOUNDARY_SYMMETRIC), -1, period - phase};
}

/* The adjoint of a boundary on one axis, along which g starts at position `low`. */
static node *boundary_fold(call *c, node *g, int axis, boundary outside, int64_t low,
                           int64_t extent)
{
    lz_shape shape = g->shape;
    shape.extents[axis] = extent;
    int64_t length = g->shape.extents[axis];
    if (outside == BOUNDARY_WRAP && length == extent && extent > 1) {
        view rolled = view_whole(&shape);
        rolled.map.offset[axis] = -low;
        rolled.map.boundary[axis] = BOUNDARY_WRAP;
        return node_through(c, g, &rolled);
    }
    node *sum = NULL;
    for (int64_t done = 0; done < length && !c->failure;) {
        run next = run_at(outside, extent, low + done);
        next.length = least(next.length, length - done);
        node *part = node_narrow(c, g, axis, done, next.length);
        if (next.step == 0)
            part = node_cast(c, node_total(c, part, 1U << axis), g->dtype);
        view region = view_whole(part ? &part->shape : &shape);
        region.map.offset[axis] = next.start;
        region.map.step[axis] = next.step < 0 ? -1 : 1;
        sum = region_add(c, sum, part, &region, &shape);
        done += next.length;
    }
    return sum;
}

/* Takes the boundaries out of a view, whose source becomes one that reaches as far as it does.
 * False if adding region by region would not do. */
static bool view_unbound(view *v, lz_shape *source)
{
    lz_shape across = shape_reduced(&v->shape, ~axes_overlapping(v));
    bool is_simple = shape_size(&across) <= MOST_PIECES;
    for (int k = 0; k < v->shape.rank; k++)
        is_simple &= __builtin_popcount(v->map.moves[k]) <= 1;
    for (int s = 0; s < source->rank; s++) {
        if (v->map.boundary[s] == BOUNDARY_NONE)
            continue;
        place_range span = map_span(&v->map, &v->shape, s);
        int64_t length = span.high - span.low + 1;
        is_simple &= length / source->extents[s] <= MOST_PIECES / 4;
        source->extents[s] = length;
        v->map.offset[s] -= span.low;
        v->map.boundary[s] = BOUNDARY_NONE;
    }
    return is_simple;
}

/* False if it may leave an element of its source out. */
static bool view_shows_all(const view *v, const lz_shape *source)
{
    for (int s = 0; s < source->rank; s++) {
        place_range span = map_span(&v->map, &v->shape, s);
        int64_t extent = source->extents[s];
        bool is_dense = true;
        for (int k = 0; k < v->shape.rank; k++)
            if (mask_has_axis(v->map.moves[k], s))
                is_dense &= v->map.moves[k] == 1U << s && llabs(v->map.step[k]) == 1;
        bool spans = v->map.boundary[s] == BOUNDARY_WRAP ? span.high - span.low >= extent - 1
                                                         : span.low <= 0 && span.high >= extent - 1;
        if (extent > 1 && !(is_dense && spans))
            return false;
    }
    return true;
}

void view_pull(pull *p)
{
    call *c = p->c;
    const node *x = pull_operand(p, 0);
    view v = {p->y->shape, p->form->as.detail->map};
    unsigned repeated = 0;
    for (int k = 0; k < v.shape.rank; k++) {
        if (v.map.moves[k] != 0 && v.map.step[k] != 0 && v.shape.extents[k] > 1)
            continue;
        repeated |= (unsigned)(v.shape.extents[k] > 1) << k;
        v.shape.extents[k] = 1;
        v.map.moves[k] = 0;
        v.map.step[k] = 0;
    }
    node *g = node_cast(c, node_total(c, p->g, repeated), x->dtype);
    p->gated |= !view_shows_all(&v, &x->shape);
    view unbound = v;
    lz_shape reach = x->shape;
    if (!view_unbound(&unbound, &reach)) {
        node *places = node_through(c, node_places(c, &x->shape), &v);
        pull_add(p, 0, node_add_at(c, pull_take(p, 0), places, g));
        return;
    }
    bool has_boundary = false;
    for (int s = 0; s < reach.rank; s++)
        has_boundary |= v.map.boundary[s] != BOUNDARY_NONE;
    bool continues = !has_boundary && pull_entry(p, 0)->sum.value;
    g = regions_add(c, continues ? pull_take(p, 0) : NULL, g, &unbound, &reach);
    for (int s = 0; s < reach.rank && g; s++)
        if (v.map.boundary[s] != BOUNDARY_NONE)
            g = boundary_fold(c, g, s, v.map.boundary[s], v.map.offset[s] - unbound.map.offset[s],
                              x->shape.extents[s]);
    pull_add(p, 0, g);
}

/* ---- Writes ---- */

void update_pull(pull *p)
{
    call *c = p->c;
    const node *part = pull_operand(p, 1);
    const index_map *region = &p->form->as.detail->map;
    pull_add(p, 1, node_view(c, p->g, &part->shape, region));
    p->gated = true;
    pull_add(p, 0, node_update(c, p->g, node_zeros_like(c, part), region, p->form->in_place));
}

static node *box_read(call *c, node *x, int axis, node *start, int64_t length)
{
    ir_instruction model = {IR_SLICE, .axes = (uint8_t)(1U << axis), .as.number = length};
    return node_make(c, model, 2, (node *[]){x, start});
}

void slice_pull(pull *p)
{
    call *c = p->c;
    node *sum = pull_take(p, 0), *start = pull_operand(p, 1);
    node *before = box_read(c, sum, __builtin_ctz(p->form->axes), start, p->form->as.number);
    p->gated = true;
    pull_add(p, 0,
             node_make(c, (ir_instruction){IR_SPLICE, .axes = p->form->axes}, 3,
                       (node *[]){sum, node_binary(c, OP_ADD, before, p->g), start}));
}

void splice_pull(pull *p)
{
    call *c = p->c;
    const node *part = pull_operand(p, 1);
    node *operands[NODE_MAX_OPERANDS] = {p->g, node_zeros_like(c, part)}, *box = p->g;
    size_t count = 2;
    for (int axis = 0; axis < part->shape.rank; axis++) {
        if (!mask_has_axis(p->form->axes, axis))
            continue;
        operands[count] = pull_operand(p, count);
        box = box_read(c, box, axis, operands[count++], part->shape.extents[axis]);
    }
    pull_add(p, 1, box);
    p->gated = true;
    pull_add(
        p, 0,
        node_make(c, (ir_instruction){IR_SPLICE, .axes = p->form->axes}, (int)count, operands));
}
