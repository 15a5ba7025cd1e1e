/* A kernel's expression. Inputs have the names that a text bound them to, if any did; numbers are
 * written out; and a value that one kernel stores for another is t and a number. */
#include "runtime/profile/profiler.h"

#include "jit/record/expression.h"
#include "runtime/spelling.h"

#include <inttypes.h>
#include <string.h>

enum {
    CAPTION_LENGTH = 600
};

typedef struct captioner {
    const tape *t;
    const step_summary *summary;
    const origin_table *origins;
    text name;
} captioner;

static const node *node_at(const captioner *s, uint32_t position)
{
    return s->t->items.items[position].source;
}

/* Two texts may have given one name to different arrays. */
static void buffer_name(captioner *s, uint32_t position)
{
    const char *name = origin_buffer_name(s->origins, node_at(s, position));
    for (size_t i = 0; name && i < s->summary->reads.count; i++) {
        uint32_t other = s->summary->reads.items[i].position;
        const char *other_name = origin_buffer_name(s->origins, node_at(s, other));
        if (other < position && other_name && strcmp(name, other_name) == 0) {
            text_print(&s->name, "%s_%" PRIu32, name, position);
            return;
        }
    }
    text_put(&s->name, name ? name : "");
}

static bool position_is_inside(const step_summary *summary, uint32_t position)
{
    for (size_t i = 0; i < summary->positions.count; i++)
        if (summary->positions.items[i] == position)
            return true;
    return false;
}

/* The last stage of a long reduction reads only partial results. */
static bool position_is_merged(const captioner *s, uint32_t position)
{
    for (size_t i = 0; i < s->summary->reads.count; i++) {
        const step_access *read = &s->summary->reads.items[i];
        if (read->position == position && read->stage && node_at(s, position)->kind == NODE_REDUCE)
            return true;
    }
    return false;
}

static void stored_name(captioner *s, uint32_t position)
{
    bool read = false;
    for (size_t i = 0; i < s->summary->reads.count; i++)
        read |= s->summary->reads.items[i].position == position;
    if (position_is_merged(s, position))
        text_print(&s->name, "merge(t%" PRIu32 ")", position);
    else if (read && !position_is_inside(s->summary, position))
        text_print(&s->name, "t%" PRIu32, position);
}

static const char *name_of(void *state, uint32_t position)
{
    captioner *s = state;
    const node *n = node_at(s, position);
    text_clear(&s->name);
    if (n->kind == NODE_SCALAR)
        text_put(&s->name, scalar_spell(n->dtype, &n->as.value).text);
    else if (n->kind == NODE_BUFFER)
        buffer_name(s, position);
    else
        stored_name(s, position);
    return s->name.length > 0 ? text_string(&s->name) : NULL;
}

/* A result may be a stored value in another shape. */
static bool position_is_result(const tape *t, uint32_t position)
{
    for (size_t i = position; i < t->items.count; i++) {
        const tape_item *item = &t->items.items[i];
        if (item->source->kind == NODE_RESHAPE && item->operands[0] == position)
            position = (uint32_t)i;
        if (i == position && item->requested)
            return true;
    }
    return false;
}

static void write_caption(text *out, captioner *s, const step_access *write)
{
    uint32_t position = write->position;
    if (write->stage || !position_is_result(s->t, position))
        text_print(out, "t%" PRIu32 " = %s", position, write->stage ? "parts of " : "");
    if (position_is_merged(s, position))
        text_put(out, name_of(s, position));
    else
        expression_write(out, s->t, position, name_of, s, CAPTION_LENGTH);
}

/* A sum that is kept on the way to other results is part of their expressions already. */
static bool write_is_incidental(const tape *t, const step_summary *summary, uint32_t position)
{
    bool others = false;
    for (size_t i = 0; i < summary->writes.count; i++)
        others |= summary->writes.items[i].position > position;
    return others && t->items.items[position].kept && !position_is_result(t, position);
}

void caption_write(text *out, const tape *t, const step_summary *summary,
                   const origin_table *origins)
{
    captioner s = {t, summary, origins, {0}};
    uint32_t latest = PLAN_NONE;
    for (size_t i = summary->writes.count; i-- > 0 && out->length < CAPTION_LENGTH;) {
        const step_access *write = &summary->writes.items[i];
        if (write->position != latest &&
            (write->stage || !write_is_incidental(t, summary, write->position))) {
            text_put(out, out->length > 0 ? "; " : "");
            write_caption(out, &s, write);
        }
        latest = write->position;
    }
    out->failed |= s.name.failed;
    text_free(&s.name);
}
