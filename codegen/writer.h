/* What the parts of the emitter share: the text so far, and the names of things in it.
 *
 * In a kernel, inN and outN are buffers, p holds the parameters, iN are indices and vN values. Each
 * space S has stepS, and axisS_A for its position on axis A. With a vector axis it also has laneS,
 * each lane's distance from that position, and liveS, how many lanes are real; the others have
 * lane 0's position and unspecified data, and maskS tells them apart. A step past the end has the
 * position of one in range, with validS false. */
#ifndef CODEGEN_WRITER_H
#define CODEGEN_WRITER_H

#include "codegen/spell.h"
#include "jit/plan/kernel.h"

/* What the statements being written may assume about a vector's lanes. */
typedef enum fullness {
    FULL_OR_NOT,
    FULL,
    NOT_FULL
} fullness;

typedef struct writer {
    const kernel *k;
    const instruction *instructions;
    speller spelling;
    text body;    /* of the kernel function */
    text helpers; /* functions that it calls, besides the speller's */
    text defined; /* their names */
    text scratch; /* the last expression spelled */
    int indent;
    fullness lanes;
    bool interior;         /* that version is being written */
    size_t exchange_bytes; /* of local memory */
    /* The body is that of a member, which is given its `group`, or on a CPU its steps from `first`
     * to `last`. */
    bool member;
} writer;

/* A short piece of OpenCL C, passed by value. */
typedef struct snippet {
    char text[320];
} snippet;

snippet snippet_of(const char *format, ...) PRINTF_LIKE(1, 2);

/* A line of the body. One that ends in { indents what follows, and one that starts with } ends
 * that. */
void line(writer *w, const char *format, ...) PRINTF_LIKE(2, 3);

/* True the first time for each name: the caller then appends the definition to w->helpers. The
 * members of a kernel share these, so a name must tell all that its definition depends on. */
bool helper_is_new(writer *w, const char *name);

const char *index_type(const writer *w, int width);
int width_of(const writer *w, const instruction *in);

snippet parameter_name(const kernel *k, size_t parameter);
snippet amount_name(const writer *w, amount number);
snippet quotient_of(const writer *w, const char *dividend, divisor by, int width);

/* Instruction `id` at a width. A linear index at width 1 is its value in lane 0. */
snippet value_name(const writer *w, int id, int width);

snippet splat_of(const char *value, lz_dtype dtype, int width);
snippet lane_of(const char *vector, lz_dtype dtype, int width, int lane);

/* The vector 0, step, 2 * step, ... */
snippet ramp_of(const char *type, int width, int step);

/* The distance between the lanes of a space's vectors: 1, or that many items interleave. */
static inline int lane_spread(const kernel *k, int space)
{
    return schedule_amount(&k->schedule, CHOICE_VECTORISE, ON_SPACE + space, 1);
}

/* Whether a space has vectors, of which the last in a row may have lanes past the end. */
static inline bool space_has_tail(const kernel *k, int space)
{
    return kernel_choice(k, CHOICE_VECTORISE, space) && !k->spaces[space].full_vectors;
}

static inline bool load_is_staged(const kernel *k, int id)
{
    return schedule_find(&k->schedule, CHOICE_STAGE, ON_LOAD + id) != NULL;
}

/* The space around `space`, or itself, that has the vector axis. */
int vector_space_of(const kernel *k, int space);

/* Whether a space has validS. */
bool space_is_predicated(const kernel *k, int space);

/* An operation on operands of one type, valid until the next call. */
const char *operation_of(writer *w, op_id op, lz_dtype result, lz_dtype dtype, int width,
                         const char *a, const char *b);
const char *choice_of(writer *w, lz_dtype dtype, int width, const char *condition, const char *a,
                      const char *b);

/* The type of elements in memory. */
const char *storage_type(lz_dtype dtype, int width);

snippet buffer_named(const kernel *k, int slot);
snippet buffer_name(const writer *w, const instruction *access);

/* The name of a helper for elements in memory, such as k_gather_float4. */
snippet helper_name(const char *purpose, lz_dtype dtype, int width);

/* liveS, or the width if every lane of the space is real. */
snippet live_name(const writer *w, int space);

/* The function between a short float's bits and floats, one way or the other. */
snippet short_float_helper(writer *w, lz_dtype dtype, bool widen, int width);

/* ---- Single instructions: values.c, load.c, store.c and check.c ---- */

typedef enum sum_terms {
    UNIFORM_TERMS = 1, /* with the offset */
    VARYING_TERMS = 2
} sum_terms;

/* In the writer's scratch. */
const char *sum_spell(writer *w, const instruction *in, sum_terms which);

void instruction_emit(writer *w, int id);
void sum_emit(writer *w, int id);
snippet load_spell(writer *w, int id);
void load_emit(writer *w, int id);
void store_emit(writer *w, int id);
void check_emit(writer *w, int id);
void prefetch_emit(writer *w, const char *address);

/* The vector at any element's address, to read or to assign. */
snippet unaligned_vector(writer *w, lz_dtype dtype, const char *address);

/* The function from a vector of indices to the "or" of its lanes. */
snippet union_helper(writer *w);

/* On a GPU: a function (array, index) that loads small elements from anywhere, by aligned words. */
snippet words_helper(writer *w, lz_dtype dtype);

