/* What a figure keeps. drawings.c fills it from arrays, and render.c turns it into pixels. */
#ifndef TOOLBOX_FIGURES_FIGURE_H
#define TOOLBOX_FIGURES_FIGURE_H

#include "toolbox/task.h"

#include <math.h>

enum {
    AXES = 3,
    LONGEST_PICTURE_SIDE = 16384
};

typedef struct point {
    double at[AXES];
} point;

static inline bool point_is_finite(point p)
{
    return isfinite(p.at[0]) && isfinite(p.at[1]) && isfinite(p.at[2]);
}

static inline point point_along(point from, point step, double times)
{
    for (int axis = 0; axis < AXES; axis++)
        from.at[axis] += times * step.at[axis];
    return from;
}

typedef enum drawing_kind {
    DRAWING_LINE,
    DRAWING_SCATTER,
    DRAWING_BARS,    /* each point is a top left corner, and the last is the bottom right one */
    DRAWING_VECTORS, /* the first half of the points are tails, and the second their tips */
    DRAWING_SURFACE, /* points and colours, in rows */
    DRAWING_IMAGE    /* colours in rows */
} drawing_kind;

typedef struct drawing {
    struct drawing *next;
    drawing_kind kind;
    bool spatial;
    lz_marker marker;
    int64_t count; /* of points */
    int64_t rows, columns;
    point *points;
    uint32_t *colors; /* 0xAARRGGBB, multiplied by alpha */
} drawing;

typedef struct axis_style {
    char *label, *format;
    bool limited, exact;
    double low, high;
} axis_style;

typedef struct panel {
    char *title;
    axis_style axes[AXES];
    drawing *first, *last;
    bool stale; /* the next drawing replaces these */
} panel;

struct lz_figure {
    int rows, columns;
    panel *panels, *selected;
};

/* Begins a task that has no context, and needs no end. False if the figure is NULL. */
bool figure_begin(task *t, lz_site site, const char *name, const lz_figure *figure);
bool figure_check(task *t, const lz_figure *figure);

bool picture_size_check(task *t, int width, int height);

/* Zeroed, or NULL with the task refused. */
void *room_for(task *t, int64_t count, size_t size);

/* A byte that is not UTF-8 would fail the whole picture, so it becomes a question mark. */
void text_mend(char *text);

/* Widens the range to hold the drawing's finite points along the axis. */
void drawing_span(const drawing *d, int axis, double *low, double *high);

void drawing_free(drawing *d);

/* The panel takes the drawing over. */
void panel_add(panel *p, drawing *d);

/* The rows of 0xXXRRGGBB, to be freed, or NULL with the task refused. */
uint32_t *figure_render(task *t, const lz_figure *figure, int width, int height);

#endif
