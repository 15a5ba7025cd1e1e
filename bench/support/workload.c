#include "workload.h"

#include <math.h>
#include <string.h>

static void triad(const lz_array *in, lz_array *out)
{
    out[0] = lz_add(lz_mul(in[0], in[1]), in[2]);
}

static lz_array normal_cdf(lz_array x)
{
    return lz_add(0.5, lz_mul(0.5, lz_erf(lz_mul(x, sqrt(0.5)))));
}

static void black_scholes(const lz_array *in, lz_array *out)
{
    const double rate = 0.02, vol = 0.3;
    lz_array spot = in[0], strike = in[1], years = in[2];
    lz_array spread = lz_mul(vol, lz_sqrt(years));
    lz_array d1 =
        lz_div(lz_add(lz_log(lz_div(spot, strike)), lz_mul(rate + 0.5 * vol * vol, years)), spread);
    lz_array discounted = lz_mul(strike, lz_exp(lz_mul(-rate, years)));
    out[0] =
        lz_sub(lz_mul(spot, normal_cdf(d1)), lz_mul(discounted, normal_cdf(lz_sub(d1, spread))));
    out[1] = lz_add(lz_sub(out[0], spot), discounted);
}

static void haversine(const lz_array *in, lz_array *out)
{
    lz_array a = lz_sin(lz_mul(0.5, lz_sub(in[0], 0.7))),
             b = lz_sin(lz_mul(0.5, lz_sub(in[1], 0.2)));
    lz_array across = lz_mul(lz_mul(lz_mul(cos(0.7), lz_cos(in[0])), b), b);
    out[0] = lz_mul(12742.0, lz_asin(lz_sqrt(lz_add(lz_mul(a, a), across))));
}

static void gelu_bias(const lz_array *in, lz_array *out)
{
    lz_array y = lz_add(in[0], in[1]);
    lz_array cubic = lz_add(y, lz_mul(lz_mul(lz_mul(0.044715, y), y), y));
    out[0] = lz_mul(lz_mul(0.5, y), lz_add(1.0, lz_tanh(lz_mul(0.7978846, cubic))));
}

static void adam(const lz_array *in, lz_array *out)
{
    lz_array weight = in[0], grad = in[1];
    out[1] = lz_add(lz_mul(0.9, in[2]), lz_mul(0.1, grad));
    out[2] = lz_add(lz_mul(0.999, in[3]), lz_mul(lz_mul(0.001, grad), grad));
    out[0] = lz_sub(weight, lz_div(lz_mul(0.001, out[1]), lz_add(lz_sqrt(out[2]), 1e-8)));
}

static void squared_distance(const lz_array *in, lz_array *out)
{
    lz_array d = lz_sub(in[0], in[1]);
    out[0] = lz_sum(lz_mul(d, d));
}

static void column_stats(const lz_array *in, lz_array *out)
{
    out[0] = lz_mean(in[0], 0);
    out[1] = lz_var(in[0], 0);
}

static lz_array as_column(lz_array x)
{
    return lz_index(x, LZ_ALL, LZ_NEWAXIS);
}

static void softmax(const lz_array *in, lz_array *out)
{
    lz_array e = lz_exp(lz_sub(in[0], as_column(lz_max(in[0], 1))));
    out[0] = lz_div(e, as_column(lz_sum(e, 1)));
}

static void layer_norm(const lz_array *in, lz_array *out)
{
    lz_array d = lz_sub(in[0], as_column(lz_mean(in[0], 1)));
    lz_array deviation = lz_sqrt(lz_add(as_column(lz_mean(lz_mul(d, d), 1)), 1e-5));
    out[0] = lz_add(lz_mul(lz_div(d, deviation), in[1]), in[2]);
}

static void jacobi_residual(const lz_array *in, lz_array *out)
{
    lz_array u = in[0];
    lz_subscript inner = LZ_SLICE(1, -1);
    lz_array vertical = lz_add(lz_index(u, LZ_TO(-2), inner), lz_index(u, LZ_FROM(2), inner));
    out[0] = lz_mul(0.25, lz_add(lz_add(vertical, lz_index(u, inner, LZ_TO(-2))),
                                 lz_index(u, inner, LZ_FROM(2))));
    out[1] = lz_max(lz_abs(lz_sub(out[0], lz_index(u, inner, inner))));
}

