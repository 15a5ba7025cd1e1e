/* OpenCL C, parsed by libclang. Failures go to a report whose source is the text. */
#ifndef JIT_CLANG_OPENCL_H
#define JIT_CLANG_OPENCL_H

#include "jit/clang/library.h"

typedef struct opencl_unit {
    const libclang *clang;
    reporter *report;
    void *parsed, *file;
} opencl_unit;

/* Parses the report's source, and reports its first error. opencl_close is due in any case. */
bool opencl_parse(opencl_unit *unit, reporter *report);
void opencl_close(opencl_unit *unit);

/* No place at all if the location is outside the text. */
place opencl_place(const opencl_unit *unit, clang_location location);
bool opencl_has(const opencl_unit *unit, clang_location location);

place place_at(const source *whole, size_t offset);

/* ---- definition.c ---- */

/* Checks that the report's source holds only pure functions, and appends its outline. */
bool definition_examine(reporter *report, text *outline);

#endif
