/* Finding and matching features of images. */
#ifndef AF_VISION_H
#define AF_VISION_H

#include "defines.h"
#include "features.h"

AF_BEGIN_DECLARATIONS_

AFAPI af_err af_dog(af_array *out, af_array in, int radius1, int radius2);
AFAPI af_err af_fast(af_features *out, af_array in, float thr, unsigned arc_length, bool non_max,
                     float feature_ratio, unsigned edge);
AFAPI af_err af_gloh(af_features *feat, af_array *desc, af_array in, unsigned n_layers,
                     float contrast_thr, float edge_thr, float init_sigma, bool double_input,
                     float intensity_scale, float feature_ratio);
AFAPI af_err af_hamming_matcher(af_array *idx, af_array *dist, af_array query, af_array train,
                                dim_t dist_dim, unsigned n_dist);
AFAPI af_err af_harris(af_features *out, af_array in, unsigned max_corners, float min_response,
                       float sigma, unsigned block_size, float k_thr);
AFAPI af_err af_homography(af_array *H, int *inliers, af_array x_src, af_array y_src,
                           af_array x_dst, af_array y_dst, af_homography_type htype,
                           float inlier_thr, unsigned iterations, af_dtype otype);
AFAPI af_err af_match_template(af_array *out, af_array search_img, af_array template_img,
                               af_match_type m_type);
AFAPI af_err af_nearest_neighbour(af_array *idx, af_array *dist, af_array query, af_array train,
                                  dim_t dist_dim, unsigned n_dist, af_match_type dist_type);
AFAPI af_err af_orb(af_features *feat, af_array *desc, af_array in, float fast_thr,
                    unsigned max_feat, float scl_fctr, unsigned levels, bool blur_img);
AFAPI af_err af_sift(af_features *feat, af_array *desc, af_array in, unsigned n_layers,
                     float contrast_thr, float edge_thr, float init_sigma, bool double_input,
                     float intensity_scale, float feature_ratio);
AFAPI af_err af_susan(af_features *out, af_array in, unsigned radius, float diff_thr,
                      float geom_thr, float feature_ratio, unsigned edge);

AF_END_DECLARATIONS_

#endif
