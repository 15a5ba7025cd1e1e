/* A work-item has ROWS rows of STRIP results. For each block of the window it stages the pixels that
 * those read, converted and with their border, and lists the taps. So any window gets a loop that
 * tests nothing. */
#if !LZ_GPU_FORM

#define ROWS CPU_ROWS
#define SHARES_ACROSS(width) (((width) * CHANNELS + STRIP - 1) / STRIP)
#define STAGED (3 * ROWS * STRIP)
#define BLOCK_TAPS 256 /* one long sum would round away its later terms */
#define RUN min(BLOCK_TAPS, 2 * STRIP / CHANNELS)
#define SIDE_BY_SIDE (FOLD != 0 && OUT0_BYTES < 4 ? 8 : 4) /* vectors */
#define STEP (16 * SIDE_BY_SIDE)

/* Extremes of floats are taken among keys, integers in the same order, at whose winning end NaN is. */
#define HAS_KEYS (FOLD != 0 && IN0_KIND == 3)
#if HAS_KEYS
#define TERM BITS
#elif FOLD == 0
#define TERM REAL
#else
#define TERM RESULT
#endif
#define PIXELS JOIN(PIXEL, 16)
#define TERMS JOIN(TERM, 16)
#define RESULTS JOIN(RESULT, 16)

/* PoCL's vload16 takes pairs of lanes. */
#define UNALIGNED(type) typedef struct __attribute__((packed)) { type lanes; }
UNALIGNED(PIXELS) some_pixels;
UNALIGNED(TERMS) some_terms;
UNALIGNED(RESULTS) some_results;

#if HAS_KEYS
#define LAST_KEY (OUT0_BYTES == 8 ? LONG_MAX : INT_MAX)
#define KEYS_FLIP(bits) ((bits) ^ ((bits) >> (8 * OUT0_BYTES - 1) & (TERM)LAST_KEY))
#define TERMS_OF(pixels) \
    ((pixels) == (pixels) ? KEYS_FLIP(JOIN(as_, TERMS)(pixels)) \
                          : (TERMS)(TERM)(FOLD == 1 ? ~LAST_KEY : LAST_KEY))
#define RESULTS_OF(terms) JOIN(as_, RESULTS)(KEYS_FLIP(terms))
#else
#define TERMS_OF(pixels) JOIN(convert_, TERMS)(pixels)
#if FOLD == 0 && OUT0_KIND != 3
#define RESULTS_OF(terms) sums_round(terms)

/* Adding 2^23 leaves the nearest whole number in the low bits. NaN gives 0. */
INLINE RESULTS sums_round(float16 sums)
{
    const float16 raised = sums > 0.0f ? sums : (float16)0, top = (float)(RESULT)-1;
    return JOIN(convert_, RESULTS)(as_uint16((raised < top ? raised : top) + 0x1p23f));
}
#else
#define RESULTS_OF(terms) (terms)
#endif
#endif

#if IN0_KIND == 3
#define NO_PIXEL ((PIXEL)NOTHING)
#else
#define NO_PIXEL ((PIXEL)-(FOLD == 1))
#endif
#define NO_TERMS TERMS_OF((PIXELS)NO_PIXEL)

#if FOLD == 0
#define TAP_FOLD(total, weight, terms) fma((TERMS)(weight), terms, total)
#define PARTS_FOLD(a, b) ((a) + (b))
#else
#define TAP_FOLD(total, weight, terms) PARTS_FOLD(total, terms)
#define PARTS_FOLD(a, b) (FOLD == 1 ? min(a, b) : max(a, b))
#endif

#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define PREFETCH(at, bytes)                    \
    for (int line = 0; line < (bytes); line += 64) \
        __builtin_prefetch((const char *)(size_t)(at) + line, 0, 2)
#else
#define PREFETCH(at, bytes)
#endif

/* Part of one layer of the window. */
typedef struct block {
    int count, pitch; /* of taps; elements from one staged row to the next */
    int places[BLOCK_TAPS];
    REAL weights[BLOCK_TAPS];
} block;

__attribute__((noinline)) PIXELS border_load(global const PIXEL *line, int start, int width,
                                             int left, int border)
{
    PIXEL pixels[16];
    for (int lane = 0; lane < 16; lane++) {
        const uint element = start + lane + left * CHANNELS;
        const int column = position_fold((int)(element / CHANNELS) - left, width, border);
        pixels[lane] = column < 0 ? NO_PIXEL : line[column * CHANNELS + element % CHANNELS];
    }
    return vload16(0, pixels);
}

/* Fills a pitch, of which `needed` elements matter, from element `start` of a row. */
INLINE void row_stage(TERMS *staged, global const PIXEL *image, problem p, int row, int start,
                      int needed, int pitch)
{
    const int source = position_fold(row, p.height, p.border), length = p.width * CHANNELS;
    global const PIXEL *line = image + (long)max(source, 0) * length;
    int k = 0;
    while (source >= 0 && k < needed) {
        const int inside = start + k < 0 ? 0 : min(needed + 15, length - start) - 15;
        for (; k < inside; k += 16) {
            const PIXELS pixels = ((global const some_pixels *)(line + (start + k)))->lanes;
            staged[k >> 4] = TERMS_OF(pixels);
        }
        if (k < needed) {
            const PIXELS pixels = border_load(line, start + k, p.width, p.left, p.border);
            staged[k >> 4] = TERMS_OF(pixels);
            k += 16;
        }
    }
    for (; k < pitch; k += 16)
        staged[k >> 4] = NO_TERMS;
}

