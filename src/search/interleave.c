#include "search/interleave.h"

ws_status ws_check_block_in_warps(ws_device *dev, u32 block, u32 warps)
{
    WS_TRY(ws_check_block(dev, block));
    if (warps > 0 && block > warps * WS_WARP_THREADS)
        return ws_fail(&dev->error, WS_ERR_ARGUMENT,
                       "block is %u, but with warps=%u it can be %u at most", block, warps,
                       warps * WS_WARP_THREADS);
    return WS_OK;
}

u64 ws_blocks_in_launch(const ws_device *dev, u32 block, u32 blocks, u32 warps)
{
    return (u64)dev->info.compute_units * (warps > 0 ? warps * WS_WARP_THREADS / block : blocks);
}

static bool has_factor(const ws_device *dev, u32 factor)
{
    return (factor & (factor - 1)) == 0 || (factor == 3 && dev->is_native);
}

ws_status ws_add_interleaves(ws_variants *list, ws_device *dev, size_t knob, ws_variant variant)
{
    const u32 first = ws_variants_pick(list, knob, variant.value[knob]);
    if (!has_factor(dev, first))
        return ws_fail(&dev->error, WS_ERR_ARGUMENT,
                       "the interleave is %u, but must be 1, 2, 4 or 8, or 3 on the cpu back end",
                       first);
    ws_variants_add(list, variant);
    for (u32 factor = 1; factor <= WS_MAX_INTERLEAVE; factor++) {
        variant.value[knob] = factor;
        if (has_factor(dev, factor))
            ws_variants_add(list, variant);
    }
    return WS_OK;
}
