#include "jit/plan/survey.h"

#include "jit/base/numbers.h"
#include "jit/ir/elimination.h"
#include "jit/ir/fixed.h"
#include "jit/ir/routine.h"

#include <string.h>

enum {
    MAX_COST = 1 << 20,
    LINKED_LENGTH = 1 << 21, /* the longest row that the groups of one kernel reduce together */
    FREE_COST = 8,           /* the longest chain of views that counts as free */
    GROUP_COLUMNS = 128      /* columns that one work-group covers */
};

typedef struct surveyor {
    const device_limits *limits;
    entry_list *entries;
    const ir_function *f;
    const loop_list *refused;
    uint32_t loop; /* as in an entry */
    bool in_rounds;
    bool failed;
    write_facts *writes;
    bool joins; /* it has met one */
} surveyor;

int64_t parts_for(const device_limits *limits, int64_t count, int64_t length, bool columns)
{
    int64_t across = columns ? least(count, limits->gpu_form ? GROUP_COLUMNS : 16) : 1;
    int64_t groups = divide_up(count, across), units = limits->compute_units;
    int64_t work = least(length, INT64_MAX / GROUP_COLUMNS) * across;
    /* Many parts leave few cores idle at the end, but those of columns are costly to merge. */
    if (limits->gpu_form) {
        if (work <= 32768 || groups >= 4 * units)
            return 1;
        return greatest(2, least((columns ? 8 : 32) * units / groups, work / 8192));
    }
    if (work <= 65536 || groups >= 4 * units)
        return 1;
    return greatest(2, least(16 * units / groups, work / 32768));
}

bool loops_need_stages(const device_limits *limits, int64_t count, int64_t length, bool columns)
{
    bool links = limits->inline_ptx && !columns && length <= LINKED_LENGTH;
    return !links && parts_for(limits, count, length, columns) > 1;
}

/* ---- What lies beneath an entry ---- */

static int64_t entry_footprint(const entry *e)
{
    return e->stored ? e->size : e->footprint;
}

int entry_operands(const entry_list *entries, const entry *e, uint32_t *operands)
{
    if (e->kind != IR_CALL && e->kind != IR_LAUNCH) {
        memcpy(operands, e->operands, sizeof e->operands);
        return e->operand_count;
    }
    for (int i = 0; i < e->instruction->operand_count; i++)
        operands[i] = entries->places[e->instruction->operands[i]->position];
    return e->instruction->operand_count;
}

lz_dtype entry_state_dtype(const entry *entries, const entry *e, int component)
{
    if (e->op == COMBINE_SCALED_PRODUCT && component > 0)
        return LZ_INT64;
    return entries[e->operands[e->op == COMBINE_MOMENTS ? 0 : component]].dtype;
}

int entry_own_cost(const entry *e)
{
    if (e->kind == IR_CALL)
        return e->instruction->as.function->cost;
    if (e->kind == IR_ELIMINATE) {
        const lz_shape *shape = &e->instruction->operands[1]->shape;
        int64_t rows = shape->extents[shape->rank - 1];
        return (int)(2 * rows * rows * (e->op >= LZ_ELIMINATE_DET ? rows : 1));
    }
    return e->kind == IR_APPLY ? op_table[e->op].cost : e->kind != IR_SCALAR;
}

static void entry_measure(const entry_list *list, entry *e)
{
    const entry *entries = list->items;
    bool viewed = entry_is_view(e), loops = entry_has_loop(e);
    bool elementwise = e->kind == IR_APPLY || e->kind == IR_CALL;
    uint32_t operands[MAX_LISTED_OPERANDS];
    int count = entry_operands(list, e, operands);
    e->cost = entry_own_cost(e);
    bool combines = loops || e->kind == IR_TILED;
    e->footprint = entry_is_given(e) || combines ? e->size : 0;
    e->reduced = loops;
    for (int i = 0; i < count && !combines; i++) {
        const entry *operand = &entries[operands[i]];
        /* A smaller operand that is costly to repeat gets its own cut. */
        bool broadcast = elementwise || (e->kind == IR_GATHER && i == 1);
        bool apart = operand->stored || operand->loop != e->loop;
        bool counts = !apart && (operand->size >= e->size || !broadcast);
        e->cost = least(e->cost + (counts ? operand->cost : least(operand->cost, 1)), MAX_COST);
        e->footprint = greatest(e->footprint, entry_footprint(operand));
        if (operand->reduced && !apart && operand->size == e->size &&
            (elementwise || e->kind == IR_RESHAPE))
            e->reduced = true;
    }
    e->fused_footprint = entry_is_given(e) ? e->size : 0;
    e->bulk = viewed || elementwise || e->kind == IR_IOTA ? 0 : e->size;
    for (int i = 0; i < count; i++) {
        const entry *operand = &entries[operands[i]];
        e->bulk =
            greatest(e->bulk, least(operand->stored ? operand->size : operand->bulk, e->size));
        e->fused_footprint = greatest(e->fused_footprint,
                                      operand->stored ? operand->size : operand->fused_footprint);
    }
    e->free = e->operand_count == 0
                  ? e->kind != IR_KERNEL && e->kind != IR_LAUNCH && e->kind != IR_TABLE
                  : viewed && entries[e->operands[0]].free && e->cost <= FREE_COST;
}

