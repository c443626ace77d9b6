/* Running a finite search for a command: its progress, and its closing words. */
#ifndef APP_FINITE_SEARCH_H
#define APP_FINITE_SEARCH_H

#include "setup.h"

typedef struct search_items {
    const char *name; /* in the plural, which ends in s, as "nonces" */
    bool are_wide;    /* their numbers can pass 2^53 */
    /* How many hold one find, on average; 0 if unknown. Finds over those expected is the fidelity.
     */
    unsigned for_each_find;
} search_items;

/* Returns the exit status. */
int run_finite_search(setup *s, ws_search *search, const search_items *items);

#endif
