#include "runtime/memory/loan.h"

#include "jit/graph/sweep.h"
#include "runtime/context/context.h"
#include "runtime/memory/faults.h"
#include "runtime/memory/transfer.h"

struct loan {
    deferred_call
        repayment; /* first, so that it leads to its loan; its thread also settles a lease */
    interval place;
    bool listed; /* `place` is among the wrapped memory */
    buffer *lent;
    cl_mem memory; /* our reference */
    loan_terms terms;
    cl_command_queue queue; /* retained: another thread may close the context before repayment */
    pthread_rwlock_t uses;
    loan *next_expired;
};

bool context_can_borrow(const runtime *cx)
{
    return cx->device.shares_memory && !cx->graph.limits.gpu_form && !cx->graph.plan_only;
}

static void loan_repay(deferred_call *repayment)
{
    loan *ended = (loan *)repayment;
    loan_terms terms = ended->terms;
    pthread_rwlock_wrlock(&ended->uses);
    pthread_rwlock_unlock(&ended->uses);
    pthread_rwlock_destroy(&ended->uses);
    /* The driver keeps its own memory alive, and the queue orders the caller's next writes
     * to it. */
    if (terms.data || terms.release)
        clFinish(ended->queue);
    clReleaseMemObject(ended->memory);
    clReleaseCommandQueue(ended->queue);
    free(ended);
    if (terms.release)
        terms.release(terms.owner);
}

/* A reference of our own, or NULL. */
static cl_mem memory_borrow(call *c, const loan_terms *terms)
{
    cl_int code = CL_SUCCESS;
    cl_mem_flags access = terms->writable ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
    cl_mem memory = terms->memory;
    if (memory)
        code = clRetainMemObject(memory);
    else
        memory = clCreateBuffer(runtime_of(c->graph)->opencl, access | CL_MEM_USE_HOST_PTR,
                                terms->bytes, terms->data, &code);
    return call_check_opencl(c, code, "use the caller's memory") ? memory : NULL;
}

/* A sub-buffer is a part of its parent. False with the call failed. */
static bool terms_locate(call *c, const loan_terms *terms, interval *place)
{
    *place = interval_of_host(terms->data, terms->bytes);
    if (terms->data || !terms->memory)
        return true;
    cl_mem parent = NULL;
    size_t offset = 0;
    cl_int code = clGetMemObjectInfo(terms->memory, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem),
                                     &parent, NULL);
    if (code == CL_SUCCESS && parent)
        code = clGetMemObjectInfo(terms->memory, CL_MEM_OFFSET, sizeof offset, &offset, NULL);
    *place = (interval){.space = (uintptr_t)(parent ? parent : terms->memory),
                        .start = offset,
                        .end = offset + terms->bytes};
    return call_check_opencl(c, code, "describe the cl_mem");
}

buffer *loan_create(call *c, loan_terms terms)
{
    runtime *cx = runtime_of(c->graph);
    interval place;
    if ((!terms.memory && !buffer_check_size(c, terms.bytes)) || !terms_locate(c, &terms, &place))
        return NULL;
    loan *made = malloc(sizeof *made);
    buffer *lent = malloc(sizeof *lent);
    if (!made || !lent)
        call_fail_with(c, error_out_of_memory());
    cl_mem memory = made && lent ? memory_borrow(c, &terms) : NULL;
    if (memory && !call_check_opencl(c, clRetainCommandQueue(cx->queue), "retain its queue")) {
        clReleaseMemObject(memory);
        memory = NULL;
    }
    if (!memory) {
        free(made);
        free(lent);
        return NULL;
    }
    *lent = (buffer){.memory = memory, .capacity = terms.bytes, .references = 1, .loan = made};
    *made = (loan){.repayment.run = loan_repay,
                   .place = place,
                   .lent = lent,
                   .memory = memory,
                   .terms = terms,
                   .queue = cx->queue,
                   .uses = PTHREAD_RWLOCK_INITIALIZER};
    return lent;
}

loan *loan_use(const buffer *memory)
{
    loan *used = memory ? memory->loan : NULL;
    if (used)
        pthread_rwlock_rdlock(&used->uses);
    return used;
}

void loan_use_end(loan *used)
{
    if (used)
        pthread_rwlock_unlock(&used->uses);
}

/* ---- Wrapped memory ---- */

static void loan_list(runtime *cx, loan *live, bool listed)
{
    if (live->listed != listed)
        cx->loans.wrapped = listed ? intervals_add(cx->loans.wrapped, &live->place)
                                   : intervals_remove(cx->loans.wrapped, &live->place);
    live->listed = listed;
}

void loan_bind(call *c, buffer *memory, lz_array array)
{
    loan_list(runtime_of(c->graph), memory->loan, true);
    if (memory->loan->terms.release)
        return;
    memory->references++;
    handle_peek(c->graph, array)->leased = memory;
}

void loan_end(runtime *cx, loan *ended)
{
    loan_list(cx, ended, false);
    graph_defer(&cx->graph, &ended->repayment);
}

bool loans_overlap(const runtime *cx, const void *data, uint64_t bytes)
{
    return intervals_find(cx->loans.wrapped, interval_of_host(data, bytes)) != NULL;
}

