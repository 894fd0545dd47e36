#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "gctf/data/cell_validator.hpp"
#include "gctf/data/distinct_cells.hpp"
#include "gctf/data/observation.hpp"
#include "gctf/data/pack_dense.hpp"

namespace gctf::detail {

/// Checks the cells and drops the needless. A missing one is kept only to say that it is not zero.
template <real T>
void sift_cells(const cell_validator<T>& validator, unstored meaning, distinct_cells<T>& cells) {
    auto& [axes, missing_slices, values, weights] = cells;
    const bool lacks_slices = !std::ranges::all_of(missing_slices, std::ranges::empty);
    std::size_t kept = 0;
    for (std::size_t cell = 0; cell < values.size(); ++cell) {
        const T value = values[cell];
        const T weight = weights.data() ? weights[cell] : 1;
        const bool needed =
            cell_validator<T>::is_observed(value, weight) || meaning == unstored::zero;
        if (!needed || (lacks_slices && cells.is_in_missing_slice(cell))) continue;
        if (!validator.accepts(value, weight))
            validator.require(value, weight, cell_of(axes, cell));
        if (kept++ == cell) continue;
        for (cell_keys& axis : axes) axis[kept - 1] = axis[cell];
        values[kept - 1] = value;
        if (weights.data()) weights[kept - 1] = weight;
    }
    for (cell_keys& axis : axes) axis.resize(kept);
    values.shrink(kept);
    if (weights.data()) weights.shrink(kept);
}

/// Completes sparse data whose cells are checked and in order.
template <real T>
observation<T> with_statistics(observation<T> packed, const cell_validator<T>& validator) {
    const std::size_t count = packed.values.size();
    packed.statistics.weight = packed.unstored_zeros();
    const validation found = validator.validate(packed.values.data(), packed.weights.data(), count);
    packed.statistics += found.seen;
    packed.statistics.complete &= found.seen.count == static_cast<double>(count);
    // Missing cells now have weight 0.
    if (std::ranges::all_of(packed.weights, [](T each) { return each == 0 || each == 1; }))
        packed.weights = {};
    return packed;
}

template <real T>
observation<T> pack_sparse(const std::string& tensor, const sparse_input<T>& input,
                           const cell_validator<T>& validator) {
    distinct_cells<T> cells(tensor, input);
    sift_cells(validator, input.unstored, cells);
    sparse_form form{std::move(cells.coordinates), input.unstored, std::move(cells.missing_slices)};
    return with_statistics<T>(
        {input.cells.shape, std::move(form), std::move(cells.values), std::move(cells.weights), {}},
        validator);
}

/// Every cell of a sparse tensor whose unstored cells are zero.
template <real T>
plain_cells<T> densify(const observation<T>& packed) {
    const sparse_form& form = *packed.sparse();
    const shape strides = row_major_strides(packed.extents);
    const std::size_t cells = volume(packed.extents);
    plain_cells<T> plain{packed.extents, buffer<T>(cells, 0), {}};
    if (packed.weights.data()) plain.weights = buffer<T>(cells, 1);
    for (std::size_t axis = 0; axis < strides.size(); ++axis) {
        const std::vector<bool>& marks = form.missing_slices[axis];
        for (std::size_t at = 0; !marks.empty() && at < cells; ++at) {
            if (marks[at / strides[axis] % marks.size()]) plain.values[at] = missing<T>;
        }
    }
    for (std::size_t cell = 0; cell < packed.values.size(); ++cell) {
        std::size_t at = 0;
        for (std::size_t axis = 0; axis < strides.size(); ++axis) {
            at += form.coordinates[axis][cell] * strides[axis];
        }
        plain.values[at] = packed.values[cell] == absent<T> ? missing<T> : packed.values[cell];
        if (packed.weights.data()) plain.weights[at] = packed.weights[cell];
    }
    return plain;
}

}  // namespace gctf::detail
