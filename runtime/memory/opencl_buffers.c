/* The caller's cl_mem as an array and as the place for a result, and an array's own cl_mem. */
#include "lazuli/opencl.h"

#include "runtime/context/context.h"
#include "runtime/memory/loan.h"
#include "runtime/memory/placeholder.h"
#include "runtime/memory/transfer.h"
#include "runtime/memory/wrap.h"

#include <inttypes.h>

typedef struct buffer_facts {
    size_t bytes;
    cl_mem_flags flags;
    void *host; /* the caller's memory behind it, if any */
} buffer_facts;

static void buffer_query(call *c, cl_mem memory, cl_mem_info name, size_t size, void *answer)
{
    cl_int code = clGetMemObjectInfo(memory, name, size, answer, NULL);
    if (opencl_is_exhausted(code))
        call_check_opencl(c, code, "describe the cl_mem");
}

static bool buffer_examine(call *c, cl_mem memory, buffer_facts *facts)
{
    cl_context owner = NULL;
    cl_mem_object_type type = 0;
    *facts = (buffer_facts){0};
    if (!memory)
        return call_fail(c, LZ_ERROR_ARGUMENT, "the cl_mem is NULL");
    buffer_query(c, memory, CL_MEM_TYPE, sizeof type, &type);
    buffer_query(c, memory, CL_MEM_CONTEXT, sizeof(cl_context), &owner);
    buffer_query(c, memory, CL_MEM_SIZE, sizeof facts->bytes, &facts->bytes);
    buffer_query(c, memory, CL_MEM_FLAGS, sizeof facts->flags, &facts->flags);
    if (facts->flags & CL_MEM_USE_HOST_PTR)
        buffer_query(c, memory, CL_MEM_HOST_PTR, sizeof facts->host, &facts->host);
    if (type != CL_MEM_OBJECT_BUFFER)
        call_fail(c, LZ_ERROR_ARGUMENT, "the cl_mem is not a buffer");
    else if (owner != runtime_of(c->graph)->opencl)
        call_fail(c, LZ_ERROR_ARGUMENT,
                  "the cl_mem belongs to another cl_context; see lz_opencl_open");
    return !c->failure;
}

static bool buffer_check_reach(call *c, const buffer_facts *facts, uint64_t bytes)
{
    if (bytes > facts->bytes)
        call_fail(c, LZ_ERROR_ARGUMENT, "the array needs %" PRIu64 " bytes, but the cl_mem has %zu",
                  bytes, facts->bytes);
    return !c->failure;
}

/* ---- Wrapping ---- */

/* Whether kernels and lz_read can work on the first `bytes` as they are. On a GPU, large elements
 * are loaded as aligned vectors, and small ones by words that may start anywhere. */
static bool buffer_is_readable(const call *c, const buffer_facts *facts, lz_dtype dtype,
                               uint64_t bytes)
{
    const cl_mem_flags hidden = CL_MEM_WRITE_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
    size_t element = lz_dtype_size(dtype);
    if (facts->flags & hidden)
        return false;
    if (!call_limits(c)->gpu_form)
        return (uintptr_t)facts->host % element == 0;
    uint64_t reach = element < 4 ? bytes + LZ_OPENCL_PADDING
                                 : (uint64_t)round_up((int64_t)bytes, LZ_OPENCL_PADDING);
    return reach <= facts->bytes && (uintptr_t)facts->host % LZ_HOST_ALIGNMENT == 0;
}

/* The elements of `shape`, which follow the first *skipped. Those are part of the node, which is
 * then a longer row. A copy keeps only as many as leave the rest at the same place in a vector, so
 * that it needs the same kernels. A loan takes the duty to release out of the terms. */
