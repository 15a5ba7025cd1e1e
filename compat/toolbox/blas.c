/* Matrix products. Arrays are stored transposed, so the operands change places. */
#include "compat/subarrays.h"
#include "compat/toolbox/matrices.h"
#include "compat/toolbox/sparse.h"

enum {
    TRANSPOSING = AF_MAT_TRANS | AF_MAT_CTRANS,
    TRIANGLES = AF_MAT_UPPER | AF_MAT_LOWER,
    KNOWN_PROPERTIES = TRANSPOSING | AF_MAT_CONJ | TRIANGLES | AF_MAT_DIAG_UNIT | AF_MAT_SYM |
                       AF_MAT_POSDEF | AF_MAT_ORTHOG | AF_MAT_TRI_DIAG | AF_MAT_BLOCK_DIAG
};

lz_array floating_in(frame *f, af_array handle)
{
    lz_array x = array_in(f, handle);
    return check_floating(f, x) ? x : (lz_array){0};
}

bool check_properties(frame *f, af_mat_prop properties)
{
    return frame_require(f, (properties & ~(unsigned)KNOWN_PROPERTIES) == 0, AF_ERR_ARG,
                         "%d is not made of af_mat_prop's values", (int)properties) &&
           frame_require(f, (properties & TRIANGLES) != TRIANGLES, AF_ERR_ARG,
                         "AF_MAT_UPPER and AF_MAT_LOWER exclude each other") &&
           frame_require(f, !(properties & AF_MAT_DIAG_UNIT) || (properties & TRIANGLES),
                         AF_ERR_ARG, "AF_MAT_DIAG_UNIT needs AF_MAT_UPPER or AF_MAT_LOWER");
}

lz_array matrix_oriented(lz_array x, af_mat_prop properties)
{
    if (properties & (AF_MAT_CTRANS | AF_MAT_CONJ))
        x = lz_conj(x);
    return properties & TRANSPOSING ? matrix_turn(x) : x;
}

/* Elements that the properties rule out are not read, as when solving. */
static lz_array operand_in(frame *f, af_array handle, af_mat_prop properties)
{
    lz_array x = floating_in(f, handle);
    if (!check_properties(f, properties))
        return x;
    int64_t unit = properties & AF_MAT_DIAG_UNIT ? 1 : 0;
    if ((properties & TRIANGLES) && (properties & (AF_MAT_SYM | AF_MAT_POSDEF))) {
        lz_array mirror = properties & AF_MAT_POSDEF ? lz_adjoint(x) : matrix_turn(x);
        x = properties & AF_MAT_UPPER ? lz_add(lz_tril(x), lz_triu(mirror, 1))
                                      : lz_add(lz_triu(x), lz_tril(mirror, -1));
    } else if (properties & TRIANGLES) {
        x = properties & AF_MAT_UPPER ? lz_tril(x, -unit) : lz_triu(x, unit);
        if (unit)
            x = lz_add(x, lz_eye(f->cx, lz_dtype_of(x), lz_extent(x, -2), lz_extent(x, -1)));
    }
    if (properties & AF_MAT_TRI_DIAG)
        x = lz_triu(lz_tril(x, 1), -1);
    return matrix_oriented(x, properties);
}

/* It stands for no matrix at all, so it fits any other. */
static bool is_the_empty_array(frame *f, af_array handle)
{
    return dimensions_equal(dimensions_of(array_in(f, handle)), EMPTY_DIMENSIONS);
}

