/* A tiled frame is its own source, behind macros and functions for its pair of operations, its
 * operands and its epilogue. docs/internals.md lists them. */
#include "codegen/tiled.h"

#include "jit/ir/contraction.h"

#include <stdlib.h>
#include <string.h>

/* ---- Functions of one space ---- */

void function_begin(function_writer *f, int space)
{
    f->copy->width = (uint8_t)kernel_amount(f->copy, CHOICE_VECTORISE, space);
    memset(f->needed, 0, f->copy->instruction_count);
}

void function_lanes(const function_writer *f, int space)
{
    writer *w = f->w;
    const char *type = index_type(w, w->k->width), *bools = spell_type(LZ_BOOL, w->k->width);
    snippet ramp = ramp_of(type, w->k->width, 1);
    if (w->k->width == 1)
        return;
    if (w->k->spaces[space].full_vectors) {
        line(w, "const %s lane%d = %s;", type, space, ramp.text);
        return;
    }
    line(w, "const %s real%d = %s < (INDEX)live%d;", type, space, ramp.text, space);
    line(w, "const %s lane%d = %s & real%d;", type, space, ramp.text, space);
    line(w, "const %s mask%d = convert_%s(-real%d);", bools, space, bools, space);
}

void function_compute(function_writer *f)
{
    writer *w = f->w;
    for (int id = w->k->instruction_count; id-- > 0;) {
        const instruction *in = &w->instructions[id];
        if (!f->needed[id] || in->kind == INSTRUCTION_REDUCE)
            continue;
        for (int i = 0; i < in->operand_count; i++)
            f->needed[in->operands[i]] = true;
        for (int i = 0; i < in->term_count; i++)
            f->needed[kernel_terms(w->k)[in->first_term + i].value] = true;
    }
    for (int id = 0; id < w->k->instruction_count; id++) {
        const instruction *in = &w->instructions[id];
        if (f->needed[id] && in->kind == INSTRUCTION_GIVEN)
            line(w, "const %s v%d = given;", spell_type(in->dtype, w->k->width), id);
        else if (f->needed[id])
            (in->kind == INSTRUCTION_STORE ? store_emit : instruction_emit)(w, id);
    }
}

static bool runs_along_lanes(const writer *w, const instruction *in, int space)
{
    const instruction *address = &w->instructions[in->operands[0]];
    return (in->kind == INSTRUCTION_LOAD || in->kind == INSTRUCTION_STORE) && in->space == space &&
           index_is_linear(address) && !address->scattered && address->stride.parameter == 0 &&
           abs(address->stride.literal) == 1;
}

void function_prefetch_define(function_writer *f, int space, const char *name, const char *position)
{
    writer *w = f->w;
    const instruction *end = w->instructions + w->k->instruction_count;
    if (!schedule_find(&w->k->schedule, CHOICE_PREFETCH, ON_KERNEL))
        return;
    line(w, "INLINE void k_%s_prefetch(PARAMETERS,", name);
    line(w, "    %s) {", position);
    function_begin(f, space);
    for (const instruction *in = w->instructions; in < end; in++)
        f->needed[in->operands[0]] |= runs_along_lanes(w, in, space);
    function_compute(f);
    for (const instruction *in = w->instructions; in < end; in++)
        if (runs_along_lanes(w, in, space))
            prefetch_emit(w, snippet_of("%s + %s", buffer_name(w, in).text,
                                        value_name(w, in->operands[0], 1).text)
                                 .text);
    line(w, "}\n");
}

/* ---- The pair of operations ---- */

static void step_define(writer *w, const char *suffix, int width)
{
    const pairing_row *pair = &pairing_table[w->k->tiled.pair];
    lz_dtype dtype = w->k->tiled.total;
    const char *type = spell_type(dtype, width);
    bool fuses = pair->how == COMBINE_SUM && dtype_is_inexact(dtype);
    line(w, "static inline %s k_combine%s(%s a, %s b) {", type, suffix, type, type);
    line(w, "return %s;",
         operation_of(w, combiner_op(pair->how, 0), dtype, dtype, width, "a", "b"));
    line(w, "}\n");
    line(w, "static inline %s k_step%s(%s total, %s a, %s b) {", type, suffix, type, type, type);
    if (fuses && pair->inner == OP_MULTIPLY) {
        line(w, "return fma(a, b, total);");
    } else {
        line(w, "const %s x = %s;", type,
             operation_of(w, pair->inner, dtype, dtype, width, "a", "b"));
        if (fuses && pair->outer == OP_SQUARE)
            line(w, "return fma(x, x, total);");
        else
            line(w, "return k_combine%s(total, %s);", suffix,
                 pair->outer == OP_COUNT
                     ? "x"
                     : operation_of(w, pair->outer, dtype, dtype, width, "x", NULL));
    }
    line(w, "}\n");
}

