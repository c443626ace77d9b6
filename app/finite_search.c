#include "finite_search.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

#include "report/board.h"
#include "report/output.h"
#include "report/progress.h"
#include "report/text.h"
#include "signals.h"

typedef struct run {
    const setup *setup;
    const char *items;
    progress_meter meter;
    pthread_mutex_t lock; /* for `latest`, which the signal thread may read */
    ws_progress latest;
} run;

static bool listen(void *user, const ws_event *event)
{
    run *r = user;
    if (event->kind != WS_EVENT_PROGRESS)
        return false;
    /* A place to resume from is good only once the finds before it are out. */
    if (!output_flush())
        return true;
    const ws_progress *p = event->progress;
    pthread_mutex_lock(&r->lock);
    r->latest = *p;
    pthread_mutex_unlock(&r->lock);
    board_set_progress((double)(p->next - p->start) / (double)(p->end - p->start));
    progress_show(&r->meter, p, format_rate(progress_rate(p), r->setup->unit).text);
    return true;
}

static void print_summary(const run *r, const char *event, const ws_progress *p)
{
    if (r->setup->json)
        output_json(json_pack("{ss sI sI sI sI sI sf sf ss sI}", "event", event, "start",
                              (json_int_t)p->start, "next", (json_int_t)p->next, "end",
                              (json_int_t)p->end, "searched", (json_int_t)(p->next - p->start),
                              "found", (json_int_t)p->found, "seconds", p->seconds, "rate",
                              progress_rate(p), "unit", r->setup->unit, "devices_lost",
                              (json_int_t)p->devices_lost));
}

static void say_how_far(const run *r, const ws_progress *p)
{
    log_warning("stopped after %" PRIu64 " of %" PRIu64 " %s, with %" PRIu64
                " found; go on with --start %" PRIu64 " --count %" PRIu64,
                p->next - p->start, p->end - p->start, r->items, p->found, p->next,
                p->end - p->next);
}

static void last_words(void *user)
{
    run *r = user;
    pthread_mutex_lock(&r->lock);
    say_how_far(r, &r->latest);
    /* If another thread holds stdout, it is stuck on a full pipe. */
    if (ftrylockfile(stdout) == 0) {
        print_summary(r, "stopped", &r->latest);
        output_flush();
    }
}

int run_finite_search(setup *s, ws_search *search, const char *items)
{
    const ws_progress *p = ws_search_progress(search);
    run r = {.setup = s, .items = items, .lock = PTHREAD_MUTEX_INITIALIZER, .latest = *p};
    s->listen = listen;
    s->user = &r;
    signals_watch(s->ctx, last_words, &r);
    ws_status status = setup_run(s, search);
    signals_watch(s->ctx, NULL, NULL);
    s->listen = NULL;
    s->user = NULL;

    if (!output_flush())
        return EXIT_FAILED;
    if (status == WS_OK) {
        print_summary(&r, "done", p);
        log_info("Searched %" PRIu64 " %s in %s (%s): %" PRIu64 " found.", p->next - p->start,
                 items, format_duration(p->seconds).text,
                 format_rate(progress_rate(p), s->unit).text, p->found);
    } else if (status == WS_CANCELLED || p->next > p->start) {
        print_summary(&r, "stopped", p);
        say_how_far(&r, p);
    }
    return setup_conclude(s, status);
}
