#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "gctf/data/sample.hpp"
#include "gctf/solve/minibatch_plan.hpp"
#include "gctf/solve/start.hpp"

namespace gctf::detail {

/// Stepwise EM (Cappé and Moulines, 2009) with momentum. The stored cells are dealt into a few
/// minibatches, and each step sees one. Such a step costs a fraction of a pass, and its noise
/// carries the factors out of the shallow minima that sparse counts have in plenty.
template <real T>
class minibatch_start {
public:
    bool cancelled = false;

    /// Moves a start that nobody chose, if that pays.
    minibatch_start(objective<T>& whole, const solve_options& options, const stopwatch& clock) {
        const std::optional<minibatch_plan> plan = plan_minibatches(whole, options);
        if (!plan) return;
        plan_ = *plan;
        const double planned = whole.exec.planned_bytes();
        const double loss = options.callback ? whole.evaluate().loss : 0;
        deal(whole, options);
        for (const factor_block<T>& each : whole.blocks) {
            trails_.push_back(whole.spare(each.factor, "momentum"));
            whole.exec.copy(each.factor.values.data(), trails_.back().data(), each.factor.size());
        }
        objective<T>* latest = &whole;
        for (std::size_t done = 0; done < plan_.steps && !cancelled; ++done) {
            objective<T>& next = parts_[done % batches];
            step(*latest, next, done);
            latest = &next;
            cancelled = options.callback && !options.callback({0, clock.seconds(), loss});
        }
        for (std::size_t k = 0; k < trails_.size(); ++k) take(trails_[k], whole.blocks[k].factor);
        whole.exec.forget_plans_past(planned);
    }

private:
    /// With more minibatches, the noise undoes what the factors have found. It dies
    /// away over the last steps, so that they end near a minimum.
    static constexpr std::size_t batches = 4;
    static constexpr double fading_share = 0.3;
    static constexpr double most_momentum = 0.95;

    minibatch_plan plan_;
    std::deque<bindings<T>> problems_;
    std::deque<objective<T>> parts_;
    std::vector<buffer<T>> trails_;  ///< each factor as the last step left it, before momentum

    void deal(const objective<T>& whole, const solve_options& options) {
        for (std::size_t batch = 0; batch < batches; ++batch) {
            bindings<T>& problem = problems_.emplace_back(with_present_weights(whole));
            for (std::size_t k = 0; k < whole.tensors.size(); ++k) {
                const tensor_state<T>& tensor = whole.tensors[k];
                const cell_validator<T> validator(tensor.array.name.str(), tensor.loss());
                problem.tensors[k]->data = std::make_shared<const tensor_store<T>>(minibatch_of(
                    tensor.local->data(), {~options.seed, k}, batch, batches, validator));
            }
            for (factor_state<T>& each :
                 parts_.emplace_back(problem, whole.processes, options.threads).factors) {
                each.scale = whole.factors[each.position].scale;
                each.floor = plan_.floor_share * each.scale;
            }
        }
    }

    static void take(const buffer<T>& values, const factor_state<T>& factor) {
        factor.exec.copy(values.data(), factor.values.data(), factor.size());
        factor.changed();
    }

    /// Moves on by `weight` times the way from `previous`, which receives the factor as it was.
    static void extrapolate(const factor_state<T>& factor, const buffer<T>& previous, double weight,
                            bool multiplicative) {
        const extrapolation<T> job{factor.values.data(), previous.data(), static_cast<T>(weight),
                                   static_cast<T>(factor.floor), multiplicative};
        factor.exec.team.split(factor.size(), 0.8, factor.row_size,
                               [&](range own) { factor.exec.kernels.extrapolate(job, own); });
        factor.changed();
    }

    /// Nothing else holds the scale where it is, and momentum would carry it from one factor to
    /// another until they overflow. So only the first factor's mean is left free.
    static void keep_scale(const factor_state<T>& factor) {
        const auto excess = static_cast<T>(factor.scale * factor.whole_size() / factor.sum() - 1);
        factor.exec.kernels.add_scaled(excess, factor.values.data(), factor.values.data(),
                                       factor.size());
        factor.changed();
    }

    /// From the factors of `from`, which it spoils.
    void step(const objective<T>& from, objective<T>& part, std::size_t done) const {
        const auto age = static_cast<double>(done);
        const double size =
            plan_.step_size *
            std::min(1.0, (1 - age / static_cast<double>(plan_.steps)) / fading_share);
        for (std::size_t k = 0; k < trails_.size(); ++k)
            take(from.blocks[k].factor.values, part.blocks[k].factor);
        part.prepare_numerators();
        for (factor_block<T>& each : part.blocks) each.take_numerators();
        for (std::size_t k = 0; k < trails_.size(); ++k) {
            factor_state<T>& factor = part.blocks[k].factor;
            part.blocks[k].take_denominators();
            multiply(part.blocks[k], method::automatic);
            extrapolate(factor, from.blocks[k].factor.values, size - 1, false);
            if (k > 0) keep_scale(factor);
        }
        for (std::size_t k = 0; k < trails_.size(); ++k)
            extrapolate(part.blocks[k].factor, trails_[k], std::min(most_momentum, age / (age + 3)),
                        true);
    }
};

}  // namespace gctf::detail
