/* Gives one shape to reductions that read the same data in the same order, such as those of x and
 * of ravel(x), so that they can share a loop. They take the shape with the most axes: merging axes
 * costs nothing, where splitting one takes a division. */
#include "jit/passes/passes.h"

enum {
    MOST_FORMS = 32 /* a function with more is left alone, so that the pass stays linear */
};

/* The operands' shape and the axes, which some reductions have in common. */
typedef struct loop_form {
    lz_shape shape;
    uint8_t axes;
    uint64_t arrays; /* that they read: a bit for each, modulo 64 */
    int model;       /* the form that they are to take */
} loop_form;

typedef struct conformer {
    loop_form forms[MOST_FORMS];
    int count;
} conformer;

/* Its place, or the first free one. */
static int form_place(const conformer *s, const ir_instruction *reduce)
{
    int place = 0;
    while (place < s->count && (s->forms[place].axes != reduce->axes ||
                                !shape_equal(&s->forms[place].shape, &reduce->operands[0]->shape)))
        place++;
    return place;
}

/* Whether each axis of `coarse` is a run of those of `fine`, all reduced or all not. */
static bool form_refines(const loop_form *fine, const loop_form *coarse)
{
    int next = 0;
    for (int axis = 0; axis < coarse->shape.rank; axis++) {
        int64_t left = coarse->shape.extents[axis];
        for (; left > 1 && next < fine->shape.rank; next++) {
            int64_t extent = fine->shape.extents[next];
            if (extent > 1 && (left % extent != 0 || mask_has_axis(fine->axes, next) !=
                                                         mask_has_axis(coarse->axes, axis)))
                return false;
            left /= extent;
        }
    }
    return shape_size(&fine->shape) == shape_size(&coarse->shape);
}

static int form_rank(const loop_form *own)
{
    int rank = 0;
    for (int axis = 0; axis < own->shape.rank; axis++)
        rank += own->shape.extents[axis] > 1;
    return rank;
}

static bool reduction_is_free(const ir_instruction *in)
{
    return in->kind == IR_REDUCE && !in->serial;
}

/* `arrays` is room for what each instruction reads. False if there are too many. */
static bool forms_list(conformer *s, const ir_function *f, uint64_t *arrays)
{
    unsigned array_count = 0;
    for (size_t i = 0; i < f->instructions.count; i++) {
        const ir_instruction *in = ir_at(f, i);
        arrays[i] = in->kind == IR_ARRAY ? (uint64_t)1 << array_count++ % 64 : 0;
        for (int k = 0; k < in->operand_count; k++)
            arrays[i] |= arrays[in->operands[k]->position];
        if (!reduction_is_free(in))
            continue;
        int place = form_place(s, in);
        if (place == MOST_FORMS)
            return false;
        if (place == s->count)
            s->forms[s->count++] = (loop_form){in->operands[0]->shape, in->axes, 0, place};
        s->forms[place].arrays |= arrays[i];
    }
    return true;
}

/* Returns whether any form is to change. */
static bool models_choose(conformer *s)
{
    bool changes = false;
    for (int i = 0; i < s->count; i++) {
        loop_form *own = &s->forms[i];
        for (int k = 0; k < s->count; k++)
            if (s->forms[k].arrays & own->arrays && form_refines(&s->forms[k], own) &&
                form_rank(&s->forms[k]) > form_rank(&s->forms[own->model]))
                own->model = k;
        changes |= own->model != i;
    }
    return changes;
}

static const ir_instruction *reduction_conform(ir_builder *b, const ir_instruction *in, void *state)
{
    const conformer *s = state;
    int place = reduction_is_free(in) ? form_place(s, in) : -1, model = place;
    while (model >= 0 && s->forms[model].model != model)
        model = s->forms[model].model;
    if (model == place)
        return in;
    const ir_instruction *operands[UINT8_MAX];
    for (int i = 0; i < in->operand_count; i++) {
        const ir_instruction *operand = in->operands[i];
        operands[i] = ir_reshape(b, operand->kind == IR_RESHAPE ? operand->operands[0] : operand,
                                 &s->forms[model].shape);
    }
    ir_instruction conformed = *in;
    conformed.axes = s->forms[model].axes;
    conformed.operands = operands;
    return ir_reshape(b, ir_add(b, conformed), &in->shape);
}

const ir_function *conform_pass(const ir_function *f, const ir_target *target, error **failure)
{
    (void)target;
    if (!ir_has(f, IR_REDUCE) || !ir_has(f, IR_RESHAPE))
        return ir_retain(f);
    uint64_t *arrays = malloc(f->instructions.count * sizeof *arrays);
    if (!arrays) {
        *failure = error_out_of_memory();
        return NULL;
    }
    conformer s;
    s.count = 0;
    bool changes = forms_list(&s, f, arrays) && models_choose(&s);
    free(arrays);
    return changes ? ir_rewrite(f, reduction_conform, &s, failure) : ir_retain(f);
}
