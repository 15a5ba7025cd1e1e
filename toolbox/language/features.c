/* lazuli/toolbox/features.h in the language. */
#include "toolbox/language/bindings.h"

static void call_fast_corners(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_fast_corners(lz_argument_array(call, 0), lz_argument_real(call, 1),
                                    argument_int(call, 2), lz_argument_bool(call, 3),
                                    lz_argument_integer(call, 4), lz_argument_integer(call, 5)));
}

static void call_harris_corners(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_harris_corners(lz_argument_array(call, 0), lz_argument_integer(call, 1),
                                      lz_argument_real(call, 2), lz_argument_real(call, 3),
                                      lz_argument_integer(call, 4), lz_argument_real(call, 5)));
}

static void call_susan_corners(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_susan_corners(lz_argument_array(call, 0), lz_argument_real(call, 1),
                                     lz_argument_real(call, 2), lz_argument_real(call, 3),
                                     lz_argument_integer(call, 4), lz_argument_integer(call, 5)));
}

static void call_orb(lz_invocation *call, void *data)
{
    (void)data;
    lz_array results[2];
    results[0] = lz_orb(lz_argument_array(call, 0), &results[1], lz_argument_integer(call, 1),
                        lz_argument_real(call, 2), lz_argument_real(call, 3), argument_int(call, 4),
                        lz_argument_bool(call, 5));
    lz_return_tuple(call, 2, results);
}

#define SIFT_PARAMETERS \
    "(x, limit=0, contrast=0.04, edge_ratio=10, sigma=1.6, white=255, layers=3, upsample=True)"

/* With data, it is GLOH. */
static void call_sift(lz_invocation *call, void *data)
{
    lz_sift_options options = {sizeof options,
                               lz_argument_integer(call, 1),
                               lz_argument_real(call, 2),
                               lz_argument_real(call, 3),
                               lz_argument_real(call, 4),
                               lz_argument_real(call, 5),
                               argument_int(call, 6),
                               lz_argument_bool(call, 7)};
    lz_array results[2];
    results[0] = (data ? lz_gloh_at : lz_sift_at)(LZ_HERE, lz_argument_array(call, 0), &results[1],
                                                  &options);
    lz_return_tuple(call, 2, results);
}

static void call_homography(lz_invocation *call, void *data)
{
    (void)data;
    static const char *const methods[] = {"ransac", "least_median", NULL};
    lz_array results[2];
    results[0] =
        lz_homography(lz_argument_array(call, 0), lz_argument_array(call, 1), &results[1],
                      lz_argument_real(call, 2), (lz_consensus)lz_argument_choice(call, 3, methods),
                      lz_argument_integer(call, 4));
    lz_return_tuple(call, 2, results);
}

const binding feature_bindings[] = {
    {"fast_corners(x, threshold=20, arc=9, suppress=True, margin=3, limit=0)",
     .function = call_fast_corners},
    {"harris_corners(x, limit=500, threshold=0, sigma=1, window=0, k=0.04)",
     .function = call_harris_corners},
    {"susan_corners(x, radius=3.4, threshold=32, area=18.5, margin=3, limit=0)",
     .function = call_susan_corners},
    {"orb(x, limit=500, threshold=20, scale=1.2, levels=8, smooth=True)", .function = call_orb},
    {"homography(source, target, threshold=3, method='ransac', iterations=1000)",
     .function = call_homography},
    {"sift" SIFT_PARAMETERS, .function = call_sift},
    {"gloh" SIFT_PARAMETERS, call_sift, "gloh"},
    {0}};
