#include "jit/plan/describe.h"

#include "jit/base/numbers.h"
#include "jit/ir/fixed.h"
#include "jit/plan/placement.h"
#include "jit/plan/rounds.h"
#include "jit/plan/rows.h"

#include <string.h>

enum {
    SHORT_STRIDE = 4
};

typedef struct parameter {
    kernel_parameter form;
    int64_t number;
    uint32_t owner; /* the value that a stride belongs to, or the position of a patched node */
} parameter;

typedef struct describer {
    const planner *p;
    cluster *d;
    plan_step *step;
    placement chosen;
    kernel head;
    LIST(instruction) instructions;
    LIST(kernel_term) terms;
    LIST(parameter) parameters;
    uint16_t exchange_planes;
    bool failed;
} describer;

/* ---- Parameters ---- */

static uint16_t parameter_add(describer *s, lz_dtype dtype, parameter_role role, int64_t number,
                              uint32_t owner)
{
    s->failed |=
        !list_push(&s->parameters, (parameter){{(uint8_t)dtype, (uint8_t)role}, number, owner});
    return (uint16_t)(s->parameters.count - 1);
}

static amount amount_of(describer *s, parameter_role role, int64_t number)
{
    lz_dtype dtype = role == ROLE_MULTIPLIER ? LZ_UINT32 : kernel_index_type(&s->head);
    return (amount){.parameter = (uint16_t)(parameter_add(s, dtype, role, number, 0) + 1)};
}

static amount literal_of(int64_t number)
{
    return (amount){.literal = (int16_t)number};
}

/* Unit strides are part of the kernel, as are short ones along a vector. The rest are parameters,
 * shared by the arrays that have the same stride on the same axis. */
static amount coefficient_of(describer *s, const term *t)
{
    const value *atom = cluster_value(s->d, t->value);
    bool along_vector = atom->kind == INSTRUCTION_AXIS && atom->axes & s->chosen.vector_axes;
    if (t->coefficient >= -1 && t->coefficient <= (along_vector ? SHORT_STRIDE : 1))
        return literal_of(t->coefficient);
    for (size_t i = 0; i < s->parameters.count; i++) {
        const parameter *known = &s->parameters.items[i];
        if (known->form.role == ROLE_STRIDE && known->owner == t->value &&
            known->number == t->coefficient)
            return (amount){.parameter = (uint16_t)(i + 1)};
    }
    uint16_t added =
        parameter_add(s, kernel_index_type(&s->head), ROLE_STRIDE, t->coefficient, t->value);
    return (amount){.parameter = (uint16_t)(added + 1)};
}

/* For x below 2^31 and 2^bits at least `by`, x / by is x * ceil(2^(31 + bits) / by) >> (31
 * + bits). */
static divisor divisor_of(describer *s, int64_t by, bool needs_value)
{
    divisor made = {0};
    if (needs_value || s->head.wide)
        made.value = amount_of(s, ROLE_EXTENT, by);
    if (s->head.wide)
        return made;
    int shift = 31 + __builtin_ctzll((uint64_t)power_above(by));
    made.multiplier = amount_of(s, ROLE_MULTIPLIER, divide_up((int64_t)1 << shift, by));
    made.shift = amount_of(s, ROLE_SHIFT, shift);
    return made;
}

static void parameter_write(unsigned char *place, const parameter *source)
{
    scalar bits = scalar_from_number(lz_operand_int(source->number), source->form.dtype);
    memcpy(place, &bits, lz_dtype_size(source->form.dtype));
}

/* Lays the parameters out as the kernel's struct has them: largest first, so without gaps. */
static void parameters_pack(describer *s)
{
    plan_step *step = s->step;
    size_t alignment = 1, offset = 0;
    step->parameters = calloc(s->parameters.count + 1, lz_dtype_size(LZ_COMPLEX128));
    s->failed |= !step->parameters;
    for (size_t size = sizeof(scalar); size > 0 && !s->failed; size /= 2) {
        for (size_t i = 0; i < s->parameters.count; i++) {
            const parameter *next = &s->parameters.items[i];
            if (lz_dtype_size(next->form.dtype) != size)
                continue;
            plan_patch patch = {next->owner, (uint16_t)offset, (uint8_t)size, next->form.role};
            if (patch.role >= ROLE_SCALAR)
                s->failed |= !list_push(&step->patches, patch);
            else
                parameter_write(step->parameters + offset, next);
            alignment = (size_t)greatest((int64_t)alignment, (int64_t)size);
            offset += size;
        }
    }
    step->parameter_bytes = (size_t)round_up((int64_t)offset, (int64_t)alignment);
}

/* ---- Spaces and instructions ---- */

