/* Windows: each is a figure of the toolbox, and a window to show it unless AF_DISABLE_GRAPHICS. */
#include "compat/settings.h"
#include "compat/toolbox/matrices.h"

#include <limits.h>
#include <math.h>
#include <pthread.h>

enum {
    LONGEST_SIDE = 16384
};

/* ---- One call on a window ---- */

typedef struct visit {
    frame f;
    window_record window;
    bool whole; /* the drawing is not for a cell of the grid, so it shows at once */
} visit;

/* Held throughout, since any thread may use any handle. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* visit_finish must follow. The code for a bad window is ArrayFire's choice. */
static bool visit_begin(visit *v, const char *name, af_window handle)
{
    pthread_mutex_lock(&lock);
    handle_record found = {.window = {0}};
    frame_begin(&v->f, name);
    if (!handle_read(handle, HANDLE_WINDOW, &found))
        frame_fail(&v->f, AF_ERR_INTERNAL, "the window has been destroyed, or is not one");
    v->window = found.window;
    v->whole = false;
    return !v->f.code;
}

static af_err visit_finish(visit *v)
{
    af_err code = frame_finish(&v->f);
    pthread_mutex_unlock(&lock);
    return code == AF_ERR_NOT_CONFIGURED ? AF_ERR_NO_GFX : code;
}

static bool cell_begin(visit *v, const char *name, af_window handle, const af_cell *cell)
{
    if (!visit_begin(v, name, handle) || !check_pointer(&v->f, cell, "the cell"))
        return false;
    v->whole = cell->row < 0 || cell->col < 0;
    return frame_check(&v->f, lz_figure_select(v->window.figure, v->whole ? 0 : cell->row,
                                               v->whole ? 0 : cell->col));
}

static af_err show_finish(visit *v)
{
    if (v->window.screen && !v->f.code)
        frame_check(&v->f, lz_window_show(v->window.screen, v->window.figure));
    if (!v->f.code)
        frame_check(&v->f, lz_figure_next_frame(v->window.figure));
    return visit_finish(v);
}

/* Takes the status of the drawing, if one was made. */
static af_err draw_finish(visit *v, const af_cell *cell, lz_status status)
{
    if (frame_check(&v->f, status))
        frame_check(&v->f, lz_figure_title(v->window.figure, cell->title));
    return v->whole ? show_finish(v) : visit_finish(v);
}

/* ---- The window itself ---- */

static bool check_size(frame *f, dim_t width, dim_t height)
{
    return frame_require(
        f, width > 0 && height > 0 && width <= LONGEST_SIDE && height <= LONGEST_SIDE, AF_ERR_ARG,
        "the size is %lld by %lld, and each must be from 1 to %d", width, height, LONGEST_SIDE);
}

static void window_release(const window_record *window)
{
    lz_window_free(window->screen);
    lz_figure_free(window->figure);
}

af_err af_create_window(af_window *out, int width, int height, const char *title)
{
    frame f;
    frame_begin(&f, __func__);
    if (!check_pointer(&f, out, "the result") || !check_size(&f, width, height))
        return frame_finish(&f);
    handle_record made = {.window = {.figure = lz_figure_create()}};
    if (frame_check(&f, made.window.figure ? LZ_OK : lz_last_status()) &&
        !setting_is_on("AF_DISABLE_GRAPHICS")) {
        made.window.screen = lz_window_open_at(NULL, width, height, title);
        if (!made.window.screen)
            frame_fail(&f, AF_ERR_NO_GFX, "%s; AF_DISABLE_GRAPHICS=1 runs without windows",
                       lz_last_error());
    }
    af_window handle = f.code ? NULL : handle_create(HANDLE_WINDOW, &made);
    if (frame_require(&f, handle, AF_ERR_NO_MEM, "there is no room for another handle"))
        *out = handle;
    else
        window_release(&made.window);
    return frame_finish(&f);
}

af_err af_destroy_window(af_window wind)
{
    visit v;
    handle_record last;
    if (visit_begin(&v, __func__, wind) && handle_destroy(wind, HANDLE_WINDOW, &last))
        window_release(&last.window);
    return visit_finish(&v);
}

af_err af_set_position(af_window wind, unsigned x, unsigned y)
{
    visit v;
    if (visit_begin(&v, __func__, wind) &&
        frame_require(&v.f, (x | y) <= SHRT_MAX, AF_ERR_ARG, "%u, %u is on no screen", x, y))
        lz_window_move(v.window.screen, (int)x, (int)y);
    return visit_finish(&v);
}

