/* The file of --checkpoint: a state line of fixed width, the `job` event, and a line for each find.
 *
 * Finds are only ever appended. A save syncs them, and then overwrites the state line, which says
 * how far the search is, how many bytes count, and their checksum. That line lies within one disk
 * sector, so a kill or a power cut leaves the old state or the new. Later bytes are dropped.
 *
 * Every function that returns false has said what went wrong. */
#ifndef APP_SHARDS_RESUME_FILE_H
#define APP_SHARDS_RESUME_FILE_H

#include <stdio.h>

#include "shards/result.h"

typedef struct resume_state {
    uint64_t next, found, milliseconds;
    uint64_t bytes, crc; /* of what follows the state line */
} resume_state;

/* With no path, every call succeeds and does nothing. */
typedef struct resume_file {
    const char *path;
    FILE *stream;
    const finite_job *job;
    shard part;
    resume_state written, marked, saved;
    double opened_at, due_at;
    bool has_failed; /* for good: the last save stands */
} resume_file;

/* Locks the file, and creates it or else checks all of it. Brings the tally, which has its range,
 * up to date. Returns an exit status; resume_close is due in any case. */
int resume_open(resume_file *file, job_tally *tally, const finite_job *job, shard part);
void resume_close(resume_file *file);

/* Prints the finds that it holds. Call it once, before adding any. */
bool resume_replay(resume_file *file, result_printer *printer);

/* A signal's last words may save, so call these under signals_hold. */
bool resume_add(resume_file *file, const job_find *find);
/* Notes that the finds added are all those before tally->next, and saves if it is time to. */
bool resume_mark(resume_file *file, const job_tally *tally);
/* Saves as far as the last mark. */
bool resume_save(resume_file *file);

#endif
