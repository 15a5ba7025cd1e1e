/* Loads, stores and checks of indices.
 *
 * A GPU loads an aligned vector whole even at the end of an array, since buffers are allocated in
 * whole vectors, and anything else lane by lane: it never branches, so its loads overlap. A CPU
 * loads unaligned vectors as fast as aligned ones, and branches to a slow path for the tail. */
#include "codegen/writer.h"

const char *storage_type(lz_dtype dtype, int width)
{
    return spell_type(dtype == LZ_FLOAT16 ? LZ_UINT16 : dtype, width);
}

static phrase buffer_name(const writer *w, const instruction *in)
{
    int outputs = w->k->output_count;
    return in->slot < outputs ? phrase_of("out%d", in->slot)
                              : phrase_of("in%d", in->slot - outputs);
}

static phrase helper_name(const char *purpose, lz_dtype dtype, int width)
{
    return phrase_of("k_%s_%s%s", purpose, dtype_is_complex(dtype) ? "complex_" : "",
                     storage_type(dtype, width));
}

/* vloadN and vstoreN count the parts of complex numbers. */
static int part_count(lz_dtype dtype, int width)
{
    return dtype_is_complex(dtype) ? 2 * width : width;
}

static phrase vector_load(lz_dtype dtype, int width, const char *address)
{
    if (dtype_is_complex(dtype))
        return phrase_of("vload%d(0, (global const %s *)(%s))", 2 * width,
                         storage_type(dtype_real(dtype), 1), address);
    return phrase_of("vload%d(0, %s)", width, address);
}

/* ---- Helpers for loads ---- */

static phrase gather_helper(writer *w, lz_dtype dtype)
{
    int width = w->k->width;
    const char *vector = storage_type(dtype, width);
    phrase name = helper_name("gather", dtype, width);
    if (!helper_is_new(w, name.text))
        return name;
    text_print(&w->helpers,
               "static inline %s %s(global const %s *from, %s at)\n{\n    return (%s)(", vector,
               name.text, storage_type(dtype, 1), index_type(w, width), vector);
    for (int lane = 0; lane < width; lane++)
        text_print(&w->helpers, "%sfrom[at.s%x]",
                   lane == 0  ? ""
                   : lane % 4 ? ", "
                              : ",\n        ",
                   (unsigned)lane);
    text_put(&w->helpers, ");\n}\n\n");
    return name;
}

/* The same, kept out of line so that a rare path does not weigh on the build. */
static phrase tail_helper(writer *w, lz_dtype dtype)
{
    int width = w->k->width;
    phrase gather = gather_helper(w, dtype), name = helper_name("load_tail", dtype, width);
    if (helper_is_new(w, name.text))
        text_print(&w->helpers,
                   "__attribute__((noinline)) %s %s(global const %s *from, %s at)\n{\n"
                   "    return %s(from, at);\n}\n\n",
                   storage_type(dtype, width), name.text, storage_type(dtype, 1),
                   index_type(w, width), gather.text);
    return name;
}

/* For clamped and wrapped positions, which are consecutive or equal nearly everywhere. */
static phrase run_helper(writer *w, lz_dtype dtype)
{
    int width = w->k->width;
    const char *index = index_type(w, width);
    phrase gather = gather_helper(w, dtype), name = helper_name("load_run", dtype, width);
    if (helper_is_new(w, name.text))
        text_print(&w->helpers,
                   "static inline %s %s(global const %s *from, %s at)\n{\n"
                   "    if (all(at - at.s0 == %s))\n        return %s;\n"
                   "    if (all(at == at.s0))\n        return %s;\n"
                   "    return %s(from, at);\n}\n\n",
                   storage_type(dtype, width), name.text, storage_type(dtype, 1), index,
                   ramp_of(index, width, 1).text, vector_load(dtype, width, "from + at.s0").text,
                   splat_of("from[at.s0]", dtype == LZ_FLOAT16 ? LZ_UINT16 : dtype, width).text,
                   gather.text);
    return name;
}

/* Whole vectors and a shuffle. The last vector is moved back, to end at the last lane's element. */
static phrase stride_helper(writer *w, lz_dtype dtype, int stride)
{
    int width = w->k->width, pieces = stride < 0 ? 1 : stride,
        last = (width - 1) * stride + (stride < 0 ? 0 : 1 - width);
    const char *vector = storage_type(dtype, width);
    phrase name = helper_name(stride < 0 ? "load_reversed" : phrase_of("load_every%d", stride).text,
                              dtype, width);
    if (!helper_is_new(w, name.text))
        return name;
    text_print(&w->helpers, "static inline %s %s(global const %s *from)\n{\n", vector, name.text,
               storage_type(dtype, 1));
    for (int piece = 0; piece < pieces; piece++)
        text_print(
            &w->helpers, "    const %s piece%d = %s;\n", vector, piece,
            vector_load(dtype, width,
                        phrase_of("from + %d", piece + 1 < pieces ? piece * width : last).text)
                .text);
    text_print(&w->helpers, "    return (%s)(", vector);
    for (int lane = 0; lane < width; lane++) {
        int at = lane * stride, piece = at >= last ? pieces - 1 : at / width;
        text_print(&w->helpers, "%s%s", lane > 0 ? ", " : "",
                   lane_of(phrase_of("piece%d", piece).text, dtype, width,
                           at >= last ? at - last : at % width)
                       .text);
    }
    text_put(&w->helpers, ");\n}\n\n");
    return name;
}

