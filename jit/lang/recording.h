/* The words and numbers of a recording that its writer and its reader share. */
#ifndef JIT_LANG_RECORDING_H
#define JIT_LANG_RECORDING_H

enum {
    RECORDING_FORMAT = 1
};

/* By lz_math, and then NULL. */
extern const char *const math_names[];

#endif
