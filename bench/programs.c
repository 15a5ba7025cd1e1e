/* Times the whole programs of whole/program.c, and prints CSV. compare_programs.py runs this beside
 * the peers.
 *
 * A call builds the graph from inputs that are on the device, evaluates it and waits. The figures
 * are the first call, the next once its builds are done, and the least of 5 later ones. The
 * checksum is the sum of the results' mean magnitudes, and the peak of device memory includes the
 * inputs. */
#include "support/timing.h"
#include "whole/program.h"

#include <lazuli/toolbox.h>

#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LATER_CALLS = 5,
    UNCHOSEN = -1
};

static const char usage[] =
    "usage: programs [--only NAME,...] [--form plain|graph] [--size small|cpu|gpu]\n"
    "By default it runs every program in every form, at the size for the device.";

static const char *const form_names[] = {"plain", "graph", NULL};
static const char *const size_names[] = {"small", "cpu", "gpu", NULL};

typedef struct request {
    char *only;
    int form, size;
} request;

typedef struct figures {
    double first, last, seconds, checksum;
    uint64_t launches, peak_bytes;
} figures;

/* On the host, so that it adds no kernel to the caches. */
static double mean_magnitude(lz_array x)
{
    size_t count = (size_t)lz_size(x), width = lz_dtype_size(lz_dtype_of(x));
    void *data = malloc(count * width);
    require(data, "out of memory");
    require(lz_read(x, data, count * width) == LZ_OK, NULL);
    double total = 0;
    for (size_t i = 0; data && i < count; i++)
        total += fabs(width == sizeof(float) ? (double)((float *)data)[i] : ((double *)data)[i]);
    free(data);
    return total / (double)count;
}

/* The fastest of some calls in a context of their own, and the last one's other figures. */
static figures calls_measure(const program *p, loop_form form, int calls)
{
    lz_context *cx = lz_open(NULL);
    require(cx && lz_register_toolbox(cx) == LZ_OK, NULL);
    lz_enter(cx);
    lz_array in[MOST_PROGRAM_INPUTS], out[MOST_PROGRAM_RESULTS];
    inputs_upload(cx, p, in);
    figures f = {.seconds = INFINITY};
    for (int call = 1; call <= calls; call++) {
        uint64_t launches = lz_counter_value(cx, LZ_KERNEL_LAUNCHES);
        double start = seconds_now();
        lz_scope scope = lz_enter(cx);
        size_t count = p->build(form, in, out);
        require(lz_eval_all(count, out) == LZ_OK && lz_sync(cx) == LZ_OK, NULL);
        f.last = seconds_now() - start;
        f.first = call == 1 ? f.last : f.first;
        f.seconds = fmin(f.seconds, f.last);
        f.launches = lz_counter_value(cx, LZ_KERNEL_LAUNCHES) - launches;
        f.peak_bytes = lz_counter_value(cx, LZ_PEAK_DEVICE_BYTES);
        for (size_t i = 0; call == calls && i < count; i++)
            f.checksum += mean_magnitude(out[i]);
        lz_leave(scope);
        require(lz_precompile_wait(cx) == LZ_OK, NULL);
    }
    lz_close(cx);
    return f;
}

/* Closing the first context waits for its binaries to be saved, which would take a core from the
 * later calls. One more call loads them. */
static void program_measure(const program *p, loop_form form)
{
    figures first = calls_measure(p, form, 2), later = calls_measure(p, form, 1 + LATER_CALLS);
    require(first.checksum == later.checksum, "the first call and the last have different results");
    printf("%s,%s,%.3f,%.0f,%.8g,%" PRIu64 ",%.1f,%.3f\n", form_names[form], p->name,
           1e3 * later.seconds, 1e3 * first.first, later.checksum, later.launches,
           1e-6 * (double)later.peak_bytes, 1e3 * first.last);
    (void)fflush(stdout);
}

static int choice_of(const char *word, const char *const *names)
{
    int i = 0;
    while (names[i] && strcmp(names[i], word) != 0)
        i++;
    require(names[i], usage);
    return i;
}

static request request_parse(int argc, char **argv)
{
    static const struct option options[] = {{"only", required_argument, NULL, 'o'},
                                            {"form", required_argument, NULL, 'f'},
                                            {"size", required_argument, NULL, 's'},
                                            {0}};
    request r = {NULL, UNCHOSEN, UNCHOSEN};
    /* NOLINTNEXTLINE(concurrency-mt-unsafe) */
    for (int letter; (letter = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        require(letter != '?', usage);
        if (letter == 'o')
            r.only = optarg;
        else if (letter == 'f')
            r.form = choice_of(optarg, form_names);
        else
            r.size = choice_of(optarg, size_names);
    }
    require(optind == argc, usage);
    return r;
}

static void programs_choose(const program *list, char *only, bool *chosen)
{
    for (int i = 0; i < PROGRAM_COUNT; i++)
        chosen[i] = !only;
    for (char *rest = only, *name; only && (name = strtok_r(rest, ",", &rest));) {
        int i = 0;
        while (i < PROGRAM_COUNT - 1 && strcmp(list[i].name, name) != 0)
            i++;
        char cause[100];
        (void)snprintf(cause, sizeof cause, "no program is named %s", name);
        require(strcmp(list[i].name, name) == 0, cause);
        chosen[i] = true;
    }
}

int main(int argc, char **argv)
{
    request r = request_parse(argc, argv);
    lz_context *cx = context_open();
    if (r.size == UNCHOSEN)
        r.size = lz_device_is_gpu(cx) ? SIZE_GPU : SIZE_CPU;
    lz_close(cx);

    program list[PROGRAM_COUNT];
    bool chosen[PROGRAM_COUNT];
    programs_list((program_size)r.size, list);
    programs_choose(list, r.only, chosen);
    puts("form,program,ms,first_call_ms,checksum,launches,peak_mb,second_call_ms");
    for (int i = 0; i < PROGRAM_COUNT; i++)
        for (int form = 0; chosen[i] && form_names[form]; form++)
            if (r.form == UNCHOSEN || r.form == form)
                program_measure(&list[i], (loop_form)form);
    return 0;
}
