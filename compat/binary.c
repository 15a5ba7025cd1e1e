/* Elementwise operations on two or three arrays. */
#include "compat/creation.h"
#include "compat/toolbox/sparse.h"

enum {
    MAX_OPERANDS = 3
};

/* ---- Operands ---- */

typedef struct operands {
    int count;
    array_record items[MAX_OPERANDS];
    dimensions dims; /* of the result */
} operands;

static bool dimensions_stretch(dimensions *dims, dimensions other)
{
    for (int dim = 0; dim < AF_MAX_DIMS; dim++) {
        if (dims->n[dim] == 1)
            dims->n[dim] = other.n[dim];
        else if (other.n[dim] != 1 && other.n[dim] != dims->n[dim])
            return false;
    }
    return true;
}

/* Takes the next operand. Without `batch`, it must have the dimensions of the others. */
static void operand_in(frame *f, operands *o, af_array handle, bool batch)
{
    array_record *item = &o->items[o->count];
    *item = array_in_record(f, handle);
    if (record_type(item) == LZ_INT8)
        f->int8_name = LZ_INT8;
    if (o->count++ == 0)
        o->dims = item->dims;
    dimensions before = o->dims;
    if (batch ? !dimensions_stretch(&o->dims, item->dims) : !dimensions_equal(before, item->dims))
        frame_fail(f, AF_ERR_SIZE, "the dimensions %s and %s %s", dimensions_spell(before).text,
                   dimensions_spell(item->dims).text, batch ? "do not broadcast" : "differ");
}

static bool operand_spans(const operands *o, int which)
{
    return !o->items[which].uniform && dimensions_equal(o->items[which].dims, o->dims);
}

/* An operand in the given type. A constant beside an array of the full size becomes a plain number
 * where that is the same, so that the graph is the one a native program has. */
static lz_operand operand_as(const operands *o, int which, lz_dtype dtype)
{
    const array_record *item = &o->items[which];
    bool plain = item->uniform && dtype_is_inexact(dtype) && o->count == 2 &&
                 operand_spans(o, 1 - which) &&
                 (item->dtype == dtype || !dtype_is_inexact(item->dtype));
    if (plain)
        return item->number;
    return lz_operand_array(item->dtype == dtype ? item->value : lz_astype(item->value, dtype));
}

/* ---- Operations that Lazuli spells otherwise. Both operands stand for the type given. ---- */

static lz_array divide(lz_operand a, lz_operand b, lz_dtype dtype)
{
    if (dtype_is_inexact(dtype))
        return lz_div(a, b);
    if (type_is_signed_integer(dtype))
        return lz_floor_divide(lz_sub(a, lz_fmod(a, b)), b);
    return lz_floor_divide(a, b);
}

/* An integer's negative power rounds toward zero. */
static lz_array power(lz_operand a, lz_operand b, lz_dtype dtype)
{
    if (!type_is_signed_integer(dtype))
        return lz_pow(a, b);
    lz_array negative = lz_less(b, 0);
    lz_array whole = lz_pow(a, lz_where(negative, lz_bitwise_and(b, 1), b));
    return lz_where(lz_logical_and(negative, lz_not_equal(lz_abs(a), 1)), 0, whole);
}

/* For floats, IEEE's: what is left after the nearest multiple, or the even one of two. Every step
 * is exact. */
static lz_array remainder_nearest(lz_context *cx, lz_operand a, lz_operand b, lz_dtype dtype)
{
    if (!dtype_is_inexact(dtype) || dtype_is_complex(dtype))
        return lz_fmod(a, b);
    lz_dtype wide = type_promote(dtype, LZ_FLOAT32);
    lz_array x = a.kind == LZ_OPERAND_ARRAY ? a.as.array : lz_scalar(cx, dtype, a);
    lz_array y = b.kind == LZ_OPERAND_ARRAY ? b.as.array : lz_scalar(cx, dtype, b);
    lz_array period = lz_abs(lz_astype(y, wide));
    lz_array left = lz_abs(lz_fmod(lz_astype(x, wide), lz_add(period, period)));
    lz_array once = lz_sub(left, period);
    lz_array past =
        lz_where(lz_greater_equal(lz_add(once, once), period), lz_sub(once, period), once);
    left = lz_where(lz_greater(lz_add(left, left), period), past, left);
    return lz_astype(lz_where(lz_signbit(x), lz_negative(left), left), dtype);
}

/* Complex numbers are ordered by magnitude. */
static lz_operand rank_of(lz_context *cx, lz_operand x, lz_dtype dtype)
{
    if (!dtype_is_complex(dtype))
        return x;
    return lz_operand_array(
        lz_abs(x.kind == LZ_OPERAND_ARRAY ? x.as.array : lz_scalar(cx, dtype, x)));
}

