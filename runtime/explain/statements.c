/* What a kernel computes, as lines in the language. */
#include "jit/ir/expression.h"
#include "runtime/explain/reading.h"
#include "runtime/profile/spelling.h"

#include <string.h>

enum {
    MOST_STATEMENTS = 12,
    STATEMENT_LIMIT = 240, /* characters */
    MOST_SITES = 8
};

/* ---- Names ---- */

const char *name_ensure(reading *r, uint32_t position)
{
    spot *own = root_at(r, position);
    node *n = node_at(r, r->spots[position].root);
    const char *stem = value_at(r, position)->kind == IR_ARRAY ? "input" : "t";
    if (!own->named)
        own->named = label_add(r->x, n, explainer_name(r->x, stem, strlen(stem), true));
    return own->named ? own->named->name : "";
}

void spots_fill(reading *r)
{
    uint32_t count = (uint32_t)r->made->function->instructions.count;
    for (uint32_t i = 0; i < count; i++) {
        r->spots[i] = (spot){.root = i, .named = label_find(r->x, node_at(r, i))};
        for (int k = 0; k < value_at(r, i)->operand_count; k++)
            r->spots[value_at(r, i)->operands[k]->position].consumers++;
    }
    for (uint32_t i = count; i-- > 0;) {
        if (value_at(r, i)->kind != IR_RESHAPE)
            continue;
        const ir_instruction *inner = value_at(r, i)->operands[0];
        spot *below = &r->spots[inner->position];
        if (below->consumers == 1 && !below->named && !inner->is_result && inner->operand_count > 0)
            below->root = r->spots[i].root;
    }
}

/* Writing a value out at each use would double the text at every level. */
static bool deserves_name(const reading *r, uint32_t position)
{
    const ir_instruction *in = value_at(r, position);
    return in->kind != IR_LAUNCH && in->operand_count > 0 && root_at(r, position)->consumers > 1;
}

static const char *name_for_expression(void *state, const ir_instruction *in)
{
    reading *r = state;
    uint32_t position = in->position;
    const spot *own = root_at(r, position);
    if (r->spots[position].root == r->subject)
        return NULL;
    if (own->named)
        return own->named->name;
    if (in->kind != IR_SCALAR)
        return NULL;
    r->number = scalar_spell(in->dtype, &r->t->arguments.items[in->source].value);
    return r->number.text;
}

/* ---- Statements ---- */

static bool statement_begin(reading *r, text *out, const char *name)
{
    if (r->statement_count++ >= MOST_STATEMENTS)
        return false;
    text_print(out, "%s = ", name);
    return true;
}

static void value_write(reading *r, text *out, uint32_t root)
{
    r->subject = root;
    expression_write(out, value_at(r, root), name_for_expression, r, STATEMENT_LIMIT);
}

/* The components of one reduction, such as a variance's, share their partial results. */
static bool values_share_parts(const ir_instruction *a, const ir_instruction *b)
{
    return a == b || (a->kind == IR_REDUCE && b->kind == IR_REDUCE && a->op == b->op &&
                      a->axes == b->axes && a->operand_count == b->operand_count &&
                      memcmp(a->operands, b->operands, a->operand_count * sizeof(void *)) == 0);
}

/* The first of the accesses that is to partial results of the value, or NULL. */
static const step_access *parts_among(const reading *r, const step_access *accesses, size_t count,
                                      uint32_t position)
{
    for (size_t i = 0; i < count; i++)
        if (access_is_partial(r, &accesses[i]) &&
            values_share_parts(value_at(r, accesses[i].position), value_at(r, position)))
            return &accesses[i];
    return NULL;
}

static const char *parts_read(const reading *r, const step_summary *summary, uint32_t position)
{
    const step_access *found = parts_among(r, summary->reads.items, summary->reads.count, position);
    return found ? r->arrays[found->slot]->name : NULL;
}

