/* IR_VIEW and IR_UPDATE, which read and write through an index map.
 *
 * To print one, each of NumPy's spellings is tried by making the map that it would make. Where
 * there is a choice, the spelling names no extent, so that it still holds when a reader changes the
 * inputs' sizes. */
#include "jit/ir/rules.h"

#include <inttypes.h>
#include <string.h>

ir_problem view_infer(ir_instruction *in)
{
    IR_REQUIRE_OPERANDS(in, 1);
    IR_REQUIRE(map_is_in_range(in->as.map, &in->shape, &in->operands[0]->shape), INDEX,
               "the view reaches outside its source");
    in->dtype = in->operands[0]->dtype;
    return IR_SOUND;
}

/* The map is that of the region, as a view of the base with the shape of the new value. */
ir_problem update_infer(ir_instruction *in)
{
    IR_REQUIRE_OPERANDS(in, 2);
    const ir_instruction *base = in->operands[0], *part = in->operands[1];
    IR_REQUIRE(part->dtype == base->dtype, TYPE, "the value must have the base's type");
    IR_REQUIRE(map_is_in_range(in->as.map, &part->shape, &base->shape), INDEX,
               "the region reaches outside the base");
    unsigned moved = 0;
    for (int axis = 0; axis < part->shape.rank; axis++) {
        unsigned moves = in->as.map->moves[axis];
        bool stands = in->as.map->step[axis] == 0 && part->shape.extents[axis] > 1;
        IR_REQUIRE(!stands && __builtin_popcount(moves) <= 1 && !(moves & moved), ARGUMENT,
                   "each axis of the value must move along its own axis of the base");
        moved |= moves;
    }
    in->dtype = base->dtype;
    in->shape = base->shape;
    return IR_SOUND;
}

bool view_matches(const view *v, const ir_instruction *in)
{
    return in->kind == IR_VIEW && shape_equal(&v->shape, &in->shape) &&
           memcmp(&v->map, in->as.map, sizeof v->map) == 0;
}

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

/* Counted from the nearer end; but in a template from the start, with the other end as a hint. */
static void print_position(printer *p, int64_t position, int64_t extent)
{
    bool is_far = position > extent / 2;
    if (p->marks_sizes)
        print_size(p, "", (size_mark){position, is_far ? extent : 0});
    else
        print(p, "%" PRId64, is_far ? position - extent : position);
}

/* A template has a length instead, so that a slice can move without growing. */
static void print_stop(printer *p, int64_t start, int64_t stop, int64_t extent)
{
    if (!p->marks_sizes) {
        print_position(p, stop, extent);
        return;
    }
    if (start != 0) {
        print_position(p, start, extent);
        print(p, stop > start ? " + " : " - ");
    }
    bool spans = start <= extent / 2 && stop > extent / 2;
    print_size(p, "", (size_mark){llabs(stop - start), spans ? extent : 0});
}

static void print_slice(printer *p, int64_t start, int64_t count, int64_t step, int64_t extent)
{
    int64_t next = start + count * step;
    if (start != (step > 0 ? 0 : extent - 1))
        print_position(p, start, extent);
    print(p, ":");
    if (next >= 0 && next < extent)
        print_stop(p, start, next - step + (step > 0 ? 1 : -1), extent);
    if (step != 1)
        print(p, ":%" PRId64, step);
}

static void print_slices(printer *p, const index_map *map, const lz_shape *shape,
                         const lz_shape *source)
{
    print(p, "[");
    size_t needed = p->words.length;
    for (int target = 0, axis = 0; target < source->rank; target++) {
        int64_t extent = source->extents[target];
        bool sliced = axis < shape->rank && axis_moved(map, axis) == target;
        text_put(&p->words, target > 0 ? ", " : "");
        if (sliced)
            print_slice(p, map->offset[target], shape->extents[axis], map->step[axis], extent);
        else
            print_position(p, map->offset[target], extent);
        if (target == 0 || !sliced || shape->extents[axis] != extent || map->step[axis] != 1)
            needed = p->words.length;
        axis += sliced;
    }
    p->words.length = needed;
    print(p, "]");
}

/* ---- Other views ---- */

static bool print_transpose(printer *p, const ir_instruction *in)
{
    const lz_shape *source = &in->operands[0]->shape;
    int64_t order[LZ_MAX_RANK];
    view wanted = {0};
    unsigned used = 0;
    bool reversed = true;
    for (int axis = 0; axis < in->shape.rank; axis++) {
        int moved = axis_moved(in->as.map, axis);
        if (moved < 0 || mask_has_axis(used, moved))
            return false;
        used |= 1U << moved;
        order[axis] = moved;
        reversed &= moved == source->rank - 1 - axis;
        view_append_whole(&wanted, source, moved);
    }
    if (in->shape.rank != source->rank || !view_matches(&wanted, in))
        return false;
    print_tight(p, in->operands[0], TIGHT_ATOM);
    if (reversed)
        print(p, ".T");
    else
        print_integers(p, ".transpose", source->rank, order);
    return true;
}

static bool print_expansion(printer *p, const ir_instruction *in)
{
    const lz_shape *source = &in->operands[0]->shape;
    int64_t added[LZ_MAX_RANK];
    view wanted = {0};
    int count = 0;
    for (int axis = 0; axis < in->shape.rank; axis++) {
        if (in->as.map->moves[axis] == 0 || axis - count == source->rank) {
            added[count++] = axis;
            view_append(&wanted, 1, 0, 0);
        } else {
            view_append_whole(&wanted, source, axis - count);
        }
    }
    if (in->shape.rank - count != source->rank || !view_matches(&wanted, in))
        return false;
    print_value(p, "expand_dims(", in->operands[0]);
    print_integers(p, ", ", count, added);
    print(p, ")");
    return true;
}

