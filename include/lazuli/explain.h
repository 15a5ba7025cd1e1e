/* What an evaluation would do, without running, building or allocating anything on the device.
 *
 *     lz_explanation *plan = lz_explain(y, x);
 *     fputs(plan ? plan->text : lz_last_error(), stdout);
 *     lz_explanation_free(plan);
 *
 * The library allocates every struct here, and later versions may add fields at their ends. The
 * wording and layout of the texts may change too. See docs/explain.md. */
#ifndef LAZULI_EXPLAIN_H
#define LAZULI_EXPLAIN_H

#include "language.h"

LZ_BEGIN_DECLARATIONS_

/* Why a value goes through memory, or why a kernel is not part of a later one. */
typedef enum lz_cut {
    LZ_CUT_NONE = 0,
    LZ_CUT_KERNEL_SIZE = 1, /* one kernel would take too long to build */
    LZ_CUT_ARGUMENTS = 2,   /* one kernel would pass the device's limit on arguments */
    LZ_CUT_RECOMPUTED = 3,  /* the value would be computed several times over */
    LZ_CUT_PARALLELISM = 4, /* inside its consumer, too few work-items would compute it */
    LZ_CUT_ORDER = 5,       /* a scan that its consumer does not read in order */
    LZ_CUT_SPLIT = 6,       /* a stage of a long reduction or scan */
    LZ_CUT_OPAQUE = 7,      /* a sort, scatter, whole kernel, foreign call or write in place */
    LZ_CUT_PARTLY_READ = 8, /* all of it is wanted, and its consumer reads it in another way */
    LZ_CUT_SHAPES = 9,      /* no later kernel walks its shape */
    LZ_CUT_LOOPS = 10,      /* one does, but reduces or scans in another way */
    LZ_CUT_EVALUATION = 11, /* an evaluation ends here, as when nonzero needs its size */
    LZ_CUT_ROUNDS = 12,     /* it passes into a loop, out of one, or from round to round */
    LZ_CUT_PRODUCT = 13     /* it cannot share the kernel of a matrix product */
} lz_cut;

/* An array in the device's memory. */
typedef struct lz_explained_array {
    const char *name; /* the caller's, or made up; unique in the explanation */
    uint64_t bytes;
    lz_shape shape;
    lz_dtype dtype;
    lz_cut cut;     /* why it is stored, if it is neither of these: */
    bool is_input;  /* it is there from the start */
    bool is_result; /* it was asked for, or is held by lz_keep or lz_set */
} lz_explained_array;

typedef struct lz_explained_kernel {
    const char *name;       /* of its function, or of a foreign call */
    const char *statements; /* what it computes, in the language, a line each; long ones are cut */
    const char *source;     /* its OpenCL C; "" for a foreign call */
    /* The calls that were fused in, a line each. Only a context that profiles or only plans knows
     * them. */
    const char *sites;
    const char *reason; /* the cut, and what can be done about it; "" if there is none */
    size_t read_count, write_count;
    const lz_explained_array *const *reads, *const *writes;
    const lz_explained_array *overwrites; /* what its first write starts as, or NULL */
    uint64_t bytes_read, bytes_written;   /* of the elements that it touches */
    uint64_t operations;                  /* on elements; 0 if the kernel is not generated */
    lz_cut cut;                           /* LZ_CUT_NONE for the last kernel alone */
    /* How it runs in the loop around it, and what that carries; "" outside loops. The figures above
     * are for one round. */
    const char *loop;
    /* The choices that lay its work on the device, between semicolons; a line for each kernel that
     * shares the launch. "" if there are none. */
    const char *schedule;
    bool is_tuned; /* a bundle from lz_bundle_tune made some of them */
    /* Whether the interpreter would run it now, or why not. "" if the context compiles everything,
     * and for a foreign call. */
    const char *tier;
} lz_explained_kernel;

typedef struct lz_explanation {
    const char *text;     /* for people: all that follows but the sources */
    const char *graphviz; /* the kernels and arrays as a graph, for `dot` */
    size_t kernel_count;
    const lz_explained_kernel *const *kernels; /* in the order that they would run */
} lz_explanation;

/* lz_explain(arrays...) explains lz_eval of up to 32 arrays, and leaves them pending. They are
 * named as the inputs of lz_expr are, by their identifiers or by LZ_AS. One that is computed
 * already adds no work, so inputs can be listed just to name them. Placeholders serve as inputs of
 * any size, and the context needs no device. Returns NULL on failure: see lz_last_error. */
LZ_API lz_explanation *lz_explain_at(lz_site site, const char *spelling, size_t count,
                                     const lz_binding *arrays);
#define lz_explain(...)                                          \
    lz_explain_at(LZ_HERE, #__VA_ARGS__, LZ_COUNT_(__VA_ARGS__), \
                  LZ_LIST_(lz_binding, LZ_EACH_(LZ_BINDING_, __VA_ARGS__)))
#define lz_explain_all(count, arrays) lz_explain_at(LZ_HERE, NULL, count, arrays)

/* Explains lz_apply and then the evaluation of its results, under the program's own names. That
 * takes in evaluations on the way, so the context must have the option `plan_only`. */
LZ_API lz_explanation *lz_explain_program_at(lz_site site, lz_context *context,
                                             const lz_program *program, size_t input_count,
                                             const lz_binding *inputs, size_t result_count,
                                             const char *const *names);
#define lz_explain_program(...) lz_explain_program_at(LZ_HERE, __VA_ARGS__)

/* An explanation belongs to no context. NULL is ignored. */
LZ_API void lz_explanation_free(lz_explanation *explained);

LZ_END_DECLARATIONS_

#endif
