/* What the fuzzers share. */
#ifndef TESTS_FUZZ_FUZZER_H
#define TESTS_FUZZ_FUZZER_H

#include "cache/entry.h"
#include "lazuli.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(readability-identifier-naming): libFuzzer's names */
LZ_API int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
LZ_API size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
/* NOLINTEND(readability-identifier-naming) */

/* What must hold for any input. */
#define REQUIRE(condition) ((condition) ? (void)0 : finding_report(__FILE__, __LINE__, #condition))

static inline _Noreturn void finding_report(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: not so: %s\nThe last error: %s\n", file, line, condition,
            lz_last_error());
    abort();
}

/* A copy with a zero after it, to be freed. */
static inline void *input_copy(const uint8_t *data, size_t size)
{
    void *copy = calloc(size + 1, 1);
    REQUIRE(copy);
    return memcpy(copy, data, size);
}

/* As it is, and with its checksums put right. */
static inline void input_try_repaired(const uint8_t *data, size_t size,
                                      void (*attempt)(const unsigned char *bytes, size_t size),
                                      void (*repair)(unsigned char *bytes, size_t size))
{
    attempt(data, size);
    if (size < CHECKSUM_SIZE)
        return;
    unsigned char *repaired = input_copy(data, size);
    repair(repaired, size);
    attempt(repaired, size);
    free(repaired);
}

static inline lz_context *context_that_plans(void)
{
    lz_options options = LZ_OPTIONS_INIT;
    options.device = "none";
    options.plan_only = options.no_disk_cache = true;
    lz_context *context = lz_open(&options);
    REQUIRE(context);
    return context;
}

#endif
