/* Settings from the environment. */
#ifndef SUPPORT_ENVIRONMENT_H
#define SUPPORT_ENVIRONMENT_H

/* NULL if the variable is unset or empty; and always in a process with privileges that its caller
 * lacks, which takes neither code nor paths from the caller. */
const char *environment_get(const char *variable);

#endif