/* A final is free only until its buffer is gone. It may be under the view that turns it back. */
static bool ends_loop(const ir_instruction *in)
{
    return in->kind == IR_FINAL ||
           (in->kind == IR_VIEW && in->operands[0]->kind == IR_FINAL && in->operands[0]->is_stage);
}

/* Works out the rest of the last entry, and returns its index. */
static uint32_t entry_complete(surveyor *s)
{
    entry *e = &list_last(s->entries);
    e->size = shape_size(&e->shape);
    e->first_demand = e->first_folded = NO_ENTRY;
    e->home = (uint32_t)s->entries->count - 1;
    e->loop = s->loop;
    e->in_rounds = s->in_rounds;
    entry_measure(s->entries, e);
    if (e->kind == IR_ELIMINATE) {
        join_note_elimination(e, e->home);
        s->joins = true;
    }
    if (e->kind == IR_APPLY && s->joins)
        join_inherit(s->entries, e);
    e->wanted |=
        e->instruction && e->instruction->is_kept && (!e->free || ends_loop(e->instruction));
    e->stored |= e->wanted || e->in_place || entry_is_given(e) || e->kind == IR_KERNEL ||
                 e->kind == IR_TABLE || entry_is_cut(e) || entry_is_partial(e);
    if (ir_has(s->f, IR_TILED))
        epilogue_note(s->entries);
    return e->home;
}

static bool entries_grow(surveyor *s)
{
    s->failed |= s->entries->count == NO_ENTRY || !list_reserve(s->entries, s->entries->count + 1);
    return !s->failed;
}

static uint32_t entry_add(surveyor *s, entry e)
{
    if (!entries_grow(s))
        return 0;
    s->entries->items[s->entries->count++] = e;
    return entry_complete(s);
}

/* ---- Splitting ---- */

typedef struct loop_measure {
    int64_t count, length;
    int64_t inner; /* elements after the last axis of the loop */
} loop_measure;

static loop_measure loop_of(const surveyor *s, const entry *e)
{
    const lz_shape *shape = &s->entries->items[e->operands[0]].shape;
    loop_measure loop = {1, 1, 1};
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t extent = shape->extents[axis];
        if (!(e->axes >> axis & 1)) {
            loop.count *= extent;
            loop.inner *= extent;
        } else if (extent > 1) {
            loop.length *= extent;
            loop.inner = 1;
        }
    }
    return loop;
}

/* Adds an entry like the model for each component of its state, and returns the first. */
static uint32_t components_add(surveyor *s, entry model)
{
    uint32_t first = (uint32_t)s->entries->count;
    for (int i = 0; i < combiner_components(model.op); i++) {
        model.component = (uint8_t)i;
        model.dtype = (uint8_t)entry_state_dtype(s->entries->items, &model, i);
        entry_add(s, model);
    }
    return first;
}

static entry partial_of(const entry *e, loop_split split, int64_t count)
{
    entry partial = *e;
    partial.instruction = NULL;
    partial.wanted = partial.stored = false;
    partial.kind = IR_REDUCE;
    partial.shape = (lz_shape){2, {split.parts, count}};
    partial.split = split;
    return partial;
}

/* A loop down the partial results whose components start at entry `first`. */
static entry merge_of(const entry *e, uint32_t first, lz_shape shape)
{
    entry merge = {.kind = e->kind,
                   .dtype = e->dtype,
                   .op = e->op,
                   .axes = 1,
                   .component = e->component,
                   .operand_count = (uint8_t)combiner_components(e->op),
                   .shape = shape};
    for (uint32_t i = 0; i < merge.operand_count; i++)
        merge.operands[i] = first + i;
    return merge;
}

