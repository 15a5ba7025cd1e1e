/* Arrays made from a rule. Every value and extent reaches the kernel as an argument. */
#include "lazuli/creation.h"

#include "jit/base/numbers.h"
#include "jit/ops/elementwise.h"
#include "jit/ops/view.h"

static bool creation_begin(call *c, lz_site site, const char *name, lz_context *context,
                           lz_dtype dtype)
{
    return call_begin(c, site, name, context) &&
           (dtype == LZ_NO_DTYPE || call_check_dtype(c, dtype));
}

static lz_dtype dtype_or(lz_dtype dtype, lz_dtype otherwise)
{
    return dtype == LZ_NO_DTYPE ? otherwise : dtype;
}

/* ---- One value everywhere ---- */

static node *node_full(call *c, lz_dtype dtype, const lz_shape *shape, lz_operand value)
{
    if (!call_check_shape(c, shape))
        return NULL;
    return node_broadcast(c, node_of_operand(c, value, dtype), shape);
}

static lz_array full_named(lz_site site, const char *name, lz_context *context, lz_dtype dtype,
                           lz_shape shape, lz_operand value)
{
    call c;
    bool began = creation_begin(&c, site, name, context, dtype);
    return call_finish(&c, began ? node_full(&c, dtype, &shape, value) : NULL);
}

static lz_array full_like_named(lz_site site, const char *name, lz_array model, lz_operand value)
{
    call c;
    node *like = call_begin_on(&c, site, name, model);
    return call_finish(&c, like ? node_full(&c, like->dtype, &like->shape, value) : NULL);
}

lz_array lz_scalar_at(lz_site site, lz_context *context, lz_dtype dtype, lz_operand value)
{
    return full_named(site, "scalar", context, dtype, (lz_shape){0}, value);
}

lz_array lz_full_at(lz_site site, lz_context *context, lz_dtype dtype, lz_shape shape,
                    lz_operand value)
{
    return full_named(site, "full", context, dtype, shape, value);
}

lz_array lz_zeros_at(lz_site site, lz_context *context, lz_dtype dtype, lz_shape shape)
{
    return full_named(site, "zeros", context, dtype, shape, lz_operand_float(0));
}

lz_array lz_ones_at(lz_site site, lz_context *context, lz_dtype dtype, lz_shape shape)
{
    return full_named(site, "ones", context, dtype, shape, lz_operand_float(1));
}

lz_array lz_full_like_at(lz_site site, lz_array model, lz_operand value)
{
    return full_like_named(site, "full_like", model, value);
}

lz_array lz_zeros_like_at(lz_site site, lz_array model)
{
    return full_like_named(site, "zeros_like", model, lz_operand_int(0));
}

lz_array lz_ones_like_at(lz_site site, lz_array model)
{
    return full_like_named(site, "ones_like", model, lz_operand_int(1));
}

/* ---- Diagonals ---- */

static node *node_eye(call *c, lz_dtype dtype, int64_t rows, int64_t columns, int64_t diagonal)
{
    lz_shape shape = {2, {rows, columns}};
    if (!call_check_shape(c, &shape))
        return NULL;
    lz_dtype index = position_dtype(greatest(rows, columns));
    diagonal = clamped(diagonal, -rows, columns);
    node *row = node_positions(c, index, &shape, 0), *column = node_positions(c, index, &shape, 1);
    node *above = node_binary(c, OP_SUBTRACT, column, row);
    node *wanted = node_scalar(c, index, lz_operand_int(diagonal));
    return node_cast(c, node_binary(c, OP_EQUAL, above, wanted), dtype_or(dtype, LZ_FLOAT64));
}

lz_array lz_eye_at(lz_site site, lz_context *context, lz_dtype dtype, int64_t rows, int64_t columns,
                   int64_t diagonal)
{
    call c;
    bool began = creation_begin(&c, site, "eye", context, dtype);
    return call_finish(&c, began ? node_eye(&c, dtype, rows, columns, diagonal) : NULL);
}
