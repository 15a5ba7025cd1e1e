#include "runtime/devices/properties.h"

#include "jit/base/list.h"
#include "runtime/devices/device.h"
#include "runtime/devices/property_table.h"

#include <inttypes.h>
#include <string.h>

/* What the driver wrote. A short answer reads as zeros, so no driver can cause a wild read. */
typedef struct answer {
    unsigned char *bytes;
    size_t size;
} answer;

static uint64_t answer_number(answer given, size_t offset, size_t width)
{
    uint64_t wide = 0;
    uint32_t narrow = 0;
    if (offset + width > given.size)
        return 0;
    if (width == sizeof wide)
        memcpy(&wide, given.bytes + offset, width);
    else if (width == sizeof narrow)
        memcpy(&narrow, given.bytes + offset, width);
    else if (width == 1)
        narrow = given.bytes[offset];
    return wide | narrow;
}

/* ---- Decoding ---- */

static void word_begin(text *out)
{
    text_put(out, out->length > 0 ? " " : "");
}

static void words_write(text *out, const char *words)
{
    while (*(words += strspn(words, " ;"))) {
        size_t length = strcspn(words, " ;");
        word_begin(out);
        text_append(out, words, length);
        words += length;
    }
}

/* Some drivers pad their names. */
static void trimmed_write(text *out, const char *padded)
{
    padded += strspn(padded, " ");
    size_t length = strlen(padded);
    while (length > 0 && padded[length - 1] == ' ')
        length--;
    text_append(out, padded, length);
}

static void constant_write(text *out, const opencl_name *names, uint64_t value)
{
    const char *name = opencl_name_of(names, (int64_t)value);
    word_begin(out);
    if (name)
        text_put(out, name);
    else
        text_print(out, "0x%" PRIX64, value);
}

static void version_write(text *out, uint64_t packed)
{
    text_print(out, "%d.%d.%d", (int)(packed >> 22), (int)(packed >> 12 & 1023),
               (int)(packed & 4095));
}

/* Each is a cl_name_version. */
static void versioned_names_write(text *out, answer given)
{
    enum {
        NAME_BYTES = 64,
        ENTRY_BYTES = 4 + NAME_BYTES
    };
    for (size_t at = 0; at + ENTRY_BYTES <= given.size; at += ENTRY_BYTES) {
        word_begin(out);
        for (size_t i = at + 4; i < at + ENTRY_BYTES && given.bytes[i]; i++)
            text_print(out, "%c", given.bytes[i] == ' ' ? '_' : given.bytes[i]);
        text_put(out, ":");
        version_write(out, answer_number(given, at, 4));
    }
}

/* A handle is shown as the name of what it stands for. */
static void handle_write(text *out, answer given, bool is_platform)
{
    void *handle = NULL;
    if (given.size == sizeof handle)
        memcpy(&handle, given.bytes, sizeof handle);
    if (!handle)
        return;
    size_t size;
    char *name = is_platform ? opencl_query(handle, NULL, CL_PLATFORM_NAME, &size)
                             : opencl_query(NULL, handle, CL_DEVICE_NAME, &size);
    if (name)
        trimmed_write(out, name);
    out->failed |= !name;
    free(name);
}

static lz_property_kind list_decode(text *out, const property_row *row, answer given)
{
    for (size_t at = 0; at < given.size; at += sizeof(size_t)) {
        uint64_t item = answer_number(given, at, sizeof(size_t));
        if (!row->names)
            text_print(out, "%s%" PRIu64, at > 0 ? " " : "", item);
        else if (item != 0)
            constant_write(out, row->names, item);
    }
    return row->names ? LZ_PROPERTY_NAMES : LZ_PROPERTY_NUMBERS;
}

