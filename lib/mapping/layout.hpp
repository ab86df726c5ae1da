// What an engine keeps for each slot, and where it lies in the engine's output.
#pragma once

#include "core/strip.hpp"

namespace scatter {

/// What a row adds, from its weight w and value v. Without weights, w is 1.
enum class Term : std::uint8_t {
  value,
  weight,
  weighted_value,  ///< w * v, rounded
  weight_squared,
  first_moment,  ///< w v and w v^2: unrounded for `exact`, else about the slot's pivot
  second_moment,
  pivot,  ///< v, unless w is 0
  one,
};

/// One number for each slot: output cell `offset + slot * stride`.
struct Channel {
  Term term;
  int component;
  i64 offset;
  i64 stride;
};

/// An engine's output is a few arrays, its fields, one after another.
struct Layout {
  struct Field {
    Term term = Term::value;
    int components = 1;
  };
  i64 slots = 0;
  Field fields[5] = {};
  int field_count = 0, channels = 0;

  Layout& append(Term term, int components = 1) {
    fields[field_count++] = {term, components};
    channels += components;
    return *this;
  }

  [[nodiscard]] Layout first_field() const { return Layout{slots}.append(fields[0].term, fields[0].components); }
  [[nodiscard]] SCATTER_INLINE i64 cells() const { return slots * channels; }

  [[nodiscard]] SCATTER_INLINE Channel channel(int index) const {
    int field = 0, before = 0;
    while (index >= before + fields[field].components) before += fields[field++].components;
    return {fields[field].term, index - before, before * slots + index - before, fields[field].components};
  }
};

}  // namespace scatter
