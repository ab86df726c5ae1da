// `tiled`: updates in team scratch memory, then one atomic for each cell of the tile.
#include "arithmetic/atomics.hpp"
#include "strategies/atomic.hpp"
#include "strategies/in_place.hpp"
#include "strategies/team_tiles.hpp"

namespace scatter {
namespace {

i64 scratch_slots(const Schedule& schedule, const Recipe& recipe) {
  return scratch_bytes(schedule) / (i64{recipe.layout.channels} * size_of(recipe.type));
}

Tiling tiling_for(const Schedule& schedule, const Recipe& recipe) {
  return make_tiling(recipe.map, recipe.layout.slots, scratch_slots(schedule, recipe));
}

template <class T, class OneMap>
struct ValueCells {
  using Word = T;
  int words;
  OneMap map;
  Layout layout;
  Op op;
  T identity;
  T* output;

  [[nodiscard]] SCATTER_INLINE T empty() const { return identity; }

  SCATTER_INLINE void add(const Batch& batch, const Strip& strip, const Tiling& tiling, const TileIndex& tile,
                          T* scratch) const {
    for_each_term<T>(op, map, layout, OneTile(tiling, tile, words), batch, strip,
                     [=](auto definition, i64 cell, T value, T, i64) {
                       if constexpr (decltype(definition)::traits.commutes) {
                         // A CPU's team is one thread, which needs no atomics.
                         if constexpr (kOnGpu)
                           update_atomically(definition, scratch + cell, value, T{});
                         else
                           scratch[cell] = definition.apply(scratch[cell], value, T{});
                       }
                     });
  }

  SCATTER_INLINE void flush(const Tiling& tiling, const TileIndex& tile, const T* scratch, int cell) const {
    for (int c = 0; c < words; ++c) {
      const T value = scratch[cell * words + c];
      if (value == identity) continue;
      const i64 slot = tiling.slot_of(tile, cell);
      const Channel channel = layout.channel(c);
      if (slot < 0) return;
      with_op<T>(op, [&](auto definition) {
        if constexpr (decltype(definition)::traits.commutes)
          update_atomically(definition, output + channel.offset + slot * channel.stride, value, T{});
      });
    }
  }
};

template <class T>
class TiledEngine final : public InPlaceEngine {
 public:
  TiledEngine(const Context& context, const Recipe& recipe)
      : InPlaceEngine(context, recipe), tiling_(tiling_for(context, recipe)) {}

  void add(const Batch& rows, std::byte* /*previous*/) override {
    for (i64 first = 0; first < rows.rows; first += BinnedRows::kMostRows) {
      const Batch part = rows.slice(first, std::min(BinnedRows::kMostRows, rows.rows - first));
      if (is_too_small(part)) {
        add_atomically(context_, recipe_, part, false, cells<std::byte>(), nullptr);
        continue;
      }
      used_tiles_ = true;
      with_map<T>(recipe_.map, [&]<class OneMap>(const OneMap& map) {
        accumulate_in_teams(context_, "scatter::tiled", binner_.bin(context_, recipe_.map, part, tiling_), tiling_,
                            ValueCells<T, OneMap>{recipe_.layout.channels, map, recipe_.layout, recipe_.op,
                                                  identity_of<T>(recipe_.op), cells<T>()});
      });
    }
  }

  [[nodiscard]] std::string variant() const override {
    if (!used_tiles_) return "plain atomics, as the rows are too few to fill scratch tiles";
    return tiling_.tiles == 1 ? "one scratch tile"
                              : "rows binned into " + std::to_string(tiling_.tiles) + " scratch tiles";
  }

 private:
  /// Clearing and flushing the tiles costs more than atomics if most of their cells get no update.
  [[nodiscard]] bool is_too_small(const Batch& rows) const {
    return rows.rows * points_per_row(recipe_.map) < tiling_.tiles * tiling_.cells / 8;
  }

  bool used_tiles_ = false;
  Tiling tiling_;
  RowBinner binner_;
};

std::string obstacle(const Recipe& recipe) {
  if (tiling_for({}, recipe).cells > scratch_slots({}, recipe))
    return "one stencil of all components does not fit in scratch memory";
  return obstacle_to_partial_results(recipe);
}

i64 extra_bytes(const Schedule& schedule, const Recipe& recipe, const Demand& demand) {
  return tiling_for(schedule, recipe).tiles == 1 ? 0 : RowBinner::bytes_for(recipe.layout, demand);
}

}  // namespace

const StrategyEntry kTiled{make_typed<TiledEngine>, obstacle, extra_bytes};

}  // namespace scatter
