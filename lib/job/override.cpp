// --set dotted.key=value
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "job/tree.hpp"

namespace scatter::job {
namespace {

using Kind = Node::Kind;

void clear_lines(Node& node) {
  node.line = 0;
  for (Node& child : node.children) clear_lines(child);
}

/// The first step of `path` in `parent`. A result's name may hold dots, so the longest key that exists wins.
std::string first_step(const Node& parent, const std::string& path) {
  std::string step = path.substr(0, path.find('.'));
  for (const Node& child : parent.children) {
    if (child.key.size() > step.size() && (path + ".").starts_with(child.key + ".")) step = child.key;
  }
  return step;
}

/// The position of `step` among the children, which is their number if it is new.
std::size_t position_of(const Node& parent, const std::string& step, const std::string& path) {
  const std::size_t size = parent.children.size();
  if (parent.kind == Kind::map) {
    const Node* child = parent.find(step);
    return child == nullptr ? size : static_cast<std::size_t>(child - parent.children.data());
  }
  std::size_t item = 0;
  const char* end = step.data() + step.size();
  const auto parsed = std::from_chars(step.data(), end, item);
  if (parsed.ec != std::errc{} || parsed.ptr != end || item > size) {
    throw located_error("", 0, path, fmt::format("this is a list of {}; name an item by its number, from 0", size));
  }
  return item;
}

void assign(Node& parent, const std::string& walked, const std::string& rest, Node value) {
  const std::string step = first_step(parent, rest);
  const std::string path = join_path(walked, step);
  if (step.empty()) throw located_error("", 0, path, "a key is missing between the dots");
  if (parent.kind == Kind::scalar) throw located_error("", 0, path, walked + " is a single value, with no parts");
  if (parent.kind == Kind::null) parent.kind = step == "0" ? Kind::list : Kind::map;

  const std::size_t position = position_of(parent, step, path);
  const bool exists = position < parent.children.size();
  if (!exists && value.kind == Kind::null) throw located_error("", 0, path, "the job has no such key to remove");
  if (!exists) parent.children.push_back({.key = parent.kind == Kind::map ? step : ""});

  Node& child = parent.children[position];
  if (step.size() < rest.size()) {
    assign(child, path, rest.substr(step.size() + 1), std::move(value));
  } else if (value.kind == Kind::null) {
    parent.children.erase(parent.children.begin() + static_cast<i64>(position));
  } else {
    value.key = child.key;
    child = std::move(value);
  }
}

}  // namespace

void apply_override(Node& root, const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos) throw UsageError("--set " + assignment + ": expected dotted.key=value");
  const std::string path = assignment.substr(0, equals);
  const std::string text = assignment.substr(equals + 1);
  if (static_cast<std::size_t>(std::ranges::count(path, '.')) >= kMaxDepth) {
    throw UsageError(fmt::format("--set: the key is nested more than {} levels deep", kMaxDepth));
  }

  // The shell has done the quoting, so only a list, a map or a quoted text is read as YAML.
  Node value;
  if (text.find_first_of("[{\"'") == 0) {
    value = parse_tree(text, "--set " + path);
  } else if (!text.empty() && text != "null") {
    value = {.kind = Kind::scalar, .text = text};
  }
  clear_lines(value);
  assign(root, "", path, std::move(value));
}

}  // namespace scatter::job
