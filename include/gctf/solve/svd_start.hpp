#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "gctf/solve/start.hpp"
#include "gctf/solve/subspace_iteration.hpp"
#include "gctf/solve/unfolding.hpp"

namespace gctf::detail {

/// Whether the model is matrices side by side, X = W Hᵀ with one W for all. One decomposition then
/// gives every factor, with components that match.
inline bool is_one_decomposition(const descriptor& model) {
    const auto is_product_of_two = [](const equation& tensor) {
        return tensor.indices.size() == 2 && tensor.products.size() == 1 &&
               tensor.factors.size() == 2;
    };
    const auto is_in_all = [&](std::size_t factor) {
        return model.users_of(factor).size() == model.tensors.size();
    };
    return std::ranges::all_of(model.tensors, is_product_of_two) &&
           std::ranges::any_of(model.tensors[0].factors, is_in_all);
}

/// NNDSVD (Boutsidis and Gallopoulos, 2008) for every factor that is a matrix of one visible and
/// one latent index, from the unfoldings along its visible index, side by side. Signed factors
/// take the singular vectors as they are.
template <real T>
class svd_start {
public:
    std::vector<std::vector<T>> entries;  ///< per factor; empty where there is no such start

    svd_start(objective<T>& whole, std::uint64_t seed)
        : entries(whole.factors.size()), objective_(whole), seed_(seed) {
        whole.exec.prepare_blas();
        const double planned = whole.exec.planned_bytes();
        // A shared factor first, so that its partners come from the same decomposition. Then the
        // smaller first, since each round orthogonalizes its rows.
        std::vector<std::pair<std::size_t, std::size_t>> queue;
        for (std::size_t k = 0; k < entries.size(); ++k)
            queue.emplace_back(whole.factors[k].uses.size() > 1 ? 0 : whole.factors[k].size(), k);
        std::sort(queue.begin(), queue.end());
        for (const auto& [size, factor] : queue) {
            if (is_open(factor)) decompose(factor);
            whole.exec.forget_plans_past(planned);
        }
    }

private:
    /// [X1 X2 ...] ≈ U [V1; V2; ...]ᵀ, where U is orthonormal and the Vs carry the singular values.
    /// Only a matrix has its V.
    struct singular_vectors {
        matrix u;
        std::vector<matrix> v;
    };

    objective<T>& objective_;
    std::uint64_t seed_;
    const descriptor& model_ = objective_.problem.model;

    bool is_open(std::size_t factor) const {
        return !objective_.factors[factor].bound.start && entries[factor].empty();
    }

    std::vector<const tensor_state<T>*> users_of(std::size_t factor) const {
        std::vector<const tensor_state<T>*> users;
        for (const auto& use : objective_.factors[factor].uses)
            users.push_back(&objective_.tensors[use.tensor]);
        return users;
    }

    /// Whether the factor stands with the indices of its first occurrence, and without a shift.
    bool is_as_declared(const occurrence& use) const {
        return !use.is_shifted() && use.axes() == model_.factors[use.factor].indices;
    }

    const equation::product* product_with(const equation& tensor, std::size_t factor) const {
        for (const equation::product& product : tensor.products) {
            for (const occurrence& use : product) {
                if (use.factor == factor && is_as_declared(use)) return &product;
            }
        }
        return nullptr;
    }

    /// The other factor of X(i,j) = W(i,r) H(j,r).
    std::optional<std::size_t> partner_in(const equation& tensor, std::size_t factor,
                                          std::size_t row, std::size_t latent) const {
        const equation::product& product = *product_with(tensor, factor);
        if (product.size() != 2 || tensor.indices.size() != 2) return {};
        const occurrence& partner = product[product[0].factor == factor ? 1 : 0];
        const std::size_t other = partner.factor;
        if (other == factor || !is_as_declared(partner)) return {};
        const symbol& array = model_.factors[other];
        const bool fits = array.indices.size() == 2 && array.has(latent) &&
                          array.has(tensor.indices[tensor.indices[0] == row ? 1 : 0]);
        return fits && is_open(other) ? std::optional(other) : std::nullopt;
    }

    void decompose(std::size_t factor) {
        const std::vector<std::size_t> indices = objective_.factors[factor].stored_indices();
        if (indices.size() != 2 || model_.is_latent(indices[0], factor)) return;
        const std::size_t row = indices[0];
        const std::size_t latent = indices[1];
        const std::size_t rows = objective_.extents[row];
        const subspace_iteration rough = search_for(factor, rows, objective_.extents[latent]);

        std::vector<std::unique_ptr<unfolding>> blocks;
        std::vector<double> weights;
        std::vector<std::optional<std::size_t>> partners;
        for (const tensor_state<T>* each : users_of(factor)) {
            if (each->array.has(latent) || each->array.indices.size() < 2) continue;
            if (!product_with(each->array, factor)) continue;
            partners.push_back(partner_in(each->array, factor, row, latent));
            weights.push_back(each->weight);
            blocks.push_back(unfold(*each, position_of(each->array.indices, row), rough.width));
        }
        if (blocks.empty()) return;
        const auto gram_times = [&](const matrix& u) {
            matrix sum(u.shape(), 0.0);
            for (std::size_t k = 0; k < blocks.size(); ++k)
                blocks[k]->add_gram_times(u, weights[k], sum);
            return sum;
        };
        singular_vectors found{rough.leading_eigenvectors(gram_times, rows, {seed_, factor}),
                               std::vector<matrix>(blocks.size())};
        for (std::size_t k = 0; k < blocks.size(); ++k) {
            if (partners[k]) found.v[k] = blocks[k]->transposed_times(found.u);
        }
        const auto is_signed = [&](std::optional<std::size_t> each) {
            return !each || objective_.factors[*each].is_signed();
        };
        if (!is_signed(factor) || !std::ranges::all_of(partners, is_signed))
            keep_larger_sign(found);
        adopt(factor, latent, found.u);
        for (std::size_t k = 0; k < blocks.size(); ++k) {
            if (partners[k]) adopt(*partners[k], latent, found.v[k]);
        }
    }

