/* The array object: its handle, and what ties views to their roots. */
#include "core.h"

/* ---- Handles ---- */

PyObject *array_new(lz_array temporary)
{
    lz_array held = lz_hold_at(site_if_wanted(), temporary);
    lz_drop_at(NULL, temporary);
    lz_context *context = lz_status_of(held) == LZ_OK ? lz_context_of(held) : NULL;
    array *a = (array *)(context ? PyType_GenericAlloc(core.array_type, 0) : error_raise());
    if (!a) {
        lz_drop_at(NULL, held);
        return NULL;
    }
    a->handle = held;
    a->context = context;
    return (PyObject *)a;
}

static void view_link(array *view)
{
    view->link = &view->parent->views;
    view->next = *view->link;
    if (view->next)
        view->next->link = &view->next;
    *view->link = view;
}

static void view_unlink(array *view)
{
    if (!view->link)
        return;
    *view->link = view->next;
    if (view->next)
        view->next->link = view->link;
    view->link = NULL;
}

static void handle_forget(array *a)
{
    view_unlink(a);
    if (a->context)
        lz_drop_at(NULL, a->handle);
    a->context = NULL;
}

static void views_forget(array *root)
{
    for (array *a = root; a->views || a != root;) {
        if (a->views) {
            a = a->views;
        } else {
            handle_forget(a);
            a = a->parent;
        }
    }
}

/* Takes over a temporary. If it carries an error, this raises that. */
static bool temporary_is_sound(lz_array temporary)
{
    if (lz_status_of(temporary) == LZ_OK)
        return true;
    error_raise();
    lz_drop_at(NULL, temporary);
    return false;
}

/* Holding may start pending work. Should that fail, the array keeps its old value. */
static bool root_replace(array *root, lz_array temporary)
{
    views_forget(root);
    lz_array held = lz_hold_at(site_if_wanted(), temporary);
    lz_drop_at(NULL, temporary);
    if (!temporary_is_sound(held))
        return false;
    handle_forget(root);
    root->handle = held;
    root->context = lz_context_of(held);
    return true;
}

/* ---- Views ---- */

/* Leaves the array a root, and returns its reference to its parent. */
static array *view_sever(array *view)
{
    array *parent = view->parent;
    view_unlink(view);
    if (parent)
        parent->view_count--;
    view->parent = NULL;
    subscripts_free(view->subscripts, view->subscript_count);
    view->subscripts = NULL;
    view->subscript_count = 0;
    Py_CLEAR(view->recipe);
    return parent;
}

/* A view of a root that nothing else refers to may as well be one itself. So `x = x[1:]` in a loop
 * makes no chain. The view must be ready. */
static void view_emancipate(array *view)
{
    if (view->parent && !view->parent->parent && Py_REFCNT((PyObject *)view->parent) == 1) {
        view->is_cell = true;
        Py_DECREF((PyObject *)view_sever(view));
    }
}

void array_attach(array *view, array *parent)
{
    view_emancipate(parent);
    view->parent = (array *)Py_NewRef((PyObject *)parent);
    parent->view_count++;
    view->is_read_only |= parent->is_read_only;
    view_link(view);
}

/* The value of what a recipe returned, whose reference this takes over. */
static bool recipe_outcome(PyObject *result, lz_array *temporary)
{
    if (result && !is_array(result))
        PyErr_SetString(PyExc_TypeError, "the recipe of a view must give an array");
    bool fine = result && is_array(result) && array_snapshot((array *)result, temporary);
    Py_XDECREF(result);
    return fine;
}

static bool view_derive(array *view)
{
    lz_array value;
    if (!view->recipe) {
        value = lz_index_at(site_if_wanted(), view->parent->handle, view->subscript_count,
                            view->subscripts);
    } else if (!recipe_outcome(PyObject_CallMethod(view->recipe, "read", "O", view->parent),
                               &value)) {
        return false;
    }
    lz_array held = lz_hold_at(site_if_wanted(), value);
    lz_drop_at(NULL, value);
    if (!temporary_is_sound(held))
        return false;
    /* Another thread may have got here while the recipe ran. */
    if (view->context || !view->parent->context) {
        lz_drop_at(NULL, held);
        return true;
    }
    view->handle = held;
    view->context = lz_context_of(held);
    view_link(view);
    return true;
}

/* After a change of context, each root moves over when it is first used. */
static bool root_migrate(array *root)
{
    lz_array copy = lz_copy_to_at(site_find(), core.context, root->handle);
    return temporary_is_sound(copy) && root_replace(root, copy);
}

