#include "runtime/warm/template.h"

#include "jit/base/error.h"
#include "jit/base/numbers.h"
#include "jit/lang/recording.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

/* It has no holes, and so no zero bytes. */
static const char *ending_of(const text *marked)
{
    const char *start = marked->bytes + marked->length - 1;
    while (start[-1] != '\n')
        start--;
    return start;
}

/* Inputs are declared first, on lines that start with their names: x0, x1 and so on. */
static bool body_read(graph_template *made, const char *next, const char *end)
{
    template_hole found = {.line = 2, .is_declared = *next == 'x'};
    while (next < end) {
        size_t length = strcspn(next, "\n");
        text_append(&made->body, next, length);
        next += length;
        if (*next++ == '\n') {
            text_put(&made->body, "\n");
            found.line++;
            found.is_declared &= *next == 'x';
            continue;
        }
        memcpy(&found.mark, next, sizeof found.mark);
        next += sizeof found.mark;
        found.offset = made->body.length;
        made->family = hash_step(made->family, found.offset);
        if (!list_push(&made->holes, found))
            return false;
    }
    return !made->body.failed;
}

static bool ending_add(graph_template *made, holding held, const char *ending)
{
    for (holding earlier = 0; earlier < held; earlier++)
        if (strcmp(text_string(&made->endings[earlier]), ending) == 0)
            return true;
    text_put(&made->endings[held], ending);
    return !made->endings[held].failed;
}

bool template_create(graph_template *made, const ir_function *f, lz_math math)
{
    *made = (graph_template){0};
    text_print(&made->body, "lz.graph(id=\"\", math=\"%s\")\n", math_names[math]);
    text marked = {0};
    bool room = true;
    for (holding held = 0; held < HOLDING_COUNT && room; held++) {
        text_clear(&marked);
        ir_print_template(&marked, f, held);
        room = !marked.failed && ending_add(made, held, ending_of(&marked));
    }
    room = room && body_read(made, marked.bytes, ending_of(&marked));
    made->family = XXH3_64bits_withSeed(made->body.bytes, made->body.length, made->family);
    text_free(&marked);
    return room;
}

static void body_write(text *out, const graph_template *t, const int64_t *sizes, uint32_t last_line)
{
    size_t done = 0, end = last_line == UINT32_MAX ? t->body.length : 0;
    for (uint32_t line = 0; line < last_line && end < t->body.length; line++)
        end += strcspn(t->body.bytes + end, "\n") + 1;
    for (size_t i = 0; i < t->holes.count && t->holes.items[i].offset < end; i++) {
        text_append(out, t->body.bytes + done, t->holes.items[i].offset - done);
        text_print(out, "%" PRId64, sizes[i]);
        done = t->holes.items[i].offset;
    }
    text_append(out, t->body.bytes + done, end - done);
}

static lz_program *text_parse(text *written)
{
    lz_program *parsed = NULL;
    if (written->failed)
        error_report(error_out_of_memory());
    else
        parsed = lz_parse_source_at(NULL, NULL, written->bytes, written->length, NULL);
    text_free(written);
    return parsed;
}

lz_program *template_parse(const graph_template *t, const int64_t *sizes, holding held)
{
    text written = {0};
    body_write(&written, t, sizes, UINT32_MAX);
    text_put(&written, text_string(&t->endings[held]));
    return text_parse(&written);
}

lz_program *template_parse_start(const graph_template *t, const int64_t *sizes, uint32_t last_line)
{
    text written = {0};
    body_write(&written, t, sizes, last_line);
    return text_parse(&written);
}

void template_free(graph_template *t)
{
    text_free(&t->body);
    for (holding held = 0; held < HOLDING_COUNT; held++)
        text_free(&t->endings[held]);
    list_free(&t->holes);
}
