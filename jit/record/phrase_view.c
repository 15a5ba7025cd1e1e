/* Phrases for views, reshapes and updates. Each of NumPy's spellings is tried by making the map
 * that it would make. Where there is a choice, the spelling names no extent, so that it still holds
 * when a reader changes the inputs' sizes. */
#include "jit/lang/recording.h"
#include "jit/ops/axes.h"
#include "jit/ops/view.h"
#include "jit/record/phrase.h"

#include <inttypes.h>
#include <string.h>

/* The one source axis that an axis of the view moves, or -1. */
static int axis_moved(const index_map *map, int axis)
{
    unsigned moves = map->moves[axis];
    return __builtin_popcount(moves) == 1 ? __builtin_ctz(moves) : -1;
}

static bool map_has_boundary(const index_map *map)
{
    static const uint8_t none[LZ_MAX_RANK];
    return memcmp(map->boundary, none, sizeof none) != 0;
}

/* ---- Slices ---- */

static bool map_is_slices(const index_map *map, const lz_shape *shape)
{
    for (int axis = 0, last = -1; axis < shape->rank; axis++) {
        int moved = axis_moved(map, axis);
        if (moved <= last || map->step[axis] == 0 ||
            (shape->extents[axis] == 1 && map->step[axis] != 1))
            return false;
        last = moved;
    }
    return !map_has_boundary(map);
}

/* Counted from the nearer end. */
static void say_position(narrator *s, int64_t position, int64_t extent)
{
    say(s, "%" PRId64, position > extent / 2 ? position - extent : position);
}

static void say_slice(narrator *s, int64_t start, int64_t count, int64_t step, int64_t extent)
{
    int64_t next = start + count * step;
    if (start != (step > 0 ? 0 : extent - 1))
        say_position(s, start, extent);
    say(s, ":");
    if (next >= 0 && next < extent)
        say_position(s, next - step + (step > 0 ? 1 : -1), extent);
    if (step != 1)
        say(s, ":%" PRId64, step);
}

static void say_slices(narrator *s, const index_map *map, const lz_shape *shape,
                       const lz_shape *source)
{
    say(s, "[");
    size_t needed = s->words.length;
    for (int target = 0, axis = 0; target < source->rank; target++) {
        int64_t extent = source->extents[target];
        bool sliced = axis < shape->rank && axis_moved(map, axis) == target;
        text_put(&s->words, target > 0 ? ", " : "");
        if (sliced)
            say_slice(s, map->offset[target], shape->extents[axis], map->step[axis], extent);
        else
            say_position(s, map->offset[target], extent);
        if (target == 0 || !sliced || shape->extents[axis] != extent || map->step[axis] != 1)
            needed = s->words.length;
        axis += sliced;
    }
    s->words.length = needed;
    say(s, "]");
}

/* ---- Other views ---- */

static bool say_transpose(narrator *s, const node *n)
{
    const lz_shape *source = &n->operands[0]->shape;
    int64_t order[LZ_MAX_RANK];
    view wanted = {0};
    unsigned used = 0;
    bool reversed = true;
    for (int axis = 0; axis < n->shape.rank; axis++) {
        int moved = axis_moved(&n->as.detail->map, axis);
        if (moved < 0 || mask_has_axis(used, moved))
            return false;
        used |= 1U << moved;
        order[axis] = moved;
        reversed &= moved == source->rank - 1 - axis;
        view_append_whole(&wanted, source, moved);
    }
    if (n->shape.rank != source->rank || !view_matches(&wanted, n))
        return false;
    say_tight(s, n->operands[0], TIGHT_ATOM);
    if (reversed)
        say(s, ".T");
    else
        say_integers(s, ".transpose", source->rank, order);
    return true;
}

static bool say_expansion(narrator *s, const node *n)
{
    const lz_shape *source = &n->operands[0]->shape;
    int64_t added[LZ_MAX_RANK];
    view wanted = {0};
    int count = 0;
    for (int axis = 0; axis < n->shape.rank; axis++) {
        if (n->as.detail->map.moves[axis] == 0 || axis - count == source->rank) {
            added[count++] = axis;
            view_append(&wanted, 1, 0, 0);
        } else {
            view_append_whole(&wanted, source, axis - count);
        }
    }
    if (n->shape.rank - count != source->rank || !view_matches(&wanted, n))
        return false;
    say_value(s, "expand_dims(", n->operands[0]);
    say_integers(s, ", ", count, added);
    say(s, ")");
    return true;
}

static bool say_broadcast(narrator *s, const node *n)
{
    const lz_shape *source = &n->operands[0]->shape;
    lz_shape common = n->shape;
    if (!shape_broadcast(&common, source) || !shape_equal(&common, &n->shape))
        return false;
    view wanted = view_broadcast(source, &n->shape);
    if (!view_matches(&wanted, n))
        return false;
    say_value(s, "broadcast_to(", n->operands[0]);
    say_integers(s, ", ", n->shape.rank, n->shape.extents);
    say(s, ")");
    return true;
}

static bool say_roll(narrator *s, const node *n)
{
    int64_t shifts[LZ_MAX_RANK], axes[LZ_MAX_RANK];
    view wanted = view_whole(&n->operands[0]->shape);
    int count = 0;
    for (int axis = 0; axis < wanted.shape.rank; axis++) {
        int64_t offset = n->as.detail->map.offset[axis], extent = wanted.shape.extents[axis];
        if (offset == 0 || offset > extent / 2 || offset + extent <= extent / 2)
            continue;
        wanted.map.offset[axis] = offset;
        wanted.map.boundary[axis] = BOUNDARY_WRAP;
        shifts[count] = -offset;
        axes[count++] = axis;
    }
    if (!view_matches(&wanted, n))
        return false;
    say_value(s, "roll(", n->operands[0]);
    if (count == 1) {
        say(s, ", %" PRId64 ", axis=%" PRId64, shifts[0], axes[0]);
    } else {
        say_integers(s, ", ", count, shifts);
        say_integers(s, ", axis=", count, axes);
    }
    say(s, ")");
    return true;
}

