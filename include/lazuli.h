/* Lazuli: lazy array math, fused into OpenCL kernels.
 *
 *     lz_context *cx = lz_open(NULL);              // the best GPU, else a CPU device
 *     lz_scope scope = lz_enter(cx);               // owns every array made from here on
 *     lz_array x = lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(rows, cols), data);
 *     lz_array y = lz_add(lz_mul(x, 2.0), lz_sin(x));         // nothing has run yet
 *     lz_array z = lz_expr("sqrt(x * x + y * y)", x, y);      // the same graph, from text
 *     if (lz_read(z, result, sizeof result) != LZ_OK)         // one kernel
 *         fprintf(stderr, "%s\n", lz_last_error());
 *     lz_leave(scope);
 *     lz_close(cx);
 *
 * Operations mean what they mean in NumPy 2. One that fails returns an array that carries the
 * error, and later operations pass it on, so one check at the end is enough.
 *
 * A call that can fail is a macro, lz_name(...), over an exported function, lz_name_at(site, ...).
 * The macro adds the caller's file and line and turns C numbers into operands. Macros whose names
 * end in an underscore are private. */
#ifndef LAZULI_H
#define LAZULI_H

#include "lazuli/array.h"
#include "lazuli/axes.h"
#include "lazuli/builtins.h"
#include "lazuli/cache.h"
#include "lazuli/context.h"
#include "lazuli/creation.h"
#include "lazuli/define.h"
#include "lazuli/devices.h"
#include "lazuli/dlpack.h"
#include "lazuli/elementwise.h"
#include "lazuli/elimination.h"
#include "lazuli/explain.h"
#include "lazuli/files.h"
#include "lazuli/gradients.h"
#include "lazuli/indexing.h"
#include "lazuli/language.h"
#include "lazuli/loops.h"
#include "lazuli/memory.h"
#include "lazuli/products.h"
#include "lazuli/profile.h"
#include "lazuli/random.h"
#include "lazuli/reductions.h"
#include "lazuli/scatter.h"
#include "lazuli/segments.h"
#include "lazuli/sorting.h"
#include "lazuli/types.h"
#include "lazuli/views.h"
#include "lazuli/warm.h"

#endif
