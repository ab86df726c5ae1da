// The steps of `steps: separate`: which rows belong to which moment, and in what order the moments come.
#pragma once

#include <map>

#include "hdf5/handle.hpp"
#include "input/input.hpp"

namespace scatter::input {

class SeriesFinder {
 public:
  /// Notes the steps that a file holds. Call it for each file in turn.
  void enter(const std::filesystem::path& path, hid_t file);

  /// The step, as numbered until `finish`, of rows in the file that was entered last. `moment` is their species'.
  [[nodiscard]] std::size_t step_of(const std::optional<Moment>& moment) const;

  /// Puts the steps in order, and the segments with them.
  std::vector<Moment> finish(std::vector<Segment>& segments) const;

 private:
  struct Step {
    Moment moment;
    std::filesystem::path file;
  };

  std::vector<Step> steps_;
  /// Positions in `steps_`: by iteration, by what the names of a snapshot's pieces share, and for the last file.
  std::map<i64, std::size_t> iterations_;
  std::map<std::filesystem::path, std::size_t> snapshots_;
  std::vector<std::size_t> in_file_;
};

}  // namespace scatter::input
