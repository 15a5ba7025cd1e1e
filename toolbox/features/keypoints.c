#include "toolbox/features/keypoints.h"

bool detector_begin(task *t, lz_site site, const char *name, lz_array x, int64_t limit)
{
    if (!task_begin(t, site, name, x) || !real_check(t, x))
        return false;
    if (lz_rank(x) != 2)
        return task_refuse(t, LZ_ERROR_SHAPE,
                           "it takes one gray image, [rows, columns], not %s; see convert_color",
                           shape_spell(lz_extents(x)).text);
    return limit >= 0 || task_refuse(t, LZ_ERROR_ARGUMENT, "the limit must not be negative");
}

lz_array keypoints_of(task *t, const lz_operand fields[KEYPOINT_FIELDS])
{
    if (!task_accepts(t, fields[0].as.array))
        return t->failure;
    lz_array columns[KEYPOINT_FIELDS];
    for (int k = 0; k < KEYPOINT_FIELDS; k++)
        columns[k] = lz_full(t->context, LZ_FLOAT32, lz_extents(fields[0].as.array), fields[k]);
    return lz_stack_all(1, KEYPOINT_FIELDS, columns);
}

lz_array keypoints_field(task *t, lz_array keypoints, lz_keypoint_field field)
{
    return lz_index(keypoints, LZ_ALL, (int)field);
}

lz_array offsets_within(task *t, int reach, int behind)
{
    return lz_sub(axis_positions(t, LZ_FLOAT32, 2 * reach + 1, behind), reach);
}

lz_array distances_squared_within(task *t, int reach)
{
    return lz_add(lz_square(offsets_within(t, reach, 1)), lz_square(offsets_within(t, reach, 0)));
}

lz_array peaks_of(task *t, lz_array scores, bool ties)
{
    neighborhood around = neighborhood_of(t, scores, 1, LZ_PAD_EDGE);
    lz_array earlier = neighbor(t, &around, 0, -1), later = neighbor(t, &around, 0, 1);
    for (int across = -1; across <= 1; across++) {
        earlier = lz_maximum(earlier, neighbor(t, &around, -1, across));
        later = lz_maximum(later, neighbor(t, &around, 1, across));
    }
    return lz_logical_and(lz_greater(scores, earlier),
                          ties ? lz_greater_equal(scores, later) : lz_greater(scores, later));
}

/* The places of the highest scores, in order. */
static lz_array ranking_of(task *t, lz_array scores, int64_t limit)
{
    lz_array order = lz_argsort(scores, 0, LZ_DESCENDING);
    return limit > 0 ? lz_index(order, LZ_TO(limit)) : order;
}

lz_array corners_collect(task *t, lz_array chosen, lz_array scores, int64_t limit)
{
    if (!task_check(t, lz_eval(chosen, scores)))
        return t->failure;
    int64_t columns = lz_extent(chosen, 1);
    lz_array places = lz_flatnonzero(chosen), found = lz_take(scores, places);
    lz_array order = ranking_of(t, found, limit);
    places = lz_take(places, order);
    return keypoints_of(t, (lz_operand[]){LZ_OPERAND(lz_floor_divide(places, columns)),
                                          LZ_OPERAND(lz_remainder(places, columns)),
                                          LZ_OPERAND(lz_take(found, order)), LZ_OPERAND(0),
                                          LZ_OPERAND(1)});
}

void harvest_begin(task *t, harvest *h, bool described, lz_dtype dtype, int64_t width)
{
    h->described = described;
    h->count = 1;
    h->keypoints[0] = lz_zeros(t->context, LZ_FLOAT32, LZ_SHAPE(0, KEYPOINT_FIELDS));
    h->descriptors[0] = lz_zeros(t->context, dtype, LZ_SHAPE(0, width));
}

bool harvest_add(task *t, harvest *h, lz_array keypoints, lz_array descriptors,
                 const double step[2], const double shift[2])
{
    const float map[2][KEYPOINT_FIELDS] = {
        {(float)step[0], (float)step[1], 1, 1, (float)((step[0] + step[1]) / 2)},
        {(float)shift[0], (float)shift[1]}};
    lz_array both =
        lz_from_host(t->context, LZ_FLOAT32, LZ_SHAPE(2, KEYPOINT_FIELDS), (const void *)map);
    lz_array found[] = {lz_add(lz_mul(keypoints, lz_index(both, 0)), lz_index(both, 1)),
                        descriptors};
    h->keypoints[h->count] = found[0];
    h->descriptors[h->count++] = found[1];
    return task_accepts(t, found[0]) && task_check(t, lz_eval_all(1 + h->described, found));
}

lz_array harvest_finish(task *t, const harvest *h, bool sound, int64_t limit, lz_array *descriptors)
{
    if (!sound) {
        if (descriptors)
            *descriptors = task_hand_over(t, t->failure);
        return task_finish(t, t->failure);
    }
    lz_array all = lz_concatenate_all(0, h->count, h->keypoints);
    lz_array order = ranking_of(t, keypoints_field(t, all, LZ_KEYPOINT_SCORE), limit);
    if (descriptors)
        *descriptors =
            task_hand_over(t, lz_take(lz_concatenate_all(0, h->count, h->descriptors), order, 0));
    return task_finish(t, lz_take(all, order, 0));
}

lz_array cofactors_of(task *t, lz_array matrices)
{
    lz_array turned[2][2];
    for (int down = 0; down < 2; down++)
        for (int across = 0; across < 2; across++)
            turned[down][across] = lz_roll(matrices, LZ_SHAPE(2 - down, 2 - across), axes_last(2));
    return lz_sub(lz_mul(turned[0][0], turned[1][1]), lz_mul(turned[0][1], turned[1][0]));
}

lz_array rows_dot(task *t, lz_array matrices, lz_array vectors)
{
    return lz_sum(lz_mul(matrices, lz_expand_dims(vectors, -2)), -1);
}
