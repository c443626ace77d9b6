/* Stands in for the native engine until it is there. */
#include <stdlib.h>

#include "cuckoo/cuckoo.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define MISSING __attribute__((weak))
// clang-format off
MISSING const ws_cuckoo_engine ws_cuckoo_native_engine = {0};
