/* The types and numbers of ArrayFire's C ABI. */
#ifndef AF_DEFINES_H
#define AF_DEFINES_H

#include "version.h"

#include <stdbool.h>
#include <stddef.h>

#if defined(__GNUC__)
#define AFAPI __attribute__((visibility("default")))
#else
#define AFAPI
#endif

#ifdef __cplusplus
#define AF_BEGIN_DECLARATIONS_ extern "C" {
#define AF_END_DECLARATIONS_ }
#else
#define AF_BEGIN_DECLARATIONS_
#define AF_END_DECLARATIONS_
#endif

#define AF_MAX_DIMS 4

typedef long long dim_t;
typedef long long intl;
typedef unsigned long long uintl;

/* A column-major array of four dimensions. It is a checked token, not an address. */
typedef void *af_array;

typedef struct af_cfloat {
    float real, imag;
} af_cfloat;

typedef struct af_cdouble {
    double real, imag;
} af_cdouble;

/* The bits of an IEEE half. */
typedef struct af_half {
    unsigned short data_;
} af_half;

typedef enum {
    AF_SUCCESS = 0,
    AF_ERR_NO_MEM = 101,
    AF_ERR_DRIVER = 102,
    AF_ERR_RUNTIME = 103,
    AF_ERR_INVALID_ARRAY = 201,
    AF_ERR_ARG = 202,
    AF_ERR_SIZE = 203,
    AF_ERR_TYPE = 204,
    AF_ERR_DIFF_TYPE = 205,
    AF_ERR_BATCH = 207,
    AF_ERR_DEVICE = 208,
    AF_ERR_NOT_SUPPORTED = 301,
    AF_ERR_NOT_CONFIGURED = 302,
    AF_ERR_NONFREE = 303,
    AF_ERR_NO_DBL = 401,
    AF_ERR_NO_GFX = 402,
    AF_ERR_NO_HALF = 403,
    AF_ERR_LOAD_LIB = 501,
    AF_ERR_LOAD_SYM = 502,
    AF_ERR_ARR_BKND_MISMATCH = 503,
    AF_ERR_INTERNAL = 998,
    AF_ERR_UNKNOWN = 999
} af_err;

typedef enum {
    f32 = 0,
    c32 = 1,
    f64 = 2,
    c64 = 3,
    b8 = 4,
    s32 = 5,
    u32 = 6,
    u8 = 7,
    s64 = 8,
    u64 = 9,
    s16 = 10,
    u16 = 11,
    f16 = 12,
    s8 = 13
} af_dtype;

typedef enum {
    afDevice = 0,
    afHost = 1
} af_source;

typedef enum {
    AF_INTERP_NEAREST = 0,
    AF_INTERP_LINEAR = 1,
    AF_INTERP_BILINEAR = 2,
    AF_INTERP_CUBIC = 3,
    AF_INTERP_LOWER = 4,
    AF_INTERP_LINEAR_COSINE = 5,
    AF_INTERP_BILINEAR_COSINE = 6,
    AF_INTERP_BICUBIC = 7,
    AF_INTERP_CUBIC_SPLINE = 8,
    AF_INTERP_BICUBIC_SPLINE = 9
} af_interp_type;

typedef enum {
    AF_PAD_ZERO = 0,
    AF_PAD_SYM = 1,
    AF_PAD_CLAMP_TO_EDGE = 2,
    AF_PAD_PERIODIC = 3
} af_border_type;

typedef enum {
    AF_CONNECTIVITY_4 = 4,
    AF_CONNECTIVITY_8 = 8
} af_connectivity;

typedef enum {
    AF_CONV_DEFAULT = 0,
    AF_CONV_EXPAND = 1
} af_conv_mode;

typedef enum {
    AF_CONV_AUTO = 0,
    AF_CONV_SPATIAL = 1,
    AF_CONV_FREQ = 2
} af_conv_domain;

typedef enum {
    AF_SAD = 0,
    AF_ZSAD = 1,
    AF_LSAD = 2,
    AF_SSD = 3,
    AF_ZSSD = 4,
    AF_LSSD = 5,
    AF_NCC = 6,
    AF_ZNCC = 7,
    AF_SHD = 8
} af_match_type;

typedef enum {
    AF_YCC_601 = 601,
    AF_YCC_709 = 709,
    AF_YCC_2020 = 2020
} af_ycc_std;

typedef enum {
    AF_GRAY = 0,
    AF_RGB = 1,
    AF_HSV = 2,
    AF_YCbCr = 3
} af_cspace_t;

typedef enum {
    AF_MAT_NONE = 0,
    AF_MAT_TRANS = 1,
    AF_MAT_CTRANS = 2,
    AF_MAT_CONJ = 4,
    AF_MAT_UPPER = 32,
    AF_MAT_LOWER = 64,
    AF_MAT_DIAG_UNIT = 128,
    AF_MAT_SYM = 512,
    AF_MAT_POSDEF = 1024,
    AF_MAT_ORTHOG = 2048,
    AF_MAT_TRI_DIAG = 4096,
    AF_MAT_BLOCK_DIAG = 8192
} af_mat_prop;

typedef enum {
    AF_NORM_VECTOR_1 = 0,
    AF_NORM_VECTOR_INF = 1,
    AF_NORM_VECTOR_2 = 2,
    AF_NORM_VECTOR_P = 3,
    AF_NORM_MATRIX_1 = 4,
    AF_NORM_MATRIX_INF = 5,
    AF_NORM_MATRIX_2 = 6,
    AF_NORM_MATRIX_L_PQ = 7,
    AF_NORM_EUCLID = 2
} af_norm_type;

