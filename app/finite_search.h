/* Running a finite search for a command: its progress, and its closing words. */
#ifndef APP_FINITE_SEARCH_H
#define APP_FINITE_SEARCH_H

#include "setup.h"

/* `items` names them in the plural, as "nonces". Returns the exit status. */
int run_finite_search(setup *s, ws_search *search, const char *items);

#endif