/* `parts` names the partial results that the value is finished from, or is NULL. */
static void statement_write(reading *r, text *out, uint32_t position, const char *parts)
{
    spot *own = root_at(r, position);
    if (own->stated == r->step + 1)
        return;
    own->stated = r->step + 1;
    if (!statement_begin(r, out, name_ensure(r, position)))
        return;
    if (parts && value_at(r, position)->kind == IR_REDUCE) {
        text_print(out, "%s, combined\n", parts);
        return;
    }
    value_write(r, out, r->spots[position].root);
    text_print(out, "%s%s\n", parts ? ", going on from " : "", parts ? parts : "");
}

static void parts_write(reading *r, text *out, const step_access *written, const char *earlier)
{
    if (!statement_begin(r, out, r->arrays[written->slot]->name))
        return;
    if (!earlier)
        value_write(r, out, r->spots[written->position].root);
    text_print(out, "%s, %s\n", earlier ? earlier : "", earlier ? "combined" : "in parts");
}

static bool summary_writes(const reading *r, const step_summary *summary, uint32_t position)
{
    for (size_t i = 0; i < summary->writes.count; i++)
        if (root_at(r, summary->writes.items[i].position) == root_at(r, position))
            return true;
    return false;
}

const char *statements_of(reading *r, const step_summary *summary)
{
    text out = {0};
    const step_access *writes = summary->writes.items;
    size_t write_count = summary->writes.count;
    r->statement_count = 0;
    for (size_t i = 0; i < summary->positions.count; i++) {
        uint32_t position = summary->positions.items[i];
        const spot *own = root_at(r, position);
        const char *parts = parts_read(r, summary, position);
        /* A reshape of what the step loads is no work. */
        bool loaded = value_at(r, position)->kind == IR_RESHAPE && own->stated > 0;
        /* What the step is for comes last, so that it is shown even after many other statements. */
        bool deferred =
            r->statement_count >= MOST_STATEMENTS && summary_writes(r, summary, position);
        if ((own->named || parts || deserves_name(r, position)) && !loaded && !deferred &&
            !parts_among(r, writes, write_count, position))
            statement_write(r, &out, position, parts);
    }
    if (r->statement_count > MOST_STATEMENTS)
        text_print(&out, "... and %zu more\n", r->statement_count - MOST_STATEMENTS);
    r->statement_count = 0;
    for (size_t i = 0; i < write_count; i++) {
        const char *parts = parts_read(r, summary, writes[i].position);
        if (parts_among(r, writes, write_count, writes[i].position) == &writes[i])
            parts_write(r, &out, &writes[i], parts);
        else if (!access_is_partial(r, &writes[i]) && !access_is_unused(r, &writes[i]))
            statement_write(r, &out, writes[i].position, parts);
    }
    return explainer_keep(r->x, &out);
}

const char *sites_of(reading *r, const step_summary *summary)
{
    text out = {0};
    const char *seen[MOST_SITES];
    size_t count = 0;
    for (size_t i = 0; r->origins && i < summary->positions.count; i++) {
        const origin *from = origin_at(
            r->origins, capture_node(r->t, value_at(r, summary->positions.items[i]))->origin);
        size_t known = 0;
        while (known < count && strcmp(seen[known], from->site) != 0)
            known++;
        if (known < count || !*from->site)
            continue;
        if (count == MOST_SITES) {
            text_put(&out, "...\n");
            break;
        }
        seen[count++] = from->site;
        text_print(&out, "%s: %s\n", from->site, from->operation);
    }
    return explainer_keep(r->x, &out);
}

void views_write(reading *r)
{
    r->statement_count = 0;
    for (size_t i = 0; i < r->made->results.count; i++) {
        uint32_t position = r->made->results.items[i].position;
        if (root_at(r, position)->stated == 0 && value_at(r, position)->kind == IR_RESHAPE)
            statement_write(r, &r->x->views, position, NULL);
    }
}
