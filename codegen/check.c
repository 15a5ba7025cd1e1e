/* Checks of indices, which report to the fault table. One test passes a whole vector of indices
 * that are positions already, so that the gathers of its lanes can overlap. */
#include "codegen/writer.h"
#include "jit/ir/elimination.h"

/* A record is: raised; the `form`; the index; the extent; 32 bits at a time. The form has 1 if the
 * index is unsigned, the check's rule times 2, and any source, plus one, times 8. Only a signed
 * index under the first rule counts from the end. */
static void lane_check_define(writer *w)
{
    if (helper_is_new(w, "k_check"))
        text_put(&w->helpers,
                 "static inline long k_check(long index, int form, long extent, int real,\n"
                 "                           volatile global uint *record)\n{\n"
                 "    if ((ulong)index < (ulong)extent)\n        return index;\n"
                 "    if (form % 8 == 0 && (ulong)index + extent < (ulong)extent)\n"
                 "        return index + extent;\n"
                 "    if (real > 0 && atomic_xchg(record, 1) == 0) {\n"
                 "        record[1] = form;\n"
                 "        record[2] = (uint)index;\n"
                 "        record[3] = (uint)((ulong)index >> 32);\n"
                 "        record[4] = (uint)extent;\n"
                 "        record[5] = (uint)(extent >> 32);\n"
                 "    }\n    return 0;\n}\n\n");
}

/* jit/ir/elimination.h describes this record. */
static void lane_flaw_define(writer *w)
{
    if (helper_is_new(w, "k_flaw"))
        text_print(
            &w->helpers,
            "static inline long k_flaw(long code, int form, long extent, int real,\n"
            "                          volatile global uint *record)\n{\n"
            "    if (code != 0 && real > 0) {\n"
            "        atomic_xchg(record, %u);\n"
            "        atomic_max(record + 2, (uint)min(code, %d * %dL + code %% %d) ^ %#xu);\n"
            "    }\n    return 0;\n}\n\n",
            RAISED_FLAW, FLAW_KINDS, LAST_FLAWED_PLACE, FLAW_KINDS, FLAW_ORDER);
}

static void vector_heading_put(writer *w, const char *qualifiers, const char *name, int width)
{
    const char *type = spell_type(LZ_INT64, width);
    text_print(&w->helpers,
               "%s %s %s%d(%s index, int form, long extent, int real,\n"
               "    volatile global uint *record)\n{\n",
               qualifiers, type, name, width, type);
}

/* True if no lane of `vector` is out of range. */
static void range_test_put(writer *w, const char *vector, int width)
{
    text_put(&w->helpers, "    if (");
    for (int lane = 0; lane < width && w->k->gpu_form; lane++)
        text_print(&w->helpers, "%s((ulong)%s.s%x < (ulong)extent)", lane > 0 ? " &\n        " : "",
                   vector, (unsigned)lane);
    if (!w->k->gpu_form)
        text_print(&w->helpers, "all(as_ulong%d(%s) < (ulong)extent)", width, vector);
    text_print(&w->helpers, ")\n        return %s;\n", vector);
}

static snippet check_helper(writer *w, check_rule rule, int width)
{
    (rule == CHECK_MATRIX ? lane_flaw_define : lane_check_define)(w);
    const char *stem = rule == CHECK_MATRIX ? "k_flaw" : "k_check";
    snippet name = width == 1 ? snippet_of("%s", stem) : snippet_of("%s%d", stem, width);
    if (!helper_is_new(w, name.text))
        return name;
    const char *type = spell_type(LZ_INT64, width);
    vector_heading_put(w, w->k->gpu_form ? "static inline" : "__attribute__((noinline))",
                       snippet_of("%s_lanes", stem).text, width);
    text_print(&w->helpers, "    return (%s)(", type);
    for (int lane = 0; lane < width; lane++)
        text_print(&w->helpers, "%s\n        %s(index.s%x, form, extent, real - %d, record)",
                   lane > 0 ? "," : "", stem, (unsigned)lane, lane);
    text_put(&w->helpers, ");\n}\n\n");
    vector_heading_put(w, "static inline", stem, width);
    range_test_put(w, "index", width);
    if (!w->k->gpu_form && rule != CHECK_MATRIX) {
        text_print(
            &w->helpers,
            "    const %s wrapped = index + (index >> 63 & (form %% 8 == 0 ? extent : 0));\n",
            type);
        range_test_put(w, "wrapped", width);
    }
    text_print(&w->helpers, "    return %s_lanes%d(index, form, extent, real, record);\n}\n\n",
               stem, width);
    return name;
}

/* Every lane of the result is in range, but only the real ones can raise a fault. */
void check_emit(writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    int width = width_of(w, in), loop = in->space;
    while (w->k->spaces[loop].parent > 0)
        loop = w->k->spaces[loop].parent;
    snippet real = width > 1 ? live_name(w, vector_space_of(w->k, in->space)) : snippet_of("1");
    if (loop > 0 && space_is_predicated(w->k, loop))
        real = snippet_of("valid%d ? %s : 0", loop, real.text);
    const char *type = spell_type(LZ_INT64, width);
    bool is_unsigned = w->instructions[in->operands[0]].dtype == LZ_UINT64;
    snippet form = snippet_of("%d", 2 * in->op + is_unsigned);
    if (in->operand_count > 2)
        form = snippet_of("%s + 8 * (%s + 1)", form.text, value_name(w, in->operands[2], 1).text);
    line(w, "const %s v%d = %s(as_%s(%s), %s, %s, %s, faults + %d * p.%s);", type, id,
         check_helper(w, in->op, width).text, type, value_name(w, in->operands[0], width).text,
         form.text, value_name(w, in->operands[1], 1).text, real.text, FAULT_WORDS,
         parameter_name(w->k, in->slot).text);
}
