/* The text of a program, places in it, and messages that point at them. */
#ifndef JIT_LANG_SOURCE_H
#define JIT_LANG_SOURCE_H

#include "jit/base/error.h"
#include "lazuli/language.h"
#include "support/utf8.h"

enum {
    SOURCE_MAX_BYTES = 1 << 26,
    PLACE_MAX_SPELLING = 40 /* what place_spell writes, with the terminator */
};

typedef struct place {
    uint32_t offset;
    uint32_t line, column; /* from 1; a line of 0 is no place at all */
} place;

/* The text is terminated, holds no other zero byte, and has no byte-order mark. */
typedef struct source {
    char *name; /* of the file, or NULL */
    char *bytes;
    size_t length;
} source;

/* The first failure of a parse or of a run. Later ones are its consequences, and are dropped. */
typedef struct reporter {
    const source *source;
    lz_site site;
    error *failure;
    place where;
} reporter;

/* Copies the text, or says why it is not a program. */
bool source_load(source *self, reporter *report, const char *name, const char *bytes,
                 size_t length);
void source_free(source *self);

/* Writes the end of a message's heading: "3:7" after a file's name, else "line 3, column 7". */
void place_spell(const source *self, place where, char *out);

/* Fails with "site: place: message", then the source line and a caret. These return false. */
bool report_at(reporter *report, lz_status status, place where, const char *format, ...)
    PRINTF_LIKE(4, 5);
bool report_memory(reporter *report);

/* The same for a mistake in the text, with a message that it frees. */
bool report_taking(reporter *report, place where, text *message);

/* The same for a message that already starts with the site and the place. */
bool report_headed(reporter *report, lz_status status, place where, const char *message);

/* Tells the caller where the failure was, or that there was none. */
void report_diagnose(const reporter *report, lz_diagnostic *diagnostic);

#endif
