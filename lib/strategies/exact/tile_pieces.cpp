#include "strategies/exact/tile_pieces.hpp"

namespace scatter {
namespace {

constexpr i64 kPieceWords = i64{1} << 17;

/// Calls visit(sums, cell, done, length) for the runs in which slots [first, first + count) lie in tiles.
template <class Visit>
void for_each_stretch(TileStore& store, const Tiling& tiling, i64 first, i64 count, const Visit& visit) {
  const auto& [x_axis, y_axis, z_axis] = tiling.axes;
  for (i64 done = 0; done < count;) {
    const i64 row = (first + done) / z_axis.dimension.owned;
    const i64 x = row / y_axis.dimension.owned, y = row % y_axis.dimension.owned,
              z = (first + done) % z_axis.dimension.owned;
    const auto local = [](const TileAxis& axis, i64 point) { return point % axis.size + axis.dimension.margin(); };
    const i64 length = std::min(count - done, z_axis.points_in(z / z_axis.size) - z % z_axis.size);
    const i64 tile = tiling.tile_at(x / x_axis.size, y / y_axis.size, z / z_axis.size);
    TileSums sums = store.borrow(tile);
    visit(sums, tiling.cell_at(local(x_axis, x), local(y_axis, y), local(z_axis, z)), done, length);
    store.give_back(0, tile, std::move(sums));
    done += length;
  }
}

}  // namespace

void save_tiles(TileStore& store, const Tiling& tiling, const std::vector<int>& origins, const PieceSink& sink) {
  const i64 slots = tiling.axes[0].dimension.owned * tiling.axes[1].dimension.owned * tiling.axes[2].dimension.owned;
  std::vector<i64> words;
  for (i64 first = 0; first < slots; first += kPieceWords) {
    const i64 count = std::min(kPieceWords, slots - first);
    for (std::size_t c = 0; c < origins.size(); ++c) {
      u64 used = 0;
      for_each_stretch(store, tiling, first, count,
                       [&](const TileSums& sums, i64, i64, i64) { used |= sums.empty() ? 0 : sums[c].used; });
      for (; used != 0; used &= used - 1) {
        const int k = lowest_plane(used);
        words.assign(static_cast<std::size_t>(count), 0);
        for_each_stretch(store, tiling, first, count, [&](const TileSums& sums, i64 cell, i64 done, i64 length) {
          if (!sums.empty() && sums[c].plane[k] != nullptr)
            std::copy_n(sums[c].plane[k] + cell, length, words.begin() + done);
        });
        const auto is_set = [](i64 word) { return word != 0; };
        const auto begin = std::find_if(words.begin(), words.end(), is_set);
        if (begin == words.end()) continue;
        const auto end = std::find_if(words.rbegin(), words.rend(), is_set).base();
        sink({.channel = static_cast<i64>(c),
              .first = first + (begin - words.begin()),
              .exponent = exponent_of_plane(k, origins[c]),
              .words = {begin, end}});
      }
    }
  }
}

void load_into_tiles(TileStore& store, const Tiling& tiling, const std::vector<int>& origins, const Piece& piece) {
  const PlaneWriter writer = store.writer(0);
  const auto c = static_cast<std::size_t>(piece.channel);
  const i64 exponent = piece.exponent;
  const int origin = origins[c];
  for_each_stretch(store, tiling, piece.first, std::ssize(piece.words),
                   [&](TileSums& sums, i64 cell, i64 done, i64 length) {
                     open_channels(sums, origins);
                     const auto add = [&](i64 k, i64 i, i64 amount) {
                       if (amount != 0) writer.add(sums[c], k, writer.plane(sums[c], k) + cell + i, amount);
                     };
                     for (i64 i = 0; i < length; ++i) {
                       const i64 word = piece.words[static_cast<std::size_t>(done + i)];
                       for (int half = 0; half < 2 && word != 0; ++half) {
                         const Limbs limbs = limbs_of_word(word, exponent, half, origin);
                         add(limbs.plane, i, limbs.low);
                         add(limbs.plane + 1, i, limbs.high);
                       }
                     }
                   });
}

}  // namespace scatter
