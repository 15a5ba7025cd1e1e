#include "jit/ir/op_table.h"

#include "jit/base/text.h"

_Static_assert(OP_COUNT <= UINT8_MAX, "a node holds its operation in a byte");

#define ALIASES(names) .aliases = (names)
#define ON_BOOL(spelling) .spellings[KIND_BOOL] = (spelling)
#define ON_SIGNED(spelling) .spellings[KIND_SIGNED] = (spelling)
#define ON_UNSIGNED(spelling) .spellings[KIND_UNSIGNED] = (spelling)
#define ON_FLOAT(spelling) .spellings[KIND_FLOAT] = (spelling)
#define ON_COMPLEX(spelling) .spellings[KIND_COMPLEX] = (spelling)
#define ON_HALF(spelling) .half_spelling = (spelling)
#define ON_BFLOAT(spelling) .bfloat_spelling = (spelling)
#define ON_SHORT_FLOAT(spelling) ON_HALF(spelling), ON_BFLOAT(spelling)
#define ON_INTEGER(spelling) ON_SIGNED(spelling), ON_UNSIGNED(spelling)
#define ON_EXACT(spelling) ON_BOOL(spelling), ON_INTEGER(spelling)
#define ON_INEXACT(spelling) ON_FLOAT(spelling), ON_COMPLEX(spelling)
#define ON_REAL(spelling) ON_EXACT(spelling), ON_FLOAT(spelling)
#define WRAPPING(spelling) ON_INTEGER(spelling), .wraps = true
#define ANALYTIC(function) ON_FLOAT(#function "(a)"), ON_COMPLEX("lz_complex_" #function "_TYPE(a)")

#define DERIVATIVE_BY(...) .derivatives = {__VA_ARGS__}
#define DERIVATIVE_ONLY_COMPLEX(formula) DERIVATIVE_BY(formula), .flat_if_real = true
#define DERIVATIVE_FLAT DERIVATIVE_BY(NULL)
#define DERIVATIVE_NO_RULE .lacks_derivative = true

#define ROW(id, word, operands, types, instructions, derivative, ...) \
    [OP_##id] = {.name = #word,                                       \
                 .arity = (operands),                                 \
                 .rule = RULE_##types,                                \
                 .cost = (instructions),                              \
                 DERIVATIVE_##derivative,                             \
                 __VA_ARGS__},
#define INTERNAL_ROW(...) ROW(__VA_ARGS__, .internal = true)

const op_row op_table[OP_COUNT] = {OP_PUBLIC_ROWS(ROW) OP_INTERNAL_ROWS(INTERNAL_ROW)};

op_id op_named(const char *name, size_t length)
{
    for (int op = 0; op < OP_COUNT; op++) {
        const op_row *row = &op_table[op];
        if (!row->internal &&
            (words_include(row->name, name, length) || words_include(row->aliases, name, length)))
            return (op_id)op;
    }
    return OP_COUNT;
}
