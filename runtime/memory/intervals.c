#include "runtime/memory/intervals.h"

#include "jit/base/numbers.h"

#include <stdbool.h>
#include <stddef.h>

static uint64_t interval_priority(const interval *s)
{
    return hash_step(hash_step(0, (uintptr_t)s), s->start);
}

static bool interval_precedes(const interval *a, const interval *b)
{
    if (a->space != b->space)
        return a->space < b->space;
    return a->start != b->start ? a->start < b->start : (uintptr_t)a < (uintptr_t)b;
}

static bool interval_ends_after(const interval *s, uintptr_t space, uint64_t place)
{
    return s->space != space ? s->space > space : s->end > place;
}

static interval *interval_update(interval *s)
{
    const interval *children[] = {s->left, s->right};
    s->farthest = s;
    for (int i = 0; i < 2; i++)
        if (children[i] &&
            interval_ends_after(children[i]->farthest, s->farthest->space, s->farthest->end))
            s->farthest = children[i]->farthest;
    return s;
}

static void intervals_split(interval *root, const interval *at, interval **before, interval **after)
{
    if (!root) {
        *before = *after = NULL;
    } else if (interval_precedes(root, at)) {
        intervals_split(root->right, at, &root->right, after);
        *before = interval_update(root);
    } else {
        intervals_split(root->left, at, before, &root->left);
        *after = interval_update(root);
    }
}

static interval *intervals_merge(interval *before, interval *after)
{
    if (!before || !after)
        return before ? before : after;
    if (interval_priority(before) > interval_priority(after)) {
        before->right = intervals_merge(before->right, after);
        return interval_update(before);
    }
    after->left = intervals_merge(before, after->left);
    return interval_update(after);
}

interval *intervals_add(interval *root, interval *added)
{
    interval *before = NULL, *after = NULL;
    intervals_split(root, added, &before, &after);
    added->left = added->right = NULL;
    return intervals_merge(intervals_merge(before, interval_update(added)), after);
}

interval *intervals_remove(interval *root, const interval *removed)
{
    if (root == removed)
        return intervals_merge(root->left, root->right);
    interval **side = interval_precedes(removed, root) ? &root->left : &root->right;
    *side = intervals_remove(*side, removed);
    return interval_update(root);
}

interval *intervals_find(interval *root, interval range)
{
    if (range.start == range.end)
        return NULL;
    interval *s = root;
    while (s && (s->space != range.space || s->start >= range.end || s->end <= range.start))
        s = s->left && interval_ends_after(s->left->farthest, range.space, range.start) ? s->left
                                                                                        : s->right;
    return s;
}
