/* One call of the ABI, from its handles to its results:
 *
 *     af_err af_twice(af_array *out, af_array in, int dim)
 *     {
 *         frame f;
 *         frame_begin(&f, __func__);
 *         lz_array x = array_in(&f, in);
 *         if (!check_dim(&f, dim) || !check_real(&f, x))
 *             return frame_finish(&f);
 *         return frame_return(&f, out, lz_concatenate(axis_of(dim), x, x));
 *     }
 *
 * The frame is a scope on the active device. Its first failure sticks: from then on array_in gives
 * an array that every operation refuses, checks are false, and no handle reaches the caller. An
 * error that a result carries becomes the call's, with the code for its status. Functions of the
 * ABI do not call each other.
 *
 * ArrayFire's b8 is C's char, so (x > 0) - (x < 0) can be -1. Here a b8 is bool wherever it can
 * only hold 0 and 1, and otherwise it is "wide": an int8 under that name. A call's int8 results
 * take the name of its first int8 operand, unless the call sets `int8_name` itself. */
#ifndef COMPAT_FRAME_H
#define COMPAT_FRAME_H

#include "compat/abi.h"
#include "compat/errors.h"
#include "compat/handles.h"
#include "compat/types.h"

#include <lazuli.h>

/* Messages, recordings and profiles name the client's call, not a line of this library. */
extern _Thread_local const char *frame_site;
#undef LZ_HERE
#define LZ_HERE frame_site

enum {
    FRAME_MAX_RESULTS = 4
};

typedef struct frame {
    const char *name;
    af_err code;
    int device;
    lz_context *cx;
    lz_scope scope;
    bool deferred; /* its results are cheap views or elementwise, which af_sync leaves pending */
    lz_dtype int8_name; /* LZ_BOOL, LZ_INT8, or LZ_NO_DTYPE before there is such an operand */
    int result_count;
    struct {
        af_array *out, handle;
    } results[FRAME_MAX_RESULTS];
} frame;

/* ---- The call ---- */

/* These begin a call, which must be finished even if they fail. The second sets `deferred`, and the
 * last two work on an array's own device, or a named one, in place of the active one. */
bool frame_begin(frame *f, const char *name);
bool frame_begin_deferred(frame *f, const char *name);
bool frame_begin_at(frame *f, const char *name, af_array array);
bool frame_begin_on(frame *f, const char *name, int device);

/* Fails the call with "name: message", unless it has failed already. Returns false. */
bool frame_fail(frame *f, af_err code, const char *format, ...) PRINTF_LIKE(3, 4);

/* Whether the call is still sound, after failing it unless the condition holds. */
#define frame_require(f, condition, ...) \
    ((f)->code == AF_SUCCESS && ((condition) || frame_fail(f, __VA_ARGS__)))

/* The same for the status of a call of Lazuli's that has just returned. */
bool frame_check(frame *f, lz_status status);

/* The same for the code from a call of OpenCL's. */
bool frame_check_opencl(frame *f, int32_t code, const char *action);

/* Hands the results to the caller if all went well, and returns the call's code. */
af_err frame_finish(frame *f);

/* array_out, then frame_finish. */
af_err frame_return(frame *f, af_array *out, lz_array result);

/* number_out, then frame_finish. */
af_err frame_return_number(frame *f, double *real, double *imaginary, lz_array result);

/* ---- Arrays in and out ---- */

/* A copy of a live handle's record, whose arrays are not the caller's to use. It needs no frame. */
af_err record_read(const char *name, af_array handle, array_record *record);

/* The dense array behind a handle, of rank 4. */
lz_array array_in(frame *f, af_array handle);

/* The same, and a copy of its record whose `value` is the result, without its `view`. */
array_record array_in_record(frame *f, af_array handle);

/* The same for a call that also takes sparse arrays. */
array_record array_in_any(frame *f, af_array handle);

/* array_in_record for calls that take a b8 as true or false, and so get it as bool. */
array_record array_in_truths(frame *f, af_array handle);

/* The type that computes with any numbers of this one: int8 for bool, which makes the results b8.
 */
lz_dtype type_widen(frame *f, lz_dtype dtype);

/* The type of an operand that the client knows. */
lz_dtype type_known(const frame *f, lz_array x);

/* ArrayFire's empty array, [0 1 1 1], which is what most calls make of any without elements. */
lz_array array_empty(frame *f, lz_dtype dtype);

/* The array with only its first `rank` dimensions as axes. The others must be 1 (AF_ERR_SIZE). */
lz_array array_with_rank(frame *f, lz_array x, int rank);

/* Gives `*out` a new handle when the call finishes. The result may have any rank up to 4. */
bool array_out(frame *f, af_array *out, lz_array result);

/* The same with more in the record: all but its value, dimensions, type and device are taken from
 * `model`, whose arrays and view are held anew. A sparse model also gives the dimensions. */
bool array_out_like(frame *f, af_array *out, lz_array result, const array_record *model);

/* Lets go of all that a record holds, once it has left the table. */
void record_release(const array_record *record);

/* These give an existing handle a new value. After the first it is no longer a view. */
bool array_replace(frame *f, af_array handle, lz_array result);
bool array_update(frame *f, af_array handle, lz_array result);

/* The elements in memory that the caller frees, or NULL. */
void *array_to_host(frame *f, const array_record *record);

/* Reads an array of one element. `imaginary` may be NULL. */
bool number_out(frame *f, double *real, double *imaginary, lz_array result);

/* ---- Checks of arguments, which say whether the call is still sound ---- */

bool check_pointer(frame *f, const void *pointer, const char *what); /* AF_ERR_ARG */
bool check_dim(frame *f, dim_t dim);                                 /* 0 to 3: AF_ERR_ARG */
bool check_real(frame *f, lz_array x);                               /* AF_ERR_TYPE */
bool check_floating(frame *f, lz_array x);                           /* AF_ERR_TYPE */
bool check_integer(frame *f, lz_array x, const char *what);          /* AF_ERR_TYPE */
bool check_same_type(frame *f, lz_array a, lz_array b);              /* AF_ERR_DIFF_TYPE */
bool check_same_dims(frame *f, lz_array a, lz_array b);              /* AF_ERR_SIZE */

bool check_dense(frame *f, const array_record *record); /* AF_ERR_ARG */

/* That an array with elements has at least this rank, as af_get_numdims counts. */
bool check_least_rank(frame *f, lz_array x, int rank, af_err code);

/* The type that the caller names (AF_ERR_TYPE). */
lz_dtype type_in(frame *f, af_dtype type);

/* The dimensions that the caller lists. A list of none is the empty array's, [0 1 1 1]. */
dimensions dimensions_in(frame *f, unsigned count, const dim_t *extents);

/* For calls without a frame: stores the value unless the pointer is NULL, and gives the code. */
#define answer_give(out, value) \
    ((out) ? (void)(*(out) = (value)) : (void)0, answer_check(__func__, out))

static inline af_err answer_check(const char *name, const void *out)
{
    if (out)
        return AF_SUCCESS;
    error_set(AF_ERR_ARG, "%s: the pointer to the result is NULL", name);
    return AF_ERR_ARG;
}

#endif
