/* What explanations and profiles must spell alike. */
#ifndef RUNTIME_PROFILE_SPELLING_H
#define RUNTIME_PROFILE_SPELLING_H

#include "jit/files/floats.h"
#include "jit/plan/plan.h"

/* As Python writes the number. */
cell scalar_spell(lz_dtype dtype, const scalar *value);

/* Of a step that launches a kernel or makes a foreign call. */
const char *step_name(const plan_step *step);

#endif
