#include "mpi/collective.h"

#include <lazuli/extend.h>

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* The last error, less the calls of ours that only passed it on. In a loop each step would add its
 * name, and soon push out the cause. */
static const char *last_cause(void)
{
    const char *message = lz_last_error(), *cause = message;
    for (const char *call = message; (call = strstr(call, ": mpi_")); call++)
        cause = call;
    while (cause > message && cause[-1] != ' ')
        cause--;
    return cause;
}

/* ---- Beginning and ending ---- */

static bool collective_stay_out(collective *c, const char *reason)
{
    c->settled = true;
    return collective_refuse(c, LZ_ERROR_ARGUMENT, "%s", reason);
}

/* A NULL comes from a call that failed on all ranks, so its error is the one to pass on. */
static bool collective_lack(collective *c, const char *what)
{
    bool failed = lz_last_status() != LZ_OK;
    c->settled = true;
    return collective_refuse(c, failed ? lz_last_status() : LZ_ERROR_ARGUMENT, "%s is NULL%s%s",
                             what, failed ? "; the last error was: " : "", last_cause());
}

static bool collective_join(collective *c, lz_mpi *mpi, bool gives_array)
{
    c->context = mpi->context;
    if (team_of(mpi)->busy)
        return collective_stay_out(c, "a callback cannot make a collective call");
    if (team_of(mpi)->broken)
        return collective_stay_out(c, "MPI has failed before, so the ranks may be out of step");
    c->team = team_of(mpi);
    c->team->busy = c->may_ask = true;
    c->own.name = fingerprint_add(0, c->name, strlen(c->name));
    collective_describe(c, "%s", c->name);
    if (gives_array) {
        lz_array probe = lz_scalar(c->context, LZ_BOOL, false);
        if (!collective_check_array(c, probe))
            return false;
        lz_drop(probe);
    }
    c->scope = lz_enter(c->context);
    c->entered = true;
    return true;
}

static bool collective_join_split(collective *c, const lz_mpi_split *split, bool gives_array)
{
    if (!split)
        return collective_lack(c, "the split");
    if (!collective_join(c, split->mpi, gives_array))
        return false;
    collective_describe(c, " on split %08" PRIx32 " of %" PRId64 " rows",
                        (uint32_t)((const team_split *)split)->fingerprint, split->rows);
    return true;
}

bool collective_begin(collective *c, lz_site site, const char *name, lz_mpi *mpi)
{
    *c = (collective){.site = site, .name = name};
    return mpi ? collective_join(c, mpi, false) : collective_lack(c, "the lz_mpi");
}

bool collective_begin_split(collective *c, lz_site site, const char *name,
                            const lz_mpi_split *split)
{
    *c = (collective){.site = site, .name = name};
    return collective_join_split(c, split, false);
}

bool collective_begin_giving(collective *c, lz_site site, const char *name,
                             const lz_mpi_split *split)
{
    *c = (collective){.site = site, .name = name};
    return collective_join_split(c, split, true);
}

lz_array collective_hand_over(collective *c, lz_array result)
{
    if (!collective_is_sound(c))
        result = lz_failure(c->context, c->name, c->own.status, c->own.text);
    return c->entered ? lz_escape(c->scope, result) : result;
}

lz_status collective_end(collective *c)
{
    if (c->entered)
        lz_leave(c->scope);
    if (c->team)
        c->team->busy = false;
    if (!collective_is_sound(c))
        lz_failure(NULL, c->name, c->own.status, c->own.text);
    return c->own.status;
}

lz_array collective_finish(collective *c, lz_array result)
{
    result = collective_hand_over(c, result);
    collective_end(c);
    return result;
}

/* ---- Failures ---- */

bool collective_refuse(collective *c, lz_status status, const char *format, ...)
{
    if (!collective_is_sound(c))
        return false;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(c->own.text, sizeof c->own.text, format, arguments);
    va_end(arguments);
    c->own.status = status;
    return false;
}

bool collective_check(collective *c, lz_status status)
{
    if (status == LZ_OK)
        return collective_is_sound(c);
    return collective_refuse(c, status, "%s",
                             lz_last_status() == status ? last_cause() : lz_status_name(status));
}

bool collective_check_array(collective *c, lz_array array)
{
    return collective_check(c, lz_status_of(array)) &&
           (lz_size(array) >= 0 || collective_check(c, lz_last_status())) &&
           (lz_context_of(array) == c->context ||
            collective_refuse(c, LZ_ERROR_HANDLE, "the array is not of the lz_mpi's context"));
}

bool collective_check_mpi(collective *c, int code)
{
    if (code == MPI_SUCCESS)
        return true;
    char reason[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(code, reason, &length);
    c->settled = c->team->broken = true;
    return collective_refuse(c, LZ_ERROR_DEVICE, "MPI failed: %s", reason);
}

void *collective_allocate(collective *c, size_t count, size_t size)
{
    if (!collective_is_sound(c))
        return NULL;
    void *memory = count > 0 && size > 0 ? calloc(count, size) : calloc(1, 1);
    if (!memory)
        collective_refuse(c, LZ_ERROR_MEMORY, "out of host memory for %zu times %zu bytes", count,
                          size);
    return memory;
}

/* ---- The account ---- */

void collective_describe(collective *c, const char *format, ...)
{
    if (!collective_is_sound(c))
        return;
    char words[sizeof c->own.text];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    c->own.arguments = fingerprint_add(c->own.arguments, words, strlen(words));
    size_t used = strlen(c->own.text);
    (void)snprintf(c->own.text + used, sizeof c->own.text - used, "%s", words);
}

bool collective_take_block(collective *c, const lz_mpi_split *split, lz_array block)
{
    if (!collective_check_array(c, block))
        return false;
    lz_dtype dtype = lz_dtype_of(block);
    lz_shape shape = lz_extents(block);
    if (shape.rank == 0 || shape.extents[0] != split->count)
        return collective_refuse(c, LZ_ERROR_SHAPE,
                                 "the block has shape %s, but the split gives it %" PRId64 " rows",
                                 shape_spell(shape).text, split->count);
    shape = shape_with_rows(shape, split->rows);
    /* The core's limit on elements keeps every count of bytes from overflowing. */
    if (!collective_check_array(c, lz_placeholder(c->context, dtype, shape)))
        return false;
    shape_text whole = shape_spell(shape);
    c->own.types = fingerprint_add(c->own.types, &dtype, sizeof dtype);
    c->own.shapes = fingerprint_add(c->own.shapes, whole.text, strlen(whole.text));
    collective_describe(c, ", a block of %s%s", lz_dtype_name(dtype), whole.text);
    return true;
}

/* ---- Blocks ---- */

lz_shape shape_with_rows(lz_shape shape, int64_t rows)
{
    shape.extents[0] = rows;
    return shape;
}

size_t row_bytes_of(lz_dtype dtype, lz_shape shape)
{
    size_t bytes = lz_dtype_size(dtype);
    for (int axis = 1; axis < shape.rank; axis++)
        bytes *= (size_t)shape.extents[axis];
    return bytes;
}

void *block_download(collective *c, lz_array block)
{
    if (!collective_evaluate(c, 1, &block))
        return NULL;
    size_t count = (size_t)lz_size(block), size = lz_dtype_size(lz_dtype_of(block));
    void *elements = collective_allocate(c, count, size);
    if (elements && collective_check(c, lz_read(block, elements, count * size)))
        return elements;
    free(elements);
    return NULL;
}
