/* Whatever waits for the device: other threads run meanwhile, and Ctrl-C ends the wait.
 *
 * The graph's loops are stopped from a signal handler. A kernel cannot be stopped, so a wait for
 * the queue polls, and can be left. */
#include "core.h"

#include <sched.h>
#include <signal.h>
#include <string.h>
#include <time.h>

/* ---- Letting go of the interpreter ---- */

/* The interpreter's lock guards these. */
static struct sigaction former;
static int interruptible_waits;
static bool is_handling;

static void interrupt_handle(int number)
{
    lz_interrupt();
    former.sa_handler(number);
}

/* Python's handler is replaced only for the time, since notebooks change it for every cell. */
static void handler_install(void)
{
    sigaction(SIGINT, NULL, &former);
    is_handling = !(former.sa_flags & SA_SIGINFO) && former.sa_handler != SIG_DFL &&
                  former.sa_handler != SIG_IGN && former.sa_handler != interrupt_handle;
    struct sigaction own = former;
    own.sa_handler = interrupt_handle;
    if (is_handling)
        sigaction(SIGINT, &own, NULL);
}

static void handler_remove(void)
{
    struct sigaction latest;
    if (is_handling && sigaction(SIGINT, &former, &latest) == 0 &&
        latest.sa_handler != interrupt_handle)
        sigaction(SIGINT, &latest, NULL);
}

waiting wait_begin(bool interruptible)
{
    if (interruptible && interruptible_waits++ == 0)
        handler_install();
    return (waiting){PyEval_SaveThread(), interruptible};
}

void wait_end(waiting begun)
{
    if (begun.thread)
        PyEval_RestoreThread(begun.thread);
    if (begun.interruptible && --interruptible_waits == 0)
        handler_remove();
}

waiting counting_begin(bool may_wait, int count, lz_operand *operands)
{
    if (!may_wait)
        return (waiting){0};
    for (int i = 0; i < count; i++)
        if (operands[i].kind == LZ_OPERAND_ARRAY)
            operands[i].as.array = lz_ref_at(NULL, operands[i].as.array);
    return wait_begin(true);
}

void counting_end(waiting begun, int count, const lz_operand *operands)
{
    if (!begun.thread)
        return;
    wait_end(begun);
    for (int i = 0; i < count; i++)
        if (operands[i].kind == LZ_OPERAND_ARRAY)
            handle_close(operands[i].as.array);
}

/* ---- Taking turns to write ---- */

static PyThread_type_lock write_lock;
static _Thread_local int write_depth;

bool write_begin(void)
{
    if (!write_lock)
        write_lock = PyThread_allocate_lock();
    if (!write_lock)
        return PyErr_NoMemory();
    bool has_turn = write_depth > 0 || PyThread_acquire_lock(write_lock, NOWAIT_LOCK);
    while (!has_turn && PyErr_CheckSignals() == 0) {
        waiting begun = wait_begin(false);
        has_turn = PyThread_acquire_lock_timed(write_lock, -1, 1) == PY_LOCK_ACQUIRED;
        wait_end(begun);
    }
    write_depth += has_turn;
    return has_turn;
}

void write_end(void)
{
    if (--write_depth == 0)
        PyThread_release_lock(write_lock);
}

/* ---- Waiting for the queue ---- */

enum {
    SHORT_READ = 4096,
    SPIN_NS = 100 * 1000,
    LONGEST_NAP_NS = 500 * 1000,
    NAP_SHARE = 64, /* of the wait so far */
    SIGNAL_PERIOD_NS = 50 * 1000 * 1000
};

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static bool token_poll_for_a_time(lz_token token, int64_t start)
{
    int64_t end = now_ns() + SIGNAL_PERIOD_NS;
    for (int64_t now = 0; !lz_poll(token);) {
        now = now_ns();
        if (now > end)
            return false;
        int64_t nap = (now - start) / NAP_SHARE;
        if (now - start < SPIN_NS)
            sched_yield();
        else
            nanosleep(&(struct timespec){0, nap < LONGEST_NAP_NS ? nap : LONGEST_NAP_NS}, NULL);
    }
    return true;
}

/* False if a signal's handler raises an exception first. */
static bool token_await(lz_token token)
{
    for (int64_t start = now_ns(); PyErr_CheckSignals() == 0;) {
        waiting begun = wait_begin(false);
        bool finished = token_poll_for_a_time(token, start);
        wait_end(begun);
        if (finished)
            return true;
    }
    return false;
}

