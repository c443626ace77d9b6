#include "gimps/settings.h"

#include <ctype.h>
#include <ini.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/options.h"
#include "gimps/files.h"
#include "gimps/worktodo.h"
#include "report/log.h"

#define INI_FILE "mfaktc.ini"
#define FIELD(name) offsetof(ini_settings, name)

/* A key with a `max` of 0 holds text. */
static const struct key {
    const char *name;
    size_t offset;
    uint32_t fallback, max;
    bool is_verbatim;
} keys[] = {
    {"Stages", FIELD(stages), 1, 1},
    {"StopAfterFactor", FIELD(stop_after_factor), STOP_AFTER_STAGE, STOP_AFTER_CLASS},
    {"Checkpoints", FIELD(checkpoints), 1, 1},
    {"CheckpointDelay", FIELD(checkpoint_seconds), 30, 900},
    {"WorkFileAddDelay", FIELD(add_seconds), 600, 3600},
    {"LegacyResultsTxt", FIELD(legacy_results), 0, 1},
    {"TimeStampInResults", FIELD(legacy_timestamps), 0, 1},
    {"TimestampOnSameLine", FIELD(timestamp_on_same_line), 0, 1},
    {"Logging", FIELD(logging), 0, 1},
    {"PrintMode", FIELD(print_mode), 1, 1},
    {"V5UserID", FIELD(user)},
    {"ComputerID", FIELD(computer)},
    {"ProgressHeader", FIELD(progress_header), .is_verbatim = true},
    {"ProgressFormat", FIELD(progress_format), .is_verbatim = true},
};

typedef struct reader {
    ini_settings *ini;
    const char *next, *end;
    size_t line;
    bool is_set[COUNT(keys)];
} reader;

static void set_number(ini_settings *ini, const struct key *key, uint32_t value)
{
    memcpy((char *)ini + key->offset, &value, sizeof value);
}

/* Hands inih one line, without the indent that it would take for a continuation, and cut to its
 * room so that the rest of a long comment is not taken for a line. */
static char *next_line(char *line, int room, void *user)
{
    reader *r = user;
    if (r->next == r->end)
        return NULL;
    r->line++;
    r->next += strspn(r->next, " \t");
    int length = 0;
    for (; r->next < r->end && *r->next != '\n' && *r->next != '\r'; r->next++)
        if (length < room - 3)
            line[length++] = *r->next;
    line[length] = '\0';
    r->next += r->next < r->end && *r->next == '\r';
    r->next += r->next < r->end && *r->next == '\n';
    return line;
}

/* Drops a comment after the value, and then quotes around it. */
static ini_text bare_value(const char *value)
{
    size_t length = 0;
    while (value[length] &&
           !(value[length] == '#' && (!length || isblank((unsigned char)value[length - 1]))))
        length++;
    while (length && isblank((unsigned char)value[length - 1]))
        length--;
    if (length >= 2 && strchr("\"'", *value) && value[length - 1] == *value) {
        value++;
        length -= 2;
    }
    ini_text out;
    snprintf(out.text, sizeof out.text, "%.*s", (int)length, value);
    return out;
}

static void read_number(const reader *r, const struct key *key, const char *text)
{
    char *rest;
    const unsigned long value = strtoul(text, &rest, 10);
    const bool has_digits = rest != text;
    rest += strspn(rest, " \t");
    if (has_digits && value <= key->max && (!*rest || strchr("#;/", *rest)))
        set_number(r->ini, key, (uint32_t)value);
    else
        log_warning(INI_FILE " line %zu: %s is '%.40s', but must be from 0 to %" PRIu32
                             "; using %" PRIu32,
                    r->line, key->name, text, key->max, key->fallback);
}

static int on_key(void *user, const char *section, const char *name, const char *value)
{
    (void)section;
    reader *r = user;
    for (size_t i = 0; i < COUNT(keys); i++) {
        if (r->is_set[i] || !value || strcasecmp(name, keys[i].name) != 0)
            continue;
        r->is_set[i] = true;
        const ini_text bare = bare_value(value);
        if (keys[i].max)
            read_number(r, &keys[i], bare.text);
        else
            snprintf((char *)r->ini + keys[i].offset, sizeof(ini_text), "%s",
                     keys[i].is_verbatim ? value : bare.text);
    }
    return 1;
}

void ini_settings_parse(ini_settings *ini, const buffer *text)
{
    *ini = (ini_settings){0};
    for (size_t i = 0; i < COUNT(keys); i++)
        if (keys[i].max)
            set_number(ini, &keys[i], keys[i].fallback);
    reader r = {.ini = ini, .next = buffer_text(text), .end = buffer_text(text) + text->bytes};
    const int bad_line = ini_parse_stream(next_line, &r, on_key, &r);
    if (bad_line > 0)
        log_warning(INI_FILE " line %d is not Key=value, and is ignored", bad_line);
}

bool ini_settings_load(ini_settings *ini)
{
    buffer text = {0};
    const bool is_read = file_read(&text, INI_FILE) &&
                         (!is_utf16(&text) || log_error(INI_FILE " is UTF-16; save it as UTF-8"));
    if (is_read)
        ini_settings_parse(ini, &text);
    buffer_free(&text);
    return is_read;
}
