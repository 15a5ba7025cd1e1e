/* Fits a damped oscillation to noisy samples by L-BFGS, with gradients from lz_grad.
 *
 * The misfit and its gradient are evaluated together, in one pass over the samples. The optimiser's
 * own arithmetic, on five numbers, is plain C. */
#include <lazuli.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    SAMPLES = 2000,
    PARAMETERS = 5,
    MEMORY = 6,
    MOST_STEPS = 100,
    MOST_HALVINGS = 20
};

typedef struct vector {
    float at[PARAMETERS];
} vector;

typedef struct point {
    vector place, gradient;
    double misfit;
} point;

typedef struct problem {
    lz_context *cx;
    lz_array t, samples;
} problem;

static lz_array curve_of(lz_array p, lz_array t)
{
    return lz_expr("p[0] * exp(-p[1] * t) * cos(p[2] * t + p[3]) + p[4]", p, t);
}

/* The misfit is NaN after a failure. */
static point point_at(const problem *fit, vector place)
{
    point found = {.place = place, .misfit = (double)NAN};
    lz_scope scope = lz_enter(fit->cx);
    lz_array p = lz_from_host(fit->cx, LZ_FLOAT32, LZ_SHAPE(PARAMETERS), place.at);
    lz_array misfit = lz_mean(lz_square(lz_sub(curve_of(p, fit->t), fit->samples)));
    lz_array gradient = lz_grad(misfit, p);
    if (lz_eval(misfit, gradient) == LZ_OK &&
        lz_read(gradient, found.gradient.at, sizeof place.at) == LZ_OK)
        lz_item_double(misfit, &found.misfit);
    lz_leave(scope);
    return found;
}

static float dot(vector a, vector b)
{
    float sum = 0;
    for (int i = 0; i < PARAMETERS; i++)
        sum += a.at[i] * b.at[i];
    return sum;
}

static vector moved(vector from, float distance, vector along)
{
    for (int i = 0; i < PARAMETERS; i++)
        from.at[i] += distance * along.at[i];
    return from;
}

/* The two-loop recursion, over the latest steps s and their changes of gradient y, newest first. */
static vector direction_choose(vector gradient, int count, const vector *s, const vector *y)
{
    float shares[MEMORY];
    for (int k = 0; k < count; k++) {
        shares[k] = dot(s[k], gradient) / dot(s[k], y[k]);
        gradient = moved(gradient, -shares[k], y[k]);
    }
    vector direction =
        moved((vector){{0}}, count > 0 ? dot(s[0], y[0]) / dot(y[0], y[0]) : 1, gradient);
    for (int k = count; k-- > 0;)
        direction = moved(direction, shares[k] - dot(y[k], direction) / dot(s[k], y[k]), s[k]);
    return direction;
}

/* Halves the step until the misfit falls enough. If it never does, this gives the start. */
static point line_search(const problem *fit, point start, vector direction)
{
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        float length = ldexpf(1, -halvings);
        point tried = point_at(fit, moved(start.place, -length, direction));
        if (tried.misfit < start.misfit - 1e-4 * (double)(length * dot(start.gradient, direction)))
            return tried;
    }
    return start;
}

static point minimum_find(const problem *fit, vector guess)
{
    vector s[MEMORY] = {{{0}}}, y[MEMORY] = {{{0}}};
    point best = point_at(fit, guess);
    for (int step = 0, count = 0; step < MOST_STEPS; step++) {
        point next = line_search(fit, best, direction_choose(best.gradient, count, s, y));
        if (!(next.misfit < best.misfit))
            break;
        vector stride = moved(next.place, -1, best.place),
               turn = moved(next.gradient, -1, best.gradient);
        best = next;
        if (dot(stride, turn) <= 0)
            continue;
        memmove(s + 1, s, (MEMORY - 1) * sizeof *s);
        memmove(y + 1, y, (MEMORY - 1) * sizeof *y);
        s[0] = stride;
        y[0] = turn;
        count += count < MEMORY;
    }
    return best;
}

int main(void)
{
    static const char *const names[] = {"amplitude", "decay", "frequency", "phase", "offset"};
    const vector truth = {{2, 0.4F, 3, 0.5F, -1}}, guess = {{1, 1, 2.5F, 0, 0}};
    lz_context *cx = lz_open(NULL);
    if (!cx) {
        fprintf(stderr, "%s\n", lz_last_error());
        return 1;
    }
    lz_enter(cx);
    lz_array t = lz_mul(lz_random_uniform(cx, LZ_FLOAT32, LZ_SHAPE(SAMPLES), 1), 8);
    lz_array noise = lz_mul(lz_random_normal(cx, LZ_FLOAT32, LZ_SHAPE(SAMPLES), 2), 0.05);
    lz_array exact = curve_of(lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(PARAMETERS), truth.at), t);
    problem fit = {cx, t, lz_add(exact, noise)};
    lz_eval(fit.t, fit.samples);

    point best = minimum_find(&fit, guess);
    bool is_close = !isnan(best.misfit);
    if (!is_close)
        fprintf(stderr, "%s\n", lz_last_error());
    for (int i = 0; i < PARAMETERS; i++) {
        printf("%-10s %7.3f, truly %4.1f\n", names[i], (double)best.place.at[i],
               (double)truth.at[i]);
        is_close &= fabsf(best.place.at[i] - truth.at[i]) < 0.03F;
    }
    lz_close(cx);
    return is_close ? 0 : 1;
}
