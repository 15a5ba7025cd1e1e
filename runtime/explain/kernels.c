/* From the plan of one evaluation to kernels and arrays with names. */
#include "codegen/emit.h"
#include "jit/ir/expression.h"
#include "runtime/caching/tunings.h"
#include "runtime/evaluation/tiers.h"
#include "runtime/explain/reading.h"
#include "runtime/profile/spelling.h"

#include <string.h>

static lz_cut cut_public(cut_reason reason)
{
    static const lz_cut cuts[] = {[CUT_NONE] = LZ_CUT_NONE,
                                  [CUT_KERNEL_SIZE] = LZ_CUT_KERNEL_SIZE,
                                  [CUT_ARGUMENTS] = LZ_CUT_ARGUMENTS,
                                  [CUT_RECOMPUTED] = LZ_CUT_RECOMPUTED,
                                  [CUT_PARALLELISM] = LZ_CUT_PARALLELISM,
                                  [CUT_ORDER] = LZ_CUT_ORDER,
                                  [CUT_SPLIT] = LZ_CUT_SPLIT,
                                  [CUT_OPAQUE] = LZ_CUT_OPAQUE,
                                  [CUT_LOOP] = LZ_CUT_ROUNDS,
                                  [CUT_PRODUCT] = LZ_CUT_PRODUCT,
                                  [CUT_PARTLY_READ] = LZ_CUT_PARTLY_READ,
                                  [CUT_SHAPES] = LZ_CUT_SHAPES,
                                  [CUT_LOOPS] = LZ_CUT_LOOPS};
    return cuts[reason];
}

/* ---- Arrays ---- */

static lz_explained_array *array_add(reading *r, const step_access *access, const char *stem,
                                     const char *suffix)
{
    lz_explained_array *array = explainer_allocate(r->x, 1, sizeof *array);
    text wish = {0};
    text_print(&wish, "%s%s", stem, suffix);
    r->x->failed |= wish.failed;
    if (array)
        *array = (lz_explained_array){
            .name = *suffix ? explainer_name(r->x, text_string(&wish), wish.length, false) : stem,
            .bytes = r->made->slots.items[access->slot].bytes,
            .shape = access->shape,
            .dtype = access->dtype};
    text_free(&wish);
    return r->arrays[access->slot] = array;
}

static lz_explained_array *array_of(reading *r, const step_access *access)
{
    if (r->arrays[access->slot])
        return r->arrays[access->slot];
    if (access_is_unused(r, access))
        return array_add(r, access, "", "unused");
    /* A stored reshape is its operand's buffer. */
    uint32_t position = access->position;
    while (value_at(r, position)->kind == IR_RESHAPE)
        position = value_at(r, position)->operands[0]->position;
    const char *name = name_ensure(r, position);
    if (access_is_partial(r, access))
        return array_add(r, access, name, "_parts");
    label *named = root_at(r, position)->named;
    if (named && !named->array && (named->array = array_add(r, access, name, "")) != NULL) {
        named->array->shape = value_at(r, r->spots[position].root)->shape;
        named->array->is_input = value_at(r, position)->kind == IR_ARRAY;
    }
    return r->arrays[access->slot] = named ? named->array : NULL;
}

static const lz_explained_array *const *arrays_of(reading *r, const step_access *accesses,
                                                  size_t count)
{
    const lz_explained_array **list = explainer_allocate(r->x, count, sizeof(void *));
    for (size_t i = 0; list && i < count; i++)
        list[i] = array_of(r, &accesses[i]);
    return list;
}

/* An input need not be among any step's reads: it may only be written over, or reshaped. */
static lz_explained_array *array_in(reading *r, uint32_t slot)
{
    uint32_t leaf = slot == PLAN_NONE ? PLAN_NONE : r->made->slots.items[slot].leaf;
    if (leaf == PLAN_NONE)
        return slot == PLAN_NONE ? NULL : r->arrays[slot];
    return array_of(
        r, &(step_access){.slot = slot, .position = leaf, .dtype = value_at(r, leaf)->dtype});
}

