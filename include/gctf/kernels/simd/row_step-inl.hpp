// Coordinate descent on each row's quadratic model. Rows are independent, so they take the lanes.

template <class T>
class row_descent {
public:
    row_descent(const factor_update<T>& job, const row_step<T>& step, row_system layout, range rows,
                T* scratch)
        : job_(job), step_(step), layout_(layout), rows_(rows), spare_(scratch) {}

    void run(const T* systems) {
        read_systems(systems);
        read_factor();
        prepare();
        descend();
        if (step_.rescales) rescale();
        // A row whose curvature has overflowed stays as it was.
        vec<T> size = zero<T>();
        for (std::size_t at = 0; at < size_; at += lanes<T>) size += hn::Abs(load(z_ + at));
        const auto finite = size < splat(std::numeric_limits<T>::max());
        for (std::size_t at = 0; at < size_; at += lanes<T>)
            store(hn::IfThenElse(finite, load(z_ + at), load(origin_ + at)), z_ + at);
        transpose<T>(z_, lanes<T>, rank_, rows_.size(), job_.values + first_, rank_);
    }

private:
    const factor_update<T>& job_;
    const row_step<T> step_;
    const row_system layout_;
    const range rows_;
    const std::size_t rank_ = layout_.rank;
    const std::size_t first_ = rows_.begin * rank_;
    const std::size_t size_ = rank_ * lanes<T>;
    // All but the first are [rank][lanes], and the Hessians [rank][rank][lanes].
    T* const spare_;
    T* const origin_ = spare_ + size_;
    T* const z_ = origin_ + size_;
    T* const gradient_ = z_ + size_;
    T* const outside_ = gradient_ + size_;  ///< the part of the gradient that the systems lack
    T* const curvature_ = outside_ + size_;
    T* const free_ = curvature_ + size_;
    T* const gain_ = free_ + size_;
    T* const lowest_ = gain_ + size_;
    T* const hessians_ = lowest_ + size_;
    vec<T> total_ = zero<T>();  ///< z·N

    void into_lanes(const T* rows, T* to) const {
        transpose<T>(rows, rank_, rows_.size(), rank_, to, lanes<T>);
    }

    void read_systems(const T* systems) const {
        transpose<T>(systems, layout_.size(), rows_.size(), rank_, gradient_, lanes<T>);
        for (std::size_t k = 0; k < rank_; ++k) {
            T* line = hessians_ + k * size_;
            transpose<T>(systems + layout_.line(k), layout_.size(), rows_.size(), k + 1, line,
                         lanes<T>);
            for (std::size_t j = 0; j < k; ++j)
                store(load(line + j * lanes<T>), hessians_ + j * size_ + k * lanes<T>);
        }
    }

    /// Adds weight · numbers to the rows in `spare_`.
    HWY_NOINLINE void add_rows(T weight, periodic<T> numbers) const {
        const std::size_t count = rows_.size() * rank_;
        for (std::size_t at = 0; numbers.values && at < count; at += update_chunk) {
            add_scaled<T>(weight, numbers.from(first_ + at), spare_ + at,
                          std::min(update_chunk, count - at));
        }
    }

    void read_factor() const {
        into_lanes(job_.values + first_, origin_);
        if (job_.free) into_lanes(job_.free + first_, free_);
        std::fill_n(spare_, size_, job_.slope);
        add_rows(-1, job_.pull);
        for (const gradient_split<T>& part : job_.tensors) {
            add_rows(part.weight, part.denominator);
            add_rows(-part.weight, {part.numerator, rows_.end * rank_});
        }
        into_lanes(spare_, outside_);
        if (!job_.curvature.values) return;
        std::fill_n(spare_, size_, T{0});
        add_rows(1, job_.curvature);
        into_lanes(spare_, curvature_);
    }

