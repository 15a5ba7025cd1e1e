/* What the subcommands of `lazuli` share: their form, and how they report. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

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

/* Flushes standard output, and reports if anything written to it was lost. */
outcome output_flush(void);

#endif
