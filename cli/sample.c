#include "cli/sample.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* One step of SplitMix64. */
static uint64_t bits_next(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

/* A multiple of 2^-precision in (0, 1], which a float of that precision holds exactly. */
static double fraction_from(uint64_t bits, int precision)
{
    return (double)((bits >> (64 - precision)) + 1) / (double)(UINT64_C(1) << precision);
}

/* For a positive, normal value that a half holds exactly. */
static uint16_t half_encode(double value)
{
    int exponent;
    int significand = (int)(frexp(value, &exponent) * 2048);
    return (uint16_t)((exponent + 14) << 10 | (significand - 1024));
}

static void float_store(void *data, size_t index, size_t width, uint64_t bits)
{
    if (width == 2)
        ((uint16_t *)data)[index] = half_encode(fraction_from(bits, 11));
    else if (width == 4)
        ((float *)data)[index] = (float)fraction_from(bits, 24);
    else
        ((double *)data)[index] = fraction_from(bits, 53);
}

static void integer_store(void *data, size_t index, size_t width, uint64_t value)
{
    if (width == 1)
        ((uint8_t *)data)[index] = (uint8_t)value;
    else if (width == 2)
        ((uint16_t *)data)[index] = (uint16_t)value;
    else if (width == 4)
        ((uint32_t *)data)[index] = (uint32_t)value;
    else
        ((uint64_t *)data)[index] = value;
}

/* Linux may grant more than there is, and then kill the process that fills it. */
static void *sample_allocate(lz_dtype dtype, const lz_shape *shape, size_t *size)
{
    double bytes = (double)lz_dtype_size(dtype), pages = (double)sysconf(_SC_PHYS_PAGES);
    for (int axis = 0; axis < shape->rank; axis++)
        bytes *= (double)shape->extents[axis];
    if (bytes > (pages > 0 ? pages * (double)sysconf(_SC_PAGESIZE) : 0x1p52))
        return NULL;
    *size = (size_t)bytes;
    return malloc(*size + 1);
}

void *sample_create(lz_dtype dtype, const lz_shape *shape, const char *name)
{
    size_t size = 0;
    void *data = sample_allocate(dtype, shape, &size);
    uint64_t state = 0;
    for (; *name != '\0'; name++)
        state = bits_next(&state) ^ (unsigned char)*name;
    char kind = lz_dtype_name(dtype)[0];
    size_t width = lz_dtype_size(dtype) / (kind == 'c' ? 2 : 1);
    for (size_t i = 0; data && i < size / width; i++) {
        uint64_t bits = bits_next(&state);
        if (kind == 'f' || kind == 'c')
            float_store(data, i, width, bits);
        else
            integer_store(data, i, width, kind == 'b' ? bits >> 63 : bits % 100);
    }
    return data;
}
