#include "jit/lang/program.h"

#include "jit/lang/builtin.h"

#include <string.h>
#include <xxhash.h>

/* The slot that has the name, or the empty one where it belongs. */
static uint32_t *program_slot(const lz_program *program, span name)
{
    for (size_t at = (size_t)XXH3_64bits(name.bytes, name.length);; at++) {
        uint32_t *slot = &program->slots[at & (program->slot_count - 1)];
        if (*slot == 0 || span_is(name, program->symbols.items[*slot - 1].name))
            return slot;
    }
}

uint32_t program_find(const lz_program *program, span name)
{
    return program->slots ? *program_slot(program, name) - 1 : NO_SYMBOL;
}

static bool program_grow_slots(lz_program *program)
{
    size_t count = program->slots ? program->slot_count * 2 : 32;
    while (count <= program->symbols.count * 2)
        count *= 2;
    uint32_t *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    free(program->slots);
    program->slots = slots;
    program->slot_count = count;
    for (uint32_t i = 0; i < program->symbols.count; i++)
        if (program->symbols.items[i].owner == 0)
            *program_slot(program, span_of(program->symbols.items[i].name)) = i + 1;
    return true;
}

uint32_t program_intern(lz_program *program, span name)
{
    if (program->symbols.count * 2 >= program->slot_count && !program_grow_slots(program))
        return NO_SYMBOL;
    uint32_t *slot = program_slot(program, name);
    if (*slot == 0) {
        symbol added = {.name = strndup(name.bytes, name.length), .builtin = builtin_named(name)};
        if (added.name && list_push(&program->symbols, added))
            *slot = (uint32_t)program->symbols.count;
        else
            free(added.name);
    }
    return *slot - 1;
}

uint32_t program_add_local(lz_program *program, uint32_t global, uint32_t function)
{
    symbol added = {.name = program->symbols.items[global].name, .owner = function + 1};
    return list_push(&program->symbols, added) ? (uint32_t)program->symbols.count - 1 : NO_SYMBOL;
}

bool step_stores(step_kind kind)
{
    return kind == STEP_STORE || kind == STEP_STORE_ITEM || kind == STEP_STORE_AUGMENTED ||
           kind == STEP_STORE_UPDATED || kind == STEP_APPEND;
}

static void program_destroy(lz_program *program)
{
    for (size_t i = 0; i < program->symbols.count; i++)
        if (program->symbols.items[i].owner == 0)
            free(program->symbols.items[i].name);
    if (!program->borrows_source)
        source_free(&program->source);
    list_free(&program->graphs);
    list_free(&program->steps);
    list_free(&program->constants);
    list_free(&program->symbols);
    list_free(&program->inputs);
    list_free(&program->loops);
    list_free(&program->functions);
    list_free(&program->outputs);
    free(program->slots);
    free(program);
}

void lz_program_free(lz_program *program)
{
    if (!program)
        return;
    for (size_t i = 0; i < program->graphs.count; i++)
        program_destroy(program->graphs.items[i]);
    program_destroy(program);
}

size_t lz_program_input_count(const lz_program *program)
{
    return program ? program->inputs.count : 0;
}

static const program_input *program_input_at(const lz_program *program, size_t input)
{
    static const program_input absent = {.symbol = NO_SYMBOL, .shape.rank = -1};
    return input < lz_program_input_count(program) ? &program->inputs.items[input] : &absent;
}

static const char *program_name(const lz_program *program, uint32_t number)
{
    return program && number != NO_SYMBOL ? program->symbols.items[number].name : NULL;
}

const char *lz_program_input_name(const lz_program *program, size_t input)
{
    return program_name(program, program_input_at(program, input)->symbol);
}

lz_dtype lz_program_input_dtype(const lz_program *program, size_t input)
{
    return program_input_at(program, input)->dtype;
}

lz_shape lz_program_input_shape(const lz_program *program, size_t input)
{
    return program_input_at(program, input)->shape;
}

const char *lz_program_input_extent_name(const lz_program *program, size_t input, int axis)
{
    const program_input *found = program_input_at(program, input);
    bool exists = axis >= 0 && axis < found->shape.rank;
    return program_name(program, exists ? found->extent_symbols[axis] : NO_SYMBOL);
}

bool lz_program_input_is_number(const lz_program *program, size_t input)
{
    const program_input *found = program_input_at(program, input);
    return found->scalar || (found->plain && found->shape.rank < 0);
}

bool lz_program_reads(const lz_program *program, const char *name)
{
    uint32_t number = program && name ? program_find(program, span_of(name)) : NO_SYMBOL;
    return number != NO_SYMBOL && program->symbols.items[number].outside;
}

size_t lz_program_output_count(const lz_program *program)
{
    return program ? program->outputs.count : 0;
}

const char *lz_program_output_name(const lz_program *program, size_t output)
{
    bool exists = output < lz_program_output_count(program);
    return program_name(program, exists ? program->outputs.items[output] : NO_SYMBOL);
}

bool lz_program_evaluates(const lz_program *program)
{
    uint32_t number = program ? program_find(program, span_of("evaluate")) : NO_SYMBOL;
    const symbol *named = number == NO_SYMBOL ? NULL : &program->symbols.items[number];
    return named && named->outside && !named->is_input;
}

size_t lz_program_graph_count(const lz_program *program)
{
    return !program ? 0 : program->is_collection ? program->graphs.count : 1;
}

const lz_program *lz_program_graph(const lz_program *program, size_t index)
{
    if (index >= lz_program_graph_count(program))
        return NULL;
    return program->is_collection ? program->graphs.items[index] : program;
}

size_t lz_program_line(const lz_program *program)
{
    return program ? program->line : 0;
}

lz_math lz_program_math(const lz_program *program, lz_math otherwise)
{
    return program && program->states_math ? program->math : otherwise;
}
