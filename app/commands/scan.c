#include "array_job.h"
#include "cli/values.h"
#include "commands/commands.h"

static int scan(array_job *job)
{
    static const char *const ops[] = {[WS_SUM] = "sum", [WS_MIN] = "min", [WS_MAX] = "max", NULL};
    size_t op = WS_SUM;
    if (!parse_choice(&op, "--op", cli_value(job->args, "op"), ops) || !array_job_read(job))
        return EXIT_USAGE;
    const array *a = &job->values;
    const bool is_exclusive = cli_value(job->args, "exclusive") != NULL;
    if (op == WS_SUM && !array_job_prepare_sums(job, 1, a->count - (is_exclusive && a->count)))
        return EXIT_USAGE;
    return setup_conclude(&job->setup,
                          ws_scan(job->queue, a->items, a->items, a->count, a->type, (ws_op)op,
                                  is_exclusive ? WS_EXCLUSIVE : WS_INCLUSIVE));
}

static int run(const cli_args *args)
{
    return array_job_run(args, scan);
}

static const cli_option options[] = {
    {"op", 0, "OP", "sum (the default), min or max"},
    {"exclusive", 0, NULL, "leave each value out of its own result"},
    TYPE_OPTION,
    ARRAY_OPTIONS,
    {0},
};

const cli_command scan_command = {
    .name = "scan",
    .summary = "print the running sum, minimum or maximum of a column",
    .usage = "[FILE] [OPTIONS]",
    .about =
        "Scans a .npy file, or text with one number a line, from FILE or stdin. Either may be\n"
        "gzipped. Integers are summed in 64 bits unless --type says otherwise, and a sum that\n"
        "wraps gets a warning.",
    .example = "warpsift scan lengths.txt --exclusive -o offsets.npy",
    .options = options,
    .max_operands = 1,
    .run = run,
};
