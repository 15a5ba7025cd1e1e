/* The cluster of a frame's terms. Its three outer axes are arguments that the frame passes, so it
 * has no loops, and stores nothing else. */
#include "jit/ir/fixed.h"
#include "jit/plan/planner.h"
#include "jit/plan/position.h"
#include "jit/plan/scheduler.h"

bool lower_frame(planner *p, uint32_t cluster_id, uint32_t index)
{
    const entry *e = &p->entries.items[index];
    if (e->kind != IR_KERNEL || !frame_exists(&e->instruction->as.kernel->frame))
        return false;
    cluster *d = p->clusters.items[cluster_id];
    d->frame = &e->instruction->as.kernel->frame;
    d->argument_bytes += POINTER_BYTES * (FIXED_MAX_INPUTS + FIXED_MAX_NUMBERS);
    if (d->frame->width == 0)
        return false;
    const lz_shape *shape = &p->entries.items[e->operands[0]].shape;
    const int order[] = {0, 3 - d->frame->lane_axis, d->frame->lane_axis};
    location place = {{0}};
    for (int i = 0; i < 3; i++) {
        int axis = cluster_add_axis(d, 0, shape->extents[order[i]]);
        place.at[order[i]] = shape->extents[order[i]] > 1 ? position_of_axis(d, axis) : 0;
    }
    cluster_store(d, index, e->dtype, location_address(d, shape, &place),
                  lower_demand(p, cluster_id, e->operands[0], &place));
    return true;
}

void frame_schedule(scheduler *s)
{
    const kernel_frame *frame = s->d->frame;
    s->out->width = (int)greatest(frame->width, 1);
    s->out->local_size = 1;
    s->out->wide = frame->wide;
    if (frame->width > 1) {
        choose(s, CHOICE_VECTORISE, 0, frame->width);
        chosen(s, CHOICE_VECTORISE, 0)->amounts[1] = frame->spread;
        s->out->vector_axes = last_axis_set(s->d, 0);
    }
    stream_choose(s);
    for (int i = 0; i < SPACE_MAX_AXES; i++)
        s->out->spaces[0].counts[i] = 1;
}
