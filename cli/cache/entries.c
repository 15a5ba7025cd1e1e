#include "cli/cache/entries.h"

#include "cli/quote.h"
#include "cli/units.h"

#include <inttypes.h>
#include <time.h>

enum {
    JSON_VERSION = 1
};

static const char *kind_of(const lz_cache_entry *entry)
{
    if (*entry->damage)
        return "damaged";
    if (entry->is_blob)
        return "blob";
    return entry->binary_bytes == 0 ? "source" : entry->is_warmed ? "warmed" : "built";
}

static spelling time_spell(int64_t seconds)
{
    spelling spelt = {"-"};
    time_t when = (time_t)seconds;
    struct tm parts;
    if (seconds > 0 && localtime_r(&when, &parts))
        strftime(spelt.text, sizeof spelt.text, "%Y-%m-%d %H:%M", &parts);
    return spelt;
}

bool entry_count(const lz_cache_entry *entry, void *counts)
{
    tally *so_far = counts;
    so_far->entries++;
    so_far->bytes += entry->bytes;
    so_far->warmed += entry->is_warmed;
    if (*entry->damage)
        so_far->damaged++;
    else if (entry->is_blob)
        so_far->blobs++;
    else if (entry->binary_bytes == 0)
        so_far->sources++;
    else
        so_far->kernels++;
    return true;
}

/* ---- One entry ---- */

typedef struct field {
    const char *name, *value;
} field;

static void fields_print(const lz_cache_entry *entry, bool json)
{
    bool is_kernel = !entry->is_blob && !*entry->damage;
    const field fields[] = {
        {"key", entry->key},           {"kind", kind_of(entry)},
        {"damage", entry->damage},     {"name", entry->name},
        {"platform", entry->platform}, {"device", entry->device},
        {"driver", entry->driver},     {"math", is_kernel ? math_names[entry->math] : ""},
        {"options", entry->options},   {"lazuli", entry->version}};
    for (size_t i = 0; i < sizeof fields / sizeof fields[0]; i++) {
        if (json) {
            printf("\"%s\": ", fields[i].name);
            string_quote(stdout, fields[i].value);
            fputs(", ", stdout);
        } else if (*fields[i].value) {
            printf("%-11s%s\n", fields[i].name, fields[i].value);
        }
    }
    if (json)
        printf("\"bytes\": %" PRIu64 ", \"binary_bytes\": %" PRIu64 ", \"last_used\": %" PRId64,
               entry->bytes, entry->binary_bytes, entry->last_used);
    else
        printf("%-11s%s\n%-11s%s\n", "size", bytes_spell(entry->bytes).text, "last used",
               time_spell(entry->last_used).text);
}

void entry_print(const lz_cache_entry *entry, bool json)
{
    if (json)
        printf("{\"version\": %d, ", JSON_VERSION);
    fields_print(entry, json);
    if (json) {
        fputs(", \"source\": ", stdout);
        string_quote(stdout, entry->source);
        puts("}");
    } else if (*entry->source) {
        printf("\n%s", entry->source);
    }
}

bool entry_verify(const lz_cache_entry *entry, void *counts)
{
    if (*entry->damage)
        printf("%s is damaged: %s\n", entry->key, entry->damage);
    return entry_count(entry, counts);
}

/* ---- All of them ---- */

static void list_begin(const tally *counts)
{
    if (counts->json)
        printf("{\n  \"version\": %d,\n  \"entries\": [", JSON_VERSION);
    else
        printf("%-12s  %-7s  %9s  %-16s  %-16s  %s\n", "KEY", "KIND", "SIZE", "LAST USED", "NAME",
               "DEVICE");
}

bool entry_list(const lz_cache_entry *entry, void *counts)
{
    const tally *so_far = counts;
    if (so_far->entries == 0)
        list_begin(so_far);
    if (so_far->json) {
        printf("%s\n    {", so_far->entries > 0 ? "," : "");
        fields_print(entry, true);
        putchar('}');
    } else {
        printf("%.12s  %-7s  %9s  %-16s  %-16s  %s\n", entry->key, kind_of(entry),
               bytes_spell(entry->bytes).text, time_spell(entry->last_used).text,
               *entry->name ? entry->name : "-", *entry->device ? entry->device : "-");
    }
    return entry_count(entry, counts);
}

void list_finish(const tally *counts)
{
    if (!counts->json)
        return;
    if (counts->entries == 0)
        list_begin(counts);
    puts("\n  ]\n}");
}

void tally_print(const tally *counts, const char *path, uint64_t limit)
{
    if (counts->json) {
        printf("{\n  \"version\": %d,\n  \"path\": ", JSON_VERSION);
        string_quote(stdout, path);
        printf(",\n  \"entries\": %zu,\n  \"kernels\": %zu,\n  \"warmed\": %zu,\n"
               "  \"sources\": %zu,\n  \"blobs\": %zu,\n  \"damaged\": %zu,\n"
               "  \"bytes\": %" PRIu64 ",\n  \"limit_bytes\": %" PRIu64 "\n}\n",
               counts->entries, counts->kernels, counts->warmed, counts->sources, counts->blobs,
               counts->damaged, counts->bytes, limit);
        return;
    }
    printf("%-9s%s\nentries  %zu\nkernels  %zu (%zu warmed)\n", limit ? "folder" : "bundle", path,
           counts->entries, counts->kernels, counts->warmed);
    printf("%-9s%zu\nblobs    %zu\nsize     %s", limit ? "damaged" : "sources",
           limit ? counts->damaged : counts->sources, counts->blobs,
           bytes_spell(counts->bytes).text);
    if (limit)
        printf(" of %s", bytes_spell(limit).text);
    putchar('\n');
}