static void roles_assign(reading *r)
{
    const plan *made = r->made;
    for (size_t i = 0; i < made->cuts.count; i++)
        if (r->arrays[made->cuts.items[i].slot])
            r->arrays[made->cuts.items[i].slot]->cut = cut_public(made->cuts.items[i].reason);
    for (size_t i = 0; i < made->results.count; i++) {
        lz_explained_array *array = r->arrays[made->results.items[i].slot];
        if (array && !array->is_input) {
            array->is_result = true;
            array->cut = LZ_CUT_NONE;
        }
    }
}

/* ---- Kernels ---- */

static void kernel_set_cut(explainer *x, lz_explained_kernel *k, lz_cut cut, const char *subject)
{
    text reason = {0};
    text_print(&reason, "%s: ", cut_name(cut));
    cut_describe(&reason, cut, subject);
    k->cut = cut;
    k->reason = explainer_keep(x, &reason);
}

/* Returns whether it was tuned. `member` counts from 1, or is 0 for a kernel that is alone. */
static bool schedule_write(text *out, const kernel *k, int member)
{
    static const char *const functions[FIRST_OPERAND_SPACE + TILED_MAX_OPERANDS] = {
        "rows", "result", "operand 1", "operand 2", "operand 3", "operand 4"};
    const schedule *s = &k->schedule;
    if (s->count == 0 && !s->is_tuned)
        return false;
    if (member > 0)
        text_print(out, "member %d: ", member);
    schedule_print_named(out, s, kernel_is_tiled(k) ? functions : NULL);
    text_print(out, "%s%s\n", s->count == 0 ? "plainly" : "", s->is_tuned ? " (tuned)" : "");
    return s->is_tuned;
}

static void tier_explain(reading *r, lz_explained_kernel *k, const plan_step *step)
{
    text line = {0};
    if (step->description)
        tier_describe(&line, r->cx, r->made, step, r->t->arguments.items);
    k->tier = explainer_keep(r->x, &line);
}

static void schedules_explain(explainer *x, lz_explained_kernel *k, const kernel *description)
{
    text lines = {0};
    k->is_tuned = description && schedule_write(&lines, description, 0);
    for (int i = 0; description && i < description->member_count; i++)
        if (!member_copies(description, i))
            k->is_tuned |= schedule_write(&lines, member_description(description, i), i + 1);
    k->schedule = explainer_keep(x, &lines);
}

/* NULL for a step that only allocates, and after a failure. */
static lz_explained_kernel *step_explain(reading *r)
{
    const plan_step *step = &r->made->steps.items[r->step];
    const step_summary *summary = &r->made->summaries[r->step];
    if (!step->description && !step->launch)
        return NULL;
    lz_explained_kernel *k = explainer_allocate(r->x, 1, sizeof *k);
    if (!k)
        return NULL;
    text name = {0}, source = {0};
    text_put(&name, step_name(step));
    if (step->description)
        kernel_emit(step->description, &source);
    *k = (lz_explained_kernel){.name = explainer_keep(r->x, &name),
                               .source = explainer_keep(r->x, &source),
                               .sites = sites_of(r, summary),
                               .reason = "",
                               .loop = "",
                               .read_count = summary->reads.count,
                               .write_count = summary->writes.count,
                               .bytes_read = summary->bytes_read,
                               .bytes_written = summary->bytes_written,
                               .operations = summary->operations};
    schedules_explain(r->x, k, step->description);
    tier_explain(r, k, step);
    k->overwrites = array_in(r, step->base);
    k->reads = arrays_of(r, summary->reads.items, k->read_count);
    k->writes = arrays_of(r, summary->writes.items, k->write_count);
    if (r->x->failed)
        return NULL;
    k->statements = statements_of(r, summary);
    if (__builtin_add_overflow(r->x->unfused_bytes, summary->unfused_bytes, &r->x->unfused_bytes))
        r->x->unfused_bytes = UINT64_MAX;
    return k;
}

