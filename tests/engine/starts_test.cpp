#include "gctf/solve/subspace_iteration.hpp"
#include "helpers.hpp"

using namespace gctf;
using namespace gctf::test;

namespace {

/// Sparse counts. Positions that agree modulo `groups` on all axes make up one component.
template <class T>
sparse_tensor<T> grouped_counts(const std::vector<std::size_t>& extents, std::size_t groups,
                                std::size_t draws = 4000) {
    dice roll(4);
    sparse_tensor<T> cells(extents);
    for (std::size_t count = 0; count < draws; ++count) {
        const std::size_t group = roll.below(1 + roll.below(groups));
        std::vector<std::size_t> at = extents;
        for (std::size_t& each : at) each = roll.below(each / groups) * groups + group;
        cells.add(at, static_cast<T>(1 + roll.below(3)));
    }
    return cells;
}

template <class T, class Data>
dynamic_problem<T> problem_of(const descriptor& model, const Data& x, double power) {
    dynamic_problem<T> problem(model);
    problem.observe("X", x, {.loss = tweedie(power)});
    problem.extent("r", 4);
    return problem;
}

/// The start that a fit with these options takes, told by its loss after one iteration.
template <class T>
init start_taken(const dynamic_problem<T>& problem, solve_options options = {}) {
    options.shrinkage = 0;
    options.callback = [](const progress&) { return false; };
    const auto first_loss = [&](init start) {
        options.init = start;
        return solve(problem, options).summary.loss;
    };
    const double taken = first_loss(init::automatic);
    const double from_random = first_loss(init::random);
    const double from_svd = first_loss(init::svd);
    const auto is_taken = [&](double loss) { return std::abs(taken / loss - 1) < 1e-5; };
    REQUIRE(is_taken(from_random) != is_taken(from_svd));
    return is_taken(from_svd) ? init::svd : init::random;
}

}  // namespace

TEST_CASE_TEMPLATE("large matrices start from their singular vectors", T, float, double) {
    for (const double power : {0, 1}) {
        CHECK(start_taken(nmf_problem(low_rank<T>(400, 300, 4, 0.05), 4, power)) == init::svd);
        CHECK(start_taken(problem_of<T>(nmf::describe(), grouped_counts<T>({400, 600}, 4),
                                        power)) == init::svd);
    }
}

TEST_CASE("the start is random wherever a spectral one would not pay") {
    auto x = low_rank<double>(400, 300, 4, 0.05);
    const auto large = nmf_problem(x, 4);
    CHECK(start_taken(large, {.method = method::plain}) == init::random);
    CHECK(start_taken(large, {.iterations = 50}) == init::random);
    CHECK(start_taken(nmf_problem(low_rank<double>(40, 30, 4), 4)) == init::random);
    CHECK(start_taken(problem_of<double>(cp<3>::describe(), random_array<double>({50, 50, 50}),
                                         0)) == init::random);
    auto started = large;
    started.start("W", random_array<double>({400, 4}));
    CHECK(start_taken(started) == init::random);
    x(3, 4) = missing<double>;
    CHECK(start_taken(nmf_problem(x, 4)) == init::random);
}

TEST_CASE("a sparse tensor takes the spectral start if that clearly leads after ten iterations") {
    const auto problem =
        problem_of<double>(cp<3>::describe(), grouped_counts<double>({60, 80, 40}, 4), 1);
    for (std::uint64_t seed = 0; seed < 5; ++seed) {
        const auto trial = [&](init start) {
            return solve(problem, {.iterations = 10, .seed = seed, .init = start}).summary.loss;
        };
        const bool svd_leads = trial(init::svd) < 0.98 * trial(init::random);
        CHECK(start_taken(problem, {.seed = seed}) == (svd_leads ? init::svd : init::random));
    }
}

