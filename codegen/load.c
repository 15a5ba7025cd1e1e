/* Loads.
 *
 * A GPU never branches around a load, so that its loads overlap. It takes an aligned vector whole
 * even at the end of an array, since buffers have room to spare, and anything else by words or lane
 * by lane. A CPU loads unaligned vectors as fast as aligned ones, and branches for the tail. */
#include "codegen/writer.h"

#include <string.h>

enum {
    LINE_BYTES = 64,
    NEAR_BYTES = 256,
    FAR_BYTES = 2048
};

/* PoCL builds vloadn from pairs of elements, and its compiler may then do the arithmetic that
 * follows in pairs too. */
snippet unaligned_vector(writer *w, lz_dtype dtype, const char *address)
{
    snippet name = helper_name("unaligned", dtype, w->k->width);
    if (helper_is_new(w, name.text))
        text_print(&w->helpers,
                   "typedef struct __attribute__((packed)) {\n    %s lanes;\n} %s;\n\n",
                   storage_type(dtype, w->k->width), name.text);
    return snippet_of("((global %s *)(%s))->lanes", name.text, address);
}

/* Unlike PoCL's `any`, it has no branches. */
snippet union_helper(writer *w)
{
    lz_dtype dtype = kernel_index_type(w->k);
    snippet name = helper_name("union", dtype, w->k->width), whole = snippet_of("bits");
    if (!helper_is_new(w, name.text))
        return name;
    text_print(&w->helpers, "static inline %s %s(%s bits)\n{\n", index_type(w, 1), name.text,
               index_type(w, w->k->width));
    for (int width = w->k->width / 2; width > 0; width /= 2) {
        text_print(&w->helpers, "    const %s by%d = %s.lo | %s.hi;\n", index_type(w, width), width,
                   whole.text, whole.text);
        whole = snippet_of("by%d", width);
    }
    text_print(&w->helpers, "    return %s;\n}\n\n", whole.text);
    return name;
}

