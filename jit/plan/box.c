#include "jit/plan/box.h"

#include <math.h>

/* Of an axis, so that a test's other outcome cannot hold on as much. */
#define LEAST_PART 0.6

/* Doubles cannot overflow here, and are exact below this. */
#define EXACT_LIMIT 0x1p52

box box_whole(const cluster *d, axis_set free)
{
    box b = {.free = free};
    for (int axis = 0; axis < d->axis_count; axis++)
        b.end[axis] = d->extents[axis];
    return b;
}

/* The least value in the box of the sum times a sign, or NaN if the numbers are too large. */
static double box_least(const box *b, const cluster *d, const sum *s, double sign)
{
    double least = sign * (double)s->offset, magnitude = fabs(least);
    for (uint32_t i = 0; i < s->count; i++) {
        const value *atom = cluster_value(d, s->terms[i].value);
        bool is_axis = atom->kind == INSTRUCTION_AXIS;
        double coefficient = sign * (double)s->terms[i].coefficient;
        double first = coefficient * (double)(is_axis ? b->low[atom->number] : atom->low);
        double last = coefficient * (double)(is_axis ? b->end[atom->number] - 1 : atom->high);
        least += fmin(first, last);
        magnitude += fabs(first) + fabs(last);
    }
    return magnitude < EXACT_LIMIT ? least : NAN;
}

/* Makes the signed sum at least `bound`, by giving up an end of the axis that moves it most. */
static bool box_raise(box *b, const cluster *d, const sum *s, double sign, double bound)
{
    double lack = bound - box_least(b, d, s, sign), coefficient = 0, widest = 0;
    if (lack <= 0)
        return true;
    int64_t axis = 0;
    for (uint32_t i = 0; i < s->count; i++) {
        const value *atom = cluster_value(d, s->terms[i].value);
        double own = sign * (double)s->terms[i].coefficient, reach = fabs(own) * (double)atom->high;
        if (atom->kind == INSTRUCTION_AXIS && atom->axes & b->free && reach > widest) {
            axis = atom->number;
            coefficient = own;
            widest = reach;
        }
    }
    if (widest == 0 || isnan(lack))
        return false;
    double lost = ceil(lack / fabs(coefficient));
    if ((double)(b->end[axis] - b->low[axis]) - lost < LEAST_PART * (double)d->extents[axis])
        return false;
    if (coefficient > 0)
        b->low[axis] += (int64_t)lost;
    else
        b->end[axis] -= (int64_t)lost;
    return true;
}

bool box_confine(box *b, const cluster *d, const sum *s, double low, double high)
{
    box smaller = *b;
    if (!box_raise(&smaller, d, s, 1, low) || !box_raise(&smaller, d, s, -1, -high))
        return false;
    *b = smaller;
    return true;
}

double box_middle(const box *b, const cluster *d, const sum *s)
{
    return (box_least(b, d, s, 1) - box_least(b, d, s, -1)) / 2;
}
