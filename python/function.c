/* The language's functions as Python's. */
#include "core.h"

#include <stdlib.h>
#include <string.h>
#include <structmember.h>

enum {
    NEARBY_ARGUMENTS = 8
};

static bool arguments_read(lz_value *values, PyObject *arguments, PyObject *keywords,
                           PyObject **keep)
{
    for (Py_ssize_t i = 0; i < PyTuple_Size(arguments); i++)
        if (!value_read(PyTuple_GetItem(arguments, i), values++, keep, 0))
            return false;
    PyObject *name = NULL, *object = NULL;
    for (Py_ssize_t at = 0; keywords && PyDict_Next(keywords, &at, &name, &object); values++) {
        values->keyword = PyUnicode_AsUTF8AndSize(name, NULL);
        if (!values->keyword || !value_read(object, values, keep, 0))
            return false;
    }
    return true;
}

/* Some functions wait for the device, so other threads run during all. */
static lz_value *builtin_invoke(const lz_builtin *builtin, PyObject *arguments, PyObject *keywords)
{
    size_t count = (size_t)(PyTuple_Size(arguments) + (keywords ? PyDict_Size(keywords) : 0));
    lz_value nearby[NEARBY_ARGUMENTS] = {{0}}, *result = NULL;
    lz_value *values = count <= NEARBY_ARGUMENTS ? nearby : PyMem_Calloc(count, sizeof *values);
    if (!values)
        return (lz_value *)PyErr_NoMemory();
    PyObject *keep = NULL;
    if (context_enter() && arguments_read(values, arguments, keywords, &keep)) {
        lz_site site = site_find();
        lz_context *context = core.context;
        waiting begun = wait_begin(core.has_loops);
        result = lz_invoke_at(site, context, builtin, count, values);
        wait_end(begun);
        if (!result)
            error_raise();
    }
    for (size_t i = 0; i < count; i++)
        value_release(&values[i]);
    Py_XDECREF(keep);
    if (values != nearby)
        PyMem_Free(values);
    return result;
}

/* Takes no notice of `out`, or of a function's wish to update its argument. */
static PyObject *function_evaluate(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    const function *f = (function *)self;
    lz_value *value = builtin_invoke(&f->builtin, arguments, keywords);
    PyObject *result = value ? value_write(value) : NULL;
    lz_value_free(value);
    if (result && is_array(result))
        ((array *)result)->is_cell = f->creates;
    return result;
}

/* Whether an argument is NumPy's int64, which is a size or an operand as its parameter has it. */
static bool has_int64(PyObject *arguments, PyObject *keywords)
{
    for (Py_ssize_t i = PyTuple_Size(arguments); i-- > 0;)
        if ((PyObject *)Py_TYPE(PyTuple_GetItem(arguments, i)) == core.int64_type)
            return true;
    PyObject *object = NULL;
    for (Py_ssize_t at = 0; keywords && PyDict_Next(keywords, &at, NULL, &object);)
        if ((PyObject *)Py_TYPE(object) == core.int64_type)
            return true;
    return false;
}

/* NotImplemented unless the call has a shortcut. */
static PyObject *function_shortcut(const function *f, PyObject *arguments, PyObject *keywords)
{
    const lz_builtin *builtin = &f->builtin;
    Py_ssize_t count = PyTuple_Size(arguments);
    if (f->reduction && count > 0)
        return reduction_apply(f->reduction, PyTuple_GetItem(arguments, 0), arguments, 1, keywords);
    Py_ssize_t arity = f->selects ? 3 : builtin->arity;
    Py_ssize_t further = count - arity + (keywords ? PyDict_Size(keywords) : 0);
    if (arity == 0 || count < arity || further > (f->selects ? 0 : 1))
        return Py_NewRef(Py_NotImplemented);
    PyObject *objects[MOST_OPERANDS] = {NULL};
    for (Py_ssize_t i = 0; i < arity; i++)
        objects[i] = PyTuple_GetItem(arguments, i);
    if (further == 0)
        return operation_apply(f->selects ? NULL : builtin, objects);
    PyObject *out = count > arity ? PyTuple_GetItem(arguments, arity)
                                  : PyDict_GetItem(keywords, core.names.out);
    return out ? operation_store(builtin, objects, out) : Py_NewRef(Py_NotImplemented);
}

