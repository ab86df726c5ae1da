// A YAML document as plain values, with aliases and merges resolved.
#pragma once

#include <scatter/error.hpp>
#include <string>
#include <vector>

#include "core/numbers.hpp"

namespace scatter::job {

inline constexpr i64 kMaxFileBytes = kMiB;
inline constexpr std::size_t kMaxDepth = 32;
/// With aliases expanded. A long text counts once for every 64 bytes.
inline constexpr i64 kMaxValues = 1'000'000;

struct Node {
  enum class Kind : std::uint8_t { null, scalar, list, map };

  Kind kind = Kind::null;
  /// From 1; 0 for what came from the command line.
  int line = 0;
  /// Its name in the map that holds it.
  std::string key{};
  std::string text{};
  std::vector<Node> children{};

  [[nodiscard]] const Node* find(const std::string& name) const;
};

Node parse_tree(const std::string& text, const std::string& source);

/// Applies "dotted.key=value". An empty value removes the key.
void apply_override(Node& root, const std::string& assignment);

/// "SOURCE, line N", or "--set" for line 0.
std::string place_in(const std::string& source, int line);

/// "SOURCE, line N: PATH: REASON".
UsageError located_error(const std::string& source, int line, const std::string& path, const std::string& reason);

inline std::string join_path(const std::string& path, const std::string& key) {
  return path.empty() ? key : path + "." + key;
}

}  // namespace scatter::job
