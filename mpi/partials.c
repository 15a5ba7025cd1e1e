#include "mpi/partials.h"

#include "support/shapes.h"

typedef lz_array reducer(lz_site site, lz_array x, lz_reduction how);

static const struct {
    const char *name;
    reducer *reduce;
} operations[] = {[LZ_MPI_OP_SUM] = {"mpi_sum", lz_sum_at},
                  [LZ_MPI_OP_PROD] = {"mpi_prod", lz_prod_at},
                  [LZ_MPI_OP_MIN] = {"mpi_min", lz_min_at},
                  [LZ_MPI_OP_MAX] = {"mpi_max", lz_max_at},
                  [LZ_MPI_OP_ARGMIN] = {"mpi_argmin", lz_argmin_at},
                  [LZ_MPI_OP_ARGMAX] = {"mpi_argmax", lz_argmax_at},
                  [LZ_MPI_OP_ANY] = {"mpi_any", lz_any_at},
                  [LZ_MPI_OP_ALL] = {"mpi_all", lz_all_at},
                  [LZ_MPI_OP_MEAN] = {"mpi_mean", lz_mean_at},
                  [LZ_MPI_OP_VAR] = {"mpi_var", lz_var_at},
                  [LZ_MPI_OP_STD] = {"mpi_std", lz_std_at}};

static bool operation_exists(lz_mpi_operation operation)
{
    return (size_t)operation < sizeof operations / sizeof *operations;
}

const char *operation_name(lz_mpi_operation operation)
{
    return operation_exists(operation) ? operations[operation].name : "mpi_reduce";
}

/* Parts in a short float would be rounded twice, and could overflow where the result does not. */
static lz_dtype working_dtype(const partials *p)
{
    lz_dtype dtype = lz_dtype_of(p->model);
    return dtype_computed(dtype);
}

/* ---- A block's parts ---- */

static bool axis_is_reduced(lz_axes axes, int axis, int rank)
{
    for (int k = 0; axes.listed && k < axes.count; k++)
        if (axes.items[k] == axis || axes.items[k] == axis - rank)
            return true;
    return !axes.listed;
}

static void part_add(collective *c, partials *p, lz_array part)
{
    p->parts[p->count++] = lz_ravel(part);
}

static void total_build(collective *c, partials *p, lz_array x, reducer *reduce)
{
    if (dtype_is_short_float(p->wanted.how.dtype))
        x = lz_astype(x, p->wanted.how.dtype);
    lz_reduction how = {.axes = p->wanted.how.axes, .dtype = working_dtype(p)};
    part_add(c, p, reduce(c->site, x, how));
}

/* A block's mean goes as its first sample and the rest. In one number its rounding would swamp the
 * differences between the blocks when the mean dwarfs the spread. */
static void moments_build(collective *c, partials *p, lz_array x)
{
    lz_axes axes = p->wanted.how.axes;
    lz_dtype dtype = working_dtype(p);
    x = lz_astype(x,
                  dtype_is_complex(lz_dtype_of(x)) ? lz_promote_types(dtype, LZ_COMPLEX64) : dtype);
    lz_subscript first[LZ_MAX_RANK];
    int rank = lz_rank(p->wanted.block);
    for (int axis = 0; axis < rank; axis++)
        first[axis] = axis_is_reduced(axes, axis, rank) ? LZ_TO(1) : LZ_ALL;
    lz_array origin = lz_index_all(x, (size_t)rank, first);
    part_add(c, p, origin);
    part_add(c, p, lz_mean(lz_sub(x, origin), axes));
    part_add(c, p, lz_var(x, axes));
}

static void parts_build(collective *c, const lz_mpi_split *split, partials *p, lz_array x)
{
    lz_mpi_operation operation = p->wanted.operation;
    reducer *reduce = operations[operation].reduce;
    lz_reduction how = {.axes = p->wanted.how.axes};
    switch (operation) {
    case LZ_MPI_OP_SUM:
    case LZ_MPI_OP_MEAN:
    case LZ_MPI_OP_PROD:
        total_build(c, p, x, operation == LZ_MPI_OP_PROD ? lz_prod_at : lz_sum_at);
        break;
    case LZ_MPI_OP_ARGMIN:
    case LZ_MPI_OP_ARGMAX:
        part_add(c, p, operation == LZ_MPI_OP_ARGMIN ? lz_min(x, how) : lz_max(x, how));
        part_add(c, p, lz_add(reduce(c->site, x, how), split->first * p->row_terms));
        break;
    case LZ_MPI_OP_VAR:
    case LZ_MPI_OP_STD:
        moments_build(c, p, x);
        break;
    default:
        part_add(c, p, reduce(c->site, x, how));
    }
}

