/* The plain way to trial-factor on one core: mpz_powm on each candidate that survives a sieve.
 *
 *   gmp_loop [DEPTH]
 *
 * Sieves the start of one class of M332192831, 75 to 76 bits, with the primes below 2^DEPTH (16),
 * and tests the survivors for two seconds. The sieve is not timed, which favours this baseline. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <gmp.h>

enum {
    EXPONENT = 332192831,
    LOW_BITS = 75,
    MODULUS = 4620,
    CLASSES = 960
};
enum {
    MIN_DEPTH = 4,
    DEFAULT_DEPTH = 16,
    MAX_DEPTH = 24
};
enum {
    WINDOW = 1 << 20,
    SECONDS = 2
};

/* Candidate i is first + i * STRIDE. */
#define STRIDE (2UL * MODULUS * EXPONENT)

static double now_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* The first q = 2kp + 1 above 2^LOW_BITS with k a multiple of MODULUS. Class 0 is live for any p,
 * because its q are 1 modulo 8, 3, 5, 7 and 11. */
static void find_first(mpz_t first)
{
    mpz_ui_pow_ui(first, 2, LOW_BITS);
    mpz_cdiv_q_ui(first, first, STRIDE);
    mpz_mul_ui(first, first, STRIDE);
    mpz_add_ui(first, first, 1);
}

/* Fills `survivors` with the indexes below WINDOW that pass, and returns their number. */
static uint32_t sieve(uint32_t *survivors, const mpz_t first, unsigned depth)
{
    static bool composite[1 << MAX_DEPTH], struck[WINDOW];
    const unsigned long limit = 1UL << depth;
    mpz_t modulus, inverse;
    mpz_inits(modulus, inverse, NULL);
    for (unsigned long prime = 2; prime < limit; prime++) {
        if (composite[prime])
            continue;
        for (unsigned long multiple = prime * prime; multiple < limit; multiple += prime)
            composite[multiple] = true;

        mpz_set_ui(modulus, prime);
        mpz_set_ui(inverse, STRIDE);
        if (!mpz_invert(inverse, inverse, modulus))
            continue; /* a divisor of the stride divides no candidate */
        const unsigned long minus_first = mpz_cdiv_ui(first, prime);
        for (unsigned long i = minus_first * mpz_get_ui(inverse) % prime; i < WINDOW; i += prime)
            struck[i] = true;
    }
    mpz_clears(modulus, inverse, NULL);

    uint32_t count = 0;
    for (uint32_t i = 0; i < WINDOW; i++)
        if (!struck[i])
            survivors[count++] = i;
    return count;
}

/* Returns the number of divisors among the survivors. */
static unsigned test_all(const mpz_t first, const uint32_t *survivors, uint32_t count)
{
    unsigned divisors = 0;
    mpz_t two, exponent, stride, q, power;
    mpz_init_set_ui(two, 2);
    mpz_init_set_ui(exponent, EXPONENT);
    mpz_init_set_ui(stride, STRIDE);
    mpz_inits(q, power, NULL);
    for (uint32_t i = 0; i < count; i++) {
        mpz_set(q, first);
        mpz_addmul_ui(q, stride, survivors[i]);
        mpz_powm(power, two, exponent, q);
        divisors += mpz_cmp_ui(power, 1) == 0;
    }
    mpz_clears(two, exponent, stride, q, power, NULL);
    return divisors;
}

/* GIMPS credit for one candidate before the sieve: that of the bit level, shared among the k of its
 * live classes. */
static double candidate_ghz_days(void)
{
    const double level = 0.016968 * (double)(1UL << (LOW_BITS + 1 - 48)) * 1680 / EXPONENT;
    const double width = 0x1p64 * (double)(1UL << (LOW_BITS - 64));
    return level / (CLASSES * width / (double)STRIDE);
}

int main(int argc, char **argv)
{
    char *end = NULL;
    const long depth = argc > 1 ? strtol(argv[1], &end, 10) : DEFAULT_DEPTH;
    if (argc > 2 || (end && *end) || depth < MIN_DEPTH || depth > MAX_DEPTH) {
        fprintf(stderr, "usage: gmp_loop [DEPTH], with DEPTH from %d to %d\n", MIN_DEPTH,
                MAX_DEPTH);
        return 2;
    }

    static uint32_t survivors[WINDOW];
    mpz_t first;
    mpz_init(first);
    find_first(first);
    const uint32_t count = sieve(survivors, first, (unsigned)depth);

    unsigned passes = 0, divisors;
    const double start = now_seconds();
    double elapsed;
    do {
        divisors = test_all(first, survivors, count);
        passes++;
        elapsed = now_seconds() - start;
    } while (elapsed < SECONDS);
    mpz_clear(first);

    const double passes_per_second = passes / elapsed;
    printf("{\"event\":\"gmp_loop\",\"gmp\":\"%s\",\"depth\":%ld,\"surviving\":%.4f,"
           "\"divisors\":%u,\"tests_per_second\":%.0f,\"rate\":%.4f}\n",
           gmp_version, depth, (double)count / WINDOW, divisors, passes_per_second * count,
           passes_per_second * WINDOW * candidate_ghz_days() * 86400);
    return 0;
}
