/* Plots, as images or in a window.
 *
 *     lz_figure *figure = lz_figure_create();
 *     lz_figure_title(figure, "Damped");
 *     lz_draw_line(figure, lz_stack(1, t, lz_div(lz_sin(t), t)));
 *     lz_image_save(lz_figure_image(cx, figure, 800, 600), "damped.png");
 *     lz_figure_free(figure);
 *
 * A figure is a grid of panels, and calls apply to the selected one. Drawing computes its arrays
 * and keeps a copy on the host, so a figure belongs to no context or scope. One thread may use it
 * at a time. Pictures need Cairo, and windows SDL 2 as well; each is opened when first needed, and
 * without it the call is `LZ_ERROR_UNSUPPORTED`. See docs/figures.md. */
#ifndef LAZULI_TOOLBOX_FIGURES_H
#define LAZULI_TOOLBOX_FIGURES_H

#include "color.h"

LZ_BEGIN_DECLARATIONS_

/* ---- Figures ---- */

typedef struct lz_figure lz_figure;

/* With one empty panel. NULL if memory runs out. */
LZ_API lz_figure *lz_figure_create_at(lz_site site);
#define lz_figure_create() lz_figure_create_at(LZ_HERE)

/* NULL is ignored. */
LZ_API void lz_figure_free(lz_figure *figure);

/* Starts again with 1 to 64 rows and columns of empty panels, of which the first is selected. */
LZ_API lz_status lz_figure_grid_at(lz_site site, lz_figure *figure, int rows, int columns);
#define lz_figure_grid(...) lz_figure_grid_at(LZ_HERE, __VA_ARGS__)

LZ_API lz_status lz_figure_select_at(lz_site site, lz_figure *figure, int row, int column);
#define lz_figure_select(...) lz_figure_select_at(LZ_HERE, __VA_ARGS__)

/* Lets the next drawing in each panel replace what is there, for an animation. Titles and axes
 * stay. */
LZ_API lz_status lz_figure_next_frame_at(lz_site site, lz_figure *figure);
#define lz_figure_next_frame(figure) lz_figure_next_frame_at(LZ_HERE, figure)

/* The picture as uint8 [height, width, 3], each from 1 to 16,384. It needs no display. */
LZ_API lz_array lz_figure_image_at(lz_site site, lz_context *context, const lz_figure *figure,
                                   int width, int height);
#define lz_figure_image(...) lz_figure_image_at(LZ_HERE, __VA_ARGS__)

/* ---- Titles and axes ---- */

/* Texts are UTF-8, and are copied. NULL removes one. The axes x, y and z are 0, 1 and 2. */
LZ_API lz_status lz_figure_title_at(lz_site site, lz_figure *figure, const char *text);
LZ_API lz_status lz_figure_label_at(lz_site site, lz_figure *figure, int axis, const char *text);
#define lz_figure_title(...) lz_figure_title_at(LZ_HERE, __VA_ARGS__)
#define lz_figure_label(...) lz_figure_label_at(LZ_HERE, __VA_ARGS__)

/* How an axis writes its numbers, as for printf: a text with one %e, %f or %g, such as "%.1f m". */
LZ_API lz_status lz_figure_tick_format_at(lz_site site, lz_figure *figure, int axis,
                                          const char *format);
#define lz_figure_tick_format(...) lz_figure_tick_format_at(LZ_HERE, __VA_ARGS__)

/* What an axis spans. Unless they are `exact`, the limits move outward to round numbers. With NaN
 * for either, the axis follows the data, as it does at first. */
LZ_API lz_status lz_figure_limits_at(lz_site site, lz_figure *figure, int axis, double low,
                                     double high, bool exact);
#define lz_figure_limits(...) lz_figure_limits_at(LZ_HERE, __VA_ARGS__)

/* ---- Drawing ----
 *
 * Each drawing adds to the panel, in the next colour. Points are real, and [n, 2] or, in space,
 * [n, 3]. One that is not finite is left out, and breaks a line. */

