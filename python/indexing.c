/* x[key] and x[key] = value. */
#include "core.h"

#include <string.h>

enum {
    /* Each uses up an axis of the array or adds one to the result, apart from one ellipsis. */
    MOST_SUBSCRIPTS = 2 * LZ_MAX_RANK + 1
};

/* The arrays among the subscripts are temporaries. */
typedef struct key {
    lz_subscript items[MOST_SUBSCRIPTS];
    size_t count;
    bool has_arrays, has_masks, has_ellipsis;
    bool gathers; /* so the result is a copy */
} key;

static void subscripts_drop(const lz_subscript *subscripts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (subscripts[i].kind == LZ_SUBSCRIPT_ARRAY)
            handle_close(subscripts[i].array);
}

void subscripts_free(lz_subscript *subscripts, size_t count)
{
    subscripts_drop(subscripts, count);
    PyMem_Free(subscripts);
}

static bool slice_read(PyObject *slice, lz_subscript *subscript)
{
    Py_ssize_t start = 0, stop = 0, step = 0;
    if (PySlice_Unpack(slice, &start, &stop, &step) < 0)
        return false;
    /* Python spells an absent end as the farthest one. */
    *subscript = LZ_SLICE(start == LZ_NONE ? LZ_NONE + 1 : start, stop, step);
    if (step > 0 ? stop == PY_SSIZE_T_MAX : stop == PY_SSIZE_T_MIN)
        subscript->stop = LZ_NONE;
    else if (stop == LZ_NONE)
        subscript->stop++;
    if (step < 0 && start == PY_SSIZE_T_MAX)
        subscript->start = LZ_NONE;
    return true;
}

static bool subscript_read(key *k, PyObject *item, bool may_convert)
{
    lz_subscript *subscript = &k->items[k->count];
    if (PyLong_CheckExact(item)) {
        Py_ssize_t index = PyNumber_AsSsize_t(item, PyExc_IndexError);
        if (index == -1 && PyErr_Occurred())
            return false;
        *subscript = LZ_SUBSCRIPT(index);
    } else if (PySlice_Check(item)) {
        if (!slice_read(item, subscript))
            return false;
    } else if (item == Py_None || item == Py_Ellipsis) {
        *subscript = item == Py_None ? LZ_NEWAXIS : LZ_ELLIPSIS;
        k->has_ellipsis |= item == Py_Ellipsis;
    } else if (is_array(item)) {
        lz_array positions;
        if (!array_snapshot((array *)item, &positions))
            return false;
        *subscript = LZ_SUBSCRIPT(positions);
        bool is_mask = ((array *)item)->dtype == LZ_BOOL;
        k->has_arrays = true;
        k->has_masks |= is_mask || is_masked(item);
        k->gathers |= is_mask || !is_scalar((array *)item);
    } else {
        PyObject *simple = may_convert ? PyObject_CallMethod(core.hooks, "subscript", "(O)", item)
                                       : PyErr_Format(PyExc_IndexError, "%R is not an index", item);
        bool fine = simple && subscript_read(k, simple, false);
        Py_XDECREF(simple);
        return fine;
    }
    k->count++;
    return true;
}

/* The caller drops the subscripts, even if this fails. */
static bool key_read(key *k, PyObject *given)
{
    k->count = 0;
    k->has_arrays = k->has_masks = k->has_ellipsis = k->gathers = false;
    if (!context_enter())
        return false;
    if (!PyTuple_Check(given))
        return subscript_read(k, given, true);
    Py_ssize_t count = PyTuple_Size(given);
    if (count > MOST_SUBSCRIPTS)
        return PyErr_Format(PyExc_IndexError, "%zd indices are too many for any array", count);
    for (Py_ssize_t i = 0; i < count; i++)
        if (!subscript_read(k, PyTuple_GetItem(given, i), true))
            return false;
    return true;
}

/* A kernel checks the positions in an array, and a later read reports the fault, with this site. */
static lz_site key_site(const key *k)
{
    return k->has_arrays ? site_find() : site_if_wanted();
}

static bool view_remember(array *view, const key *k)
{
    view->subscripts = PyMem_Malloc(k->count * sizeof *k->items);
    if (!view->subscripts)
        return PyErr_NoMemory();
    for (; view->subscript_count < k->count; view->subscript_count++) {
        lz_subscript *own = &view->subscripts[view->subscript_count];
        *own = k->items[view->subscript_count];
        if (own->kind == LZ_SUBSCRIPT_ARRAY)
            own->array = lz_keep_at(NULL, own->array);
    }
    return true;
}

/* What the key selects, or with a value, the array once that is written there. */
static lz_array key_apply(const key *k, const array *a, const lz_operand *value, bool may_wait)
{
    lz_site site = key_site(k);
    lz_operand given[] = {lz_operand_array(a->handle), value ? *value : lz_operand_int(0)};
    waiting begun = counting_begin(may_wait || k->has_masks || a->is_masked, 2, given);
    lz_array x = given[0].as.array;
    lz_array made = value ? lz_assign_at(site, x, given[1], k->count, k->items)
                          : lz_index_at(site, x, k->count, k->items);
    counting_end(begun, 2, given);
    return made;
}

