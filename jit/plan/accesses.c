/* How each load and store meets memory: its layout, and whether it passes the caches by. */
#include "jit/plan/scheduler.h"

enum {
    EVICTED_BYTES = 32 << 20,
    CACHED_ELEMENTS = 1 << 18, /* fewer stay in a GPU's last cache whatever passes through */
    STREAM_ELEMENTS = 1 << 18
};

/* ---- Layouts ---- */

bool address_is_aligned(const cluster *d, const value *address, axis_set axes, int width)
{
    bool aligned = sum_stride(d, address, axes) == 1 && address->number % width == 0;
    for (uint32_t i = 0; i < address->term_count; i++) {
        const term *t = &cluster_terms(d, address)[i];
        aligned &= (cluster_value(d, t->value)->axes & axes) != 0 || t->coefficient % width == 0;
    }
    return aligned;
}

static bool access_is_aligned(const scheduler *s, const value *v)
{
    int space = cluster_space_of(s->d, v->axes);
    while (space > 0 && !chosen(s, CHOICE_VECTORISE, space))
        space = s->d->spaces[space].parent;
    return !value_is_staged(s, v) && spread_chosen(s, space) == 1 &&
           address_is_aligned(s->d, access_address(s->d, v), s->out->vector_axes,
                              amount_chosen(s, CHOICE_VECTORISE, space));
}

static bool load_is_packed(const scheduler *s, const value *v)
{
    const cluster *d = s->d;
    const value *address = access_address(d, v);
    int space = cluster_space_of(d, v->axes), pack = PACK_BYTES / (int)lz_dtype_size(v->dtype);
    const choice *unroll = chosen(s, CHOICE_UNROLL, space);
    axis_set lanes = s->out->vector_axes;
    return v->kind == INSTRUCTION_LOAD && unroll && unroll->style == UNROLL_FULLY &&
           (!(address->axes & lanes) || sum_stride(d, address, lanes) != 0) &&
           !dtype_is_complex(v->dtype) && pack <= 4 && s->out->spaces[space].steps % pack == 0 &&
           address_is_aligned(d, address, axis_list_set(&d->spaces[space].list), pack);
}

/* ---- Streams ---- */

static bool array_is_written(const cluster *d, int64_t index)
{
    for (size_t i = 0; i < d->stores.count; i++)
        if (cluster_value(d, d->stores.items[i])->number == index)
            return true;
    return false;
}

/* Whether it is a large input's one pass, beside a gather from an array that the cache
 * could keep. */
static bool load_evicts(const scheduler *s, const value *v)
{
    const cluster *d = s->d;
    const value *address = access_address(d, v);
    int64_t count = cluster_count(d, address->axes), size = (int64_t)lz_dtype_size(v->dtype);
    if (size < 4 || count < EVICTED_BYTES / size || array_is_written(d, v->number) ||
        count < cluster_count(d, cluster_path(d, cluster_space_of(d, v->axes))) ||
        value_is_staged(s, v) || address->scattered ||
        sum_stride(d, address, s->out->vector_axes) != 1)
        return false;
    for (size_t place = 0; place < d->order.count; place++) {
        const value *other = ordered_value(d, place);
        if (other->kind == INSTRUCTION_LOAD && access_address(d, other)->scattered &&
            access_address(d, other)->axes & s->out->vector_axes &&
            s->p->entries.items[other->number].size >= CACHED_ELEMENTS)
            return true;
    }
    return false;
}

static bool access_could_stream(const scheduler *s, const value *v)
{
    const cluster *d = s->d;
    if (s->limits->gpu_form)
        return s->limits->inline_ptx && load_evicts(s, v);
    if (cluster_count(d, access_address(d, v)->axes) < STREAM_ELEMENTS)
        return false;
    bool is_partial = d->partial && cluster_space_of(d, v->axes) == 0;
    return v->kind == INSTRUCTION_LOAD ||
           (access_is_aligned(s, v) && !dtype_is_short_float(v->dtype) && !is_partial);
}

bool accesses_could_stream(const scheduler *s)
{
    for (size_t place = 0; place < s->d->order.count; place++) {
        const value *v = ordered_value(s->d, place);
        if (value_is_access(v) && access_could_stream(s, v))
            return true;
    }
    return false;
}

static bool arrays_outgrow_cache(const scheduler *s)
{
    double bytes = 0;
    for (size_t place = 0; place < s->d->order.count; place++) {
        const value *v = ordered_value(s->d, place);
        if (value_is_access(v) && v->versions != VERSION_INTERIOR)
            bytes += access_bytes(s->d, v);
    }
    return bytes > (double)greatest(least(s->limits->cache_bytes, 32 << 20), 8 << 20);
}

void stream_choose(scheduler *s)
{
    if ((s->limits->gpu_form || arrays_outgrow_cache(s)) && accesses_could_stream(s) &&
        !scheduler_waives(s, WAIVE_STREAMING))
        choose(s, CHOICE_STREAM, 0, 0);
}

/* ---- The whole ---- */

void accesses_classify(scheduler *s)
{
    bool streams = chosen(s, CHOICE_STREAM, 0);
    for (size_t place = 0; place < s->d->order.count; place++) {
        value *v = ordered_value(s->d, place);
        if (!value_is_access(v))
            continue;
        v->streamed = streams && access_could_stream(s, v);
        /* A CPU is as fast unaligned, so there it is no part of the key. */
        if (s->limits->gpu_form && v->layout == LAYOUT_ANY)
            v->layout = load_is_packed(s, v)                                 ? LAYOUT_PACKED
                        : access_is_aligned(s, v) && !alignment_is_waived(s) ? LAYOUT_ALIGNED
                                                                             : LAYOUT_ANY;
    }
}
