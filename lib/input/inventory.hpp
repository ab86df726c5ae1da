// What a file holds, for someone who is about to write a job.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "input/species.hpp"

namespace scatter::input {

struct ColumnEntry {
  std::string path{};
  /// The axes of the dataset, then those of array members. Empty for an openPMD constant.
  hdf5::Shape shape{};
  std::string type{};
  /// Such as "chunks (1000), shuffle, gzip".
  std::string storage{};
};

struct SpeciesEntry {
  SpeciesName id{};
  i64 rows = 0;
};

struct Inventory {
  std::filesystem::path file{};
  std::string format{};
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

/// A job that runs on the file, or a comment if it has nothing to read. It samples positions, so it needs Kokkos.
std::string starter_job(const Inventory& inventory);

/// Text as a YAML scalar on one line.
std::string yaml_text(const std::string& text);

}  // namespace scatter::input
