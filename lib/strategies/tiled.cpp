// `tiled`: updates in team scratch memory, then one atomic for each cell of the tile.
#include "arithmetic/atomics.hpp"
#include "strategies/in_place.hpp"
#include "strategies/team_tiles.hpp"

namespace scatter {
namespace {

Tiling tiling_for(bool gpu_schedule, const Recipe& recipe) {
  return make_tiling(recipe.source,
                     scratch_bytes(gpu_schedule) / (i64{recipe.source.layout.channels} * size_of(recipe.type)));
}

template <class T>
struct ValueCells {
  using Word = T;
  int words;
  Op op;
  T identity;
  T* output;

  [[nodiscard]] SCATTER_INLINE T empty() const { return identity; }

  SCATTER_INLINE void add(const Source& source, const Tiling& tiling, const TileIndex& tile, T* scratch, int lane,
                          i64 first, int n) const {
    for_each_term<T>(op, source, OneTile(tiling, tile, words), lane, first, n,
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

  SCATTER_INLINE void flush(const Source& source, const Tiling& tiling, const TileIndex& tile, const T* scratch,
                            int cell) const {
    for (int c = 0; c < words; ++c) {
      const T value = scratch[cell * words + c];
      if (value == identity) continue;
      const i64 slot = tiling.slot_of(tile, cell);
      const Channel channel = source.layout.channel(c);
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
      : InPlaceEngine(context, recipe), tiling_(tiling_for(context.gpu_schedule, recipe)) {}

  void add(const Source& rows, std::byte* /*previous*/) override {
    const ValueCells<T> values{rows.layout.channels, recipe_.op, identity_of<T>(recipe_.op), cells<T>()};
    for (i64 first = 0; first < rows.rows; first += BinnedRows::kMostRows) {
      const Source part = rows.slice(first, std::min(BinnedRows::kMostRows, rows.rows - first));
      accumulate_in_teams(context_, "scatter::tiled", binner_.bin(context_, part, tiling_), tiling_, values);
    }
  }

  [[nodiscard]] std::string variant() const override {
    return tiling_.tiles == 1 ? "one scratch tile"
                              : "rows binned into " + std::to_string(tiling_.tiles) + " scratch tiles";
  }

 private:
  Tiling tiling_;
  RowBinner binner_;
};

std::string obstacle(const Recipe& recipe) {
  if (tiling_for(kOnGpu, recipe).cells * recipe.source.layout.channels * size_of(recipe.type) > scratch_bytes(kOnGpu)) {
    return "one stencil of all components does not fit in scratch memory";
  }
  return obstacle_to_partial_results(recipe);
}

i64 extra_bytes(const Schedule& schedule, const Recipe& recipe, i64, i64 batch) {
  return tiling_for(schedule.gpu_schedule, recipe).tiles == 1 ? 0 : RowBinner::bytes_for(recipe.source, batch);
}

}  // namespace

const StrategyEntry kTiled{make_typed<TiledEngine>, obstacle, extra_bytes};

}  // namespace scatter
