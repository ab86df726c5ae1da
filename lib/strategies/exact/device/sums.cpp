// Exact sums for a GPU: integer atomics on whole planes, behind scratch tiles where those pay.
#include "arithmetic/point_amounts.hpp"
#include "strategies/exact/origins.hpp"
#include "strategies/team_tiles.hpp"

namespace scatter {
namespace {

/// A thread takes this many rows in turn, and joins neighbours that have one slot.
constexpr int kRunRows = 8;

SCATTER_INLINE void add_to_plane(const Planes& sums, i64 plane, i64 slot, i64 amount) {
  while (amount != 0) amount = add_to_shared_limb(sums.plane[plane++] + slot, amount);
}

SCATTER_INLINE void add_to_planes(const Planes& sums, i64 slot, const Limbs& limbs) {
  add_to_plane(sums, limbs.plane, slot, limbs.low);
  add_to_plane(sums, limbs.plane + 1, slot, limbs.high);
}

/// Calls add(slot, limbs) for each term of one channel of a strip.
template <class OneMap, class Frame, class Add>
SCATTER_INLINE void for_each_limbs(const OneMap& map, const Frame& frame, const Channel& channel, int origin,
                                   const Batch& batch, const Strip& strip, const Add& add) {
  Slots slots;
  locate(map, batch, strip, slots);
  for_each_part(batch.payload, channel, strip.first, strip.n, origin, slots.slot, [&](const LimbStrip& limbs) {
    for (int i = 0; i < strip.n; ++i) {
      if (slots.slot[i] >= 0) add(slots.slot[i] - frame.first_slot(), limbs.at(i));
    }
  });
}

template <class Frame, class Add>
SCATTER_INLINE void for_each_limbs(const StencilMap& map, const Frame& frame, const Channel& channel, int origin,
                                   const Batch& batch, const Strip& strip, const Add& add) {
  Stencils stencils;
  StencilWeights weights;
  StripArray<double> terms;
  locate(map, batch, strip, stencils);
  stencil_weights(map.grid, stencils.fraction, strip.n, weights);
  const double* term = terms_as<double>(batch.payload, channel, strip.first, strip.n, terms);
  with_shape(map.grid.shape, [&](auto shape) {
    for (int i = 0; i < strip.n; ++i) {
      if (!stencils.mask.has(i) || term[i] == 0) continue;
      const PlacedWeight weight = place_weight(term[i], map.grid.precision, origin);
      const bool narrow = weight.narrow(map.grid.precision);
      for_each_point<decltype(shape)::width>(map.grid, frame, stencils, weights, i,
                                             [&](i64 slot, double wx, double wy, double wz, int) {
                                               add(slot, weight.limbs(point_amount(weight.units, wx, wy, wz), narrow));
                                             });
    }
  });
}

template <class OneMap>
void add_directly(const Context& context, const OneMap& map, const Batch& batch, const Channel& channel,
                  const Planes& sums) {
  for_each_strip(
      context, "scatter::exact::atomics", ceil_div(batch.rows, kRunRows), KOKKOS_LAMBDA(Strip runs) {
        const i64 last = lesser(batch.rows, (runs.first + runs.n) * kRunRows);
        i64 run_slot = 0;
        int run_length = 0;
        Limbs run{};
        for (i64 first = runs.first * kRunRows; first < last; first += kStripRows) {
          for_each_limbs(map, WholeOutput{}, channel, sums.origin, batch,
                         Strip{first, strip_rows(first, last), runs.counter_set}, [&](i64 slot, const Limbs& limbs) {
                           if (slot == run_slot && limbs.plane == run.plane && ++run_length < kRunRows) {
                             run = {run.plane, run.low + limbs.low, run.high + limbs.high};
                             return;
                           }
                           add_to_planes(sums, run_slot, run);
                           run_slot = slot;
                           run_length = 0;
                           run = limbs;
                         });
        }
        add_to_planes(sums, run_slot, run);
      });
}

/// A scratch limb is two 32-bit words, because shared memory has a native add for that width alone.
template <class OneMap>
struct LimbCells {
  using Word = u32;
  int words;
  int first_plane;
  OneMap map;
  Channel channel;
  Planes sums;

  [[nodiscard]] SCATTER_INLINE u32 empty() const { return 0; }

