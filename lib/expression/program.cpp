#include "expression/program.hpp"

#include <cstring>
#include <tuple>

namespace scatter::expression {

Program::Program(const std::vector<Components>& columns) {
  std::vector<Expression> roots;
  for (const Components& column : columns) {
    if (!is_passed_on(column)) roots.insert(roots.end(), column.begin(), column.end());
  }
  const std::map<const Node*, std::size_t> step_of = add_steps(roots);
  std::map<std::vector<std::size_t>, i64> stored_columns;
  for (const Components& column : columns) {
    Output& output = outputs_.emplace_back(Output{column});
    if (is_passed_on(column)) continue;
    std::vector<std::size_t> steps;
    for (const Expression& node : column) steps.push_back(step_of.at(node.get()));
    if (!stored_columns.contains(steps)) stored_columns[steps] = store(steps);
    output.stored = stored_columns[steps];
  }
  assign_scratch();
}

/// Nodes that do the same to the same arguments get one step.
std::map<const Node*, std::size_t> Program::add_steps(const std::vector<Expression>& roots) {
  std::map<const Node*, std::size_t> step_of;
  std::map<std::tuple<std::uintptr_t, std::vector<std::size_t>, std::string, int, u64>, std::size_t> known;
  for_each_node(roots, [&](const Expression& node) {
    Step step{node};
    for (const Expression& argument : node->arguments) step.arguments.push_back(step_of.at(argument.get()));
    const auto [entry, is_new] = known.try_emplace({reinterpret_cast<std::uintptr_t>(node->loop), step.arguments,
                                                    node->input ? node->input->name : "", node->component, node->bits},
                                                   steps_.size());
    if (is_new) steps_.push_back(std::move(step));
    step_of[node.get()] = entry->second;
  });
  return step_of;
}

/// Gives the steps neighbouring stored components, and returns the first.
i64 Program::store(const std::vector<std::size_t>& steps) {
  const i64 first = stored_components_;
  for (const std::size_t index : steps) {
    const bool writes_directly = steps_[index].node->loop != nullptr && steps_[index].stored == kNone;
    Step& writer = writes_directly ? steps_[index] : steps_.emplace_back(Step{nullptr, {index}});
    writer.stored = stored_components_++;
  }
  return first;
}

/// A scratch array is used again after the last step that reads it.
void Program::assign_scratch() {
  std::vector<std::size_t> last_reader(steps_.size());
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    for (const std::size_t argument : steps_[index].arguments) last_reader[argument] = index;
  }
  std::vector<i64> unused;
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    Step& step = steps_[index];
    if (step.stored == kNone) {
      if (unused.empty() || step.node->is_constant()) unused.push_back(scratch_arrays_++);
      step.scratch = unused.back();
      unused.pop_back();
    }
    for (const std::size_t argument : step.arguments) {
      const Step& source = steps_[argument];
      if (last_reader[argument] != index || source.scratch == kNone || source.node->is_constant()) continue;
      unused.push_back(source.scratch);
      last_reader[argument] = steps_.size();
    }
  }
}

void Program::compute(const std::vector<Column>& inputs, std::byte* stored, i64 rows, i64 first, i64 count) const {
  const StandardArithmetic arithmetic;
  const auto scratch = std::make_unique_for_overwrite<u64[]>(static_cast<std::size_t>(scratch_arrays_ * kRowsAtOnce));
  std::vector<const void*> numbers(steps_.size());
  for (i64 row = first; row < first + count; row += kRowsAtOnce) {
    const auto length = static_cast<int>(std::min<i64>(kRowsAtOnce, first + count - row));
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      const Step& step = steps_[index];
      void* out = step.stored != kNone ? static_cast<void*>(stored + 8 * (step.stored * rows + row))
                                       : scratch.get() + step.scratch * kRowsAtOnce;
      numbers[index] = out;
      if (!step.node) {
        std::memcpy(out, numbers[step.arguments[0]], 8 * static_cast<std::size_t>(length));
      } else if (step.node->loop != nullptr) {
        std::array<const void*, kMaxArguments> arguments{};
        for (std::size_t k = 0; k < step.arguments.size(); ++k) arguments[k] = numbers[step.arguments[k]];
        step.node->loop(arguments.data(), out, length);
      } else if (step.node->input) {
        numbers[index] = load_widened(inputs[index], row, length, out);
      } else if (row == first) {
        std::fill_n(static_cast<u64*>(out), length, step.node->bits);
      }
    }
  }
}

std::vector<Column> Program::run(const ColumnOf& column_of, i64 count, HostBuffers& buffers) const {
  std::byte* stored = nullptr;
  if (!steps_.empty()) {
    stored = buffers.next(std::max<i64>(count, 1) * bytes_per_row());
    std::vector<Column> inputs(steps_.size());
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      const Expression& node = steps_[index].node;
      if (node && node->input) inputs[index] = column_of(*node->input).component(node->component);
    }
    in_ranges(count, kRowsPerTask, [&](i64 first, i64 length) { compute(inputs, stored, count, first, length); });
  }

  std::vector<Column> columns;
  for (const Output& output : outputs_) {
    Column& column = columns.emplace_back();
    if (output.components.empty()) continue;
    const Node& head = *output.components[0];
    if (output.stored != kNone) {
      column = Column(stored + 8 * output.stored * count, type_of(head.kind), count);
      if (output.components.size() > 1) column.component_stride = 8 * count;
    } else {
      column = head.input ? column_of(*head.input).component(head.component) : Column(head.constant());
    }
    column.components = static_cast<int>(output.components.size());
  }
  return columns;
}

}  // namespace scatter::expression
