/* The interior version of a kernel. Away from the ends of the axes no position is clamped, wrapped
 * or selected, and no update of a border applies. So each store, or term of a reduction, gets a
 * twin without all that, whose loads and stores are plain vectors, for the steps that lie in
 * a box. */
#include "jit/plan/box.h"
#include "jit/plan/scheduler.h"

#include <math.h>

enum {
    LEAST_ELEMENTS = 4096, /* fewer take less time than a second version takes to build */
    MOST_VALUES = 900,     /* in a kernel that may take twice as long to build */
    LEAST_ROW = 48,        /* with room for a vector between the two at its ends */
    WARP_ELEMENTS =
        4 * WARP, /* a GPU's box ends on these, since a warp runs both sides of a branch */
    LEAST_GPU_ROW = 8 * WARP_ELEMENTS,
    ARGUMENT_RESERVE = 64
};

typedef struct simplifier {
    cluster *d;
    box inside;
    value_id *twins; /* by place in the order */
} simplifier;

#define NOT_SIMPLER UINT32_MAX

static value_id twin_of(const simplifier *s, value_id id)
{
    return s->twins[cluster_value(s->d, id)->place - 1];
}

static value_id truth_of(cluster *d, bool truth)
{
    return cluster_intern(
        d, (value){.kind = INSTRUCTION_CONSTANT, .dtype = LZ_BOOL, .number = truth}, NULL);
}

static value_id quotient_simplify(simplifier *s, const value *v)
{
    sum dividend = sum_of(0);
    sum_add(s->d, &dividend, v->operands[0], 1);
    double by = (double)v->number, whole = floor(box_middle(&s->inside, s->d, &dividend) / by);
    if (isnan(whole) || !box_confine(&s->inside, s->d, &dividend, whole * by, whole * by + by - 1))
        return NOT_SIMPLER;
    return position_affine(s->d, 0, 0, (int64_t)whole);
}

/* Of a minimum, a maximum or a test for equality of two positions. */
static value_id comparison_simplify(simplifier *s, const value *v)
{
    sum difference = sum_of(0);
    sum_add(s->d, &difference, v->operands[0], 1);
    sum_add(s->d, &difference, v->operands[1], -1);
    double gap = v->op == OP_EQUAL;
    if (v->op == OP_EQUAL && difference.count == 0)
        return truth_of(s->d, difference.offset == 0);
    bool above = box_middle(&s->inside, s->d, &difference) > 0;
    if (!box_confine(&s->inside, s->d, &difference, above ? gap : -INFINITY,
                     above ? INFINITY : -gap))
        return NOT_SIMPLER;
    return v->op == OP_EQUAL ? truth_of(s->d, false) : v->operands[above == (v->op == OP_MINIMUM)];
}

static value_id apply_simplify(simplifier *s, const value *v)
{
    const value *a = cluster_value(s->d, v->operands[0]), *b = cluster_value(s->d, v->operands[1]);
    if ((v->op == OP_MINIMUM || v->op == OP_MAXIMUM || v->op == OP_EQUAL) &&
        a->kind == INSTRUCTION_SUM && b->kind == INSTRUCTION_SUM)
        return comparison_simplify(s, v);
    bool known = a->kind == INSTRUCTION_CONSTANT && a->dtype == LZ_BOOL;
    if (v->op == OP_WHERE && known)
        return v->operands[a->number ? 1 : 2];
    if (v->op != OP_LOGICAL_AND || a->dtype != LZ_BOOL || b->dtype != LZ_BOOL)
        return NOT_SIMPLER;
    return known                             ? v->operands[a->number != 0]
           : b->kind == INSTRUCTION_CONSTANT ? v->operands[b->number == 0]
                                             : NOT_SIMPLER;
}

static value_id sum_twin(simplifier *s, const value *v)
{
    sum twin = sum_of(v->number);
    for (uint32_t i = 0; i < v->term_count; i++) {
        term t = cluster_terms(s->d, v)[i];
        sum_add(s->d, &twin, twin_of(s, t.value), t.coefficient);
    }
    return sum_finish(s->d, &twin);
}

