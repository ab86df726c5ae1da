#include "strategies/exact/cpu/tables/table_kernels.hpp"

namespace scatter {
namespace {

/// Whether terms are exactly the sums of their limbs.
struct Fit {
  u64 moved = 0, left = 0;

  [[nodiscard]] SCATTER_INLINE bool holds() const { return (moved >> 52 | left << 1) == 0; }
};

template <int Limbs>
SCATTER_INLINE void cut_one(double rest, double level, i64* words, u64& moved, u64& left) {
  // A term that is too large or not finite changes the rounder's exponent.
  moved |= bit_cast<u64>(rest + level) ^ bit_cast<u64>(level);
  SCATTER_UNROLL
  for (int limb = 0; limb < Limbs; ++limb, level *= 0x1p-52) {
    const double rounded = rest + level;
    words[limb] = static_cast<i64>(bit_cast<u64>(rounded) - bit_cast<u64>(level));
    rest -= rounded - level;
  }
  left |= bit_cast<u64>(rest);
}

/// Returns false unless each term is exactly the sum of its limbs.
template <int Limbs, int Terms, class From>
SCATTER_INLINE bool cut(const From* term, const double* rounder, i64 count, i64* words) {
  const double only_rounder = rounder[0];
  u64 moved = 0, left = 0;
  SCATTER_SIMD
  for (i64 i = 0; i < count; ++i)
    cut_one<Limbs>(term[i], Terms == 1 ? only_rounder : rounder[i], words + i * Limbs, moved, left);
  return Fit{moved, left}.holds();
}

/// The same for two terms of two limbs, of which second(i) gives the second.
template <class Second>
SCATTER_INLINE bool cut_pairs(const double* first, const Second& second, const double* rounder, i64 count, i64* words) {
  const double first_rounder = rounder[0], second_rounder = rounder[1];
  u64 moved = 0, left = 0;
  SCATTER_SIMD
  for (i64 i = 0; i < count; ++i) {
    const double one = first[i], other = second(i);
    cut_one<2>(one, first_rounder, words + 4 * i, moved, left);
    cut_one<2>(other, second_rounder, words + 4 * i + 2, moved, left);
  }
  return Fit{moved, left}.holds();
}

/// Adds blocks of rows to cells of `Width` words, and notes if one is full. Width 0 is only known at run time.
template <int Width, bool CanFill = true>
class BlockAdder {
 public:
  static constexpr int kRoom = Width > 0 ? Width : TableShape::kMostWords;

  BlockAdder(const TableStrip& strip, int width) : strip_(strip), ahead_(*strip.ahead), width_(width) {}

  /// amount(i) gives the words of the block's row i.
  template <class Amount>
  SCATTER_INLINE void add(int first, int n, const Amount& amount) {
    const i64* const cell = strip_.cell + first;
    const auto same = [=](int i) { return static_cast<int>(cell[i] == cell[i + 3]); };
    if (n == kBlockRows && same(0) + same(n / 4) + same(n / 2) + same(n - 4) >= 3)
      add_runs(first, amount);
    else if (strip_.coming != nullptr)
      add_each<true>(first, n, amount);
    else
      add_each<false>(first, n, amount);
  }

  [[nodiscard]] SCATTER_INLINE bool any_full() const {
    i64 any = 0;
    for (const i64 mark : full_) any |= mark;
    return any < 0;
  }

 private:
  [[nodiscard]] SCATTER_INLINE i64 width() const { return Width > 0 ? Width : width_; }

  SCATTER_INLINE void add_to_cell(i64 cell, const i64* amount) {
    i64* const words = strip_.table + cell * width();
    const i64 count = width();
    // Left as a loop, this becomes one vector operation.
    SCATTER_SIMD
#pragma GCC unroll 1
    for (i64 l = 0; l < count; ++l) {
      words[l] = wrapping_add(words[l], amount[l]);
      if constexpr (CanFill) full_[l] |= words[l];
    }
  }

  template <bool Fetches, class Amount>
  SCATTER_INLINE void add_each(int first, int n, const Amount& amount) {
    const auto add_row = [&](i64 i) {
      if constexpr (Fetches) {
        const i64* const coming = strip_.table + strip_.coming[first + i] * width();
        for (i64 word = 0; word < width(); word += 8) __builtin_prefetch(coming + word, 1, 3);
        // Such cells can straddle two cache lines.
        if constexpr (Width == 0 || 8 % kRoom != 0) __builtin_prefetch(coming + width() - 1, 1, 3);
      }
      add_to_cell(strip_.cell[first + i], amount(i));
    };
    int i = 0;
#pragma GCC unroll 1
    for (; i + Lookahead::kRows <= n; i += Lookahead::kRows) {
      ahead_.ask();
      SCATTER_UNROLL
      for (i64 k = 0; k < Lookahead::kRows; ++k) add_row(i + k);
    }
#pragma GCC unroll 1
    for (; i < n; ++i) add_row(i);
  }

