#include "cli/values.h"
#include "commands/commands.h"
#include "factoring/job.h"
#include "factoring/listing.h"
#include "report/log.h"

typedef struct request {
    ws_factor_job job;
    const char *knobs;
} request;

static bool read_request(request *r, const cli_args *args)
{
    static const char *const families[] = {"auto", "double", "integer", NULL};
    static const char *const knobs[] = {"", "family=1", "family=2"};
    size_t family = 0;
    *r = (request){.job.wagstaff = cli_value(args, "wagstaff") != NULL};
    if (!parse_choice(&family, "--arithmetic", cli_value(args, "arithmetic"), families))
        return false;
    r->knobs = knobs[family];
    if (args->operand_count != 3)
        return log_error("factor needs an exponent and two bit levels, as 50804297 67 68");
    return job_parse(&r->job, args->operands[0], args->operands[1], args->operands[2]) &&
           job_parse_k_range(&r->job, cli_value(args, "k-range"));
}

static int run(const cli_args *args)
{
    request r;
    if (!read_request(&r, args))
        return EXIT_USAGE;
    setup s;
    int result = setup_open(&s, args);
    if (result == EXIT_DONE) {
        factorer f;
        ws_status status = factorer_open(&f, &s, r.knobs);
        result = status == WS_OK ? list_factors(&f, &r.job) : setup_conclude(&s, status);
        factorer_close(&f);
    }
    setup_close(&s);
    return result;
}

static const cli_option options[] = {
    {"k-range", 0, "FIRST:LAST", "try only the factors 2kP+1 with k in this range"},
    {"wagstaff", 0, NULL, "factor (2^P+1)/3 in place of 2^P-1"},
    {"arithmetic", 0, "NAME", "auto (the faster), double or integer"},
    DEVICE_OPTIONS,
    AUTOTUNE_OPTION,
    OUTPUT_OPTIONS,
    {0},
};

const cli_command factor_command = {
    .name = "factor",
    .summary = "find factors of Mersenne numbers",
    .usage = "P LO HI [OPTIONS]",
    .about = "Prints the prime factors of 2^P-1 between 2^LO and 2^HI, and writes no file.",
    .example = "warpsift factor 60001811 45 46",
    .options = options,
    .max_operands = 3,
    .run = run,
};
