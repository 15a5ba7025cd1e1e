/* Correctly rounded float division and square root on NVIDIA's GPUs.
 *
 * The driver's own test each element for a rare case and branch, which costs a third as much again
 * and keeps lanes from overlapping. These refine the hardware's estimate in the same way, but test
 * a whole vector once, on the result: anything near the ends of the exponent's range, and zero,
 * infinity and NaN, falls back on the driver's. The reciprocal of a shared divisor is
 * shared too. */
#include "codegen/writer.h"

static void estimate_define(writer *w, const char *name, const char *estimate, int width)
{
    const char *type = spell_type(LZ_FLOAT32, width);
    text_print(&w->helpers, "static inline %s %s_estimate(%s x)\n{\n    float y[%d];\n", type, name,
               type, width);
    for (int lane = 0; lane < width; lane++)
        text_print(&w->helpers,
                   "    asm(\"%s.approx.ftz.f32 %%0, %%1;\" : \"=f\"(y[%d]) : \"f\"(%s));\n",
                   estimate, lane, lane_of("x", LZ_FLOAT32, width, lane).text);
    text_print(&w->helpers, "    return %s;\n}\n\n",
               width > 1 ? snippet_of("vload%d(0, y)", width).text : "y[0]");
}

static void test_append(writer *w, const char *before, const char *after, int width)
{
    for (int lane = 0; lane < width; lane++)
        text_print(&w->helpers, " &\n        (%s.s%x%s)", before, (unsigned)lane, after);
}

static void divide_define(writer *w, const char *name, const char *type, int width)
{
    estimate_define(w, name, "rcp", width);
    text_print(&w->helpers,
               "static inline %s %s(%s a, %s b)\n{\n    %s r = %s_estimate(b);\n"
               "    r = fma(r, fma(-b, r, (%s)1), r);\n    %s q = a * r;\n"
               "    q = fma(fma(-b, q, a), r, q);\n    if (true",
               type, name, type, type, type, name, type, type);
    test_append(w, "fabs(a", ") >= 0x1p-100f", width);
    test_append(w, "fabs(q", ") >= 0x1p-100f", width);
    text_put(&w->helpers, ")\n        return q;\n    return a / b;\n}\n\n");
}

static void sqrt_define(writer *w, const char *name, const char *type, int width)
{
    estimate_define(w, name, "rsqrt", width);
    text_print(&w->helpers,
               "static inline %s %s(%s x)\n{\n    const %s r = %s_estimate(x);\n"
               "    %s s = x * r;\n    s = fma(fma(-s, s, x), 0.5f * fabs(r), s);\n    if (true",
               type, name, type, type, name, type);
    test_append(w, "s", " >= 0x1p-50f", width);
    text_put(&w->helpers, ")\n        return s;\n    return sqrt(x);\n}\n\n");
}

const char *rounding_helper(writer *w, op_id op, int width)
{
    if (!w->k->inline_ptx || w->k->math == LZ_MATH_FAST || width == 1 ||
        (op != OP_DIVIDE && op != OP_SQRT))
        return NULL;
    static const char *const names[][4] = {{"k_sqrt2", "k_sqrt4", "k_sqrt8", "k_sqrt16"},
                                           {"k_divide2", "k_divide4", "k_divide8", "k_divide16"}};
    const char *name = names[op == OP_DIVIDE][__builtin_ctz((unsigned)width) - 1];
    if (helper_is_new(w, name))
        (op == OP_DIVIDE ? divide_define : sqrt_define)(w, name, spell_type(LZ_FLOAT32, width),
                                                        width);
    return name;
}

/* A count is never one of the rare cases, so it needs no test. */
snippet reciprocal_of_count(writer *w, lz_dtype dtype, int width)
{
    const char *type = spell_type(dtype, width);
    if (!w->k->inline_ptx || dtype != LZ_FLOAT32)
        return snippet_of("(%s)1 / ", type);
    snippet name = snippet_of("k_reciprocal%d", width);
    if (helper_is_new(w, name.text)) {
        estimate_define(w, name.text, "rcp", width);
        text_print(&w->helpers,
                   "static inline %s %s(%s x)\n{\n    const %s r = %s_estimate(x);\n"
                   "    return fma(r, fma(-x, r, (%s)1), r);\n}\n\n",
                   type, name.text, type, type, name.text, type);
    }
    return name;
}
