/* The table of devices, and every call that changes it. */
#include "compat/devices.h"

#include "compat/settings.h"
#include "support/environment.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_DEVICES = 64
};

typedef struct device_entry {
    const lz_device_info *info; /* NULL once an added context is deleted */
    int index;                  /* in Lazuli's list */
    lz_context *context;
    bool added, exposed;
} device_entry;

static struct {
    pthread_mutex_t lock;
    lz_device_list *list;
    device_entry entries[MAX_DEVICES];
    int count;
    int initial;           /* the device that a thread starts on */
    bool first_is_default; /* so that it opens with all that LAZULI_DEVICE says */
    char *cache_folder;
} table = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local int active = DEVICE_ACTIVE; /* until the thread first needs one */

static af_err lazuli_error(const char *name)
{
    return error_set(error_code_of(lz_last_status()), "%s: %s", name, lz_last_error());
}

static void entry_append(int index, int kind)
{
    const lz_device_info *info = table.list->devices[index];
    if (table.count < MAX_DEVICES && (kind == ANY_KIND || (int)info->kind == kind))
        table.entries[table.count++] = (device_entry){.info = info, .index = index};
}

static int initial_choose(void)
{
    int number = setting_number("AF_OPENCL_DEFAULT_DEVICE", table.count);
    if (number >= 0)
        return number;
    int kind = setting_kind("AF_OPENCL_DEFAULT_DEVICE_TYPE");
    for (int device = 0; device < table.count; device++)
        if ((int)table.entries[device].info->kind == kind)
            return device;
    if (kind != ANY_KIND)
        setting_ignore("AF_OPENCL_DEFAULT_DEVICE_TYPE", "there is no such device");
    return 0;
}

static af_err table_fill(const char *name)
{
    if (!table.list)
        table.list = lz_list_devices();
    int first = table.list ? lz_find_device(NULL) : -1;
    if (first < 0 || (size_t)first >= table.list->device_count)
        return lazuli_error(name);
    int kind = backend_is_cpu ? LZ_DEVICE_CPU : setting_kind("AF_OPENCL_DEVICE_TYPE");
    entry_append(first, kind);
    table.first_is_default = table.count == 1;
    for (int index = 0; (size_t)index < table.list->device_count; index++)
        if (index != first)
            entry_append(index, kind);
    if (table.count == 0)
        return error_set(AF_ERR_DRIVER, "%s: there is no OpenCL %s", name,
                         backend_is_cpu ? "CPU device" : "device of AF_OPENCL_DEVICE_TYPE");
    table.initial = backend_is_cpu ? 0 : initial_choose();
    return AF_SUCCESS;
}

/* The table is locked until table_unlock, even if this fails. */
static af_err table_lock(const char *name)
{
    pthread_mutex_lock(&table.lock);
    return table.count > 0 ? AF_SUCCESS : table_fill(name);
}

static af_err table_unlock(af_err code)
{
    pthread_mutex_unlock(&table.lock);
    return code;
}

static af_err table_lock_at(const char *name, int device)
{
    af_err code = table_lock(name);
    if (code || (device >= 0 && device < table.count && table.entries[device].info))
        return code;
    return error_set(AF_ERR_ARG, "%s: there is no device %d; the last is %d", name, device,
                     table.count - 1);
}

static lz_options options_now(void)
{
    lz_options options = LZ_OPTIONS_INIT;
    options.cache_dir = table.cache_folder;
    if (!options.cache_dir && !environment_get("LAZULI_CACHE_DIR"))
        options.cache_dir = environment_get("AF_JIT_KERNEL_CACHE_DIRECTORY");
    return options;
}

static af_err entry_open(const char *name, device_entry *entry)
{
    if (entry->context)
        return AF_SUCCESS;
    char index[16];
    snprintf(index, sizeof index, "%d", entry->index);
    lz_options options = options_now();
    options.device = entry == table.entries && table.first_is_default ? NULL : index;
    entry->context = lz_open(&options);
    return entry->context ? AF_SUCCESS : lazuli_error(name);
}

af_err device_open(const char *name, int *device, lz_context **context)
{
    if (*device == DEVICE_ACTIVE)
        *device = device_active();
    af_err code = table_lock_at(name, *device);
    if (!code)
        code = entry_open(name, &table.entries[*device]);
    *context = code ? NULL : table.entries[*device].context;
    return table_unlock(code);
}

af_err device_describe(const char *name, int device, const lz_device_info **info)
{
    af_err code = table_lock_at(name, device);
    *info = code ? NULL : table.entries[device].info;
    return table_unlock(code);
}

int device_active(void)
{
    if (active == DEVICE_ACTIVE) {
        active = table_lock("af_get_device") ? 0 : table.initial;
        table_unlock(AF_SUCCESS);
    }
    return active;
}

int device_count(void)
{
    int count = table_lock("af_get_device_count") ? 0 : table.count;
    table_unlock(AF_SUCCESS);
    return count;
}

void device_expose(const frame *f)
{
    pthread_mutex_lock(&table.lock);
    if (f->cx)
        table.entries[f->device].exposed = true;
    table_unlock(AF_SUCCESS);
}

af_err af_set_device(int device)
{
    af_err code = table_lock_at(__func__, device);
    if (!code)
        active = device;
    return table_unlock(code);
}

/* ---- The client's OpenCL objects ---- */

/* Locks the table, and finds a device by its objects; NULL stands for any context. A device has no
 * objects to compare before it is open, so a search by device alone opens each in turn. */
