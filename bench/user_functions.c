/* What a user's function costs: each is timed beside the same formula in built-in operations, alone
 * and inside a sum, and the two results are compared. Arguments choose formulas by name. */
#include "bench/support/timing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char functions[] = "float smooth(float x, float k) { return x / (k + fabs(x)); }\n"
                                "float huber(float x, float k) { if (x <= k) return 0.5f * x * x; "
                                "return k * (x - 0.5f * k); }\n"
                                "float bell(float x, float k) { return exp(-k * x * x); }\n"
                                "float series(float x, float k)\n"
                                "{\n"
                                "    float total = 0;\n"
                                "    #pragma unroll\n"
                                "    for (int i = 0; i < 4; i++)\n"
                                "        total = total * x + k;\n"
                                "    return total;\n"
                                "}\n";

static const char *const formulas[][2] = {
    {"smooth", "x / (k + abs(x))"},
    {"huber", "where(x <= k, 0.5 * x * x, k * (x - 0.5 * k))"},
    {"bell", "exp(-k * x * x)"},
    {"series", "((k * x + k) * x + k) * x + k"}};

typedef struct trial {
    lz_context *cx;
    lz_array x;
    char program[128];
} trial;

static lz_array trial_result(const trial *t)
{
    return lz_expr(t->program, LZ_AS("x", t->x), LZ_AS("k", 0.6));
}

static void trial_call(void *state)
{
    lz_scope scope = lz_enter(((const trial *)state)->cx);
    require(lz_eval(trial_result(state)) == LZ_OK, NULL);
    lz_leave(scope);
}

static void trial_wait(void *state)
{
    require(lz_sync(((const trial *)state)->cx) == LZ_OK, NULL);
}

static void formula_time(lz_context *cx, lz_array x, const char *const formula[2],
                         const char *outer)
{
    trial user = {cx, x, ""}, built_in = user;
    (void)snprintf(user.program, sizeof user.program, "%s(%s(x, k))", outer, formula[0]);
    (void)snprintf(built_in.program, sizeof built_in.program, "%s(%s)", outer, formula[1]);
    double own = time_calls((timed){trial_call, trial_wait, &user}, 3).median;
    double usual = time_calls((timed){trial_call, trial_wait, &built_in}, 3).median;
    lz_scope scope = lz_enter(cx);
    lz_array a = trial_result(&user), b = trial_result(&built_in);
    double error = NAN;
    require(lz_item_double(lz_expr("max(abs(a / b - 1))", a, b), &error) == LZ_OK, NULL);
    require(error < 1e-5, "the two results differ");
    lz_leave(scope);
    printf("%s,%s,%.4f,%.4f,%.2f\n", formula[0], *outer ? outer : "alone", 1e3 * own, 1e3 * usual,
           own / usual);
    (void)fflush(stdout);
}

int main(int argc, char **argv)
{
    lz_context *cx = context_open();
    lz_enter(cx);
    require(lz_define(cx, functions) == LZ_OK, NULL);
    size_t count = (size_t)1 << (lz_device_is_gpu(cx) ? 28 : 24);
    float *noise = noise_create(count);
    lz_array x = lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(count), noise);
    free(noise);
    puts("function,use,user_ms,built_in_ms,ratio");
    for (size_t i = 0; i < sizeof formulas / sizeof *formulas; i++) {
        if (is_chosen(formulas[i][0], argc, argv)) {
            formula_time(cx, x, formulas[i], "");
            formula_time(cx, x, formulas[i], "sum");
        }
    }
    lz_close(cx);
    return 0;
}
