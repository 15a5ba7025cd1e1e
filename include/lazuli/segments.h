/* Segmented reductions: one result for each run of elements along an axis, for ragged data.
 *
 *     lz_add_reduceat(x, starts)                   NumPy's add.reduceat
 *     lz_segment_sum(x, offsets)                   the same, where a segment may be empty
 *     lz_segment_max(x, offsets, 1)                along axis 1; the default is 0
 *     lz_segment_sum(x, offsets, 0, LZ_DTYPE(LZ_FLOAT64))
 *
 * Types, accuracy and NaN are as in the other reductions. Elementwise work and indexing that feed
 * one fuse into its kernel, and its time does not depend on how the lengths vary. Nothing waits for
 * the device: a wrong index or offset is an LZ_ERROR_INDEX when the result is read. */
#ifndef LAZULI_SEGMENTS_H
#define LAZULI_SEGMENTS_H

#include "reductions.h"

LZ_BEGIN_DECLARATIONS_

/* lz_add_reduceat(x, indices [, axis] [, LZ_DTYPE(t)]) and its kin: result i combines
 * x[indices[i]:indices[i + 1]], and the last runs to the end. Where the next index is no greater,
 * it is x[indices[i]]. Indices are 1-D, from 0 to the extent less 1. */
LZ_API lz_array lz_add_reduceat_at(lz_site site, lz_array x, lz_array indices, lz_reduction how);
LZ_API lz_array lz_multiply_reduceat_at(lz_site site, lz_array x, lz_array indices,
                                        lz_reduction how);
LZ_API lz_array lz_minimum_reduceat_at(lz_site site, lz_array x, lz_array indices,
                                       lz_reduction how);
LZ_API lz_array lz_maximum_reduceat_at(lz_site site, lz_array x, lz_array indices,
                                       lz_reduction how);
LZ_API lz_array lz_logical_or_reduceat_at(lz_site site, lz_array x, lz_array indices,
                                          lz_reduction how);
LZ_API lz_array lz_logical_and_reduceat_at(lz_site site, lz_array x, lz_array indices,
                                           lz_reduction how);
#define lz_add_reduceat(...) LZ_SEGMENTED_(lz_add_reduceat_at, __VA_ARGS__)
#define lz_multiply_reduceat(...) LZ_SEGMENTED_(lz_multiply_reduceat_at, __VA_ARGS__)
#define lz_minimum_reduceat(...) LZ_SEGMENTED_(lz_minimum_reduceat_at, __VA_ARGS__)
#define lz_maximum_reduceat(...) LZ_SEGMENTED_(lz_maximum_reduceat_at, __VA_ARGS__)
#define lz_logical_or_reduceat(...) LZ_SEGMENTED_(lz_logical_or_reduceat_at, __VA_ARGS__)
#define lz_logical_and_reduceat(...) LZ_SEGMENTED_(lz_logical_and_reduceat_at, __VA_ARGS__)

/* lz_segment_sum(x, offsets [, axis] [, LZ_DTYPE(t)]) and its kin: result i combines
 * x[offsets[i]:offsets[i + 1]], so there is one result fewer than offsets. Those are from 0 to the
 * extent, and must not fall. An empty segment gives 0, 1, the type's greatest value, its least,
 * false or true; for floats the extremes are infinite. */
LZ_API lz_array lz_segment_sum_at(lz_site site, lz_array x, lz_array offsets, lz_reduction how);
LZ_API lz_array lz_segment_prod_at(lz_site site, lz_array x, lz_array offsets, lz_reduction how);
LZ_API lz_array lz_segment_min_at(lz_site site, lz_array x, lz_array offsets, lz_reduction how);
LZ_API lz_array lz_segment_max_at(lz_site site, lz_array x, lz_array offsets, lz_reduction how);
LZ_API lz_array lz_segment_any_at(lz_site site, lz_array x, lz_array offsets, lz_reduction how);
LZ_API lz_array lz_segment_all_at(lz_site site, lz_array x, lz_array offsets, lz_reduction how);
#define lz_segment_sum(...) LZ_SEGMENTED_(lz_segment_sum_at, __VA_ARGS__)
#define lz_segment_prod(...) LZ_SEGMENTED_(lz_segment_prod_at, __VA_ARGS__)
#define lz_segment_min(...) LZ_SEGMENTED_(lz_segment_min_at, __VA_ARGS__)
#define lz_segment_max(...) LZ_SEGMENTED_(lz_segment_max_at, __VA_ARGS__)
#define lz_segment_any(...) LZ_SEGMENTED_(lz_segment_any_at, __VA_ARGS__)
#define lz_segment_all(...) LZ_SEGMENTED_(lz_segment_all_at, __VA_ARGS__)

/* The same numbers, as int32 if all that are allowed fit, and else as int64. Reading anything that
 * depends on them fails if a position is not from 0 to extent - 1, or if 1-D offsets fall or are
 * not from 0 to `length`. */
LZ_API lz_array lz_checked_positions_at(lz_site site, lz_array positions, int64_t extent);
LZ_API lz_array lz_checked_offsets_at(lz_site site, lz_array offsets, int64_t length);
#define lz_checked_positions(positions, extent) lz_checked_positions_at(LZ_HERE, positions, extent)
#define lz_checked_offsets(offsets, length) lz_checked_offsets_at(LZ_HERE, offsets, length)

LZ_END_DECLARATIONS_

/* ---- Private: optional arguments ---- */

#define LZ_SEGMENTED_(f, ...) LZ_BY_COUNT_(LZ_SEGMENTED, __VA_ARGS__)(f, __VA_ARGS__)
#define LZ_SEGMENTED2_(f, x, bounds) f(LZ_HERE, x, bounds, lz_reduction_over_(LZ_ALL_AXES))
#define LZ_SEGMENTED3_(f, x, bounds, a) f(LZ_HERE, x, bounds, LZ_AS_REDUCTION_(a))
#define LZ_SEGMENTED4_(f, x, bounds, a, b) \
    f(LZ_HERE, x, bounds, lz_reduction_with_(LZ_AS_REDUCTION_(a), b))

#endif
