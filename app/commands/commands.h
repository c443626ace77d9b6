#ifndef APP_COMMANDS_COMMANDS_H
#define APP_COMMANDS_COMMANDS_H

#include "cli/options.h"

extern const cli_command nonce_command, mine_command, factor_command, cuckoo_command, hash_command,
    sort_command, scan_command, reduce_command, spmv_command, stamp_command, mtseed_command,
    devices_command, selftest_command, tune_command, bench_command;

#endif
