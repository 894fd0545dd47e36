#pragma once

// The one place that picks a start.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

#include "gctf/solve/descent.hpp"
#include "gctf/solve/minibatch_plan.hpp"
#include "gctf/solve/svd_start.hpp"

namespace gctf::detail {

/// For how many iterations a spectral and a random start are tried before they are compared. None
/// if the user has chosen, or the spectral one is not worth its cost.
template <real T>
std::optional<std::size_t> trial_length(objective<T>& whole, const solve_options& options) {
    // The decomposition costs as much as some ten iterations. Of a smaller problem it costs more.
    constexpr std::size_t spectral_cost = 10;
    constexpr double least_cells = 1e5;
    constexpr std::size_t least_fit_over_cost = 10;
    // A spectral start has the lower loss at first even where it ends worse, but it has fallen
    // behind after these few iterations. That is common for the unfoldings of a tensor, whose
    // components need not match. For matrices it is rare, and looked for only where it costs
    // little.
    constexpr std::size_t trial = 10;
    constexpr double most_stored_for_trial = 5e5;

    if (options.init != init::automatic || options.method == method::plain ||
        whole.processes.index || whole.problem.has_given_entries())
        return {};
    if (plan_sample(whole, options)) return {};  // the sample gets a start of its own
    double cells = 0;
    double stored = 0;
    for (const tensor_state<T>& each : whole.tensors) {
        if (each.has_gaps) return {};  // the decomposition would take them for zeros
        cells += each.spanned_cells;
        stored += each.visited_cells;
    }
    const auto affords = [&](std::size_t length) {
        return cells >= least_cells &&
               options.iterations >= least_fit_over_cost * (spectral_cost + 2 * length);
    };
    // Each unfolding of dense data costs many passes, and such data has few poor minima.
    const bool is_sparse = std::ranges::all_of(whole.tensors, &tensor_state<T>::has_unstored_zeros);
    const bool is_matrix = is_one_decomposition(whole.problem.model);
    // Ten iterations cannot tell where minibatches will take a start.
    if (is_sparse && (!is_matrix || stored <= most_stored_for_trial) && affords(trial) &&
        !plan_minibatches(whole, options))
        return trial;
    if (is_matrix && affords(0)) return 0;
    return {};
}

template <real T>
double objective_after(std::size_t iterations, objective<T>& whole, const solve_options& options) {
    if (iterations == 0) return whole.evaluate().objective;
    const double planned = whole.exec.planned_bytes();
    const auto steps = make_stepper(whole, options);
    steps->begin();
    for (std::size_t done = 0; done < iterations; steps->review()) {
        const std::size_t next = std::min(iterations, done + steps->iterations_between_reviews());
        for (; done < next; ++done) steps->iterate();
    }
    whole.exec.forget_plans_past(planned);
    return steps->best.objective;
}

/// Sets the factors as `options.init` says. The automatic start is one of the other two.
template <real T>
void choose_start(objective<T>& whole, const solve_options& options) {
    const std::optional<std::size_t> trial = trial_length(whole, options);
    const std::size_t length = trial.value_or(0);
    std::vector<std::vector<T>> proposed;
    if (trial || options.init == init::svd) proposed = svd_start<T>(whole, options.seed).entries;
    if (trial && std::ranges::any_of(proposed, [](const auto& each) { return !each.empty(); })) {
        set_start(whole, options.seed, {});
        const double from_random = objective_after(length, whole, options);
        set_start(whole, options.seed, proposed);
        // Unfoldings set out far ahead, so a narrow lead means that they are falling behind.
        const double least_lead = is_one_decomposition(whole.problem.model) ? 0 : 0.02;
        const bool spectral_wins = objective_after(length, whole, options) <
                                   from_random - least_lead * std::abs(from_random);
        if (spectral_wins && length == 0) return;
        if (!spectral_wins) proposed.clear();
    }
    set_start(whole, options.seed, proposed);
}

}  // namespace gctf::detail