static int64_t reduction_parts(const surveyor *s, loop_measure loop)
{
    if (!loops_need_stages(s->limits, loop.count, loop.length, loop.inner > 1))
        return 1;
    return parts_for(s->limits, loop.count, loop.length, loop.inner > 1);
}

/* Adds a partial result for each component, unless another component's reduction has done so.
 * Returns the first. */
static uint32_t partials_add(surveyor *s, const entry *e, int64_t parts, int64_t count)
{
    uint32_t last_operand = e->operands[e->operand_count - 1];
    uint32_t known = s->entries->items[last_operand].partials;
    const entry *twin = known > 0 ? &s->entries->items[known - 1] : NULL;
    if (twin && twin->op == e->op && twin->axes == e->axes &&
        memcmp(twin->operands, e->operands, sizeof e->operands) == 0)
        return known - 1;
    uint32_t first = components_add(s, partial_of(e, (loop_split){.parts = parts}, count));
    s->entries->items[last_operand].partials = first + 1;
    return first;
}

/* A long reduction becomes partial results, their reduction, and a reshape. */
static uint32_t reduction_add(surveyor *s, entry e)
{
    loop_measure loop = loop_of(s, &e);
    int64_t parts = epilogue_parts(s->entries, &e);
    if (parts == 0)
        parts = e.serial ? 1 : reduction_parts(s, loop);
    if (parts == 1)
        return entry_add(s, e);
    uint32_t first = partials_add(s, &e, parts, loop.count);
    if (s->failed)
        return 0;
    entry merge = merge_of(&e, first, (lz_shape){2, {1, loop.count}});
    e.kind = IR_RESHAPE;
    e.operand_count = 1;
    e.operands[0] = entry_add(s, merge);
    return entry_add(s, e);
}

/* One that takes in whole rows of a product does those first, so that the product is not stored. */
static uint32_t reduction_stage(surveyor *s, entry e)
{
    entry rows = e;
    rows.axes = (uint8_t)epilogue_axis(s->entries, &e);
    if (rows.axes != 0) {
        rows.instruction = NULL;
        rows.shape = shape_reduced(&s->entries->items[e.operands[0]].shape, rows.axes);
        rows.wanted = false;
        rows.stored = epilogue_parts(s->entries, &rows) == 1;
        e.operands[0] = reduction_add(s, rows);
    }
    return s->failed ? 0 : reduction_add(s, e);
}

/* It has no parts if the scan is better left whole, or linked. */
static loop_split scan_split(const surveyor *s, loop_measure loop)
{
    bool columns = loop.inner > 1 && loop.count >= (s->limits->gpu_form ? 32 : 8);
    int64_t parts = parts_for(s->limits, loop.count, loop.length, columns);
    /* One work-item walks down each column, where a reduction has a team. */
    if (columns && s->limits->gpu_form && loop.length >= 512)
        parts = least(4096 * (int64_t)s->limits->compute_units / loop.count, loop.length / 64);
    if (parts < 2 || (s->limits->inline_ptx && !columns))
        return (loop_split){0};
    int64_t chunk = round_up(divide_up(loop.length, parts), columns ? 16 : 4096);
    if (chunk >= loop.length)
        return (loop_split){0};
    return (loop_split){divide_up(loop.length, chunk), chunk, columns};
}

/* A long scan becomes the totals of its parts, their scan, and a scan of each part from there. */
static uint32_t scan_add(surveyor *s, entry e)
{
    enum {
        MAX_STAGES = 4
    };
    entry stages[MAX_STAGES] = {e};
    int top = 0;
    for (; top + 1 < MAX_STAGES && !s->failed; top++) {
        entry *scan = &stages[top];
        loop_measure loop = loop_of(s, scan);
        scan->split = scan->serial ? (loop_split){0} : scan_split(s, loop);
        if (scan->split.parts == 0)
            break;
        entry totals = partial_of(scan, scan->split, loop.count);
        uint32_t first = components_add(s, totals);
        scan->operands[scan->operand_count++] = first;
        stages[top + 1] = merge_of(scan, first, totals.shape);
        stages[top + 1].stored = true;
    }
    for (; top > 0 && !s->failed; top--)
        stages[top - 1].operands[stages[top - 1].operand_count++] = components_add(s, stages[top]);
    return s->failed ? 0 : entry_add(s, stages[0]);
}

