#include "jit/lang/journal.h"

static void entry_add(machine *m, journal_entry entry)
{
    journal *innermost = m->control->journal;
    if (!innermost || entry.marks.written == innermost->serial)
        return;
    if (list_push(&innermost->entries, entry))
        m->control->marks[entry.variable].written = innermost->serial;
    else
        report_memory(&m->report);
}

void machine_store(machine *m, uint32_t variable, value stored)
{
    if (m->control)
        entry_add(m,
                  (journal_entry){variable, m->variables[variable], m->control->marks[variable]});
    m->variables[variable] = stored;
}

void journal_begin(machine *m, journal *self)
{
    self->outer = m->control->journal;
    self->serial = ++m->control->journals;
    self->entries.count = 0;
    m->control->journal = self;
}

static void journal_end(machine *m, const journal *self)
{
    m->control->journal = self->outer;
    for (size_t i = 0; i < self->entries.count; i++) {
        const journal_entry *entry = &self->entries.items[i];
        m->control->marks[entry->variable].written = entry->marks.written;
    }
}

void journal_commit(machine *m, journal *self)
{
    journal_end(m, self);
    for (size_t i = 0; i < self->entries.count; i++)
        entry_add(m, self->entries.items[i]);
}

void journal_undo(machine *m, journal *self)
{
    journal_end(m, self);
    for (size_t i = 0; i < self->entries.count; i++)
        m->variables[self->entries.items[i].variable] = self->entries.items[i].before;
}
