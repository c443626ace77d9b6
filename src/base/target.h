/* 256-bit proof-of-work targets, most significant byte first, so that memcmp orders them. */
#ifndef WS_BASE_TARGET_H
#define WS_BASE_TARGET_H

#include "base/bytes.h"

/* Expands the compact form of a block header: (bits & 0x7fffff) * 256^((bits >> 24) - 3).
 * Returns false for what a node refuses: a target that is zero, negative or past 256 bits. */
bool ws_target_from_bits(u8 target[32], u32 bits);

#endif
