// Every file that a job's numbers come from: its inputs, and the files that those refer to.
#pragma once

#include <map>
#include <set>

#include "input/binding.hpp"
#include "input/files.hpp"

namespace scatter::input {

class Sources {
 public:
  explicit Sources(const std::vector<std::filesystem::path>& inputs);

  /// Adds the files behind the columns that were found in input number `file`. Throws an Error if they lack rows,
  /// or if `counts_rows` and one of them is an input too.
  void add(std::size_t file, const Binding& binding, bool counts_rows);

  /// The inputs come first.
  [[nodiscard]] const std::vector<SourceFile>& all() const { return files_; }

 private:
  std::vector<SourceFile> files_;
  std::map<FileIdentity, std::size_t> positions_;
  /// The parts of datasets that have been checked, in the input that was last added to.
  std::size_t checked_file_ = 0;
  std::set<std::tuple<std::string, Shape, Shape>> checked_;
};

}  // namespace scatter::input
