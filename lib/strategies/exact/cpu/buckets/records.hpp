// What a row keeps while it waits in a bucket: its cell in the tile, its fractions if it spreads, and
// its weight and values as they were stored.
#pragma once

#include "mapping/tiling.hpp"
#include "strategies/engine.hpp"
#include "strategies/exact/cpu/buckets/buckets.hpp"

namespace scatter {

class RecordFormat {
 public:
  RecordFormat(const Recipe& recipe, const Payload& payload)
      : payload_(payload),
        fraction_bits_(stencil_grid(recipe.map) != nullptr ? stencil_grid(recipe.map)->fraction_bits : 0),
        head_bytes_(fraction_bits_ == 0 ? 4 : (fraction_bits_ <= 32 ? 16 : 32)),
        values_at_(head_bytes_ + record_bytes_of(payload.weights)) {}

  [[nodiscard]] i64 bytes() const { return values_at_ + record_bytes_of(payload_.values); }

  /// The most that any row of the recipe can take.
  static i64 most_bytes(const Recipe& recipe) {
    return RecordFormat(recipe, {}).head_bytes_ + i64{8} * (recipe.layout.fields[0].components + 1);
  }

  /// Whether the records of these rows can share buckets with ours.
  [[nodiscard]] bool suits(const Payload& rows) const {
    return alike(rows.weights, payload_.weights) && alike(rows.values, payload_.values);
  }

  void write(Buckets& buckets, int worker, const Payload& rows, i64 first, int n, const TilePlaces& places,
             const StripArray<double>* fraction, Lookahead& ahead) const {
    alignas(64) u32 narrow[4 * kStripRows];
    alignas(64) u64 wide[4 * kStripRows];
    const void* heads = places.cell;
    if (fraction != nullptr && head_bytes_ == 16) heads = pack(places.cell, fraction, n, narrow);
    if (fraction != nullptr && head_bytes_ == 32) heads = pack(places.cell, fraction, n, wide);
    RecordPlaces records;
    const bool both = rows.weights.is_array() && rows.values.is_array();
    buckets.append(worker, places.tile, n, heads, head_bytes_,
                   (rows.weights.is_array() ? rows.weights : rows.values).slice(first, n), records, ahead);
    if (both) records.put(values_at_, rows.values, first, n);
  }

  [[nodiscard]] Payload payload_in(const Page& page) const {
    Payload payload = payload_;
    payload.weights = page.field(head_bytes_, payload_.weights);
    payload.values = page.field(values_at_, payload_.values);
    return payload;
  }

  /// Returns the cells.
  const i32* read(const Page& page, i64 first, int n, i32* cell, StripArray<double>* fraction) const {
    if (head_bytes_ == 4) return load<i32>(page.field<i32>(0), 0, first, n, cell);
    if (head_bytes_ == 16)
      unpack<u32>(page, first, n, cell, fraction);
    else
      unpack<u64>(page, first, n, cell, fraction);
    return cell;
  }

 private:
  static bool alike(const Column& a, const Column& b) {
    return a.type == b.type && a.components == b.components && a.is_array() == b.is_array() && a.constant == b.constant;
  }

  /// Added to a fraction, it leaves the fraction's bits at the end of the mantissa.
  [[nodiscard]] double shifter() const { return power_of_two(52 - fraction_bits_); }

  /// The head of a row that spreads is four words: its cell and three fractions.
  template <class Word>
  const Word* pack(const i32* cell, const StripArray<double>* fraction, int n, Word* heads) const {
    const double shift = shifter();
    vectorised([=] {
      SCATTER_SIMD
      for (i64 i = 0; i < n; ++i) {
        heads[4 * i] = static_cast<Word>(cell[i]);
        for (int a = 0; a < 3; ++a) heads[4 * i + a + 1] = static_cast<Word>(bit_cast<u64>(fraction[a][i] + shift));
      }
    });
    return heads;
  }

  template <class Word>
  void unpack(const Page& page, i64 first, int n, i32* cell, StripArray<double>* fraction) const {
    constexpr i64 kHead = 4 * sizeof(Word);
    alignas(64) Word staging[4 * kStripRows];
    Word* const heads = staging;
    const std::byte* const records = page.records + first * page.record_bytes;
    const i64 stride = page.record_bytes;
    const double shift = shifter();
    vectorised([=] {
      SCATTER_UNROLL
      for (i64 i = 0; i < n; ++i) std::memcpy(heads + 4 * i, records + i * stride, kHead);
      SCATTER_SIMD
      for (i64 i = 0; i < n; ++i) {
        cell[i] = static_cast<i32>(heads[4 * i]);
        for (int a = 0; a < 3; ++a)
          fraction[a][i] = bit_cast<double>(bit_cast<u64>(shift) | heads[4 * i + a + 1]) - shift;
      }
    });
  }

  Payload payload_;
  int fraction_bits_;
  i64 head_bytes_, values_at_;
};

}  // namespace scatter
