/* Checks of indices, which report to the fault table. */
#include "codegen/writer.h"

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

void check_emit(writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    int width = width_of(w, in);
    lz_dtype dtype = w->instructions[in->operands[0]].dtype;
    snippet indices = value_name(w, in->operands[0], width),
            live = live_name(w, vector_space_of(w->k, in->space));
    check_define(w);
    line(w, "%s v%d = 0;", spell_type(LZ_INT64, width), id);
    int loop = in->space;
    while (w->k->spaces[loop].parent > 0)
        loop = w->k->spaces[loop].parent;
    bool guarded = loop > 0 && space_is_predicated(w->k, loop);
    if (guarded)
        line(w, "if (valid%d) {", loop);
    for (int lane = 0; lane < width; lane++)
        line(w, "%s%s = k_check(%s, %d, %s, faults + %d * p.%s);",
             lane > 0 ? snippet_of("if (%s > %d) ", live.text, lane).text : "",
             lane_of(snippet_of("v%d", id).text, LZ_INT64, width, lane).text,
             lane_of(indices.text, dtype, width, lane).text, dtype == LZ_UINT64,
             value_name(w, in->operands[1], 1).text, FAULT_WORDS,
             parameter_name(w->k, in->slot).text);
    if (guarded)
        line(w, "}");
}
