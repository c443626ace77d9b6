#include "formats/column.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "formats/decimal.h"
#include "report/log.h"

#define MAX_TITLE_LINES 20
#define SEPARATORS " \t,;|"

typedef struct column {
    input *in;
    array *values;
    bool infers_type, has_negatives;
    /* The first line of the title, and the first integer that f64 may not hold. */
    uint64_t title_lines, title_at, long_integer_at;
    short_text title, long_integer;
    bool title_has_digits; /* so it may be a spoilt value */
    uint64_t gap_at;       /* a missing value at the top, unless more title follows */
    short_text gap;
} column;

static bool holds_in_f64(const decimal *d)
{
    return d->exponent == 0 &&
           (d->digits >> 53 == 0 || d->digits >> __builtin_ctzll(d->digits) >> 53 == 0);
}

/* Moves from i64 to u64 or f64, or from u64 to f64. The items keep their size. */
static void widen(column *c, const decimal *d)
{
    array *values = c->values;
    uint64_t bits;
    if (d->is_plain && !c->has_negatives && decimal_to_bits(&bits, d, WS_U64)) {
        values->type = WS_U64;
        return;
    }
    const array integers = *values;
    values->type = WS_F64;
    for (uint64_t i = 0; i < values->count; i++)
        array_set_value(values, i, array_value(&integers, i));
}

static bool add(column *c, const decimal *d)
{
    c->has_negatives |= d->is_negative & (d->digits != 0);
    /* Integers make short lines, and most need none of the checks below. */
    if (c->values->type == WS_I64 && d->is_plain && d->digits >> 53 == 0)
        return input_append(c->in, c->values, d->is_negative ? 0 - d->digits : d->digits);
    uint64_t bits;
    if (c->infers_type) {
        if (d->is_plain && !c->long_integer_at && !holds_in_f64(d)) {
            c->long_integer_at = c->in->line;
            c->long_integer = excerpt(d->text);
        }
        if (c->values->type != WS_F64) {
            if (d->is_plain && decimal_to_bits(&bits, d, c->values->type))
                return input_append(c->in, c->values, bits);
            widen(c, d);
        }
    }
    const ws_type type = c->values->type;
    if (decimal_to_bits(&bits, d, type))
        return input_append(c->in, c->values, bits);
    return input_fail(c->in, "%s does not fit %s%s", excerpt(d->text).text, type_names[type],
                      type == WS_F64 ? "" : "; choose another --type");
}

/* Takes off what spreadsheets put round a lone value: empty cells after it, and quotes. */
static char *unwrap(char *line)
{
    char *end = line + strlen(line);
    while (end > line && strchr(SEPARATORS "\f\x1a", end[-1]))
        end--;
    if (end - line > 2 && *line == '"' &&
        memchr(line + 1, '"', (size_t)(end - line - 1)) == end - 1) {
        line++;
        end--;
    }
    *end = '\0';
    return line + (skip_blanks(line) - line);
}

/* What programs write in place of a value: neither a title nor a comment. */
static bool marks_missing_value(const char *text)
{
    static const char *const marks[] = {"NA",     "N/A",   "null",    "None",    "-",
                                        "\"\"",   "#N/A",  "#DIV/0!", "#VALUE!", "#REF!",
                                        "#NAME?", "#NUM!", "#NULL!"};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (strcasecmp(text, marks[i]) == 0)
            return true;
    return false;
}

/* Signs, currencies and odd spaces start with the two bytes that are left out. */
static bool starts_letter(unsigned char c)
{
    return isalpha(c) || (c > 0xc2 && c != 0xe2);
}