static af_err table_lock_by(const char *name, cl_device_id id, cl_context context, int *device)
{
    af_err code = table_lock(name);
    for (*device = 0; !code && *device < table.count; ++*device) {
        device_entry *entry = &table.entries[*device];
        if (entry->info && !context)
            (void)entry_open(name, entry);
        if (entry->context && lz_opencl_device(entry->context) == id &&
            (!context || lz_opencl_context(entry->context) == context))
            return AF_SUCCESS;
    }
    *device = -1;
    return code;
}

static af_err device_choose(const char *name, cl_device_id id, cl_context context)
{
    int device = -1;
    af_err code = table_lock_by(name, id, context, &device);
    if (device >= 0)
        active = device;
    else if (!code)
        code = error_set(AF_ERR_ARG, "%s: no device has those OpenCL objects", name);
    return table_unlock(code);
}

af_err afcl_set_device_id(cl_device_id id)
{
    return device_choose(__func__, id, NULL);
}

af_err afcl_set_device_context(cl_device_id dev, cl_context ctx)
{
    return ctx ? device_choose(__func__, dev, ctx)
               : error_set(AF_ERR_ARG, "%s: the context is NULL", __func__);
}

static af_err entry_add(const char *name, cl_device_id id, cl_context context,
                        cl_command_queue queue)
{
    if (table.count == MAX_DEVICES)
        return error_set(AF_ERR_RUNTIME, "%s: there are %d devices already", name, MAX_DEVICES);
    lz_options options = options_now();
    lz_context *opened = lz_opencl_open(&options, context, id, queue);
    if (!opened)
        return lazuli_error(name);
    int index = lz_device_index(opened);
    if (index < 0 || (size_t)index >= table.list->device_count) {
        lz_close(opened);
        return error_set(AF_ERR_ARG, "%s: the device is none of this machine's", name);
    }
    table.entries[table.count++] =
        (device_entry){table.list->devices[index], index, opened, .added = true, .exposed = true};
    return AF_SUCCESS;
}

af_err afcl_add_device_context(cl_device_id dev, cl_context ctx, cl_command_queue que)
{
    if (!dev || !ctx)
        return error_set(AF_ERR_ARG, "%s: the device or the context is NULL", __func__);
    int device = -1;
    af_err code = table_lock_by(__func__, dev, ctx, &device);
    return table_unlock(code || device >= 0 ? code : entry_add(__func__, dev, ctx, que));
}

/* The other devices keep their numbers, and the arrays of this one become invalid. */
af_err afcl_delete_device_context(cl_device_id dev, cl_context ctx)
{
    if (!ctx)
        return error_set(AF_ERR_ARG, "%s: the context is NULL", __func__);
    int device = -1;
    af_err code = table_lock_by(__func__, dev, ctx, &device);
    if (code || device < 0 || !table.entries[device].added)
        return table_unlock(
            code ? code : error_set(AF_ERR_ARG, "%s: the context was not added", __func__));
    lz_context *context = table.entries[device].context;
    table.entries[device] = (device_entry){0};
    while (!table.entries[table.count - 1].info)
        table.count--;
    if (active == device)
        active = table.initial;
    table_unlock(AF_SUCCESS);
    lz_close(context);
    return AF_SUCCESS;
}

/* ---- The kernel cache ---- */

static void array_note(array_record *record, void *any)
{
    (void)record;
    *(bool *)any = true;
}

/* A context keeps its folder, so those that are open have to start again. */
af_err af_set_kernel_cache_directory(const char *path, int override_env)
{
    if (!path || !*path)
        return error_set(AF_ERR_ARG, "%s: the path is NULL or empty", __func__);
    if (!override_env &&
        (environment_get("LAZULI_CACHE_DIR") || environment_get("AF_JIT_KERNEL_CACHE_DIRECTORY")))
        return AF_SUCCESS;
    bool in_use = false;
    handles_visit_arrays(array_note, &in_use);
    pthread_mutex_lock(&table.lock);
    if (table.cache_folder && strcmp(path, table.cache_folder) == 0)
        return table_unlock(AF_SUCCESS);
    for (int device = 0; device < table.count; device++)
        in_use |= table.entries[device].exposed;
    char *copy = in_use ? NULL : strdup(path);
    if (!copy)
        return table_unlock(error_set(in_use ? AF_ERR_RUNTIME : AF_ERR_NO_MEM, "%s: %s", __func__,
                                      in_use ? "a device is in use; call this before making arrays"
                                             : "out of memory"));
    free(table.cache_folder);
    table.cache_folder = copy;
    for (int device = 0; device < table.count; device++) {
        lz_close(table.entries[device].context);
        table.entries[device].context = NULL;
    }
    return table_unlock(AF_SUCCESS);
}

/* The length leaves out the final zero, which is written if there is room for it. Without a length,
 * the caller vouches for the room. */
af_err af_get_kernel_cache_directory(size_t *length, char *path)
{
    frame f;
    frame_begin(&f, __func__);
    pthread_mutex_lock(&table.lock);
    const char *folder = table.cache_folder ? table.cache_folder : lz_cache_dir(f.cx);
    size_t needed = strlen(folder), room = length ? *length : needed;
    if (!path)
        check_pointer(&f, length, "the length");
    else if (frame_require(&f, room >= needed, AF_ERR_SIZE, "the path needs %zu bytes", needed))
        memcpy(path, folder, needed + (room > needed));
    if (length && f.cx)
        *length = needed;
    pthread_mutex_unlock(&table.lock);
    return frame_finish(&f);
}
