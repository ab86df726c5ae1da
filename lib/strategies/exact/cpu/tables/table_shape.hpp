// Which limbs a LimbTable keeps.
#pragma once

#include <optional>

#include "strategies/exact/origins.hpp"

namespace scatter {

/// Rows that are cut and added in one go, so that their words stay in the first-level cache.
inline constexpr int kBlockRows = 128;

/// The same few adjacent limbs of every cell, for each of a row's terms. Most channels have one term; a moment has
/// one for each of its parts.
class TableShape {
 public:
  static constexpr int kMostTerms = 16, kMostLimbs = 4, kMostWords = kMostTerms * kMostLimbs;

  /// Whether any rows of the recipe can have a table.
  static bool serves(const Recipe& recipe);

  /// The narrowest shape that holds nearly all of a sample of the rows, if there is one.
  static std::optional<TableShape> for_rows(const Layout& layout, const Batch& rows, const std::vector<int>& origins);

  [[nodiscard]] int terms() const { return static_cast<int>(terms_.size()); }
  [[nodiscard]] int limbs() const { return limbs_; }
  [[nodiscard]] Term kind_of(int term) const { return at(term).channel.term; }
  /// One term of a strip of rows.
  const double* load(int term, const Payload& payload, i64 first, int n, double* buffer) const;

  /// The words of a cell: each term's limbs in turn, from the highest down.
  [[nodiscard]] int width() const { return terms() * limbs_; }
  [[nodiscard]] int channel_of(int word) const { return at(word / limbs_).channel_index; }
  [[nodiscard]] int plane_of(int word) const { return at(word / limbs_).top_plane - word % limbs_; }

  /// For each term of a block, row after row: adding this rounds it to a whole number of its highest limb's unit.
  [[nodiscard]] const double* rounders() const { return rounders_.data(); }

  /// False if columns of these types have other parts, or if the limbs would take a long integer that is rounded on
  /// its way to float64.
  [[nodiscard]] bool is_exact_for(const Payload& payload) const;

 private:
  struct Entry {
    Channel channel;
    int channel_index, part, parts, top_plane;
  };

  [[nodiscard]] const Entry& at(int term) const { return terms_[static_cast<std::size_t>(term)]; }

  std::vector<Entry> terms_;
  int limbs_ = 1;
  std::vector<double> rounders_;
};

}  // namespace scatter
