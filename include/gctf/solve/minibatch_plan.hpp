#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>

#include "gctf/rules/choice.hpp"
#include "gctf/solve/sample_plan.hpp"
#include "gctf/solve/svd_start.hpp"

namespace gctf::detail {

/// How a fit begins on minibatches.
struct minibatch_plan {
    std::size_t steps = 0;
    double step_size = 0;    ///< as a share of the way to the multiplicative update
    double floor_share = 0;  ///< of a factor's mean; an entry that stays above it can soon return
};

/// Nothing unless a share of the stored cells can stand for all, as it can under KL, where D needs
/// no data.
template <real T>
std::optional<minibatch_plan> plan_minibatches(objective<T>& whole, const solve_options& options) {
    // A smaller fit is over before the steps have paid for themselves.
    constexpr double least_stored = 1e4;
    constexpr std::size_t least_iterations = 300;
    // Each minibatch has copies of the factors, which must be small, or smaller than the data.
    constexpr double few_entries = 2e6;
    // A spectral start has its structure, and needs only a hard shake. A random one has all of it
    // still to find, which a high floor would blur.
    constexpr minibatch_plan after_spectral{100, 0.8, 0.3};
    constexpr minibatch_plan after_random{200, 0.6, 0.01};

    if (!may_warm_up(whole, options) || options.iterations < least_iterations ||
        whole.problem.has_given_entries() || !joint_rule<T>::suits(whole) ||
        std::ranges::any_of(whole.tensors, &tensor_state<T>::is_dense))
        return {};
    double stored = 0;
    double entries = 0;
    for (const tensor_state<T>& each : whole.tensors) stored += each.visited_cells;
    for (const factor_block<T>& each : whole.blocks) entries += each.factor.whole_size();
    if (stored < least_stored || entries > std::max(few_entries, stored)) return {};
    if (!is_one_decomposition(whole.problem.model)) return after_random;
    // Rows with cells enough for Newton's method have few minima, and it is there sooner.
    if (begins_with_row_newton(whole)) return {};
    return after_spectral;
}

}  // namespace gctf::detail
