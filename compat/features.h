/* The object behind af_features. */
#ifndef COMPAT_FEATURES_H
#define COMPAT_FEATURES_H

#include "compat/frame.h"

/* Ends a call with a new object. Its vectors are x, y, score, orientation and size. */
af_err frame_return_features(frame *f, af_features *out, const lz_array fields[FEATURE_FIELDS]);

#endif
