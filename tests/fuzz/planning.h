/* Contexts that plan for made-up devices, and write the source of every kernel. */
#ifndef TESTS_FUZZ_PLANNING_H
#define TESTS_FUZZ_PLANNING_H

#include "jit/base/text.h"
#include "runtime/evaluation/rehearsal.h"
#include "tests/fuzz/fuzzer.h"

typedef enum made_up_device {
    WIDE_CPU,
    NVIDIA_GPU,
    SMALL_GPU,
    DEVICE_COUNT
} made_up_device;

typedef struct planning {
    plan_observer listener; /* first, so that it leads to the rest */
    lz_context *context;
    lz_scope scope;
    text *recording; /* gets the last graph that was evaluated; or NULL */
} planning;

/* Opens the context unless it has one, and a scope. */
void planning_begin(planning *p, made_up_device kind, lz_math math, text *recording);
void planning_end(planning *p);
void planning_close(planning *p);

#endif
