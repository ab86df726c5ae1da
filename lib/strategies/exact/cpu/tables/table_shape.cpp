#include "strategies/exact/cpu/tables/table_shape.hpp"

namespace scatter {
namespace {

constexpr int kGreatestExponent = 1023;
/// That of a limb whose unit is 2. It takes terms up to 2^52, and float64 holds all integers up to twice that.
constexpr double kRounderOfShortIntegers = 2 * kRounder;

/// The highest and lowest plane that terms need.
struct Reach {
  int top, bottom;
};

/// A lone term that is planes away from all others does not count.
Reach reach_of_sample(const Batch& sample, const Channel& channel, int part, int origin) {
  const auto plane_of = [=](i64 exponent) { return static_cast<int>(place_of(exponent, origin).plane); };
  std::vector<int> tops, bottoms;
  for (i64 first = 0; first < sample.rows; first += kStripRows) {
    const int n = strip_rows(first, sample.rows);
    RowMask mask;
    sample.select({first, n}, mask);
    StripArray<double> buffer;
    const double* term = float_part(sample.payload, channel, part, first, n, buffer);
    for (int i = 0; i < n; ++i) {
      const Decomposed parts = decompose(term[i]);
      if (parts.mantissa == 0 || !mask.has(i)) continue;
      const auto size = static_cast<u64>(std::abs(parts.mantissa));
      // The highest limb keeps a bit free for rounding.
      tops.push_back(plane_of(parts.exponent + static_cast<i64>(std::bit_width(size))));
      bottoms.push_back(plane_of(parts.exponent + std::countr_zero(size)));
    }
  }
  // Where few rows pass, the others are the best guess.
  if (tops.size() < 8 && sample.filter.cut_count > 0)
    return reach_of_sample(sample.unfiltered(), channel, part, origin);
  if (tops.size() < 2) return {plane_of(0), plane_of(0)};
  const auto furthest = [](std::vector<int>& planes, auto before) {
    std::partial_sort(planes.begin(), planes.begin() + 2, planes.end(), before);
    return std::abs(planes[0] - planes[1]) > 1 ? planes[1] : planes[0];
  };
  return {furthest(tops, std::greater()), furthest(bottoms, std::less())};
}

}  // namespace

bool TableShape::serves(const Recipe& recipe) {
  return stencil_grid(recipe.map) == nullptr && recipe.layout.channels <= kMostTerms;
}

std::optional<TableShape> TableShape::for_rows(const Layout& layout, const Batch& rows,
                                               const std::vector<int>& origins) {
  const Batch sample = rows.sample(kSampleRows / 2);
  const auto origin_of = [&](int channel) { return origins[static_cast<std::size_t>(channel)]; };
  TableShape shape;
  for (int c = 0; c < layout.channels; ++c) {
    const Channel channel = layout.channel(c);
    const int parts = float_parts(rows.payload, channel.term);
    for (int part = 0; part < parts; ++part) {
      const Reach reach = reach_of_sample(sample, channel, part, origin_of(c));
      shape.terms_.push_back({channel, c, part, parts, reach.top});
      shape.limbs_ = std::max(shape.limbs_, reach.top - reach.bottom + 1);
    }
  }
  if (shape.limbs_ > kMostLimbs || shape.terms() > kMostTerms) return {};

  for (int row = 0; row < kBlockRows; ++row) {
    for (const Entry& term : shape.terms_) {
      const i64 unit = exponent_of_plane(term.top_plane, origin_of(term.channel_index));
      // Each limb's rounder must be a normal number, and stay finite when a term is added.
      if (unit - i64{kLimbBits} * (shape.limbs_ - 1) < kLeastExponent || unit + 53 >= kGreatestExponent) return {};
      shape.rounders_.push_back(1.5 * power_of_two(unit + 52));
    }
  }
  return shape;
}

const double* TableShape::load(int term, const Payload& payload, i64 first, int n, double* buffer) const {
  return float_part(payload, at(term).channel, at(term).part, first, n, buffer);
}

bool TableShape::is_exact_for(const Payload& payload) const {
  for (int term = 0; term < terms(); ++term) {
    const Column* column = payload.plain(kind_of(term));
    if (column != nullptr && is_wide_integer(*column) && rounders()[term] > kRounderOfShortIntegers) return false;
    if (float_parts(payload, kind_of(term)) != at(term).parts) return false;
  }
  return true;
}

}  // namespace scatter