static node *node_borrow(call *c, lz_dtype dtype, lz_shape shape, int64_t *skipped,
                         loan_terms *terms)
{
    buffer_facts facts;
    uint64_t before = (uint64_t)*skipped * lz_dtype_size(dtype);
    terms->bytes = before + shape_bytes(&shape, dtype);
    if (!buffer_examine(c, terms->memory, &facts) || !buffer_check_reach(c, &facts, terms->bytes))
        return NULL;
    terms->data = facts.host;
    terms->writable = !(facts.flags & (CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY));
    buffer *memory = loan_create(c, *terms);
    if (!memory)
        return NULL;
    terms->release = NULL;
    if (buffer_is_readable(c, &facts, dtype, terms->bytes)) {
        shape.extents[0] += *skipped;
        return node_buffer(c, dtype, &shape, memory);
    }
    int64_t kept = *skipped > 0 ? (*skipped - 1) % LZ_OPENCL_PADDING + 1 : 0;
    shape.extents[0] += kept;
    node *copy = node_duplicate(c, dtype, &shape, terms->memory,
                                before - (uint64_t)kept * lz_dtype_size(dtype));
    buffer_release(runtime_of(c->graph), memory);
    *skipped = kept;
    return copy;
}

static node *node_borrow_view(call *c, lz_dtype dtype, const lz_shape *shape,
                              const int64_t *strides, int64_t offset, loan_terms *terms)
{
    if (shape_size(shape) == 0 || c->graph->plan_only)
        return node_placeholder(c, dtype, shape);
    if (!call_check_device(c))
        return NULL;
    if (offset == 0 && strides_are_row_major(shape, strides))
        return node_borrow(c, dtype, *shape, &offset, terms);
    view v;
    lz_shape row;
    if (!view_of_strides(c, shape, strides, &v, &row))
        return NULL;
    if (offset < v.map.offset[0] || offset > (int64_t)1 << 56)
        return call_fail(c, LZ_ERROR_ARGUMENT,
                         "with the offset %" PRId64 ", elements lie outside the cl_mem", offset);
    int64_t skipped = offset - v.map.offset[0];
    node *whole = node_borrow(c, dtype, row, &skipped, terms);
    v.map.offset[0] += skipped;
    return node_through(c, whole, &v);
}

lz_array lz_opencl_wrap_at(lz_site site, lz_context *context, lz_dtype dtype, lz_shape shape,
                           const int64_t *strides, int64_t offset, cl_mem memory,
                           lz_release_function *release, void *owner)
{
    call c;
    loan_terms terms = {.memory = memory, .release = release, .owner = owner};
    bool sound = call_begin(&c, site, "opencl_wrap", context) && call_check_dtype(&c, dtype) &&
                 call_check_shape(&c, &shape);
    node *wrapped = sound ? node_borrow_view(&c, dtype, &shape, strides, offset, &terms) : NULL;
    return wrap_finish(&c, wrapped, &terms);
}

/* ---- Evaluating into it ---- */

static void destination_fill(call *c, node *source, cl_mem memory)
{
    buffer_facts facts;
    uint64_t bytes = node_bytes(source);
    if (!call_check_device(c) || !buffer_examine(c, memory, &facts) ||
        !buffer_check_reach(c, &facts, bytes))
        return;
    loan_terms terms = {.memory = memory, .data = facts.host, .bytes = bytes, .writable = true};
    buffer *filled = loan_receive(c, source, terms, !(facts.flags & CL_MEM_READ_ONLY));
    const buffer *own = filled ? filled : node_contents(c, source);
    if (own && own->memory != memory && loans_vacate(c, terms))
        transfer_on_device(c, own->memory, 0, memory, bytes);
    buffer_release(runtime_of(c->graph), filled);
}

lz_status lz_opencl_eval_into_at(lz_site site, lz_array array, cl_mem memory)
{
    call c;
    node *source = call_begin_on(&c, site, "opencl_eval_into", array);
    if (source && node_bytes(source) > 0)
        destination_fill(&c, source, memory);
    return call_finish_status(&c);
}

/* ---- An array's own ---- */

lz_status lz_opencl_buffer_at(lz_site site, lz_array array, cl_mem *memory)
{
    call c;
    node *source = call_begin_on(&c, site, "opencl_buffer", array);
    if (!memory)
        call_fail(&c, LZ_ERROR_ARGUMENT, "the pointer for the result is NULL");
    buffer *own = node_contents(&c, source);
    if (memory)
        *memory = own && lease_outlast(&c, own, array) ? node_expose(&c, source) : NULL;
    return call_finish_status(&c);
}
