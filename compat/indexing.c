/* Reading and replacing parts of an array, by ranges and by arrays of positions. */
#include "compat/creation.h"
#include "compat/subarrays.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* ---- One dimension, which stays empty under any index if it is ---- */

static bool seq_is_span(af_seq seq)
{
    return seq.begin == 1 && seq.end == 1 && seq.step == 0;
}

/* A range that runs against its step is empty, which is how bindings write an empty slice. */
static lz_subscript range_in(frame *f, af_seq seq, dim_t extent, dim_t *count)
{
    *count = extent;
    if (seq_is_span(seq) || extent == 0)
        return LZ_ALL;
    bool sane = fabs(seq.begin) < 0x1p62 && fabs(seq.end) < 0x1p62 && fabs(seq.step) < 0x1p62;
    if (!frame_require(f, sane && (fabs(seq.step) >= 1 || seq.begin == seq.end), AF_ERR_ARG,
                       "a range needs finite ends, and a step of at least 1 in size"))
        return LZ_ALL;
    dim_t begin = (dim_t)seq.begin, end = (dim_t)seq.end,
          step = seq.begin == seq.end ? 1 : (dim_t)seq.step;
    dim_t first = begin < 0 ? begin + extent : begin, last = end < 0 ? end + extent : end;
    if (step > 0 ? last < first : last > first) {
        *count = 0;
        return LZ_TO(0);
    }
    *count = (last - first) / step + 1;
    last = first + (*count - 1) * step;
    if (first < 0 || first >= extent || last < 0 || last >= extent)
        frame_fail(f, AF_ERR_SIZE, "the range from %lld to %lld is outside a dimension of %lld",
                   begin, end, extent);
    return LZ_SLICE(first, step > 0 ? last + 1 : last > 0 ? last - 1 : LZ_NONE, step);
}

/* The positions as a vector. Those out of range are reflected into it. */
static lz_array positions_in(frame *f, af_array handle, dim_t extent)
{
    array_record a = array_in_truths(f, handle);
    if (a.dtype == LZ_BOOL || dtype_is_complex(a.dtype))
        frame_fail(f, AF_ERR_TYPE, "positions cannot be %s%s", type_name(a.dtype),
                   a.dtype == LZ_BOOL ? "; af_where gives those of a mask" : "");
    if (extent == 0)
        return lz_ravel(array_empty(f, LZ_INT32));
    bool narrow = lz_dtype_size(a.dtype) <= 4 && extent <= INT32_MAX;
    bool negatives = dtype_is_inexact(a.dtype) || type_is_signed_integer(a.dtype);
    lz_dtype dtype = negatives ? (narrow ? LZ_INT32 : LZ_INT64) : (narrow ? LZ_UINT32 : LZ_UINT64);
    lz_array given = lz_astype(lz_ravel(a.value), dtype);
    lz_array distance = negatives ? lz_maximum(given, lz_bitwise_invert(given)) : given;
    lz_array inside = lz_fmod(distance, extent);
    return lz_where(lz_less(given, extent), inside, lz_sub(extent - 1, inside));
}

/* ---- All dimensions ---- */

typedef struct selection {
    lz_array source;                      /* flattened, if there is only one index */
    lz_subscript subscripts[AF_MAX_DIMS]; /* by axis */
    dimensions dims;                      /* of what they select */
    int array_count;
} selection;

static selection selection_in(frame *f, lz_array x, dim_t count, const af_index_t *indices)
{
    selection s = {.source = x, .dims = dimensions_of(x)};
    /* Clients give as many indices as the rank, which is 0 for an empty array. */
    if (count < (lz_size(x) == 0 ? 0 : 1) || count > AF_MAX_DIMS)
        frame_fail(f, AF_ERR_ARG, "it takes 1 to 4 indices, not %lld", count);
    if (count > 0)
        check_pointer(f, indices, "the indices");
    if (count == 1) {
        s.dims = (dimensions){{dimensions_elements(s.dims), 1, 1, 1}};
        s.source = lz_reshape(x, dimensions_shape(s.dims));
    }
    for (int dim = 0; dim < AF_MAX_DIMS; dim++) {
        lz_subscript *subscript = &s.subscripts[axis_of(dim)];
        if (dim >= count || f->code || !indices) {
            *subscript = LZ_ALL;
        } else if (flag_in(&indices[dim].isSeq)) {
            *subscript = range_in(f, indices[dim].idx.seq, s.dims.n[dim], &s.dims.n[dim]);
        } else {
            *subscript = LZ_SUBSCRIPT(positions_in(f, indices[dim].idx.arr, s.dims.n[dim]));
            s.dims.n[dim] = dimensions_of(subscript->array).n[0];
            s.array_count++;
        }
    }
    return s;
}

