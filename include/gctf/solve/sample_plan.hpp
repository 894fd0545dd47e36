#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>

#include "gctf/objective/objective.hpp"

namespace gctf::detail {

/// How many positions of which index a fit begins on.
struct sample_plan {
    std::size_t index = 0;
    std::size_t count = 0;
};

/// Nothing unless the index only numbers rows that are free and independent, and is long.
template <real T>
std::optional<sample_plan> plan_sample_of(const objective<T>& whole, std::size_t index) {
    // A smaller sample would save little beside the passes over all rows that follow, and a larger
    // one costs as much as it saves.
    constexpr double least_share = 0.05;
    constexpr double most_share = 0.2;
    // With this many for each of their entries, the other factors fit some 2% of the noise.
    constexpr double cells_per_entry = 50;

    double cells = 0;
    for (const tensor_state<T>& each : whole.tensors) {
        if (!each.array.has(index)) return {};
        for (const occurrence& use : each.array.occurrences()) {
            if (use.is_shifted()) return {};
        }
        cells += each.cells;
    }
    const shape ties = whole.problem.model.ties();
    if (std::ranges::count(ties, ties[index]) > 1) return {};
    double own_entries = 0;
    double other_entries = 0;
    for (const factor_state<T>& each : whole.factors) {
        if (!each.array.has(index)) {
            other_entries += each.bound.constant ? 0 : each.whole_size();
        } else if (each.bound.start || each.bound.held || !each.constraint.traits().sign_only) {
            return {};
        } else {
            own_entries += each.whole_size();
        }
    }
    // Each component must also be seen in that many rows.
    const auto extent = static_cast<double>(whole.extents[index]);
    const double share = std::max({least_share, cells_per_entry * other_entries / cells,
                                   cells_per_entry * own_entries / (extent * extent)});
    if (other_entries == 0 || own_entries == 0 || !(share <= most_share)) return {};
    return sample_plan{index, static_cast<std::size_t>(share * extent)};
}

/// Whether a fit may begin on a part of its data. That would upset the balance with a penalty. Who
/// asks for few iterations wants to look at the start, or to spend little time.
template <real T>
bool may_warm_up(const objective<T>& whole, const solve_options& options) {
    constexpr std::size_t least_iterations = 100;
    const auto is_unpenalized = [](const auto& each) { return each.penalties().empty(); };
    return options.method == method::automatic && options.init == init::automatic &&
           options.iterations >= least_iterations && !whole.processes.index &&
           !whole.problem.has_given_start() &&
           std::ranges::none_of(whole.tensors, &tensor_state<T>::has_gaps) &&
           std::ranges::all_of(whole.blocks, is_unpenalized);
}

/// The problem for a warm-up, in which no weight is learned.
template <real T>
bindings<T> with_present_weights(const objective<T>& whole) {
    bindings<T> problem = whole.problem;
    for (std::size_t k = 0; k < problem.tensors.size(); ++k) {
        problem.tensors[k]->options.weight = whole.tensors[k].weight;
        problem.tensors[k]->options.weighting = weighting::given;
    }
    return problem;
}

/// A sample would leave columns of sparse data empty.
template <real T>
std::optional<sample_plan> plan_sample(const objective<T>& whole, const solve_options& options) {
    if (!may_warm_up(whole, options) ||
        !std::ranges::all_of(whole.tensors, &tensor_state<T>::is_dense))
        return {};
    for (const std::size_t index : whole.tensors[0].array.indices) {
        if (const std::optional<sample_plan> plan = plan_sample_of(whole, index)) return plan;
    }
    return {};
}

}  // namespace gctf::detail
