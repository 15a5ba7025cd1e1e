#include "cli/sample.h"

#include "support/shapes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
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

static uint16_t bfloat_encode(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (uint16_t)(bits >> 16);
}

static void float_store(void *data, size_t index, lz_dtype dtype, uint64_t bits)
{
    double value = fraction_from(bits, dtype_significant_bits(dtype));
    if (dtype == LZ_FLOAT16)
        ((uint16_t *)data)[index] = half_encode(value);
    else if (dtype == LZ_BFLOAT16)
        ((uint16_t *)data)[index] = bfloat_encode((float)value);
    else if (dtype == LZ_FLOAT32)
        ((float *)data)[index] = (float)value;
    else
        ((double *)data)[index] = value;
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
    size_t width = lz_dtype_size(dtype_real(dtype));
    for (size_t i = 0; data && i < size / width; i++) {
        uint64_t bits = bits_next(&state);
        if (dtype_is_inexact(dtype))
            float_store(data, i, dtype_real(dtype), bits);
        else
            integer_store(data, i, width, dtype == LZ_BOOL ? bits >> 63 : bits % 100);
    }
    return data;
}