static value_id value_twin(simplifier *s, value_id id)
{
    value model = *cluster_value(s->d, id);
    if (model.kind == INSTRUCTION_SUM)
        return sum_twin(s, &model);
    term arguments[LZ_MAX_PARAMETERS];
    bool changed = false;
    for (uint32_t i = 0; i < model.term_count; i++) {
        value_id argument = cluster_terms(s->d, &model)[i].value;
        arguments[i] = (term){twin_of(s, argument), 1};
        changed |= arguments[i].value != argument;
    }
    for (int i = 0; i < model.operand_count; i++) {
        changed |= twin_of(s, model.operands[i]) != model.operands[i];
        model.operands[i] = twin_of(s, model.operands[i]);
    }
    value_id simpler = model.kind == INSTRUCTION_QUOTIENT ? quotient_simplify(s, &model)
                       : model.kind == INSTRUCTION_APPLY  ? apply_simplify(s, &model)
                                                          : NOT_SIMPLER;
    model.place = 0;
    return simpler != NOT_SIMPLER ? simpler : changed ? cluster_intern(s->d, model, arguments) : id;
}

/* ---- The whole ---- */

/* The space whose step could be written twice, or -1: a loop along long rows, or else space 0. */
static int space_choose(const cluster *d, const device_limits *limits)
{
    int space = d->space_count == 2 && last_extent(d, 1) >= LEAST_ROW;
    if (d->order.count > MOST_VALUES || (space == 0 && d->split.parts > 0) ||
        cluster_count(d, cluster_path(d, space)) < LEAST_ELEMENTS ||
        (limits->gpu_form && d->space_count > 1))
        return -1;
    bool bends = false;
    for (size_t place = 0; place < d->order.count; place++) {
        const value *v = ordered_value(d, place);
        int own = cluster_space_of(d, v->axes);
        /* A fault must not depend on the version that runs, and a loop must run only once. */
        if (v->kind == INSTRUCTION_CHECK || v->kind == INSTRUCTION_SCAN ||
            (v->kind == INSTRUCTION_STORE && own > space) ||
            (own == 1 && space == 1 && v->stage > 0))
            return -1;
        bends |= (v->kind == INSTRUCTION_QUOTIENT || v->kind == INSTRUCTION_APPLY) &&
                 (v->dtype == INDEX_DTYPE || v->op == OP_EQUAL);
    }
    return bends ? space : -1;
}

/* Both versions of a loop's step add to the same accumulators. */
static void terms_version(simplifier *s, value_id reduction)
{
    for (int i = 0; i < cluster_value(s->d, reduction)->operand_count; i++) {
        value_id general = cluster_value(s->d, reduction)->operands[i];
        value either = {.kind = INSTRUCTION_EITHER,
                        .dtype = cluster_value(s->d, general)->dtype,
                        .operand_count = 2,
                        .operands = {general, twin_of(s, general)}};
        if (either.operands[1] != general &&
            cluster_space_of(s->d, cluster_value(s->d, general)->axes) > 0) {
            value_id added = cluster_intern(s->d, either, NULL);
            cluster_value(s->d, reduction)->operands[i] = added;
        }
    }
}

static void twins_add(simplifier *s)
{
    cluster *d = s->d;
    for (size_t place = 0; place < d->order.count && !d->failed; place++) {
        value_id id = d->order.items[place];
        bool outside = d->versioned > 0 && cluster_value(d, id)->stage > 0;
        if (outside && cluster_value(d, id)->kind == INSTRUCTION_REDUCE)
            terms_version(s, id);
        s->twins[place] = outside ? id : value_twin(s, id);
    }
    for (size_t i = 0; i < d->stores.count && !d->failed; i++) {
        value_id store = d->stores.items[i];
        bool inside = cluster_space_of(d, cluster_value(d, store)->axes) == d->versioned;
        d->failed = !list_push(&d->interior, inside ? twin_of(s, store) : store);
    }
}

/* A copy of a position on at most one axis. Were a bound to share a parameter with a number that
 * happens to equal it, those sizes would have a program of their own. */
static value_id bound_set_apart(cluster *d, value_id position, int axis)
{
    value model = *cluster_value(d, position);
    term only = model.term_count > 0 ? *cluster_terms(d, &model) : (term){0};
    model.op = (uint8_t)(1 + axis);
    model.place = model.versions = 0;
    return cluster_intern(d, model, &only);
}

