/* The index of the prelude, made once from its text. It is in static memory, so that looking a name
 * up cannot fail. */
#include "jit/lang/prelude.h"

#include <assert.h>
#include <pthread.h>
#include <string.h>

enum {
    MAX_ROWS = 768,
    SIGNATURE_BYTES = 48 << 10
};

extern const char prelude_text[];

static prelude_row rows[MAX_ROWS];
static const builtin *sorted[MAX_ROWS];
static size_t row_count;
static char signatures[SIGNATURE_BYTES], *spare = signatures;

/* Adds a row whose signature is the owner's name and then the heading, put on one line. */
static prelude_row *row_add(span owner, span heading, span body, builtin_use use)
{
    assert(row_count < MAX_ROWS &&
           spare + owner.length + heading.length < signatures + SIGNATURE_BYTES);
    prelude_row *added = &rows[row_count];
    added->row = (builtin){spare, prelude_call, .use = use};
    added->body = body;
    sorted[row_count++] = &added->row;
    spare = (char *)memcpy(spare, owner.bytes, owner.length) + owner.length;
    for (const char *at = heading.bytes; at < heading.bytes + heading.length; at++) {
        *spare++ = (char)(*at == '\n' ? ' ' : *at);
        at += *at == '\n' ? strspn(at + 1, " ") : 0;
    }
    *spare++ = '\0';
    return added;
}

/* Whether the line that ends at `end` is that. */
static bool follows(const char *end, const char *decorator)
{
    return strncmp(end - strlen(decorator), decorator, strlen(decorator)) == 0;
}

static builtin_use use_before(const char *end)
{
    return follows(end, "@method")      ? USE_METHOD
           : follows(end, "@property")  ? USE_PROPERTY
           : follows(end, "@update")    ? USE_UPDATE
           : follows(end, "@subscript") ? USE_SUBSCRIPT
                                        : USE_FUNCTION;
}

/* The indented lines from here on. */
static span body_at(const char *start)
{
    const char *end = start;
    while (*end == ' ' || *end == '\n')
        end = strchr(end, '\n') + 1;
    return (span){start, (size_t)(end - start)};
}

/* Operations of one operand have only `at`. */
static void methods_add(span heading, span body, builtin_use use, size_t count, const value *ufuncs)
{
    for (size_t i = 0; i < count; i++) {
        const op_row *op = ufuncs[i].kind == VALUE_OPERATION ? &op_table[ufuncs[i].op] : NULL;
        span name = op ? span_of(op->name) : builtin_name(ufuncs[i].function);
        if (!op || op->arity == 2 || use == USE_UPDATE)
            row_add(name, heading, body, use)->ufunc = ufuncs[i];
    }
}

static int signatures_compare(const void *a, const void *b)
{
    return strcmp((*(const builtin *const *)a)->signature, (*(const builtin *const *)b)->signature);
}

/* The methods of ufuncs come last in the text, when all of those are known. */
static void index_make(void)
{
    static const char opening[] = "\ndef ", generic[] = "ufunc.";
    value ufuncs[OP_COUNT + 16];
    size_t count = 0;
    for (op_id op = 0; op < OP_COUNT; op++)
        if (!op_table[op].internal && op_table[op].arity < 3 && op != OP_COMPLEX)
            ufuncs[count++] = (value){VALUE_OPERATION, .op = op};
    for (const char *at = prelude_text; (at = strstr(at, opening)); at++) {
        const char *start = at + strlen(opening), *end = strstr(start, ":\n");
        span heading = {start, (size_t)(end - start)}, body = body_at(end + 2);
        if (strncmp(start, generic, strlen(generic)) == 0) {
            const char *dot = strchr(start, '.');
            methods_add((span){dot, (size_t)(end - dot)}, body, use_before(at), count, ufuncs);
            continue;
        }
        const prelude_row *added = row_add(span_of(""), heading, body, use_before(at));
        if (follows(at, "@ufunc") && count < COUNT_OF(ufuncs))
            ufuncs[count++] = (value){VALUE_FUNCTION, .function = &added->row};
    }
    qsort((void *)sorted, row_count, sizeof(const builtin *), signatures_compare);
}

size_t prelude_count(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_make);
    return row_count;
}

const builtin *prelude_at(size_t position)
{
    return sorted[position];
}

const builtin *prelude_find(const char *prefix, span name)
{
    size_t skipped = strlen(prefix);
    for (size_t low = 0, high = prelude_count(); low < high;) {
        size_t middle = (low + high) / 2;
        const char *own = sorted[middle]->signature;
        int order = strncmp(own, prefix, skipped);
        order = order ? order : strncmp(own + skipped, name.bytes, name.length);
        order = order ? order : own[skipped + name.length] - '(';
        if (order == 0)
            return sorted[middle];
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}
