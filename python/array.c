/* The array object: its handle, and what ties views to their roots. */
#include "core.h"

#include <string.h>

enum {
    LONGEST_PRIVATE_CHAIN = 16
};

/* ---- Handles ---- */

/* Takes over a temporary. If it carries an error, this raises that. */
static bool temporary_is_sound(lz_array temporary)
{
    if (lz_status_of(temporary) == LZ_OK)
        return true;
    error_raise();
    handle_close(temporary);
    return false;
}

static bool temporary_adopt(lz_array temporary, lz_adoption *facts)
{
    if (lz_adopt_at(site_if_wanted(), temporary, facts) != LZ_OK) {
        error_raise();
        handle_close(temporary);
        return false;
    }
    core.is_due |= facts->is_due;
    return true;
}

static void handle_take(array *a, lz_array adopted, const lz_adoption *facts)
{
    a->handle = adopted;
    a->context = facts->context;
    a->dtype = facts->dtype;
    a->rank = facts->rank;
    a->is_masked = facts->is_masked;
}

array *array_wrap(lz_array temporary)
{
    lz_adoption facts;
    if (!temporary_adopt(temporary, &facts))
        return NULL;
    array *a = (array *)PyType_GenericAlloc(core.array_type, 0);
    if (a)
        handle_take(a, temporary, &facts);
    else
        handle_close(temporary);
    return a;
}

static PyObject *array_finish(array *a)
{
    if (a && !due_start())
        Py_CLEAR(a);
    return (PyObject *)a;
}

