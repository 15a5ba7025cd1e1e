#include "runtime/caching/tunings.h"

#include "jit/ir/listing.h"
#include "runtime/caching/levels.h"
#include "runtime/caching/recipe.h"

#include <string.h>

static const char name[] = "lazuli-tuning";

/* Another version may offer the same schedule for a kernel with another source, which a bundle that
 * was warmed again without tuning would lack. */
cache_entry *tuning_entry_create(const runtime *cx, const ir_function *f, lz_math math,
                                 const char *winners)
{
    text key = {0};
    target_name target = target_of(cx);
    text_print(&key, "# %s, %s\n", lz_version(), target.text);
    ir_print(&key, f);
    entry_fields is = {.kind = ENTRY_BLOB,
                       .math = math,
                       .name = name,
                       .source = text_string(&key),
                       .source_size = key.length,
                       .warmed = true,
                       .target = target.text,
                       .version = lz_version(),
                       .binary = winners,
                       .binary_size = strlen(winners) + 1};
    fields_name_device(cx, &is);
    cache_entry *made = key.failed ? NULL : entry_create(&is);
    text_free(&key);
    return made;
}

bool entry_is_tuning(const cache_entry *e)
{
    return e->is.kind == ENTRY_BLOB && strcmp(e->is.name, name) == 0 && e->is.binary_size > 0 &&
           ((const char *)e->is.binary)[e->is.binary_size - 1] == '\0';
}

cache_entry *tuning_find(call *c, const ir_function *f)
{
    const runtime *cx = runtime_of(c->graph);
    if (!levels_have_tunings(cx))
        return NULL;
    cache_entry *probe = tuning_entry_create(cx, f, call_math(c), "");
    cache_entry *found = probe ? levels_find(cx, probe, LEVEL_BUNDLE) : NULL;
    /* It is kept, so that a bundle of what the context used has it beside its kernels. */
    bool room = probe && (!found || levels_keep_blob(cx, found));
    entry_release(probe);
    if (!room)
        call_fail_with(c, error_out_of_memory());
    if (room && found && entry_is_tuning(found))
        return found;
    entry_release(found);
    return NULL;
}

ir_target target_tuned(const call *c, const cache_entry *stored, tuning *room)
{
    ir_target target = call_target(c);
    if (stored) {
        *room = (tuning){.winners = stored->is.binary};
        target.tuning = room;
    }
    return target;
}
