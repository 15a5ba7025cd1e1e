/* Rehearses a graph at the sizes that the search asks for, and collects the kernels of its plans.
 */
#include "runtime/warm/variants.h"

#include "jit/base/hash_set.h"
#include "jit/base/numbers.h"
#include "jit/ir/routine.h"
#include "jit/lang/source.h"
#include "jit/plan/waivers.h"
#include "runtime/caching/recipe.h"
#include "runtime/context/context.h"
#include "runtime/evaluation/foreign.h"
#include "runtime/warm/lending.h"
#include "runtime/warm/unknowns.h"

#include <xxhash.h>

enum {
    MOST_KERNELS = 10000
};

/* What a context without a device takes to be too large. */
#define ASSUMED_LARGEST_BUFFER ((uint64_t)1 << 36)

static const char too_large[] = "an array is larger than the device's largest buffer";

typedef struct collector {
    plan_observer listener; /* first, so that it leads to the collector */
    lz_site site;
    lz_context *context;
    lz_bundle *bundle;
    unknowns open;
    const reading
        *follows; /* if set, it has the first variables, and gives a program for each point */
    holding held;
    int64_t *holes;
    hash_set descriptions, foreigns;
    hash_set met; /* the descriptions of the rehearsal in progress */
    bool first_only, accepted;
    bool wants_general;     /* kernels that waive all that they can, in place of their variants */
    uint64_t largest;       /* of the device's buffers */
    int cores;              /* of the device */
    size_t cores_variable;  /* its number plus one, if fewer are tried */
    bool prepares;          /* foreign calls, whose code is for one size */
    bool is_searching;      /* past the typical sizes */
    search_finding finding; /* of the rehearsal in progress */
    bool too_large;         /* likewise */
    error *failure;         /* that ends the search */
    error *refusal;         /* of the first sizes that were tried */
    lz_diagnostic place;    /* of that */
} collector;

static void step_collect(collector *self, call *c, const kernel *description)
{
    uint64_t hash = XXH3_64bits(description, description->size);
    self->finding.effort += description->instruction_count;
    /* Going through the same kernels more often is nothing new. */
    if (hash_set_has(&self->met, hash))
        return;
    if (!hash_set_add(&self->met, hash))
        call_fail_with(c, error_out_of_memory());
    self->finding.signature += hash_step(0, hash);
    if (hash_set_has(&self->descriptions, hash))
        return;
    self->finding.news = true;
    if (!hash_set_add(&self->descriptions, hash) ||
        !bundle_add_kernel(self->bundle, runtime_of(c->graph), description))
        call_fail_with(c, error_out_of_memory());
}

/* Some sizes may choose a foreign call that the typical ones do not. */
static void foreign_collect(collector *self, call *c, const user_launch *launch)
{
    uint64_t dtype = (uint64_t)launch->outputs[0].dtype;
    uint64_t hash = hash_step((uintptr_t)launch->foreign, dtype);
    bool known = hash_set_has(&self->foreigns, hash);
    self->finding.signature += hash_step(0, dtype);
    if (!known && !hash_set_add(&self->foreigns, hash))
        call_fail_with(c, error_out_of_memory());
    if ((self->prepares || !known) && !self->first_only && runtime_of(c->graph)->queue)
        foreign_prepare(c, launch, !self->prepares);
}

static void steps_collect(collector *self, call *c, const plan *made)
{
    /* Each entry says what device it was warmed on. */
    int planned = c->graph->limits.compute_units;
    c->graph->limits.compute_units = self->cores;
    for (size_t i = 0; i < made->steps.count && !c->failure; i++) {
        const plan_step *step = &made->steps.items[i];
        if (step->description)
            step_collect(self, c, step->description);
        else if (step->launch)
            foreign_collect(self, c, step->launch);
    }
    c->graph->limits.compute_units = planned;
}

/* NULL if it could not stand in for the plan. */
static plan *plan_generalise(call *c, const capture *t, const plan *made)
{
    error *failure = NULL;
    ir_target target = call_target(c);
    const ir_function *f = capture_function(t, &failure);
    plan *general =
        f ? plan_create_general(f, &target, &(waivers){.others = WAIVE_ALL}, made) : NULL;
    ir_release(f);
    error_release(failure);
    return general;
}