typedef enum {
    AF_FIF_BMP = 0,
    AF_FIF_ICO = 1,
    AF_FIF_JPEG = 2,
    AF_FIF_JNG = 3,
    AF_FIF_PNG = 13,
    AF_FIF_PPM = 14,
    AF_FIF_PPMRAW = 15,
    AF_FIF_TIFF = 18,
    AF_FIF_PSD = 20,
    AF_FIF_HDR = 26,
    AF_FIF_EXR = 29,
    AF_FIF_JP2 = 31,
    AF_FIF_RAW = 34
} af_image_format;

typedef enum {
    AF_MOMENT_M00 = 1,
    AF_MOMENT_M01 = 2,
    AF_MOMENT_M10 = 4,
    AF_MOMENT_M11 = 8,
    AF_MOMENT_FIRST_ORDER = 15
} af_moment_type;

typedef enum {
    AF_HOMOGRAPHY_RANSAC = 0,
    AF_HOMOGRAPHY_LMEDS = 1
} af_homography_type;

typedef enum {
    AF_BACKEND_DEFAULT = 0,
    AF_BACKEND_CPU = 1,
    AF_BACKEND_CUDA = 2,
    AF_BACKEND_OPENCL = 4,
    AF_BACKEND_ONEAPI = 8
} af_backend;

typedef enum {
    AF_ID = 0
} af_someenum_t;

typedef enum {
    AF_BINARY_ADD = 0,
    AF_BINARY_MUL = 1,
    AF_BINARY_MIN = 2,
    AF_BINARY_MAX = 3
} af_binary_op;

typedef enum {
    AF_RANDOM_ENGINE_PHILOX_4X32_10 = 100,
    AF_RANDOM_ENGINE_THREEFRY_2X32_16 = 200,
    AF_RANDOM_ENGINE_MERSENNE_GP11213 = 300,
    AF_RANDOM_ENGINE_PHILOX = 100,
    AF_RANDOM_ENGINE_THREEFRY = 200,
    AF_RANDOM_ENGINE_MERSENNE = 300,
    AF_RANDOM_ENGINE_DEFAULT = 100
} af_random_engine_type;

typedef enum {
    AF_COLORMAP_DEFAULT = 0,
    AF_COLORMAP_SPECTRUM = 1,
    AF_COLORMAP_COLORS = 2,
    AF_COLORMAP_RED = 3,
    AF_COLORMAP_MOOD = 4,
    AF_COLORMAP_HEAT = 5,
    AF_COLORMAP_BLUE = 6,
    AF_COLORMAP_INFERNO = 7,
    AF_COLORMAP_MAGMA = 8,
    AF_COLORMAP_PLASMA = 9,
    AF_COLORMAP_VIRIDIS = 10
} af_colormap;

typedef enum {
    AF_MARKER_NONE = 0,
    AF_MARKER_POINT = 1,
    AF_MARKER_CIRCLE = 2,
    AF_MARKER_SQUARE = 3,
    AF_MARKER_TRIANGLE = 4,
    AF_MARKER_CROSS = 5,
    AF_MARKER_PLUS = 6,
    AF_MARKER_STAR = 7
} af_marker_type;

typedef enum {
    AF_CANNY_THRESHOLD_MANUAL = 0,
    AF_CANNY_THRESHOLD_AUTO_OTSU = 1
} af_canny_threshold;

typedef enum {
    AF_STORAGE_DENSE = 0,
    AF_STORAGE_CSR = 1,
    AF_STORAGE_CSC = 2,
    AF_STORAGE_COO = 3
} af_storage;

typedef enum {
    AF_FLUX_QUADRATIC = 1,
    AF_FLUX_EXPONENTIAL = 2,
    AF_FLUX_DEFAULT = 0
} af_flux_function;

typedef enum {
    AF_DIFFUSION_GRAD = 1,
    AF_DIFFUSION_MCDE = 2,
    AF_DIFFUSION_DEFAULT = 0
} af_diffusion_eq;

typedef enum {
    AF_TOPK_MIN = 1,
    AF_TOPK_MAX = 2,
    AF_TOPK_STABLE = 4,
    AF_TOPK_STABLE_MIN = 5,
    AF_TOPK_STABLE_MAX = 6,
    AF_TOPK_DEFAULT = 0
} af_topk_function;

typedef enum {
    AF_VARIANCE_DEFAULT = 0,
    AF_VARIANCE_SAMPLE = 1,
    AF_VARIANCE_POPULATION = 2
} af_var_bias;

typedef enum {
    AF_ITERATIVE_DECONV_LANDWEBER = 1,
    AF_ITERATIVE_DECONV_RICHARDSONLUCY = 2,
    AF_ITERATIVE_DECONV_DEFAULT = 0
} af_iterative_deconv_algo;

typedef enum {
    AF_INVERSE_DECONV_TIKHONOV = 1,
    AF_INVERSE_DECONV_DEFAULT = 0
} af_inverse_deconv_algo;

typedef enum {
    AF_CONV_GRADIENT_DEFAULT = 0,
    AF_CONV_GRADIENT_FILTER = 1,
    AF_CONV_GRADIENT_DATA = 2,
    AF_CONV_GRADIENT_BIAS = 3
} af_conv_gradient_type;

#endif
