#include "strategies/exact/lane_table.hpp"

#include <utility>

namespace scatter {
namespace {

constexpr Lanes<i64> kZeros{};

/// Adds amounts[l][i] to lane l of each row's cell. If a word wraps, it takes all back and returns false.
template <int Width>
bool add_lanes(i64* table, const TileRows& rows, const i64* const* amounts) {
  struct Columns {
    const i64* of[Width];
  } columns;
  std::copy_n(amounts, Width, columns.of);
  alignas(64) i64 staging[Width * kBatch];
  i64* const side_by_side = staging;
  const i32* const cell = rows.cell;
  const int n = rows.n;
  Lookahead* const ahead = &rows.ahead;
  const bool wrapped = vectorised([=] {
    SCATTER_SIMD
    for (i64 i = 0; i < n; ++i) {
      for (int l = 0; l < Width; ++l) side_by_side[i * Width + l] = columns.of[l][i];
    }
    WrapWatch<Width> watch;
    ahead->during(
        n, [&](i64 i) { watch.add(table + i64{cell[i]} * Width, [=](int l) { return side_by_side[i * Width + l]; }); });
    return watch.wrapped();
  });
  for (int i = 0; i < n && wrapped; ++i) {
    for (int l = 0; l < Width; ++l)
      table[i64{cell[i]} * Width + l] = wrapping_add(table[i64{cell[i]} * Width + l], -amounts[l][i]);
  }
  return !wrapped;
}

}  // namespace

void LaneTable::choose_lanes(const PlaneWriter& writer, const LimbBatch* batches, int channels) {
  count_ = 0;
  for (int c = 0; c < channels; ++c) {
    for (u64 left = batches[c].uniform ? batches[c].reached : 0; left != 0 && count_ < room_; left &= left - 1)
      lanes_[count_++] = {c, lowest_plane(left)};
  }
  if (count_ < 2)
    count_ = 0;
  else
    std::fill_n(words_, writer.cells() * lanes_for(count_), 0);
}

void LaneTable::add(const PlaneWriter& writer, const TileRows& rows, const Layout& layout, TileSums& sums) {
  const bool one_cell = rows.share_one_cell();
  if (count_ == 0 || room_ == 0 || one_cell) {
    for (int c = 0; c < layout.channels; ++c)
      add_slots(writer, rows, layout.channel(c), sums[static_cast<std::size_t>(c)]);
    return;
  }
  if (count_ > 0) rows.prefetch_cells(words_, lanes_for(count_), writer.cells());
  LimbBatch batches[kMostChannels];
  for (int c = 0; c < layout.channels; ++c) {
    Planes& planes = sums[static_cast<std::size_t>(c)];
    // All parts but the last go straight to the planes.
    for (int part = 0;
         exact_terms(rows.payload, layout.channel(c), part, rows.first, rows.n, planes.origin, rows.slot, batches[c]);
         ++part) {
      add_limbs(writer, rows, batches[c], planes);
    }
  }
  if (count_ == kUndecided) choose_lanes(writer, batches, layout.channels);

  const i64* amounts[kMostLanes];
  std::fill_n(amounts, kMostLanes, kZeros.lane);
  u64 taken[kMostChannels] = {};
  for (int l = 0; l < count_; ++l) {
    const auto [c, k] = lanes_[l];
    if (!batches[c].uniform || (batches[c].reached >> k & 1) == 0) continue;
    amounts[l] = k == batches[c].plane[0] ? batches[c].low : batches[c].high;
    taken[c] |= u64{1} << k;
  }
  const int width = lanes_for(count_);
  const bool any = std::any_of(taken, taken + kMostChannels, [](u64 planes) { return planes != 0; });
  const bool added =
      any && (width == 2 ? add_lanes<2> : (width == 4 ? add_lanes<4> : add_lanes<kMostLanes>))(words_, rows, amounts);
  for (int c = 0; c < layout.channels; ++c) {
    if (added) batches[c].reached &= ~taken[c];
    add_limbs(writer, rows, batches[c], sums[static_cast<std::size_t>(c)]);
  }
  // The words of these cells are nearly full.
  for (int i = 0; i < rows.n && any && !added; ++i) empty_cell(writer, rows.cell[i], sums);
}

void LaneTable::empty_cell(const PlaneWriter& writer, i64 cell, TileSums& sums) {
  for (int l = 0; l < count_; ++l) {
    Planes& planes = sums[static_cast<std::size_t>(lanes_[l].channel)];
    writer.add(planes, lanes_[l].plane, writer.plane(planes, lanes_[l].plane) + cell,
               std::exchange(words_[cell * lanes_for(count_) + l], 0));
  }
}

void LaneTable::flush(const PlaneWriter& writer, TileSums& sums) {
  for (i64 cell = 0; cell < writer.cells() && count_ > 0; ++cell) empty_cell(writer, cell, sums);
  clear();
}

}  // namespace scatter
