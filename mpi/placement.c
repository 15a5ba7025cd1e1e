#include "mpi/placement.h"

#include "support/environment.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *option_text(const char *given, const char *variable)
{
    if (given && *given)
        return given;
    const char *value = environment_get(variable);
    return value ? value : "";
}

/* A choice of device, taken apart. */
typedef struct wish {
    bool by_kind, by_index;
    long units; /* 0 if it names none */
} wish;

static wish wish_parse(const char *choice)
{
    static const char digits[] = "0123456789";
    const char *colon = strrchr(choice, ':');
    bool has_units = colon && colon[1] && strspn(colon + 1, digits) == strlen(colon + 1);
    size_t length = has_units ? (size_t)(colon - choice) : strlen(choice);
    bool names_kind =
        length == 3 && (strncasecmp(choice, "gpu", 3) == 0 || strncasecmp(choice, "cpu", 3) == 0);
    return (wish){.by_kind = length == 0 || names_kind,
                  .by_index = length > 0 && length < 3 && strspn(choice, digits) == length,
                  .units = has_units ? strtol(colon + 1, NULL, 10) : 0};
}

/* Two platforms may list the same hardware, so only one is drawn on. */
static bool device_is_peer(const lz_device_info *device, const lz_device_info *best, wish wanted)
{
    if (wanted.by_index)
        return device == best;
    return device->platform == best->platform && device->kind == best->kind &&
           device->shares_memory == best->shares_memory &&
           (wanted.by_kind || strcmp(device->name, best->name) == 0);
}

static uint64_t kind_of(const lz_device_info *device, const lz_options *options)
{
    const char *texts[] = {device->name,
                           device->version,
                           device->driver_version,
                           device->platform->name,
                           device->platform->version,
                           option_text(options->kernel_form, "LAZULI_KERNEL_FORM"),
                           lz_version()};
    uint64_t kind = fingerprint_add(0, &options->math, sizeof options->math);
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        kind = fingerprint_add(kind, texts[i], strlen(texts[i]) + 1);
    return kind;
}

bool placement_choose(collective *c, const lz_options *options, int node_rank, int node_size,
                      placement *chosen)
{
    int best = lz_find_device(options->device);
    lz_device_list *list = best >= 0 ? lz_list_devices() : NULL;
    if (!list)
        return collective_check(c, lz_last_status());
    wish wanted = wish_parse(option_text(options->device, "LAZULI_DEVICE"));
    int peers = 1, index = best;
    for (int i = 0; i < (int)list->device_count; i++)
        peers += i != best && device_is_peer(list->devices[i], list->devices[best], wanted);
    int turn = node_rank % peers, sharers = (node_size - turn + peers - 1) / peers;
    for (int i = 0, seen = 0; i < (int)list->device_count; i++)
        if (device_is_peer(list->devices[i], list->devices[best], wanted) && seen++ == turn)
            index = i;
    const lz_device_info *device = list->devices[index];
    long units = wanted.units > 0 ? wanted.units : device->compute_units;
    if (wanted.units == 0 && !wanted.by_index && device->kind == LZ_DEVICE_CPU && device->divisible)
        units = units > sharers ? units / sharers : 1;
    (void)snprintf(chosen->device, sizeof chosen->device, "%d:%d", index, (int)units);
    chosen->kind = kind_of(device, options);
    lz_device_list_free(list);
    return true;
}