/* Memory for short reads. It is pinned, or the driver might wait for itself. */
static struct {
    lz_context *context;
    lz_array byte; /* to read only for the sake of waiting */
    char *landing; /* SHORT_READ bytes, and then one for that */
    bool is_taken;
} short_reads;

static bool short_reads_prepare(void)
{
    if (short_reads.context == core.context)
        return true;
    char *landing = lz_pinned_alloc_at(NULL, core.context, SHORT_READ + 1);
    if (!landing)
        return error_raise();
    lz_array byte = lz_from_host_at(NULL, core.context, LZ_UINT8, LZ_SHAPE(1), "", LZ_NO_DTYPE);
    short_reads.context = core.context;
    short_reads.byte = lz_keep_at(NULL, byte);
    short_reads.landing = landing;
    handle_close(byte);
    return true;
}

/* Waits for the work queued so far, by reading a byte behind it. That would show in a profile. */
static bool queue_await(void)
{
    if (core.wants_sites)
        return true;
    lz_token token;
    return short_reads_prepare() &&
           (lz_read_async_at(NULL, short_reads.byte, short_reads.landing + SHORT_READ, 1,
                             LZ_NO_DTYPE, &token) == LZ_OK
                ? token_await(token)
                : error_raise() != NULL);
}

/* A loop that was stopped starts again if no exception comes of the signal, as on other threads. */
static bool temporaries_evaluate(size_t count, const lz_array *values)
{
    lz_status status;
    do {
        lz_site site = site_find();
        waiting begun = wait_begin(true);
        status = lz_eval_at(site, count, values);
        wait_end(begun);
    } while (status == LZ_ERROR_INTERRUPTED && PyErr_CheckSignals() == 0);
    return status == LZ_OK || (!PyErr_Occurred() && error_raise());
}

/* What an interrupt leaves undone stays pending. */
bool due_start(void)
{
    if (!core.is_due)
        return true;
    if (PyErr_CheckSignals() < 0)
        return false;
    core.is_due = false;
    lz_site site = site_find();
    lz_context *context = core.context;
    waiting begun = wait_begin(true);
    lz_status status = lz_start_due_at(site, context);
    wait_end(begun);
    return PyErr_CheckSignals() == 0 &&
           (status == LZ_OK || status == LZ_ERROR_INTERRUPTED || error_raise());
}

/* A loop that branches on its values pays for each trip to the device, and this makes one. If
 * Ctrl-C ends the wait, the copy still lands before any later one. */
static bool temporary_read_short(lz_array value, void *data, size_t bytes)
{
    char *landing = short_reads.landing;
    lz_token token;
    lz_status status;
    do {
        lz_site site = site_find();
        waiting begun = wait_begin(true);
        status = lz_read_async_at(site, value, landing, bytes, LZ_NO_DTYPE, &token);
        wait_end(begun);
    } while (status == LZ_ERROR_INTERRUPTED && PyErr_CheckSignals() == 0);
    if (PyErr_Occurred() || (status == LZ_OK && !token_await(token)))
        return false;
    if (status != LZ_OK || lz_wait_at(NULL, token) != LZ_OK)
        return error_raise();
    memcpy(data, landing, bytes);
    return true;
}

static bool temporary_read(lz_array value, void *data, size_t bytes)
{
    if (bytes > 0 && bytes <= SHORT_READ && !core.wants_sites && !short_reads.is_taken &&
        lz_context_of(value) == core.context) {
        short_reads.is_taken = true;
        bool fine = short_reads_prepare() && temporary_read_short(value, data, bytes);
        short_reads.is_taken = false;
        return fine;
    }
    if (!temporaries_evaluate(1, &value) || !queue_await())
        return false;
    lz_site site = site_if_wanted();
    waiting begun = wait_begin(false);
    lz_status status = lz_read_at(site, value, data, bytes, LZ_NO_DTYPE);
    wait_end(begun);
    return status == LZ_OK || error_raise();
}

/* ---- For the package ---- */

