/* A factorisation goes through a copy of the matrix in place, in blocks, and through each block in
 * panels. Hand-written kernels do a panel, and products bring what follows up to date: the rest of
 * the block after each panel, and the rest of the matrix after each block.
 *
 * Places are arguments, so no size builds a kernel of its own. The copy has one more row, for the
 * pivots or the place of a failure: a launch with a second output would not work in place. */
#include "toolbox/linalg/blocked.h"

#include <stdio.h>

extern const char cl_panels[], cl_lu_panel[], cl_lu_rows[], cl_order[], cl_cholesky[],
    cl_substitute[];

enum {
    PANEL = 32,
    BLOCK = 256,
    GRAIN = 16,
    MIDDLE_TEAM = 128,
    WIDE_TEAM = 256, /* what every GPU takes */
    MOST_HELD = 8,   /* rows of a panel in the registers of one of its members */
    GPU_SIDES = 8,
    CPU_SIDE_BYTES = 256,
    PREAMBLE_BYTES = 8192
};

typedef struct span {
    int64_t start, stop;
} span;

static int64_t lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t parts_of(int64_t count, int64_t each)
{
    return (count + each - 1) / each;
}

/* ---- Steps ---- */

static lz_array part_of(task *t, lz_array a, span rows, span columns)
{
    return lz_index(a, LZ_ALL, LZ_SLICE(rows.start, rows.stop),
                    LZ_SLICE(columns.start, columns.stop));
}

static lz_array part_set(task *t, lz_array a, span rows, span columns, lz_array value)
{
    return lz_assign(a, value, LZ_ALL, LZ_SLICE(rows.start, rows.stop),
                     LZ_SLICE(columns.start, columns.stop));
}

static lz_array part_reduce(task *t, lz_array a, span rows, span columns, lz_array left,
                            lz_array right)
{
    if (rows.start >= rows.stop || columns.start >= columns.stop)
        return a;
    return part_set(t, a, rows, columns,
                    lz_sub(part_of(t, a, rows, columns), lz_matmul(left, right)));
}

/* A team for matrices of that many rows. Of narrow ones, more run at once. */
static int64_t team_for(int64_t rows)
{
    return rows <= PANEL ? PANEL : rows <= MIDDLE_TEAM ? MIDDLE_TEAM : WIDE_TEAM;
}

static lz_kernel teams_of(const char *name, const char *source, int64_t teams, int64_t members)
{
    lz_kernel kernel = LZ_KERNEL_INIT;
    kernel.name = name;
    kernel.preamble = cl_panels;
    kernel.source = source;
    kernel.work = (lz_work){{teams * members}, {members}};
    kernel.cpu_work = (lz_work){{teams}, {1}};
    return kernel;
}

static lz_array launch_over(task *t, lz_array a, const lz_kernel *kernel, size_t count,
                            const lz_operand *arguments)
{
    if (!task_accepts(t, a))
        return t->failure;
    lz_output output = {lz_dtype_of(a), lz_extents(a), &a};
    lz_launch_all(t->context, kernel, count, arguments, 1, &output, &a);
    return a;
}

/* The array after a kernel has worked on it in place. */
#define LAUNCH_OVER(a, kernel, ...)                   \
    launch_over(t, a, kernel, LZ_COUNT_(__VA_ARGS__), \
                LZ_LIST_(lz_operand, LZ_EACH_(LZ_OPERAND, __VA_ARGS__, 0)))

/* ---- Triangular solves ---- */