static lz_array extreme(lz_context *cx, lz_operand a, lz_operand b, lz_dtype dtype, bool greater)
{
    if (!dtype_is_complex(dtype))
        return greater ? lz_fmax(a, b) : lz_fmin(a, b);
    lz_operand first = rank_of(cx, a, dtype), second = rank_of(cx, b, dtype);
    lz_array wins = greater ? lz_greater(first, second) : lz_less(first, second);
    return lz_where(lz_logical_or(wins, lz_isnan(second)), a, b);
}

static lz_array root(lz_context *cx, lz_operand a, lz_operand b, lz_dtype dtype)
{
    return lz_pow(b, lz_div(lz_scalar(cx, dtype, 1), a));
}

/* ---- The type that an operation works in, from the promoted one ---- */

static lz_dtype as_promoted(lz_dtype dtype)
{
    return dtype;
}

static lz_dtype as_number(lz_dtype dtype)
{
    return dtype == LZ_BOOL ? LZ_INT8 : dtype;
}

static lz_dtype as_part(lz_dtype dtype)
{
    return type_promote(dtype, LZ_FLOAT32);
}

#define ARITHMETIC(name, on_sparse, broadcasts, working, result)                                   \
    af_err name(af_array *out, af_array lhs, af_array rhs, abi_bool batch)                         \
    {                                                                                              \
        if ((on_sparse) != SPARSE_NONE && (array_is_sparse(lhs) || array_is_sparse(rhs)))          \
            return sparse_arithmetic(__func__, out, lhs, rhs, on_sparse);                          \
        frame f;                                                                                   \
        binary o = binary_begin(&f, __func__, lhs, rhs, (broadcasts) || flag_in(&batch), working); \
        lz_operand a = o.a, b = o.b;                                                               \
        return f.code ? frame_finish(&f) : frame_return(&f, out, (result));                        \
    }
#define BINARY(name, ...) ARITHMETIC(name, SPARSE_NONE, __VA_ARGS__)
#define COMPARISON(name, function) \
    BINARY(name, false, as_promoted, function(rank_of(f.cx, a, o.dtype), rank_of(f.cx, b, o.dtype)))
/* Empty arrays pass whatever their type, and clients make theirs of f32. */
#define BITWISE(name, working, function) \
    BINARY(name, false, working, o.empty ? lz_add(a, b) : function(a, b))

typedef struct binary {
    lz_operand a, b;
    lz_dtype dtype;
    bool empty;
} binary;

static binary binary_begin(frame *f, const char *name, af_array lhs, af_array rhs, bool batch,
                           lz_dtype (*working)(lz_dtype))
{
    frame_begin_deferred(f, name);
    operands o;
    o.count = 0;
    operand_in(f, &o, lhs, batch);
    operand_in(f, &o, rhs, batch);
    lz_dtype promoted = type_promote(o.items[0].dtype, o.items[1].dtype), dtype = working(promoted);
    if (promoted == LZ_BOOL)
        f->int8_name = LZ_BOOL;
    return (binary){operand_as(&o, 0, dtype), operand_as(&o, 1, dtype), dtype,
                    dimensions_elements(o.dims) == 0};
}

ARITHMETIC(af_add, SPARSE_ADD, true, as_number, lz_add(a, b))
ARITHMETIC(af_sub, SPARSE_SUBTRACT, true, as_number, lz_sub(a, b))
ARITHMETIC(af_mul, SPARSE_MULTIPLY, true, as_promoted, lz_mul(a, b))
ARITHMETIC(af_div, SPARSE_DIVIDE, true, as_number, divide(a, b, o.dtype))
BINARY(af_minof, true, as_promoted, extreme(f.cx, a, b, o.dtype, false))
BINARY(af_maxof, true, as_promoted, extreme(f.cx, a, b, o.dtype, true))

BINARY(af_mod, false, as_number, lz_fmod(a, b))
BINARY(af_rem, false, as_number, remainder_nearest(f.cx, a, b, o.dtype))
BINARY(af_pow, false, as_number, power(a, b, o.dtype))
BINARY(af_root, false, type_floating, root(f.cx, a, b, o.dtype))
BINARY(af_atan2, false, type_floating, lz_atan2(a, b))
BINARY(af_hypot, false, type_floating, lz_hypot(a, b))

COMPARISON(af_lt, lz_less)
COMPARISON(af_le, lz_less_equal)
COMPARISON(af_gt, lz_greater)
COMPARISON(af_ge, lz_greater_equal)
BINARY(af_eq, false, as_promoted, lz_equal(a, b))
BINARY(af_neq, false, as_promoted, lz_not_equal(a, b))

