/* A whole source. Its code initialises what is declared outside functions, jumps over those, and
 * calls the kernel with the arguments of the launch. */
#include "interpreter/translator.h"
#include "jit/base/numbers.h"

extern const char cl_predefined[];

static c_function *source_declare(translator *t, const char *source, const char *name)
{
    while (t->words.count < HEADER_WORDS)
        append(t, &t->words, 0);
    types_declare(t);
    operators_declare(t);
    t->next = sources_preprocess(t, 2, (const char *[]){cl_predefined, source});
    while ((*t->next)->kind != C_END)
        if (!next_accept(t, ";"))
            declaration_translate(t);
    const meaning *kernel = symbol_of(t, name)->meaning;
    if (!kernel || kernel->kind != MEANS_FUNCTION)
        refuse(t, "a source without the kernel '%s'", name);
    return kernel->function;
}

static const bytecode_argument *kernel_call(translator *t, const c_function *kernel)
{
    size_t count = kernel->arguments.count;
    bytecode_argument *places = translator_allocate(t, count, sizeof *places);
    c_value *arguments = translator_allocate(t, count, sizeof *arguments);
    uint32_t buffers = 0;
    for (size_t i = 0; i < count; i++) {
        const c_type *type = kernel->arguments.items[i].type;
        if (type->kind == TYPE_POINTER) {
            arguments[i] =
                memory_place(type, REGISTER_LOCAL, buffers++ * (uint32_t)sizeof(vm_word));
            continue;
        }
        places[i] = (bytecode_argument){(uint32_t)(t->words.count * sizeof(vm_word)), type->bytes};
        arguments[i] = memory_place(type, REGISTER_MESSAGE, places[i].offset);
        for (int64_t words = divide_up(type->bytes, sizeof(vm_word)); words > 0; words--)
            append(t, &t->words, 0);
    }
    if (buffers > MACHINE_BUFFERS)
        refuse(t, "a kernel with more than %d buffers", MACHINE_BUFFERS);
    t->registers = t->most_registers;
    function_call(t, kernel, count, arguments);
    operation_emit(t, (operation){.code = DO_END});
    return places;
}

static bytecode *bytecode_assemble(translator *t, size_t count, const bytecode_argument *arguments)
{
    vm_word *header = t->words.items;
    header[WORD_CODE] = t->words.count;
    header[WORD_REGISTERS] = t->most_registers;
    header[WORD_PRIVATE_BYTES] = t->most_private_bytes;
    header[WORD_LOCAL_BYTES] = t->local_bytes;
    size_t code_bytes = t->operations.count * sizeof(operation);
    size_t word_count = t->words.count + code_bytes / sizeof(vm_word);
    bytecode *made =
        malloc(sizeof *made + word_count * sizeof(vm_word) + count * sizeof *arguments);
    if (!made) {
        t->failure = error_out_of_memory();
        return NULL;
    }
    *made = (bytecode){.is_exact = t->is_exact,
                       .polls = t->polls,
                       .operation_count = t->operations.count,
                       .argument_count = count,
                       .word_count = word_count};
    memcpy(made->words, header, t->words.count * sizeof(vm_word));
    memcpy(made->words + t->words.count, t->operations.items, code_bytes);
    made->arguments = memcpy(made->words + word_count, arguments, count * sizeof *arguments);
    return made;
}

static bytecode *source_translate(translator *t, const char *source, const char *name)
{
    if (setjmp(t->escape))
        return NULL;
    c_function *kernel = source_declare(t, source, name);
    jump_list to_start = {0};
    jump_add(t, &to_start, DO_JUMP, (c_value){0});
    t->registers = (uint32_t)greatest(t->registers, t->most_registers);
    t->private_bytes = t->most_private_bytes;
    function_translate(t, kernel);
    jumps_land(t, &to_start);
    return bytecode_assemble(t, kernel->arguments.count, kernel_call(t, kernel));
}

bytecode *bytecode_translate(const char *source, const char *name, const device_limits *limits,
                             error **failure)
{
    translator *t = calloc(1, sizeof *t);
    if (!t) {
        *failure = error_out_of_memory();
        return NULL;
    }
    t->limits = limits;
    t->registers = FIXED_REGISTERS;
    t->local_bytes = MACHINE_BUFFERS * sizeof(vm_word);
    t->is_exact = true;
    bytecode *made = source_translate(t, source, name);
    *failure = t->failure;
    arena_free(&t->memory);
    free(t);
    return made;
}
