/* Lists of points found in an image. */
#ifndef AF_FEATURES_H
#define AF_FEATURES_H

#include "defines.h"

AF_BEGIN_DECLARATIONS_

typedef void *af_features;

AFAPI af_err af_create_features(af_features *feat, dim_t num);
AFAPI af_err af_get_features_num(dim_t *num, af_features feat);
AFAPI af_err af_get_features_orientation(af_array *orientation, af_features feat);
AFAPI af_err af_get_features_score(af_array *score, af_features feat);
AFAPI af_err af_get_features_size(af_array *size, af_features feat);
AFAPI af_err af_get_features_xpos(af_array *out, af_features feat);
AFAPI af_err af_get_features_ypos(af_array *out, af_features feat);
AFAPI af_err af_release_features(af_features feat);
AFAPI af_err af_retain_features(af_features *out, af_features feat);

AF_END_DECLARATIONS_

#endif
