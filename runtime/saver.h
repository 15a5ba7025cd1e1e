/* Writes built programs to the disk cache from a thread of its own, because fetching a binary can
 * take a driver as long as building it. */
#ifndef RUNTIME_SAVER_H
#define RUNTIME_SAVER_H

#include "cache/store.h"

#include <CL/cl.h>
#include <pthread.h>

typedef struct saver_job saver_job;

/* Zero is idle. */
typedef struct saver {
    saver_job *first, *last;
    pthread_t thread;
    bool has_thread, working;
    struct saver *next; /* among those with a thread */
} saver;

/* Saves the program soon, or not at all if something fails. The source is copied; the store and the
 * rest of the key must last until saver_finish. */
void saver_add(saver *s, const store *cache, const store_key *key, cl_program built);

/* Waits until everything is written. The end of the process does so too. */
void saver_finish(saver *s);

#endif
