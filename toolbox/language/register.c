#include "toolbox/language/bindings.h"

#include "support/shapes.h"
#include "toolbox/fft/plan.h"
#include "toolbox/linalg/foreigns.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum {
    LONGEST_SIGNATURE = 256
};

static const binding *const tables[] = {sampling_bindings, signal_bindings, image_bindings,
                                        fft_bindings,      linalg_bindings, sparse_bindings,
                                        analysis_bindings, layer_bindings,  feature_bindings,
                                        mersenne_bindings, figure_bindings, namesake_bindings};

/* A row is np.name as well, which the user's own `name` then cannot hide. SciPy's and plots are
 * not. */
static lz_status binding_register(lz_site site, lz_context *context, const binding *row)
{
    void *data = (void *)row->data;
    lz_status status = lz_register_function_at(site, context, row->signature, row->function, data);
    if (status != LZ_OK || strncmp(row->signature, "np.", 3) == 0 ||
        strncmp(row->signature, "sparse.", 7) == 0 || strncmp(row->signature, "plot.", 5) == 0)
        return status;
    char prefixed[LONGEST_SIGNATURE];
    (void)snprintf(prefixed, sizeof prefixed, "np.%s", row->signature);
    return lz_register_function_at(site, context, prefixed, row->function, data);
}

lz_status lz_register_toolbox_at(lz_site site, lz_context *context)
{
    /* Recordings name the foreign calls. */
    lz_status status = fft_register(site, context);
    if (status == LZ_OK)
        status = lapack_register(site, context);
    for (size_t k = 0; k < sizeof tables / sizeof tables[0]; k++)
        for (const binding *row = tables[k]; row->signature && status == LZ_OK; row++)
            status = binding_register(site, context, row);
    return status;
}

bool argument_is_none(lz_invocation *call, int argument)
{
    return lz_argument_kind_of(call, argument) == LZ_ARGUMENT_NONE;
}

void argument_require_none(lz_invocation *call, int argument, const char *name)
{
    char message[64];
    (void)snprintf(message, sizeof message, "%s must be None", name);
    if (!argument_is_none(call, argument))
        lz_invocation_fail(call, LZ_ERROR_PROGRAM, message);
}

lz_dtype dtype_widest(lz_invocation *call, lz_dtype dtype)
{
    bool doubles = lz_status_of(lz_scalar(lz_invocation_context(call), LZ_FLOAT64, 0)) == LZ_OK;
    if (dtype_is_complex(dtype))
        return doubles ? LZ_COMPLEX128 : LZ_COMPLEX64;
    return doubles ? LZ_FLOAT64 : LZ_FLOAT32;
}

static int int_of(int64_t value)
{
    return value < INT_MIN ? INT_MIN : value > INT_MAX ? INT_MAX : (int)value;
}

int argument_int(lz_invocation *call, int argument)
{
    return int_of(lz_argument_integer(call, argument));
}

lz_axes argument_axes(lz_invocation *call, int argument)
{
    if (argument_is_none(call, argument))
        return LZ_ALL_AXES;
    lz_shape numbers = lz_argument_integers(call, argument);
    lz_axes axes = {.listed = true, .count = numbers.rank};
    for (int k = 0; k < numbers.rank; k++)
        axes.items[k] = int_of(numbers.extents[k]);
    return axes;
}

lz_pad_mode argument_border(lz_invocation *call, int argument)
{
    static const char *const modes[] = {"constant", "edge", "symmetric", "reflect", "wrap", NULL};
    return (lz_pad_mode)lz_argument_choice(call, argument, modes);
}
