/* What the subcommands of `lazuli` share: their form, and how they report. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <lazuli.h>

/* The process's exit status. A function that returns any but DONE has already said why. */
typedef enum outcome {
    DONE = 0,
    FAILED = 1,
    MISUSED = 2 /* wrong usage, or a wrong program */
} outcome;

typedef struct command {
    const char *name;
    const char *summary; /* one line, for the list of commands */
    const char *help;
    outcome (*perform)(int count, char **arguments); /* those after the command's name */
} command;

extern const command run_command;
extern const command profile_command;
extern const command explain_command;
extern const command warm_command;
extern const command check_command;
extern const command devices_command;
extern const command cache_command;

/* Writes "lazuli: " and the message, as a line on standard error. */
void report(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define report_failure(...) (report(__VA_ARGS__), (outcome)FAILED)
#define report_misuse(...) (report(__VA_ARGS__), (outcome)MISUSED)
#define report_no_memory() report_failure("out of memory")
#define report_last_error() report_failure("%s", lz_last_error())

/* For the status of the library's latest call. */
static inline outcome status_report(lz_status status)
{
    return status == LZ_OK ? DONE : report_last_error();
}

/* Flushes standard output, and reports if anything written to it was lost. */
outcome output_flush(void);

/* Unsets the variables that a deployment runs with, which would stop builds or add to its files. */
void environment_clear_deployment(void);

#endif
