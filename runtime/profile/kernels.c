/* A kernel's record: what it computes, which lines it came from, and what is suspect about it. */
#include "runtime/profile/profiler.h"

#include "codegen/emit.h"
#include "jit/base/numbers.h"
#include "jit/ir/routine.h"
#include "runtime/profile/spelling.h"

#include <string.h>

enum {
    /* Beyond the first, kernels have no source; beyond the second, no record of their own. */
    SOURCES_BYTES = 32 << 20,
    ARCHIVE_BYTES = 48 << 20,
    NOTABLE_ELEMENTS = 1000
};

typedef struct examiner {
    profiler *self;
    const capture *t;
    const ir_function *f;
    const step_summary *summary;
} examiner;

static const ir_instruction *value_inside(const examiner *x, size_t number)
{
    return ir_at(x->f, x->summary->positions.items[number]);
}

static const origin *origin_of(const examiner *x, const ir_instruction *in)
{
    return origin_at(&x->self->kept->origins,
                     in->kind == IR_ARRAY ? 0 : capture_node(x->t, in)->origin);
}

/* ---- Lines ---- */

static bool lines_list(const examiner *x, lz_profile_kernel *k)
{
    size_t most = x->summary->positions.count;
    lz_profile_line *lines = archive_allocate(x->self->kept, most * sizeof *lines);
    const lz_profile_line **pointers = archive_allocate(x->self->kept, most * sizeof(void *));
    k->lines = pointers;
    for (size_t i = 0; lines && pointers && i < most; i++) {
        const origin *from = origin_of(x, value_inside(x, i));
        size_t place = 0;
        while (place < k->line_count && lines[place].site != from->site)
            place++;
        k->site = from->site;
        lines[place] = (lz_profile_line){
            from->site, from->operation,
            place < k->line_count ? lines[place].excerpt : archive_excerpt(x->self->kept, from)};
        pointers[place] = &lines[place];
        k->line_count += place == k->line_count;
    }
    return lines && pointers;
}

/* Without the column in a text that has no file: a caller that writes the text moves those. */
static uint64_t line_hash(const char *site, uint64_t seed)
{
    const char *column = strstr(site, ", column ");
    return XXH3_64bits_withSeed(site, column ? (size_t)(column - site) : strlen(site), seed);
}

static void kinship_note(const examiner *x, kernel_record *record, lz_site evaluated_at)
{
    for (size_t i = 0; i < x->summary->positions.count; i++) {
        const ir_instruction *in = value_inside(x, i);
        bool cast = in->kind == IR_APPLY && in->op == OP_CAST;
        record->types = hash_step(record->types, in->dtype);
        if (!cast && in->kind != IR_VIEW && in->kind != IR_RESHAPE)
            record->structure = hash_step(record->structure, (uint64_t)(in->kind | in->op << 8));
    }
    /* A site without a line, such as a wrapper's own name, may stand for any number of lines. */
    const lz_profile_kernel *k = &record->totals;
    if (!strchr(k->site, ':') && !strstr(k->site, ", column "))
        return;
    /* One line may have several calls that evaluate, and one call several kinds of kernel. */
    const char *last = origin_of(x, value_inside(x, x->summary->positions.count - 1))->operation;
    uint64_t call_hash = XXH3_64bits(evaluated_at, evaluated_at ? strlen(evaluated_at) : 0);
    record->family = line_hash(k->site, XXH3_64bits_withSeed(last, strlen(last), call_hash));
}

/* ---- Suspects ---- */

/* The view through which the kernel reaches the array, or failing that, its last operation. */
static const char *access_site(const examiner *x, const step_access *access, const char *otherwise)
{
    uint32_t followed = access->position;
    for (size_t i = 0; i < x->summary->positions.count; i++) {
        const ir_instruction *in = value_inside(x, i);
        if (in->operand_count == 0 || in->operands[0]->position != followed)
            continue;
        if (in->kind == IR_VIEW)
            return origin_of(x, in)->site;
        if (in->kind == IR_RESHAPE)
            followed = x->summary->positions.items[i];
    }
    return otherwise;
}

static void stride_note(const examiner *x, const step_access *access, lz_profile_kernel *k)
{
    bool worse = k->stride == 1 || (k->transposed && !access->transposed) ||
                 (k->transposed == access->transposed && access->stride > k->stride);
    if (access->stride == 1 || !worse ||
        access->bytes < NOTABLE_ELEMENTS * lz_dtype_size(access->dtype))
        return;
    k->stride = access->stride;
    k->transposed = access->transposed;
    k->strided_site = access_site(x, access, k->site);
}

/* A cast that an elementwise operation added by promotion. Integers count only if they are narrow
 * and meet no array of doubles: otherwise the program is likely to be about doubles anyway. */