static void text_decode(text *out, const property_row *row, answer given)
{
    switch (row->form) {
    case FORM_CONSTANT:
        constant_write(out, row->names, answer_number(given, 0, given.size));
        break;
    case FORM_PLATFORM:
    case FORM_DEVICE:
        handle_write(out, given, row->form == FORM_PLATFORM);
        break;
    case FORM_VERSION:
        version_write(out, answer_number(given, 0, 4));
        break;
    case FORM_UUID:
        for (size_t i = 0; i < given.size; i++)
            text_print(out, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", given.bytes[i]);
        break;
    case FORM_PCI_ADDRESS:
        text_print(out, "%04" PRIx64 ":%02" PRIx64 ":%02" PRIx64 ".%" PRIx64,
                   answer_number(given, 0, 4), answer_number(given, 4, 4),
                   answer_number(given, 8, 4), answer_number(given, 12, 4));
        break;
    case FORM_AMD_TOPOLOGY: /* a type, which is 1 for PCI Express; 17 unused bytes; the address */
        if (answer_number(given, 0, 4) == 1)
            text_print(out, "%02" PRIx64 ":%02" PRIx64 ".%" PRIx64, answer_number(given, 21, 1),
                       answer_number(given, 22, 1), answer_number(given, 23, 1));
        break;
    default:
        trimmed_write(out, (const char *)given.bytes);
    }
}

static lz_property answer_decode(text *out, const property_row *row, answer given)
{
    static const char *const units[] = {
        [FORM_BOOL] = "",        [FORM_NUMBER] = "",       [FORM_BYTES] = "bytes",
        [FORM_BITS] = "bits",    [FORM_MEGAHERTZ] = "MHz", [FORM_NANOSECONDS] = "ns",
        [FORM_KIBIBYTES] = "KiB"};
    lz_property decoded = {.name = row->name,
                           .unit = row->form < COUNT_OF(units) ? units[row->form] : "",
                           .kind = LZ_PROPERTY_NAMES};
    if (row->form <= FORM_NANOSECONDS || row->form == FORM_CONSTANT || row->form == FORM_FLAGS)
        decoded.number = answer_number(given, 0, given.size);
    if (row->form == FORM_BOOL) {
        decoded.kind = LZ_PROPERTY_BOOL;
        text_put(out, decoded.number ? "true" : "false");
    } else if (row->form <= FORM_NANOSECONDS) {
        decoded.kind = LZ_PROPERTY_NUMBER;
        text_print(out, "%" PRIu64, decoded.number);
    } else if (row->form == FORM_KIBIBYTES || row->form == FORM_SIZES ||
               row->form == FORM_PARTITION) {
        decoded.kind = list_decode(out, row, given);
    } else if (row->form == FORM_FLAGS) {
        for (uint64_t left = decoded.number; left != 0; left &= left - 1)
            constant_write(out, row->names, left & -left);
    } else if (row->form == FORM_WORDS) {
        words_write(out, (const char *)given.bytes);
    } else if (row->form == FORM_VERSIONED_NAMES) {
        versioned_names_write(out, given);
    } else {
        decoded.kind = LZ_PROPERTY_TEXT;
        text_decode(out, row, given);
    }
    return decoded;
}

/* ---- Gathering ---- */

/* One allocation, with the text after the struct. NULL when memory runs out. */
static lz_property *property_make(const property_row *row, answer given)
{
    text value = {0};
    lz_property decoded = answer_decode(&value, row, given);
    lz_property *made = value.failed ? NULL : malloc(sizeof *made + value.length + 1);
    if (made) {
        *made = decoded;
        made->text = memcpy(made + 1, text_string(&value), value.length + 1);
    }
    text_free(&value);
    return made;
}

/* Another vendor may give the same number another meaning, so a query needs its extension. */
static bool row_offered(const property_row *row, const char *version, const char *extensions)
{
    if (row->extension)
        return strstr(extensions, row->extension) != NULL;
    bool readable = strlen(version) >= 10 && strncmp(version, "OpenCL ", 7) == 0;
    return row->version <= (readable ? (version[7] - '0') * 10 + version[9] - '0' : 12);
}

bool properties_gather(lz_properties *properties, cl_platform_id platform, cl_device_id id)
{
    LIST(const lz_property *) found = {0};
    size_t size;
    char *version = opencl_query(platform, id, id ? CL_DEVICE_VERSION : CL_PLATFORM_VERSION, &size);
    char *extensions =
        opencl_query(platform, id, id ? CL_DEVICE_EXTENSIONS : CL_PLATFORM_EXTENSIONS, &size);
    bool whole = version && extensions;
    for (const property_row *row = id ? device_properties : platform_properties; whole && row->name;
         row++) {
        if (!row_offered(row, version, extensions))
            continue;
        answer given;
        given.bytes = opencl_query(platform, id, row->query, &given.size);
        whole = given.bytes && list_reserve(&found, found.count + 1);
        if (whole && given.size != QUERY_REFUSED) {
            found.items[found.count] = property_make(row, given);
            whole = found.items[found.count++] != NULL;
        }
        free(given.bytes);
    }
    free(version);
    free(extensions);
    *properties = (lz_properties){found.count, found.items};
    return whole;
}

void properties_free(lz_properties *properties)
{
    for (size_t i = 0; i < properties->count; i++)
        free((void *)properties->items[i]);
    free((void *)properties->items);
}

const lz_property *lz_property_named(lz_properties properties, const char *name)
{
    for (size_t i = 0; name && i < properties.count; i++)
        if (strcmp(properties.items[i]->name, name) == 0)
            return properties.items[i];
    return NULL;
}