af_err af_set_size(af_window wind, unsigned w, unsigned h)
{
    visit v;
    if (visit_begin(&v, __func__, wind) && check_size(&v.f, w, h) && v.window.screen)
        frame_check(&v.f, lz_window_resize(v.window.screen, (int)w, (int)h));
    return visit_finish(&v);
}

af_err af_set_title(af_window wind, const char *title)
{
    visit v;
    if (visit_begin(&v, __func__, wind))
        lz_window_set_title(v.window.screen, title);
    return visit_finish(&v);
}

af_err af_set_visibility(af_window wind, abi_bool is_visible)
{
    visit v;
    if (visit_begin(&v, __func__, wind))
        lz_window_set_visible(v.window.screen, flag_in(&is_visible));
    return visit_finish(&v);
}

af_err af_is_window_closed(abi_bool *out, af_window wind)
{
    visit v;
    if (visit_begin(&v, __func__, wind) && check_pointer(&v.f, out, "the result"))
        *out = lz_window_is_closed(v.window.screen);
    return visit_finish(&v);
}

af_err af_grid(af_window wind, int rows, int cols)
{
    visit v;
    if (visit_begin(&v, __func__, wind))
        frame_check(&v.f, lz_figure_grid(v.window.figure, rows, cols));
    return visit_finish(&v);
}

af_err af_show(af_window wind)
{
    visit v;
    visit_begin(&v, __func__, wind);
    return show_finish(&v);
}

af_err aflz_window_image(af_array *out, af_window wind, int width, int height)
{
    visit v;
    if (visit_begin(&v, __func__, wind))
        array_out(&v.f, out, lz_transpose(lz_figure_image(v.f.cx, v.window.figure, width, height)));
    return visit_finish(&v);
}

/* ---- Axes ---- */

static af_err limits_finish(visit *v, int count, const double *bounds, bool exact)
{
    for (int axis = 0; axis < count && !v->f.code; axis++, bounds += 2)
        frame_check(&v->f, lz_figure_limits(v->window.figure, axis, bounds[0], bounds[1], exact));
    return visit_finish(v);
}

af_err af_set_axes_limits_2d(af_window wind, float xmin, float xmax, float ymin, float ymax,
                             abi_bool exact, const af_cell *props)
{
    visit v;
    cell_begin(&v, __func__, wind, props);
    return limits_finish(&v, 2, (double[]){xmin, xmax, ymin, ymax}, flag_in(&exact));
}

af_err af_set_axes_limits_3d(af_window wind, float xmin, float xmax, float ymin, float ymax,
                             float zmin, float zmax, abi_bool exact, const af_cell *props)
{
    visit v;
    cell_begin(&v, __func__, wind, props);
    return limits_finish(&v, 3, (double[]){xmin, xmax, ymin, ymax, zmin, zmax}, flag_in(&exact));
}

af_err af_set_axes_limits_compute(af_window wind, af_array x, af_array y, af_array z,
                                  abi_bool exact, const af_cell *props)
{
    visit v;
    cell_begin(&v, __func__, wind, props);
    af_array handles[] = {x, y, z};
    double bounds[6] = {0}, *next = bounds;
    int count = z ? 3 : 2;
    for (int axis = 0; axis < count; axis++, next += 2) {
        lz_array values = array_in(&v.f, handles[axis]);
        if (check_real(&v.f, values) && number_out(&v.f, next, NULL, lz_nanmin(values)))
            number_out(&v.f, next + 1, NULL, lz_nanmax(values));
    }
    return limits_finish(&v, count, bounds, flag_in(&exact));
}

static af_err texts_set(const char *name, af_window wind, const af_cell *cell,
                        const char *const texts[3],
                        lz_status (*set)(lz_site, lz_figure *, int, const char *))
{
    visit v;
    cell_begin(&v, name, wind, cell);
    for (int axis = 0; axis < 3 && !v.f.code; axis++)
        frame_check(&v.f, set(LZ_HERE, v.window.figure, axis, texts[axis]));
    return visit_finish(&v);
}

af_err af_set_axes_titles(af_window wind, const char *xtitle, const char *ytitle,
                          const char *ztitle, const af_cell *props)
{
    return texts_set(__func__, wind, props, (const char *[]){xtitle, ytitle, ztitle},
                     lz_figure_label_at);
}

