/* `warpsift factor P LO HI`: prints the prime divisors in a range, and writes no GIMPS file. */
#ifndef APP_FACTORING_LISTING_H
#define APP_FACTORING_LISTING_H

#include "factoring/factorer.h"
#include "finite_search.h"

/* Returns the exit status. */
int list_factors(factorer *f, finite_search *search, const ws_factor_job *job);

#endif
