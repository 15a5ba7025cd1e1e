/* Marks in a device's queue of work. */
#ifndef AF_EVENT_H
#define AF_EVENT_H

#include "defines.h"

AF_BEGIN_DECLARATIONS_

typedef void *af_event;

AFAPI af_err af_block_event(af_event eventHandle);
AFAPI af_err af_create_event(af_event *eventHandle);
AFAPI af_err af_delete_event(af_event eventHandle);
AFAPI af_err af_enqueue_wait_event(af_event eventHandle);
AFAPI af_err af_mark_event(af_event eventHandle);

AF_END_DECLARATIONS_

#endif
