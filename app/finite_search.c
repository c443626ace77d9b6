#include "finite_search.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "report/board.h"
#include "report/output.h"
#include "report/progress.h"
#include "report/rate.h"
#include "report/text.h"
#include "signals.h"

typedef struct run {
    const setup *setup;
    const search_items *items;
    progress_meter meter;
    pthread_mutex_t lock; /* for `latest`, which the signal thread may read */
    ws_progress latest;
} run;

static double fidelity(const run *r, const ws_progress *p)
{
    return fidelity_of(p->found, r->items->for_each_find, p->next - p->start);
}

typedef struct pace_text {
    char text[128];
} pace_text;

/* The rate, and where finds come at a known pace, the signs that none is being lost. */
static pace_text format_pace(const run *r, const ws_progress *p)
{
    pace_text out;
    const short_text rate = format_rate(progress_rate(p), r->setup->unit);
    if (r->items->for_each_find > 0)
        snprintf(out.text, sizeof out.text, "%s, fidelity %.2f, %" PRIu64 " redone", rate.text,
                 fidelity(r, p), p->redone);
    else
        snprintf(out.text, sizeof out.text, "%s", rate.text);
    return out;
}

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
    progress_show(&r->meter, p, format_pace(r, p).text);
    return true;
}

static json_t *json_item(const run *r, uint64_t item)
{
    return r->items->are_wide ? json_decimal(item) : json_integer((json_int_t)item);
}

static void print_summary(const run *r, const char *event, const ws_progress *p)
{
    if (!r->setup->json)
        return;
    json_t *summary =
        json_pack("{ss so so so sI sI sf sf ss sI}", "event", event, "start",
                  json_item(r, p->start), "next", json_item(r, p->next), "end",
                  json_item(r, p->end), "searched", (json_int_t)(p->next - p->start), "found",
                  (json_int_t)p->found, "seconds", p->seconds, "rate", progress_rate(p), "unit",
                  r->setup->unit, "devices_lost", (json_int_t)p->devices_lost);
    if (r->items->for_each_find > 0) {
        json_object_set_new(summary, "fidelity", json_real(fidelity(r, p)));
        json_object_set_new(summary, "redone", json_integer((json_int_t)p->redone));
    }
    output_json(summary);
}

static void say_how_far(const run *r, const ws_progress *p)
{
    log_warning("stopped after %" PRIu64 " of %" PRIu64 " %s, with %" PRIu64
                " found; go on with --start %" PRIu64 " --count %" PRIu64,
                p->next - p->start, p->end - p->start, r->items->name, p->found, p->next,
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

int run_finite_search(setup *s, ws_search *search, const search_items *items)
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
        const int letters = (int)strlen(items->name) - (p->next - p->start == 1);
        log_info("Searched %" PRIu64 " %.*s in %s (%s): %" PRIu64 " found.", p->next - p->start,
                 letters, items->name, format_duration(p->seconds).text, format_pace(&r, p).text,
                 p->found);
    } else if (status == WS_CANCELLED || p->next > p->start) {
        print_summary(&r, "stopped", p);
        say_how_far(&r, p);
    }
    return setup_conclude(s, status);
}
