/* warpsift's primitives beside CUB and cuSPARSE: one run, the same data, results compared.
 *
 *   bench_primitives [--log2 28,24] [--keys random,sorted,constant,low-entropy] [--knobs TEXT]...
 * [WORK...]
 *
 * Times are medians, between events on one stream. Each --knobs is a value of WARPSIFT_PRIMITIVES
 * to time as well. The rivals have their scratch ready, 32-bit counts, and CUB's sort a double
 * buffer. A line whose results differ says WRONG, and the exit status is then 1. */
#include <cub/cub.cuh>
#include <cusparse.h>
#include <thrust/device_vector.h>
#include <thrust/equal.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>

#include <algorithm>
#include <functional>
#include <sstream>
#include <string>
#include <vector>

#include <warpsift/primitives.h>

#include "primitives_data.cuh"

using step = std::function<void()>;

static ws_context *ctx;
static std::vector<std::pair<std::string, ws_queue *>> queues;
static bool any_wrong;

static void require(bool is_good, const char *problem)
{
    if (is_good)
        return;
    fprintf(stderr, "%s\n", problem);
    exit(1);
}

static double median_ms(const step &prepare, const step &run)
{
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    std::vector<float> times;
    for (float spent = 0; times.size() < 7 || (spent < 20 && times.size() < 41);) {
        float ms = 0;
        prepare();
        cudaEventRecord(start);
        run();
        cudaEventRecord(stop);
        const cudaError_t error = cudaEventSynchronize(stop);
        require(error == cudaSuccess, cudaGetErrorString(error));
        cudaEventElapsedTime(&ms, start, stop);
        spent += times.empty() ? 0 : ms;
        times.push_back(ms);
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

/* CUB's calls all take (scratch, bytes, ...), and are asked for their size first. */
template <typename Call> static double cub_ms(const step &prepare, Call call)
{
    size_t bytes = 0;
    call(nullptr, bytes);
    array<u8> scratch(bytes + 1);
    return median_ms(prepare, [&] { call(raw(scratch), bytes); });
}

struct trial {
    std::string name;
    size_t count;
    const char *keys;
};

static void report(const trial &t, double rival_ms, const step &prepare,
                   const std::function<ws_status(ws_queue *)> &ours,
                   const std::function<bool()> &agrees)
{
    for (const auto &[knobs, queue] : queues) {
        prepare();
        if (ours(queue) != WS_OK) {
            printf("%s\t%s: %s\n", t.name.c_str(), knobs.c_str(), ws_last_error(ctx));
            any_wrong = true;
            continue;
        }
        const bool was_right = agrees();
        const double ms = median_ms(prepare, [&, q = queue] { ours(q); });
        const bool is_right = was_right && agrees();
        any_wrong |= !is_right;
        printf("%s\t%zu\t%s\t%.4f\t%.4f\t%.4g\t%.3f\t%s\t%s\n", t.name.c_str(), t.count, t.keys,
               rival_ms, ms, (double)t.count / ms / 1e6, rival_ms / ms, is_right ? "ok" : "WRONG",
               knobs.c_str());
        fflush(stdout);
    }
}

static void nothing()
{
}

template <typename T> static bool same(const array<T> &a, const T *b, size_t count)
{
    return thrust::equal(thrust::device, raw(a), raw(a) + count, b);
}

template <typename Key, bool has_values> static void time_sort(const trial &t, ws_type type)
{
    const size_t n = t.count, values_count = has_values ? n : 0;
    const array<Key> input = make_keys<Key>(n, t.keys);
    const array<u32> input_values = make_keys<u32>(values_count, "random", 7);
    array<Key> keys(n), theirs(n), spare(n);
    array<u32> values(values_count), their_values(values_count), spare_values(values_count);
    cub::DoubleBuffer<Key> key_pair;
    cub::DoubleBuffer<u32> value_pair;
    const double rival_ms = cub_ms(
        [&] {
            copy(theirs, input);
            copy(their_values, input_values);
            key_pair = {raw(theirs), raw(spare)};
            value_pair = {raw(their_values), raw(spare_values)};
        },
        [&](void *scratch, size_t &bytes) {
            if constexpr (has_values)
                cub::DeviceRadixSort::SortPairs(scratch, bytes, key_pair, value_pair, (int)n);
            else
                cub::DeviceRadixSort::SortKeys(scratch, bytes, key_pair, (int)n);
        });
    report(
        t, rival_ms, [&] { copy(keys, input), copy(values, input_values); },
        [&](ws_queue *q) {
            return has_values
                       ? ws_sort_pairs(q, raw(keys), raw(values), n, type, WS_U32, WS_ASCENDING)
                       : ws_sort(q, raw(keys), n, type, WS_ASCENDING);
        },
        [&] {
            return same(keys, key_pair.Current(), n) &&
                   same(values, value_pair.Current(), values_count);
        });
}

/* The input, and an output for each side. Ours is cleared after each comparison. */
struct streams {
    size_t n;
    array<u32> in, ours, theirs;
    array<u64> our_count, their_count;

    explicit streams(const trial &t)
        : n(t.count), in(make_keys<u32>(n, t.keys)), ours(n), theirs(n), our_count(1),
          their_count(1)
    {
    }

    void compare(const trial &t, double rival_ms, const std::function<ws_status(ws_queue *)> &call)
    {
        report(t, rival_ms, nothing, call, [&] {
            const bool agrees = same(ours, raw(theirs), n) && same(our_count, raw(their_count), 1);
            cudaMemset(raw(ours), 0, n * sizeof(u32));
            cudaMemset(raw(our_count), 0, sizeof(u64));
            return agrees;
        });
    }
};

static void time_copy(const trial &t)
{
    streams s(t);
    const double ms = median_ms(nothing, [&] { copy(s.ours, s.in); });
    printf("copy\t%zu\t%s\t%.4f\t\t%.4g\n", s.n, t.keys, ms, (double)s.n / ms / 1e6);
}

static void time_scan(const trial &t)
{
    streams s(t);
    const double rival_ms = cub_ms(nothing, [&](void *scratch, size_t &bytes) {
        cub::DeviceScan::ExclusiveSum(scratch, bytes, raw(s.in), raw(s.theirs), (int)s.n);
    });
    s.compare(t, rival_ms, [&](ws_queue *q) {
        return ws_scan(q, raw(s.ours), raw(s.in), s.n, WS_U32, WS_SUM, WS_EXCLUSIVE);
    });
}

/* Segments of 1000. CUB takes keys only, so with heads we read 3 bytes fewer for each item. */
template <bool by_key> static void time_segmented_scan(const trial &t)
{
    streams s(t);
    const auto keys = tabulate<u32>(s.n, [] __device__(size_t i) { return (u32)(i / 1000); });
    const auto heads = tabulate<u8>(s.n, [] __device__(size_t i) { return (u8)(i % 1000 == 0); });
    const double rival_ms = cub_ms(nothing, [&](void *scratch, size_t &bytes) {
        cub::DeviceScan::InclusiveSumByKey(scratch, bytes, raw(keys), raw(s.in), raw(s.theirs),
                                           (int)s.n);
    });
    s.compare(t, rival_ms, [&](ws_queue *q) {
        return by_key ? ws_scan_by_key(q, raw(s.ours), raw(s.in), raw(keys), WS_U32, s.n, WS_U32,
                                       WS_SUM, WS_INCLUSIVE)
                      : ws_segmented_scan(q, raw(s.ours), raw(s.in), raw(heads), s.n, WS_U32,
                                          WS_SUM, WS_INCLUSIVE);
    });
}

static void time_sum(const trial &t)
{
    streams s(t);
    const double rival_ms = cub_ms(nothing, [&](void *scratch, size_t &bytes) {
        cub::DeviceReduce::Sum(scratch, bytes, raw(s.in), raw(s.theirs), (int)s.n);
    });
    s.compare(t, rival_ms, [&](ws_queue *q) {
        return ws_reduce(q, raw(s.ours), raw(s.in), s.n, WS_U32, WS_SUM);
    });
}

static void time_arg_max(const trial &t)
{
    streams s(t);
    const double rival_ms = cub_ms(nothing, [&](void *scratch, size_t &bytes) {
        cub::DeviceReduce::ArgMax(scratch, bytes, raw(s.in), raw(s.theirs),
                                  (int64_t *)raw(s.their_count), (int64_t)s.n);
    });
    s.compare(t, rival_ms, [&](ws_queue *q) {
        return ws_arg_reduce(q, raw(s.our_count), raw(s.ours), raw(s.in), s.n, WS_U32, WS_MAX);
    });
}

struct is_low {
    static constexpr u32 bound = 1u << 31;
    __device__ bool operator()(u32 x) const
    {
        return x < bound;
    }
};

/* Half of the items are kept. */
template <bool by_flags> static void time_compact(const trial &t)
{
    streams s(t);
    const u32 bound = is_low::bound;
    const auto flags = tabulate<u8>(s.n, [] __device__(size_t i) { return (u8)(mix(i, 5) & 1); });
    const double rival_ms = cub_ms(nothing, [&](void *scratch, size_t &bytes) {
        if constexpr (by_flags)
            cub::DeviceSelect::Flagged(scratch, bytes, raw(s.in), raw(flags), raw(s.theirs),
                                       raw(s.their_count), (int)s.n);
        else
            cub::DeviceSelect::If(scratch, bytes, raw(s.in), raw(s.theirs), raw(s.their_count),
                                  (int)s.n, is_low());
    });
    s.compare(t, rival_ms, [&](ws_queue *q) {
        return by_flags ? ws_compact(q, raw(s.ours), raw(s.our_count), raw(s.in), raw(flags), s.n,
                                     WS_U32)
                        : ws_compact_if(q, raw(s.ours), raw(s.our_count), raw(s.in), s.n, WS_U32,
                                        WS_LESS, &bound);
    });
}

/* The better of cuSPARSE's two algorithms, after its untimed analysis. */
template <typename Real>
static double cusparse_ms(const pattern &p, array<Real> &values, array<Real> &x, array<Real> &y)
{
    const cudaDataType type = sizeof(Real) == 4 ? CUDA_R_32F : CUDA_R_64F;
    const cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
    const Real one = 1, zero = 0;
    static cusparseHandle_t handle;
    require(handle || cusparseCreate(&handle) == CUSPARSE_STATUS_SUCCESS, "cuSPARSE did not start");
    double best_ms = INFINITY;
    for (const cusparseSpMVAlg_t method : {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2}) {
        cusparseSpMatDescr_t a;
        cusparseDnVecDescr_t in, out;
        size_t bytes = 0;
        cusparseCreateCsr(&a, y.size(), x.size(), values.size(), (void *)raw(p.offsets),
                          (void *)raw(p.columns), raw(values), CUSPARSE_INDEX_32I,
                          CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type);
        cusparseCreateDnVec(&in, x.size(), raw(x), type);
        cusparseCreateDnVec(&out, y.size(), raw(y), type);
        cusparseSpMV_bufferSize(handle, plain, &one, a, in, &zero, out, type, method, &bytes);
        array<u8> scratch(bytes + 1);
        cusparseSpMV_preprocess(handle, plain, &one, a, in, &zero, out, type, method, raw(scratch));
        best_ms =
            std::min(best_ms, median_ms(nothing, [&] {
                         require(cusparseSpMV(handle, plain, &one, a, in, &zero, out, type, method,
                                              raw(scratch)) == CUSPARSE_STATUS_SUCCESS,
                                 "cusparseSpMV failed");
                     }));
        cusparseDestroySpMat(a);
        cusparseDestroyDnVec(in);
        cusparseDestroyDnVec(out);
    }
    return best_ms;
}

template <typename Real> static void time_spmv(const trial &named, const pattern &p)
{
    const size_t rows = p.offsets.size() - 1, entries = p.columns.size();
    auto values =
        tabulate<Real>(entries, [] __device__(size_t i) { return (Real)fraction(mix(i, 1)); });
    auto x = tabulate<Real>(p.column_count,
                            [] __device__(size_t i) { return (Real)fraction(mix(i, 2)); });
    array<Real> ours(rows), theirs(rows);
    const double rival_ms = cusparse_ms(p, values, x, theirs);
    const ws_csr a = {{rows, entries, raw(p.offsets), WS_I32},
                      p.column_count,
                      raw(p.columns),
                      WS_I32,
                      raw(values),
                      sizeof(Real) == 4 ? WS_F32 : WS_F64};
    const auto is_close = [] __device__(Real got, Real wanted) {
        return fabs(got - wanted) <= wanted * (sizeof(Real) == 4 ? 1e-3 : 1e-11);
    };
    report(
        {named.name, entries, "-"}, rival_ms, nothing,
        [&](ws_queue *q) { return ws_spmv(q, raw(ours), &a, raw(x), 1, 0); },
        [&] {
            const bool agrees = thrust::equal(ours.begin(), ours.end(), theirs.begin(), is_close);
            cudaMemset(raw(ours), 0xff, rows * sizeof(Real));
            return agrees;
        });
}

struct work {
    const char *name;
    std::function<void(const trial &)> run;
    enum {
        SIZED,
        KEYED,
        FIXED
    } varies;
};

static const work works[] = {
    {"copy", time_copy, work::SIZED},
    {"sort-u32", [](auto t) { time_sort<u32, false>(t, WS_U32); }, work::KEYED},
    {"sort-pairs", [](auto t) { time_sort<u32, true>(t, WS_U32); }, work::KEYED},
    {"sort-u64", [](auto t) { time_sort<u64, false>(t, WS_U64); }, work::KEYED},
    {"sort-f32", [](auto t) { time_sort<float, false>(t, WS_F32); }, work::KEYED},
    {"scan", time_scan, work::SIZED},
    {"sum", time_sum, work::SIZED},
    {"arg-max", time_arg_max, work::SIZED},
    {"compact-flags", time_compact<true>, work::SIZED},
    {"compact-if", time_compact<false>, work::SIZED},
    {"scan-by-key", time_segmented_scan<true>, work::SIZED},
    {"scan-by-heads", time_segmented_scan<false>, work::SIZED},
    {"stencil-f32", [](auto t) { time_spmv<float>(t, stencil()); }, work::FIXED},
    {"stencil-f64", [](auto t) { time_spmv<double>(t, stencil()); }, work::FIXED},
    {"power-law-f32", [](auto t) { time_spmv<float>(t, power_law()); }, work::FIXED},
    {"power-law-f64", [](auto t) { time_spmv<double>(t, power_law()); }, work::FIXED},
    {"even-rows", [](auto t) { time_spmv<float>(t, banded(16)); }, work::FIXED},
    {"one-long-row", [](auto t) { time_spmv<float>(t, banded(0)); }, work::FIXED},
};

static std::vector<std::string> split(const std::string &list)
{
    std::vector<std::string> words;
    std::istringstream stream(list);
    for (std::string word; std::getline(stream, word, ',');)
        words.push_back(word);
    return words;
}

static void add_queue(const std::string &knobs)
{
    ws_queue *queue;
    setenv("WARPSIFT_PRIMITIVES", knobs.c_str(), 1);
    const bool is_made = ws_queue_create_on(ctx, &queue, NULL) == WS_OK;
    require(is_made, ws_last_error(ctx));
    queues.emplace_back(knobs, queue);
}

int main(int argc, char **argv)
{
    std::vector<std::string> sizes = {"28", "24"}, key_kinds = {"random"}, chosen;
    ctx = ws_context_create();
    require(ctx, "out of memory");
    const bool has_gpu = ws_use_devices(ctx, WS_BACKEND_CUDA, NULL, 0) == WS_OK;
    require(has_gpu, ws_last_error(ctx));
    add_queue("");
    for (int i = 1; i < argc; i++) {
        const std::string word = argv[i];
        const auto is_it = [&](const work &w) { return word == w.name; };
        if (word == "--log2" && i + 1 < argc)
            sizes = split(argv[++i]);
        else if (word == "--keys" && i + 1 < argc)
            key_kinds = split(argv[++i]);
        else if (word == "--knobs" && i + 1 < argc)
            add_queue(argv[++i]);
        else if (std::any_of(std::begin(works), std::end(works), is_it))
            chosen.push_back(word);
        else
            require(false, ("no option or work is called " + word).c_str());
    }
    printf("work\titems\tkeys\trival_ms\tms\tG/s\tratio\tcheck\tknobs\n");
    for (const work &w : works) {
        if (!chosen.empty() && std::count(chosen.begin(), chosen.end(), w.name) == 0)
            continue;
        for (size_t s = 0; s < (w.varies == work::FIXED ? 1 : sizes.size()); s++)
            for (size_t k = 0; k < (w.varies == work::KEYED ? key_kinds.size() : 1); k++)
                w.run({w.name, (size_t)1 << std::clamp(atoi(sizes[s].c_str()), 0, 30),
                       w.varies == work::KEYED ? key_kinds[k].c_str() : "random"});
    }
    return any_wrong;
}
