#include "strategies/exact/cpu/tiles/store.hpp"

#include <cstring>
#include <utility>

namespace scatter {
namespace {

/// Adds `source` to `target` and zeroes it, but for the limbs that would wrap. Returns whether any are left.
SCATTER_INLINE bool move_unless_wrapping(i64* source, i64* target, i64 count) {
  i64 any = 0;
  SCATTER_SIMD
  for (i64 i = 0; i < count; ++i) {
    const i64 amount = source[i], limb = target[i];
    const i64 left = amount & wrap_sign(limb, amount, wrapping_add(limb, amount)) >> 63;
    target[i] = limb + (amount - left);
    source[i] = left;
    any |= left;
  }
  return any != 0;
}

}  // namespace

i64* PlaneWriter::make_plane(Planes& sums, i64 k) const {
  auto* plane = reinterpret_cast<i64*>(pool_.take(worker_));
  std::memset(plane, 0, static_cast<std::size_t>(cells_) * sizeof(i64));
  sums.used |= u64{1} << k;
  return sums.plane[k] = plane;
}

void PlaneWriter::provide(Planes& sums, u64 planes) const {
  for (u64 missing = planes & ~sums.used; missing != 0; missing &= missing - 1) make_plane(sums, lowest_plane(missing));
}

void PlaneWriter::carry(Planes& sums, i64 k, const i64* limb, i64 amount) const {
  add(sums, k + 1, plane(sums, k + 1) + (limb - sums.plane[k]), carry_of_wrap(amount));
}

void PlaneWriter::move(Planes& from, i64 from_cell, Planes& to, i64 to_cell, const Box& box) const {
  // Highest first: if `to` is `from`, carries then go to planes that are done.
  for (u64 left = from.used; left != 0; left ^= u64{1} << highest_plane(left)) {
    const int k = highest_plane(left);
    i64* const source = from.plane[k] + from_cell;
    i64* const target = plane(to, k) + to_cell;
    const bool left_over = vectorised([=] {
      bool any = false;
      for (i64 x = 0; x < box.extent[0]; ++x) {
        for (i64 y = 0; y < box.extent[1]; ++y) {
          const i64 row = x * box.stride[0] + y * box.stride[1];
          any |= move_unless_wrapping(source + row, target + row, box.extent[2]);
        }
      }
      return any;
    });
    if (!left_over) continue;
    for (i64 x = 0; x < box.extent[0]; ++x) {
      for (i64 y = 0; y < box.extent[1]; ++y) {
        const i64 row = x * box.stride[0] + y * box.stride[1];
        for (i64 z = row; z < row + box.extent[2]; ++z) add(to, k, target + z, std::exchange(source[z], 0));
      }
    }
  }
}

void PlaneWriter::add_run(Planes& sums, i64 k, i64 cell, i64* amount, int n) const {
  if (sums.plane[k] == nullptr && std::all_of(amount, amount + n, [](i64 one) { return one == 0; })) return;
  i64* const target = plane(sums, k) + cell;
  if (!vectorised([=] { return move_unless_wrapping(amount, target, n); })) return;
  for (int i = 0; i < n; ++i) add(sums, k, target + i, amount[i]);
}

void PlaneWriter::discard(TileSums& sums) const {
  for (const Planes& channel : sums) {
    for (u64 left = channel.used; left != 0; left &= left - 1)
      pool_.give(worker_, reinterpret_cast<std::byte*>(channel.plane[lowest_plane(left)]));
  }
  sums.clear();
}

// The spare cells also take the zero that a full vector adds past the last stencil.
TileStore::TileStore(const Context& context, const Tiling& tiling)
    : tiling_(tiling),
      cells_(tiling.cells + kSpareCells),
      planes_(context, "exact sums", 8 * cells_),
      tiles_(static_cast<std::size_t>(tiling.tiles)) {
  for (int a = 0; a < 3; ++a) {
    for (i64 tile = 0; tile < tiling.axes[a].count; ++tile) stretches_[a].push_back(stretches_of(tiling.axes[a], tile));
  }
}

std::vector<TileStore::Stretch> TileStore::stretches_of(const TileAxis& axis, i64 tile) {
  const i64 margin = axis.dimension.margin(), own_end = margin + axis.points_in(tile);
  std::vector<Stretch> stretches{{margin, axis.points_in(tile), tile, margin, true}};
  const auto append = [&](i64 local) {
    const i64 point = axis.point(tile, local);
    if (point < 0) return;
    const Stretch next{local, 1, point / axis.size, point % axis.size + margin, false};
    Stretch& last = stretches.back();
    if (!last.own && last.tile == next.tile && last.from + last.length == next.from && last.to + last.length == next.to)
      ++last.length;
    else
      stretches.push_back(next);
  };
  // Only the first tile has anchors before its own points.
  for (i64 local = 0; local < margin && tile == 0; ++local) append(local);
  for (i64 local = own_end; local < own_end + axis.dimension.width - 1; ++local) append(local);
  return stretches;
}

TileSums TileStore::borrow(i64 tile) {
  Tile& stored = tiles_[static_cast<std::size_t>(tile)];
  const std::scoped_lock lock(stored.mutex);
  return std::exchange(stored.sums, {});
}

void TileStore::warm(const TileSums& sums) const {
  for (const Planes& channel : sums) {
    for (u64 left = channel.used; left != 0; left &= left - 1) {
      const volatile i64* plane = channel.plane[lowest_plane(left)];
      for (i64 cell = 0; cell < cells_; cell += 8) static_cast<void>(plane[cell] + 0);
    }
  }
}

void TileStore::give_back(int worker, i64 tile, TileSums sums) {
  if (sums.empty()) return;
  Tile& stored = tiles_[static_cast<std::size_t>(tile)];
  const PlaneWriter planes = writer(worker);
  // Adding outside the lock lets many workers join their sums in pairs, rather than one after the other.
  for (TileSums other;; planes.discard(other)) {
    {
      const std::scoped_lock lock(stored.mutex);
      if (stored.sums.empty()) return stored.sums.swap(sums);
      other.swap(stored.sums);
    }
    for (std::size_t c = 0; c < sums.size(); ++c) planes.move(other[c], 0, sums[c], 0, {{1, 1, tiling_.cells}, {}});
  }
}

void TileStore::settle(int worker, i64 tile) {
  TileSums sums = borrow(tile);
  if (sums.empty()) return;
  const TileIndex index = tiling_.index_of(tile);
  const PlaneWriter planes = writer(worker);
  const auto along = [&](int a) -> const std::vector<Stretch>& {
    return stretches_[a][static_cast<std::size_t>(index.along[a])];
  };
  for (const Stretch& x : along(0)) {
    for (const Stretch& y : along(1)) {
      for (const Stretch& z : along(2)) {
        if (x.own && y.own && z.own) continue;
        const i64 target = tiling_.tile_at(x.tile, y.tile, z.tile);
        Tile& stored = tiles_[static_cast<std::size_t>(target)];
        const std::scoped_lock lock(stored.mutex);
        TileSums& into = target == tile ? sums : stored.sums;
        for (std::size_t c = 0; c < sums.size(); ++c) {
          if (into.size() == c) into.push_back({.origin = sums[c].origin});
          planes.move(sums[c], tiling_.cell_at(x.from, y.from, z.from), into[c], tiling_.cell_at(x.to, y.to, z.to),
                      {{x.length, y.length, z.length}, {tiling_.cell_at(1, 0, 0), tiling_.cell_at(0, 1, 0)}});
        }
      }
    }
  }
  give_back(worker, tile, std::move(sums));
}

void TileStore::for_each_neighbour(i64 tile, const std::function<void(i64)>& visit) const {
  const TileIndex index = tiling_.index_of(tile);
  i64 reached[3][2 * kMaxWidth];
  i64* end[3];
  for (int a = 0; a < 3; ++a) {
    end[a] = reached[a];
    for (const Stretch& stretch : stretches_[a][static_cast<std::size_t>(index.along[a])]) {
      if (std::find(reached[a], end[a], stretch.tile) == end[a]) *end[a]++ = stretch.tile;
    }
  }
  for (const i64* x = reached[0]; x < end[0]; ++x) {
    for (const i64* y = reached[1]; y < end[1]; ++y) {
      for (const i64* z = reached[2]; z < end[2]; ++z) visit(tiling_.tile_at(*x, *y, *z));
    }
  }
}

void TileStore::for_each_run(i64 tile, const std::function<void(i64, i64, i64)>& visit) const {
  const TileIndex index = tiling_.index_of(tile);
  const auto& [x_axis, y_axis, z_axis] = tiling_.axes;
  const i64 length = z_axis.points_in(index.along[2]);
  for (i64 x = 0; x < x_axis.points_in(index.along[0]); ++x) {
    for (i64 y = 0; y < y_axis.points_in(index.along[1]); ++y) {
      visit(tiling_.cell_at(x + x_axis.dimension.margin(), y + y_axis.dimension.margin(), z_axis.dimension.margin()),
            tiling_.slot_at(index.along[0] * x_axis.size + x, index.along[1] * y_axis.size + y,
                            index.along[2] * z_axis.size),
            length);
    }
  }
}

void TileStore::clear() {
  for (Tile& tile : tiles_) tile.sums.clear();
  planes_.rewind();
}

}  // namespace scatter