/* ---- Plain calls ---- */

static bool is_frozen(PyObject *object)
{
    if (!PyTuple_CheckExact(object))
        return PyLong_CheckExact(object) || object == Py_None || is_dtype(object);
    bool frozen = true;
    for (Py_ssize_t i = PyTuple_Size(object); i-- > 0;)
        frozen &= PyLong_CheckExact(PyTuple_GetItem(object, i));
    return frozen;
}

static bool call_is_plain(const function *f, PyObject *arguments, PyObject *keywords)
{
    Py_ssize_t count = PyTuple_Size(arguments);
    PyObject *first = count > 0 ? PyTuple_GetItem(arguments, 0) : Py_None, *object = NULL;
    bool plain = count <= f->plain_count && is_array(first) && !is_scalar((array *)first);
    for (Py_ssize_t i = 1; plain && i < count; i++)
        plain = is_frozen(PyTuple_GetItem(arguments, i));
    for (Py_ssize_t at = 0; plain && keywords && PyDict_Next(keywords, &at, NULL, &object);)
        plain = f->gives != GIVES_COPY && is_frozen(object);
    return plain;
}

static bool view_describe(array *view, PyObject *self, PyObject *arguments, PyObject *keywords)
{
    plain_result gives = ((function *)self)->gives;
    view->is_read_only = gives == GIVES_READ_ONLY_VIEW;
    if (gives == GIVES_RESHAPE)
        return reshape_remember(view, lz_extents(view->handle));
    view->kind = VIEW_RECIPE;
    PyObject *rest = PyTuple_GetSlice(arguments, 1, PY_SSIZE_T_MAX);
    PyObject *named = keywords ? PyDict_Copy(keywords) : Py_NewRef(Py_None);
    view->recipe = rest && named ? PyTuple_Pack(3, self, rest, named) : NULL;
    Py_XDECREF(rest);
    Py_XDECREF(named);
    return view->recipe != NULL;
}

static PyObject *function_call_plain(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    const function *f = (function *)self;
    array *first = (array *)PyTuple_GetItem(arguments, 0);
    if (!array_ready(first))
        return NULL;
    lz_array source = first->handle;
    lz_value *value = builtin_invoke(&f->builtin, arguments, keywords);
    array *made = value ? array_wrap(value->as.operand.as.array) : NULL;
    lz_value_free(value);
    if (made && f->gives != GIVES_COPY && !view_describe(made, self, arguments, keywords))
        Py_CLEAR(made);
    if (made && f->gives != GIVES_COPY)
        return view_finish_from(made, first, source);
    if (made)
        made->is_cell = true;
    return view_finish(made, NULL);
}

/* ---- The type ---- */

static PyObject *function_call(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    const function *f = (function *)self;
    if (f->general)
        return call_is_plain(f, arguments, keywords)
                   ? function_call_plain(self, arguments, keywords)
                   : PyObject_Call(f->general, arguments, keywords);
    PyObject *result = function_shortcut(f, arguments, keywords);
    if (result != Py_NotImplemented)
        return result;
    Py_DECREF(result);
    bool writes = f->builtin.updates ||
                  (f->out_place > 0 && PyTuple_Size(arguments) > f->out_place) ||
                  (keywords && PyDict_GetItem(keywords, core.names.out));
    bool retypes = has_int64(arguments, keywords);
    if (writes || retypes)
        return PyObject_CallMethod(self, retypes ? "_retype" : "_write", "ON", arguments,
                                   keywords ? PyDict_Copy(keywords) : PyDict_New());
    result = function_evaluate(self, arguments, keywords);
    return result && PyTuple_Check(result) ? PyObject_CallMethod(self, "_name_items", "(N)", result)
                                           : result;
}

