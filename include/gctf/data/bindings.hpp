#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gctf/base/shape.hpp"
#include "gctf/constraint.hpp"
#include "gctf/model/descriptor.hpp"
#include "gctf/options.hpp"
#include "gctf/sparse_tensor.hpp"

namespace gctf::detail {

template <real T>
class tensor_store;

template <real T>
struct tensor_binding {
    shape extents;
    observe_options options;
    std::shared_ptr<const tensor_store<T>> data;  ///< null if an extent is 0
    double seconds = 0;                           ///< spent on packing
};

/// With axes in the equation's order: row-major, or a value for each of the listed cells.
template <real T>
struct factor_values {
    shape extents;
    std::vector<T> values;
    std::optional<std::vector<coordinate>> coordinates{};  ///< only a fixed factor can be sparse
};

/// Both repeat over a factor's entries, in the order in which they are kept while fitting.
struct normal_prior {
    std::vector<double> centre;     ///< one row; empty for no prior
    std::vector<double> precision;  ///< one number, or one for each entry
};

struct smoothing {
    std::size_t index = 0;
    double strength = 0;
};

template <real T>
struct factor_binding {
    std::shared_ptr<const factor_values<T>> start;
    std::shared_ptr<const factor_values<T>> held;  ///< NaN where free
    bool constant = false;                         ///< the start is all there is
    gctf::penalty penalty{};
    normal_prior prior{};
    std::optional<gctf::constraint> constraint{};  ///< as stated
    std::vector<smoothing> smoothness{};
    std::optional<std::size_t> relevance{};  ///< the index along which it is learned
    bool was_loose = false;  ///< it is fixed for a projection, but its scale was free in the fit

    bool is_sparse() const { return start && start->coordinates; }
};

/// All that a problem has been told.
template <real T>
struct bindings {
    descriptor model;
    std::vector<std::optional<std::size_t>> given_extents;
    std::vector<std::optional<tensor_binding<T>>> tensors;
    std::vector<factor_binding<T>> factors;

    explicit bindings(descriptor of)
        : model(std::move(of)),
          given_extents(model.indices.size()),
          tensors(model.tensors.size()),
          factors(model.factors.size()) {}

    /// Calls `visit(index, extent, array)` for every statement about an extent. `array` is null
    /// for one made by `extent`.
    template <class Visit>
    void for_each_extent(const Visit& visit) const {
        const auto visit_axes = [&](const symbol& array, const shape& extents) {
            for (std::size_t axis = 0; axis < extents.size(); ++axis) {
                visit(array.indices[axis], extents[axis], &array);
            }
        };
        for (std::size_t k = 0; k < tensors.size(); ++k) {
            if (tensors[k]) visit_axes(model.tensors[k], tensors[k]->extents);
        }
        for (std::size_t k = 0; k < factors.size(); ++k) {
            if (factors[k].start) visit_axes(model.factors[k], factors[k].start->extents);
            if (factors[k].held) visit_axes(model.factors[k], factors[k].held->extents);
        }
        for (std::size_t index = 0; index < given_extents.size(); ++index) {
            if (given_extents[index]) visit(index, *given_extents[index], nullptr);
        }
    }

    /// The extent of every index, once everything is bound and agrees.
    shape extents() const {
        for (std::size_t k = 0; k < tensors.size(); ++k) {
            if (!tensors[k]) fail(model.spell(model.tensors[k]), " has no data; observe it first");
        }
        struct statement {
            std::size_t index;
            std::size_t extent;
            const symbol* array;
        };
        const std::vector<std::size_t> ties = model.ties();
        std::vector<std::optional<statement>> known(ties.size());
        const auto where = [&](const symbol* array) {
            return array ? "in " + model.spell(*array) : std::string("as set");
        };
        for_each_extent([&](std::size_t index, std::size_t extent, const symbol* array) {
            std::optional<statement>& before = known[ties[index]];
            if (before && before->extent != extent) {
                const std::string other =
                    before->index == index
                        ? ""
                        : model.indices[index].str() +
                              ", which stands on the same axis of a factor, has ";
                fail("the index ", model.indices[before->index], " has length ", before->extent,
                     ' ', where(before->array), " but ", other, extent, ' ', where(array));
            }
            before = {index, extent, array};
        });
        shape found;
        for (std::size_t index = 0; index < ties.size(); ++index) {
            const std::optional<statement>& own = known[ties[index]];
            if (!own) {
                fail("the index ", model.indices[index], " has no extent: no array determines it, ",
                     "so give its size");
            }
            found.push_back(own->extent);
        }
        return found;
    }

    void give_extents(const symbol& array, const shape& own) {
        for (std::size_t axis = 0; axis < own.size(); ++axis)
            given_extents[array.indices[axis]] = own[axis];
    }

    bool has_given_start() const {
        return std::ranges::any_of(factors,
                                   [](const auto& each) { return each.start && !each.constant; });
    }

    /// Whether any factor is started or fixed, in whole or in part.
    bool has_given_entries() const {
        return std::ranges::any_of(factors,
                                   [](const auto& each) { return each.start || each.held; });
    }

    /// Unless one is stated: signed if all its losses need both signs, and otherwise nonnegative.
    constraint constraint_of(std::size_t factor) const {
        if (factors[factor].constraint) return *factors[factor].constraint;
        for (const std::size_t k : model.users_of(factor)) {
            if (!tensors[k] ||
                tensors[k]->options.loss.traits().estimates != estimate_range::both_signs)
                return constraint(nonnegative_constraint());
        }
        return constraint(signed_constraint());
    }

    double packing_seconds() const {
        double seconds = 0;
        for (const auto& each : tensors) seconds += each ? each->seconds : 0;
        return seconds;
    }
};

/// Checks an array against the indices of its symbol.
inline void require_order(const descriptor& model, const symbol& array, const shape& extents) {
    if (extents.size() != array.indices.size()) {
        fail(model.spell(array), " has ", array.indices.size(), " indices, but its array has ",
             extents.size(), " axes (", join(extents, " x "), ')');
    }
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        if (extents[axis] <= max_extent) continue;
        fail("the index ", model.indices[array.indices[axis]], " has length ", extents[axis],
             " in ", array.name, ", past the limit of ", max_extent);
    }
}

/// Checks that a sparse factor's cells lie inside its shape.
template <real T>
void require_cells_inside(std::string_view factor, const sparse_tensor<T>& cells) {
    if (cells.coordinates.size() != cells.values.size() * cells.shape.size()) {
        fail(factor, " has ", cells.coordinates.size(), " coordinates for ", cells.values.size(),
             " cells; each cell needs ", cells.shape.size());
    }
    for (std::size_t stored = 0; stored < cells.values.size(); ++stored) {
        if (std::ranges::equal(cells.cell(stored), cells.shape, std::less<std::size_t>())) continue;
        fail(factor, '(', join(cells.cell(stored)), ") lies outside the shape ",
             join(cells.shape, " x "));
    }
}

}  // namespace gctf::detail
