#include "report/ruler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/html.hpp"
#include "text/figures.hpp"

namespace scatter::report {
namespace {

using Kind = Ruler::Kind;

/// Values call for a logarithm when the largest is this many times the median.
constexpr double kHeavyTail = 25;
constexpr double kDeepestLog = 1e-12;

std::string tick_text(double value, int digits = 6) {
  // Ticks are round, so from a million on a power of ten is the shorter form.
  return typeset(std::abs(value) >= 1e6 ? fmt::format("{:.{}g}", value, digits) : figure(value + 0.0, digits));
}

/// Round numbers that cut the ruler into at most `parts`.
std::vector<Tick> round_ticks(const Ruler& ruler, double parts) {
  const double size = std::max(std::abs(ruler.low), std::abs(ruler.high));
  const double rough = std::max(ruler.high / parts - ruler.low / parts, ruler.whole ? 1.0 : 0.0);
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  const double step = decade * (rough > 5 * decade ? 10 : rough > 2 * decade ? 5 : rough > decade ? 2 : 1);
  if (!(size / step < 1e14)) return {{ruler.low, tick_text(ruler.low, 17)}, {ruler.high, tick_text(ruler.high, 17)}};

  const int digits = std::max(5, static_cast<int>(std::log10(size / step)) + 2);
  const auto last = static_cast<long long>(std::floor(ruler.high / step + 1e-9));
  std::vector<Tick> ticks;
  for (auto multiple = static_cast<long long>(std::ceil(ruler.low / step - 1e-9)); multiple <= last; ++multiple) {
    const double value = static_cast<double>(multiple) * step;
    ticks.push_back({value, tick_text(value, digits)});
  }
  return ticks;
}

std::vector<Tick> linear_ticks(const Ruler& ruler) {
  const double size = std::max(std::abs(ruler.low), std::abs(ruler.high));
  // Long labels need more room, as long as three ticks remain.
  const bool are_long = size >= 1e5 || size < 1e-2 || ruler.high - ruler.low < size / 1e3;
  for (const double parts : {4.0, 6.0}) {
    if (std::vector<Tick> few = round_ticks(ruler, parts); are_long && few.size() >= 3) return few;
  }
  return round_ticks(ruler, 8);
}

/// Powers of ten from `low` to `high`, about `most` of them labelled, and their multiples if there is room.
void add_decades(std::vector<Tick>& ticks, double low, double high, int most, double sign) {
  if (high < low) return;
  const auto first = static_cast<int>(std::floor(std::log10(low)));
  const auto last = static_cast<int>(std::floor(std::log10(high) + 1e-9));
  const int stride = (last - first) / most + 1;
  for (int exponent = first; exponent <= last; ++exponent) {
    for (int multiple = 1; multiple < (stride == 1 && most > 4 ? 10 : 2) && exponent % stride == 0; ++multiple) {
      const double value = multiple * std::pow(10.0, exponent);
      if (value < low * (1 - 1e-9) || value / (1 + 1e-9) > high) continue;
      const bool labelled = multiple == 1 || (high < 100 * low && (multiple == 2 || multiple == 5));
      ticks.push_back({sign * value, labelled ? tick_text(sign * value, 3) : ""});
    }
  }
}

/// Every category, or every few so that the labels do not collide.
std::vector<Tick> category_ticks(const Ruler& ruler, int letters) {
  constexpr long long kMostLines = 16;
  const auto count = std::llround(ruler.high - ruler.low);
  std::size_t longest = 1;
  for (long long part = 0; part <= 64; ++part)
    longest = std::max(longest, ruler.category((count - 1) * part / 64).size());
  const long long most = letters > 0 ? std::max(letters / static_cast<long long>(longest + 2), 1LL) : kMostLines;
  const long long stride = (count + most - 1) / most;
  std::vector<Tick> ticks;
  for (long long bin = stride / 2; bin < count; bin += stride)
    ticks.push_back({static_cast<double>(bin), typeset(ruler.category(bin))});
  return ticks;
}

double warp(const Ruler& ruler, double value) {
  if (ruler.kind == Kind::log) return std::log(value);
  if (ruler.kind == Kind::signed_log) return std::asinh(value / ruler.knee);
  // Halves keep the difference of two huge values finite.
  return ruler.high - ruler.low > 1 ? value / 2 : value;
}

}  // namespace

double Ruler::fraction(double value) const {
  if (!(value > low)) return 0;
  if (value >= high) return 1;
  const double part = (warp(*this, value) - warp(*this, low)) / (warp(*this, high) - warp(*this, low));
  return std::isfinite(part) ? part : 0;
}

std::vector<Tick> Ruler::ticks(int letters) const {
  if (category) return category_ticks(*this, letters);
  if (kind == Kind::linear || (kind == Kind::log && high < 5 * low)) return linear_ticks(*this);
  std::vector<Tick> ticks;
  if (kind == Kind::log) {
    add_decades(ticks, low, high, 8, 1);
  } else {
    const double nearest = knee * std::max(1.0, std::pow(std::max(-low, high) / knee, 0.15) / 2);
    add_decades(ticks, nearest, -low, 4, -1);
    if (low <= 0 && high >= 0) ticks.push_back({0, "0"});
    add_decades(ticks, nearest, high, 4, 1);
  }
  return std::ranges::count(ticks, "", &Tick::label) + 2 <= std::ssize(ticks) ? ticks : linear_ticks(*this);
}

Ruler ruler_for(const std::vector<double>& values) {
  double low = HUGE_VAL, high = -HUGE_VAL;
  std::vector<double> sizes;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
    if (value != 0) sizes.push_back(std::abs(value));
  }
  if (sizes.empty()) return {};
  if (low == high) return {std::min(low, 0.0), std::max(high, 0.0)};

  std::ranges::sort(sizes);
  const double median = sizes[sizes.size() / 2];
  if (sizes.back() <= kHeavyTail * median) return {low, high};
  // The faintest few, such as the rim of one particle's cloud, would waste most of the scale.
  const double floor = std::max(sizes[sizes.size() / 100], sizes.back() * kDeepestLog);
  if (low >= 0) return {floor, high, Kind::log};
  // A few cells of the other sign must not cost the rest their logarithm.
  const auto negatives =
      static_cast<std::size_t>(std::ranges::count_if(values, [](double value) { return value < 0; }));
  const bool one_sided = 10 * std::min(negatives, sizes.size() - negatives) < sizes.size();
  return {low, high, Kind::signed_log, one_sided ? floor : std::max(median, floor)};
}

}  // namespace scatter::report