static void plan_collect(plan_observer *listener, call *c, const capture *t, const plan *made)
{
    collector *self = (collector *)listener;
    for (size_t i = 0; i < made->slots.count && !c->failure; i++) {
        self->too_large = made->slots.items[i].bytes > self->largest;
        if (self->too_large)
            call_fail(c, LZ_ERROR_LIMIT, "%s", too_large);
    }
    plan *general = self->wants_general && !c->failure ? plan_generalise(c, t, made) : NULL;
    steps_collect(self, c, general ? general : made);
    plan_destroy(general);
    self->finding.effort += made->function->instructions.count;
}

/* Gives the context the cores and the made-up sizes of a point, or its own again for NULL. Returns
 * how many sizes were made up since the last call. */
static size_t context_set(const collector *self, const int64_t *point)
{
    graph *g = graph_lock(token_of(self->context));
    if (!g)
        return 0;
    size_t taken = g->guesses.taken;
    g->guesses = (guesses){.is_brief = point && self->is_searching};
    for (size_t i = self->open.first_guess; point && i < self->open.space.count; i++)
        g->guesses.values[i - self->open.first_guess] = point[i] + 1;
    if (self->cores_variable > 0)
        g->limits.compute_units = point ? (int)point[self->cores_variable - 1] : self->cores;
    graph_unlock(g);
    return taken;
}

static lz_status program_rehearse(collector *self, const int64_t *point, lz_diagnostic *where)
{
    self->too_large = !unknowns_fit(&self->open, point, self->largest);
    if (self->too_large)
        return error_report(error_new(LZ_ERROR_LIMIT, "%s", too_large));
    return unknowns_rehearse(&self->open, self->site, self->context, point, where);
}

static lz_status reading_rehearse(collector *self, const int64_t *point, lz_diagnostic *where)
{
    self->too_large = !reading_apply(self->follows, point, self->holes);
    if (self->too_large)
        return error_report(error_new(LZ_ERROR_LIMIT, "%s", too_large));
    lz_program *own = template_parse(self->follows->table->shown, self->holes, self->held);
    if (!own)
        return lz_last_status();
    const lz_program *recorded = self->open.graph;
    self->open.graph = own;
    lz_status status = program_rehearse(self, point, where);
    self->open.graph = recorded;
    lz_program_free(own);
    return status;
}

static lz_status graph_rehearse(collector *self, const int64_t *point, lz_diagnostic *where)
{
    context_set(self, point);
    lz_status status = (self->follows ? reading_rehearse : program_rehearse)(self, point, where);
    if (status != LZ_OK && (!self->refusal || status == LZ_ERROR_MEMORY)) {
        error_release(self->refusal);
        self->refusal = error_new(status, "%s", lz_last_error());
        self->place = *where;
    }
    return status;
}

static search_finding point_probe(void *data, const int64_t *point)
{
    collector *self = data;
    lz_diagnostic where = LZ_DIAGNOSTIC_INIT;
    self->finding = (search_finding){0};
    lz_status status = graph_rehearse(self, point, &where);
    hash_set_free(&self->met);
    if (status == LZ_ERROR_MEMORY)
        self->failure = error_retain(self->refusal);
    else if (self->descriptions.count > MOST_KERNELS)
        self->failure = error_new(LZ_ERROR_LIMIT,
                                  "the program's sizes select over %d kernels; give some of its "
                                  "named extents a number or a range",
                                  MOST_KERNELS);
    self->accepted |= status == LZ_OK;
    self->finding.signature = status == LZ_OK   ? self->finding.signature | (uint64_t)1 << 63
                              : self->too_large ? SIGNATURE_TOO_LARGE
                                                : SIGNATURE_INVALID;
    self->finding.stop =
        self->failure || (self->first_only && status == LZ_OK && self->descriptions.count > 0);
    return self->finding;
}

static void graph_search(collector *self)
{
    search_space *space = &self->open.space;
    int64_t typical[SEARCH_VARIABLES];
    for (size_t i = 0; i < space->count; i++)
        typical[i] = space->variables[i].typical;
    self->prepares = !self->first_only && !self->follows;
    bool over = point_probe(self, typical).stop;
    self->prepares = false;
    size_t guessed = context_set(self, NULL);
    bool is_known = self->accepted || self->follows || space->count == (self->cores_variable > 0);
    unknowns_add_guesses(&self->open, is_known ? guessed : GUESS_COUNT);
    self->is_searching = true;
    space->probe = point_probe;
    space->data = self;
    if (!over && space->count > 0 && !search_run(space) && !self->failure)
        self->failure = error_out_of_memory();
    context_set(self, NULL);
    /* A range may well leave out every size that one of several readings allows. */
    if (!self->failure && !self->accepted && !self->follows)
        self->failure = error_retain(self->refusal);
}

