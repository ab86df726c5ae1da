// Computes many expressions together, on the host's threads. What they have in common is computed once.
#pragma once

#include <array>
#include <map>

#include "expression/host_buffers.hpp"
#include "expression/node.hpp"

namespace scatter::expression {

class Program {
 public:
  using ColumnOf = std::function<Column(const Input&)>;

  explicit Program(const std::vector<Components>& columns);

  /// The columns, for `count` rows of the inputs. One that is an input or a constant is passed on as it is.
  /// The others are valid until `buffers` is used again.
  [[nodiscard]] std::vector<Column> run(const ColumnOf& column_of, i64 count, HostBuffers& buffers) const;

  /// What `run` takes of `buffers` for each row, and what each thread takes besides.
  [[nodiscard]] i64 bytes_per_row() const { return 8 * stored_components_; }
  [[nodiscard]] i64 bytes_per_thread() const { return 8 * kRowsAtOnce * scratch_arrays_; }

 private:
  /// Few enough for the arrays of a typical expression to stay in the first cache.
  static constexpr int kRowsAtOnce = 512;
  static constexpr i64 kNone = -1;

  /// Computes one node, or copies its only argument if it has no node. A constant is only filled in once.
  struct Step {
    Expression node{};
    std::vector<std::size_t> arguments{};
    /// Where its numbers go: a stored component, or else a scratch array.
    i64 stored = kNone, scratch = kNone;
  };

  struct Output {
    Components components{};
    /// The first of its stored components; kNone if it is passed on.
    i64 stored = kNone;
  };

  std::map<const Node*, std::size_t> add_steps(const std::vector<Expression>& roots);
  i64 store(const std::vector<std::size_t>& steps);
  void assign_scratch();
  void compute(const std::vector<Column>& inputs, std::byte* stored, i64 rows, i64 first, i64 count) const;

  std::vector<Step> steps_;
  std::vector<Output> outputs_;
  i64 stored_components_ = 0, scratch_arrays_ = 0;
};

}  // namespace scatter::expression