PyObject *array_new(lz_array temporary)
{
    return array_finish(array_wrap(temporary));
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
        handle_close(a->handle);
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

static bool root_replace(array *root, lz_array temporary)
{
    views_forget(root);
    lz_adoption facts;
    if (!temporary_adopt(temporary, &facts))
        return false;
    handle_forget(root);
    handle_take(root, temporary, &facts);
    return due_start();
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
    PyMem_Free(view->extents);
    view->extents = NULL;
    Py_CLEAR(view->recipe);
    return parent;
}

bool array_is_dense(const array *a)
{
    while (a->parent &&
           (a->kind == VIEW_RESHAPE || (a->kind == VIEW_SUBSCRIPTS && subscripts_are_dense(a))))
        a = a->parent;
    return !a->parent;
}

/* A view whose ancestors nothing else refers to may as well be a root, so `x = x[1:]` in a loop
 * makes no chain. Unless it is dense, that changes whether a reshape copies it, and so it is a last
 * resort. The view must be ready. */
static void view_emancipate(array *view)
{
    int length = 0;
    for (const array *a = view->parent; a; a = a->parent)
        if (Py_REFCNT((PyObject *)a) > 1 || ++length > LONGEST_PRIVATE_CHAIN)
            return;
    if (length == LONGEST_PRIVATE_CHAIN || (length > 0 && array_is_dense(view))) {
        view->is_cell = true;
        Py_DECREF((PyObject *)view_sever(view));
    }
}

static void view_attach(array *view, array *parent)
{
    if (parent->context)
        view_emancipate(parent);
    view->parent = (array *)Py_NewRef((PyObject *)parent);
    parent->view_count++;
    view->is_read_only |= parent->is_read_only;
}

PyObject *view_finish(array *view, array *parent)
{
    if (view && parent && !is_scalar(parent)) {
        view_attach(view, parent);
        view_link(view);
    }
    return array_finish(view);
}

static bool array_still_has(const array *a, lz_array handle)
{
    return a->context && memcmp(&handle, &a->handle, sizeof handle) == 0;
}

PyObject *view_finish_from(array *view, array *parent, lz_array source)
{
    if (array_still_has(parent, source))
        return view_finish(view, parent);
    handle_forget(view);
    view_attach(view, parent);
    return (PyObject *)view;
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
    lz_array source = view->parent->handle, value;
    if (view->kind == VIEW_SUBSCRIPTS)
        value = lz_index_at(site_if_wanted(), source, view->subscript_count, view->subscripts);
    else if (view->kind == VIEW_TRANSPOSE)
        value = lz_transpose_at(site_if_wanted(), source, LZ_ALL_AXES);
    else if (view->kind == VIEW_RESHAPE)
        value = lz_reshape_at(site_if_wanted(), source, *view->extents);
    else if (!recipe_outcome(
                 PyObject_CallMethod(core.hooks, "view_read", "OO", view->recipe, view->parent),
                 &value))
        return false;
    /* While a recipe ran, another thread may have got here, or written to the parent. */
    if (view->context || !view->parent || !array_still_has(view->parent, source)) {
        handle_close(value);
        return true;
    }
    lz_adoption facts;
    if (!temporary_adopt(value, &facts))
        return false;
    handle_take(view, value, &facts);
    view_link(view);
    return due_start();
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
        handle_close(*position);
        *position = lz_keep_at(NULL, copy);
        handle_close(copy);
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
    return true;
}

static lz_array parent_value(const array *view, lz_array part)
{
    lz_site site = site_if_wanted();
    lz_array before = view->parent->handle;
    if (view->kind == VIEW_TRANSPOSE)
        return lz_transpose_at(site, part, LZ_ALL_AXES);
    if (view->kind == VIEW_RESHAPE)
        return lz_reshape_at(site, part, lz_extents(before));
    return lz_assign_at(site, before, lz_operand_array(part), view->subscript_count,
                        view->subscripts);
}

/* Turns a view's new value into its parent's. The temporary is gone if this fails. */
static bool value_pass_up(array *view, lz_array *temporary)
{
    if (view->kind == VIEW_RECIPE) {
        PyObject *value = array_new(*temporary);
        return value && recipe_outcome(PyObject_CallMethod(core.hooks, "view_write", "OON",
                                                           view->recipe, view->parent, value),
                                       temporary);
    }
    lz_array part = *temporary;
    bool ready = array_ready(view->parent);
    if (ready)
        *temporary = parent_value(view, part);
    handle_close(part);
    return ready;
}

static array *array_root(array *a)
{
    while (a->parent)
        a = a->parent;
    return a;
}

bool array_store(array *a, lz_array temporary)
{
    if (a->is_read_only)
        PyErr_SetString(PyExc_ValueError, "assignment destination is read-only");
    if (a->is_read_only || !array_ready(a)) {
        handle_close(temporary);
        return false;
    }
    view_emancipate(a);
    /* The reference to the root keeps other threads from emancipating what lies between. */
    array *root = array_root(a);
    Py_INCREF((PyObject *)root);
    while (a != root && value_pass_up(a, &temporary))
        a = a->parent;
    bool fine = a == root && root_replace(root, temporary);
    Py_DECREF((PyObject *)root);
    return fine;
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
    waiting begun = a->is_masked ? wait_begin(true) : (waiting){0};
    lz_shape shape = lz_extents(value);
    wait_end(begun);
    handle_close(value);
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
    return PyLong_FromLong(((array *)self)->rank);
}

static PyObject *array_dtype(PyObject *self, void *unused)
{
    (void)unused;
    return Py_XNewRef(PyList_GetItem(core.dtypes, ((array *)self)->dtype));
}

static PyObject *array_base(PyObject *self, void *unused)
{
    (void)unused;
    array *root = array_root((array *)self);
    return Py_NewRef((PyObject *)root == self ? Py_None : (PyObject *)root);
}

static PyObject *array_origin(PyObject *self, void *unused)
{
    (void)unused;
    array *a = (array *)self;
    if (!a->parent)
        return Py_NewRef(Py_None);
    if (a->kind == VIEW_TRANSPOSE || a->kind == VIEW_RESHAPE)
        return Py_BuildValue("Os", a->parent, a->kind == VIEW_RESHAPE ? "reshape" : "transpose");
    return Py_BuildValue("ON", a->parent, a->recipe ? Py_NewRef(a->recipe) : subscripts_key(a));
}

static PyObject *array_is_scalar(PyObject *self, void *unused)
{
    (void)unused;
    return PyBool_FromLong(is_scalar((array *)self));
}

static PyGetSetDef array_attributes[] = {
    {"shape", array_shape, array_set_shape, "The extent of each axis.", NULL},
    {"ndim", array_ndim, NULL, "The number of axes.", NULL},
    {"dtype", array_dtype, NULL, "The type of the elements, as NumPy's dtype.", NULL},
    {"base", array_base, NULL, "The array that this is a view of, or None.", NULL},
    {"T", array_transpose, NULL, "A view with the axes in reverse.", NULL},
    {"_origin", array_origin, NULL, "A view's parent, with its key, recipe or kind.", NULL},
    {"_is_scalar", array_is_scalar, NULL, "Whether NumPy would have a scalar here.", NULL},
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

static PyObject *core_view(PyObject *module, PyObject *arguments)
{
    (void)module;
    array *parent = NULL;
    PyObject *recipe = NULL;
    int is_read_only = 0;
    if (!PyArg_ParseTuple(arguments, "O!Op", core.array_type, &parent, &recipe, &is_read_only) ||
        !array_ready(parent))
        return NULL;
    if (is_scalar(parent))
        return PyObject_CallMethod(recipe, "read", "O", parent);
    array *view = (array *)PyType_GenericAlloc(core.array_type, 0);
    if (!view)
        return NULL;
    view->kind = VIEW_RECIPE;
    view->recipe = Py_NewRef(recipe);
    view->is_read_only = is_read_only;
    view_attach(view, parent);
    if (!array_refresh(view))
        Py_CLEAR(view);
    return (PyObject *)view;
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
    {"view", core_view, METH_VARARGS, NULL},
    {NULL},
};
