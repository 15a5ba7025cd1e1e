/* The choices that a schedule can make: see schedule.h.
 *
 * A row is the enumerator, the targets that it takes, the suffixes of the macros for its second and
 * third amounts, its printed form, and the condition that makes it legal.
 *
 * In a printed form $t is the target and $a, $b and $c are the amounts. A part in [brackets] is
 * left out unless its first amount is over 1, and {one|other} is picked by the style.
 *
 * A condition sees the amounts a, b and c, the `style`, the `device`, the `loop` that is its
 * target, and other choices through CHOSEN(kind) and CHOSEN_HERE(kind), which has the
 * same target. */
#ifndef JIT_IR_CHOICES_H
#define JIT_IR_CHOICES_H

/* clang-format off */
#define CHOICES(ROW)                                                                               \
    /* The work-items of a group. */                                                               \
    ROW(GROUP, ANY, "", "", "groups of $a",                                                        \
        a <= device->max_local_size)                                                               \
    /* Lanes of a vector, and how far apart they are, so that neighbouring items interleave. */    \
    ROW(VECTORISE, ANY, "SPREAD", "", "vectorise $t by $a[ with lanes $b apart]",                  \
        is_power(a) && a <= 16 && (b <= 1 || device->gpu_form) && !loop->within_vector)            \
    /* Parts that run side by side, and are combined in a fixed order. */                          \
    ROW(SPLIT, ANY, "", "", "split $t into {ranges|alternating trips}",                            \
        loop->depth <= 1 && (style == SPLIT_RANGES || (CHOSEN_HERE(UNROLL) && !CHOSEN(LINK))))     \
    ROW(UNROLL, ANY, "", "", "unroll $t {by $a|fully}",                                            \
        style == UNROLL_FULLY ? !CHOSEN_HERE(SPLIT) && !CHOSEN_HERE(VECTORISE)                     \
                              : a > 0 && loop->depth <= 1)                                         \
    /* It is read into local memory, or a CPU's first cache, in the order that suits it. */        \
    ROW(STAGE, OPERAND, "", "", "stage $t[ by $a rows]",                                           \
        CHOSEN(TILE) || CHOSEN(TRANSPOSE))                                                         \
    /* Local memory has room for so many steps, and one is filled while another is read. */        \
    ROW(PIPELINE, ANY, "", "", "pipeline $t in $a buffers",                                        \
        a >= 2 && (CHOSEN(STAGE) || CHOSEN(HALO)))                                                 \
                                                                                                   \
    /* ---- Of frames ---- */                                                                      \
                                                                                                   \
    /* The positions on an axis that a group, a warp and a work-item's registers take at a time. */\
    ROW(TILE, AXIS, "WARP", "ITEM", "tile $t by $a[, $b for a warp][, $c in registers]",           \
        a > 0 && (b == 0 || a % b == 0) && (c == 0 || (b == 0 ? a : b) % c == 0))                  \
    /* The rows, columns and depth of one instruction. */                                          \
    ROW(TENSOR_CORES, KERNEL, "COLUMNS", "DEPTH", "tensor cores of $a x $b x $c",                  \
        device->tensor_cores > 0 && CHOSEN(TILE))                                                  \
    /* A CPU asks for what it will pack or finish next, a little between one tile and another. */  \
    ROW(PREFETCH, KERNEL, "", "", "prefetch a panel ahead",                                        \
        !device->gpu_form && CHOSEN(STAGE))                                                        \
    /* Of a chain: see chain.h. */                                                                 \
    ROW(RESCALE, KERNEL, "", "", "rescale as a row's maximum grows",                               \
        CHOSEN(TILE))                                                                              \
    ROW(NORMALISE, KERNEL, "", "", "divide by a row's sum last",                                   \
        CHOSEN(TILE))                                                                              \
                                                                                                   \
    /* ---- Of generated kernels ---- */                                                           \
                                                                                                   \
    /* The loops run along rows of memory, so vectors and a team's neighbours lie along them. */   \
    ROW(ROWS, SPACE, "", "", "walk rows",                                                          \
        loop->depth == 0 && loop->nests)                                                           \
    /* Work-items that share each step of the outer space, and divide the loops directly in it. */ \
    ROW(TEAM, SPACE, "", "", "teams of $a",                                                        \
        is_power(a) && loop->depth == 0 && loop->nests && a <= AMOUNT(GROUP))                      \
    /* The groups of one row send each other their parts' results. That takes a device which       \
     * starts groups in order and keeps them running. Each may prefetch for a later one. */        \
    ROW(LINK, SPACE, "", "", "link groups[ and prefetch $a ahead]",                                \
        device->inline_ptx && CHOSEN(ROWS) && AMOUNT(TEAM) == AMOUNT(GROUP))                       \
    /* Values stay in private memory from one run of the loop to the next. */                      \
    ROW(KEEP, SPACE, "", "", "keep $t resident",                                                   \
        loop->depth == 1 && !loop->nests && (device->gpu_form ? loop->one_trip                     \
                                            : CHOSEN_HERE(VECTORISE) && !CHOSEN_HERE(SPLIT)))      \
    /* Sums move up through levels of partial sums, for accuracy. */                               \
    ROW(CASCADE, SPACE, "", "", "sum $t in $a levels",                                             \
        loop->depth > 0 && a >= 2 && a <= 4)                                                       \
    /* The step has a second version, for positions that pass every test of a border. */           \
    ROW(VERSION, SPACE, "", "", "version the interior of $t",                                      \
        !CHOSEN(KEEP) && !CHOSEN(STRIP) && !CHOSEN(TRANSPOSE))                                     \
    /* A step is a tile: positions on axis c by positions on the vector axis. */                   \
    ROW(TRANSPOSE, SPACE, "", "", "transpose tiles of $a x $b",                                    \
        is_power(a) && is_power(b) && c + 1 < loop->axes && loop->depth == 0 && !loop->nests &&    \
        CHOSEN(STAGE) && CHOSEN_HERE(VECTORISE) && a * b >= AMOUNT(GROUP) * AMOUNT(VECTORISE) &&   \
        b >= AMOUNT(VECTORISE) * schedule_amount(s, CHOICE_VECTORISE, on, 1))                      \
    /* Steps come in blocks of rows, which share cached lines on a GPU, and positions on a CPU. */ \
    ROW(BAND, SPACE, "", "", "walk $t in bands",                                                   \
        loop->axes >= 2 && CHOSEN_HERE(VECTORISE) && !CHOSEN(TRANSPOSE) &&                         \
            (device->gpu_form || (loop->depth == 0 && !loop->nests)))                              \
    /* Steps take turns at the loop, so that tall columns are read in runs along their rows. */    \
    ROW(STRIP, SPACE, "", "", "strips of $a vectors",                                              \
        !device->gpu_form && loop->depth == 0 && loop->nests && CHOSEN_HERE(VECTORISE) &&          \
        CHOSEN(CASCADE))                                                                           \
    /* Large arrays pass the caches by: a CPU prefetches loads and stores around its cache, and    \
     * NVIDIA's GPUs evict the lines of a load first. */                                           \
    ROW(STREAM, SPACE, "", "", "stream large arrays",                                              \
        !device->gpu_form || device->inline_ptx)                                                   \
    /* A work-item takes so many steps or cells together through the rounds of a loop. */          \
    ROW(COARSEN, SPACE, "", "", "run rounds on $a at a time",                                      \
        a > 0 && loop->depth == 0 && !loop->nests)                                                 \
    /* A group takes a tile through the rounds, with a halo that it computes too. */               \
    ROW(HALO, SPACE, "", "", "tiles of $a[ x $b][ x $c] with halos",                               \
        device->gpu_form && is_power(a) && CHOSEN(COARSEN) && !CHOSEN(VECTORISE))
/* clang-format on */

#endif
