/* Finishes a convolution by FFT, with a work-item for each result. It adds the terms of outliers,
 * which were not transformed. If the FFT's error is too large beside the result's own terms, it
 * sums those directly instead.
 *
 * The preamble defines BLOCK, the number of elements that share a mark, and REAL, the transforms'
 * real type. The weights are in the order of a correlation. */
#pragma OPENCL FP_CONTRACT OFF

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define INLINE static inline __attribute__((always_inline))
#define RUN 256 /* terms that are summed apart, which keeps the rounding of a long sum small */

typedef REAL real;
typedef OUT0_T element;

#if OUT0_KIND == 1
typedef ulong number; /* which wraps around */
#define NUMBER(value) ((ulong)(value))
#define SIZE(value) fabs((real)(value))
#define PRODUCT_ADD(a, b, sum) ((a) * (b) + (sum))
#define IS_LOST(sum) false
#elif OUT0_KIND == 3
typedef real number;
#define NUMBER(value) ((real)(value))
#define SIZE(value) fabs((real)(value))
#define PRODUCT_ADD fma
#define IS_LOST(sum) isnan(sum)
#else
typedef JOIN(REAL, 2) number;
#define NUMBER JOIN(convert_, JOIN(REAL, 2))
#define SIZE(value) (fabs((real)(value).x) + fabs((real)(value).y))
#define PRODUCT_ADD(a, b, sum) fma((a).xx, b, fma((number)(-(a).y, (a).y), (b).yx, sum))
#define IS_LOST(sum) all(isnan(sum))
#endif

/* A result of the FFT is rounded to `grain`, unless that is 0, and multiplied by both scales. It
 * stands if the magnitudes of its terms add up to `needed`. `heaviest` is the place of the largest
 * weight. */
typedef struct verdict {
    real x_limit, weight_limit, scales[2], grain, needed, heaviest;
} verdict;

/* marks[b] has two counts of the blocks before block b, at these bits. */
enum { NONZERO = 0, OUTLYING = 32 };

typedef struct operand {
    global const element *values;
    global const long *marks;
    real limit;
    long first, last; /* the result's first and last terms */
    long row_step, layer_step;
} operand;

/* The terms of one result are a box in both operands. */
typedef struct terms {
    operand x, weights;
    long layers, rows, columns;
    long weights_before; /* those of the member that come before the first term's */
} terms;

typedef struct tally {
    number sum;
    real size; /* the sum of the terms' magnitudes, or less */
} tally;

INLINE uint marks_before(const operand *o, int kind, long block)
{
    return (uint)(o->marks[block] >> kind);
}

INLINE bool has_marks(const operand *o, int kind, long first, long last)
{
    return marks_before(o, kind, first / BLOCK) != marks_before(o, kind, last / BLOCK + 1);
}

/* The first column, from `column` on, that is in a marked block; `columns` or more if none is. */
INLINE long marked_find(const operand *o, int kind, long start, long column, long columns)
{
    long low = (start + column) / BLOCK, high = (start + columns - 1) / BLOCK;
    const uint before = marks_before(o, kind, low);
    if (column >= columns || marks_before(o, kind, low + 1) != before)
        return column;
    if (marks_before(o, kind, high + 1) == before)
        return columns;
    while (low < high) {
        const long middle = (low + high) / 2;
        if (marks_before(o, kind, middle + 1) == before)
            low = middle + 1;
        else
            high = middle;
    }
    return low * BLOCK - start;
}

INLINE long row_start(const operand *o, long layer, long row)
{
    return o->first + layer * o->layer_step + row * o->row_step;
}

INLINE bool is_outlier(const operand *o, element value)
{
    return !(SIZE(value) <= o->limit);
}

INLINE void term_add(tally *total, element a, element b)
{
    total->sum = PRODUCT_ADD(NUMBER(a), NUMBER(b), total->sum);
    total->size = fma(SIZE(a), SIZE(b), total->size);
}