/* A temporary has its own reason, and a result that of the step which was made for it. */
static void cuts_assign(reading *r, lz_explained_kernel **kernels)
{
    for (size_t i = 0; i < r->made->steps.count; i++) {
        const plan_step *step = &r->made->steps.items[i];
        lz_explained_kernel *k = kernels[i];
        if (!k || k == list_last(&r->x->made->kernels))
            continue;
        const lz_explained_array *seed = r->arrays[step->seed];
        if (r->made->summaries[i].opaque || !seed || step->apart == CUT_NONE)
            kernel_set_cut(r->x, k, LZ_CUT_OPAQUE,
                           k->write_count > 0 ? k->writes[0]->name : k->name);
        else
            kernel_set_cut(r->x, k, seed->cut ? seed->cut : cut_public(step->apart), seed->name);
    }
}

/* A later evaluation meets each result as a buffer, which is then no new input. */
static void results_remember(reading *r)
{
    for (size_t i = 0; i < r->made->results.count; i++) {
        const plan_result *result = &r->made->results.items[i];
        lz_explained_array *array = array_in(r, result->slot);
        node *n = node_at(r, result->position);
        label *named = label_find(r->x, n);
        if (array && !named)
            named = label_add(r->x, n, array->name);
        if (named && !named->array)
            named->array = array;
    }
}

/* What an operation evaluates for its own needs is no result to the user. */
static void results_demote(reading *r)
{
    for (size_t i = 0; i < r->made->results.count; i++) {
        lz_explained_array *array = r->arrays[r->made->results.items[i].slot];
        if (array && array->is_result && !node_at(r, r->made->results.items[i].position)->pins) {
            array->is_result = false;
            array->cut = LZ_CUT_EVALUATION;
        }
    }
}

static void plan_read(reading *r, lz_explained_kernel **kernels, const char *operation)
{
    explainer *x = r->x;
    lz_explained_kernel *before = x->made->kernels.count > 0 ? list_last(&x->made->kernels) : NULL;
    spots_fill(r);
    for (uint32_t i = 0; i < r->made->function->instructions.count; i++)
        if (value_at(r, i)->kind == IR_ARRAY)
            name_ensure(r, i);
    for (; r->step < r->made->steps.count && !x->failed; r->step++) {
        kernels[r->step] = step_explain(r);
        x->failed |= kernels[r->step] && !list_push(&x->made->kernels, kernels[r->step]);
    }
    if (x->failed)
        return;
    roles_assign(r);
    cuts_assign(r, kernels);
    loops_explain(r, kernels);
    if (strcmp(operation, "eval") == 0 || strcmp(operation, "evaluate") == 0 ||
        strcmp(operation, "explain") == 0)
        views_write(r);
    else
        results_demote(r);
    results_remember(r);
    if (x->made->kernels.count == 0 || before == list_last(&x->made->kernels))
        return;
    if (before)
        kernel_set_cut(x, before, LZ_CUT_EVALUATION, x->paused);
    text name = {0};
    text_put(&name, operation);
    x->paused = explainer_keep(x, &name);
}

void explainer_add(explainer *x, call *c, const capture *t)
{
    error *failure = NULL;
    const ir_function *f = capture_function(t, &failure);
    cache_entry *stored = f ? tuning_find(c, f) : NULL;
    ir_target target = target_tuned(c, stored, &(tuning){0});
    plan *made = f && !c->failure ? plan_create_summarised(f, &target, &failure) : NULL;
    entry_release(stored);
    ir_release(f);
    if (!made) {
        call_fail_for(c, failure);
        return;
    }
    labels_pass_on(x);
    reading r = {
        .x = x, .cx = runtime_of(c->graph), .t = t, .made = made, .origins = c->graph->origins};
    r.spots = calloc(made->function->instructions.count, sizeof *r.spots);
    r.arrays = calloc(made->slots.count + 1, sizeof(lz_explained_array *));
    lz_explained_kernel **kernels = calloc(made->steps.count + 1, sizeof(lz_explained_kernel *));
    x->failed |= !r.spots || !r.arrays || !kernels;
    if (!x->failed)
        plan_read(&r, kernels, c->name);
    free((void *)kernels);
    free((void *)r.arrays);
    free(r.spots);
    plan_destroy(made);
}
