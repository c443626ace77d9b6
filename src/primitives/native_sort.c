/* Radix sort on the CPU, a byte at a time from the lowest. */
#include "primitives/native_items.h"

static u32 digit_of(const ws_sort_call *call, u64 key, u32 bit)
{
    const u64 sign = (u64)1 << (8 * ws_type_bytes(call->type) - 1);
    if (ws_type_is_float(call->type)) {
        const u64 size = key & ~sign, infinity = ws_bits_of(INFINITY, call->type);
        key = size > infinity ? UINT64_MAX : key & sign ? infinity - size : infinity + size;
    }
    key ^= ws_type_is_signed(call->type) ? sign : 0;
    key = call->is_descending ? ~key : key;
    return (u32)(key >> bit) & ((1u << ws_min(8, call->end_bit - bit)) - 1);
}

ws_status ws_native_sort(ws_queue *queue, const ws_sort_call *call)
{
    const u32 bytes = ws_type_bytes(call->type), value_bytes = call->value_bytes;
    WS_TRY(ws_queue_reserve(queue, WS_SCRATCH_KEYS, call->count * bytes));
    WS_TRY(ws_queue_reserve(queue, WS_SCRATCH_VALUES, call->count * value_bytes));
    void *keys = queue->scratch[WS_SCRATCH_KEYS].memory.object;
    void *values = queue->scratch[WS_SCRATCH_VALUES].memory.object;
    for (u32 bit = call->begin_bit; bit < call->end_bit && call->count > 1; bit += 8) {
        u64 places[256] = {0};
        for (u64 i = 0; i < call->count; i++)
            places[digit_of(call, ws_bits_at(call->keys, i, bytes), bit)]++;
        ws_counts_to_places(places, 256);
        for (u64 i = 0; i < call->count; i++) {
            const u64 key = ws_bits_at(call->keys, i, bytes);
            const u64 place = places[digit_of(call, key, bit)]++;
            ws_set_bits(keys, place, bytes, key);
            if (value_bytes)
                ws_set_bits(values, place, value_bytes, ws_bits_at(call->values, i, value_bytes));
        }
        memcpy(call->keys, keys, call->count * bytes);
        if (value_bytes)
            memcpy(call->values, values, call->count * value_bytes);
    }
    return WS_OK;
}