static void pair_define(writer *w, lz_dtype operands)
{
    const kernel_tiling *t = &w->k->tiled;
    const pairing_row *pair = &pairing_table[t->pair];
    state total = {.how = pair->how, .count = 1, .width = 1, .types = {t->total}};
    for (int width = 1; width <= 16; width *= 2)
        line(w, "typedef %s TERM%s;", spell_type(t->total, width),
             width > 1 ? snippet_of("%d", width).text : "");
    line(w, "typedef %s STEPS;", spell_type(t->total, t->step_width));
    line(w, "#define STEP_WIDTH %d", t->step_width);
    line(w, "#define TERM_BYTES %zu", lz_dtype_size(t->total));
    line(w, "#define TERM_IS_FLOAT %d", dtype_is_inexact(t->total));
    line(w, "#define OPERANDS_FLOAT16 %d", operands == LZ_FLOAT16);
    line(w, "#define OPERANDS_BFLOAT16 %d", operands == LZ_BFLOAT16);
    line(w, "#define MULTIPLY_ADD %d", t->pair == PAIR_MULTIPLY_ADD);
    line(w, "#define IDENTITY %s", state_identity(&total, 0).text);
    line(w, "#define A_PAD IDENTITY");
    line(w, "#define B_PAD %s\n",
         pair->how == COMBINE_SUM || pair->inner == OP_ADD ? "((TERM)0)"
         : pair->inner == OP_MULTIPLY                      ? "((TERM)1)"
                                                           : "IDENTITY");
    step_define(w, "", 1);
    step_define(w, "s", t->step_width);
}

static void exponential_define(writer *w, const char *suffix, int width)
{
    lz_dtype dtype = w->k->tiled.total;
    const char *type = spell_type(dtype, width);
    line(w, "static inline %s k_exp%s(%s x) {", type, suffix, type);
    line(w, "return %s;", operation_of(w, OP_EXP, dtype, dtype, width, "x", NULL));
    line(w, "}\n");
}

/* What the frame of a chain does to its weights: see jit/ir/chain.h. */
static void weighing_define(writer *w)
{
    bool shifted = schedule_find(&w->k->schedule, CHOICE_RESCALE, ON_KERNEL) != NULL;
    bool normalised = schedule_find(&w->k->schedule, CHOICE_NORMALISE, ON_KERNEL) != NULL;
    line(w, "#define SHIFTED %d\n#define NORMALISED %d\n", shifted, normalised);
    if (!shifted)
        return;
    exponential_define(w, "", 1);
    exponential_define(w, "s", w->k->tiled.step_width);
}

/* ---- Operands ---- */

/* The parameters for a position: the lanes run along the last axis of the space. */
static snippet position_of(const kernel *k, int space)
{
    int along = k->tiled.lane_axes[space - FIRST_OPERAND_SPACE];
    return snippet_of("INDEX axis%d_0, INDEX axis%d_%d, INDEX axis%d_%d", space, space, 3 - along,
                      space, along);
}

static void address_define(function_writer *f, int space, const instruction *load)
{
    writer *w = f->w;
    int operand = space - FIRST_OPERAND_SPACE;
    line(w, "typedef %s %c_STORED;", storage_type(load->dtype, 1), 'A' + operand);
    line(w, "#define %c_ALIGNED %d", 'A' + operand, load->layout == LAYOUT_ALIGNED);
    line(w, "INLINE global const %c_STORED *k_%c_address(PARAMETERS,", 'A' + operand,
         'a' + operand);
    line(w, "    %s) {", position_of(w->k, space).text);
    function_begin(f, space);
    f->needed[load->operands[0]] = true;
    function_compute(f);
    line(w, "return %s + %s;", buffer_name(w, load).text, value_name(w, load->operands[0], 1).text);
    line(w, "}\n");
}

