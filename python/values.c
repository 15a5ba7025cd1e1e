/* Python's objects as the operands and arguments of Lazuli's functions, and their results back. */
#include "core.h"

#include <string.h>

/* ---- Operands ---- */

/* NumPy's float64 derives from float, but is not weak. */
static bool is_operand(PyObject *object)
{
    return is_array(object) || PyFloat_CheckExact(object) || PyLong_Check(object) ||
           PyComplex_CheckExact(object);
}

/* A borrowed reference to the lz_dtype that it names, or NULL. */
static PyObject *dtype_find(PyObject *object)
{
    PyObject *dtype = PyList_GetItem(core.dtypes, LZ_BOOL);
    bool is_type = PyType_Check(object) ||
                   Py_TYPE((PyObject *)Py_TYPE(object)) == Py_TYPE((PyObject *)Py_TYPE(dtype));
    return is_type ? PyDict_GetItem(core.dtype_codes, object) : NULL;
}

bool is_dtype(PyObject *object)
{
    return dtype_find(object) != NULL;
}

/* One of NumPy's real scalars keeps its type, and reaches kernels as an argument. */
static PyObject *scalar_convert(PyObject *object, lz_dtype dtype)
{
    PyObject *number = dtype < LZ_FLOAT16 ? PyNumber_Long(object) : PyNumber_Float(object);
    lz_operand operand;
    bool fine = number && context_enter() && operand_read(number, &operand);
    Py_XDECREF(number);
    return fine ? array_new(lz_astype_at(site_if_wanted(), operand, dtype)) : NULL;
}

PyObject *operand_simplify(PyObject *object)
{
    if (is_operand(object))
        return Py_NewRef(object);
    PyObject *code = dtype_find((PyObject *)Py_TYPE(object));
    lz_dtype dtype = code ? (lz_dtype)PyLong_AsLong(code) : LZ_NO_DTYPE;
    return code && dtype != LZ_COMPLEX64 && dtype != LZ_COMPLEX128
               ? scalar_convert(object, dtype)
               : PyObject_CallMethod(core.hooks, "operand", "(O)", object);
}

static bool integer_read(PyObject *integer, lz_operand *operand)
{
    int overflow = 0;
    *operand = lz_operand_int(PyLong_AsLongLongAndOverflow(integer, &overflow));
    if (overflow == 0)
        return true;
    *operand = lz_operand_uint(PyLong_AsUnsignedLongLong(integer));
    if (PyErr_Occurred())
        return PyErr_Format(PyExc_OverflowError, "the integer does not fit in 64 bits");
    return true;
}

bool operand_read(PyObject *simple, lz_operand *operand)
{
    if (is_array(simple)) {
        if (!array_ready((array *)simple))
            return false;
        *operand = lz_operand_array(((array *)simple)->handle);
    } else if (PyFloat_CheckExact(simple)) {
        *operand = lz_operand_float(PyFloat_AsDouble(simple));
    } else if (PyBool_Check(simple)) {
        *operand = lz_operand_bool(simple == Py_True);
    } else if (PyLong_Check(simple)) {
        return integer_read(simple, operand);
    } else if (PyComplex_CheckExact(simple)) {
        *operand =
            lz_operand_complex(PyComplex_RealAsDouble(simple), PyComplex_ImagAsDouble(simple));
    } else {
        return PyErr_Format(PyExc_TypeError, "%R is not an array or a number", simple);
    }
    return true;
}

/* ---- Arguments ---- */

static bool object_keep(PyObject *object, PyObject **keep)
{
    if (!*keep)
        *keep = PyList_New(0);
    return *keep && PyList_Append(*keep, object) == 0;
}

/* Takes over a reference to a tuple of the items. */
static bool sequence_read(PyObject *items, lz_value_kind kind, lz_value *value, PyObject **keep,
                          int depth)
{
    if (!items)
        return false;
    size_t count = (size_t)PyTuple_Size(items);
    lz_value *parts = PyMem_Calloc(count, sizeof *parts);
    bool fine = parts || PyErr_NoMemory();
    if (parts) {
        value->kind = kind;
        value->as.sequence.items = parts;
        value->as.sequence.count = count;
    }
    for (size_t i = 0; fine && parts && i < count; i++)
        fine = value_read(PyTuple_GetItem(items, (Py_ssize_t)i), &parts[i], keep, depth + 1);
    Py_DECREF(items);
    return fine;
}

static bool string_read(PyObject *string, lz_value *value, PyObject **keep)
{
    Py_ssize_t length = 0;
    const char *characters = PyUnicode_AsUTF8AndSize(string, &length);
    if (!characters || !object_keep(string, keep))
        return false;
    if (strlen(characters) != (size_t)length)
        return PyErr_Format(PyExc_ValueError, "embedded null character");
    value->kind = LZ_VALUE_STRING;
    value->as.string = characters;
    return true;
}

