/* Puts the advice in order, and merges the pieces that say the same. */
#include "cli/profile/records.h"

#include <stdlib.h>
#include <string.h>

/* A piece of advice, with its place in the order of drawing, which settles ties. */
typedef struct ranked {
    json_t *advice;
    size_t drawn;
} ranked;

static int subjects_compare(const ranked *a, const ranked *b)
{
    int order = strcmp(member_string(a->advice, "kind"), member_string(b->advice, "kind"));
    return order != 0 ? order
                      : strcmp(member_string(a->advice, "site"), member_string(b->advice, "site"));
}

static int numbers_compare(double a, double b)
{
    return (a > b) - (a < b);
}

static int lanes_compare(const ranked *a, const ranked *b)
{
    int order = subjects_compare(a, b);
    return order != 0 ? order
                      : numbers_compare(member_number(a->advice, "lane"),
                                        member_number(b->advice, "lane"));
}

static int by_gain(const void *left, const void *right)
{
    const ranked *a = left, *b = right;
    int order =
        numbers_compare(member_number(b->advice, "gain_ms"), member_number(a->advice, "gain_ms"));
    return order != 0 ? order : numbers_compare((double)a->drawn, (double)b->drawn);
}

static int by_lane(const void *left, const void *right)
{
    int order = lanes_compare(left, right);
    return order != 0 ? order : by_gain(left, right);
}

/* Leaves one piece of each kind for each site. The gains of a lane's kernels add up; lanes run side
 * by side, so the one that gains most stands for all. Returns how many are left. */
static size_t duplicates_merge(ranked *list, size_t count)
{
    size_t kept = 0;
    qsort(list, count, sizeof *list, by_lane);
    for (size_t first = 0, end = 0; first < count; first = end) {
        double sum = 0;
        for (; end < count && lanes_compare(&list[first], &list[end]) == 0; end++)
            sum += member_number(list[end].advice, "gain_ms");
        json_real_set(json_object_get(list[first].advice, "gain_ms"), sum);
        if (kept == 0 || subjects_compare(&list[kept - 1], &list[first]) != 0)
            list[kept++] = list[first];
        else if (by_gain(&list[first], &list[kept - 1]) < 0)
            list[kept - 1] = list[first];
    }
    return kept;
}

void advice_rank(records *all)
{
    size_t count = json_array_size(all->advice);
    json_t *drawn = json_copy(all->advice);
    ranked *list =
        drawn && json_array_size(drawn) == count ? calloc(count + 1, sizeof *list) : NULL;
    all->failed |= !list;
    if (list) {
        for (size_t i = 0; i < count; i++)
            list[i] = (ranked){json_array_get(drawn, i), i};
        count = duplicates_merge(list, count);
        qsort(list, count, sizeof *list, by_gain);
        json_array_clear(all->advice);
        for (size_t i = 0; i < count; i++)
            all->failed |= json_array_append(all->advice, list[i].advice) != 0;
    }
    free(list);
    json_decref(drawn);
}
