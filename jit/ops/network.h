/* Tensor networks: products of arrays whose axes have labels, summed over the labels that the
 * result lacks. einsum, tensordot, inner and dot all make one. */
#ifndef JIT_OPS_NETWORK_H
#define JIT_OPS_NETWORK_H

#include "jit/graph/build.h"

enum {
    NETWORK_MAX_LABELS = 64,
    NETWORK_MAX_FACTORS = 32
};

typedef struct label_list {
    int count;
    uint8_t items[LZ_MAX_RANK];
} label_list;

typedef struct factor {
    node *value;
    label_list labels; /* of its axes; one that is there twice takes a diagonal */
} factor;

/* Each axis has the extent of its label, or 1 to broadcast. The result's labels all differ. */
typedef struct network {
    int count;
    factor factors[NETWORK_MAX_FACTORS];
    label_list result;
    int64_t extents[NETWORK_MAX_LABELS];
} network;

/* The result, in the factors' common type. It uses up the network. */
node *node_network(call *c, network *net);

#endif
