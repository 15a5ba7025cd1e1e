/* Loads whose lines NVIDIA's caches evict first. A kernel that gathers takes them for the large
 * arrays that it reads once, so that those do not push the gathered lines out. */
#include "codegen/writer.h"

/* `width` elements that are 4, 8 or 16 bytes together; unless `real`, it loads nothing. */
static snippet evicting_helper(writer *w, lz_dtype dtype, int width)
{
    static const struct {
        const char *form, *operands;
    } loads[] = {[1] = {"u32 %0", "\"+r\"(words)"},
                 [2] = {"v2.u32 {%0, %1}", "\"+r\"(words.x), \"+r\"(words.y)"},
                 [4] = {"v4.u32 {%0, %1, %2, %3}",
                        "\"+r\"(words.x), \"+r\"(words.y), \"+r\"(words.z), \"+r\"(words.w)"}};
    int words = (int)lz_dtype_size(dtype) * width / 4;
    const char *type = storage_type(dtype, width), *bits = spell_type(LZ_UINT32, words);
    snippet name = helper_name("load_evicting", dtype, width);
    if (helper_is_new(w, name.text))
        text_print(
            &w->helpers,
            "static inline %s %s(global const %s *from, int real)\n{\n"
            "    %s words = as_%s((%s)(1));\n"
            "    asm(\"{ .reg .pred q; setp.gt.s32 q, %%%d, 0; @q ld.global.cs.%s, [%%%d]; }\"\n"
            "        : %s : \"l\"(from), \"r\"(real));\n"
            "    return as_%s(words);\n}\n\n",
            type, name.text, storage_type(dtype, 1), bits, bits, type, words + 1, loads[words].form,
            words, loads[words].operands, type);
    return name;
}

static snippet lanes_helper(writer *w, lz_dtype dtype)
{
    int width = w->k->width;
    const char *vector = storage_type(dtype, width);
    snippet one = evicting_helper(w, dtype, 1), name = helper_name("lanes_evicting", dtype, width);
    if (!helper_is_new(w, name.text))
        return name;
    text_print(
        &w->helpers,
        "static inline %s %s(global const %s *from, %s apart, int live)\n{\n    return (%s)(",
        vector, name.text, storage_type(dtype, 1), index_type(w, 1), vector);
    for (int lane = 0; lane < width; lane++)
        text_print(&w->helpers, "%s\n        %s(from + %d * apart, live > %d)", lane > 0 ? "," : "",
                   one.text, lane, lane);
    text_put(&w->helpers, ");\n}\n\n");
    return name;
}

snippet evicting_load(writer *w, const instruction *in)
{
    int width = w->k->width;
    snippet from =
        snippet_of("%s + %s", buffer_name(w, in).text, value_name(w, in->operands[0], 1).text);
    if (in->layout == LAYOUT_ALIGNED && lz_dtype_size(in->dtype) * (size_t)width <= PACK_BYTES)
        return snippet_of("%s(%s, 1)", evicting_helper(w, in->dtype, width).text, from.text);
    return snippet_of("%s(%s, %s, %s)", lanes_helper(w, in->dtype).text, from.text,
                      lane_distance(w, &w->instructions[in->operands[0]]).text,
                      live_name(w, vector_space_of(w->k, in->space)).text);
}
