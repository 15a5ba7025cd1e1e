/* The file of a recording, which many contexts and processes may add to at once. */
#ifndef RUNTIME_RECORD_RECORDING_FILE_H
#define RUNTIME_RECORD_RECORDING_FILE_H

#include "jit/base/error.h"
#include "jit/base/hash_set.h"

#include <sys/types.h>

/* How the first line of a graph starts. Its id follows, in hexadecimal. */
#define GRAPH_OPENING "lz.graph(id=\""

typedef struct recording_file {
    char *path;         /* absolute, since the program may change its folder */
    hash_set ids;       /* of the graphs in the part that has been read */
    size_t known;       /* the length of that part, which ends with a whole graph */
    bool needs_heading; /* an earlier run left graphs, and this one has added none yet */
    ino_t inode;
} recording_file;

/* These return why they failed, or NULL. A failure leaves the file as it was. */
error *recording_open(recording_file *file, const char *path);

/* Appends the text, unless a graph with this id is there. */
error *recording_add(recording_file *file, uint64_t id, const text *graph_text);

void recording_close(recording_file *file);

#endif
