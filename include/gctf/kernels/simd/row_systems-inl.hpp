// Each row's own gradient Σ slope · j and Hessian Σ curvature · j jᵀ, over its cells' Jacobians j.

template <class T>
class row_sweep {
public:
    row_sweep(const row_pass<T>& pass, row_system layout, T* scratch)
        : pass_(pass),
          layout_(layout),
          rows_(scratch),
          scratch_(scratch + lanes<T> * layout.pitch) {}

    void run(range rows, T* systems) {
        const row_id* starts = pass_.first_cells + rows.begin;
        for (std::size_t k = 0; k < rows.size(); ++k) {
            const T* own = pass_.factor + (rows.begin + k) * layout_.rank;
            for (std::size_t at = 0; at < layout_.rank; at += lanes<T>)
                store(load(own + at, layout_.rank - at), rows_ + k * layout_.pitch + at);
        }
        std::size_t first_row = 0;
        for (std::size_t first = starts[0]; first < starts[rows.size()]; first += chunk) {
            const range cells{first, std::min<std::size_t>(first + chunk, starts[rows.size()])};
            while (starts[first_row + 1] <= first) ++first_row;
            const auto for_each_row = [&](const auto& visit) HWY_ATTR {
                for (std::size_t row = first_row; starts[row] < cells.end; ++row) {
                    const std::size_t begin = std::max<std::size_t>(starts[row], first);
                    const std::size_t end = std::min<std::size_t>(starts[row + 1], cells.end);
                    if (begin < end) visit(row, range{begin - first, end - first});
                }
            };
            estimate_other_products(cells);
            gather(pass_.jacobian, cells);
            std::fill_n(&jacobians_[cells.size()], lanes<T>, jacobians_[0]);
            for_each_row([&](std::size_t row, range own)
                             HWY_ATTR { add_own_product(own, rows_ + row * layout_.pitch); });
            weigh_chunk(cells);
            for_each_row([&](std::size_t row, range own)
                             HWY_ATTR { add_cells(own, systems + row * layout_.size()); });
        }
    }

private:
    static constexpr std::size_t chunk = sparse_chunk;
    /// At two vectors each, with the gradient and three operands, these fill AVX2's registers.
    static constexpr std::size_t most_lines = lanes<T> > 1 ? 6 : 2;
    /// A row begins anywhere, so its last vector may reach past the chunk.
    using chunk_array = std::array<T, chunk + lanes<T>>;

    const row_pass<T>& pass_;
    const row_system layout_;
    T* rows_;  ///< of the factor, padded with zeros to whole vectors
    T* scratch_;
    std::array<const T*, chunk + lanes<T>> jacobians_;  ///< valid for a vector past the cells
    alignas(vector_bytes) chunk_array estimates_;
    alignas(vector_bytes) chunk_array slopes_;
    alignas(vector_bytes) chunk_array curvatures_;

    HWY_NOINLINE void gather(const cell_product<T>& product, range cells) {
        const std::size_t width = product.width;
        const auto [values, rows] = product.parts[0];
        for (std::size_t k = 0; k < cells.size(); ++k) {
            const T* row = values + rows[cells.begin + k] * width;
            __builtin_prefetch(row);
            __builtin_prefetch(row + width - 1);
            jacobians_[k] = row;
        }
        for (const auto [more, more_rows] : std::span(product.parts).subspan(1)) {
            T* out = scratch_;
            for (std::size_t k = 0; k < cells.size(); ++k, out += round_up(width, lanes<T>)) {
                const T* a = std::exchange(jacobians_[k], out);
                const T* b = more + more_rows[cells.begin + k] * width;
                for (std::size_t at = 0; at < width; at += lanes<T>)
                    store(load(a + at) * load(b + at), out + at);
            }
        }
    }

    void estimate_other_products(range cells) {
        estimates_.fill(0);
        for (const cell_product<T>& each : pass_.other_products) {
            gather(each, cells);
            for (std::size_t k = 0; k < cells.size(); ++k) {
                for (std::size_t at = 0; at < each.width; ++at) estimates_[k] += jacobians_[k][at];
            }
        }
    }

    /// For the cells of one row, a vector's worth at a time.
    HWY_NOINLINE void add_own_product(range cells, const T* own) {
        const std::size_t pitch = layout_.pitch;
        for (std::size_t first = cells.begin; first < cells.end; first += lanes<T>) {
            const T* const* other = &jacobians_[first];
            std::array<vec<T>, lanes<T>> sums;
            GCTF_UNROLL
            for (std::size_t k = 0; k < lanes<T>; ++k) sums[k] = load(own) * load(other[k]);
            for (std::size_t at = lanes<T>; at < pitch; at += lanes<T>) {
                GCTF_UNROLL
                for (std::size_t k = 0; k < lanes<T>; ++k)
                    sums[k] = hn::MulAdd(load(own + at), load(other[k] + at), sums[k]);
            }
            const vec<T> found =
                hn::IfThenElseZero(hn::FirstN(tag<T>(), cells.end - first), sum_each<T>(sums));
            store(load(&estimates_[first]) + found, &estimates_[first]);
        }
    }

