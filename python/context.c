/* The context that work goes to, errors, and the user's line. */
#include "core.h"

#include <lazuli/toolbox.h>
#include <string.h>

enum {
    LONGEST_FILE = 1000,
    KNOWN_SITES = 256
};

static _Thread_local struct {
    lz_context *context;
    char site[LONGEST_FILE + 16];
} thread;

bool context_enter(void)
{
    if (core.context && thread.context == core.context)
        return true;
    if (!core.context) {
        PyObject *opened = PyObject_CallMethod(core.hooks, "open_default", NULL);
        if (!opened)
            return false;
        Py_DECREF(opened);
    }
    lz_scope scope = lz_enter_at(NULL, core.context);
    if (scope.serial_ == 0)
        return error_raise();
    /* The scope on an earlier context is empty, and ends with the thread or with that context. */
    thread.context = core.context;
    return true;
}

PyObject *error_raise(void)
{
    int status = (int)lz_last_status();
    PyObject *message = PyBytes_FromString(lz_last_error());
    if (!message || PyErr_CheckSignals() < 0) {
        Py_XDECREF(message);
        return NULL;
    }
    PyObject *here = PyBytes_FromString(site_find() ? thread.site : "");
    PyObject *error = PyObject_CallMethod(core.hooks, "error", "iNN", status, message, here);
    if (error)
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    return NULL;
}

/* "file:line" as bytes, or None inside the package. */
static PyObject *site_spell(PyFrameObject *frame, PyObject *code)
{
    PyObject *file = PyObject_GetAttrString(code, "co_filename");
    if (!file || PyUnicode_Tailmatch(file, core.folder, 0, PY_SSIZE_T_MAX, -1) != 0) {
        Py_XDECREF(file);
        return Py_NewRef(Py_None);
    }
    Py_ssize_t length = 0;
    const char *name = PyUnicode_AsUTF8AndSize(file, &length);
    PyObject *site = name ? PyBytes_FromFormat(
                                "%s:%d", name + (length > LONGEST_FILE ? length - LONGEST_FILE : 0),
                                PyFrame_GetLineNumber(frame))
                          : Py_NewRef(Py_None);
    Py_DECREF(file);
    return site;
}

/* To find a line, Python reads a function's table from its start, so the latest are remembered. */
static PyObject *site_recall(PyFrameObject *frame)
{
    static struct known_site {
        PyObject *code, *site;
        size_t instruction;
    } known[KNOWN_SITES];
    PyObject *number = PyObject_GetAttr((PyObject *)frame, core.names.f_lasti);
    if (!number)
        return NULL;
    struct known_site now = {(PyObject *)PyFrame_GetCode(frame), NULL,
                             (size_t)PyLong_AsLong(number)};
    Py_DECREF(number);
    struct known_site *place =
        &known[((uintptr_t)now.code / 16 + now.instruction / 2) % KNOWN_SITES];
    if (place->code != now.code || place->instruction != now.instruction || !place->site) {
        now.site = site_spell(frame, now.code);
        PyErr_Clear();
        struct known_site former = *place;
        *place = now;
        now = former;
    }
    PyObject *site = Py_XNewRef(place->site);
    Py_XDECREF(now.code);
    Py_XDECREF(now.site);
    return site;
}

lz_site site_find(void)
{
    PyObject *frame = Py_XNewRef((PyObject *)PyEval_GetFrame()), *site = NULL;
    while (frame && frame != Py_None && (site = site_recall((PyFrameObject *)frame)) == Py_None) {
        Py_CLEAR(site);
        PyObject *caller = PyObject_GetAttr(frame, core.names.f_back);
        Py_DECREF(frame);
        frame = caller;
    }
    Py_XDECREF(frame);
    if (!site)
        return NULL;
    memcpy(thread.site, PyBytes_AsString(site), (size_t)PyBytes_Size(site) + 1);
    Py_DECREF(site);
    return thread.site;
}

/* ---- For the package ---- */

static PyObject *core_connect(PyObject *module, PyObject *arguments)
{
    (void)module;
    if (!PyArg_ParseTuple(arguments, "OO!O!UO", &core.hooks, &PyList_Type, &core.dtypes,
                          &PyDict_Type, &core.dtype_codes, &core.folder, &core.method_type))
        return NULL;
    Py_INCREF(arguments);
    PyObject *int64 = PyList_GetItem(core.dtypes, LZ_INT64);
    core.int64_type = int64 ? PyObject_GetAttrString(int64, "type") : NULL;
    return core.int64_type ? Py_NewRef(Py_None) : NULL;
}

