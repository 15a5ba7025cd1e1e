#include "cli/profile/run.h"

#include "cli/graph.h"
#include "cli/outputs.h"
#include "cli/paths.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

extern char **environ;

/* ---- A program ---- */

/* The first run builds the kernels, and the second touches the pool's memory for the first time. */
enum {
    WARM_UP_ROUNDS = 2
};

/* Leaves the results in the graph, until the scope is left. */
static outcome round_run(graph *built, const request *asked, lz_scope *scope)
{
    if (scope->serial_ != 0)
        lz_leave_at(NULL, *scope);
    *scope = lz_enter_at(NULL, built->context);
    outcome result = DONE;
    if (!lz_program_evaluates(built->program) || asked->output_count > 0)
        result = graph_apply(built, asked);
    else if (lz_apply_at(NULL, built->context, built->program, built->input_count, built->inputs, 0,
                         NULL, NULL, NULL) != LZ_OK)
        result = program_error_report();
    else
        built->result_count = 0;
    if (result == DONE && lz_eval_at(NULL, built->result_count, built->results) != LZ_OK)
        return report_last_error();
    return result;
}

static outcome context_collect(records *all, lz_context *context, long rounds)
{
    lz_profile *profile = lz_profile_take_at(NULL, context);
    const char *text = profile ? lz_profile_json(profile) : NULL;
    outcome result = text ? DONE : report_last_error();
    if (text)
        result = records_add_text(all, "the profile", text);
    lz_profile_free(profile);
    if (result == DONE)
        member_set_number(&all->failed, json_array_get(all->lanes, json_array_size(all->lanes) - 1),
                          "rounds", (double)rounds);
    return result;
}

/* Each graph of a recording has a lane. */
static outcome graph_profile(records *all, graph *built, const request *asked, long rounds)
{
    char label[48] = "the program";
    if (lz_program_graph_count(built->whole) > 1)
        snprintf(label, sizeof label, "line %zu", lz_program_line(built->program));
    lz_scope scope = {0};
    outcome result = graph_open(built, asked);
    if (result == DONE)
        lz_profile_label_at(NULL, built->context, label);
    for (long round = -WARM_UP_ROUNDS; result == DONE && round < rounds; round++) {
        if (round == 0 && lz_profile_restart_at(NULL, built->context) != LZ_OK)
            result = report_last_error();
        else
            result = round_run(built, asked, &scope);
    }
    return result == DONE ? context_collect(all, built->context, rounds) : result;
}

outcome program_profile(records *all, request *asked, long rounds, file_set *files, size_t first)
{
    graph built = {0};
    asked->options.profile = LZ_PROFILE_IN_MEMORY;
    outcome result = graph_parse(&built, asked);
    size_t count = result == DONE ? lz_program_graph_count(built.whole) : 1;
    if (count == 0 || (count > 1 && asked->output_count + asked->input_count > 0))
        result = report_misuse("the recording has %zu graphs%s", count,
                               count > 0 ? ", and so takes no inputs or outputs" : "");
    for (size_t i = 0; result == DONE && i < count; i++) {
        built.program = lz_program_graph(built.whole, i);
        result = graph_profile(all, &built, asked, rounds);
    }
    if (result == DONE)
        result = outputs_save(files, first, asked, built.results);
    if (result == DONE && asked->stats_path)
        result = files_write(files, first + asked->output_count, graph_stats_write, &built);
    graph_free(&built);
    return result;
}

/* ---- A command ---- */

/* The command would otherwise outlive its folder, and write a profile in that one's place. */
static void command_stop(void *child, int number)
{
    pid_t process = *(pid_t *)child;
    if (process != 0 && waitpid(process, NULL, WNOHANG) == 0) {
        kill(process, number);
        waitpid(process, NULL, 0);
    }
}

/* An interrupt at the terminal is for the command, which may yet write its profile. */
static outcome command_wait(char **arguments, int *status)
{
    posix_spawnattr_t attributes;
    sigset_t defaults;
    sigemptyset(&defaults);
    if (posix_spawnattr_init(&attributes) != 0)
        return report_no_memory();
    struct sigaction before;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = SIG_IGN}, &before);
    if (before.sa_handler != SIG_IGN)
        sigaddset(&defaults, SIGINT);
    posix_spawnattr_setsigdefault(&attributes, &defaults);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    pid_t child = 0;
    cleanup stopping = {.run = command_stop, .data = &child};
    cleanup_add(&stopping);
    int cause = posix_spawnp(&child, arguments[0], NULL, &attributes, arguments, environ);
    while (cause == 0 && waitpid(child, status, 0) < 0)
        cause = errno == EINTR ? 0 : errno;
    cleanup_remove(&stopping);
    sigaction(SIGINT, &before, NULL);
    posix_spawnattr_destroy(&attributes);
    return cause == 0 ? DONE : report_failure("cannot run %s: %s", arguments[0], strerror(cause));
}

static outcome folder_profile(records *all, const char *folder, char **arguments, bool *succeeded)
{
    int status = 0;
    if (setenv("LAZULI_PROFILE", folder, 1) != 0)
        return report_no_memory();
    if (command_wait(arguments, &status) != DONE)
        return FAILED;
    *succeeded = WIFEXITED(status) && WEXITSTATUS(status) == 0;
    if (WIFSIGNALED(status))
        report("%s was ended by signal %d (%s)", arguments[0], WTERMSIG(status),
               strsignal(WTERMSIG(status)));
    else if (!*succeeded)
        report("%s exited with status %d", arguments[0], WEXITSTATUS(status));
    outcome result = records_add_path(all, folder);
    if (result == DONE && json_array_size(all->lanes) == 0)
        return report_failure("%s wrote no profile: it must open a Lazuli context on a device, and "
                              "then close it or exit normally",
                              arguments[0]);
    return result;
}

outcome command_profile(records *all, char **arguments, const char *device, bool *succeeded)
{
    if (device && setenv("LAZULI_DEVICE", device, 1) != 0)
        return report_no_memory();
    temporary_folder folder;
    if (temporary_folder_create(&folder) != DONE)
        return FAILED;
    outcome result = folder_profile(all, folder.scratch.path, arguments, succeeded);
    temporary_folder_remove(&folder);
    return result;
}
