/* One result for each corner of OpenCL C that the translator takes. The numbers come from `in`,
 * which holds 0, 1, 2 and so on, so that the translator cannot fold them. */
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define FIRST(a, b) a
#define BOTH one, two
#define TWICE(x) ((x) + (x))
#define LATER TWICE
#define PUT(value) out[count++] = (long)(value)

#if defined PUT && !defined(ABSENT) && (ABSENT + 3) * 2 == 6
#define CHOSEN 1
#elif 1 / 0
#error unreachable
#endif

enum { RED = 3, GREEN, BLUE = GREEN * 2 };
typedef struct pair { char tag; float2 at; int list[3]; } pair;
typedef union { uint4 whole; uchar bytes[16]; } overlay;
constant int primes[] = {2, 3, 5, 7,};

static int later(int x);
static pair pair_of(int n) { return (pair){.at = (float2)(n, -n), {n, 2 * n}}; }
static int row_sum(int (*rows)[3], int row) { return rows[row][0] + rows[row][2]; }
static void bump(int *x) { ++*x; }
static int add(int a, int b) { return a + later(b); }
static int later(int x) { bump(&x); return x - 1; }

static int classify(int x)
{
    int seen = 0;
    switch (x) {
    case RED:
        seen += 1;
    case GREEN:
        seen += 10;
        break;
    default:
        return -1;
    case BLUE:
        seen = 100;
    }
    return seen;
}

kernel void corners(global long *out, global const int *in, float scale)
{
    local int shared[2];
    int count = 0, one = in[1], two = in[2], minus = -in[7];
    shared[get_local_id(0)] = in[get_local_id(0) + 4];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_global_id(0) != 1)
        return;
    PUT(shared[0] * 10 + shared[1] + get_num_groups(0) * 100 + get_global_size(1) * 1000);

    PUT(JOIN(t, wo) + FIRST(CHOSEN, 9) + add(BOTH) + LATER(two));
    PUT(sizeof(pair) + sizeof primes * 100 + sizeof(float3) * 10000 + primes[two]);

    /* Scalars are promoted, and wrap when they are narrowed. */
    PUT(minus / two); PUT(minus % two); PUT(minus >> 1); PUT((uint)minus >> 1); PUT(one << 33);
    PUT(minus < 1U); PUT(minus < 1L); PUT((ulong)minus / 3); PUT((char)(200 * one)); PUT(~(uchar)one);
    PUT(-2147483648 < 0); PUT(0x80000000 + minus); PUT((bool)(scale * 0.1f)); PUT(!minus);
    uchar small = 250;
    small += in[9];
    PUT(small); PUT(small++ * 10); PUT(--small);
    PUT(clz((ushort)two)); PUT(popcount((char)minus)); PUT(mul_hi(minus, INT_MAX)); PUT(abs(minus));
    PUT(mul_hi((ulong)minus, (ulong)minus)); PUT(upsample(minus, 5U)); PUT(clamp(minus, -3, 3));

    /* Conversions. */
    PUT(convert_uchar_sat(minus)); PUT(convert_char_sat(300U * one)); PUT(convert_int_sat(scale * 1e20f));
    PUT((int)(-scale)); PUT(as_int((float)(ulong)minus)); PUT(as_int((float)(16777217 * one)));
    PUT(as_uchar4(0x01020304 * one).y); PUT(as_long((int2)(minus, two))); PUT(as_int(-0.0f * scale));
    PUT(as_int(fma(scale, 0.1f, -scale * 0.1f))); PUT(as_int(scale / 3)); PUT(isinf(scale / (one - 1)));

    /* Only what is chosen is computed. */
    int steps = 0;
    PUT(one && steps++); PUT(one || steps++); PUT(0 && steps++); PUT(two > 1 ? steps += 5 : steps--);
    PUT(as_int(one ? 1 : scale)); PUT((steps++, steps)); PUT(add(add(one, two), add(two, 7)));
    for (int i = 0; i < 10; i++) {
        if (i % 3 == 0)
            continue;
        do
            steps += classify(i);
        while (0);
        if (i == BLUE)
            break;
    }
    while (steps > 50)
        steps -= 7;
    PUT(steps); PUT(classify(RED * one));

    /* Vectors, written over themselves. */
    int4 v = vload4(1, in), w = (int4)(v.hi, minus, one);
    v = v * v.x;
    v.yzw = v.xyz;
    v.s30 = v.lo + w.odd;
    w = (v > 20 && w) ? v.wzyx : w - 1;
    PUT(v.x + 100 * v.y + 10000 * v.z + 1000000 * v.w); PUT(w.x + 100 * w.y + 10000 * w.z + 1000000 * w.w);
    PUT(any(w < 0) + 2 * all(w != 0)); PUT(((uchar4)(200) + (uchar4)(in[9] * 9)).z);
    PUT(select(v, w, (uint4)(0, 1, 0x80000000, 0)).z); PUT((one && (int2)(0, two)).y);

    /* Memory. */
    pair p = pair_of(in[3]), q = {0};
    q = one ? p : q;
    q.at.y *= scale;
    PUT(q.tag + q.at.y * 10 + q.list[1] * 1000 + q.list[two] + pair_of(two).list[1]);
    int grid[2][3] = {{1, 2, 3}, {4, 5, 6}}, *cursor = grid[one];
    *cursor++ += 10;
    PUT(row_sum(grid, one) + 100 * (cursor - &grid[0][0]) + 1000 * cursor[-two]);
    overlay o = {(uint4)(1, 0x200, 3, 4) * (uint)one};
    PUT(o.bytes[5]);
    ushort halves[2];
    vstore_half2((float2)(scale, 1e9f), 0, (half *)halves);
    PUT(halves[1]); PUT(vload_half(0, (half *)halves) * 2);
    PUT(atomic_max(shared, in[9])); PUT(atomic_cmpxchg(shared, 9, minus)); PUT(atomic_dec(shared));
    PUT(shared[0]);
}
