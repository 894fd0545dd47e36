#pragma once

// A tensor as a matrix X with one axis along its rows, for multiplying. Missing cells count as
// zero.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "gctf/evaluate/term.hpp"
#include "gctf/kernels/matrix_product.hpp"
#include "gctf/model/parser.hpp"

namespace gctf::detail {

class unfolding {
public:
    unfolding() = default;
    unfolding(const unfolding&) = delete;
    unfolding& operator=(const unfolding&) = delete;
    virtual ~unfolding() = default;

    /// sum += weight X Xᵀ u
    virtual void add_gram_times(const matrix& u, double weight, matrix& sum) = 0;
    /// Xᵀ u, for a tensor of two axes.
    virtual matrix transposed_times(const matrix& u) = 0;
};

/// The two products are the numerators of X(0, 1, ...) = U(axis, k) V(the others, k).
template <real T>
class dense_unfolding final : public unfolding {
public:
    /// No `u` may have more than `width` columns.
    dense_unfolding(executor<T>& exec, std::shared_ptr<const observation<T>> data, std::size_t axis,
                    std::size_t width)
        : width_(width) {
        std::string all;
        std::string others;
        for (std::size_t each = 0; each < data->extents.size(); ++each) {
            all += concat(each > 0 ? ",i" : "i", each);
            if (each != axis) others += concat('i', each, ',');
        }
        const descriptor model =
            parse_model({concat("X(", all, ") = U(i", axis, ",k) V(", others, "k)")});
        const shape extents = data->extents + shape{width};
        std::vector<factor_source<T>> sources;
        for (const side each : {left, right}) {
            sides_[each] = exec.allocate(volume<double>(shape_of(model.factors[each], extents)),
                                         "the SVD start");
            std::ranges::fill(sides_[each], T{0});
            sources.push_back({sides_[each].data(), sides_[each].size()});
        }
        product_ = std::make_unique<term<T>>(exec, wiring(model, 0, extents),
                                             tensor_store<T>(data, data->dense()->axes), euclidean,
                                             sources);
    }

    void add_gram_times(const matrix& u, double weight, matrix& sum) override {
        std::copy_n(toward_columns(u), sides_[right].size(), sides_[right].data());
        product_->changed(right);
        const T* image = product_->numerator(left).value();
        for (std::size_t at = 0; at < sum.size(); ++at) sum.data()[at] += weight * image[at];
    }

    matrix transposed_times(const matrix& u) override {
        const T* found = toward_columns(u);
        auto v = matrix::from_shape({sides_[right].size() / width_, u.shape(1)});
        for (std::size_t row = 0; row < v.shape(0); ++row)
            std::copy_n(found + row * width_, v.shape(1), &v(row, 0));
        return v;
    }

private:
    std::size_t width_;
    std::array<buffer<T>, 2> sides_;
    std::unique_ptr<term<T>> product_;

    const T* toward_columns(const matrix& u) {
        for (std::size_t row = 0; row < u.shape(0); ++row)
            std::copy_n(&u(row, 0), u.shape(1), &sides_[left][row * width_]);
        product_->changed(left);
        return product_->numerator(right).value();
    }
};

/// X Xᵀ is a sum over the columns, so Xᵀ u, which can have a row for each cell, is never held.
class sparse_unfolding final : public unfolding {
public:
    /// Each cell is raised to the `power`.
    template <real T>
    sparse_unfolding(const executor<T>& exec, const observation<T>& data, std::size_t axis,
                     double power)
        : team_(exec.team),
          multiply_(exec.kernels.multiply_panel),
          unit_(std::pow(data.statistics.largest, power)),
          diagonal_(data.extents[axis]) {
        const auto raised = [&](T value) {
            const auto share = static_cast<float>(value / data.statistics.largest);
            return power == 1 ? share : std::pow(share, static_cast<float>(power));
        };
        std::array<float, 32> of_count{};  // most cells are small counts, and `pow` is slow
        for (std::size_t count = 1; count < of_count.size(); ++count)
            of_count[count] = raised(static_cast<T>(count));
        const std::vector<cell_keys>& axes = data.sparse()->coordinates;
        const auto entry_of = [&](std::size_t cell) -> column_entry {
            const T value = data.values[cell] == absent<T> ? 0 : data.values[cell];
            const auto count =
                static_cast<std::size_t>(std::clamp<T>(value, 0, of_count.size() - 1));
            return {axes[axis][cell], count == value ? of_count[count] : raised(value)};
        };
        entries_.resize(data.values.size());
        if (axes.size() == 2) {
            list_matrix(axes[1 - axis], data.extents[1 - axis], entry_of);
        } else {
            list_tensor(by_axes(axes, (only(axes.size()) - 1) & ~only(axis)), entry_of);
        }
    }

