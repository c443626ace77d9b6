/* ptxas reports on each kernel like this:
 *
 *   ptxas info    : Compiling entry function 'name' for 'sm_90'
 *   ptxas info    : Function properties for name
 *   ptxas         .     8 bytes stack frame, 16 bytes spill stores, 8 bytes spill loads
 *   ptxas info    : Used 255 registers, used 0 barriers */
#include "device/usage.h"

#include <stdio.h>
#include <string.h>

#define HEADING "Compiling entry function '"
#define MAX_DIGITS 9

/* The number that comes just before the first of these words in the section; 0 if there is none. */
static u32 number_before(const char *section, const char *words)
{
    const char *end = strstr(section, words), *next = strstr(section, HEADING);
    if (!end || (next && next < end))
        return 0;
    const char *digit = end;
    while (digit > section && end - digit < MAX_DIGITS && digit[-1] >= '0' && digit[-1] <= '9')
        digit--;
    u32 number = 0;
    for (; digit < end; digit++)
        number = 10 * number + (u32)(*digit - '0');
    return number;
}

ws_usage ws_usage_in_log(const char *log, const char *kernel)
{
    char heading[128];
    snprintf(heading, sizeof heading, HEADING "%s'", kernel);
    const char *section = strstr(log, heading);
    if (!section)
        return (ws_usage){0};
    section += strlen(heading);
    const u32 registers = number_before(section, " registers");
    return (ws_usage){registers, registers ? number_before(section, " bytes stack frame") : 0};
}
