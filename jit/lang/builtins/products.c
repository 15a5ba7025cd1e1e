/* Matrix products and other contractions. */
#include "lazuli/products.h"

#include "jit/lang/builtin.h"
#include "jit/lang/convert.h"
#include "lazuli/elementwise.h"

#include <inttypes.h>
#include <string.h>

/* An operand, in the type that `dtype` may ask for. */
static lz_array as_factor(machine *m, const value *v, const value *dtype)
{
    lz_array factor = as_array(m, v, "an operand");
    lz_dtype own = lz_dtype_of(factor), asked = as_dtype(m, dtype, own);
    if (dtype_is_inexact(own) > dtype_is_inexact(asked) ||
        dtype_is_complex(own) > dtype_is_complex(asked))
        machine_fail(m, LZ_ERROR_TYPE, "dtype would drop a fraction or an imaginary part");
    return asked == own ? factor : lz_astype_at(machine_site(m), LZ_OPERAND(factor), asked);
}

static value call_matmul(machine *m, const value *a)
{
    lz_array left = as_factor(m, &a[0], &a[3]), right = as_factor(m, &a[1], &a[3]);
    return machine_array(m, lz_matmul_at(machine_site(m), left, right));
}

static value call_of_arrays(machine *m, const value *a)
{
    lz_array left = as_array(m, &a[0], "an operand"), right = as_array(m, &a[1], "an operand");
    return machine_array(m, m->function->of_arrays(machine_site(m), left, right));
}

/* A number pairs so many of the last axes on the left with the first on the right. */
static value call_tensordot(machine *m, const value *a)
{
    lz_array left = as_array(m, &a[0], "a"), right = as_array(m, &a[1], "b");
    bool listed = value_is_sequence(&a[2]);
    int count = listed ? 0 : as_int(m, &a[2], "axes");
    if (listed ? a[2].count != 2 || a[2].items[0].kind == VALUE_NONE ||
                     a[2].items[1].kind == VALUE_NONE
               : count < 0 || count > LZ_MAX_RANK)
        return machine_fail(m, LZ_ERROR_ARGUMENT,
                            "axes must be a number from 0 to %d, or the axes of a and those of b",
                            LZ_MAX_RANK);
    lz_axes axes[2] = {{true, .count = count}, {true, .count = count}};
    for (int i = 0; i < count; i++) {
        axes[0].items[i] = i - count;
        axes[1].items[i] = i;
    }
    for (int i = 0; i < 2 && listed; i++)
        axes[i] = as_axes(m, &a[2].items[i], "axes");
    return machine_array(m, lz_tensordot_at(machine_site(m), left, right, axes[0], axes[1]));
}

/* Writes a list of axes' numbers as the letters that NumPy takes them for. */
static void sublist_spell(machine *m, const value *list, text *out)
{
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    if (!value_is_sequence(list)) {
        convert_refuse(m, list, "the subscripts",
                       "a string in front, or a list after each operand");
        return;
    }
    for (size_t i = 0; i < list->count; i++) {
        bool rest = list->items[i].kind == VALUE_ELLIPSIS;
        int64_t number = rest ? 0 : as_integer(m, &list->items[i], "a subscript");
        if (number < 0 || number >= (int64_t)strlen(letters))
            machine_fail(m, LZ_ERROR_ARGUMENT, "a subscript must be from 0 to 51, not %" PRId64,
                         number);
        else
            text_append(out, rest ? "..." : &letters[number], rest ? 3 : 1);
    }
}

/* einsum(a, [0, 1], b, [1, 2], [0, 2]), where the result's list is optional. Returns the number of
 * operands. */
static size_t sublists_take(machine *m, const value *a, text *subscripts, lz_array *operands)
{
    const value *rest = a[1].items;
    size_t count = (a[1].count + 1) / 2;
    if (count == 0)
        sublist_spell(m, &(value){.kind = VALUE_NONE}, subscripts);
    for (size_t i = 0; i < count; i++) {
        text_put(subscripts, i > 0 ? "," : "");
        sublist_spell(m, &rest[2 * i], subscripts);
        operands[i] = as_factor(m, i > 0 ? &rest[2 * i - 1] : &a[0], &a[3]);
    }
    if (a[1].count == 2 * count && count > 0) {
        text_put(subscripts, "->");
        sublist_spell(m, &rest[2 * count - 1], subscripts);
    }
    return count;
}

/* It always chooses the order, whatever `optimize` says. */
static value call_einsum(machine *m, const value *a)
{
    size_t count = a[1].count;
    lz_array *operands = machine_allocate(m, count + 1, sizeof *operands);
    if (!operands)
        return NO_VALUE;
    text subscripts = {0};
    if (a[0].kind == VALUE_STRING) {
        text_append(&subscripts, a[0].string.bytes, a[0].string.length);
        for (size_t i = 0; i < count; i++)
            operands[i] = as_factor(m, &a[1].items[i], &a[3]);
    } else {
        count = sublists_take(m, a, &subscripts, operands);
    }
    if (subscripts.failed)
        report_memory(&m->report);
    value result = machine_is_fine(m)
                       ? machine_array(m, lz_einsum_at(machine_site(m), text_string(&subscripts),
                                                       count, operands))
                       : NO_VALUE;
    text_free(&subscripts);
    return result;
}

const builtin product_builtins[] = {
    {"matmul(a, b, out=None, *, dtype=None)", .call = call_matmul},
    {"dot(a, b, out=None)", call_of_arrays, USE_METHOD, .of_arrays = lz_dot_at},
    {"inner(a, b)", call_of_arrays, .of_arrays = lz_inner_at},
    {"tensordot(a, b, axes=2)", .call = call_tensordot},
    {"einsum(subscripts, *operands, out=None, dtype=None, optimize=False)", .call = call_einsum},
    {0},
};
