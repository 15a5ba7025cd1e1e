#include "jit/lang/machine.h"

#include "jit/lang/builtin.h"

#include <string.h>

enum {
    BLOCK_BYTES = 16384
};

void *machine_allocate(machine *m, size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        report_memory(&m->report);
    if (!machine_is_fine(m))
        return NULL;
    bytes += -bytes % _Alignof(max_align_t);
    if (bytes > m->spare_bytes) {
        size_t room = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
        void *block = malloc(room);
        if (!block || !list_push(&m->blocks, block)) {
            free(block);
            report_memory(&m->report);
            return NULL;
        }
        m->spare = block;
        m->spare_bytes = room;
    }
    m->spare += bytes;
    m->spare_bytes -= bytes;
    return m->spare - bytes;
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
    m->spare = (char *)m->nearby;
    m->spare_bytes = sizeof m->nearby;
    m->variables = machine_allocate(m, program->symbols.count, sizeof(value));
    for (size_t i = 0; m->variables && i < program->symbols.count; i++)
        m->variables[i].kind = VALUE_UNSET;
    return machine_make_site(m);
}

void machine_finish(machine *m)
{
    for (size_t i = 0; i < m->blocks.count; i++)
        free(m->blocks.items[i]);
    list_free(&m->blocks);
}

value machine_sequence(machine *m, value_kind kind, size_t count, const value *items)
{
    value *copy = machine_allocate(m, count, sizeof *copy);
    if (!copy)
        return NO_VALUE;
    memcpy(copy, items, count * sizeof *copy);
    return (value){kind, .items = copy, .count = count};
}

lz_site machine_site(machine *m)
{
    if (m->where.line == 0)
        return m->report.site;
    place_spell(&m->program->source, m->where, m->site_place);
    return m->site;
}

value machine_fail(machine *m, lz_status status, const char *format, ...)
{
    text message = {0};
    if (m->function)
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
    return machine_check(m, lz_status_of(array)) ? value_of_operand(lz_operand_array(array))
                                                 : NO_VALUE;
}

value machine_new_array(machine *m, lz_array array)
{
    value made = machine_array(m, array);
    made.is_new = true;
    return made;
}
