#include "jit/ir/printer.h"

#include "jit/ir/rules.h"

#include <inttypes.h>

void print_tight(printer *p, const ir_instruction *value, int tightness)
{
    p->words.failed |= !list_push(&p->holes, (hole){value, p->words.length, tightness});
}

void print_value(printer *p, const char *before, const ir_instruction *value)
{
    text_put(&p->words, before);
    print_tight(p, value, TIGHT_LOOSEST);
}

void print_call(printer *p, const char *name, int count, const ir_instruction *const *operands)
{
    print(p, "%s(", name);
    for (int i = 0; i < count; i++)
        print_value(p, i > 0 ? ", " : "", operands[i]);
}

void print_integers(printer *p, const char *before, int count, const int64_t *integers)
{
    print(p, "%s(", before);
    for (int i = 0; i < count; i++)
        print(p, "%s%" PRId64, i > 0 ? ", " : "", integers[i]);
    text_put(&p->words, count == 1 ? ",)" : ")");
}

void print_size(printer *p, const char *before, size_mark mark)
{
    text_put(&p->words, before);
    if (p->marks_sizes)
        size_mark_write(&p->words, mark);
    else
        print(p, "%" PRId64, mark.size);
}

void print_sizes(printer *p, const char *before, int count, const int64_t *sizes)
{
    print(p, "%s(", before);
    for (int i = 0; i < count; i++)
        print_size(p, i > 0 ? ", " : "", (size_mark){sizes[i], 0});
    text_put(&p->words, count == 1 ? ",)" : ")");
}

void print_axes(printer *p, const char *before, unsigned axes)
{
    int64_t listed[LZ_MAX_RANK];
    int count = 0;
    for (int axis = 0; axis < LZ_MAX_RANK; axis++)
        if (mask_has_axis(axes, axis))
            listed[count++] = axis;
    if (count == 1)
        print(p, "%s%" PRId64, before, listed[0]);
    else
        print_integers(p, before, count, listed);
}

const ir_instruction *inner_of(const printer *p, const ir_instruction *in, int operand,
                               ir_kind kind)
{
    const ir_instruction *inner = in && operand < in->operand_count ? in->operands[operand] : NULL;
    if (!inner || inner->kind != kind)
        return NULL;
    return p->is_brief && p->name_of && p->name_of(p->state, inner) ? NULL : inner;
}

void print_operands(printer *p, const char *name, const ir_instruction *in)
{
    print_call(p, name, in->operand_count, in->operands);
    print(p, ")");
}

void print_primitive(printer *p, const ir_instruction *in)
{
    print(p, "lz.");
    print_call(p, ir_rules_table[in->kind].name, in->operand_count, in->operands);
    if (in->op != 0)
        print(p, ", op=%d", in->op);
    if (in->axes != 0)
        print_axes(p, ", axis=", in->axes);
    if (in->component != 0)
        print(p, ", part=%d", in->component);
    if (ir_kind_carries(in->kind, PAYLOAD_NUMBER))
        print_size(p, ", number=", (size_mark){in->as.number, 0});
    print(p, ")");
}

form form_of(printer *p, const ir_instruction *in)
{
    p->current =
        (form){.start = p->words.length, .first_hole = p->holes.count, .tightness = TIGHT_ATOM};
    (ir_rules_table[in->kind].print)(p, in);
    p->current.end = p->words.length;
    p->current.end_hole = p->holes.count;
    return p->current;
}

void form_drop(printer *p, form dropped)
{
    p->words.length = dropped.start;
    p->holes.count = dropped.first_hole;
}

void printer_free(printer *p)
{
    text_free(&p->words);
    list_free(&p->holes);
    list_free(&p->codes);
}
