/* Values passed between work-items: through local memory anywhere, and by shuffles on NVIDIA.
 *
 * All types share the cells, which are volatile for that reason: once a CPU's compiler has turned
 * barriers into loops, nothing else keeps it from moving an int's store before a float's load. */
#include "codegen/writer.h"

static void exchange_reserve(writer *w, size_t bytes)
{
    if (bytes > w->exchange_bytes)
        w->exchange_bytes = bytes;
}

snippet exchange_fetch(writer *w, const char *value, lz_dtype dtype, int width, const char *item)
{
    const char *type = spell_type(dtype, width);
    snippet name = snippet_of("k_fetch_%s", type);
    exchange_reserve(w, w->k->local_size * (size_t)width * lz_dtype_size(dtype_computed(dtype)));
    if (helper_is_new(w, name.text))
        text_print(&w->helpers,
                   "static inline %s %s(%s value, int item, volatile local %s *cells)\n{\n"
                   "    cells[get_local_id(0)] = value;\n"
                   "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                   "    value = cells[item];\n"
                   "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                   "    return value;\n}\n\n",
                   type, name.text, type, type);
    return snippet_of("%s(%s, %s, (local %s *)exchange)", name.text, value, item, type);
}

snippet exchange_shuffle(writer *w, const char *value, lz_dtype dtype, const char *lane)
{
    const char *type = spell_type(dtype, 1);
    int words = (int)lz_dtype_size(dtype_computed(dtype)) / 4;
    snippet name = snippet_of("k_shuffle_%s", type),
            call = snippet_of("%s(%s, %s)", name.text, value, lane);
    if (helper_is_new(w, "k_shuffle"))
        text_put(&w->helpers, "static inline uint k_shuffle(uint word, int lane)\n{\n"
                              "    asm volatile(\"shfl.sync.idx.b32 %0, %0, %1, 31, -1;\" : "
                              "\"+r\"(word) : \"r\"(lane));\n"
                              "    return word;\n}\n\n");
    if (!helper_is_new(w, name.text))
        return call;
    text_print(&w->helpers, "static inline %s %s(%s value, int lane)\n{\n", type, name.text, type);
    if (words == 0) {
        text_print(&w->helpers, "    return (%s)k_shuffle(value, lane);\n}\n\n", type);
        return call;
    }
    const char *bits = spell_type(LZ_UINT32, words);
    text_print(&w->helpers, "    %s words = as_%s(value);\n", bits, bits);
    for (int i = 0; i < words; i++) {
        snippet word = lane_of("words", LZ_UINT32, words, i);
        text_print(&w->helpers, "    %s = k_shuffle(%s, lane);\n", word.text, word.text);
    }
    text_print(&w->helpers, "    return as_%s(words);\n}\n\n", type);
    return call;
}

snippet exchange_warps(writer *w, const char *value, lz_dtype dtype, int lane)
{
    const char *type = spell_type(dtype, 1);
    int last = kernel_team(w->k) / WARP - 1;
    snippet name = snippet_of("k_across_%d_warps_%s", last + 1, type);
    exchange_reserve(w, w->k->local_size / WARP * lz_dtype_size(dtype_computed(dtype)));
    if (helper_is_new(w, name.text))
        text_print(&w->helpers,
                   "static inline %s %s(%s value, int lane, volatile local %s *cells)\n{\n"
                   "    const int item = get_local_id(0), warp = item >> 5;\n"
                   "    if ((item & 31) == lane)\n        cells[warp] = value;\n"
                   "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                   "    value = cells[(warp & ~%d) + (item & %d)];\n"
                   "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                   "    return value;\n}\n\n",
                   type, name.text, type, type, last, last);
    return snippet_of("%s(%s, %d, (local %s *)exchange)", name.text, value, lane, type);
}
