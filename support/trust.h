/* Whether other users could have put code in a file or folder. */
#ifndef SUPPORT_TRUST_H
#define SUPPORT_TRUST_H

#include <sys/stat.h>

/* Why a file or folder cannot be trusted, or NULL if it can. */
const char *status_refusal(const struct stat *status);

#endif
