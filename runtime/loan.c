#include "runtime/loan.h"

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
    clFinish(ended->queue);
    clReleaseMemObject(ended->lent.memory);
    clReleaseCommandQueue(ended->queue);
    free(ended);
    if (terms.release)
        terms.release(terms.owner);
}

buffer *loan_create(call *c, loan_terms terms)
{
    runtime *cx = runtime_of(c->graph);
    if (!buffer_check_size(c, terms.bytes))
        return NULL;
    loan *made = malloc(sizeof *made);
    if (!made) {
        call_fail_with(c, error_out_of_memory());
        return NULL;
    }
    cl_int code = CL_SUCCESS;
    cl_mem_flags access = terms.writable ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
    cl_mem memory =
        clCreateBuffer(cx->opencl, access | CL_MEM_USE_HOST_PTR, terms.bytes, terms.data, &code);
    if (!call_check_opencl(c, code, "use the host's memory")) {
        free(made);
        return NULL;
    }
    clRetainCommandQueue(cx->queue);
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

bool loans_overlap(const runtime *cx, const void *data, uint64_t bytes)
{
    for (const loan *live = cx->loans; live; live = live->next) {
        uintptr_t start = (uintptr_t)live->terms.data;
        if ((uintptr_t)data < start + live->terms.bytes && start < (uintptr_t)data + bytes)
            return true;
    }
    return false;
}
