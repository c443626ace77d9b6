#include "workloads.h"

#include "cli/values.h"

const workload_case every_workload[] = {{"scrypt", ""}, {"sha256d", ""}, {0}};

static ws_status create(survey *s, ws_search **search, const workload_case *which)
{
    s->setup.unit = "H/s";
    ws_status status = ws_nonce_search_create(s->setup.ctx, search, which->name, NULL, NULL);
    return status == WS_OK ? setup_apply(&s->setup, *search, which->knobs) : status;
}

/* Without `for_real`, only sees that the name and the options are good. */
static int visit_all(survey *s, const cli_args *args, bool for_real)
{
    int result = EXIT_DONE;
    for (size_t i = 0; args->operand_count ? i < args->operand_count : !!s->defaults[i].name; i++) {
        const workload_case which =
            args->operand_count ? (workload_case){args->operands[i], ""} : s->defaults[i];
        ws_search *search = NULL;
        s->current = &which;
        ws_status status = create(s, &search, &which);
        if (status == WS_OK && for_real)
            status = s->visit(search, s->seconds);
        ws_search_destroy(search);
        s->current = NULL;

        int outcome = setup_conclude(&s->setup, status);
        if (outcome == EXIT_FAILED && s->goes_on_after_failure)
            result = outcome;
        else if (outcome != EXIT_DONE && outcome != EXIT_DEVICE_LOST)
            return outcome;
    }
    return result == EXIT_DONE && s->setup.devices_lost ? EXIT_DEVICE_LOST : result;
}

int run_survey(survey *s, const cli_args *args)
{
    if (!parse_seconds(&s->seconds, "--seconds", cli_value(args, "seconds")))
        return EXIT_USAGE;
    int result = setup_open(&s->setup, args);
    s->setup.listen = s->listen;
    s->setup.user = s;
    if (result == EXIT_DONE)
        result = visit_all(s, args, false);
    if (result == EXIT_DONE)
        result = visit_all(s, args, true);
    setup_close(&s->setup);
    return result;
}
