// What a row keeps while it waits in a bucket: its cell in the tile, its fractions if it spreads, and
// its weight and values as they were stored.
#pragma once

#include "mapping/points.hpp"
#include "strategies/exact/buckets.hpp"

namespace scatter {

class RecordFormat {
 public:
  explicit RecordFormat(const Source& source) : payload_(source), fraction_bits_(source.grid.fraction_bits) {
    for (int a = 0; a < 3; ++a) first_axis_ += source.grid.axes[a].width == 1 ? 1 : 0;
    weights_at_ = fraction_at(3);
    values_at_ = weights_at_ + record_bytes_of(source.weights);
  }

  [[nodiscard]] i64 bytes() const { return values_at_ + record_bytes_of(payload_.values); }

  /// The most that any batch of this source can take.
  static i64 most_bytes(const Source& source) {
    return RecordFormat(source).fraction_at(3) + i64{8} * (source.layout.fields[0].components + 1);
  }

  /// Whether the records of these rows can share buckets with ours.
  [[nodiscard]] bool suits(const Source& rows) const {
    return alike(rows.weights, payload_.weights) && alike(rows.values, payload_.values);
  }

  void write(const RecordPlaces& places, const Source& rows, i64 first, int n, const i32* cell,
             const Lanes<double>* fraction) const {
    places.put(0, cell, n);
    for (int a = first_axis_; a < 3; ++a) {
      if (fraction_bits_ <= 32)
        write_fractions<u32>(places, a, fraction[a], n);
      else
        write_fractions<u64>(places, a, fraction[a], n);
    }
    places.put(weights_at_, rows.weights, first, n);
    places.put(values_at_, rows.values, first, n);
  }

  [[nodiscard]] Payload payload_in(const Page& page) const {
    Payload payload = payload_;
    payload.weights = page.field(weights_at_, payload_.weights);
    payload.values = page.field(values_at_, payload_.values);
    return payload;
  }

  void read_fractions(const Page& page, i64 first, int n, Lanes<double>* fraction) const {
    for (int a = first_axis_; a < 3; ++a) {
      if (fraction_bits_ <= 32)
        read_fractions<u32>(page, a, first, n, fraction[a]);
      else
        read_fractions<u64>(page, a, first, n, fraction[a]);
    }
  }

 private:
  static bool alike(const Column& a, const Column& b) {
    return a.type == b.type && a.components == b.components && a.is_array() == b.is_array() && a.constant == b.constant;
  }

  [[nodiscard]] i64 fraction_at(int axis) const { return 4 + i64{axis - first_axis_} * (fraction_bits_ <= 32 ? 4 : 8); }

  /// Added to a fraction, it leaves the fraction's bits at the end of the mantissa.
  [[nodiscard]] double shifter() const { return power_of_two(52 - fraction_bits_); }

  template <class Word>
  void write_fractions(const RecordPlaces& places, int axis, const double* fraction, int n) const {
    Lanes<Word> words;
    const double shift = shifter();
    fill_lanes<Word>(words, n, [=](int i) { return static_cast<Word>(bit_cast<u64>(fraction[i] + shift)); });
    places.put<Word>(fraction_at(axis), words, n);
  }

  template <class Word>
  void read_fractions(const Page& page, int axis, i64 first, int n, double* fraction) const {
    Lanes<Word> words;
    const Word* word = load<Word>(page.field<Word>(fraction_at(axis)), 0, first, n, words);
    const double shift = shifter();
    fill_lanes(fraction, n, [=](int i) { return bit_cast<double>(bit_cast<u64>(shift) | word[i]) - shift; });
  }

  Payload payload_;
  int fraction_bits_;
  int first_axis_ = 0;
  i64 weights_at_, values_at_;
};

}  // namespace scatter