static bool axes_take(collective *c, partials *p, lz_shape shape)
{
    lz_reduction how = p->wanted.how;
    if (!axis_is_reduced(how.axes, 0, shape.rank))
        return collective_refuse(c, LZ_ERROR_ARGUMENT,
                                 "the axes must include 0, which is split; along the others, "
                                 "lz_%s reduces each block by itself",
                                 operation_name(p->wanted.operation) + sizeof "mpi");
    collective_describe(c, " for %s over axis 0", operation_name(p->wanted.operation));
    p->row_terms = 1;
    for (int axis = 1; axis < shape.rank; axis++) {
        if (axis_is_reduced(how.axes, axis, shape.rank)) {
            p->row_terms *= shape.extents[axis];
            collective_describe(c, " and %d", axis);
        }
    }
    collective_describe(c, " to %s%s", lz_dtype_name(lz_dtype_of(p->model)),
                        shape_spell(lz_extents(p->model)).text);
    if (how.ddof != 0) {
        collective_describe(c, " with a ddof");
        c->own.arguments = fingerprint_add(c->own.arguments, &how.ddof, sizeof how.ddof);
    }
    return true;
}

bool partials_build(collective *c, const lz_mpi_split *split, lz_mpi_reduction wanted, partials *p)
{
    *p = (partials){.wanted = wanted};
    if (!operation_exists(wanted.operation))
        return collective_refuse(c, LZ_ERROR_ARGUMENT, "%d is not an lz_mpi_operation",
                                 (int)wanted.operation);
    if (!collective_take_block(c, split, wanted.block))
        return false;
    lz_dtype dtype = lz_dtype_of(wanted.block);
    lz_shape shape = lz_extents(wanted.block);
    lz_array whole = lz_placeholder(c->context, dtype, shape_with_rows(shape, split->rows));
    p->model = operations[wanted.operation].reduce(c->site, whole, wanted.how);
    if (!collective_check_array(c, p->model) || !axes_take(c, p, shape))
        return false;
    if (lz_size(whole) > 0)
        parts_build(c, split, p,
                    split->count > 0
                        ? wanted.block
                        : lz_placeholder(c->context, dtype, shape_with_rows(shape, 1)));
    for (int k = 0; k < p->count; k++)
        collective_check_array(c, p->parts[k]);
    return collective_is_sound(c);
}

/* ---- Merging ---- */

bool partials_need_rows(const partials *p)
{
    return p->wanted.operation == LZ_MPI_OP_VAR || p->wanted.operation == LZ_MPI_OP_STD;
}

/* The variance within the blocks, plus that between them. */
static lz_array moments_merge(collective *c, const lz_mpi_split *split, const partials *p,
                              const lz_array *stacks, lz_array rows)
{
    lz_array weights = lz_div(lz_astype(rows, working_dtype(p)), split->rows);
    lz_array means = lz_add(lz_sub(stacks[0], lz_index(stacks[0], 0)), stacks[1]);
    lz_array apart = lz_sub(means, lz_sum(lz_mul(weights, means), 0));
    lz_array squares = lz_real(lz_mul(apart, lz_conj(apart)));
    lz_array variance = lz_sum(lz_mul(weights, lz_add(stacks[2], squares)), 0);
    double terms = (double)(split->rows * p->row_terms), freedom = terms - p->wanted.how.ddof;
    return lz_mul(variance, terms / (freedom < 0 ? 0 : freedom));
}

static lz_array stacks_merge(collective *c, const lz_mpi_split *split, const partials *p,
                             const lz_array *stacks, lz_array rows)
{
    reducer *reduce = operations[p->wanted.operation].reduce;
    lz_reduction down = {.axes = LZ_AXES(0), .keepdims = true};
    switch (p->wanted.operation) {
    case LZ_MPI_OP_SUM:
    case LZ_MPI_OP_PROD:
        down.dtype = working_dtype(p);
        return reduce(c->site, stacks[0], down);
    case LZ_MPI_OP_MEAN:
        down.dtype = working_dtype(p);
        return lz_div(lz_sum(stacks[0], down), split->rows * p->row_terms);
    case LZ_MPI_OP_ARGMIN:
    case LZ_MPI_OP_ARGMAX: /* ranks are in the order of their rows, so the first still wins */
        return lz_gather(stacks[1], reduce(c->site, stacks[0], down), 0);
    case LZ_MPI_OP_VAR:
        return moments_merge(c, split, p, stacks, rows);
    case LZ_MPI_OP_STD:
        return lz_sqrt(moments_merge(c, split, p, stacks, rows));
    default:
        return reduce(c->site, stacks[0], down);
    }
}

lz_array partials_merge(collective *c, const lz_mpi_split *split, const partials *p,
                        const lz_array *stacks, lz_array rows)
{
    return lz_ravel(lz_astype(stacks_merge(c, split, p, stacks, rows), lz_dtype_of(p->model)));
}
