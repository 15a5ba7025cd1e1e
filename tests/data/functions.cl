/* Functions for the tests of lz_define. Their outline is in definition-format-1.txt. */
#define SOFTNESS 0.5f
#define RE x

typedef struct pair {
    float low, high;
} pair;

enum { WEIGHT_COUNT = 3 };
constant float weights[WEIGHT_COUNT] = {1.0f, 10.0f, 100.0f};

static void order(pair *p)
{
    if (p->low > p->high)
        *p = (pair){p->high, p->low};
}

inline float smooth(float x, float k)
{
    return x / (k + SOFTNESS + fabs(x));
}

/* More parameters than a node has operands, and of every kind. */
float blend(float a, float b, int which, uchar small, bool negate, long wide, short last)
{
    pair p = {a, b};
    order(&p);
    float total = (p.high - p.low) * weights[abs(which) % WEIGHT_COUNT] + small + (wide >> 32) + last;
    return negate ? -total : total;
}

/* It never ends for 0, which is what a vector's spare lanes would hold. */
int collatz(uint n)
{
    int steps = 0;
    for (; n != 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    return steps;
}

float2 turn(float2 z, float scale)
{
    return (float2)(-z.y, z.RE) * scale;
}

bool is_odd(int n)
{
    return n & 1;
}

/* The emitter and OpenCL C have these names too. */
float fused(float parameters)
{
    return parameters + 1;
}

float lz_maximum_float(float v0)
{
    return -fused(v0);
}
