/* Programs and recordings: parsed, applied to placeholders, planned and emitted in both forms. What
 * the recorder writes of an accepted program must be accepted too. */
#include "lazuli/toolbox.h"
#include "tests/fuzz/planning.h"

/* Adding the toolbox to a context costs more than most inputs do, so contexts are kept. */
static planning plannings[DEVICE_COUNT];

/* Undeclared inputs take their type and shape from their first letter. */
static lz_dtype dtype_for(const char *name)
{
    static const char letters[] = "dhijmuz";
    static const lz_dtype dtypes[] = {LZ_FLOAT64, LZ_FLOAT16, LZ_INT32,    LZ_INT64,
                                      LZ_BOOL,    LZ_UINT8,   LZ_COMPLEX64};
    const char *found = strchr(letters, name[0]);
    return found ? dtypes[found - letters] : LZ_FLOAT32;
}

static lz_shape shape_for(const char *name)
{
    return strchr("ijv", name[0])  ? LZ_SHAPE(8)
           : strchr("tu", name[0]) ? LZ_SHAPE(6, 8, 3)
                                   : LZ_SHAPE(8, 8);
}

static lz_operand input_make(lz_context *context, const lz_program *program, size_t input)
{
    const char *name = lz_program_input_name(program, input);
    lz_dtype dtype = lz_program_input_dtype(program, input);
    lz_shape shape = lz_program_input_shape(program, input);
    if (lz_program_input_is_number(program, input))
        return lz_operand_bool(true);
    if (shape.rank < 0)
        shape = shape_for(name);
    for (int axis = 0; axis < shape.rank; axis++)
        shape.extents[axis] = shape.extents[axis] < 0 ? 96 : shape.extents[axis];
    return lz_operand_array(
        lz_placeholder(context, dtype == LZ_NO_DTYPE ? dtype_for(name) : dtype, shape));
}

static lz_status program_plan(const lz_program *program, made_up_device kind, text *recording)
{
    planning *p = &plannings[kind];
    bool fresh = !p->context;
    planning_begin(p, kind, lz_program_math(program, LZ_MATH_DEFAULT), recording);
    REQUIRE(!fresh || lz_register_toolbox(p->context) == LZ_OK);
    size_t count = lz_program_input_count(program);
    lz_binding *inputs = calloc(count + 1, sizeof *inputs);
    REQUIRE(inputs);
    for (size_t i = 0; i < count; i++)
        inputs[i] = lz_bind(lz_program_input_name(program, i), input_make(p->context, program, i));
    lz_array result;
    lz_status status = lz_apply(p->context, program, count, inputs, 1, NULL, &result, NULL);
    if (status == LZ_OK)
        status = lz_eval(result);
    REQUIRE(status == LZ_OK || lz_last_error()[0] != '\0');
    REQUIRE(status != LZ_ERROR_HANDLE && status != LZ_ERROR_SCOPE);
    free(inputs);
    planning_end(p);
    return status;
}

static void recording_replay(const text *recording)
{
    lz_program *program = lz_parse(text_string(recording), NULL);
    lz_status status = program ? program_plan(program, SMALL_GPU, NULL) : lz_last_status();
    /* A smaller device may lack room for the arguments, or atomics. */
    bool sound = status == LZ_OK || status == LZ_ERROR_LIMIT || status == LZ_ERROR_UNSUPPORTED;
    if (!sound)
        fputs(text_string(recording), stderr);
    REQUIRE(sound);
    lz_program_free(program);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    lz_program *whole = lz_parse_source("input.lz", data, size, NULL);
    for (size_t i = 0; i < lz_program_graph_count(whole); i++) {
        const lz_program *program = lz_program_graph(whole, i);
        text recording = {0};
        if (program_plan(program, WIDE_CPU, &recording) == LZ_OK)
            program_plan(program, NVIDIA_GPU, NULL);
        if (recording.length > 0)
            recording_replay(&recording);
        text_free(&recording);
    }
    lz_program_free(whole);
    /* A context remembers code, which would make one input depend on another. */
    char *copy = input_copy(data, size);
    for (int kind = 0; kind < DEVICE_COUNT && strstr(copy, "lz.call"); kind++)
        planning_close(&plannings[kind]);
    free(copy);
    return 0;
}
