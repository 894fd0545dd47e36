// The functions in which the losses write their formulas.

/// A constant, in a vector like the first argument.
template <class V>
HWY_INLINE V like(V /*example*/, double value) {
    return splat(static_cast<hn::TFromV<V>>(value));
}

template <class V>
HWY_INLINE V multiply_add(V a, V b, V c) {
    return hn::MulAdd(a, b, c);
}

template <class V>
HWY_INLINE V sqrt_of(V x) {
    return hn::Sqrt(x);
}

template <class V>
HWY_INLINE V abs_of(V x) {
    return hn::Abs(x);
}

template <class V>
HWY_INLINE V max_of(V a, V b) {
    return hn::Max(a, b);
}

template <class V>
HWY_INLINE V clamp_of(V x, double low, double high) {
    return hn::Min(hn::Max(x, like(x, low)), like(x, high));
}

template <class V>
HWY_INLINE V if_negative(V x, V then, V otherwise) {
    return hn::IfThenElse(x < like(x, 0), then, otherwise);
}

/// Out of line, because it expands to a long polynomial.
template <class T>
HWY_NOINLINE void exponentiate(vec<T>& x) {
    x = hn::Exp(tag<T>(), x);
}

/// e⁻ˣ
template <class V>
HWY_INLINE V exp_of_minus(V x) {
    V power = like(x, 0) - x;
    exponentiate<hn::TFromV<V>>(power);
    return power;
}

/// Writes a normal, positive x as mantissa · 2^exponent, with the mantissa between √½ and √2.
template <class V, class T = hn::TFromV<V>>
HWY_INLINE void split_binary(V x, V& mantissa, V& exponent) {
    constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
    constexpr int bias = std::numeric_limits<T>::max_exponent - 1;
    const hn::RebindToUnsigned<tag<T>> bits;
    const auto least = hn::BitCast(bits, like(x, std::numbers::sqrt2 / 2));
    const auto moved = hn::BitCast(bits, x) + (hn::BitCast(bits, like(x, 1)) - least);
    const auto fraction = hn::And(moved, hn::Set(bits, (bits_of<T>{1} << fraction_bits) - 1));
    mantissa = hn::BitCast(tag<T>(), fraction + least);
    // As the leading 11 bits of the fraction of 2¹¹, the biased exponent counts in ones.
    const auto biased = hn::ShiftLeft<fraction_bits - 11>(hn::ShiftRight<fraction_bits>(moved));
    exponent = hn::Or(hn::BitCast(tag<T>(), biased), like(x, 2048)) - like(x, 2048 + bias);
}

/// log x, and a finite number at x = 0, where it is only ever multiplied by x. Highway's Log turns
/// 64-bit integers into doubles by a sum that a user's -ffast-math reorders and ruins, on AVX2.
template <class V, class T = hn::TFromV<V>>
HWY_INLINE V log_of(V x) {
    V mantissa, exponent;
    split_binary(hn::Max(x, splat(std::numeric_limits<T>::min())), mantissa, exponent);
    // log m = 2 (s + s³/3 + s⁵/5 + …). Since s² < 0.03, each term gains five bits.
    constexpr int pairs = (std::numeric_limits<T>::digits + 6) / 10;
    const V s = (mantissa - like(x, 1)) / (mantissa + like(x, 1));
    const V square = s * s;
    // In pairs, so that fewer operations wait for each other.
    const V fourth = square * square;
    const auto pair = [&](int k) HWY_ATTR {
        return hn::MulAdd(square, like(x, 2.0 / (4 * k + 3)), like(x, 2.0 / (4 * k + 1)));
    };
    V series = pair(pairs - 1);
    GCTF_UNROLL
    for (int k = pairs - 2; k >= 0; --k) series = hn::MulAdd(series, fourth, pair(k));
    return hn::MulAdd(exponent, like(x, std::numbers::ln2), s * series);
}

/// Out of line, because it expands to long polynomials.
template <class T>
HWY_NOINLINE void raise(vec<T>& base, T exponent) {
    const vec<T> power = hn::Exp(tag<T>(), splat(exponent) * log_of(base));
    base = hn::IfThenElseZero(base > zero<T>(), power);
}

template <class V, class T = hn::TFromV<V>>
HWY_INLINE V power_of(V base, double exponent) {
    raise(base, static_cast<T>(exponent));
    return base;
}

/// 1 / y to an ulp or two. With AVX-512, refining an estimate of 14 bits is faster than dividing.
template <class V, class T = hn::TFromV<V>>
HWY_INLINE V inverse_of(V y) {
    const V one = splat<T>(1);
#if HWY_TARGET == HWY_AVX3
    V inverse;
    if constexpr (std::is_same_v<T, float>) {
        inverse = hn::ApproximateReciprocal(y);
    } else {
        inverse = V{_mm512_maskz_rcp14_pd(0xFF, y.raw)};  // Highway 1.0 has it for float only
        inverse = hn::MulAdd(inverse, hn::NegMulAdd(y, inverse, one), inverse);
    }
    return hn::MulAdd(inverse, hn::NegMulAdd(y, inverse, one), inverse);
#else
    return one / y;
#endif
}
