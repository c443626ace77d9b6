#ifndef APP_COMMANDS_COMMANDS_H
#define APP_COMMANDS_COMMANDS_H

#include "cli/options.h"

extern const cli_command nonce_command, mine_command, factor_command, cuckoo_command, hash_command,
    sort_command, scan_command, reduce_command, spmv_command, stamp_command, mtseed_command,
    merge_command, devices_command, selftest_command, tune_command, bench_command;

/* In the order of the usage. Ends with NULL. */
extern const cli_command *const all_commands[];

/* Under another program's name, or one such as mfaktc.exe, this one stands in for it. */
typedef struct stand_in {
    const char *program;
    const cli_command *command;
} stand_in;

/* Ends with a row that has no program. */
extern const stand_in all_stand_ins[];

#endif
