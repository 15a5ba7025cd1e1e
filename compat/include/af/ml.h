/* Gradients for neural networks. */
#ifndef AF_ML_H
#define AF_ML_H

#include "defines.h"

AF_BEGIN_DECLARATIONS_

AFAPI af_err af_convolve2_gradient_nn(af_array *out, af_array incoming_gradient,
                                      af_array original_signal, af_array original_filter,
                                      af_array convolved_output, unsigned stride_dims,
                                      const dim_t *strides, unsigned padding_dims,
                                      const dim_t *paddings, unsigned dilation_dims,
                                      const dim_t *dilations, af_conv_gradient_type grad_type);

AF_END_DECLARATIONS_

#endif