static bool positions_migrate(array *view)
{
    for (size_t i = 0; i < view->subscript_count; i++) {
        lz_array *position = &view->subscripts[i].array;
        if (view->subscripts[i].kind != LZ_SUBSCRIPT_ARRAY ||
            lz_context_of(*position) == core.context)
            continue;
        lz_array copy = lz_copy_to_at(NULL, core.context, *position);
        if (!temporary_is_sound(copy))
            return false;
        lz_drop_at(NULL, *position);
        *position = lz_keep_at(NULL, copy);
        lz_drop_at(NULL, copy);
    }
    return true;
}

bool array_refresh(array *a)
{
    if (!context_enter())
        return false;
    /* Ancestors wait on a list, since a chain may be longer than the C stack is deep. */
    PyObject *path = PyList_New(0);
    bool fine = path != NULL;
    while (fine && a->context != core.context) {
        for (array *step = a; fine && step && step->context != core.context; step = step->parent)
            fine = PyList_Append(path, (PyObject *)step) == 0;
        for (Py_ssize_t i = fine ? PyList_Size(path) : 0; fine && i-- > 0;) {
            array *step = (array *)PyList_GetItem(path, i);
            if (!step->parent)
                fine = step->context == core.context || root_migrate(step);
            else if (!step->context && step->parent->context)
                fine = positions_migrate(step) && view_derive(step);
        }
        fine = fine && PyList_SetSlice(path, 0, PY_SSIZE_T_MAX, NULL) == 0;
    }
    Py_XDECREF(path);
    return fine;
}

bool array_snapshot(array *a, lz_array *temporary)
{
    if (!context_enter() || !array_ready(a))
        return false;
    *temporary = lz_ref_at(NULL, a->handle);
    return temporary_is_sound(*temporary);
}

/* Turns a view's new value into its parent's. The temporary is gone if this fails. */
static bool value_pass_up(array *view, lz_array *temporary)
{
    if (view->recipe) {
        PyObject *value = array_new(*temporary);
        return value &&
               recipe_outcome(PyObject_CallMethod(view->recipe, "write", "ON", view->parent, value),
                              temporary);
    }
    lz_array part = *temporary;
    bool ready = array_ready(view->parent);
    if (ready)
        *temporary = lz_assign_at(site_if_wanted(), view->parent->handle, lz_operand_array(part),
                                  view->subscript_count, view->subscripts);
    lz_drop_at(NULL, part);
    return ready && temporary_is_sound(*temporary);
}

bool array_store(array *a, lz_array temporary)
{
    if (!temporary_is_sound(temporary))
        return false;
    if (a->is_read_only)
        PyErr_SetString(PyExc_ValueError, "assignment destination is read-only");
    if (a->is_read_only || !array_ready(a)) {
        lz_drop_at(NULL, temporary);
        return false;
    }
    view_emancipate(a);
    for (; a->parent; a = a->parent)
        if (!value_pass_up(a, &temporary))
            return false;
    return root_replace(a, temporary);
}

/* ---- The type ---- */

static void array_dealloc(PyObject *self)
{
    array *a = (array *)self;
    handle_forget(a);
    Py_XDECREF(a->shape);
    /* The last reference to a chain takes it apart here, and not by recursion. */
    for (array *parent = view_sever(a), *next; parent; parent = next) {
        next = Py_REFCNT((PyObject *)parent) == 1 ? view_sever(parent) : NULL;
        Py_DECREF((PyObject *)parent);
    }
    PyObject_Free(self);
    Py_DECREF((PyObject *)core.array_type);
}

static PyObject *array_shape(PyObject *self, void *unused)
{
    (void)unused;
    array *a = (array *)self;
    lz_array value;
    if (a->shape || !array_snapshot(a, &value))
        return Py_XNewRef(a->shape);
    waiting begun = core.has_masks ? wait_begin(core.has_loops) : (waiting){0};
    lz_shape shape = lz_extents(value);
    wait_end(begun);
    lz_drop_at(NULL, value);
    PyObject *extents = shape.rank < 0 ? error_raise() : PyTuple_New(shape.rank);
    for (int axis = 0; extents && axis < shape.rank; axis++) {
        PyObject *extent = PyLong_FromLongLong(shape.extents[axis]);
        if (!extent || PyTuple_SetItem(extents, axis, extent) < 0)
            Py_CLEAR(extents);
    }
    if (!a->shape)
        a->shape = Py_XNewRef(extents);
    return extents;
}

static int array_set_shape(PyObject *self, PyObject *shape, void *unused)
{
    (void)unused;
    PyObject *done = shape ? PyObject_CallMethod(core.hooks, "set_shape", "OO", self, shape)
                           : PyErr_Format(PyExc_AttributeError, "cannot delete the shape");
    Py_XDECREF(done);
    return done ? 0 : -1;
}

