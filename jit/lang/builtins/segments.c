/* Segmented reductions, and the checks of their bounds. */
#include "jit/ops/segments.h"

#include "jit/lang/builtin.h"
#include "jit/lang/convert.h"

static value call_segmented(machine *m, const value *a)
{
    const segmented *kind = m->function->segmented;
    lz_array x = as_array(m, &a[0], "array");
    lz_array bounds = as_array(m, &a[1], kind->by_offsets ? "offsets" : "indices");
    lz_reduction how = {as_axes(m, &a[2], "axis"), .dtype = as_dtype(m, &a[3], LZ_NO_DTYPE)};
    if (!how.axes.listed && lz_rank(x) > 1)
        return machine_fail(m, LZ_ERROR_ARGUMENT, "it takes one axis, not None");
    return machine_array(m, segmented_call(machine_site(m), kind, x, bounds, &how));
}

static value call_checked(machine *m, const value *a)
{
    bool offsets = m->function->fill != 0;
    lz_array given = as_array(m, &a[0], offsets ? "offsets" : "positions");
    int64_t extent = as_integer(m, &a[1], offsets ? "length" : "extent");
    return machine_array(m, (offsets ? lz_checked_offsets_at
                                     : lz_checked_positions_at)(machine_site(m), given, extent));
}

/* clang-format off */
#define REDUCEAT(name, how, logical)                                                   \
    {name ".reduceat(array, indices, axis=0, dtype=None, out=None)", call_segmented,   \
     .segmented = &(const segmented){name ".reduceat", how, logical, false}}
#define BY_OFFSETS(name, how, logical)                                                 \
    {name "(array, offsets, axis=0, dtype=None)", call_segmented,                      \
     .segmented = &(const segmented){name, how, logical, true}}
/* clang-format on */

const builtin segment_builtins[] = {
    REDUCEAT("add", SEGMENT_ADD, false),
    REDUCEAT("multiply", SEGMENT_MULTIPLY, false),
    REDUCEAT("minimum", SEGMENT_MINIMUM, false),
    REDUCEAT("maximum", SEGMENT_MAXIMUM, false),
    REDUCEAT("fmin", SEGMENT_FMIN, false),
    REDUCEAT("fmax", SEGMENT_FMAX, false),
    REDUCEAT("bitwise_and", SEGMENT_AND, false),
    REDUCEAT("bitwise_or", SEGMENT_OR, false),
    REDUCEAT("bitwise_xor", SEGMENT_XOR, false),
    REDUCEAT("logical_and", SEGMENT_AND, true),
    REDUCEAT("logical_or", SEGMENT_OR, true),
    REDUCEAT("logical_xor", SEGMENT_XOR, true),
    BY_OFFSETS("segment_sum", SEGMENT_ADD, false),
    BY_OFFSETS("segment_prod", SEGMENT_MULTIPLY, false),
    BY_OFFSETS("segment_min", SEGMENT_MINIMUM, false),
    BY_OFFSETS("segment_max", SEGMENT_MAXIMUM, false),
    BY_OFFSETS("segment_any", SEGMENT_OR, true),
    BY_OFFSETS("segment_all", SEGMENT_AND, true),
    {"checked_positions(positions, extent)", call_checked, .fill = 0},
    {"checked_offsets(offsets, length)", call_checked, .fill = 1},
    {0},
};
