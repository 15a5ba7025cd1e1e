/* OpenCL C for the interpreter's translator. It must refuse, or give code whose operands and jumps
 * all stay inside what a launch has. */
#include "interpreter/bytecode.h"
#include "tests/fuzz/fuzzer.h"

static void operand_check(const bytecode *code, uint32_t operand, uint32_t lanes)
{
    uint64_t end =
        (uint64_t)operand / OPERAND_STEP + (operand & OPERAND_VARIES ? lanes : lanes > 0);
    REQUIRE(end <= code->words[operand & OPERAND_CONSTANT ? WORD_CODE : WORD_REGISTERS]);
}

static void operation_check(const bytecode *code, operation op)
{
    bool has_address = op.code >= DO_ADDRESS && op.code <= DO_STORE_HALF;
    operand_check(code, op.to, op.lanes);
    operand_check(code, op.a, op.lanes);
    operand_check(code, op.b, op.lanes);
    operand_check(code, has_address ? 0 : op.c, op.lanes);
    if (op.code >= DO_JUMP && op.code <= DO_CALL)
        REQUIRE((size_t)op.detail < code->operation_count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *source = input_copy(data, size);
    device_limits limits = {.gpu_form = size % 2, .doubles = size % 3 > 0, .long_atomics = true};
    error *failure = NULL;
    bytecode *code = bytecode_translate(source, "corners", &limits, &failure);
    REQUIRE(!code != !failure);
    for (size_t i = 0; code && i < code->operation_count; i++)
        operation_check(code, ((const operation *)(code->words + code->words[WORD_CODE]))[i]);
    error_release(failure);
    free(code);
    free(source);
    return 0;
}
