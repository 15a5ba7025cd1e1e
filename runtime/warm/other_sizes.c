/* lz_bundle_add_other_sizes: makes a template of each evaluation, finds how its sizes vary, and
 * collects the kernels of each reading. */
#include "jit/base/hash_set.h"
#include "jit/base/numbers.h"
#include "jit/lang/program.h"
#include "runtime/context/log.h"
#include "runtime/warm/inference.h"
#include "runtime/warm/lending.h"
#include "runtime/warm/unknowns.h"
#include "runtime/warm/variants.h"

#include <inttypes.h>
#include <math.h>
#include <xxhash.h>

/* One evaluation. */
typedef struct sample {
    graph_template shown;
    const lz_program *graph;
    size_t run;                 /* from 1; 0 if no program recorded it */
    size_t number;              /* in the order of the inputs */
    const struct sample *other; /* the nearest of its family in an earlier run */
    bool is_paired;             /* it has one, or is one */
    bool is_explained;          /* a reading of another sample gives it too */
} sample;

/* A range that names its extent by the recorded value. */
typedef struct asked_range {
    int64_t extent, least, most;
    bool is_used; /* a graph has it, or a size that follows from it */
} asked_range;

typedef struct sampler {
    plan_observer listener; /* first, so that it leads to the sampler */
    lz_site site;
    lz_context *context;
    lz_bundle *bundle;
    uint64_t flags;
    asked_range ranges[MOST_VARIABLES];
    size_t range_count;
    LIST(sample) samples;
    sample next;
    hash_set searched;
    error *failure;
} sampler;

static void sampler_check(sampler *self, bool room)
{
    if (!room && !self->failure)
        self->failure = error_out_of_memory();
}

static int64_t size_in(const sample *s, size_t hole)
{
    return s->shown.holes.items[hole].mark.size;
}

/* The number of holes if it has no such size. */
static size_t hole_with(const sample *s, int64_t size)
{
    size_t hole = 0;
    while (hole < s->shown.holes.count && size_in(s, hole) != size)
        hole++;
    return hole;
}

/* ---- Sampling ---- */

static void range_take(sampler *self, const lz_size_range *range)
{
    const char *name = range->name ? range->name : "";
    if (*name < '0' || *name > '9')
        return;
    char *end = NULL;
    int64_t extent = strtoimax(name, &end, 10);
    const char *flaw = *end || extent > LARGEST_EXTENT ? "is neither a name nor an extent"
                       : extent < 2
                           ? "cannot be varied, since it shapes a graph; record a larger size"
                       : range->least > range->most || range->most < 0 ? "has an empty range"
                       : self->range_count == MOST_VARIABLES ? "is one extent too many to vary"
                                                             : NULL;
    for (size_t i = 0; i < self->range_count && !flaw; i++)
        flaw = self->ranges[i].extent == extent ? "has two ranges" : NULL;
    if (flaw)
        self->failure = error_new(LZ_ERROR_ARGUMENT, "'%s' %s", name, flaw);
    else
        self->ranges[self->range_count++] =
            (asked_range){extent, clamped(range->least, 0, LARGEST_EXTENT),
                          least(range->most, LARGEST_EXTENT), false};
}

static void plan_sample(plan_observer *listener, call *c, const capture *t, const plan *made)
{
    (void)made;
    sampler *self = (sampler *)listener;
    error *failure = NULL;
    const ir_function *f = capture_function(t, &failure);
    self->next.number = self->samples.count;
    if (f && !(template_create(&self->next.shown, f, call_math(c)) &&
               list_push(&self->samples, self->next))) {
        template_free(&self->next.shown);
        failure = error_out_of_memory();
    }
    ir_release(f);
    for (asked_range *range = self->ranges; !failure && range < self->ranges + self->range_count;
         range++)
        range->is_used |= hole_with(&self->next, range->extent) < self->next.shown.holes.count;
    call_fail_for(c, failure);
}

/* A graph with named extents has said itself what varies, and lz_bundle_add_program reports one
 * that fails. */
static void graph_sample(sampler *self, const lz_program *part, size_t run)
{
    unknowns open;
    self->failure = unknowns_find(&open, part, &(lz_sizes)LZ_SIZES_INIT);
    if (!self->failure && open.space.count == 0) {
        self->next = (sample){.graph = part, .run = part->is_recorded ? run : 0};
        lz_math usual = context_lend(self->context, NULL, LZ_MATH_DEFAULT);
        context_lend(self->context, &self->listener, lz_program_math(part, usual));
        lz_status status = unknowns_rehearse(&open, self->site, self->context, NULL, NULL);
        if (status == LZ_ERROR_MEMORY)
            self->failure = error_out_of_memory();
        context_lend(self->context, NULL, usual);
    }
    unknowns_free(&open);
}

