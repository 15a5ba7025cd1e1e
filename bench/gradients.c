/* Times programs for their value alone, and for that and its gradient. gradients.py compares them
 * with JAX and torch.compile.
 *
 *     gradients [WORKLOAD]...
 *
 * For `training`, the first time is that of a descent with its derivatives written out, and the
 * second that of the same with grad. */
#include "support/timing.h"

#include <stdio.h>

enum {
    MOST_INPUTS = 4,
    MOST_RESULTS = 4
};

/* Its inputs are a, b, c and d, with sizes for a CPU and a GPU. */
typedef struct problem {
    const char *name, *value, *derived;
    const char *results[MOST_RESULTS];
    size_t value_count; /* of those that the first text gives */
    lz_shape shapes[2][MOST_INPUTS];
} problem;

#define NETWORK "loss = mean((tanh(a @ (c / 8)) @ (d / 8) - b) ** 2)\n"
#define ATTENTION                                                  \
    "s = a @ b.mT / 8\n"                                           \
    "e = exp(s - stop_gradient(max(s, axis=-1, keepdims=True)))\n" \
    "loss = mean((e / sum(e, axis=-1, keepdims=True) @ c - d) ** 2)\n"
#define GREEKS                                                                        \
    "spot, strike, years, sigma = 100 + 40 * a, 100 + 40 * b, 1 + c, 0.3 + 0.2 * d\n" \
    "width = sigma * sqrt(years)\n"                                                   \
    "up = (log(spot / strike) + 0.02 * years) / width + width / 2\n"                  \
    "loss = sum(spot * (1 + erf(up * 0.5 ** 0.5)) - strike * exp(-0.02 * years) * "   \
    "(1 + erf((up - width) * 0.5 ** 0.5))) / 2\n"
#define WAVE                                                                               \
    "k = (0.5 + 0.1 * a) ** 2\n"                                                           \
    "u = v = b\n"                                                                          \
    "for i in range(500):\n"                                                               \
    "    bend = roll(u, 1, 0) + roll(u, -1, 0) + roll(u, 1, 1) + roll(u, -1, 1) - 4 * u\n" \
    "    u, v = 2 * u - v + k * bend, u\n"                                                 \
    "loss = sum((u - c) ** 2)\n"
#define TRAINING(gradients)                          \
    "p, q, rate = 0.1 * c, 0.1 * d, 1e-3 / len(a)\n" \
    "for i in range(10):\n"                          \
    "    h = tanh(a @ p)\n"                          \
    "    miss = h @ q - b\n"                         \
    "    gp, gq = " gradients "\n"                   \
    "    p, q = p - rate * gp, q - rate * gq\n"

/* clang-format off */
#define LAYERS(rows) {{2, {rows, 256}}, {2, {rows, 16}}, {2, {256, 512}}, {2, {512, 16}}}
#define ALIKE(...) {__VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__}

static const problem problems[] = {
    {"network", NETWORK, NETWORK "gc, gd = grad(loss, (c, d))", {"loss", "gc", "gd"}, 1,
     {LAYERS(4096), LAYERS(65536)}},
    {"attention", ATTENTION, ATTENTION "ga, gb, gc = grad(loss, (a, b, c))",
     {"loss", "ga", "gb", "gc"}, 1, {ALIKE({3, {6, 1024, 64}}), ALIKE({3, {48, 2048, 64}})}},
    {"greeks", GREEKS, GREEKS "delta, theta, vega = grad(loss, (spot, years, sigma))",
     {"loss", "delta", "theta", "vega"}, 1, {ALIKE({1, {1 << 22}}), ALIKE({1, {1 << 26}})}},
    {"wave", WAVE, WAVE "ga = grad(loss, a)", {"loss", "ga"}, 1,
     {ALIKE({2, {256, 256}}), ALIKE({2, {1024, 1024}})}},
    {"training", TRAINING("a.T @ (miss @ q.T * (1 - h * h)), h.T @ miss"),
     TRAINING("grad(sum(miss ** 2) / 2, (p, q))"), {"p", "q"}, 2, {LAYERS(4096), LAYERS(65536)}},
};
/* clang-format on */

typedef struct attempt {
    lz_context *cx;
    lz_program *program;
    lz_binding inputs[MOST_INPUTS];
    const char *const *names;
    size_t count;
    double *checksum; /* or NULL */
} attempt;

static void attempt_call(void *state)
{
    const attempt *t = state;
    lz_scope scope = lz_enter(t->cx);
    lz_array results[MOST_RESULTS];
    lz_apply(t->cx, t->program, MOST_INPUTS, t->inputs, t->count, t->names, results, NULL);
    require(lz_eval_all(t->count, results) == LZ_OK, NULL);
    for (size_t i = 0; t->checksum && i < t->count; i++) {
        double size = 0;
        require(lz_item_double(lz_log(lz_mean(lz_abs(results[i]))), &size) == LZ_OK, NULL);
        *t->checksum += size;
    }
    lz_leave(scope);
}

static void attempt_wait(void *state)
{
    require(lz_sync(((const attempt *)state)->cx) == LZ_OK, NULL);
}

/* Milliseconds a call. */
static double attempt_time(attempt *t, const char *source, size_t count)
{
    lz_program_free(t->program);
    t->program = lz_parse(source, NULL);
    t->count = count;
    require(t->program, NULL);
    return 1e3 * time_calls((timed){attempt_call, attempt_wait, t}, lz_device_is_gpu(t->cx) ? 3 : 1)
                     .median;
}

/* From -0.5 to 0.5. */
static lz_array input_make(lz_context *cx, lz_shape shape, int number)
{
    lz_array k = lz_arange(cx, LZ_INT64, lz_size(lz_zeros(cx, LZ_BOOL, shape)));
    lz_array x = lz_expr(
        "float32((k % 1000003 + 77 * number + 999) ** 2 % 1000003) / 1000003 - 0.5", k, number);
    x = lz_reshape(x, shape);
    require(lz_eval(x) == LZ_OK, NULL);
    return x;
}

/* In a context of its own, which so has its own peak. */
static void problem_run(const problem *chosen)
{
    static const char *const names[MOST_INPUTS] = {"a", "b", "c", "d"};
    attempt t = {.cx = lz_open(NULL), .names = chosen->results};
    require(t.cx, NULL);
    lz_enter(t.cx);
    for (int i = 0; i < MOST_INPUTS; i++)
        t.inputs[i] =
            LZ_AS(names[i], input_make(t.cx, chosen->shapes[lz_device_is_gpu(t.cx)][i], i));
    size_t count = 0;
    while (count < MOST_RESULTS && chosen->results[count])
        count++;
    double alone = attempt_time(&t, chosen->value, chosen->value_count);
    double both = attempt_time(&t, chosen->derived, count), checksum = 0;
    double peak = (double)lz_counter_value(t.cx, LZ_PEAK_DEVICE_BYTES) / (1 << 20);
    t.checksum = &checksum;
    attempt_call(&t);
    printf("%s,%.4f,%.4f,%.0f,%.7g\n", chosen->name, alone, both, peak, checksum);
    (void)fflush(stdout);
    lz_program_free(t.program);
    lz_close(t.cx);
}

int main(int argc, char **argv)
{
    lz_close(context_open());
    puts("workload,value_ms,ms,peak_mib,checksum");
    for (size_t i = 0; i < sizeof problems / sizeof *problems; i++)
        if (is_chosen(problems[i].name, argc, argv))
            problem_run(&problems[i]);
    return 0;
}
