/* Solves Poisson's equation on a grid by conjugate gradients, with a stencil in place of a matrix.
 *
 * Each iteration evaluates the solver's state in one go, so that its updates share kernels, and
 * reads back one number, the squared residual. Besides the answer, the program checks that no work
 * piles up: every iteration after the first must take the same number of launches. */
#include <lazuli.h>

#include <stdio.h>

enum {
    SIDE = 128,
    MOST_ITERATIONS = 1000,
    SEED = 1952
};

typedef struct solver {
    lz_array x, residual, direction;
    lz_array energy; /* the residual's squared length */
} solver;

/* Minus the Laplacian, with zeros all around the grid. */
static lz_array apply_operator(lz_array u)
{
    return lz_expr("p = pad(u, 1); 4 * u - p[:-2, 1:-1] - p[2:, 1:-1] - p[1:-1, :-2] - p[1:-1, 2:]",
                   u);
}

static lz_array dot(lz_array a, lz_array b)
{
    return lz_sum(lz_mul(a, b));
}

static lz_status iterate(lz_context *cx, solver *s, double *energy)
{
    lz_scope round = lz_enter(cx);
    lz_array image = apply_operator(s->direction), before = lz_ref(s->energy);
    lz_array length = lz_div(s->energy, dot(s->direction, image));
    lz_set(&s->x, lz_add(s->x, lz_mul(length, s->direction)));
    lz_set(&s->residual, lz_sub(s->residual, lz_mul(length, image)));
    lz_set(&s->energy, dot(s->residual, s->residual));
    lz_set(&s->direction, lz_add(s->residual, lz_mul(lz_div(s->energy, before), s->direction)));
    lz_eval(s->x, s->direction, s->energy);
    lz_status status = lz_item_double(s->energy, energy);
    lz_leave(round);
    return status;
}

int main(void)
{
    lz_context *cx = lz_open(NULL);
    lz_enter(cx);

    lz_array answer = lz_random_normal(cx, LZ_FLOAT32, LZ_SHAPE(SIDE, SIDE), SEED);
    lz_eval(answer);
    lz_array b = apply_operator(answer);
    solver s = {.x = lz_zeros_like(b), .residual = b, .direction = b, .energy = dot(b, b)};

    int iterations = 0, uneven = 0;
    uint64_t launches = 0;
    for (double energy = 1; energy > 1e-8 && iterations < MOST_ITERATIONS; iterations++) {
        uint64_t start = lz_counter_value(cx, LZ_KERNEL_LAUNCHES);
        if (iterate(cx, &s, &energy))
            break;
        uint64_t taken = lz_counter_value(cx, LZ_KERNEL_LAUNCHES) - start;
        uneven += iterations > 1 && taken != launches;
        launches = taken;
    }

    double error;
    if (lz_item_double(lz_max(lz_abs(lz_sub(s.x, answer))), &error)) {
        fprintf(stderr, "%s\n", lz_last_error());
        lz_close(cx);
        return 1;
    }
    printf("%d iterations of %llu launches (%d uneven), with an error of %.1e\n", iterations,
           (unsigned long long)launches, uneven, error);
    lz_close(cx);
    return error < 1e-3 && uneven == 0 ? 0 : 1;
}
