/* Times squaring modulo a 76-bit number in single precision alone, to set beside integer limbs and
 * two doubles. Doubling, set-up and the final test are left out, as in the figures for those.
 *
 *   nvcc -O3 -arch=sm_90 -fmad=false fp32_square.cu -o fp32_square && ./fp32_square [--host-only]
 *
 * A value is seven signed limbs in base B = 2^11, so that products and whole columns of them are
 * exact and cost one fmaf each. The square is reduced from the top, a quotient digit a column. The
 * top two limbs of the modulus are one float: their product with a digit is too wide to hold, but
 * cancels inside the fmaf. The low columns come last, so that a carry is the next one's addend.
 *
 *   the square                                             6 doublings + 28 products =  34
 *   seven digits          7 * (3 to estimate + 2 for the remainder + 5 low products) =  70
 *   carries                                                      6 * 3 + 1 to absorb =  19
 *   operations a squaring                                                              123
 *
 * Four 19-bit limbs need only 26 products, but splitting one and adding up its halves takes four
 * operations, so by count they come out about the same.
 *
 * Bounds, for 2^75 < q < 2^76 and |x| < 0.51 q: limbs are at most 2^10 and digits under 1.02 * 2^10
 * in size. A column has at most 6 * 2^20 from the square and 5.1 * 2^20 from the digits, so every
 * kept sum is an integer below 2^24. The columns that an estimate ignores move it by under 0.006,
 * so the result is again below 0.51 q. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cuda_runtime.h>

#define BOTH __host__ __device__ __forceinline__
#ifdef __CUDA_ARCH__
#define UNROLL _Pragma("unroll")
#else
#define UNROLL
#endif

typedef __int128 i128;
typedef unsigned __int128 u128;

enum {
    LIMB_BITS = 11,
    LIMBS = 7,
    LOW_LIMBS = 5,
    OPERATIONS = 123
};
enum {
    BLOCK_SIZE = 256,
    CHAINS = 1 << 20,
    STEPS_PER_ROUND = 4,
    CHECKED_ROUNDS = 6
};
constexpr float BASE = 1 << LIMB_BITS;

struct value {
    float limb[LIMBS];
};

struct modulus {
    float low[LOW_LIMBS];
    float top;     /* the rest of q, in units of B^6: 21 bits, 11 of them after the point */
    float inverse; /* B^5 / q */
};

struct chain {
    value x;
    modulus q;
};

/* The integer nearest to a * b, which must be below 2^22 in size. */
static BOTH float round_product(float a, float b)
{
    return fmaf(a, b, 0x1.8p23f) - 0x1.8p23f;
}

/* sum + column k of x^2 - digits * q.low. Reads only the digits above k - LOW_LIMBS. */
static BOTH float add_column(float sum, int k, const value &x, const value &digits,
                             const modulus &q)
{
    UNROLL
    for (int i = 0; i < LIMBS; i++) {
        const int j = k - i;
        if (i <= j && j < LIMBS)
            sum = fmaf(i == j ? x.limb[i] : x.limb[i] + x.limb[i], x.limb[j], sum);
        if (i < LOW_LIMBS && 0 <= j && j < LIMBS)
            sum = fmaf(-digits.limb[j], q.low[i], sum);
    }
    return sum;
}

static BOTH value square(const value &x, const modulus &q)
{
    value digits = {}, result;
    float rest = x.limb[LIMBS - 1] * x.limb[LIMBS - 1];
    UNROLL
    for (int j = LIMBS - 1; j >= 0; j--) {
        const float column = add_column(0, j + LOW_LIMBS, x, digits, q);
        digits.limb[j] = round_product(fmaf(rest, BASE, column), q.inverse);
        rest = fmaf(fmaf(-digits.limb[j], q.top, rest), BASE, column);
    }

    float carry = 0;
    UNROLL
    for (int k = 0; k < LIMBS - 1; k++) {
        const float column = k < LOW_LIMBS ? add_column(carry, k, x, digits, q) : rest + carry;
        carry = round_product(column, 1 / BASE);
        result.limb[k] = fmaf(carry, -BASE, column);
    }
    result.limb[LIMBS - 1] = carry;
    return result;
}

static BOTH value run_chain(chain c, int rounds)
{
    for (int round = 0; round < rounds; round++) {
        UNROLL
        for (int step = 0; step < STEPS_PER_ROUND; step++)
            c.x = square(c.x, c.q);
    }
    return c.x;
}

static __global__ void run_chains(value *results, const chain *chains, int rounds)
{
    const unsigned i = blockIdx.x * BLOCK_SIZE + threadIdx.x;
    results[i] = run_chain(chains[i], rounds);
}

/* ---- Exact arithmetic, for the checks */

static value split(i128 n)
{
    const int half = 1 << (LIMB_BITS - 1);
    value x;
    for (int i = 0; i < LIMBS - 1; i++) {
        const int limb = (int)((n + half) & (2 * half - 1)) - half;
        x.limb[i] = (float)limb;
        n = (n - limb) >> LIMB_BITS;
    }
    x.limb[LIMBS - 1] = (float)n;
    return x;
}

static i128 join(const float *limbs, int count)
{
    i128 n = 0;
    while (count--)
        n = n * (1 << LIMB_BITS) + (int64_t)limbs[count];
    return n;
}

