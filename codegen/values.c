/* The statement for one instruction. */
#include "codegen/writer.h"

const char *sum_spell(writer *w, const instruction *in, sum_terms which)
{
    int width = index_is_linear(in) ? 1 : width_of(w, in), count = 0;
    text *out = &w->scratch;
    text_clear(out);
    for (int i = 0; i < in->term_count; i++) {
        const kernel_term *t = &kernel_terms(w->k)[in->first_term + i];
        bool varies = w->instructions[t->value].varying;
        bool unit = t->coefficient.parameter == 0 && t->coefficient.literal == 1;
        if (which & (varies ? VARYING_TERMS : UNIFORM_TERMS))
            text_print(out, "%s%s%s%s", count++ > 0 ? " + " : "",
                       value_name(w, t->value, varies ? width : 1).text, unit ? "" : " * ",
                       unit ? "" : amount_name(w, t->coefficient).text);
    }
    if (which & UNIFORM_TERMS && (in->offset.parameter != 0 || count == 0))
        text_print(out, "%s%s", count > 0 ? " + " : "", amount_name(w, in->offset).text);
    return text_string(out);
}

void sum_emit(writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    line(w, "const %s i%d = %s;", index_type(w, index_is_linear(in) ? 1 : width_of(w, in)), id,
         sum_spell(w, in, UNIFORM_TERMS | VARYING_TERMS));
}

static void apply_emit(writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    int width = width_of(w, in);
    snippet names[3];
    const char *operands[3] = {NULL};
    lz_dtype types[3] = {LZ_NO_DTYPE};
    for (int i = 0; i < in->operand_count; i++) {
        names[i] = value_name(w, in->operands[i], width);
        operands[i] = names[i].text;
        types[i] = w->instructions[in->operands[i]].dtype;
    }
    text_clear(&w->scratch);
    /* A short float is held in a float, so even a cast to its own type has rounding to do. */
    const char *own = in->dtype == LZ_FLOAT32 ? rounding_helper(w, in->op, width) : NULL;
    if (in->op == OP_CAST && types[0] == in->dtype && !dtype_is_short_float(in->dtype))
        text_put(&w->scratch, names[0].text);
    else if (own)
        text_print(&w->scratch, "%s(%s%s%s)", own, operands[0], operands[1] ? ", " : "",
                   operands[1] ? operands[1] : "");
    else
        spell_operation(&w->spelling, &w->scratch, in->op, in->dtype, types, operands, width);
    line(w, "const %s v%d = %s;", spell_type(in->dtype, width), id, text_string(&w->scratch));
}

void instruction_emit(writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    int width = width_of(w, in);
    switch (in->kind) {
    case INSTRUCTION_SUM:
        sum_emit(w, id);
        break;
    case INSTRUCTION_QUOTIENT:
        line(w, "const %s i%d = %s;", index_type(w, width), id,
             quotient_of(w, value_name(w, in->operands[0], width).text, in->by, width).text);
        break;
    case INSTRUCTION_LOAD:
        load_emit(w, id);
        break;
    case INSTRUCTION_APPLY:
        apply_emit(w, id);
        break;
    case INSTRUCTION_CALL:
        call_emit(w, id);
        break;
    case INSTRUCTION_RESULT:
        line(w, "const %s v%d = v%d.r%d;", spell_type(in->dtype, width), id, in->operands[0],
             in->slot);
        break;
    case INSTRUCTION_CHECK:
        check_emit(w, id);
        break;
    case INSTRUCTION_AFTER:
    case INSTRUCTION_EITHER:
        line(
            w, "const %s v%d = %s;", spell_type(in->dtype, width), id,
            value_name(w, in->operands[in->kind == INSTRUCTION_EITHER && w->interior], width).text);
        break;
    case INSTRUCTION_COMPONENT:
        component_emit(w, id);
        break;
    case INSTRUCTION_SCAN:
        scan_step(w, id);
        break;
    default: /* named where it is used, or written with its loop */
        break;
    }
}
