/* Union and find over images of parents, with a work-item for each pixel. A parent is a position in
 * its own image, or -1 for the background.
 *
 * Parents only ever fall, and only by atomic operations, so a stale one is still an ancestor: no work-item
 * waits for another, and every loop ends. */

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
kernel void regions_join(global int *all, uint count, int rows, int columns, int connectivity)
{
    const uint item = get_global_id(0);
    if (item >= count)
        return;
    const int pixel = item % (rows * columns), column = pixel % columns, above = pixel - columns;
    volatile global int *parents = all + (item - pixel);
    if (above < 0 || parents[pixel] < 0)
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

kernel void regions_flatten(global int *all, uint count, int rows, int columns, int connectivity)
{
    const uint item = get_global_id(0);
    if (item >= count)
        return;
    const int pixel = item % (rows * columns);
    volatile global int *parents = all + (item - pixel);
    const int parent = parents[pixel];
    const int root = parent < 0 ? parent : root_find(parents, parent);
    if (root != parent)
        atomic_min(parents + pixel, root);
}
