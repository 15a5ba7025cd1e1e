#include "jit/plan/writes.h"

#include "jit/base/numbers.h"

#include <string.h>

enum {
    BORDER_RATIO = 8,           /* a border lies within this part of its axis */
    LAUNCH_BYTES = 1 << 20,     /* a copy that is worth making to save a launch */
    GPU_LAUNCH_BYTES = 4 << 20, /* the same on a GPU */
    LONE_BYTES = 256 << 10      /* and for a run that writes to one place only */
};

place_range region_span(const ir_instruction *update, int target)
{
    return map_span(update->as.map, &update->operands[1]->shape, target);
}

static bool update_is_on_border(const ir_instruction *in)
{
    for (int target = 0; target < in->shape.rank; target++) {
        int64_t extent = in->shape.extents[target], depth = extent / BORDER_RATIO;
        place_range region = region_span(in, target);
        if (region.high < depth || region.low >= extent - depth)
            return true;
    }
    return false;
}

static bool update_shares_base(const ir_instruction *in, const uint32_t *consumers)
{
    return consumers[in->operands[0]->position] > 1;
}

static bool update_sweeps(const ir_instruction *in, const uint32_t *consumers)
{
    return update_shares_base(in, consumers) &&
           shape_size(&in->operands[1]->shape) > shape_size(&in->shape) / 2;
}

static void run_review(const ir_function *f, const uint32_t *consumers, const device_limits *limits,
                       write_facts *facts, uint32_t first)
{
    int64_t count = 0, inner = 0, launches = 0;
    const ir_instruction *in = ir_at(f, first);
    bool lone = true;
    uint32_t at = first;
    for (; at != 0 && (at == first || !update_sweeps(ir_at(f, at), consumers));
         at = facts[at].next) {
        count++;
        lone &= memcmp(ir_at(f, at)->as.map, in->as.map, sizeof(index_map)) == 0;
        inner += !facts[at].border;
        /* In place, a value that reads the base is stored first. */
        launches += 1 + update_shares_base(ir_at(f, at), consumers);
    }
    int64_t size = shape_size(&in->shape);
    if (count > MOST_FUSED_UPDATES || (inner > FUSED_UPDATES && size > SMALL_RUN_ELEMENTS / count))
        return;
    int64_t saved = launches - 1 + (at != 0);
    int64_t most = lone ? least(saved, 1) * LONE_BYTES
                        : saved * (limits->gpu_form ? GPU_LAUNCH_BYTES : LAUNCH_BYTES);
    /* A sweep copies the array anyway, and its interior version does not see the borders. */
    facts[first].copies =
        (at != 0 && inner == 0) || size <= most / (int64_t)lz_dtype_size(in->dtype);
    for (at = first; count-- > 0; at = facts[at].next)
        facts[at].fuses = true;
}

static bool regions_overlap(const ir_instruction *a, const ir_instruction *b)
{
    for (int target = 0; target < a->shape.rank; target++) {
        place_range x = region_span(a, target), y = region_span(b, target);
        if (x.high < y.low || y.high < x.low)
            return false;
    }
    return true;
}

/* Notes the join that starts with this update, if there is one. */
static void join_review(const ir_function *f, write_facts *facts, uint32_t first)
{
    const ir_instruction *pieces[MOST_FUSED_UPDATES], *in = ir_at(f, first);
    int64_t size = shape_size(&in->shape), left = size;
    int count = 0;
    bool equal = true;
    for (uint32_t at = first; left > 0; at = facts[at].next) {
        if (at == 0 || count == MOST_FUSED_UPDATES || ir_at(f, at)->in_place)
            return;
        const ir_instruction *piece = ir_at(f, at);
        equal &= shape_equal(&piece->operands[1]->shape, &in->operands[1]->shape);
        left -= shape_size(&piece->operands[1]->shape);
        pieces[count++] = piece;
    }
    /* Each element computes all of unequal pieces. */
    bool few = count <= FUSED_UPDATES || size <= SMALL_RUN_ELEMENTS / count;
    if (count < 2 || (!equal && !(few && in->operands[0]->kind == IR_EMPTY)))
        return;
    for (int i = 0; i < count; i++)
        for (int k = 0; k < i; k++)
            if (regions_overlap(pieces[i], pieces[k]))
                return;
    for (int i = 0; i < count; i++) {
        facts[pieces[i]->position].joined = true;
        facts[pieces[i]->position].border &= !equal;
    }
    facts[pieces[count - 1]->position].ends_join = true;
    facts[pieces[count - 1]->position].pieces = (uint8_t)(equal ? count : 0);
}

/* Whether a run starts with the update. */
static bool update_leads(const ir_instruction *in, const uint32_t *consumers,
                         const write_facts *facts)
{
    const ir_instruction *base = in->operands[0];
    return base->kind != IR_UPDATE || facts[base->position].joined || update_sweeps(in, consumers);
}

write_facts *writes_review(const ir_function *f, const uint32_t *consumers,
                           const device_limits *limits)
{
    bool writes = ir_has(f, IR_UPDATE) || ir_has(f, IR_SPLICE);
    uint32_t count = writes ? (uint32_t)f->instructions.count : 0;
    write_facts *facts = calloc(count + 1U, sizeof *facts);
    for (uint32_t at = count; facts && at-- > 0;) {
        const ir_instruction *in = ir_at(f, at);
        if (in->kind != IR_UPDATE)
            continue;
        facts[at].border = update_is_on_border(in);
        facts[in->operands[0]->position].next = at;
    }
    for (uint32_t at = 0; facts && at < count; at++) {
        const ir_instruction *in = ir_at(f, at);
        if (in->kind == IR_UPDATE && !facts[at].joined)
            join_review(f, facts, at);
        if (in->kind == IR_UPDATE && !facts[at].joined && update_leads(in, consumers, facts))
            run_review(f, consumers, limits, facts, at);
    }
    return facts;
}
