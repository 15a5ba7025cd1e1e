/* A worker is this program again, with a socket as its standard input. It gets the path of a bundle
 * of sources, reads the index of one kernel at a time, and answers with a byte. At the end it
 * saves what it built. It ends when the socket closes, so none outlives the command. */
#include "cli/warm/workers.h"

#include "cli/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum {
    PATH_BYTES = 4096,
    PROGRESS_LINES = 10 /* where the output is no terminal */
};

outcome worker_serve(int count, char **arguments)
{
    if (count != 3)
        return report_misuse("%s is for the command's own use", WORKER_FLAG);
    lz_options options = LZ_OPTIONS_INIT;
    options.device = arguments[2];
    lz_bundle *bundle = lz_bundle_load_at(NULL, arguments[0]);
    lz_context *context = bundle ? lz_open(&options) : NULL;
    outcome result = context ? DONE : report_last_error();
    size_t index = 0;
    while (context && recv(STDIN_FILENO, &index, sizeof index, MSG_WAITALL) == sizeof index) {
        bool built = lz_bundle_build_at(NULL, bundle, context, index) == LZ_OK;
        if (!built)
            report("%s", lz_last_error());
        send(STDIN_FILENO, &built, sizeof built, MSG_NOSIGNAL);
    }
    if (context && *arguments[1] && lz_bundle_save_at(NULL, bundle, arguments[1]) != LZ_OK)
        result = report_last_error();
    lz_close(context);
    lz_bundle_free(bundle);
    return result;
}

/* ---- The command's side ---- */

typedef struct worker {
    pid_t process; /* 0 if there is none */
    size_t index;  /* of the kernel that it is building */
    char results[PATH_BYTES + 32];
} worker;

typedef struct worker_pool {
    build_order *order;
    temporary_folder folder;
    size_t size;
    char sources[PATH_BYTES + 32];
    worker *workers;
    struct pollfd *sockets; /* negative for a worker that is not building */
    size_t given, answered;
    outcome result;
} worker_pool;

static outcome worker_start(worker_pool *team, size_t number)
{
    worker *w = &team->workers[number];
    if (team->order->collect)
        snprintf(w->results, sizeof w->results, "%s/%zu.lzb", team->folder.scratch.path, number);
    const char *device = team->order->device ? team->order->device : "";
    const char *line[] = {"lazuli", "warm", WORKER_FLAG, team->sources, w->results, device, NULL};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return report_failure("cannot start a worker: %s", strerror(errno));
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    int code = posix_spawn_file_actions_init(&actions);
    if (code == 0) {
        code = posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
        if (code == 0)
            code =
                posix_spawn(&w->process, "/proc/self/exe", &actions, NULL, (char **)line, environ);
        posix_spawn_file_actions_destroy(&actions);
    }
    close(ends[1]);
    if (code != 0) {
        close(ends[0]);
        return report_failure("cannot start a worker: %s", strerror(code));
    }
    team->sockets[number] = (struct pollfd){ends[0], POLLIN, 0};
    return DONE;
}

/* Returns the wait status. */
static int worker_end(worker_pool *team, size_t number)
{
    worker *w = &team->workers[number];
    int status = 0;
    close(team->sockets[number].fd);
    team->sockets[number].fd = -1;
    while (waitpid(w->process, &status, 0) < 0 && errno == EINTR)
        continue;
    w->process = 0;
    lz_bundle *built = status == 0 && *w->results ? lz_bundle_load_at(NULL, w->results) : NULL;
    if (status == 0 && *w->results && lz_bundle_merge_at(NULL, team->order->bundle, built) != LZ_OK)
        team->result = report_last_error();
    lz_bundle_free(built);
    return status;
}

static void worker_feed(worker_pool *team, size_t number)
{
    worker *w = &team->workers[number];
    if (team->given == team->order->count) {
        if (w->process != 0 && worker_end(team, number) != 0)
            team->result = report_failure("a worker did not end cleanly");
        return;
    }
    if (w->process == 0 && worker_start(team, number) != DONE) {
        team->result = FAILED;
        return;
    }
    w->index = team->order->indices[team->given++];
    send(team->sockets[number].fd, &w->index, sizeof w->index, MSG_NOSIGNAL);
}

static void progress_show(const worker_pool *team)
{
    size_t done = team->answered, count = team->order->count;
    if (team->order->quiet)
        return;
    if (isatty(STDERR_FILENO))
        fprintf(stderr, done < count ? "Building: %zu of %zu\r" : "\033[K", done, count);
    else if (done > 0 && done * PROGRESS_LINES / count > (done - 1) * PROGRESS_LINES / count)
        fprintf(stderr, "Building: %zu of %zu\n", done, count);
}

/* A worker that a signal ends is replaced. One that exits has said why, and another would too. */
static void worker_hear(worker_pool *team, size_t number)
{
    size_t index = team->workers[number].index;
    bool built = false;
    if (recv(team->sockets[number].fd, &built, sizeof built, MSG_WAITALL) != sizeof built) {
        int status = worker_end(team, number);
        if (WIFSIGNALED(status))
            report("a worker ended (%s) while building the kernel %s", strsignal(WTERMSIG(status)),
                   lz_bundle_name(team->order->bundle, index));
        else
            team->given = team->order->count;
    }
    team->order->built += built;
    team->result = built ? team->result : FAILED;
    team->answered++;
    progress_show(team);
    worker_feed(team, number);
}

static void workers_work(worker_pool *team, size_t jobs)
{
    for (size_t i = 0; i < jobs; i++)
        team->sockets[i].fd = -1;
    progress_show(team);
    for (size_t i = 0; i < jobs; i++)
        worker_feed(team, i);
    for (size_t busy = 1; busy > 0;) {
        busy = 0;
        for (size_t i = 0; i < jobs; i++)
            busy += team->sockets[i].fd >= 0;
        if (busy == 0 || poll(team->sockets, jobs, -1) <= 0)
            continue;
        for (size_t i = 0; i < jobs; i++)
            if (team->sockets[i].fd >= 0 && team->sockets[i].revents != 0)
                worker_hear(team, i);
    }
}

/* None may write to the folder once it is deleted. */
static void workers_stop(void *data, int number)
{
    (void)number;
    const worker_pool *team = data;
    for (size_t i = 0; i < team->size; i++)
        if (team->workers[i].process != 0 &&
            waitpid(team->workers[i].process, NULL, WNOHANG) == 0) {
            kill(team->workers[i].process, SIGKILL);
            waitpid(team->workers[i].process, NULL, 0);
        }
}

static void workers_run(worker_pool *team)
{
    cleanup stopping = {.run = workers_stop, .data = team};
    cleanup_add(&stopping);
    workers_work(team, team->size);
    cleanup_remove(&stopping);
}

outcome workers_build(build_order *order)
{
    worker_pool team = {.order = order,
                        .size = order->jobs < order->count ? order->jobs : order->count};
    if (team.size == 0)
        return DONE;
    if (temporary_folder_create(&team.folder) != DONE)
        return FAILED;
    snprintf(team.sources, sizeof team.sources, "%s/sources.lzb", team.folder.scratch.path);
    team.workers = calloc(team.size, sizeof *team.workers);
    team.sockets = calloc(team.size, sizeof *team.sockets);
    if (!team.workers || !team.sockets)
        team.result = report_no_memory();
    else if (lz_bundle_save_at(NULL, order->bundle, team.sources) != LZ_OK)
        team.result = report_last_error();
    else
        workers_run(&team);
    temporary_folder_remove(&team.folder);
    free(team.workers);
    free(team.sockets);
    return team.result;
}
