/* worktodo.txt as a queue that other programs feed: a copy in memory to take work from, and the one
 * step in which that copy, the journal and the files are brought into line. */
#ifndef APP_GIMPS_QUEUE_H
#define APP_GIMPS_QUEUE_H

#include "gimps/journal.h"

/* Set the first three fields and zero the rest. */
typedef struct work_queue {
    ws_context *ctx;
    bool wagstaff, takes_additions;

    buffer filed; /* the file as it was last read or written */
    buffer text;  /* the same, less the work that the journal holds */
    buffer named; /* a checksum for each line that has been named as skipped, in their order */
    size_t skipped;
    bool is_unreadable; /* the last failure was the fault of the input */
} work_queue;

/* Under the locks: takes in worktodo.add, publishes the journal's results, edits worktodo.txt to
 * match, empties the journal, and names any new line that cannot be worked. Returns false on a
 * signal while waiting for a lock, or after saying what went wrong. */
bool queue_sync(work_queue *q, journal *j);

/* The first assignment that can be worked. It is valid until the text changes. */
bool queue_first(const work_queue *q, assignment *a);

/* Sleeps until one of the files changes. Returns false on a signal. */
bool queue_wait(const work_queue *q);

void queue_free(work_queue *q);

#endif
