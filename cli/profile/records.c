/* Reads profiles, checks them and merges them. */
#include "cli/profile/records.h"

#include "cli/stream.h"
#include "support/path.h"

#include <dirent.h>
#include <errno.h>
#include <lazuli.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define FORMAT_NAME "lazuli-profile"
#define FORMAT_VERSION 1
#define MAX_PROFILE_MEBIBYTES 1024

outcome records_start(records *all)
{
    *all = (records){0};
    json_document *owner = &all->owner;
    all->root = json_add(owner, NULL, NULL, JSON_OBJECT);
    json_set_string(owner, all->root, "format", FORMAT_NAME);
    json_set_number(owner, all->root, "version", FORMAT_VERSION);
    json_set_string(owner, all->root, "lazuli", lz_version());
    all->lanes = json_add(owner, all->root, "lanes", JSON_ARRAY);
    all->advice = json_add(owner, all->root, "advice", JSON_ARRAY);
    all->kernels = json_add(owner, all->root, "kernels", JSON_ARRAY);
    all->transfers = json_add(owner, all->root, "transfers", JSON_ARRAY);
    all->events = json_add(owner, all->root, "events", JSON_ARRAY);
    return owner->failed ? report_no_memory() : DONE;
}

void records_free(records *all)
{
    json_document_free(&all->owner);
}

bool records_write(FILE *stream, const void *all)
{
    json_write(stream, ((const records *)all)->root);
    return !ferror(stream);
}

/* ---- Questions ---- */

json *record_lane(const records *all, const json *record)
{
    return all->lanes->items[json_count(record, "lane")];
}

json *event_owner(const records *all, const json *event)
{
    return json_member(event, "transfer") ? all->transfers->items[json_count(event, "transfer")]
                                          : all->kernels->items[json_count(event, "kernel")];
}

double records_total(const json *list, const char *name)
{
    double total = 0;
    EACH_ITEM(record, list)
    {
        total += json_number(record, name);
    }
    return total;
}

double lane_offset(const records *all, const json *lane)
{
    double opened = json_number(lane, "opened_unix_us"), first = opened;
    EACH_ITEM(other, all->lanes)
    {
        first = fmin(first, json_number(other, "opened_unix_us"));
    }
    return opened - first;
}

/* ---- Merging ---- */

/* Turns a record's index into the newcomer's list into one into the merged list. */
static bool index_move(json *record, const char *name, const json *merged, const json *added)
{
    json *index = json_member(record, name);
    if (!index || index->kind != JSON_NUMBER || index->number < 0 ||
        index->number >= (double)added->count)
        return false;
    index->number = floor(index->number) + (double)merged->count;
    return true;
}

static bool list_is_sound(const json *list)
{
    bool sound = list && list->kind == JSON_ARRAY;
    EACH_ITEM(record, list)
    {
        sound &= record->kind == JSON_OBJECT;
    }
    return sound;
}

static bool records_merge(records *all, const json *root)
{
    enum {
        LANES,
        KERNELS,
        TRANSFERS,
        EVENTS,
        LIST_COUNT
    };
    json *merged[LIST_COUNT] = {all->lanes, all->kernels, all->transfers, all->events};
    json *added[LIST_COUNT];
    for (int list = 0; list < LIST_COUNT; list++) {
        added[list] = json_member(root, merged[list]->name);
        if (!list_is_sound(added[list]))
            return false;
    }
    bool sound = true;
    for (int list = KERNELS; list < LIST_COUNT; list++)
        for (size_t i = 0; i < added[list]->count; i++)
            sound &= index_move(added[list]->items[i], "lane", merged[LANES], added[LANES]);
    EACH_ITEM(event, added[EVENTS])
    {
        sound &= json_member(event, "transfer")
                     ? index_move(event, "transfer", merged[TRANSFERS], added[TRANSFERS])
                     : index_move(event, "kernel", merged[KERNELS], added[KERNELS]);
    }
    EACH_ITEM(kernel, added[KERNELS])
    {
        sound &= list_is_sound(json_member(kernel, "lines"));
    }
    for (int list = 0; sound && list < LIST_COUNT; list++)
        for (size_t i = 0; i < added[list]->count; i++)
            json_append(&all->owner, merged[list], added[list]->items[i]);
    return sound;
}

