#include "job/tree.hpp"

#include <fmt/core.h>
#include <yaml-cpp/binary.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/node/node.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>

#include "text/text.hpp"

namespace scatter::job {
namespace {

using Kind = Node::Kind;

constexpr const char* kAskForQuotes = "put the whole expression in quotes";

i64 open_brackets(const std::string& text) { return std::ranges::count(text, '(') - std::ranges::count(text, ')'); }

/// Counted from 0.
std::string line_at(const std::string& text, int number) {
  std::istringstream lines(text);
  std::string line;
  for (int k = 0; k <= number; ++k) std::getline(lines, line);
  return line;
}

/// Builds the tree from the parser's events, so that a limit stops the work as soon as it is passed.
class TreeBuilder : public YAML::EventHandler {
 public:
  TreeBuilder(const std::string& text, std::string source) : text_(text), source_(std::move(source)) {}

  Node take() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add_leaf({.line = mark.line + 1}, anchor); }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    // YAML takes a leading ! for a tag, and would drop the negation.
    const bool has_bare_tag =
        tag == "!" && text_.compare(std::min(static_cast<std::size_t>(mark.pos), text_.size()), 2, "! ") == 0;
    if (has_bare_tag || (tag.size() > 1 && tag[0] == '!'))
      fail(mark.line + 1, std::string("YAML reads a leading ! as a tag; write `not`, or ") + kAskForQuotes);
    // The parser gives the escapes \_ and \N as Latin-1 bytes.
    Node node{.kind = Kind::scalar, .line = mark.line + 1, .text = as_utf8(text)};
    if (tag == "tag:yaml.org,2002:binary") {
      const std::vector<unsigned char> bytes = YAML::DecodeBase64(text);
      node.text.assign(bytes.begin(), bytes.end());
    }
    add_leaf(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) fail(mark.line + 1, "an alias cannot stand inside its own anchor");
    count(found->second, open_.size(), mark.line + 1);
    add(found->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open({.kind = Kind::list, .line = mark.line + 1}, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open({.kind = Kind::map, .line = mark.line + 1}, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Node node;
    YAML::anchor_t anchor;
    /// The key whose value comes next.
    std::optional<Node> key{};
    std::map<std::string, int> key_lines{};
    std::vector<Node> merged{};
  };

  [[noreturn]] void fail(int line, const std::string& reason) const {
    std::string path;
    for (const Open& level : open_) {
      if (level.key) path = join_path(path, level.key->text);
      if (level.node.kind == Kind::list) path = join_path(path, std::to_string(level.node.children.size()));
    }
    throw located_error(source_, line, path, reason);
  }

  void count(const Node& node, std::size_t depth, int line) {
    if (depth > kMaxDepth) fail(line, fmt::format("the job is nested more than {} levels deep", kMaxDepth));
    values_ += 1 + static_cast<i64>((node.key.size() + node.text.size()) / 64);
    if (values_ > kMaxValues) {
      fail(line, fmt::format("with its aliases expanded, the job has more than {} values", kMaxValues));
    }
    for (const Node& child : node.children) count(child, depth + 1, line);
  }

  void add_leaf(Node node, YAML::anchor_t anchor) {
    count(node, open_.size(), node.line);
    add(std::move(node), anchor);
  }

  void open(Node node, YAML::anchor_t anchor) {
    count(node, open_.size(), node.line);
    open_.push_back({std::move(node), anchor});
  }

  void close() {
    const Node* cut = nullptr;
    for (const Node& child : open_.back().node.children) {
      if (cut != nullptr && open_brackets(child.key + child.text) < 0)
        throw located_error(source_, cut->line, "",
                            fmt::format("YAML has cut '{}' at a comma; {}", cut->text, kAskForQuotes));
      if (open_brackets(child.text) > 0) cut = &child;
    }
    Open level = std::move(open_.back());
    open_.pop_back();
    for (Node& map : level.merged) {
      for (Node& entry : map.children) {
        if (level.key_lines.emplace(entry.key, entry.line).second) level.node.children.push_back(std::move(entry));
      }
    }
    add(std::move(level.node), level.anchor);
  }

  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      count(node, 0, node.line);
      anchors_[anchor] = node;
    }
    if (open_.empty()) {
      if (node.kind == Kind::null) return;
      if (root_.kind != Kind::null) fail(node.line, "a second document begins here, and a job file holds one");
      root_ = std::move(node);
    } else if (open_.back().node.kind == Kind::list) {
      open_.back().node.children.push_back(std::move(node));
    } else if (open_.back().key) {
      add_value(open_.back(), std::move(node));
    } else {
      add_key(open_.back(), std::move(node));
    }
  }

