/* Ranges of memory that may overlap, in an interval tree: a treap ordered by their starts. */
#ifndef RUNTIME_MEMORY_INTERVALS_H
#define RUNTIME_MEMORY_INTERVALS_H

#include <stdint.h>

typedef struct interval {
    uintptr_t space; /* 0 for the host's addresses, or a cl_mem; spaces never overlap */
    uint64_t start, end;
    struct interval *left, *right;
    const struct interval *farthest; /* the one that ends last in this subtree */
} interval;

static inline interval interval_of_host(const void *data, uint64_t bytes)
{
    return (interval){.start = (uintptr_t)data, .end = (uintptr_t)data + bytes};
}

/* These return the new root. NULL is the empty tree. */
interval *intervals_add(interval *root, interval *added);
interval *intervals_remove(interval *root, const interval *removed);

/* Any one that shares a byte with the range, or NULL. */
interval *intervals_find(interval *root, interval range);

#endif
