#include "tests/mpi/ranks.h"

typedef struct facts {
    double sum, min, max, mean, variance; /* the last with ddof 1 */
    int64_t argmin, argmax;
} facts;

/* NumPy's rules: NaN wins, and the first of equals. */
static facts facts_of(const float *values, int64_t count, int64_t step)
{
    facts f = {.min = values[0], .max = values[0]};
    for (int64_t k = 0; k < count; k++) {
        double value = values[k * step];
        f.sum += value;
        if (!isnan(f.min) && !(value >= f.min))
            f.min = value, f.argmin = k;
        if (!isnan(f.max) && !(value <= f.max))
            f.max = value, f.argmax = k;
    }
    f.mean = f.sum / (double)count;
    for (int64_t k = 0; k < count; k++)
        f.variance += pow(values[k * step] - f.mean, 2) / (double)(count - 1);
    return f;
}

static bool is_near(double got, double expected, double tolerance)
{
    return got == expected || (isnan(got) && isnan(expected)) ||
           fabs(got - expected) <= tolerance * fabs(expected);
}

static float whole[ROWS][COLUMNS];

/* Columns of ties, of NaN in two blocks, with an infinity, and with a mean far above the spread. */
static void whole_fill(void)
{
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++)
            whole[row][column] = element_at(row, column);
        whole[row][1] = row < 110 ? 1 : (float)(row % 3);
        whole[row][4] = 4e6F + (float)(row % 7) / 4 + (float)(row > 120);
    }
    whole[120][2] = whole[200][2] = NAN;
    whole[150][3] = INFINITY;
}

static lz_array whole_block(const lz_mpi_split *split)
{
    return lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(split->count, COLUMNS), whole[split->first]);
}

static void check_columns(const lz_mpi_split *split)
{
    lz_array x = whole_block(split), found[7];
    expect_ok(lz_mpi_reduce(
        split, found, LZ_MPI_SUM(x, 0), LZ_MPI_MIN(x, 0), LZ_MPI_MAX(x, -2, LZ_KEEPDIMS),
        LZ_MPI_MEAN(x, 0), LZ_MPI_VAR(x, 0, LZ_DDOF(1)), LZ_MPI_ARGMIN(x, 0), LZ_MPI_ARGMAX(x, 0)));
    expect(lz_rank(found[0]) == 1 && lz_rank(found[2]) == 2 && lz_extent(found[2], 0) == 1);
    float values[5][COLUMNS];
    int64_t places[2][COLUMNS];
    for (int k = 0; k < 7; k++)
        expect_ok(k < 5 ? lz_read(found[k], values[k], sizeof *values)
                        : lz_read(found[k], places[k - 5], sizeof *places));
    for (int column = 0; column < COLUMNS; column++) {
        facts f = facts_of(&whole[0][column], ROWS, COLUMNS);
        expect(is_near(values[0][column], f.sum, 1e-6) && is_near(values[3][column], f.mean, 1e-6));
        expect(is_near(values[1][column], f.min, 0) && is_near(values[2][column], f.max, 0));
        expect(is_near(values[4][column], f.variance, 1e-5));
        expect(places[0][column] == f.argmin && places[1][column] == f.argmax);
    }
}

static double item_of(lz_array x)
{
    double real = 0, imaginary = 0;
    expect(lz_rank(x) == 0);
    expect_ok(lz_item_complex(x, &real, &imaginary));
    return real + imaginary;
}

static void check_all_axes(const lz_mpi_split *split)
{
    static float flat[ROWS * COLUMNS];
    for (int k = 0; k < ROWS * COLUMNS; k++)
        flat[k] = element_at(0, k);
    facts f = facts_of(flat, ROWS * COLUMNS, 1);
    lz_array x = block_create(split), found[2];
    expect_ok(lz_mpi_reduce(split, found, LZ_MPI_ARGMAX(x), LZ_MPI_STD(x, LZ_DDOF(1))));
    expect(item_of(found[0]) == (double)f.argmax);
    expect(is_near(item_of(found[1]), sqrt(f.variance), 1e-5));
}

/* The work that feeds a reduction fuses into it, and a steady loop has one collective for each,
 * whatever their sizes. */
