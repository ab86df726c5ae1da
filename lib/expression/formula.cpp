#include "expression/formula.hpp"

namespace scatter::expression {

Scalar Formula::at(std::size_t k) const {
  if (values.size() == 1) k = 0;
  return {values.at(k), faults.empty() ? nullptr : faults[k]};
}

Formula Formula::component(std::size_t k) const {
  return {name, {values.at(k)}, false, type, {axes.at(k)}, conversion, unit, {at(k).fault}};
}

Expression Formula::fault() const {
  Expression all;
  for (const Expression& one : faults) all = both_faults(all, one);
  return all;
}

Column Formula::blank_column() const {
  if (!present()) return {};
  if (values.size() == 1 && values[0]->is_constant()) return values[0]->constant();
  const Type stored = is_passed_on(values) ? values[0]->input->type : type_of(values[0]->kind);
  return {nullptr, stored, 0, static_cast<int>(values.size())};
}

void Formula::transform(const std::function<Expression(const Expression&)>& function) {
  for (Expression& value : values) value = function(value);
  type = stored_type(Type::float64);
}

Formula constant_formula(Number number, std::string name) {
  return {std::move(name), {constant(number)}, false, stored_type(number.type), {""}};
}

Formula formula_of(const std::vector<Scalar>& scalars, bool is_vector) {
  const Kind kind = common_kind(scalars);
  Formula formula{.is_vector = is_vector,
                  .type = kind == Kind::truth ? StoredType{StoredType::Kind::boolean, 8} : stored_type(type_of(kind)),
                  .axes = std::vector<std::string>(scalars.size())};
  for (const Scalar& scalar : scalars) {
    const Scalar same = as_kind(scalar, kind);
    formula.values.push_back(same.value);
    formula.faults.push_back(same.fault);
  }
  return formula;
}

}  // namespace scatter::expression
