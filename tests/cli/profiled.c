/* A user's program for the tests of `lazuli profile`. Its first argument picks what it does. The
 * tests find lines by the words in their comments. */
#include <lazuli.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    N = 4096,
    ROUNDS = 20
};

static lz_context *cx;
static double host[N];

static lz_array array_of(lz_dtype dtype)
{
    return lz_from_host(cx, dtype, LZ_SHAPE(N), (void *)host);
}

static void habits_bad(void)
{
    lz_array x = array_of(LZ_FLOAT32), wide = array_of(LZ_FLOAT64);
    for (int round = 0; round < ROUNDS; round++)
        lz_read(lz_add(x, round), (void *)host, N * sizeof(float)); /* read_in_loop */
    lz_array grown = lz_exp(x);                                     /* computed_twice */
    lz_eval(lz_add(grown, 1));
    lz_eval(lz_add(grown, 2));
    lz_array sparse = lz_index(x, LZ_STEP(4)); /* strided_access */
    for (int round = 0; round < 2; round++)
        lz_eval(lz_add(sparse, round));
    lz_eval(lz_mul(x, wide)); /* accidental_float64 */
    const lz_dtype types[] = {LZ_INT8, LZ_INT16, LZ_INT32, LZ_INT64};
    for (int i = 0; i < 4; i++)
        lz_eval(lz_add(array_of(types[i]), 1)); /* repeated_builds */
}

/* The near miss of each. */
static void habits_good(void)
{
    lz_array x = array_of(LZ_FLOAT32), wide = array_of(LZ_FLOAT64);
    for (int round = 0; round < 10 * ROUNDS; round++) {
        lz_array next = lz_add(x, round);
        lz_eval(next);
        if (round % 10 == 9)
            lz_read(next, (void *)host, N * sizeof(float));
    }
    lz_array input = array_of(LZ_FLOAT32);
    for (int round = 0; round < 3; round++) {
        lz_write(input, (void *)host, N * sizeof(float));
        lz_eval(lz_exp(input));
    }
    lz_array grown = lz_exp(x);
    lz_eval(grown);
    lz_eval(lz_add(grown, 1));
    lz_eval(lz_add(grown, 2));
    lz_eval(lz_add(lz_index(x, LZ_TO(N / 4)), 1));
    lz_eval(lz_mul(lz_astype(x, LZ_FLOAT64), wide));
    for (int i = 0; i < 4; i++)
        lz_eval(lz_add(lz_from_host(cx, LZ_INT32, LZ_SHAPE(N - 1000 * i), (void *)host), i));
}

/* Frames pass through the device, from ordinary or pinned memory. */
static void frames_stream(bool pinned)
{
    size_t count = 1 << 18, bytes = count * sizeof(float);
    float *frame = pinned ? lz_pinned_alloc(cx, bytes) : malloc(bytes);
    for (int round = 0; frame && round < ROUNDS; round++) {
        memset(frame, 0, bytes);
        lz_scope scope = lz_enter(cx);
        lz_array x = lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(count), frame); /* unpinned_transfer */
        lz_read(lz_add(x, 1), frame, bytes);
        lz_leave(scope);
    }
    if (!pinned)
        free(frame);
}

/* Launches once, from the given site, with an input of the given name. */
static void launch(const char *site, const char *name)
{
    lz_binding input = LZ_AS(name, array_of(LZ_FLOAT32));
    char text[256];
    (void)snprintf(text, sizeof text, "%s + 1", name);
    lz_eval(lz_expr_at(site, NULL, text, 1, &input));
}

static void context_start(const char *label)
{
    cx = lz_open(NULL);
    if (!cx) {
        (void)fprintf(stderr, "%s\n", lz_last_error());
        exit(3);
    }
    lz_enter(cx);
    if (label)
        lz_profile_label(cx, label);
}

static void close_late(void)
{
    lz_close(cx);
}

static void launch_late(void)
{
    lz_enter(cx);
    launch("late.c:1", "x");
}

/* Leaves its context open, after a child has exited and the folder has changed. */
static int leave_open(void)
{
    launch("open.c:1", "x");
    pid_t child = fork();
    if (child == 0)
        exit(0);
    return waitpid(child, NULL, 0) != child || chdir("/") != 0;
}

int main(int argc, char **argv)
{
    const char *task = argc > 1 ? argv[1] : "";
    bool launches_late = strcmp(task, "late") == 0;
    bool closes_late = launches_late || strcmp(task, "close-late") == 0;
    if ((closes_late && atexit(close_late) != 0) || (launches_late && atexit(launch_late) != 0))
        return 1;
    context_start(argc > 2 ? argv[2] : NULL);
    if (strcmp(task, "open") == 0 || closes_late)
        return leave_open();
    if (strcmp(task, "bad") == 0)
        habits_bad();
    else if (strcmp(task, "good") == 0)
        habits_good();
    else if (strcmp(task, "ordinary") == 0 || strcmp(task, "pinned") == 0)
        frames_stream(task[0] == 'p');
    else
        launch(argc > 3 ? argv[3] : "once.c:1", argc > 4 ? argv[4] : "x");
    if (strcmp(task, "two") == 0) {
        lz_context *first = cx;
        context_start("second");
        launch("once.c:2", "x");
        lz_close(first);
    }
    if (lz_last_status() != LZ_OK)
        (void)fprintf(stderr, "%s\n", lz_last_error());
    lz_close(cx);
    return lz_last_status() != LZ_OK || strcmp(task, "fail") == 0;
}