af_err af_set_axes_label_format(af_window wind, const char *xformat, const char *yformat,
                                const char *zformat, const af_cell *props)
{
    return texts_set(__func__, wind, props, (const char *[]){xformat, yformat, zformat},
                     lz_figure_tick_format_at);
}

/* ---- Points ---- */

/* The arrays that a call gives its points in: a matrix, or a vector for each axis. */
typedef struct point_list {
    enum {
        POINTS_MATRIX,
        POINTS_TRIPLES,
        POINTS_2D,
        POINTS_3D
    } layout;
    af_array parts[3];
} point_list;

static lz_array vector_in(frame *f, af_array handle)
{
    lz_array x = array_in(f, handle);
    if (lz_size(x) > 0 && lz_rank(lz_squeeze(x)) > 1)
        frame_fail(f, AF_ERR_SIZE, "the array, %s, is not a vector",
                   dimensions_spell(dimensions_of(x)).text);
    return lz_ravel(x);
}

/* As [n, 2] or [n, 3]. Triples may also be the columns of a matrix, or thirds of a vector. */
static lz_array points_in(frame *f, point_list given)
{
    if (given.layout >= POINTS_2D) {
        lz_array x = vector_in(f, given.parts[0]), y = vector_in(f, given.parts[1]);
        return given.layout == POINTS_2D ? lz_stack(1, x, y)
                                         : lz_stack(1, x, y, vector_in(f, given.parts[2]));
    }
    lz_array stored = array_with_rank(f, array_in(f, given.parts[0]), 2);
    if (given.layout == POINTS_MATRIX || lz_extent(stored, 0) == 3)
        return matrix_turn(stored);
    if (lz_extent(stored, 1) == 3 ||
        !frame_require(f, lz_extent(stored, 0) == 1, AF_ERR_SIZE,
                       "the points must be 3 by n, n by 3, or 3n by 1"))
        return stored;
    return matrix_turn(lz_reshape(stored, LZ_SHAPE(3, -1)));
}

/* Without a marker, a line. AF_MARKER_NONE is taken for points. */
static af_err points_draw(const char *name, af_window wind, const af_cell *cell, point_list given,
                          const af_marker_type *marker)
{
    visit v;
    cell_begin(&v, name, wind, cell);
    lz_array x = points_in(&v.f, given);
    if (!frame_require(&v.f, !marker || (unsigned)*marker <= AF_MARKER_STAR, AF_ERR_ARG,
                       "there is no marker %d", (int)*marker))
        return visit_finish(&v);
    if (!marker)
        return draw_finish(&v, cell, lz_draw_line(v.window.figure, x));
    lz_marker shape = *marker ? (lz_marker)(*marker - AF_MARKER_POINT) : LZ_MARKER_POINT;
    return draw_finish(&v, cell, lz_draw_scatter(v.window.figure, x, shape));
}

#define LIST(...) __VA_ARGS__
#define PLOTS(line, scatter, layout, parameters, arrays)                                         \
    af_err line(af_window wind, LIST parameters, const af_cell *props)                           \
    {                                                                                            \
        return points_draw(__func__, wind, props, (point_list){layout, {LIST arrays}}, NULL);    \
    }                                                                                            \
    af_err scatter(af_window wind, LIST parameters, af_marker_type marker, const af_cell *props) \
    {                                                                                            \
        return points_draw(__func__, wind, props, (point_list){layout, {LIST arrays}}, &marker); \
    }

PLOTS(af_draw_plot_nd, af_draw_scatter_nd, POINTS_MATRIX, (af_array P), (P))
PLOTS(af_draw_plot3, af_draw_scatter3, POINTS_TRIPLES, (af_array P), (P))
PLOTS(af_draw_plot, af_draw_scatter, POINTS_2D, (af_array X, af_array Y), (X, Y))
PLOTS(af_draw_plot_2d, af_draw_scatter_2d, POINTS_2D, (af_array X, af_array Y), (X, Y))
PLOTS(af_draw_plot_3d, af_draw_scatter_3d, POINTS_3D, (af_array X, af_array Y, af_array Z),
      (X, Y, Z))

static af_err vectors_draw(const char *name, af_window wind, const af_cell *cell, point_list places,
                           point_list directions)
{
    visit v;
    cell_begin(&v, name, wind, cell);
    lz_array x = points_in(&v.f, places), steps = points_in(&v.f, directions);
    return v.f.code ? visit_finish(&v)
                    : draw_finish(&v, cell, lz_draw_vectors(v.window.figure, x, steps));
}