    void add_gram_times(const matrix& u, double weight, matrix& sum) override {
        const double scale = weight * unit_ * unit_;
        // Each part has sums of its own for all rows, so it must have many more cells than that.
        constexpr std::size_t least_cells_per_row = 8;
        const std::size_t parts = std::min(team_.parts_for(cycles_per_cell * entries_.size()),
                                           1 + entries_.size() / u.shape(0) / least_cells_per_row);
        for_each_panel(u, [&](range own, const panel& in) {
            std::vector<panel> outs(parts, panel(in.size()));
            team_.run(parts, [&](std::size_t part) {
                multiply_({entries_.data(), columns_of(part, parts), in.data(), nullptr,
                           outs[part].data()});
            });
            for (std::size_t row = 0; row < in.size(); ++row) {
                for (std::size_t k = own.begin; k < own.end; ++k) {
                    double found = diagonal_[row] * u(row, k);
                    for (const panel& out : outs) found += out[row][k - own.begin];
                    sum(row, k) += scale * found;
                }
            }
        });
    }

    matrix transposed_times(const matrix& u) override {
        matrix v(matrix::shape_type{column_count_, u.shape(1)}, 0.0);
        const std::size_t parts = team_.parts_for(cycles_per_cell * entries_.size());
        for_each_panel(u, [&](range own, const panel& in) {
            panel found(column_count_, panel_row{});
            team_.run(parts, [&](std::size_t part) {
                multiply_({entries_.data(), columns_of(part, parts), in.data(), found.data()});
            });
            for (std::size_t column = 0; column < column_count_; ++column) {
                for (std::size_t k = own.begin; k < own.end; ++k)
                    v(column, k) = unit_ * found[column][k - own.begin];
            }
        });
        return v;
    }

private:
    static constexpr double cycles_per_cell = 8;
    using panel = std::vector<panel_row, bulk_allocator<panel_row>>;

    const workers& team_;
    void (*multiply_)(const panel_product&);
    double unit_;  ///< of the entries
    std::size_t column_count_ = 0;
    std::vector<column_entry, bulk_allocator<column_entry>> entries_;
    std::vector<sparse_column> columns_;
    std::vector<double> diagonal_;

    template <class EntryOf>
    void list_matrix(const cell_keys& column_of, std::size_t count, const EntryOf& entry_of) {
        column_count_ = count;
        cell_keys next(count, 0);
        for (const row_id column : column_of) ++next[column];
        for (row_id column = 0, begin = 0; column < count; ++column) {
            const row_id end = begin + std::exchange(next[column], begin);
            if (end > begin) columns_.push_back({column, std::exchange(begin, end), end});
        }
        for (std::size_t cell = 0; cell < column_of.size(); ++cell)
            entries_[next[column_of[cell]]++] = entry_of(cell);
    }

    /// In a scattered tensor most columns have one cell, which adds only to the diagonal.
    template <class EntryOf>
    void list_tensor(const tuple_order& precedes, const EntryOf& entry_of) {
        const cell_keys order = precedes.sorted(entries_.size());
        team_.split(order.size(), 20, 1, [&](range own) {
            for (std::size_t k = own.begin; k < own.end; ++k) entries_[k] = entry_of(order[k]);
        });
        row_id kept = 0;
        for (row_id k = 0, first = 0; k < order.size(); ++k) {
            const column_entry own = entries_[kept++] = entries_[k];
            if (k + 1 < order.size() && !precedes(order[k], order[k + 1])) continue;
            if (kept == first + 1) {
                diagonal_[own.row] += double{own.value} * own.value;
                --kept;
            } else {
                columns_.push_back({0, std::exchange(first, kept), kept});
            }
        }
        entries_.resize(kept);
    }

    /// With an equal share of the cells.
    std::span<const sparse_column> columns_of(std::size_t part, std::size_t parts) const {
        const range cells = piece_of(entries_.size(), part, parts);
        const auto first_from = [&](std::size_t cell) {
            return std::partition_point(
                columns_.begin(), columns_.end(),
                [&](const sparse_column& each) { return each.begin < cell; });
        };
        return {first_from(cells.begin), first_from(cells.end)};
    }

    template <class Job>
    static void for_each_panel(const matrix& u, const Job& job) {
        const flush_subnormals mode;
        for (std::size_t first = 0; first < u.shape(1); first += panel_width) {
            const range own{first, std::min(u.shape(1), first + panel_width)};
            panel in(u.shape(0));
            for (std::size_t row = 0; row < in.size(); ++row)
                std::copy_n(&u(row, own.begin), own.size(), in[row].begin());
            job(own, in);
        }
    }
};

}  // namespace gctf::detail
