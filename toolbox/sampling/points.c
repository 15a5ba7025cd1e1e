/* Points under an affine or a perspective map. */
#include "toolbox/task.h"

static lz_array points_transform(task *t, lz_array points, lz_array matrix)
{
    lz_array moved = lz_index(matrix, LZ_ALL, 2);
    for (int k = 0; k < 2; k++)
        moved =
            lz_add(moved, lz_mul(axis_narrow(t, points, -1, k, 1), lz_index(matrix, LZ_ALL, k)));
    if (lz_extent(matrix, 0) == 2)
        return moved;
    return lz_div(axis_narrow(t, moved, -1, 0, 2), axis_narrow(t, moved, -1, 2, 1));
}

lz_array lz_transform_points_at(lz_site site, lz_array points, lz_array matrix)
{
    task t[1];
    if (!task_begin(t, site, "transform_points", points) || !real_check(t, points) ||
        !task_accepts(t, matrix) || !real_check(t, matrix))
        return task_finish(t, t->failure);
    lz_shape shape = lz_extents(matrix);
    if (lz_rank(points) < 1 || lz_extent(points, -1) != 2 || shape.rank != 2 ||
        shape.extents[0] < 2 || shape.extents[0] > 3 || shape.extents[1] != 3)
        return task_finish(
            t, task_fail(t, LZ_ERROR_SHAPE,
                         "points must be [..., 2] and the matrix 2 or 3 by 3, not %s and %s",
                         shape_spell(lz_extents(points)).text, shape_spell(shape).text));
    return task_finish(t, points_transform(t, working_copy(t, points), working_copy(t, matrix)));
}
