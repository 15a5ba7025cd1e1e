#include "toolbox/figures/chart.h"

#include <math.h>
#include <stdio.h>

enum {
    GRID = 0xdfe3e8,
    FRAME = 0x8c959f
};

#define GREATEST 1e300 /* so that differences stay finite */
#define COS_30 0.8660254037844386

/* ---- Pens ---- */

void color_set(void *canvas, uint32_t rgb)
{
    cairo.set_source_rgb(canvas, (rgb >> 16 & 0xff) / 255.0, (rgb >> 8 & 0xff) / 255.0,
                         (rgb & 0xff) / 255.0);
}

void segment_add(void *canvas, pixel from, pixel to)
{
    cairo.move_to(canvas, from.x, from.y);
    cairo.line_to(canvas, to.x, to.y);
}

double text_width(void *canvas, const char *text)
{
    cairo_extents extents = {0};
    cairo.text_extents(canvas, text, &extents);
    return extents.x_advance;
}

void text_draw(void *canvas, const char *text, pixel place, double share, double em)
{
    if (!text)
        return;
    color_set(canvas, INK);
    cairo.move_to(canvas, place.x - share * text_width(canvas, text), place.y + 0.36 * em);
    cairo.show_text(canvas, text);
    cairo.new_path(canvas);
}

/* ---- Scales ---- */

static scale data_span(const panel *p, int axis)
{
    scale s = {.low = INFINITY, .high = -INFINITY};
    for (const drawing *d = p->first; d; d = d->next)
        drawing_span(d, axis, &s.low, &s.high);
    return s.low <= s.high ? s : (scale){.low = 0, .high = 1};
}

/* The step is 1, 2 or 5 times a power of ten, and gives at most about so many intervals. */
static scale scale_choose(const panel *p, int axis, double intervals)
{
    const axis_style *style = &p->axes[axis];
    scale s = style->limited ? (scale){.low = style->low, .high = style->high} : data_span(p, axis);
    s.low = fmin(fmax(s.low, -GREATEST), GREATEST);
    s.high = fmin(fmax(s.high, -GREATEST), GREATEST);
    if (s.high - s.low <= fmax(fabs(s.low) * 1e-13, 1 / GREATEST)) {
        double margin = fabs(s.low) < 1e-200 ? 1 : fabs(s.low) / 10;
        s.low -= margin;
        s.high += margin;
    }
    double least = (s.high - s.low) / fmin(fmax(intervals, 2), 10);
    double power = pow(10, floor(log10(least))), lead = least / power - 1e-6;
    s.step = power * (lead <= 1 ? 1 : lead <= 2 ? 2 : lead <= 5 ? 5 : 10);
    if (!style->limited || !style->exact) {
        s.low = fmin(s.low, floor(s.low / s.step + 1e-5) * s.step);
        s.high = fmax(s.high, ceil(s.high / s.step - 1e-5) * s.step);
    }
    return s;
}

typedef struct tick {
    double share; /* of the way along the axis */
    char text[128];
} tick;

/* False past the last. */
static bool tick_find(const chart *c, int axis, int number, tick *found)
{
    const scale *s = &c->scales[axis];
    const char *format = c->panel->axes[axis].format;
    double value = (ceil(s->low / s->step - 1e-5) + number) * s->step;
    double greatest = fmax(fabs(s->low), fabs(s->high));
    /* With these digits, the large numbers of an axis all have an exponent, or none has. */
    double digits = fmax(log10(greatest / s->step) + 2, greatest < 1e7 ? 7 : 1);
    found->share = (value - s->low) / (s->high - s->low);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral" /* it was checked when it was set */
    if (format)
        (void)snprintf(found->text, sizeof found->text, format, value);
#pragma GCC diagnostic pop
    if (!format)
        (void)snprintf(found->text, sizeof found->text, "%.*g", (int)fmin(digits, 17), value);
    text_mend(found->text); /* which may have been cut within a character */
    return found->share <= 1 + 1e-5;
}

static double ticks_width(const chart *c, int axis)
{
    double widest = 0;
    tick each;
    for (int k = 0; tick_find(c, axis, k, &each); k++)
        widest = fmax(widest, text_width(c->canvas, each.text));
    return widest;
}

/* ---- Projection ---- */

point chart_scale(const chart *c, point data)
{
    for (int axis = 0; axis < AXES; axis++) {
        const scale *s = &c->scales[axis];
        data.at[axis] = (data.at[axis] - s->low) / (s->high - s->low);
    }
    if (!c->spatial)
        data.at[2] = 0;
    return data;
}

static double point_forwardness(point unit)
{
    return unit.at[0] / 2 - unit.at[1] * COS_30;
}

double point_nearness(point unit)
{
    return point_forwardness(unit) * COS_30 + unit.at[2] / 2;
}

