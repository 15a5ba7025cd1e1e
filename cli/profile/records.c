/* Reads profiles, checks them and merges them. */
#include "cli/profile/records.h"

#include "cli/stream.h"
#include "support/path.h"
#include "support/utf8.h"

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
    bool *failed = &all->failed;
    all->root = json_object();
    member_set_string(failed, all->root, "format", FORMAT_NAME);
    member_set_number(failed, all->root, "version", FORMAT_VERSION);
    member_set_string(failed, all->root, "lazuli", lz_version());
    all->lanes = member_set(failed, all->root, "lanes", json_array());
    all->advice = member_set(failed, all->root, "advice", json_array());
    all->kernels = member_set(failed, all->root, "kernels", json_array());
    all->transfers = member_set(failed, all->root, "transfers", json_array());
    all->events = member_set(failed, all->root, "events", json_array());
    return *failed ? report_no_memory() : DONE;
}

void records_free(records *all)
{
    json_decref(all->root);
}

bool records_write(FILE *stream, const void *all)
{
    document_write(stream, ((const records *)all)->root);
    return !ferror(stream);
}

/* ---- Questions ---- */

json_t *record_lane(const records *all, const json_t *record)
{
    return json_array_get(all->lanes, member_count(record, "lane"));
}

json_t *event_owner(const records *all, const json_t *event)
{
    return json_object_get(event, "transfer")
               ? json_array_get(all->transfers, member_count(event, "transfer"))
               : json_array_get(all->kernels, member_count(event, "kernel"));
}

double records_total(const json_t *list, const char *name)
{
    double total = 0;
    EACH_ITEM(record, list)
    {
        total += member_number(record, name);
    }
    return total;
}

double kernel_compiled(const json_t *kernel, const char *name)
{
    char part[32];
    snprintf(part, sizeof part, "interpreted_%s", strcmp(name, "device_ms") == 0 ? "ms" : name);
    return fmax(member_number(kernel, name) - member_number(kernel, part), 0);
}

double lane_offset(const records *all, const json_t *lane)
{
    double opened = member_number(lane, "opened_unix_us"), first = opened;
    EACH_ITEM(other, all->lanes)
    {
        first = fmin(first, member_number(other, "opened_unix_us"));
    }
    return opened - first;
}

/* ---- Merging ---- */

/* Turns a record's index into the newcomer's list into one into the merged list. */
static bool index_move(json_t *record, const char *name, const json_t *merged, const json_t *added)
{
    json_t *index = json_object_get(record, name);
    double number = json_real_value(index);
    if (!json_is_real(index) || number < 0 || number >= (double)json_array_size(added))
        return false;
    json_real_set(index, floor(number) + (double)json_array_size(merged));
    return true;
}

static bool list_is_sound(const json_t *list)
{
    bool sound = json_is_array(list);
    EACH_ITEM(record, list)
    {
        sound &= json_is_object(record);
    }
    return sound;
}

static bool records_merge(records *all, const json_t *root)
{
    enum {
        LANES,
        KERNELS,
        TRANSFERS,
        EVENTS,
        LIST_COUNT
    };
    static const char *const names[LIST_COUNT] = {"lanes", "kernels", "transfers", "events"};
    json_t *merged[LIST_COUNT] = {all->lanes, all->kernels, all->transfers, all->events};
    json_t *added[LIST_COUNT];
    for (int list = 0; list < LIST_COUNT; list++) {
        added[list] = json_object_get(root, names[list]);
        if (!list_is_sound(added[list]))
            return false;
    }
    bool sound = true;
    for (int list = KERNELS; list < LIST_COUNT; list++)
        for (size_t i = 0; i < json_array_size(added[list]); i++)
            sound &=
                index_move(json_array_get(added[list], i), "lane", merged[LANES], added[LANES]);
    EACH_ITEM(event, added[EVENTS])
    {
        sound &= json_object_get(event, "transfer")
                     ? index_move(event, "transfer", merged[TRANSFERS], added[TRANSFERS])
                     : index_move(event, "kernel", merged[KERNELS], added[KERNELS]);
    }
    EACH_ITEM(kernel, added[KERNELS])
    {
        sound &= list_is_sound(json_object_get(kernel, "lines"));
    }
    for (int list = 0; sound && list < LIST_COUNT; list++)
        all->failed |= json_array_extend(merged[list], added[list]) != 0;
    return sound;
}

