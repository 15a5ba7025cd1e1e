#include "runtime/evaluation/stand_in.h"

#include "jit/plan/waivers.h"
#include "runtime/caching/program.h"
#include "runtime/caching/recipe.h"
#include "runtime/context/log.h"

#include <string.h>

enum {
    LARGE_WORK = 1 << 20 /* less is interpreted in the time that a search would take */
};

/* The fewest first, since those kernels are the fastest. */
static const uint8_t waiver_sets[] = {1, 2, 4, 3, 5, 6, 7};

typedef struct seeker {
    call *c;
    runtime *cx;
    const plan *own;
    const ir_function *function; /* before the passes */
    bool *missing;               /* by step */
    size_t missing_count;
    uint8_t *by_cluster;
    waivers chosen;
    bool paused;
} seeker;

static bool kernel_is_stored(seeker *s, const kernel *k)
{
    program *known = (program *)table_find(&s->cx->programs, k, k->size);
    if (known && program_is_ready(s->cx, known))
        return true;
    s->paused = true;
    cache_entry *recipe = recipe_of(s->cx, k);
    graph_pause(s->c->graph);
    cache_entry *stored = recipe ? levels_find_any(s->cx, recipe) : NULL;
    graph_resume(s->c->graph);
    entry_release(recipe);
    entry_release(stored);
    return stored != NULL;
}

static bool kernels_are_equal(const kernel *a, const kernel *b)
{
    return a == b || (a->size == b->size && memcmp(a, b, a->size) == 0);
}

static void missing_list(seeker *s)
{
    for (size_t i = 0; i < s->own->steps.count; i++) {
        const plan_step *step = &s->own->steps.items[i];
        bool matters = step->description && !step->description->fixed_name &&
                       (s->cx->options.no_compile || step->work >= LARGE_WORK);
        s->missing[i] = matters && !kernel_is_stored(s, step->description);
        s->missing_count += s->missing[i];
    }
}

/* NULL if it would be cut otherwise. */
static plan *plan_waive(const seeker *s, waivers *waived)
{
    ir_target target = call_target(s->c);
    return plan_create_general(s->function, &target, waived, s->own);
}

/* Notes the missing steps that a set of waivers serves. A composite's members are not told apart,
 * so all composites get one set. */
static void waivers_try(seeker *s, const plan *general, unsigned set)
{
    for (size_t i = 0; general && i < general->steps.count; i++) {
        const plan_step *step = &general->steps.items[i];
        if (!s->missing[i] ||
            kernels_are_equal(step->description, s->own->steps.items[i].description) ||
            !kernel_is_stored(s, step->description))
            continue;
        s->missing[i] = false;
        s->missing_count--;
        if (step->description->member_count > 0)
            s->chosen.others = set;
        else
            s->by_cluster[step->cluster] = (uint8_t)set;
    }
}

/* Returns whether any step is served. */
static bool waivers_choose(seeker *s)
{
    size_t wanted = s->missing_count;
    waivers all = {.others = WAIVE_ALL};
    plan *most = plan_waive(s, &all);
    for (size_t i = 0; i < COUNT_OF(waiver_sets) && s->missing_count > 0; i++) {
        waivers some = {.others = waiver_sets[i]};
        if (some.others & ~all.effective)
            continue;
        plan *general = some.others == all.effective ? most : plan_waive(s, &some);
        waivers_try(s, general, some.others);
        if (general != most)
            plan_destroy(general);
    }
    plan_destroy(most);
    return s->missing_count < wanted;
}

/* The clusters that have no step of their own are members of composites. */
static void clusters_assign(seeker *s, uint8_t *assigned)
{
    memset(assigned, (int)s->chosen.others, s->chosen.count);
    for (size_t i = 0; i < s->own->steps.count; i++) {
        const plan_step *step = &s->own->steps.items[i];
        if (step->description && step->description->member_count == 0)
            assigned[step->cluster] = s->by_cluster[step->cluster];
    }
    s->chosen.by_cluster = assigned;
}

/* It must need nothing that the plan itself does not. */
static plan *stand_in_plan(seeker *s)
{
    for (size_t i = 0; i < s->own->steps.count; i++)
        if (s->own->steps.items[i].cluster >= s->chosen.count)
            s->chosen.count = s->own->steps.items[i].cluster + 1;
    s->by_cluster = calloc(2, s->chosen.count + 1);
    if (!s->by_cluster || !waivers_choose(s))
        return NULL;
    clusters_assign(s, s->by_cluster + s->chosen.count);
    plan *made = plan_waive(s, &s->chosen);
    for (size_t i = 0; made && i < made->steps.count; i++) {
        const kernel *k = made->steps.items[i].description;
        if (!kernels_are_equal(k, s->own->steps.items[i].description) && !kernel_is_stored(s, k)) {
            plan_destroy(made);
            return NULL;
        }
    }
    return made;
}

/* Whoever asks for the compiled tier waits for the very kernel, unless it cannot come. */
static bool stand_ins_are_wanted(const runtime *cx)
{
    execution_tier tier = cx->interpreter.tier;
    return !cx->frozen && (tier == TIER_AUTO || (tier == TIER_COMPILED && cx->options.no_compile));
}

bool stand_in_seek(call *c, ready_plan *ready)
{
    runtime *cx = runtime_of(c->graph);
    if (ready->complete || ready->is_sought || !stand_ins_are_wanted(cx))
        return false;
    error *failure = NULL;
    seeker s = {c, cx, ready->made, capture_function(&cx->capture, &failure),
                .missing = calloc(ready->made->steps.count + 1, sizeof *s.missing)};
    if (s.function && s.missing)
        missing_list(&s);
    plan *made = s.missing_count > 0 ? stand_in_plan(&s) : NULL;
    /* Another thread may have found one meanwhile. */
    ready_plan *found = made && !ready->is_sought ? malloc(sizeof *found) : NULL;
    if (found) {
        *found = (ready_plan){.made = made, .references = 1};
        ready->stand_in = found;
        log_later(cx, LZ_LOG_INFO, "general kernels stand in for variants that are not stored");
    } else {
        plan_destroy(made);
    }
    ready->is_sought = true;
    ir_release(s.function);
    free(s.missing);
    free(s.by_cluster);
    call_fail_for(c, failure);
    return s.paused;
}

/* Starts to build the variants that are stood in for. Returns whether they are all ready. */
static bool variants_build(call *c, ready_plan *ready)
{
    runtime *cx = runtime_of(c->graph);
    const plan_step *general = ready->stand_in->made->steps.items;
    bool are_ready = true;
    for (size_t i = 0; i < ready->made->steps.count && !c->failure; i++) {
        plan_step *step = &ready->made->steps.items[i];
        if (kernels_are_equal(step->description, general[i].description))
            continue;
        if (!step->program && !cx->frozen)
            step->program = program_request(c, step->description, false);
        if (step->program) {
            program_start(cx, step->program);
            program_bequeath(cx, step->program);
        }
        are_ready &= step->program && program_is_ready(cx, step->program);
    }
    return are_ready;
}

ready_plan *stand_in_take(call *c, ready_plan *ready)
{
    ready_plan *stand_in = ready->stand_in;
    if (!stand_in)
        return ready;
    if (!runtime_of(c->graph)->options.no_compile && variants_build(c, ready)) {
        ready->stand_in = NULL;
        plan_release(stand_in);
        return ready;
    }
    stand_in->references++;
    plan_release(ready);
    return stand_in;
}