  SCATTER_INLINE void add_limb(const Tiling& tiling, const TileIndex& tile, u32* scratch, i64 plane, i64 cell,
                               i64 amount) const {
    if (amount == 0) return;
    const i64 word = 2 * (plane - first_plane);
    if (word >= 0 && word < words) {
      u32* const low = scratch + word * tiling.cells + cell;
      const auto low_amount = static_cast<u32>(amount);
      const bool carries = Kokkos::atomic_fetch_add(low, low_amount) > ~low_amount;
      const i64 high_amount = (amount >> 32) + (carries ? 1 : 0);
      if (high_amount == 0) return;
      const i64 high =
          static_cast<i32>(Kokkos::atomic_fetch_add(low + tiling.cells, static_cast<u32>(high_amount))) + high_amount;
      if (high == static_cast<i32>(high)) return;
      amount = carry_of_wrap(high_amount);
      ++plane;
    }
    const i64 slot = tiling.slot_of(tile, static_cast<int>(cell));
    if (slot >= 0) add_to_plane(sums, plane, slot, amount);
  }

  SCATTER_INLINE void add(const Batch& batch, const Strip& strip, const Tiling& tiling, const TileIndex& tile,
                          u32* scratch) const {
    for_each_limbs(map, OneTile(tiling, tile, 1), channel, sums.origin, batch, strip,
                   [&](i64 cell, const Limbs& limbs) {
                     add_limb(tiling, tile, scratch, limbs.plane, cell, limbs.low);
                     add_limb(tiling, tile, scratch, limbs.plane + 1, cell, limbs.high);
                   });
  }

  SCATTER_INLINE void flush(const Tiling& tiling, const TileIndex& tile, const u32* scratch, int cell) const {
    const i64 slot = tiling.slot_of(tile, cell);
    for (int word = 0; word < words && slot >= 0; word += 2) {
      const u32* low = scratch + word * tiling.cells + cell;
      add_to_plane(sums, first_plane + word / 2, slot, static_cast<i64>(u64{low[tiling.cells]} << 32 | *low));
    }
  }
};

template <class T>
void round_all(const Context& context, const Layout& layout, const Planes* sums, T* output, Flag overflow) {
  for_each_strip(
      context, "scatter::exact::round", layout.slots, KOKKOS_LAMBDA(Strip strip) {
        if (!write_sums(layout, sums, strip.first, strip.n, strip.first, output)) overflow.raise();
      });
}

void add_words(const Context& context, const Planes& sums, i64 first, i64 exponent, const i64* words, i64 count) {
  for_each_index(
      context, "scatter::exact::load", count, KOKKOS_LAMBDA(i64 i) {
        for (int half = 0; half < 2; ++half)
          add_to_planes(sums, first + i, limbs_of_word(words[i], exponent, half, sums.origin));
      });
}

class DeviceSums final : public Engine {
 public:
  DeviceSums(Context context, const Recipe& recipe)
      : context_(std::move(context)), recipe_(recipe), sums_(channels()), buffers_(channels() * kPlanes) {}

  void start_from(const Batch& initial) override { add_channels(initial, recipe_.layout.fields[0].components); }
  void add(const Batch& rows, std::byte* /*previous*/) override { add_channels(rows, recipe_.layout.channels); }

  std::shared_ptr<std::byte> finish() override {
    context_.reserve<std::byte>(output_, "the result", recipe_.output_bytes());
    const Planes* sums = context_.upload(table_, "planes", sums_.data(), std::ssize(sums_));
    const Flag overflow(context_, flag_);
    with_type(recipe_.type,
              [&]<class T>(T) { round_all(context_, recipe_.layout, sums, output_.data<T>(), overflow); });
    const bool overflowed = overflow.is_raised(context_);
    reset();
    if (overflowed) throw_overflow(recipe_.type);
    return output_.handle();
  }

  void reset() override { sums_.assign(channels(), {}); }

  void save(const PieceSink& sink) override {
    const PlaneReader read = [&](int channel, i64 first, std::span<i64> words, const auto& emit) {
      const Planes& sums = sums_[static_cast<std::size_t>(channel)];
      for (u64 left = sums.used; left != 0; left &= left - 1) {
        copy_to_host(context_.space, words.data(), sums.plane[lowest_plane(left)] + first, 8 * std::ssize(words));
        emit(exponent_of_plane(lowest_plane(left), sums.origin));
      }
    };
    save_pieces(recipe_.layout, true, read, sink);
  }