static outcome syntax_report(const char *name, const json_error_t *fault)
{
    if (fault->text[0] == '\0' || json_error_code(fault) == json_error_out_of_memory)
        return report_no_memory();
    if (json_error_code(fault) == json_error_premature_end_of_input)
        return report_failure("%s is not a profile: the JSON ends early at byte %d", name,
                              fault->position);
    /* What follows "near" is the file's own bytes, which a terminal might obey. */
    const char *excerpt = strstr(fault->text, " near ");
    return report_failure("%s is not a profile: the JSON is broken at byte %d, in line %d: %.*s",
                          name, fault->position, fault->line,
                          excerpt ? (int)(excerpt - fault->text) : JSON_ERROR_TEXT_LENGTH,
                          fault->text);
}

static outcome document_add(records *all, const char *name, const json_t *root)
{
    if (strcmp(member_string(root, "format"), FORMAT_NAME) != 0)
        return report_failure("%s is not a profile: its \"format\" is not \"" FORMAT_NAME "\"",
                              name);
    if (!json_is_number(json_object_get(root, "version")))
        return report_failure("%s is damaged: its \"version\" is not a number", name);
    if (member_number(root, "version") != FORMAT_VERSION)
        return report_failure("%s is a profile of version %g, and Lazuli %s reads version %d", name,
                              member_number(root, "version"), lz_version(), FORMAT_VERSION);
    if (!records_merge(all, root))
        return report_failure("%s is damaged: a list is missing, or a record refers to none", name);
    return all->failed ? report_no_memory() : DONE;
}

outcome records_add_text(records *all, const char *name, const char *text)
{
    /* Counts are unsigned, and may pass the range of Jansson's integers. */
    json_error_t fault = {0};
    json_t *root = json_loads(text, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &fault);
    outcome result = root ? document_add(all, name, root) : syntax_report(name, &fault);
    json_decref(root);
    return result;
}

/* ---- Idle lanes ---- */

static bool lane_is_used(const records *all, const json_t *lane)
{
    const json_t *lists[] = {all->kernels, all->transfers, all->events};
    for (size_t list = 0; list < 3; list++)
        for (size_t i = 0; i < json_array_size(lists[list]); i++)
            if (record_lane(all, json_array_get(lists[list], i)) == lane)
                return true;
    return false;
}

static bool lane_is_spare(const records *all, const json_t *lane)
{
    bool twin = false;
    EACH_ITEM(other, all->lanes)
    {
        twin |= other != lane &&
                strcmp(member_string(other, "label"), member_string(lane, "label")) == 0;
    }
    return twin && !lane_is_used(all, lane);
}

void lanes_prune(records *all)
{
    const json_t *lists[] = {all->kernels, all->transfers, all->events};
    json_t *lanes = all->lanes;
    for (size_t at = json_array_size(lanes); at-- > 0;) {
        if (!lane_is_spare(all, json_array_get(lanes, at)))
            continue;
        json_array_remove(lanes, at);
        for (size_t list = 0; list < 3; list++) {
            for (size_t i = 0; i < json_array_size(lists[list]); i++) {
                json_t *index = json_object_get(json_array_get(lists[list], i), "lane");
                if (json_real_value(index) > (double)at)
                    json_real_set(index, json_real_value(index) - 1);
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
    const char *complaint = text ? utf8_complaint(text, size) : NULL;
    if (complaint)
        result = report_failure("%s is not a profile: %s", path, complaint);
    else if (text)
        result = records_add_text(all, path, text + utf8_mark_length(text, size));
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