outcome records_add_text(records *all, const char *name, const char *text)
{
    const char *stop = text;
    json *root = json_parse(&all->owner, text, &stop);
    if (all->owner.failed)
        return report_no_memory();
    if (!root)
        return report_failure("%s is not a profile: the JSON %s at byte %zu", name,
                              *stop ? "is broken" : "ends early", (size_t)(stop - text));
    if (strcmp(json_string(root, "format"), FORMAT_NAME) != 0)
        return report_failure("%s is not a profile: its \"format\" is not \"" FORMAT_NAME "\"",
                              name);
    if (json_number(root, "version") != FORMAT_VERSION)
        return report_failure("%s is a profile of version %g, and Lazuli %s reads version %d", name,
                              json_number(root, "version"), lz_version(), FORMAT_VERSION);
    if (!records_merge(all, root))
        return report_failure("%s is damaged: a list is missing, or a record refers to none", name);
    return all->owner.failed ? report_no_memory() : DONE;
}

/* ---- Idle lanes ---- */

static bool lane_is_used(const records *all, const json *lane)
{
    const json *lists[] = {all->kernels, all->transfers, all->events};
    for (size_t list = 0; list < 3; list++)
        for (size_t i = 0; i < lists[list]->count; i++)
            if (record_lane(all, lists[list]->items[i]) == lane)
                return true;
    return false;
}

static bool lane_is_spare(const records *all, const json *lane)
{
    bool twin = false;
    EACH_ITEM(other, all->lanes)
    {
        twin |=
            other != lane && strcmp(json_string(other, "label"), json_string(lane, "label")) == 0;
    }
    return twin && !lane_is_used(all, lane);
}

void lanes_prune(records *all)
{
    const json *lists[] = {all->kernels, all->transfers, all->events};
    json *lanes = all->lanes;
    for (size_t at = lanes->count; at-- > 0;) {
        if (!lane_is_spare(all, lanes->items[at]))
            continue;
        memmove(&lanes->items[at], &lanes->items[at + 1], (--lanes->count - at) * sizeof(json *));
        for (size_t list = 0; list < 3; list++) {
            for (size_t i = 0; i < lists[list]->count; i++) {
                json *index = json_member(lists[list]->items[i], "lane");
                index->number -= index->number > (double)at;
            }
        }
    }
}

/* ---- Files and folders ---- */

static outcome file_add(records *all, const char *path)
{
    size_t size = 0;
    char *text = NULL;
    outcome result = text_read(path, "a profile", MAX_PROFILE_MEBIBYTES, &text, &size);
    if (text)
        result = records_add_text(all, path, text);
    free(text);
    return result;
}

static int entry_is_profile(const struct dirent *entry)
{
    const char *suffix = strrchr(entry->d_name, '.');
    return strncmp(entry->d_name, "lazuli-", 7) == 0 && suffix && strcmp(suffix, ".json") == 0;
}

/* Shorter names first, so that numbers are in order. */
static int entry_compare(const struct dirent **a, const struct dirent **b)
{
    size_t a_length = strlen((*a)->d_name), b_length = strlen((*b)->d_name);
    return a_length == b_length ? strcmp((*a)->d_name, (*b)->d_name) : a_length < b_length ? -1 : 1;
}

static outcome folder_add(records *all, const char *folder)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, entry_is_profile, entry_compare);
    outcome result = count < 0 ? report_failure("%s: %s", folder, strerror(errno)) : DONE;
    for (int i = 0; i < count; i++) {
        char *path = result == DONE ? path_join(folder, entries[i]->d_name) : NULL;
        if (path)
            result = file_add(all, path);
        else if (result == DONE)
            result = report_no_memory();
        free(path);
        free(entries[i]);
    }
    free(entries);
    return result;
}

outcome records_add_path(records *all, const char *path)
{
    struct stat found;
    return stat(path, &found) == 0 && S_ISDIR(found.st_mode) ? folder_add(all, path)
                                                             : file_add(all, path);
}