    void prepare() {
        const vec<T> damping = splat(step_.damping);
        vec<T> largest = zero<T>();
        for (std::size_t k = 0; k < rank_; ++k)
            largest = hn::Max(largest, load(hessians_ + k * (size_ + lanes<T>)));
        // An entry on which next to nothing depends must not leap to make up for that.
        const vec<T> least = hn::Max(largest * splat(std::numeric_limits<T>::epsilon()),
                                     splat(T{1e8} * std::numeric_limits<T>::min()));
        for (std::size_t k = 0, at = 0; k < rank_; ++k, at += lanes<T>) {
            const vec<T> z = load(origin_ + at);
            const vec<T> penalty = job_.curvature.values ? load(curvature_ + at) : zero<T>();
            T* diagonal = hessians_ + k * size_ + at;
            const vec<T> curvature = hn::MulAdd(damping, load(diagonal), penalty);
            total_ = hn::NegMulAdd(z, load(gradient_ + at), total_);
            vec<T> gain = splat<T>(1) / hn::Max(curvature, least);
            if (job_.free) gain *= load(free_ + at);
            store(z, z_ + at);
            store(hn::MulAdd(penalty, z, load(gradient_ + at) + load(outside_ + at)),
                  gradient_ + at);
            store(gain, gain_ + at);
            store(curvature / damping, diagonal);
            store(hn::Min(z, hn::Max(z * splat(step_.least_kept), splat(step_.floor))),
                  lowest_ + at);
        }
    }

    /// A row stops once a sweep gains little beside those before it, whatever the other rows do.
    HWY_NOINLINE void descend() const {
        constexpr T settled_share = 1e-2;
        auto moving = hn::FirstN(tag<T>(), rows_.size());
        vec<T> total = zero<T>();
        for (std::size_t first = 0; first < step_.order.size(); first += rank_) {
            vec<T> gained = zero<T>();
            for (const std::size_t k : step_.order.subspan(first, rank_))
                gained += minimize_along(k, moving);
            total += gained;
            moving = hn::And(moving, gained > splat(settled_share) * total);
            if (hn::AllFalse(tag<T>(), moving)) return;
        }
    }

    /// Returns about what that gains. A signed entry passes zero by what is left once its slope has
    /// changed sign.
    HWY_INLINE vec<T> minimize_along(std::size_t k, hn::Mask<tag<T>> moving) const {
        const std::size_t size = size_;
        T* const gradient = gradient_;
        const std::size_t own = k * lanes<T>;
        const T* line = hessians_ + k * size;
        const vec<T> z = load(z_ + own);
        const vec<T> gain = load(gain_ + own);
        const vec<T> rising = hn::NegMulAdd(load(gradient + own), gain, z);
        const vec<T> bound =
            step_.is_signed ? hn::Min(zero<T>(), hn::MulAdd(splat(2 * job_.slope), gain, rising))
                            : load(lowest_ + own);
        const vec<T> best = hn::IfThenElse(moving, hn::Max(rising, bound), z);
        store(best, z_ + own);
        const vec<T> change = (best - z) * splat(step_.damping);
#pragma GCC unroll 4
        for (std::size_t at = 0; at < size; at += lanes<T>)
            store(hn::MulAdd(load(line + at), change, load(gradient + at)), gradient + at);
        return change * change * load(line + own);
    }

    void rescale() const {
        vec<T> total = zero<T>();
        for (std::size_t at = 0; at < size_; at += lanes<T>)
            total = hn::MulAdd(load(z_ + at), load(outside_ + at), total);
        const vec<T> ratio = total_ / hn::Max(total, splat(std::numeric_limits<T>::min()));
        for (std::size_t at = 0; at < size_; at += lanes<T>) {
            const vec<T> z = load(z_ + at);
            const auto counts = load(outside_ + at) > zero<T>();
            store(hn::IfThenElse(counts, hn::Max(z * ratio, splat(step_.floor)), z), z_ + at);
        }
    }
};

template <class T>
void step_rows(const factor_update<T>& job, const row_step<T>& step, row_system layout, range rows,
               const T* systems, T* scratch) {
    row_descent<T>(job, step, layout, rows, scratch).run(systems);
}
