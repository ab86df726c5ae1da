// Which limbs a LimbTable keeps.
#pragma once

#include <optional>

#include "strategies/exact/sums.hpp"

namespace scatter {

/// Rows that are cut and added in one go, so that their words stay in the first-level cache.
inline constexpr int kBlockRows = 128;

/// The same few adjacent limbs of every cell, for each channel.
class TableShape {
 public:
  static constexpr int kMostChannels = 16, kMostLimbs = 4, kMostWords = kMostChannels * kMostLimbs;

  /// Whether any rows of the recipe can have a table.
  static bool serves(const Recipe& recipe);

  /// The narrowest shape that holds nearly all of a sample of the rows, if there is one.
  static std::optional<TableShape> for_rows(const Source& rows, const std::vector<int>& origins);

  /// The words of a cell: each channel's limbs in turn, from the highest down.
  [[nodiscard]] int width() const { return channels_ * limbs_; }
  [[nodiscard]] int channel_of(int word) const { return word / limbs_; }
  [[nodiscard]] int plane_of(int word) const { return top_plane_[channel_of(word)] - word % limbs_; }

  [[nodiscard]] int channels() const { return channels_; }
  [[nodiscard]] int limbs() const { return limbs_; }
  [[nodiscard]] const Channel& channel(int index) const { return channel_[index]; }

  /// For each term of a block, row after row: adding this rounds it to a whole number of its highest limb's unit.
  [[nodiscard]] const double* rounders() const { return rounders_.data(); }

  /// False if the limbs would take a long integer that is rounded on its way to float64.
  [[nodiscard]] bool is_exact_for(const Payload& payload) const;

 private:
  explicit TableShape(const Layout& layout);

  int channels_, limbs_ = 0;
  Channel channel_[kMostChannels] = {};
  int top_plane_[kMostChannels] = {};
  std::vector<double> rounders_;
};

}  // namespace scatter