static snippet gather_helper(writer *w, lz_dtype dtype)
{
    int width = w->k->width;
    const char *vector = storage_type(dtype, width);
    snippet name = helper_name("gather", dtype, width);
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

/* ---- On a CPU ---- */

/* A gather that is kept out of line so that a rare path does not weigh on the build. */
static snippet tail_helper(writer *w, lz_dtype dtype)
{
    int width = w->k->width;
    snippet gather = gather_helper(w, dtype), name = helper_name("load_tail", dtype, width);
    if (helper_is_new(w, name.text))
        text_print(&w->helpers,
                   "__attribute__((noinline)) %s %s(global const %s *from, %s at)\n{\n"
                   "    return %s(from, at);\n}\n\n",
                   storage_type(dtype, width), name.text, storage_type(dtype, 1),
                   index_type(w, width), gather.text);
    return name;
}

/* For clamped and wrapped positions, which are consecutive or equal nearly everywhere. */
static snippet run_helper(writer *w, lz_dtype dtype)
{
    int width = w->k->width;
    const char *index = index_type(w, width);
    snippet gather = gather_helper(w, dtype), name = helper_name("load_run", dtype, width);
    snippet any = union_helper(w), whole = unaligned_vector(w, dtype, "from + at.s0");
    if (helper_is_new(w, name.text))
        text_print(&w->helpers,
                   "static inline %s %s(global const %s *from, %s at)\n{\n"
                   "    if (%s(at - at.s0 - %s) == 0)\n        return %s;\n"
                   "    if (%s(at - at.s0) == 0)\n        return %s;\n"
                   "    return %s(from, at);\n}\n\n",
                   storage_type(dtype, width), name.text, storage_type(dtype, 1), index, any.text,
                   ramp_of(index, width, 1).text, whole.text, any.text,
                   splat_of("from[at.s0]", dtype_stored(dtype), width).text, gather.text);
    return name;
}

/* Whole vectors and a shuffle. The last vector is moved back, to end at the last lane's element. */
static snippet stride_helper(writer *w, lz_dtype dtype, int stride)
{
    int width = w->k->width, pieces = stride < 0 ? 1 : stride,
        last = (width - 1) * stride + (stride < 0 ? 0 : 1 - width);
    const char *vector = storage_type(dtype, width);
    snippet name = helper_name(
        stride < 0 ? "load_reversed" : snippet_of("load_every%d", stride).text, dtype, width);
    if (!helper_is_new(w, name.text))
        return name;
    unaligned_vector(w, dtype, ""); /* its type comes before this function */
    text_print(&w->helpers, "static inline %s %s(global const %s *from)\n{\n", vector, name.text,
               storage_type(dtype, 1));
    for (int piece = 0; piece < pieces; piece++)
        text_print(
            &w->helpers, "    const %s piece%d = %s;\n", vector, piece,
            unaligned_vector(
                w, dtype, snippet_of("from + %d", piece + 1 < pieces ? piece * width : last).text)
                .text);
    text_print(&w->helpers, "    return (%s)(", vector);
    for (int lane = 0; lane < width; lane++) {
        int at = lane * stride, piece = at >= last ? pieces - 1 : at / width;
        text_print(&w->helpers, "%s%s", lane > 0 ? ", " : "",
                   lane_of(snippet_of("piece%d", piece).text, dtype, width,
                           at >= last ? at - last : at % width)
                       .text);
    }
    text_put(&w->helpers, ");\n}\n\n");
    return name;
}

void prefetch_emit(writer *w, const char *address)
{
    if (helper_is_new(w, "K_PREFETCH"))
        text_put(&w->helpers,
                 "#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))\n"
                 "#define K_PREFETCH(at) __builtin_prefetch((const void *)(size_t)(at), 0, 2)\n"
                 "#else\n#define K_PREFETCH(at)\n#endif\n\n");
    line(w, "K_PREFETCH(%s);", address);
}

/* The hardware's prefetcher alone keeps too few lines in flight to fill the bus. Many rows walked
 * side by side look less far ahead, and a row that is read more than once asks for the next row,
 * since its later runs would leave the bus idle. */
static void load_prefetch(writer *w, const instruction *in, const char *start, int stride)
{
    const kernel_space *form = &w->k->spaces[in->space];
    int width = w->k->width, size = (int)lz_dtype_size(in->dtype);
    snippet ahead = snippet_of(
        "%d", (kernel_choice(w->k, CHOICE_VECTORISE, in->space) ? FAR_BYTES : NEAR_BYTES) / size);
    if (kernel_choice(w->k, CHOICE_KEEP, in->space))
        ahead = snippet_of("%s * %d", amount_name(w, form->steps).text, width * stride);
    else if (kernel_choice(w->k, CHOICE_TRANSPOSE, in->space))
        ahead = snippet_of("%d", tile_of(w->k).columns * stride);
    for (int offset = 0; offset < stride * width; offset += LINE_BYTES / size)
        prefetch_emit(w, snippet_of("%s + %s + %d", start, ahead.text, offset).text);
}

static snippet cpu_load(writer *w, const instruction *in, const char *from, const char *lanes)
{
    const instruction *address = &w->instructions[in->operands[0]];
    if (!index_is_linear(address) && !address->scattered)
        return snippet_of("%s(%s, %s)", run_helper(w, in->dtype).text, from, lanes);
    if (!index_is_linear(address) || address->stride.parameter != 0)
        return snippet_of("%s(%s, %s)", gather_helper(w, in->dtype).text, from, lanes);
    int width = w->k->width, space = vector_space_of(w->k, in->space),
        stride = address->stride.literal;
    snippet start = snippet_of("%s + %s", from, value_name(w, in->operands[0], 1).text);
    if (in->streamed && stride > 0)
        load_prefetch(w, in, start.text, stride);
    snippet whole =
        stride == 1 ? unaligned_vector(w, in->dtype, start.text)
                    : snippet_of("%s(%s)", stride_helper(w, in->dtype, stride).text, start.text);
    if (w->k->spaces[space].full_vectors || w->lanes == FULL)
        return whole;
    snippet tail = snippet_of("%s(%s, %s)", tail_helper(w, in->dtype).text, from, lanes);
    if (w->lanes == NOT_FULL)
        return tail;
    return snippet_of("live%d == %d ? %s : %s", space, width, whole.text, tail.text);
}

/* ---- On a GPU ---- */

/* Lanes past the end get 1, which keeps division off its slow path. */
static snippet lanes_helper(writer *w, lz_dtype dtype)
{
    int width = w->k->width;
    const char *vector = storage_type(dtype, width), *element = storage_type(dtype, 1);
    snippet name = helper_name("load_lanes", dtype, width);
    if (!helper_is_new(w, name.text))
        return name;
    text_print(&w->helpers,
               "static inline %s %s(global const %s *from, %s apart, int live)\n{\n    return "
               "(%s)(from[0]",
               vector, name.text, element, index_type(w, 1), vector);
    for (int lane = 1; lane < width; lane++)
        text_print(&w->helpers, ",\n        live > %d ? from[%d * apart] : (%s)1", lane, lane,
                   element);
    text_put(&w->helpers, ");\n}\n\n");
    return name;
}

snippet words_helper(writer *w, lz_dtype dtype)
{
    int width = w->k->width, size = (int)lz_dtype_size(dtype), words = width * size / 4;
    const char *vector = storage_type(dtype, width), *bits = spell_type(LZ_UINT32, words);
    snippet name = helper_name("load_words", dtype, width);
    if (!helper_is_new(w, name.text))
        return name;
    text_print(&w->helpers,
               "static inline %s %s(global const %s *from, %s at)\n{\n"
               "    global const uint *word = (global const uint *)from + (at >> %d);\n"
               "    const uint shift = (at & %d) * %d;\n    return as_%s((%s)(",
               vector, name.text, storage_type(dtype, 1), index_type(w, 1), size == 1 ? 2 : 1,
               4 / size - 1, 8 * size, vector, bits);
    for (int i = 0; i < words; i++)
        text_print(&w->helpers, "%s\n        (uint)(upsample(word[%d], word[%d]) >> shift)",
                   i > 0 ? "," : "", i + 1, i);
    text_put(&w->helpers, "));\n}\n\n");
    return name;
}

/* Once the loop is unrolled, the steps that share a pack share its load. */
static snippet packed_load(writer *w, const instruction *in, const char *from)
{
    int pack = PACK_BYTES / (int)lz_dtype_size(in->dtype), width = width_of(w, in);
    const char *element = storage_type(in->dtype, 1), *vector = storage_type(in->dtype, width),
               *whole = storage_type(in->dtype, pack);
    snippet pick = helper_name("pick", in->dtype, 1),
            name = helper_name("load_packed", in->dtype, width);
    if (helper_is_new(w, pick.text))
        text_print(&w->helpers,
                   "static inline %s %s(global const %s *from, int place)\n{\n"
                   "    const %s pack = *(global const %s *)from;\n    return %s;\n}\n\n",
                   element, pick.text, element, whole, whole,
                   pack == 2
                       ? "place ? pack.y : pack.x"
                       : "place < 2 ? (place ? pack.y : pack.x) : place == 2 ? pack.z : pack.w");
    if (helper_is_new(w, name.text)) {
        text_print(
            &w->helpers,
            "static inline %s %s(global const %s *from, %s apart, int place)\n{\n    return (%s)(",
            vector, name.text, element, index_type(w, width), vector);
        for (int lane = 0; lane < width; lane++)
            text_print(&w->helpers, "%s\n        %s(from + %s, place)", lane > 0 ? "," : "",
                       pick.text, lane_of("apart", LZ_INT32, width, lane).text);
        text_put(&w->helpers, ");\n}\n\n");
    }
    snippet place = snippet_of("step%d & %d", in->space, pack - 1), apart = snippet_of("0");
    if (width > 1)
        apart =
            snippet_of("%s * lane%d", amount_name(w, w->instructions[in->operands[0]].stride).text,
                       vector_space_of(w->k, in->space));
    return snippet_of("%s(%s + (%s - (%s)), %s, %s)", name.text, from,
                      value_name(w, in->operands[0], 1).text, place.text, apart.text, place.text);
}

static snippet gpu_load(writer *w, const instruction *in, const char *from, const char *lanes)
{
    const instruction *address = &w->instructions[in->operands[0]];
    int width = w->k->width;
    if (!index_is_linear(address))
        return snippet_of("%s(%s, %s)", gather_helper(w, in->dtype).text, from, lanes);
    if (in->streamed)
        return evicting_load(w, in);
    snippet start = value_name(w, in->operands[0], 1), apart = lane_distance(w, address);
    if (in->layout == LAYOUT_ALIGNED)
        return snippet_of("*(global const %s *)(%s + %s)", storage_type(in->dtype, width), from,
                          start.text);
    if (strcmp(apart.text, "1") == 0 && loads_by_words(in->dtype, width))
        return snippet_of("%s(%s, %s)", words_helper(w, in->dtype).text, from, start.text);
    return snippet_of("%s(%s + %s, %s, %s)", lanes_helper(w, in->dtype).text, from, start.text,
                      apart.text, live_name(w, vector_space_of(w->k, in->space)).text);
}

void load_emit(writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    int width = width_of(w, in);
    const char *type = spell_type(in->dtype, width);
    snippet from = buffer_name(w, in), lanes = value_name(w, in->operands[0], width), loaded;
    if (load_is_staged(w->k, id))
        loaded = tile_load(w, id);
    else if (in->layout == LAYOUT_PACKED)
        loaded = packed_load(w, in, from.text);
    else if (width == 1)
        loaded = snippet_of("%s[%s]", from.text, lanes.text);
    else
        loaded = (w->k->gpu_form ? gpu_load : cpu_load)(w, in, from.text, lanes.text);
    if (dtype_is_short_float(in->dtype))
        loaded =
            snippet_of("%s(%s)", short_float_helper(w, in->dtype, true, width).text, loaded.text);
    else if (in->dtype == LZ_BOOL)
        loaded = snippet_of("min(%s, (%s)1)", loaded.text, type);
    line(w, "const %s v%d = %s;", type, id, loaded.text);
}
