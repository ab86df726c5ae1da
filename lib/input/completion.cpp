#include <fmt/core.h>

#include "core/names.hpp"
#include "input/survey.hpp"
#include "text/text.hpp"

namespace scatter::input {
namespace {

void complete_scatter(const ResultSpec& result, ScatterSpec& scatter, const Findings& found, const Binding& initial) {
  std::optional<Operand> start;
  if (result.initial.constant) start = Operand{stored_type(result.initial.constant->type), true};
  if (initial.values.present()) start = Operand{initial.values.type};
  const Operand values{found.type.value_or(StoredType{}), result.values.constant.has_value()};
  if (!scatter.dtype) scatter.dtype = default_dtype(scatter.op, values, start);
  try {
    check_constants(result);
  } catch (const OptionError& error) {
    throw Error(fmt::format("results.{}.{}, which follows from the input; set `dtype`", result.name, error.what()));
  }
  if (!initial.values.present()) return;

  const std::string place =
      hdf5::file_name(initial.stored_columns()[0]->selection.dataset) + ", " + initial.values.name;
  if (scatter.size.value_or(initial.rows) != initial.rows) {
    throw Error(fmt::format("{}: has {} rows, but as `initial` it must match `size`, which is {}", place, initial.rows,
                            *scatter.size));
  }
  if (const int width = std::max(initial.values.components(), 1); width != std::max(found.components, 1)) {
    throw Error(fmt::format("{}: has {} components, but as `initial` it must match `values`, which has {}", place,
                            width, std::max(found.components, 1)));
  }
  if (start->type.kind == StoredType::Kind::floating && !is_float(*scatter.dtype)) {
    throw Error(
        fmt::format("{}: is {}, but `dtype: {}` needs integers", place, name_of(start->type), name_of(*scatter.dtype)));
  }
  scatter.size = initial.rows;
}

void complete_deposit(const ResultSpec& result, DepositSpec& deposit, const Findings& found) {
  if (found.file.empty()) {
    if (deposit.dimensions > 0 && !deposit.upper.empty()) return;
    if (result.particles.empty()) {
      throw Error(fmt::format(
          "results.{}: {} is empty in every input file, so its dimensions are unknown; list one column for each",
          result.name, result.keys[0].text));
    }
    throw Error(fmt::format("results.{}: {} has no records in any input file", result.name, listed(result.particles)));
  }
  for (const std::size_t given :
       {deposit.cells.size(), deposit.lower.size(), deposit.upper.size(), deposit.boundary.size()}) {
    if (given <= 1 || given == static_cast<std::size_t>(found.dimensions)) continue;
    throw Error(fmt::format("{}, {}: gives positions in {} dimensions, but results.{} describes a grid in {}",
                            found.file, found.positions, found.dimensions, result.name, given));
  }
  deposit.dimensions = found.dimensions;
  deposit.origin = found.origin;
  if (found.box.empty()) return;
  deposit.lower = {0};
  deposit.upper = found.box;
  if (deposit.boundary.empty()) deposit.boundary = {Boundary::periodic};
}

}  // namespace

void complete(ResultSpec& result, const Findings& found, const Binding& initial) {
  result.key_units = found.key_units;
  result.value_unit = found.value_unit;
  result.components = found.components;
  if (auto* histogram = std::get_if<HistogramSpec>(&result.kind)) {
    histogram->weighted = histogram->weighted || found.weighted;
    if (histogram->pick) histogram->pick = found.pick;
  } else if (auto* scatter = std::get_if<ScatterSpec>(&result.kind)) {
    complete_scatter(result, *scatter, found, initial);
  } else {
    complete_deposit(result, std::get<DepositSpec>(result.kind), found);
  }
}

}  // namespace scatter::input
