#include "cli/warm/tune.h"

#include "cli/units.h"

#include <string.h>

typedef struct tally {
    const source_program *program;
    bool has_names; /* there are several programs */
    size_t searched, improved;
} tally;

static void outcome_print(const lz_tuned *tuned)
{
    if (*tuned->schedules)
        printf("%.3g ms in place of %.3g, or %.2f times as fast", 1e3 * tuned->tuned_seconds,
               1e3 * tuned->default_seconds, tuned->default_seconds / tuned->tuned_seconds);
    else
        printf("the default stays");
    printf("; tried %zu of %zu rivals", tuned->tried, tuned->rivals);
    if (tuned->differed > 0)
        printf(", dropped %zu for other bits", tuned->differed);
    if (tuned->failed > 0)
        printf(", dropped %zu that did not run", tuned->failed);
    printf(".\n");
    for (const char *line = tuned->schedules; *line; line = strchr(line, '\n') + 1) {
        const char *choices = strchr(line, ':') + 2;
        printf("  %.*s\n", (int)strcspn(choices, "\n"), choices);
    }
}

static void tuned_print(const lz_tuned *tuned, void *data)
{
    tally *so_far = data;
    so_far->searched += tuned->tried > 0;
    so_far->improved += *tuned->schedules != '\0';
    if (so_far->has_names)
        printf("%s: ", so_far->program->name);
    printf("%s %zu: ", so_far->has_names ? "graph" : "Graph", tuned->graph + 1);
    if (*tuned->skipped)
        printf("not tuned: %s.\n", tuned->skipped);
    else
        outcome_print(tuned);
    fflush(stdout);
}

outcome sources_tune(sources *found, lz_bundle *bundle, const lz_sizes *sizes, double seconds,
                     bool quiet)
{
    double end = seconds_now() + seconds;
    tally so_far = {.has_names = found->count > 1};
    for (size_t i = 0; i < found->count; i++) {
        double share = i == 0 ? seconds : end - seconds_now();
        so_far.program = &found->programs[i];
        if (share <= 0 || program_needs_recording(so_far.program))
            continue;
        sources_define_for(found, so_far.program);
        if (lz_bundle_tune_at(so_far.program->place, bundle, found->context, so_far.program->parsed,
                              sizes, share / (double)(found->count - i), quiet ? NULL : tuned_print,
                              &so_far) != LZ_OK)
            return report_last_error();
    }
    if (!quiet)
        printf("Tuning made %zu of %zu evaluation%s faster.\n", so_far.improved, so_far.searched,
               so_far.searched == 1 ? "" : "s");
    return found->worst;
}
