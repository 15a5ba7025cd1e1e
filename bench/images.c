/* The toolbox's work on one large float32 image. With arguments, only the workloads named. Prints
 * CSV; images.py sets it beside the peers, and compares the mean squares of the results. */
#include "support/ceiling.h"
#include "support/workload.h"

#include <lazuli/toolbox.h>

#include <stdio.h>
#include <stdlib.h>

typedef struct image_workload {
    const char *name;
    lz_array (*compute)(lz_array image, lz_array weights, double amount);
    double amount;
    int window; /* the extent of its weights */
} image_workload;

static lz_array convolve(lz_array image, lz_array weights, double amount)
{
    (void)amount;
    return lz_convolve(image, weights, LZ_CONVOLVE_SAME);
}

static lz_array resize(lz_array image, lz_array weights, double factor)
{
    (void)weights;
    return lz_scale(image, factor, factor);
}

static lz_array rotate(lz_array image, lz_array weights, double angle)
{
    (void)weights;
    return lz_rotate(image, angle, false, LZ_LINEAR, LZ_PAD_EDGE);
}

static lz_array blur(lz_array image, lz_array weights, double sigma)
{
    (void)weights;
    return lz_gaussian_filter(image, sigma);
}

static lz_array median(lz_array image, lz_array weights, double amount)
{
    (void)amount;
    return lz_median_filter(image, lz_extents(weights));
}

static lz_array erode(lz_array image, lz_array weights, double amount)
{
    (void)amount;
    return lz_erode(image, weights);
}

static lz_array label(lz_array image, lz_array weights, double threshold)
{
    (void)weights;
    return lz_label(lz_greater(image, threshold));
}

static const image_workload image_workloads[] = {
    {"convolve_5x5", convolve, 0, 5}, {"convolve_3x3", convolve, 0, 3},
    {"convolve_9x9", convolve, 0, 9}, {"resize_200", resize, 2, 1},
    {"resize_125", resize, 1.25, 1},  {"resize_50", resize, 0.5, 1},
    {"rotate", rotate, 0.3, 1},       {"gaussian_2", blur, 2, 1},
    {"median_3x3", median, 0, 3},     {"median_5x5", median, 0, 5},
    {"erode_5x5", erode, 0, 5},       {"label", label, 0.45, 1}};

typedef struct image_trial {
    lz_context *cx;
    const image_workload *chosen;
    lz_array image, weights;
} image_trial;

static void image_call(void *state)
{
    const image_trial *t = state;
    lz_scope scope = lz_enter(t->cx);
    require(lz_eval(t->chosen->compute(t->image, t->weights, t->chosen->amount)) == LZ_OK, NULL);
    lz_leave(scope);
}

static void image_wait(void *state)
{
    require(lz_sync(((image_trial *)state)->cx) == LZ_OK, NULL);
}

/* Values from 0 to 1 that any library can make. */
static lz_array pattern(lz_context *cx, int side)
{
    lz_array i = lz_expand_dims(lz_arange(cx, LZ_INT32, side), 1),
             j = lz_arange(cx, LZ_INT32, side);
    lz_array values = lz_expr("float32((i * 37 + j * 101 + i * j + 1) % 251) / 251", i, j);
    require(lz_eval(values) == LZ_OK, NULL);
    return values;
}

static void image_workload_run(lz_context *cx, const image_workload *chosen, lz_array image,
                               double ceiling)
{
    lz_scope scope = lz_enter(cx);
    image_trial t = {cx, chosen, image, pattern(cx, chosen->window)};
    timed work = {image_call, image_wait, &t};
    double seconds = time_calls(work, lz_device_is_gpu(cx) ? 10 : 1).median, mean_square = 0;
    lz_array result = chosen->compute(image, t.weights, chosen->amount);
    double bytes = sizeof(float) * (double)(lz_size(image) + lz_size(result));
    require(lz_eval(result) == LZ_OK, NULL);
    require(lz_item_double(lz_mean(lz_square(lz_astype(result, LZ_FLOAT32))), &mean_square) ==
                LZ_OK,
            NULL);
    printf("%s,%d,%.4f,%.0f,%.7g\n", chosen->name, (int)lz_extent(image, 0), 1e3 * seconds,
           100 * bytes / seconds / ceiling, mean_square);
    (void)fflush(stdout);
    lz_leave(scope);
}

int main(int argc, char **argv)
{
    lz_context *cx = context_open();
    double copy_rate = copy_rate_measure(cx, (size_t)workload_size(lz_device_is_gpu(cx)));
    (void)fprintf(stderr, "copy rate: %.0f GB/s\n", 1e-9 * copy_rate);
    lz_enter(cx);
    lz_array image = pattern(cx, lz_device_is_gpu(cx) ? 8192 : 2048);
    puts("workload,side,ms,percent_of_copy,mean_square");
    for (size_t i = 0; i < sizeof image_workloads / sizeof *image_workloads; i++)
        if (is_chosen(image_workloads[i].name, argc, argv))
            image_workload_run(cx, &image_workloads[i], image, copy_rate);
    lz_close(cx);
    return 0;
}
