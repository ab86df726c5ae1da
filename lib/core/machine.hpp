// What schedules and memory plans need to know of the machine.
#pragma once

#include "core/numbers.hpp"

namespace scatter {

enum class VectorUnit : std::uint8_t { baseline, avx2, avx512 };

struct Machine {
  /// Bytes of the largest cache that a core has to itself, and of the one that cores share.
  i64 core_cache = kMiB, shared_cache = 32 * kMiB;
  VectorUnit vector_unit = VectorUnit::baseline;
  /// A CPU that takes the paths which are made for a GPU.
  bool acts_as_device = false;

  bool operator==(const Machine&) const = default;
};

/// Found out when the program starts. Tests assign another, so that small inputs take every path.
extern Machine this_machine;

std::string vector_unit_name();

/// The maker's name for the processor, or its architecture where it has none.
std::string cpu_name();
/// All that the machine has, of which this process may be allowed only some.
int core_count();

}  // namespace scatter