static void space_describe(describer *s, int space)
{
    const cluster *d = s->d;
    const axis_list *list = &d->spaces[space].list;
    const space_placement *chosen = &s->chosen.spaces[space];
    kernel_space *form = &s->head.spaces[space];
    *form = chosen->form;
    form->parent = (uint8_t)d->spaces[space].parent;
    form->axis_count = (uint8_t)list->count;
    if (d->tiling) /* its frame takes the steps */
        return;
    const kernel *k = &s->head;
    const choice *unroll = kernel_choice(k, CHOICE_UNROLL, space),
                 *tile = kernel_choice(k, CHOICE_TRANSPOSE, space);
    form->steps = unroll && unroll->style == UNROLL_FULLY ? literal_of(chosen->steps)
                                                          : amount_of(s, ROLE_STEPS, chosen->steps);
    bool has_span =
        space == 0 ? !k->gpu_form || d->rounds : kernel_choice(k, CHOICE_SPLIT, space) != NULL;
    form->span = has_span ? amount_of(s, ROLE_STEPS, chosen->span) : form->steps;
    bool has_rows = tile || kernel_choice(k, CHOICE_BAND, space);
    if (kernel_choice(k, CHOICE_VECTORISE, space) && (!form->full_vectors || has_rows))
        form->extent = amount_of(s, ROLE_EXTENT, d->extents[list->axes[list->count - 1]]);
    if (has_rows)
        form->row_extent = amount_of(
            s, ROLE_EXTENT, d->extents[list->axes[tile ? tile->amounts[2] : list->count - 2]]);
    for (int i = 1; i < list->count; i++)
        form->counts[i] = divisor_of(s, chosen->counts[i], true);
}

static uint16_t buffer_of(describer *s, int64_t index)
{
    size_t slot = 0;
    while (slot < s->step->slots.count && s->step->slots.items[slot] != index)
        slot++;
    if (slot == s->step->slots.count)
        s->failed |= !list_push(&s->step->slots, (uint32_t)index);
    return (uint16_t)slot;
}

static uint16_t place_of(const describer *s, value_id id)
{
    return (uint16_t)(cluster_value(s->d, id)->place - 1);
}

static void sum_describe(describer *s, const value *v, instruction *out)
{
    out->offset = v->number == 0 ? literal_of(0) : amount_of(s, ROLE_OFFSET, v->number);
    bool linear = sum_stride(s->d, v, s->chosen.vector_axes) != 0;
    out->first_term = (uint16_t)s->terms.count;
    out->term_count = (uint16_t)v->term_count;
    for (uint32_t i = 0; i < v->term_count; i++) {
        const term *t = &cluster_terms(s->d, v)[i];
        kernel_term described = {place_of(s, t->value), coefficient_of(s, t)};
        if (linear && cluster_value(s->d, t->value)->axes & s->chosen.vector_axes)
            out->stride = described.coefficient;
        s->failed |= !list_push(&s->terms, described);
    }
}

static void call_describe(describer *s, const value *v, instruction *out)
{
    out->slot = (uint16_t)v->number;
    out->first_term = (uint16_t)s->terms.count;
    out->term_count = (uint16_t)v->term_count;
    for (uint32_t i = 0; i < v->term_count; i++) {
        kernel_term argument = {place_of(s, cluster_terms(s->d, v)[i].value), literal_of(1)};
        s->failed |= !list_push(&s->terms, argument);
    }
}

static void reduction_describe(describer *s, const value *v, instruction *out)
{
    out->slot = (uint16_t)v->number;
    if (!kernel_is_linked(&s->head) || !kernel_choice(&s->head, CHOICE_SPLIT, (int)v->number))
        return;
    out->exchange_plane = s->exchange_planes;
    for (int i = 0; i < combiner_components(v->op); i++) {
        lz_dtype dtype = i == 0 || v->op == COMBINE_MOMENTS
                             ? v->dtype
                             : cluster_value(s->d, v->operands[i])->dtype;
        s->exchange_planes += (uint16_t)(exchange_words(dtype) * (v->of_scan ? PREFIX_LEVELS : 1));
    }
    s->step->exchange_bytes = (uint64_t)s->exchange_planes * s->step->groups * sizeof(uint64_t);
}

