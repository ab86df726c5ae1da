// No atomic spans a tuple, so its words are settled one after the other, each among the rows that are still tied.
#include "strategies/extreme_row.hpp"

#include "arithmetic/atomics.hpp"
#include "arithmetic/order.hpp"
#include "strategies/in_place.hpp"

namespace scatter {
namespace {

/// On a CPU, rows should still be cached when their later words are read.
i64 rows_at_once(const Schedule& schedule) {
  return kOnGpu ? i64{1} << 22 : schedule.workers * schedule.machine.core_cache / 64;
}

/// Some rows, or saved tuples, that compete for the tuples of the output.
struct Contest {
  i64* tuples;
  int words;
  bool by_cas;
  /// For each entrant: where its tuple starts, or -1 once it has lost; and the word that it offered last.
  i64 *start, *offered;

  /// Offers word `w` of an entrant that is still in the contest.
  SCATTER_INLINE void offer(i64 entrant, int w, i64 word) const {
    i64* const tuple = tuples + start[entrant];
    if ((w > 0 && relaxed_load(tuple + w - 1) != offered[entrant]) || word > relaxed_load(tuple + w)) {
      start[entrant] = -1;
      return;
    }
    offered[entrant] = word;
    if (word == relaxed_load(tuple + w)) return;
    const i64 before =
        by_cas ? update_by_cas(op::Min{}, tuple + w, word, word) : update_atomically(op::Min{}, tuple + w, word, word);
    for (int later = w + 1; later < words && word < before; ++later) {
      if (relaxed_load(tuple + later) != ExtremeRow::kNone) Kokkos::atomic_exchange(tuple + later, ExtremeRow::kNone);
    }
  }
};

/// Word 0 or 1 of the keys of a strip. Both zeros have one key, and NaN has kNanKey.
SCATTER_INLINE void load_keys(const ExtremeRow& what, const Column& values, int w, const Strip& strip, i64* key) {
  if (w > 0 && !is_wide_integer(values)) return fill_strip(key, strip.n, [](int) { return i64{0}; });
  StripArray<double> buffer;
  const double* const x = value_half(values, w, strip.first, strip.n, buffer);
  fill_strip(key, strip.n, [x, sign = what.greatest ? -1.0 : 1.0](int i) { return order_key(sign * x[i] + 0.0); });
}

SCATTER_INLINE void load_picks(const ExtremeRow& what, const Column& picks, int component, i64 first_row,
                               const Strip& strip, i64* word) {
  if (!picks.present()) {
    fill_strip(word, strip.n, [start = first_row + strip.first](int i) { return start + i; });
  } else if (what.picks_floats) {
    StripArray<double> buffer;
    const double* const x = load<double>(picks, component, strip.first, strip.n, buffer);
    fill_strip(word, strip.n, [=](int i) { return order_key(x[i]); });
  } else {
    const i64* const x = load<i64>(picks, component, strip.first, strip.n, word);
    fill_strip(word, strip.n, [=](int i) { return x[i]; });
  }
}

template <class OneMap>
void offer_values(const Context& context, const OneMap& map, const ExtremeRow& what, const Contest& contest,
                  const Batch& rows, int component) {
  const Column values = rows.payload.values.component(component);
  for_each_strip(
      context, "scatter::extreme_row::values", rows.rows, KOKKOS_LAMBDA(Strip strip) {
        Slots slots;
        locate(map, rows, strip, slots);
        StripArray<i64> key;
        load_keys(what, values, 0, strip, key);
        const Contest own = contest;
        const i64 stride = i64{what.value_components} * own.words, offset = i64{component} * own.words;
        fill_strip(own.start + strip.first, strip.n, [](int) { return i64{-1}; });
        for (int i = 0; i < strip.n; ++i) {
          const i64 start = slots.slot[i] * stride + offset;
          if (slots.slot[i] < 0 || key[i] > relaxed_load(own.tuples + start) || key[i] == kNanKey) continue;
          own.start[strip.first + i] = start;
          own.offer(strip.first + i, 0, key[i]);
        }
      });
}

void offer_later_word(const Context& context, const ExtremeRow& what, const Contest& contest, const Batch& rows,
                      int component, int w, i64 first_row) {
  const Column values = rows.payload.values.component(component), picks = rows.payload.operand;
  for_each_strip(
      context, "scatter::extreme_row::ties", rows.rows, KOKKOS_LAMBDA(Strip strip) {
        const i64* const start = contest.start + strip.first;
        if (sum_strip(strip.n, [=](int i) { return static_cast<i64>(start[i] >= 0); }) == 0) return;
        StripArray<i64> word;
        if (w < ExtremeRow::kKeyWords)
          load_keys(what, values, w, strip, word);
        else
          load_picks(what, picks, w - ExtremeRow::kKeyWords, first_row, strip, word);
        for (int i = 0; i < strip.n; ++i) {
          if (start[i] >= 0) contest.offer(strip.first + i, w, word[i]);
        }
      });
}

void offer_saved(const Context& context, const Contest& contest, int w, i64 first, i64 stride, const i64* word,
                 i64 count) {
  for_each_index(
      context, "scatter::extreme_row::load", count, KOKKOS_LAMBDA(i64 i) {
        if (w == 0) contest.start[i] = first + i * stride;
        if (contest.start[i] >= 0) contest.offer(i, w, word[i]);
      });
  context.space.fence();
}

class ExtremeRowEngine final : public InPlaceEngine {
 public:
  ExtremeRowEngine(const Context& context, const Recipe& recipe, const ExtremeRow& what, bool by_cas)
      : InPlaceEngine(context, recipe), what_(what), by_cas_(by_cas) {}