LZ_API lz_status lz_draw_line_at(lz_site site, lz_figure *figure, lz_array points);
#define lz_draw_line(...) lz_draw_line_at(LZ_HERE, __VA_ARGS__)

typedef enum lz_marker {
    LZ_MARKER_POINT = 0,
    LZ_MARKER_CIRCLE = 1,
    LZ_MARKER_SQUARE = 2,
    LZ_MARKER_TRIANGLE = 3,
    LZ_MARKER_CROSS = 4,
    LZ_MARKER_PLUS = 5,
    LZ_MARKER_STAR = 6
} lz_marker;

LZ_API lz_status lz_draw_scatter_at(lz_site site, lz_figure *figure, lz_array points,
                                    lz_marker marker);
#define lz_draw_scatter(...) lz_draw_scatter_at(LZ_HERE, __VA_ARGS__)

/* A bar for each of the counts, side by side from `low` to `high`. */
LZ_API lz_status lz_draw_histogram_at(lz_site site, lz_figure *figure, lz_array counts, double low,
                                      double high);
#define lz_draw_histogram(...) lz_draw_histogram_at(LZ_HERE, __VA_ARGS__)

/* An arrow from each point. The directions have the points' shape, and are scaled alike, so that
 * the longest is about as long as evenly spread points would be apart. */
LZ_API lz_status lz_draw_vectors_at(lz_site site, lz_figure *figure, lz_array points,
                                    lz_array directions);
#define lz_draw_vectors(...) lz_draw_vectors_at(LZ_HERE, __VA_ARGS__)

/* The heights z, a matrix, over x and y, which broadcast to its shape. The ramp colours them. */
LZ_API lz_status lz_draw_surface_at(lz_site site, lz_figure *figure, lz_array x, lz_array y,
                                    lz_array z, lz_color_ramp ramp);
#define lz_draw_surface(...) lz_draw_surface_at(LZ_HERE, __VA_ARGS__)

/* An image, in its own proportions and without axes. It replaces what the panel has, as any later
 * drawing replaces it. [rows, columns] is coloured by the ramp, and a last axis of 3 or 4 is RGB or
 * RGB and alpha. Values run from `low` to `high`; with NaN for either, from the least that is
 * finite to the greatest. A side has at most 32,767 pixels. */
LZ_API lz_status lz_draw_image_at(lz_site site, lz_figure *figure, lz_array image,
                                  lz_color_ramp ramp, double low, double high);
#define lz_draw_image(...) lz_draw_image_at(LZ_HERE, __VA_ARGS__)

/* ---- Windows ----
 *
 * Nothing runs in the background: a window answers its user during lz_window_show and
 * lz_window_is_closed. */

typedef struct lz_window lz_window;

/* NULL, with an error, if there is no display. */
LZ_API lz_window *lz_window_open_at(lz_site site, int width, int height, const char *title);
#define lz_window_open(...) lz_window_open_at(LZ_HERE, __VA_ARGS__)

/* NULL is ignored. */
LZ_API void lz_window_free(lz_window *window);

/* Draws the figure at the size that the window has now. */
LZ_API lz_status lz_window_show_at(lz_site site, lz_window *window, const lz_figure *figure);
#define lz_window_show(...) lz_window_show_at(LZ_HERE, __VA_ARGS__)

/* Whether its user has closed it, or pressed Escape in it. True for NULL. */
LZ_API bool lz_window_is_closed(lz_window *window);

LZ_API lz_status lz_window_resize_at(lz_site site, lz_window *window, int width, int height);
#define lz_window_resize(...) lz_window_resize_at(LZ_HERE, __VA_ARGS__)

/* These ignore a window that is NULL. */
LZ_API void lz_window_move(lz_window *window, int x, int y);
LZ_API void lz_window_set_title(lz_window *window, const char *title);
LZ_API void lz_window_set_visible(lz_window *window, bool visible);

LZ_END_DECLARATIONS_

#endif
