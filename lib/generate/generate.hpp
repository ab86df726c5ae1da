// Synthetic input. The same request gives the same bytes on any number of threads.
#pragma once

#include <filesystem>

#include "core/numbers.hpp"

namespace scatter::generate {

enum class Content : std::uint8_t { particles, indices, events };
enum class Distribution : std::uint8_t { uniform, clustered, ordered, zipf, sorted };

struct Request {
  Content content = Content::particles;
  /// `clustered` and `ordered` are for particles, `zipf` and `sorted` for indices.
  Distribution distribution = Distribution::uniform;
  i64 rows = 1'000'000;
  u64 seed = 1;
  Type dtype = Type::float32;
  /// The level; 0 for contiguous datasets.
  int gzip = 0;

  double box = 100;
  /// Indices and detector pixels are below this.
  i64 size = 1000;
  /// C for (N,C) values, 0 for (N).
  int components = 0;
  /// Values and masses are spread over this many powers of ten.
  double decades = 0;
};

/// Writes the file in bounded memory, and replaces any at `path` only once it is whole.
void write_file(const Request& request, const std::filesystem::path& path);

}  // namespace scatter::generate