TEST_CASE_TEMPLATE("minibatches lead sparse counts to lower minima than either start alone", T,
                   float, double) {
    // Spare components can split the groups in many ways, each of them a minimum.
    auto problem = problem_of<T>(nmf::describe(), grouped_counts<T>({400, 6000}, 4, 12'000), 1);
    problem.extent("r", 12);
    const auto total_loss = [&](init start) {
        double sum = 0;
        for (std::uint64_t seed = 0; seed < 3; ++seed)
            sum += solve(problem, {.seed = seed, .init = start}).summary.loss;
        return sum;
    };
    CHECK(total_loss(init::automatic) <
          0.995 * std::min(total_loss(init::random), total_loss(init::svd)));
}

TEST_CASE_TEMPLATE("minibatches end near a minimum, keep scales, repeat, and can be cancelled", T,
                   float, double) {
    const auto problem =
        problem_of<T>(cp<3>::describe(), grouped_counts<T>({300, 300, 300}, 4, 12'000), 1);
    const auto fit = solve(problem);
    const auto mean = [&](std::size_t k) {
        return static_cast<double>(xt::mean(fit.factors[k])());
    };
    for (const std::size_t k : {1, 2}) CHECK(std::abs(std::log10(mean(k) / mean(0))) < 2);
    CHECK(fit.summary.history.front().loss < 1.02 * fit.summary.loss);
    CHECK(solve(problem).factors == fit.factors);

    std::size_t calls = 0;
    const auto stop_at_the_third = [&](const progress& now) {
        CHECK(now.iteration == 0);
        return ++calls < 3;
    };
    const summary stopped = solve(problem, {.callback = stop_at_the_third}).summary;
    CHECK(calls == 3);
    CHECK(stopped.stop == stop_reason::cancelled);
    CHECK(stopped.iterations == 0);
}

TEST_CASE_TEMPLATE("the SVD start is the same for sparse and dense storage", T, float, double) {
    using extents = std::vector<std::size_t>;
    // So few positions that the data stays dense, and the vectors are exact.
    for (const extents& sizes : {extents{11, 40}, extents{40, 11}, extents{9, 11, 4}}) {
        xt::xarray<T> dense = random_array<T>(sizes);
        sparse_tensor<T> cells(sizes);
        for (std::size_t at = 0; at < dense.size(); ++at) {
            T& value = dense.data()[at];
            if (value < 0.7) value = 0;
            if (value > 0) cells.add(cell_at(at, sizes), value);
        }
        const descriptor model = sizes.size() == 2 ? nmf::describe() : cp<3>::describe();
        const solve_options start{.iterations = 0, .init = init::svd};
        CHECK(deviation(solve(problem_of<T>(model, cells, 0), start).estimate("X"),
                        solve(problem_of<T>(model, dense, 0), start).estimate("X")) < 1e-2);
    }
}

TEST_CASE("subspace iteration finds eigenvectors of any size, and zeros past the rank") {
    using detail::matrix;
    const values diagonal{1e100, 1e97, 1e92};
    const auto times_a = [&](const matrix& u) {
        matrix image(u.shape(), 0.0);
        for (std::size_t row = 0; row < diagonal.size(); ++row) {
            for (std::size_t k = 0; k < u.shape(1); ++k) image(row, k) = diagonal[row] * u(row, k);
        }
        return image;
    };
    for (const std::size_t order : {4, 8, 9, 50}) {
        const detail::subspace_iteration search{5, 8, 50, 1e-8};
        const matrix found = search.leading_eigenvectors(times_a, order, {0, 0});
        for (std::size_t row = 0; row < order; ++row) {
            for (std::size_t k = 0; k < search.wanted; ++k) {
                const double expected = row == k && k < diagonal.size() ? 1 : 0;
                CHECK(std::abs(std::abs(found(row, k)) - expected) < 1e-5);
            }
        }
    }
}

TEST_CASE("a plain projection takes the steps of a plain fit with the loadings fixed") {
    const auto trained = solve(nmf_problem(low_rank<double>(30, 20, 3, 0.1), 3));
    auto rows = random_array<double>({5, 20});
    rows(1, 2) = missing<double>;
    auto start = random_array<double>({5, 3});
    start(0, 1) = 0;
    auto problem = nmf_problem(rows, 3);
    problem.start("W", start);
    const auto projected =
        project(trained, problem, "i", {.iterations = 7, .method = method::plain});
    problem.fix("H", trained.factor("H"));
    CHECK(deviation(projected.factor("W"), solve(problem, exactly(7)).factor("W")) < 1e-12);
    CHECK(projected.factor("W")(0, 1) == 0);
}
