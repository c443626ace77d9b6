#include "cli/options.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "report/log.h"

/* getopt_long's codes for long options: this plus the row. */
enum {
    HELP_CODE = 256,
    FIRST_ROW_CODE
};

static const cli_option *find_by_code(const cli_command *command, int code)
{
    for (const cli_option *option = command->options; option->name; option++)
        if (code == FIRST_ROW_CODE + (option - command->options) ||
            (option->letter && code == option->letter))
            return option;
    return NULL;
}

static bool refuse(const cli_command *command, int code, const char *argument)
{
    const cli_option *option = find_by_code(command, optopt);
    if (option && code == ':')
        return log_error("--%s needs a value: %s", option->name, option->value);
    if (option)
        return log_error("--%s takes no value", option->name);
    const char letter[] = {'-', (char)optopt, '\0'};
    return log_error("%s has no option '%.60s'; see warpsift %s --help", command->name,
                     optopt && optopt < HELP_CODE ? letter : argument, command->name);
}

static void rewrite_aliases(const cli_command *command, int argc, char **argv)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        for (const cli_alias *alias = command->aliases; alias && alias->flag; alias++)
            if (strcmp(argv[i], alias->flag) == 0)
                argv[i] = alias->option;
}

bool cli_parse(cli_args *args, const cli_command *command, int argc, char **argv)
{
    struct option longs[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, HELP_CODE}};
    char letters[2 * MAX_OPTIONS + 3] = ":", *end = letters + 1;
    for (int row = 0; command->options[row].name; row++) {
        const cli_option *option = &command->options[row];
        longs[row + 1] =
            (struct option){option->name, option->value ? required_argument : no_argument, NULL,
                            FIRST_ROW_CODE + row};
        if (option->letter)
            *end++ = option->letter;
        if (option->letter && option->value)
            *end++ = ':';
    }
    *end = 'h'; /* last, so that a command's own -h wins */

    *args = (cli_args){.command = command};
    rewrite_aliases(command, argc, argv);
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, letters, longs, NULL)) != -1;) {
        if (code == ':' || code == '?')
            return refuse(command, code, argv[optind - 1]);
        const cli_option *option = find_by_code(command, code);
        if (!option) {
            args->wants_help = true;
            return true;
        }
        args->values[option - command->options] = option->value ? optarg : "";
    }
    args->operands = argv + optind;
    args->operand_count = (size_t)(argc - optind);
    if (args->operand_count > command->max_operands)
        return log_error("did not expect '%.60s'; see warpsift %s --help",
                         args->operands[command->max_operands], command->name);
    return true;
}

void cli_print_help(const cli_command *command)
{
    printf("Usage: warpsift %s %s\n\n%s\n\nOptions:\n", command->name, command->usage,
           command->about);
    for (const cli_option *option = command->options; option->name; option++) {
        char name[64];
        snprintf(name, sizeof name, "--%s %s", option->name, option->value ? option->value : "");
        if (option->letter)
            printf("  -%c, %-20s %s\n", option->letter, name, option->help);
        else
            printf("      %-20s %s\n", name, option->help);
    }
    printf("      %-20s %s\n\nExample:\n  %s\n", "--help", "show this text", command->example);
}

const char *cli_value(const cli_args *args, const char *name)
{
    for (size_t row = 0; args->command->options[row].name; row++)
        if (strcmp(args->command->options[row].name, name) == 0)
            return args->values[row];
    return NULL;
}
