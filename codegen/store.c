/* Stores: whole vectors where they can be, and otherwise the real lanes one by one. */
#include "codegen/writer.h"

/* `rare` keeps it out of line, so that a CPU's tail does not weigh on the build. */
static snippet scatter_helper(writer *w, lz_dtype dtype, bool rare)
{
    int width = w->k->width;
    snippet name = helper_name(rare ? "store_tail" : "scatter", dtype, width);
    if (!helper_is_new(w, name.text))
        return name;
    text_print(&w->helpers, "%s void %s(global %s *to, %s at, %s value, int live)\n{\n",
               rare ? "__attribute__((noinline))" : "static inline", name.text,
               storage_type(dtype, 1), index_type(w, width), storage_type(dtype, width));
    for (int lane = 0; lane < width; lane++)
        text_print(&w->helpers, "    %sto[at.s%x] = %s;\n",
                   lane > 0 ? snippet_of("if (live > %d) ", lane).text : "", (unsigned)lane,
                   lane_of("value", dtype, width, lane).text);
    text_put(&w->helpers, "}\n\n");
    return name;
}

static snippet lanes_helper(writer *w, lz_dtype dtype)
{
    int width = w->k->width;
    snippet name = helper_name("store_lanes", dtype, width);
    if (!helper_is_new(w, name.text))
        return name;
    text_print(
        &w->helpers,
        "static inline void %s(global %s *to, %s apart, %s value, int live)\n{\n    to[0] = %s;\n",
        name.text, storage_type(dtype, 1), index_type(w, 1), storage_type(dtype, width),
        lane_of("value", dtype, width, 0).text);
    for (int lane = 1; lane < width; lane++)
        text_print(&w->helpers, "    if (live > %d) to[%d * apart] = %s;\n", lane, lane,
                   lane_of("value", dtype, width, lane).text);
    text_put(&w->helpers, "}\n\n");
    return name;
}

static void stream_define(writer *w)
{
    if (helper_is_new(w, "K_STREAM"))
        text_put(&w->helpers, "#ifdef __clang__\n"
                              "#define K_STREAM(value, to) __builtin_nontemporal_store(value, to)\n"
                              "#else\n"
                              "#define K_STREAM(value, to) (*(to) = (value))\n"
                              "#endif\n\n");
}

static snippet vector_store(writer *w, const instruction *in, const char *value, int offset)
{
    int width = w->k->width;
    snippet to =
        snippet_of("%s + %s", buffer_name(w, in).text, value_name(w, in->operands[0], 1).text);
    if (offset > 0)
        to = snippet_of("%s + %d", to.text, offset);
    snippet whole = snippet_of("(global %s *)(%s)", storage_type(in->dtype, width), to.text);
    if (in->streamed) {
        stream_define(w);
        return snippet_of("K_STREAM(%s, %s)", value, whole.text);
    }
    if (in->layout != LAYOUT_ANY && w->k->gpu_form)
        return snippet_of("*%s = %s", whole.text, value);
    return snippet_of("%s = %s", unaligned_vector(w, in->dtype, to.text).text, value);
}

static snippet partial_store(writer *w, const instruction *in, const char *value, bool rare)
{
    const instruction *address = &w->instructions[in->operands[0]];
    snippet to = buffer_name(w, in), live = live_name(w, vector_space_of(w->k, in->space));
    if (w->k->gpu_form && index_is_linear(address))
        return snippet_of("%s(%s + %s, %s, %s, %s)", lanes_helper(w, in->dtype).text, to.text,
                          value_name(w, in->operands[0], 1).text, lane_distance(w, address).text,
                          value, live.text);
    return snippet_of("%s(%s, %s, %s, %s)", scatter_helper(w, in->dtype, rare).text, to.text,
                      value_name(w, in->operands[0], w->k->width).text, value, live.text);
}

/* Outside the loops every member of a team holds the same value, and the first stores it. So does
 * every group of a linked row, outside the loops that they share. */
static snippet store_condition(const writer *w, const instruction *in)
{
    const kernel *k = w->k;
    const char *groups = !kernel_is_linked(k)                        ? "valid0"
                         : kernel_choice(k, CHOICE_SPLIT, in->space) ? "true"
                                                                     : "part == 0";
    if (kernel_team(k) > 1)
        return in->space == 0 ? snippet_of("%s && member == 0", groups)
                              : snippet_of("%s && valid%d", groups, in->space);
    return space_is_predicated(k, in->space) ? snippet_of("valid%d", in->space)
                                             : snippet_of("%s", "");
}

/* The value that a strand of this store's weave has. */
static snippet strand_value(const writer *w, const instruction *in, int strand)
{
    const instruction *other = w->instructions;
    while (other->layout != LAYOUT_WOVEN || other->slot != in->slot || other->strand != strand ||
           other->versions != in->versions)
        other++;
    return value_name(w, other->operands[1], w->k->width);
}

