/* The toolbox in the language. Each topic has a table of its functions, which register.c lists.
 *
 * A function reads its arguments and calls the C operation without checks between: after a failure
 * the readers give failed arrays, and the first failure is the one reported. */
#ifndef TOOLBOX_LANGUAGE_BINDINGS_H
#define TOOLBOX_LANGUAGE_BINDINGS_H

#include <lazuli/extend.h>
#include <lazuli/toolbox.h>

/* The macros report the place in the program, and so need an invocation named `call`. */
#undef LZ_HERE
#define LZ_HERE lz_invocation_site(call)

/* A table ends with a row of zeros. A row serves both `name` and `np.name`. Where NumPy's function
 * differs from the toolbox's, a later row whose signature starts with "np." replaces the second. */
typedef struct binding {
    const char *signature;
    lz_function *function;
    const void *data;
} binding;

extern const binding analysis_bindings[], layer_bindings[], feature_bindings[], mersenne_bindings[];
extern const binding sampling_bindings[], signal_bindings[], image_bindings[], fft_bindings[],
    linalg_bindings[], sparse_bindings[], figure_bindings[], namesake_bindings[];

/* Whether an argument is a sparse matrix; and the product of the first two, if one is. */
bool argument_is_sparse(lz_invocation *call, int argument);
lz_array sparse_product(lz_invocation *call);

bool argument_is_none(lz_invocation *call, int argument);

/* For a parameter of NumPy's, such as `out`, that can only keep its default. */
void argument_require_none(lz_invocation *call, int argument, const char *name);

/* float64 or complex128 for a type, or their 32-bit forms on a device without doubles. */
lz_dtype dtype_widest(lz_invocation *call, lz_dtype dtype);

/* An integer, held to the range of int so that a huge one stays wrong. */
int argument_int(lz_invocation *call, int argument);

/* None, an axis, or several. */
lz_axes argument_axes(lz_invocation *call, int argument);

/* The modes of `pad`. */
lz_pad_mode argument_border(lz_invocation *call, int argument);

/* The names of `colormap`. */
lz_color_ramp argument_ramp(lz_invocation *call, int argument);

#endif
