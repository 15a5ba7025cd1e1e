/* Template matching and nearest neighbours. */
#include "compat/toolbox/images.h"

_Static_assert((int)AF_SAD == (int)LZ_MATCH_SAD && (int)AF_SHD == (int)LZ_MATCH_SHD,
               "the two enums are in one order");

/* Images are usually floats here, whose whole parts then have their bits compared. */
static lz_array operand_for(lz_array x, af_match_type type)
{
    if (type != AF_SHD)
        return floats_of(x);
    return dtype_is_inexact(lz_dtype_of(x)) ? lz_astype(x, LZ_INT32) : x;
}

af_err af_match_template(af_array *out, af_array search_img, af_array template_img,
                         af_match_type m_type)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = array_in(&f, search_img), pattern = array_in(&f, template_img);
    dimensions size = dimensions_of(pattern);
    if (!check_real(&f, x) || !check_real(&f, pattern) ||
        !frame_require(&f, dimensions_elements(size) > 0, AF_ERR_SIZE, "the template is empty"))
        return frame_finish(&f);
    lz_array padded =
        lz_pad(operand_for(x, m_type), LZ_WIDTHS(0, 0, 0, 0, 0, size.n[1] - 1, 0, size.n[0] - 1));
    lz_array scores =
        lz_match_template(padded, array_with_rank(&f, operand_for(pattern, m_type), 2),
                          (lz_match)m_type, axes_of_first(2));
    return frame_return(&f, out, lz_astype(scores, lz_dtype_of(floats_of(x))));
}

static lz_array points_in(frame *f, af_array handle, dim_t dist_dim)
{
    lz_array points = array_with_rank(f, array_in(f, handle), 2);
    return check_real(f, points) && dist_dim == 1 ? lz_transpose(points) : points;
}

/* The toolbox gives float16 scores for float16, and compares small integers in float32, which is
 * exact only up to 2^24. It compares 32-bit integers in float64, which many GPUs are slow at. */
static bool distances_need_widening(lz_dtype dtype, int64_t length, af_match_type type)
{
    size_t bits = 8 * lz_dtype_size(dtype) * (type == AF_SSD ? 2 : 1);
    return dtype_is_inexact(dtype) || bits > 24 || length > (int64_t)1 << (24 - bits);
}

static af_err neighbours_find(const char *name, af_array *idx, af_array *dist, af_array query,
                              af_array train, dim_t dist_dim, unsigned n_dist, af_match_type type)
{
    frame f;
    frame_begin(&f, name);
    lz_array queries = points_in(&f, query, dist_dim), points = points_in(&f, train, dist_dim);
    if (!frame_require(&f, dist_dim == 0 || dist_dim == 1, AF_ERR_ARG, "dist_dim must be 0 or 1") ||
        !check_same_type(&f, queries, points))
        return frame_finish(&f);
    lz_dtype given = lz_dtype_of(queries), dtype = type_floating(given);
    if (type == AF_SHD) {
        dtype = LZ_UINT32;
        queries = operand_for(queries, type);
        points = operand_for(points, type);
    } else if (type == AF_SAD || type == AF_SSD) {
        dtype = type_summed(given);
        if (distances_need_widening(given, lz_extent(points, -1), type)) {
            queries = lz_astype(queries, dtype);
            points = lz_astype(points, dtype);
        }
    }
    lz_array scores, rows = lz_nearest_neighbors(queries, points, n_dist, (lz_match)type, &scores);
    array_out(&f, idx, lz_astype(rows, LZ_UINT32));
    return frame_return(&f, dist, lz_astype(scores, dtype));
}

af_err af_nearest_neighbour(af_array *idx, af_array *dist, af_array query, af_array train,
                            dim_t dist_dim, unsigned n_dist, af_match_type dist_type)
{
    return neighbours_find(__func__, idx, dist, query, train, dist_dim, n_dist, dist_type);
}

af_err af_hamming_matcher(af_array *idx, af_array *dist, af_array query, af_array train,
                          dim_t dist_dim, unsigned n_dist)
{
    return neighbours_find(__func__, idx, dist, query, train, dist_dim, n_dist, AF_SHD);
}
