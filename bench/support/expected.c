/* The workloads again, one element at a time and in double precision, to check results against. */
#include "workload.h"

#include <math.h>

#define EXPECT(name) \
    double name##_expect(const host_inputs *in, int output __attribute__((unused)), int64_t at)

static double input(const host_inputs *in, int which, int64_t at)
{
    return (double)in->data[which][at];
}

static int64_t rows_of(const host_inputs *in)
{
    return in->shapes[0].extents[0];
}

static int64_t columns_of(const host_inputs *in)
{
    return in->shapes[0].extents[1];
}

EXPECT(triad)
{
    return input(in, 0, at) * input(in, 1, at) + input(in, 2, at);
}

EXPECT(black_scholes)
{
    double spot = input(in, 0, at), strike = input(in, 1, at), years = input(in, 2, at);
    double spread = 0.3 * sqrt(years), d1 = (log(spot / strike) + 0.065 * years) / spread;
    double discounted = strike * exp(-0.02 * years), side = output == 0 ? 1 : -1;
    return side * 0.5 *
           (spot * erfc(-side * d1 / sqrt(2)) - discounted * erfc(-side * (d1 - spread) / sqrt(2)));
}

EXPECT(haversine)
{
    double lat = input(in, 0, at), a = sin(0.5 * (lat - 0.7)),
           b = sin(0.5 * (input(in, 1, at) - 0.2));
    return 12742 * asin(sqrt(a * a + cos(0.7) * cos(lat) * b * b));
}

EXPECT(gelu_bias)
{
    double y = input(in, 0, at) + input(in, 1, at % columns_of(in));
    return 0.5 * y * (1 + tanh(0.7978846 * (y + 0.044715 * y * y * y)));
}

EXPECT(adam)
{
    double grad = input(in, 1, at), mean = 0.9 * input(in, 2, at) + 0.1 * grad;
    double var = 0.999 * input(in, 3, at) + 0.001 * grad * grad;
    return output == 1   ? mean
           : output == 2 ? var
                         : input(in, 0, at) - 0.001 * mean / (sqrt(var) + 1e-8);
}

EXPECT(squared_distance)
{
    double total = 0;
    for (int64_t i = at; i < rows_of(in); i++)
        total += (input(in, 0, i) - input(in, 1, i)) * (input(in, 0, i) - input(in, 1, i));
    return total;
}

/* The mean and variance of `count` elements of input 0. */
static void moments_of(const host_inputs *in, int64_t first, int64_t step, int64_t count,
                       double moments[2])
{
    double total = 0, squares = 0;
    for (int64_t i = 0; i < count; i++) {
        double x = input(in, 0, first + i * step);
        total += x;
        squares += x * x;
    }
    moments[0] = total / (double)count;
    moments[1] = squares / (double)count - moments[0] * moments[0];
}

EXPECT(column_stats)
{
    double moments[2];
    moments_of(in, at, columns_of(in), rows_of(in), moments);
    return moments[output];
}

EXPECT(softmax)
{
    double total = 0;
    for (int64_t i = 0; i < columns_of(in); i++)
        total += exp(input(in, 0, at - at % columns_of(in) + i));
    return exp(input(in, 0, at)) / total;
}

EXPECT(layer_norm)
{
    int64_t column = at % columns_of(in);
    double moments[2];
    moments_of(in, at - column, 1, columns_of(in), moments);
    return (input(in, 0, at) - moments[0]) / sqrt(moments[1] + 1e-5) * input(in, 1, column) +
           input(in, 2, column);
}

static double neighbour_mean(const host_inputs *in, int64_t centre)
{
    int64_t columns = columns_of(in);
    return 0.25 * (input(in, 0, centre - columns) + input(in, 0, centre + columns) +
                   input(in, 0, centre - 1) + input(in, 0, centre + 1));
}

EXPECT(jacobi_residual)
{
    int64_t columns = columns_of(in);
    if (output == 0)
        return neighbour_mean(in, (at / (columns - 2) + 1) * columns + at % (columns - 2) + 1);
    double largest = 0;
    for (int64_t row = 1; row + 1 < rows_of(in); row++)
        for (int64_t centre = row * columns + 1; centre + 1 < (row + 1) * columns; centre++)
            largest = fmax(largest, fabs(neighbour_mean(in, centre) - input(in, 0, centre)));
    return largest;
}

EXPECT(transpose_add)
{
    return input(in, 0, at) + input(in, 1, at % columns_of(in) * rows_of(in) + at / columns_of(in));
}

EXPECT(nbody)
{
    double total = 0;
    for (int64_t other = 0; other < rows_of(in); other++) {
        double d[3], r2 = 1e-3;
        for (int k = 0; k < 3; k++) {
            d[k] = input(in, k, other) - input(in, k, at);
            r2 += d[k] * d[k];
        }
        total += d[output] * input(in, 3, other) / (r2 * sqrt(r2));
    }
    return total;
}

double centre_distance(const host_inputs *in, int64_t point, int64_t centre)
{
    double total = 0;
    for (int64_t k = 0; k < columns_of(in); k++)
        total += pow(input(in, 0, point * columns_of(in) + k) -
                         input(in, 1, centre * columns_of(in) + k),
                     2);
    return total;
}

EXPECT(nearest_centre)
{
    double nearest = INFINITY;
    for (int64_t centre = 0; centre < in->shapes[1].extents[0]; centre++)
        nearest = fmin(nearest, centre_distance(in, at, centre));
    return nearest;
}

/* Samples come in order, so each sum carries on from the last. */
EXPECT(running_sum)
{
    static int64_t next;
    static double total;
    if (at < next) {
        next = 0;
        total = 0;
    }
    for (; next <= at; next++)
        total += input(in, 0, next) - input(in, 1, next);
    return total;
}

EXPECT(rgb_to_gray)
{
    return 0.2126 * input(in, 0, 3 * at) + 0.7152 * input(in, 0, 3 * at + 1) +
           0.0722 * input(in, 0, 3 * at + 2);
}

EXPECT(small_chain)
{
    double x = input(in, 0, at);
    for (int i = 0; i < 5; i++)
        x = sqrt(x * input(in, 1, at) + 0.5) - 0.25;
    return x;
}
