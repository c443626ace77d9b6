/* The inputs of primitives.cu, made on the device from fixed seeds. */
#ifndef BENCH_PRIMITIVES_DATA_CUH
#define BENCH_PRIMITIVES_DATA_CUH

#include <cub/cub.cuh>
#include <thrust/binary_search.h>
#include <thrust/device_vector.h>
#include <thrust/tabulate.h>
#include <thrust/unique.h>

#include <string>

using u8 = uint8_t;
using u32 = uint32_t;
using u64 = uint64_t;
template <typename T> using array = thrust::device_vector<T>;

template <typename Array> static auto raw(Array &a)
{
    return thrust::raw_pointer_cast(a.data());
}

template <typename T> static void copy(array<T> &to, const array<T> &from)
{
    if (!from.empty())
        cudaMemcpyAsync(raw(to), raw(from), from.size() * sizeof(T), cudaMemcpyDeviceToDevice);
}

template <typename T, typename Rule> static array<T> tabulate(size_t count, Rule rule)
{
    array<T> items(count);
    thrust::tabulate(items.begin(), items.end(), rule);
    return items;
}

/* SplitMix64's output number i of a stream. */
static __device__ u64 mix(u64 i, u64 seed)
{
    u64 z = (i + (seed << 40) + 1) * 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static __device__ double fraction(u64 bits)
{
    return (double)(bits >> 11) * 0x1p-53;
}

template <typename Key> static void sort(array<Key> &keys)
{
    array<Key> sorted(keys.size());
    size_t bytes = 0;
    cub::DoubleBuffer<Key> pair(raw(keys), raw(sorted));
    cub::DeviceRadixSort::SortKeys(nullptr, bytes, pair, (int)keys.size());
    array<u8> scratch(bytes + 1);
    cub::DeviceRadixSort::SortKeys(raw(scratch), bytes, pair, (int)keys.size());
    if (pair.selector)
        keys.swap(sorted);
}

/* "random", "sorted", "constant"; "low-entropy", the AND of four random words, so that a bit is set
 * one time in 16; "counting", 0, 1, 2...; and "runs", random keys that each come 64 times in a row.
 * Floats are spread evenly from -1 to 1. */
template <typename Key>
static array<Key> make_keys(size_t count, const std::string &kind, u64 seed = 0)
{
    const int words = kind == "low-entropy" ? 4 : 1;
    const size_t repeats = kind == "constant" ? count + 1 : kind == "runs" ? 64 : 1;
    const bool counts = kind == "counting";
    if (words == 1 && repeats == 1 && !counts && kind != "random" && kind != "sorted") {
        fprintf(stderr, "no kind of keys is called %s\n", kind.c_str());
        exit(1);
    }
    array<Key> keys = tabulate<Key>(count, [=] __device__(size_t i) {
        u64 bits = ~(u64)0;
        for (int word = 0; word < words; word++)
            bits &= mix(i / repeats, seed + 16 * word);
        return counts ? (Key)i : (Key)0.5 > 0 ? (Key)(2 * fraction(bits) - 1) : (Key)bits;
    });
    if (kind == "sorted")
        sort(keys);
    return keys;
}

/* Where a matrix has entries. */
struct pattern {
    array<int> offsets, columns;
    size_t column_count;
};

/* A cell is its row above its column. NO_CELL, and repeats, are dropped. */
constexpr u64 NO_CELL = ~(u64)0;

static pattern from_cells(array<u64> cells, size_t rows, size_t column_count)
{
    sort(cells);
    cells.erase(thrust::unique(cells.begin(), cells.end()), cells.end());
    const auto starts =
        tabulate<u64>(rows + 1, [] __device__(size_t row) { return (u64)row << 32; });
    pattern p = {array<int>(rows + 1), {}, column_count};
    thrust::lower_bound(cells.begin(), cells.end(), starts.begin(), starts.end(),
                        p.offsets.begin());
    const u64 *cell = raw(cells);
    p.columns = tabulate<int>(p.offsets.back(), [=] __device__(size_t i) { return (int)cell[i]; });
    return p;
}

/* Seven points, on a grid of 256^3. */
static pattern stencil()
{
    const size_t rows = 1 << 24;
    return from_cells(tabulate<u64>(7 * rows,
                                    [] __device__(size_t i) {
                                        const u64 row = i / 7, point = i % 7, shift = point / 2 * 8;
                                        const int direction = point == 6 ? 0 : point % 2 ? 1 : -1;
                                        const u64 place = (row >> shift) % 256 + direction;
                                        return place < 256
                                                   ? row << 32 |
                                                         (row + direction * ((u64)1 << shift))
                                                   : NO_CELL;
                                    }),
                      rows, rows);
}

/* R-MAT with Graph500's 0.57, 0.19, 0.19 and 0.05, and 16 draws for each of 2^22 rows. */
static pattern power_law()
{
    constexpr int scale = 22;
    return from_cells(tabulate<u64>(16 << scale,
                                    [] __device__(size_t i) {
                                        u64 cell = 0;
                                        for (int level = 0; level < scale; level++) {
                                            const double draw = fraction(mix(i * scale + level, 3));
                                            const u64 quadrant =
                                                (draw > 0.57) + (draw > 0.76) + (draw > 0.95);
                                            cell = cell << 1 | quadrant / 2 << 32 | quadrant % 2;
                                        }
                                        return cell;
                                    }),
                      1 << scale, 1 << scale);
}

/* 2^26 entries in 2^22 rows, each in a column of its own: so many in every row, or with 0 all in
 * one. */
static pattern banded(size_t row_length)
{
    const size_t entries = 1 << 26, rows = 1 << 22;
    return from_cells(tabulate<u64>(entries,
                                    [=] __device__(size_t i) {
                                        return (u64)(row_length ? i / row_length : rows / 2) << 32 |
                                               i;
                                    }),
                      rows, entries);
}

#endif
