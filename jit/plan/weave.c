/* Stores that fill alternate elements of one array, as the columns of a stack on the last axis do.
 * Each alone would be scattered, but between them they cover whole vectors. */
#include "jit/plan/scheduler.h"
#include "jit/plan/writes.h"

/* How far one store's elements lie after another's, or -1 if that is not fixed or they are not of
 * one array and version. */
static int64_t store_distance(const cluster *d, const value *first, const value *other)
{
    if (other->kind != INSTRUCTION_STORE || other->number != first->number ||
        other->versions != first->versions)
        return -1;
    const value *a = access_address(d, first), *b = access_address(d, other);
    bool parallel = a->term_count == b->term_count;
    for (uint32_t i = 0; parallel && i < a->term_count; i++)
        parallel = cluster_terms(d, a)[i].value == cluster_terms(d, b)[i].value &&
                   cluster_terms(d, a)[i].coefficient == cluster_terms(d, b)[i].coefficient;
    return parallel ? b->number - a->number : -1;
}

/* A GPU stores a vector at once only at a multiple of the width. */
static bool weave_is_aligned(const scheduler *s, const value *address)
{
    bool aligned = address->number % s->out->width == 0;
    for (uint32_t i = 0; i < address->term_count; i++) {
        const term *t = &cluster_terms(s->d, address)[i];
        aligned &= cluster_value(s->d, t->value)->axes & s->out->vector_axes ||
                   t->coefficient % s->out->width == 0;
    }
    return aligned;
}

static void weave_try(scheduler *s, const value *first)
{
    const cluster *d = s->d;
    int64_t count = sum_stride(d, access_address(d, first), s->out->vector_axes), found = 0;
    if (count < 2 || count > MOST_FUSED_UPDATES || dtype_is_short_float(first->dtype) ||
        (s->limits->gpu_form && !weave_is_aligned(s, access_address(d, first))))
        return;
    value *strands[MOST_FUSED_UPDATES] = {0};
    for (size_t place = 0; place < d->order.count; place++) {
        int64_t distance = store_distance(d, first, ordered_value(d, place));
        if (distance >= 0 && distance < count && !strands[distance]) {
            strands[distance] = ordered_value(d, place);
            found++;
        }
    }
    for (int i = 0; found == count && i < count; i++) {
        strands[i]->layout = LAYOUT_WOVEN;
        strands[i]->strand = (uint8_t)i;
        strands[i]->strands = (uint8_t)count;
    }
}

void stores_weave(scheduler *s)
{
    if (s->d->join == 0 || walks_rows(s) || chosen(s, CHOICE_TRANSPOSE, 0))
        return;
    int64_t woven = -1; /* an array has one weave, so that a store's array tells which it is in */
    for (size_t place = 0; place < s->d->order.count; place++) {
        const value *v = ordered_value(s->d, place);
        if (v->kind != INSTRUCTION_STORE || v->versions == VERSION_GENERAL || v->number == woven ||
            cluster_space_of(s->d, v->axes) > 0)
            continue;
        weave_try(s, v);
        woven = v->layout == LAYOUT_WOVEN ? v->number : woven;
    }
}
