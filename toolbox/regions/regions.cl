/* Union and find over images of parents. A parent is a position in its own image, or -1 for the
 * background.
 *
 * Parents only ever fall, and only by atomic operations, so a stale one is still an ancestor: no work-item
 * waits for another, and every loop ends. */

#if LZ_GPU_FORM

/* Runs a statement for each `item` of the work-item's that is not background. */
#define EACH_ITEM(all, count) \
    for (uint item = get_global_id(0); item < count && all[item] >= 0; item = count)

#else

typedef struct __attribute__((packed)) {
    int16 lanes;
} some_parents;

/* A bit for each of 16 items that is not background, the first being the highest. */
uint foreground_of(global const int *all, uint first, uint count)
{
    uint found = 0;
    if (first + 16 > count) {
        for (uint lane = 0; first + lane < count; lane++)
            found |= (uint)(all[first + lane] >= 0) << (31 - lane);
        return found;
    }
    const int16 parents = ((global const some_parents *)(all + first))->lanes;
    const int16 bits = (parents >= 0) & ((int16)1 << (int16)(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0));
    const int8 by8 = bits.lo | bits.hi;
    const int4 by4 = by8.lo | by8.hi;
    return (uint)(by4.x | by4.y | by4.z | by4.w) << 16;
}

#define EACH_ITEM(all, count)                                                                    \
    for (uint first = get_global_id(0) * CPU_SPAN, last = min(first + CPU_SPAN, count);          \
         first < last; first += 16)                                                              \
        for (uint left = foreground_of(all, first, count), item = first + clz(left); left != 0;  \
             left &= ~(0x80000000U >> (item - first)), item = first + clz(left))

#endif

/* Hangs each pixel on the way from its grandparent, which halves the path for the next search. */
int root_find(volatile global int *parents, int pixel)
{
    for (int parent = parents[pixel]; parent != pixel;) {
        const int grandparent = parents[parent];
        if (grandparent != parent)
            atomic_min(parents + pixel, grandparent);
        pixel = parent;
        parent = grandparent;
    }
    return pixel;
}

void pixels_join(volatile global int *parents, int a, int b)
{
    for (;;) {
        a = root_find(parents, a);
        b = root_find(parents, b);
        if (a == b)
            return;
        const int earlier = min(a, b), later = max(a, b);
        const int was = atomic_cmpxchg(parents + later, later, earlier);
        if (was == later)
            return;
        a = earlier;
        b = was;
    }
}

/* Two runs are joined once, where they first touch. */
static inline void runs_join(volatile global int *parents, int pixel, int columns, int connectivity)
{
    const int column = pixel % columns, above = pixel - columns;
    if (above < 0)
        return;
    const bool left = column > 0 && parents[pixel - 1] >= 0;
    const bool above_left = column > 0 && parents[above - 1] >= 0;
    if (parents[above] >= 0) {
        if (!left || !above_left)
            pixels_join(parents, pixel, above);
    } else if (connectivity == 8) {
        if (above_left && !left)
            pixels_join(parents, pixel, above - 1);
        if (column + 1 < columns && parents[above + 1] >= 0 && parents[pixel + 1] < 0)
            pixels_join(parents, pixel, above + 1);
    }
}

/* Hangs a pixel from its root, and gives that. */
static inline int pixel_flatten(volatile global int *parents, int pixel)
{
    const int parent = parents[pixel], root = root_find(parents, parent);
    if (root != parent)
        atomic_min(parents + pixel, root);
    return root;
}

kernel void regions_join(global int *all, uint count, uint pixels, int columns, int connectivity)
{
    EACH_ITEM(all, count)
        runs_join(all + (item - item % pixels), item % pixels, columns, connectivity);
}

kernel void regions_flatten(global int *all, uint count, uint pixels)
{
    EACH_ITEM(all, count)
        pixel_flatten(all + (item - item % pixels), item % pixels);
}

/* Also marks the root of each seed, by a bit for each item. */
kernel void regions_mark(global int *all, global uint *marks, uint count, uint pixels,
                         global const uchar *seeds)
{
    EACH_ITEM(all, count) {
        const uint origin = item - item % pixels;
        const uint root = origin + pixel_flatten(all + origin, item % pixels), bit = 1U << root % 32;
        volatile global uint *word = marks + root / 32;
        if (seeds[item] && !(*word & bit))
            atomic_or(word, bit);
    }
}

kernel void regions_reach(global uchar *reached, uint count, uint pixels, global const int *all,
                          global const uint *marks)
{
    EACH_ITEM(all, count) {
        const uint root = item - item % pixels + all[item];
        reached[item] = marks[root / 32] >> root % 32 & 1;
    }
}
