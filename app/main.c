/* The warpsift command. It uses the library through the public headers only. */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "cli/title.h"
#include "commands/commands.h"
#include "report/output.h"
#include "signals.h"

static const cli_command *const commands[] = {
    &nonce_command,  &mine_command,    &factor_command,   &cuckoo_command, &hash_command,
    &sort_command,   &scan_command,    &reduce_command,   &spmv_command,   &stamp_command,
    &mtseed_command, &devices_command, &selftest_command, &tune_command,   &bench_command};

static void print_usage(FILE *to)
{
    fputs("warpsift sifts huge integer ranges on GPUs.\n\n"
          "Usage: warpsift COMMAND [OPTIONS]\n\nCommands:\n",
          to);
    for (size_t i = 0; i < COUNT(commands); i++)
        fprintf(to, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n`warpsift COMMAND --help` gives its options; `warpsift --version`, the version.\n\n"
          "Example:\n  warpsift bench scrypt\n",
          to);
}

static int run_parsed(const cli_args *args)
{
    if (args->wants_help) {
        cli_print_help(args->command);
        return EXIT_DONE;
    }
    log_set_quiet(cli_value(args, "quiet") != NULL);
    if (!args->command->starts_signals)
        signals_start();
    return args->command->run(args);
}

static int run_command(const cli_command *command, int argc, char **argv)
{
    cli_args args;
    const int result = cli_parse(&args, command, argc, argv) ? run_parsed(&args) : EXIT_USAGE;
    cli_free(&args);
    return result;
}

/* Under another program's name, or one such as mfaktc.exe, this one stands in for it. */
static const cli_command *find_stand_in(const char *path)
{
    static const struct {
        const char *program;
        const cli_command *command;
    } names[] = {
        {"mfaktc", &factor_command}, {"cudaminer", &mine_command}, {"minerd", &mine_command}};
    for (size_t i = 0; i < COUNT(names); i++)
        if (strncasecmp(basename(path), names[i].program, strlen(names[i].program)) == 0)
            return names[i].command;
    return NULL;
}

static int dispatch(int argc, char **argv)
{
    const cli_command *stand_in = argc > 0 ? find_stand_in(argv[0]) : NULL;
    if (stand_in)
        return run_command(stand_in, argc, argv);
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    const char *name = argv[1];
    for (size_t i = 0; i < COUNT(commands); i++)
        if (strcmp(name, commands[i]->name) == 0)
            return run_command(commands[i], argc - 1, argv + 1);
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_usage(stdout);
    } else if (strcmp(name, "--version") == 0 || strcmp(name, "-V") == 0) {
        printf("warpsift %s\n", ws_version());
    } else {
        log_error("'%.60s' is not a command, and one must come first; see warpsift --help", name);
        return EXIT_USAGE;
    }
    return EXIT_DONE;
}

int main(int argc, char **argv)
{
    title_remember(argc, argv);
    int result = dispatch(argc, argv);
    return output_flush() ? result : EXIT_FAILED;
}
