/* Printing, saved arrays and versions. */
#ifndef AF_UTIL_H
#define AF_UTIL_H

#include "defines.h"

AF_BEGIN_DECLARATIONS_

AFAPI af_err af_array_to_string(char **output, const char *exp, af_array arr, int precision,
                                bool transpose);
AFAPI af_err af_example_function(af_array *out, af_array in, af_someenum_t param);
AFAPI const char *af_get_revision(void);
AFAPI af_err af_get_size_of(size_t *size, af_dtype type);
AFAPI af_err af_get_version(int *major, int *minor, int *patch);
AFAPI af_err af_print_array(af_array arr);
AFAPI af_err af_print_array_gen(const char *exp, af_array arr, int precision);
AFAPI af_err af_read_array_index(af_array *out, const char *filename, unsigned index);
AFAPI af_err af_read_array_key(af_array *out, const char *filename, const char *key);
AFAPI af_err af_read_array_key_check(int *index, const char *filename, const char *key);
AFAPI af_err af_save_array(int *index, const char *key, af_array arr, const char *filename,
                           bool append);
AFAPI af_err af_set_enable_stacktrace(int is_enabled);

AF_END_DECLARATIONS_

#endif