lz_array blocked_substitute(task *t, lz_array a, lz_array b, lz_matrix_structure structure)
{
    if (!task_accepts(t, a) || !task_accepts(t, b))
        return t->failure;
    bool upper = structure_is_upper(structure), unit = structure_is_unit(structure);
    int64_t count = lz_extent(b, 0), n = lz_extent(b, 1), sides = lz_extent(b, 2);
    int64_t stride = lz_extent(a, 0) > 1 ? n * n : 0;
    lz_kernel kernel =
        teams_of("substitute", cl_substitute, count * parts_of(sides, GPU_SIDES), team_for(n));
    kernel.cpu_work.size[0] =
        count * parts_of(sides, CPU_SIDE_BYTES / (int64_t)lz_dtype_size(lz_dtype_of(b)));
    span all = {0, sides};
    for (int64_t done = 0, blocks = parts_of(n, WIDE_TEAM); done < blocks; done++) {
        int64_t start = (upper ? blocks - 1 - done : done) * WIDE_TEAM;
        span block = {start, lesser(start + WIDE_TEAM, n)};
        span rest = upper ? (span){0, start} : (span){block.stop, n};
        b = LAUNCH_OVER(b, &kernel, a, stride, n, sides, start, block.stop - start, upper, unit);
        b = part_reduce(t, b, rest, all, part_of(t, a, rest, block), part_of(t, b, block, all));
    }
    return b;
}

/* ---- Factorisations ---- */

typedef struct factoring {
    lz_array a;          /* with its extra row */
    int64_t count, m, n; /* of that, less the row */
    lz_shape given;
    int64_t steps;
} factoring;

/* Zeros fill the copy out, so that every product is aligned and none is thin. */
static int64_t extent_padded(int64_t extent)
{
    return extent > PANEL ? parts_of(extent, GRAIN) * GRAIN : extent;
}

static factoring factoring_begin(task *t, lz_array a)
{
    int64_t rows = lz_extent(a, 1), columns = lz_extent(a, 2);
    int64_t m = extent_padded(rows), n = extent_padded(columns);
    return (factoring){lz_pad(a, LZ_WIDTHS(0, 0, 0, m + 1 - rows, 0, n - columns)),
                       lz_extent(a, 0),
                       m,
                       n,
                       LZ_SHAPE(rows, columns),
                       lesser(rows, columns)};
}

/* Gives the factors, and the first numbers of the extra row. */
static lz_array factoring_finish(task *t, const factoring *f, int64_t count, lz_array *numbers)
{
    *numbers = lz_astype(lz_real(lz_index(f->a, LZ_ALL, f->m, LZ_TO(count))), LZ_INT32);
    return part_of(t, f->a, (span){0, f->given.extents[0]}, (span){0, f->given.extents[1]});
}

/* Subtracts the share of the finished columns `done` from those after them, up to `stop`. */
static void lu_update(task *t, factoring *f, span done, int64_t stop)
{
    span rows = {done.stop, f->m}, columns = {done.stop, stop};
    if (done.stop < f->steps)
        f->a = part_reduce(t, f->a, rows, columns, part_of(t, f->a, rows, done),
                           part_of(t, f->a, done, columns));
}

/* The fewer rows a member holds, the sooner it is through each column. */
static lz_array columns_factorise(task *t, const factoring *f, span panel)
{
    int64_t height = f->m - panel.start, team = team_for(f->m);
    int held = team < WIDE_TEAM ? 1 : height <= MOST_HELD / 2 * team ? MOST_HELD / 2 : MOST_HELD;
    lz_kernel kernel =
        teams_of(height <= held * team ? "lu_panel" : "lu_tall_panel", cl_lu_panel, f->count, team);
    char preamble[PREAMBLE_BYTES];
    (void)snprintf(preamble, sizeof preamble, "#define HELD %d\n%s", held, cl_panels);
    kernel.preamble = preamble;
    lz_array columns = lz_swapaxes(part_of(t, f->a, (span){panel.start, f->m + 1}, panel), 1, 2);
    return LAUNCH_OVER(columns, &kernel, height, panel.stop - panel.start, panel.start);
}

