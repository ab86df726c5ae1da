#include "strategies/exact/sums.hpp"

namespace scatter {
namespace {

constexpr i64 kSampleRows = 1024;
constexpr i64 kNoExponent = 1 << 20;

/// For each channel, the least exponent and the negated greatest.
std::vector<i64> sample_exponents(const Context& context, const Source& rows) {
  const i64 count = i64{2} * rows.layout.channels;
  Buffer buffer;
  i64* const least = context.reserve<i64>(buffer, "a sample", count);
  fill(context, least, count, kNoExponent);
  for_each_batch(
      context, "scatter::exact::sample", rows.rows, KOKKOS_LAMBDA(int, i64 first, int n) {
        for (int c = 0; c < rows.layout.channels; ++c) {
          Lanes<double> terms;
          const double* term = terms_as<double>(Payload(rows), rows.layout.channel(c), first, n, terms);
          i64 low = kNoExponent, negated_high = kNoExponent;
          for (int i = 0; i < n; ++i) {
            const Decomposed parts = decompose(term[i]);
            if (parts.mantissa == 0) continue;
            low = lesser(low, parts.exponent);
            negated_high = lesser(negated_high, -parts.exponent);
          }
          Kokkos::atomic_fetch_min(least + 2 * c, low);
          Kokkos::atomic_fetch_min(least + 2 * c + 1, negated_high);
        }
      });
  return context.download(least, count);
}

bool counts_integers(const Recipe& recipe, const Source& rows, Term term) {
  const Payload payload(rows);
  const Column* column = payload.plain(term);
  // Initial values that are whole numbers say nothing of the rows to come.
  const bool integers = column != nullptr && !is_float(column->type) && rows.mapping != Mapping::row_number;
  return !rows.spreads() && (!is_float(recipe.type) || term == Term::one || integers);
}

}  // namespace

std::vector<int> choose_origins(const Context& context, const Recipe& recipe, const Source& first_rows) {
  Source rows = first_rows.sample(kSampleRows);
  rows.layout = recipe.source.layout;
  const std::vector<i64> exponents = sample_exponents(context, rows);
  std::vector<int> origins;
  for (int c = 0; c < rows.layout.channels; ++c) {
    const i64* sample = exponents.data() + std::ptrdiff_t{2} * c;
    const bool seen = sample[0] != kNoExponent;
    const auto top = static_cast<int>(seen ? -sample[1] : decompose(1).exponent);
    if (counts_integers(recipe, rows, rows.layout.channel(c).term)) {
      origins.push_back(kIntegerOrigin);
    } else if (!rows.spreads()) {
      // The largest terms fill 48 bits of their high limb. Most float32 values then have no low one.
      origins.push_back(origin_aligned_to(top - 47));
    } else {
      const int precision = rows.grid.precision;
      const bool equal = !seen || sample[0] == top;
      const int shift = precision > 40 ? (equal ? 0 : 40) : (equal ? 8 : 48 - precision);
      origins.push_back(origin_aligned_to(top + 52 - precision - shift));
    }
  }
  return origins;
}

std::vector<u64> planes_reached(const Context& context, const Source& rows, const std::vector<int>& origins) {
  Buffer buffer;
  u64* const reached = context.reserve<u64>(buffer, "a survey", rows.layout.channels);
  fill(context, reached, rows.layout.channels, u64{0});
  for (int c = 0; c < rows.layout.channels; ++c) {
    const int origin = origins[static_cast<std::size_t>(c)];
    const Payload payload(rows);
    const Channel channel = rows.layout.channel(c);
    const bool spreads = rows.spreads();
    const int precision = rows.grid.precision;
    for_each_batch(
        context, "scatter::exact::survey", payload.is_constant(channel.term) ? std::min<i64>(rows.rows, 1) : rows.rows,
        KOKKOS_LAMBDA(int, i64 first, int n) {
          u64 planes = 0;
          if (spreads) {
            Lanes<double> terms;
            const double* term = terms_as<double>(payload, channel, first, n, terms);
            for (int i = 0; i < n; ++i) {
              const PlacedWeight weight = place_weight(term[i], precision, origin);
              if (term[i] != 0) planes |= u64{weight.narrow(precision) ? 1U : 3U} << weight.plane;
            }
          } else {
            for_each_part(payload, channel, first, n, origin, nullptr,
                          [&](const LimbBatch& batch) { planes |= batch.reached; });
          }
          if ((planes & ~relaxed_load(reached + c)) != 0) Kokkos::atomic_fetch_or(reached + c, planes);
        });
  }
  return context.download(reached, rows.layout.channels);
}

int usual_planes(const Recipe& recipe) {
  const Layout& layout = recipe.source.layout;
  int planes = 0;
  for (int c = 0; c < layout.channels; ++c) {
    const Term term = layout.channel(c).term;
    const bool wide = term == Term::weight_squared || term == Term::first_moment;
    const bool short_terms = recipe.type != Type::float64 || term == Term::one;
    planes += term == Term::second_moment ? 6 : (wide ? 3 : (short_terms ? 1 : 2));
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
  origins.assign(static_cast<std::size_t>(recipe.source.layout.channels),
                 whole ? kIntegerOrigin : origin_aligned_to(static_cast<int>(piece.exponent)));
}

}  // namespace scatter