INLINE void taps_list(block *b, global const REAL *weights, problem p, int rows, int run)
{
    b->count = 0;
    for (int down = 0; down < rows; down++)
        for (int across = 0; across < run; across++) {
            const REAL weight = weights[p.direction * (down * p.taps_across + across)];
            b->places[b->count] = down * b->pitch + across * CHANNELS;
            b->weights[b->count] = weight;
            b->count += FOLD == 0 || weight != 0;
        }
}

/* Folds the block into STEP totals. */
INLINE void taps_fold(TERMS *totals, const TERM *staged, const block *b, bool is_first)
{
    TERMS parts[SIDE_BY_SIDE];
#pragma unroll
    for (int v = 0; v < SIDE_BY_SIDE; v++)
        parts[v] = NO_TERMS;
    for (int k = 0; k < b->count; k++) {
        const TERM *terms = staged + b->places[k];
#pragma unroll
        for (int v = 0; v < SIDE_BY_SIDE; v++)
            parts[v] =
                TAP_FOLD(parts[v], b->weights[k], ((const some_terms *)(terms + 16 * v))->lanes);
    }
#pragma unroll
    for (int v = 0; v < SIDE_BY_SIDE; v++)
        totals[v] = is_first ? parts[v] : PARTS_FOLD(totals[v], parts[v]);
}

/* Gives whether any is NaN. */
INLINE bool row_store(global RESULT *line, const TERMS *totals, int length)
{
    int16 spoiled = 0;
    for (int k = 0; k < length; k += 16) {
        const RESULTS results = RESULTS_OF(totals[k >> 4]);
        if (k + 16 <= length) {
            ((global some_results *)(line + k))->lanes = results;
        } else {
            RESULT lanes[16];
            vstore16(results, 0, lanes);
            for (int lane = 0; k + lane < length; lane++)
                line[k + lane] = lanes[lane];
        }
#if OUT0_KIND == 3
        spoiled |= convert_int16(results != results);
#endif
    }
    return any(spoiled);
}

INLINE void share_compute(global RESULT *out, global const PIXEL *x, global const REAL *weights,
                          problem p, int layer, int row, int share)
{
    TERMS staged[STAGED / 16], totals[ROWS * STRIP / 16];
    const int start = share * STRIP, length = min(STRIP, p.out_width * CHANNELS - start);
    const int rows = min(ROWS, p.out_height - row), run = min(p.taps_across, RUN);
    block b;
    b.pitch = (length + STEP - 1) / STEP * STEP + ((run - 1) * CHANNELS + 15) / 16 * 16;
    const int tall = min(BLOCK_TAPS / run, STAGED / b.pitch - rows + 1);
    bool is_first = true;
    for (int deep = 0; deep < p.taps_deep; deep++) {
        const int source = position_fold(layer + deep - p.front, p.depth, p.border);
        global const PIXEL *image = x + (long)max(source, 0) * p.height * p.width * CHANNELS;
        for (int down = 0; source >= 0 && down < p.taps_down; down += tall)
            for (int across = 0; across < p.taps_across; across += run) {
                const int high = min(tall, p.taps_down - down);
                const int wide = min(run, p.taps_across - across);
                taps_list(&b,
                          weights +
                              p.direction * ((deep * p.taps_down + down) * p.taps_across + across),
                          p, high, wide);
                for (int k = 0; k < rows + high - 1; k++)
                    row_stage(staged + k * (b.pitch >> 4), image, p, row + down + k - p.top,
                              start + (across - p.left) * CHANNELS, length + (wide - 1) * CHANNELS,
                              b.pitch);
                for (int own = 0; own < rows; own++)
                    for (int k = 0; k < length; k += STEP) {
                        /* Staging and storing would leave the bus idle meanwhile. */
                        const long ahead = (long)(row + own + down + high - 1 - p.top) * p.width;
                        PREFETCH(image + (ahead * CHANNELS + start + STRIP + k), STEP * IN0_BYTES);
                        PREFETCH(out + ((long)(row + own) * p.out_width * CHANNELS + start + k),
                                 STEP * OUT0_BYTES);
                        taps_fold(totals + ((own * STRIP + k) >> 4),
                                  (const TERM *)staged + own * b.pitch + k, &b, is_first);
                    }
                is_first = false;
            }
    }
    for (int k = 0; is_first && k < ROWS * STRIP / 16; k++)
        totals[k] = NO_TERMS;

    const bool meets_zeros =
        results_meet_zeros(p, row, start / CHANNELS, rows, length / CHANNELS + 2);
    for (int own = 0; own < rows; own++) {
        global RESULT *line = out + (long)(row + own) * p.out_width * CHANNELS;
        if (!row_store(line + start, totals + own * (STRIP / 16), length) || !meets_zeros)
            continue;
        for (int k = start; k < start + length; k++)
            if (isnan((REAL)line[k]))
                line[k] = inside_sum(x + k % CHANNELS, weights, p, layer, row + own, k / CHANNELS);
    }
}

#endif
