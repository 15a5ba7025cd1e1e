/* Contracts a network two factors at a time. */
#include "jit/ops/network.h"

#include "jit/ir/contraction.h"
#include "jit/ops/axes.h"
#include "jit/ops/elementwise.h"
#include "jit/ops/reduction.h"
#include "jit/ops/view.h"
#include "lazuli/elementwise.h"

typedef uint64_t label_set;

static bool set_has(label_set set, int label)
{
    return (set >> label & 1) != 0;
}

static label_set set_of(const label_list *list)
{
    label_set set = 0;
    for (int i = 0; i < list->count; i++)
        set |= (label_set)1 << list->items[i];
    return set;
}

/* Appends those of `from` that are wanted and new. There must be room. */
static void labels_take(label_list *list, const label_list *from, label_set wanted)
{
    for (int i = 0; i < from->count; i++)
        if (set_has(wanted & ~set_of(list), from->items[i]))
            list->items[list->count++] = from->items[i];
}

static lz_shape shape_of(const network *net, const label_list *list)
{
    lz_shape shape = {.rank = list->count};
    for (int i = 0; i < list->count; i++)
        shape.extents[i] = net->extents[list->items[i]];
    return shape;
}

/* A double, since a pair that is only being considered may be vast. */
static double size_of(const network *net, label_set set)
{
    double size = 1;
    for (; set != 0; set &= set - 1)
        size *= (double)net->extents[__builtin_ctzll(set)];
    return size;
}

/* The labels that are still needed once factors i and j are gone. */
static label_set labels_needed(const network *net, int i, int j)
{
    label_set needed = set_of(&net->result);
    for (int k = 0; k < net->count; k++)
        needed |= k != i && k != j ? set_of(&net->factors[k].labels) : 0;
    return needed;
}

/* ---- One factor ---- */

/* It with an axis for each of these labels, of extent 1 where it lacks one. */
static node *factor_arrange(call *c, const factor *f, const label_list *order)
{
    view v = {0};
    for (int i = 0; i < order->count && f->value; i++) {
        unsigned moves = 0;
        for (int axis = 0; axis < f->labels.count; axis++)
            moves |= (unsigned)(f->labels.items[axis] == order->items[i]) << axis;
        view_append(&v, moves ? f->value->shape.extents[__builtin_ctz(moves)] : 1, moves,
                    moves > 0);
    }
    return node_through(c, f->value, &v);
}

/* Takes its diagonals, and drops its axes of extent 1, after which nothing broadcasts. */
static void factor_simplify(call *c, factor *f)
{
    label_set longer = 0;
    for (int axis = 0; axis < f->labels.count; axis++)
        longer |= (label_set)(f->value->shape.extents[axis] > 1) << f->labels.items[axis];
    label_list own = {0};
    labels_take(&own, &f->labels, longer);
    *f = (factor){factor_arrange(c, f, &own), own};
}

/* Sums over its labels other than those needed. */
static void factor_sum(call *c, const network *net, factor *f, label_set needed)
{
    unsigned axes = 0;
    for (int axis = 0; axis < f->labels.count; axis++)
        axes |= (unsigned)!set_has(needed, f->labels.items[axis]) << axis;
    if (axes == 0)
        return;
    label_list left = {0};
    labels_take(&left, &f->labels, needed);
    lz_shape shape = shape_of(net, &left);
    node *sums = node_combine(c, COMBINE_SUM, axes, node_widen(c, f->value));
    *f = (factor){node_reshape(c, sums, &shape), left};
}

/* ---- Two factors ---- */

/* What each label of a pair is to its product. */
typedef struct label_roles {
    label_set batch, rows, columns, depth;
} label_roles;

static factor pair_by_broadcast(call *c, const network *net, const factor *pair, label_set needed)
{
    /* The larger is walked in its own order. */
    bool second = shape_size(&pair[1].value->shape) > shape_size(&pair[0].value->shape);
    factor terms = {.labels = pair[second].labels};
    labels_take(&terms.labels, &pair[!second].labels, UINT64_MAX);
    node *left = node_widen(c, factor_arrange(c, &pair[0], &terms.labels));
    node *right = node_widen(c, factor_arrange(c, &pair[1], &terms.labels));
    terms.value = node_binary(c, OP_MULTIPLY, left, right);
    factor_sum(c, net, &terms, needed);
    return terms;
}