BINARY(af_and, false, as_promoted, lz_logical_and(a, b))
BINARY(af_or, false, as_promoted, lz_logical_or(a, b))
BITWISE(af_bitand, as_promoted, lz_bitwise_and)
BITWISE(af_bitor, as_promoted, lz_bitwise_or)
BITWISE(af_bitxor, as_promoted, lz_bitwise_xor)
BITWISE(af_bitshiftl, as_number, lz_bitwise_left_shift)
BITWISE(af_bitshiftr, as_number, lz_bitwise_right_shift)

af_err af_cplx2(af_array *out, af_array real, af_array imag, abi_bool batch)
{
    frame f;
    binary o = binary_begin(&f, __func__, real, imag, flag_in(&batch), as_part);
    return frame_return(&f, out, lz_complex(o.a, o.b));
}

af_err af_clamp(af_array *out, af_array in, af_array lo, af_array hi, abi_bool batch)
{
    frame f;
    frame_begin_deferred(&f, __func__);
    operands o = {0};
    af_array handles[] = {in, lo, hi};
    lz_dtype dtype = LZ_BOOL;
    for (int i = 0; i < MAX_OPERANDS; i++) {
        operand_in(&f, &o, handles[i], flag_in(&batch));
        dtype = type_promote(dtype, o.items[i].dtype);
    }
    lz_array capped =
        extreme(f.cx, operand_as(&o, 0, dtype), operand_as(&o, 2, dtype), dtype, false);
    return frame_return(
        &f, out, extreme(f.cx, lz_operand_array(capped), operand_as(&o, 1, dtype), dtype, true));
}

/* ---- Choosing ---- */

typedef enum choice_form {
    NUMBER_IF_TRUE,
    NUMBER_IF_FALSE,
    NUMBER_IN_PLACE /* where the condition is false */
} choice_form;

static void condition_in(frame *f, operands *o, af_array handle)
{
    operand_in(f, o, handle, true);
    f->int8_name = LZ_NO_DTYPE;
}

static af_err choice_finish(frame *f, af_array *out, af_array target, const operands *o,
                            lz_array result)
{
    if (!target)
        return frame_return(f, out, result);
    if (check_same_dims(f, o->items[1].value, result))
        array_replace(f, target, result);
    return frame_finish(f);
}

static af_err arrays_choose(const char *name, af_array *out, af_array condition, af_array a,
                            af_array b, bool in_place)
{
    frame f;
    frame_begin_deferred(&f, name);
    operands o = {0};
    condition_in(&f, &o, condition);
    operand_in(&f, &o, a, true);
    operand_in(&f, &o, b, true);
    check_same_type(&f, o.items[1].value, o.items[2].value);
    lz_array result = lz_where(o.items[0].value, o.items[1].value, o.items[2].value);
    return choice_finish(&f, out, in_place ? a : NULL, &o, result);
}

static af_err number_choose(const char *name, af_array *out, af_array condition, af_array array,
                            lz_operand number, choice_form form)
{
    frame f;
    frame_begin_deferred(&f, name);
    operands o = {0};
    condition_in(&f, &o, condition);
    operand_in(&f, &o, array, true);
    lz_array mask = o.items[0].value, x = o.items[1].value;
    lz_dtype dtype = type_holding(&f, o.items[1].dtype, number);
    lz_array other = lz_scalar(f.cx, dtype, number_for(dtype, number));
    lz_array result = form == NUMBER_IF_TRUE ? lz_where(mask, other, x) : lz_where(mask, x, other);
    return choice_finish(&f, out, form == NUMBER_IN_PLACE ? array : NULL, &o, result);
}

af_err af_select(af_array *out, af_array cond, af_array a, af_array b)
{
    return arrays_choose(__func__, out, cond, a, b, false);
}

af_err af_replace(af_array a, af_array cond, af_array b)
{
    return arrays_choose(__func__, NULL, cond, a, b, true);
}

#define CHOICES(left, right, in_place, type)                                           \
    af_err left(af_array *out, af_array cond, type a, af_array b)                      \
    {                                                                                  \
        return number_choose(__func__, out, cond, b, LZ_OPERAND(a), NUMBER_IF_TRUE);   \
    }                                                                                  \
    af_err right(af_array *out, af_array cond, af_array a, type b)                     \
    {                                                                                  \
        return number_choose(__func__, out, cond, a, LZ_OPERAND(b), NUMBER_IF_FALSE);  \
    }                                                                                  \
    af_err in_place(af_array a, af_array cond, type b)                                 \
    {                                                                                  \
        return number_choose(__func__, NULL, cond, a, LZ_OPERAND(b), NUMBER_IN_PLACE); \
    }

CHOICES(af_select_scalar_l, af_select_scalar_r, af_replace_scalar, double)
CHOICES(af_select_scalar_l_long, af_select_scalar_r_long, af_replace_scalar_long, long long)
CHOICES(af_select_scalar_l_ulong, af_select_scalar_r_ulong, af_replace_scalar_ulong,
        unsigned long long)
