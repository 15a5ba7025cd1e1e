/* Elementwise functions and the operators that stand for them: the path that must be fast. */
#include "core.h"

#include <math.h>
#include <string.h>

/* The slot, and the function's name. */
#define ARITHMETIC(ROW)             \
    ROW(add, add)                   \
    ROW(subtract, subtract)         \
    ROW(multiply, multiply)         \
    ROW(true_divide, divide)        \
    ROW(floor_divide, floor_divide) \
    ROW(remainder, remainder)       \
    ROW(and, bitwise_and)           \
    ROW(or, bitwise_or)             \
    ROW(xor, bitwise_xor)           \
    ROW(lshift, bitwise_left_shift) \
    ROW(rshift, bitwise_right_shift)
#define SIGNS(ROW)          \
    ROW(negative, negative) \
    ROW(positive, positive) \
    ROW(absolute, abs)      \
    ROW(invert, bitwise_invert)
#define COMPARISONS(ROW) \
    ROW(LT, less)        \
    ROW(LE, less_equal)  \
    ROW(EQ, equal)       \
    ROW(NE, not_equal)   \
    ROW(GT, greater)     \
    ROW(GE, greater_equal)
#define OPERATORS(ROW) ARITHMETIC(ROW) SIGNS(ROW) COMPARISONS(ROW) ROW(power, pow)

static struct {
#define ROW(slot, name) lz_builtin name;
    OPERATORS(ROW)
#undef ROW
} operations;

static void operator_note(const lz_builtin *builtin, const char *parameters, void *data)
{
    (void)parameters, (void)data;
#define ROW(slot, own) {#own, &operations.own},
    static const struct {
        const char *name;
        lz_builtin *place;
    } wanted[] = {OPERATORS(ROW)};
#undef ROW
    for (size_t i = 0; builtin->arity > 0 && i < COUNT_OF(wanted); i++)
        if (strcmp(builtin->name, wanted[i].name) == 0)
            *wanted[i].place = *builtin;
}

void operators_find(void)
{
    lz_visit_builtins(NULL, operator_note, NULL);
}

/* ---- Applying ---- */

typedef struct operands {
    int count;
    bool any_masked;
    PyObject *objects[MOST_OPERANDS];
    lz_operand items[MOST_OPERANDS];
} operands;

/* Beside floats, an integer of any size is a number like another. */
static bool huge_integer_read(operands *list, int place)
{
    PyObject *other = list->objects[list->count - 1 - place];
    if (!PyErr_ExceptionMatches(PyExc_OverflowError) ||
        (is_array(other) && ((array *)other)->dtype < LZ_FLOAT16))
        return false;
    PyErr_Clear();
    list->items[place] = lz_operand_float(PyLong_AsDouble(list->objects[place]));
    return !PyErr_Occurred();
}

/* Returns None, NotImplemented or NULL, as a borrowed reference. operands_release is due. */
static PyObject *operands_read(operands *list, int count, PyObject *const *objects)
{
    for (list->count = 0; list->count < count;) {
        PyObject *simple = operand_simplify(objects[list->count]);
        if (!simple)
            return NULL;
        list->objects[list->count++] = simple;
        if (simple == Py_NotImplemented)
            return Py_NotImplemented;
    }
    if (!context_enter())
        return NULL;
    /* Deriving a view may let another thread write, so the handles are taken once all have them. */
    for (int i = 0; i < count; i++) {
        if (!is_array(list->objects[i]) || array_is_ready((array *)list->objects[i]))
            continue;
        if (!array_refresh((array *)list->objects[i]))
            return NULL;
        i = -1;
    }
    list->any_masked = false;
    for (int i = 0; i < count; i++) {
        if (!operand_read(list->objects[i], &list->items[i]) && !huge_integer_read(list, i))
            return NULL;
        list->any_masked |= is_masked(list->objects[i]);
    }
    return Py_None;
}

static void operands_release(operands *list)
{
    for (int i = 0; i < list->count; i++)
        Py_DECREF(list->objects[i]);
}

/* Without an operation, it is `where`. */
static lz_array operands_combine(operands *list, const lz_builtin *operation, bool augments)
{
    lz_site site = site_if_wanted();
    const lz_operand *given = list->items;
    waiting begun = counting_begin(list->any_masked, list->count, list->items);
    lz_array value = !operation ? lz_where_at(site, given[0], given[1], given[2])
                     : augments ? lz_augment_at(site, operation, given[0].as.array, given[1])
                                : lz_operate_at(site, operation, given);
    counting_end(begun, list->count, given);
    return value;
}

PyObject *operation_apply(const lz_builtin *operation, PyObject *const *objects)
{
    operands list;
    PyObject *outcome = operands_read(&list, operation ? operation->arity : 3, objects);
    PyObject *result = outcome == Py_None ? array_new(operands_combine(&list, operation, false))
                                          : Py_XNewRef(outcome);
    operands_release(&list);
    return result;
}

static bool array_fits(const array *a, lz_array value)
{
    lz_shape own = lz_extents(a->handle), other = lz_extents(value);
    return lz_dtype_of(value) == a->dtype && own.rank == other.rank &&
           memcmp(own.extents, other.extents, (size_t)own.rank * sizeof *own.extents) == 0;
}

