/* The items and operator that a program is built for. The host defines:
 *
 *   item, ITEM_BYTES, IS_FLOAT
 *   OP                  0 sum, 1 min, 2 max, 3 the user's
 *   IDENTITY            the operator's
 *   USER_OP             its expression in a and b
 *   BLOCK, BLOCKS       threads in a block, and blocks that must fit on a compute unit
 *   ITEMS               the work of a thread, as each kernel says
 *   SHARED_BYTES        that the launch gives each block */
#ifndef WS_PRIMITIVES_ITEMS_CL
#define WS_PRIMITIVES_ITEMS_CL

#include "device/memory.cl"

#define OP_SUM 0
#define OP_MIN 1
#define OP_MAX 2

typedef ITEM item;
#if ITEM_BYTES == 4
typedef u32 item_bits;
#define load_once_bits load_once_u32
#else
typedef u64 item_bits;
#define load_once_bits load_once_u64
#endif

/* What a thread moves in one access. */
#define PART_ITEMS (16 / ITEM_BYTES)
typedef union item_part {
    u32x4 whole;
    item items[PART_ITEMS];
    item_bits bits[PART_ITEMS];
} item_part;

DEVICE item item_from_bits(item_bits bits)
{
    item_part both;
    both.bits[0] = bits;
    return both.items[0];
}

DEVICE item load_item_once(const GLOBAL item *from)
{
    return item_from_bits(load_once_bits((const GLOBAL item_bits *)from));
}

/* For min and max: whether b replaces an earlier a. A NaN beats any number, and nothing beats it.
 */
DEVICE bool beats(item b, item a)
{
    const bool holds = OP == OP_MIN ? a <= b : a >= b;
    return !holds && (!IS_FLOAT || a == a);
}

DEVICE item apply(item a, item b)
{
#if OP == OP_SUM
    return a + b;
#elif OP == OP_MIN || OP == OP_MAX
    return beats(b, a) ? b : a;
#else
    return (USER_OP);
#endif
}

DEVICE item no_item(void)
{
    return (IDENTITY);
}

#endif
