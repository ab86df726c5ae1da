// One entry of `results`.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "job/number_text.hpp"
#include "job/value.hpp"
#include "text/text.hpp"

namespace scatter::job {
namespace {

constexpr std::size_t kLongestName = 128;
constexpr std::size_t kMaxDimensions = 3;
constexpr std::size_t kMaxSpecies = 1000;
constexpr std::size_t kMaxDefinitions = 1000;

void check_name(const Value& entry) {
  const std::string& name = entry.node().key;
  const bool plain = std::ranges::none_of(name, [](unsigned char letter) { return letter < ' ' || letter == '/'; });
  if (!plain || name.empty() || name == "." || name == ".." || name.size() > kLongestName) {
    entry.fail("a result's name becomes an HDF5 group's: use 1 to 128 bytes, without '/' or control characters");
  }
}

ColumnSpec optional_column(const Value& map, const std::string& name) {
  const auto value = map.find(name);
  return value ? value->column() : ColumnSpec{};
}

Caption parse_caption(const Value& map) {
  const auto label = map.find("label"), unit = map.find("unit");
  return {label ? label->text() : "", unit ? unit->text() : ""};
}

void parse_cut(const Value& item, ResultSpec& result) {
  if (item.node().kind == Node::Kind::scalar) {
    result.cuts.emplace_back(item.column()).is_condition = true;
    result.settings.where.push_back({.equals = 1});
    return;
  }
  const Value map = item.checked();
  Cut cut;
  for (const auto& [name, member] : kCutBounds) {
    if (const auto bound = map.find(name)) {
      cut.*member = bound->number();
      if (std::isnan(bound->real())) bound->fail("no row passes a cut at NaN; 'nan: skip' drops NaN values");
    }
  }
  if (map.node().children.size() < 2) map.fail("a cut needs one of above, at_least, below, at_most, equals");
  result.cuts.push_back(map.require("column").column());
  result.settings.where.push_back(cut);
}

ScatterSpec parse_scatter(const Value& map, ResultSpec& result) {
  ScatterSpec spec;
  result.keys = {map.require("index").column()};
  result.initial = optional_column(map, "initial");
  if (!result.values.present()) result.values.constant = 1;
  map.read_choice("op", spec.op);
  map.read_choice("out_of_range", spec.out_of_range);
  if (const auto size = map.find("size")) spec.size = size->count(0, kMaxCells);
  if (const auto dtype = map.find("dtype")) spec.dtype = dtype->choice<Type>();
  if (const auto previous = map.find("previous")) spec.previous = previous->flag();

  if (spec.out_of_range == OutOfRange::wrap) static_cast<void>(map.require("size", "'out_of_range: wrap' needs it"));
  const char* const operand = traits_of(spec.op).operand;
  for (const Op other : all_choices<Op>()) {
    const char* const key = traits_of(other).operand;
    if (key != nullptr && (operand == nullptr || std::string_view(key) != operand))
      map.forbid(key, "only 'op: " + name_of(other) + "' takes this key");
  }
  if (operand != nullptr) result.operand = map.require(operand, "'op: " + name_of(spec.op) + "' needs it").column();
  return spec;
}

Categories parse_categories(const Value& list) {
  std::vector<i64> words;
  bool has_negative = false, has_huge = false;
  for (const Value& item : list.items(1, kMaxValues)) {
    // `categories: true` is more likely a slip for `auto` than a list of one.
    const std::string text = lower_case(item.node().text);
    const bool is_flag = list.node().kind == Node::Kind::list && (text == "true" || text == "false");
    if (!is_flag && !parse_number(text))
      item.fail("categories are 'auto', or a list of whole numbers such as [11, -11, 22]");
    const Number id = item.number();
    if (is_float(id.type) && (std::abs(item.real()) > 0x1p53 || item.real() != std::floor(item.real())))
      item.fail("a category is a whole number of up to 64 bits, with all its digits written out");
    has_negative = has_negative || item.real() < 0;
    has_huge = has_huge || id.type == Type::uint64;
    words.push_back(id.as<i64>());
  }
  if (has_negative && has_huge) list.fail("no 64-bit type holds both negative ids and ids from 2^63 on");
  try {
    return Categories(std::move(words), has_huge);
  } catch (const OptionError& error) {
    list.fail(error.reason);
  }
}

AxisSpec parse_axis(const Value& map) {
  AxisSpec axis{.caption = parse_caption(map)};
  if (const auto categories = map.find("categories")) {
    for (const char* name : {"bins", "range", "scale", "edges"})
      map.forbid(name, "an axis with 'categories' does not take this key");
    axis.finds_categories = lower_case(categories->node().text) == "auto";
    if (!axis.finds_categories) axis.categories = parse_categories(*categories);
    return axis;
  }
  if (const auto edges = map.find("edges")) {
    for (const char* name : {"bins", "range", "scale"}) map.forbid(name, "an axis with 'edges' does not take this key");
    for (const Value& edge : edges->items(2, kMaxValues)) axis.edges.push_back(edge.edge());
    return axis;
  }
  axis.bins = map.require("bins", "an axis needs 'bins', 'edges' or 'categories'").count(1, kMaxBins);
  map.read_choice("scale", axis.scale);
  if (const auto range = map.find("range")) {
    const auto ends = range->items(2, 2);
    axis.range = {ends[0].edge(), ends[1].edge()};
  }
  return axis;
}

std::optional<Statistic> parse_statistic(const Value& map, const ResultSpec& result) {
  Statistic statistic = Statistic::sum;
  map.read_choice("statistic", statistic);
  if (result.values.present()) return statistic;
  if (statistic != Statistic::sum) map.forbid("statistic", "this statistic needs 'values' to be taken of");
  return std::nullopt;
}

HistogramSpec parse_histogram(const Value& map, ResultSpec& result) {
  HistogramSpec spec{.statistic = parse_statistic(map, result), .weighted = result.weights.present()};
  map.read_choice("normalize", spec.normalize);
  if (spec.statistic == Statistic::quantile) {
    const Value q = map.require("q", "'statistic: quantile' needs a fraction such as 0.9, or a list of them");
    std::vector<double> fractions;
    for (const Value& item : q.items(1, kMaxComponents)) fractions.push_back(item.real());
    spec.q = q.node().kind == Node::Kind::list ? decltype(spec.q)(fractions) : fractions[0];
  } else {
    map.forbid("q", "only 'statistic: quantile' takes this key");
  }
  if (!picks_a_row(spec.statistic)) map.forbid("pick", "only the statistics argmin and argmax take this key");
  result.operand = optional_column(map, "pick");
  if (result.operand.present()) spec.pick.emplace();
  for (const Value& item : map.require("axes").items(1, kMaxAxes)) {
    const Value axis = item.checked();
    result.keys.push_back(axis.require("column").column());
    spec.axes.push_back(parse_axis(axis));
  }
  return spec;
}

std::vector<Value> per_axis(const Value& map, const std::string& name) {
  const auto value = map.find(name);
  return value ? value->items(1, kMaxDimensions) : std::vector<Value>{};
}

DepositSpec parse_deposit(const Value& map, ResultSpec& result) {
  DepositSpec spec{.statistic = parse_statistic(map, result)};
  const bool has_species = !result.particles.empty();
  if (!has_species) static_cast<void>(map.require("positions", "only 'particles' can stand in for it"));
  if (!has_species || map.find("lower") || map.find("upper")) {
    for (const char* name : {"lower", "upper", "boundary"}) {
      static_cast<void>(map.require(name, "a box needs all of lower, upper and boundary (periodic, open or reflect)"));
    }
  }
  for (const Value& item : per_axis(map, "positions")) result.keys.push_back(item.column());
  for (const Value& item : per_axis(map, "cells")) spec.cells.push_back(item.count(1, kMaxCells));
  for (const Value& item : per_axis(map, "lower")) spec.lower.push_back(item.edge());
  for (const Value& item : per_axis(map, "upper")) spec.upper.push_back(item.edge());
  for (const Value& item : per_axis(map, "boundary")) spec.boundary.push_back(item.choice<Boundary>());
  if (result.keys.size() > 1) spec.dimensions = static_cast<int>(result.keys.size());
  map.read_choice("shape", spec.shape);
  map.read_choice("centering", spec.centering);
  map.read_choice("dtype", spec.dtype);
  map.read_choice("normalize", spec.normalize);
  return spec;
}

}  // namespace

void parse_names(const Value& map, ResultSpec& result) {
  if (const auto from = map.find("from")) result.from = from->text();
  const auto let = map.find("let");
  if (!let) return;
  for (const Value& entry : let->entries()) {
    if (!expression::is_name(entry.node().key))
      entry.fail("a name is made of letters, digits and underscores, and is no keyword such as `in`");
    expression::Source source = entry.source();
    // YAML spells infinity in its own way.
    if (const auto number = parse_number(source.text); number && !std::isfinite(number->as<double>()))
      source.text = fmt::format("{}", number->as<double>());
    result.let[entry.node().key] = source;
  }
  if (result.let.size() > kMaxDefinitions) let->fail(fmt::format("has more than {} names, the limit", kMaxDefinitions));
  expression::check_definitions(result.let);
}

ResultSpec parse_result(const Value& entry, ResultSpec result) {
  check_name(entry);
  const Value map = entry.checked_result();
  result.name = entry.node().key;
  result.caption = parse_caption(map);
  parse_names(map, result);
  map.read_choice("strategy", result.settings.strategy);
  map.read_choice("nan", result.settings.nan);
  result.weights = optional_column(map, "weights");
  result.values = optional_column(map, "values");
  if (const auto where = map.find("where")) {
    for (const Value& cut : where->items(0, kMaxCuts)) parse_cut(cut, result);
  }
  if (const auto particles = map.find("particles")) {
    for (const Value& species : particles->items(1, kMaxSpecies)) result.particles.push_back(species.text());
    map.forbid("from", "with `particles`, names start at the species");
    result.from.clear();
    if (const auto iteration = map.find("iteration")) result.iteration = iteration->count(0);
  } else {
    map.forbid("iteration", "an iteration needs 'particles'");
  }

  switch (map.require("kind").choice()) {
    case 0: result.kind = parse_scatter(map, result); break;
    case 1: result.kind = parse_histogram(map, result); break;
    default: result.kind = parse_deposit(map, result);
  }
  return result;
}

}  // namespace scatter::job
