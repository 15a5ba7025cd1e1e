/* The primitive nodes, from which every operation is composed. See call.h for who holds them.
 *
 * These check shapes for rank and size, and that the device has the result's type. The other
 * conditions stated here are for the caller to check, with a message in its own terms. */
#ifndef JIT_GRAPH_BUILD_H
#define JIT_GRAPH_BUILD_H

#include "jit/graph/call.h"
#include "jit/ir/op_table.h"

/* A node of any kind with up to NODE_MAX_OPERANDS operands. The kind's rule checks it, and fills in
 * what follows from them: node_make(c, (ir_instruction){IR_SEARCH, .op = right}, 2, operands). */
node *node_make(call *c, ir_instruction model, int count, node *const *operands);

/* Data on the device. The node takes over the reference to the memory, even if this fails. */
node *node_buffer(call *c, lz_dtype dtype, const lz_shape *shape, buffer *memory);

/* A 0-d value that reaches the kernel as an argument; converted by scalar_from_number. */
node *node_scalar(call *c, lz_dtype dtype, lz_operand number);

static inline node *node_whole(call *c, lz_dtype dtype, int64_t number)
{
    return node_scalar(c, dtype, lz_operand_int(number));
}

/* A 0-d value written into the kernel: only for numbers that never depend on data or sizes. */
node *node_constant(call *c, lz_dtype dtype, int value);

/* An array whose contents are unspecified, to be filled by updates. */
node *node_empty(call *c, lz_dtype dtype, const lz_shape *shape);

/* The same for the user, who may leave parts unfilled: those are zeros. */
node *node_cleared(call *c, lz_dtype dtype, const lz_shape *shape);

/* 0 to count - 1, as LZ_INT64, or as LZ_INT32 (which is faster) if they fit. */
node *node_iota(call *c, lz_dtype dtype, int64_t count);

/* An operation on operands that already have the types it computes in. They broadcast, and the
 * call fails if they cannot. */
node *node_apply(call *c, op_id op, lz_dtype result, int count, node *const *operands);

/* The same node if it has that type already. */
node *node_cast(call *c, node *source, lz_dtype dtype);

/* Positions on an axis with BOUNDARY_NONE must be in range. Unless the view has no elements, the
 * source must have some. */
node *node_view(call *c, node *source, const lz_shape *shape, const index_map *map);

/* The call fails if the source does not broadcast to the shape. */
node *node_broadcast(call *c, node *source, const lz_shape *shape);

/* The sizes must be equal. */
node *node_reshape(call *c, node *source, const lz_shape *shape);

/* The same value, as a reshape that is never shared with an equal one. */
node *node_alias(call *c, node *source);

/* Indices of any integer type, as LZ_INT64 from 0 to extent - 1. One outside -extent to
 * extent - 1 gives 0 and a fault, which becomes an error when anything that depends on it is read.
 * With an extent of 0, any index fails the call. */
node *node_check(call *c, node *indices, int64_t extent);
node *node_check_by(call *c, node *indices, int64_t extent, check_rule rule);

/* Zeros, as LZ_INT64. Any element but 0 is a fault: a negative exponent of an integer. */
node *node_check_exponents(call *c, node *refused);

/* The same, for the extreme of what a mask selects: any element that is set says it is nothing. */
node *node_check_selected(call *c, node *missing);

#define NEGATIVE_POWER_FORMAT \
    "an integer cannot be raised to the negative power %" PRId64 "; make one of them a float"

/* NumPy's take_along_axis. `positions` is LZ_INT32 or LZ_INT64, has the source's rank, and
 * broadcasts with it on the other axes. Positions out of range are clamped, silently. */
node *node_gather(call *c, node *source, int axis, node *positions);

/* Combines over the axes with a bit in `axes`, which keep extent 1, in the operands' own types.
 * There is one operand for each component of the combiner's state, all of one shape, with at least
 * one element along the axes; the result is one component, and nodes that differ only in that are
 * computed together. Positions are LZ_INT32 or LZ_INT64, and count from 0 in row-major order along
 * the axes. COMBINE_MOMENTS also takes two operands, counts (0 or 1) and samples (finite where the
 * count is 0), in place of three. */
node *node_reduce(call *c, combiner how, unsigned axes, int component, int count,
                  node *const *operands);

/* The inclusive scan along an axis, in the source's type, by a combiner with one component. */
node *node_scan(call *c, combiner how, int axis, node *source);

/* `base` with the view (value's shape, `region`) of it replaced by `value`, of the same type. Each
 * axis of the region moves at most one axis of the base, no two move the same one, and those that
 * move none have extent 1. The planner fuses it, or writes into the base's buffer if nothing else
 * holds that; `in_place` rules out the first, for long chains of small updates. */
node *node_update(call *c, node *base, node *value, const index_map *region, bool in_place);

/* A user's function of operands that have its parameters' types. They broadcast. */
node *node_call(call *c, const struct user_function *function, int result, node *const *operands);

/* It takes over the launch, even if this fails. Each output may then be made once. */
node *node_launch(call *c, struct user_launch *launch, int count, node *const *operands);
node *node_output(call *c, node *launched, int output);

/* ---- Parts of loops: see jit/ir/loops.h ---- */

static inline node *node_carried(call *c, node *counter, node *initial)
{
    return node_make(c, (ir_instruction){.kind = IR_CARRIED}, 2, (node *[]){counter, initial});
}

/* Adds to the list of next values, which starts as NULL. */
static inline node *node_next(call *c, node *listed, node *carried, node *next, bool is_condition)
{
    return node_make(c, (ir_instruction){IR_NEXT, .op = is_condition}, listed ? 3 : 2,
                     (node *[]){carried, next, listed});
}

#endif
