#include "core.h"

core_state core;

enum {
    MOST_SLOTS = 64
};

static PyTypeObject *type_add(PyObject *module, PyType_Spec spec, PyType_Slot *const *parts)
{
    PyType_Slot slots[MOST_SLOTS] = {{0}};
    size_t count = 0;
    for (; *parts; parts++)
        for (const PyType_Slot *slot = *parts; slot->slot; slot++)
            slots[count++] = *slot;
    spec.slots = slots;
    PyTypeObject *type = (PyTypeObject *)PyType_FromSpec(&spec);
    return type && PyModule_AddType(module, type) == 0 ? type : NULL;
}

static bool module_fill(PyObject *module)
{
    PyMethodDef *const tables[] = {context_functions,
                                   array_functions,
                                   function_functions,
                                   waiting_functions,
                                   program_functions,
                                   shortcut_functions,
                                   NULL};
    for (PyMethodDef *const *table = tables; *table; table++)
        if (PyModule_AddFunctions(module, *table) < 0)
            return false;
    core.names.f_back = PyUnicode_InternFromString("f_back");
    core.names.f_lasti = PyUnicode_InternFromString("f_lasti");
    core.names.out = PyUnicode_InternFromString("out");
    if (!core.names.f_back || !core.names.f_lasti || !core.names.out)
        return false;
    operators_find();
    core.array_type = type_add(
        module,
        (PyType_Spec){"lazuli.ndarray", sizeof(array), 0, Py_TPFLAGS_DISALLOW_INSTANTIATION, NULL},
        (PyType_Slot *[]){array_slots, indexing_slots, operator_slots, shortcut_slots, NULL});
    if (!core.array_type)
        return false;
    core.function_type = type_add(
        module,
        (PyType_Spec){"lazuli._core.Builtin", sizeof(function), 0, Py_TPFLAGS_BASETYPE, NULL},
        (PyType_Slot *[]){function_slots, NULL});
    return core.function_type && PyModule_AddStringConstant(module, "version", lz_version()) == 0;
}

PyMODINIT_FUNC PyInit__core(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "lazuli._core", .m_size = -1};
    PyObject *module = PyModule_Create(&definition);
    if (module && !module_fill(module))
        Py_CLEAR(module);
    return module;
}
