/* Phrases for reductions and scans. */
#include "jit/lang/recording.h"
#include "jit/ops/axes.h"
#include "jit/ops/reduction.h"
#include "jit/ops/view.h"
#include "jit/record/phrase.h"

static bool combiner_accumulates(const node *n)
{
    return n->op == COMBINE_SUM || n->op == COMBINE_PRODUCT;
}

/* NumPy widens the integers of a sum or a product unless it is told their type. */
static void say_accumulator(narrator *s, const node *n)
{
    lz_dtype dtype = (lz_dtype)n->dtype;
    if (combiner_accumulates(n) && dtype_accumulated(dtype, LZ_NO_DTYPE) != dtype)
        say(s, ", dtype=%s", lz_dtype_name(dtype));
}

void say_scan(narrator *s, const node *n)
{
    say(s, "cum%s", combiner_names[n->op]);
    say_value(s, "(", n->operands[0]);
    if (n->shape.rank > 1)
        say(s, ", axis=%d", __builtin_ctz(n->axes));
    say_accumulator(s, n);
    say(s, ")");
}

/* All the axes go without saying. */
static void say_axes(narrator *s, const node *n)
{
    int64_t axes[LZ_MAX_RANK];
    int count = 0;
    for (int axis = 0; axis < n->shape.rank; axis++)
        if (mask_has_axis(n->axes, axis))
            axes[count++] = axis;
    if (count == 1 && count < n->shape.rank)
        say(s, ", axis=%d", (int)axes[0]);
    else if (count < n->shape.rank)
        say_integers(s, ", axis=", count, axes);
}

static int64_t reduced_count(const node *n)
{
    return shape_size(&n->operands[0]->shape) / shape_size(&n->shape);
}

static bool drops_reduced_axes(const node *reshape, const node *reduce)
{
    lz_shape shape = shape_without(&reduce->shape, reduce->axes);
    return shape_equal(&shape, &reshape->shape);
}

/* Whether the positions are those that argmin and argmax make. */
static bool counts_along_axes(const node *reduce)
{
    const node *positions = reduce->operands[1];
    lz_shape along = shape_reduced(&positions->shape, ~(unsigned)reduce->axes);
    if (!shape_equal(&along, &positions->shape)) {
        view spread = view_broadcast(&along, &positions->shape);
        if (!view_matches(&spread, positions))
            return false;
        positions = positions->operands[0];
    }
    if (!shape_equal(&along, &positions->shape))
        return false;
    if (along.rank > 1 && positions->kind == NODE_RESHAPE)
        positions = positions->operands[0];
    return positions->kind == NODE_IOTA &&
           positions->dtype == position_dtype(reduced_count(reduce));
}

/* The reduction that one of NumPy's functions with keepdims makes to give this node, or NULL. */
static const node *numpy_reduction(const narrator *s, const node *n)
{
    bool widened = n->kind == NODE_APPLY && n->op == OP_CAST && n->dtype == LZ_INT64;
    const node *reduce = widened ? inner_of(s, n, 0, NODE_REDUCE) : n;
    if (!reduce || reduce->kind != NODE_REDUCE || reduced_count(reduce) == 1)
        return NULL;
    if (reduce->op == COMBINE_ARGMIN || reduce->op == COMBINE_ARGMAX)
        return n->dtype == LZ_INT64 && reduce->component == 1 && counts_along_axes(reduce) ? reduce
                                                                                           : NULL;
    return widened || reduce->op == COMBINE_MOMENTS ? NULL : reduce;
}

static void say_numpy_reduction(narrator *s, const node *reduce, bool keepdims)
{
    bool is_test = reduce->dtype == LZ_BOOL && combiner_accumulates(reduce);
    say(s, "%s", !is_test ? combiner_names[reduce->op] : reduce->op == COMBINE_SUM ? "any" : "all");
    say_value(s, "(", reduce->operands[0]);
    say_axes(s, reduce);
    if (!is_test)
        say_accumulator(s, reduce);
    say(s, "%s)", keepdims ? ", keepdims=True" : "");
}

static void say_exact_reduction(narrator *s, const node *n)
{
    say(s, "lz.reduce(\"%s\", [", combiner_names[n->op]);
    for (int i = 0; i < n->operand_count; i++)
        say_value(s, i > 0 ? ", " : "", n->operands[i]);
    say(s, "]");
    say_axes(s, n);
    if (n->component > 0)
        say(s, ", part=%d", n->component);
    say(s, ")");
}

bool say_reduction(narrator *s, const node *n)
{
    bool keepdims = n->kind != NODE_RESHAPE;
    const node *kept = keepdims ? n : inner_of(s, n, 0, (node_kind)n->operands[0]->kind);
    const node *reduce = kept ? numpy_reduction(s, kept) : NULL;
    if (reduce && (keepdims || drops_reduced_axes(n, reduce)))
        say_numpy_reduction(s, reduce, keepdims);
    else if (n->kind == NODE_REDUCE)
        say_exact_reduction(s, n);
    else
        return false;
    return true;
}
