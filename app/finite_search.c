#include "finite_search.h"

#include <inttypes.h>
#include <stdio.h>

#include "report/board.h"
#include "report/output.h"
#include "signals.h"

bool finite_search_init(finite_search *f, const cli_args *args)
{
    *f = (finite_search){
        .part = {0, 1},
        .is_sharded = cli_value(args, "shard") != NULL,
        .checkpoint.path = cli_value(args, "checkpoint"),
    };
    if (f->checkpoint.path && !*f->checkpoint.path)
        return log_error("--checkpoint needs the name of a file");
    return parse_shard(&f->part, cli_value(args, "shard"));
}

bool finite_search_deliver(finite_search *f, const job_find *find)
{
    result_print_find(&f->printer, find);
    signals_hold();
    const bool is_kept = resume_add(&f->checkpoint, find);
    signals_release();
    if (!is_kept)
        ws_cancel(f->setup->ctx);
    return !f->job.first_only;
}

static void show_progress(finite_search *f)
{
    const job_tally *t = &f->tally;
    const double left = job_weigh(&f->job, (item_range){t->next, t->range.end});
    const double share = 1 - left / job_weigh(&f->job, t->range);
    board_set_progress(share);
    if (progress_is_due(&f->meter, t->seconds))
        progress_print(&f->meter, share, tally_pace(&f->job, t).text, t->found,
                       left / tally_rate(&f->job, t));
}

static bool listen(void *user, const ws_event *event)
{
    finite_search *f = user;
    if (event->kind != WS_EVENT_PROGRESS)
        return f->outer_listen && f->outer_listen(f->outer_user, event);
    /* A place to resume from is good only once the finds before it are out. */
    if (!output_flush())
        return true;
    const ws_progress *p = event->progress;
    signals_hold();
    f->tally.next = f->run_offset + p->next;
    f->tally.found = f->before.found + p->found;
    f->tally.seconds = f->before.seconds + p->seconds;
    f->tally.redone = f->before.redone + p->redone;
    f->tally.devices_lost = p->devices_lost;
    const bool is_kept = resume_mark(&f->checkpoint, &f->tally);
    signals_release();
    if (!is_kept)
        ws_cancel(f->setup->ctx);
    show_progress(f);
    return true;
}

static void say_how_far(const finite_search *f)
{
    const job_tally *t = &f->tally;
    long_text advice = {"--checkpoint FILE would let it resume"};
    if (f->checkpoint.path)
        snprintf(advice.text, sizeof advice.text, "the same command resumes from %s",
                 f->checkpoint.path);
    else if (!f->is_sharded && !f->job.kind->aim)
        snprintf(advice.text, sizeof advice.text, "go on with --start %" PRIu64 " --count %" PRIu64,
                 t->next, t->range.end - t->next);
    log_warning("stopped after %s, with %" PRIu64 " found; %s", tally_progress(&f->job, t).text,
                t->found, advice.text);
}

static void last_words(void *user)
{
    finite_search *f = user;
    resume_save(&f->checkpoint);
    say_how_far(f);
    /* If another thread holds stdout, it is stuck on a full pipe. */
    if (ftrylockfile(stdout) == 0) {
        result_print_end(&f->printer, &f->tally, false);
        output_flush();
    }
}

/* Searches from tally.next, as far as one run of the library's goes. */
static ws_status run_once(finite_search *f, ws_search *search)
{
    const finite_job *job = &f->job;
    item_range all = {0, f->tally.range.end};
    ws_status status = job->kind->aim ? job->kind->aim(job, search, &all, f->tally.next) : WS_OK;
    const item_range run = {f->tally.next,
                            all.end < f->tally.range.end ? all.end : f->tally.range.end};
    f->before = f->tally;
    f->run_offset = all.start;
    f->setup->rate_scale = job_weigh(job, run) / (double)(run.end - run.start);
    if (status == WS_OK)
        status = ws_search_set_range(search, run.start - all.start, run.end - run.start);
    return status == WS_OK ? setup_run(f->setup, search) : status;
}

static ws_status run_all(finite_search *f, ws_search *search)
{
    setup *s = f->setup;
    f->outer_listen = s->listen;
    f->outer_user = s->user;
    s->listen = listen;
    s->user = f;
    signals_watch(s->ctx, last_words, f);
    ws_status status = WS_OK;
    while (status == WS_OK && !tally_is_complete(&f->job, &f->tally) && output_flush())
        status = run_once(f, search);
    signals_hold();
    f->tally.devices_lost = ws_search_progress(search)->devices_lost;
    resume_save(&f->checkpoint);
    signals_watch(s->ctx, NULL, NULL);
    signals_release();
    s->listen = f->outer_listen;
    s->user = f->outer_user;
    return status;
}

/* Prints all that comes before this attempt's own finds. Returns an exit status. */
static int begin(finite_search *f)
{
    job_tally *t = &f->tally;
    t->range = shard_range(&f->job, f->part);
    t->next = t->range.start;
    const int result = resume_open(&f->checkpoint, t, &f->job, f->part);
    if (result != EXIT_DONE)
        return result;
    if (f->is_sharded && f->setup->json)
        output_json(job_event(&f->job, f->part));
    if (t->next > t->range.start && tally_is_complete(&f->job, t))
        log_info("%s holds the finished result.", f->checkpoint.path);
    else if (t->next > t->range.start)
        log_info("Resuming from %s, after %s, with %" PRIu64 " found.", f->checkpoint.path,
                 tally_progress(&f->job, t).text, t->found);
    f->meter.shown_at = t->seconds;
    return resume_replay(&f->checkpoint, &f->printer) && output_flush() ? EXIT_DONE : EXIT_FAILED;
}

static int conclude(const finite_search *f, ws_status status)
{
    const job_tally *t = &f->tally;
    if (!output_flush())
        return EXIT_FAILED;
    if (status == WS_OK && !f->checkpoint.has_failed) {
        char part[64] = "";
        if (f->is_sharded)
            snprintf(part, sizeof part, "shard %" PRIu64 "/%" PRIu64 ", %s", f->part.index,
                     f->part.count, f->job.kind->aim ? "part of " : "");
        result_print_end(&f->printer, t, true);
        if (output_flush())
            log_info("Searched %s%s in %s (%s): %" PRIu64 " found.", part,
                     tally_progress(&f->job, t).text, format_duration(t->seconds).text,
                     tally_pace(&f->job, t).text, t->found);
    } else if (status == WS_CANCELLED || t->next > t->range.start) {
        result_print_end(&f->printer, t, false);
        say_how_far(f);
    }
    const int result = setup_conclude(f->setup, status);
    return f->checkpoint.has_failed ? EXIT_FAILED : result;
}

int finite_search_run(finite_search *f, setup *s, ws_search *search)
{
    f->setup = s;
    f->printer = (result_printer){&f->job, s->json};
    int result = begin(f);
    if (result == EXIT_DONE)
        result = conclude(f, run_all(f, search));
    resume_close(&f->checkpoint);
    return result;
}
