/* lazuli devices: the OpenCL platforms and their devices. */
#include "cli/flags.h"
#include "cli/quote.h"
#include "cli/units.h"

#include <inttypes.h>
#include <lazuli.h>
#include <string.h>

static const char help[] =
    "Usage: lazuli devices [OPTION]...\n"
    "\n"
    "Lists the OpenCL platforms and their devices. A star marks the default device.\n"
    "\n"
    "Options:\n"
    "  --all            also show every property of each platform and device\n"
    "  --json           write all of that as JSON\n"
    "  --device DEVICE  mark the device that this choice gives\n"
    "\n"
    "DEVICE, here and in LAZULI_DEVICE, is gpu, cpu, an index, or part of a name.\n"
    "DEVICE:N takes only N of its compute units, and leaves the rest to the host.\n"
    "\n"
    "Exit status: 0, 1 if there is no device to mark, 2 for wrong usage.\n"
    "\n"
    "Examples:\n"
    "  lazuli devices --all\n"
    "  LAZULI_DEVICE=cpu:4 lazuli run 'sum(arange(1000))'\n";

enum {
    JSON_VERSION = 1,
    NAME_COLUMNS = 52
};

static const char *const kind_names[] = {"cpu", "gpu", "accelerator", "other"};

static const char *bool_name(bool value)
{
    return value ? "true" : "false";
}

/* ---- For people ---- */

static void property_print(const lz_property *property, int indent)
{
    printf("%*s%-*s", indent, "", NAME_COLUMNS, property->name);
    if (property->kind == LZ_PROPERTY_NAMES) {
        for (const char *at = property->text; *at; at++)
            if (*at == ' ')
                printf("\n%*s", indent + NAME_COLUMNS, "");
            else
                putchar(*at);
    } else {
        printf("%s%s%s", property->text, *property->unit ? " " : "", property->unit);
    }
    if (strcmp(property->unit, "bytes") == 0 && property->number >= 1024)
        printf(" (%s)", bytes_spell(property->number).text);
    puts(*property->text ? "" : "(none)");
}

static void properties_print(lz_properties properties, int indent)
{
    for (size_t i = 0; i < properties.count; i++)
        property_print(properties.items[i], indent);
}

static void device_print(const lz_device_info *device, size_t index, bool is_default)
{
    printf("%c %zu: %s%s\n", is_default ? '*' : ' ', index, device->name,
           is_default ? " (default)" : "");
    printf("     %s, %d compute unit%s%s, %s of %smemory, arrays up to %s, %s\n",
           kind_names[device->kind], device->compute_units, device->compute_units == 1 ? "" : "s",
           device->divisible ? " (divisible)" : "", bytes_spell(device->memory_bytes).text,
           device->shares_memory ? "shared " : "", bytes_spell(device->largest_buffer_bytes).text,
           device->doubles ? "float64" : "no float64");
    printf("     %s, driver %s\n", device->version, device->driver_version);
}

static void list_print(const lz_device_list *list, int chosen, bool all)
{
    for (size_t p = 0; p < list->platform_count; p++) {
        const lz_platform_info *platform = list->platforms[p];
        printf("%s%s: %s\n", p > 0 ? "\n" : "", platform->name, platform->version);
        if (all)
            properties_print(platform->properties, 5);
        size_t shown = 0;
        for (size_t i = 0; i < list->device_count; i++) {
            if (list->devices[i]->platform != platform)
                continue;
            shown++;
            device_print(list->devices[i], i, (int)i == chosen);
            if (all)
                properties_print(list->devices[i]->properties, 5);
        }
        if (shown == 0)
            puts("  no device is available");
    }
}

/* ---- For programs ---- */

static void items_write(const lz_property *property)
{
    putchar('[');
    for (const char *at = property->text; *at;) {
        size_t length = strcspn(at, " ");
        if (property->kind == LZ_PROPERTY_NAMES)
            bytes_quote(stdout, at, length);
        else
            fwrite(at, 1, length, stdout);
        at += length;
        if (*at == ' ' && *++at)
            fputs(", ", stdout);
    }
    putchar(']');
}

/* The last member of an object, and its end. */
static void properties_write(lz_properties properties)
{
    fputs("      \"properties\": {", stdout);
    for (size_t i = 0; i < properties.count; i++) {
        const lz_property *property = properties.items[i];
        printf("%s\n        \"%s\": ", i > 0 ? "," : "", property->name);
        if (property->kind == LZ_PROPERTY_TEXT)
            string_quote(stdout, property->text);
        else if (property->kind == LZ_PROPERTY_NAMES || property->kind == LZ_PROPERTY_NUMBERS)
            items_write(property);
        else
            fputs(property->text, stdout);
    }
    fputs("\n      }\n    }", stdout);
}

static void member_write(const char *name, const char *value)
{
    printf("      \"%s\": ", name);
    string_quote(stdout, value);
    puts(",");
}

static void identity_write(size_t index, const char *name, const char *vendor, const char *version)
{
    printf("%s\n    {\n      \"index\": %zu,\n", index > 0 ? "," : "", index);
    member_write("name", name);
    member_write("vendor", vendor);
    member_write("version", version);
}

static void device_write(const lz_device_list *list, size_t index, bool is_default)
{
    const lz_device_info *device = list->devices[index];
    size_t platform = 0;
    while (list->platforms[platform] != device->platform)
        platform++;
    identity_write(index, device->name, device->vendor, device->version);
    member_write("driver_version", device->driver_version);
    member_write("kind", kind_names[device->kind]);
    printf("      \"platform\": %zu,\n      \"default\": %s,\n      \"compute_units\": %d,\n"
           "      \"memory_bytes\": %" PRIu64 ",\n      \"largest_buffer_bytes\": %" PRIu64 ",\n"
           "      \"doubles\": %s,\n      \"shares_memory\": %s,\n      \"divisible\": %s,\n",
           platform, bool_name(is_default), device->compute_units, device->memory_bytes,
           device->largest_buffer_bytes, bool_name(device->doubles),
           bool_name(device->shares_memory), bool_name(device->divisible));
    properties_write(device->properties);
}

static void list_write(const lz_device_list *list, int chosen)
{
    printf("{\n  \"version\": %d,\n  \"platforms\": [", JSON_VERSION);
    for (size_t i = 0; i < list->platform_count; i++) {
        const lz_platform_info *platform = list->platforms[i];
        identity_write(i, platform->name, platform->vendor, platform->version);
        properties_write(platform->properties);
    }
    fputs("\n  ],\n  \"devices\": [", stdout);
    for (size_t i = 0; i < list->device_count; i++)
        device_write(list, i, (int)i == chosen);
    puts("\n  ]\n}");
}

/* ---- The command ---- */

static outcome devices_perform(int count, char **arguments)
{
    bool all = false, json = false;
    const char *choice = NULL;
    const flag flags[] = {
        {"--all", .given = &all}, {"--json", .given = &json}, {"--device", .value = &choice}, {0}};
    if (flags_read(&(flag_set){.own = flags}, count, arguments) != DONE)
        return MISUSED;
    lz_device_list *list = lz_list_devices();
    if (!list)
        return report_last_error();
    int chosen = lz_find_device(choice);
    if (json)
        list_write(list, chosen);
    else
        list_print(list, chosen, all);
    lz_device_list_free(list);
    outcome result = output_flush();
    if (chosen < 0)
        return report_last_error();
    return result;
}

const command devices_command = {"devices", "list the OpenCL devices and their properties", help,
                                 devices_perform};