static PyObject *core_dtype_names(PyObject *module, PyObject *nothing)
{
    (void)module, (void)nothing;
    PyObject *names = PyDict_New();
    for (lz_dtype dtype = LZ_BOOL; names && lz_dtype_size(dtype) > 0; dtype++) {
        PyObject *code = PyLong_FromLong(dtype);
        if (!code || PyDict_SetItemString(names, lz_dtype_name(dtype), code) < 0)
            Py_CLEAR(names);
        Py_XDECREF(code);
    }
    return names;
}

static PyObject *core_open(PyObject *module, PyObject *arguments, PyObject *keywords)
{
    (void)module;
    static char *names[] = {"device",    "cache_dir", "bundles",      "record", "profile",
                            "fast_math", "plan_only", "memory_limit", NULL};
    lz_options options = LZ_OPTIONS_INIT;
    int fast = 0, plan_only = 0;
    Py_ssize_t memory_limit = 0;
    if (!PyArg_ParseTupleAndKeywords(
            arguments, keywords, "|$zzzzzppn:configure", names, &options.device, &options.cache_dir,
            &options.bundles, &options.record, &options.profile, &fast, &plan_only, &memory_limit))
        return NULL;
    if (memory_limit < 0)
        return PyErr_Format(PyExc_ValueError, "memory_limit must not be negative");
    options.math = fast ? LZ_MATH_FAST : LZ_MATH_DEFAULT;
    options.plan_only = plan_only;
    options.memory_limit = (uint64_t)memory_limit;
    waiting begun = wait_begin(false);
    lz_context *context = lz_open(&options);
    bool ready = context && lz_register_toolbox_at(NULL, context) == LZ_OK;
    wait_end(begun);
    if (ready)
        return PyLong_FromVoidPtr(context);
    error_raise();
    lz_close(context);
    return NULL;
}

static PyObject *core_close(PyObject *module, PyObject *token)
{
    (void)module;
    lz_context *context = PyLong_AsVoidPtr(token);
    if (PyErr_Occurred())
        return NULL;
    waiting begun = wait_begin(false);
    lz_close(context);
    wait_end(begun);
    return Py_NewRef(Py_None);
}

static PyObject *core_use(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *token = NULL;
    int wants_sites = 0;
    if (!PyArg_ParseTuple(arguments, "O!p", &PyLong_Type, &token, &wants_sites))
        return NULL;
    core.context = PyLong_AsVoidPtr(token);
    core.wants_sites = wants_sites;
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

static PyObject *core_device(PyObject *module, PyObject *nothing)
{
    (void)module, (void)nothing;
    if (!context_enter())
        return NULL;
    return Py_BuildValue("sN", lz_device_name(core.context),
                         PyBool_FromLong(lz_device_is_gpu(core.context)));
}

static PyObject *core_counter(PyObject *module, PyObject *number)
{
    (void)module;
    long counter = PyLong_AsLong(number);
    if (PyErr_Occurred() || !context_enter())
        return NULL;
    return PyLong_FromUnsignedLongLong(lz_counter_value(core.context, (lz_counter)counter));
}

static PyObject *core_profile_restart(PyObject *module, PyObject *nothing)
{
    (void)module, (void)nothing;
    if (!context_enter())
        return NULL;
    waiting begun = wait_begin(false);
    lz_status status = lz_profile_restart_at(NULL, core.context);
    wait_end(begun);
    return status == LZ_OK ? Py_NewRef(Py_None) : error_raise();
}

static PyObject *core_profile_take(PyObject *module, PyObject *nothing)
{
    (void)module, (void)nothing;
    if (!context_enter())
        return NULL;
    waiting begun = wait_begin(false);
    lz_profile *profile = lz_profile_take_at(NULL, core.context);
    const char *json = profile ? lz_profile_json(profile) : NULL;
    wait_end(begun);
    PyObject *text = json ? PyUnicode_FromString(json) : error_raise();
    lz_profile_free(profile);
    return text;
}

PyMethodDef context_functions[] = {
    {"connect", core_connect, METH_VARARGS, NULL},
    {"dtype_names", core_dtype_names, METH_NOARGS, NULL},
    {"open", METHOD(core_open), METH_VARARGS | METH_KEYWORDS, NULL},
    {"close", core_close, METH_O, NULL},
    {"use", core_use, METH_VARARGS, NULL},
    {"device", core_device, METH_NOARGS, NULL},
    {"counter", core_counter, METH_O, NULL},
    {"profile_restart", core_profile_restart, METH_NOARGS, NULL},
    {"profile_take", core_profile_take, METH_NOARGS, NULL},
    {NULL},
};