  void add(const Batch& rows, std::byte* /*previous*/) override {
    const i64 step = std::min(rows_at_once(context_), rows.rows);
    const Contest contest = contest_for(step);
    for (i64 first = 0; first < rows.rows; first += step) {
      Batch part = rows.slice(first, std::min(step, rows.rows - first));
      for (int c = 0; c < what_.value_components; ++c, part.tally = {}) {
        with_bin_map(recipe_.map, [&](const auto& map) { offer_values(context_, map, what_, contest, part, c); });
        for (int w = 1; w < what_.words(); ++w)
          offer_later_word(context_, what_, contest, part, c, w, rows.rows_before + first);
      }
    }
  }

  /// The pieces that hold the words of the same tuples come in order, as `save` hands them out.
  void load(const Piece& piece) override {
    const auto w = static_cast<int>(piece.channel % what_.words());
    const i64 count = std::ssize(piece.words), stride = recipe_.layout.channels;
    if (w > 0 && next_piece_ != std::array{piece.channel, piece.first, count})
      throw Error("the saved state is damaged: its pieces are out of order");
    next_piece_ = {piece.channel + 1, piece.first, count};
    Buffer words;
    offer_saved(context_, contest_for(count), w, piece.first * stride + piece.channel, stride,
                context_.upload(words, "loading", piece.words.data(), count), count);
  }

  [[nodiscard]] std::string variant() const override {
    return std::string(by_cas_ ? "compare-and-swap loops" : "atomic minima") + " of the value, then of the pick";
  }

 private:
  Contest contest_for(i64 entrants) {
    i64* const both = context_.reserve<i64>(entrants_, "rows that are tied", 2 * entrants);
    return {cells<i64>(), what_.words(), by_cas_, both, both + entrants};
  }

  ExtremeRow what_;
  bool by_cas_;
  Buffer entrants_;
  std::array<i64, 3> next_piece_{};
};

}  // namespace

std::unique_ptr<Engine> make_extreme_row(const Context& context, const Recipe& recipe, const ExtremeRow& what,
                                         bool by_cas) {
  return std::make_unique<ExtremeRowEngine>(context, recipe, what, by_cas);
}

i64 bytes_for_extreme_row(const Schedule& schedule, const Recipe& recipe) {
  return 16 * std::max(rows_at_once(schedule), std::min(kPieceWords, recipe.layout.slots));
}

}  // namespace scatter
