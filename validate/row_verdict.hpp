// The verdict on an output that is judged by rules.
#pragma once

#include <optional>

#include "validate/guarded_output.hpp"
#include "validate/verdict.hpp"

namespace braggbench {

// With a seed, only a random sample of the rows is judged.
Verdict verdict_on_rows(const OutputView& found, const Oracle& oracle,
                        std::optional<std::uint64_t> sample_seed);

}  // namespace braggbench
