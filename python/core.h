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
    bool is_due;         /* the library has work that due_start is to start */
    bool has_loops;      /* so any call that evaluates may take for ever */
    PyTypeObject *array_type, *function_type;
    PyObject *method_type; /* types.MethodType */
    PyObject *hooks;       /* the module lazuli._hooks */
    PyObject *dtypes;      /* NumPy's, by lz_dtype */
    PyObject *dtype_codes; /* the reverse, also from scalar types */
    PyObject *int64_type;  /* NumPy's scalar */
    PyObject *folder;      /* of the package, whose lines are not the user's */
    struct {
        PyObject *f_back, *f_lasti, *out;
    } names; /* interned */
} core_state;

extern core_state core;

static inline void handle_close(lz_array handle)
{
    lz_drop_only_at(NULL, handle);
}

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
    PyObject_HEAD lz_array handle; /* adopted */
    lz_context *context;           /* the handle's; NULL while a view has none */
    PyObject *shape;               /* or NULL */
    lz_dtype dtype;
    int rank;
    bool is_masked; /* so whatever uses it may wait for the device */
    bool is_cell;   /* though 0-d, it is no scalar: `+=` changes it */
    bool is_read_only;
    view_kind kind;
    struct array *parent;
    lz_subscript *subscripts;
    size_t subscript_count;
    lz_shape *extents; /* of a reshape */
    PyObject *recipe;  /* for the hooks `view_read` and `view_write` */
    size_t view_count;
    struct array *views, *next, **link; /* the list of its views that have handles */
} array;

static inline bool is_array(PyObject *object)
{
    return Py_TYPE(object) == core.array_type;
}

static inline bool is_masked(PyObject *object)
{
    return is_array(object) && ((array *)object)->is_masked;
}

/* Whether it stands for one of NumPy's scalars, which never change, and so have no views. */
static inline bool is_scalar(const array *a)
{
    return !a->parent && !a->is_cell && a->rank == 0;
}

/* Takes over a temporary, which may carry an error. If much work is pending, this starts it, and
 * other threads run meanwhile. */
PyObject *array_new(lz_array temporary);

/* The same, but it starts nothing: due_start is to follow if it succeeds. */
array *array_wrap(lz_array temporary);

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
PyObject *view_finish(array *view, array *parent);

/* The same for a value that was computed from `source` while other threads ran. If one has written
 * to the parent since, the view is derived again when it is used. */
PyObject *view_finish_from(array *view, array *parent, lz_array source);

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

/* Whether it names one of Lazuli's types. */
bool is_dtype(PyObject *object);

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
    char selects;                  /* it is `where` */
    int out_place;                 /* among its arguments; 0 if `out` has none */
    /* The package's own function of this name, or NULL. It gets every call but the *plain* ones: on
     * an array, with further arguments that cannot change, and no more than `plain_count`. */
    PyObject *general;
    int plain_count;
    int gives; /* a plain_result */
} function;

typedef enum plain_result {
    GIVES_COPY, /* a cell, if its argument is one */
    GIVES_RESHAPE,
    GIVES_VIEW,
    GIVES_READ_ONLY_VIEW
} plain_result;

/* An elementwise function of Python's objects; NotImplemented if one is no operand. NULL stands for
 * `where`, which the language has as a function, since it may take one argument. */
PyObject *operation_apply(const lz_builtin *operation, PyObject *const *objects);

/* The same, stored in `out`. NotImplemented unless the result has its type and shape. */
PyObject *operation_store(const lz_builtin *operation, PyObject *const *objects, PyObject *out);

void operators_find(void);

extern PyType_Slot function_slots[], operator_slots[];
extern PyMethodDef function_functions[];

/* ---- shortcuts.c ---- */

/* NULL unless the function of this name has a shortcut. */
reduction_function *reduction_find(const char *name);

/* The arguments from `first` on are those after the array. NotImplemented unless they are plain. */
PyObject *reduction_apply(reduction_function *reduction, PyObject *x, PyObject *arguments,
                          Py_ssize_t first, PyObject *keywords);

/* Marks an array from array_wrap as a reshape to these extents. */
bool reshape_remember(array *view, lz_shape shape);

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

/* Around a call on borrowed handles that may wait for the length of what a mask selects. If so,
 * other threads run meanwhile, and since those may write, the operands become temporaries. */
waiting counting_begin(bool may_wait, int count, lz_operand *operands);
void counting_end(waiting begun, int count, const lz_operand *operands);

/* Starts what the library has left for later, if anything. Other threads run meanwhile. */
bool due_start(void);

/* A write replaces the whole of its root, so only one thread writes at a time. These nest. */
bool write_begin(void);
void write_end(void);

extern PyMethodDef waiting_functions[];

/* ---- programs.c ---- */

extern PyMethodDef program_functions[];

#endif