static void check_costs(void)
{
    lz_array x = block_create(even), found[7];
    for (int round = 0; round < 5; round++) {
        int before = collectives;
        uint64_t launches = lz_counter_value(cx, LZ_KERNEL_LAUNCHES);
        double total = item_of(lz_mpi_sum(even, lz_add(lz_mul(x, 0), round)));
        expect(total == round * ROWS * COLUMNS);
        expect(lz_counter_value(cx, LZ_KERNEL_LAUNCHES) - launches <= 3);
        expect_ok(lz_mpi_check(mpi, LZ_OK));
        lz_mpi_reduce(even, found, LZ_MPI_SUM(x, 0), LZ_MPI_MIN(x, 0),
                      LZ_MPI_MAX(x, -2, LZ_KEEPDIMS), LZ_MPI_MEAN(x, 0),
                      LZ_MPI_VAR(x, 0, LZ_DDOF(1)), LZ_MPI_ARGMIN(x, 0), LZ_MPI_ARGMAX(x, 0));
        expect(round < 3 || collectives - before == 3);
    }
}

static void check_no_rows(void)
{
    lz_mpi_split *none = lz_mpi_split_evenly(mpi, 0);
    lz_array x = lz_zeros(cx, LZ_FLOAT32, LZ_SHAPE(0, COLUMNS));
    expect(item_of(lz_mpi_sum(none, x)) == 0);
    expect_error(lz_mpi_min(none, x), LZ_ERROR_SHAPE, "min");
    lz_mpi_split_free(none);
}

void check_reductions(void)
{
    whole_fill();
    check_columns(even);
    check_columns(ragged);
    check_all_axes(even);
    check_all_axes(ragged);
    check_costs();
    check_no_rows();
}

/* Zeros and ones mean the same in every type. Each takes some of the operations, in turn. */
void check_every_type(void)
{
    enum {
        TYPES = LZ_BFLOAT16,
        EACH = 2
    };
    float bits[ROWS];
    for (int row = 0; row < ROWS; row++)
        bits[row] = row > 140 && row % 3 == 0;
    facts f = facts_of(bits, ROWS, 1);
    double variance = f.variance * (ROWS - 1) / ROWS;
    double expected[] = {f.sum,         0, 0, 1, 0, (double)f.argmax, 1, 0, f.mean, variance,
                         sqrt(variance)};
    lz_array x = lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(ragged->count), bits + ragged->first);
    lz_mpi_reduction wanted[TYPES * EACH];
    lz_array found[TYPES * EACH];
    for (int k = 0; k < TYPES * EACH; k++) {
        wanted[k] = LZ_MPI_SUM(lz_astype(x, (lz_dtype)(1 + k / EACH)));
        wanted[k].operation = (lz_mpi_operation)((k * 4 + 4) % 11);
    }
    expect_ok(lz_mpi_reduce_all(ragged, found, TYPES * EACH, wanted));
    static lz_array (*const alone[])(lz_site, lz_array, lz_reduction) = {
        lz_sum_at, lz_prod_at, lz_min_at,  lz_max_at, lz_argmin_at, lz_argmax_at,
        lz_any_at, lz_all_at,  lz_mean_at, lz_var_at, lz_std_at};
    for (int k = 0; k < TYPES * EACH; k++) {
        lz_dtype dtype = lz_dtype_of(wanted[k].block);
        lz_array model = lz_placeholder(cx, dtype, LZ_SHAPE(ROWS));
        expect(lz_dtype_of(found[k]) ==
               lz_dtype_of(alone[wanted[k].operation](NULL, model, wanted[k].how)));
        expect(is_near(item_of(found[k]), expected[wanted[k].operation],
                       dtype == LZ_BFLOAT16  ? 8e-3
                       : dtype == LZ_FLOAT16 ? 1e-3
                                             : 1e-5));
    }
}

/* So many columns that the ranks merge a share each. */
void check_wide_reductions(void)
{
    enum {
        HEIGHT = 2,
        WIDTH = 400003
    };
    static float values[HEIGHT][WIDTH], sums[WIDTH];
    static int64_t places[WIDTH];
    for (int k = 0; k < HEIGHT * WIDTH; k++)
        values[k / WIDTH][k % WIDTH] = element_at(0, k);
    lz_mpi_split *split = lz_mpi_split_evenly(mpi, HEIGHT);
    lz_array found[2], x = lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(split->count, WIDTH),
                                        &values[0][0] + split->first * WIDTH);
    expect_ok(lz_mpi_reduce(split, found, LZ_MPI_SUM(x, 0), LZ_MPI_ARGMAX(x, 0)));
    expect_ok(lz_read(found[0], sums, sizeof sums));
    expect_ok(lz_read(found[1], places, sizeof places));
    for (int k = 0; k < WIDTH; k++)
        expect(sums[k] == values[0][k] + values[1][k] &&
               places[k] == (values[1][k] > values[0][k]));
}