PyObject *operation_store(const lz_builtin *operation, PyObject *const *objects, PyObject *out)
{
    array *a = (array *)out;
    if (!is_array(out) || a->is_masked || is_scalar(a))
        return Py_NewRef(Py_NotImplemented);
    if (!write_begin())
        return NULL;
    operands list = {0};
    PyObject *result = array_ready(a) ? operands_read(&list, operation->arity, objects) : NULL;
    if (result == Py_None && (list.any_masked || !array_is_ready(a)))
        result = Py_NotImplemented;
    if (result == Py_None) {
        lz_array value = operands_combine(&list, operation, false);
        if (array_fits(a, value)) {
            result = array_store(a, value) ? out : NULL;
        } else {
            handle_close(value);
            result = Py_NotImplemented;
        }
    }
    write_end();
    operands_release(&list);
    return Py_XNewRef(result);
}

static PyObject *operation_update(const lz_builtin *operation, PyObject *self, PyObject *other)
{
    if (!write_begin())
        return NULL;
    array *a = (array *)self;
    operands list;
    PyObject *result = operands_read(&list, 2, (PyObject *[]){self, other});
    if (result != Py_None) {
        Py_XINCREF(result);
    } else if (a->rank != 0) {
        result = array_store(a, operands_combine(&list, operation, true)) ? Py_NewRef(self) : NULL;
    } else {
        result = array_new(operands_combine(&list, operation, false));
        if (result && (a->is_cell || a->parent))
            result = PyObject_CallMethod(core.hooks, "store", "ON", self, result);
    }
    write_end();
    operands_release(&list);
    return result;
}

/* ---- Slots ---- */

/* `[0] * n` is left to the list. */
static bool is_repetition(PyObject *sequence, PyObject *count)
{
    if (is_array(sequence) || !is_array(count) ||
        !(PyList_Check(sequence) || PyTuple_Check(sequence)))
        return false;
    lz_dtype dtype = is_scalar((array *)count) ? ((array *)count)->dtype : LZ_BOOL;
    return dtype > LZ_BOOL && dtype < LZ_FLOAT16;
}

static PyObject *operator_apply(const lz_builtin *operation, PyObject *a, PyObject *b)
{
    if (operation == &operations.multiply && (is_repetition(a, b) || is_repetition(b, a)))
        return Py_NewRef(Py_NotImplemented);
    return operation_apply(operation, (PyObject *[MOST_OPERANDS]){a, b});
}

#define ROW(slot, name)                                             \
    static PyObject *array_##slot(PyObject *a, PyObject *b)         \
    {                                                               \
        return operator_apply(&operations.name, a, b);              \
    }                                                               \
    static PyObject *array_inplace_##slot(PyObject *a, PyObject *b) \
    {                                                               \
        return operation_update(&operations.name, a, b);            \
    }
ARITHMETIC(ROW)
#undef ROW

#define ROW(slot, name)                                                           \
    static PyObject *array_##slot(PyObject *a)                                    \
    {                                                                             \
        return operation_apply(&operations.name, (PyObject *[MOST_OPERANDS]){a}); \
    }
SIGNS(ROW)
#undef ROW

static PyObject *array_power(PyObject *a, PyObject *b, PyObject *modulus)
{
    return modulus == Py_None ? operation_apply(&operations.pow, (PyObject *[MOST_OPERANDS]){a, b})
                              : Py_NewRef(Py_NotImplemented);
}

static PyObject *array_inplace_power(PyObject *a, PyObject *b, PyObject *modulus)
{
    (void)modulus;
    return operation_update(&operations.pow, a, b);
}

static PyObject *array_compare(PyObject *a, PyObject *b, int how)
{
#define ROW(slot, name) [Py_##slot] = &operations.name,
    static const lz_builtin *const comparisons[] = {COMPARISONS(ROW)};
#undef ROW
    if ((how == Py_EQ || how == Py_NE) && (b == Py_None || (!is_array(b) && PyUnicode_Check(b))))
        return PyObject_CallMethod(core.hooks, "compare_unlike", "Oi", a, how == Py_NE);
    PyObject *result = operator_apply(comparisons[how], a, b);
    if (result || !PyLong_Check(b) || !PyErr_ExceptionMatches(PyExc_OverflowError))
        return result;
    /* The integer lies beyond every element. */
    PyErr_Clear();
    int side = 0;
    PyLong_AsLongLongAndOverflow(b, &side);
    PyObject *bound = PyFloat_FromDouble(side < 0 ? -HUGE_VAL : HUGE_VAL);
    result = bound ? operator_apply(comparisons[how], a, bound) : NULL;
    Py_XDECREF(bound);
    return result;
}

/* clang-format off */
#define SLOT(slot, name) {Py_nb_##slot, array_##slot},
#define SLOT_PAIR(slot, name) {Py_nb_##slot, array_##slot}, {Py_nb_inplace_##slot, array_inplace_##slot},
PyType_Slot operator_slots[] = {
    ARITHMETIC(SLOT_PAIR)
    SLOT_PAIR(power, pow)
    SIGNS(SLOT)
    {Py_tp_richcompare, array_compare},
    {0},
};
/* clang-format on */