  void add_key(Open& map, Node key) const {
    if (key.kind != Kind::scalar) fail(key.line, "a key must be a plain name");
    const auto [earlier, fresh] = map.key_lines.emplace(key.text, key.line);
    map.key = std::move(key);
    if (!fresh) fail(map.key->line, fmt::format("duplicate key; it is also on line {}", earlier->second));
  }

  void add_value(Open& map, Node value) const {
    value.line = map.key->line;
    value.key = map.key->text;
    if (value.key != "<<") {
      map.node.children.push_back(std::move(value));
    } else if (value.kind == Kind::list) {
      map.merged = std::move(value.children);
    } else {
      map.merged.push_back(std::move(value));
    }
    for (const Node& other : map.merged) {
      if (map.key->text == "<<" && other.kind != Kind::map) fail(map.key->line, "only maps can be merged");
    }
    map.key.reset();
  }

  const std::string& text_;
  std::string source_;
  Node root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  i64 values_ = 0;
};

/// For a text that did not parse: throws if it has a likely cause that an editor does not show.
void blame_white_space(const std::string& text, const std::string& source) {
  std::istringstream lines(text);
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    const auto blame = [&](const char* cause) { throw located_error(source, number, "", cause); };
    if (line.find('\r') < line.find_last_not_of(std::string_view("\r\0", 2)))
      blame("lines end with a bare CR; YAML needs LF or CRLF");
    const std::size_t content = line.find_first_not_of(" \t\r");
    if (content == std::string::npos || line[content] == '#') continue;
    if (line.find('\t') < content) blame("this line is indented with a tab; YAML needs spaces");
    if (line.find("\xc2\xa0") < line.find('#')) blame("this line has a no-break space; YAML needs plain spaces");
  }
}

}  // namespace

const Node* Node::find(const std::string& name) const {
  const auto found = std::ranges::find(children, name, &Node::key);
  return found == children.end() ? nullptr : &*found;
}

Node parse_tree(const std::string& text, const std::string& source) {
  std::istringstream stream(text);
  TreeBuilder builder(text, source);
  try {
    YAML::Parser parser(stream);
    // The parser can report empty documents without end, at a stray comma.
    int documents = 0;
    while (parser.HandleNextDocument(builder)) {
      if (++documents > 8) throw UsageError(source + ": not valid YAML: stray text after the document");
    }
  } catch (const YAML::Exception& error) {
    blame_white_space(text, source);
    const bool alias = error.msg.find("anchor") != std::string::npos || error.msg.find("alias") != std::string::npos;
    const bool has_signs = line_at(text, error.mark.line).find_first_of("[!") != std::string::npos;
    const std::string hint =
        has_signs ? fmt::format(" (if an expression has brackets or begins with !, {})", kAskForQuotes) : "";
    throw located_error(source, std::max(error.mark.line + 1, 1), "",
                        "not valid YAML: " + error.msg + (alias ? " (a glob that begins with * needs quotes)" : hint));
  }
  Node root = builder.take();
  if (root.kind == Kind::null) blame_white_space(text, source);
  return root;
}

std::string place_in(const std::string& source, int line) {
  return line > 0 ? fmt::format("{}, line {}", source, line) : "--set";
}

UsageError located_error(const std::string& source, int line, const std::string& path, const std::string& reason) {
  return UsageError(place_in(source, line) + ": " + (path.empty() ? "" : path + ": ") + reason);
}

}  // namespace scatter::job
