/* Starting work and waiting for it: evaluation, af_sync and events. */
#include "compat/devices.h"

#include <stdatomic.h>
#include <stdlib.h>

/* ---- Evaluation ---- */

static af_err arrays_evaluate(const char *name, int count, const af_array *handles)
{
    frame f;
    frame_begin_at(&f, name, count > 0 && handles ? handles[0] : NULL);
    if (!frame_require(&f, count >= 0, AF_ERR_ARG, "the count is %d", count) || count <= 0 ||
        !check_pointer(&f, handles, "the arrays"))
        return frame_finish(&f);
    lz_array *arrays = calloc((size_t)count, sizeof *arrays);
    for (int i = 0; arrays && handles && i < count; i++)
        arrays[i] = array_in_any(&f, handles[i]).value;
    if (frame_require(&f, arrays, AF_ERR_NO_MEM, "out of memory"))
        frame_check(&f, lz_eval_all((size_t)count, arrays));
    free(arrays);
    return frame_finish(&f);
}

af_err af_eval(af_array in)
{
    return arrays_evaluate(__func__, 1, &in);
}

af_err af_eval_multiple(int num, af_array *arrays)
{
    return arrays_evaluate(__func__, num, arrays);
}

/* Only remembered: nothing is evaluated early unless a pending graph would grow without bound. */
static atomic_bool manual_evaluation;

af_err af_set_manual_eval_flag(abi_bool flag)
{
    atomic_store(&manual_evaluation, flag_in(&flag));
    return AF_SUCCESS;
}

af_err af_get_manual_eval_flag(abi_bool *flag)
{
    return answer_give(flag, atomic_load(&manual_evaluation));
}

/* ---- Waiting ---- */

typedef struct due_batch {
    int device;
    size_t count;
    lz_array arrays[32];
} due_batch;

static bool batch_is_full(const due_batch *batch)
{
    return batch->count == sizeof batch->arrays / sizeof *batch->arrays;
}

static void due_collect(array_record *record, void *state)
{
    due_batch *batch = state;
    if (record->due && record->device == batch->device && !batch_is_full(batch)) {
        record->due = false;
        lz_array value = lz_ref(record->value);
        /* An array may have outlived a context that had this number before. */
        if (lz_status_of(value) == LZ_OK)
            batch->arrays[batch->count++] = value;
    }
}

bool device_start_due(frame *f)
{
    for (bool more = !f->code; more;) {
        due_batch batch = {.device = f->device};
        handles_visit_arrays(due_collect, &batch);
        more = batch.count > 0 && frame_check(f, lz_eval_all(batch.count, batch.arrays)) &&
               batch_is_full(&batch);
    }
    return !f->code;
}

af_err af_sync(int device)
{
    frame f;
    frame_begin_on(&f, __func__, device);
    if (device_start_due(&f))
        frame_check(&f, lz_sync(f.cx));
    return frame_finish(&f);
}

/* ---- Events ---- */

static af_err event_refuse(const char *name)
{
    return error_set(AF_ERR_ARG, "%s: the event has been deleted, or is not one", name);
}

af_err af_create_event(af_event *eventHandle)
{
    af_err code =
        answer_give(eventHandle, handle_create(HANDLE_EVENT, &(handle_record){.event = NULL}));
    return code || *eventHandle ? code : error_set(AF_ERR_NO_MEM, "%s: out of memory", __func__);
}

af_err af_delete_event(af_event eventHandle)
{
    handle_record last;
    if (!handle_destroy(eventHandle, HANDLE_EVENT, &last))
        return event_refuse(__func__);
    if (last.event)
        clReleaseEvent(last.event);
    return AF_SUCCESS;
}

af_err af_mark_event(af_event eventHandle)
{
    frame f;
    frame_begin(&f, __func__);
    cl_event mark = device_start_due(&f) ? lz_opencl_event(f.cx) : NULL;
    if (!frame_check(&f, mark ? LZ_OK : lz_last_status()))
        return frame_finish(&f);
    device_expose(&f);
    handle_record *found = handle_lock(eventHandle, HANDLE_EVENT);
    cl_event unwanted = found ? found->event : mark;
    if (found) {
        found->event = mark;
        handles_unlock();
    } else {
        f.code = event_refuse(__func__);
    }
    if (unwanted)
        clReleaseEvent(unwanted);
    return frame_finish(&f);
}

/* A queue can wait only for events of its own cl_context; for any other the host does. */
static af_err event_wait(const char *name, af_event handle, bool on_host)
{
    const handle_record *found = handle_lock(handle, HANDLE_EVENT);
    if (!found)
        return event_refuse(name);
    cl_event mark = found->event;
    cl_int retained = mark ? clRetainEvent(mark) : CL_SUCCESS;
    handles_unlock();
    if (!mark)
        return AF_SUCCESS;
    frame f;
    frame_begin(&f, name);
    if (!frame_check_opencl(&f, retained, "retain the event"))
        return frame_finish(&f);
    cl_context home = NULL;
    clGetEventInfo(mark, CL_EVENT_CONTEXT, sizeof(cl_context), &home, NULL);
    if (on_host || home != lz_opencl_context(f.cx))
        frame_check_opencl(&f, clWaitForEvents(1, &mark), "wait for the event");
    else
        frame_check(&f, lz_opencl_wait_for(f.cx, 1, &mark));
    clReleaseEvent(mark);
    return frame_finish(&f);
}

af_err af_enqueue_wait_event(af_event eventHandle)
{
    return event_wait(__func__, eventHandle, false);
}

af_err af_block_event(af_event eventHandle)
{
    return event_wait(__func__, eventHandle, true);
}