static bool print_broadcast(printer *p, const ir_instruction *in)
{
    const lz_shape *source = &in->operands[0]->shape;
    lz_shape common = in->shape;
    if (!shape_broadcast(&common, source) || !shape_equal(&common, &in->shape))
        return false;
    view wanted = view_broadcast(source, &in->shape);
    if (!view_matches(&wanted, in))
        return false;
    print_value(p, "broadcast_to(", in->operands[0]);
    print_sizes(p, ", ", in->shape.rank, in->shape.extents);
    print(p, ")");
    return true;
}

static bool print_roll(printer *p, const ir_instruction *in)
{
    int64_t shifts[LZ_MAX_RANK], axes[LZ_MAX_RANK];
    view wanted = view_whole(&in->operands[0]->shape);
    int count = 0;
    for (int axis = 0; axis < wanted.shape.rank; axis++) {
        int64_t offset = in->as.map->offset[axis], extent = wanted.shape.extents[axis];
        if (offset == 0 || offset > extent / 2 || offset + extent <= extent / 2)
            continue;
        wanted.map.offset[axis] = offset;
        wanted.map.boundary[axis] = BOUNDARY_WRAP;
        shifts[count] = -offset;
        axes[count++] = axis;
    }
    if (!view_matches(&wanted, in))
        return false;
    print_value(p, "roll(", in->operands[0]);
    if (count == 1) {
        print_size(p, ", ", (size_mark){shifts[0], 0});
        print(p, ", axis=%" PRId64, axes[0]);
    } else {
        print_sizes(p, ", ", count, shifts);
        print_integers(p, ", axis=", count, axes);
    }
    print(p, ")");
    return true;
}

static bool print_pad(printer *p, const ir_instruction *in)
{
    const index_map *map = in->as.map;
    int64_t widths[LZ_MAX_RANK][2] = {{0}};
    view wanted = view_whole(&in->operands[0]->shape);
    uint8_t mode = BOUNDARY_NONE;
    for (int axis = 0; axis < wanted.shape.rank; axis++) {
        if (axis >= in->shape.rank)
            return false;
        int64_t more = in->shape.extents[axis] - wanted.shape.extents[axis];
        widths[axis][0] = -map->offset[axis];
        widths[axis][1] = more - widths[axis][0];
        if (widths[axis][0] < 0 || widths[axis][1] < 0)
            return false;
        mode = mode == BOUNDARY_NONE ? map->boundary[axis] : mode;
    }
    for (int axis = 0; axis < wanted.shape.rank; axis++)
        view_extend(&wanted, axis, widths[axis][0], in->shape.extents[axis], (boundary)mode);
    if (mode == BOUNDARY_NONE || !view_matches(&wanted, in))
        return false;
    print_value(p, "pad(", in->operands[0]);
    for (int axis = 0; axis < wanted.shape.rank; axis++)
        print_sizes(p, axis > 0 ? ", " : ", [", 2, widths[axis]);
    print(p, "], mode=\"%s\")", boundary_names[mode]);
    return true;
}

/* The arguments that lz.view and lz.update share. */
static void print_map(printer *p, const index_map *map, int rank, int source_rank)
{
    print_sizes(p, ", start=", source_rank, map->offset);
    print(p, ", axes=[");
    for (int axis = 0; axis < rank; axis++) {
        print_axes(p, axis > 0 ? ", " : "", map->moves[axis]);
    }
    print_sizes(p, "], steps=", rank, map->step);
    if (!map_has_boundary(map))
        return;
    for (int target = 0; target < source_rank; target++)
        print(p, "%s\"%s\"", target > 0 ? ", " : ", edges=[",
              boundary_names[map->boundary[target]]);
    print(p, "]");
}

void view_print(printer *p, const ir_instruction *in)
{
    const ir_instruction *source = in->operands[0];
    const index_map *map = in->as.map;
    if (map_is_slices(map, &in->shape)) {
        print_tight(p, source, TIGHT_ATOM);
        print_slices(p, map, &in->shape, &source->shape);
    } else if (!print_transpose(p, in) && !print_expansion(p, in) && !print_broadcast(p, in) &&
               !print_roll(p, in) && !print_pad(p, in)) {
        print_value(p, "lz.view(", source);
        print_sizes(p, ", ", in->shape.rank, in->shape.extents);
        print_map(p, map, in->shape.rank, source->shape.rank);
        print(p, ")");
    }
}

void update_print(printer *p, const ir_instruction *in)
{
    const ir_instruction *base = in->operands[0], *part = in->operands[1];
    const index_map *map = in->as.map;
    if (!map_is_slices(map, &part->shape) || (in->in_place && !p->is_brief)) {
        print_call(p, "lz.update", 2, (const ir_instruction *[]){base, part});
        print_map(p, map, part->shape.rank, base->shape.rank);
        print(p, "%s)", in->in_place ? ", in_place=True" : "");
    } else if (p->is_brief) {
        print_tight(p, base, TIGHT_ATOM);
        print(p, ".at");
        print_slices(p, map, &part->shape, &base->shape);
        print_value(p, ".set(", part);
        print(p, ")");
    } else {
        p->current.is_statement = true;
        print_value(p, "", base);
        print_value(p, "\n", in);
        print_slices(p, map, &part->shape, &base->shape);
        print_value(p, " = ", part);
    }
}
