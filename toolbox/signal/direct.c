/* Convolution as a sum of products: in the graph for a few taps, and otherwise by tiles.c. */
#include "toolbox/signal/convolution.h"

enum {
    FEW_BORDERED_TAPS = 6,
    FEW_RESULTS = 1024,
    MANY_TAPS = 4096
};

typedef struct factors {
    bordered image;
    lz_array weights;
} factors;

static lz_array product_term(task *t, const tap *k, const void *data)
{
    const factors *f = data;
    lz_array term = lz_mul(tap_pixels(t, k, f->image.pixels), tap_weight(t, k, f->weights));
    /* Past a constant border there is no term, even for a weight that is not finite. */
    return f->image.filled ? lz_where(tap_pixels(t, k, f->image.inside), term, 0) : term;
}

static lz_array convolve_in_graph(task *t, convolution c)
{
    factors f = {bordered_of(t, c.x, c.around, c.border, LZ_OPERAND(0)),
                 c.correlates ? c.weights : lz_flip(c.weights, axes_last(c.size.rank))};
    return window_fold(t, c.size, FOLD_SUM, product_term, &f);
}

lz_array convolve_directly(task *t, convolution c)
{
    if (!window_cost_check(t, c.size, c.weights, window_taps(c.result)))
        return t->failure;
    /* In the graph every tap tests the border, which soon costs more than fusion saves. */
    bool padded = false;
    for (int k = 0; k < c.size.rank; k++)
        padded |= c.around.before[k] > 0 || c.around.after[k] > 0;
    bool few = window_taps(c.size) <= (padded ? FEW_BORDERED_TAPS : FEW_TAPS);
    /* Tiles share out results only, while a reduction also shares out one long sum. */
    bool narrow = window_taps(c.size) > MANY_TAPS && window_taps(c.result) <= FEW_RESULTS &&
                  c.result.rank + c.size.rank <= LZ_MAX_RANK;
    return few || narrow || !tiles_are_possible(&c)
               ? convolve_in_graph(t, c)
               : convolution_derive(t, tiles_fold(t, c, FOLD_SUM), &c);
}
