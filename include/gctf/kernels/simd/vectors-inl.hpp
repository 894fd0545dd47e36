// Short names for Highway's operations, and loops over plain arrays.
//
// A kernel stays portable if it follows these rules:
// - It works for any `lanes<T>` from 1 to 16. Shuffles need a branch for HWY_SCALAR, like `unzip`.
// - It moves part of a vector with `load` and `store` and a count, never with MaskedLoad or
//   BlendedStore. On NEON those touch the whole vector, and undo another thread's writes.
// - It loads whole vectors past an end only from a `buffer`, and stores them only in its own part.
// - It uses only operations that Highway 1.0.3 has, and intrinsics only under `#if HWY_TARGET ==`.
// - Its lambdas that handle vectors are marked HWY_ATTR, and it hands no vectors to the standard
//   algorithms, which are compiled for the baseline. Arrays and structs of vectors are fine.
// - A function that is not inlined takes vectors by reference; some g++ pass them wrongly.
// - It gives Min and Max no NaN that matters, since x86 and NEON disagree on the result.
// - It includes no header. Those go in kernels.hpp, outside the target's namespace.

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using tag = hn::ScalableTag<T>;
template <class T>
using vec = hn::Vec<tag<T>>;
template <class T>
inline constexpr std::size_t lanes = hn::MaxLanes(tag<T>());

template <class T>
HWY_INLINE vec<T> splat(T value) {
    return hn::Set(tag<T>(), value);
}

template <class T>
HWY_INLINE vec<T> zero() {
    return hn::Zero(tag<T>());
}

template <class T>
HWY_INLINE vec<T> load(const T* from) {
    return hn::LoadU(tag<T>(), from);
}

template <class T>
HWY_INLINE void store(vec<T> value, T* to) {
    hn::StoreU(value, tag<T>(), to);
}

/// The first `count` lanes, at most all; the others are zero, and their memory is not touched.
template <class T>
HWY_INLINE vec<T> load_first(const T* from, std::size_t count) {
#if HWY_ARCH_X86
    return hn::MaskedLoad(hn::FirstN(tag<T>(), count), tag<T>(), from);
#else
    vec<T> value = zero<T>();
    GCTF_UNROLL
    for (std::size_t lane = 0; lane < lanes<T>; ++lane) {
        if (lane < count) value = hn::InsertLane(value, lane, from[lane]);
    }
    return value;
#endif
}

/// Fewer lanes than there are: half of them if that many are wanted, and so on with the rest. The
/// masked store of AVX2 is slow on AMD's processors, and NEON has none.
template <class T, class D = tag<T>>
HWY_INLINE void store_first([[maybe_unused]] hn::Vec<D> value, [[maybe_unused]] T* to,
                            [[maybe_unused]] std::size_t count) {
#if HWY_TARGET == HWY_AVX3
    hn::BlendedStore(value, hn::FirstN(D(), count), D(), to);
#elif HWY_TARGET != HWY_SCALAR
    if constexpr (hn::MaxLanes(D()) > 1) {
        const hn::Half<D> half;
        auto rest = hn::LowerHalf(half, value);
        if ((count & hn::MaxLanes(half)) != 0) {
            hn::StoreU(rest, half, to);
            to += hn::MaxLanes(half);
            rest = hn::UpperHalf(half, value);
        }
        store_first<T, hn::Half<D>>(rest, to, count);
    }
#endif
}

/// Up to `count` lanes, which may be more than there are.
template <class T>
HWY_INLINE vec<T> load(const T* from, std::size_t count) {
    return count >= lanes<T> ? load(from) : load_first(from, count);
}

template <class T>
HWY_INLINE void store(vec<T> value, T* to, std::size_t count) {
    if (count >= lanes<T>) return store(value, to);
    store_first(value, to, count);
}

template <class T>
HWY_INLINE T sum_of_lanes(vec<T> value) {
    return hn::GetLane(hn::SumOfLanes(tag<T>(), value));
}