/* The distance in memory from one lane of a linear address to the next. */
snippet lane_distance(const writer *w, const instruction *address);

/* ---- evicting.c ---- */

snippet evicting_load(writer *w, const instruction *in);

/* ---- rounding.c ---- */

/* A function of our own for the operation on floats, if one is faster; otherwise NULL. */
const char *rounding_helper(writer *w, op_id op, int width);

/* What goes before a whole number of at least 1, in parentheses, to give its reciprocal. */
snippet reciprocal_of_count(writer *w, lz_dtype dtype, int width);

/* ---- reduce.c and scan.c: before, inside and after the loop ---- */

void reduce_declare_strip(writer *w, int id);
void reduce_begin(writer *w, int id);
void reduce_step(writer *w, int id);
/* A sum may keep several levels of partial sums, and move one up to the next. */
int reduce_levels(const writer *w, int id);
void reduce_promote(writer *w, int id, int level);
void reduce_finish(writer *w, int id);
void component_emit(writer *w, int id);

void scan_begin(writer *w, int id);
void scan_step(writer *w, int id);

/* ---- exchange.c: between the work-items of a group, all of which must take part ---- */

static inline bool team_shuffles(const kernel *k)
{
    return k->inline_ptx && kernel_choice(k, CHOICE_ROWS, 0);
}

/* The value of the work-item with that local id. */
snippet exchange_fetch(writer *w, const char *value, lz_dtype dtype, int width, const char *item);

/* With inline PTX: the value in that lane of this warp. */
snippet exchange_shuffle(writer *w, const char *value, lz_dtype dtype, const char *lane);

/* With inline PTX: in lane n, the value that `lane` has in the team's warp n (modulo
 * their number). */
snippet exchange_warps(writer *w, const char *value, lz_dtype dtype, int lane);

/* ---- emit.c ---- */

/* The struct of the kernel's parameters, under this name. */
void parameters_declare(const kernel *k, const char *name, text *source);

/* The arguments for its buffers and its table of faults, each followed by a comma. */
void buffers_declare(const kernel *k, bool restricted, text *source);

/* What a function starts with, before the body that has been written for it. */
void function_open(const kernel *k, text *source);

/* ---- members.c ---- */

/* The number in the names of a member's function and struct: that of the first one like it. */
int member_function(const kernel *k, int member);

/* One of a member's amounts, as the composite sees it. */
snippet member_amount(const writer *w, int number, amount own);

/* `share` is its last arguments: its group, or on a CPU its range of steps. */
void member_call(writer *w, int number, const char *share);

/* Writes a function for each member among the helpers, and the body that calls them. False if
 * memory ran out. */
bool members_emit(writer *w);

/* ---- turns.c: the bodies of composites that run the rounds of a loop ---- */

void in_turn_emit(writer *w);
void skew_emit(writer *w);

/* ---- loops.c ---- */

/* Writes the whole of the kernel's body. False if memory ran out. */
bool loops_emit(writer *w);

/* Opens the loop over the steps of a member's trip, and decodes each. */
void trip_slots_open(writer *w, int space);

/* ---- bytes.c ---- */

/* Whether a reduction is a sum of bytes whose total over a whole team fits in 32 bits. */
bool byte_sum_stays_narrow(const writer *w, const instruction *in);

/* Adds a step's bytes to the total, if the reduction is a sum that can take them by words. */
bool byte_sum_step(writer *w, int id, const char *total);

/* ---- lookahead.c ---- */

/* After the first run of a loop, prefetches what a later group will load in it. */
void lookahead_emit(writer *w, int space);

/* ---- rounds.c: the same, for a kernel with rounds ---- */

bool rounds_emit(writer *w);

/* ---- steps.c ---- */

/* From stepS to the positions and lanes of a space. */
void step_decode(writer *w, int space);

/* From a count of steps along the vector axis to its position and lanes. */
void lanes_declare(writer *w, int space, const char *position);

/* ---- guards.c ---- */

/* These go before the interior version of a step, between the two, and after the general one. */
void interior_open(writer *w, int space);
void general_open(writer *w, int space);
void general_close(writer *w);

/* ---- tiles.c ---- */

/* A step of space 0 is `rows` positions on its `axis` by `columns` on its vector axis. */
typedef struct tile_shape {
    int rows, columns, axis;
} tile_shape;

/* One cell if the kernel does not transpose. */
tile_shape tile_of(const kernel *k);

/* Opens the loop over the steps of a tile, after reading the staged loads. */
void tile_open(writer *w);

/* Declares the memory for those; and one as a value. */
void tile_declare(const kernel *k, text *source);
snippet tile_load(writer *w, int id);

/* ---- calls.c: a user's function ---- */

void call_emit(writer *w, int id);

/* The type of vN. For a call that is not plain it is a struct, with the results in r0, r1, ... */
snippet value_type(writer *w, int id);

/* ---- fixed.c, frame.c, tiled.c and whole.c ---- */

void launch_macros_define(const kernel *k, text *source);

/* PARAMETERS and ARGUMENTS. */
void frame_arguments_define(const kernel *k, text *source);

/* These write as the body all that follows the type of the parameters. */
bool frame_emit(writer *w);
bool tiled_emit(writer *w);

void fixed_emit(const kernel *k, text *source);
void whole_emit(const kernel *k, text *source);

#endif
