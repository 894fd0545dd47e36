#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "gctf/select/strength_search.hpp"
#include "gctf/solve/admissible.hpp"
#include "gctf/solve/attempt.hpp"
#include "gctf/solve/minibatch_start.hpp"
#include "gctf/solve/sample_start.hpp"
#include "gctf/solve/stability.hpp"
#include "gctf/solve/wild_estimates.hpp"
#include "gctf/solve/working_units.hpp"

namespace gctf::detail {

inline void require_valid(const solve_options& options, const partition& processes) {
    require_threads(options.threads);
    if (!is_finite(options.tolerance) || options.tolerance < 0) {
        fail("tolerance is ", options.tolerance, "; it must be finite and at least 0");
    }
    if (options.starts == 0) fail("starts is 0; it must be at least 1");
    if (options.init == init::svd && processes.index) {
        fail("the SVD start needs all the data in one process; use a random or a given start");
    }
    const double strength = options.shrinkage.value_or(0);
    if (!is_finite(strength) || strength < 0) {
        fail("shrinkage is ", strength, "; it must be finite and at least 0");
    }
    if (strength > 0 && options.method == method::plain) {
        fail("the plain method has no shrinkage; use the automatic one, or a penalty");
    }
}

/// Whether the strength of shrinkage is ours to choose, if there are gaps.
template <real T>
bool chooses_strength(const bindings<T>& problem, const solve_options& options) {
    const auto is_penalized = [](const factor_binding<T>& each) {
        return !each.constant && each.penalty.l1 + each.penalty.l2 > 0;
    };
    return !options.shrinkage && options.method == method::automatic && options.iterations > 0 &&
           std::ranges::none_of(problem.factors, is_penalized) &&
           !std::ranges::all_of(problem.factors, &factor_binding<T>::constant);
}

/// The best of several starts, at a strength of shrinkage that is given or chosen once for all.
template <real T>
class solver {
public:
    solver(const bindings<T>& problem, const partition& processes, const solve_options& options,
           const stopwatch& clock)
        : problem_(problem), processes_(processes), options_(options), clock_(clock) {}

    /// The first start continues from `warm`, if that is given.
    dynamic_fit<T> run(const dynamic_fit<T>* warm = nullptr) && {
        for (; fits_.size() < options_.starts && !cancelled_; ++options_.seed) {
            attempt<T> start(problem_, processes_, options_, clock_);
            start.set_strength(chosen_.strength);
            if (fits_.empty() && warm) warm_up(start, *warm);
            if (fits_.empty() && must_choose(start.whole())) choose_strength(start);
            if (!(fits_.empty() && warm)) warm_up_on_part_of_data(start);
            fit(start);
            options_.init = init::random;
        }
        const std::size_t best = std::ranges::min_element(scores_) - scores_.begin();
        compare_starts(fits_, best, processes_);
        summary& own = fits_[best].summary;
        own.shrinkage.held_out_loss = chosen_.held_out_loss;
        own.shrinkage.constant_loss = chosen_.constant_loss;
        if (cancelled_) own.stop = stop_reason::cancelled;
        return std::move(fits_[best]);
    }

private:
    const bindings<T>& problem_;
    const partition& processes_;
    solve_options options_;
    const stopwatch& clock_;
    shrinkage_summary chosen_{.strength = options_.shrinkage.value_or(0)};
    std::vector<dynamic_fit<T>> fits_;
    std::vector<double> scores_;
    bool cancelled_ = false;

    bool must_choose(const objective<T>& whole) const {
        return chooses_strength(problem_, options_) &&
               std::ranges::any_of(whole.tensors, &tensor_state<T>::has_gaps);
    }

    /// A start that the user asked for stands.
    void warm_up(attempt<T>& start, const dynamic_fit<T>& from) const {
        if (options_.init == init::svd || problem_.has_given_start()) return;
        start.continue_from(from);
        constexpr double shake_share = 0.1;  // gentle, since a full fit has time to part components
        shake(start.whole(), options_.seed, shake_share);
    }

    void warm_up_on_part_of_data(attempt<T>& start) {
        cancelled_ |= sample_start<T>(start.whole(), options_, clock_).cancelled;
        cancelled_ |= minibatch_start<T>(start.whole(), options_, clock_).cancelled;
        if (cancelled_) options_.iterations = 0;
    }

    void choose_strength(attempt<T>& start) {
        // A hundred cells tell apart strengths that matter, and a handful tell nothing.
        constexpr double enough_cells = 100;
        constexpr double least_cells = 8;
        const folds<T> dealt(
            start.whole(), start.undetermined().positions_without_data(),
            {.for_gaps = true, .enough_cells = enough_cells, .seed = options_.seed});
        if (dealt.held_count() < least_cells) return;
        const strength_search<T> search(problem_, dealt, processes_, options_, clock_);
        chosen_ = {search.strength, search.held_out_loss / dealt.held_weight(),
                   dealt.constant().total() / dealt.held_weight()};
        start.set_strength(search.strength);
        warm_up(start, search.fits[0]);
        cancelled_ = search.cancelled;
        if (cancelled_) options_.iterations = 0;
    }

    /// Held-out cells can miss the few gaps that go wild. A chosen strength then rises until they
    /// are tame. If none tames them, as where a fixed factor is the cause, the first fit stands.
    void fit(attempt<T>& start) {
        constexpr double weakest_retry = 0.05;
        constexpr double growth = 4;
        constexpr double strongest = 1000;  // the estimate is then all but constant
        const auto descend = [&] {
            cancelled_ |= start.descend(options_).stop == stop_reason::cancelled;
            return start.result();
        };
        fits_.push_back(descend());
        scores_.push_back(start.score());
        if (!warn_of_wild_estimates(start.whole(), fits_.back()) || !must_choose(start.whole()))
            return;
        while (!cancelled_ && start.strength() < strongest) {
            start.set_strength(std::max(weakest_retry, growth * start.strength()));
            dynamic_fit<T> tamer = descend();
            if (warn_of_wild_estimates(start.whole(), tamer)) continue;
            fits_.back() = std::move(tamer);
            scores_.back() = start.score();
            chosen_.strength = start.strength();
            return;
        }
    }
};

template <real T>
dynamic_fit<T> best_fit(const bindings<T>& problem, const solve_options& options,
                        const partition& processes) {
    const stopwatch clock(problem.packing_seconds());
    processes.together([&] {
        require_valid(options, processes);
        require_allowed_signs(problem);
    });
    const working_units<T> units(problem, processes);
    require_choice_for_signed_data(units.problem(), processes);
    dynamic_fit<T> fit = solver<T>(units.problem(), processes, units.convert(options), clock).run();
    units.restore(fit);
    fit.summary.seconds = clock.seconds();
    fit.threads = options.threads;
    return fit;
}

}  // namespace gctf::detail
