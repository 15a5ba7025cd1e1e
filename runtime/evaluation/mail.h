/* The buffer through which the groups of a linked kernel write to each other (see codegen/join.c).
 */
#ifndef RUNTIME_EVALUATION_MAIL_H
#define RUNTIME_EVALUATION_MAIL_H

#include "runtime/context/context.h"

/* Makes room for a launch, and gives it an epoch of its own. */
bool mail_prepare(call *c, uint64_t bytes);

void mail_free(mailbox *mail);

#endif
