/* The warpsift command. It uses the library through the public headers only. */
#include <stdio.h>
#include <string.h>

#include "commands/commands.h"
#include "report/output.h"
#include "signals.h"

static const cli_command *const commands[] = {&nonce_command,    &factor_command, &devices_command,
                                              &selftest_command, &tune_command,   &bench_command};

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

static int run_command(const cli_command *command, int argc, char **argv)
{
    cli_args args;
    if (!cli_parse(&args, command, argc, argv))
        return EXIT_USAGE;
    if (args.wants_help) {
        cli_print_help(command);
        return EXIT_DONE;
    }
    log_set_quiet(cli_value(&args, "quiet") != NULL);
    signals_start();
    return command->run(&args);
}

/* Under the name mfaktc, or one such as mfaktc.exe, the program is `warpsift factor`. */
static bool is_named_mfaktc(const char *path)
{
    return strncmp(basename(path), "mfaktc", strlen("mfaktc")) == 0;
}

static int dispatch(int argc, char **argv)
{
    if (argc > 0 && is_named_mfaktc(argv[0]))
        return run_command(&factor_command, argc, argv);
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
    int result = dispatch(argc, argv);
    return output_flush() ? result : EXIT_FAILED;
}
