#include "runtime/caching/miss.h"

#include "interpreter/machine.h"
#include "jit/lang/recording.h"
#include "runtime/caching/levels.h"
#include "runtime/caching/recipe.h"

#include <limits.h>
#include <string.h>

enum {
    /* Another source outweighs every other difference, and no binary any but that. */
    NO_BINARY = 16,
    OTHER_SOURCE = 32
};

typedef struct search {
    const cache_entry *wanted;
    size_t kernels;
    bool has_interpreter;
    int distance;
    text differences; /* of the closest entry so far */
    text damage;      /* of the wanted entry's own file */
    /* A kernel for another math mode, version or number of compute units is another source, and
     * cannot be told from an unknown one. */
    size_t other_maths, other_versions, other_units;
} search;

static const char *math_name(uint64_t math)
{
    return math_names[math <= LZ_MATH_FAST ? math : LZ_MATH_DEFAULT];
}

static int part_compare(text *out, const char *part, const char *stored, const char *here)
{
    if (strcmp(stored, here) == 0)
        return 0;
    text_print(out, "%sthe %s differs (stored: \"%s\"; here: \"%s\")", out->length ? ", and " : "",
               part, stored, here);
    return 1;
}

static int entry_compare(text *out, const entry_fields *stored, const entry_fields *here)
{
    bool same_source = stored->source_size == here->source_size &&
                       memcmp(stored->source, here->source, here->source_size) == 0 &&
                       strcmp(stored->name, here->name) == 0 &&
                       strcmp(stored->launch, here->launch) == 0;
    int distance = part_compare(out, "math mode", math_name(stored->math), math_name(here->math));
    if (stored->binary_size == 0) {
        distance += NO_BINARY;
    } else {
        if (distance == 0)
            distance += part_compare(out, "list of build options", stored->options, here->options);
        distance += part_compare(out, "device", stored->device, here->device);
        distance += part_compare(out, "driver", stored->driver, here->driver);
        distance += part_compare(out, "platform", stored->platform, here->platform);
    }
    if (same_source)
        return distance;
    if (!targets_are_alike(stored->target, here->target))
        distance += part_compare(out, "kind of device", stored->target, here->target);
    distance += part_compare(out, "version of Lazuli", stored->version, here->version);
    return distance + OTHER_SOURCE;
}

static void search_consider(search *s, const cache_entry *e)
{
    /* The interpreter comes unasked, and says nothing of what was warmed. */
    bool is_interpreter = strcmp(e->is.name, MACHINE_NAME) == 0;
    s->has_interpreter |= is_interpreter;
    if (e->is.kind != ENTRY_KERNEL ||
        (is_interpreter && strcmp(s->wanted->is.name, MACHINE_NAME) != 0))
        return;
    s->kernels++;
    s->other_maths += e->is.math != s->wanted->is.math;
    s->other_versions += strcmp(e->is.version, s->wanted->is.version) != 0;
    s->other_units += targets_are_alike(e->is.target, s->wanted->is.target) &&
                      strcmp(e->is.target, s->wanted->is.target) != 0;
    text differences = {0};
    int distance = entry_compare(&differences, &e->is, &s->wanted->is);
    if (distance >= s->distance) {
        text_free(&differences);
        return;
    }
    text_free(&s->differences);
    s->differences = differences;
    s->distance = distance;
}

static bool file_consider(const stored_file *file, void *data)
{
    search *s = data;
    if (file->contents)
        search_consider(s, file->contents);
    else if (strcmp(file->key, s->wanted->key) == 0)
        text_put(&s->damage, file->damage);
    return true;
}

static void finding_write(text *out, const search *s)
{
    const char *differences = text_string(&s->differences);
    if (s->damage.length > 0)
        text_print(out, "its cache entry %s is damaged: %s", s->wanted->key, s->damage.bytes);
    else if (s->distance == 0)
        text_put(out, "the driver refused its stored binary");
    else if (s->distance < NO_BINARY)
        text_print(out, "it is stored, but %s; warm it again", differences);
    else if (s->distance < OTHER_SOURCE)
        text_put(out, "a bundle has only its source, which 'lazuli cache import' builds");
    else if (s->kernels == 0 && s->has_interpreter)
        text_put(out, "only the interpreter is stored, since a run does not build kernels with "
                      "little work; warm the program, or set LAZULI_TIER=interpreted");
    else if (s->kernels == 0)
        text_put(out, "it is of an unknown graph, and no bundle or cache holds any kernel");
    else if (*differences)
        text_print(out, "no stored kernel was made for this context: %s; warm it again",
                   differences);
    else
        text_print(
            out, "it is of an unknown graph, or of sizes that were not warmed%s%s%s; warm it again",
            s->other_units ? "; some stored kernels are for another number of compute units" : "",
            s->other_maths ? "; some stored kernels are for another math mode" : "",
            s->other_versions ? "; some stored kernels are of another version of Lazuli" : "");
}

static void places_write(text *out, const runtime *cx)
{
    error *trouble = levels_check(cx, false);
    if (trouble)
        text_print(out, " (%s)", error_message(trouble));
    else if (levels_store(cx))
        text_print(out, " (the cache is %s)", store_path(levels_store(cx)));
    error_release(trouble);
}

error *miss_explain(const runtime *cx, const cache_entry *wanted)
{
    search s = {.wanted = wanted, .distance = INT_MAX};
    lz_bundle bundles = {0};
    text finding = {.failed = !levels_copy_bundles(cx, &bundles)};
    for (size_t i = 0; i < bundles.binaries.count; i++)
        search_consider(&s, bundles.binaries.items[i]);
    for (size_t i = 0; i < bundles.recipes.count; i++)
        search_consider(&s, bundles.recipes.items[i]);
    store_visit(levels_store(cx), file_consider, &s);
    finding_write(&finding, &s);
    places_write(&finding, cx);
    error *failure =
        finding.failed || s.differences.failed || s.damage.failed
            ? error_out_of_memory()
            : error_new(LZ_ERROR_FORBIDDEN, "LAZULI_NO_COMPILE forbids building kernel '%s': %s",
                        wanted->is.name, text_string(&finding));
    bundle_clear(&bundles);
    text_free(&finding);
    text_free(&s.differences);
    text_free(&s.damage);
    return failure;
}
