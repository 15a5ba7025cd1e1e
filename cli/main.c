/* The `lazuli` command: finds the subcommand. To add one, add it to `commands`. */
#include "cli/paths.h"

#include <lazuli.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static const command *const commands[] = {
    &run_command,   &explain_command, &profile_command, &warm_command,
    &check_command, &cache_command,   &devices_command, NULL};

static void usage_print(FILE *file)
{
    fputs("Usage: lazuli COMMAND [ARGUMENT]...\n\n"
          "Fuses NumPy-style array math into OpenCL kernels, and runs them.\n\n"
          "Commands:\n",
          file);
    for (const command *const *each = commands; *each; each++)
        fprintf(file, "  %-12s%s\n", (*each)->name, (*each)->summary);
    fputs("\nOptions:\n"
          "  -h, --help  show this, or after a command, that command's help\n"
          "  --version   show the version\n\n"
          "Example:\n"
          "  lazuli run 'sin(linspace(0, pi, 5)) ** 2'\n",
          file);
}

static bool flag_given(int count, char **arguments, const char *flag)
{
    for (int i = 0; i < count && strcmp(arguments[i], "--") != 0; i++)
        if (strcmp(arguments[i], flag) == 0)
            return true;
    return false;
}

static const command *command_find(const char *name)
{
    const command *const *each = commands;
    while (*each && strcmp((*each)->name, name) != 0)
        each++;
    return *each;
}

static outcome dispatch(int count, char **arguments)
{
    if (count < 1) {
        usage_print(stderr);
        return MISUSED;
    }
    bool help_first = strcmp(arguments[0], "help") == 0;
    const command *chosen = command_find(arguments[help_first && count > 1 ? 1 : 0]);
    if (help_first || flag_given(count, arguments, "--help") ||
        flag_given(count, arguments, "-h")) {
        if (chosen)
            fputs(chosen->help, stdout);
        else
            usage_print(stdout);
        return output_flush();
    }
    if (flag_given(count, arguments, "--version")) {
        printf("lazuli %s\n", lz_version());
        return output_flush();
    }
    if (!chosen)
        return report_misuse("unknown command '%s'; see 'lazuli --help'", arguments[0]);
    temporary_folder for_pocl;
    interrupts_catch();
    temporary_folder_for_pocl(&for_pocl);
    outcome result = chosen->perform(count - 1, arguments + 1);
    temporary_folder_remove(&for_pocl);
    return result;
}

int main(int argc, char **argv)
{
    /* A parent that ignores it passes that on, and then no worker or linker could be waited for. */
    (void)signal(SIGCHLD, SIG_DFL);
    return (int)dispatch(argc - 1, argv + 1);
}
