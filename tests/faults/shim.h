/* A layer between Lazuli and both the C library and the OpenCL driver, which fails calls on request
 * and keeps account of what they hand out. The linker sends Lazuli's calls to the __wrap_
 * functions, and leaves the driver's own alone. */
#ifndef TESTS_FAULTS_SHIM_H
#define TESTS_FAULTS_SHIM_H

#include <stdbool.h>
#include <stddef.h>

typedef enum fault_kind {
    FAULT_ALLOCATION,
    FAULT_OPENCL,
    FAULT_FILE,
    FAULT_THREAD,
    FAULT_KINDS
} fault_kind;

typedef struct fault {
    fault_kind kind;
    long skipped; /* calls of that kind, on any thread, before the one that fails */
    bool lasts;   /* every later one fails too */
    int opencl_code;
} fault;

void fault_arm(fault next);
void fault_disarm(void);

/* Counts a call, and says whether it is to fail. */
bool fault_strikes(fault_kind kind, const char *function);
fault_kind fault_armed_kind(void);
int fault_opencl_code(void);

/* How many calls of that kind this thread has made. */
long fault_calls(fault_kind kind);

/* The function that failed first since fault_arm, or NULL. */
const char *fault_victim(void);

/* Whether the deletion of a file has failed since fault_arm. */
bool fault_kept_a_file(void);

/* Prints the calls that led to the first failure. */
void fault_trace_print(void);

/* ---- Accounts ---- */

/* `source` names the function that made the thing. Taking it again adds a reference. */
void ledger_take(const void *thing, const char *source);

/* These return whether the thing was held. */
bool ledger_give_back(const void *thing);
bool ledger_holds(const void *thing);

/* The source of something that is still held, or NULL. */
const char *ledger_leak(void);
void ledger_clear(void);

/* ---- Findings ---- */

/* Keeps the first finding since finding_clear. Any thread may call it. */
__attribute__((format(printf, 1, 2))) void finding_note(const char *format, ...);
const char *finding_text(void); /* "" if there is none */
void finding_clear(void);

/* Declares the real function, and starts the definition of its stand-in. */
#define WRAP(type, name, ...)        \
    type __real_##name(__VA_ARGS__); \
    type __wrap_##name(__VA_ARGS__)

#endif