/* ---- Updates ---- */

static const entry *beneath_reshapes(const entry *entries, const entry *e, bool *shared)
{
    *shared = e->consumers > 1;
    while (e->kind == IR_RESHAPE) {
        e = &entries[e->operands[0]];
        *shared |= e->consumers > 1;
    }
    return e;
}

static bool reads_only_elsewhere(const entry *entries, const entry *value, const entry *base)
{
    while (value->free && value->operand_count > 0)
        value = &entries[value->operands[0]];
    return value->free && value != base && value->kind != IR_CARRIED;
}

/* An update is written in place if its base will be in a buffer that is likely to have no other
 * holder. Whether it really has none is seen at the launch. */
static bool update_goes_in_place(const entry *e, const write_facts *facts, const entry *base,
                                 bool small, bool shared)
{
    if (e->instruction->in_place || facts->joined)
        return e->instruction->in_place;
    bool spare = base->kind == IR_ARRAY
                     ? base->instruction->is_donated
                     : !base->wanted &&
                           (base->in_place || base->kind == IR_KERNEL || base->kind == IR_OUTPUT ||
                            entry_is_given(base) || join_is_costly(base));
    if (!facts->copies && (base->kind == IR_EMPTY || (spare && (small || !shared))))
        return true;
    return !facts->fuses && small && e->updates > FUSED_UPDATES;
}

static uint32_t update_add(surveyor *s, entry e)
{
    entry *entries = s->entries->items, *value = &entries[e.operands[1]];
    bool shared = false;
    const entry *base = beneath_reshapes(entries, &entries[e.operands[0]], &shared);
    const write_facts *facts = &s->writes[e.position];
    e.updates = facts->joined ? 0 : base->updates + 1;
    e.border = facts->border;
    e.joined = facts->joined;
    e.ends_join = facts->ends_join;
    bool small = value->size <= base->size / 2;
    /* A loop has buffers to spare, and only kernels that walk whole rows can be skewed. */
    bool walks_whole = s->in_rounds || (s->loop && !small && !e.instruction->in_place);
    e.in_place = !walks_whole && update_goes_in_place(&e, facts, base, small, shared);
    /* A kernel must not read the buffer that it writes. */
    if (e.in_place && shared && !reads_only_elsewhere(entries, value, base))
        value->stored = true;
    for (int i = 2; i < e.operand_count; i++)
        entries[e.operands[i]].stored |=
            e.in_place && shared && entries[e.operands[i]].footprint > 1;
    int64_t beneath = base->stored ? 1 : base->cost;
    uint32_t index = entry_add(s, e);
    /* Nearly every element is the base's. */
    if (e.border && !s->failed)
        s->entries->items[index].cost = least(beneath + 1, MAX_COST);
    if (facts->pieces > 0 && !s->failed) {
        join_note(s->entries, index, facts->pieces, s->limits);
        s->joins = true;
    }
    return index;
}

/* ---- Launches ---- */

/* Every output has an entry, right after the launch's. One that the function lacks borrows the
 * launch's position. */
static uint32_t launch_add(surveyor *s, entry e)
{
    const user_launch *launch = e.instruction->as.launch;
    uint32_t index = entry_add(s, e);
    for (size_t i = 0; i < launch->output_count && !s->failed; i++)
        entry_add(s, (entry){.instruction = e.instruction,
                             .position = e.position,
                             .kind = IR_OUTPUT,
                             .dtype = (uint8_t)launch->outputs[i].dtype,
                             .component = (uint8_t)i,
                             .operand_count = 1,
                             .operands = {index},
                             .shape = launch->outputs[i].shape,
                             .stored = true});
    return index;
}

/* Outputs that are left pending would run their launch again. A foreign call's are always kept,
 * since an evaluation may have to start afresh after it. */
static uint32_t output_claim(surveyor *s, entry e)
{
    const user_launch *launch = e.instruction->operands[0]->as.launch;
    uint32_t index = e.operands[0] + 1 + e.component;
    entry *output = &s->entries->items[index];
    output->instruction = e.instruction;
    output->position = e.position;
    output->consumers = e.consumers;
    output->wanted = e.wanted || e.instruction->is_kept ||
                     (!s->loop && (launch->output_count > 1 || launch->foreign));
    return index;
}

