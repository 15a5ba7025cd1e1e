#include "runtime/memory/loan.h"

#include "runtime/context.h"

struct loan {
    errand repayment; /* first, so that it leads to its loan */
    buffer lent;
    loan_terms terms;
    cl_command_queue queue; /* retained: another thread may close the context before repayment */
    loan *next, *previous;
};

bool context_can_borrow(const runtime *cx)
{
    return cx->device.shares_memory && !cx->graph.limits.gpu_form && !cx->graph.plan_only;
}

static void loan_repay(errand *repayment)
{
    loan *ended = (loan *)repayment;
    loan_terms terms = ended->terms;
    /* The driver keeps a cl_mem alive by itself, so then only a release function must wait. */
    if (!terms.memory || terms.release)
        clFinish(ended->queue);
    clReleaseMemObject(ended->lent.memory);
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

buffer *loan_create(call *c, loan_terms terms)
{
    runtime *cx = runtime_of(c->graph);
    if (!terms.memory && !buffer_check_size(c, terms.bytes))
        return NULL;
    loan *made = malloc(sizeof *made);
    if (!made) {
        call_fail_with(c, error_out_of_memory());
        return NULL;
    }
    cl_mem memory = memory_borrow(c, &terms);
    if (memory && !call_check_opencl(c, clRetainCommandQueue(cx->queue), "retain its queue")) {
        clReleaseMemObject(memory);
        memory = NULL;
    }
    if (!memory) {
        free(made);
        return NULL;
    }
    *made =
        (loan){.repayment.run = loan_repay,
               .lent = {.memory = memory, .capacity = terms.bytes, .references = 1, .loan = made},
               .terms = terms,
               .queue = cx->queue,
               .next = cx->loans};
    if (made->next)
        made->next->previous = made;
    cx->loans = made;
    return &made->lent;
}

void loan_end(runtime *cx, buffer *memory)
{
    loan *ended = memory->loan;
    *(ended->previous ? &ended->previous->next : &cx->loans) = ended->next;
    if (ended->next)
        ended->next->previous = ended->previous;
    graph_defer(&cx->graph, &ended->repayment);
}

/* ---- Overlaps ---- */

/* A sub-buffer's parent, or the buffer itself; NULL if the driver does not say. */
static cl_mem memory_root(cl_mem memory)
{
    cl_mem parent = NULL;
    cl_int code =
        clGetMemObjectInfo(memory, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent, NULL);
    return code != CL_SUCCESS ? NULL : parent ? parent : memory;
}

static bool memories_overlap(cl_mem a, cl_mem b)
{
    cl_mem first = memory_root(a), second = memory_root(b);
    return !first || !second || first == second;
}

static bool terms_overlap(const loan_terms *a, const loan_terms *b)
{
    if (a->memory && b->memory && memories_overlap(a->memory, b->memory))
        return true;
    return a->data && b->data && (uintptr_t)a->data < (uintptr_t)b->data + b->bytes &&
           (uintptr_t)b->data < (uintptr_t)a->data + a->bytes;
}

static bool others_overlap(const runtime *cx, const loan_terms *terms)
{
    for (const loan *live = cx->loans; live; live = live->next)
        if (&live->terms != terms && terms_overlap(&live->terms, terms))
            return true;
    return false;
}

bool loans_overlap(const runtime *cx, const void *data, uint64_t bytes)
{
    return others_overlap(cx, &(loan_terms){.data = (void *)data, .bytes = bytes});
}

/* Whether the node stays pending decides what later graphs are, and so which kernels they need. It
 * must not depend on the device or on an address, or a recording would not warm the next run.
 *
 * A value that lz_keep or lz_set holds is meant to be stored, and so is one that is about to
 * overwrite what it is made from. */
buffer *loan_receive(call *c, node *source, loan_terms terms, bool direct)
{
    runtime *cx = runtime_of(c->graph);
    if (cx->graph.plan_only || terms.bytes == 0 || source->kind == NODE_BUFFER ||
        source->pins > 0 || others_overlap(cx, &terms))
        return NULL;
    bool aligned = (uintptr_t)terms.data % LZ_HOST_ALIGNMENT == 0;
    buffer *lent = direct && aligned ? loan_create(c, terms) : NULL;
    buffer *filled = c->failure ? NULL : context_evaluate_apart(c, source, lent);
    buffer_release(cx, lent);
    return filled;
}

bool loan_is_misaligned(const buffer *memory)
{
    return memory->loan && (uintptr_t)memory->loan->terms.data % LZ_HOST_ALIGNMENT != 0;
}

bool loan_is_returnable(const runtime *cx, const buffer *memory)
{
    const loan_terms *terms = &memory->loan->terms;
    return terms->memory && terms->writable && !others_overlap(cx, terms);
}
