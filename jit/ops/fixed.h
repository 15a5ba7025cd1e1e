/* What the operations made of fixed kernels share: sizing launches, and small graph idioms. */
#ifndef JIT_OPS_FIXED_H
#define JIT_OPS_FIXED_H

#include "jit/base/numbers.h"
#include "jit/ops/view.h"

enum {
    WIDEST_FIXED_GROUP = 256
};

/* A power of two, and 1 in the CPU form. Each work-item needs this much local memory. */
int fixed_local_size(const call *c, int local_bytes_each);

/* A launch that divides `count` tasks among the groups, giving each work-item `grain` or more where
 * it can. Its first two numbers are the count and one group's share. */
fixed_launch fixed_launch_over(const call *c, const char *source, const char *name, int variant,
                               int64_t count, int64_t grain);

/* fixed_append(&launch, numbers...) */
void fixed_append_all(fixed_launch *launch, size_t count, const int64_t *numbers);
#define fixed_append(launch, ...) \
    fixed_append_all(launch, LZ_COUNT_(__VA_ARGS__), (const int64_t[]){__VA_ARGS__})

/* Gives an operation's result a weight that does not depend on the device's choice of kernels, so
 * that a loop is cut into the same graphs on every device. Returns the result, which may be NULL.
 */
node *fixed_weigh(node *result, int count, node *const *inputs);

/* The launch of a NODE_KERNEL from this source, with this name unless that is NULL; else NULL. */
const fixed_launch *fixed_launch_of(const node *n, const char *source, const char *name);

/* The operand of a cast; any other node is itself. */
const node *node_under_cast(const node *n);

/* A run-time scalar. */
node *node_whole(call *c, lz_dtype dtype, int64_t value);

/* `count` elements of a 1-D array from `start`; positions past an end give that end's element. */
node *node_window(call *c, node *source, int64_t start, int64_t count);

#endif
