/* How a GPU's schedule differs for sums and transposes of bytes; other kernels stay as they are.
 * An element is so little traffic that starting groups and joining their results weigh far more. */
#ifndef JIT_PLAN_BYTES_H
#define JIT_PLAN_BYTES_H

#include "jit/plan/scheduler.h"

/* Lowers the number of linked groups for a row to what fills the device once. */
int64_t byte_parts_limit(const scheduler *s, int64_t parts);

/* Likewise for the team on each part of a split row, so that its members have more steps. */
int byte_team_limit(const scheduler *s, int team);

/* Lowers the width of a kernel over bytes to what its rows or columns can use. */
int64_t byte_width_limit(const scheduler *s, bool rows, int64_t width);

/* Whether each item sums a row of one word. A GPU then starts small groups more slowly than it
 * finishes them. */
bool byte_rows_are_short(const scheduler *s);

/* For a kernel that stages one array of bytes. Longer runs of each row suit the memory, if it only
 * moves bytes and the tiles still fill the device. */
bool byte_tiles_should_double(const scheduler *s, int64_t rows, int64_t cells);

#endif