static af_err part_read(const char *name, af_array *out, af_array in, dim_t count,
                        const af_index_t *indices)
{
    frame f;
    frame_begin_deferred(&f, name);
    lz_array x = array_in(&f, in);
    selection s = selection_in(&f, x, count, indices);
    view_step step = {VIEW_RANGES, .reshaped = dimensions_of(s.source)};
    for (int axis = 0; axis < AF_MAX_DIMS; axis++)
        step.ranges[axis] =
            s.subscripts[axis].kind == LZ_SUBSCRIPT_ARRAY ? LZ_ALL : s.subscripts[axis];
    if (s.array_count == 0)
        return frame_return_view(&f, out, in, x, &step);
    lz_array part = lz_index_all(s.source, AF_MAX_DIMS, step.ranges);
    for (int axis = 0; axis < AF_MAX_DIMS; axis++)
        if (s.subscripts[axis].kind == LZ_SUBSCRIPT_ARRAY)
            part = lz_take(part, s.subscripts[axis].array, axis);
    return frame_return(&f, out, part);
}

/* Index arrays broadcast together, so for an outer product each needs an axis of its own. */
static void selection_cross(frame *f, selection *s)
{
    lz_shape whole = lz_extents(s->source);
    for (int axis = 0; axis < AF_MAX_DIMS; axis++) {
        lz_subscript *subscript = &s->subscripts[axis];
        lz_array positions =
            subscript->kind == LZ_SUBSCRIPT_ARRAY
                ? subscript->array
                : lz_index(lz_arange(f->cx, LZ_INT64, whole.extents[axis]), *subscript);
        lz_shape line = {AF_MAX_DIMS, {1, 1, 1, 1}};
        line.extents[axis] = lz_size(positions);
        *subscript = LZ_SUBSCRIPT(lz_reshape(positions, line));
    }
}

static bool dimensions_are_a_line(dimensions dims)
{
    dim_t count = dimensions_elements(dims);
    return count == dims.n[0] || count == dims.n[1] || count == dims.n[2] || count == dims.n[3];
}

/* New values must broadcast to their place, except that a line takes any of the same number, and
 * that an empty array goes anywhere. */
static lz_array values_in(frame *f, af_array handle, selection *s)
{
    lz_dtype dtype = type_known(f, s->source);
    array_record a = array_in_record(f, handle);
    if (dtype == LZ_BOOL && a.wide_b8)
        s->source = lz_astype(s->source, type_widen(f, dtype));
    else if (dtype == LZ_BOOL && !dtype_is_complex(a.dtype))
        a.value = lz_astype(a.value, dtype);
    if (dtype_is_complex(a.dtype) && !dtype_is_complex(dtype))
        frame_fail(f, AF_ERR_TYPE, "%s values do not go into an array of %s", type_name(a.dtype),
                   type_name(dtype));
    if (dimensions_elements(a.dims) == 0)
        return a.value;
    if (dimensions_elements(a.dims) == dimensions_elements(s->dims) &&
        dimensions_are_a_line(s->dims))
        return lz_reshape(a.value, dimensions_shape(s->dims));
    for (int dim = 0; dim < AF_MAX_DIMS && dimensions_elements(s->dims) > 0; dim++)
        if (a.dims.n[dim] != 1 && a.dims.n[dim] != s->dims.n[dim])
            frame_fail(f, AF_ERR_SIZE, "values of %s do not fit a place of %s",
                       dimensions_spell(a.dims).text, dimensions_spell(s->dims).text);
    return a.value;
}