static u128 residue(const value &x, u128 q)
{
    return (u128)(join(x.limb, LIMBS) % (i128)q + (i128)q) % q;
}

static bool is_right(const value &got, const chain &c, int rounds)
{
    const i128 top = (i128)(c.q.top * BASE) << (LOW_LIMBS * LIMB_BITS);
    const u128 q = (u128)(top + join(c.q.low, LOW_LIMBS));
    u128 x = residue(c.x, q);
    for (int step = 0; step < rounds * STEPS_PER_ROUND; step++)
        x = ((x * (x >> 38) % q << 38) + x * (x & (((u128)1 << 38) - 1))) % q;
    for (float limb : got.limb)
        if (!(fabsf(limb) <= BASE / 2) || limb != rintf(limb))
            return false;
    return residue(got, q) == x;
}

/* A number below 2^77. An extreme one has its low limbs at or next to their largest size. */
static u128 draw(bool extreme)
{
    u128 n = 0;
    for (int i = 0; i < LIMBS; i++) {
        const long limb = extreme && i ? 1023 + lrand48() % 2 : lrand48() % 2048;
        n = n << LIMB_BITS | (u128)limb;
    }
    return n;
}

/* The first two moduli are the ends of the range, and one chain in four starts at q / 2. */
static chain make_chain(int index)
{
    const u128 least = (u128)1 << 75;
    const u128 q = least | 1 | (index == 0 ? 0 : index == 1 ? least - 1 : draw(index & 1) % least);
    const u128 x = index % 4 == 0 ? q / 2 : draw(index & 2) % (least / 2);
    const value limbs = split((i128)q);
    chain c = {split(index & 4 ? -(i128)x : (i128)x), {}};
    memcpy(c.q.low, limbs.limb, sizeof c.q.low);
    c.q.top = limbs.limb[LOW_LIMBS + 1] + limbs.limb[LOW_LIMBS] / BASE;
    c.q.inverse = (float)ldexp(1 / (double)q, LOW_LIMBS * LIMB_BITS);
    return c;
}

static chain chains[CHAINS];
static value results[CHAINS];

static void check_results(const char *where, int rounds, int stride)
{
    int checked = 0, wrong = 0;
    for (int i = 0; i < CHAINS; i += stride, checked++)
        wrong += !is_right(results[i], chains[i], rounds);
    printf("%s: %d wrong of %d chains of %d squarings\n", where, wrong, checked,
           rounds * STEPS_PER_ROUND);
    if (wrong)
        exit(1);
}

/* ---- The device */

static void must(cudaError_t status)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
        exit(1);
    }
}

/* Fills `results`, and returns the seconds that the kernel took. */
static double run_on_device(int rounds)
{
    chain *device_chains;
    value *device_results;
    cudaEvent_t start, stop;
    float elapsed_ms;
    must(cudaMalloc(&device_chains, sizeof chains));
    must(cudaMalloc(&device_results, sizeof results));
    must(cudaEventCreate(&start));
    must(cudaEventCreate(&stop));
    must(cudaMemcpy(device_chains, chains, sizeof chains, cudaMemcpyHostToDevice));
    must(cudaMemset(device_results, 0xff, sizeof results));

    must(cudaEventRecord(start));
    run_chains<<<CHAINS / BLOCK_SIZE, BLOCK_SIZE>>>(device_results, device_chains, rounds);
    must(cudaGetLastError());
    must(cudaEventRecord(stop));
    must(cudaEventSynchronize(stop));
    must(cudaEventElapsedTime(&elapsed_ms, start, stop));

    must(cudaMemcpy(results, device_results, sizeof results, cudaMemcpyDeviceToHost));
    must(cudaEventDestroy(stop));
    must(cudaEventDestroy(start));
    must(cudaFree(device_results));
    must(cudaFree(device_chains));
    return elapsed_ms / 1e3;
}

int main(int argc, char **argv)
{
    const bool host_only = argc == 2 && !strcmp(argv[1], "--host-only");
    if (argc > 1 && !host_only) {
        fprintf(stderr, "usage: fp32_square [--host-only]\n");
        return 2;
    }

    /* An odd stride meets every kind of chain. */
    const int host_stride = host_only ? 1 : 17;
    srand48(1);
    for (int i = 0; i < CHAINS; i++) {
        chains[i] = make_chain(i);
        if (i % host_stride == 0)
            results[i] = run_chain(chains[i], CHECKED_ROUNDS);
    }
    check_results("host", CHECKED_ROUNDS, host_stride);

    cudaDeviceProp device;
    if (host_only || cudaGetDeviceProperties(&device, 0) != cudaSuccess) {
        printf("no GPU in use: nothing timed\n");
        return 0;
    }
    run_on_device(CHECKED_ROUNDS);
    check_results("device", CHECKED_ROUNDS, 1);

    const int trial_rounds = 4096;
    const int rounds = (int)ceil(trial_rounds / run_on_device(trial_rounds));
    const double rate = (double)CHAINS * rounds * STEPS_PER_ROUND / run_on_device(rounds);
    check_results("timed run", rounds, CHAINS / 16 + 1);
    printf("%s: %.1f G squarings/s, which at %d operations each is %.1f T operations/s\n",
           device.name, rate / 1e9, OPERATIONS, rate * OPERATIONS / 1e12);
    return 0;
}
