#define _GNU_SOURCE /* NOLINT: for clone, dladdr and environ */
#include "runtime/caching/builder.h"

#include "runtime/caching/levels.h"
#include "support/environment.h"
#include "support/path.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* From the library's folder, as cmake/library.cmake has it. */
#define BUILDER_FOLDER "liblazuli"
#define BUILDER_NAME "lazuli-builder"

enum {
    GLANCE_MILLISECONDS = 5,
    PARTING_MILLISECONDS = 1000,
    GO_BETWEEN_STACK = 32 << 10,
    MOST_ORPHANS = 64
};

/* glibc's other name for clone. A host's ThreadSanitizer takes the usual one for a fork, and fails.
 */
/* NOLINTNEXTLINE */
__attribute__((weak)) int __clone(int (*run)(void *), void *stack, int flags, void *argument, ...);

/* ---- Finding the program ---- */

/* The library may lie in a folder such as /tmp, where anyone could put something beside it. */
static bool path_is_owned_like(const char *path, const char *library)
{
    struct stat own, theirs;
    return path && lstat(path, &own) == 0 && stat(library, &theirs) == 0 &&
           own.st_uid == theirs.st_uid;
}

static char *builder_beside(const char *library)
{
    const char *name = strrchr(library, '/');
    char *parent = strndup(library, (size_t)(name - library));
    char *folder = parent ? path_join(parent, BUILDER_FOLDER) : NULL;
    char *path = folder ? path_join(folder, BUILDER_NAME) : NULL;
    bool found = strncmp(name, "/liblazuli.so", strlen("/liblazuli.so")) == 0 &&
                 path_is_owned_like(folder, library) && path_is_owned_like(path, library);
    free(parent);
    free(folder);
    if (found)
        return path;
    free(path);
    return NULL;
}

char *builder_locate(void)
{
    static const char here = 0;
    const char *chosen = environment_get("LAZULI_BUILDER");
    if (chosen)
        return strcmp(chosen, "none") == 0 ? NULL : realpath(chosen, NULL);
    Dl_info about;
    char *library =
        !getauxval(AT_SECURE) && dladdr(&here, &about) ? realpath(about.dli_fname, NULL) : NULL;
    char *path = library ? builder_beside(library) : NULL;
    free(library);
    return path;
}

/* ---- Starting ---- */

/* Orphans go to a container's first process, which may be the host. This notes a new process, and
 * reaps those of them that have ended. */
static void orphans_tend(pid_t started)
{
    static _Atomic pid_t orphans[MOST_ORPHANS];
    if (started > 0 && waitpid(started, NULL, WNOHANG) != 0)
        started = 0;
    for (size_t i = 0; i < MOST_ORPHANS; i++) {
        pid_t orphan = orphans[i], none = 0;
        if (orphan > 0 && waitpid(orphan, NULL, WNOHANG) != 0)
            atomic_compare_exchange_strong(&orphans[i], &orphan, 0);
        if (started > 0 && atomic_compare_exchange_strong(&orphans[i], &none, started))
            started = 0;
    }
}

typedef struct launch {
    char *const *line;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    pid_t process;
} launch;

static int go_between_run(void *argument)
{
    launch *l = argument;
    pid_t process = -1;
    if (posix_spawn(&process, l->line[0], &l->actions, &l->attributes, l->line, environ) == 0)
        l->process = process;
    return 0;
}

/* A child that never calls exec can end without a signal, unseen by the host's calls to wait. It
 * borrows this thread's memory, and its own child is an orphan from then on. */
static void launch_through_go_between(launch *l)
{
    _Alignas(16) char stack[GO_BETWEEN_STACK];
    sigset_t all, before;
    int cancellable;
    sigfillset(&all);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellable);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t go_between = (__clone ? __clone : clone)(go_between_run, stack + sizeof stack,
                                                   CLONE_VM | CLONE_VFORK, l);
    if (go_between > 0)
        waitpid(go_between, NULL, (int)__WCLONE);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_setcancelstate(cancellable, NULL);
    orphans_tend(l->process);
}

/* A group of its own keeps the terminal's signals from it. */
static bool launch_arrange(launch *l, int orders, int cache)
{
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    return posix_spawn_file_actions_adddup2(&l->actions, orders, ORDERS_DESCRIPTOR) == 0 &&
           posix_spawn_file_actions_addopen(&l->actions, 1, "/dev/null", O_WRONLY, 0) == 0 &&
           posix_spawn_file_actions_adddup2(&l->actions, 1, 2) == 0 &&
           posix_spawn_file_actions_adddup2(&l->actions, cache >= 0 ? cache : 1,
                                            CACHE_DESCRIPTOR) == 0 &&
           posix_spawnattr_setsigdefault(&l->attributes, &all) == 0 &&
           posix_spawnattr_setsigmask(&l->attributes, &none) == 0 &&
           posix_spawnattr_setflags(&l->attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK |
                                                        POSIX_SPAWN_SETPGROUP) == 0;
}

