#include "gimps/journal.h"

#include <stdlib.h>
#include <string.h>

#include "gimps/checkpoint.h"
#include "gimps/files.h"
#include "gimps/lock.h"
#include "gimps/results.h"
#include "report/output.h"

enum {
    JOURNAL_FORMAT = 1
};

void journal_format(buffer *text, const journal *j)
{
    json_t *edits = json_array();
    bool is_whole = !j->results.failed && !j->legacy_results.failed;
    for (const worktodo_edit *e = j->edits; e < j->edits + j->count; e++)
        is_whole &=
            json_array_append_new(edits, json_pack("[o b i i i i]", json_decimal(e->job.exponent),
                                                   e->job.wagstaff, (int)e->job.low_bits,
                                                   (int)e->job.high_bits, (int)e->stage_bits,
                                                   (int)e->next_bits)) == 0;
    json_t *root =
        json_pack("{si ss ss so}", "format", JOURNAL_FORMAT, "results", buffer_text(&j->results),
                  "legacy_results", buffer_text(&j->legacy_results), "edits", edits);
    char *dump = is_whole && root ? json_dumps(root, JSON_COMPACT) : NULL;
    if (dump)
        buffer_printf(text, "%s\n", dump);
    else
        text->failed = true;
    free(dump);
    json_decref(root);
}

static bool parse_edit(worktodo_edit *edit, json_t *array)
{
    const char *exponent;
    int wagstaff, low, high, stage, next;
    if (json_unpack(array, "[s b i i i i !]", &exponent, &wagstaff, &low, &high, &stage, &next) !=
        0)
        return false;
    *edit = (worktodo_edit){
        .job = {strtoull(exponent, NULL, 10), (uint32_t)low, (uint32_t)high, wagstaff != 0},
        .stage_bits = (uint32_t)stage,
        .next_bits = (uint32_t)next,
    };
    return low >= 0 && low < stage && stage <= next && next <= high && high <= WS_FACTOR_MAX_BITS;
}

bool journal_parse(journal *j, const buffer *text)
{
    json_t *root = json_loadb(buffer_text(text), text->bytes, 0, NULL), *edits = NULL;
    const char *results = "", *legacy_results = "";
    bool is_good = root && json_unpack(root, "{ss ss so}", "results", &results, "legacy_results",
                                       &legacy_results, "edits", &edits) == 0;
    const size_t count = json_array_size(edits);
    is_good = is_good && count > 0 && count <= MAX_JOURNAL_EDITS;
    for (size_t i = 0; is_good && i < count; i++)
        is_good = parse_edit(&j->edits[i], json_array_get(edits, i));
    if (is_good) {
        j->count = count;
        buffer_append(&j->results, results, strlen(results));
        buffer_append(&j->legacy_results, legacy_results, strlen(legacy_results));
    }
    json_decref(root);
    return is_good;
}

/* A kill needs no sync. A power cut may lose the journal, and so repeat a result, but cannot lose
 * one: results are synced before their assignments go. */
bool journal_save(const journal *j)
{
    buffer text = {0};
    journal_format(&text, j);
    const bool saved = file_write_quickly(JOURNAL_FILE, &text);
    buffer_free(&text);
    return saved;
}

/* A newer journal may hold results, so it must not be taken for a torn one and removed. */
static bool check_format(const buffer *text)
{
    json_t *root = json_loadb(buffer_text(text), text->bytes, 0, NULL);
    const long long format = json_integer_value(json_object_get(root, "format"));
    json_decref(root);
    return format <= JOURNAL_FORMAT ||
           log_error(JOURNAL_FILE " has format %lld, and this warpsift reads up to %d; run the "
                                  "newer one that wrote it",
                     format, JOURNAL_FORMAT);
}

bool journal_recover(journal *j)
{
    if (!file_exists(JOURNAL_FILE))
        return true;
    buffer text = {0};
    const bool is_read = file_read(&text, JOURNAL_FILE) && check_format(&text);
    j->is_recovered = is_read && journal_parse(j, &text);
    buffer_free(&text);
    if (j->is_recovered)
        log_info("Filing the results that an earlier run left in " JOURNAL_FILE ".");
    else if (is_read)
        log_warning(JOURNAL_FILE " is incomplete, so the work in it will be done again");
    return j->is_recovered || (is_read && file_remove(JOURNAL_FILE));
}

static bool append(const char *file, const buffer *lines, bool is_retry)
{
    if (!lines->bytes && !lines->failed)
        return true;
    file_lock lock;
    if (!lock_take(&lock, file))
        return false;
    const bool appended = file_append(file, lines, is_retry);
    lock_release(&lock);
    return appended;
}

bool journal_publish(const journal *j)
{
    const char *file = j->edits[0].job.wagstaff ? WAGSTAFF_RESULTS_FILE : RESULTS_FILE;
    if (!append(file, &j->results, j->is_recovered) ||
        !append(LEGACY_RESULTS_FILE, &j->legacy_results, j->is_recovered))
        return false;
    for (const worktodo_edit *e = j->edits; e < j->edits + j->count; e++) {
        ws_factor_job stage = e->job;
        stage.high_bits = e->stage_bits;
        /* One that stays is litter, and no reason to stop. */
        checkpoint_remove(&stage, e->stage_bits < e->job.high_bits);
    }
    return true;
}

void journal_clear(journal *j)
{
    buffer_free(&j->results);
    buffer_free(&j->legacy_results);
    j->count = 0;
    j->is_recovered = false;
}