static af_err part_write(const char *name, af_array *out, af_array lhs, dim_t count,
                         const af_index_t *indices, af_array rhs)
{
    frame f;
    frame_begin_deferred(&f, name);
    lz_array x = array_in(&f, lhs);
    selection s = selection_in(&f, x, count, indices);
    lz_array values = values_in(&f, rhs, &s);
    if (!check_pointer(&f, out, "the result"))
        return frame_finish(&f);
    if (s.array_count > 1)
        selection_cross(&f, &s);
    if (dimensions_elements(s.dims) > 0 && lz_size(values) > 0)
        x = lz_reshape(lz_assign_all(s.source, values, AF_MAX_DIMS, s.subscripts), lz_extents(x));
    if (*out != lhs)
        return frame_return(&f, out, x);
    array_replace(&f, lhs, x);
    return frame_finish(&f);
}

typedef struct index_list {
    af_index_t items[AF_MAX_DIMS];
} index_list;

static index_list indices_of(unsigned count, const af_seq *ranges)
{
    index_list list = {0};
    for (unsigned dim = 0; dim < AF_MAX_DIMS; dim++)
        list.items[dim] =
            (af_index_t){.idx.seq = ranges && dim < count ? ranges[dim] : af_span, .isSeq = true};
    return list;
}

af_err af_index(af_array *out, af_array in, unsigned ndims, const af_seq *index)
{
    index_list list = indices_of(ndims, index);
    return part_read(__func__, out, in, ndims, index ? list.items : NULL);
}

af_err af_index_gen(af_array *out, af_array in, dim_t ndims, const af_index_t *indices)
{
    return part_read(__func__, out, in, ndims, indices);
}

af_err af_assign_seq(af_array *out, af_array lhs, unsigned ndims, const af_seq *indices,
                     af_array rhs)
{
    index_list list = indices_of(ndims, indices);
    return part_write(__func__, out, lhs, ndims, indices ? list.items : NULL, rhs);
}

af_err af_assign_gen(af_array *out, af_array lhs, dim_t ndims, const af_index_t *indices,
                     af_array rhs)
{
    return part_write(__func__, out, lhs, ndims, indices, rhs);
}

af_err af_lookup(af_array *out, af_array in, af_array indices, unsigned dim)
{
    if (dim >= AF_MAX_DIMS)
        return error_set(AF_ERR_ARG, "%s: the dimension is %u, not 0, 1, 2 or 3", __func__, dim);
    index_list list = indices_of(0, NULL);
    list.items[dim] = (af_index_t){.idx.arr = indices};
    return part_read(__func__, out, in, AF_MAX_DIMS, list.items);
}

/* ---- Lists of indices ---- */

af_seq af_make_seq(double begin, double end, double step)
{
    return (af_seq){begin, end, step};
}

af_err af_create_indexers(af_index_t **indexers)
{
    af_err code = answer_give(indexers, calloc(AF_MAX_DIMS, sizeof(af_index_t)));
    if (code || !*indexers)
        return code ? code : error_set(AF_ERR_NO_MEM, "%s: out of memory", __func__);
    index_list spans = indices_of(0, NULL);
    memcpy(*indexers, spans.items, sizeof spans.items);
    return AF_SUCCESS;
}

static af_err indexer_set(const char *name, af_index_t *list, dim_t dim, af_index_t index)
{
    if (!list || dim < 0 || dim >= AF_MAX_DIMS)
        return error_set(AF_ERR_ARG, "%s: it needs indexers, and a dimension from 0 to 3", name);
    list[dim] = index;
    return AF_SUCCESS;
}

af_err af_set_array_indexer(af_index_t *indexer, af_array idx, dim_t dim)
{
    array_record unused;
    af_err code = record_read(__func__, idx, &unused);
    return code ? code : indexer_set(__func__, indexer, dim, (af_index_t){.idx.arr = idx});
}

af_err af_set_seq_indexer(af_index_t *indexer, const af_seq *idx, dim_t dim, abi_bool is_batch)
{
    if (!idx)
        return error_set(AF_ERR_ARG, "%s: the pointer to the range is NULL", __func__);
    return indexer_set(__func__, indexer, dim,
                       (af_index_t){{.seq = *idx}, true, flag_in(&is_batch)});
}

af_err af_set_seq_param_indexer(af_index_t *indexer, double begin, double end, double step,
                                dim_t dim, abi_bool is_batch)
{
    return indexer_set(__func__, indexer, dim,
                       (af_index_t){{.seq = {begin, end, step}}, true, flag_in(&is_batch)});
}

af_err af_release_indexers(af_index_t *indexers)
{
    free(indexers);
    return AF_SUCCESS;
}
