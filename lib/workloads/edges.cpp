#include "workloads/edges.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "workloads/category_axis.hpp"
#include "workloads/plan.hpp"

namespace scatter {
namespace {

/// About 100 bits as the sum of two doubles. Built on operations that IEEE 754 defines exactly, so that
/// log edges do not depend on the C library.
struct Wide {
  double high, low;

  static Wide sum(double large, double small) { return {large + small, small - ((large + small) - large)}; }

  Wide operator*(const Wide& other) const {
    const double product = high * other.high;
    return sum(product, std::fma(high, other.high, -product) + (high * other.low + low * other.high));
  }

  /// How far this is above another number that is close to it.
  [[nodiscard]] double above(const Wide& other) const { return (high - other.high) + (low - other.low); }

  Wide operator/(const Wide& other) const {
    const double quotient = high / other.high;
    return sum(quotient, above(other * Wide{quotient, 0}) / other.high);
  }

  [[nodiscard]] Wide root() const {
    const Wide guess{std::sqrt(high), 0};
    return sum(guess.high, above(guess * guess) / (2 * guess.high));
  }
};

/// A range typed as 0.001 is not quite that, and would put an edge an ulp away from 0.01.
double short_decimal_near(double edge) {
  std::array<char, 32> text{};
  const char* end = std::to_chars(text.begin(), text.end(), edge, std::chars_format::scientific, 3).ptr;
  double rounded = edge;
  std::from_chars(text.data(), end, rounded);
  return std::fabs(rounded - edge) <= 0x1p-51 * edge ? rounded : edge;
}

void fill_log_edges(double lower, double upper, std::vector<double>& edges) {
  const auto bins = std::ssize(edges) - 1;
  // (upper / lower)^(1 / bins), from the binary digits of 1 / bins and repeated square roots.
  Wide root = Wide{upper, 0}.root() / Wide{lower, 0}.root(), ratio{1, 0};
  for (i64 digit = 0, rest = 2; digit < 120; ++digit, rest *= 2, root = root.root()) {
    if (rest < bins) continue;
    rest -= bins;
    ratio = ratio * root;
  }
  Wide edge{lower, 0};
  for (i64 i = 1; i < bins; ++i) {
    edge = edge * ratio;
    edges[static_cast<std::size_t>(i)] = short_decimal_near(edge.high);
  }
}

double linear_step(double lower, double upper, i64 bins) { return (upper - lower) / static_cast<double>(bins); }

/// The least bin for each key, and the most edges that share a key.
std::pair<std::vector<i32>, i32> tabulate(const BinAxis& axis, const std::vector<double>& edges) {
  std::vector<i32> table(static_cast<std::size_t>(axis.last_key) + 2);
  for (std::size_t i = 1; i + 1 < edges.size(); ++i) ++table[static_cast<std::size_t>(axis.key(edges[i])) + 1];
  const i32 crowd = *std::max_element(table.begin(), table.end());
  for (std::size_t key = 1; key < table.size(); ++key) table[key] += table[key - 1];
  return {table, crowd};
}

BinAxis make_bin_axis(const Context& context, const std::vector<double>& edges, std::vector<Buffer>& storage) {
  BinAxis axis{.lower = edges.front(), .upper = edges.back(), .bins = static_cast<i32>(edges.size() - 1)};
  axis.step = linear_step(axis.lower, axis.upper, axis.bins);
  axis.key_scale = 1 / axis.step;
  // Arithmetic finds the bin if the edges are evenly spaced, and far enough apart for a guess to be close.
  bool linear = std::isfinite(axis.step) && std::isfinite(axis.key_scale) &&
                axis.step > 0x1p-46 * std::max(std::fabs(axis.lower), std::fabs(axis.upper));
  for (std::size_t i = 0; i + 1 < edges.size() && linear; ++i)
    linear = edges[i] == static_cast<double>(i) * axis.step + axis.lower;
  if (linear) return axis;

  // Try keys that follow the value and its logarithm, and keep those that leave less to search.
  BinAxis best = axis;
  std::pair<std::vector<i32>, i32> best_table{{}, axis.bins + 1};
  const double first = edges[1], last = edges[edges.size() - 2];
  for (const bool from_bits : {false, true}) {
    axis.key_from_bits = from_bits;
    axis.last_key = static_cast<double>(
        std::min<i64>(std::max(i64{4} * axis.bins, std::min<i64>(i64{64} * axis.bins, 32768)), i64{1} << 22));
    const double width = axis.measure(last) - axis.measure(first);
    const bool usable = width > 0 && std::isfinite(width) && std::isfinite(axis.last_key / width);
    axis.key_origin = usable ? axis.measure(first) : 0;
    axis.key_scale = usable ? axis.last_key / width : 1;
    auto table = tabulate(axis, edges);
    if (table.second >= best_table.second) continue;
    best = axis;
    best_table = std::move(table);
  }
  best.first_stride = static_cast<i32>(std::bit_floor(static_cast<u32>(best_table.second)));
  std::vector<double> padded(edges.begin(), edges.end() - 1);
  padded.resize(edges.size() + static_cast<std::size_t>(best.first_stride), std::nan(""));
  best.edges = context.upload(storage.emplace_back(), "bin edges", padded.data(), std::ssize(padded));
  best.table =
      context.upload(storage.emplace_back(), "bin edges", best_table.first.data(), std::ssize(best_table.first));
  return best;
}

/// None unless all axes are evenly spaced, with bins few and wide enough for positions to be accurate.
LinearBins linear_bins_of(const BinMap& map, int axis_count) {
  if (axis_count > LinearBins::kMostAxes || map.owned != map.all_slots || map.all_slots >= i64{1} << 31)
    return LinearBins();
  int fraction_bits = 24;
  for (const BinAxis& axis : std::span(map.axes, static_cast<std::size_t>(axis_count)))
    fraction_bits = std::min(fraction_bits, 32 - static_cast<int>(std::bit_width(static_cast<u32>(axis.bins) + 2)));
  // With fewer, too many strips would have a row near an edge.
  if (fraction_bits < 14) return LinearBins();
  LinearBins linear{.axis_count = axis_count, .flow = map.flow};
  for (int a = 0; a < axis_count; ++a) {
    const BinAxis& axis = map.axes[a];
    const double unit = std::ldexp(1.0, fraction_bits), scale = axis.key_scale * unit;
    // Eight roundings of numbers up to 2^47 units, and two to whole units, stay below two units.
    const bool is_accurate =
        std::max(std::fabs(axis.lower), std::fabs(axis.upper)) * scale <= 0x1p47 && std::isnormal(axis.key_scale);
    if (map.categories[a].present() || axis.table != nullptr || !is_accurate) return LinearBins();
    const auto bins = static_cast<u32>(axis.bins);
    linear.axes[a] = {scale,
                      (kRounder + unit) - axis.lower * scale,
                      kRounder + unit / 2,
                      kRounder + (bins + 1.5) * unit,
                      static_cast<u32>(fraction_bits),
                      bins + 1,
                      map.flow ? bins + 2 : bins};
  }
  return linear;
}

}  // namespace

std::vector<double> checked_edges(const Axis& axis, const std::string& key) {
  const StandardArithmetic arithmetic;
  const std::string most = std::to_string(kMaxBins);
  const auto increases = [](const std::vector<double>& edges) {
    return std::adjacent_find(edges.begin(), edges.end(), [](double a, double b) { return !(a < b); }) == edges.end();
  };
  if (!axis.edges.empty()) {
    require(axis.edges.size() >= 2 && std::ssize(axis.edges) - 1 <= kMaxBins, key + ".edges",
            "must make 1 to " + most + " bins");
    require(increases(axis.edges), key + ".edges", "must increase strictly, and hold no NaN");
    return axis.edges;
  }
  const auto [lower, upper] = axis.range;
  require(axis.bins >= 1 && axis.bins <= kMaxBins, key + ".bins", "must be from 1 to " + most);
  require(lower < upper && std::isfinite(upper - lower), key + ".range",
          "must be [lo, hi] with lo below hi, and a finite width");
  require(axis.scale == Scale::linear || lower > 0, key + ".range", "must be above zero on a log axis");
  std::vector<double> edges(static_cast<std::size_t>(axis.bins) + 1, lower);
  const double step = linear_step(lower, upper, axis.bins);
  if (axis.scale == Scale::log) fill_log_edges(lower, upper, edges);
  for (std::size_t i = 0; i < edges.size() && axis.scale == Scale::linear; ++i)
    edges[i] = static_cast<double>(i) * step + lower;
  edges.back() = upper;
  require(increases(edges), key + ".range",
          "is too narrow for float64 to tell " + std::to_string(axis.bins) + " bins apart");
  return edges;
}

std::vector<double> edges_of(const Axis& axis) { return checked_edges(axis, "axis"); }

std::vector<Buffer> attach_edges(const Context& context, Plan& plan) {
  std::vector<Buffer> tables;
  for (std::size_t a = 0; a < plan.edges.size(); ++a) {
    auto& map = std::get<BinMap>(plan.map);
    if (const std::optional<Categories>& categories = plan.categories[a])
      map.categories[a] = make_category_axis(context, *categories, tables.emplace_back());
    else
      map.axes[a] = make_bin_axis(context, plan.edges[a], tables);
  }
  if (auto* map = std::get_if<BinMap>(&plan.map)) map->linear = linear_bins_of(*map, plan.key_count);
  return tables;
}

}  // namespace scatter
