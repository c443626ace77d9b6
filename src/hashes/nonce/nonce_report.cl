/* The target test, for every nonce kernel. */
#include "device/collectives.cl"
#include "hashes/nonce/nonce_layout.h"

DEVICE void test_nonce(GLOBAL nonce_report *report, const nonce_args *args, u32 nonce, u32 top_word)
{
    if (top_word > args->threshold && nonce != args->probe)
        return;
    u32 slot = atomic_add_u32(&report->record_count, 1);
    if (slot < NONCE_REPORT_ROOM) {
        report->records[slot].nonce = nonce;
        report->records[slot].top_word = top_word;
    }
}
