/* A panel's axes, laid out on the picture. Data is scaled into the unit square or cube, and that is
 * projected: a cube is seen from above its corner of greatest x and least y. */
#ifndef TOOLBOX_FIGURES_CHART_H
#define TOOLBOX_FIGURES_CHART_H

#include "toolbox/figures/figure.h"
#include "toolbox/figures/libraries.h"

typedef struct box {
    double left, top, width, height;
} box;

typedef struct pixel {
    double x, y;
} pixel;

typedef struct scale {
    double low, high, step; /* ticks are at the multiples of the step */
} scale;

typedef struct chart {
    void *canvas; /* a cairo_t */
    const panel *panel;
    bool spatial;
    scale scales[AXES];
    box area;  /* of the square or the cube */
    double em; /* the size of its text */
} chart;

enum {
    INK = 0x24292f
};

/* Fits the axes to the panel's drawings, within the room, and draws them. */
chart chart_draw(void *canvas, const panel *p, box room, double em);

/* From data to the unit cube, and from that to the picture. */
point chart_scale(const chart *c, point data);
pixel chart_project(const chart *c, point unit);

/* It grows towards the viewer. */
double point_nearness(point unit);

void color_set(void *canvas, uint32_t rgb);
void segment_add(void *canvas, pixel from, pixel to);

double text_width(void *canvas, const char *text);

/* One line, in the canvas's font. `share` of its width lies left of the place. */
void text_draw(void *canvas, const char *text, pixel place, double share, double em);

#endif