/* Adds the terms in which `own` has an outlier; `alone` leaves out those where `other` has too. */
INLINE void outliers_add(tally *total, const terms *t, const operand *own, const operand *other,
                         bool alone)
{
    if (!has_marks(own, OUTLYING, own->first, own->last))
        return;
    for (long layer = 0; layer < t->layers; layer++)
        for (long row = 0; row < t->rows; row++) {
            const long start = row_start(own, layer, row), across = row_start(other, layer, row);
            for (long k = 0; (k = marked_find(own, OUTLYING, start, k, t->columns)) < t->columns;) {
                for (const long end = min(k + BLOCK, t->columns); k < end; k++)
                    if (is_outlier(own, own->values[start + k]) &&
                        !(alone && is_outlier(other, other->values[across + k])))
                        term_add(total, own->values[start + k], other->values[across + k]);
                if (IS_LOST(total->sum))
                    return;
            }
        }
}

INLINE void run_add(tally *total, global const element *x, global const element *weights,
                    int count)
{
    tally run = {0};
    int k = 0;
#if !LZ_GPU_FORM && OUT0_KIND == 3
    typedef JOIN(REAL, 8) lanes;
    lanes sums = 0, sizes = 0;
    for (; k + 8 <= count; k += 8) {
        const lanes a = JOIN(convert_, JOIN(REAL, 8))(vload8(0, x + k));
        const lanes b = JOIN(convert_, JOIN(REAL, 8))(vload8(0, weights + k));
        sums = fma(a, b, sums);
        sizes += fabs(a * b);
    }
    const JOIN(REAL, 4) sum = sums.lo + sums.hi, size = sizes.lo + sizes.hi;
    run = (tally){(sum.x + sum.y) + (sum.z + sum.w), (size.x + size.y) + (size.z + size.w)};
#endif
    for (; k < count; k++)
        term_add(&run, x[k], weights[k]);
    total->sum += run.sum;
    total->size += run.size;
}

/* Whether the terms around the heaviest weight alone reach `needed`. Where the weights die away, as
 * an impulse response does, a walk from their end would take most of a direct sum to find that. */
INLINE bool heaviest_suffice(const terms *t, const verdict *v)
{
    const operand *w = &t->weights;
    const long at = (long)v->heaviest, first = t->weights_before;
    const long layer = clamp(at / w->layer_step - first / w->layer_step, 0L, t->layers - 1);
    const long row = clamp(at % w->layer_step / w->row_step - first % w->layer_step / w->row_step,
                           0L, t->rows - 1);
    const long column = clamp(at % w->row_step - first % w->row_step, 0L, t->columns - 1);
    global const element *x = t->x.values + row_start(&t->x, layer, row);
    global const element *weights = w->values + row_start(w, layer, row);
    tally total = {0};
    for (long near = 0, far = 8; near <= t->columns / 16 && total.size <= v->needed;
         near = far, far += min(far, (long)RUN)) {
        const long left = max(column - far, 0L), right = min(column + far, t->columns);
        if (column - near > left)
            run_add(&total, x + left, weights + left, column - near - left);
        if (column + near < right)
            run_add(&total, x + column + near, weights + column + near, right - column - near);
    }
    return total.size > v->needed;
}

/* Sums the terms, which are finite, and passes over stretches of zeros. It gives up, and leaves
 * `sum` alone, once their magnitudes show that the FFT's result is as good. */