static PyObject *array_ndim(PyObject *self, void *unused)
{
    (void)unused;
    array *a = (array *)self;
    if (!a->context && !array_refresh(a))
        return NULL;
    int rank = lz_rank(a->handle);
    return rank < 0 ? error_raise() : PyLong_FromLong(rank);
}

static PyObject *array_dtype(PyObject *self, void *unused)
{
    (void)unused;
    array *a = (array *)self;
    if (!a->context && !array_refresh(a))
        return NULL;
    lz_dtype dtype = lz_dtype_of(a->handle);
    return dtype == LZ_NO_DTYPE ? error_raise() : Py_XNewRef(PyList_GetItem(core.dtypes, dtype));
}

static PyObject *array_base(PyObject *self, void *unused)
{
    (void)unused;
    array *root = (array *)self;
    while (root->parent)
        root = root->parent;
    return Py_NewRef((PyObject *)root == self ? Py_None : (PyObject *)root);
}

static PyObject *array_origin(PyObject *self, void *unused)
{
    (void)unused;
    array *a = (array *)self;
    if (!a->parent)
        return Py_NewRef(Py_None);
    return Py_BuildValue("ON", a->parent, a->recipe ? Py_NewRef(a->recipe) : subscripts_key(a));
}

static PyGetSetDef array_attributes[] = {
    {"shape", array_shape, array_set_shape, "The extent of each axis.", NULL},
    {"ndim", array_ndim, NULL, "The number of axes.", NULL},
    {"dtype", array_dtype, NULL, "The type of the elements, as NumPy's dtype.", NULL},
    {"base", array_base, NULL, "The array that this is a view of, or None.", NULL},
    {"_origin", array_origin, NULL, "A view's parent, with its key or its recipe.", NULL},
    {NULL},
};

PyType_Slot array_slots[] = {
    {Py_tp_dealloc, array_dealloc},
    {Py_tp_getset, array_attributes},
    {Py_tp_doc, "An array on the device, computed when its values are needed."},
    {0},
};

/* ---- For the package ---- */

static PyObject *core_snapshot(PyObject *module, PyObject *arguments)
{
    (void)module;
    array *a = NULL;
    int is_cell = 0;
    lz_array value;
    if (!PyArg_ParseTuple(arguments, "O!p", core.array_type, &a, &is_cell) ||
        !array_snapshot(a, &value))
        return NULL;
    array *copy = (array *)array_new(value);
    if (copy)
        copy->is_cell = is_cell;
    return (PyObject *)copy;
}

static PyObject *core_attach(PyObject *module, PyObject *arguments)
{
    (void)module;
    array *view = NULL, *parent = NULL;
    PyObject *recipe = NULL;
    int is_read_only = 0;
    if (!PyArg_ParseTuple(arguments, "O!O!Op", core.array_type, &view, core.array_type, &parent,
                          &recipe, &is_read_only) ||
        !array_ready(view) || !array_ready(parent))
        return NULL;
    if (view->parent || view->view_count > 0 || view == parent)
        return PyErr_Format(PyExc_ValueError, "only a new array can become a view");
    view->recipe = Py_NewRef(recipe);
    view->is_read_only = is_read_only;
    array_attach(view, parent);
    return Py_NewRef((PyObject *)view);
}

/* Two objects trade all but their identities. */
static PyObject *core_exchange(PyObject *module, PyObject *arguments)
{
    (void)module;
    array *pair[2] = {NULL};
    if (!PyArg_ParseTuple(arguments, "O!O!", core.array_type, &pair[0], core.array_type, &pair[1]))
        return NULL;
    if (pair[0]->view_count > 0 || pair[1]->view_count > 0)
        return PyErr_Format(PyExc_AttributeError,
                            "the shape of an array that has views cannot be set; use reshape");
    view_unlink(pair[0]);
    view_unlink(pair[1]);
    array contents[] = {*pair[1], *pair[0]};
    for (int i = 0; i < 2; i++) {
        contents[i].ob_base = pair[i]->ob_base;
        *pair[i] = contents[i];
    }
    for (int i = 0; i < 2; i++)
        if (pair[i]->parent && pair[i]->context)
            view_link(pair[i]);
    return Py_NewRef(Py_None);
}

PyMethodDef array_functions[] = {
    {"exchange", core_exchange, METH_VARARGS, NULL},
    {"snapshot", core_snapshot, METH_VARARGS, NULL},
    {"attach", core_attach, METH_VARARGS, NULL},
    {NULL},
};
