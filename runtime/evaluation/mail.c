#include "runtime/evaluation/mail.h"

#include "jit/base/numbers.h"
#include "runtime/context/context.h"
#include "runtime/memory/pool.h"

void mail_free(mailbox *mail)
{
    if (mail->memory)
        clReleaseMemObject(mail->memory);
    *mail = (mailbox){0};
}

bool mail_prepare(call *c, uint64_t bytes)
{
    runtime *cx = runtime_of(c->graph);
    mailbox *mail = &cx->mail;
    if (bytes > mail->bytes && !call_permit_allocation(c, "buffer", bytes))
        return false;
    if (bytes > mail->bytes || mail->epoch == UINT32_MAX) {
        const cl_ulong zero = 0;
        uint64_t capacity = (uint64_t)power_above(greatest((int64_t)bytes, 1 << 16));
        cl_int code = CL_SUCCESS;
        mail_free(mail);
        mail->memory = scratch_create(cx, capacity, NULL, &code);
        if (code == CL_SUCCESS)
            code = clEnqueueFillBuffer(cx->queue, mail->memory, &zero, sizeof zero, 0, capacity, 0,
                                       NULL, NULL);
        if (!call_check_opencl(c, code, "allocate a buffer"))
            return false;
        mail->bytes = capacity;
    }
    mail->epoch++;
    return true;
}