static void reading_declare(const reading *r, unknowns *open)
{
    for (size_t i = 0; i < r->variable_count; i++) {
        const variable_range *range = &r->variables[i];
        int64_t typical =
            clamped(r->table->sizes.items[range->size].seen[0], range->least, range->most);
        unknowns_add(open, reading_uses(r, i)
                               ? (search_variable){range->least, range->most, typical, true}
                               : (search_variable){typical, typical, typical, true});
    }
}

/* A CPU may offer a program fewer of its cores than it offers now. */
static void device_declare(collector *self)
{
    graph *g = graph_lock(token_of(self->context));
    if (!g)
        return;
    self->cores = g->limits.compute_units;
    const runtime *cx = runtime_of(g);
    self->largest = cx->queue ? cx->device.largest_buffer : ASSUMED_LARGEST_BUFFER;
    bool is_cpu = cx->queue ? cx->device.type & CL_DEVICE_TYPE_CPU : !g->limits.gpu_form;
    graph_unlock(g);
    if (is_cpu && self->cores > 1 && !self->first_only &&
        unknowns_add(&self->open, (search_variable){1, self->cores, self->cores, true}))
        self->cores_variable = self->open.space.count;
}

static error *graph_add(collector self, const lz_program *program, const lz_sizes *sizes,
                        lz_diagnostic *diagnostic)
{
    lz_math usual = context_lend(self.context, NULL, LZ_MATH_DEFAULT);
    context_lend(self.context, &self.listener, lz_program_math(program, usual));
    self.failure = unknowns_find(&self.open, program, sizes);
    if (!self.failure && self.follows)
        reading_declare(self.follows, &self.open);
    self.wants_general = sizes->flags & LZ_SIZES_GENERAL;
    device_declare(&self);
    if (!self.failure)
        graph_search(&self);
    context_lend(self.context, NULL, usual);
    if (self.failure && self.failure == self.refusal) {
        place where = {0, (uint32_t)self.place.line, (uint32_t)self.place.column};
        report_diagnose(&(reporter){.failure = self.failure, .where = where}, diagnostic);
    }
    error_release(self.refusal);
    hash_set_free(&self.descriptions);
    hash_set_free(&self.foreigns);
    unknowns_free(&self.open);
    return self.failure;
}

error *variants_of_reading(lz_site site, lz_bundle *bundle, lz_context *context, const reading *r,
                           holding held, uint64_t flags)
{
    const graph_template *shown = r->table->shown;
    int64_t *holes = calloc(shown->holes.count + 1, sizeof *holes);
    if (!holes)
        return error_out_of_memory();
    for (size_t i = 0; i < shown->holes.count; i++)
        holes[i] = shown->holes.items[i].mark.size;
    lz_program *recorded = template_parse(shown, holes, held);
    collector self = {{plan_collect}, site,         context,       bundle,
                      .follows = r,   .held = held, .holes = holes};
    error *failure = recorded ? graph_add(self, recorded, &(lz_sizes){.flags = flags}, NULL)
                              : error_new(lz_last_status(), "%s", lz_last_error());
    lz_program_free(recorded);
    free(holes);
    return failure;
}

lz_status lz_bundle_add_program_at(lz_site site, lz_bundle *bundle, lz_context *context,
                                   const lz_program *program, const lz_sizes *sizes,
                                   lz_diagnostic *diagnostic)
{
    report_diagnose(&(reporter){0}, diagnostic);
    call c;
    lz_sizes own =
        call_begin_warming(&c, site, "bundle_add_program", context, bundle, program, sizes);
    lz_status status = call_finish_status(&c);
    for (size_t i = 0; status == LZ_OK && i < lz_program_graph_count(program); i++) {
        collector self = {.listener = {plan_collect},
                          .site = site,
                          .context = context,
                          .bundle = bundle,
                          .first_only = own.flags & LZ_SIZES_FIRST};
        error *failure = graph_add(self, lz_program_graph(program, i), &own, diagnostic);
        status = failure ? error_report(failure) : LZ_OK;
    }
    return status;
}
