// The labels and units of results and of their axes.
#include <set>

#include "job/job.hpp"

namespace scatter {
namespace {

/// Whether the result is in the unit of its values, or of its weights if it has no values.
bool keeps_unit(const ScatterSpec& scatter) { return scatter.op != Op::mul && scatter.op != Op::affine; }

template <class Spec>
bool keeps_unit(const Spec& spec) {
  if (spec.normalize != Normalize::none || spec.statistic == Statistic::variance) return false;
  if constexpr (std::is_same_v<Spec, HistogramSpec>)
    return picks_a_row(spec.statistic) ? spec.pick.has_value() : spec.statistic != Statistic::sum || !spec.weighted;
  else
    return spec.statistic != Statistic::sum;
}

Caption or_else(const Caption& given, const Caption& fallback) {
  return {given.label.empty() ? fallback.label : given.label, given.unit.empty() ? fallback.unit : given.unit};
}

}  // namespace

std::vector<std::string> axis_names(const std::vector<std::string>& from_input, std::size_t count) {
  const std::set<std::string> distinct(from_input.begin(), from_input.end());
  if (distinct.size() == count && !distinct.contains("")) return from_input;
  std::vector<std::string> names{"x", "y", "z"};
  names.resize(count);
  return names;
}

Caption caption_of(const ResultSpec& result) {
  const bool has_unit = std::visit([](const auto& spec) { return keeps_unit(spec); }, result.kind);
  std::string label = result.values.present() ? result.values.text : result.weights.text;
  if (const auto* histogram = std::get_if<HistogramSpec>(&result.kind);
      histogram != nullptr && picks_a_row(histogram->statistic))
    label = histogram->pick ? result.operand.text : "row";
  return or_else(result.caption, {label, has_unit ? result.value_unit : ""});
}

Caption caption_of(const ResultSpec& result, std::size_t axis) {
  const std::string unit = axis < result.key_units.size() ? result.key_units[axis] : "";
  if (const auto* histogram = std::get_if<HistogramSpec>(&result.kind))
    return or_else(histogram->axes.at(axis).caption, {result.keys.at(axis).text, unit});
  const auto* deposit = std::get_if<DepositSpec>(&result.kind);
  if (deposit == nullptr || result.keys.size() > 1) return {result.keys.at(axis).text, unit};
  return {axis_names(deposit->origin.axes, std::max(deposit->origin.axes.size(), axis + 1))[axis], unit};
}

}  // namespace scatter