/* ---- Loops ---- */

static bool loop_fuses(surveyor *s, uint32_t counter)
{
    for (size_t i = 0; i < s->refused->count; i++)
        if (s->refused->items[i] == counter)
            return false;
    uint32_t end = counter + 1;
    while (ir_at(s->f, end)->kind != IR_LOOP && ir_at(s->f, end)->kind != IR_COUNTER)
        end++;
    if (ir_at(s->f, end)->kind != IR_LOOP)
        return false;
    ir_loop loop = ir_loop_of(s->f, ir_at(s->f, end));
    rounds_layout layout;
    if (!rounds_choose(&loop, s->limits, &layout))
        return false;
    s->failed |= !list_push(&s->entries->fused, layout);
    return true;
}

/* To the rest of the planner, the parts of a loop are leaves. */
static uint32_t loop_part_add(surveyor *s, entry e)
{
    const entry *entries = s->entries->items;
    uint32_t around = s->loop;
    if (e.kind == IR_COUNTER)
        s->loop = (uint32_t)s->entries->count + 1;
    else if (e.kind == IR_LOOP)
        s->loop = entries[e.operands[0]].operands[0];
    if (e.kind == IR_COUNTER || e.kind == IR_LOOP)
        s->in_rounds = e.kind == IR_COUNTER && loop_fuses(s, e.position);
    e.operand_count = 0;
    e.operands[0] = around;
    return entry_add(s, e);
}

static void entry_fill(entry *e, const ir_instruction *in, const uint32_t *places)
{
    static const entry blank;
    *e = blank;
    e->instruction = in;
    e->position = in->position;
    e->kind = in->kind;
    e->dtype = in->dtype;
    e->op = in->op;
    e->axes = in->axes;
    e->component = in->component;
    e->operand_count = (uint8_t)least(in->operand_count, ENTRY_MAX_OPERANDS);
    for (int i = 0; i < e->operand_count; i++)
        e->operands[i] = places[in->operands[i]->position];
    e->shape = in->shape;
    e->wanted = in->is_result;
    e->serial = in->serial;
    e->in_place = in->kind == IR_KERNEL && in->as.kernel->in_place;
}

/* The entry lies just past the end of the list. Most stay where they are, since copying them would
 * be much of the planner's time. */
static uint32_t entry_place(surveyor *s, const entry *e)
{
    switch (e->kind) {
    case IR_REDUCE:
        return reduction_stage(s, *e);
    case IR_SCAN:
        return scan_add(s, *e);
    case IR_COUNTER:
    case IR_CARRIED:
    case IR_NEXT:
    case IR_LOOP:
    case IR_FINAL:
        return loop_part_add(s, *e);
    case IR_UPDATE:
    case IR_SPLICE:
        return update_add(s, *e);
    case IR_LAUNCH:
        return launch_add(s, *e);
    case IR_OUTPUT:
        return output_claim(s, *e);
    default:
        s->entries->count++;
        return entry_complete(s);
    }
}

bool survey_function(const ir_function *f, const device_limits *limits, const loop_list *refused,
                     entry_list *entries)
{
    size_t count = f->instructions.count;
    uint32_t *places = entries->places = calloc(3 * count, sizeof *places);
    surveyor s = {limits, entries, f, refused, .failed = !places || !list_reserve(entries, count)};
    uint32_t *consumers = s.failed ? NULL : places + count;
    uint32_t *reducers = s.failed ? NULL : places + 2 * count;
    for (size_t i = 0; i < count && !s.failed; i++) {
        const ir_instruction *in = ir_at(f, i);
        for (int k = in->kind == IR_NEXT; k < in->operand_count && in->kind != IR_FINAL; k++) {
            consumers[in->operands[k]->position]++;
            reducers[in->operands[k]->position] += in->kind == IR_REDUCE;
        }
    }
    s.writes = s.failed ? NULL : writes_review(f, consumers, limits);
    s.failed = !s.writes;
    for (size_t i = 0; i < count && !s.failed && entries_grow(&s); i++) {
        entry *e = &entries->items[entries->count];
        entry_fill(e, ir_at(f, i), places);
        e->consumers = consumers[i];
        e->reducers = reducers[i];
        places[i] = entry_place(&s, e);
    }
    free(s.writes);
    return !s.failed;
}
