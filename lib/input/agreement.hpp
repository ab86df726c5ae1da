// Whether the rows of a job's files can be joined: they must be of one moment, in one unit and under one name.
#pragma once

#include <map>
#include <set>

#include "input/binding.hpp"

namespace scatter::input {

/// Each function throws an Error that names both sides.
class Agreement {
 public:
  explicit Agreement(const Job& job) : job_(job) {}

  /// Call it once for each file.
  void check_time(hid_t file);
  void check_columns(std::size_t result, const Binding& binding, const Species& species);

 private:
  struct Statement {
    std::string file{}, column{}, text{};
  };
  using Key = std::pair<std::size_t, std::string>;

  void check_iterations(hid_t file);

  const Job& job_;
  /// What the first file to state one says, by result and by the column's path from its species.
  std::map<Key, Statement> units_, names_;
  std::optional<std::pair<std::string, double>> time_;
  std::optional<std::pair<std::string, Moment>> iteration_;
};

}  // namespace scatter::input
