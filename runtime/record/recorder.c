/* A graph that has been seen costs a hash of its capture's key. A new one is written out, and named
 * by a hash of that text, which is the same in every process and on every device. */
#include "runtime/record/recorder.h"

#include "jit/ir/listing.h"
#include "jit/lang/recording.h"
#include "runtime/context/context.h"
#include "runtime/record/recording_file.h"

#include <inttypes.h>
#include <xxhash.h>

enum {
    REMEMBERED_CAPTURES = 1 << 16 /* forgetting them costs only time */
};

struct recorder {
    recording_file file;
    capture capture;
    hash_set captures;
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
    capture *t = &self->capture;
    call_capture(c, t, count, outputs);
    if (c->failure || t->items.count == 0)
        return;
    uint64_t key = XXH3_64bits(t->key.items, t->key.count * sizeof *t->key.items);
    if (hash_set_has(&self->captures, key))
        return;
    text body = {0};
    error *failure = NULL;
    const ir_function *f = capture_function(t, &failure);
    if (f) {
        ir_print(&body, f);
        failure = graph_record(self, c, &body);
    }
    ir_release(f);
    text_free(&body);
    if (self->captures.count == REMEMBERED_CAPTURES)
        hash_set_free(&self->captures);
    if (!failure && !hash_set_add(&self->captures, key))
        failure = error_out_of_memory();
    call_fail_for(c, failure);
}

void recorder_close(recorder *self)
{
    if (!self)
        return;
    recording_close(&self->file);
    capture_free(&self->capture);
    hash_set_free(&self->captures);
    free(self);
}
