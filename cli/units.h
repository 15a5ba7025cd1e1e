/* Amounts and modes as people read them. */
#ifndef CLI_UNITS_H
#define CLI_UNITS_H

#include <stdint.h>

extern const char *const math_names[]; /* by lz_math, and then NULL */

/* Returned by value, so that several can be arguments of one call. */
typedef struct spelling {
    char text[24];
} spelling;

/* "12 B", "64 KiB", "37.3 GiB". */
spelling bytes_spell(uint64_t bytes);

/* From an arbitrary start. */
double seconds_now(void);

#endif
