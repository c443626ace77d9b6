/* The list of commands, from which the usage, the man page and the completions are made. */
#include "commands/commands.h"

const cli_command *const all_commands[] = {&nonce_command,
                                           &mine_command,
                                           &factor_command,
                                           &cuckoo_command,
                                           &hash_command,
                                           &sort_command,
                                           &scan_command,
                                           &reduce_command,
                                           &spmv_command,
                                           &stamp_command,
                                           &mtseed_command,
                                           &merge_command,
                                           &devices_command,
                                           &selftest_command,
                                           &tune_command,
                                           &bench_command,
                                           NULL};

const stand_in all_stand_ins[] = {
    {"mfaktc", &factor_command}, {"cudaminer", &mine_command}, {"minerd", &mine_command}, {0}};
