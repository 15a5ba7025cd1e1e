#include "runtime/devices/drivers.h"

#include "jit/base/list.h"
#include "jit/base/text.h"
#include "runtime/system/division.h"
#include "runtime/system/process.h"
#include "support/driver_call.h"
#include "support/pocl_folder.h"

#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

extern char **environ;

/* ---- Starting ---- */

static private_folder pocl_folder;
static pid_t folder_owner;
static atomic_bool lacks_folder;

/* A destructor runs after the exit handlers, which may still build kernels. */
__attribute__((destructor)) static void pocl_folder_delete(void)
{
    if (folder_owner == getpid())
        private_folder_delete(&pocl_folder);
}

typedef struct listing {
    bool (*list)(void *data);
    void *data;
    bool has_pocl;
} listing;

static void listing_run(void *argument)
{
    listing *job = argument;
    job->has_pocl = job->list(job->data);
}

static bool linker_is_in(const char *folders)
{
    for (size_t length = 0; folders && *folders; folders += length + (folders[length] == ':')) {
        char linker[PATH_MAX];
        length = strcspn(folders, ":");
        if (snprintf(linker, sizeof linker, "%.*s/ld", (int)length, folders) < PATH_MAX &&
            access(linker, X_OK) == 0)
            return true;
    }
    return false;
}

/* NOLINTBEGIN(concurrency-mt-unsafe): the drivers can be told in no other way */

/* PoCL has clang link each kernel, and aborts if that finds no linker, as when there is no PATH. */
static void linker_provide(void)
{
    char usual[PATH_MAX] = "";
    if (!linker_is_in(getenv("PATH")) && confstr(_CS_PATH, usual, sizeof usual) > 0)
        (void)setenv("COMPILER_PATH", usual, 0);
}

/* PoCL reads its folder's name once. The host's children must not inherit one that will go. */
static void listing_run_first(void *argument)
{
    const listing *job = argument;
    const char *given = getenv(POCL_FOLDER_VARIABLE);
    char *hosts = given ? strdup(given) : NULL;
    if (hosts || !given)
        lacks_folder = !pocl_folder_provide(&pocl_folder);
    folder_owner = getpid();
    listing_run(argument);
    if (pocl_folder.path && hosts)
        (void)setenv(POCL_FOLDER_VARIABLE, hosts, 1);
    else if (pocl_folder.path)
        (void)unsetenv(POCL_FOLDER_VARIABLE);
    free(hosts);
    if (job->has_pocl)
        linker_provide();
    else
        private_folder_end(&pocl_folder);
}

/* NOLINTEND(concurrency-mt-unsafe) */

void drivers_enter(bool (*list)(void *data), void *data)
{
    /* Loaders and drivers start up on first use, and not all do so safely from two threads. */
    static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
    static bool started;
    listing job = {list, data, false};
    pthread_mutex_lock(&starting);
    driver_call_starting(started ? listing_run : listing_run_first, &job);
    /* PoCL's own handler has just been taken away, and the host may run kernels of its own. */
    if (!started && job.has_pocl)
        division_guard();
    process_note_driver(NULL);
    started = true;
    pthread_mutex_unlock(&starting);
}

bool drivers_lack_folder(void)
{
    return lacks_folder;
}

/* ---- Settings ---- */

/* By part of the platform's name, and the starts of the variables' names. NVIDIA's binary is PTX,
 * and its variables act only on what the driver makes of that. */
static const struct {
    const char *platform, *starts[16];
} settings[] = {
    {POCL_PLATFORM,
     {"POCL_EXTRA_BUILD_FLAGS", "POCL_WORK_GROUP_", "POCL_BINARY_SPECIALIZE_WG",
      "POCL_FORCE_PARALLEL_OUTER_LOOP", "POCL_FULL_REPLICATION_THRESHOLD", "POCL_WILOOPS_",
      "POCL_KERNELLIB_NAME", "POCL_LLVM_CPU_NAME", "POCL_OFFLINE_COMPILE", "POCL_VECTORIZER_FORCE_",
      "POCL_VECTORIZER_PREFER_", "POCL_CUDA_GPU_ARCH"}},
    {"Intel",
     {"CL_CONFIG_USE_", "CL_CONFIG_LLVM_OPTIONS", "CL_CONFIG_LTO_PM", "CL_CONFIG_REPLACE_IR_",
      "CL_CONFIG_CPU_TARGET_ARCH", "CL_CONFIG_CPU_VECTORIZER_MODE", "CL_CONFIG_CPU_O0_",
      "CL_CONFIG_CPU_EXPENSIVE_MEM_OPT", "CL_CONFIG_CPU_RT_LOOP_UNROLL_FACTOR",
      "CL_CONFIG_CPU_STREAMING_ALWAYS", "CL_CONFIG_CPU_REQD_SUB_GROUP_SIZE",
      "CL_CONFIG_CPU_SUB_GROUP_CONSTRUCTION"}},
    {"Intel",
     {"IGC_", "NEOReadDebugKeys", "InjectApiBuildOptions", "InjectInternalBuildOptions",
      "OverrideDefaultFP64Settings"}},
    {"AMD",
     {"AMD_OCL_BUILD_OPTIONS", "AMD_OCL_LINK_OPTIONS", "GPU_ENABLE_WAVE32_MODE",
      "GPU_ENABLE_WGP_MODE"}},
    {"Clover", {"CLOVER_EXTRA_"}},
    {"rusticl", {"RUSTICL_FEATURES", "RUSTICL_DEBUG"}},
    {"Oclgrind", {"OCLGRIND_BUILD_OPTIONS", "OCLGRIND_INTERACTIVE", "OCLGRIND_PCH_DIR"}}};

static bool variable_matters(const char *variable, const char *platform)
{
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        for (const char *const *start = settings[i].starts; *start; start++)
            if (strncmp(variable, *start, strlen(*start)) == 0 &&
                strstr(platform, settings[i].platform))
                return true;
    return false;
}

static int variables_compare(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Not through environment_get: a driver reads its variables in a privileged process too. */
bool driver_settings_append(char *name, size_t size, const char *platform)
{
    LIST(const char *) found = {0};
    text all = {0};
    for (char **variable = environ; variable && *variable; variable++)
        if (variable_matters(*variable, platform) && !list_push(&found, *variable))
            all.failed = true;
    if (found.count > 1)
        qsort((void *)found.items, found.count, sizeof *found.items, variables_compare);
    for (size_t i = 0; i < found.count; i++)
        text_print(&all, ", %s", found.items[i]);
    char hash[32];
    (void)snprintf(hash, sizeof hash, ", settings %016" PRIx64,
                   (uint64_t)XXH3_64bits(text_string(&all), all.length));
    size_t length = strnlen(name, size - sizeof hash);
    if (all.length > 0)
        (void)snprintf(name + length, size - length, "%s",
                       all.length < size - length ? text_string(&all) : hash);
    bool whole = !all.failed;
    text_free(&all);
    list_free(&found);
    return whole;
}
