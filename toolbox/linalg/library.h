/* CLBlast and LAPACKE are opened at first use, so that neither is needed to build, and a program
 * that has no use for them does not pay for loading them. */
#ifndef TOOLBOX_LINALG_LIBRARY_H
#define TOOLBOX_LINALG_LIBRARY_H

/* The library that the variable names, or else the first of the usual names, which end with NULL.
 * NULL if there is none. It stays open. */
void *library_open(const char *variable, const char *const *names);

/* To be cast to its own type. NULL if the library is, or lacks it. */
typedef void any_function(void);
any_function *library_function(void *library, const char *name);

#endif
