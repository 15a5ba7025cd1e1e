/* Loads.
 *
 * A GPU never branches around a load, so that its loads overlap. It takes an aligned vector whole
 * even at the end of an array, since buffers have room to spare, and anything else by words or lane
 * by lane. A CPU loads unaligned vectors as fast as aligned ones, and branches for the tail. */
#include "codegen/writer.h"
#include "jit/base/list.h"

#include <string.h>

enum {
    LINE_BYTES = 64,
    NEAR_BYTES = 256,
    FAR_BYTES = 2048,
    PAGE_BYTES = 4096,
    MOST_INLINED_RUNS = 16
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

/* How x86 picks the lanes at `place` from the vectors `low` and `high`. */
typedef struct permutation {
    int size, width;
    const char *feature, *type, *formula;
} permutation;

static const permutation permutations[] = {
    {1, 16, "__SSSE3__", "char16",
     "__builtin_ia32_pshufb128(low, place + (char)112) |\n"
     "            __builtin_ia32_pshufb128(high, place - (char)16)"},
    {4, 8, "__AVX2__", "int8",
     "place < 8 ? as_int8(__builtin_ia32_permvarsi256(low, place))\n"
     "            : as_int8(__builtin_ia32_permvarsi256(high, place))"},
    {4, 16, "__AVX512F__", "int16", "__builtin_ia32_vpermi2vard512(low, place, high)"}};

static const permutation *permutation_for(lz_dtype dtype, int width)
{
    for (size_t i = 0; i < COUNT_OF(permutations); i++)
        if (permutations[i].size == (int)lz_dtype_size(dtype) && permutations[i].width == width)
            return &permutations[i];
    return NULL;
}

/* Lanes that lie within two vectors, as a resampling's do, are picked from those. That may read
 * past the array, but only within the page of an element that it has. The first four lanes hold the
 * least position even if they are the channels of a pixel. */
static void nearby_lanes_put(writer *w, lz_dtype dtype, const permutation *how)
{
    text *out = &w->helpers;
    text_print(out,
               "    const %s two = min(at.s01, at.s23);\n"
               "    const %s start = min(two.s0, two.s1);\n"
               "    const int room = %s((at - start) & -%d) == 0 ? %d : -1;\n"
               "    if ((int)((size_t)(from + start) %% %d) <= room) {\n"
               "        const %s place = convert_%s(at - start);\n",
               index_type(w, 2), index_type(w, 1), union_helper(w).text, 2 * how->width,
               PAGE_BYTES - 2 * how->width * how->size, PAGE_BYTES, how->type, how->type);
    for (int high = 0; high < 2; high++)
        text_print(
            out, "        const %s %s = as_%s(%s);\n", how->type, high ? "high" : "low", how->type,
            unaligned_vector(w, dtype, snippet_of("from + start + %d", high * how->width).text)
                .text);
    text_print(out, "        return as_%s(%s);\n    }\n", storage_type(dtype, how->width),
               how->formula);
}

/* The loads at computed positions that are not just for the borders. */
static int runs_count(const writer *w)
{
    int count = 0;
    for (int id = 0; id < w->k->instruction_count; id++) {
        const instruction *in = &w->instructions[id];
        count += in->kind == INSTRUCTION_LOAD && in->varying && in->versions != VERSION_GENERAL &&
                 !index_is_linear(&w->instructions[in->operands[0]]);
    }
    return count;
}

/* For computed positions. Clamped and wrapped ones are consecutive or equal nearly everywhere. */
static snippet run_helper(writer *w, lz_dtype dtype)
{
    int width = w->k->width;
    const char *index = index_type(w, width);
    snippet gather = gather_helper(w, dtype), name = helper_name("load_run", dtype, width);
    snippet any = union_helper(w), whole = unaligned_vector(w, dtype, "from + at.s0");
    if (!helper_is_new(w, name.text))
        return name;
    int runs = runs_count(w);
    const permutation *how = runs > 0 ? permutation_for(dtype, width) : NULL;
    text_print(&w->helpers, "static inline %s%s %s(global const %s *from, %s at)\n{\n",
               how && runs <= MOST_INLINED_RUNS ? "__attribute__((always_inline)) " : "",
               storage_type(dtype, width), name.text, storage_type(dtype, 1), index);
    if (how) {
        text_print(&w->helpers, "#ifdef %s\n", how->feature);
        nearby_lanes_put(w, dtype, how);
        text_put(&w->helpers, "#else\n");
    }
    text_print(&w->helpers,
               "    if (%s(at - at.s0 - %s) == 0)\n        return %s;\n"
               "    if (%s(at - at.s0) == 0)\n        return %s;\n%s"
               "    return %s(from, at);\n}\n\n",
               any.text, ramp_of(index, width, 1).text, whole.text, any.text,
               splat_of("from[at.s0]", dtype_stored(dtype), width).text, how ? "#endif\n" : "",
               gather.text);
    return name;
}

/* The rows of a band differ only in the uniform terms, so they share the tests of the others. */
static snippet run_load(writer *w, const instruction *in, const char *from, const char *lanes)
{
    snippet name = run_helper(w, in->dtype);
    if (!kernel_choice(w->k, CHOICE_BAND, 0))
        return snippet_of("%s(%s, %s)", name.text, from, lanes);
    const instruction *address = &w->instructions[in->operands[0]];
    int id = (int)(in - w->instructions);
    line(w, "const %s row%d = %s;", index_type(w, 1), id, sum_spell(w, address, UNIFORM_TERMS));
    line(w, "const %s columns%d = %s;", index_type(w, w->k->width), id,
         sum_spell(w, address, VARYING_TERMS));
    return snippet_of("%s(%s + row%d, columns%d)", name.text, from, id, id);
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
        return run_load(w, in, from, lanes);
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

snippet load_spell(writer *w, int id)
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
    return loaded;
}

void load_emit(writer *w, int id)
{
    snippet loaded = load_spell(w, id);
    line(w, "const %s v%d = %s;", value_type(w, id).text, id, loaded.text);
}
