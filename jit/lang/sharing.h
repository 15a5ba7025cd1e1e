/* Updates in place, and who else would see them in Python.
 *
 * Arrays never change here, so an update gives one variable a new value. But a function that
 * updates its caller's array or list must change it for the caller too. So each value has the
 * number of the object that it would be. Such an update makes every other variable that holds the
 * object stale, and when the function returns, those of its caller that held the whole object get
 * the new value. The rest, such as views and tuples, stay stale, and reading one is an error. */
#ifndef JIT_LANG_SHARING_H
#define JIT_LANG_SHARING_H

#include "jit/lang/machine.h"

/* Whether NumPy's function of that name gives a view of its first argument, where it can. */
bool builtin_gives_view(const struct builtin *row);

value value_as_view(value part, const value *whole);

/* Gives the variable the outcome of an update in place, and returns what it then holds. */
value machine_update(machine *m, uint32_t variable, value updated);

/* For the caller, once a function has returned. `locals` are the function's last values. */
void sharing_return(machine *m, size_t count, const value *locals);

#endif
