/* The life of a figure, its grid, and the titles and axes of its panels. */
#include "toolbox/figures/figure.h"

#include "support/utf8.h"
#include "toolbox/files/access.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_GRID_SIDE = 64
};

bool figure_check(task *t, const lz_figure *figure)
{
    return pointer_check(t, figure, "figure");
}

bool figure_begin(task *t, lz_site site, const char *name, const lz_figure *figure)
{
    *t = (task){.site = site, .name = name};
    return figure_check(t, figure);
}

bool picture_size_check(task *t, int width, int height)
{
    return range_check(t, "the width", width, 1, LONGEST_PICTURE_SIDE) &&
           range_check(t, "the height", height, 1, LONGEST_PICTURE_SIDE);
}

void *room_for(task *t, int64_t count, size_t size)
{
    void *room = calloc((size_t)count + 1, size);
    if (!room)
        task_refuse(t, LZ_ERROR_MEMORY, "the host is out of memory");
    return room;
}

/* ---- Panels ---- */

void drawing_span(const drawing *d, int axis, double *low, double *high)
{
    for (int64_t k = 0; k < d->count; k++)
        if (point_is_finite(d->points[k])) {
            *low = fmin(*low, d->points[k].at[axis]);
            *high = fmax(*high, d->points[k].at[axis]);
        }
}

void drawing_free(drawing *d)
{
    while (d) {
        drawing *next = d->next;
        free(d->points);
        free(d->colors);
        free(d);
        d = next;
    }
}

void panel_add(panel *p, drawing *d)
{
    if (p->first && !p->stale && d->kind != DRAWING_IMAGE && p->first->kind != DRAWING_IMAGE) {
        p->last->next = d;
    } else {
        drawing_free(p->first);
        p->first = d;
    }
    p->last = d;
    p->stale = false;
}

static void panels_free(lz_figure *figure)
{
    for (int k = 0; k < figure->rows * figure->columns; k++) {
        panel *p = &figure->panels[k];
        drawing_free(p->first);
        free(p->title);
        for (int axis = 0; axis < AXES; axis++) {
            free(p->axes[axis].label);
            free(p->axes[axis].format);
        }
    }
    free(figure->panels);
}

static bool panels_make(task *t, lz_figure *figure, int rows, int columns)
{
    panel *panels = room_for(t, (int64_t)rows * columns, sizeof *panels);
    if (panels) {
        panels_free(figure);
        *figure = (lz_figure){rows, columns, panels, panels};
    }
    return panels != NULL;
}

lz_figure *lz_figure_create_at(lz_site site)
{
    task t[1] = {{.site = site, .name = "figure_create"}};
    lz_figure *figure = room_for(t, 1, sizeof *figure);
    if (figure && panels_make(t, figure, 1, 1))
        return figure;
    free(figure);
    return NULL;
}

void lz_figure_free(lz_figure *figure)
{
    if (figure)
        panels_free(figure);
    free(figure);
}

lz_status lz_figure_grid_at(lz_site site, lz_figure *figure, int rows, int columns)
{
    task t[1];
    if (figure_begin(t, site, "figure_grid", figure) &&
        range_check(t, "the number of rows", rows, 1, LONGEST_GRID_SIDE) &&
        range_check(t, "the number of columns", columns, 1, LONGEST_GRID_SIDE))
        panels_make(t, figure, rows, columns);
    return t->status;
}

lz_status lz_figure_select_at(lz_site site, lz_figure *figure, int row, int column)
{
    task t[1];
    if (figure_begin(t, site, "figure_select", figure) &&
        range_check(t, "the row", row, 0, figure->rows - 1) &&
        range_check(t, "the column", column, 0, figure->columns - 1))
        figure->selected = &figure->panels[row * figure->columns + column];
    return t->status;
}

lz_status lz_figure_next_frame_at(lz_site site, lz_figure *figure)
{
    task t[1];
    if (figure_begin(t, site, "figure_next_frame", figure))
        for (int k = 0; k < figure->rows * figure->columns; k++)
            figure->panels[k].stale = true;
    return t->status;
}

