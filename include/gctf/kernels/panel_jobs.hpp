#pragma once

// What the kernel behind the sparse SVD start is told. A start needs few digits, so all is float.

#include <array>
#include <cstddef>
#include <span>

#include "gctf/kernels/root_jobs.hpp"

namespace gctf::detail {

/// A panel is some columns of a matrix: so few that a row of them is one cache line.
inline constexpr std::size_t panel_width = vector_bytes / sizeof(float);
using panel_row = std::array<float, panel_width>;

struct column_entry {
    row_id row;
    float value;
};

struct sparse_column {
    row_id position;
    row_id begin;  ///< among the entries
    row_id end;
};

/// With some columns X of a sparse matrix, and a panel U.
struct panel_product {
    const column_entry* entries = nullptr;
    std::span<const sparse_column> columns{};
    const panel_row* u = nullptr;
    panel_row* transposed = nullptr;  ///< receives Xᵀ U by the columns' positions, unless null
    panel_row* gram = nullptr;        ///< X Xᵀ U is added to it, unless null
};

}  // namespace gctf::detail
