/* lazuli/toolbox/layers.h in the language. */
#include "toolbox/language/bindings.h"

#define STEPS "stride=1, padding=0, dilation=1)"
#define STEPS_FROM(first)                                                       \
    lz_argument_integers(call, first), lz_argument_integers(call, (first) + 1), \
        lz_argument_integers(call, (first) + 2)

/* With data, it folds. */
static void call_patches(lz_invocation *call, void *data)
{
    lz_return(call,
              (data ? lz_fold_at : lz_unfold_at)(LZ_HERE, lz_argument_array(call, 0),
                                                 lz_argument_integers(call, 1), STEPS_FROM(2)));
}

static void call_conv2d(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_conv2d_at(LZ_HERE, lz_argument_array(call, 0), lz_argument_array(call, 1),
                                 STEPS_FROM(2)));
}

/* With data, it is that by the weights. */
static void call_conv2d_gradient(lz_invocation *call, void *data)
{
    lz_return(call, (data ? lz_conv2d_weight_gradient_at : lz_conv2d_input_gradient_at)(
                        LZ_HERE, lz_argument_array(call, 0), lz_argument_array(call, 1),
                        lz_argument_integers(call, 2), STEPS_FROM(3)));
}

const binding layer_bindings[] = {
    {"unfold(x, window, " STEPS, .function = call_patches},
    {"fold(patches, shape, " STEPS, call_patches, "fold"},
    {"conv2d(x, weights, " STEPS, .function = call_conv2d},
    {"conv2d_input_gradient(outer, weights, shape, " STEPS, .function = call_conv2d_gradient},
    {"conv2d_weight_gradient(outer, x, window, " STEPS, call_conv2d_gradient, "weights"},
    {0}};
