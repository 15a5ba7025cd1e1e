/* lazuli._core: arrays, their operators and calls of the language's functions. Whatever need not be
 * fast is in Python, and reaches this module as its hooks.
 *
 * A function that fails leaves a Python exception, and returns NULL or false. A *temporary* is a
 * handle in the thread's scope, which whoever receives it must drop. Py_RETURN_NONE is avoided: in
 * some later headers it takes no reference, which Python 3.11 needs. */
#ifndef PYTHON_CORE_H
#define PYTHON_CORE_H

#include <Python.h>
#include <lazuli.h>

#define COUNT_OF(items) (sizeof(items) / sizeof *(items))
#define METHOD(function) ((PyCFunction)(void (*)(void))(function))

typedef struct core_state {
    lz_context *context; /* that new work goes to; NULL until the first */
    bool wants_sites;    /* of every operation, as a profile does */
    bool has_masks;      /* so a shape may have to be waited for */
    bool has_loops;      /* so any call that evaluates may take for ever */
    PyTypeObject *array_type, *function_type;
    PyObject *hooks;       /* the module lazuli._hooks */
    PyObject *dtypes;      /* NumPy's, by lz_dtype */
    PyObject *dtype_codes; /* the reverse, also from scalar types */
    PyObject *int64_type;  /* NumPy's scalar */
    PyObject *folder;      /* of the package, whose lines are not the user's */
} core_state;

extern core_state core;

/* ---- context.c ---- */

/* Opens the default context if need be, and gives this thread a scope on it. */
bool context_enter(void);

/* Raises the thread's last error, and returns NULL. */
PyObject *error_raise(void);

/* The user's file and line, until the thread's next call of either. The second is NULL unless a
 * profile or a recording wants it. */
lz_site site_find(void);

static inline lz_site site_if_wanted(void)
{
    return core.wants_sites ? site_find() : NULL;
}

extern PyMethodDef context_functions[];

/* ---- array.c ---- */

typedef enum view_kind {
    VIEW_SUBSCRIPTS,
    VIEW_TRANSPOSE, /* the axes in reverse */
    VIEW_RESHAPE,   /* in row-major order */
    VIEW_RECIPE
} view_kind;

/* Python's arrays can be written to and Lazuli's cannot, so a write gives the object a new handle.
 * A *view* remembers how it comes from its parent. A write to one is passed up to its *root*, whose
 * views then drop their handles, and derive them again when they are next used. */
typedef struct array {
    PyObject_HEAD lz_array handle; /* from lz_hold_only */
    lz_context *context;           /* the handle's; NULL while a view has none */
    PyObject *shape;               /* or NULL */
    bool is_cell;                  /* though 0-d, it is no scalar: `+=` changes it */
    bool is_read_only;
    view_kind kind;
    struct array *parent;
    lz_subscript *subscripts;
    size_t subscript_count;
    lz_shape *extents; /* of a reshape */
    PyObject *recipe;  /* an object with `read` and `write` */
    size_t view_count;
    struct array *views, *next, **link; /* the list of its views that have handles */
} array;

static inline bool is_array(PyObject *object)
{
    return Py_TYPE(object) == core.array_type;
}

/* Whether it stands for one of NumPy's scalars, which never change, and so have no views. */
static inline bool is_scalar(const array *a)
{
    return !a->parent && !a->is_cell && lz_rank(a->handle) == 0;
}

/* Takes over a temporary, which may carry an error. If much work is pending, this starts it, and
 * other threads run meanwhile. */
PyObject *array_new(lz_array temporary);

/* The same, but it starts nothing: due_start is to follow if it succeeds. */
array *array_wrap(lz_array temporary, lz_due *due);

/* Makes the handle current. It stays so until Python code or another thread runs. */
bool array_refresh(array *a);

static inline bool array_is_ready(const array *a)
{
    return a->context && a->context == core.context;
}

static inline bool array_ready(array *a)
{
    return array_is_ready(a) || array_refresh(a);
}

/* A temporary with the array's present value. */
bool array_snapshot(array *a, lz_array *temporary);

/* Gives the array a value of its type and shape, taking over the temporary. It must be between
 * write_begin and write_end, as must the reading that the value comes from. */
bool array_store(array *a, lz_array temporary);

/* Makes an array from array_wrap, which knows how it comes from the parent, a view of that. Then it
 * starts what is due. It takes over the reference. The parent must be ready, or NULL for a copy. */
PyObject *view_finish(array *view, array *parent, lz_due *due);

/* Whether NumPy would surely have its elements side by side, in row-major order. */
bool array_is_dense(const array *a);

extern PyType_Slot array_slots[];
extern PyMethodDef array_functions[];

/* ---- indexing.c ---- */

void subscripts_free(lz_subscript *subscripts, size_t count);

/* A view's subscripts as Python writes them, with 0 for an array. */
PyObject *subscripts_key(const array *view);

/* Whether they keep a dense array so. */
bool subscripts_are_dense(const array *view);

extern PyType_Slot indexing_slots[];

/* ---- values.c ---- */

/* A new reference to an array or one of Python's numbers, or to NotImplemented. */
PyObject *operand_simplify(PyObject *object);

/* Takes what that gives, and borrows an array's handle. */
bool operand_read(PyObject *simple, lz_operand *operand);

/* Its arrays are temporaries. `keep` is a list, for objects whose characters it borrows; it is made
 * if it is NULL and needed. value_release is due even if this fails. */
bool value_read(PyObject *object, lz_value *value, PyObject **keep, int depth);
void value_release(lz_value *value);

/* Takes over the temporaries. */
PyObject *value_write(const lz_value *value);

/* ---- function.c, operators.c ---- */

enum {
    MOST_OPERANDS = 3
};

typedef lz_array reduction_function(lz_site site, lz_array x, lz_reduction how);

typedef struct function {
    PyObject_HEAD lz_builtin builtin;
    reduction_function *reduction; /* or NULL */
    char creates;                  /* a 0-d result is a cell */
    int out_place;                 /* among its arguments; 0 if `out` has none */
} function;

/* An elementwise function of Python's objects; NotImplemented if one is no operand. */
PyObject *operation_apply(const lz_builtin *operation, PyObject *const *objects);

/* The same for `where`, which the language has as a function, since it may take one argument. */
PyObject *selection_apply(PyObject *const *objects);

void operators_find(void);

extern PyType_Slot function_slots[], operator_slots[];
extern PyMethodDef function_functions[];

/* ---- shortcuts.c ---- */

/* NULL unless the function of this name has a shortcut. */
reduction_function *reduction_find(const char *name);

/* The arguments from `first` on are those after the array. NotImplemented unless they are plain. */
PyObject *reduction_apply(reduction_function *reduction, PyObject *x, PyObject *arguments,
                          Py_ssize_t first, PyObject *keywords);

/* x.T */
PyObject *array_transpose(PyObject *self, void *unused);

extern PyType_Slot shortcut_slots[];
extern PyMethodDef shortcut_functions[];

/* ---- waiting.c ---- */

/* Between these, other threads run, and if `interruptible`, Ctrl-C stops the graph's loops. */
typedef struct waiting {
    PyThreadState *thread;
    bool interruptible;
} waiting;

waiting wait_begin(bool interruptible);
void wait_end(waiting begun);

/* Evaluates the temporaries, if any, and drops them. */
bool due_start(lz_due *due);

/* A write replaces the whole of its root, so only one thread writes at a time. These nest. */
bool write_begin(void);
void write_end(void);

extern PyMethodDef waiting_functions[];

/* ---- programs.c ---- */

extern PyMethodDef program_functions[];

#endif