static void lu_panel(task *t, factoring *f, span panel, int64_t stop)
{
    int64_t width = panel.stop - panel.start;
    lz_array columns = columns_factorise(t, f, panel);
    if (width == f->n) {
        f->a = lz_swapaxes(columns, 1, 2);
        return;
    }
    lz_kernel spread = teams_of("lu_rows", cl_lu_rows, f->count * parts_of(f->n, PANEL), WIDE_TEAM);
    f->a = LAUNCH_OVER(f->a, &spread, columns, f->m, f->n, panel.start, width, stop);
    lu_update(t, f, panel, stop);
}

lz_array blocked_lu(task *t, lz_array a, lz_array *pivots)
{
    factoring f = factoring_begin(t, a);
    for (int64_t start = 0; start < f.steps; start += BLOCK) {
        span block = {start, lesser(start + BLOCK, f.steps)};
        span right = {lesser(start + BLOCK, f.n), f.n};
        for (int64_t k = start; k < block.stop; k += PANEL)
            lu_panel(t, &f, (span){k, lesser(k + PANEL, f.steps)}, right.start);
        if (right.start == f.n)
            break;
        lz_array upper = blocked_substitute(t, part_of(t, f.a, block, block),
                                            part_of(t, f.a, block, right), LZ_MATRIX_UNIT_LOWER);
        f.a = part_set(t, f.a, block, right, upper);
        lu_update(t, &f, block, f.n);
    }
    lz_array lu = factoring_finish(t, &f, f.steps, pivots);
    /* After an overflow, a row of the padding can win over NaN. */
    *pivots = lz_minimum(*pivots, f.given.extents[0] - 1);
    return lu;
}

lz_array pivots_order(task *t, lz_array pivots, int64_t rows)
{
    if (!task_accepts(t, pivots))
        return t->failure;
    int64_t count = lz_extent(pivots, 0) * rows;
    lz_kernel kernel = LZ_KERNEL_INIT;
    kernel.name = "lu_order";
    kernel.source = cl_order;
    kernel.work = (lz_work){{count}, {MIDDLE_TEAM}};
    kernel.flags = LZ_WRITES_ALL | LZ_INTERPRETABLE;
    return lz_launch(&kernel, LZ_INT32, LZ_SHAPE(lz_extent(pivots, 0), rows), pivots, count, rows,
                     lz_extent(pivots, 1));
}

/* Subtracts the share of the finished rows `done` from those after them, up to `stop`. */
static void cholesky_update(task *t, factoring *f, span done, int64_t stop)
{
    span rows = {done.stop, stop}, columns = {done.stop, f->n};
    if (done.stop < f->steps)
        f->a = part_reduce(t, f->a, rows, columns, lz_adjoint(part_of(t, f->a, done, rows)),
                           part_of(t, f->a, done, columns));
}

static void cholesky_panel(task *t, factoring *f, span panel, int64_t stop)
{
    lz_kernel factorise = teams_of("cholesky_block", cl_cholesky, f->count, PANEL);
    lz_kernel spread = teams_of("cholesky_rows", cl_cholesky,
                                f->count * parts_of(f->n - panel.stop, PANEL), WIDE_TEAM);
    f->a = LAUNCH_OVER(f->a, &factorise, f->n, panel.start, panel.stop - panel.start);
    if (panel.stop < f->steps)
        f->a = LAUNCH_OVER(f->a, &spread, f->n, panel.start);
    cholesky_update(t, f, panel, stop);
}

lz_array blocked_cholesky(task *t, lz_array a, lz_array *failed_at)
{
    factoring f = factoring_begin(t, a);
    for (int64_t start = 0; start < f.steps; start += BLOCK) {
        span block = {start, lesser(start + BLOCK, f.n)};
        for (int64_t k = start; k < lesser(block.stop, f.steps); k += PANEL)
            cholesky_panel(t, &f, (span){k, lesser(k + PANEL, f.steps)}, block.stop);
        cholesky_update(t, &f, block, f.n);
    }
    lz_array factor = factoring_finish(t, &f, 1, failed_at);
    *failed_at = lz_squeeze(*failed_at, 1);
    return factor;
}