static void widening_note(const examiner *x, const ir_instruction *in, lz_profile_kernel *k)
{
    if (in->kind != IR_APPLY || in->op != OP_CAST || !dtype_needs_doubles(in->dtype) ||
        shape_size(&in->shape) < NOTABLE_ELEMENTS || k->widened_from != LZ_NO_DTYPE)
        return;
    lz_dtype from = (lz_dtype)in->operands[0]->dtype;
    const origin *made = origin_of(x, in);
    bool narrow = dtype_is_inexact(from) ? !dtype_needs_doubles(from) : lz_dtype_size(from) <= 4;
    for (size_t i = 0; i < x->summary->reads.count; i++)
        narrow &= dtype_is_inexact(from) || !dtype_needs_doubles(x->summary->reads.items[i].dtype);
    if (narrow && op_named(made->operation, strlen(made->operation)) != OP_COUNT) {
        k->widened_from = from;
        k->widened_site = made->site;
    }
}

static void suspects_note(const examiner *x, lz_profile_kernel *k)
{
    size_t reads = x->summary->reads.count;
    double bytes = 0, double_bytes = 0;
    for (size_t i = 0; i < reads + x->summary->writes.count; i++) {
        const step_access *access =
            i < reads ? &x->summary->reads.items[i] : &x->summary->writes.items[i - reads];
        stride_note(x, access, k);
        bytes += (double)access->bytes;
        double_bytes += dtype_needs_doubles(access->dtype) ? (double)access->bytes : 0;
    }
    k->double_percent = bytes > 0 ? (uint64_t)(100 * double_bytes / bytes) : 0;
    for (size_t i = 0; i < x->summary->positions.count; i++)
        widening_note(x, value_inside(x, i), k);
}

/* ---- Texts ---- */

static const char *text_keep(archive *kept, text *written)
{
    const char *copy = written->failed ? NULL : archive_text(kept, text_string(written));
    text_free(written);
    return copy;
}

static bool texts_write(const examiner *x, const plan_step *step, lz_profile_kernel *k)
{
    archive *kept = x->self->kept;
    text expression = {0}, source = {0};
    caption_write(&expression, x->t, x->f, x->summary, &kept->origins);
    if (step->description && kept->bytes < SOURCES_BYTES)
        kernel_emit(step->description, &source);
    k->expression = text_keep(kept, &expression);
    k->source = text_keep(kept, &source);
    k->name = archive_text(kept, step_name(step));
    return k->expression && k->source && k->name;
}

/* ---- Records ---- */

static XXH128_hash_t key_of(const examiner *x, const plan_step *step)
{
    uint64_t lines = step->launch ? (uintptr_t)step->launch->foreign : 0;
    for (size_t i = 0; i < x->summary->positions.count; i++)
        lines = hash_step(lines, capture_node(x->t, value_inside(x, i))->origin + 1);
    const kernel *description = step->description;
    return XXH3_128bits_withSeed(description, description ? description->size : 0, lines);
}

static kernel_record *record_add(profiler *self, const kernel_record *model)
{
    kernel_record *added = archive_allocate(self->kept, sizeof *added);
    if (!added || !list_push(&self->kernels, added))
        return NULL;
    *added = *model;
    added->index = (uint32_t)self->kernels.count - 1;
    table_add(&self->kernel_table, &added->link, &added->key, sizeof added->key);
    return added;
}

kernel_record *kernel_record_for(call *c, const ir_function *f, const plan_step *step,
                                 const step_summary *summary)
{
    static const lz_profile_kernel others = {.name = "(others)",
                                             .expression = "(others)",
                                             .source = "",
                                             .site = "",
                                             .repeated_site = "",
                                             .strided_site = "",
                                             .stride = 1,
                                             .widened_site = "",
                                             .loop_site = "",
                                             .loop_excerpt = "",
                                             .widened_from = LZ_NO_DTYPE};
    runtime *cx = runtime_of(c->graph);
    examiner x = {cx->profiler, &cx->capture, f, summary};
    kernel_record model = {.key = key_of(&x, step), .totals = others};
    table *known = &x.self->kernel_table;
    table_link *found = table_find(known, &model.key, sizeof model.key);
    if (found)
        return (kernel_record *)found;
    if (x.self->kernels.count >= MOST_KERNELS || x.self->kept->bytes >= ARCHIVE_BYTES) {
        model.key = (XXH128_hash_t){0, 0};
        found = table_find(known, &model.key, sizeof model.key);
        return found ? (kernel_record *)found : record_add(x.self, &model);
    }
    lz_profile_kernel *k = &model.totals;
    if (!lines_list(&x, k) || !texts_write(&x, step, k))
        return NULL;
    kinship_note(&x, &model, c->site);
    suspects_note(&x, k);
    k->doubles = summary->doubles;
    k->opaque = summary->opaque;
    k->cache_level = step->description ? LZ_FROM_NOWHERE : LZ_FROM_MEMORY;
    return record_add(x.self, &model);
}