static void guards_add(cluster *d, const box *inside, const device_limits *limits)
{
    for (int axis = 0; axis < d->axis_count; axis++) {
        int64_t low = inside->low[axis], end = inside->end[axis];
        if (limits->gpu_form && axis == last_axis(d, 0)) {
            low = round_up(low, WARP_ELEMENTS);
            end -= end < d->extents[axis] ? end % WARP_ELEMENTS : 0;
        }
        if (end - low == d->extents[axis])
            continue;
        value guard = {.kind = INSTRUCTION_WITHIN, .dtype = LZ_BOOL, .operand_count = 2};
        guard.operands[0] = position_affine(d, d->axis_values[axis], 1, -low);
        guard.operands[1] = position_affine(d, 0, 0, greatest(end - low, 0));
        for (int i = 0; i < 2 && !d->failed; i++)
            guard.operands[i] = bound_set_apart(d, guard.operands[i], axis);
        value_id added = cluster_intern(d, guard, NULL);
        d->failed |= !list_push(&d->interior, added);
    }
}

static void versions_mark(cluster *d)
{
    for (size_t i = 0; i < d->stores.count; i++)
        cluster_value(d, d->stores.items[i])->versions |= VERSION_GENERAL;
    for (size_t i = 0; i < d->interior.count; i++)
        cluster_value(d, d->interior.items[i])->versions |= VERSION_INTERIOR;
    for (size_t place = d->order.count; place-- > 0;) {
        const value *v = ordered_value(d, place);
        for (int i = 0; i < v->operand_count; i++) {
            uint8_t own = i == 0 ? VERSION_GENERAL : VERSION_INTERIOR;
            cluster_value(d, v->operands[i])->versions |=
                v->kind == INSTRUCTION_EITHER ? own : v->versions;
        }
        for (uint32_t i = 0; i < v->term_count; i++)
            cluster_value(d, cluster_terms(d, v)[i].value)->versions |= v->versions;
    }
}

/* Whether it spares the vectors some work, and its parameters fit. */
static bool interior_pays(const cluster *d, const device_limits *limits, axis_set along)
{
    int64_t spared = 0, bytes = d->argument_bytes + ARGUMENT_RESERVE;
    for (size_t place = 0; place < d->order.count; place++) {
        const value *v = ordered_value(d, place);
        /* Outside its step the interior's loads would be made for positions outside the box. */
        if (v->kind == INSTRUCTION_LOAD && v->versions == VERSION_INTERIOR &&
            cluster_space_of(d, v->axes) < d->versioned)
            return false;
        if (v->kind != INSTRUCTION_SUM && v->kind != INSTRUCTION_WITHIN && v->axes & along)
            spared += (v->versions == VERSION_GENERAL) - (v->versions == VERSION_INTERIOR);
        if (v->kind == INSTRUCTION_SUM && v->versions == VERSION_INTERIOR)
            bytes += 4;
    }
    return spared > 0 && bytes <= limits->parameter_bytes;
}

void interior_drop(cluster *d)
{
    d->interior.count = 0;
    d->versioned = 0;
    for (size_t i = 0; i < d->values.count; i++) {
        value *v = &d->values.items[i];
        v->versions = 0;
        /* Ordering puts the operand of a demand in its place. */
        if (v->kind == INSTRUCTION_EITHER)
            v->kind = VALUE_DEMAND;
    }
    cluster_order(d);
}

void interior_add(cluster *d, const device_limits *limits)
{
    int space = d->failed ? -1 : space_choose(d, limits);
    if (space < 0)
        return;
    const axis_list *list = &d->spaces[space].list;
    axis_set free_axes = cluster_path(d, space), along = last_axis_set(d, space);
    if (last_extent(d, space) < (limits->gpu_form ? LEAST_GPU_ROW : LEAST_ROW))
        free_axes &= ~along;
    /* Vectors then run on into the axis before. */
    if (last_extent(d, space) < LEAST_ROW && list->count > 1)
        along |= (axis_set)1 << list->axes[list->count - 2];
    d->versioned = (uint8_t)space;
    simplifier s = {d, box_whole(d, free_axes), calloc(d->order.count, sizeof(value_id))};
    d->failed = !s.twins;
    twins_add(&s);
    free(s.twins);
    guards_add(d, &s.inside, limits);
    cluster_order(d);
    if (d->failed)
        return;
    versions_mark(d);
    if (!interior_pays(d, limits, along))
        interior_drop(d);
}
