#include "array_job.h"
#include "commands/commands.h"

static int sort_indices(array_job *job, ws_order order)
{
    array *keys = &job->values, indices;
    if (!array_job_create(job, &indices, WS_I64, keys->count))
        return EXIT_USAGE;
    for (uint64_t i = 0; i < indices.count; i++)
        array_set_bits(&indices, i, i);
    const ws_status status = ws_sort_pairs(job->queue, keys->items, indices.items, keys->count,
                                           keys->type, indices.type, order);
    array_free(keys);
    job->values = indices;
    job->style.are_indices = true;
    return setup_conclude(&job->setup, status);
}

static int sort(array_job *job)
{
    if (!array_job_read(job))
        return EXIT_USAGE;
    const ws_order order = cli_value(job->args, "descending") ? WS_DESCENDING : WS_ASCENDING;
    if (cli_value(job->args, "indices"))
        return sort_indices(job, order);
    const array *keys = &job->values;
    return setup_conclude(&job->setup,
                          ws_sort(job->queue, keys->items, keys->count, keys->type, order));
}

static int run(const cli_args *args)
{
    return array_job_run(args, sort);
}

static const cli_option options[] = {
    {"descending", 'r', NULL, "put the greatest first"},
    {"indices", 0, NULL, "print where each value came from, counted from 0"},
    TYPE_OPTION,
    ARRAY_OPTIONS,
    {0},
};

const cli_command sort_command = {
    .name = "sort",
    .summary = "sort a column of numbers",
    .usage = "[FILE] [OPTIONS]",
    .about =
        "Sorts a .npy file, or text with one number a line, from FILE or stdin. Either may be\n"
        "gzipped. Equal values keep their order, and NaN counts as the greatest.",
    .example = "warpsift sort keys.npy --descending -o sorted.npy",
    .options = options,
    .max_operands = 1,
    .run = run,
};
