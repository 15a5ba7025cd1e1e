/* Every kind of public macro, nested. It is only compiled, as C and as C++, and must raise no
 * warning. */
#include <lazuli.h>
#include <lazuli/numpy.h>
#include <lazuli/toolbox.h>

static lz_array operands(lz_array x, size_t count, float single, unsigned char small, bool flag)
{
    lz_array deep = lz_add(lz_mul(lz_sub(lz_div(lz_pow(lz_sin(x), 2), count), single), small), 1.5);
    return lz_where(lz_logical_and(lz_greater(deep, -1L), flag), lz_clip(deep, 0U, 1ULL),
                    lz_astype(lz_round_to(lz_complex(x, lz_exp(lz_cos(x))), 2), LZ_FLOAT32));
}

static lz_array creation(lz_context *cx, size_t count, int columns)
{
    lz_shape shape = LZ_SHAPE(count, columns, 3);
    return lz_stack(0, lz_full(cx, LZ_FLOAT32, shape, lz_scalar(cx, LZ_FLOAT32, 0.5)),
                    lz_ones_like(lz_arange(cx, LZ_INT32, 0, count, 2)), lz_eye(cx, LZ_INT8, 3),
                    lz_linspace(cx, LZ_NO_DTYPE, 0, 1.0, columns, false),
                    lz_random_normal(cx, LZ_FLOAT32, shape, lz_subkey(1, count),
                                     lz_random_uniform(cx, LZ_FLOAT32, shape, 7), 0.1));
}

static lz_array views(lz_array x, size_t count, int width)
{
    lz_array turned = lz_transpose(lz_flip(lz_reshape(x, LZ_SHAPE(-1, count)), 0), LZ_AXES(1, 0));
    lz_array padded =
        lz_pad(lz_pad(lz_roll(turned, width, 0), 1), LZ_WIDTHS(0, width), LZ_PAD_EDGE);
    lz_array picked = lz_index(lz_index(padded, LZ_SLICE(1, -1), LZ_NEWAXIS, count), LZ_ELLIPSIS,
                               lz_index(x, LZ_FROM(width), LZ_STEP(-1)));
    return lz_concatenate(-1, lz_tile(lz_repeat(picked, 2, 0), LZ_SHAPE(1, 2)), lz_diff(lz_tril(x)),
                          lz_assign(x, lz_take(x, lz_argsort(x)), LZ_ALL, 0));
}

static lz_array reductions(lz_array x)
{
    lz_array e = lz_exp(lz_sub(x, lz_max(lz_sum(lz_cumsum(x, 0), LZ_AXES(0, 2)), -1, LZ_KEEPDIMS)));
    lz_array spread = lz_std(lz_median(lz_sort(e), 0), 0, LZ_DDOF(1), LZ_DTYPE(LZ_FLOAT64));
    return lz_scatter_add(lz_histogram(spread, 20, 0.0, 1.0), lz_bincount(lz_arg_top_k(x, 5)),
                          lz_searchsorted(lz_unique(x), lz_mean(x)));
}

bool images_use(lz_array x, size_t count)
{
    lz_array turned = lz_rotate(lz_resize(lz_median_filter(x, 3), LZ_SHAPE(count, 2)), 0.5);
    lz_array moved = lz_translate(turned, 1, 2, LZ_CUBIC, LZ_PAD_CONSTANT, 255, LZ_AXES(1, 2));
    lz_array soft = lz_convolve(lz_convolve(moved, x), lz_sobel(x, 0), LZ_CONVOLVE_SAME);
    lz_array rows = lz_nearest_neighbors(lz_label(lz_erode(soft, x, 0)), lz_iir(x, x, x));
    return lz_image_save(lz_colormap(rows, LZ_COLORMAP_HEAT, 0, lz_max(rows)), "a.png") == LZ_OK;
}

static lz_array named(lz_array x, size_t count, float single, const char *method)
{
    lz_array parts[2];
    lz_split(2, parts, lz_cov(x, LZ_KEYWORD("rowvar", false)), LZ_LIST(count), -1);
    return lz_quantile(lz_view(lz_column_stack(LZ_TUPLE(parts[0], lz_sin(x))), LZ_TYPE(LZ_INT32)),
                       LZ_LIST(single, 0.5), LZ_NOTHING, LZ_KEYWORD("method", method));
}

bool macros_use(lz_context *cx, const float *in, float *out, size_t count)
{
    lz_scope scope = lz_enter(cx);
    lz_array x = lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(count), in);
    lz_array y = lz_expr("x * count + u", x, count, LZ_AS("u", lz_expr("sin(x)", x)));
    lz_set(&y, lz_add(operands(y, count, in[0], 1, true), lz_expr("arange(3)")));
    double total = 0;
    bool done = lz_eval(views(x, count, 2), lz_keep(creation(cx, count, 3))) == LZ_OK &&
                lz_item_double(reductions(named(x, count, in[0], "lower")), &total) == LZ_OK &&
                lz_read(lz_mul(y, total), out, count * sizeof *out) == LZ_OK;
    lz_leave(scope);

    lz_options options = LZ_OPTIONS_INIT;
    lz_diagnostic diagnostic = LZ_DIAGNOSTIC_INIT;
    lz_close(lz_open(&options));
    lz_program_free(lz_parse("1", &diagnostic));
    return done;
}
