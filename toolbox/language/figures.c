/* lazuli/toolbox/figures.h in the language. Each function draws one panel, and gives its image. */
#include "toolbox/language/bindings.h"

#include <math.h>

/* The parameters that follow each function's own. */
#define PICTURE "*, title=None, width=800, height=600"
#define CHART PICTURE ", xlabel=None, ylabel=None, zlabel=None, xlim=None, ylim=None, zlim=None"

enum {
    TITLE = 0,
    WIDTH = 1,
    HEIGHT = 2,
    LABELS = 3,
    LIMITS = 6
};

typedef struct plot_kind {
    void (*draw)(lz_invocation *call, lz_figure *figure);
    int parameters; /* of its own */
    bool has_axes;
} plot_kind;

static void status_pass(lz_invocation *call, lz_status status)
{
    if (status != LZ_OK)
        lz_invocation_fail(call, status, lz_last_error());
}

static const char *argument_text(lz_invocation *call, int argument)
{
    return argument_is_none(call, argument) ? NULL : lz_argument_string(call, argument);
}

static double argument_bound(lz_invocation *call, int argument)
{
    return argument_is_none(call, argument) ? NAN : lz_argument_real(call, argument);
}

static void axes_apply(lz_invocation *call, lz_figure *figure, int first)
{
    for (int axis = 0; axis < 3; axis++) {
        int limits = first + LIMITS + axis;
        status_pass(call,
                    lz_figure_label(figure, axis, argument_text(call, first + LABELS + axis)));
        if (argument_is_none(call, limits))
            continue;
        if (lz_argument_length(call, limits) != 2)
            lz_invocation_fail(call, LZ_ERROR_PROGRAM, "limits are (low, high)");
        double low = lz_argument_real(call, lz_argument_item(call, limits, 0));
        double high = lz_argument_real(call, lz_argument_item(call, limits, 1));
        status_pass(call, lz_figure_limits(figure, axis, low, high, true));
    }
}

static void call_plot(lz_invocation *call, void *data)
{
    const plot_kind *kind = data;
    lz_figure *figure = lz_figure_create();
    status_pass(call, figure ? LZ_OK : lz_last_status());
    status_pass(call, lz_figure_title(figure, argument_text(call, kind->parameters + TITLE)));
    if (kind->has_axes)
        axes_apply(call, figure, kind->parameters);
    int width = argument_int(call, kind->parameters + WIDTH);
    int height = argument_int(call, kind->parameters + HEIGHT);
    kind->draw(call, figure);
    if (lz_invocation_status(call) == LZ_OK)
        lz_return(call, lz_figure_image(lz_invocation_context(call), figure, width, height));
    lz_figure_free(figure);
}

/* ---- Series ---- */

enum {
    MOST_SERIES = 1024
};

/* A vector as one column. All get one type, which integers beside floats might not find. */
static lz_array argument_columns(lz_invocation *call, int argument)
{
    lz_array x = lz_argument_array(call, argument);
    if (lz_status_of(x) == LZ_OK && lz_rank(x) != 1 && lz_rank(x) != 2)
        lz_invocation_fail(call, LZ_ERROR_SHAPE,
                           "give vectors, or matrices with a column for each series");
    x = lz_astype(x, dtype_widest(call, lz_dtype_of(x)));
    return lz_rank(x) == 1 ? lz_expand_dims(x, 1) : x;
}

/* x, y and z as [points, series, axes]. Alone, the first argument is y. */
static lz_array argument_series(lz_invocation *call)
{
    lz_array x = argument_columns(call, 0), y = x;
    if (argument_is_none(call, 1))
        x = lz_expand_dims(
            lz_arange(lz_invocation_context(call), dtype_widest(call, LZ_FLOAT32), lz_extent(y, 0)),
            1);
    else
        y = argument_columns(call, 1);
    lz_array z = argument_is_none(call, 2) ? y : argument_columns(call, 2);
    lz_array all = lz_logical_or(lz_logical_or(x, y), z);
    status_pass(call, lz_status_of(all));
    lz_shape shape = lz_extents(all);
    x = lz_broadcast_to(x, shape);
    y = lz_broadcast_to(y, shape);
    return argument_is_none(call, 2) ? lz_stack(2, x, y)
                                     : lz_stack(2, x, y, lz_broadcast_to(z, shape));
}

