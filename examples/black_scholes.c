/* Prices European calls and puts by the Black-Scholes formula: some twenty array operations, fused
 * into one kernel.
 *
 *     black_scholes [COUNT]
 */
#include <lazuli.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define RATE 0.02
#define VOLATILITY 0.3
#define TOLERANCE 1e-4 /* float32 rounding, on prices of up to 100 */
#define TIMED_ROUNDS 9

/* ---- The array code ---- */

typedef struct options {
    lz_array spot, strike, years;
} options;

typedef struct prices {
    lz_array call, put;
} prices;

static lz_array normal_cdf(lz_array x)
{
    return lz_add(0.5, lz_mul(0.5, lz_erf(lz_mul(x, sqrt(0.5)))));
}

/* Runs nothing: it returns a graph. An error on the way would be carried by the results. */
static prices black_scholes(options in)
{
    lz_array spread = lz_mul(VOLATILITY, lz_sqrt(in.years));
    lz_array drift = lz_mul(RATE + 0.5 * VOLATILITY * VOLATILITY, in.years);
    lz_array d1 = lz_div(lz_add(lz_log(lz_div(in.spot, in.strike)), drift), spread);
    lz_array discounted = lz_mul(in.strike, lz_exp(lz_mul(-RATE, in.years)));
    lz_array call =
        lz_sub(lz_mul(in.spot, normal_cdf(d1)), lz_mul(discounted, normal_cdf(lz_sub(d1, spread))));
    return (prices){call, lz_add(lz_sub(call, in.spot), discounted)};
}

/* ---- Data and checking, in plain C ---- */

typedef struct book {
    size_t count;
    float *spot, *strike, *years, *call, *put;
} book;

static void book_fill(const book *host)
{
    for (size_t i = 0; i < host->count; i++) {
        host->spot[i] = 5 + 0.025F * (float)(i % 1009);
        host->strike[i] = 1 + 0.1F * (float)(i % 991);
        host->years[i] = 0.25F + 0.01F * (float)(i % 977);
    }
}

/* Against the textbook's form of both prices, in double precision. */
static double book_largest_error(const book *host)
{
    double largest = 0;
    for (size_t i = 0; i < host->count; i++) {
        double spot = host->spot[i], strike = host->strike[i], years = host->years[i];
        double spread = VOLATILITY * sqrt(years), discounted = strike * exp(-RATE * years);
        double d1 = log(spot / discounted) / spread + spread / 2;
        double below1 = erfc(d1 / sqrt(2)) / 2, below2 = erfc((d1 - spread) / sqrt(2)) / 2;
        double call_error = fabs(spot * (1 - below1) - discounted * (1 - below2) - host->call[i]);
        double put_error = fabs(discounted * below2 - spot * below1 - host->put[i]);
        if (isnan(call_error + put_error))
            return HUGE_VAL;
        largest = fmax(largest, fmax(call_error, put_error));
    }
    return largest;
}

/* ---- Timing ---- */

static double seconds_now(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Builds the graph, runs it and waits, and says how long all that took. */
static bool pricing_time(lz_context *cx, options in, prices *out, double *seconds)
{
    double start = seconds_now();
    *out = black_scholes(in);
    bool done = lz_eval(out->call, out->put) == LZ_OK && lz_sync(cx) == LZ_OK;
    *seconds = seconds_now() - start;
    return done;
}

static int seconds_compare(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static bool speed_report(lz_context *cx, options in)
{
    double seconds[TIMED_ROUNDS];
    for (int i = 0; i < TIMED_ROUNDS; i++) {
        lz_scope round = lz_enter(cx);
        prices out;
        bool done = pricing_time(cx, in, &out, &seconds[i]);
        lz_leave(round);
        if (!done)
            return false;
    }
    qsort(seconds, TIMED_ROUNDS, sizeof seconds[0], seconds_compare);
    double median = seconds[TIMED_ROUNDS / 2];
    double bytes = 5 * sizeof(float) * (double)lz_size(in.spot);
    printf("steady state   %.2f ms, %.1f GB/s (3 arrays read, 2 written; median of %d)\n",
           1e3 * median, 1e-9 * bytes / median, TIMED_ROUNDS);
    return true;
}

static bool book_price(lz_context *cx, const book *host)
{
    lz_shape shape = LZ_SHAPE(host->count);
    options in = {lz_from_host(cx, LZ_FLOAT32, shape, host->spot),
                  lz_from_host(cx, LZ_FLOAT32, shape, host->strike),
                  lz_from_host(cx, LZ_FLOAT32, shape, host->years)};
    prices out;
    double seconds;
    if (lz_sync(cx) != LZ_OK || !pricing_time(cx, in, &out, &seconds))
        return false;
    int builds = (int)lz_counter_value(cx, LZ_SOURCE_BUILDS),
        loads = (int)lz_counter_value(cx, LZ_BINARY_LOADS);
    printf("device         %s\n", lz_device_name(cx));
    printf("options        %zu, float32\n", host->count);
    printf("kernels        %d\n", (int)lz_counter_value(cx, LZ_KERNEL_LAUNCHES));
    printf("%s   %.0f ms to the first result (%d built from source, %d loaded from the cache)\n",
           builds > 0 ? "cold start  " : "cached start", 1e3 * seconds, builds, loads);
    size_t bytes = host->count * sizeof(float);
    return lz_read(out.call, host->call, bytes) == LZ_OK &&
           lz_read(out.put, host->put, bytes) == LZ_OK && speed_report(cx, in);
}

static bool book_price_and_check(const book *host)
{
    lz_options settings = LZ_OPTIONS_INIT;
    settings.tier = "compiled"; /* the times are to be the kernel's, however few the options */
    lz_context *cx = lz_open(&settings);
    if (cx)
        lz_enter(cx);
    bool priced = cx && book_price(cx, host);
    if (!priced)
        fprintf(stderr, "%s\n", lz_last_error());
    lz_close(cx);
    if (!priced)
        return false;
    double error = book_largest_error(host);
    printf("largest error  %.1e against double precision: %s\n", error,
           error <= TOLERANCE ? "correct" : "WRONG");
    return error <= TOLERANCE;
}

int main(int argc, char **argv)
{
    char *end = NULL;
    long long wanted = argc > 1 ? strtoll(argv[1], &end, 10) : 1 << 24;
    if (argc > 2 || wanted < 1 || (end && *end != '\0')) {
        fprintf(stderr, "usage: %s [COUNT]\n", argv[0]);
        return 2;
    }
    size_t count = (size_t)wanted;
    float *columns = calloc(count, 5 * sizeof(float));
    if (!columns) {
        fprintf(stderr, "%zu options do not fit in memory\n", count);
        return 1;
    }
    book host = {.count = count,
                 .spot = columns,
                 .strike = columns + count,
                 .years = columns + 2 * count,
                 .call = columns + 3 * count,
                 .put = columns + 4 * count};
    book_fill(&host);
    bool correct = book_price_and_check(&host);
    free(columns);
    return correct ? 0 : 1;
}
