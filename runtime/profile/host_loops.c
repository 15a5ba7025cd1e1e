/* Finds the loops on the host that could be loops of the graph.
 *
 * An evaluation is a round if it depends on the last one of the same plan and lines, and no array
 * has passed between the host and the device since. A few numbers may have been read: a graph loop
 * can test those itself. */
#include "runtime/profile/profiler.h"

enum {
    GENERATIONS = 64, /* the bits of a lineage, and so the most evaluations in a round */
    NUMBER_BYTES = 64 /* a larger read is of an array */
};

void probe_result(runtime *cx, node *settled)
{
    profiler *self = cx->profiler;
    if (settled->kind != NODE_BUFFER)
        return;
    uint32_t serial = origin_serial(&self->kept->origins, settled);
    self->loops.results[serial % TRACED_RESULTS] =
        (lineage){serial, self->evaluations, self->loops.ancestors};
}

bool read_note(profiler *self, uint64_t bytes)
{
    bool fed = self->loops.fed;
    self->loops.fed = false;
    if (bytes <= NUMBER_BYTES)
        return false;
    self->loops.exchanged = self->evaluations + 1;
    return fed;
}

static void inputs_trace(profiler *self, const capture *t, const ir_function *f)
{
    loop_watch *watch = &self->loops;
    watch->ancestors = 1;
    for (uint32_t position = 0; position < f->instructions.count; position++) {
        const ir_instruction *in = ir_at(f, position);
        if (in->kind != IR_ARRAY)
            continue;
        uint32_t serial = capture_node(t, in)->origin;
        const lineage *known = &watch->results[serial % TRACED_RESULTS];
        if (known->serial == serial) {
            uint64_t age = self->evaluations - known->evaluation;
            watch->ancestors |= age < GENERATIONS ? known->ancestors << age : 0;
        } else if (serial > watch->serials) {
            watch->exchanged = self->evaluations;
            watch->fed = true;
        }
    }
    watch->serials = self->kept->origins.serials;
}

void round_note(const call *c, const ir_function *f, profiled_plan *profiled, uint64_t began)
{
    runtime *cx = runtime_of(c->graph);
    profiler *self = cx->profiler;
    origin_table *origins = &self->kept->origins;
    inputs_trace(self, &cx->capture, f);
    uint64_t age = self->evaluations - profiled->latest, first_made = origins->first_made;
    profiled->loops = profiled->latest > 0 && self->loops.exchanged <= profiled->latest &&
                      age < GENERATIONS && (self->loops.ancestors >> age & 1);
    profiled->latest = self->evaluations;
    origins->first_made = 0;
    bool counted = false;
    for (size_t i = 0; profiled->loops && i < profiled->step_count; i++) {
        kernel_record *record = profiled->steps[i].kernel;
        if (!record)
            continue;
        lz_profile_kernel *k = &record->totals;
        if (k->loop_site[0] == '\0') {
            const origin *from = origin_at(origins, origin_number(origins, c->site, c->name));
            k->loop_site = from->site;
            k->loop_excerpt = archive_excerpt(self->kept, from);
        }
        k->loop_rounds += !counted;
        k->loop_host_ns +=
            !counted && first_made > 0 && first_made < began ? began - first_made : 0;
        counted = true;
    }
}
