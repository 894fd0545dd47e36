// One sweep over some stored cells, row by row of the side that it goes toward. A cell's product is
// that of the other sides' rows. It and the sums stay in registers, so each row is fetched once.

// How far ahead rows and lists of cells are fetched, in cells. The first covers a fetch from the
// shared cache, and the zeros after a `buffer` allow no more. The second covers one from memory:
// the scattered rows keep the processor from noticing the lists by itself.
inline constexpr std::size_t rows_ahead = vector_bytes / sizeof(row_id);
inline constexpr std::size_t lists_ahead = 256;

/// A side's row for each cell.
template <class T>
struct rows_of_cells {
    const T* values = nullptr;
    const row_id* rows = nullptr;

    HWY_INLINE const T* at(std::size_t cell, std::size_t pitch) const {
        return values + rows[cell] * pitch;
    }

    template <std::size_t Vectors>
    HWY_INLINE void fetch_ahead(std::size_t cell, std::size_t pitch) const {
        __builtin_prefetch(rows + cell + lists_ahead, 0, 2);
        const T* row = at(cell + rows_ahead, pitch);
        GCTF_UNROLL
        for (std::size_t k = 0; k < Vectors * lanes<T>; k += vector_bytes / sizeof(T))
            __builtin_prefetch(row + k);
    }
};

/// With a cell's value or weight x, its estimate y and its product p. The weights of the two common
/// losses take so few operations that they are found on the way.
enum class row_task {
    estimate,  ///< y alone
    add,       ///< N += x p
    kl,        ///< N += x / y p
    add_both,  ///< N and D, with the `weight_pair`
};

enum class weight_pair {
    given,      ///< x and another array
    kl,         ///< x / y and 1
    euclidean,  ///< x and y
};

/// Some cells, counted from the first of them, and some columns of their rows.
template <class T>
struct row_job {
    const T* x = nullptr;
    weight_pair pair = weight_pair::given;
    const T* denominator_weights = nullptr;
    T floor = 0;
    rows_of_cells<T> own;
    rows_of_cells<T> first;
    rows_of_cells<T> second;  ///< null if the product has one row
    std::size_t pitch = 0;    ///< of those rows
    range cells;
    const segment* segments = nullptr;
    bool resumed = false;    ///< the first segment began before these cells
    T* estimates = nullptr;  ///< they are added to
    T* numerators = nullptr;
    T* denominators = nullptr;
    std::size_t rank = 0;   ///< the pitch of the sums
    std::size_t width = 0;  ///< the columns to add up
};

/// Three rows of as many vectors fill AVX-512's registers. AVX2 spills some, which costs less than
/// a second sweep. Scalar code is only a last resort.
template <class T>
inline constexpr std::size_t most_row_vectors = lanes<T> == 1 ? 2 : 10;

/// Returns the segment that the next cell lies in.
template <class T, row_task Task, std::size_t Vectors>
HWY_NOINLINE const segment* sweep_rows(const row_job<T>& job) {
    using row = register_row<T, Vectors>;
    const rows_of_cells<T> first = job.first;
    const rows_of_cells<T> second = job.second;
    const std::size_t pitch = job.pitch;
    const T* x = job.x;
    T* estimates = job.estimates;
    const weight_pair pair = job.pair;
    const T* given = job.denominator_weights;
    const T floor = job.floor;
    const auto tail = hn::FirstN(tag<T>(), job.width - (Vectors - 1) * lanes<T>);

    const segment* at = job.segments;
    for (std::size_t cell = 0; cell < job.cells.size();) {
        const bool accumulate = at->accumulate || (cell == 0 && job.resumed);
        const std::size_t end = std::min<std::size_t>(at->end, job.cells.end) - job.cells.begin;
        row own = row::zeros();
        if constexpr (Task != row_task::add) own = row::from(job.own.values + at->own_row * pitch);
        row numerator = row::zeros();
        row denominator = row::zeros();
        for (; cell < end; ++cell) {
            __builtin_prefetch(x + cell + lists_ahead, 0, 2);
            first.template fetch_ahead<Vectors>(cell, pitch);
            row product = row::from(first.at(cell, pitch));
            if (second.values) {
                second.template fetch_ahead<Vectors>(cell, pitch);
                product.multiply(second.at(cell, pitch));
            }
            if constexpr (Task == row_task::estimate) {
                estimates[cell] += own.dot(product, tail);
            } else if constexpr (Task == row_task::add) {
                numerator.add(x[cell], product);
            } else if (Task == row_task::kl || pair == weight_pair::kl) {
                numerator.add(x[cell] / std::max(own.dot(product, tail), floor), product);
                if constexpr (Task == row_task::add_both) denominator.add(1, product);
            } else {
                numerator.add(x[cell], product);
                denominator.add(pair == weight_pair::given ? given[cell] : own.dot(product, tail),
                                product);
            }
        }
        if constexpr (Task != row_task::estimate)
            numerator.write(job.numerators + at->row * job.rank, job.width, accumulate);
        if constexpr (Task == row_task::add_both)
            denominator.write(job.denominators + at->row * job.rank, job.width, accumulate);
        if (job.cells.begin + end == at->end) ++at;
    }
    return at;
}

template <class T, row_task Task, std::size_t Vectors = most_row_vectors<T>>
const segment* sweep_short_rows(const row_job<T>& job) {
    if constexpr (Vectors > 1) {
        if (job.width <= (Vectors - 1) * lanes<T>)
            return sweep_short_rows<T, Task, Vectors - 1>(job);
    }
    return sweep_rows<T, Task, Vectors>(job);
}

/// Rows of any length go in blocks of columns, unless the weights are found on the way.
template <class T, row_task Task>
const segment* sweep_long_rows(row_job<T> job) {
    constexpr std::size_t block = most_row_vectors<T> * lanes<T>;
    for (std::size_t rest = job.rank;; rest -= block) {
        job.width = std::min(rest, block);
        const segment* next = sweep_short_rows<T, Task>(job);
        if (rest <= block) return next;
        for (rows_of_cells<T>* each : {&job.own, &job.first, &job.second}) {
            if (each->values) each->values += block;
        }
        if (job.numerators) job.numerators += block;
        if (job.denominators) job.denominators += block;
    }
}
