/* Fits two peaks on a slope to a thousand points by L-BFGS, as one would write it with NumPy: the
 * gradient by hand, and the loss read at every step. The work is tiny and the expressions are many,
 * so this times how long a new expression waits. Run it with empty caches. */
#include "bench/support/timing.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    POINTS = 1000,
    PARAMETERS = 8,
    MEMORY = 6,
    MOST_STEPS = 200,
    MOST_HALVINGS = 30
};

#define NOISE 0.02

/* The height, centre and width of each peak, and then the line's height and slope. */
static const float truth[PARAMETERS] = {2, -1.2F, 0.5F, 1.2F, 1, 0.8F, 0.3F, 0.1F};
static const float guess[PARAMETERS] = {1, -1.5F, 1, 1, 1.5F, 1, 0, 0};

typedef struct fit {
    lz_context *cx;
    lz_array x, y;
    int evaluations;
} fit;

typedef struct point {
    lz_array parameters, gradient;
    double loss;
} point;

/* What a step changed in the parameters and in the gradient. */
typedef struct change {
    lz_array s, y, inverse_product;
} change;

/* ---- The model ---- */

/* [2, 1]: one parameter of both peaks. */
static lz_array of_peaks(lz_array p, int which)
{
    return lz_index(p, LZ_SLICE(which, 6, 3), LZ_NEWAXIS);
}

static lz_array distances(lz_array p, lz_array x)
{
    return lz_div(lz_sub(x, of_peaks(p, 1)), of_peaks(p, 2));
}

static lz_array bells(lz_array z)
{
    return lz_exp(lz_mul(lz_square(z), -0.5));
}

static lz_array curve(lz_array p, lz_array x)
{
    lz_array peaks = lz_sum(lz_mul(of_peaks(p, 0), bells(distances(p, x))), 0);
    return lz_add(peaks, lz_add(lz_index(p, 6), lz_mul(lz_index(p, 7), x)));
}

static double number_read(lz_array x)
{
    double value = 0;
    require(lz_item_double(x, &value) == LZ_OK, NULL);
    return value;
}

/* The loss is half the mean square of the residuals. */
static point point_evaluate(fit *f, lz_array p)
{
    lz_array residual = lz_sub(curve(p, f->x), f->y), z = distances(p, f->x);
    lz_array by_height = lz_mul(residual, bells(z));
    lz_array by_centre = lz_mul(lz_mul(by_height, z), lz_div(of_peaks(p, 0), of_peaks(p, 2)));
    lz_array by_peaks =
        lz_stack(1, lz_mean(by_height, 1), lz_mean(by_centre, 1), lz_mean(lz_mul(by_centre, z), 1));
    lz_array by_line = lz_stack(0, lz_mean(residual), lz_mean(lz_mul(residual, f->x)));
    lz_array gradient = lz_concatenate(0, lz_ravel(by_peaks), by_line);
    lz_array loss = lz_mul(lz_mean(lz_square(residual)), 0.5);
    lz_eval(p, gradient, loss);
    f->evaluations++;
    return (point){p, gradient, number_read(loss)};
}

/* ---- L-BFGS ---- */

/* The two-loop recursion. The newest change is the last. */
static lz_array direction_find(lz_array gradient, const change *history, int count)
{
    lz_array q = gradient, alphas[MEMORY];
    for (int i = count - 1; i >= 0; i--) {
        alphas[i] = lz_mul(history[i].inverse_product, lz_dot(history[i].s, q));
        q = lz_sub(q, lz_mul(alphas[i], history[i].y));
    }
    if (count > 0) {
        const change *last = &history[count - 1];
        q = lz_div(q, lz_mul(last->inverse_product, lz_dot(last->y, last->y)));
    }
    for (int i = 0; i < count; i++) {
        lz_array beta = lz_mul(history[i].inverse_product, lz_dot(history[i].y, q));
        q = lz_add(q, lz_mul(lz_sub(alphas[i], beta), history[i].s));
    }
    return lz_negative(q);
}

/* Halves the step until the loss falls enough. Gives `from` if it never does. */
static point line_search(fit *f, point from, lz_array direction)
{
    lz_eval(direction);
    double slope = number_read(lz_dot(from.gradient, direction));
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        double length = ldexp(1, -halvings);
        point trial = point_evaluate(f, lz_add(from.parameters, lz_mul(direction, length)));
        if (trial.loss <= from.loss + 1e-4 * length * slope)
            return trial;
    }
    return from;
}

static point minimise(fit *f, lz_array start, int *steps)
{
    change history[MEMORY];
    int count = 0;
    point at = point_evaluate(f, start);
    for (bool falling = true; falling && *steps < MOST_STEPS; ++*steps) {
        point next = line_search(f, at, direction_find(at.gradient, history, count));
        lz_array s = lz_sub(next.parameters, at.parameters), y = lz_sub(next.gradient, at.gradient);
        lz_array inverse_product = lz_div(1, lz_dot(s, y));
        lz_eval(s, y, inverse_product);
        if (number_read(inverse_product) > 0) {
            if (count == MEMORY)
                memmove(history, history + 1, (size_t)--count * sizeof *history);
            history[count++] = (change){s, y, inverse_product};
        }
        falling = next.loss < at.loss * (1 - 1e-5);
        at = next;
    }
    return at;
}

int main(void)
{
    fit f = {.cx = context_open()};
    lz_enter(f.cx);
    double start = seconds_now();
    lz_array wanted = lz_from_host(f.cx, LZ_FLOAT32, LZ_SHAPE(PARAMETERS), truth);
    f.x = lz_linspace(f.cx, LZ_FLOAT32, -4, 4, POINTS);
    f.y = lz_random_normal(f.cx, LZ_FLOAT32, LZ_SHAPE(POINTS), 1, curve(wanted, f.x), NOISE);
    lz_eval(f.x, f.y);
    int steps = 0;
    point best = minimise(&f, lz_from_host(f.cx, LZ_FLOAT32, LZ_SHAPE(PARAMETERS), guess), &steps);
    float found[PARAMETERS];
    require(lz_read(best.parameters, found, sizeof found) == LZ_OK, NULL);
    double seconds = seconds_now() - start;

    for (int i = 0; i < PARAMETERS; i++)
        require(fabsf(found[i] - truth[i]) < NOISE, "the fit missed the true parameters");
    printf(
        "seconds,steps,evaluations,loss,launches,plans,interpreted,source_builds,binary_loads\n");
    printf("%.3f,%d,%d,%.9g,%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n", seconds,
           steps, f.evaluations, best.loss, lz_counter_value(f.cx, LZ_KERNEL_LAUNCHES),
           lz_counter_value(f.cx, LZ_PLANS_MADE), lz_counter_value(f.cx, LZ_INTERPRETED_LAUNCHES),
           lz_counter_value(f.cx, LZ_SOURCE_BUILDS), lz_counter_value(f.cx, LZ_BINARY_LOADS));
    lz_close(f.cx);
    return 0;
}
