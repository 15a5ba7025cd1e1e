/* Hopper's way through the depth, after tiles_gpu_tensor.cl and on its stages. Four warps are a
 * warpgroup, which multiplies 64 rows by 256 columns straight from local memory, in the background.
 *
 * OpenCL's compiler refuses those instructions, so they are comments until runtime/caching/hopper.c
 * uncovers them in the PTX. Without that the kernel is slower, and still right. */
#define HOPPER(instruction) "\n//hopper " instruction "\n"

#define TEN_NAMES(n)                                            \
    "%" #n "0, %" #n "1, %" #n "2, %" #n "3, %" #n "4, %" #n "5, " \
    "%" #n "6, %" #n "7, %" #n "8, %" #n "9, "
#define TOTAL_NAMES                                                                           \
    TEN_NAMES() TEN_NAMES(1) TEN_NAMES(2) TEN_NAMES(3) TEN_NAMES(4) TEN_NAMES(5) TEN_NAMES(6) \
    TEN_NAMES(7) TEN_NAMES(8) TEN_NAMES(9) TEN_NAMES(10) TEN_NAMES(11)                        \
    "%120, %121, %122, %123, %124, %125, %126, %127"
#define TWO(i, j) "+f"(totals[i][j]), "+f"(totals[i][j + 1])
#define BLOCK(j) TWO(0, j), TWO(1, j)
#define FOUR_BLOCKS(j) BLOCK(j), BLOCK(j + 2), BLOCK(j + 4), BLOCK(j + 6)
#define TOTALS                                                        \
    FOUR_BLOCKS(0), FOUR_BLOCKS(8), FOUR_BLOCKS(16), FOUR_BLOCKS(24), \
    FOUR_BLOCKS(32), FOUR_BLOCKS(40), FOUR_BLOCKS(48), FOUR_BLOCKS(56)
#if OPERANDS_FLOAT16
#define FACTOR_TYPES "f16.f16"
#else
#define FACTOR_TYPES "bf16.bf16"
#endif

INLINE bool has_warpgroups(void)
{
    int has;
    __asm__("mov.s32 %0, 0;" HOPPER("mov.s32 %0, 1;") : "=r"(has));
    return has;
}

/* PTX's descriptor of one step of a slice. It has the address, and the distances between panels
 * and between eights of lines, in units of 16 bytes; and then the style of permutation. */
INLINE ulong step_describe(local element *stage, int side, int free, int step)
{
    uint address = (size_t)(stage + OF_SIDE(side, 0, SLICE_SIZE(LEFT)) + free * PANEL +
                            step * MMA_DEPTH * (ALONG_DEPTH(side) ? 1 : PANEL));
    ulong panels = ALONG_DEPTH(side) ? 1 : TILE_DEPTH * PANEL / LANES, eights = 8 * PANEL / LANES;
    return address / 16 % 0x4000 | panels << 16 | eights << 32 | 1UL << 62;
}

INLINE void slices_multiply_start(local element *stage, TERM totals[ITEM_ROWS][ITEM_COLUMNS])
{
    int row = (uint)get_local_id(0) / 128 * 64;
    __asm__ volatile(HOPPER("wgmma.fence.sync.aligned;") : : : "memory");
    UNROLLED for (int step = 0; step < MMA_STEPS; step++)
        __asm__ volatile(HOPPER("wgmma.mma_async.sync.aligned.m64n256k16.f32." FACTOR_TYPES
                                " {" TOTAL_NAMES "}, %128, %129, 1, 1, 1, %130, %131;")
                         : TOTALS
                         : "l"(step_describe(stage, LEFT, row, step)),
                           "l"(step_describe(stage, RIGHT, 0, step)), "n"(!ALONG_DEPTH(LEFT)),
                           "n"(!ALONG_DEPTH(RIGHT))
                         : "memory");
    __asm__ volatile(HOPPER("wgmma.commit_group.sync.aligned;") : : : "memory");
}

INLINE void slices_multiply(local element *stage, TERM totals[ITEM_ROWS][ITEM_COLUMNS])
{
    ROLLED for (int step = 0; step < MMA_STEPS; step++) {
        factors f;
        factors_read(&f, stage, step);
        factors_combine(&f, totals);
    }
}

/* A stage may be read until the end of the next round, so one fewer is on its way. */
INLINE void tile_accumulate(PARAMETERS, tile t, local void *memory,
                            TERM totals[ITEM_ROWS][ITEM_COLUMNS])
{
    local element *stages = memory;
    in_flight next;
    stages_fill(ARGUMENTS, t, STAGES - 2, stages);
    int read = 0, written = (STAGES - 2) * STAGE_SIZE;
    ROLLED for (INDEX k = t.first; k < t.end; k += TILE_DEPTH) {
        __asm__ volatile("cp.async.wait_group %0;" HOPPER("fence.proxy.async.shared::cta;")
                         :
                         : "n"(STAGES - 3)
                         : "memory");
        barrier(CLK_LOCAL_MEM_FENCE);
        if (has_warpgroups())
            slices_multiply_start(stages + read, totals);
        else
            slices_multiply(stages + read, totals);
        slices_request(ARGUMENTS, t, k + (STAGES - 2) * TILE_DEPTH, 0, 1, &next, stages + written);
        slices_commit(t, &next, stages + written);
        __asm__ volatile(HOPPER("wgmma.wait_group.sync.aligned 1;") : : : "memory");
        read = stage_after(read);
        written = stage_after(written);
    }
    __asm__ volatile(HOPPER("wgmma.wait_group.sync.aligned 0;") "cp.async.wait_all;"
                     : TOTALS
                     :
                     : "memory");
}