static PyObject *core_read(PyObject *module, PyObject *arguments)
{
    (void)module;
    array *a = NULL;
    Py_buffer destination;
    if (!PyArg_ParseTuple(arguments, "O!w*", core.array_type, &a, &destination))
        return NULL;
    lz_array value;
    bool fine = array_snapshot(a, &value);
    if (fine) {
        fine = temporary_read(value, destination.buf, (size_t)destination.len);
        handle_close(value);
    }
    PyBuffer_Release(&destination);
    return fine ? Py_NewRef(Py_None) : NULL;
}

static PyObject *core_upload(PyObject *module, PyObject *arguments)
{
    (void)module;
    Py_buffer source;
    int dtype = 0;
    PyObject *extents = NULL, *result = NULL;
    if (!PyArg_ParseTuple(arguments, "y*iO!", &source, &dtype, &PyTuple_Type, &extents))
        return NULL;
    lz_shape shape = {.rank = (int)PyTuple_Size(extents)};
    size_t bytes = lz_dtype_size((lz_dtype)dtype);
    for (int axis = 0; axis < shape.rank && axis < LZ_MAX_RANK && !PyErr_Occurred(); axis++) {
        shape.extents[axis] = PyLong_AsLongLong(PyTuple_GetItem(extents, axis));
        bytes *= (size_t)shape.extents[axis];
    }
    if (!PyErr_Occurred() && shape.rank <= LZ_MAX_RANK && bytes != (size_t)source.len)
        PyErr_SetString(PyExc_ValueError, "the buffer does not have the size of the array");
    if (!PyErr_Occurred() && context_enter()) {
        lz_site site = site_if_wanted();
        lz_context *context = core.context;
        waiting begun = wait_begin(false);
        lz_array copy =
            lz_from_host_at(site, context, (lz_dtype)dtype, shape, source.buf, LZ_NO_DTYPE);
        wait_end(begun);
        result = array_new(copy);
    }
    if (result)
        ((array *)result)->is_cell = true;
    PyBuffer_Release(&source);
    return result;
}

static PyObject *core_evaluate(PyObject *module, PyObject *arrays)
{
    (void)module;
    size_t count = 0, wanted = (size_t)PyTuple_Size(arrays);
    lz_array *values = PyMem_Calloc(wanted, sizeof *values);
    bool fine = values || PyErr_NoMemory();
    while (fine && values && count < wanted) {
        PyObject *item = PyTuple_GetItem(arrays, (Py_ssize_t)count);
        fine = is_array(item) ? array_snapshot((array *)item, &values[count])
                              : PyErr_Format(PyExc_TypeError, "%R is not an array", item) != NULL;
        count += fine;
    }
    fine = fine && (count == 0 || temporaries_evaluate(count, values));
    while (count > 0)
        handle_close(values[--count]);
    PyMem_Free(values);
    return fine ? Py_NewRef(Py_None) : NULL;
}

static PyObject *core_synchronize(PyObject *module, PyObject *nothing)
{
    (void)module, (void)nothing;
    if (!context_enter() || !queue_await())
        return NULL;
    lz_context *context = core.context;
    waiting begun = wait_begin(false);
    lz_status status = lz_sync_at(NULL, context);
    wait_end(begun);
    return status == LZ_OK ? Py_NewRef(Py_None) : error_raise();
}

static PyObject *core_await_builds(PyObject *module, PyObject *nothing)
{
    (void)module, (void)nothing;
    if (!context_enter())
        return NULL;
    lz_context *context = core.context;
    for (size_t pending = 1; pending > 0;) {
        if (PyErr_CheckSignals() < 0)
            return NULL;
        waiting begun = wait_begin(false);
        pending = lz_precompile_pending(context);
        if (pending > 0)
            nanosleep(&(struct timespec){0, SIGNAL_PERIOD_NS}, NULL);
        wait_end(begun);
    }
    return Py_NewRef(Py_None);
}

static PyObject *core_write(PyObject *module, PyObject *writer)
{
    (void)module;
    if (!write_begin())
        return NULL;
    PyObject *result = PyObject_CallNoArgs(writer);
    write_end();
    return result;
}

PyMethodDef waiting_functions[] = {
    {"write", core_write, METH_O, NULL},
    {"read", core_read, METH_VARARGS, NULL},
    {"upload", core_upload, METH_VARARGS, NULL},
    {"evaluate", core_evaluate, METH_VARARGS, NULL},
    {"await_builds", core_await_builds, METH_NOARGS, NULL},
    {"synchronize", core_synchronize, METH_NOARGS, NULL},
    {NULL},
};