static phrase half_helper(writer *w, bool widen, int width)
{
    const char *bits = storage_type(LZ_FLOAT16, width), *floats = spell_type(LZ_FLOAT32, width);
    phrase name = helper_name(widen ? "from_half" : "to_half", LZ_FLOAT32, width);
    phrase count = width > 1 ? phrase_of("%d", width) : phrase_of("%s", "");
    if (!helper_is_new(w, name.text))
        return name;
    if (widen)
        text_print(&w->helpers,
                   "static inline %s %s(%s bits)\n{\n"
                   "    return vload_half%s(0, (const private half *)&bits);\n}\n\n",
                   floats, name.text, bits, count.text);
    else
        text_print(
            &w->helpers,
            "static inline %s %s(%s value)\n{\n    %s bits;\n"
            "    vstore_half%s_rte(value, 0, (private half *)&bits);\n    return bits;\n}\n\n",
            bits, name.text, floats, bits, count.text);
    return name;
}

/* ---- Loads ---- */

static phrase cpu_load(writer *w, const instruction *in, const char *from, const char *lanes)
{
    const instruction *address = &w->instructions[in->operands[0]];
    if (!address->linear && !address->scattered)
        return phrase_of("%s(%s, %s)", run_helper(w, in->dtype).text, from, lanes);
    if (!address->linear || address->stride.parameter != 0)
        return phrase_of("%s(%s, %s)", gather_helper(w, in->dtype).text, from, lanes);
    int width = w->k->width, space = vector_space_of(w->k, in->space),
        stride = address->stride.literal;
    phrase start = phrase_of("%s + %s", from, value_name(w, in->operands[0], 1).text);
    phrase whole = stride == 1
                       ? vector_load(in->dtype, width, start.text)
                       : phrase_of("%s(%s)", stride_helper(w, in->dtype, stride).text, start.text);
    if (w->k->spaces[space].exact)
        return whole;
    return phrase_of("live%d == %d ? %s : %s(%s, %s)", space, width, whole.text,
                     tail_helper(w, in->dtype).text, from, lanes);
}

void load_emit(writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    int width = width_of(w, in), space = vector_space_of(w->k, in->space);
    const char *type = spell_type(in->dtype, width);
    phrase from = buffer_name(w, in), lanes = value_name(w, in->operands[0], width), loaded;
    if (width == 1)
        loaded = phrase_of("%s[%s]", from.text, lanes.text);
    else if (!w->k->gpu_form)
        loaded = cpu_load(w, in, from.text, lanes.text);
    else if (in->aligned)
        loaded = phrase_of("*(global const %s *)(%s + %s)", storage_type(in->dtype, width),
                           from.text, value_name(w, in->operands[0], 1).text);
    else
        loaded = phrase_of("%s(%s, %s)", gather_helper(w, in->dtype).text, from.text, lanes.text);

    if (in->dtype == LZ_FLOAT16)
        loaded = phrase_of("%s(%s)", half_helper(w, true, width).text, loaded.text);
    else if (in->dtype == LZ_BOOL)
        loaded = phrase_of("min(%s, (%s)1)", loaded.text, type);
    if (!in->aligned || w->k->spaces[space].exact) {
        line(w, "const %s v%d = %s;", type, id, loaded.text);
        return;
    }
    phrase whole = phrase_of("whole%d", id);
    phrase first = splat_of(lane_of(whole.text, in->dtype, width, 0).text, in->dtype, width);
    line(w, "const %s %s = %s;", type, whole.text, loaded.text);
    line(w, "const %s v%d = %s;", type, id,
         choice_of(w, in->dtype, width, phrase_of("mask%d", space).text, whole.text, first.text));
}

/* ---- Stores ---- */

