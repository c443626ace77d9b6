#include "factoring/listing.h"

#include <inttypes.h>
#include <stdio.h>

#include "factoring/job.h"
#include "report/board.h"
#include "report/output.h"
#include "report/progress.h"
#include "signals.h"

/* The signal thread may read it, so it changes only under signals_hold. */
typedef struct tally {
    uint32_t low_bits, high_bits, classes_done; /* of the piece in hand */
    uint64_t found;
    double ghz_days, seconds, rate;
    size_t devices_lost;
} tally;

typedef struct listing {
    factorer *factorer;
    const ws_factor_job *job;
    double ghz_days;
    uint64_t first_k, last_k, found;
    progress_meter meter;
    tally tally;
} listing;

static bool on_factor(void *user, const ws_factor *factor)
{
    listing *l = user;
    l->found++;
    if (l->factorer->setup->json)
        factorer_print_json("found", l->job, factor);
    else
        output_line("%s", factor->decimal);
    factorer_log_factor(l->factorer, factor);
    return true;
}

static void take_tally(listing *l, uint32_t low_bits, uint32_t high_bits, uint32_t classes_done)
{
    const factorer *f = l->factorer;
    signals_hold();
    l->tally = (tally){low_bits,    high_bits,  classes_done,     l->found,
                       f->ghz_days, f->seconds, factorer_rate(f), f->setup->devices_lost};
    signals_release();
}

static void on_progress(void *user)
{
    listing *l = user;
    const tally *t = &l->tally;
    take_tally(l, t->low_bits, t->high_bits, l->factorer->classes_done);
    board_set_progress(t->ghz_days / l->ghz_days);
    if (progress_is_due(&l->meter, t->seconds))
        progress_print(&l->meter, t->ghz_days / l->ghz_days, format_rate(t->rate, CREDIT_UNIT).text,
                       t->found, (l->ghz_days - t->ghz_days) * SECONDS_A_DAY / t->rate);
}

static void print_summary(const listing *l, const char *event)
{
    const tally *t = &l->tally;
    if (l->factorer->setup->json)
        output_json(json_pack("{ss so sb si si so so si si si sI sf sf sf ss sI}", "event", event,
                              "exponent", json_decimal(l->job->exponent), "wagstaff",
                              l->job->wagstaff, "low_bits", (int)l->job->low_bits, "high_bits",
                              (int)l->job->high_bits, "first_k", json_decimal(l->first_k), "last_k",
                              json_decimal(l->last_k), "piece_low_bits", (int)t->low_bits,
                              "piece_high_bits", (int)t->high_bits, "classes_done",
                              (int)t->classes_done, "found", (json_int_t)t->found, "ghz_days",
                              t->ghz_days, "seconds", t->seconds, "rate", t->rate, "unit",
                              CREDIT_UNIT, "devices_lost", (json_int_t)t->devices_lost));
}

static void say_how_far(const listing *l)
{
    const tally *t = &l->tally;
    log_warning("stopped after %" PRIu32 " of %d classes from 2^%" PRIu32 " to 2^%" PRIu32
                ", with %" PRIu64 " found; bits %" PRIu32 " to %" PRIu32
                " are unfinished (-tf keeps checkpoints)",
                t->classes_done, WS_FACTOR_CLASSES, t->low_bits, t->high_bits, t->found,
                t->low_bits, l->job->high_bits);
}

static void last_words(void *user)
{
    say_how_far(user);
    /* If another thread holds stdout, it is stuck on a full pipe. */
    if (ftrylockfile(stdout) == 0) {
        print_summary(user, "stopped");
        output_flush();
    }
}

static ws_status run_pieces(listing *l)
{
    ws_status status = WS_OK;
    for (ws_factor_job piece = *l->job; status == WS_OK && piece.low_bits < l->job->high_bits;
         piece.low_bits = piece.high_bits) {
        piece.high_bits = job_piece_end(piece.low_bits, l->job->high_bits);
        take_tally(l, piece.low_bits, piece.high_bits, 0);
        status = factorer_run(l->factorer, &piece, 0);
        take_tally(l, piece.low_bits, piece.high_bits, l->factorer->classes_done);
    }
    return status;
}

int list_factors(factorer *f, const ws_factor_job *job)
{
    ws_factor_layout layout;
    ws_status status = ws_factor_describe(f->setup->ctx, &layout, job);
    if (status != WS_OK)
        return setup_conclude(f->setup, status);
    factorer_log_job(job, &layout);

    listing l = {.factorer = f,
                 .job = job,
                 .ghz_days = layout.ghz_days,
                 .first_k = layout.first_k,
                 .last_k = layout.last_k};
    factorer_begin(f, (factorer_client){on_factor, on_progress, &l});
    signals_watch(f->setup->ctx, last_words, &l);
    status = run_pieces(&l);
    signals_watch(f->setup->ctx, NULL, NULL);

    if (!output_flush())
        return EXIT_FAILED;
    if (status == WS_OK) {
        print_summary(&l, "done");
        log_info("Searched %s%s from 2^%" PRIu32 " to 2^%" PRIu32 " in %s (%s): %" PRIu64 " found.",
                 job->last_k ? "the given k of " : "", job_number(job).text, job->low_bits,
                 job->high_bits, format_duration(f->seconds).text,
                 format_rate(l.tally.rate, CREDIT_UNIT).text, l.found);
    } else if (status == WS_CANCELLED || f->ghz_days > 0) {
        print_summary(&l, "stopped");
        say_how_far(&l);
    }
    return setup_conclude(f->setup, status);
}
