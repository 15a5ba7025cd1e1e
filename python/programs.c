/* More than one operation at a time: texts in the language, loops of the graph, explanations, and
 * the user's OpenCL C. */
#include "core.h"

#include <string.h>

/* ---- Named values ---- */

/* The arrays are temporaries. The names are borrowed from the dictionary that they were read from.
 */
typedef struct bindings {
    lz_binding *items;
    size_t count;
} bindings;

/* bindings_release is due even if this fails. */
static bool bindings_read(bindings *list, PyObject *named)
{
    *list = (bindings){PyMem_Calloc((size_t)PyDict_Size(named), sizeof *list->items), 0};
    if (!list->items)
        return PyErr_NoMemory();
    PyObject *name = NULL, *object = NULL;
    for (Py_ssize_t at = 0; PyDict_Next(named, &at, &name, &object); list->count++) {
        lz_binding *next = &list->items[list->count];
        next->name = PyUnicode_AsUTF8AndSize(name, NULL);
        if (!next->name ||
            (is_array(object) ? !array_snapshot((array *)object, &next->value.as.array)
                              : !operand_read(object, &next->value)))
            return false;
    }
    return context_enter();
}

static void bindings_release(bindings *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].value.kind == LZ_OPERAND_ARRAY)
            handle_close(list->items[i].value.as.array);
    PyMem_Free(list->items);
}

/* Takes over the temporaries. */
static PyObject *arrays_write(size_t count, const lz_array *temporaries)
{
    PyObject *arrays = PyErr_Occurred() ? NULL : PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; i < count; i++) {
        if (!arrays) {
            handle_close(temporaries[i]);
            continue;
        }
        PyObject *item = array_new(temporaries[i]);
        if (!item || PyTuple_SetItem(arrays, (Py_ssize_t)i, item) < 0)
            Py_CLEAR(arrays);
    }
    return arrays;
}

/* ---- Texts ---- */

static PyObject *program_apply(const lz_program *program, const bindings *inputs, PyObject *outputs)
{
    const char *names[LZ_MAX_RESULTS] = {NULL};
    lz_array results[LZ_MAX_RESULTS];
    size_t named = (size_t)PyTuple_Size(outputs), count = named > 0 ? named : 1;
    if (count > LZ_MAX_RESULTS)
        return PyErr_Format(PyExc_ValueError, "a program gives at most %d outputs", LZ_MAX_RESULTS);
    for (size_t i = 0; i < named; i++) {
        names[i] = PyUnicode_AsUTF8AndSize(PyTuple_GetItem(outputs, (Py_ssize_t)i), NULL);
        if (!names[i])
            return NULL;
    }
    lz_site site = site_find();
    lz_context *context = core.context;
    waiting begun = wait_begin(true);
    lz_apply_at(site, context, program, inputs->count, inputs->items, count, names, results, NULL);
    wait_end(begun);
    return arrays_write(count, results);
}

static PyObject *core_run(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *text = NULL;
    PyObject *named = NULL, *outputs = NULL;
    if (!PyArg_ParseTuple(arguments, "sO!O!", &text, &PyDict_Type, &named, &PyTuple_Type, &outputs))
        return NULL;
    lz_program *program = lz_parse_at(NULL, text, NULL);
    if (!program)
        return error_raise();
    core.has_loops |= strstr(text, "for") || strstr(text, "while");
    bindings inputs;
    PyObject *results =
        bindings_read(&inputs, named) ? program_apply(program, &inputs, outputs) : NULL;
    bindings_release(&inputs);
    lz_program_free(program);
    return results;
}

static PyObject *core_define(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *token = NULL;
    const char *code = NULL;
    if (!PyArg_ParseTuple(arguments, "O!s", &PyLong_Type, &token, &code))
        return NULL;
    lz_context *context = PyLong_AsVoidPtr(token);
    if (PyErr_Occurred())
        return NULL;
    waiting begun = wait_begin(false);
    lz_status status = lz_define_at(NULL, context, code);
    wait_end(begun);
    return status == LZ_OK ? Py_NewRef(Py_None) : error_raise();
}

/* ---- Explanations ---- */

static PyObject *explanation_write(const lz_explanation *plan)
{
    PyObject *sources = PyTuple_New((Py_ssize_t)plan->kernel_count);
    for (size_t i = 0; sources && i < plan->kernel_count; i++) {
        PyObject *source = PyUnicode_FromString(plan->kernels[i]->source);
        if (!source || PyTuple_SetItem(sources, (Py_ssize_t)i, source) < 0)
            Py_CLEAR(sources);
    }
    return Py_BuildValue("ssN", plan->text, plan->graphviz, sources);
}

