/* Functions with several results. Their outline is in definition-format-2.txt. */
typedef struct {
    int steps;
    uint peak;
    bool long_way;
} orbit;

struct parts {
    char whole;
    float2 turned;
};

/* Its name is also a built-in's. */
void sum(uint n, uint *half_of, bool *odd)
{
    *half_of = n / 2;
    *odd = n & 1;
}

void split(uint n, uint *half_of, bool *odd)
{
    sum(n, half_of, odd);
}

orbit hailstones(uint n)
{
    orbit o = {0, n, false};
    for (; n > 1; o.steps++) {
        uint half_of;
        bool odd;
        split(n, &half_of, &odd);
        n = odd ? 3 * n + 1 : half_of;
        o.peak = max(o.peak, n);
    }
    o.long_way = o.steps > 20;
    return o;
}

/* Its name is also a field's. */
struct parts whole(double *twice, float x, long *untouched)
{
    *twice = 2.0 * x;
    return (struct parts){.whole = (char)x, .turned = (float2)(-x, 1)};
}

void negate(short x, short *negative)
{
    *negative = -x;
}