/* With `unrounded`, the product of float16 matrices is float32. */
static lz_array product_of(frame *f, af_array lhs, af_array rhs, af_mat_prop of_lhs,
                           af_mat_prop of_rhs, bool unrounded)
{
    lz_array a = operand_in(f, lhs, of_lhs), b = operand_in(f, rhs, of_rhs);
    dimensions left = dimensions_of(a), right = dimensions_of(b);
    bool fits = left.n[1] == right.n[0];
    if (!check_same_type(f, a, b))
        return (lz_array){0};
    lz_dtype dtype = unrounded ? type_summed(lz_dtype_of(a)) : lz_dtype_of(a);
    if (!fits && (is_the_empty_array(f, lhs) || is_the_empty_array(f, rhs)))
        return array_empty(f, dtype);
    if (!frame_require(f, fits, AF_ERR_SIZE, "%s times %s does not fit",
                       dimensions_spell(left).text, dimensions_spell(right).text))
        return (lz_array){0};
    return lz_matmul(lz_astype(b, dtype), lz_astype(a, dtype));
}

af_err af_matmul(af_array *out, af_array lhs, af_array rhs, af_mat_prop optLhs, af_mat_prop optRhs)
{
    frame f;
    frame_begin(&f, __func__);
    if (array_is_sparse(lhs) || array_is_sparse(rhs))
        return frame_return(&f, out, sparse_product(&f, lhs, rhs, optLhs, optRhs));
    return frame_return(&f, out, product_of(&f, lhs, rhs, optLhs, optRhs, false));
}

/* A number of the matrices' own type. */
static lz_operand factor_read(const char *data, lz_dtype dtype)
{
    size_t part = lz_dtype_size(dtype_real(dtype));
    double real = float_read(data, part);
    return dtype_is_complex(dtype) ? lz_operand_complex(real, float_read(data + part, part))
                                   : lz_operand_float(real);
}

af_err af_gemm(af_array *C, af_mat_prop opA, af_mat_prop opB, const void *alpha, af_array A,
               af_array B, const void *beta)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array product = product_of(&f, A, B, opA, opB, true);
    if (!check_pointer(&f, C, "C") || !check_pointer(&f, alpha, "alpha") ||
        !check_pointer(&f, beta, "beta") || !frame_check(&f, lz_status_of(product)))
        return frame_finish(&f);
    lz_dtype dtype = lz_dtype_of(array_in(&f, A));
    lz_operand scale = factor_read(alpha, dtype), kept = factor_read(beta, dtype);
    if (scale.as.parts[0] != 1 || scale.as.parts[1] != 0)
        product = lz_mul(scale, product);
    bool adds = kept.as.parts[0] != 0 || kept.as.parts[1] != 0;
    return frame_return_into(&f, C, lz_astype(product, dtype),
                             adds ? &(accumulation){product, kept} : NULL);
}

static lz_array vector_in(frame *f, af_array handle, af_mat_prop properties)
{
    lz_array x = floating_in(f, handle);
    x = lz_size(x) == 0 ? lz_ravel(x) : array_with_rank(f, x, 1);
    check_properties(f, properties);
    return matrix_oriented(x,
                           properties & (AF_MAT_CTRANS | AF_MAT_CONJ) ? AF_MAT_CONJ : AF_MAT_NONE);
}

static lz_array dot_of(frame *f, af_array lhs, af_array rhs, af_mat_prop of_lhs, af_mat_prop of_rhs)
{
    lz_array a = vector_in(f, lhs, of_lhs), b = vector_in(f, rhs, of_rhs);
    return check_same_type(f, a, b) ? lz_dot(a, b) : a;
}

af_err af_dot(af_array *out, af_array lhs, af_array rhs, af_mat_prop optLhs, af_mat_prop optRhs)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = array_in(&f, lhs), product = dot_of(&f, lhs, rhs, optLhs, optRhs);
    frame_check(&f, lz_status_of(product));
    return frame_return(&f, out, lz_size(x) == 0 ? x : product);
}

af_err af_dot_all(double *real, double *imag, af_array lhs, af_array rhs, af_mat_prop optLhs,
                  af_mat_prop optRhs)
{
    frame f;
    frame_begin(&f, __func__);
    return frame_return_number(&f, real, imag, dot_of(&f, lhs, rhs, optLhs, optRhs));
}
