/* The schedule of the frame in tiles_cpu.cl. */
#include "jit/base/numbers.h"
#include "jit/ir/tiled.h"

extern const char cl_tiles_cpu[];

enum {
    TILE_ROWS = 48,
    TILE_COLUMNS = 64,
    TILE_DEPTH = 64,
    LEAST_PART = 256
};

void cpu_tiling_choose(const contraction *job, const ir_target *target, tiling *t)
{
    t->name = "contract";
    t->sources[0] = cl_tiles_cpu;
    t->local_size = 1;
    t->widths[0] = t->widths[1] = t->result_width = t->step_width = 8;
    t->row_span = TILE_ROWS;
    t->column_span = TILE_COLUMNS;
    schedule_set(&t->schedule, (choice){CHOICE_TILE, .on = ON_ROWS, .amounts = {TILE_ROWS, 0, 6}});
    schedule_set(&t->schedule, (choice){CHOICE_TILE, .on = ON_COLUMNS, .amounts = {TILE_COLUMNS}});
    schedule_set(&t->schedule, (choice){CHOICE_TILE, .on = ON_DEPTH, .amounts = {TILE_DEPTH}});
    int64_t tiles =
        job->batches * divide_up(job->rows, TILE_ROWS) * divide_up(job->columns, TILE_COLUMNS);
    int64_t parts = least(4 * target->limits->compute_units / tiles, job->depth / LEAST_PART);
    if (parts > 1 && contraction_may_split(*job))
        t->depth_span = round_up(divide_up(job->depth, parts), TILE_DEPTH);
}