/* Returns the number of runs, and samples their graphs if that is wanted. */
static size_t runs_visit(sampler *self, size_t count, const lz_program *const *programs,
                         bool samples)
{
    size_t runs = 0;
    for (size_t i = 0; i < count; i++) {
        const lz_program *last = NULL;
        for (size_t k = 0; k < lz_program_graph_count(programs[i]) && !self->failure; k++) {
            const lz_program *part = lz_program_graph(programs[i], k);
            runs += part->is_recorded && (!last || last->run != part->run);
            last = part->is_recorded ? part : last;
            if (samples && (part->is_recorded || self->range_count > 0))
                graph_sample(self, part, runs);
        }
    }
    return runs;
}

static void ranges_check(sampler *self)
{
    for (size_t i = 0; i < self->range_count && !self->failure; i++)
        if (!self->ranges[i].is_used)
            self->failure =
                error_new(LZ_ERROR_ARGUMENT, "no graph without named extents has the size %" PRId64,
                          self->ranges[i].extent);
}

/* ---- Pairing the runs ---- */

static int sample_compare(const void *left, const void *right)
{
    const sample *a = left, *b = right;
    if (a->shown.family != b->shown.family)
        return a->shown.family < b->shown.family ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

/* How many sizes differ, and in the fraction by how much. */
static double samples_distance(const sample *a, const sample *b)
{
    double count = 0, spread = 0;
    for (size_t i = 0; i < a->shown.holes.count; i++) {
        double own = (double)size_in(a, i), other = (double)size_in(b, i);
        count += size_in(a, i) != size_in(b, i);
        spread += fabs(own - other) / (fabs(own) + fabs(other) + 1);
    }
    return count + spread / (1 + spread);
}

static void family_pair(sample *first, sample *end)
{
    for (sample *s = first; s < end; s++) {
        sample *nearest = NULL;
        double distance = INFINITY;
        for (sample *earlier = first; earlier < s; earlier++) {
            double own =
                earlier->run > 0 && earlier->run < s->run ? samples_distance(earlier, s) : INFINITY;
            nearest = own < distance ? earlier : nearest;
            distance = fmin(own, distance);
        }
        if (nearest)
            s->is_paired = nearest->is_paired = true;
        s->other = distance > 0 ? nearest : NULL;
    }
}

/* What an extent that was asked for became in the other run of a pair, if some pair shows that. */
static bool range_follow(const sampler *self, const sample *pair, int64_t extent, int64_t *seen)
{
    for (const sample *s = self->samples.items; s < self->samples.items + self->samples.count;
         s++) {
        if (!s->other || s->run != pair->run || s->other->run != pair->other->run)
            continue;
        for (size_t i = 0; i < s->shown.holes.count; i++) {
            seen[0] = size_in(s, i);
            seen[1] = size_in(s->other, i);
            if (seen[0] != seen[1] && (seen[0] == extent || seen[1] == extent))
                return true;
        }
    }
    return false;
}

/* ---- Warming the readings ---- */

/* Readings that agree at some arbitrary sizes are taken to be the same. */
static uint64_t reading_hash(const reading *r, int64_t *holes)
{
    int64_t point[MOST_VARIABLES];
    uint64_t hash = r->table->shown->family;
    for (size_t i = 0; i < r->variable_count; i++) {
        point[i] = 1009 + 422 * (int64_t)(i * i);
        hash = hash_step(hash_step(hash, (uint64_t)r->variables[i].least),
                         (uint64_t)r->variables[i].most);
    }
    reading_apply(r, point, holes);
    return XXH3_64bits_withSeed(holes, r->table->of_holes.count * sizeof *holes, hash);
}

static bool reading_gives(const reading *r, const sample *own, const sample *s, int64_t *holes)
{
    int64_t point[MOST_VARIABLES];
    size_t count = s->shown.holes.count;
    for (size_t i = 0; i < r->variable_count; i++) {
        int64_t extent = r->table->sizes.items[r->variables[i].size].seen[0];
        point[i] = hole_with(own, extent) < count ? size_in(s, hole_with(own, extent)) : extent;
    }
    bool gives = reading_apply(r, point, holes);
    for (size_t i = 0; gives && i < count; i++)
        gives = holes[i] == size_in(s, i);
    return gives;
}

static void reading_warm(sampler *self, const reading *r, const sample *own, sample *first,
                         sample *end)
{
    int64_t *holes = calloc(own->shown.holes.count + 1, sizeof *holes);
    size_t searches = self->searched.count;
    sampler_check(self, holes != NULL);
    for (holding held = 0; holes && held < HOLDING_COUNT && !self->failure; held++) {
        const text *ending = &own->shown.endings[held];
        uint64_t hash = XXH3_64bits_withSeed(ending->bytes, ending->length, reading_hash(r, holes));
        if (ending->length == 0 || hash_set_has(&self->searched, hash))
            continue;
        self->failure =
            variants_of_reading(self->site, self->bundle, self->context, r, held, self->flags);
        sampler_check(self, hash_set_add(&self->searched, hash));
    }
    for (size_t i = 0; i < r->variable_count; i++)
        for (asked_range *range = self->ranges; range < self->ranges + self->range_count; range++)
            range->is_used |= reading_uses(r, i) &&
                              r->table->sizes.items[r->variables[i].size].seen[0] == range->extent;
    for (sample *s = first; self->searched.count > searches && s < end; s++)
        s->is_explained = s->is_explained || reading_gives(r, own, s, holes);
    free(holes);
}

static void sample_warn(const sampler *self, const sample *s)
{
    graph *g = graph_lock(token_of(self->context));
    const char *file = s->graph->source.name;
    if (!g)
        return;
    log_later(runtime_of(g), LZ_LOG_WARNING,
              "%s%s%zu: this graph is warmed only as it is, since %s", file ? file : "line",
              file ? ":" : " ", lz_program_line(s->graph),
              s->other ? "its sizes differ between the runs in too many ways; give them names"
                       : "its shapes fit at no other size; record it at a second size");
    graph_unlock(g);
}

static bool sample_shows_range(const sampler *self, const sample *s)
{
    for (size_t i = 0; i < self->range_count; i++)
        if (hole_with(s, self->ranges[i].extent) < s->shown.holes.count)
            return true;
    return false;
}

static void sample_vary(sampler *self, const sample *s, sample *first, sample *end)
{
    size_table sizes;
    reading asked = {.table = &sizes};
    reading_list found = {0};
    sampler_check(self, sizes_tabulate(&sizes, &s->shown, s->other ? &s->other->shown : &s->shown));
    for (const asked_range *range = self->ranges; range < self->ranges + self->range_count;
         range++) {
        int64_t seen[2] = {range->extent, range->extent};
        if (s->other && !range_follow(self, s, range->extent, seen))
            continue;
        uint32_t size = size_intern(&sizes, seen[0], seen[1]);
        sampler_check(self, size != NO_SIZE);
        if (!reading_find(&asked, size))
            reading_add_variable(&asked, size, range->least, range->most);
    }
    if (!self->failure)
        sampler_check(self,
                      (s->other ? readings_deduce : readings_guess)(self->context, &asked, &found));
    if (!self->failure && found.count == 0 && (s->other || sample_shows_range(self, s)))
        sample_warn(self, s);
    for (size_t i = 0; i < found.count && !self->failure; i++)
        reading_warm(self, &found.items[i], s, first, end);
    list_free(&found);
    sizes_free(&sizes);
}

/* The best evidence goes first, and may explain the samples that would need more guesses. */
static void family_vary(sampler *self, sample *first, sample *end)
{
    for (sample *s = first; s < end && !self->failure; s++)
        if (s->other)
            sample_vary(self, s, first, end);
    for (sample *s = first; s < end && !self->failure; s++)
        if (!s->is_paired && sample_shows_range(self, s))
            sample_vary(self, s, first, end);
    for (sample *s = first; s < end && !self->failure; s++)
        if (!s->is_paired && !s->is_explained && self->range_count > 0 &&
            !sample_shows_range(self, s))
            sample_vary(self, s, first, end);
}

static sample *family_end(const sampler *self, sample *first)
{
    sample *end = first;
    while (end < self->samples.items + self->samples.count &&
           end->shown.family == first->shown.family)
        end++;
    return end;
}

static void samples_vary(sampler *self)
{
    sample *all = self->samples.items, *end = all + self->samples.count;
    qsort(all, self->samples.count, sizeof *all, sample_compare);
    for (sample *first = all; first < end; first = family_end(self, first))
        family_pair(first, family_end(self, first));
    for (sample *first = all; first < end; first = family_end(self, first))
        family_vary(self, first, family_end(self, first));
}

lz_status lz_bundle_add_other_sizes_at(lz_site site, lz_bundle *bundle, lz_context *context,
                                       size_t count, const lz_program *const *programs,
                                       const lz_sizes *sizes)
{
    call c;
    lz_sizes own = call_begin_warming(&c, site, "bundle_add_other_sizes", context, bundle,
                                      programs && count > 0 ? programs[0] : NULL, sizes);
    for (size_t i = 1; programs && i < count; i++)
        if (!programs[i])
            call_fail(&c, LZ_ERROR_ARGUMENT, "program %zu is NULL", i);
    lz_status status = call_finish_status(&c);
    if (status != LZ_OK || !programs)
        return status;
    sampler self = {{plan_sample}, site, context, .bundle = bundle, .flags = own.flags};
    for (size_t i = 0; i < own.range_count && !self.failure; i++)
        range_take(&self, &own.ranges[i]);
    if (self.range_count > 0 || runs_visit(&self, count, programs, false) > 1)
        runs_visit(&self, count, programs, true);
    if (!self.failure && self.samples.count > 0)
        samples_vary(&self);
    ranges_check(&self);
    for (size_t i = 0; i < self.samples.count; i++)
        template_free(&self.samples.items[i].shown);
    list_free(&self.samples);
    hash_set_free(&self.searched);
    return self.failure ? error_report(self.failure) : LZ_OK;
}