static bool space_has_hole(const writer *w, int space)
{
    for (int id = 0; id < w->k->instruction_count; id++)
        if (w->instructions[id].kind == INSTRUCTION_GIVEN && w->instructions[id].space == space)
            return true;
    return false;
}

static void operand_define(function_writer *f, const instruction *yield)
{
    writer *w = f->w;
    int space = yield->slot, operand = space - FIRST_OPERAND_SPACE, name = 'A' + operand;
    function_begin(f, space);
    line(w, "typedef %s %c_VECTOR;", spell_type(yield->dtype, w->k->width), name);
    line(w, "#define %c_WIDTH %d", name, w->k->width);
    line(w, "#define %c_LANE_AXIS %d", name, w->k->tiled.lane_axes[operand]);
    line(w, "#define %c_EXACT %d", name, w->k->spaces[space].full_vectors);
    line(w, "#define %c_PLAIN %d", name, w->k->tiled.plain[operand]);
    line(w, "INLINE %c_VECTOR k_%c(PARAMETERS,%s", name, 'a' + operand,
         space_has_hole(w, space) ? snippet_of(" %c_VECTOR given,", name).text : "");
    line(w, "    %s, int live%d) {", position_of(w->k, space).text, space);
    function_lanes(f, space);
    f->needed[yield->operands[0]] = true;
    function_compute(f);
    line(w, "return %s;", value_name(w, yield->operands[0], w->k->width).text);
    line(w, "}\n");
    function_prefetch_define(f, space, snippet_of("%c", 'a' + operand).text,
                             position_of(w->k, space).text);
    if (w->k->tiled.plain[operand])
        address_define(f, space, &w->instructions[yield->operands[0]]);
}

/* ---- The whole ---- */

/* Callers' constants should fold, and private arrays become registers. But Oclgrind, which does not
 * optimise, cannot run what is left of a restricted pointer or a returned struct after inlining. */
static const char inline_macro[] = "#if defined(__SPIR__) && !defined(__OPTIMIZE__)\n"
                                   "#define INLINE static inline\n"
                                   "#else\n"
                                   "#define INLINE static inline __attribute__((always_inline))\n"
                                   "#endif\n";

static void launch_define(writer *w)
{
    const kernel *k = w->k;
    text_put(&w->body, inline_macro);
    launch_macros_define(k, &w->body);
    schedule_define(&w->body, &k->schedule);
    frame_arguments_define(k, &w->body);
    size_t first = (size_t)(k->parameter_count - k->framing.number_count);
    for (size_t i = 0; i < k->framing.number_count; i++)
        line(w, "#define %s p.%s", k->tiled.number_names[i], parameter_name(k, first + i).text);
    line(w, "#define SPLIT %d\n", k->tiled.is_split);
    line(w, "typedef %s INDEX;", index_type(w, 1));
}

static void functions_define(function_writer *f)
{
    writer *w = f->w;
    for (int id = 0; id < w->k->instruction_count; id++) {
        const instruction *in = &w->instructions[id];
        if (in->kind == INSTRUCTION_YIELD && in->slot == FIRST_OPERAND_SPACE)
            pair_define(w, in->dtype);
        if (in->kind == INSTRUCTION_YIELD && space_has_hole(w, in->slot))
            weighing_define(w);
        if (in->kind == INSTRUCTION_YIELD)
            operand_define(f, in);
    }
    epilogue_define(f);
}

bool tiled_emit(writer *w)
{
    const kernel *k = w->k;
    function_writer f = {w, malloc(k->size), malloc(k->instruction_count)};
    bool room = f.copy && f.needed;
    w->indent = 0;
    launch_define(w);
    if (room) {
        w->k = memcpy(f.copy, k, k->size);
        functions_define(&f);
        w->k = k;
    }
    for (int i = 0; i < TILED_MAX_SOURCES && k->tiled.sources[i]; i++)
        text_put(&w->body, k->tiled.sources[i]);
    free(f.copy);
    free(f.needed);
    return room && !w->body.failed;
}