/* ---- Titles and axes ---- */

void text_mend(char *text)
{
    for (size_t length = 0; *text; text += length)
        if (utf8_decode(text, &length) < 0)
            *text = '?';
}

static void text_replace(task *t, char **place, const char *text)
{
    char *copy = text ? room_for(t, (int64_t)strlen(text), 1) : NULL;
    if (text && !copy)
        return;
    if (text)
        text_mend(memcpy(copy, text, strlen(text) + 1));
    free(*place);
    *place = copy;
}

lz_status lz_figure_title_at(lz_site site, lz_figure *figure, const char *text)
{
    task t[1];
    if (figure_begin(t, site, "figure_title", figure))
        text_replace(t, &figure->selected->title, text);
    return t->status;
}

static axis_style *axis_begin(task *t, lz_site site, const char *name, lz_figure *figure, int axis)
{
    bool ready = figure_begin(t, site, name, figure) && range_check(t, "the axis", axis, 0, 2);
    return ready ? &figure->selected->axes[axis] : NULL;
}

lz_status lz_figure_label_at(lz_site site, lz_figure *figure, int axis, const char *text)
{
    task t[1];
    axis_style *style = axis_begin(t, site, "figure_label", figure, axis);
    if (style)
        text_replace(t, &style->label, text);
    return t->status;
}

static const char *digits_skip(const char *text)
{
    size_t count = strspn(text, "0123456789");
    return text + (count > 2 ? 2 : count);
}

/* Whether printf would read exactly one double for it. */
static bool format_is_safe(const char *format)
{
    int conversions = 0;
    for (const char *at = strchr(format, '%'); at; at = strchr(at + 1, '%')) {
        if (*++at == '%')
            continue;
        at = digits_skip(at + strspn(at, "+- #0"));
        if (*at == '.')
            at = digits_skip(at + 1);
        at += *at == 'l';
        if (!*at || !strchr("eEfFgG", *at))
            return false;
        conversions++;
    }
    return conversions == 1;
}

lz_status lz_figure_tick_format_at(lz_site site, lz_figure *figure, int axis, const char *format)
{
    task t[1];
    axis_style *style = axis_begin(t, site, "figure_tick_format", figure, axis);
    if (style && format && !format_is_safe(format))
        task_refuse(t, LZ_ERROR_ARGUMENT,
                    "the format \"%s\" must have one %%e, %%f or %%g, with a width and a precision "
                    "below 100",
                    format);
    else if (style)
        text_replace(t, &style->format, format);
    return t->status;
}

lz_status lz_figure_limits_at(lz_site site, lz_figure *figure, int axis, double low, double high,
                              bool exact)
{
    task t[1];
    axis_style *style = axis_begin(t, site, "figure_limits", figure, axis);
    if (style && (low > high || isinf(low) || isinf(high)))
        task_refuse(t, LZ_ERROR_ARGUMENT, "the limits must be finite, with the lower one first");
    else if (style)
        *style = (axis_style){style->label, style->format, low <= high, exact, low, high};
    return t->status;
}

/* ---- The picture ---- */

lz_array lz_figure_image_at(lz_site site, lz_context *context, const lz_figure *figure, int width,
                            int height)
{
    task t[1];
    bool ready = task_begin_in(t, site, "figure_image", context) && figure_check(t, figure) &&
                 picture_size_check(t, width, height);
    uint32_t *pixels = ready ? figure_render(t, figure, width, height) : NULL;
    if (!pixels)
        return task_finish(t, t->failure);
    /* Devices are little-endian, so the bytes are blue, green, red and one to spare. */
    lz_array bytes = lz_from_host(context, LZ_UINT8, LZ_SHAPE(height, width, 4), (void *)pixels);
    free(pixels);
    return task_finish(t, lz_flip(axis_narrow(t, bytes, 2, 0, 3), 2));
}