/* A type, or else whatever the package makes of the object. */
static bool stranger_read(PyObject *object, lz_value *value, PyObject **keep, int depth)
{
    PyObject *code = dtype_find(object);
    if (code) {
        value->kind = LZ_VALUE_DTYPE;
        value->as.dtype = (lz_dtype)PyLong_AsLong(code);
        return true;
    }
    PyObject *simple = PyObject_CallMethod(core.hooks, "argument", "(O)", object);
    bool fine = simple && value_read(simple, value, keep, depth + 1);
    Py_XDECREF(simple);
    return fine;
}

bool value_read(PyObject *object, lz_value *value, PyObject **keep, int depth)
{
    value->kind = object == Py_Ellipsis ? LZ_VALUE_ELLIPSIS : LZ_VALUE_NONE;
    if (depth >= LZ_MAX_VALUE_DEPTH)
        return PyErr_Format(PyExc_ValueError, "tuples and lists nest at most %d deep", depth);
    if (object == Py_None || object == Py_Ellipsis)
        return true;
    if (is_operand(object)) {
        lz_operand *operand = &value->as.operand;
        operand->kind = LZ_OPERAND_ARRAY;
        if (is_array(object) ? !array_snapshot((array *)object, &operand->as.array)
                             : !operand_read(object, operand))
            return false;
        value->kind = LZ_VALUE_OPERAND;
        return true;
    }
    if (PyUnicode_Check(object))
        return string_read(object, value, keep);
    if (PyTuple_Check(object))
        return sequence_read(Py_NewRef(object), LZ_VALUE_TUPLE, value, keep, depth);
    if (PyList_Check(object))
        return sequence_read(PyList_AsTuple(object), LZ_VALUE_LIST, value, keep, depth);
    if (PySlice_Check(object))
        return sequence_read(Py_BuildValue("NNN", PyObject_GetAttrString(object, "start"),
                                           PyObject_GetAttrString(object, "stop"),
                                           PyObject_GetAttrString(object, "step")),
                             LZ_VALUE_SLICE, value, keep, depth);
    return stranger_read(object, value, keep, depth);
}

static bool has_items(const lz_value *value)
{
    return value->kind == LZ_VALUE_TUPLE || value->kind == LZ_VALUE_LIST ||
           value->kind == LZ_VALUE_SLICE;
}

static void temporaries_drop(const lz_value *value)
{
    if (value->kind == LZ_VALUE_OPERAND && value->as.operand.kind == LZ_OPERAND_ARRAY)
        handle_close(value->as.operand.as.array);
    for (size_t i = 0; has_items(value) && i < value->as.sequence.count; i++)
        temporaries_drop(&value->as.sequence.items[i]);
}

void value_release(lz_value *value)
{
    if (!has_items(value)) {
        temporaries_drop(value);
        return;
    }
    for (size_t i = 0; i < value->as.sequence.count; i++)
        value_release(&value->as.sequence.items[i]);
    PyMem_Free(value->as.sequence.items);
}

/* ---- Results ---- */

static PyObject *operand_write(lz_operand operand)
{
    switch (operand.kind) {
    case LZ_OPERAND_ARRAY:
        return array_new(operand.as.array);
    case LZ_OPERAND_BOOL:
        return PyBool_FromLong(operand.as.integer);
    case LZ_OPERAND_INT:
        return PyLong_FromLongLong(operand.as.integer);
    case LZ_OPERAND_UINT:
        return PyLong_FromUnsignedLongLong(operand.as.natural);
    case LZ_OPERAND_FLOAT:
        return PyFloat_FromDouble(operand.as.parts[0]);
    default:
        return PyComplex_FromDoubles(operand.as.parts[0], operand.as.parts[1]);
    }
}

static PyObject *sequence_write(const lz_value *value)
{
    PyObject *list = PyList_New((Py_ssize_t)value->as.sequence.count);
    for (size_t i = 0; i < value->as.sequence.count; i++) {
        const lz_value *part = &value->as.sequence.items[i];
        if (!list) {
            temporaries_drop(part);
            continue;
        }
        PyObject *item = value_write(part);
        if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) < 0)
            Py_CLEAR(list);
    }
    if (!list || value->kind == LZ_VALUE_LIST)
        return list;
    PyObject *tuple = PyList_AsTuple(list);
    Py_DECREF(list);
    return tuple;
}

PyObject *value_write(const lz_value *value)
{
    switch (value->kind) {
    case LZ_VALUE_OPERAND:
        return operand_write(value->as.operand);
    case LZ_VALUE_STRING:
        return PyUnicode_FromString(value->as.string);
    case LZ_VALUE_DTYPE:
        return Py_XNewRef(PyList_GetItem(core.dtypes, value->as.dtype));
    default:
        return has_items(value) ? sequence_write(value) : Py_NewRef(Py_None);
    }
}
