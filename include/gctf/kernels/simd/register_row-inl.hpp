// A short row of numbers that stays in registers.

template <class T, std::size_t Vectors>
struct register_row {
    vec<T> parts[Vectors];  // NOLINT(modernize-avoid-c-arrays): g++ keeps only these in registers

    static HWY_INLINE register_row zeros() {
        register_row row;
        GCTF_UNROLL
        for (vec<T>& part : row.parts) part = zero<T>();
        return row;
    }

    /// The last vector has whatever follows the row.
    static HWY_INLINE register_row from(const T* values) {
        register_row row;
        GCTF_UNROLL
        for (std::size_t v = 0; v < Vectors; ++v) row.parts[v] = load(values + v * lanes<T>);
        return row;
    }

    HWY_INLINE void multiply(const T* values) {
        GCTF_UNROLL
        for (std::size_t v = 0; v < Vectors; ++v) parts[v] *= load(values + v * lanes<T>);
    }

    HWY_INLINE void add(T weight, const register_row& other) {
        GCTF_UNROLL
        for (std::size_t v = 0; v < Vectors; ++v)
            parts[v] = hn::MulAdd(splat(weight), other.parts[v], parts[v]);
    }

    HWY_INLINE T dot(const register_row& other, hn::Mask<tag<T>> tail) const {
        vec<T> sum = hn::IfThenElseZero(tail, parts[Vectors - 1] * other.parts[Vectors - 1]);
        GCTF_UNROLL
        for (std::size_t v = 0; v + 1 < Vectors; ++v)
            sum = hn::MulAdd(parts[v], other.parts[v], sum);
        return sum_of_lanes<T>(sum);
    }

    HWY_INLINE void write(T* out, std::size_t width, bool accumulate) {
        constexpr std::size_t last = (Vectors - 1) * lanes<T>;
        if (accumulate) {
            GCTF_UNROLL
            for (std::size_t v = 0; v + 1 < Vectors; ++v) parts[v] += load(out + v * lanes<T>);
            parts[Vectors - 1] += load_first(out + last, width - last);
        }
        GCTF_UNROLL
        for (std::size_t v = 0; v + 1 < Vectors; ++v) store(parts[v], out + v * lanes<T>);
        store(parts[Vectors - 1], out + last, width - last);
    }
};
