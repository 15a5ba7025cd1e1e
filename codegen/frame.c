/* A frame is its own source, behind macros for its arguments and the functions that compute and
 * combine its terms. */
#include "codegen/state.h"

/* ---- Combining ---- */

static state state_of_frame(const kernel_frame *frame, const char *name)
{
    state s = {.how = frame->op == OP_MULTIPLY                          ? COMBINE_PRODUCT
                      : frame->op == OP_MINIMUM || frame->op == OP_FMIN ? COMBINE_MIN
                      : frame->op == OP_MAXIMUM || frame->op == OP_FMAX ? COMBINE_MAX
                                                                        : COMBINE_SUM,
               .count = 1,
               .width = 1,
               .keeps_negative_zero = true,
               .types = {frame->dtype, LZ_INT64}};
    if (frame_scales(frame)) {
        s.how = COMBINE_SCALED_PRODUCT;
        s.count = 2;
        s.parts[0] = snippet_of("%s.significand", name);
        s.parts[1] = snippet_of("%s.exponent", name);
    }
    return s;
}

static void function_put(writer *w, const char *heading, const char *result)
{
    line(w, "static inline %s {", heading);
    line(w, "return %s;", result);
    line(w, "}\n");
}

static void plain_state_define(writer *w, const kernel_frame *frame)
{
    lz_dtype dtype = frame->dtype;
    state s = state_of_frame(frame, "");
    snippet identity = state_identity(&s, 0);
    if (frame->op == OP_BITWISE_AND)
        identity = snippet_of("%s", dtype == LZ_BOOL ? "1" : "~(STATE)0");
    else if ((frame->op == OP_FMIN || frame->op == OP_FMAX) && dtype_is_inexact(dtype))
        identity = snippet_of("(STATE)(NAN)");
    line(w, "typedef TERM STATE;\n");
    function_put(w, "STATE k_identity(void)", identity.text);
    function_put(w, "STATE k_empty(void)", frame->op == OP_ADD ? "(STATE)(0)" : "k_identity()");
    function_put(w, "STATE k_state(TERM a)", "a");
    function_put(w, "TERM k_result(STATE a)", "a");
    function_put(w, "STATE k_combine(STATE a, STATE b)",
                 operation_of(w, frame->op, dtype, dtype, 1, "a", "b"));
}

static const char *scaled_by(writer *w, lz_dtype dtype, const char *exponent, const char *x)
{
    return operation_of(w, OP_SCALE, dtype, dtype, 1, exponent, x);
}

static void scaled_state_define(writer *w, const kernel_frame *frame)
{
    lz_dtype dtype = frame->dtype;
    state a = state_of_frame(frame, "a"), b = state_of_frame(frame, "b");
    line(w, "typedef struct { TERM significand; long exponent; } STATE;\n");
    line(w, "static inline STATE k_identity(void) {");
    line(w, "STATE a;");
    state_reset(w, &a);
    line(w, "return a;");
    line(w, "}\n");
    function_put(w, "STATE k_empty(void)", "k_identity()");
    line(w, "static inline STATE k_state(TERM x) {");
    line(w, "STATE a;");
    line(w, "a.exponent = %s;", operation_of(w, OP_EXPONENT, LZ_INT64, dtype, 1, "x", NULL));
    line(w, "a.significand = %s;", scaled_by(w, dtype, "(-a.exponent)", "x"));
    line(w, "return a;");
    line(w, "}\n");
    function_put(w, "TERM k_result(STATE a)", scaled_by(w, dtype, "a.exponent", "a.significand"));
    line(w, "static inline STATE k_combine(STATE a, STATE b) {");
    state_merge(w, &a, &b);
    line(w, "return a;");
    line(w, "}\n");
}

/* ---- Terms ---- */

