/* The words and numbers of a recording that its writer and its reader share. */
#ifndef JIT_LANG_RECORDING_H
#define JIT_LANG_RECORDING_H

enum {
    RECORDING_FORMAT = 1
};

/* Each ends with NULL. */
extern const char *const math_names[];     /* by lz_math */
extern const char *const boundary_names[]; /* by boundary */
extern const char *const combiner_names[]; /* by combiner */

#endif
