// What a file holds, for someone who is about to write a job.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "input/particles/species.hpp"

namespace scatter::input {

struct ColumnEntry {
  std::string path{};
  /// The axes of the dataset as its writer shows them, then those of array members. Empty for an openPMD constant.
  Shape shape{};
  std::string type{};
  /// Such as "chunks (1000), shuffle, gzip".
  std::string storage{};
  Meaning meaning{};
  /// The path of its first (N) column. It is `path` with an index for each further axis.
  std::string first_column{};
  bool is_field = false;
  /// It was never written, or only gives the coordinates of another dataset's axis.
  bool is_auxiliary = false;
};

struct SpeciesEntry {
  SpeciesName id{};
  i64 rows = 0;
};

struct Inventory {
  std::filesystem::path file{};
  std::vector<std::string> formats{};
  /// Of a snapshot.
  i64 pieces = 1;
  std::vector<SpeciesEntry> species{};
  std::vector<ColumnEntry> columns{};
  /// Why each other dataset or field cannot be used.
  std::vector<std::string> problems{};
};

Inventory take_inventory(const std::filesystem::path& file);

/// The inventory as YAML comments.
std::string describe(const Inventory& inventory);

/// A job that runs on the file, or a comment if it has nothing to read. It samples rows, so it needs Kokkos.
std::string starter_job(const Inventory& inventory);

/// "(3, 4)"
std::string shape_text(const Shape& shape);

}  // namespace scatter::input
