#include "primitives/calls.h"
const ws_primitives ws_native_primitives = {0};