/* One vector of a weave, from element `offset` on, as a list of lanes. */
static void lanes_list(writer *w, const instruction *in, int offset)
{
    int width = w->k->width;
    text_print(&w->scratch, "(%s)(", storage_type(in->dtype, width));
    for (int at = offset; at < offset + width; at++)
        text_print(
            &w->scratch, "%s%s", at > offset ? ", " : "",
            lane_of(strand_value(w, in, at % in->strands).text, in->dtype, width, at / in->strands)
                .text);
    text_put(&w->scratch, ")");
}

/* The same as a choice among shuffles of the strands. A CPU's compiler would insert the lanes of
 * a list one by one, if they come from more than two vectors. */
static void shuffles_blend(writer *w, const instruction *in, int offset)
{
    static const lz_dtype masks[] = {[1] = LZ_INT8, [2] = LZ_INT16, [4] = LZ_INT32, [8] = LZ_INT64};
    int width = w->k->width;
    for (int strand = in->strands - 1; strand >= 0; strand--) {
        if (strand > 0) {
            text_print(&w->scratch, "(%s)", spell_type(masks[lz_dtype_size(in->dtype)], width));
            for (int at = offset; at < offset + width; at++)
                text_print(&w->scratch, "%s%d", at > offset ? ", " : "(",
                           -(at % in->strands == strand));
            text_put(&w->scratch, ") ? ");
        }
        text_print(&w->scratch, "%s.s", strand_value(w, in, strand).text);
        for (int at = offset; at < offset + width; at++)
            text_print(&w->scratch, "%x", (unsigned)(at / in->strands));
        text_put(&w->scratch, strand > 0 ? " : " : "");
    }
}

/* The first strand stores the whole vectors for all. */
static void weave_emit(writer *w, const instruction *in)
{
    int width = w->k->width;
    bool blends = !w->k->gpu_form && !dtype_is_complex(in->dtype) && in->strands > 2 &&
                  2 * in->strands <= width;
    for (int offset = 0; in->strand == 0 && offset < in->strands * width; offset += width) {
        text_clear(&w->scratch);
        (blends ? shuffles_blend : lanes_list)(w, in, offset);
        snippet name = snippet_of("woven%d_%d", in->slot, offset);
        line(w, "const %s %s = %s;", storage_type(in->dtype, width), name.text,
             text_string(&w->scratch));
        line(w, "%s;", vector_store(w, in, name.text, offset).text);
    }
}

static void strand_emit(writer *w, const instruction *in, const char *value)
{
    if (w->k->spaces[0].full_vectors || w->lanes == FULL) {
        weave_emit(w, in);
        return;
    }
    if (in->strand == 0) {
        line(w, "if (live0 == %d) {", w->k->width);
        weave_emit(w, in);
        line(w, "}");
    }
    line(w, "if (live0 < %d) %s;", w->k->width, partial_store(w, in, value, true).text);
}

/* NVIDIA's GPUs round to float16 as they narrow, in one instruction. So an epilogue, in which every
 * value is in scope, stores what a cast was to round. */
static int stored_value(const writer *w, const instruction *in)
{
    const instruction *cast = &w->instructions[in->operands[1]];
    bool rounds = cast->dtype == LZ_FLOAT16 && in->dtype == LZ_FLOAT16 &&
                  cast->kind == INSTRUCTION_APPLY && cast->op == OP_CAST &&
                  w->instructions[cast->operands[0]].dtype == LZ_FLOAT32;
    return rounds && w->k->inline_ptx && kernel_is_tiled(w->k) ? cast->operands[0]
                                                               : in->operands[1];
}

void store_emit(writer *w, int id)
{
    const instruction *in = &w->instructions[id], *address = &w->instructions[in->operands[0]];
    int width = width_of(w, in), space = vector_space_of(w->k, in->space);
    snippet value = value_name(w, stored_value(w, in), width), condition = store_condition(w, in);
    if (dtype_is_short_float(in->dtype))
        value =
            snippet_of("%s(%s)", short_float_helper(w, in->dtype, false, width).text, value.text);
    bool consecutive = address->stride.parameter == 0 && address->stride.literal == 1;
    if (condition.text[0])
        line(w, "if (%s) {", condition.text);
    if (width == 1) {
        line(w, "%s[%s] = %s;", buffer_name(w, in).text, value_name(w, in->operands[0], 1).text,
             value.text);
    } else if (in->layout == LAYOUT_WOVEN) {
        strand_emit(w, in, value.text);
    } else if (!(w->k->gpu_form ? in->layout == LAYOUT_ALIGNED : consecutive)) {
        line(w, "%s;", partial_store(w, in, value.text, false).text);
    } else if (w->k->spaces[space].full_vectors || w->lanes == FULL) {
        line(w, "%s;", vector_store(w, in, value.text, 0).text);
    } else {
        line(w, "if (live%d == %d) %s;", space, width, vector_store(w, in, value.text, 0).text);
        line(w, "else %s;", partial_store(w, in, value.text, true).text);
    }
    if (condition.text[0])
        line(w, "}");
}