  /// For rows in runs of one cell, where each addition would wait for the store before it.
  template <class Amount>
  SCATTER_INLINE void add_runs(int first, const Amount& amount) {
    const i64* const cell = strip_.cell + first;
    const i64 count = width();
    i64 sum[kRoom] = {};
#pragma GCC unroll 1
    for (i64 group = 0; group < kBlockRows; group += Lookahead::kRows) {
      ahead_.ask();
      SCATTER_UNROLL
      for (i64 i = group; i < group + Lookahead::kRows; ++i) {
        SCATTER_SIMD
#pragma GCC unroll 1
        for (i64 l = 0; l < count; ++l) sum[l] += amount(i)[l];
        if (i + 1 < kBlockRows && cell[i + 1] == cell[i]) [[likely]]
          continue;
        add_to_cell(cell[i], sum);
        std::fill_n(sum, count, 0);
      }
    }
  }

  TableStrip strip_;
  Lookahead::Cursor ahead_;
  int width_;
  i64 full_[kRoom] = {};
};

/// cut_block(first, n, words) cuts a block's terms.
template <int Width, class CutBlock>
SCATTER_INLINE TableProgress add_blocks(const TableShape& shape, const TableStrip& strip, const CutBlock& cut_block) {
  using Adder = BlockAdder<Width>;
  const i64 width = Width > 0 ? Width : shape.width();
  Adder adder(strip, shape.width());
  alignas(64) i64 words[kBlockRows * Adder::kRoom];
  int rows = 0;
  for (const int end = strip.n; rows < end;) {
    const int n = lesser(kBlockRows, end - rows);
    if (!cut_block(rows, n, words)) break;
    adder.add(rows, n, [&](i64 i) { return words + i * width; });
    rows += n;
  }
  return {rows, adder.any_full()};
}

/// Zero terms stand for any number.
template <int Limbs, int Terms, class From>
TableProgress cut_and_add(const TableShape& shape, const TableStrip& strip, const From* term) {
  return vectorised([&shape, &strip, term] {
    const i64 terms = Terms > 0 ? Terms : shape.terms();
    return add_blocks<Limbs * Terms>(shape, strip, [=, rounders = shape.rounders()](i64 first, i64 n, i64* words) {
      return cut<Limbs, Terms>(term + first * terms, rounders, n * terms, words);
    });
  });
}

template <class Second>
TableProgress cut_and_add_pairs(const TableShape& shape, const TableStrip& strip, const double* term, Second second) {
  return vectorised([&shape, &strip, term, second] {
    return add_blocks<4>(shape, strip, [=, rounders = shape.rounders()](i64 first, i64 n, i64* words) {
      return cut_pairs(term + first, [=](i64 i) { return second(first + i); }, rounders, n, words);
    });
  });
}

template <bool CanFill>
TableProgress add_word(const TableStrip& strip, i64 same_word) {
  return vectorised([&strip, same_word] {
    const i64 word = same_word;
    BlockAdder<1, CanFill> adder(strip, 1);
    for (int rows = 0; rows < strip.n; rows += kBlockRows)
      adder.add(rows, lesser(kBlockRows, strip.n - rows), [&](i64) { return &word; });
    return TableProgress{strip.n, adder.any_full()};
  });
}

template <int Limbs, int... Terms, class From>
TableProgress by_terms(const TableShape& shape, const TableStrip& strip, const From* term) {
  TableProgress progress;
  const auto add = [&](auto terms) { progress = cut_and_add<Limbs, terms>(shape, strip, term); };
  if (!with_constant<Terms...>(shape.terms(), add)) add(std::integral_constant<int, 0>{});
  return progress;
}

}  // namespace

TableProgress add_terms(const TableShape& shape, const TableStrip& strip, const double* term) {
  switch (shape.limbs()) {
    case 1: return by_terms<1, 1, 2>(shape, strip, term);
    case 2: return by_terms<2, 1, 2, 3, 4>(shape, strip, term);
    case 3: return by_terms<3, 1>(shape, strip, term);
    default: return by_terms<TableShape::kMostLimbs, 1>(shape, strip, term);
  }
}

TableProgress add_short_terms(const TableShape& shape, const TableStrip& strip, const float* term) {
  return by_terms<1, 1, 3, 4>(shape, strip, term);
}

TableProgress add_pairs(const TableShape& shape, const TableStrip& strip, const double* first, const double* second) {
  return cut_and_add_pairs(shape, strip, first, [=](i64 i) { return second[i]; });
}

TableProgress add_with_squares(const TableShape& shape, const TableStrip& strip, const double* term) {
  return cut_and_add_pairs(shape, strip, term, [=](i64 i) { return term[i] * term[i]; });
}

TableProgress add_constant(const TableShape& shape, const TableStrip& strip, double term) {
  i64 word = 0;
  if (!cut<1, 1>(&term, shape.rounders(), 1, &word)) return {};
  // A count would need 2^61 rows to fill a word. One that it tips over is still right, and the next other term empties
  // it.
  return word == 1 ? add_word<false>(strip, word) : add_word<true>(strip, word);
}

}  // namespace scatter