static void value_describe(describer *s, const value *v, instruction *out)
{
    const axis_list *list = &s->d->spaces[out->space].list;
    switch (v->kind) {
    case INSTRUCTION_AXIS:
        while (list->axes[out->slot] != v->number)
            out->slot++;
        out->stride = literal_of(out->varying);
        break;
    case INSTRUCTION_SUM:
        sum_describe(s, v, out);
        break;
    case INSTRUCTION_CALL:
        call_describe(s, v, out);
        break;
    case INSTRUCTION_QUOTIENT:
        out->by = divisor_of(s, v->number, false);
        break;
    case INSTRUCTION_SCALAR:
        out->slot = parameter_add(s, dtype_computed(v->dtype), v->op, 0,
                                  s->p->entries.items[v->number].position);
        break;
    case INSTRUCTION_CHECK:
        out->slot =
            parameter_add(s, LZ_INT32, ROLE_FAULT, 0, s->p->entries.items[v->number].position);
        s->head.checks = true;
        break;
    case INSTRUCTION_CONSTANT:
        out->offset = literal_of(v->number);
        break;
    case INSTRUCTION_LOAD:
    case INSTRUCTION_STORE:
        out->slot = buffer_of(s, v->number);
        break;
    case INSTRUCTION_REDUCE:
        reduction_describe(s, v, out);
        break;
    default:
        out->slot = (uint16_t)v->number;
    }
}

static void instructions_describe(describer *s)
{
    const cluster *d = s->d;
    s->failed |= !list_reserve(&s->instructions, d->order.count);
    for (size_t i = 0; i < d->order.count && !s->failed; i++) {
        const value *v = cluster_value(d, d->order.items[i]);
        instruction *out = memset(&s->instructions.items[s->instructions.count++], 0, sizeof *out);
        out->kind = v->kind;
        out->dtype = v->dtype == INDEX_DTYPE ? (uint8_t)kernel_index_type(&s->head) : v->dtype;
        out->op = v->op;
        out->space = (uint8_t)cluster_space_of(d, v->axes);
        out->varying = (v->axes & s->chosen.vector_axes) != 0;
        out->scattered = v->scattered;
        out->streamed = v->streamed;
        out->layout = v->layout;
        out->of_scan = v->of_scan;
        out->versions = v->versions;
        out->strand = v->strand;
        out->strands = v->strands;
        out->stage = v->stage;
        out->operand_count = v->operand_count;
        for (int k = 0; k < v->operand_count; k++)
            out->operands[k] = place_of(s, v->operands[k]);
        value_describe(s, v, out);
    }
}

static void generated_describe(describer *s)
{
    cluster *d = s->d;
    s->step->reach = cluster_row_reach(s->p, d);
    cluster_place(s->p, d, &s->chosen);
    s->failed = d->failed;
    if (s->failed)
        return;
    s->head.wide = s->chosen.wide;
    s->head.schedule = s->chosen.schedule;
    if (kernel_is_linked(&s->head)) {
        s->head.epoch = parameter_add(s, LZ_UINT32, ROLE_EPOCH, 0, 0);
        s->head.stall = parameter_add(s, LZ_INT32, ROLE_STALL, 0, 0);
        s->head.checks = true;
    }
    if (d->split.parts > 0)
        s->head.parts = amount_of(s, ROLE_EXTENT, d->split.parts);
    memcpy(s->head.functions, d->functions, sizeof d->functions);
    if (d->rounds) {
        s->head.rounds.has_condition = loop_has_condition(&d->rounds->loop);
        s->head.rounds.first = parameter_add(s, LZ_INT64, ROLE_ROUND, 0, d->rounds->loop.first);
        s->head.rounds.count = parameter_add(s, LZ_INT64, ROLE_ROUNDS, 0, d->rounds->loop.first);
    }
    s->head.width = (uint8_t)s->chosen.width;
    s->head.local_size = (uint16_t)s->chosen.local_size;
    s->head.space_count = (uint8_t)d->space_count;
    s->step->groups = (size_t)s->chosen.groups;
    s->step->work = s->chosen.work;
    for (size_t i = 0; i < d->stores.count; i++)
        buffer_of(s, cluster_value(d, d->stores.items[i])->number);
    s->step->output_count = s->step->slots.count;
    for (int space = 0; space < d->space_count; space++)
        space_describe(s, space);
    instructions_describe(s);
}

static void tiling_describe(describer *s, const tiling *t)
{
    s->head.framing.name = t->name;
    s->head.framing.number_count = (uint8_t)t->number_count;
    memcpy(&s->head.tiled, &s->chosen.tiled, sizeof s->head.tiled);
    for (int i = 0; i < t->number_count; i++)
        amount_of(s, ROLE_EXTENT, t->numbers[i]);
}

