#include "base/target.h"

#include <string.h>

bool ws_target_from_bits(u8 target[32], u32 bits)
{
    const u32 sign = 0x800000, mantissa = bits & (sign - 1);
    bool is_zero = true;
    memset(target, 0, 32);
    for (int i = 0; i < 3; i++) {
        u8 digit = (u8)(mantissa >> (8 * i));
        int power = (int)(bits >> 24) - 3 + i;
        if (digit == 0 || power < 0)
            continue;
        if (power > 31)
            return false;
        target[31 - power] = digit;
        is_zero = false;
    }
    return !is_zero && !(bits & sign);
}
