/* From drawings to pixels. Cairo's coordinates have 24 bits, so whatever lies outside the axes is
 * cut off here, in the unit cube. */
#include "toolbox/figures/chart.h"

#include <math.h>
#include <stdlib.h>

enum {
    PAPER = 0xffffff,
    SMALLEST_TEXT = 8,
    SEGMENTS_AT_ONCE = 128 /* the cost of a stroke grows with its crossings */
};

#define TURN 6.283185307179586
#define SLACK 1e-9

static const uint32_t series_colors[] = {0x2660c4, 0xe0701a, 0x23924d, 0xcc3340,
                                         0x8250c8, 0x13969e, 0x96622e, 0xd0509a};

static bool share_is_inside(double share)
{
    return share >= -SLACK && share <= 1 + SLACK;
}

static bool point_is_inside(point unit)
{
    return share_is_inside(unit.at[0]) && share_is_inside(unit.at[1]) &&
           share_is_inside(unit.at[2]);
}

static point point_clamp(point unit)
{
    for (int axis = 0; axis < AXES; axis++)
        unit.at[axis] = fmin(fmax(unit.at[axis], 0), 1);
    return unit;
}

/* ---- Lines and markers ---- */

/* Adds the part that is inside, by Liang and Barsky's method. */
static void inside_add(const chart *c, point from, point to)
{
    point step = point_along(to, from, -1);
    double enters = 0, leaves = 1;
    for (int axis = 0; axis < AXES; axis++) {
        if (step.at[axis] == 0 && !share_is_inside(from.at[axis]))
            return;
        if (step.at[axis] == 0)
            continue;
        double low = -from.at[axis] / step.at[axis], high = (1 - from.at[axis]) / step.at[axis];
        enters = fmax(enters, fmin(low, high));
        leaves = fmin(leaves, fmax(low, high));
    }
    if (point_is_finite(step) && enters <= leaves)
        segment_add(c->canvas, chart_project(c, point_clamp(point_along(from, step, enters))),
                    chart_project(c, point_clamp(point_along(from, step, leaves))));
}

static pixel pixel_towards(pixel from, double angle, double distance)
{
    return (pixel){from.x + distance * cos(angle), from.y + distance * sin(angle)};
}

static void marker_draw(void *canvas, lz_marker marker, pixel centre, double radius)
{
    /* The corners of a polygon, or the spokes of a star; the first is at a share of a turn. */
    static const struct {
        int corners;
        double first;
    } shapes[] = {[LZ_MARKER_SQUARE] = {4, 0.125},
                  [LZ_MARKER_TRIANGLE] = {3, -0.25},
                  [LZ_MARKER_CROSS] = {4, 0.125},
                  [LZ_MARKER_PLUS] = {4, 0},
                  [LZ_MARKER_STAR] = {6, 0.25}};
    if (marker <= LZ_MARKER_CIRCLE)
        cairo.arc(canvas, centre.x, centre.y, radius * (marker == LZ_MARKER_POINT ? 0.45 : 0.8), 0,
                  TURN);
    for (int k = 0; k < shapes[marker].corners; k++) {
        double step = TURN / shapes[marker].corners, angle = shapes[marker].first * TURN + k * step;
        segment_add(canvas, pixel_towards(centre, angle, radius),
                    marker >= LZ_MARKER_CROSS ? centre
                                              : pixel_towards(centre, angle + step, radius));
    }
    (marker == LZ_MARKER_POINT ? cairo.fill : cairo.stroke)(canvas);
}

static void point_mark(const chart *c, point data, lz_marker marker)
{
    point unit = chart_scale(c, data);
    if (point_is_inside(unit))
        marker_draw(c->canvas, marker, chart_project(c, unit), 0.4 * c->em);
}

static void scatter_draw(const chart *c, const drawing *d)
{
    for (int64_t k = 0; k < d->count; k++)
        point_mark(c, d->points[k], d->marker);
}

static bool point_is_alone(const drawing *d, int64_t k)
{
    return !(k > 0 && point_is_finite(d->points[k - 1])) &&
           !(k + 1 < d->count && point_is_finite(d->points[k + 1]));
}

/* A point that no segment reaches gets a dot. */
static void line_draw(const chart *c, const drawing *d)
{
    for (int64_t k = 1; k < d->count; k++) {
        inside_add(c, chart_scale(c, d->points[k - 1]), chart_scale(c, d->points[k]));
        if (k % SEGMENTS_AT_ONCE == 0)
            cairo.stroke(c->canvas);
    }
    cairo.stroke(c->canvas);
    for (int64_t k = 0; k < d->count; k++)
        if (point_is_alone(d, k))
            point_mark(c, d->points[k], LZ_MARKER_POINT);
}

static void polygon_add(const chart *c, const point corners[4])
{
    for (int k = 0; k < 4; k++) {
        pixel place = chart_project(c, point_clamp(corners[k]));
        (k ? cairo.line_to : cairo.move_to)(c->canvas, place.x, place.y);
    }
    cairo.close_path(c->canvas);
}

