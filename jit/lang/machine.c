#include "jit/lang/machine.h"

#include "jit/graph/origins.h"
#include "jit/lang/builtin.h"

#include <string.h>

void *machine_allocate(machine *m, size_t count, size_t size)
{
    void *memory = machine_is_fine(m) ? arena_allocate(&m->memory, count, size) : NULL;
    if (!memory)
        report_memory(&m->report);
    return memory;
}

const char *machine_string(machine *m, span characters)
{
    char *copy = machine_allocate(m, characters.length + 1, 1);
    if (!copy)
        return "";
    copy[characters.length] = '\0';
    return memcpy(copy, characters.bytes, characters.length);
}

void machine_recover(machine *m)
{
    error_release(m->report.failure);
    m->report.failure = NULL;
    m->report.where = (place){0};
}

static bool machine_make_site(machine *m)
{
    const char *caller = m->report.site;
    const char *file = m->program->source.name;
    size_t room = (caller ? strlen(caller) + 2 : 0) + (file ? strlen(file) + 1 : 0);
    m->site = m->site_place = machine_allocate(m, room + PLACE_MAX_SPELLING, 1);
    if (m->site && caller)
        m->site_place = stpcpy(stpcpy(m->site_place, caller), ": ");
    if (m->site && file)
        m->site_place = stpcpy(stpcpy(m->site_place, file), ":");
    return m->site != NULL;
}

bool machine_start(machine *m, lz_site site, lz_context *context, const lz_program *program)
{
    memset(m, 0, offsetof(machine, nearby));
    m->report = (reporter){.source = &program->source, .site = site};
    m->program = program;
    m->context = context;
    m->memory = (arena){.spare = (char *)m->nearby, .spare_bytes = sizeof m->nearby};
    m->variables = machine_allocate(m, program->symbols.count + 1, sizeof(value));
    for (size_t i = 0; m->variables && i <= program->symbols.count; i++)
        m->variables[i] = NO_VALUE;
    return machine_make_site(m);
}

void machine_drop_rows(machine *m)
{
    for (size_t i = 0; i < m->rows.count; i++)
        free(m->rows.items[i]);
    list_free(&m->rows);
}

void machine_finish(machine *m)
{
    origin_point_into(NULL, NULL, 0);
    machine_drop_rows(m);
    arena_free(&m->memory);
}

value machine_sequence(machine *m, value_kind kind, size_t count, const value *items)
{
    value *copy = machine_allocate(m, count, sizeof *copy);
    if (!copy)
        return NO_VALUE;
    memcpy(copy, items, count * sizeof *copy);
    return (value){kind, .object = kind == VALUE_LIST ? ++m->objects : 0, .items = copy,
                   .count = count};
}

lz_site machine_site(machine *m)
{
    if (m->where.line == 0)
        return m->report.site;
    place_spell(&m->program->source, m->where, m->site_place);
    if (m->is_quoted)
        origin_point_into(m->site, m->program->source.bytes, m->where.offset);
    return m->site;
}

value machine_fail(machine *m, lz_status status, const char *format, ...)
{
    text message = {0};
    if (m->function && !m->program->is_prelude && m->function->signature[0] != '_')
        text_print(&message, "%.*s: ", SPAN_PARTS(builtin_name(m->function)));
    va_list arguments;
    va_start(arguments, format);
    text_print_list(&message, format, arguments);
    va_end(arguments);
    if (message.failed)
        report_memory(&m->report);
    else
        report_at(&m->report, status, m->where, "%s", text_string(&message));
    text_free(&message);
    return NO_VALUE;
}

bool machine_check(machine *m, lz_status status)
{
    if (status != LZ_OK)
        report_headed(&m->report, status, m->where, lz_last_error());
    return machine_is_fine(m);
}

value machine_array(machine *m, lz_array array)
{
    if (!machine_check(m, lz_status_of(array)))
        return NO_VALUE;
    return (value){VALUE_ARRAY, .object = ++m->objects, .operand = lz_operand_array(array)};
}

lz_shape machine_shape(machine *m, lz_array array)
{
    lz_shape shape = lz_extents(array);
    if (shape.rank < 0)
        machine_check(m, lz_last_status());
    return shape;
}

value machine_new_array(machine *m, lz_array array)
{
    value made = machine_array(m, array);
    made.is_new = true;
    return made;
}
