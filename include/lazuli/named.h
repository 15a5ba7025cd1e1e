/* Any function of the language, called from C by its name and with NumPy's arguments.
 *
 *     lz_array q = lz_named("quantile", x, LZ_LIST(0.1, 0.9), LZ_KEYWORD("axis", 0));
 *     lz_array grids[2];
 *     lz_named_all("meshgrid", 2, grids, x, y, LZ_KEYWORD("indexing", "ij"));
 *
 * lazuli/numpy.h has a macro for each name that has no C function of its own. */
#ifndef LAZULI_NAMED_H
#define LAZULI_NAMED_H

#include "builtins.h"

#include <string.h>

LZ_BEGIN_DECLARATIONS_

/* lz_named(name, arguments...) is what np.name(arguments...) gives in a program. A method takes its
 * array first, and a function that updates an array gives the new one. The context is that of the
 * first array, else that of the thread's innermost scope.
 *
 * Every result is an array: a plain number is 0-d, a type is a 0-d zero of that type, and the items
 * of a tuple are stacked. */
LZ_API lz_array lz_named_at(lz_site site, const char *name, size_t count,
                            const lz_value *arguments);
#define lz_named(name, ...) lz_named_at(LZ_HERE, name, LZ_VALUES_(__VA_ARGS__))

/* lz_named_all(name, result_count, results, arguments...) takes a tuple apart instead. It must have
 * that many items. On failure every result carries the error. */
LZ_API lz_status lz_named_all_at(lz_site site, const char *name, size_t result_count,
                                 lz_array *results, size_t count, const lz_value *arguments);
#define lz_named_all(name, result_count, results, ...) \
    lz_named_all_at(LZ_HERE, name, result_count, results, LZ_VALUES_(__VA_ARGS__))

/* An argument is an array, a real C number, a string, an lz_operand, an lz_value, or one of these.
 * A tuple or a list lasts until the end of its statement. */
#define LZ_KEYWORD(keyword, value) lz_value_keyed_(keyword, LZ_VALUE_(value))
#define LZ_TUPLE(...) lz_value_items_(LZ_VALUE_TUPLE, LZ_VALUES_(__VA_ARGS__))
#define LZ_LIST(...) lz_value_items_(LZ_VALUE_LIST, LZ_VALUES_(__VA_ARGS__))
#define LZ_TYPE(dtype) lz_value_dtype_(dtype)
#define LZ_NOTHING lz_value_of_kind_(LZ_VALUE_NONE) /* None */

/* ---- Private: making values ---- */

static inline lz_value lz_value_of_kind_(lz_value_kind kind)
{
    lz_value made;
    made.kind = kind;
    made.keyword = NULL;
    made.as.operand = lz_operand_int(0);
    return made;
}

static inline lz_value lz_value_keyed_(const char *keyword, lz_value given)
{
    given.keyword = keyword;
    return given;
}

/* A call never writes to its arguments. */
static inline lz_value lz_value_items_(lz_value_kind kind, size_t count, const lz_value *items)
{
    lz_value made = lz_value_of_kind_(kind);
    memcpy(&made.as.sequence.items, &items, sizeof(lz_value *));
    made.as.sequence.count = count;
    return made;
}

static inline lz_value lz_value_dtype_(lz_dtype dtype)
{
    lz_value made = lz_value_of_kind_(LZ_VALUE_DTYPE);
    made.as.dtype = dtype;
    return made;
}

static inline lz_value lz_value_operand_(lz_operand operand)
{
    lz_value made = lz_value_of_kind_(LZ_VALUE_OPERAND);
    made.as.operand = operand;
    return made;
}

static inline lz_value lz_value_string_(const char *string)
{
    lz_value made = lz_value_of_kind_(LZ_VALUE_STRING);
    made.as.string = string;
    return made;
}

LZ_END_DECLARATIONS_

#define LZ_VALUES_(...) LZ_COUNT_(__VA_ARGS__), LZ_LIST_(lz_value, LZ_EACH_(LZ_VALUE_, __VA_ARGS__))

#ifdef __cplusplus

inline lz_value lz_value_of_(lz_value x)
{
    return x;
}
inline lz_value lz_value_of_(const char *x)
{
    return lz_value_string_(x);
}
inline lz_value lz_value_of_(char *x)
{
    return lz_value_string_(x);
}
template <class T> lz_value lz_value_of_(T x)
{
    return lz_value_operand_(LZ_OPERAND(x));
}
#define LZ_VALUE_(x) lz_value_of_(x)

#else

static inline lz_value lz_value_same_(lz_value x)
{
    return x;
}
#define LZ_VALUE_MAKER_(name, type, make)             \
    static inline lz_value lz_value_##name##_(type x) \
    {                                                 \
        return lz_value_operand_(make(x));            \
    }
LZ_VALUE_MAKER_(array, lz_array, lz_operand_array)
LZ_VALUE_MAKER_(truth, bool, lz_operand_bool)
LZ_VALUE_MAKER_(integer, int64_t, lz_operand_int)
LZ_VALUE_MAKER_(natural, uint64_t, lz_operand_uint)
LZ_VALUE_MAKER_(single, float, lz_operand_single_)
LZ_VALUE_MAKER_(real, double, lz_operand_float)

/* LZ_DISPATCH_ would end the life of a tuple's items. */
/* clang-format off */
#define LZ_VALUE_(x)                                                                       \
    _Generic((x), lz_value: lz_value_same_, lz_operand: lz_value_operand_,                 \
             char *: lz_value_string_, const char *: lz_value_string_,                     \
             lz_array: lz_value_array_, bool: lz_value_truth_, float: lz_value_single_,    \
             double: lz_value_real_, char: lz_value_integer_,                              \
             signed char: lz_value_integer_, short: lz_value_integer_,                     \
             int: lz_value_integer_, long: lz_value_integer_, long long: lz_value_integer_, \
             unsigned char: lz_value_natural_, unsigned short: lz_value_natural_,          \
             unsigned: lz_value_natural_, unsigned long: lz_value_natural_,                \
             unsigned long long: lz_value_natural_)(x)
/* clang-format on */

#endif

#endif