static void bars_draw(const chart *c, const drawing *d)
{
    double ground = chart_scale(c, d->points[d->count - 1]).at[1];
    for (int64_t k = 0; k + 1 < d->count; k++) {
        point corner = chart_scale(c, d->points[k]);
        double left = corner.at[0], right = chart_scale(c, d->points[k + 1]).at[0];
        /* Wide bars stand a pixel apart, and narrow ones are at least that wide. */
        double hair = 1 / c->area.width;
        right = right - left > 5 * hair ? right - hair : fmax(right, left + hair);
        if (point_is_finite(corner))
            polygon_add(
                c, (point[]){{{left, ground}}, corner, {{right, corner.at[1]}}, {{right, ground}}});
    }
    cairo.fill(c->canvas);
}

/* ---- Vector fields ---- */

static void barbs_add(const chart *c, pixel tail, pixel tip)
{
    double back = atan2(tail.y - tip.y, tail.x - tip.x);
    double barb = fmin(0.35 * hypot(tail.x - tip.x, tail.y - tip.y), 0.7 * c->em);
    segment_add(c->canvas, tip, pixel_towards(tip, back + 0.45, barb));
    segment_add(c->canvas, tip, pixel_towards(tip, back - 0.45, barb));
}

static void vectors_draw(const chart *c, const drawing *d)
{
    for (int64_t k = 0, arrows = d->count / 2; k < arrows; k++) {
        point tail = chart_scale(c, d->points[k]), tip = chart_scale(c, d->points[arrows + k]);
        inside_add(c, tail, tip);
        if (point_is_finite(tail) && point_is_inside(tip))
            barbs_add(c, chart_project(c, tail), chart_project(c, tip));
        cairo.stroke(c->canvas);
    }
}

/* ---- Surfaces ---- */

typedef struct facet {
    double nearness;
    int64_t first; /* among the points */
} facet;

static int facet_compare(const void *a, const void *b)
{
    double first = ((const facet *)a)->nearness, second = ((const facet *)b)->nearness;
    return (first > second) - (first < second);
}

static int64_t facet_corner(const drawing *d, int64_t first, int corner)
{
    return first + (corner == 1 || corner == 2) + (corner >= 2) * d->columns;
}

/* False if it is not to be drawn. Heights beyond the limits stop at them. */
static bool facet_find(const chart *c, const drawing *d, int64_t first, point corners[4])
{
    for (int k = 0; k < 4; k++) {
        corners[k] = chart_scale(c, d->points[facet_corner(d, first, k)]);
        if (!point_is_finite(corners[k]))
            return false;
        corners[k].at[2] = point_clamp(corners[k]).at[2];
        if (!point_is_inside(corners[k]))
            return false;
    }
    return true;
}

/* The mean of its corners' colours, darker as it turns from a light above and to the left. */
static void facet_color_set(const chart *c, const drawing *d, int64_t first, const point corners[4])
{
    point p = point_along(corners[2], corners[0], -1), q = point_along(corners[3], corners[1], -1);
    double x = p.at[1] * q.at[2] - p.at[2] * q.at[1], y = p.at[2] * q.at[0] - p.at[0] * q.at[2];
    double z = p.at[0] * q.at[1] - p.at[1] * q.at[0];
    double lit = fmin(fabs(-0.36 * x - 0.48 * y + 0.8 * z) / hypot(hypot(x, y), z), 1);
    double channels[3] = {0};
    for (int k = 0; k < 4; k++)
        for (int channel = 0; channel < 3; channel++)
            channels[channel] += (d->colors[facet_corner(d, first, k)] >> 8 * channel & 0xff) *
                                 (0.6 + 0.4 * lit) / (4 * 255);
    cairo.set_source_rgb(c->canvas, channels[2], channels[1], channels[0]);
}

/* From the back to the front. An outline closes the seams between facets. */
static void surface_draw(task *t, const chart *c, const drawing *d)
{
    facet *facets = room_for(t, d->count, sizeof *facets);
    if (!facets)
        return;
    size_t count = 0;
    point corners[4];
    for (int64_t first = 0; first + d->columns < d->count; first++)
        if ((first + 1) % d->columns != 0 && facet_find(c, d, first, corners))
            facets[count++] =
                (facet){point_nearness(corners[0]) + point_nearness(corners[2]), first};
    qsort(facets, count, sizeof *facets, facet_compare);
    cairo.set_line_width(c->canvas, 0.8);
    for (size_t k = 0; k < count; k++) {
        facet_find(c, d, facets[k].first, corners);
        facet_color_set(c, d, facets[k].first, corners);
        polygon_add(c, corners);
        cairo.fill_preserve(c->canvas);
        cairo.stroke(c->canvas);
    }
    free(facets);
}

/* ---- Panels ---- */

