#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "gctf/base/random.hpp"
#include "gctf/data/pack_sparse.hpp"

namespace gctf::detail {

/// The slices of a dense tensor at some positions along an axis.
template <real T>
plain_cells<T> sample_slices(const observation<T>& data, std::size_t axis,
                             const std::vector<std::size_t>& positions) {
    plain_cells<T> sample{data.extents, {}, {}};
    sample.extents[axis] = positions.size();
    sample.values = buffer<T>(volume(sample.extents));
    if (data.weights.data()) sample.weights = buffer<T>(sample.values.size());

    const matrix_form& form = data.dense()->axes;
    const tiling<T> tiles = data.tiles();
    shape at(data.extents.size());
    const auto position_over = [&](index_set axes) {
        std::size_t position = 0;
        for (std::size_t k = 0; k < at.size(); ++k) {
            if ((axes & only(k)) != 0)
                position = position * data.extents[k] + (k == axis ? positions[at[k]] : at[k]);
        }
        return position;
    };
    for (std::size_t cell = 0; cell < sample.values.size(); ++cell) {
        const std::size_t offset = tiles.offset_of(
            position_over(form.batches), position_over(form.rows), position_over(form.columns));
        sample.values[cell] = data.values[offset] == absent<T> ? missing<T> : data.values[offset];
        if (sample.weights.data()) sample.weights[cell] = data.weights[offset];
        for (std::size_t k = at.size(); k-- > 0 && ++at[k] == sample.extents[k];) at[k] = 0;
    }
    return sample;
}

/// The stored cells of a sparse tensor that fall to one of `batches` at random, multiplied so that
/// they stand for all.
template <real T>
observation<T> minibatch_of(const observation<T>& data, const random_field& random,
                            std::size_t batch, std::size_t batches,
                            const cell_validator<T>& validator) {
    cell_keys chosen;
    for (row_id cell = 0; cell < data.values.size(); ++cell) {
        if (random.bits(cell) % batches == batch) chosen.push_back(cell);
    }
    sparse_form form{{}, unstored::zero, data.sparse()->missing_slices};
    for (const cell_keys& axis : data.sparse()->coordinates)
        form.coordinates.push_back(pick(axis, chosen));
    buffer<T> values(chosen.size());
    for (std::size_t k = 0; k < chosen.size(); ++k)
        values[k] = static_cast<T>(batches) * data.values[chosen[k]];
    return with_statistics<T>({data.extents, std::move(form), std::move(values), {}, {}},
                              validator);
}

}  // namespace gctf::detail
