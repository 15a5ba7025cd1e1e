/* Every step of a Fourier transform of any shape, in one kernel, so that one binary serves all.
 * Arrays are [outer, extent, inner]. The preamble defines REAL, and passes.c the numbers below. */
#pragma OPENCL FP_CONTRACT OFF

#define JOINED(a, b) a##b
#define PAIR_OF(type) JOINED(type, 2)
typedef REAL real;
typedef PAIR_OF(REAL) pair;

enum { STEP_ROOTS, STEP_FILTER, STEP_COPY, STEP_PASS, STEP_PASS_4 };
enum { INVERSE = 1, FROM_REAL = 2, FROM_HALF = 4, TO_REAL = 8, BY_CHIRP = 16, BY_TABLE = 32 };

pair times(pair a, pair b)
{
    return fma(a.xx, b, (pair)(-a.y, a.y) * b.yx);
}

pair conjugate_if(pair a, bool condition)
{
    return (pair)(a.x, condition ? -a.y : a.y);
}

/* exp(-2 pi i k / n), from the nearer end, where the quotient is more exact. */
pair root(ulong k, ulong n)
{
    bool late = 2 * k > n;
    real half_turns = (real)(2 * (late ? n - k : k)) / (real)n;
    return conjugate_if((pair)(cospi(half_turns), sinpi(half_turns)), !late);
}

pair chirp(ulong j, ulong n, bool inverse)
{
    return conjugate_if(root(j * j % (2 * n), 2 * n), inverse);
}

/* Element j of a line of n, which starts at `first`. */
pair line_read(global const pair *in, ulong first, ulong inner, ulong j, ulong n, ulong flags)
{
    if (flags & FROM_REAL)
        return (pair)(((global const real *)in)[first + j * inner], (real)0);
    if (!(flags & FROM_HALF))
        return in[first + j * inner];
    pair value = conjugate_if(in[first + min(j, n - j) * inner], 2 * j > n);
    return (pair)(value.x, j == 0 || 2 * j == n ? (real)0 : value.y);
}

/* Element j of Stockham's pass, which joins `radix` transforms of length `span` into one. */
pair pass_element(global const pair *line, global const pair *roots, ulong inner, ulong j, ulong n,
                  ulong radix, ulong span, bool inverse)
{
    ulong joined = span * radix, gap = n / radix * inner, turn = j % joined * (n / joined);
    line += (j / joined * span + j % span) * inner;
    pair sum = line[0];
    for (ulong s = 1, angle = turn; s < radix; s++) {
        sum += times(line[s * gap], conjugate_if(roots[angle], inverse));
        angle += angle + turn < n ? turn : turn - n;
    }
    return sum;
}

/* Four elements of such a pass at once, for j below n / 4. */
void pass_butterfly(global pair *out, global const pair *line, global const pair *roots,
                    ulong inner, ulong j, ulong n, ulong span, bool inverse, real scale)
{
    ulong k = j & (span - 1), gap = n / 4 * inner, turn = k * (n / (4 * span));
    line += j * inner;
    pair a = line[0], b = times(line[gap], conjugate_if(roots[turn], inverse)),
         c = times(line[2 * gap], conjugate_if(roots[2 * turn], inverse)),
         d = times(line[3 * gap], conjugate_if(roots[3 * turn], inverse));
    pair turned = inverse ? (pair)(d.y - b.y, b.x - d.x) : (pair)(b.y - d.y, d.x - b.x);
    out += (4 * (j - k) + k) * inner;
    out[0] = (a + c + (b + d)) * scale;
    out[span * inner] = (a - c + turned) * scale;
    out[2 * span * inner] = (a + c - (b + d)) * scale;
    out[3 * span * inner] = (a - c - turned) * scale;
}

/* `count` items, `to` of them along the axis; the input has `from`. */
kernel void fft_step(global pair *out, global const pair *in, global const pair *table, ulong step,
                     ulong flags, ulong count, ulong inner, ulong from, ulong to, ulong n,
                     ulong radix, ulong span, ulong divisor)
{
    bool inverse = flags & INVERSE;
    real scale = (real)1 / (real)divisor;
    ulong share = (count + get_num_groups(0) - 1) / get_num_groups(0);
    ulong start = get_group_id(0) * share, end = min(count, start + share);
    for (ulong item = start + get_local_id(0); item < end; item += get_local_size(0)) {
        ulong row = inner == 1 ? item : item / inner, line = row / to, j = row - line * to;
        ulong first = line * from * inner + (item - row * inner);
        pair value = (pair)((real)0, (real)0);
        if (step == STEP_PASS_4) {
            pass_butterfly(out + first, in + first, table, inner, j, n, span, inverse, scale);
            continue;
        }
        if (step == STEP_PASS) {
            value = pass_element(in + first, table, inner, j, n, radix, span, inverse);
        } else if (step == STEP_ROOTS) {
            value = root(j, n);
        } else if (step == STEP_FILTER) {
            if (min(j, to - j) < n)
                value = chirp(min(j, to - j), n, !inverse);
        } else if (j < n) {
            value = line_read(in, first, inner, j, n, flags);
            if (flags & (BY_CHIRP | BY_TABLE))
                value = times(value, flags & BY_CHIRP ? chirp(j, n, inverse) : table[j]);
        }
        if (flags & TO_REAL)
            ((global real *)out)[item] = value.x * scale;
        else
            out[item] = value * scale;
    }
}
