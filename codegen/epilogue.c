/* The epilogue of a tiled frame: what is computed and stored from each vector of results, and from
 * the reductions of each row. The frame carries the states of those between the calls. */
#include "codegen/tiled.h"

enum {
    CALL_COST = 100 /* a guess at the user's function */
};

#define EACH_REDUCTION(w, id)                                  \
    for (int id = 0; (id) < (w)->k->instruction_count; (id)++) \
        if ((w)->instructions[id].kind == INSTRUCTION_REDUCE)

/* The state of reduction `id` as members of a struct: with its lanes, or after they are joined. */
static state member_of(const writer *w, int id, const char *holder, bool joined)
{
    state total = reduce_accumulator(w, id);
    return state_renamed(&total, joined ? 1 : total.width,
                         snippet_of("%sstate%d", holder, id).text);
}

/* Returns their bytes, with room for any padding. */
static size_t members_declare(writer *w, bool joined)
{
    size_t bytes = 0, widest = sizeof(uint32_t);
    EACH_REDUCTION(w, id)
    {
        state s = member_of(w, id, "", joined);
        for (int i = 0; i < s.count; i++) {
            size_t size = lz_dtype_size(dtype_computed(s.types[i]));
            line(w, "%s %s;", spell_type(s.types[i], s.width), s.parts[i].text);
            bytes = (bytes + size - 1) / size * size + size;
            widest = size > widest ? size : widest;
        }
    }
    return (bytes + widest - 1) / widest * widest;
}

static void types_define(writer *w)
{
    line(w, "typedef struct {");
    members_declare(w, false);
    line(w, "} ROW_LANES;\n");
    line(w, "typedef struct {");
    size_t bytes = members_declare(w, true);
    line(w, "} row_states;\n");
    line(w, "#define ROW_WORDS %zu", bytes / sizeof(uint32_t));
    line(w, "typedef union { row_states all; uint words[ROW_WORDS]; } ROW;\n");
}

static void start_define(writer *w)
{
    line(w, "INLINE ROW_LANES k_row_start(void) {");
    line(w, "ROW_LANES lanes;");
    EACH_REDUCTION(w, id)
    {
        state s = member_of(w, id, "lanes.", false);
        state_reset(w, &s);
    }
    line(w, "return lanes;");
    line(w, "}\n");
}

static void fold_define(writer *w)
{
    line(w, "INLINE ROW k_row_fold(ROW_LANES lanes) {");
    line(w, "ROW row;");
    EACH_REDUCTION(w, id)
    {
        state total = reduce_accumulator(w, id), apart = member_of(w, id, "lanes.", false);
        state joined = member_of(w, id, "row.all.", true);
        state_declare_as(w, &total, &apart);
        reduce_finish(w, id);
        for (int i = 0; i < joined.count; i++)
            line(w, "%s = result%d_%d;", joined.parts[i].text, id, i);
    }
    line(w, "return row;");
    line(w, "}\n");
}

static void merge_define(writer *w)
{
    line(w, "INLINE ROW k_row_merge(ROW a, ROW b) {");
    EACH_REDUCTION(w, id)
    {
        state a = member_of(w, id, "a.all.", true), b = member_of(w, id, "b.all.", true);
        state_merge(w, &a, &b);
    }
    line(w, "return a;");
    line(w, "}\n");
}

static void stores_need(function_writer *f, int space)
{
    for (int id = 0; id < f->copy->instruction_count; id++) {
        const instruction *in = &f->w->instructions[id];
        f->needed[id] = in->kind == INSTRUCTION_STORE && in->space == space;
    }
}

static void row_finish_define(function_writer *f)
{
    writer *w = f->w;
    line(w, "INLINE void k_row_finish(PARAMETERS, ROW row,");
    line(w, "    INDEX axis0_1, INDEX axis0_2, INDEX axis0_0) {");
    EACH_REDUCTION(w, id)
    {
        state s = member_of(w, id, "row.all.", true);
        state_publish(w, &s, id, 0);
    }
    stores_need(f, 0);
    function_compute(f);
    line(w, "}\n");
}

/* Roughly, in a GPU's instructions for each element. */
static int needed_cost(const function_writer *f)
{
    int cost = 0;
    for (int id = 0; id < f->w->k->instruction_count; id++) {
        const instruction *in = &f->w->instructions[id];
        cost += !f->needed[id]                  ? 0
                : in->kind == INSTRUCTION_APPLY ? op_table[in->op].cost
                : in->kind == INSTRUCTION_CALL  ? CALL_COST
                                                : 1;
    }
    return cost;
}

static void finish_define(function_writer *f, bool reduces)
{
    writer *w = f->w;
    line(w, "INLINE void k_finish(PARAMETERS, %sRESULT_VECTOR given,",
         reduces ? "ROW_LANES *lanes, " : "");
    line(w, "    INDEX axis0_1, INDEX axis0_2, INDEX axis1_0, int live1) {");
    function_lanes(f, COLUMN_SPACE);
    stores_need(f, COLUMN_SPACE);
    EACH_REDUCTION(w, id)
    {
        for (int i = 0; i < w->instructions[id].operand_count; i++)
            f->needed[w->instructions[id].operands[i]] = true;
    }
    function_compute(f);
    EACH_REDUCTION(w, id)
    {
        state total = reduce_accumulator(w, id), kept = member_of(w, id, "lanes->", false);
        state_declare_as(w, &total, &kept);
        reduce_step(w, id);
        state_copy(w, &kept, &total);
    }
    line(w, "}\n");
    line(w, "#define RESULT_COST %d\n", needed_cost(f));
}
_Static_assert(COLUMN_SPACE == 1, "the parameters of k_finish have its number in their names");

void epilogue_define(function_writer *f)
{
    writer *w = f->w;
    bool reduces = false;
    EACH_REDUCTION(w, id)
    {
        reduces = true;
    }
    function_begin(f, COLUMN_SPACE);
    line(w, "typedef %s RESULT_VECTOR;", spell_type(w->k->tiled.total, w->k->width));
    line(w, "#define RESULT_WIDTH %d", w->k->width);
    line(w, "#define RESULT_EXACT %d", w->k->spaces[COLUMN_SPACE].full_vectors);
    line(w, "#define REDUCES %d\n", reduces);
    if (reduces) {
        types_define(w);
        start_define(w);
        fold_define(w);
        merge_define(w);
        row_finish_define(f);
    }
    finish_define(f, reduces);
    function_prefetch_define(f, COLUMN_SPACE, "finish",
                             "INDEX axis0_1, INDEX axis0_2, INDEX axis1_0");
}
