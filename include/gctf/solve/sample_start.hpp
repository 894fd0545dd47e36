#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "gctf/data/sample.hpp"
#include "gctf/solve/choice_of_start.hpp"
#include "gctf/solve/sample_plan.hpp"

namespace gctf::detail {

/// Where an index is much longer than the other factors need, they are first fitted to a sample of
/// its positions, and then the rows of all positions to them. This is a two-level scheme (Gillis
/// and Glineur, 2012) whose coarse level is a sample. Most of the descent then costs a fraction of
/// a pass for each iteration.
template <real T>
class sample_start {
public:
    bool cancelled = false;

    /// Replaces a start that nobody chose, if that pays.
    sample_start(objective<T>& whole, const solve_options& options, const stopwatch& clock)
        : objective_(whole), options_(options), clock_(clock) {
        const std::optional<sample_plan> plan = plan_sample(whole, options);
        if (!plan) return;
        index_ = plan->index;
        if (fit(sampled(plan->count), sample_iterations, sample_tolerance))
            fit(with_others_fixed(), row_iterations, 0);
    }

private:
    /// The sample's minimum is not the whole's, so it need not be found closely.
    static constexpr std::size_t sample_iterations = 400;
    static constexpr double sample_tolerance = 1e-5;
    /// Rows that are still far off would drag the other factors away again.
    static constexpr std::size_t row_iterations = 15;

    objective<T>& objective_;
    const solve_options& options_;
    const stopwatch& clock_;
    std::size_t index_ = 0;

    /// One position is drawn from each of `count` equal stretches.
    bindings<T> sampled(std::size_t count) const {
        const random_field random(options_.seed, ~index_);
        std::vector<std::size_t> positions;
        for (std::size_t k = 0; k < count; ++k) {
            const range stretch = piece_of(objective_.extents[index_], k, count);
            positions.push_back(stretch.begin + random.bits(k) % stretch.size());
        }
        bindings<T> problem = with_present_weights(objective_);
        problem.given_extents[index_] = count;
        for (std::size_t k = 0; k < problem.tensors.size(); ++k) {
            const tensor_state<T>& tensor = objective_.tensors[k];
            const observation<T>& data = tensor.local->data();
            const plain_cells<T> cells =
                sample_slices(data, position_of(tensor.array.indices, index_), positions);
            const cell_validator<T> validator(tensor.array.name.str(), tensor.loss());
            problem.tensors[k]->extents = cells.extents;
            problem.tensors[k]->data = std::make_shared<const tensor_store<T>>(
                cells.pack(data.dense()->axes, validator, objective_.exec.team));
        }
        return problem;
    }

    bindings<T> with_others_fixed() const {
        bindings<T> problem = with_present_weights(objective_);
        for (const factor_block<T>& each : objective_.blocks) {
            const factor_state<T>& factor = each.factor;
            if (factor.array.has(index_)) continue;
            factor_binding<T>& bound = problem.factors[factor.position];
            bound.start = std::make_shared<const factor_values<T>>(
                factor_values<T>{factor.extents, entries_of(factor)});
            bound.held = nullptr;
            bound.constant = true;
        }
        return problem;
    }

    static std::vector<T> entries_of(const factor_state<T>& factor) {
        std::vector<T> entries(factor.size());
        factor.copy_to(entries.data());
        return entries;
    }

    /// Keeps the factors that have their whole size there. False if the user cancels.
    bool fit(const bindings<T>& problem, std::size_t iterations, double tolerance) {
        objective<T> part(problem, objective_.processes, options_.threads);
        solve_options options = options_;
        options.iterations = iterations;
        options.tolerance = tolerance;
        if (options_.callback)
            options.callback = [&](const progress& now) {
                return options_.callback({0, now.seconds, now.loss});
            };
        choose_start(part, options);
        const auto steps = make_stepper(part, options);
        const outcome reached = descent<T>(part, *steps, options, clock_).run();
        for (const factor_block<T>& each : part.blocks) {
            factor_state<T>& own = objective_.factors[each.factor.position];
            if (own.size() == each.factor.size()) own.assign(entries_of(each.factor));
        }
        cancelled = reached.stop == stop_reason::cancelled;
        return !cancelled;
    }
};

}  // namespace gctf::detail
