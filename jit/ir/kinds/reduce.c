/* IR_REDUCE and IR_SCAN, whose `op` is a combiner. They compute in their operands' own types. */
#include "jit/ir/rules.h"

const char *const combiner_names[] = {"sum",    "prod",   "min",     "max",
                                      "argmin", "argmax", "moments", NULL};

static ir_problem terms_check(const ir_instruction *in)
{
    combiner how = in->op;
    IR_REQUIRE(how <= COMBINE_SCALED_PRODUCT, ARGUMENT, "there is no such combiner");
    bool paired = combiner_locates(how) || how == COMBINE_MOMENTS;
    IR_REQUIRE(in->operand_count == 1 + paired, ARGUMENT, "it has the wrong number of operands");
    const ir_instruction *first = in->operands[0], *last = in->operands[paired];
    IR_REQUIRE(shape_equal(&first->shape, &last->shape), SHAPE, "the arrays must have one shape");
    IR_REQUIRE(in->axes >> first->shape.rank == 0, SHAPE, "there is no such axis");
    IR_REQUIRE(!combiner_locates(how) || dtype_holds_positions(last->dtype), TYPE,
               "the positions must be int32 or int64");
    IR_REQUIRE(how != COMBINE_MOMENTS ||
                   (first->dtype == last->dtype &&
                    (first->dtype == LZ_FLOAT32 || first->dtype == LZ_FLOAT64)),
               TYPE, "counts and samples must both be float32 or float64");
    IR_REQUIRE(how > COMBINE_PRODUCT || !dtype_is_short_float(first->dtype), TYPE,
               "float16 and bfloat16 must be cast to float32 first");
    IR_REQUIRE(how == COMBINE_SCALED_PRODUCT ? in->component == WHOLE_PRODUCT
                                             : in->component < combiner_components(how),
               ARGUMENT, "the combiner has no such part");
    return IR_SOUND;
}

/* The result is one component of the combiner's state, and instructions that differ only in that
 * are computed together. Argmin and argmax take values and their positions, which count from 0 in
 * row-major order along the axes. Moments take counts, 0 or 1, and samples, which must be finite
 * where the count is 0. */
ir_problem reduce_infer(ir_instruction *in)
{
    ir_problem problem = terms_check(in);
    if (problem.status == LZ_OK) {
        in->dtype = in->operands[combiner_locates(in->op) ? in->component : 0]->dtype;
        in->shape = shape_reduced(&in->operands[0]->shape, in->axes);
    }
    return problem;
}

/* It is inclusive. */
ir_problem scan_infer(ir_instruction *in)
{
    IR_REQUIRE_OPERANDS(in, 1);
    IR_REQUIRE(axes_name_one(in->axes, in->operands[0]->shape.rank), SHAPE, "it takes one axis");
    in->dtype = in->operands[0]->dtype;
    in->shape = in->operands[0]->shape;
    return terms_check(in);
}

/* ---- Printing ---- */

static const char *combiner_name(const printer *p, const ir_instruction *in)
{
    if (in->op >= COMBINE_SCALED_PRODUCT)
        return p->is_brief ? "prod" : "prod_scaled";
    return combiner_names[in->op];
}

static bool combiner_accumulates(const ir_instruction *in)
{
    return in->op == COMBINE_SUM || in->op == COMBINE_PRODUCT || in->op == COMBINE_SCALED_PRODUCT;
}

/* NumPy widens the integers of a sum or a product unless it is told their type. */
static void print_accumulator(printer *p, const ir_instruction *in)
{
    lz_dtype dtype = (lz_dtype)in->dtype;
    if (combiner_accumulates(in) && dtype_accumulated(dtype, LZ_NO_DTYPE) != dtype)
        print(p, ", dtype=%s", lz_dtype_name(dtype));
}