af_err af_draw_vector_field_nd(af_window wind, af_array points, af_array directions,
                               const af_cell *props)
{
    return vectors_draw(__func__, wind, props, (point_list){POINTS_MATRIX, {points}},
                        (point_list){POINTS_MATRIX, {directions}});
}

af_err af_draw_vector_field_2d(af_window wind, af_array xPoints, af_array yPoints, af_array xDirs,
                               af_array yDirs, const af_cell *props)
{
    return vectors_draw(__func__, wind, props, (point_list){POINTS_2D, {xPoints, yPoints}},
                        (point_list){POINTS_2D, {xDirs, yDirs}});
}

af_err af_draw_vector_field_3d(af_window wind, af_array xPoints, af_array yPoints, af_array zPoints,
                               af_array xDirs, af_array yDirs, af_array zDirs, const af_cell *props)
{
    return vectors_draw(__func__, wind, props, (point_list){POINTS_3D, {xPoints, yPoints, zPoints}},
                        (point_list){POINTS_3D, {xDirs, yDirs, zDirs}});
}

/* Python's client gives the greater value first. */
af_err af_draw_hist(af_window wind, af_array X, double minval, double maxval, const af_cell *props)
{
    visit v;
    cell_begin(&v, __func__, wind, props);
    lz_array counts = vector_in(&v.f, X);
    return v.f.code ? visit_finish(&v)
                    : draw_finish(&v, props,
                                  lz_draw_histogram(v.window.figure, counts, fmin(minval, maxval),
                                                    fmax(minval, maxval)));
}

/* ---- Surfaces and images ---- */

/* The first seven have ramps of their own, and the later ones take the most alike. */
static lz_color_ramp ramp_in(frame *f, const af_cell *cell)
{
    static const lz_color_ramp later[] = {LZ_COLORMAP_HEAT, LZ_COLORMAP_MOOD, LZ_COLORMAP_MOOD,
                                          LZ_COLORMAP_SPECTRUM};
    if (!frame_require(f, (unsigned)cell->cmap <= AF_COLORMAP_VIRIDIS, AF_ERR_ARG,
                       "there is no colormap %d", (int)cell->cmap))
        return LZ_COLORMAP_GRAY;
    return cell->cmap < AF_COLORMAP_INFERNO ? (lz_color_ramp)cell->cmap
                                            : later[cell->cmap - AF_COLORMAP_INFERNO];
}

af_err af_draw_surface(af_window wind, af_array xVals, af_array yVals, af_array S,
                       const af_cell *props)
{
    visit v;
    frame *f = &v.f;
    cell_begin(&v, __func__, wind, props);
    lz_color_ramp ramp = ramp_in(f, props);
    lz_array x = array_with_rank(f, array_in(f, xVals), 2),
             y = array_with_rank(f, array_in(f, yVals), 2);
    lz_array z = array_with_rank(f, array_in(f, S), 2);
    if (lz_extent(y, 0) == 1 || lz_extent(y, 1) == 1) {
        x = lz_ravel(x);
        y = lz_reshape(y, LZ_SHAPE(lz_size(y), 1));
        z = lz_reshape(z, LZ_SHAPE(lz_size(y), lz_size(x)));
    }
    if (f->code)
        return visit_finish(&v);
    return draw_finish(
        &v, props, lz_draw_surface(v.window.figure, x, y, z, ramp ? ramp : LZ_COLORMAP_SPECTRUM));
}

/* Floats and b8 run from 0 to 1, and integers to their type's greatest. */
static double white_of(lz_dtype dtype)
{
    if (dtype_is_inexact(dtype) || dtype == LZ_BOOL)
        return 1;
    return ldexp(1, 8 * (int)lz_dtype_size(dtype) - type_is_signed_integer(dtype)) - 1;
}

af_err af_draw_image(af_window wind, af_array in, const af_cell *props)
{
    visit v;
    cell_begin(&v, __func__, wind, props);
    lz_color_ramp ramp = ramp_in(&v.f, props);
    lz_array x = array_in(&v.f, in);
    lz_array image = lz_transpose(array_with_rank(&v.f, x, dimensions_of(x).n[2] == 1 ? 2 : 3));
    if (v.f.code)
        return visit_finish(&v);
    return draw_finish(&v, props,
                       lz_draw_image(v.window.figure, image, ramp, 0, white_of(lz_dtype_of(x))));
}
