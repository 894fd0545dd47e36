#pragma once

// What the kernels are told: pointers, strides and counts. They know nothing of models or threads.

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>

#include "gctf/base/buffer.hpp"
#include "gctf/kernels/panel_jobs.hpp"
#include "gctf/kernels/root_jobs.hpp"
#include "gctf/kernels/row_jobs.hpp"
#include "gctf/kernels/update_jobs.hpp"

namespace gctf::detail {

/// out[row, lane] = Σ_depth a[row, depth, (lane)] b[(row), depth, lane], with lanes contiguous.
struct block {
    std::size_t rows = 1;
    std::size_t depth = 1;
    std::size_t width = 1;
    std::size_t a_row = 0;
    std::size_t a_depth = 0;
    std::size_t b_row = 0;
    std::size_t b_depth = 0;
    std::size_t out_row = 0;
    bool a_has_lanes = false;

    bool is_matrix_product() const {
        return !a_has_lanes && b_row == 0 && (rows > 1 || depth > 64);
    }
};

/// Where one block's operands begin. Consecutive steps with the same `out` are added up.
struct step {
    std::size_t a = 0;
    std::size_t b = 0;
    std::size_t out = 0;
};

/// Sums over the observed cells, each times its weight.
struct cell_statistics {
    double count = 0;  ///< of the stored cells, unweighted
    double weight = 0;
    double sum = 0;
    double magnitude = 0;
    double squares = 0;
    double smallest = std::numeric_limits<double>::max();  ///< of the positive cells
    double largest = 0;                                    ///< in magnitude
    bool complete = true;  ///< every cell that is stored has weight 1
    double negative_squares = 0;

    void operator+=(const cell_statistics& more) {
        count += more.count;
        weight += more.weight;
        sum += more.sum;
        magnitude += more.magnitude;
        squares += more.squares;
        negative_squares += more.negative_squares;
        smallest = std::min(smallest, more.smallest);
        largest = std::max(largest, more.largest);
        complete = complete && more.complete;
    }
};

struct validation {
    cell_statistics seen;
    bool legal = true;

    void operator+=(const validation& more) {
        seen += more.seen;
        legal = legal && more.legal;
    }
};

template <real T>
struct kernel_table {
    std::size_t lanes;
    void (*contract)(const block&, std::span<const step>, const T* a, const T* b, T* out);
    void (*transpose)(const T* from, std::size_t from_pitch, std::size_t rows, std::size_t columns,
                      T* to, std::size_t to_pitch);
    void (*add)(const T* from, T* to, std::size_t count);
    void (*add_scaled)(T weight, const T* from, T* to, std::size_t count);
    double (*dot)(const T* a, const T* b, std::size_t count);
    /// Marks missing cells `absent`, with weight 0. `weights` may be null.
    validation (*validate)(T* values, T* weights, std::size_t count, T lowest, T highest);
    loss_sum (*weigh)(const loss&, const cell_run<T>&);
    loss_sum (*dense_root)(const root_pass<T>&, const dense_part<T>&);
    loss_sum (*sparse_root)(const root_pass<T>&, const sparse_part<T>&);
    void (*multiplicative)(const factor_update<T>&, multiplicative_step, range entries);
    /// `scratch` holds 4 × rank × hals_rows numbers.
    void (*hals)(const factor_update<T>&, const normal_equations<T>&, range rows, T* scratch);
    void (*extrapolate)(const extrapolation<T>&, range entries);
    void (*stretch)(const extrapolation<T>&, range entries, std::size_t row_size);
    void (*revive)(const extrapolation<T>&, range entries, std::size_t row_size, T share);
    /// For up to `lanes` rows. `scratch` holds `lanes + sparse_chunk` rows of the widest product.
    void (*add_row_systems)(const row_pass<T>&, row_system, range rows, T* systems, T* scratch);
    /// For up to `lanes` rows. `scratch` holds (rank + `row_step_arrays`) × rank × lanes numbers.
    void (*step_rows)(const factor_update<T>&, const row_step<T>&, row_system, range rows,
                      const T* systems, T* scratch);
    void (*multiply_panel)(const panel_product&);
};

}  // namespace gctf::detail
