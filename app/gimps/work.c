#include "gimps/work.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "clock.h"
#include "gimps/files.h"
#include "gimps/lock.h"
#include "gimps/queue.h"
#include "gimps/results.h"
#include "gimps/stage.h"
#include "report/board.h"
#include "report/output.h"
#include "signals.h"

#define LOG_FILE "mfaktc.log"

/* Filing results takes two syncs, which a job of a few milliseconds would feel. So stages that find
 * nothing are filed together, about this often, and a kill costs at most that much work. */
static const double FILING_SECONDS = 1;

typedef struct session {
    factorer *factorer;
    ini_settings ini;
    journal journal;
    stage_totals totals;
    double started_at;
} session;

/* The exit status after a file could not be updated, or its lock not had. */
static int filing_failure(void)
{
    return signals_caught() ? 128 + signals_caught() : EXIT_FAILED;
}

static bool open_session(session *s, factorer *f)
{
    *s = (session){.factorer = f, .started_at = clock_seconds()};
    if (!ini_settings_load(&s->ini))
        return false;
    if (s->ini.logging && !log_copy_to(LOG_FILE))
        log_warning("could not open " LOG_FILE ": %s", strerror(errno));
    static const char *const locked[] = {WORKTODO_FILE, WORKTODO_ADD_FILE, RESULTS_FILE,
                                         LEGACY_RESULTS_FILE, WAGSTAFF_RESULTS_FILE};
    for (size_t i = 0; i < COUNT(locked); i++)
        lock_clear_stale(locked[i]);
    return true;
}

static int close_session(session *s, int result, size_t skipped_lines)
{
    const setup *shared = s->factorer->setup;
    const stage_totals *t = &s->totals;
    const double seconds = clock_seconds() - s->started_at,
                 rate = t->ghz_days * SECONDS_A_DAY / seconds;
    journal_clear(&s->journal);
    if (shared->json && (result == EXIT_DONE || result > 128 || t->ghz_days > 0))
        output_json(json_pack(
            "{ss sI sI sI sf sf sf ss sI}", "event", result == EXIT_DONE ? "done" : "stopped",
            "results", (json_int_t)t->stages, "found", (json_int_t)t->new_factors, "skipped",
            (json_int_t)skipped_lines, "ghz_days", t->ghz_days, "seconds", seconds, "rate", rate,
            "unit", CREDIT_UNIT, "devices_lost", (json_int_t)shared->devices_lost));
    if (result != EXIT_DONE)
        return result;
    log_info("No work is left. Finished %" PRIu64 " in %s (%s): %" PRIu64 " found.", t->stages,
             format_duration(seconds).text, format_rate(rate, CREDIT_UNIT).text, t->new_factors);
    return setup_conclude(shared, WS_OK);
}

static double ghz_days_of_stage(const session *s, const assignment *a)
{
    const ws_factor_job job = stage_first(&a->job, &s->ini);
    ws_factor_layout layout;
    return ws_factor_describe(s->factorer->setup->ctx, &layout, &job) == WS_OK ? layout.ghz_days
                                                                               : 0;
}

/* Runs stages until it is time to file them. Returns an exit status. */
static int run_batch(session *s, work_queue *q)
{
    journal *j = &s->journal;
    const double file_at = clock_seconds() + FILING_SECONDS;
    const stage_totals before = s->totals;
    double seconds_per_ghz_day = 0;
    assignment a;
    while (j->count < MAX_JOURNAL_EDITS && s->totals.new_factors == before.new_factors &&
           queue_first(q, &a)) {
        if (signals_caught())
            return 128 + signals_caught();
        const double start = clock_seconds(), ghz_days = s->totals.ghz_days;
        if (j->count && start + seconds_per_ghz_day * ghz_days_of_stage(s, &a) > file_at)
            break;
        const int result = stage_run(s->factorer, j, &s->totals, &a, &s->ini);
        if (result != EXIT_DONE)
            return result;
        if (!output_flush())
            return EXIT_FAILED;
        if (s->totals.ghz_days <= ghz_days)
            break; /* with no rate, the next stage could be of any length */
        seconds_per_ghz_day = (clock_seconds() - start) / (s->totals.ghz_days - ghz_days);
        worktodo_apply(&q->text, &j->edits[j->count - 1]);
    }
    return EXIT_DONE;
}

static int run_queue(session *s, work_queue *q, bool waits)
{
    for (int result = EXIT_DONE;;) {
        if ((result == EXIT_DONE || s->journal.count) && !queue_sync(q, &s->journal))
            return q->is_unreadable ? EXIT_USAGE : filing_failure();
        assignment a;
        if (result != EXIT_DONE)
            return result;
        if (queue_first(q, &a)) {
            result = run_batch(s, q);
        } else if (waits) {
            board_rest_shared();
            log_info("Waiting for work in " WORKTODO_FILE ".");
            result = queue_wait(q) ? EXIT_DONE : 128 + signals_caught();
        } else {
            return EXIT_DONE;
        }
    }
}

int work_through_file(factorer *f, bool wagstaff, bool waits)
{
    if (!waits && !file_exists(WORKTODO_FILE) && !file_exists(WORKTODO_ADD_FILE) &&
        !file_exists(JOURNAL_FILE)) {
        log_error("there is no " WORKTODO_FILE " in this folder; write one, add --wait, or name a "
                  "job, as in warpsift factor 50804297 67 68");
        return EXIT_USAGE;
    }
    if (!lock_folder())
        return EXIT_FAILED;
    session s;
    if (!open_session(&s, f))
        return EXIT_USAGE;
    work_queue q = {f->setup->ctx, wagstaff, s.ini.add_seconds > 0};
    const int result = journal_recover(&s.journal) ? run_queue(&s, &q, waits) : EXIT_FAILED;
    queue_free(&q);
    return close_session(&s, result, q.skipped);
}

static int run_stages(session *s, assignment a)
{
    journal *j = &s->journal;
    while (a.job.low_bits < a.job.high_bits) {
        const int result = stage_run(s->factorer, j, &s->totals, &a, &s->ini);
        if (result != EXIT_DONE)
            return result;
        signals_hold();
        const bool is_filed = output_flush() && journal_publish(j);
        if (!is_filed)
            log_warning("this result may not have been filed: %.*s", (int)j->results.bytes - 1,
                        buffer_text(&j->results));
        signals_release();
        if (!is_filed)
            return filing_failure();
        a.job.low_bits = j->edits[0].next_bits;
        journal_clear(j);
    }
    return EXIT_DONE;
}

int work_on_job(factorer *f, const ws_factor_job *job)
{
    ws_factor_layout layout;
    ws_status status = ws_factor_describe(f->setup->ctx, &layout, job);
    if (status != WS_OK)
        return setup_conclude(f->setup, status);
    session s;
    if (!open_session(&s, f))
        return EXIT_USAGE;
    return close_session(&s, run_stages(&s, (assignment){.job = *job}), 0);
}
