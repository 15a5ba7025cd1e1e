/* The caller's memory as an array, and as the place for a result. */
#include "runtime/memory/wrap.h"

#include "runtime/context/context.h"
#include "runtime/memory/transfer.h"
#include "runtime/profile/probe.h"

bool lz_device_shares_memory(lz_context *context)
{
    graph *g = graph_lock(token_of(context));
    if (!g)
        return false;
    bool shares = context_can_borrow(runtime_of(g));
    graph_unlock(g);
    return shares;
}

/* ---- Wrapping ---- */

/* A loan takes the duty to release out of the terms. */
static node *node_wrap(call *c, lz_dtype dtype, const lz_shape *shape, loan_terms *terms)
{
    size_t element = lz_dtype_size(dtype);
    terms->bytes = (uint64_t)shape_size(shape) * element;
    if (terms->bytes == 0 || (uintptr_t)terms->data % element != 0 ||
        !context_can_borrow(runtime_of(c->graph)))
        return node_upload(c, dtype, shape, terms->data);
    buffer *memory = loan_create(c, *terms);
    if (!memory)
        return NULL;
    terms->release = NULL;
    return node_buffer(c, dtype, shape, memory);
}

bool strides_are_row_major(const lz_shape *shape, const int64_t *strides)
{
    if (!strides || shape_size(shape) == 0)
        return true;
    int64_t dense = 1;
    for (int axis = shape->rank - 1; axis >= 0; dense *= shape->extents[axis--])
        if (shape->extents[axis] > 1 && strides[axis] != dense)
            return false;
    return true;
}

bool view_of_strides(call *c, const lz_shape *shape, const int64_t *strides, view *v, lz_shape *row)
{
    const int64_t longest = (int64_t)1 << 56;
    *row = (lz_shape){1, {1}};
    *v = (view){0};
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t steps = shape->extents[axis] - 1, stride = 0;
        if (steps > 0)
            stride = strides ? strides[axis] : shape_span(shape, axis + 1, shape->rank - axis - 1);
        int64_t room = steps > 0 ? (longest - row->extents[0]) / steps : 0;
        if (stride > room || stride < -room)
            return call_fail(c, LZ_ERROR_LIMIT, "the strides span more than 2^56 elements");
        row->extents[0] += steps * (stride < 0 ? -stride : stride);
        v->map.offset[0] += stride < 0 ? steps * -stride : 0;
        view_append(v, steps + 1, stride != 0, stride);
    }
    return true;
}

static node *node_wrap_strided(call *c, lz_dtype dtype, const lz_shape *shape,
                               const int64_t *strides, loan_terms *terms)
{
    view v;
    lz_shape row;
    if (!view_of_strides(c, shape, strides, &v, &row))
        return NULL;
    uint64_t before = (uint64_t)v.map.offset[0] * lz_dtype_size(dtype);
    if (before >= (uintptr_t)terms->data)
        return call_fail(c, LZ_ERROR_ARGUMENT, "the negative strides reach below address 0");
    terms->data = (char *)terms->data - before;
    return node_through(c, node_wrap(c, dtype, &row, terms), &v);
}

lz_array wrap_finish(call *c, node *wrapped, const loan_terms *terms)
{
    lz_array array = call_handle(c, wrapped);
    while (wrapped && wrapped->operand_count > 0)
        wrapped = wrapped->operands[0];
    if (wrapped && !c->failure && wrapped->kind == NODE_BUFFER && wrapped->as.buffer->loan)
        loan_bind(c, wrapped->as.buffer, array);
    call_finish_status(c);
    if (terms->release)
        terms->release(terms->owner);
    return array;
}

lz_array lz_wrap_at(lz_site site, lz_context *context, lz_dtype dtype, lz_shape shape,
                    const int64_t *strides, const void *data, lz_dtype pointee,
                    lz_release_function *release, void *owner)
{
    call c;
    node *wrapped = NULL;
    loan_terms terms = {.data = (void *)data, .release = release, .owner = owner};
    if (call_begin(&c, site, "wrap", context) && call_check_dtype(&c, dtype) &&
        call_check_shape(&c, &shape) && call_check_memory(&c, dtype, &shape, data, pointee))
        wrapped = strides_are_row_major(&shape, strides)
                      ? node_wrap(&c, dtype, &shape, &terms)
                      : node_wrap_strided(&c, dtype, &shape, strides, &terms);
    return wrap_finish(&c, wrapped, &terms);
}

/* ---- Evaluating into it ---- */

/* Only a mapping obliges the driver to bring the host's memory up to date. */
static void destination_collect(call *c, const buffer *destination)
{
    cl_command_queue queue = runtime_of(c->graph)->queue;
    cl_int code = CL_SUCCESS;
    probe p = probe_start(runtime_of(c->graph));
    p.blocks = true;
    graph_pause(c->graph);
    void *mapped = clEnqueueMapBuffer(queue, destination->memory, CL_TRUE, CL_MAP_READ, 0,
                                      destination->capacity, 0, NULL, probe_event(&p), &code);
    if (code == CL_SUCCESS)
        code = clEnqueueUnmapMemObject(queue, destination->memory, mapped, 0, NULL, NULL);
    graph_resume(c->graph);
    probe_transfer(c, &p, LZ_PROFILE_READ, destination->capacity);
    call_check_opencl(c, code, "finish writing the host's memory");
}

static void destination_fill(call *c, node *source, void *data, size_t bytes)
{
    runtime *cx = runtime_of(c->graph);
    loan_terms terms = {.data = data, .bytes = bytes, .writable = true};
    buffer *filled = loan_receive(c, source, terms, context_can_borrow(cx));
    if (!filled)
        call_read(c, source, data);
    else if (filled->loan)
        destination_collect(c, filled);
    else
        transfer_run(c, TO_HOST, filled->memory, data, bytes, NULL);
    buffer_release(cx, filled);
}

lz_status lz_eval_into_at(lz_site site, lz_array array, void *data, size_t bytes, lz_dtype pointee)
{
    call c;
    node *source = call_begin_on(&c, site, "eval_into", array);
    if (source && call_check_destination(&c, source, data, bytes, pointee))
        destination_fill(&c, source, data, bytes);
    return call_finish_status(&c);
}
