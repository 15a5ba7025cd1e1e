#include "jit/lang/types.h"

#include "jit/lang/builtin.h"
#include "jit/lang/convert.h"

#include <string.h>

/* NumPy's, which has none for bfloat16. */
static const struct {
    const char *code;    /* the kind and the number of bytes */
    const char *letters; /* each is a spelling */
    const char *c_names[4];
} spellings[] = {
    [LZ_BOOL] = {"b1", "?", {NULL}},
    [LZ_INT8] = {"i1", "b", {"byte"}},
    [LZ_INT16] = {"i2", "h", {"short"}},
    [LZ_INT32] = {"i4", "i", {"intc"}},
    [LZ_INT64] = {"i8", "lqpn", {"int_", "long", "longlong"}},
    [LZ_UINT8] = {"u1", "B", {"ubyte"}},
    [LZ_UINT16] = {"u2", "H", {"ushort"}},
    [LZ_UINT32] = {"u4", "I", {"uintc"}},
    [LZ_UINT64] = {"u8", "LQPN", {"uint", "ulong", "ulonglong", "uintp"}},
    [LZ_FLOAT16] = {"f2", "e", {NULL}},
    [LZ_FLOAT32] = {"f4", "f", {NULL}},
    [LZ_FLOAT64] = {"f8", "d", {NULL}},
    [LZ_COMPLEX64] = {"c8", "F", {"csingle"}},
    [LZ_COMPLEX128] = {"c16", "D", {"cdouble"}},
};

lz_dtype dtype_of_c_name(span name)
{
    for (lz_dtype dtype = LZ_BOOL; dtype <= LZ_COMPLEX128; dtype++)
        for (size_t i = 0; i < COUNT_OF(spellings->c_names); i++)
            if (spellings[dtype].c_names[i] && span_is(name, spellings[dtype].c_names[i]))
                return dtype;
    return LZ_NO_DTYPE;
}

static bool is_among(char letter, const char *letters)
{
    return letter != '\0' && strchr(letters, letter);
}

lz_dtype dtype_of_string(span spelling)
{
    if (spelling.length == 0)
        return LZ_NO_DTYPE;
    value named = builtin_named(spelling);
    if (named.kind == VALUE_DTYPE || named.kind == VALUE_PLAIN_TYPE)
        return named.dtype;
    /* Arrays have the machine's byte order, so '>' is not among these. */
    size_t order = is_among(spelling.bytes[0], "<=|");
    span code = {spelling.bytes + order, spelling.length - order};
    for (lz_dtype dtype = LZ_BOOL; dtype <= LZ_COMPLEX128; dtype++)
        if (span_is(code, spellings[dtype].code) ||
            (code.length == 1 && is_among(code.bytes[0], spellings[dtype].letters)))
            return dtype;
    return dtype_of_c_name(spelling);
}

bool cast_keeps_kind(lz_dtype from, lz_dtype to)
{
    static const int orders[] = {[KIND_BOOL] = 0,
                                 [KIND_UNSIGNED] = 1,
                                 [KIND_SIGNED] = 2,
                                 [KIND_FLOAT] = 3,
                                 [KIND_COMPLEX] = 4};
    return orders[dtype_kind_of(from)] <= orders[dtype_kind_of(to)];
}

enum casting {
    NO,
    EQUIVALENT,
    SAFE,
    SAME_KIND,
    UNSAFE
};

static const char *const rules[] = {"no", "equiv", "safe", "same_kind", "unsafe", NULL};

bool casting_allows(machine *m, const value *casting, lz_dtype from, lz_dtype to)
{
    int rule = as_choice(m, casting, "casting", rules);
    return rule == UNSAFE || (rule == SAME_KIND ? cast_keeps_kind(from, to)
                              : rule == SAFE    ? lz_promote_types(from, to) == to
                                                : from == to);
}

lz_array as_array_cast(machine *m, const value *v, lz_dtype dtype, const value *casting)
{
    int rule = as_choice(m, casting, "casting", rules);
    value given = value_of_operand(as_operand(m, v, "a value to convert"));
    bool plain = given.kind == VALUE_NUMBER;
    lz_dtype own =
        plain ? number_default_dtype(given.operand) : lz_dtype_of(given.operand.as.array);
    bool allowed = plain ? rule == UNSAFE || dtype_takes_kind(dtype, own)
                         : casting_allows(m, casting, own, dtype);
    if (!allowed && machine_is_fine(m))
        machine_fail(m, LZ_ERROR_TYPE, "casting='%s' does not convert %s to %s; 'unsafe' does",
                     rules[rule], lz_dtype_name(own), lz_dtype_name(dtype));
    return as_array_of(m, &given, dtype, "a value to convert");
}
