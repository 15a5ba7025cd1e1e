/* Reading and replacing parts of an array. */
#ifndef AF_INDEX_H
#define AF_INDEX_H

#include "defines.h"
#include "seq.h"

AF_BEGIN_DECLARATIONS_

/* What to take from one dimension: a range, or the positions in an array. */
typedef struct af_index_t {
    union {
        af_array arr;
        af_seq seq;
    } idx;
    bool isSeq;
    bool isBatch;
} af_index_t;

AFAPI af_err af_assign_gen(af_array *out, af_array lhs, dim_t ndims, const af_index_t *indices,
                           af_array rhs);
AFAPI af_err af_assign_seq(af_array *out, af_array lhs, unsigned ndims, const af_seq *indices,
                           af_array rhs);
AFAPI af_err af_create_indexers(af_index_t **indexers);
AFAPI af_err af_index(af_array *out, af_array in, unsigned ndims, const af_seq *index);
AFAPI af_err af_index_gen(af_array *out, af_array in, dim_t ndims, const af_index_t *indices);
AFAPI af_err af_lookup(af_array *out, af_array in, af_array indices, unsigned dim);
AFAPI af_err af_release_indexers(af_index_t *indexers);
AFAPI af_err af_set_array_indexer(af_index_t *indexer, af_array idx, dim_t dim);
AFAPI af_err af_set_seq_indexer(af_index_t *indexer, const af_seq *idx, dim_t dim, bool is_batch);
AFAPI af_err af_set_seq_param_indexer(af_index_t *indexer, double begin, double end, double step,
                                      dim_t dim, bool is_batch);

AF_END_DECLARATIONS_

#endif
