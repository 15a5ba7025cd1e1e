/* Phrases for the operations made of fixed kernels. Which kernels those are depends on the device,
 * so each operation is asked what it was given. */
#include "jit/ops/scatter.h"
#include "jit/ops/sort.h"
#include "jit/record/phrase.h"

#include <inttypes.h>

static void say_sort(narrator *s, const sort_request *sort)
{
    const lz_shape *shape = &sort->source->shape;
    if (sort->keep == shape->extents[shape->rank - 1]) {
        say_value(s, sort->gives_values ? "sort(" : "argsort(", sort->source);
        say(s, "%s)", sort->descending ? ", descending=True" : "");
    } else {
        say_value(s, "top_k(", sort->source);
        say(s, ", %" PRId64 "%s)[%d]", sort->keep, sort->descending ? "" : ", mode=\"smallest\"",
            !sort->gives_values);
    }
}

static void say_uncast(narrator *s, const char *before, uncast input)
{
    bool lost = input.source->dtype != input.dtype;
    say(s, "%s%s", before, lost ? lz_dtype_name(input.dtype) : "");
    say_value(s, lost ? "(" : "", input.source);
    text_put(&s->words, lost ? ")" : "");
}

/* Whether scatter() makes this very request of the indices under the positions' check. */
static bool scatter_is_plain(const scatter_request *scatter)
{
    const node *positions = scatter->positions.source, *values = scatter->values.source;
    lz_shape shape = scatter->base.source->shape;
    if (positions->kind != NODE_CHECK || positions->as.check.extent != shape.extents[scatter->axis])
        return false;
    shape.extents[scatter->axis] = positions->shape.extents[0];
    if (values->kind == NODE_VIEW && shape_size(&values->operands[0]->shape) == 1)
        return false;
    return values->shape.rank == 0 || shape_equal(&shape, &values->shape);
}

static void say_scatter(narrator *s, scatter_request scatter)
{
    bool plain = scatter_is_plain(&scatter);
    if (plain) {
        const node *indices = scatter.positions.source->operands[0];
        scatter.positions = (uncast){indices, (lz_dtype)indices->dtype};
    }
    say(s, "%sscatter%s", plain ? "" : "lz.", scatter.adds ? "_add" : "");
    say_uncast(s, "(", scatter.base);
    say_uncast(s, ", ", scatter.positions);
    say_uncast(s, ", ", scatter.values);
    say(s, ", axis=%d)", scatter.axis);
}

bool say_fixed(narrator *s, const node *n)
{
    sort_request sort;
    scatter_request scatter;
    bool right = false;
    if (sort_recognise(n, &sort)) {
        say_sort(s, &sort);
    } else if (scatter_recognise(n, &scatter)) {
        say_scatter(s, scatter);
    } else if (search_recognise(n, &right)) {
        say_call(s, "searchsorted", 2, (const node *const *)n->operands);
        say(s, "%s)", right ? ", side=\"right\"" : "");
    } else if (n == tally_recognise(n)) {
        say_value(s, "lz.tally(", n->operands[0]);
        say(s, ")");
    } else if (nonzero_recognise(n)) {
        say_value(s, "lz.positions(", n->operands[0]);
        say(s, ", %" PRId64 ")", n->shape.extents[0]);
    } else {
        return false;
    }
    return true;
}