static factor pair_by_matrices(call *c, const network *net, const factor *pair, label_roles roles)
{
    const label_set matrices[][2] = {{roles.rows, roles.depth}, {roles.depth, roles.columns}};
    factor product = {0};
    labels_take(&product.labels, &pair[0].labels, roles.batch);
    node *sides[2];
    for (int i = 0; i < 2; i++) {
        label_list order = product.labels;
        lz_shape shape = {3, {(int64_t)size_of(net, roles.batch)}};
        for (int axis = 0; axis < 2; axis++) {
            int first = order.count;
            labels_take(&order, &pair[i && axis].labels, matrices[i][axis]);
            lz_shape extents = shape_of(net, &order);
            shape.extents[1 + axis] = shape_span(&extents, first, order.count - first);
        }
        sides[i] = node_reshape(c, factor_arrange(c, &pair[i], &order), &shape);
    }
    if (sides[0] && sides[1] && sides[0]->dtype != sides[1]->dtype)
        for (int i = 0; i < 2; i++)
            sides[i] = node_widen(c, sides[i]);
    labels_take(&product.labels, &pair[0].labels, roles.rows);
    labels_take(&product.labels, &pair[1].labels, roles.columns);
    lz_shape shape = shape_of(net, &product.labels);
    product.value =
        node_reshape(c, node_make(c, (ir_instruction){.kind = IR_CONTRACT}, 2, sides), &shape);
    return product;
}

static factor pair_contract(call *c, const network *net, const factor *pair, label_set needed)
{
    label_set left = set_of(&pair[0].labels), right = set_of(&pair[1].labels);
    label_roles roles = {left & right & needed, left & ~right, right & ~left,
                         left & right & ~needed};
    if (!rank_check(c, __builtin_popcountll((left | right) & needed)))
        return (factor){0};
    bool is_thin = !roles.rows || !roles.columns || !roles.depth;
    return is_thin && __builtin_popcountll(left | right) <= LZ_MAX_RANK
               ? pair_by_broadcast(c, net, pair, needed)
               : pair_by_matrices(c, net, pair, roles);
}

/* ---- The order ---- */

/* Less is better, by the first of these that differs. */
typedef struct pair_merit {
    double obstacles; /* it has too many axes, or no label in common */
    double growth, work;
} pair_merit;

static pair_merit merit_of(const network *net, int i, int j)
{
    label_set left = set_of(&net->factors[i].labels), right = set_of(&net->factors[j].labels);
    label_set kept = (left | right) & labels_needed(net, i, j);
    return (pair_merit){2 * (__builtin_popcountll(kept) > LZ_MAX_RANK) + !(left & right),
                        size_of(net, kept) - size_of(net, left) - size_of(net, right),
                        size_of(net, left | right)};
}

static bool merit_beats(pair_merit a, pair_merit b)
{
    return a.obstacles != b.obstacles ? a.obstacles < b.obstacles
           : a.growth != b.growth     ? a.growth < b.growth
                                      : a.work < b.work;
}

/* Greedily replaces the pair whose product shrinks the network most. */
static void network_step(call *c, network *net)
{
    int first = 0, second = 1;
    pair_merit best = merit_of(net, 0, 1);
    for (int j = 2; j < net->count; j++) {
        for (int i = 0; i < j; i++) {
            pair_merit own = merit_of(net, i, j);
            if (!merit_beats(own, best))
                continue;
            best = own;
            first = i;
            second = j;
        }
    }
    /* The result's last axis is best among the columns, along which a product is stored. */
    const label_list *result = &net->result;
    label_set rows = set_of(&net->factors[first].labels) & ~set_of(&net->factors[second].labels);
    bool turned = result->count > 0 && set_has(rows, result->items[result->count - 1]);
    const factor pair[] = {net->factors[turned ? second : first],
                           net->factors[turned ? first : second]};
    net->factors[first] = pair_contract(c, net, pair, labels_needed(net, first, second));
    net->factors[second] = net->factors[--net->count];
}

node *node_network(call *c, network *net)
{
    lz_shape shape = shape_of(net, &net->result);
    lz_dtype dtype = (lz_dtype)net->factors[0].value->dtype;
    bool is_empty = false;
    for (const factor *f = net->factors; f < net->factors + net->count; f++) {
        dtype = lz_promote_types(dtype, (lz_dtype)f->value->dtype);
        is_empty |= shape_size(&f->value->shape) == 0;
    }
    if (is_empty || !call_check_shape(c, &shape))
        return node_broadcast(c, node_constant(c, dtype, 0), &shape);
    for (factor *f = net->factors; f < net->factors + net->count; f++) {
        factor_simplify(c, f);
        f->value = node_cast(c, f->value, dtype);
    }
    for (int i = 0; i < net->count; i++)
        factor_sum(c, net, &net->factors[i], labels_needed(net, i, i));
    while (net->count > 1 && !c->failure)
        network_step(c, net);
    return c->failure ? NULL : node_cast(c, factor_arrange(c, net->factors, &net->result), dtype);
}