/* Without a marker, as lines. */
static void series_draw(lz_invocation *call, lz_figure *figure, const lz_marker *marker)
{
    lz_array series = argument_series(call);
    status_pass(call, lz_status_of(series));
    if (lz_extent(series, 1) > MOST_SERIES)
        lz_invocation_fail(call, LZ_ERROR_LIMIT, "each column is a series, and there may be 1,024");
    for (int64_t k = 0; k < lz_extent(series, 1) && lz_invocation_status(call) == LZ_OK; k++) {
        lz_array points = lz_index(series, LZ_ALL, k);
        status_pass(call, marker ? lz_draw_scatter(figure, points, *marker)
                                 : lz_draw_line(figure, points));
    }
}

static void line_draw(lz_invocation *call, lz_figure *figure)
{
    series_draw(call, figure, NULL);
}

static void scatter_draw(lz_invocation *call, lz_figure *figure)
{
    static const char *const markers[] = {"point", "circle", "square", "triangle",
                                          "cross", "plus",   "star",   NULL};
    series_draw(call, figure, &(lz_marker){(lz_marker)lz_argument_choice(call, 3, markers)});
}

/* ---- The others ---- */

static void histogram_draw(lz_invocation *call, lz_figure *figure)
{
    lz_array counts = lz_argument_array(call, 0);
    double low = lz_argument_real(call, 1);
    double high =
        argument_is_none(call, 2) ? low + (double)lz_size(counts) : lz_argument_real(call, 2);
    status_pass(call, lz_draw_histogram(figure, counts, low, high));
}

static void vectors_draw(lz_invocation *call, lz_figure *figure)
{
    status_pass(call,
                lz_draw_vectors(figure, lz_argument_array(call, 0), lz_argument_array(call, 1)));
}

static void surface_draw(lz_invocation *call, lz_figure *figure)
{
    lz_array z = lz_argument_array(call, 0), places[2];
    if (lz_status_of(z) == LZ_OK && lz_rank(z) != 2)
        lz_invocation_fail(call, LZ_ERROR_SHAPE, "the heights must have 2 axes");
    for (int k = 0; k < 2; k++)
        places[k] = argument_is_none(call, 1 + k)
                        ? lz_arange(lz_invocation_context(call), LZ_INT32, lz_extent(z, 1 - k))
                        : lz_argument_array(call, 1 + k);
    if (lz_rank(places[1]) == 1)
        places[1] = lz_expand_dims(places[1], 1);
    status_pass(call, lz_draw_surface(figure, places[0], places[1], z, argument_ramp(call, 3)));
}

/* Colours span what an image file's would, and other values their own range. */
static void image_draw(lz_invocation *call, lz_figure *figure)
{
    lz_array x = lz_argument_array(call, 0);
    double low = argument_bound(call, 2), high = argument_bound(call, 3);
    if (isnan(low) != isnan(high))
        lz_invocation_fail(call, LZ_ERROR_PROGRAM, "give both low and high, or neither");
    if (isnan(low) && lz_rank(x) == 3) {
        low = 0;
        high = lz_dtype_of(x) == LZ_UINT8    ? UINT8_MAX
               : lz_dtype_of(x) == LZ_UINT16 ? UINT16_MAX
                                             : 1;
    }
    status_pass(call, lz_draw_image(figure, x, argument_ramp(call, 1), low, high));
}

static const plot_kind line = {line_draw, 3, true}, scatter = {scatter_draw, 4, true},
                       histogram = {histogram_draw, 3, true}, vectors = {vectors_draw, 2, true},
                       surface = {surface_draw, 4, true}, image = {image_draw, 4, false};

const binding figure_bindings[] = {
    {"plot.line(x, y=None, z=None, " CHART ")", call_plot, &line},
    {"plot.scatter(x, y=None, z=None, marker='point', " CHART ")", call_plot, &scatter},
    {"plot.histogram(counts, low=0, high=None, " CHART ")", call_plot, &histogram},
    {"plot.vectors(points, directions, " CHART ")", call_plot, &vectors},
    {"plot.surface(z, x=None, y=None, ramp='spectrum', " CHART ")", call_plot, &surface},
    {"plot.image(x, ramp='gray', low=None, high=None, " PICTURE ")", call_plot, &image},
    {0}};
