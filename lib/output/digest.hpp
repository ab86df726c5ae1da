// The hash that names an array's bits.
#pragma once

#include <memory>
#include <scatter/accumulator.hpp>
#include <string>
#include <vector>

#include "core/numbers.hpp"

struct XXH3_state_s;

namespace scatter {

/// XXH3-128 of a line such as "float64 4 3\n", then of the values in row-major order.
class Digest {
 public:
  Digest(Type type, const std::vector<i64>& shape);

  void add(const void* values, i64 bytes);
  /// 32 hexadecimal digits.
  [[nodiscard]] std::string text() const;

 private:
  std::shared_ptr<XXH3_state_s> state_;
};

/// The digest of a whole array in host memory.
std::string digest_of(const Array& array);

}  // namespace scatter