static void lanes_name(writer *w)
{
    int width = w->k->width;
    const char *type = index_type(w, width), *bools = spell_type(LZ_BOOL, width);
    if (!kernel_choice(w->k, CHOICE_VECTORISE, 0))
        return;
    line(w, "const %s real0 = %s < (INDEX)live0;", type, ramp_of(type, width, 1).text);
    line(w, "const %s lane0 = %s & real0;", type, ramp_of(type, width, lane_spread(w->k, 0)).text);
    line(w, "const %s mask0 = convert_%s(-real0);", bools, bools);
}

/* Loads from known addresses go first, so that they are in flight together. */
static void terms_define(writer *w)
{
    const kernel *k = w->k;
    const instruction *store = &w->instructions[k->instruction_count - 1];
    line(w, "static inline void k_terms(PARAMETERS, TERM *terms,");
    line(w, "    INDEX axis0_0, INDEX axis0_1, INDEX axis0_2, int live0) {");
    lanes_name(w);
    for (int late = 0; late < 2; late++) {
        for (int id = 0; id < k->instruction_count; id++) {
            const instruction *in = &w->instructions[id];
            if ((in->kind == INSTRUCTION_LOAD ? &w->instructions[in->operands[0]] : in)
                    ->scattered == late)
                instruction_emit(w, id);
        }
    }
    line(w, "const %s term = %s;", spell_type(store->dtype, k->width),
         value_name(w, store->operands[1], k->width).text);
    for (int lane = 0; lane < k->width; lane++)
        line(w, "terms[%d] = %s;", lane, lane_of("term", store->dtype, k->width, lane).text);
    line(w, "}\n");
}

/* ---- The whole ---- */

void frame_arguments_define(const kernel *k, text *source)
{
    text_put(source, "#define PARAMETERS \\\n");
    for (int i = 0; i < k->buffer_count; i++) {
        bool written =
            i < k->output_count || (k->framing.frame.has_scratch && i + 1 == k->buffer_count);
        text_print(source, "    global %s%s *restrict %s, \\\n", written ? "" : "const ",
                   storage_type(kernel_buffer_types(k)[i], 1), buffer_named(k, i).text);
    }
    text_print(source, "    %sconst parameters p\n#define ARGUMENTS ",
               k->checks ? "volatile global uint *faults, " : "");
    for (int i = 0; i < k->buffer_count; i++)
        text_print(source, "%s, ", buffer_named(k, i).text);
    text_print(source, "%sp\n", k->checks ? "faults, " : "");
}

/* The frame's own buffers and numbers come after those of its terms. */
static void arguments_define(const kernel *k, text *source)
{
    int first_input = k->buffer_count - k->framing.input_count;
    frame_arguments_define(k, source);
    text_print(source, "#define OUT out0\n#define SCRATCH in%d\n", k->buffer_count - 2);
    for (int i = first_input; i < k->buffer_count; i++)
        text_print(source, "#define IN%d in%d\n#define IN%d_T %s\n", i - first_input + 1, i - 1,
                   i - first_input + 1, storage_type(kernel_buffer_types(k)[i], 1));
    size_t first_number = (size_t)(k->parameter_count - k->framing.number_count);
    for (size_t i = 0; i < k->framing.number_count; i++)
        text_print(source, "#define NUMBER%zu p.%s\n", i, parameter_name(k, first_number + i).text);
}

bool frame_emit(writer *w)
{
    const kernel *k = w->k;
    const kernel_frame *frame = &k->framing.frame;
    w->indent = 0;
    launch_macros_define(k, &w->body);
    arguments_define(k, &w->body);
    text_print(&w->body, "#define WIDTH %d\n#define SPREAD %d\n\n", k->width, frame->spread);
    line(w, "typedef %s INDEX;", index_type(w, 1));
    line(w, "typedef %s TERM;", spell_type(frame->dtype, 1));
    (frame_scales(frame) ? scaled_state_define : plain_state_define)(w, frame);
    if (frame->width > 0)
        terms_define(w);
    text_put(&w->body, k->framing.source);
    return !w->body.failed;
}
