/* The commonest calls that are not elementwise. With plain arguments they go straight to the C API,
 * and with any others to the package. */
#include "core.h"

#include <string.h>

#define REDUCTIONS(ROW) \
    ROW(sum)            \
    ROW(prod)           \
    ROW(mean) ROW(var) ROW(std) ROW(min) ROW(max) ROW(argmin) ROW(argmax) ROW(any) ROW(all)

/* Takes over the reference to what a shortcut gave. */
static PyObject *method_finish(PyObject *result, const char *name, PyObject *self,
                               PyObject *arguments, PyObject *keywords)
{
    if (result != Py_NotImplemented)
        return result;
    Py_DECREF(result);
    return PyObject_CallMethod(core.hooks, "method", "sOOO", name, self, arguments,
                               keywords ? keywords : Py_None);
}

static bool integer_read(PyObject *object, int64_t *integer)
{
    int overflow = !PyLong_CheckExact(object);
    if (!overflow)
        *integer = PyLong_AsLongLongAndOverflow(object, &overflow);
    return !overflow;
}

/* ---- Reductions ---- */

reduction_function *reduction_find(const char *name)
{
#define ROW(own)                 \
    if (strcmp(name, #own) == 0) \
        return lz_##own##_at;
    REDUCTIONS(ROW)
#undef ROW
    return NULL;
}

static bool reduction_read(lz_reduction *how, int rank, PyObject *axis, PyObject *keywords)
{
    PyObject *name = NULL, *object = NULL;
    for (Py_ssize_t at = 0; keywords && PyDict_Next(keywords, &at, &name, &object);) {
        if (!axis && PyUnicode_CompareWithASCIIString(name, "axis") == 0)
            axis = object;
        else if (PyBool_Check(object) && PyUnicode_CompareWithASCIIString(name, "keepdims") == 0)
            how->keepdims = object == Py_True;
        else
            return false;
    }
    if (!axis || axis == Py_None)
        return true;
    int64_t place = 0;
    if (!integer_read(axis, &place) || place < -rank || place >= rank)
        return false;
    how->axes = LZ_AXES(place);
    return true;
}

PyObject *reduction_apply(reduction_function *reduction, PyObject *x, PyObject *arguments,
                          Py_ssize_t first, PyObject *keywords)
{
    Py_ssize_t count = PyTuple_Size(arguments) - first;
    if (!is_array(x) || is_masked(x) || count > 1)
        return Py_NewRef(Py_NotImplemented);
    array *a = (array *)x;
    if (!context_enter() || !array_ready(a))
        return NULL;
    lz_reduction how = {0};
    PyObject *axis = count > 0 ? PyTuple_GetItem(arguments, first) : NULL;
    return reduction_read(&how, a->rank, axis, keywords)
               ? array_new(reduction(site_if_wanted(), a->handle, how))
               : Py_NewRef(Py_NotImplemented);
}

#define ROW(name)                                                                          \
    static PyObject *array_##name(PyObject *self, PyObject *arguments, PyObject *keywords) \
    {                                                                                      \
        PyObject *result = reduction_apply(lz_##name##_at, self, arguments, 0, keywords);  \
        return method_finish(result, #name, self, arguments, keywords);                    \
    }
REDUCTIONS(ROW)
#undef ROW

/* ---- Views ---- */

/* Makes it ready, and waits for its length, so that the next call need not. */
static bool array_count(array *a)
{
    PyObject *shape = a->is_masked ? PyObject_GetAttrString((PyObject *)a, "shape") : NULL;
    Py_XDECREF(shape);
    return (shape || !a->is_masked) && context_enter() && array_ready(a);
}

PyObject *array_transpose(PyObject *self, void *unused)
{
    (void)unused;
    array *a = (array *)self;
    if (!array_count(a))
        return NULL;
    array *view = array_wrap(lz_transpose_at(site_if_wanted(), a->handle, LZ_ALL_AXES));
    if (view)
        view->kind = VIEW_TRANSPOSE;
    return view_finish(view, a);
}

static bool shape_read(PyObject *extents, lz_shape *shape)
{
    Py_ssize_t rank = PyTuple_Size(extents);
    if (rank > LZ_MAX_RANK)
        return false;
    for (shape->rank = 0; shape->rank < rank; shape->rank++)
        if (!integer_read(PyTuple_GetItem(extents, shape->rank), &shape->extents[shape->rank]))
            return false;
    return true;
}

bool reshape_remember(array *view, lz_shape shape)
{
    view->kind = VIEW_RESHAPE;
    view->extents = PyMem_Malloc(sizeof shape);
    if (!view->extents)
        return PyErr_NoMemory();
    *view->extents = shape;
    return true;
}

static PyObject *view_reshape(array *a, lz_shape shape)
{
    if (!array_count(a))
        return NULL;
    array *view = array_wrap(lz_reshape_at(site_if_wanted(), a->handle, shape));
    if (view && !reshape_remember(view, shape))
        Py_CLEAR(view);
    return view_finish(view, a);
}

static PyObject *array_reshape(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    Py_ssize_t count = PyTuple_Size(arguments);
    PyObject *only = count == 1 ? PyTuple_GetItem(arguments, 0) : NULL;
    lz_shape shape = {0};
    bool is_plain = count > 0 && !keywords && array_is_dense((array *)self) &&
                    shape_read(only && PyTuple_Check(only) ? only : arguments, &shape);
    PyObject *result = is_plain ? view_reshape((array *)self, shape) : Py_NewRef(Py_NotImplemented);
    return method_finish(result, "reshape", self, arguments, keywords);
}

/* A view, whatever the array's layout. */
static PyObject *core_reshape(PyObject *module, PyObject *arguments)
{
    (void)module;
    array *a = NULL;
    PyObject *extents = NULL;
    lz_shape shape = {0};
    if (!PyArg_ParseTuple(arguments, "O!O!", core.array_type, &a, &PyTuple_Type, &extents))
        return NULL;
    return shape_read(extents, &shape) ? view_reshape(a, shape)
                                       : PyErr_Format(PyExc_TypeError, "%R is no shape", extents);
}

/* ---- Products ---- */

static PyObject *array_matmul(PyObject *a, PyObject *b)
{
    if (!is_array(a) || !is_array(b) || is_masked(a) || is_masked(b))
        return PyObject_CallMethod(core.hooks, "matmul", "OO", a, b);
    array *left = (array *)a, *right = (array *)b;
    bool fine = context_enter();
    while (fine && !(array_is_ready(left) && array_is_ready(right)))
        fine = array_ready(left) && array_ready(right);
    return fine ? array_new(lz_matmul_at(site_if_wanted(), left->handle, right->handle)) : NULL;
}

#define ROW(name) {#name, METHOD(array_##name), METH_VARARGS | METH_KEYWORDS, "As NumPy's."},
static PyMethodDef shortcut_methods[] = {REDUCTIONS(ROW) ROW(reshape){NULL}};
#undef ROW

PyType_Slot shortcut_slots[] = {
    {Py_tp_methods, shortcut_methods},
    {Py_nb_matrix_multiply, array_matmul},
    {0},
};

PyMethodDef shortcut_functions[] = {
    {"reshape", core_reshape, METH_VARARGS, NULL},
    {NULL},
};
