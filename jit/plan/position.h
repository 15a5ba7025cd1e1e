/* Index arithmetic. A position is a sum: an offset plus multiples of atoms, which are axes,
 * quotients, clamped values or data.
 *
 * There is no remainder atom: x % n is x - n * (x / n). The quotients that a reshape brings in then
 * cancel by themselves wherever the positions are put back together in the same order. */
#ifndef JIT_PLAN_POSITION_H
#define JIT_PLAN_POSITION_H

#include "jit/plan/cluster.h"

enum {
    SUM_MAX_TERMS = 32
};

/* A sum being built; start it with sum_of. */
typedef struct sum {
    int64_t offset, low, high;
    uint32_t count;
    term terms[SUM_MAX_TERMS]; /* in the order of their values */
} sum;

sum sum_of(int64_t offset);
void sum_add(cluster *d, sum *s, value_id addend, int64_t coefficient);
value_id sum_finish(cluster *d, const sum *s);

value_id position_of_axis(cluster *d, int axis);

/* The axis, if the position is just that; otherwise -1. */
int position_axis(const cluster *d, value_id position);

/* The multiple of an atom in a position. */
int64_t position_coefficient(const cluster *d, value_id position, value_id atom);

/* position * scale + offset */
value_id position_affine(cluster *d, value_id position, int64_t scale, int64_t offset);

/* Rounded down, by a positive divisor. */
value_id position_quotient(cluster *d, value_id position, int64_t by);

/* Brought into 0 to extent - 1. */
value_id position_bound(cluster *d, value_id position, int64_t extent, boundary mode);

/* The first position where the condition holds, and otherwise the second. It is `rare` if
 * that is only on a border. */
value_id position_select(cluster *d, value_id condition, value_id chosen, value_id otherwise,
                         bool rare);

/* An integer value of a kernel as a position, clamped to 0 to extent - 1. */
value_id position_of_data(cluster *d, value_id data, lz_dtype dtype, int64_t extent);

/* Those that any of its positions depends on. */
axis_set location_axes(const cluster *d, const location *place);

/* The row-major offset of a location. */
value_id location_address(cluster *d, const lz_shape *shape, const location *place);

/* The location in an array's operand or source that a location in the array stands for. */
location location_broadcast(const lz_shape *shape, const location *place, const lz_shape *source);
location location_reshape(cluster *d, const lz_shape *shape, const location *place,
                          const lz_shape *source);
location location_map(cluster *d, const lz_shape *shape, const location *place,
                      const lz_shape *source, const index_map *map);

#endif
