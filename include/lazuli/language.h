/* Graphs from text. A program is a subset of Python with NumPy's names: see docs/language.md.
 *
 *     lz_array z = lz_expr("sqrt(x * x + y * y)", x, y);
 *
 * The result is the graph that the C calls would have built, so it fuses with them. */
#ifndef LAZULI_LANGUAGE_H
#define LAZULI_LANGUAGE_H

#include "context.h"

LZ_BEGIN_DECLARATIONS_

/* ---- One value ---- */

/* An input of a program: LZ_AS("u", state->u), or LZ_AS(name, 0.5). The name is borrowed. */
typedef struct lz_binding {
    const char *name;
    lz_operand value;
} lz_binding;

static inline lz_binding lz_bind(const char *name, lz_operand value)
{
    lz_binding binding;
    binding.name = name;
    binding.value = value;
    return binding;
}
#define LZ_AS(name, value) lz_bind(name, LZ_OPERAND(value))

/* lz_expr(text, inputs...) gives the value of the program's last statement:
 *
 *     lz_expr("e = exp(x - max(x)); e / sum(e)", x)
 *     lz_expr("u + dt * v", LZ_AS("u", state->u), dt, LZ_AS("v", slope(state)))
 *     lz_expr("linspace(0, 1, 50)")
 *
 * There are up to 31 inputs, arrays or C numbers. A plain identifier names itself, even if it is a
 * macro; anything else needs LZ_AS. The context is that of the first array, else that of the
 * thread's innermost scope. It remembers recent texts, so a loop parses once.
 *
 * A binding without a name takes it from `spelling`, the macro's arguments as they were written,
 * the text first. That may be NULL if every binding has a name. */
LZ_API lz_array lz_expr_at(lz_site site, const char *spelling, const char *text, size_t count,
                           const lz_binding *inputs);
#define lz_expr(...) LZ_EXPR_(#__VA_ARGS__, LZ_COUNT_(__VA_ARGS__), __VA_ARGS__, 0)

/* ---- Programs: names known only at run time, and several outputs ----
 *
 *     lz_program *program = lz_parse("s = x + k; d = x - k", NULL);
 *     lz_binding inputs[] = {LZ_AS("x", x), LZ_AS("k", 2.0)};
 *     const char *names[] = {"s", "d"};
 *     lz_array results[2];
 *     if (lz_apply(cx, program, 2, inputs, 2, names, results, NULL) == LZ_OK)
 *         lz_eval_all(2, results);
 *     lz_program_free(program);
 */

/* A parsed program. It never changes and belongs to no context, so threads may share it. */
typedef struct lz_program lz_program;

/* Where a program went wrong. Start from LZ_DIAGNOSTIC_INIT. The message, with the source line and
 * a caret, is lz_last_error(). */
typedef struct lz_diagnostic {
    size_t size;   /* sizeof(lz_diagnostic), so that the struct can grow */
    size_t line;   /* from 1; 0 after a success, or if the failure has no place in the text */
    size_t column; /* in characters, from 1 */
} lz_diagnostic;

#define LZ_DIAGNOSTIC_INIT          \
    {                               \
        sizeof(lz_diagnostic), 0, 0 \
    }

/* Parses UTF-8 text, which is copied. Returns NULL on failure; `diagnostic` may be NULL. Names are
 * looked up later, by lz_apply. */
LZ_API lz_program *lz_parse_at(lz_site site, const char *text, lz_diagnostic *diagnostic);
#define lz_parse(text, diagnostic) lz_parse_at(LZ_HERE, text, diagnostic)

/* The same for the contents of a file, which need no terminator. Messages then start with
 * "name:line:column"; `name` may be NULL. */
LZ_API lz_program *lz_parse_source_at(lz_site site, const char *name, const void *bytes,
                                      size_t length, lz_diagnostic *diagnostic);
#define lz_parse_source(name, bytes, length, diagnostic) \
    lz_parse_source_at(LZ_HERE, name, bytes, length, diagnostic)

/* Arrays that the program made stay valid. NULL is ignored. */
LZ_API void lz_program_free(lz_program *program);

/* Builds the program's graph, and sets results[i] to the final value of the variable names[i], in
 * the innermost scope. A NULL name asks for the value of the last statement, as does a NULL
 * `names`. Inputs that the program does not use are ignored, and none is ever changed.
 *
 * The program's `evaluate` statements are carried out on the way, so `result_count` may be 0.
 *
 * On failure every result carries the error. Its status is LZ_ERROR_PROGRAM for a mistake in the
 * text, such as a name that is neither defined nor an input; an operation that fails keeps its
 * own, such as LZ_ERROR_SHAPE. */