static bool say_pad(narrator *s, const node *n)
{
    const index_map *map = &n->as.detail->map;
    int64_t widths[LZ_MAX_RANK][2] = {{0}};
    view wanted = view_whole(&n->operands[0]->shape);
    uint8_t mode = BOUNDARY_NONE;
    for (int axis = 0; axis < wanted.shape.rank; axis++) {
        if (axis >= n->shape.rank)
            return false;
        int64_t more = n->shape.extents[axis] - wanted.shape.extents[axis];
        widths[axis][0] = -map->offset[axis];
        widths[axis][1] = more - widths[axis][0];
        if (widths[axis][0] < 0 || widths[axis][1] < 0)
            return false;
        mode = mode == BOUNDARY_NONE ? map->boundary[axis] : mode;
    }
    for (int axis = 0; axis < wanted.shape.rank; axis++)
        view_extend(&wanted, axis, widths[axis][0], n->shape.extents[axis], (boundary)mode);
    if (mode == BOUNDARY_NONE || !view_matches(&wanted, n))
        return false;
    say_value(s, "pad(", n->operands[0]);
    for (int axis = 0; axis < wanted.shape.rank; axis++)
        say_integers(s, axis > 0 ? ", " : ", [", 2, widths[axis]);
    say(s, "], mode=\"%s\")", boundary_names[mode]);
    return true;
}

/* The arguments that lz.view and lz.update share. */
static void say_map(narrator *s, const index_map *map, int rank, int source_rank)
{
    say_integers(s, ", start=", source_rank, map->offset);
    say(s, ", axes=[");
    for (int axis = 0; axis < rank; axis++) {
        int64_t moved[LZ_MAX_RANK];
        int count = 0;
        for (int target = 0; target < source_rank; target++)
            if (mask_has_axis(map->moves[axis], target))
                moved[count++] = target;
        text_put(&s->words, axis > 0 ? ", " : "");
        if (count == 1)
            say(s, "%" PRId64, moved[0]);
        else
            say_integers(s, "", count, moved);
    }
    say_integers(s, "], steps=", rank, map->step);
    if (!map_has_boundary(map))
        return;
    for (int target = 0; target < source_rank; target++)
        say(s, "%s\"%s\"", target > 0 ? ", " : ", edges=[", boundary_names[map->boundary[target]]);
    say(s, "]");
}

void say_view(narrator *s, const node *n)
{
    const node *source = n->operands[0];
    const index_map *map = &n->as.detail->map;
    if (map_is_slices(map, &n->shape)) {
        say_tight(s, source, TIGHT_ATOM);
        say_slices(s, map, &n->shape, &source->shape);
    } else if (!say_transpose(s, n) && !say_expansion(s, n) && !say_broadcast(s, n) &&
               !say_roll(s, n) && !say_pad(s, n)) {
        say_value(s, "lz.view(", source);
        say_integers(s, ", ", n->shape.rank, n->shape.extents);
        say_map(s, map, n->shape.rank, source->shape.rank);
        say(s, ")");
    }
}

/* ---- Reshapes ---- */

/* A bit for each axis of extent 1 that, put among the source's, gives the shape; else 0. */
static unsigned axes_inserted(const lz_shape *source, const lz_shape *shape)
{
    unsigned inserted = 0;
    int next = 0;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (next < source->rank && shape->extents[axis] == source->extents[next])
            next++;
        else if (shape->extents[axis] == 1)
            inserted |= 1U << axis;
        else
            return 0;
    }
    return next == source->rank ? inserted : 0;
}

void say_reshape(narrator *s, const node *n)
{
    unsigned inserted = axes_inserted(&n->operands[0]->shape, &n->shape);
    say_tight(s, n->operands[0], TIGHT_ATOM);
    if (inserted) {
        for (int axis = 0; inserted >> axis; axis++)
            say(s, "%s%s", axis > 0 ? ", " : "[", mask_has_axis(inserted, axis) ? "None" : ":");
        say(s, "]");
    } else if (n->shape.rank == 1) {
        say(s, ".ravel()");
    } else if (n->shape.rank == 0) {
        say(s, ".reshape(())");
    } else {
        say_integers(s, ".reshape", n->shape.rank, n->shape.extents);
    }
}

/* ---- Updates ---- */

void say_update(narrator *s, const node *n)
{
    const node *base = n->operands[0], *part = n->operands[1];
    const index_map *map = &n->as.detail->map;
    if (!map_is_slices(map, &part->shape) || (n->in_place && !s->is_brief)) {
        say_call(s, "lz.update", 2, (const node *[]){base, part});
        say_map(s, map, part->shape.rank, base->shape.rank);
        say(s, "%s)", n->in_place ? ", in_place=True" : "");
    } else if (s->is_brief) {
        say_tight(s, base, TIGHT_ATOM);
        say(s, ".at");
        say_slices(s, map, &part->shape, &base->shape);
        say_value(s, ".set(", part);
        say(s, ")");
    } else {
        s->current.is_statement = true;
        say_value(s, "", base);
        say_value(s, "\n", n);
        say_slices(s, map, &part->shape, &base->shape);
        say_value(s, " = ", part);
    }
}