static PyObject *array_index(PyObject *self, PyObject *given)
{
    array *a = (array *)self;
    key k;
    array *part = NULL;
    if (key_read(&k, given) && array_ready(a))
        part = array_wrap(key_apply(&k, a, NULL, false));
    /* One element by itself is NumPy's scalar, which is a copy. */
    bool is_view = part && !k.gathers && (k.has_ellipsis || part->rank > 0);
    if (is_view && !view_remember(part, &k))
        Py_CLEAR(part);
    PyObject *result = view_finish(part, is_view ? a : NULL);
    subscripts_drop(k.items, k.count);
    return result;
}

/* `x[key] += 1` updates the view x[key], and then assigns that to itself. */
static bool is_own_view(const array *a, const key *k, PyObject *value)
{
    const array *view = is_array(value) ? (array *)value : NULL;
    if (!view || view->parent != a || view->kind != VIEW_SUBSCRIPTS ||
        view->subscript_count != k->count || k->has_arrays || a->is_read_only)
        return false;
    for (size_t i = 0; i < k->count; i++) {
        const lz_subscript *p = &k->items[i], *q = &view->subscripts[i];
        if (p->kind != q->kind || p->start != q->start || p->stop != q->stop || p->step != q->step)
            return false;
    }
    return true;
}

static bool array_assign_simple(array *a, const key *k, PyObject *value)
{
    if (!write_begin())
        return false;
    lz_operand operand;
    bool fine = array_ready(a) && operand_read(value, &operand) && array_ready(a) &&
                array_store(a, key_apply(k, a, &operand, is_masked(value)));
    write_end();
    return fine;
}

static bool is_small_integer(PyObject *value)
{
    int overflow = !PyLong_CheckExact(value);
    if (!overflow)
        PyLong_AsLongLongAndOverflow(value, &overflow);
    return !overflow;
}

static int array_assign(PyObject *self, PyObject *given, PyObject *value)
{
    if (!value) {
        PyErr_SetString(PyExc_ValueError, "cannot delete array elements");
        return -1;
    }
    bool is_simple = is_array(value) || PyFloat_CheckExact(value) || is_small_integer(value);
    PyObject *simple = is_simple ? Py_NewRef(value)
                                 : PyObject_CallMethod(core.hooks, "assigned", "OO", self, value);
    if (!simple)
        return -1;
    key k;
    array *a = (array *)self;
    bool fine =
        key_read(&k, given) && (is_own_view(a, &k, simple) || array_assign_simple(a, &k, simple));
    subscripts_drop(k.items, k.count);
    Py_DECREF(simple);
    return fine ? 0 : -1;
}

static PyObject *bound_write(int64_t bound)
{
    return bound == LZ_NONE ? Py_NewRef(Py_None) : PyLong_FromLongLong(bound);
}

static PyObject *subscript_write(const lz_subscript *subscript)
{
    switch (subscript->kind) {
    case LZ_SUBSCRIPT_SLICE:
        return PyObject_CallFunction((PyObject *)&PySlice_Type, "NNN",
                                     bound_write(subscript->start), bound_write(subscript->stop),
                                     bound_write(subscript->step));
    case LZ_SUBSCRIPT_NEWAXIS:
        return Py_NewRef(Py_None);
    case LZ_SUBSCRIPT_ELLIPSIS:
        return Py_NewRef(Py_Ellipsis);
    default:
        return PyLong_FromLongLong(subscript->start);
    }
}

PyObject *subscripts_key(const array *view)
{
    PyObject *items = PyTuple_New((Py_ssize_t)view->subscript_count);
    for (size_t i = 0; items && i < view->subscript_count; i++) {
        PyObject *item = subscript_write(&view->subscripts[i]);
        if (!item || PyTuple_SetItem(items, (Py_ssize_t)i, item) < 0)
            Py_CLEAR(items);
    }
    return items;
}

/* Indices, then at most one slice without gaps. */
bool subscripts_are_dense(const array *view)
{
    bool has_range = false;
    for (size_t i = 0; i < view->subscript_count; i++) {
        const lz_subscript *s = &view->subscripts[i];
        if (s->kind == LZ_SUBSCRIPT_NEWAXIS)
            continue;
        bool is_slice = s->kind == LZ_SUBSCRIPT_SLICE, is_rest = s->kind == LZ_SUBSCRIPT_ELLIPSIS;
        if ((has_range && !is_rest) || (is_slice && s->step != 1))
            return false;
        has_range |= is_slice || is_rest;
    }
    return true;
}

PyType_Slot indexing_slots[] = {
    {Py_mp_subscript, array_index},
    {Py_mp_ass_subscript, array_assign},
    {0},
};
