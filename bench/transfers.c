/* Times moving 256 MiB between the host and the device, from pageable and from pinned memory, and
 * then host to host through one kernel, with copies and with the caller's own memory. Prints CSV;
 * rates count the array's bytes once. */
#include "support/timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    COUNT = 64 << 20,
    BYTES = COUNT * sizeof(float)
};

typedef struct trial {
    lz_context *cx;
    const char *memory;
    float *from, *to;
    lz_array resident;
    void (*step)(const struct trial *t);
} trial;

static lz_array copy_of(const trial *t)
{
    return lz_from_host(t->cx, LZ_FLOAT32, LZ_SHAPE(COUNT), t->from);
}

static lz_array wrap_of(const trial *t)
{
    return lz_wrap(t->cx, LZ_FLOAT32, LZ_SHAPE(COUNT), t->from, NULL, NULL);
}

static void step_from_host(const trial *t)
{
    require(lz_status_of(copy_of(t)) == LZ_OK, NULL);
}

static void step_wrap(const trial *t)
{
    require(lz_status_of(wrap_of(t)) == LZ_OK, NULL);
}

static void step_read(const trial *t)
{
    require(lz_read(t->resident, t->to, BYTES) == LZ_OK, NULL);
}

static void step_double_by_copies(const trial *t)
{
    require(lz_read(lz_mul(copy_of(t), 2), t->to, BYTES) == LZ_OK, NULL);
}

static void step_double_wrapped(const trial *t)
{
    require(lz_eval_into(lz_mul(wrap_of(t), 2), t->to, BYTES) == LZ_OK, NULL);
}

static const struct {
    const char *name;
    void (*step)(const trial *t);
    float factor; /* from input to output; 0 if there is no output */
} steps[] = {{"from_host", step_from_host, 0},
             {"read", step_read, 1},
             {"wrap", step_wrap, 0},
             {"from_host_double_read", step_double_by_copies, 2},
             {"wrap_double_eval_into", step_double_wrapped, 2}};

static void step_call(void *state)
{
    const trial *t = state;
    lz_scope scope = lz_enter(t->cx);
    t->step(t);
    lz_leave(scope);
}

static void step_wait(void *state)
{
    require(lz_sync(((const trial *)state)->cx) == LZ_OK, NULL);
}

static void steps_time(trial t, const float *noise)
{
    require(t.from && t.to, "out of memory");
    if (!t.from || !t.to)
        return;
    memcpy(t.from, noise, BYTES);
    lz_scope scope = lz_enter(t.cx);
    t.resident = copy_of(&t);
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        memset(t.to, 0, BYTES);
        t.step = steps[i].step;
        double seconds = time_calls((timed){step_call, step_wait, &t}, 1).median;
        size_t same = 0;
        while (same < COUNT && t.to[same] == steps[i].factor * noise[same])
            same++;
        require(same == COUNT, "a result is wrong");
        printf("%s,%s,%.4f,%.1f\n", t.memory, steps[i].name, 1e3 * seconds, 1e-9 * BYTES / seconds);
        (void)fflush(stdout);
    }
    lz_leave(scope);
}

int main(void)
{
    lz_context *cx = context_open();
    float *noise = noise_create(COUNT);
    puts("memory,step,ms,gb_per_s");
    trial pageable = {.cx = cx,
                      .memory = "pageable",
                      .from = aligned_alloc(LZ_HOST_ALIGNMENT, BYTES),
                      .to = aligned_alloc(LZ_HOST_ALIGNMENT, BYTES)};
    steps_time(pageable, noise);
    free(pageable.from);
    free(pageable.to);
    trial pinned = {.cx = cx,
                    .memory = "pinned",
                    .from = lz_pinned_alloc(cx, BYTES),
                    .to = lz_pinned_alloc(cx, BYTES)};
    steps_time(pinned, noise);
    free(noise);
    lz_close(cx);
    return 0;
}