pixel chart_project(const chart *c, point unit)
{
    double right = unit.at[0], up = unit.at[1];
    if (c->spatial) {
        right = (unit.at[0] * COS_30 + unit.at[1] / 2) / (COS_30 + 0.5);
        up = (unit.at[2] * COS_30 - point_forwardness(unit) / 2 + 0.25) / (1.5 * COS_30 + 0.25);
    }
    return (pixel){c->area.left + right * c->area.width, c->area.top + (1 - up) * c->area.height};
}

/* ---- Axes ---- */

/* On the middle of a pixel, so that a level or upright line is sharp. */
static pixel grid_project(const chart *c, point unit)
{
    pixel place = chart_project(c, unit);
    return (pixel){floor(place.x) + 0.5, floor(place.y) + 0.5};
}

/* Across the walls at the back, wherever the axis has that share. */
static void grid_line_draw(const chart *c, int axis, double share)
{
    point corner = {{0, 1, 0}};
    corner.at[axis] = share;
    for (int other = 0; other < 2 + c->spatial; other++) {
        point end = corner;
        end.at[other] = 1 - end.at[other];
        if (other != axis)
            segment_add(c->canvas, grid_project(c, corner), grid_project(c, end));
    }
    cairo.stroke(c->canvas);
}

static void label_draw(const chart *c, int axis, pixel place, double angle)
{
    cairo.save(c->canvas);
    cairo.translate(c->canvas, place.x, place.y);
    cairo.rotate(c->canvas, angle);
    text_draw(c->canvas, c->panel->axes[axis].label, (pixel){0, 0}, 0.5, c->em);
    cairo.restore(c->canvas);
}

/* An axis is written along an edge of the square or cube, on its outer side. */
static void axis_write(const chart *c, int axis)
{
    bool upright = axis == 1 + c->spatial;
    point along = {{c->spatial && axis == 1, 0, 0}};
    pixel start = chart_project(c, along);
    along.at[axis] = 1;
    pixel end = chart_project(c, along);
    double angle = atan2(end.y - start.y, end.x - start.x), side = upright ? -1 : 1;
    pixel out = {-sin(angle) * side, cos(angle) * side};
    /* In space, the numbers of x and y lean away from the corner that they share. */
    double share = out.x < 0 ? 1 : out.x > 0 ? 0 : 0.5;
    double gap = (upright ? 0.5 : out.x > 0 ? 1.3 : 1) * c->em;
    tick each;
    for (int k = 0; tick_find(c, axis, k, &each); k++) {
        along.at[axis] = each.share;
        pixel place = chart_project(c, along);
        text_draw(c->canvas, each.text, (pixel){place.x + gap * out.x, place.y + gap * out.y},
                  share, c->em);
    }
    gap += ticks_width(c, axis) * fabs(out.x) + (upright ? 1 : 1.5) * c->em;
    label_draw(c, axis,
               (pixel){(start.x + end.x) / 2 + gap * out.x, (start.y + end.y) / 2 + gap * out.y},
               angle);
}

static void chart_lay_out(chart *c, box room)
{
    const axis_style *styles = c->panel->axes;
    int upright = 1 + c->spatial;
    double across = room.width / c->em / (c->spatial ? 12 : 8), down = room.height / c->em / 4.5;
    c->scales[0] = scale_choose(c->panel, 0, across);
    c->scales[1] = scale_choose(c->panel, 1, c->spatial ? down / 1.5 : down);
    c->scales[2] = scale_choose(c->panel, 2, down / 1.5);
    double left = ticks_width(c, upright) + (styles[upright].label ? 2.6 : 1.2) * c->em;
    double right = c->spatial ? ticks_width(c, 1) + 1.8 * c->em : ticks_width(c, 0) / 2 + c->em;
    double bottom = (styles[0].label && !c->spatial ? 3.6 : 2.1) * c->em;
    c->area = (box){room.left + left, room.top + c->em, fmax(room.width - left - right, 1),
                    fmax(room.height - c->em - bottom, 1)};
}

chart chart_draw(void *canvas, const panel *p, box room, double em)
{
    chart c = {.canvas = canvas, .panel = p, .em = em};
    for (const drawing *d = p->first; d; d = d->next)
        c.spatial |= d->spatial;
    chart_lay_out(&c, room);
    cairo.set_line_width(canvas, 1);
    color_set(canvas, GRID);
    tick each;
    for (int axis = 0; axis < 2 + c.spatial; axis++)
        for (int k = 0; tick_find(&c, axis, k, &each); k++)
            grid_line_draw(&c, axis, each.share);
    for (int axis = 0; axis < 2 + c.spatial; axis++) {
        color_set(canvas, FRAME);
        grid_line_draw(&c, axis, 0);
        grid_line_draw(&c, axis, 1);
        axis_write(&c, axis);
    }
    return c;
}