static phrase scatter_helper(writer *w, lz_dtype dtype, bool rare)
{
    int width = w->k->width;
    phrase name = helper_name(rare ? "store_tail" : "scatter", dtype, width);
    if (!helper_is_new(w, name.text))
        return name;
    text_print(&w->helpers, "%s void %s(global %s *to, %s at, %s value, int live)\n{\n",
               rare ? "__attribute__((noinline))" : "static inline", name.text,
               storage_type(dtype, 1), index_type(w, width), storage_type(dtype, width));
    for (int lane = 0; lane < width; lane++)
        text_print(&w->helpers, "    %sto[at.s%x] = %s;\n",
                   lane > 0 ? phrase_of("if (live > %d) ", lane).text : "", (unsigned)lane,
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

static phrase vector_store(writer *w, const instruction *in, const char *value)
{
    int width = w->k->width;
    phrase to =
        phrase_of("%s + %s", buffer_name(w, in).text, value_name(w, in->operands[0], 1).text);
    phrase whole = phrase_of("(global %s *)(%s)", storage_type(in->dtype, width), to.text);
    if (in->streaming) {
        stream_define(w);
        return phrase_of("K_STREAM(%s, %s)", value, whole.text);
    }
    if (in->aligned)
        return phrase_of("*%s = %s", whole.text, value);
    if (dtype_is_complex(in->dtype))
        to = phrase_of("(global %s *)(%s)", storage_type(dtype_real(in->dtype), 1), to.text);
    return phrase_of("vstore%d(%s, 0, %s)", part_count(in->dtype, width), value, to.text);
}

/* Outside the loops every member of a team holds the same value, and the first stores it. */
static phrase store_condition(const writer *w, const instruction *in)
{
    if (w->k->team > 1)
        return in->space == 0 ? phrase_of("valid0 && member == 0")
                              : phrase_of("valid0 && valid%d", in->space);
    return space_is_predicated(w->k, in->space) ? phrase_of("valid%d", in->space)
                                                : phrase_of("%s", "");
}

void store_emit(writer *w, int id)
{
    const instruction *in = &w->instructions[id], *address = &w->instructions[in->operands[0]];
    int width = width_of(w, in), space = vector_space_of(w->k, in->space);
    phrase to = buffer_name(w, in), lanes = value_name(w, in->operands[0], width);
    phrase value = value_name(w, in->operands[1], width), condition = store_condition(w, in);
    if (in->dtype == LZ_FLOAT16)
        value = phrase_of("%s(%s)", half_helper(w, false, width).text, value.text);
    bool exact = w->k->spaces[space].exact, gpu = w->k->gpu_form;
    bool whole =
        gpu ? in->aligned
            : address->linear && address->stride.parameter == 0 && address->stride.literal == 1;
    phrase live = exact ? phrase_of("%d", width) : phrase_of("live%d", space);
    if (condition.text[0])
        line(w, "if (%s) {", condition.text);
    if (width == 1)
        line(w, "%s[%s] = %s;", to.text, lanes.text, value.text);
    else if (whole && exact)
        line(w, "%s;", vector_store(w, in, value.text).text);
    else if (whole)
        line(w, "if (%s == %d) %s;", live.text, width, vector_store(w, in, value.text).text);
    if (width > 1 && !(whole && exact))
        line(w, "%s%s(%s, %s, %s, %s);", whole ? "else " : "",
             scatter_helper(w, in->dtype, whole && !gpu).text, to.text, lanes.text, value.text,
             live.text);
    if (condition.text[0])
        line(w, "}");
}

/* ---- Checks ---- */

/* A record is: raised, whether the index is unsigned, the index, the extent; 32 bits at a time. */
static void check_define(writer *w)
{
    if (helper_is_new(w, "k_check"))
        text_put(&w->helpers,
                 "static inline long k_check(long index, int is_unsigned, long extent,\n"
                 "                           volatile global uint *record)\n{\n"
                 "    const long wrapped = index < 0 && !is_unsigned ? index + extent : index;\n"
                 "    if ((ulong)wrapped < (ulong)extent)\n        return wrapped;\n"
                 "    if (atomic_xchg(record, 1) == 0) {\n"
                 "        record[1] = is_unsigned;\n"
                 "        record[2] = (uint)index;\n"
                 "        record[3] = (uint)((ulong)index >> 32);\n"
                 "        record[4] = (uint)extent;\n"
                 "        record[5] = (uint)(extent >> 32);\n"
                 "    }\n    return 0;\n}\n\n");
}

/* One lane of a check's operand, or 0 where that is no real element's and must raise no fault. */
static phrase checked_index(const writer *w, const instruction *in, int lane)
{
    int width = width_of(w, in), space = vector_space_of(w->k, in->space);
    phrase index = lane_of(value_name(w, in->operands[0], width).text,
                           w->instructions[in->operands[0]].dtype, width, lane);
    if (repeats_are_faithful(w))
        return index;
    if (lane > 0 && !w->k->spaces[space].exact)
        index = phrase_of("live%d > %d ? %s : 0", space, lane, index.text);
    for (space = in->space; space > 0; space = w->k->spaces[space].parent)
        if (space_is_predicated(w->k, space))
            index = phrase_of("valid%d ? (%s) : 0", space, index.text);
    return index;
}

void check_emit(writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    int width = width_of(w, in);
    lz_dtype dtype = w->instructions[in->operands[0]].dtype;
    check_define(w);
    line(w, "%s v%d;", spell_type(LZ_INT64, width), id);
    for (int lane = 0; lane < width; lane++)
        line(w, "%s = k_check(%s, %d, %s, faults + %d * p.%s);",
             lane_of(phrase_of("v%d", id).text, LZ_INT64, width, lane).text,
             checked_index(w, in, lane).text, dtype == LZ_UINT64,
             value_name(w, in->operands[1], 1).text, FAULT_WORDS,
             parameter_name(w->k, in->slot).text);
}
