/* The builder: a process that compiles kernels for the library. runtime/caching/orders.h says how
 * it is started and spoken to. Whenever it cannot go on it just ends, and the library builds. */
#define _GNU_SOURCE /* NOLINT: for flock and nice */
#include "runtime/caching/compile.h"
#include "runtime/caching/cubin.h"
#include "runtime/caching/cuda.h"
#include "runtime/caching/levels.h"
#include "runtime/caching/orders.h"
#include "support/descriptor.h"
#include "support/pocl_folder.h"

#include <dirent.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    TURN_SECONDS = 60 /* that an heir waits for those before it */
};

/* A build in the background must end even while the host keeps every core busy. */
static const int niceness[BUILDER_ROLES] = {
    [ROLE_URGENT] = 0, [ROLE_SAVER] = 10, [ROLE_BACKGROUND] = 4, [ROLE_HEIR] = 19};

static builder_role role;
static const char *device_choice;
static runtime context; /* only as much of one as building needs */
static private_folder scratch;

/* ---- The process ---- */

/* The drivers' destructors have nothing to save. */
static _Noreturn void process_end(void)
{
    private_folder_delete(&scratch);
    _exit(0);
}

static void signal_take(int number)
{
    (void)number;
    process_end();
}

/* A driver that crashes here leaves neither its folder nor a core file. */
static void signals_arrange(void)
{
    static const int fatal[] = {SIGTERM, SIGHUP,  SIGINT, SIGALRM,
                                SIGABRT, SIGSEGV, SIGBUS, SIGXFSZ};
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        sigaction(fatal[i], &(struct sigaction){.sa_handler = signal_take}, NULL);
}

/* Someone may be waiting for the end of a pipe that the host left open. */
static void descriptors_close(void)
{
    DIR *listing = opendir("/proc/self/fd");
    if (!listing)
        process_end();
    for (const struct dirent *found; (found = readdir(listing));) {
        int file = (int)strtol(found->d_name, NULL, 10);
        if (file > CACHE_DESCRIPTOR && file != dirfd(listing))
            close(file);
    }
    closedir(listing);
}

/* What may outlast the host keeps out of the drivers' caches, which the user may be deleting. The
 * path leads nowhere once the folder is gone, so that PoCL cannot make it again. */
static bool drivers_isolate(void)
{
    char path[64];
    if (!private_folder_create(&scratch, true))
        return false;
    (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)getpid(), scratch.lock);
    /* NOLINTNEXTLINE(concurrency-mt-unsafe): there is no other thread yet */
    return setenv(POCL_FOLDER_VARIABLE, path, 1) == 0 && setenv("CUDA_CACHE_DISABLE", "1", 1) == 0;
}

/* ---- The device ---- */

/* An heir must not take a device from the user's next process. */
static bool device_open(void)
{
    if (context.device.id)
        return true;
    bool has_folder = role >= ROLE_BACKGROUND ? drivers_isolate() : pocl_folder_provide(&scratch);
    if (!has_folder || device_choose(device_choice, &context.device) != NULL)
        return false;
    context.assembler = assembler_open(&context.device);
    return !assembler_device_is_exclusive(context.assembler);
}

/* The host's environment may have changed since it started its drivers. */
static bool device_suits(const cache_entry *recipe)
{
    return device_open() && strcmp(recipe->is.platform, context.device.platform_name) == 0 &&
           strcmp(recipe->is.device, context.device.name) == 0 &&
           strcmp(recipe->is.driver, context.device.driver) == 0;
}

static cache_entry *recipe_build(const cache_entry *recipe, warming grids)
{
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                          (cl_context_properties)context.device.platform, 0};
    if (!context.opencl)
        context.opencl = clCreateContext(properties, 1, &context.device.id, NULL, NULL, NULL);
    if (!context.opencl)
        process_end();
    cache_entry *stored = NULL;
    error_release(binary_build(&context, recipe, grids, &stored));
    return stored;
}

/* ---- Orders ---- */

/* NULL when there are no more. */
static cache_entry *order_read(order_heading *heading)
{
    if (poll(&(struct pollfd){ORDERS_DESCRIPTOR, POLLIN, 0}, 1, IDLE_SECONDS * 1000) <= 0)
        return NULL;
    unsigned char *start = descriptor_read(ORDERS_DESCRIPTOR, sizeof *heading);
    if (!start)
        return NULL;
    memcpy(heading, start, sizeof *heading);
    free(start);
    unsigned char *bytes =
        heading->size <= ENTRY_MAX_SIZE ? descriptor_read(ORDERS_DESCRIPTOR, heading->size) : NULL;
    const char *damage = NULL;
    cache_entry *recipe = bytes ? entry_parse(bytes, heading->size, &damage) : NULL;
    free(bytes);
    return recipe;
}

/* A signal waits, so that no unfinished file stays. */
static bool entry_save(const cache_entry *stored)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool saved = stored && levels_save(&context, stored);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return saved;
}

static bool order_answer(const cache_entry *recipe, warming grids)
{
    if (!device_suits(recipe))
        return false;
    cache_entry *stored = recipe_build(recipe, grids);
    order_heading heading = {.saved = entry_save(stored), .size = stored ? stored->size : 0};
    bool sent = send(ORDERS_DESCRIPTOR, &heading, sizeof heading, MSG_NOSIGNAL) > 0 &&
                (!stored || send(ORDERS_DESCRIPTOR, stored->bytes, stored->size, MSG_NOSIGNAL) ==
                                (ssize_t)stored->size);
    entry_release(stored);
    return sent;
}

/* An earlier heir may have done it, and then no driver need start. */
static bool order_inherit(const cache_entry *recipe, warming grids)
{
    struct stat folder;
    if (fstat(CACHE_DESCRIPTOR, &folder) != 0 || folder.st_nlink == 0)
        return false;
    cache_entry *stored = levels_find(&context, recipe, LEVEL_DISK);
    bool goes_on = (stored && !platform_is_nvidias(recipe->is.platform)) || device_suits(recipe);
    if (goes_on && !stored) {
        stored = recipe_build(recipe, grids);
        goes_on = !stored || entry_save(stored);
    }
    if (goes_on && stored)
        entry_release(cubin_obtain(&context, stored, NULL));
    entry_release(stored);
    return goes_on;
}

/* Heirs of one cache take turns, or a row of short processes would fill the memory with them. */
static void turn_await(void)
{
    alarm(TURN_SECONDS);
    (void)flock(CACHE_DESCRIPTOR, LOCK_EX);
    alarm(0);
}

int main(int count, char **arguments)
{
    if (count != 4 || strtoul(arguments[1], NULL, 10) >= BUILDER_ROLES) {
        (void)fputs("lazuli-builder is for the library's own use\n", stderr);
        return 2;
    }
    role = (builder_role)strtoul(arguments[1], NULL, 10);
    device_choice = arguments[2];
    descriptors_close();
    signals_arrange();
    (void)!nice(niceness[role]);
    char folder[32];
    (void)snprintf(folder, sizeof folder, "/proc/self/fd/%d", CACHE_DESCRIPTOR);
    context.options.cache_dir = folder;
    context.options.cache_max = strtoull(arguments[3], NULL, 10);
    context.options.no_disk_cache = context.options.cache_max == 0;
    bool goes_on = levels_open(&context) == NULL;
    if (role == ROLE_HEIR)
        turn_await();
    order_heading heading;
    for (cache_entry *recipe; goes_on && (recipe = order_read(&heading)); entry_release(recipe))
        goes_on = role == ROLE_HEIR ? order_inherit(recipe, heading.warming)
                                    : order_answer(recipe, heading.warming);
    process_end();
}
