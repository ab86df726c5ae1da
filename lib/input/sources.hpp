// Every file that a job's numbers come from: its inputs, and the files that those refer to.
#pragma once

#include <map>
#include <set>

#include "input/binding.hpp"
#include "input/files.hpp"
#include "input/storage/holders.hpp"

namespace scatter::input {

class Sources {
 public:
  explicit Sources(const std::vector<std::filesystem::path>& inputs);

  /// Adds the files behind the columns that were found in input number `file`. Throws an Error if they lack rows,
  /// or if the rows of `result` come through another input too. The rows of `initial` belong to no result.
  void add(std::size_t file, const Binding& binding, std::optional<std::size_t> result);

  /// The inputs come first.
  [[nodiscard]] const std::vector<SourceFile>& all() const { return files_; }

 private:
  std::vector<SourceFile> files_;
  std::map<FileIdentity, std::size_t> positions_;
  /// The holders of the parts of datasets that have been checked, in the input that was last added to.
  std::size_t checked_file_ = 0;
  std::map<std::tuple<std::string, Shape, Shape>, std::vector<Holder>> checked_;
  /// The input through which a result has read some numbers, by a list of where they all lie.
  std::map<std::pair<std::size_t, std::set<std::pair<FileIdentity, std::string>>>, std::size_t> readers_;
};

}  // namespace scatter::input
