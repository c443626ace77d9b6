/* Telling which ends meet another, in words of marks as ws_mark_words describes them. `twins` is a
 * constant in the loops that matter. */
#ifndef WS_CUCKOO_NATIVE_MARKS_H
#define WS_CUCKOO_NATIVE_MARKS_H

#include "cuckoo/native.h"
#include "device/lanes.h"

DEVICE u32 mark_word(u32 node, bool twins)
{
    return node / (twins ? 64 : 32);
}

DEVICE u64 mark_bit(u32 node, bool twins)
{
    return (u64)1 << node % (twins ? 64 : 32);
}

DEVICE u32 survives(u64 marks, u32 node, bool twins)
{
    return marks >> (twins ? node ^ 1 : node | 32) % 64 & 1;
}

#endif
