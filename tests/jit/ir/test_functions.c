/* Functions: what they own, how they print, and what the verifier refuses. */
#include "tests/helpers/support_ir.h"

/* Of a function that returns the model, applied to a float32[4] and another array. */
static lz_status status_of_pair(ir_instruction model, lz_dtype dtype, int64_t extent)
{
    error *failure = NULL;
    ir_builder b = ir_begin(3);
    const ir_instruction *operands[2];
    operands[0] = ir_append(&b, &(ir_instruction){IR_ARRAY, LZ_FLOAT32, .shape = {1, {4}}});
    operands[1] = ir_append(
        &b, &(ir_instruction){IR_ARRAY, (uint8_t)dtype, .source = 1, .shape = {1, {extent}}});
    model.operand_count = 2;
    model.operands = operands;
    ir_return(&b, ir_append(&b, &model));
    const ir_function *f = ir_finish(&b, &failure);
    assert_non_null(f);
    lz_status status = ir_status(f);
    ir_release(f);
    return status;
}

TEST(a_function_outlives_its_context_and_reads_back)
{
    static const char program[] = "x0: float32[70, 60]\n"
                                  "x1: float32[60, 80]\n"
                                  "x2: int64[5]\n"
                                  "k0: scalar[float32]\n"
                                  "t0 = lz.contract(x0, x1)\n"
                                  "y0 = scatter(sort(t0[::2, 3]), x2, k0, axis=0) + t0[0, :35]\n"
                                  "evaluate(y0)\n";
    const ir_function *f = function_read(program);
    assert_string_equal(function_text(f), program);
    ir_release(f);
}

TEST(the_verifier_names_what_is_wrong)
{
    ir_instruction sum = {IR_APPLY, LZ_FLOAT32, OP_ADD, .shape = {1, {4}}};
    assert_ok(status_of_pair(sum, LZ_FLOAT32, 4));
    assert_fails(status_of_pair(sum, LZ_FLOAT32, 5), LZ_ERROR_PROGRAM,
                 "instruction 2 (apply) is unsound");
    assert_fails(status_of_pair(sum, LZ_INT32, 4), LZ_ERROR_PROGRAM, "type");
    sum.shape.extents[0] = 3;
    assert_fails(status_of_pair(sum, LZ_FLOAT32, 4), LZ_ERROR_PROGRAM, "wrong shape");
    ir_instruction gather = {IR_GATHER, LZ_FLOAT32, .axes = 1, .shape = {1, {4}}};
    assert_ok(status_of_pair(gather, LZ_INT32, 4));
    assert_fails(status_of_pair(gather, LZ_FLOAT32, 4), LZ_ERROR_PROGRAM, "positions");
    gather.is_stage = true;
    assert_fails(status_of_pair(gather, LZ_INT32, 4), LZ_ERROR_PROGRAM, "a stage");
}

TEST(an_operand_must_be_of_the_same_function)
{
    error *failure = NULL;
    const ir_function *other = function_read("x: float32[4]; -x");
    ir_builder b = ir_begin(1);
    ir_append(&b, &(ir_instruction){IR_APPLY, LZ_FLOAT32, OP_NEGATIVE, IR_OPERANDS(ir_at(other, 0)),
                                    .shape = {1, {4}}});
    const ir_function *f = ir_finish(&b, &failure);
    assert_fails(ir_status(f), LZ_ERROR_PROGRAM, "does not come before it");
    ir_release(f);
    ir_release(other);
}

TEST(a_primitive_is_checked_by_its_rule)
{
    lz_array x = lz_zeros(cx, LZ_FLOAT32, LZ_SHAPE(2, 3));
    assert_live(lz_expr("lz.contract(x, x.T)", x));
    assert_carries(lz_expr("lz.contract(x, x)", x), LZ_ERROR_SHAPE, "as many columns");
    assert_carries(lz_expr("lz.contract(x, x.T, axis=0)", x), LZ_ERROR_ARGUMENT, "no axis");
    assert_carries(lz_expr("lz.contract(x)", x), LZ_ERROR_ARGUMENT, "must be 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITHOUT_DEVICE(a_function_outlives_its_context_and_reads_back),
        WITHOUT_DEVICE(the_verifier_names_what_is_wrong),
        WITHOUT_DEVICE(an_operand_must_be_of_the_same_function),
        WITHOUT_DEVICE(a_primitive_is_checked_by_its_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
