/* Drives the kernels of radix_sort.cl, which describes the method. */
#include "jit/base/numbers.h"
#include "jit/ir/kinds/records.h"

extern const char cl_radix_sort[];

/* These are also in radix_sort.cl. */
enum {
    STAGE_COUNT,
    STAGE_PLACE
};

enum {
    /* The widest tile. Longer chunks are slower: groups that run together then write far apart. */
    CHUNK_WORDS = 16 * BUCKETS,
    /* A pass costs a little more than a merge, and the merges start from sorted tiles. */
    MERGED_LENGTH = 4096
};

bool radix_sort_suits(const sorter *s)
{
    return fixed_local_size(s->limits, 0) >= BUCKETS &&
           s->limits->local_bytes >= AMPLE_LOCAL_BYTES && s->words <= 2 && s->length <= INT32_MAX &&
           s->length > (int64_t)MERGED_LENGTH << s->digits;
}

void radix_sort(sorter *s)
{
    int64_t span = CHUNK_WORDS / s->words, chunks = divide_up(s->length, span);
    lz_shape shape = {2, {s->rows, BUCKETS * chunks}};
    for (int digit = 0; digit < s->digits; digit++) {
        fixed_launch count = sorter_launch(s, cl_radix_sort, "count_digits", STAGE_COUNT, BUCKETS);
        fixed_launch place = sorter_launch(s, cl_radix_sort, "place_records", STAGE_PLACE, BUCKETS);
        count.groups = place.groups = s->rows * chunks;
        fixed_append(&count, s->length, chunks, span, digit, s->flip);
        fixed_append(&place, s->length, chunks, span, digit, s->flip);
        const ir_instruction *counts = ir_kernel(s->b, LZ_UINT32, &shape, &count, 1, &s->items);
        const ir_instruction *ends =
            ir_add(s->b, (ir_instruction){IR_SCAN, .op = COMBINE_SUM, .axes = 1U << 1,
                                          IR_OPERANDS(counts)});
        sorter_take(s, &place, ends, 0);
    }
    s->run = s->length;
}