static PyObject *core_explain(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *named = NULL, *result = NULL;
    if (!PyArg_ParseTuple(arguments, "O!", &PyDict_Type, &named))
        return NULL;
    bindings arrays;
    if (bindings_read(&arrays, named)) {
        lz_explanation *plan = lz_explain_at(NULL, NULL, arrays.count, arrays.items);
        result = plan ? explanation_write(plan) : error_raise();
        lz_explanation_free(plan);
    }
    bindings_release(&arrays);
    return result;
}

/* ---- Loops ---- */

/* While the body runs, the variables hold temporaries of its scope. */
typedef struct loop_state {
    size_t count;
    lz_array variables[LZ_MAX_LOOP_STATE];
} loop_state;

/* Takes over a reference to a tuple of `count` arrays. */
static bool state_read(loop_state *state, PyObject *arrays)
{
    bool fine = arrays != NULL;
    for (size_t i = 0; fine && i < state->count; i++) {
        PyObject *item = PyTuple_GetItem(arrays, (Py_ssize_t)i);
        if (item && !is_array(item))
            PyErr_Format(PyExc_TypeError, "the state of a loop must be arrays, not %R", item);
        fine = !PyErr_Occurred() && array_snapshot((array *)item, &state->variables[i]);
    }
    Py_XDECREF(arrays);
    return fine;
}

/* New objects, so that the body may write to them. */
static PyObject *state_write(const loop_state *state)
{
    lz_array copies[LZ_MAX_LOOP_STATE];
    for (size_t i = 0; i < state->count; i++)
        copies[i] = lz_ref_at(NULL, state->variables[i]);
    return arrays_write(state->count, copies);
}

typedef struct loop_plan {
    PyObject *body; /* (index, state) -> state */
    PyObject *test; /* state -> (condition,); or None for a loop that counts: */
    long long start, stop, step;
} loop_plan;

/* Returns whether the body is to run. After a failure the loop is to be cancelled. */
static bool loop_advance(lz_loop *loop, const loop_plan *plan, const loop_state *state)
{
    if (plan->test == Py_None)
        return lz_for_at(site_find(), loop, plan->start, plan->stop, plan->step);
    loop_state condition = {.count = 1};
    return state_read(&condition, PyObject_CallFunction(plan->test, "(N)", state_write(state))) &&
           lz_while_at(site_find(), loop, condition.variables[0]);
}

static void loop_trace(const loop_plan *plan, loop_state *state)
{
    lz_array *variables[LZ_MAX_LOOP_STATE];
    for (size_t i = 0; i < state->count; i++)
        variables[i] = &state->variables[i];
    lz_loop loop = lz_loop_over_all(state->count, variables);
    while (loop_advance(&loop, plan, state)) {
        PyObject *index = array_new(lz_ref_at(NULL, loop.index));
        PyObject *before = index ? state_write(state) : NULL;
        if (!state_read(state, PyObject_CallFunction(plan->body, "NN", index, before)))
            break;
    }
    lz_loop_cancel(&loop);
}

static PyObject *core_loop(PyObject *module, PyObject *arguments)
{
    (void)module;
    loop_plan plan;
    PyObject *initial = NULL;
    if (!PyArg_ParseTuple(arguments, "OO(LLL)O!", &plan.body, &plan.test, &plan.start, &plan.stop,
                          &plan.step, &PyTuple_Type, &initial) ||
        !context_enter())
        return NULL;
    loop_state state = {.count = (size_t)PyTuple_Size(initial)};
    if (state.count == 0 || state.count > LZ_MAX_LOOP_STATE)
        return PyErr_Format(PyExc_ValueError, "the state of a loop has 1 to %d arrays, not %zu",
                            LZ_MAX_LOOP_STATE, state.count);
    core.has_loops = true;
    lz_scope scope = lz_enter_at(NULL, core.context);
    if (state_read(&state, Py_NewRef(initial)))
        loop_trace(&plan, &state);
    PyObject *final = PyErr_Occurred() ? NULL : state_write(&state);
    lz_leave_at(NULL, scope);
    return final;
}

/* ---- Derivatives ---- */

static PyObject *core_keep_history(PyObject *module, PyObject *nothing)
{
    (void)module, (void)nothing;
    return context_enter() ? array_new(lz_keep_history_at(NULL, core.context)) : NULL;
}

PyMethodDef program_functions[] = {
    {"keep_history", core_keep_history, METH_NOARGS, NULL},
    {"run", core_run, METH_VARARGS, NULL},
    {"define", core_define, METH_VARARGS, NULL},
    {"explain", core_explain, METH_VARARGS, NULL},
    {"loop", core_loop, METH_VARARGS, NULL},
    {NULL},
};
