// Maps values onto an axis or a colour bar, and finds round numbers to label it with.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace scatter::report {

struct Tick {
  double value;
  /// Empty for a minor tick.
  std::string label;
};

struct Ruler {
  /// `signed_log` is linear within `knee` of zero, and logarithmic beyond it on both sides.
  enum class Kind : std::uint8_t { linear, log, signed_log };

  double low = 0;
  double high = 1;
  Kind kind = Kind::linear;
  double knee = 1;
  /// Whether only whole numbers get ticks.
  bool whole = false;
  /// If set, the whole numbers are positions of categories, which this names.
  std::function<std::string(long long)> category{};

  /// 0 at `low` and 1 at `high`, and no further.
  [[nodiscard]] double fraction(double value) const;
  /// `letters` fit side by side along it; 0 if its labels lie above each other.
  [[nodiscard]] std::vector<Tick> ticks(int letters = 0) const;
};

/// A ruler over the finite `values`, logarithmic if a few of them dwarf the rest.
Ruler ruler_for(const std::vector<double>& values);

}  // namespace scatter::report
