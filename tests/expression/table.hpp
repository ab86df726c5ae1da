// Columns in memory, for expressions to be computed on.
#pragma once

#include <cstring>

#include "catch.hpp"
#include "expression/interpreter.hpp"
#include "expression/program.hpp"

namespace scatter::test {

namespace ex = expression;

class Table : public ex::Scope {
 public:
  template <class T>
  void add(const std::string& name, const std::vector<T>& values, int width = 1) {
    std::vector<std::byte>& bytes = storage_[name];
    bytes.resize(values.size() * sizeof(T));
    std::memcpy(bytes.data(), values.data(), bytes.size());
    rows_ = std::ssize(values) / width;
    columns_[name] = Column(bytes.data(), type_of<T>(), rows_, width);
  }

  ex::Formula column(const std::string& path) override {
    if (!columns_.contains(path)) throw ex::NoSuchColumn("no column " + path, path, {"energy"});
    const Column& found = columns_.at(path);
    const auto input = std::make_shared<ex::Input>(ex::Input{path, found.type, found.components});
    std::vector<ex::Scalar> components;
    components.reserve(found.components);
    for (int k = 0; k < found.components; ++k) components.push_back({ex::component_of(input, k)});
    return ex::formula_of(components, found.components > 1);
  }
  std::vector<Number> attribute(const std::string& /*path*/) override { return {0.5}; }
  double period(const std::string& /*axis*/, std::optional<std::size_t> /*position*/) override { return 10; }

  /// Each row's numbers, and its fault.
  struct Computed {
    Type type;
    std::vector<Number> numbers{};
    std::vector<i64> faults{};
  };

  Computed compute(const std::string& text, const ex::Definitions& let = {}) {
    ex::check_definitions(let);
    const ex::Formula formula = ex::Interpreter(let, *this).formula({text, "here"});
    HostBuffers buffers;
    const std::vector<Column> both =
        ex::Program({formula.values, {formula.fault() ? formula.fault() : ex::constant(0)}})
            .run([&](const ex::Input& input) { return columns_.at(input.name); }, rows_, buffers);
    Computed computed{both[0].type};
    for (i64 row = 0; row < rows_; ++row) {
      for (int k = 0; k < both[0].components; ++k) computed.numbers.push_back(number_at(both[0].component(k), row));
      computed.faults.push_back(number_at(both[1], row).as<i64>());
    }
    return computed;
  }

  template <class T = double>
  std::vector<T> values(const std::string& text, const ex::Definitions& let = {}) {
    std::vector<T> all;
    for (const Number& number : compute(text, let).numbers) all.push_back(number.as<T>());
    return all;
  }

 private:
  static Number number_at(const Column& column, i64 row) {
    return with_type(column.type, [&]<class T>(T value) {
      std::memcpy(&value, column.is_array() ? static_cast<const void*>(column.slice(row, 1).data) : &column.constant,
                  sizeof value);
      return Number(value);
    });
  }

  std::map<std::string, std::vector<std::byte>> storage_;
  std::map<std::string, Column> columns_;
  i64 rows_ = 0;
};

}  // namespace scatter::test
