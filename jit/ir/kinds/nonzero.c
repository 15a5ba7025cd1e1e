/* IR_TALLY and IR_POSITIONS: the two halves of finding a mask's set elements, between which the
 * host reads how many there are. Their kernels are in nonzero.cl. */
#include "jit/base/numbers.h"
#include "jit/ir/fixed.h"
#include "jit/ir/rules.h"

#include <inttypes.h>

extern const char cl_nonzero[];

enum {
    GPU_ITEMS = 16, /* also in nonzero.cl */
    BLOCK = GPU_ITEMS * WIDEST_FIXED_GROUP,
    CPU_SHARE = 16 /* blocks that are worth waking a thread for */
};

static int64_t block_count(const ir_instruction *mask)
{
    return divide_up(shape_size(&mask->shape), BLOCK);
}

static fixed_launch mask_launch(const ir_instruction *mask, const char *name, int variant,
                                const device_limits *limits)
{
    bool teams = fixed_local_size(limits, 4 + 2 * GPU_ITEMS) == WIDEST_FIXED_GROUP;
    int64_t share = teams || limits->gpu_form ? 1 : CPU_SHARE;
    fixed_launch launch = {.name = name,
                           .source = cl_nonzero,
                           .groups = divide_up(block_count(mask), share),
                           .local_size = teams ? WIDEST_FIXED_GROUP : 1,
                           .variant = variant};
    fixed_append(&launch, shape_size(&mask->shape), BLOCK, share);
    return launch;
}

/* How many elements are set, up to the end of each block of the mask. */
ir_problem tally_infer(ir_instruction *in)
{
    IR_REQUIRE_OPERANDS(in, 1);
    IR_REQUIRE(in->operands[0]->dtype == LZ_BOOL && block_count(in->operands[0]) > 0, TYPE,
               "the mask must be bool, and have elements");
    in->dtype = LZ_INT64;
    in->shape = (lz_shape){1, {block_count(in->operands[0])}};
    return IR_SOUND;
}

void tally_print(printer *p, const ir_instruction *in)
{
    print_operands(p, "lz.tally", in);
    print(p, "[0]");
}

const ir_instruction *tally_expand(ir_builder *b, const ir_instruction *in, const ir_target *target)
{
    fixed_launch launch = mask_launch(in->operands[0], "count_set", 0, target->limits);
    const ir_instruction *counts = ir_kernel(b, LZ_INT64, &in->shape, &launch, 1, in->operands);
    if (launch.groups == 1)
        return counts;
    return ir_add(b, (ir_instruction){IR_SCAN, .op = COMBINE_SUM, .axes = 1, IR_OPERANDS(counts)});
}

/* The flat positions of a mask's `number` set elements, given the mask and its tally. */
ir_problem positions_infer(ir_instruction *in)
{
    IR_REQUIRE_OPERANDS(in, 2);
    const ir_instruction *mask = in->operands[0], *ends = in->operands[1];
    IR_REQUIRE(mask->dtype == LZ_BOOL && ends->dtype == LZ_INT64 &&
                   shape_size(&ends->shape) == block_count(mask),
               TYPE, "it takes a mask and its tally");
    in->dtype = LZ_INT64;
    in->shape = (lz_shape){1, {in->as.number}};
    return IR_SOUND;
}

/* The reader makes the tally again. */
void positions_print(printer *p, const ir_instruction *in)
{
    print_value(p, "lz.positions(", in->operands[0]);
    print_size(p, ", ", (size_mark){in->as.number, 0});
    print(p, ")");
}

const ir_instruction *positions_expand(ir_builder *b, const ir_instruction *in,
                                       const ir_target *target)
{
    fixed_launch launch = mask_launch(in->operands[0], "write_set", 1, target->limits);
    return ir_kernel(b, LZ_INT64, &in->shape, &launch, 2, in->operands);
}