/// The even lanes of `low` and `high`, then the odd ones.
template <class T>
HWY_INLINE void unzip(vec<T> low, vec<T> high, vec<T>& even, vec<T>& odd) {
#if HWY_TARGET == HWY_SCALAR
    even = low;
    odd = high;
#else
    even = hn::ConcatEven(tag<T>(), high, low);
    odd = hn::ConcatOdd(tag<T>(), high, low);
#endif
}

/// Lane k is the sum of vector k. Adding in pairs takes three operations a vector.
template <class T, std::size_t Count = lanes<T>>
HWY_INLINE vec<T> sum_each(const std::array<vec<T>, lanes<T>>& vectors, std::size_t first = 0) {
    if constexpr (Count == 1) {
        return vectors[first];
    } else {
        vec<T> even;
        vec<T> odd;
        unzip<T>(sum_each<T, Count / 2>(vectors, first),
                 sum_each<T, Count / 2>(vectors, first + Count / 2), even, odd);
        return even + odd;
    }
}

/// Unzipping log2(lanes) times turns a square's rows into its columns.
template <class T, std::size_t Rounds = std::bit_width(lanes<T>) - 1>
HWY_INLINE void transpose_square(std::array<vec<T>, lanes<T>>& square) {
    if constexpr (Rounds > 0) {
        const std::array<vec<T>, lanes<T>> before = square;
        GCTF_UNROLL
        for (std::size_t pair = 0; pair < lanes<T> / 2; ++pair) {
            unzip<T>(before[2 * pair], before[2 * pair + 1], square[pair],
                     square[pair + lanes<T> / 2]);
        }
        transpose_square<T, Rounds - 1>(square);
    }
}

template <class T>
HWY_NOINLINE void transpose(const T* from, std::size_t from_pitch, std::size_t rows,
                            std::size_t columns, T* to, std::size_t to_pitch) {
    for (std::size_t row = 0; row < rows; row += lanes<T>) {
        const std::size_t live_rows = std::min(lanes<T>, rows - row);
        for (std::size_t column = 0; column < columns; column += lanes<T>) {
            const std::size_t live_columns = std::min(lanes<T>, columns - column);
            std::array<vec<T>, lanes<T>> square;
            GCTF_UNROLL
            for (std::size_t k = 0; k < lanes<T>; ++k) {
                const T* line = from + std::min(row + k, rows - 1) * from_pitch + column;
                square[k] = load(line, live_columns);
            }
            transpose_square<T>(square);
            GCTF_UNROLL
            for (std::size_t k = 0; k < lanes<T>; ++k) {
                if (column + k >= columns) break;
                store(square[k], to + (column + k) * to_pitch + row, live_rows);
            }
        }
    }
}

template <class T>
void add(const T* from, T* to, std::size_t count) {
    for (std::size_t at = 0; at < count; at += lanes<T>) {
        store(load(from + at) + load(to + at, count - at), to + at, count - at);
    }
}

template <class T>
void add_scaled(T weight, const T* from, T* to, std::size_t count) {
    for (std::size_t at = 0; at < count; at += lanes<T>) {
        store(hn::MulAdd(splat(weight), load(from + at), load(to + at, count - at)), to + at,
              count - at);
    }
}

/// A null `b` is all ones. Short runs are summed in T and their totals in double.
template <class T>
double dot(const T* a, const T* b, std::size_t count) {
    double total = 0;
    for (std::size_t at = 0; at < count;) {
        vec<T> sum = zero<T>();
        for (const std::size_t end = std::min(count, at + 16 * lanes<T>); at < end;
             at += lanes<T>) {
            sum = hn::MulAdd(load(a + at, end - at), b ? load(b + at, end - at) : splat<T>(1), sum);
        }
        total += sum_of_lanes<T>(sum);
    }
    return total;
}
