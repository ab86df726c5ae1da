#include "strategies/exact/table_shape.hpp"

namespace scatter {
namespace {

constexpr int kSampleRows = 2 * kBatch;

/// The highest and lowest plane that terms need.
struct Reach {
  int top, bottom;
};

/// A lone term that is planes away from all others does not count.
Reach reach_of_sample(const Source& sample, const Channel& channel, int origin) {
  const auto plane_of = [=](i64 exponent) { return static_cast<int>(place_of(exponent, origin).plane); };
  std::vector<int> tops, bottoms;
  for (i64 first = 0; first < sample.rows; first += kBatch) {
    const int n = batch_rows(first, sample.rows);
    Lanes<double> buffer;
    const double* term = terms_as<double>(Payload(sample), channel, first, n, buffer);
    for (int i = 0; i < n; ++i) {
      const Decomposed parts = decompose(term[i]);
      if (parts.mantissa == 0) continue;
      const auto size = static_cast<u64>(std::abs(parts.mantissa));
      // The highest limb keeps a bit free for rounding.
      tops.push_back(plane_of(parts.exponent + static_cast<i64>(std::bit_width(size))));
      bottoms.push_back(plane_of(parts.exponent + std::countr_zero(size)));
    }
  }
  if (tops.size() < 2) return {plane_of(0), plane_of(0)};
  const auto furthest = [](std::vector<int>& planes, auto before) {
    std::partial_sort(planes.begin(), planes.begin() + 2, planes.end(), before);
    return std::abs(planes[0] - planes[1]) > 1 ? planes[1] : planes[0];
  };
  return {furthest(tops, std::greater()), furthest(bottoms, std::less())};
}

}  // namespace

TableShape::TableShape(const Layout& layout) : channels_(layout.channels) {
  for (int c = 0; c < channels_; ++c) channel_[c] = layout.channel(c);
}

bool TableShape::serves(const Recipe& recipe) {
  return !recipe.source.spreads() && !recipe.moments && recipe.source.layout.channels <= kMostChannels;
}

std::optional<TableShape> TableShape::for_rows(const Source& rows, const std::vector<int>& origins) {
  const Source sample = rows.sample(kSampleRows);
  TableShape shape(rows.layout);
  shape.limbs_ = 1;
  for (int c = 0; c < shape.channels_; ++c) {
    const int origin = origins[static_cast<std::size_t>(c)];
    const Reach reach = reach_of_sample(sample, shape.channel_[c], origin);
    shape.top_plane_[c] = reach.top;
    shape.limbs_ = std::max(shape.limbs_, reach.top - reach.bottom + 1);
  }
  if (shape.limbs_ > kMostLimbs) return {};

  for (int term = 0; term < kBlockRows * shape.channels_; ++term) {
    const int c = term % shape.channels_;
    const i64 unit = exponent_of_plane(shape.top_plane_[c], origins[static_cast<std::size_t>(c)]);
    // Each limb's rounder must be a normal number.
    if (unit - i64{kLimbBits} * (shape.limbs_ - 1) < kLeastExponent || unit > 960) return {};
    shape.rounders_.push_back(1.5 * power_of_two(unit + 52));
  }
  return shape;
}

bool TableShape::is_exact_for(const Payload& payload) const {
  for (int c = 0; c < channels_; ++c) {
    const Column* column = payload.plain(channel_[c].term);
    if (column != nullptr && is_wide_integer(*column) && rounders()[c] > 0x1p54) return false;
  }
  return true;
}

}  // namespace scatter
