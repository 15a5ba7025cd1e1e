/* What the host pays: for building an operation, and for planning as a
 * graph grows. Prints CSV. */
#include "support/timing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LENGTH = 1024,
    OPERATIONS = 20
};

typedef struct trial {
    lz_context *cx;
    lz_array x, y;
} trial;

/* Half of the operations take two arrays, and a quarter each one array, and an array and
 * a number. */
static lz_array chain(const trial *t, int operations)
{
    lz_array x = t->x;
    for (int i = 0; i < operations / 4; i++)
        x = lz_sub(lz_sqrt(lz_add(lz_mul(x, t->y), 0.5)), t->y);
    return x;
}

static void chain_build(void *state)
{
    lz_scope scope = lz_enter(((trial *)state)->cx);
    chain(state, OPERATIONS);
    lz_leave(scope);
}

static void nothing(void *state)
{
    (void)state;
}

/* Each length makes a new plan, while the kernels of the last length serve again. */
static double graph_time(trial t, int operations, int length)
{
    lz_scope scope = lz_enter(t.cx);
    t.x = lz_index(t.x, LZ_TO(length));
    t.y = lz_index(t.y, LZ_TO(length));
    require(lz_eval(t.x, t.y) == LZ_OK && lz_sync(t.cx) == LZ_OK, NULL);
    double start = seconds_now();
    require(lz_eval(chain(&t, operations)) == LZ_OK && lz_sync(t.cx) == LZ_OK, NULL);
    lz_leave(scope);
    return seconds_now() - start;
}

int main(void)
{
    trial t = {.cx = context_open()};
    lz_scope scope = lz_enter(t.cx);
    float *noise = noise_create(LENGTH);
    t.x = lz_from_host(t.cx, LZ_FLOAT32, LZ_SHAPE(LENGTH), noise);
    t.y = lz_from_host(t.cx, LZ_FLOAT32, LZ_SHAPE(LENGTH), noise);
    free(noise);
    puts("measure,value,unit");
    printf("build and release one operation,%.0f,ns\n",
           1e9 * time_calls((timed){chain_build, nothing, &t}, 20000).median / OPERATIONS);
    for (int operations = 10000; operations <= 1000000; operations *= 10) {
        double best = graph_time(t, operations, LENGTH - 1);
        for (int length = LENGTH - 2; length > LENGTH - 7; length--)
            best = fmin(best, graph_time(t, operations, length));
        printf("build plan and run a new graph of %d operations,%.1f,ms\n", operations, 1e3 * best);
    }
    lz_leave(scope);
    lz_close(t.cx);
    return 0;
}
