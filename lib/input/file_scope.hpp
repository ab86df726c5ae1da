// What the names in a result's expressions mean in one file.
#pragma once

#include "input/particles/species.hpp"

namespace scatter::input {

class FileScope : public expression::Scope {
 public:
  /// Relative paths start at `from`, or at the species if that is empty.
  FileScope(const Species& species, std::string from) : species_(species), from_(std::move(from)) {}

  Formula column(const std::string& path) override;
  std::vector<Number> attribute(const std::string& path) override;
  double period(const std::string& axis, std::optional<std::size_t> position) override;

  /// The paths of the columns that have been found.
  [[nodiscard]] const std::vector<std::string>& found() const { return found_; }

 private:
  const Species& species_;
  std::string from_;
  std::vector<std::string> found_;
};

/// The edge of a species' box along an axis such as "z", or else along the one at `position`; 0 if it has none.
double box_edge(const Species& species, const std::string& axis, std::optional<std::size_t> position);

}  // namespace scatter::input