static void fixed_describe(describer *s, const entry *e)
{
    const fixed_launch *launch = e->instruction->as.kernel;
    if (s->d->frame) {
        s->head.framing.name = launch->name;
        s->head.framing.source = launch->source;
        s->head.framing.frame = launch->frame;
        s->head.framing.input_count = (uint8_t)(e->operand_count - 1);
        s->head.framing.number_count = (uint8_t)launch->number_count;
    } else {
        s->head.fixed_name = launch->name;
        memcpy(s->head.fixed_preludes, launch->preludes, sizeof launch->preludes);
        s->head.fixed_source = launch->source;
    }
    s->head.fixed_variant = launch->variant;
    s->head.fixed_in_place = e->in_place;
    s->head.local_size = (uint16_t)launch->local_size;
    s->step->groups = (size_t)launch->groups;
    for (int i = e->in_place || s->d->frame; i < e->operand_count; i++)
        s->failed |= !list_push(&s->step->slots, e->operands[i]);
    for (int i = 0; i < launch->number_count; i++)
        parameter_add(s, LZ_INT64, ROLE_EXTENT, launch->numbers[i], 0);
}

/* ---- The whole ---- */

static unsigned char *bytes_append(unsigned char *end, const void *bytes, size_t size)
{
    if (size > 0)
        memcpy(end, bytes, size);
    return end + size;
}

static kernel *description_assemble(describer *s)
{
    kernel *head = &s->head;
    head->instruction_count = (uint16_t)s->instructions.count;
    head->term_count = (uint16_t)s->terms.count;
    head->parameter_count = (uint16_t)s->parameters.count;
    head->output_count = (uint16_t)s->step->output_count;
    head->buffer_count = (uint16_t)s->step->slots.count;
    head->size = sizeof *head + s->instructions.count * sizeof(instruction) +
                 s->terms.count * sizeof(kernel_term) +
                 s->parameters.count * sizeof(kernel_parameter) + s->step->slots.count;
    kernel *made = calloc(1, head->size);
    if (!made)
        return NULL;
    unsigned char *end = bytes_append((unsigned char *)made, head, sizeof *head);
    end = bytes_append(end, s->instructions.items, s->instructions.count * sizeof(instruction));
    end = bytes_append(end, s->terms.items, s->terms.count * sizeof(kernel_term));
    for (size_t i = 0; i < s->parameters.count; i++)
        end = bytes_append(end, &s->parameters.items[i].form, sizeof(kernel_parameter));
    for (size_t i = 0; i < s->step->slots.count; i++)
        *end++ = s->p->entries.items[s->step->slots.items[i]].dtype;
    return made;
}

static bool description_fits(const describer *s)
{
    size_t bytes =
        s->step->parameter_bytes + sizeof(scalar) +
        POINTER_BYTES * (s->step->slots.count + s->head.checks + kernel_is_linked(&s->head));
    return bytes <= (size_t)s->p->limits->parameter_bytes && s->instructions.count < UINT16_MAX &&
           s->terms.count < UINT16_MAX;
}

describe_result cluster_describe(const planner *p, cluster *d, plan_step *step)
{
    if (d->opaque != NO_ENTRY && p->entries.items[d->opaque].kind == IR_LAUNCH)
        return launch_step_describe(p, d->opaque, step);
    if (cluster_marks_loop(p, d))
        return DESCRIBED;
    if (d->opaque != NO_ENTRY) {
        step->output_count = 1;
        if (!list_push(&step->slots, d->opaque))
            return DESCRIBE_NO_MEMORY;
        const entry *e = &p->entries.items[d->opaque];
        step->clears = e->kind == IR_EMPTY && e->op;
        step->filler = e->is_filled          ? operand_of(p, e, 0)->position + 1
                       : e->kind == IR_TABLE ? e->position + 1
                                             : 0;
        if (e->kind == IR_EMPTY || step->filler > 0)
            return DESCRIBED;
    }
    describer s;
    memset(&s, 0, sizeof s);
    s.p = p;
    s.d = d;
    s.step = step;
    s.head.math = (uint8_t)p->math;
    s.head.gpu_form = p->limits->gpu_form;
    s.head.inline_ptx = p->limits->inline_ptx;
    s.head.doubles = p->limits->doubles;
    s.head.long_atomics = p->limits->long_atomics;
    if (d->opaque == NO_ENTRY || d->frame)
        generated_describe(&s);
    if (d->opaque != NO_ENTRY)
        fixed_describe(&s, &p->entries.items[d->opaque]);
    if (d->tiling)
        tiling_describe(&s, d->tiling);
    parameters_pack(&s);
    bool fits = description_fits(&s);
    if (fits && !s.failed)
        step->description = description_assemble(&s);
    list_free(&s.instructions);
    list_free(&s.terms);
    list_free(&s.parameters);
    return step->description  ? DESCRIBED
           : fits || s.failed ? DESCRIBE_NO_MEMORY
                              : DESCRIBE_TOO_LARGE;
}