static void transpose_add(const lz_array *in, lz_array *out)
{
    out[0] = lz_add(in[0], lz_transpose(in[1]));
}

static void nbody(const lz_array *in, lz_array *out)
{
    lz_array d[3];
    for (int k = 0; k < 3; k++)
        d[k] = lz_sub(lz_index(in[k], LZ_NEWAXIS, LZ_ALL), as_column(in[k]));
    lz_array r2 =
        lz_add(lz_add(lz_add(lz_mul(d[0], d[0]), lz_mul(d[1], d[1])), lz_mul(d[2], d[2])), 1e-3);
    lz_array pull = lz_div(lz_index(in[3], LZ_NEWAXIS, LZ_ALL), lz_mul(r2, lz_sqrt(r2)));
    for (int k = 0; k < 3; k++)
        out[k] = lz_sum(lz_mul(d[k], pull), 1);
}

static void nearest_centre(const lz_array *in, lz_array *out)
{
    lz_array d = lz_sub(lz_index(in[0], LZ_ALL, LZ_NEWAXIS, LZ_ALL),
                        lz_index(in[1], LZ_NEWAXIS, LZ_ALL, LZ_ALL));
    out[0] = lz_argmin(lz_sum(lz_mul(d, d), 2), 1);
}

static void running_sum(const lz_array *in, lz_array *out)
{
    out[0] = lz_cumsum(lz_sub(in[0], in[1]), 0);
}

static void rgb_to_gray(const lz_array *in, lz_array *out)
{
    lz_array red = lz_index(in[0], LZ_ALL, 0), green = lz_index(in[0], LZ_ALL, 1),
             blue = lz_index(in[0], LZ_ALL, 2);
    out[0] = lz_add(lz_add(lz_mul(0.2126, red), lz_mul(0.7152, green)), lz_mul(0.0722, blue));
}

static void small_chain(const lz_array *in, lz_array *out)
{
    out[0] = in[0];
    for (int i = 0; i < 5; i++)
        out[0] = lz_sub(lz_sqrt(lz_add(lz_mul(out[0], in[1]), 0.5)), 0.25);
}

int64_t workload_size(bool gpu)
{
    return (int64_t)1 << (gpu ? 27 : 24);
}

void workloads_list(bool gpu, workload list[WORKLOAD_COUNT])
{
    int64_t n = workload_size(gpu), side = gpu ? 8192 : 4096;
    lz_shape flat = LZ_SHAPE(n), rows = LZ_SHAPE(n / 4096, 4096), row = LZ_SHAPE(4096);
    lz_shape grid = LZ_SHAPE(side, n / side), bodies = LZ_SHAPE(gpu ? 2 * side : side),
             small = LZ_SHAPE(1024);
#define ROW(name, outputs, ...)                                      \
    {                                                                \
#name, name, name##_expect, LZ_COUNT_(__VA_ARGS__), outputs, \
        {                                                            \
            __VA_ARGS__                                              \
        }                                                            \
    }
    const workload all[WORKLOAD_COUNT] = {
        ROW(triad, 1, flat, flat, flat),
        ROW(black_scholes, 2, flat, flat, flat),
        ROW(haversine, 1, flat, flat),
        ROW(gelu_bias, 1, rows, row),
        ROW(adam, 3, flat, flat, flat, flat),
        ROW(squared_distance, 1, flat, flat),
        ROW(column_stats, 2, rows),
        ROW(softmax, 1, rows),
        ROW(layer_norm, 1, rows, row, row),
        ROW(jacobi_residual, 2, grid),
        ROW(transpose_add, 1, grid, LZ_SHAPE(n / side, side)),
        ROW(nbody, 3, bodies, bodies, bodies, bodies),
        ROW(nearest_centre, 1, LZ_SHAPE(n / 64, 16), LZ_SHAPE(32, 16)),
        ROW(running_sum, 1, flat, flat),
        ROW(rgb_to_gray, 1, LZ_SHAPE(n / 2, 3)),
        ROW(small_chain, 1, small, small),
    };
    memcpy(list, all, sizeof all);
}