  void load(const Piece& piece) override {
    adopt_origins(recipe_, piece, origins_);
    const auto c = static_cast<std::size_t>(piece.channel);
    for (int half = 0; half < 2; ++half)
      provide(c, u64{3} << limbs_of_word(1, piece.exponent, half, origins_[c]).plane);
    Buffer staging;
    const auto count = std::ssize(piece.words);
    add_words(context_, sums_[c], piece.first, piece.exponent,
              context_.upload(staging, "loading", piece.words.data(), count), count);
    context_.space.fence();
  }

  [[nodiscard]] std::string variant() const override { return "integer sums, with atomics"; }

 private:
  [[nodiscard]] std::size_t channels() const { return static_cast<std::size_t>(recipe_.layout.channels); }

  void add_channels(const Batch& rows, int count) {
    if (std::ranges::none_of(sums_, &Planes::used))
      choose_origins(context_, recipe_, rows.sample(kSampleRows), true, origins_);
    std::vector<u64> reached = planes_reached(context_, recipe_, rows, origins_);
    reached.resize(static_cast<std::size_t>(count));
    int deepest = 1;
    for (std::size_t c = 0; c < reached.size(); ++c) {
      provide(c, reached[c]);
      deepest = std::max(deepest, scratch_planes(reached[c]));
    }
    const i64 slots = recipe_.layout.slots, points = points_per_row(recipe_.map);
    const Tiling tiling = make_tiling(recipe_.map, slots, scratch_bytes(context_) / (i64{8} * deepest));
    // Binning pays when a row has many points; a single slot costs no more than its sort key.
    const bool in_scratch = tiling.tiles == 1 || (points > 1 && rows.rows * points > slots / 4);
    for (i64 first = 0; first < rows.rows; first += BinnedRows::kMostRows) {
      BinnedRows part{rows.slice(first, std::min(BinnedRows::kMostRows, rows.rows - first))};
      if (in_scratch) part = binner_.bin(context_, recipe_.map, part.batch, tiling);
      for (std::size_t c = 0; c < reached.size(); ++c, part.batch.tally.words = nullptr) {
        const Channel channel = recipe_.layout.channel(static_cast<int>(c));
        const int planes = scratch_planes(reached[c]);
        const int top = (reached[c] & kFinitePlanes) != 0 ? highest_plane(reached[c] & kFinitePlanes) : 0;
        with_map(recipe_.map, [&]<class OneMap>(const OneMap& map) {
          if (!in_scratch) return add_directly(context_, map, part.batch, channel, sums_[c]);
          accumulate_in_teams(context_, "scatter::exact::tiles", part, tiling,
                              LimbCells<OneMap>{2 * planes, top + 1 - planes, map, channel, sums_[c]});
        });
      }
    }
  }

  /// Scratch holds the highest few planes. Rare terms below them go straight to the output.
  static int scratch_planes(u64 reached) {
    const u64 finite = reached & kFinitePlanes;
    return finite == 0 ? 1 : std::min(highest_plane(finite) + 1 - lowest_plane(finite), 4);
  }

  /// Allocates planes, and the one above each for its carries: a kernel cannot.
  void provide(std::size_t channel, u64 planes) {
    Planes& sums = sums_[channel];
    sums.origin = origins_[channel];
    planes |= planes << 1 & kFinitePlanes;
    const i64 slots = recipe_.layout.slots;
    for (int k = 0; k < kPlanes; ++k) {
      if (((planes & ~sums.used) >> k & 1) == 0) continue;
      sums.plane[k] =
          context_.reserve<i64>(buffers_[channel * kPlanes + static_cast<std::size_t>(k)], "exact sums", slots);
      fill(context_, sums.plane[k], slots, i64{0});
      sums.used |= u64{1} << k;
    }
  }

  Context context_;
  Recipe recipe_;
  std::vector<int> origins_;
  std::vector<Planes> sums_;
  std::vector<Buffer> buffers_;
  RowBinner binner_;
  Buffer output_, table_, flag_;
};

std::unique_ptr<Engine> make(const Context& context, const Recipe& recipe) {
  return std::make_unique<DeviceSums>(context, recipe);
}

/// Each channel also has a plane for its carries, and one for rare small terms.
i64 extra_bytes(const Schedule&, const Recipe& recipe, const Demand& demand) {
  return 8 * recipe.layout.slots * (ordinary_planes(recipe, demand.payload) + 2 * recipe.layout.channels) +
         (stencil_grid(recipe.map) != nullptr ? RowBinner::bytes_for(recipe.layout, demand) : 0);
}

}  // namespace

const StrategyEntry kDeviceSums{make, no_obstacle, extra_bytes};

}  // namespace scatter
