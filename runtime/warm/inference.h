/* Finds the readings of a template. Arithmetic proposes formulas, and the graph's own rules of
 * shape judge them: a reading *fits* if its program can be built at other sizes. */
#ifndef RUNTIME_WARM_INFERENCE_H
#define RUNTIME_WARM_INFERENCE_H

#include "runtime/warm/formulas.h"

typedef LIST(reading) reading_list;

/* These start from a reading that has only the variables that were asked for, and list those that
 * fit. The context only plans. They return false when memory runs out. */

/* One run cannot tell whether 19 follows 20, so each choice that fits is a reading. */
bool readings_guess(lz_context *context, const reading *asked, reading_list *found);

/* Two runs show what varies, and leave one reading. It may have more variables. */
bool readings_deduce(lz_context *context, const reading *asked, reading_list *found);

#endif