LZ_API lz_status lz_apply_at(lz_site site, lz_context *context, const lz_program *program,
                             size_t input_count, const lz_binding *inputs, size_t result_count,
                             const char *const *names, lz_array *results,
                             lz_diagnostic *diagnostic);
#define lz_apply(...) lz_apply_at(LZ_HERE, __VA_ARGS__)

/* ---- Questions about a program ----
 *
 * Names last until lz_program_free. A NULL program or an index out of range gives 0, NULL, false,
 * LZ_NO_DTYPE or a rank of -1. */

/* The inputs that lz_apply needs, in order of appearance: names that are declared, or are read
 * before they are assigned and are not built in. */
LZ_API size_t lz_program_input_count(const lz_program *program);
LZ_API const char *lz_program_input_name(const lz_program *program, size_t input);

/* What `x: float32[n, 768]` declares. Without a declaration the type is LZ_NO_DTYPE, and without
 * brackets the rank is -1. A named extent is -1, and its name is NULL for any other. */
LZ_API lz_dtype lz_program_input_dtype(const lz_program *program, size_t input);
LZ_API lz_shape lz_program_input_shape(const lz_program *program, size_t input);
LZ_API const char *lz_program_input_extent_name(const lz_program *program, size_t input, int axis);

/* Whether the input is declared as a number, by `k: float` or `k: scalar[float32]`. Bind it to a C
 * number, which reaches the kernel as an argument. */
LZ_API bool lz_program_input_is_number(const lz_program *program, size_t input);

/* Whether an input of this name would be read: a needed one, or one that hides a built-in. */
LZ_API bool lz_program_reads(const lz_program *program, const char *name);

/* The names that the program assigns, in order of first assignment. */
LZ_API size_t lz_program_output_count(const lz_program *program);
LZ_API const char *lz_program_output_name(const lz_program *program, size_t output);

/* Whether the program says what to compute by `evaluate(a, b)`, and not by its last value. */
LZ_API bool lz_program_evaluates(const lz_program *program);

/* ---- Several graphs in one text ----
 *
 * A recording (docs/recording.md) holds many programs, each starting at a line `lz.graph(...)`.
 * Any other text is its own one graph, so this loop serves both:
 *
 *     for (size_t i = 0; i < lz_program_graph_count(file); i++)
 *         use(lz_program_graph(file, i));
 *
 * A text with several graphs has no inputs or outputs itself, and lz_apply refuses it. */
LZ_API size_t lz_program_graph_count(const lz_program *program);

/* It belongs to `program`. */
LZ_API const lz_program *lz_program_graph(const lz_program *program, size_t index);

/* The line of the text where the graph starts, from 1. */
LZ_API size_t lz_program_line(const lz_program *program);

/* The math mode that the graph states, or else `otherwise`. It tells which context to open:
 * lz_apply always uses its context's mode. */
LZ_API lz_math lz_program_math(const lz_program *program, lz_math otherwise);

LZ_END_DECLARATIONS_

/* The text is followed by the inputs and one spare 0, so that the list is never empty. */
#define LZ_EXPR_(spelling, count, text, ...)       \
    lz_expr_at(LZ_HERE, spelling, text, (count)-1, \
               LZ_LIST_(lz_binding, LZ_EACH_(LZ_BINDING_, __VA_ARGS__)))

/* LZ_BINDING_(x) leaves a binding alone, and makes one without a name of anything else. */
#ifdef __cplusplus

inline lz_binding lz_binding_of_(lz_binding x)
{
    return x;
}
template <class T> lz_binding lz_binding_of_(T x)
{
    return lz_bind(nullptr, LZ_OPERAND(x));
}
#define LZ_BINDING_(x) lz_binding_of_(x)

#else

static inline lz_binding lz_binding_either_(lz_binding named, lz_operand unnamed, bool is_named)
{
    return is_named ? named : lz_bind(NULL, unnamed);
}

/* Of the selections that mention x, only one evaluates it. */
/* clang-format off */
#define LZ_IF_NAMED_(x, yes, no) _Generic((x), lz_binding: (yes), default: (no))
#define LZ_BINDING_OF_(x)                                                                  \
    lz_binding_either_(LZ_IF_NAMED_(x, x, LZ_NO_BINDING_),                                 \
                       LZ_CHOOSE_OPERAND_(LZ_IF_NAMED_(x, 0, x))(LZ_IF_NAMED_(x, 0, x)),   \
                       LZ_IF_NAMED_(x, true, false))
/* clang-format on */
#define LZ_NO_BINDING_ lz_bind(NULL, lz_operand_int(0))
#define LZ_CHOOSE_BINDING_(x) LZ_BINDING_OF_
#define LZ_BINDING_(x) LZ_DISPATCH_(LZ_CHOOSE_BINDING_, x)

#endif

#endif
