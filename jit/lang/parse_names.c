/* Which names are a program's inputs and outputs, and which are local to a function. */
#include "jit/lang/builtin.h"
#include "jit/lang/parser.h"

bool parser_add_input(parser *p, const program_input *input)
{
    symbol *named = &p->program->symbols.items[input->symbol];
    named->outside = named->is_input = true;
    return list_push(&p->program->inputs, *input) || report_memory(&p->report);
}

/* No input can be called, so an unknown function is not one; nor is the `image` of image.blend(),
 * since arrays have no such method. The context may know both. */
static bool name_starts_call(const parser *p, const token *name)
{
    const token *next = name + 1;
    if (parser_is_mark(p, next, '.') && next[1].kind == TOKEN_NAME &&
        builtin_method(parser_spelling(p, next + 1)) &&
        !span_is(parser_spelling(p, name), "linalg"))
        return false;
    while (parser_is_mark(p, next, '.') && next[1].kind == TOKEN_NAME)
        next += 2;
    return parser_is_mark(p, next, '(');
}

/* A name that only a block has assigned may still have an input's value, but needs no input. */
static bool global_read(parser *p, uint32_t number, bool is_operand)
{
    symbol *named = &p->program->symbols.items[number];
    if (named->is_certain || named->is_extent || named->is_input)
        return true;
    named->outside = true;
    bool needed = named->assigned.line == 0 && is_operand &&
                  (named->builtin.kind == VALUE_UNSET || builtin_yields_to_input(&named->builtin));
    return !needed || parser_add_input(p, &(program_input){number, .shape.rank = -1});
}

typedef LIST(uint32_t) number_list;

static bool definitions_take(parser *p, uint32_t name, number_list *waiting)
{
    for (uint32_t *next = &p->program->symbols.items[name].unvisited; *next > 0;
         *next = p->program->functions.items[*next - 1].earlier)
        if (!list_push(waiting, *next - 1))
            return report_memory(&p->report);
    return true;
}

/* A function reads global names when it is called, so they count as read where its name is. */
static bool definitions_visit(parser *p, uint32_t name)
{
    const lz_program *program = p->program;
    number_list waiting = {0};
    bool fine = definitions_take(p, name, &waiting);
    for (size_t k = 0; fine && k < waiting.count; k++) {
        const program_function *function = &program->functions.items[waiting.items[k]];
        for (uint32_t i = function->body; fine && i < function->end; i++) {
            uint32_t read = program->steps.items[i].argument;
            if (program->steps.items[i].kind == STEP_LOAD && !program->symbols.items[read].owner)
                fine = global_read(p, read, program->symbols.items[read].is_operand) &&
                       definitions_take(p, read, &waiting);
        }
    }
    list_free(&waiting);
    return fine;
}

bool parser_load(parser *p, const token *name)
{
    uint32_t number = 0;
    if (!parser_symbol(p, name, &number))
        return false;
    bool is_operand = !name_starts_call(p, name);
    if (p->function)
        p->program->symbols.items[number].is_operand |= is_operand;
    else if (!global_read(p, number, is_operand) || !definitions_visit(p, number))
        return false;
    return parser_emit(p, STEP_LOAD, number, name);
}

bool parser_store(parser *p, step_kind kind, uint32_t number, const token *at)
{
    symbol *named = &p->program->symbols.items[number];
    bool binds = kind == STEP_STORE || kind == STEP_STORE_AUGMENTED;
    bool is_function = list_last(&p->program->steps).kind == STEP_RETURN;
    if (p->function)
        return (!binds || list_push(&p->bound, (bound_name){.symbol = number}) ||
                report_memory(&p->report)) &&
               parser_emit(p, kind, number, at);
    if (named->assigned.line == 0 && !is_function && !list_push(&p->program->outputs, number))
        return report_memory(&p->report);
    named->assigned = at->where;
    named->is_certain = named->is_certain || p->blocks.count == 0;
    p->last_stored = number;
    return parser_emit(p, kind, number, at);
}

static bool locals_add(parser *p, const block *definition)
{
    lz_program *program = p->program;
    for (size_t i = definition->first_name; i < p->bound.count; i++) {
        uint32_t global = p->bound.items[i].symbol;
        if (program->symbols.items[global].shadow)
            continue;
        uint32_t local = program_add_local(program, global, definition->number);
        if (local == NO_SYMBOL)
            return report_memory(&p->report);
        program->symbols.items[global].shadow = local + 1;
        program->symbols.items[local].has_default = p->bound.items[i].has_default;
    }
    return true;
}

bool parser_localize(parser *p, const block *definition)
{
    lz_program *program = p->program;
    program_function *function = &program->functions.items[definition->number];
    function->first_local = (uint32_t)program->symbols.count;
    if (!locals_add(p, definition))
        return false;
    function->local_count = (uint32_t)program->symbols.count - function->first_local;
    for (uint32_t i = function->body; i < function->end; i++) {
        step *each = &program->steps.items[i];
        bool names = each->kind == STEP_LOAD || step_stores(each->kind);
        if (names && program->symbols.items[each->argument].shadow)
            each->argument = program->symbols.items[each->argument].shadow - 1;
    }
    while (p->bound.count > definition->first_name)
        program->symbols.items[p->bound.items[--p->bound.count].symbol].shadow = 0;
    return true;
}

void program_find_loads(lz_program *program)
{
    for (uint32_t i = 0; program->loops.count > 0 && i < program->steps.count; i++) {
        const step *each = &program->steps.items[i];
        if (each->kind != STEP_LOAD && (each->kind != STEP_RECALL || each->argument == NO_SYMBOL))
            continue;
        symbol *named = &program->symbols.items[each->argument];
        named->first_load = named->first_load ? named->first_load : i + 1;
        named->last_load = i + 1;
    }
}
