#include "strategies/exact/origins.hpp"

#include "arithmetic/point_amounts.hpp"

namespace scatter {

#if !SCATTER_ON_GPU
template bool split_part<>(const Payload&, const Channel&, int, i64, int, int, const i64*, LimbStrip&);
#endif

namespace {

constexpr i64 kNoExponent = 1 << 20;
/// The largest terms fill this many bits of a limb. That leaves room for terms 16 times as large in the same plane.
constexpr int kFilledBits = 48;

/// For each channel, the least exponent and the negated greatest.
std::vector<i64> sample_exponents(const Context& context, const Layout& layout, const Batch& sample) {
  const i64 count = i64{2} * layout.channels;
  Buffer buffer;
  i64* const least = context.reserve<i64>(buffer, "a sample", count);
  fill(context, least, count, kNoExponent);
  for_each_strip(
      context, "scatter::exact::sample", sample.rows, KOKKOS_LAMBDA(Strip strip) {
        RowMask mask;
        sample.select(strip, mask);
        for (int c = 0; c < layout.channels; ++c) {
          StripArray<double> terms;
          const double* term = terms_as<double>(sample.payload, layout.channel(c), strip.first, strip.n, terms);
          i64 low = kNoExponent, negated_high = kNoExponent;
          for (int i = 0; i < strip.n; ++i) {
            const Decomposed parts = decompose(term[i]);
            if (parts.mantissa == 0 || !mask.has(i)) continue;
            low = lesser(low, parts.exponent);
            negated_high = lesser(negated_high, -parts.exponent);
          }
          Kokkos::atomic_fetch_min(least + 2 * c, low);
          Kokkos::atomic_fetch_min(least + 2 * c + 1, negated_high);
        }
      });
  return context.download(least, count);
}

bool counts_integers(const Recipe& recipe, const Batch& rows, Term term) {
  const Column* column = rows.payload.plain(term);
  // Initial values that are whole numbers say nothing of the rows to come.
  const bool integers = column != nullptr && !is_float(column->type) && rows.key_count > 0;
  return stencil_grid(recipe.map) == nullptr && (!is_float(recipe.type) || term == Term::one || integers);
}

/// How far up in its limb the unit of the heaviest particle's amounts lies.
int shift_of_heaviest(int precision, bool equal_weights) {
  // The amounts of float32 leave room: 8 bits for weights that turn out lighter, or all that there is.
  if (precision < kFilledBits) return equal_weights ? 8 : kFilledBits - precision;
  // Those of float64 fill a limb. Unequal weights take two anyway, from 2^-40 to 2^12 times the heaviest so far.
  return equal_weights ? 0 : 40;
}

}  // namespace

bool choose_origins(const Context& context, const Recipe& recipe, const Batch& sample, bool trust_equal,
                    std::vector<int>& origins) {
  std::vector<i64> exponents = sample_exponents(context, recipe.layout, sample);
  const bool informed = std::ranges::any_of(exponents, [](i64 exponent) { return exponent != kNoExponent; });
  if (!informed) exponents = sample_exponents(context, recipe.layout, sample.unfiltered());
  const Grid* grid = stencil_grid(recipe.map);
  origins.clear();
  for (int c = 0; c < recipe.layout.channels; ++c) {
    const i64* extremes = exponents.data() + std::ptrdiff_t{2} * c;
    const Term term = recipe.layout.channel(c).term;
    const bool seen = extremes[0] != kNoExponent;
    const auto top = static_cast<int>(seen ? -extremes[1] : decompose(1).exponent);
    const bool equal = sample.payload.is_constant(term) || (trust_equal && (!seen || extremes[0] == top));
    if (counts_integers(recipe, sample, term))
      origins.push_back(kIntegerOrigin);
    else if (grid == nullptr)  // Most float32 values then have no low limb.
      origins.push_back(origin_aligned_to(top + 1 - kFilledBits));
    else
      origins.push_back(origin_aligned_to(top + 52 - grid->precision - shift_of_heaviest(grid->precision, equal)));
  }
  return informed;
}

std::vector<u64> planes_reached(const Context& context, const Recipe& recipe, const Batch& rows,
                                const std::vector<int>& origins) {
  const int channels = recipe.layout.channels;
  const int precision = stencil_grid(recipe.map) != nullptr ? stencil_grid(recipe.map)->precision : 0;
  Buffer buffer;
  u64* const reached = context.reserve<u64>(buffer, "a sample", channels);
  fill(context, reached, channels, u64{0});
  for (int c = 0; c < channels; ++c) {
    const int origin = origins[static_cast<std::size_t>(c)];
    const Channel channel = recipe.layout.channel(c);
    Batch batch = rows.payload.is_constant(channel.term) ? rows.sample(1).unfiltered() : rows;
    batch.tally = {};
    for_each_strip(
        context, "scatter::exact::planes_reached", batch.rows, KOKKOS_LAMBDA(Strip strip) {
          RowMask mask;
          batch.select(strip, mask);
          u64 planes = 0;
          if (precision > 0) {
            StripArray<double> terms;
            const double* term = terms_as<double>(batch.payload, channel, strip.first, strip.n, terms);
            for (int i = 0; i < strip.n; ++i) {
              const PlacedWeight weight = place_weight(term[i], precision, origin);
              if (term[i] != 0 && mask.has(i)) planes |= u64{weight.narrow(precision) ? 1U : 3U} << weight.plane;
            }
          } else {
            StripArray<i64> dropped;
            for_each_part(batch.payload, channel, strip.first, strip.n, origin, mask.dropped(strip.n, dropped),
                          [&](const LimbStrip& limbs) { planes |= limbs.reached; });
          }
          if ((planes & ~relaxed_load(reached + c)) != 0) Kokkos::atomic_fetch_or(reached + c, planes);
        });
  }
  return context.download(reached, channels);
}

int ordinary_planes(const Recipe& recipe, const Payload& payload) {
  int planes = 0;
  for (int c = 0; c < recipe.layout.channels; ++c) {
    // A double falls on two planes, and a square spans twice as many decades. A moment has all bits of its product.
    const Term term = recipe.layout.channel(c).term;
    const Column* column = payload.plain(term);
    const bool is_whole = !is_float(recipe.type) || term == Term::one || (column != nullptr && !is_float(column->type));
    const bool is_short = stencil_grid(recipe.map) != nullptr ? payload.is_constant(term) : is_whole;
    const bool is_long = term == Term::weight_squared || term == Term::first_moment;
    planes += term == Term::second_moment ? 6 : (is_long ? 3 : (is_short ? 1 : 2));
  }
  return planes;
}

void adopt_origins(const Recipe& recipe, const Piece& piece, std::vector<int>& origins) {
  const bool counts_infinities = piece.exponent == kInfinityExponent || piece.exponent == kInfinityExponent + 1;
  const i64 end = kCommonOrigin + i64{kLimbBits} * (kInfinityPlane - 1);
  if (!counts_infinities && (piece.exponent <= kCommonOrigin || piece.exponent >= end))
    throw Error("the saved state is damaged");
  if (!origins.empty()) return;
  const bool whole = counts_infinities || !is_float(recipe.type);
  origins.assign(static_cast<std::size_t>(recipe.layout.channels),
                 whole ? kIntegerOrigin : origin_aligned_to(static_cast<int>(piece.exponent)));
}

}  // namespace scatter
