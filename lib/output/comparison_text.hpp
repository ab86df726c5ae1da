// A comparison in words, for the terminal and for the report.
#pragma once

#include "output/comparison.hpp"
#include "text/text.hpp"

namespace scatter {

/// Such as "4 threads", or "time" if the count is not known.
std::string timing_name(const Timing& timing);

/// Each strategy's times and memory, or why it does not apply.
TextTable speed_table(const Comparison& comparison);

/// How many results each strategy gave, and its errors on a scale that suits the workload.
TextTable agreement_table(const Comparison& comparison, const Workload& workload);

/// The form that each strategy took on this machine.
TextTable variant_table(const Comparison& comparison);

/// A sentence on how the last columns of `agreement_table` are measured.
std::string error_note(const Workload& workload);

/// Sentences that give the figures and say what they mean for atomics.
std::string contention_text(const Contention& contention);

/// The first `count` names, as in "a, b and c".
std::string names_text(const std::vector<StrategyFigures>& strategies, std::size_t count);

/// Sentences that name the fastest strategy, if one can be told, and those that always gave one result.
std::string verdict(const Comparison& comparison);

}  // namespace scatter
