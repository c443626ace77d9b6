#include "gimps/checkpoint.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "factoring/job.h"
#include "gimps/files.h"
#include "report/log.h"

#define FORMAT_VERSION "0.24"
#define BAD_FORM "it is not in the form of mfaktc " FORMAT_VERSION

enum {
    CRC_DIGITS = 8
};

typedef struct label {
    char text[96];
} label;

static label file_name(const ws_factor_job *job)
{
    label out;
    snprintf(out.text, sizeof out.text, "%s_%" PRIu32 "-%" PRIu32 "_%d.ckp", job_number(job).text,
             job->low_bits, job->high_bits, WS_FACTOR_MODULUS);
    return out;
}

static label copy_name(const ws_factor_job *job)
{
    label out;
    snprintf(out.text, sizeof out.text, "%s.ckp", job_number(job).text);
    return out;
}

static label heading(const ws_factor_job *job)
{
    label out;
    snprintf(out.text, sizeof out.text, "%s %" PRIu32 " %" PRIu32 " %d ", job_number(job).text,
             job->low_bits, job->high_bits, WS_FACTOR_MODULUS);
    return out;
}

static label crc_field(const char *text, size_t bytes)
{
    label out;
    snprintf(out.text, sizeof out.text, " %08lX", crc32_z(0, (const Bytef *)text, bytes));
    return out;
}

void checkpoint_format(buffer *text, const checkpoint *c, const ws_factor_job *job)
{
    buffer_printf(text, "%s" FORMAT_VERSION ": %" PRIu32 " %zu %s", heading(job).text,
                  c->last_class, c->factors.count, c->factors.count ? "" : "0");
    factor_set_join(text, &c->factors, "");
    buffer_printf(text, " %" PRIu64, c->milliseconds);
    buffer_printf(text, "%s", crc_field(buffer_text(text), text->bytes).text);
}

static bool take_number(char **rest, uint64_t *value)
{
    const char *word = strsep(rest, " ");
    if (!word || !*word || word[strspn(word, "0123456789")])
        return false;
    errno = 0;
    *value = strtoull(word, NULL, 10);
    return errno == 0;
}

static const char *check_factors(checkpoint *c, const ws_factor_job *job, char *list,
                                 uint64_t count)
{
    if (strcmp(list, "0") == 0)
        list = NULL;
    for (const char *decimal; (decimal = strsep(&list, ",")); count--) {
        ws_factor factor;
        const ws_divisor_kind kind = ws_factor_test(&factor, job, decimal);
        if (kind == WS_NOT_A_DIVISOR)
            return "a factor in it does not divide the number";
        if (kind == WS_PRIME_DIVISOR && factor.k && factor.bits > job->low_bits &&
            factor.bits <= job->high_bits)
            factor_set_add(&c->factors, &factor);
        else
            log_warning("%s lists %.60s, which divides %s but is %s, so the result leaves it out",
                        file_name(job).text, decimal, job_number(job).text,
                        kind == WS_PRIME_DIVISOR ? "outside these bit levels" : "composite");
    }
    return count == 0 ? NULL : "its count of factors is wrong";
}

static const char *read_fields(checkpoint *c, const ws_factor_job *job, char *rest)
{
    const label expected = heading(job);
    if (strncmp(rest, expected.text, strlen(expected.text)) != 0)
        return "it is for another job";
    rest += strlen(expected.text);
    const char *version = strsep(&rest, " ");
    uint64_t last_class, count;
    if (!*version || version[strlen(version) - 1] != ':' || !take_number(&rest, &last_class) ||
        !take_number(&rest, &count))
        return BAD_FORM;
    char *list = strsep(&rest, " ");
    if (!list || !take_number(&rest, &c->milliseconds) || rest)
        return BAD_FORM;
    if (last_class >= WS_FACTOR_MODULUS)
        return "its class is above 4619";
    c->last_class = (uint32_t)last_class;
    return check_factors(c, job, list, count);
}

const char *checkpoint_parse(checkpoint *c, const ws_factor_job *job, const buffer *text)
{
    *c = (checkpoint){0};
    const char *line = buffer_text(text);
    size_t bytes = text->bytes;
    while (bytes && isspace((unsigned char)line[bytes - 1]))
        bytes--;
    if (bytes <= CRC_DIGITS || memchr(line, '\0', bytes))
        return BAD_FORM;
    bytes -= CRC_DIGITS + 1;
    if (memcmp(line + bytes, crc_field(line, bytes).text, CRC_DIGITS + 1) != 0)
        return "its checksum is wrong";
    char *fields = strndup(line, bytes);
    const char *problem = fields ? read_fields(c, job, fields) : "memory ran out";
    free(fields);
    return problem;
}

bool checkpoint_load(checkpoint *c, const ws_factor_job *job)
{
    *c = (checkpoint){0};
    const label name = file_name(job);
    if (!file_exists(name.text))
        return false;
    buffer text = {0};
    const char *problem =
        file_read(&text, name.text) ? checkpoint_parse(c, job, &text) : "it cannot be read";
    buffer_free(&text);
    if (problem) {
        log_warning("the checkpoint %s is damaged: %s; restarting the job", name.text, problem);
        factor_set_free(&c->factors);
    }
    return !problem;
}

bool checkpoint_save(const checkpoint *c, const ws_factor_job *job, bool is_early)
{
    buffer text = {0};
    checkpoint_format(&text, c, job);
    const bool saved = file_replace(file_name(job).text, &text) &&
                       (!is_early || file_replace(copy_name(job).text, &text));
    buffer_free(&text);
    return saved;
}

bool checkpoint_remove(const ws_factor_job *job, bool is_early)
{
    return (!is_early || file_remove(copy_name(job).text)) && file_remove(file_name(job).text);
}