void scan_print(printer *p, const ir_instruction *in)
{
    print(p, "cum%s", combiner_name(p, in));
    print_value(p, "(", in->operands[0]);
    if (in->shape.rank > 1)
        print(p, ", axis=%d", ir_axis(in));
    print_accumulator(p, in);
    print(p, ")");
}

/* All the axes go without saying. */
static void print_some_axes(printer *p, const ir_instruction *in)
{
    if (__builtin_popcount(in->axes) < in->shape.rank)
        print_axes(p, ", axis=", in->axes);
}

static int64_t reduced_count(const ir_instruction *in)
{
    return shape_size(&in->operands[0]->shape) / shape_size(&in->shape);
}

static bool drops_reduced_axes(const ir_instruction *reshape, const ir_instruction *reduce)
{
    lz_shape shape = shape_without(&reduce->shape, reduce->axes);
    return shape_equal(&shape, &reshape->shape);
}

/* Whether the positions are those that argmin and argmax make. */
static bool counts_along_axes(const ir_instruction *reduce)
{
    const ir_instruction *positions = reduce->operands[1];
    lz_shape along = shape_reduced(&positions->shape, ~(unsigned)reduce->axes);
    if (!shape_equal(&along, &positions->shape)) {
        view spread = view_broadcast(&along, &positions->shape);
        if (!view_matches(&spread, positions))
            return false;
        positions = positions->operands[0];
    }
    if (!shape_equal(&along, &positions->shape))
        return false;
    if (along.rank > 1 && positions->kind == IR_RESHAPE)
        positions = positions->operands[0];
    return positions->kind == IR_IOTA && positions->dtype == position_dtype(reduced_count(reduce));
}

/* The reduction that one of NumPy's functions with keepdims makes to give this node, or NULL. */
static const ir_instruction *numpy_reduction(const printer *p, const ir_instruction *in)
{
    bool widened = in->kind == IR_APPLY && in->op == OP_CAST && in->dtype == LZ_INT64;
    const ir_instruction *reduce = widened ? inner_of(p, in, 0, IR_REDUCE) : in;
    if (!reduce || reduce->kind != IR_REDUCE || reduced_count(reduce) == 1)
        return NULL;
    if (combiner_locates(reduce->op))
        return in->dtype == LZ_INT64 && reduce->component == 1 && counts_along_axes(reduce) ? reduce
                                                                                            : NULL;
    return widened || reduce->op == COMBINE_MOMENTS ? NULL : reduce;
}

static void print_numpy_reduction(printer *p, const ir_instruction *reduce, bool keepdims)
{
    bool is_test = reduce->dtype == LZ_BOOL && combiner_accumulates(reduce);
    print(p, "%s", !is_test ? combiner_name(p, reduce) : reduce->op == COMBINE_SUM ? "any" : "all");
    print_value(p, "(", reduce->operands[0]);
    print_some_axes(p, reduce);
    if (!is_test)
        print_accumulator(p, reduce);
    print(p, "%s)", keepdims ? ", keepdims=True" : "");
}

void reduce_print(printer *p, const ir_instruction *in)
{
    if (print_reduction(p, in))
        return;
    print(p, "lz.reduce(\"%s\", [", combiner_name(p, in));
    for (int i = 0; i < in->operand_count; i++)
        print_value(p, i > 0 ? ", " : "", in->operands[i]);
    print(p, "]");
    print_some_axes(p, in);
    if (in->component > 0)
        print(p, ", part=%d", in->component);
    print(p, ")");
}

bool print_reduction(printer *p, const ir_instruction *in)
{
    bool keepdims = in->kind != IR_RESHAPE;
    const ir_instruction *kept = keepdims ? in : inner_of(p, in, 0, (ir_kind)in->operands[0]->kind);
    const ir_instruction *reduce = kept ? numpy_reduction(p, kept) : NULL;
    if (!reduce || (!keepdims && !drops_reduced_axes(in, reduce)))
        return false;
    print_numpy_reduction(p, reduce, keepdims);
    return true;
}
