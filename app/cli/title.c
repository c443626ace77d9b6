#include "cli/title.h"

#include <stdio.h>
#include <string.h>

static char *begin, *end;

void title_remember(int argc, char **argv)
{
    begin = end = argv[0];
    for (int i = 0; i < argc && argv[i] == end; i++)
        end += strlen(argv[i]) + 1;
}

void title_rewrite(const char *last_kept, const char *text)
{
    char *rest = begin + (last_kept - begin) + strlen(last_kept);
    if (end - rest < 2)
        return;
    for (char *c = begin; c < rest; c++)
        if (!*c)
            *c = ' ';
    memset(rest, 0, (size_t)(end - rest));
    snprintf(rest, (size_t)(end - rest) - 1, "%s", text);
    /* When the last byte is not a NUL, Linux shows the first string alone. Otherwise the padding
     * would give away the length of what was erased. */
    end[-1] = ' ';
}