static int function_init(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    PyObject *capsule = NULL;
    if (!PyArg_ParseTuple(arguments, "O", &capsule))
        return -1;
    const lz_builtin *builtin = PyCapsule_GetPointer(capsule, "lz_builtin");
    if (!builtin)
        return -1;
    function *f = (function *)self;
    f->builtin = *builtin;
    f->selects = !builtin->is_added && strcmp(builtin->name, "where") == 0;
    f->reduction =
        builtin->is_function && !builtin->is_added ? reduction_find(builtin->name) : NULL;
    return 0;
}

/* A method, or a function that stands for one of Python's, binds as that would. */
static PyObject *function_bind(PyObject *self, PyObject *object, PyObject *type)
{
    (void)type;
    const function *f = (function *)self;
    bool binds = object && object != Py_None && (f->builtin.is_method || f->general);
    return binds ? PyObject_CallFunctionObjArgs(core.method_type, self, object, NULL)
                 : Py_NewRef(self);
}

static PyMethodDef function_methods[] = {
    {"_evaluate", METHOD(function_evaluate), METH_VARARGS | METH_KEYWORDS, NULL},
    {NULL},
};

static PyMemberDef function_members[] = {
    {"_creates", T_BOOL, offsetof(function, creates), 0, NULL},
    {"_general", T_OBJECT, offsetof(function, general), 0, NULL},
    {"_plain_count", T_INT, offsetof(function, plain_count), 0, NULL},
    {"_gives", T_INT, offsetof(function, gives), 0, NULL},
    {"_out_place", T_INT, offsetof(function, out_place), 0, NULL},
    {NULL},
};

PyType_Slot function_slots[] = {
    {Py_tp_init, function_init},       {Py_tp_call, function_call},
    {Py_tp_descr_get, function_bind},  {Py_tp_methods, function_methods},
    {Py_tp_members, function_members}, {0},
};

/* ---- Listing ---- */

/* Python must not run while the context is locked, so the list is first made in C. */
typedef struct listed {
    lz_builtin builtin;
    struct listed *next;
    bool is_elementwise;
    char parameters[];
} listed;

typedef struct listing {
    listed *first, **end;
    bool failed;
} listing;

static void builtin_note(const lz_builtin *builtin, const char *parameters, void *data)
{
    listing *all = data;
    size_t size = parameters ? strlen(parameters) + 1 : 0;
    listed *entry = malloc(sizeof *entry + size);
    all->failed |= !entry;
    if (!entry)
        return;
    *entry = (listed){*builtin, NULL, !parameters};
    if (parameters)
        memcpy(entry->parameters, parameters, size);
    *all->end = entry;
    all->end = &entry->next;
}

static void capsule_free(PyObject *capsule)
{
    free(PyCapsule_GetPointer(capsule, "lz_builtin"));
}

/* Takes over the entry. */
static PyObject *entry_write(listed *entry)
{
    const lz_builtin *b = &entry->builtin;
    PyObject *capsule = PyCapsule_New(entry, "lz_builtin", capsule_free);
    if (!capsule) {
        free(entry);
        return NULL;
    }
    const char *member = b->is_method ? "method" : "property";
    const char *use = b->is_added ? "added" : b->is_function ? "function" : member;
    return Py_BuildValue("szisN", b->name, entry->is_elementwise ? NULL : entry->parameters,
                         b->arity, use, capsule);
}

static PyObject *core_builtins(PyObject *module, PyObject *token)
{
    (void)module;
    lz_context *context = PyLong_AsVoidPtr(token);
    if (PyErr_Occurred())
        return NULL;
    listing all = {.end = &all.first};
    lz_visit_builtins(context, builtin_note, &all);
    PyObject *entries = all.failed ? PyErr_NoMemory() : PyList_New(0);
    for (listed *entry = all.first, *next; entry; entry = next) {
        next = entry->next;
        if (!entries) {
            free(entry);
            continue;
        }
        PyObject *written = entry_write(entry);
        if (!written || PyList_Append(entries, written) < 0)
            Py_CLEAR(entries);
        Py_XDECREF(written);
    }
    return entries;
}

PyMethodDef function_functions[] = {
    {"builtins", core_builtins, METH_O, NULL},
    {NULL},
};
