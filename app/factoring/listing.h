/* `warpsift factor P LO HI`: prints the prime divisors in a range, and writes no file. */
#ifndef APP_FACTORING_LISTING_H
#define APP_FACTORING_LISTING_H

#include "factoring/factorer.h"

/* Returns the exit status. */
int list_factors(factorer *f, const ws_factor_job *job);

#endif