/* A title has a word in it, or no digit. So 1,5 and 1O0 and $5 are not titles. */
static bool looks_like_title(const char *text)
{
    decimal d;
    const bool starts_with_cell = decimal_read(&d, text) && strspn(d.end, "\t,;|") > 0;
    const bool starts_with_wide_digit =
        strncmp(text, "\xef\xbc", 2) == 0 && (text[2] & 0xf0) == 0x90;
    if (starts_with_cell || starts_with_wide_digit)
        return false;
    for (const char *p = text; *p; p += strspn(p, SEPARATORS)) {
        p += strspn(p, "\"'([_");
        const size_t bytes = strcspn(p, SEPARATORS "\"");
        if (starts_letter((unsigned char)*p) && !(decimal_read(&d, p) && d.end == p + bytes))
            return true;
        p += bytes;
    }
    return !strpbrk(text, "0123456789") && !strcasestr(text, "nan") && !strcasestr(text, "inf");
}

static bool refuse(input *in, const char *text)
{
    const short_text shown = excerpt(text);
    decimal d;
    const bool starts_well = decimal_read(&d, text);
    const char *comma = strchr(text, ',');
    if (marks_missing_value(text))
        return input_fail(in, "'%s' marks a missing value; remove it, or write nan", shown.text);
    if (starts_well && comma == d.end && isdigit((unsigned char)comma[1]) &&
        !strpbrk(comma + 1, SEPARATORS))
        return input_fail(in,
                          "'%s' has a decimal comma or a thousands separator, or is two columns; "
                          "write one number a line, as 1234.5",
                          shown.text);
    if (strpbrk(text, SEPARATORS))
        return input_fail(in,
                          "'%s' has several columns, or separators in a number; write one number a "
                          "line, as 1234.5 (cut or awk can pick a column)",
                          shown.text);
    return input_fail(in, "'%s' is not a number such as 12, -1234.5 or 1e-3", shown.text);
}

static bool read_odd_line(column *c, char *line)
{
    const char *text = unwrap(line);
    decimal d;
    if (decimal_read(&d, text) && !*skip_blanks(d.end))
        return add(c, &d);
    if (marks_missing_value(text)) {
        if (c->values->count)
            return refuse(c->in, text);
        c->gap_at = c->in->line;
        c->gap = excerpt(text);
        return true;
    }
    if (*text == '%' && strcasestr(text, "%MatrixMarket"))
        return input_fail(c->in, "this is a Matrix Market file, which only spmv reads");
    if (!*text || *text == '#' || *text == '%')
        return true;
    if (c->values->count || c->title_lines == MAX_TITLE_LINES || !looks_like_title(text))
        return refuse(c->in, text);
    c->gap_at = 0;
    c->title_has_digits |= strpbrk(text, "0123456789") != NULL;
    if (c->title_lines++ == 0) {
        c->title_at = c->in->line;
        c->title = excerpt(text);
    }
    return true;
}

static bool conclude(column *c)
{
    input *in = c->in;
    if (c->gap_at || (c->title_lines && !c->values->count)) {
        in->line = c->gap_at ? c->gap_at : c->title_at;
        return refuse(in, c->gap_at ? c->gap.text : c->title.text);
    }
    if (c->title_lines)
        (c->title_has_digits ? log_warning : log_info)(
            "%s, line %" PRIu64 ": took '%s'%s for a title", in->name, c->title_at, c->title.text,
            c->title_lines > 1 ? " and the text below it" : "");
    if (c->long_integer_at && c->values->type == WS_F64)
        log_warning("%s, line %" PRIu64 ": %s may be rounded, since no integer type holds every "
                    "value and f64 keeps about 16 digits; --type f64 accepts that",
                    in->name, c->long_integer_at, c->long_integer.text);
    return true;
}

bool column_read(array *values, input *in, const ws_type *type)
{
    *values = (array){.type = type ? *type : WS_I64};
    column c = {.in = in, .values = values, .infers_type = !type};
    for (char *line; (line = input_line(in));) {
        decimal d;
        if (!(decimal_read(&d, line) && !*d.end ? add(&c, &d) : read_odd_line(&c, line)))
            return false;
    }
    return !in->failed && conclude(&c);
}
