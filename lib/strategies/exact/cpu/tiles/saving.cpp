#include "strategies/exact/cpu/tiles/saving.hpp"

namespace scatter {
namespace {

/// Calls visit(sums, cell, done, length) for the runs in which slots [first, first + count) lie in tiles.
template <class Visit>
void for_each_stretch(TileStore& store, i64 first, i64 count, const Visit& visit) {
  const Tiling& tiling = store.tiling();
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

void save_tiles(TileStore& store, const Layout& layout, const std::vector<int>& origins, const PieceSink& sink) {
  const PlaneReader read = [&](int channel, i64 first, std::span<i64> words, const auto& emit) {
    const auto c = static_cast<std::size_t>(channel);
    u64 used = 0;
    for_each_stretch(store, first, std::ssize(words),
                     [&](const TileSums& sums, i64, i64, i64) { used |= sums.empty() ? 0 : sums[c].used; });
    for (; used != 0; used &= used - 1) {
      const int k = lowest_plane(used);
      std::ranges::fill(words, 0);
      for_each_stretch(store, first, std::ssize(words), [&](const TileSums& sums, i64 cell, i64 done, i64 length) {
        if (!sums.empty() && sums[c].plane[k] != nullptr)
          std::copy_n(sums[c].plane[k] + cell, length, words.begin() + done);
      });
      emit(exponent_of_plane(k, origins[c]));
    }
  };
  save_pieces(layout, true, read, sink);
}

void load_into_tiles(TileStore& store, const std::vector<int>& origins, const Piece& piece) {
  const PlaneWriter writer = store.writer(0);
  const auto c = static_cast<std::size_t>(piece.channel);
  const i64 exponent = piece.exponent;
  const int origin = origins[c];
  for_each_stretch(store, piece.first, std::ssize(piece.words), [&](TileSums& sums, i64 cell, i64 done, i64 length) {
    open_channels(sums, origins);
    const auto add = [&](i64 k, i64 i, i64 amount) {
      if (amount != 0) writer.add(sums[c], k, writer.plane(sums[c], k) + cell + i, amount);
    };
    // Usually the saved plane is one of ours.
    if (exponent < kInfinityExponent && exponent >= origin && (exponent - origin) % kLimbBits == 0) {
      for (i64 i = 0; i < length; i += kStripRows) {
        StripArray<i64> words;
        std::copy_n(piece.words.begin() + done + i, strip_rows(i, length), words.items);
        writer.add_run(sums[c], (exponent - origin) / kLimbBits, cell + i, words, strip_rows(i, length));
      }
      return;
    }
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
