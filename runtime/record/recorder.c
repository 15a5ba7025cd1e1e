/* A graph that has been seen costs a hash of its tape's key. A new one is written out, and named by
 * a hash of that text, which is the same in every process and on every device. */
#include "runtime/record/recorder.h"

#include "jit/lang/recording.h"
#include "jit/record/writer.h"
#include "runtime/context.h"
#include "runtime/record/recording_file.h"

#include <inttypes.h>
#include <xxhash.h>

enum {
    REMEMBERED_TAPES = 1 << 16 /* forgetting them costs only time */
};

struct recorder {
    recording_file file;
    tape tape;
    hash_set tapes;
};

error *recorder_open(const char *path, recorder **opened)
{
    *opened = calloc(1, sizeof **opened);
    if (!*opened)
        return error_out_of_memory();
    return error_of_opening(recording_open(&(*opened)->file, path));
}

static void heading_write(text *out, const call *c, uint64_t id)
{
    text_print(out, "\n" GRAPH_OPENING "%016" PRIx64 "\", math=\"%s\")  # ", id,
               math_names[call_math(c)]);
    for (const char *at = c->site; at && *at; at++)
        text_append(out, (unsigned char)*at < ' ' ? "?" : at, 1);
    text_print(out, "%s%s\n", c->site ? ": " : "", c->name);
}

static error *graph_record(recorder *self, const call *c, const text *body)
{
    if (body->failed)
        return error_out_of_memory();
    uint64_t id = XXH3_64bits_withSeed(body->bytes, body->length, call_math(c));
    if (hash_set_has(&self->file.ids, id))
        return NULL;
    text whole = {0};
    heading_write(&whole, c, id);
    text_append(&whole, body->bytes, body->length);
    error *failure = whole.failed ? error_out_of_memory() : recording_add(&self->file, id, &whole);
    text_free(&whole);
    return failure;
}

void recorder_note(recorder *self, call *c, size_t count, node *const *outputs)
{
    tape *t = &self->tape;
    if (!tape_record(t, count, outputs))
        call_fail_with(c, error_out_of_memory());
    if (c->failure || t->items.count == 0)
        return;
    uint64_t key = XXH3_64bits(t->key.items, t->key.count * sizeof *t->key.items);
    if (hash_set_has(&self->tapes, key))
        return;
    text body = {0};
    graph_write(&body, t, count, outputs);
    error *failure = graph_record(self, c, &body);
    text_free(&body);
    if (self->tapes.count == REMEMBERED_TAPES)
        hash_set_free(&self->tapes);
    if (!failure && !hash_set_add(&self->tapes, key))
        failure = error_out_of_memory();
    call_fail_for(c, failure);
}

void recorder_close(recorder *self)
{
    if (!self)
        return;
    recording_close(&self->file);
    tape_free(&self->tape);
    hash_set_free(&self->tapes);
    free(self);
}
