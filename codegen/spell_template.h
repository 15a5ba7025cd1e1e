/* Expands the op table's spellings, and the templates in codegen/functions, for one OpenCL type.
 *
 * These words are replaced, alone or between a name's underscores. The examples are for float8.
 *
 *     TYPE      float8    ELEMENT   float    PAIR    float2, one complex number
 *     SIGNED    int8      UNSIGNED  uint8    WIDE    UNSIGNED, or uint where C would promote to int
 *     MASK      int8, what a comparison gives         WORDS   uint8, whatever the element
 *     PART      float4, the real or imaginary parts   PARTMASK  int4
 *     LONGS     long8, whatever the element           PARTLONGS long4
 *     TWICE     float16   BITS      32       REAL    FLT, as in REAL_MAX
 *     ANY       any, or nothing for a scalar          INLINE  asks firmly for inlining
 *
 * A number with a point gets the suffix f unless the element is double.
 *
 * A call of lz_name_float8 defines that function from the template lz_name_TYPE. If the template is
 * lz_name_ELEMENT or lz_name_PAIR, it is applied lane by lane. If there is none, the call is to the
 * built-in `name`, at the one width that all kernels use for it; so is a plain name(...) in a
 * spelling. The templates of own_float.cl and own_double.cl stand in for slow or unsound ones.
 *
 * A template starts with "static" at the margin, ends with "}" there, and has a blank line before
 * it or its comment. Templates never call each other in a circle. */
#ifndef CODEGEN_SPELL_TEMPLATE_H
#define CODEGEN_SPELL_TEMPLATE_H

#include "codegen/spell.h"

/* An OpenCL scalar or vector type. The element is an integer type, float32 or float64. */
typedef struct vector_type {
    lz_dtype element;
    int lanes;
} vector_type;

/* The type that holds `width` values inside a kernel. */
vector_type vector_type_of(lz_dtype dtype, int width);

const char *vector_type_name(vector_type type);

/* Appends a spelling, with operands[0], [1] and [2] for a, b and c. */
void spelling_expand(speller *s, text *out, const char *spelling, vector_type type,
                     const char *const *operands);

#endif
