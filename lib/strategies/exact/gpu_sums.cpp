// Exact sums for a GPU: integer atomics on whole planes, behind scratch tiles where those pay.
#include "strategies/exact/sums.hpp"
#include "strategies/team_tiles.hpp"

namespace scatter {
namespace {

constexpr i64 kPieceWords = i64{1} << 20;
/// A thread takes this many rows in turn, and joins neighbours that have one slot.
constexpr int kRunRows = 8;

SCATTER_INLINE void add_to_plane(const Planes& sums, i64 plane, i64 slot, i64 amount) {
  while (amount != 0) amount = add_to_shared_limb(sums.plane[plane++] + slot, amount);
}

SCATTER_INLINE void add_to_planes(const Planes& sums, i64 slot, const Limbs& limbs) {
  add_to_plane(sums, limbs.plane, slot, limbs.low);
  add_to_plane(sums, limbs.plane + 1, slot, limbs.high);
}

/// Calls add(slot, limbs) for each term of one channel of a batch.
template <class Frame, class Add>
SCATTER_INLINE void for_each_limbs(const Source& source, const Frame& frame, const Channel& channel, int origin,
                                   int lane, i64 first, int n, const Add& add) {
  if (!source.spreads()) {
    Slots slots;
    locate_slots(source, lane, first, n, slots);
    for_each_part(Payload(source), channel, first, n, origin, slots.slot, [&](const LimbBatch& batch) {
      for (int i = 0; i < n; ++i) {
        if (slots.slot[i] >= 0) add(slots.slot[i] - frame.first_slot(), batch.at(i));
      }
    });
    return;
  }
  Stencils stencils;
  Shares shares;
  Lanes<double> terms;
  locate_stencils(source, lane, first, n, stencils);
  stencil_shares(source.grid, stencils.fraction, n, shares);
  const double* term = terms_as<double>(Payload(source), channel, first, n, terms);
  with_shape(source.grid.shape, [&](auto shape) {
    for (int i = 0; i < n; ++i) {
      if (!stencils.selection.has(i) || term[i] == 0) continue;
      const PlacedWeight weight = place_weight(term[i], source.grid.precision, origin);
      const bool narrow = weight.narrow(source.grid.precision);
      for_each_point<decltype(shape)::width>(source.grid, frame, stencils, shares, i,
                                             [&](i64 slot, double wx, double wy, double wz, int) {
                                               add(slot, weight.limbs(share_of(weight.units, wx, wy, wz), narrow));
                                             });
    }
  });
}

void add_directly(const Context& context, const Source& source, const Channel& channel, const Planes& sums) {
  for_each_batch(
      context, "scatter::exact::atomics", ceil_div(source.rows, kRunRows),
      KOKKOS_LAMBDA(int lane, i64 group, int groups) {
        const i64 last = lesser(source.rows, (group + groups) * kRunRows);
        i64 run_slot = 0;
        int run_length = 0;
        Limbs run{};
        for (i64 first = group * kRunRows; first < last; first += kBatch) {
          for_each_limbs(source, WholeOutput{}, channel, sums.origin, lane, first, batch_rows(first, last),
                         [&](i64 slot, const Limbs& limbs) {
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
struct LimbCells {
  using Word = u32;
  int words;
  int first_plane;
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

  SCATTER_INLINE void add(const Source& source, const Tiling& tiling, const TileIndex& tile, u32* scratch, int lane,
                          i64 first, int n) const {
    for_each_limbs(source, OneTile(tiling, tile, 1), channel, sums.origin, lane, first, n,
                   [&](i64 cell, const Limbs& limbs) {
                     add_limb(tiling, tile, scratch, limbs.plane, cell, limbs.low);
                     add_limb(tiling, tile, scratch, limbs.plane + 1, cell, limbs.high);
                   });
  }

  SCATTER_INLINE void flush(const Source& /*source*/, const Tiling& tiling, const TileIndex& tile, const u32* scratch,
                            int cell) const {
    const i64 slot = tiling.slot_of(tile, cell);
    for (int word = 0; word < words && slot >= 0; word += 2) {
      const u32* low = scratch + word * tiling.cells + cell;
      add_to_plane(sums, first_plane + word / 2, slot, static_cast<i64>(u64{low[tiling.cells]} << 32 | *low));
    }
  }
};

template <class T>
void round_all(const Context& context, const Layout& layout, bool moments, const Planes* sums, T* output,
               Flag overflow) {
  for_each_batch(
      context, "scatter::exact::round", layout.slots, KOKKOS_LAMBDA(int, i64 first, int n) {
        if (!write_sums(layout, moments, sums, first, n, first, output)) overflow.raise();
      });
}

void add_words(const Context& context, const Planes& sums, i64 first, i64 exponent, const i64* words, i64 count) {
  for_each_index(
      context, "scatter::exact::load", count, KOKKOS_LAMBDA(i64 i) {
        for (int half = 0; half < 2; ++half)
          add_to_planes(sums, first + i, limbs_of_word(words[i], exponent, half, sums.origin));
      });
}

class GpuSums final : public Engine {
 public:
  GpuSums(Context context, const Recipe& recipe)
      : context_(std::move(context)), recipe_(recipe), sums_(channels()), buffers_(channels() * kPlanes) {}

  void start_from(const Source& slots) override { add(slots, nullptr); }

  void add(const Source& rows, std::byte* /*previous*/) override {
    if (origins_.empty()) origins_ = choose_origins(context_, recipe_, rows);
    const std::vector<u64> reached = planes_reached(context_, rows, origins_);
    int deepest = 1;
    for (std::size_t c = 0; c < reached.size(); ++c) {
      provide(c, reached[c]);
      deepest = std::max(deepest, scratch_planes(reached[c]));
    }
    const Tiling tiling = make_tiling(rows, scratch_bytes(true) / (i64{8} * deepest));
    // Binning pays when a row has many points; a single slot costs no more than its sort key.
    const bool in_scratch =
        tiling.tiles == 1 || (rows.spreads() && rows.rows * rows.grid.stencil_points() > rows.layout.slots / 4);
    for (i64 first = 0; first < rows.rows; first += BinnedRows::kMostRows) {
      BinnedRows part{rows.slice(first, std::min(BinnedRows::kMostRows, rows.rows - first))};
      if (in_scratch) part = binner_.bin(context_, part.source, tiling);
      for (std::size_t c = 0; c < reached.size(); ++c) {
        const Channel channel = rows.layout.channel(static_cast<int>(c));
        const int planes = scratch_planes(reached[c]);
        const int top = (reached[c] & kFinitePlanes) != 0 ? highest_plane(reached[c] & kFinitePlanes) : 0;
        if (in_scratch)
          accumulate_in_teams(context_, "scatter::exact::tiles", part, tiling,
                              LimbCells{2 * planes, top + 1 - planes, channel, sums_[c]});
        else
          add_directly(context_, part.source, channel, sums_[c]);
        part.source.tally = {};
      }
    }
  }

  std::shared_ptr<std::byte> finish() override {
    context_.reserve<std::byte>(output_, "the result", recipe_.output_bytes());
    const Planes* sums = context_.upload(table_, "planes", sums_.data(), std::ssize(sums_));
    const Flag overflow(context_, flag_);
    with_type(recipe_.type, [&]<class T>(T) {
      round_all(context_, recipe_.source.layout, recipe_.moments, sums, output_.data<T>(), overflow);
    });
    const bool overflowed = overflow.is_raised(context_);
    reset();
    if (overflowed) throw_overflow(recipe_.type);
    return output_.share();
  }

  void reset() override { sums_.assign(channels(), {}); }

  void save(const PieceSink& sink) override {
    const i64 slots = recipe_.source.layout.slots;
    for (std::size_t c = 0; c < sums_.size(); ++c) {
      for (int k = 0; k < kPlanes; ++k) {
        for (i64 first = 0; first < slots && sums_[c].plane[k] != nullptr; first += kPieceWords) {
          const std::vector<i64> words =
              context_.download(sums_[c].plane[k] + first, std::min(kPieceWords, slots - first));
          if (std::all_of(words.begin(), words.end(), [](i64 word) { return word == 0; })) continue;
          sink({.channel = static_cast<i64>(c),
                .first = first,
                .exponent = exponent_of_plane(k, sums_[c].origin),
                .words = words});
        }
      }
    }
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

  [[nodiscard]] std::string variant() const override { return "integer atomics on limbs"; }

 private:
  [[nodiscard]] std::size_t channels() const { return static_cast<std::size_t>(recipe_.source.layout.channels); }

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
    const i64 slots = recipe_.source.layout.slots;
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

}  // namespace

std::unique_ptr<Engine> make_gpu_sums(const Context& context, const Recipe& recipe) {
  return std::make_unique<GpuSums>(context, recipe);
}

i64 gpu_sums_bytes(const Recipe& recipe, i64 batch) {
  const Source& source = recipe.source;
  return 8 * source.layout.slots * (usual_planes(recipe) + 2 * source.layout.channels) +
         (source.spreads() ? RowBinner::bytes_for(source, batch) : 0);
}

}  // namespace scatter
