/* What a compiled kernel takes for each thread. */
#ifndef WS_DEVICE_USAGE_H
#define WS_DEVICE_USAGE_H

#include "base/bytes.h"

typedef struct ws_usage {
    u32 registers;     /* 0 if the driver does not say */
    u32 spilled_bytes; /* its frame in memory: spilled registers, and arrays with variable indexes
                        */
} ws_usage;

/* Reads the report of NVIDIA's assembler on one kernel. Gives zeros if the log has none. */
ws_usage ws_usage_in_log(const char *log, const char *kernel);

#endif
