/* Turning a stamp's prefix into what devices take, and an item back into a stamp. */
#include <string.h>

#define LANES 1
#include "device/lanes.h"

#include "hashes/stamp/stamp.h"
#include "hashes/stamp/stamp_core.h"

enum {
    BLOCK_BYTES = 64,
    RUN_LETTERS = 13,
    LAST_BYTES = 55, /* the most that leave room for the hash's padding */
    ENDING_LETTERS = 2,
    LONGEST_COUNTER = BLOCK_BYTES - 1 + RUN_LETTERS + LAST_BYTES
};

_Static_assert(STAMP_MD5 == WS_MD5 && STAMP_SHA1 == WS_SHA1 && STAMP_SHA256 == WS_SHA256,
               "kernels number the hashes as the API does");

static void spell_number(char *end, u64 number, int letters)
{
    for (int i = 1; i <= letters; i++, number /= 16)
        end[-i] = (char)('a' + number % 16);
}

static void spell_item(char *stamp, u64 item)
{
    char *end = stamp + strlen(stamp);
    spell_number(end - LAST_BYTES, item / STAMP_ENDINGS, RUN_LETTERS);
    spell_number(end, item % STAMP_ENDINGS, ENDING_LETTERS);
}

void ws_stamp_spell(ws_stamp_text *stamp, const ws_stamp_job *job, u64 item)
{
    memcpy(stamp->text, job->first.text, strlen(job->first.text) + 1);
    spell_item(stamp->text, item);
}

static void load_block(u32 block[16], const void *bytes, int algorithm)
{
    for (size_t i = 0; i < 16; i++)
        block[i] = stamp_order(ws_load_be32((const u8 *)bytes + 4 * i), algorithm);
}

/* `last` is where the last block begins. */
static void prepare_devices_part(ws_stamp_job *job, size_t last)
{
    const int algorithm = (int)job->algorithm;
    stamp_args *args = &job->args;
    *args = (stamp_args){.one = 1};
    if (algorithm == STAMP_MD5)
        md5_start(args->midstate);
    else if (algorithm == STAMP_SHA1)
        sha1_start(args->midstate);
    else
        sha256_start(args->midstate);
    for (size_t at = 0; at < last; at += BLOCK_BYTES) {
        load_block(args->run_block, job->first.text + at, algorithm);
        if (at + BLOCK_BYTES < last)
            stamp_compress(args->midstate, args->run_block, algorithm);
    }
    u8 padded[BLOCK_BYTES] = {[LAST_BYTES] = 0x80};
    memcpy(padded, job->first.text + last, LAST_BYTES);
    load_block(args->last_block, padded, algorithm);
    args->last_block[algorithm == STAMP_MD5 ? 14 : 15] = 8 * (u32)(last + LAST_BYTES);

    u32 *row = job->table;
    for (u32 ending = 0; ending < STAMP_ENDINGS; ending++, row += STAMP_ROW_WORDS(algorithm))
        stamp_fill_row(row, args, ending, algorithm);
    memcpy(args->first_row, job->table, sizeof args->first_row);
}

ws_status ws_stamp_job_set(ws_error *error, ws_stamp_job *job, const char *prefix)
{
    ws_stamp_fields fields;
    WS_TRY(ws_stamp_parse(error, &fields, prefix));
    const size_t bytes = strlen(prefix);
    if (fields.counter.bytes > 0)
        return ws_fail(error, WS_ERR_ARGUMENT,
                       "a stamp's prefix must end with the colon before its counter");
    if (bytes > WS_STAMP_MAX_BYTES - LONGEST_COUNTER)
        return ws_fail(error, WS_ERR_ARGUMENT, "a stamp's prefix has at most %d bytes, not %zu",
                       WS_STAMP_MAX_BYTES - LONGEST_COUNTER, bytes);
    if (fields.bits > WS_STAMP_MAX_BITS)
        return ws_fail(error, WS_ERR_ARGUMENT, "at most %d bits can be minted, not %u",
                       WS_STAMP_MAX_BITS, fields.bits);
    const size_t last = ws_divide_up(bytes + RUN_LETTERS, BLOCK_BYTES) * BLOCK_BYTES;
    job->bits = fields.bits;
    memset(job->first.text, '0', last + LAST_BYTES);
    memcpy(job->first.text, prefix, bytes);
    job->first.text[last + LAST_BYTES] = 0;
    spell_item(job->first.text, 0);
    prepare_devices_part(job, last);
    return WS_OK;
}

stamp_args ws_stamp_args(const ws_stamp_job *job, const ws_unit *unit)
{
    stamp_args args = job->args;
    const u64 run = unit->span.begin / STAMP_ENDINGS;
    args.run_low = (u32)run;
    args.run_high = (u32)(run >> 32);
    args.skipped = (u32)(unit->span.begin % STAMP_ENDINGS);
    args.count = (u32)ws_span_items(unit->span);
    args.runs = (u32)ws_divide_up(args.skipped + args.count, STAMP_ENDINGS);
    args.mask = stamp_order(~(u32)((u64)UINT32_MAX >> job->bits), (int)job->algorithm);
    args.probe = (u32)(unit->probe - unit->span.begin);
    return args;
}
