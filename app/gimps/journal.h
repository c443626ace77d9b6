/* Finished stages on their way into the files.
 *
 * A result takes two steps, a line appended to the results and an edit of worktodo.txt, and a kill
 * between them would have the job done and reported twice. So both are first noted in a file of
 * their own. Whoever finds that file repeats the steps, each of which does nothing the second time.
 */
#ifndef APP_GIMPS_JOURNAL_H
#define APP_GIMPS_JOURNAL_H

#include "gimps/worktodo.h"

#define JOURNAL_FILE "warpsift.journal"

enum {
    MAX_JOURNAL_EDITS = 256
};

/* A zeroed journal is empty. All its jobs are Mersenne numbers, or all Wagstaff numbers. */
typedef struct journal {
    buffer results, legacy_results;
    worktodo_edit edits[MAX_JOURNAL_EDITS];
    size_t count;
    bool is_recovered; /* some of its steps may have been taken */
} journal;

void journal_format(buffer *text, const journal *j);
/* Fills an empty journal, and leaves it empty if the text is not one. */
bool journal_parse(journal *j, const buffer *text);

/* These return false after saying what went wrong, or on a signal while waiting for a lock. */
bool journal_save(const journal *j);
bool journal_recover(journal *j);
/* Appends the result lines, each file under its lock, and then removes the stages' checkpoints. */
bool journal_publish(const journal *j);

/* Empties it, and leaves the file alone. */
void journal_clear(journal *j);

#endif
