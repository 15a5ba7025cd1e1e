/* A stencil whose interior is computed while the halos travel. */
#include "mpi/halo.h"

#include <inttypes.h>

typedef struct stencil {
    halo around;
    lz_mpi_stencil_function *function;
    void *data;
} stencil;

/* `offset` is the place in the block of the first row of the result. */
static lz_array stencil_apply(collective *c, const stencil *s, lz_array rows, int64_t offset)
{
    if (!collective_check_array(c, rows))
        return rows;
    int64_t given = lz_extent(rows, 0), wanted = given - 2 * s->around.width;
    lz_array result = s->function(rows, s->around.split->first + offset, s->data);
    if (collective_check_array(c, result) &&
        (lz_rank(result) == 0 || lz_extent(result, 0) != wanted))
        collective_refuse(c, LZ_ERROR_SHAPE,
                          "from %" PRId64 " rows the function must give %" PRId64
                          ", and it gave shape %s",
                          given, wanted, shape_spell(lz_extents(result)).text);
    return result;
}

/* The whole result, but with zeros for the rows that need a halo. */
static lz_array interior_start(collective *c, const stencil *s)
{
    int64_t width = s->around.width;
    lz_array inner = stencil_apply(c, s, s->around.block, width);
    if (!collective_is_sound(c))
        return inner;
    lz_widths widths = {2 * lz_rank(inner), {width, width}};
    lz_array body = width > 0 ? lz_pad(inner, widths) : inner;
    collective_evaluate(c, 1, &body);
    return body;
}

/* Giving up the base's handle lets the rows be written in place. */
static lz_array edge_write(collective *c, const stencil *s, lz_array base, lz_array rows,
                           int64_t offset)
{
    lz_array edge = stencil_apply(c, s, rows, offset);
    if (!collective_is_sound(c))
        return base;
    lz_array written = lz_assign(base, edge, LZ_SLICE(offset, offset + s->around.width));
    lz_drop(base);
    return written;
}

static lz_array edges_write(collective *c, const stencil *s, lz_array body, lz_array before,
                            lz_array after)
{
    const halo *h = &s->around;
    lz_array top = lz_concatenate(0, before, lz_index(h->block, LZ_TO(2 * h->width)));
    lz_array bottom = lz_concatenate(0, lz_index(h->block, LZ_FROM(-2 * h->width)), after);
    return edge_write(c, s, edge_write(c, s, body, top, 0), bottom, h->split->count - h->width);
}

/* Only the type and the shape of a row are wanted. A function that refuses to give no rows, as one
 * with a sliding window does, is asked for one. */
static lz_array empty_result(collective *c, const stencil *s)
{
    const halo *h = &s->around;
    lz_dtype dtype = lz_dtype_of(h->block);
    lz_shape shape = shape_with_rows(lz_extents(h->block), 2 * h->width);
    lz_array model = s->function(lz_zeros(c->context, dtype, shape), h->split->first, s->data);
    shape.extents[0]++;
    if (lz_rank(model) < 1)
        model = stencil_apply(c, s, lz_zeros(c->context, dtype, shape), 0);
    if (!collective_is_sound(c) || !collective_check_array(c, model))
        return model;
    return lz_zeros(c->context, lz_dtype_of(model), shape_with_rows(lz_extents(model), 0));
}

lz_array lz_mpi_stencil_at(lz_site site, const lz_mpi_split *split, lz_array block,
                           lz_mpi_stencil_function *function, void *data, int64_t width,
                           lz_pad_mode mode, lz_operand value)
{
    collective c[1];
    stencil s = {{.split = split, .block = block, .width = width, .mode = mode, .value = value},
                 function,
                 data};
    lz_array result = {0}, before, after;
    if (collective_begin_giving(c, site, "mpi_stencil", split) && !function)
        collective_refuse(c, LZ_ERROR_ARGUMENT, "the function is NULL");
    bool started = function && collective_is_sound(c) && halo_start(c, &s.around);
    bool has_interior = started && split->count > 2 * width;
    if (has_interior)
        result = interior_start(c, &s);
    else if (started && split->count == 0)
        result = empty_result(c, &s);
    if (!halo_finish(c, &s.around, &before, &after) || !started)
        return collective_finish(c, result);
    if (has_interior && width > 0)
        result = edges_write(c, &s, result, before, after);
    else if (!has_interior && split->count > 0)
        result = stencil_apply(c, &s, lz_concatenate(0, before, block, after), 0);
    collective_evaluate(c, 1, &result);
    if (c->novel)
        collective_agree(c);
    else
        collective_confirm(c);
    return collective_finish(c, result);
}
