#include "commands/commands.h"
#include "report/output.h"
#include "workloads.h"

/* A gap brings in a lookup loop of its own. */
static const workload_case cases[] = {
    {"scrypt", ""}, {"scrypt:64", "gap=3"}, {"sha256d", ""}, {"factor", ""}, {0}};

static bool listen(void *user, const ws_event *event)
{
    const survey *s = user;
    const bool passed = event->kind == WS_EVENT_DEVICE_READY;
    if (!passed && event->kind != WS_EVENT_DEVICE_LOST)
        return false;
    if (s->setup.json)
        output_json(json_device_event("selftest", s->current->name, event->device,
                                      json_pack("{sb so so}", "passed", passed, "variant",
                                                json_text(event->variant), "error",
                                                json_text(event->message))));
    else if (passed)
        output_line("ok      %-12s %s %zu, %s: %s", s->current->name,
                    ws_backend_name(event->device->backend), event->device->id, event->device->name,
                    event->variant);
    else
        output_line("FAILED  %-12s %s", s->current->name, event->message);
    return true;
}

static ws_status visit(ws_search *search, double seconds)
{
    (void)seconds;
    return ws_search_selftest(search);
}

static int run(const cli_args *args)
{
    survey s = {.defaults = cases, .visit = visit, .listen = listen, .goes_on_after_failure = true};
    int result = run_survey(&s, args);
    return result == EXIT_DEVICE_LOST ? EXIT_FAILED : result;
}

static const cli_option options[] = {
    GAP_OPTION, DEVICE_OPTIONS, AUTOTUNE_OPTION, OUTPUT_OPTIONS, {0}};

const cli_command selftest_command = {
    .name = "selftest",
    .summary = "put known answers through each device",
    .usage = "[WORKLOAD...] [OPTIONS]",
    .about =
        "Runs the test that precedes every search, for each workload on each device, and exits\n"
        "with 1 if any fails. A workload is " WORKLOAD_NAMES ".",
    .example = "warpsift selftest --backend opencl",
    .options = options,
    .max_operands = 64,
    .run = run,
};