    /// A steep spectrum, as dense data has, ends the search early. That of short texts is flat, and
    /// fewer rounds leave vectors that lead to worse minima.
    subspace_iteration search_for(std::size_t factor, std::size_t rows, std::size_t rank) const {
        constexpr std::size_t spare_vectors = 6;  // they cost less than the rounds that they save
        constexpr int most_rounds = 8;
        constexpr double tolerance = 0.01;
        const bool sparse = std::ranges::none_of(users_of(factor), [](const auto* each) {
            return each->local->data().dense() != nullptr;
        });
        const std::size_t width = round_up(rank + spare_vectors, sparse ? panel_width : 1);
        return {std::min(rows, rank), std::min(rows, width), most_rounds, tolerance};
    }

    /// A few large counts would rule the vectors of sparse data. Under a Tweedie loss, raising the
    /// cells to 1 − p/2 would even out their noise. Half that way, to 3/4 under KL, led to the best
    /// minima on short texts.
    std::unique_ptr<unfolding> unfold(const tensor_state<T>& tensor, std::size_t axis,
                                      std::size_t width) const {
        const auto data = tensor.bound.data->current();
        if (data->dense())
            return std::make_unique<dense_unfolding<T>>(objective_.exec, data, axis, width);
        const loss_traits& traits = tensor.traits();
        const double degree = traits.takes == domain::real ? 2 : traits.degree.value_or(2);
        return std::make_unique<sparse_unfolding>(objective_.exec, *data, axis,
                                                  (2 + std::clamp(degree, 0.0, 2.0)) / 4);
    }

    /// Of each u vᵀ, keeps the product of the positive parts or of the negative ones, with its size
    /// shared evenly between the two. Without a v, keeps the larger part of u.
    static void keep_larger_sign(singular_vectors& found) {
        const std::size_t width = found.u.shape(1);
        const auto for_each_entry = [&](const auto& visit) {
            for (std::size_t k = 0; k <= found.v.size(); ++k) {
                matrix& each = k == 0 ? found.u : found.v[k - 1];
                for (double* row = each.data(); row != each.data() + each.size(); row += width) {
                    for (std::size_t r = 0; r < width; ++r) visit(r, k == 0 ? 0 : 1, row[r]);
                }
            }
        };
        using for_u_and_v = std::array<double, 2>;
        std::vector<std::array<for_u_and_v, 2>> squares(width);  // positive, then negative
        for_each_entry(
            [&](std::size_t r, int part, double x) { squares[r][x < 0][part] += x * x; });
        std::vector<for_u_and_v> scales;
        for (const auto& [positive, negative] : squares) {
            const bool has_v = positive[1] + negative[1] > 0;
            const auto size = [&](for_u_and_v part) { return part[0] * (has_v ? part[1] : 1); };
            const double sign = size(negative) > size(positive) ? -1 : 1;
            const for_u_and_v kept = sign < 0 ? negative : positive;
            const double balance = kept[0] * kept[1] > 0 ? std::pow(kept[1] / kept[0], 0.25) : 1;
            scales.push_back({sign * balance, sign / balance});
        }
        for_each_entry(
            [&](std::size_t r, int part, double& x) { x = std::max(x * scales[r][part], 0.0); });
    }

    /// The share of a random start that takes the place of zeros. HALS lifts an entry at once, but
    /// multiplicative steps that begin near zero overshoot, and settle in worse minima.
    double least_share(std::size_t factor) const {
        constexpr double if_quadratic = 0.005;
        constexpr double otherwise = 1;
        const auto is_quadratic = [](const auto* each) { return each->traits().quadratic(); };
        return std::ranges::all_of(users_of(factor), is_quadratic) ? if_quadratic : otherwise;
    }

    /// Zeros, and components past the data's rank, become random.
    void adopt(std::size_t factor, std::size_t latent, const matrix& vectors) {
        const std::size_t rows = vectors.shape(0);
        const std::size_t rank = objective_.extents[latent];
        const std::size_t known = std::min(rank, vectors.shape(1));
        double sum = 0;
        for (std::size_t at = 0; at < rows * known; ++at)
            sum += std::abs(vectors(at / known, at % known));
        const double mean = sum > 0 ? sum / static_cast<double>(rows * known) : 1;
        const bool is_signed = objective_.factors[factor].is_signed();
        const bool latent_first = model_.factors[factor].indices[0] == latent;
        const double share = least_share(factor);
        entries[factor] = random_entries(objective_, factor, seed_, is_signed);
        for (std::size_t at = 0; at < rows * rank; ++at) {
            const std::size_t k = latent_first ? at / rows : at % rank;
            const double value =
                k < known ? vectors(latent_first ? at % rows : at / rank, k) / mean : 0;
            const double small = share * entries[factor][at];
            const bool is_kept = is_signed ? value != 0 : value > small;
            entries[factor][at] = static_cast<T>(is_kept ? value : small);
        }
    }
};

}  // namespace gctf::detail
