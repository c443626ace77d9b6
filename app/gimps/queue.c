#include "gimps/queue.h"

#include <string.h>
#include <zlib.h>

#include "gimps/files.h"
#include "gimps/lock.h"
#include "report/log.h"
#include "signals.h"

static const double POLL_SECONDS = 1;

enum {
    SHOWN_LINE_BYTES = 100
};

/* Why the line cannot be worked, or NULL. It must not be a comment. */
static const char *problem_of(const work_queue *q, worktodo_line *line)
{
    if (line->kind == LINE_FOREIGN)
        return "it is not a Factor= line";
    if (line->kind == LINE_MALFORMED)
        return line->problem;
    if (q->wagstaff && *line->assignment.aid)
        return "its key makes it a GIMPS assignment, which --wagstaff would not do";
    ws_factor_layout layout;
    line->assignment.job.wagstaff = q->wagstaff;
    return ws_factor_describe(q->ctx, &layout, &line->assignment.job) == WS_OK
               ? NULL
               : ws_last_error(q->ctx);
}

/* Skipped lines stay in the file and keep their order, so one that has the same place among them
 * and the same text as last time has been named before. */
static void name_skipped_lines(work_queue *q, const buffer *text)
{
    buffer named = {0};
    q->skipped = 0;
    for (worktodo_line line = {0}; worktodo_next(&line, text) && !signals_caught();) {
        const char *problem = line.kind == LINE_COMMENT ? NULL : problem_of(q, &line);
        if (!problem)
            continue;
        const size_t bytes = (size_t)(line.text.end - line.text.start);
        const uLong sum = crc32_z(0, (const Bytef *)line.text.start, bytes);
        if (named.bytes >= q->named.bytes ||
            memcmp(q->named.data + named.bytes, &sum, sizeof sum) != 0)
            log_warning(WORKTODO_FILE " line %zu is kept but skipped: '%.*s': %s", line.number,
                        (int)(bytes < SHOWN_LINE_BYTES ? bytes : SHOWN_LINE_BYTES), line.text.start,
                        problem);
        buffer_append(&named, (const char *)&sum, sizeof sum);
        q->skipped++;
    }
    buffer_free(&q->named);
    q->named = named;
}

static bool read_lines(work_queue *q, buffer *text, const char *file)
{
    q->is_unreadable = !file_read(text, file) ||
                       (is_utf16(text) && !log_error("%s is UTF-16; save it as UTF-8", file));
    return !q->is_unreadable;
}

static bool has_additions(const work_queue *q)
{
    return q->takes_additions && file_exists(WORKTODO_ADD_FILE);
}

static bool take_additions(work_queue *q)
{
    file_lock lock;
    if (!lock_take(&lock, WORKTODO_ADD_FILE))
        return false;
    buffer additions = {0};
    bool ok = read_lines(q, &additions, WORKTODO_ADD_FILE);
    if (ok && worktodo_merge(&q->text, &additions)) {
        if (q->text.bytes > MAX_FILE_BYTES) {
            q->is_unreadable = true;
            ok = log_error(WORKTODO_ADD_FILE " would take " WORKTODO_FILE " past %zu MiB",
                           MAX_FILE_BYTES >> 20);
        } else {
            ok = file_replace(WORKTODO_FILE, &q->text);
        }
    }
    ok = ok && file_remove(WORKTODO_ADD_FILE);
    buffer_free(&additions);
    lock_release(&lock);
    return ok;
}

static bool file_results(work_queue *q, journal *j)
{
    if (!j->count)
        return true;
    if (!journal_publish(j))
        return false;
    bool is_edited = false;
    for (size_t i = 0; i < j->count; i++)
        is_edited |= worktodo_apply(&q->text, &j->edits[i]);
    if ((is_edited && !file_replace(WORKTODO_FILE, &q->text)) || !file_remove(JOURNAL_FILE))
        return false;
    journal_clear(j);
    return true;
}

bool queue_sync(work_queue *q, journal *j)
{
    /* The journal goes first, so that finished work is safe however long the locks take. */
    signals_hold();
    const bool is_noted = !j->count || j->is_recovered || journal_save(j);
    file_lock lock;
    const bool is_locked = is_noted && lock_take(&lock, WORKTODO_FILE);
    bool ok = is_locked && read_lines(q, &q->text, WORKTODO_FILE);
    bool is_news = ok && !buffer_equals(&q->text, &q->filed);
    /* Additions come last: a merge that is repeated must find the text as the first one left it. */
    ok = ok && file_results(q, j);
    if (ok && has_additions(q))
        ok = is_news = take_additions(q);
    if (is_locked)
        lock_release(&lock);
    if (is_noted && j->count)
        log_warning("finished work is kept in " JOURNAL_FILE
                    ", and the next run here will file it");
    signals_release();
    if (!ok)
        return false;

    if (is_news)
        name_skipped_lines(q, &q->text);
    buffer_free(&q->filed);
    buffer_append(&q->filed, buffer_text(&q->text), q->text.bytes);
    return true;
}

bool queue_first(const work_queue *q, assignment *a)
{
    for (worktodo_line line = {0}; worktodo_next(&line, &q->text);)
        if (line.kind == LINE_ASSIGNMENT && !problem_of(q, &line)) {
            *a = line.assignment;
            return true;
        }
    return false;
}

bool queue_wait(const work_queue *q)
{
    buffer now = {0};
    while (signals_sleep(POLL_SECONDS) && !has_additions(q) && file_read(&now, WORKTODO_FILE) &&
           buffer_equals(&now, &q->filed))
        continue;
    buffer_free(&now);
    return !signals_caught();
}

void queue_free(work_queue *q)
{
    buffer_free(&q->filed);
    buffer_free(&q->text);
    buffer_free(&q->named);
}
