/* Reductions, scans, sorts and sets. A reduction along a dimension leaves it with extent 1. */
#ifndef AF_ALGORITHM_H
#define AF_ALGORITHM_H

#include "defines.h"

AF_BEGIN_DECLARATIONS_

AFAPI af_err af_accum(af_array *out, af_array in, int dim);
AFAPI af_err af_all_true(af_array *out, af_array in, int dim);
AFAPI af_err af_all_true_all(double *real, double *imag, af_array in);
AFAPI af_err af_all_true_all_array(af_array *out, af_array in);
AFAPI af_err af_all_true_by_key(af_array *keys_out, af_array *vals_out, af_array keys,
                                af_array vals, int dim);
AFAPI af_err af_any_true(af_array *out, af_array in, int dim);
AFAPI af_err af_any_true_all(double *real, double *imag, af_array in);
AFAPI af_err af_any_true_all_array(af_array *out, af_array in);
AFAPI af_err af_any_true_by_key(af_array *keys_out, af_array *vals_out, af_array keys,
                                af_array vals, int dim);
AFAPI af_err af_count(af_array *out, af_array in, int dim);
AFAPI af_err af_count_all(double *real, double *imag, af_array in);
AFAPI af_err af_count_all_array(af_array *out, af_array in);
AFAPI af_err af_count_by_key(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals,
                             int dim);
AFAPI af_err af_diff1(af_array *out, af_array in, int dim);
AFAPI af_err af_diff2(af_array *out, af_array in, int dim);
AFAPI af_err af_imax(af_array *out, af_array *idx, af_array in, int dim);
AFAPI af_err af_imax_all(double *real, double *imag, unsigned *idx, af_array in);
AFAPI af_err af_imin(af_array *out, af_array *idx, af_array in, int dim);
AFAPI af_err af_imin_all(double *real, double *imag, unsigned *idx, af_array in);
AFAPI af_err af_max(af_array *out, af_array in, int dim);
AFAPI af_err af_max_all(double *real, double *imag, af_array in);
AFAPI af_err af_max_all_array(af_array *out, af_array in);
AFAPI af_err af_max_by_key(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals,
                           int dim);
AFAPI af_err af_max_ragged(af_array *val, af_array *idx, af_array in, af_array ragged_len, int dim);
AFAPI af_err af_min(af_array *out, af_array in, int dim);
AFAPI af_err af_min_all(double *real, double *imag, af_array in);
AFAPI af_err af_min_all_array(af_array *out, af_array in);
AFAPI af_err af_min_by_key(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals,
                           int dim);
AFAPI af_err af_product(af_array *out, af_array in, int dim);
AFAPI af_err af_product_all(double *real, double *imag, af_array in);
AFAPI af_err af_product_all_array(af_array *out, af_array in);
AFAPI af_err af_product_by_key(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals,
                               int dim);
AFAPI af_err af_product_by_key_nan(af_array *keys_out, af_array *vals_out, af_array keys,
                                   af_array vals, int dim, double nanval);
AFAPI af_err af_product_nan(af_array *out, af_array in, int dim, double nanval);
AFAPI af_err af_product_nan_all(double *real, double *imag, af_array in, double nanval);
AFAPI af_err af_product_nan_all_array(af_array *out, af_array in, double nanval);
AFAPI af_err af_scan(af_array *out, af_array in, int dim, af_binary_op op, bool inclusive_scan);
AFAPI af_err af_scan_by_key(af_array *out, af_array key, af_array in, int dim, af_binary_op op,
                            bool inclusive_scan);
AFAPI af_err af_set_intersect(af_array *out, af_array first, af_array second, bool is_unique);
AFAPI af_err af_set_union(af_array *out, af_array first, af_array second, bool is_unique);
AFAPI af_err af_set_unique(af_array *out, af_array in, bool is_sorted);
AFAPI af_err af_sort(af_array *out, af_array in, unsigned dim, bool isAscending);
AFAPI af_err af_sort_by_key(af_array *out_keys, af_array *out_values, af_array keys,
                            af_array values, unsigned dim, bool isAscending);
AFAPI af_err af_sort_index(af_array *out, af_array *indices, af_array in, unsigned dim,
                           bool isAscending);
AFAPI af_err af_sum(af_array *out, af_array in, int dim);
AFAPI af_err af_sum_all(double *real, double *imag, af_array in);
AFAPI af_err af_sum_all_array(af_array *out, af_array in);
AFAPI af_err af_sum_by_key(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals,
                           int dim);
AFAPI af_err af_sum_by_key_nan(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals,
                               int dim, double nanval);
AFAPI af_err af_sum_nan(af_array *out, af_array in, int dim, double nanval);
AFAPI af_err af_sum_nan_all(double *real, double *imag, af_array in, double nanval);
AFAPI af_err af_sum_nan_all_array(af_array *out, af_array in, double nanval);
AFAPI af_err af_where(af_array *idx, af_array in);

AF_END_DECLARATIONS_

#endif