static void image_draw(void *canvas, const drawing *d, box room)
{
    double columns = (double)d->columns, rows = (double)d->rows;
    double zoom = fmin(room.width / columns, room.height / rows);
    double width = fmax(round(columns * zoom), 1), height = fmax(round(rows * zoom), 1);
    void *source = cairo.image_surface_create_for_data(d->colors, CAIRO_ARGB32, (int)d->columns,
                                                       (int)d->rows, 4 * (int)d->columns);
    cairo.translate(canvas, floor(room.left + (room.width - width) / 2),
                    floor(room.top + (room.height - height) / 2));
    cairo.scale(canvas, width / columns, height / rows);
    cairo.set_source_surface(canvas, source, 0, 0);
    cairo.pattern_set_extend(cairo.get_source(canvas), CAIRO_EXTEND_PAD);
    cairo.pattern_set_filter(cairo.get_source(canvas),
                             zoom < 1 ? CAIRO_FILTER_GOOD : CAIRO_FILTER_NEAREST);
    cairo.rectangle(canvas, 0, 0, columns, rows);
    cairo.fill(canvas);
    cairo.surface_destroy(source);
}

static void drawings_draw(task *t, const chart *c)
{
    static void (*const flat[])(const chart *,
                                const drawing *) = {[DRAWING_LINE] = line_draw,
                                                    [DRAWING_SCATTER] = scatter_draw,
                                                    [DRAWING_BARS] = bars_draw,
                                                    [DRAWING_VECTORS] = vectors_draw};
    size_t series = 0;
    for (const drawing *d = c->panel->first; d; d = d->next) {
        color_set(c->canvas,
                  series_colors[series++ % (sizeof series_colors / sizeof *series_colors)]);
        cairo.set_line_width(c->canvas, c->em / (d->kind == DRAWING_LINE ? 7 : 10));
        if (d->kind == DRAWING_SURFACE)
            surface_draw(t, c, d);
        else
            flat[d->kind](c, d);
    }
}

/* A long one shrinks to fit. If it would be too small to read, its end is lost. */
static void title_draw(void *canvas, const char *title, box band, double size)
{
    double room = band.width - size;
    cairo.set_font_size(canvas, size);
    while (size > SMALLEST_TEXT && text_width(canvas, title) > room) {
        size = fmax(0.95 * size, SMALLEST_TEXT);
        cairo.set_font_size(canvas, size);
    }
    double width = fmin(text_width(canvas, title), room);
    text_draw(canvas, title,
              (pixel){band.left + (band.width - width) / 2, band.top + 0.55 * band.height}, 0,
              size);
}

static void panel_draw(task *t, void *canvas, const panel *p, box room)
{
    double em = fmax(fmin(room.width / 55, room.height / 40), 10);
    cairo.rectangle(canvas, room.left, room.top, room.width, room.height);
    cairo.clip(canvas);
    if (p->title && *p->title) {
        double band = round(2.2 * em);
        title_draw(canvas, p->title, (box){room.left, room.top, room.width, band}, 1.2 * em);
        room.top += band;
        room.height -= band;
    }
    if (!p->first || room.width < 1 || room.height < 1)
        return;
    cairo.set_font_size(canvas, em);
    if (p->first->kind == DRAWING_IMAGE) {
        image_draw(canvas, p->first, room);
    } else {
        chart c = chart_draw(canvas, p, room, em);
        drawings_draw(t, &c);
    }
}

static box cell_of(const lz_figure *figure, int cell, int width, int height)
{
    int row = cell / figure->columns, column = cell % figure->columns;
    int left = column * width / figure->columns, right = (column + 1) * width / figure->columns;
    int top = row * height / figure->rows, bottom = (row + 1) * height / figure->rows;
    return (box){left, top, right - left, bottom - top};
}

uint32_t *figure_render(task *t, const lz_figure *figure, int width, int height)
{
    uint32_t *pixels = cairo_require(t) ? room_for(t, (int64_t)width * height, 4) : NULL;
    if (!pixels)
        return NULL;
    void *surface =
        cairo.image_surface_create_for_data(pixels, CAIRO_RGB24, width, height, 4 * width);
    void *canvas = cairo.create(surface);
    color_set(canvas, PAPER);
    cairo.paint(canvas);
    cairo.select_font_face(canvas, "sans-serif", 0, 0);
    cairo.set_line_cap(canvas, CAIRO_ROUND);
    cairo.set_line_join(canvas, CAIRO_ROUND);
    for (int cell = 0; cell < figure->rows * figure->columns; cell++) {
        cairo.save(canvas);
        panel_draw(t, canvas, &figure->panels[cell], cell_of(figure, cell, width, height));
        cairo.restore(canvas);
    }
    if (cairo.status(canvas) != 0)
        task_refuse(t, LZ_ERROR_ARGUMENT, "Cairo cannot draw the figure: %s",
                    cairo.status_to_string(cairo.status(canvas)));
    cairo.destroy(canvas);
    cairo.surface_destroy(surface);
    if (t->status == LZ_OK)
        return pixels;
    free(pixels);
    return NULL;
}
