/* What sorting and selecting share: records.cl, and the rows of records that their stages
 * pass on. */
#ifndef JIT_IR_KINDS_RECORDS_H
#define JIT_IR_KINDS_RECORDS_H

#include "jit/ir/fixed.h"

extern const char cl_records[];

/* A kernel's variant is the sum of its record's words and these. */
enum {
    READS_RECORDS = 8, /* and not elements */
    IN_PLACE = 16,     /* so the elements are input 1 */
    WITH_PTX = 32,
    TIMES_STAGE = 64, /* these two are each file's own */
    TIMES_OPTIONS = 512
};

enum {
    WARP_LANES = 32,
    BUCKETS = 256
};

/* A sort under way. Each row is `length` elements or records, and the first `keep` of their order
 * are wanted. They are in sorted runs of `run`, unless that is 0. */
typedef struct sorter {
    ir_builder *b;
    const device_limits *limits;
    const ir_instruction *items;
    int64_t rows, length, run, keep;
    int64_t flip;      /* all ones to descend; records hold their keys flipped */
    int digits, words; /* the bytes in a key, and the words in a record */
    bool has_records;
} sorter;

static inline int record_words(lz_dtype dtype, int64_t positions)
{
    size_t bytes = lz_dtype_size(dtype);
    return bytes > 8 ? 4 : bytes > 4 || positions > UINT32_MAX ? 2 : 1;
}

/* For the rows along the source's last axis. */
static inline sorter sorter_begin(ir_builder *b, const device_limits *limits,
                                  const ir_instruction *source)
{
    int64_t length = source->shape.extents[source->shape.rank - 1];
    return (sorter){.b = b,
                    .limits = limits,
                    .items = source,
                    .rows = shape_size(&source->shape) / length,
                    .length = length,
                    .keep = length,
                    .digits = (int)lz_dtype_size(source->dtype),
                    .words = record_words(source->dtype, length)};
}

/* A launch on the sorter's items, without groups or numbers. */
static inline fixed_launch sorter_launch(const sorter *s, const char *source, const char *name,
                                         int stage, int local_size)
{
    bool ptx = s->limits->inline_ptx && local_size >= WARP_LANES;
    return (fixed_launch){.name = name,
                          .preludes = {cl_records},
                          .source = source,
                          .local_size = local_size,
                          .variant = s->words + (s->has_records ? READS_RECORDS : 0) +
                                     (ptx ? WITH_PTX : 0) + TIMES_STAGE * stage};
}

/* Takes a launch's output as the rows of records, which `scratch` more follow. */
static inline void sorter_take(sorter *s, const fixed_launch *launch, const ir_instruction *extra,
                               int64_t scratch)
{
    lz_shape shape = {1, {(s->rows * s->length + scratch) * s->words}};
    s->items = ir_kernel(s->b, LZ_UINT64, &shape, launch, extra ? 2 : 1,
                         (const ir_instruction *[]){s->items, extra});
    s->has_records = true;
}

/* In radix_sort.c. It sorts whole rows, whose equal keys must be in the order of
 * their positions. */
bool radix_sort_suits(const sorter *s);
void radix_sort(sorter *s);

/* In select.c. It cuts rows of elements to their least `keep` records, in the order
 * of positions. */
bool selection_suits(const sorter *s);
void select_least(sorter *s);

#endif
