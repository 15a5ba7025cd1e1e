/* A plan runs on buffers alone, again and again, with no node behind it. */
#include "runtime/evaluation/execute.h"
#include "runtime/memory/transfer.h"
#include "tests/helpers/support_ir.h"

static buffer *result;

static void result_take(execution *e, const ir_instruction *value, buffer *memory, bool for_good)
{
    (void)e;
    assert_true(value->is_result && for_good);
    memory->references++;
    result = memory;
}

/* For a function of an int32[4] and a number, whose result replaces the data. */
static void plan_apply(plan *made, int32_t *data, int number)
{
    const uint64_t bytes = 4 * sizeof *data;
    call c;
    assert_true(call_begin(&c, LZ_HERE, "plan_apply", cx));
    for (size_t i = 0; i < made->steps.count; i++) {
        made->steps.items[i].program = program_request(&c, made->steps.items[i].description, false);
        program_await(&c, made->steps.items[i].program);
    }
    buffer *input = buffer_create(&c, bytes);
    transfer_run(&c, TO_DEVICE, input->memory, data, bytes, NULL);
    ir_argument arguments[] = {{.array = input},
                               {.value = scalar_from_number(lz_operand_int(number), LZ_INT32)}};
    execution e = {&c, runtime_of(c.graph), made, arguments,
                   .caller = &(plan_caller){.take = result_take}};
    if (execution_begin(&e)) {
        execution_run(&e);
        execution_finish(&e);
        transfer_run(&c, TO_HOST, result->memory, data, bytes, NULL);
    }
    buffer_release(e.cx, result);
    buffer_release(e.cx, input);
    for (size_t i = 0; i < made->steps.count; i++)
        program_release(made->steps.items[i].program);
    assert_ok(call_finish_status(&c));
}

TEST(one_plan_serves_several_runs)
{
    error *failure = NULL;
    const ir_function *f = function_read("x: int32[4]; k: scalar[int32]; sort(x * k)");
    plan *made = plan_create(f, &(ir_target){limits_of(cx), LZ_MATH_DEFAULT, NULL}, &failure);
    ir_release(f);
    assert_non_null(made);
    int32_t data[] = {3, 1, 4, 2};
    plan_apply(made, data, 10);
    assert_memory_equal(data, ((int32_t[]){10, 20, 30, 40}), sizeof data);
    plan_apply(made, data, -1);
    assert_memory_equal(data, ((int32_t[]){-40, -30, -20, -10}), sizeof data);
    plan_destroy(made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(one_plan_serves_several_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
