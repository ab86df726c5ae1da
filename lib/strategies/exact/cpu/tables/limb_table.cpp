#include "strategies/exact/cpu/tables/limb_table.hpp"

#include <bit>
#include <utility>

#include "strategies/exact/cpu/plan.hpp"

namespace scatter {
namespace {

/// Whether the terms are a column of floats that lies in memory row after row.
bool lies_ready(const TableShape& shape, const Payload& payload) {
  const Column& values = payload.values;
  const i64 size = size_of(values.type);
  return values.is_array() && is_float(values.type) && !payload.negate && shape.kind_of(0) == Term::value &&
         shape.kind_of(shape.terms() - 1) == Term::value && values.component_stride == size &&
         values.row_stride == size * shape.terms() &&
         reinterpret_cast<std::uintptr_t>(values.data) % static_cast<u64>(size) == 0;
}

/// Writes the rows of `Count` columns one after another.
template <int Count>
void interleave(const double* const* columns, int n, double* out) {
  std::array<const double*, Count> column;
  std::copy_n(columns, Count, column.begin());
  vectorised([=] {
    SCATTER_SIMD
    for (i64 i = 0; i < n; ++i) {
      for (int c = 0; c < Count; ++c) out[i * Count + c] = column[c][i];
    }
  });
}

}  // namespace

void LimbTable::open(const Context& context, const TableShape& shape, i64 cells) {
  shape_ = &shape;
  cells_ = cells;
  void* start = context.reserve<std::byte>(memory_, "exact sums", bytes_for(shape, cells));
  auto room = static_cast<std::size_t>(bytes_for(shape, cells));
  words_ = static_cast<i64*>(std::align(64, room - 64, start, room)) + i64{kSpareCells} * shape.width();
  columns_.resize(static_cast<std::size_t>(shape.terms()));
  interleaved_.resize(columns_.size());
  marks_ = reinterpret_cast<std::uint8_t*>(words_ + cells * shape.width());
  filled_ = has_marks_ = cleans_terms_ = false;
}

const double* LimbTable::interleaved_terms(const Payload& payload, i64 first, int n) {
  const int terms = shape_->terms();
  const double* column[TableShape::kMostTerms] = {};
  for (int c = 0; c < terms; ++c) column[c] = shape_->load(c, payload, first, n, columns_[static_cast<std::size_t>(c)]);
  if (terms == 1) return column[0];
  auto* const out = reinterpret_cast<double*>(interleaved_.data());
  if (with_constant<2, 3, 4>(terms, [&](auto count) { interleave<count>(column, n, out); })) return out;
  for (int i = 0; i < n; ++i) {
    for (int c = 0; c < terms; ++c) out[i * terms + c] = column[c][i];
  }
  return out;
}

void LimbTable::mark(i64 at, double term) {
  if (!std::exchange(has_marks_, true)) std::fill_n(marks_, cells_ * shape_->terms(), 0);
  const Decomposed parts = decompose(term);
  marks_[at] |= static_cast<std::uint8_t>(parts.plus_infinity + 2 * parts.minus_infinity);
}

const double* LimbTable::cleaned_terms(const Payload& payload, i64 first, int n, const i64* cell) {
  const int terms = shape_->terms();
  const double* term = interleaved_terms(payload, first, n);
  auto* const cleaned = reinterpret_cast<double*>(interleaved_.data());
  if (terms == 1) {
    without_dropped<double>(term, cell, n, cleaned);
  } else if (sum_strip(n, [=](int i) { return static_cast<i64>(cell[i] < 0); }) > 0) {
    for (int i = 0; i < n; ++i) {
      if (cell[i] < 0) std::fill_n(cleaned + i * terms, terms, 0.0);
    }
  }
  for (int done = 0; done < n * terms; done += 64) {
    u64 not_finite = vectorised([some = cleaned + done, count = i64{std::min(64, n * terms - done)}] {
      u64 found = 0;
      for (i64 k = 0; k < count; ++k) found |= ((bit_cast<u64>(some[k]) >> 52 & 0x7ff) + 1) >> 11 << k;
      return found;
    });
    // A row that is refused after all is marked twice, which does no harm.
    for (; not_finite != 0; not_finite &= not_finite - 1) {
      const int k = done + std::countr_zero(not_finite);
      mark(cell[k / terms] * terms + k % terms, std::exchange(cleaned[k], 0.0));
    }
  }
  return cleaned;
}

TableProgress LimbTable::add_all_rows(const Payload& payload, i64 first, const TableStrip& strip) {
  if (shape_->width() == 1 && payload.is_constant(shape_->kind_of(0)))
    return add_constant(*shape_, strip, *shape_->load(0, payload, first, 1, columns_[0]));
  if (lies_ready(*shape_, payload)) {
    const std::byte* const stored = payload.values.slice(first, strip.n).data;
    if (payload.values.type == Type::float64) return add_terms(*shape_, strip, reinterpret_cast<const double*>(stored));
    if (shape_->limbs() == 1) return add_short_terms(*shape_, strip, reinterpret_cast<const float*>(stored));
  }
  if (shape_->terms() != 2 || shape_->limbs() != 2)
    return add_terms(*shape_, strip, interleaved_terms(payload, first, strip.n));
  const double* const term = shape_->load(0, payload, first, strip.n, columns_[0]);
  if (shape_->kind_of(0) == Term::weight && shape_->kind_of(1) == Term::weight_squared)
    return add_with_squares(*shape_, strip, term);
  return add_pairs(*shape_, strip, term, shape_->load(1, payload, first, strip.n, columns_[1]));
}

int LimbTable::add(const Payload& payload, i64 first, int n, const i64* cell, const i64* coming, const Lookahead& ahead,
                   const Spill& spill) {
  if (!shape_->is_exact_for(payload)) return 0;
  const int width = shape_->width();
  if (!std::exchange(filled_, true)) {
    vectorised([begin = words_ - i64{kSpareCells} * width, end = words_ + cells_ * width] {
      std::fill(begin, end, kEmptyWord);
    });
  }
  const TableStrip strip{words_, cell, needs_prefetch(cells_ * width) ? coming : nullptr, n, &ahead};
  const TableProgress progress = cleans_terms_ ? add_terms(*shape_, strip, cleaned_terms(payload, first, n, cell))
                                               : add_all_rows(payload, first, strip);
  if (progress.any_full) spill_full_words(cell, progress.rows, spill);
  if (progress.rows == n || cleans_terms_) return progress.rows;
  // The misfits may be NaN, or in rows that take no part. If so, later strips will have such rows too.
  const int done = progress.rows, rest = n - done;
  const TableProgress cleaned = add_terms(*shape_, {words_, cell + done, nullptr, rest, &ahead},
                                          cleaned_terms(payload, first + done, rest, cell + done));
  if (cleaned.any_full) spill_full_words(cell + done, cleaned.rows, spill);
  cleans_terms_ = cleaned.rows > 0;
  return done + cleaned.rows;
}

void LimbTable::spill_full_words(const i64* cell, int n, const Spill& spill) {
  const int width = shape_->width();
  for (int i = 0; i < n; ++i) {
    for (int l = 0; l < width; ++l) {
      i64& word = words_[cell[i] * width + l];
      if (word >= 0) continue;
      if (cell[i] >= 0) spill(cell[i], shape_->channel_of(l), shape_->plane_of(l), wrapping_add(word, -kEmptyWord));
      word = kEmptyWord;
    }
  }
}

void LimbTable::copy_marks_to(const PlaneWriter& writer, i64 first, i64 count, TileSums& sums) const {
  const int terms = shape_->terms();
  for (int t = 0; t < terms; ++t) {
    Planes& planes = sums[static_cast<std::size_t>(shape_->channel_of(t * shape_->limbs()))];
    for (i64 done = 0; done < count; done += kStripRows) {
      const std::uint8_t* const mark = marks_ + (first + done) * terms + t;
      for (int side = 0; side < 2; ++side) {
        StripArray<i64> counts;
        for (i64 i = 0; i < strip_rows(done, count); ++i) counts[i] = mark[i * terms] >> side & 1;
        writer.add_run(planes, kInfinityPlane + side, done, counts, strip_rows(done, count));
      }
    }
  }
}

void LimbTable::copy_to(const PlaneWriter& writer, i64 first, i64 count, TileSums& sums) const {
  if (has_marks_) copy_marks_to(writer, first, count, sums);
  const int width = shape_->width();
  for (i64 done = 0; done < count; done += kStripRows) {
    const int n = strip_rows(done, count);
    for (int l = 0; l < width; ++l) {
      const i64* const word = words_ + (first + done) * width + l;
      StripArray<i64> column;
      if (!with_constant<1, 2, 3, 4, 8>(width, [&](auto fixed) {
            fill_strip<i64>(column, n, [=](i64 i) { return wrapping_add(word[i * fixed], -kEmptyWord); });
          })) {
        for (i64 i = 0; i < n; ++i) column[i] = wrapping_add(word[i * width], -kEmptyWord);
      }
      writer.add_run(sums[static_cast<std::size_t>(shape_->channel_of(l))], shape_->plane_of(l), done, column, n);
    }
  }
}

}  // namespace scatter
