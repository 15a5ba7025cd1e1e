/* The OpenCL C for single operations, at any vector width (1, 2, 4, 8 or 16; at most 8 for
 * complex).
 *
 * Inside a kernel a bool is a uchar that is 0 or 1, a short float is a float, and `width` complex
 * numbers are one vector of twice the width, with real and imaginary parts interleaved. */
#ifndef CODEGEN_SPELL_H
#define CODEGEN_SPELL_H

#include "jit/base/text.h"
#include "jit/ir/op_table.h"
#include "lazuli/context.h"

/* Collects the helper functions that one program's expressions call. Set the first three fields and
 * zero the rest. */
typedef struct speller {
    lz_math math;
    bool gpu_form, inline_ptx;
    text functions; /* their definitions, each once and before its first use */
    text defined;   /* private: their names */
} speller;

void speller_free(speller *s);

/* The type of `width` values inside a kernel, such as "float4"; static. */
const char *spell_type(lz_dtype dtype, int width);

/* Appends an expression of type spell_type(result, width). Each operand is a name or a
 * parenthesised expression without effects, of type spell_type(types[i], width). */
void spell_operation(speller *s, text *out, op_id op, lz_dtype result, const lz_dtype *types,
                     const char *const *operands, int width);

#endif
