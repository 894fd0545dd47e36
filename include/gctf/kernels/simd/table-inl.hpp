// Every kernel, for the target that for_each_target.hpp has set.

namespace gctf::detail::GCTF_TARGET {

// Each builds on those before it.
// clang-format off
#include "gctf/kernels/simd/vectors-inl.hpp"
#include "gctf/kernels/simd/multiply-inl.hpp"
#include "gctf/kernels/simd/contract-inl.hpp"
#include "gctf/kernels/simd/validate-inl.hpp"
#include "gctf/kernels/simd/math-inl.hpp"
#include "gctf/kernels/simd/losses-inl.hpp"
#include "gctf/kernels/simd/dense_root-inl.hpp"
#include "gctf/kernels/simd/register_row-inl.hpp"
#include "gctf/kernels/simd/panel-inl.hpp"
#include "gctf/kernels/simd/sparse_rows-inl.hpp"
#include "gctf/kernels/simd/sparse_root-inl.hpp"
#include "gctf/kernels/simd/update-inl.hpp"
#include "gctf/kernels/simd/hals-inl.hpp"
#include "gctf/kernels/simd/row_systems-inl.hpp"
#include "gctf/kernels/simd/row_step-inl.hpp"
// clang-format on

template <real T>
inline constexpr kernel_table<T> table{
    lanes<T>,       contract<T>,    transpose<T>,      add<T>,
    add_scaled<T>,  dot<T>,         validate<T>,       weigh<T>,
    dense_root<T>,  sparse_root<T>, multiplicative<T>, hals<T>,
    extrapolate<T>, stretch<T>,     revive<T>,         add_row_systems<T>,
    step_rows<T>,   multiply_panel};

}  // namespace gctf::detail::GCTF_TARGET
