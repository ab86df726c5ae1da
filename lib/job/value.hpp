// Reads typed values out of the tree, with errors that say where.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "job/job.hpp"
#include "job/keys.hpp"
#include "job/tree.hpp"

namespace scatter::job {

struct Unit {
  const char* name;
  double factor;
};

/// A node, its dotted path and its entry in the table of keys.
class Value {
 public:
  /// The whole document. The lines of the keys that are read go into `job`.
  Value(const Node& root, Job& job);

  [[noreturn]] void fail(const std::string& reason) const;
  [[nodiscard]] const Node& node() const { return *node_; }
  [[nodiscard]] bool from_command_line() const { return node_->line == 0; }

  /// As a map: refuses unknown keys and missing ones.
  [[nodiscard]] Value checked() const { return checked(*key_->keys); }
  /// As a result, whose `kind` decides its keys.
  [[nodiscard]] Value checked_result() const;
  /// An entry of a checked map.
  [[nodiscard]] std::optional<Value> find(const std::string& name) const;
  [[nodiscard]] Value require(const std::string& name, const std::string& why = "") const;
  /// Fails if the map has this entry.
  void forbid(const std::string& name, const std::string& why) const;

  /// The entries of a map whose keys are the user's own.
  [[nodiscard]] std::vector<Value> entries() const;
  /// The items of a list. Where the key allows it, one value is a list of one.
  [[nodiscard]] std::vector<Value> items(std::size_t least, std::size_t most) const;

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] Number number() const;
  [[nodiscard]] double real() const { return number().as<double>(); }
  /// A real number that bounds a bin or a cell, so an integer must not be rounded.
  [[nodiscard]] double edge() const;
  [[nodiscard]] i64 count(i64 least, i64 most = i64{1} << 62) const;
  [[nodiscard]] bool flag() const;
  /// A positive number followed by one of `units`, times that unit's factor.
  [[nodiscard]] double quantity(std::initializer_list<Unit> units, const std::string& example) const;
  /// A column's text, or a list of them as a vector.
  [[nodiscard]] expression::Source source() const;
  [[nodiscard]] ColumnSpec column() const;

  template <class Choice = std::size_t>
  [[nodiscard]] Choice choice() const {
    return static_cast<Choice>(position_of_choice());
  }

  /// Sets `target` to the choice under `name`, if the map has it.
  template <class Choice>
  void read_choice(const std::string& name, Choice& target) const {
    if (const auto value = find(name)) target = value->choice<Choice>();
  }

 private:
  [[nodiscard]] Value checked(const Keys& keys) const;
  [[nodiscard]] Value child(const Node& node, const std::string& step, const Key* key) const;
  [[nodiscard]] std::size_t position_of_choice() const;
  [[noreturn]] void expected(const std::string& what) const;

  const Node* node_;
  Job* job_;
  std::string path_;
  const Key* key_ = nullptr;
  const Keys* keys_ = nullptr;
};

/// Reads `from` and `let`, of the job or of a result, over those that `result` has.
void parse_names(const Value& map, ResultSpec& result);

/// `result` has what the top level of the job gives to all results.
ResultSpec parse_result(const Value& entry, ResultSpec result);

}  // namespace scatter::job
