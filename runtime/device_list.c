/* The public list of platforms and devices. */
#include "runtime/context/context.h"
#include "runtime/devices/properties.h"
#include "support/environment.h"

#include <string.h>

typedef struct listing {
    lz_device_list list; /* first, so that it leads to the rest */
    lz_platform_info platforms[MAX_PLATFORMS];
    const lz_platform_info *platform_pointers[MAX_PLATFORMS];
    const lz_device_info **device_pointers;
    lz_device_info devices[];
} listing;

static const char *text_of(lz_properties properties, const char *name)
{
    const lz_property *found = lz_property_named(properties, name);
    return found ? found->text : "";
}

static bool platform_info_fill(lz_platform_info *info, cl_platform_id platform)
{
    if (!properties_gather(&info->properties, platform, NULL))
        return false;
    info->name = text_of(info->properties, "CL_PLATFORM_NAME");
    info->vendor = text_of(info->properties, "CL_PLATFORM_VENDOR");
    info->version = text_of(info->properties, "CL_PLATFORM_VERSION");
    return true;
}

static bool device_info_fill(lz_device_info *info, const device *found)
{
    if (!properties_gather(&info->properties, found->platform, found->id))
        return false;
    info->name = text_of(info->properties, "CL_DEVICE_NAME");
    info->vendor = text_of(info->properties, "CL_DEVICE_VENDOR");
    info->version = text_of(info->properties, "CL_DEVICE_VERSION");
    info->driver_version = text_of(info->properties, "CL_DRIVER_VERSION");
    info->memory_bytes = found->memory_bytes;
    info->largest_buffer_bytes = found->largest_buffer;
    info->kind = found->type & CL_DEVICE_TYPE_GPU           ? LZ_DEVICE_GPU
                 : found->type & CL_DEVICE_TYPE_CPU         ? LZ_DEVICE_CPU
                 : found->type & CL_DEVICE_TYPE_ACCELERATOR ? LZ_DEVICE_ACCELERATOR
                                                            : LZ_DEVICE_OTHER;
    info->compute_units = found->compute_units;
    info->doubles = device_limits_of(found, false).doubles;
    info->shares_memory = found->shares_memory;
    info->divisible = found->divisible;
    return true;
}

static bool listing_fill(listing *all, const device_list *found)
{
    all->device_pointers = calloc(found->count + 1, sizeof(lz_device_info *));
    all->list = (lz_device_list){found->platform_count, all->platform_pointers, found->count,
                                 all->device_pointers};
    bool whole = all->device_pointers != NULL;
    for (size_t p = 0; whole && p < found->platform_count; p++) {
        all->platform_pointers[p] = &all->platforms[p];
        whole = platform_info_fill(&all->platforms[p], found->platforms[p]);
        for (size_t i = 0; i < found->count; i++)
            if (found->items[i].platform == found->platforms[p])
                all->devices[i].platform = &all->platforms[p];
    }
    for (size_t i = 0; whole && i < found->count; i++) {
        all->device_pointers[i] = &all->devices[i];
        whole = device_info_fill(&all->devices[i], &found->items[i]);
    }
    return whole;
}

lz_device_list *lz_list_devices(void)
{
    error *forked = process_claim_drivers();
    if (forked) {
        error_report(forked);
        return NULL;
    }
    device_list found = {0};
    listing *all =
        devices_list(&found) ? calloc(1, sizeof *all + found.count * sizeof *all->devices) : NULL;
    bool whole = all && listing_fill(all, &found);
    list_free(&found);
    if (whole)
        return &all->list;
    lz_device_list_free(all ? &all->list : NULL);
    error_report(error_out_of_memory());
    return NULL;
}

void lz_device_list_free(lz_device_list *list)
{
    if (!list)
        return;
    listing *all = (listing *)list;
    for (size_t i = 0; i < list->platform_count; i++)
        properties_free(&all->platforms[i].properties);
    for (size_t i = 0; i < list->device_count; i++)
        properties_free(&all->devices[i].properties);
    free((void *)all->device_pointers);
    free(all);
}

int lz_find_device(const char *wanted)
{
    if (!wanted || !*wanted)
        wanted = environment_get("LAZULI_DEVICE");
    device found = {.index = -1};
    int units;
    error *failure = wanted && strcmp(wanted, "none") == 0
                         ? error_new(LZ_ERROR_NO_DEVICE, "\"none\" asks for no device")
                         : device_find(wanted, &found, &units);
    if (failure)
        error_report(failure);
    return failure ? -1 : found.index;
}

int lz_device_index(lz_context *context)
{
    graph *g = graph_lock(token_of(context));
    if (!g)
        return -1;
    int index = runtime_of(g)->device.id ? runtime_of(g)->device.index : -1;
    graph_unlock(g);
    return index;
}

int lz_device_units(lz_context *context)
{
    graph *g = graph_lock(token_of(context));
    if (!g)
        return 0;
    int units = runtime_of(g)->device.compute_units;
    graph_unlock(g);
    return units;
}
