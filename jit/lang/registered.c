#include "jit/lang/registered.h"

#include "jit/user/names.h"

#include <string.h>

/* ---- Registering ---- */

/* These step over one thing, and say whether it was there. */
static bool skip_word(const char **at)
{
    size_t length = 0;
    for (char byte = **at; ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || byte == '_' ||
                           (length > 0 && byte >= '0' && byte <= '9');)
        byte = (*at)[++length];
    *at += length;
    return length > 0;
}

static bool skip_text(const char **at, const char *wanted)
{
    bool found = strncmp(*at, wanted, strlen(wanted)) == 0;
    *at += found ? strlen(wanted) : 0;
    return found;
}

static bool skip_default(const char **at)
{
    if (skip_text(at, "'")) {
        *at += strcspn(*at, "',)");
        return skip_text(at, "'");
    }
    if (skip_text(at, "None") || skip_text(at, "True") || skip_text(at, "False"))
        return true;
    lz_operand number;
    bool found = builtin_default_number(*at, &number);
    *at += strcspn(*at, ",)");
    return found;
}

/* Where the signature stops making sense, or NULL if it is sound. */
static const char *signature_fault(const char *at)
{
    do {
        if (!skip_word(&at))
            return at;
    } while (skip_text(&at, "."));
    if (!skip_text(&at, "("))
        return at;
    bool starred = false;
    for (int count = 0; !skip_text(&at, ")"); count++) {
        if (count > 0 && !skip_text(&at, ", "))
            return at;
        starred = starred || skip_text(&at, "*, ") || skip_text(&at, "*");
        if (count == LZ_MAX_PARAMETERS || !skip_word(&at) ||
            (skip_text(&at, "|") && !skip_word(&at)) || (skip_text(&at, "=") && !skip_default(&at)))
            return at;
    }
    for (const char *mark = " -> "; skip_text(&at, mark); mark = ", ")
        if (!skip_word(&at))
            return at;
    return *at ? at : NULL;
}

lz_status lz_register_function_at(lz_site site, lz_context *context, const char *signature,
                                  lz_function *function, void *data)
{
    call c;
    call_begin(&c, site, "register_function", context);
    const char *fault = signature ? signature_fault(signature) : NULL;
    if (!signature || !function)
        call_fail(&c, LZ_ERROR_ARGUMENT, "the signature or the function is NULL");
    else if (fault)
        call_fail(&c, LZ_ERROR_ARGUMENT,
                  "the signature \"%s\" goes wrong at character %td; write it as in "
                  "\"name(x, axis=-1, *, mode='edge')\", with at most %d parameters",
                  signature, fault - signature + 1, LZ_MAX_PARAMETERS);
    else if (!c.failure)
        names_add(&c, signature, function, data, NULL);
    return call_finish_status(&c);
}

/* ---- Looking up ---- */

/* A loop looks a name up in every round, so a run copies each row once. */
static const registered_row *row_copy(machine *m, const registered_name *known)
{
    for (size_t i = 0; i < m->rows.count; i++) {
        const registered_row *old = m->rows.items[i];
        if (old->function == known->function && old->data == known->data &&
            strcmp(old->row.signature, known->signature) == 0)
            return old;
    }
    size_t size = strlen(known->signature) + 1;
    registered_row *copy = malloc(sizeof *copy + size);
    if (!copy || !list_push(&m->rows, copy)) {
        free(copy);
        report_memory(&m->report);
        return NULL;
    }
    const char *signature = memcpy(copy + 1, known->signature, size);
    *copy = (registered_row){
        {.signature = signature, .call = invocation_run}, known->function, known->data};
    return copy;
}

static value registered_copy(machine *m, const registered_name *known)
{
    const registered_row *copy = row_copy(m, known);
    if (!copy)
        return NO_VALUE;
    return known->function ? (value){VALUE_FUNCTION, .function = &copy->row}
                           : (value){VALUE_MODULE, .string = span_of(copy->row.signature)};
}

value machine_resolve(machine *m, span name, value built_in)
{
    graph *g = graph_lock(token_of(m->context));
    const registered_name *known = names_find(g, name.bytes, name.length);
    bool may_hide = !m->program->is_recorded && !m->program->is_prelude;
    bool wins = known && ((known->function && may_hide) || built_in.kind == VALUE_UNSET);
    value meaning = wins ? registered_copy(m, known) : built_in;
    if (g)
        graph_unlock(g);
    return meaning;
}

void machine_each_name(const machine *m, name_visitor *visit, void *state)
{
    graph *g = graph_lock(token_of(m->context));
    for (const table_link *known = g && g->routines ? g->routines->names.newest : NULL; known;
         known = known->older)
        visit(state, (span){known->key, known->key_size});
    if (g)
        graph_unlock(g);
    builtin_each_name(visit, state);
}

value machine_matmul(machine *m, const value *a, const value *b)
{
    span name = span_of("matmul");
    value function = machine_resolve(m, name, builtin_named(name));
    return machine_call(m, &function, 2, (const value[]){*a, *b}, false);
}
