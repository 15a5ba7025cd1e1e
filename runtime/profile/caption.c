/* A kernel's expression. Inputs have the names that a text bound them to, if any did; numbers are
 * written out; and a value that one kernel stores for another is t and a number. */
#include "runtime/profile/profiler.h"

#include "jit/ir/expression.h"
#include "runtime/profile/spelling.h"

#include <inttypes.h>
#include <string.h>

enum {
    CAPTION_LENGTH = 600
};

typedef struct captioner {
    const capture *t;
    const ir_function *f;
    const step_summary *summary;
    const origin_table *origins;
    text name;
} captioner;

static const node *node_at(const captioner *s, uint32_t position)
{
    return capture_node(s->t, ir_at(s->f, position));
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
        if (read->position == position && read->stage && ir_at(s->f, position)->kind == IR_REDUCE)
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
    else if (ir_at(s->f, position)->kind == IR_CARRIED ||
             (read && !position_is_inside(s->summary, position)))
        text_print(&s->name, "t%" PRIu32, position);
}

static const char *name_of(void *state, const ir_instruction *in)
{
    captioner *s = state;
    text_clear(&s->name);
    if (in->kind == IR_SCALAR)
        text_put(&s->name, scalar_spell(in->dtype, &s->t->arguments.items[in->source].value).text);
    else if (in->kind == IR_ARRAY)
        buffer_name(s, in->position);
    else
        stored_name(s, in->position);
    return s->name.length > 0 ? text_string(&s->name) : NULL;
}

/* A result may be a stored value in another shape. */
static bool position_is_result(const ir_function *f, uint32_t position)
{
    for (uint32_t i = position; i < f->instructions.count; i++) {
        const ir_instruction *in = ir_at(f, i);
        if (in->kind == IR_RESHAPE && in->operands[0]->position == position)
            position = i;
        if (i == position && in->is_result)
            return true;
    }
    return false;
}

/* What a round does to one part of a loop's state. */
static void round_caption(text *out, captioner *s, const ir_instruction *carried)
{
    const ir_instruction *next = carried;
    while (next->kind != IR_NEXT || next->operands[0] != carried)
        next = ir_at(s->f, next->position + 1);
    text_print(out, "t%" PRIu32 " = ", carried->position);
    expression_write(out, next->operands[1], name_of, s, CAPTION_LENGTH);
}

static void write_caption(text *out, captioner *s, const step_access *write)
{
    uint32_t position = write->position;
    const ir_instruction *in = ir_at(s->f, position);
    if (in->kind == IR_FINAL || in->kind == IR_CARRIED) {
        round_caption(out, s, in->kind == IR_FINAL ? in->operands[1] : in);
        return;
    }
    if (write->stage || !position_is_result(s->f, position))
        text_print(out, "t%" PRIu32 " = %s", position, write->stage ? "parts of " : "");
    if (position_is_merged(s, position))
        text_put(out, name_of(s, ir_at(s->f, position)));
    else
        expression_write(out, ir_at(s->f, position), name_of, s, CAPTION_LENGTH);
}

/* A sum that is kept on the way to other results is part of their expressions already. */
static bool write_is_incidental(const captioner *s, uint32_t position)
{
    const step_summary *summary = s->summary;
    bool others = false;
    for (size_t i = 0; i < summary->writes.count; i++)
        others |= summary->writes.items[i].position > position;
    return others && s->t->items.items[ir_at(s->f, position)->source].kept &&
           !position_is_result(s->f, position);
}

void caption_write(text *out, const capture *t, const ir_function *f, const step_summary *summary,
                   const origin_table *origins)
{
    captioner s = {t, f, summary, origins, {0}};
    uint32_t latest = PLAN_NONE;
    for (size_t i = summary->writes.count; i-- > 0 && out->length < CAPTION_LENGTH;) {
        const step_access *write = &summary->writes.items[i];
        if (write->position != latest &&
            (write->stage || !write_is_incidental(&s, write->position))) {
            text_put(out, out->length > 0 ? "; " : "");
            write_caption(out, &s, write);
        }
        latest = write->position;
    }
    out->failed |= s.name.failed;
    text_free(&s.name);
}