    /// A loss need not be convex. For a positive estimate its curvature is taken to be at least
    /// N / y, which is what it is under KL, and under any Tweedie loss where the fit is exact.
    void weigh_chunk(range cells) {
        for (std::size_t at = 0; at < chunk; at += vector_bytes / sizeof(T)) {
            __builtin_prefetch(pass_.data + cells.end + at, 0, 2);
            __builtin_prefetch(pass_.jacobian.parts[0].row_of_cell + cells.end + at, 0, 2);
        }
        const T* weights = pass_.weights ? pass_.weights + cells.begin : nullptr;
        alignas(vector_bytes) chunk_array numerators = estimates_;
        const bool split = pass_.numerators_only;
        weigh<T>(*pass_.loss, {pass_.data + cells.begin, weights, numerators.data(),
                               split ? nullptr : slopes_.data(), cells.size(), pass_.floor, false,
                               split ? nullptr : curvatures_.data()});
        const bool positive = pass_.loss->traits().needs_positive();
        const vec<T> weight = splat(pass_.weight);
        for (std::size_t at = 0; at < cells.size(); at += lanes<T>) {
            const vec<T> numerator = load(&numerators[at]);
            vec<T> curvature = splat(pass_.least_curvature);
            if (weights) curvature *= load(weights + at);
            if (positive)
                curvature =
                    numerator * inverse_of(hn::Max(load(&estimates_[at]), splat(pass_.floor)));
            if (!split) curvature = hn::Max(curvature, load(&curvatures_[at]));
            store(weight * curvature, &curvatures_[at]);
            store(weight * ((split ? zero<T>() : load(&slopes_[at])) - numerator), &slopes_[at]);
        }
    }

    /// Some vectors of columns, for `Lines` lines of the Hessian. A tile that begins on the
    /// diagonal of its last vector takes that vector's gradient along.
    template <std::size_t Lines, std::size_t Vectors>
    HWY_NOINLINE void add_tile(range cells, std::size_t line, std::size_t column, T* system) const {
        using row = register_row<T, Vectors>;
        const std::size_t pitch = layout_.pitch;
        const std::size_t last = column + (Vectors - 1) * lanes<T>;
        T* out = system + layout_.line(line) + column;
        row sums[Lines];  // NOLINT(modernize-avoid-c-arrays): these are registers
        GCTF_UNROLL
        for (std::size_t k = 0; k < Lines; ++k) sums[k] = row::from(out + k * pitch);
        vec<T> gradient = load(system + last);
        for (std::size_t cell = cells.begin; cell < cells.end; ++cell) {
            const T* jacobian = jacobians_[cell];
            row weighted = row::from(jacobian + column);
            if (line == last)
                gradient = hn::MulAdd(splat(slopes_[cell]), weighted.parts[Vectors - 1], gradient);
            GCTF_UNROLL
            for (vec<T>& part : weighted.parts) part *= splat(curvatures_[cell]);
            GCTF_UNROLL
            for (std::size_t k = 0; k < Lines; ++k) sums[k].add(jacobian[line + k], weighted);
        }
        store(gradient, system + last);
        GCTF_UNROLL
        for (std::size_t k = 0; k < Lines; ++k)
            sums[k].write(out + k * pitch, Vectors * lanes<T>, false);
    }

    /// The least tile, of at most `Lines` lines, that reaches the last line.
    template <std::size_t Lines, std::size_t Vectors>
    HWY_INLINE void add_lines(range cells, std::size_t line, std::size_t column, T* system) const {
        if constexpr (Lines > 2) {
            if (layout_.rank - line <= Lines - 2)
                return add_lines<Lines - 2, Vectors>(cells, line, column, system);
        }
        add_tile<Lines, Vectors>(cells, line, column, system);
    }

    /// Where the triangle is two vectors wide, each number that is loaded serves both.
    void add_cells(range cells, T* system) const {
        for (std::size_t column = 0; column < layout_.rank; column += 2 * lanes<T>) {
            add_lines<lanes<T>, 1>(cells, column, column, system);
            for (std::size_t line = column + lanes<T>; line < layout_.rank; line += most_lines)
                add_lines<most_lines, 2>(cells, line, column, system);
        }
    }
};

template <class T>
void add_row_systems(const row_pass<T>& pass, row_system layout, range rows, T* systems,
                     T* scratch) {
    row_sweep<T>(pass, layout, scratch).run(rows, systems);
}
