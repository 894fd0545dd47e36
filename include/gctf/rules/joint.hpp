#pragma once

#include <algorithm>
#include <memory>
#include <string>

#include "gctf/rules/multiplicative.hpp"

namespace gctf::detail {

/// Joint majorization (Marmin, Goulart and Févotte, 2023). Under KL one majorizer holds for all
/// factors at once, so one pass finds every numerator. Each factor still needs a fresh D, which
/// complete data gives for nothing.
template <real T>
class joint_rule final : public update_rule<T> {
public:
    explicit joint_rule(objective<T>& whole)
        : update_rule<T>(all_blocks(whole)), objective_(whole) {}

    static bool suits(const objective<T>& whole) {
        const bool applies = std::ranges::all_of(whole.tensors, [](const tensor_state<T>& each) {
            return each.pure_shortcut && each.traits().zeros == shortcut::sum;
        });
        return applies && std::ranges::all_of(whole.blocks, &factor_block<T>::can_multiply);
    }

    static std::unique_ptr<update_rule<T>> plan(objective<T>& whole) {
        return suits(whole) ? std::make_unique<joint_rule>(whole) : nullptr;
    }

    std::string name() const override { return "joint multiplicative"; }
    movement moves_by() const override { return movement::short_ratios; }
    serving needs() const override { return serving::all_sides; }

    void step() override {
        objective_.prepare_numerators();
        for (factor_block<T>* each : this->blocks) each->take_numerators();
        for (factor_block<T>* each : this->blocks) {
            each->take_denominators();
            multiply(*each, method::automatic);
        }
    }

private:
    objective<T>& objective_;
};

}  // namespace gctf::detail
