#include "jit/gradients/formula.h"

#include "jit/base/text.h"
#include "jit/gradients/arrays.h"

#include <string.h>

typedef struct reader {
    call *c;
    const char *next;
    const formula_names *names;
} reader;

static const struct {
    const char *symbol;
    int tightness;
    op_id op; /* OP_COUNT for a product of matrices */
} infixes[] = {{" == ", 1, OP_EQUAL},      {" <= ", 1, OP_LESS_EQUAL}, {" < ", 1, OP_LESS},
               {" & ", 2, OP_LOGICAL_AND}, {" + ", 3, OP_ADD},         {" - ", 3, OP_SUBTRACT},
               {" * ", 4, OP_MULTIPLY},    {" / ", 4, OP_DIVIDE},      {" @ ", 4, OP_COUNT}};

/* Reflection brings the argument to 1/2 or more, and the recurrence to where the asymptotic series
 * has the precision of a double. */
static node *digamma_build(call *c, node *x) /* NOLINT(misc-no-recursion): as deep as a formula */
{
    node *z = FORMULA(c, "where(y < 0.5, 1 - y, y)", .y = x);
    node *sum = FORMULA(c, "where(y < 0.5, pi / tan(pi * (y - rint(y))), 0)", .y = x);
    for (int i = 0; i < 10; i++) {
        sum = FORMULA(c, "a + 1 / y", sum, .y = z);
        z = FORMULA(c, "y + 1", .y = z);
    }
    return FORMULA(c,
                   "log(y) - 0.5 / y - a - b * (1 / 12 - b * (1 / 120 - b * (1 / 252 - "
                   "b * (1 / 240 - b * (1 / 132 - b * 691 / 32760)))))",
                   sum, FORMULA(c, "1 / (y * y)", .y = z), .y = z);
}

static size_t word_length(const char *start)
{
    return strspn(start, "abcdefghijklmnopqrstuvwxyz0123456789_.");
}

bool formula_takes_cotangent(const char *source)
{
    for (size_t length = 0; *source; source += length > 0 ? length : 1) {
        length = word_length(source);
        if (length == 1 && *source == 'g')
            return true;
    }
    return false;
}

static bool reader_take(reader *r, const char *symbol)
{
    bool found = strncmp(r->next, symbol, strlen(symbol)) == 0;
    r->next += found ? strlen(symbol) : 0;
    return found;
}

/* Not by strtod, which heeds the locale. */
static double number_parse(const char *word, size_t length)
{
    uint64_t digits = 0;
    double scale = 0;
    for (size_t i = 0; i < length; i++) {
        scale = word[i] == '.' ? 1 : scale * 10;
        digits = word[i] == '.' ? digits : digits * 10 + (uint64_t)(word[i] - '0');
    }
    return (double)digits / (scale > 0 ? scale : 1);
}

static node *number_build(const reader *r, double number)
{
    lz_dtype dtype = dtype_real(r->names->y->dtype);
    return number <= INT8_MAX && number == (int)number
               ? node_constant(r->c, dtype, (int)number)
               : node_scalar(r->c, dtype, lz_operand_float(number));
}

/* NOLINTBEGIN(misc-no-recursion): as deep as a formula */
static node *expression_read(reader *r, int tightness);

static node *function_read(reader *r, const char *name, size_t length)
{
    node *x[OP_MAX_ARITY] = {NULL};
    int count = 0;
    do
        x[count++] = expression_read(r, 0);
    while (count < OP_MAX_ARITY && reader_take(r, ", "));
    reader_take(r, ")");
    if (words_include("adjoint", name, length))
        return node_adjoint(r->c, x[0]);
    if (words_include("digamma", name, length))
        return digamma_build(r->c, x[0]);
    if (words_include("share", name, length))
        return FORMULA(r->c, "where(a == y, where(b == y, 0.5, 1), where(b == y, 0, y))", x[0],
                       x[1], .y = x[2]);
    op_id op = op_named(name, length);
    if (op == OP_CONJ)
        return node_conjugate(r->c, x[0]);
    return count == 1   ? node_unary(r->c, op, x[0])
           : count == 2 ? node_binary(r->c, op, x[0], x[1])
                        : node_where(r->c, x[0], x[1], x[2]);
}

static node *atom_read(reader *r)
{
    if (reader_take(r, "-"))
        return node_unary(r->c, OP_NEGATIVE, atom_read(r));
    if (reader_take(r, "(")) {
        node *inner = expression_read(r, 0);
        reader_take(r, ")");
        return inner;
    }
    const char *word = r->next;
    size_t length = word_length(word);
    r->next += length;
    if (reader_take(r, "("))
        return function_read(r, word, length);
    switch (*word) {
    case 'a':
        return r->names->a;
    case 'b':
        return r->names->b;
    case 'c':
        return r->names->c;
    case 'y':
        return r->names->y;
    case 'g':
        return r->names->g;
    case 'p':
        return number_build(r, 3.141592653589793);
    default:
        return number_build(r, number_parse(word, length));
    }
}

static node *expression_read(reader *r, int tightness)
{
    node *left = atom_read(r);
    for (size_t i = 0; i < COUNT_OF(infixes);) {
        if (infixes[i].tightness <= tightness || !reader_take(r, infixes[i].symbol)) {
            i++;
            continue;
        }
        node *right = expression_read(r, infixes[i].tightness);
        left = infixes[i].op == OP_COUNT ? node_matrix_product(r->c, left, right)
                                         : node_binary(r->c, infixes[i].op, left, right);
        i = 0;
    }
    return left;
}

node *formula_build(call *c, const char *source, const formula_names *names)
{
    return c->failure ? NULL : expression_read(&(reader){c, source, names}, 0);
}
/* NOLINTEND(misc-no-recursion) */