/* Moves it past the builder's fixed numbers, which a host may have left free. */
static int descriptor_raise(int file)
{
    if (file < 0 || file > CACHE_DESCRIPTOR)
        return file;
    int raised = fcntl(file, F_DUPFD_CLOEXEC, CACHE_DESCRIPTOR + 1);
    close(file);
    return raised;
}

pid_t builder_spawn(const runtime *cx, const char *path, builder_role role, int orders)
{
    orders = descriptor_raise(orders);
    if (orders < 0)
        return -1;
    int cache = descriptor_raise(store_open_folder(levels_store(cx)));
    char numbers[3][24];
    (void)snprintf(numbers[0], sizeof *numbers, "%d", (int)role);
    (void)snprintf(numbers[1], sizeof *numbers, "%d", cx->device.index);
    (void)snprintf(numbers[2], sizeof *numbers, "%" PRIu64, cache < 0 ? 0 : cx->options.cache_max);
    char *const line[] = {(char *)path, numbers[0], numbers[1], numbers[2], NULL};
    launch l = {.line = line, .process = -1};
    posix_spawn_file_actions_init(&l.actions);
    posix_spawnattr_init(&l.attributes);
    if ((cache >= 0 || role != ROLE_HEIR) && launch_arrange(&l, orders, cache))
        launch_through_go_between(&l);
    posix_spawn_file_actions_destroy(&l.actions);
    posix_spawnattr_destroy(&l.attributes);
    if (cache >= 0)
        close(cache);
    close(orders);
    return l.process;
}

bool builder_start(builder *made, const runtime *cx, const char *path, builder_role role)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    made->socket = descriptor_raise(ends[0]);
    made->process = builder_spawn(cx, path, role, ends[1]);
    if (made->socket >= 0 && made->process <= 0)
        close(made->socket);
    return made->socket >= 0 && made->process > 0;
}

/* ---- Talking ---- */

static bool socket_is_ready(const builder *b, short event, int milliseconds)
{
    return poll(&(struct pollfd){b->socket, event, 0}, 1, milliseconds) > 0;
}

/* Sends on POLLOUT, and receives on POLLIN. */
static bool bytes_pass(const builder *b, short event, const void *bytes, size_t size, patience *p)
{
    for (char *at = (char *)bytes, *end = at + size; at < end;) {
        while (!socket_is_ready(b, event, GLANCE_MILLISECONDS))
            if (!p->lasts(p))
                return false;
        size_t left = (size_t)(end - at);
        ssize_t count = event == POLLOUT ? send(b->socket, at, left, MSG_DONTWAIT | MSG_NOSIGNAL)
                                         : recv(b->socket, at, left, MSG_DONTWAIT);
        if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
            return false;
        at += count > 0 ? count : 0;
    }
    return true;
}

bool builder_order(const builder *b, const cache_entry *recipe, warming grids, patience *p)
{
    order_heading heading = {.warming = grids, .size = recipe->size};
    return bytes_pass(b, POLLOUT, &heading, sizeof heading, p) &&
           bytes_pass(b, POLLOUT, recipe->bytes, recipe->size, p);
}

bool builder_hear(const builder *b, cache_entry **stored, bool *saved, patience *p)
{
    order_heading heading = {0};
    *stored = NULL;
    if (!bytes_pass(b, POLLIN, &heading, sizeof heading, p) || heading.size > ENTRY_MAX_SIZE)
        return false;
    unsigned char *bytes = malloc(heading.size + 1);
    bool heard = bytes && bytes_pass(b, POLLIN, bytes, heading.size, p);
    const char *damage = NULL;
    if (heard)
        *stored = entry_parse(bytes, heading.size, &damage);
    *saved = heading.saved;
    free(bytes);
    return heard;
}

bool builder_has_ended(const builder *b)
{
    return socket_is_ready(b, POLLIN, 0);
}

uint64_t builder_time(const builder *b)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(b->process, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return UINT64_MAX;
    return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}

/* ---- Parting ---- */

/* Closing alone would not tell it, if the host has forked meanwhile. */
void builder_leave(builder *b)
{
    shutdown(b->socket, SHUT_RDWR);
    close(b->socket);
    orphans_tend(0);
}

/* Its number is its own for as long as it holds the socket. The group has its linker too. */
void builder_stop(builder *b)
{
    if (!socket_is_ready(b, 0, 0)) {
        kill(-b->process, SIGTERM);
        kill(-b->process, SIGCONT);
    }
    builder_leave(b);
}

void builder_dismiss(builder *b)
{
    shutdown(b->socket, SHUT_WR);
    (void)socket_is_ready(b, POLLIN, PARTING_MILLISECONDS);
    builder_leave(b);
}
