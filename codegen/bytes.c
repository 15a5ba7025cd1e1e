/* Sums of bytes on a GPU. At the speed of the bus there is time for about four integer instructions
 * a byte, so the bytes stay in their words, and the totals in 32 bits for as long as they can. */
#include "codegen/writer.h"

/* The bytes that a sum widens, or NULL if it is no such sum. */
static const instruction *bytes_summed(const writer *w, const instruction *in)
{
    const instruction *cast = &w->instructions[in->operands[0]];
    if (!w->k->gpu_form || in->op != COMBINE_SUM || in->of_scan || in->dtype == cast->dtype ||
        cast->kind != INSTRUCTION_APPLY || cast->op != OP_CAST)
        return NULL;
    const instruction *bytes = &w->instructions[cast->operands[0]];
    return lz_dtype_size(bytes->dtype) == 1 ? bytes : NULL;
}

/* With two levels a member takes about 2^10 steps at most, so a team's total is below 2^31. */
bool byte_sum_stays_narrow(const writer *w, const instruction *in)
{
    return bytes_summed(w, in) && kernel_amount(w->k, CHOICE_CASCADE, in->slot) <= 2 &&
           kernel_team(w->k) *
                   (kernel_choice(w->k, CHOICE_VECTORISE, in->slot) ? w->k->width : 1) <=
               4096;
}

/* Adds to a total the four bytes of a word, each times that byte of the weights. */
static const char *dot_helper(writer *w, bool is_signed)
{
    const char *name = is_signed ? "k_dot_chars" : "k_dot_uchars";
    if (!helper_is_new(w, name))
        return name;
    text_print(&w->helpers, "static inline int %s(uint word, uint weights, int total)\n{\n", name);
    if (w->k->inline_ptx)
        text_print(&w->helpers,
                   "    asm(\"dp4a.%s %%0, %%1, %%2, %%0;\" : \"+r\"(total) : \"r\"(word), "
                   "\"r\"(weights));\n    return total;\n}\n\n",
                   is_signed ? "s32.s32" : "u32.u32");
    else
        text_print(&w->helpers,
                   "    const int4 terms = convert_int4(as_%schar4(word)) * "
                   "convert_int4(as_uchar4(weights));\n"
                   "    return total + terms.x + terms.y + terms.z + terms.w;\n}\n\n",
                   is_signed ? "" : "u");
    return name;
}

/* Word `place` of a step, with zeros for whatever lies past the end. */
static snippet word_of(const writer *w, int id, int place)
{
    int loop = w->instructions[id].slot, words = w->k->width / 4;
    snippet word = lane_of(snippet_of("words%d", id).text, LZ_UINT32, words, place);
    snippet valid =
        space_is_predicated(w->k, loop) ? snippet_of("valid%d", loop) : snippet_of("true");
    if (!space_has_tail(w->k, loop))
        return snippet_of("(%s ? %s : 0)", valid.text, word.text);
    return snippet_of("(%s & (uint)(0xffffffffUL >> clamp(%d - 8 * (%s ? live%d : 0), 0, 32)))",
                      word.text, 32 * (place + 1), valid.text, loop);
}

bool byte_sum_step(writer *w, int id, const char *total)
{
    const instruction *in = &w->instructions[id], *bytes = bytes_summed(w, in);
    int width = w->k->width;
    /* Computed bytes are each in a register already, and a later run may not load them again. */
    if (!bytes || bytes->kind != INSTRUCTION_LOAD || bytes->dtype == LZ_BOOL || !bytes->varying ||
        bytes->space != in->slot || width < 4 || kernel_choice(w->k, CHOICE_KEEP, in->slot))
        return false;
    const char *dot = dot_helper(w, bytes->dtype == LZ_INT8),
               *type = spell_type(LZ_UINT32, width / 4);
    line(w, "const %s words%d = as_%s(v%td);", type, id, type, bytes - w->instructions);
    bool along = kernel_choice(w->k, CHOICE_VECTORISE, in->slot);
    for (int lane = 0; lane < width; lane += along ? 4 : 1) {
        snippet own = along ? snippet_of("%s", total) : lane_of(total, LZ_INT32, width, lane);
        line(w, "%s = %s(%s, 0x%x, %s);", own.text, dot, word_of(w, id, lane / 4).text,
             along ? 0x01010101U : 1U << 8 * (lane % 4), own.text);
    }
    return true;
}