INLINE void terms_sum(number *sum, const terms *t, const verdict *v)
{
    tally total = {0};
    const bool any_terms = has_marks(&t->x, NONZERO, t->x.first, t->x.last);
    if (any_terms && isfinite(v->needed) && heaviest_suffice(t, v))
        return;
    for (long layer = 0; layer < t->layers && any_terms; layer++)
        for (long row = 0; row < t->rows; row++) {
            const long x = row_start(&t->x, layer, row), w = row_start(&t->weights, layer, row);
            for (long k = 0; k < t->columns; k += RUN) {
                k = marked_find(&t->x, NONZERO, x, k, t->columns);
                k = marked_find(&t->weights, NONZERO, w, min(k, t->columns), t->columns);
                if (k >= t->columns)
                    break;
                run_add(&total, t->x.values + x + k, t->weights.values + w + k,
                        min(t->columns - k, (long)RUN));
                if (total.size > v->needed)
                    return;
            }
        }
    *sum = total.sum;
}

/* Along one axis, the taps that lie over x when the first is at `origin`. Returns their number. */
INLINE long taps_clip(long *first, long origin, long taps, long extent)
{
    *first = max(-origin, 0L);
    return min(taps, extent - origin) - *first;
}

INLINE void operand_bound(operand *o, const terms *t, long layer, long row, long column)
{
    o->first += layer * o->layer_step + row * o->row_step + column;
    o->last = row_start(o, t->layers - 1, t->rows - 1) + t->columns - 1;
}

INLINE number result_check(IN0_T spectral, const verdict *v, const terms *t)
{
    if (v->grain != 0)
        spectral = rint(spectral / v->grain) * v->grain;
    spectral = spectral * v->scales[0] * v->scales[1];
    tally total = {0};
    outliers_add(&total, t, &t->x, &t->weights, false);
    if (!IS_LOST(total.sum))
        outliers_add(&total, t, &t->weights, &t->x, true);
#if OUT0_KIND == 1
    number sum = total.sum + convert_long_sat(spectral);
    const bool doubtful = v->needed != 0;
#else
    number sum = total.sum + spectral;
    const bool doubtful = total.size + SIZE(spectral) < v->needed;
#endif
    if (doubtful)
        terms_sum(&sum, t, v);
    return sum;
}

/* `circular` is the inverse transform. The steps are 1, or 0 where all members share one volume. */
kernel void check(global OUT0_T *out, global const IN0_T *circular, global const IN1_T *x,
                  global const IN2_T *weights, global const long *x_marks,
                  global const long *weight_marks, global const IN5_T *verdicts, uint count,
                  uint x_step, uint weight_step, long depth, long height, long width,
                  uint out_depth, uint out_height, uint out_width, long taps_deep, long taps_down,
                  long taps_across, long front, long top, long left, long points_deep,
                  long points_down, long points_across)
{
    const uint item = get_global_id(0), line = item / out_width, plane = line / out_height;
    const uint member = plane / out_depth;
    if (item >= count)
        return;
    const long layer = (long)(plane - member * out_depth) - front;
    const long row = (long)(line - plane * out_height) - top;
    const long column = (long)(item - line * out_width) - left;
    const verdict v = ((global const verdict *)verdicts)[member];

    terms t = {{x, x_marks, v.x_limit, member * x_step * depth * height * width, 0, width,
                height * width},
               {weights, weight_marks, v.weight_limit,
                member * weight_step * taps_deep * taps_down * taps_across, 0, taps_across,
                taps_down * taps_across}};
    long deep, down, across;
    t.layers = taps_clip(&deep, layer, taps_deep, depth);
    t.rows = taps_clip(&down, row, taps_down, height);
    t.columns = taps_clip(&across, column, taps_across, width);
    t.weights_before = (deep * taps_down + down) * taps_across + across;
    operand_bound(&t.x, &t, layer + deep, row + down, column + across);
    operand_bound(&t.weights, &t, deep, down, across);

    const long point = ((member * points_deep + layer + taps_deep - 1) * points_down + row +
                        taps_down - 1) * points_across + column + taps_across - 1;
#if OUT0_KIND == 4 && OUT0_BYTES == 8
    out[item] = convert_float2(result_check(circular[point], &v, &t));
#else
    out[item] = (element)result_check(circular[point], &v, &t);
#endif
}