/* The buffer stays the same to the nodes that share it, and only its memory changes. */
static void buffer_move(runtime *cx, buffer *memory, cl_mem to, uint64_t capacity)
{
    loan_list(cx, memory->loan, false);
    memory->vacated = memory->loan;
    memory->loan = NULL;
    memory->memory = to;
    memory->capacity = capacity;
}

/* Returns why it cannot, and then the buffer is as it was. */
static error *buffer_vacate(const call *c, buffer *memory)
{
    call copying;
    call_begin_aside(&copying, c);
    buffer *copy = buffer_duplicate(&copying, memory->memory, 0, memory->capacity);
    error *failure = call_finish_aside(&copying);
    if (failure) {
        buffer_release(runtime_of(c->graph), copy);
    } else {
        buffer_move(runtime_of(c->graph), memory, copy->memory, copy->capacity);
        free(copy);
    }
    return failure;
}

bool loans_vacate(call *c, loan_terms written)
{
    loan_table *loans = &runtime_of(c->graph)->loans;
    interval place, *found = NULL;
    if (!loans->wrapped || !terms_locate(c, &written, &place))
        return !c->failure;
    while (!c->failure && (found = intervals_find(loans->wrapped, place)))
        call_fail_with(c,
                       buffer_vacate(c, ((loan *)((char *)found - offsetof(loan, place)))->lent));
    return !c->failure;
}

/* ---- Leases ---- */

void lease_expire(graph *g, buffer *memory)
{
    loan *lease = memory->loan ? memory->loan : memory->vacated;
    lease->repayment.thread = pthread_self();
    lease->next_expired = runtime_of(g)->loans.expired;
    runtime_of(g)->loans.expired = lease;
}

/* One reference is the lease's own. */
static bool lease_is_needed(const buffer *memory)
{
    return memory->loan && memory->references > 1;
}

/* Without room for a copy, there may yet be room for what is computed from it. Failing that, the
 * arrays that need the memory get the error, and never read it. */
static void lease_replace(call *c, buffer *memory)
{
    runtime *cx = runtime_of(c->graph);
    error *failure = buffer_vacate(c, memory);
    if (!failure)
        return;
    error_release(failure);
    sweep_run(c);
    if (!lease_is_needed(memory))
        return;
    failure = buffer_vacate(c, memory);
    if (!failure)
        return;
    error *lost = error_new(error_status(failure),
                            "%s; so an array that outlived the wrapped memory that it needs has "
                            "no value; evaluate it sooner, or wrap with a release function",
                            error_message(failure));
    error_release(failure);
    buffer_move(cx, memory, NULL, 0);
    buffer_set_taint(&cx->faults, memory, (taint){0, lost});
    cx->capture.serial++; /* an evaluation that is paused in a foreign call starts afresh */
    call_fail_with(c, lost);
}

void leases_settle(call *c)
{
    runtime *cx = runtime_of(c->graph);
    loan *own = NULL;
    for (loan **link = &cx->loans.expired, *found = NULL; (found = *link);) {
        if (pthread_equal(found->repayment.thread, pthread_self())) {
            *link = found->next_expired;
            found->next_expired = own;
            own = found;
        } else {
            link = &found->next_expired;
        }
    }
    for (; own; own = own->next_expired) {
        buffer *memory = own->lent;
        if (lease_is_needed(memory))
            lease_replace(c, memory);
        if (memory->vacated)
            loan_end(cx, own);
        memory->vacated = NULL;
        buffer_release(cx, memory);
    }
}

bool lease_outlast(call *c, buffer *memory, lz_array array)
{
    const handle_slot *slot = handle_peek(c->graph, array);
    if (memory->loan && !memory->loan->terms.release && (!slot || slot->leased != memory))
        call_fail_with(c, buffer_vacate(c, memory));
    return !c->failure;
}

/* ---- Results ---- */

/* Whether the node stays pending decides what later graphs are, and so which kernels they need. It
 * must not depend on the device or on an address, or a recording would not warm the next run. A
 * value that lz_keep or lz_set holds is meant to be stored. */
buffer *loan_receive(call *c, node *source, loan_terms terms, bool direct)
{
    runtime *cx = runtime_of(c->graph);
    if (cx->graph.plan_only || terms.bytes == 0 || source->kind == NODE_BUFFER ||
        source->pins > 0 || !loans_vacate(c, terms))
        return NULL;
    bool aligned = (uintptr_t)terms.data % LZ_HOST_ALIGNMENT == 0;
    buffer *lent = direct && aligned ? loan_create(c, terms) : NULL;
    buffer *filled = c->failure ? NULL : c->graph->backend.evaluate_apart(c, source, lent);
    buffer_release(cx, lent);
    return filled;
}

bool loan_is_misaligned(const buffer *memory)
{
    return memory->loan && (uintptr_t)memory->loan->terms.data % LZ_HOST_ALIGNMENT != 0;
}

bool loan_is_returnable(runtime *cx, const buffer *memory)
{
    loan *asked = memory->loan;
    loan_list(cx, asked, false);
    bool alone = !intervals_find(cx->loans.wrapped, asked->place);
    loan_list(cx, asked, true);
    return asked->terms.memory && asked->terms.writable && alone;
}
