#include "input/paths.hpp"

#include <algorithm>
#include <charconv>

#include "hdf5/file.hpp"
#include "text/text.hpp"

namespace scatter::input {

std::vector<std::string> path_steps(const std::string& path) {
  std::vector<std::string> steps;
  for (std::size_t first = 0, last = 0; first < path.size(); first = last + 1) {
    last = std::min(path.find('/', first), path.size());
    std::string step = path.substr(first, last - first);
    if (!step.empty() && step != ".") steps.push_back(std::move(step));
  }
  return steps;
}

std::string absolute_path(const std::string& group, const std::string& path) {
  std::string joined;
  const std::string whole = path.starts_with('/') ? path : group + "/" + path;
  for (const std::string& step : path_steps(whole)) joined.append("/").append(step);
  return joined.empty() ? "/" : joined;
}

std::optional<i64> whole_number(std::string_view step) {
  i64 number = 0;
  const auto [end, failure] = std::from_chars(step.data(), step.data() + step.size(), number);
  if (failure != std::errc{} || end != step.data() + step.size() || step.starts_with('-')) return std::nullopt;
  return number;
}

std::optional<std::string> find_link(hid_t group, const std::string& step) {
  if (hdf5::exists(group, step)) return step;
  for (const std::string& name : hdf5::children(group)) {
    if (as_utf8(name) == step) return name;
  }
  return std::nullopt;
}

}  // namespace scatter::input
