/* What `for` runs over: tuples, lists, an array's rows, and range, enumerate, zip and reversed.
 * Each has a count and items by position, either of which may vary (see varying.h). */
#ifndef JIT_LANG_ITERABLE_H
#define JIT_LANG_ITERABLE_H

#include "jit/lang/machine.h"

/* Python's functions for them. They are not NumPy's, and an input of such a name is an ordinary
 * one, so they are looked up last. VALUE_UNSET for any other name. */
value iterable_builtin(const char *name);

/* It fails if the value is not iterable. */
value iterable_count(machine *m, const value *v);

/* The position is below the count. */
value iterable_item(machine *m, const value *v, const value *position);

/* A tuple or a list of all the items. */
value iterable_gather(machine *m, const value *v, value_kind kind);

lz_array range_array(machine *m, const value *range, lz_dtype dtype);

value machine_append(machine *m, const value *list, const value *item);

#endif
