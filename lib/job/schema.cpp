// The table of keys as a JSON Schema, for editors.
#include <nlohmann/json.hpp>

#include "job/job.hpp"
#include "job/keys.hpp"

namespace scatter {
namespace {

using Json = nlohmann::ordered_json;
using job::Form;

Json any_of(const Json& first, const Json& second) { return {{"anyOf", Json::array({first, second})}}; }

/// Editors complete from the list; the pattern lets any letter case pass.
Json choice_schema(const job::Key& key) {
  Json list = Json::array();
  std::string pattern;
  for (const std::string& name : key.choices) {
    if (name.empty()) continue;
    list.push_back(std::isdigit(name[0]) != 0 ? Json(std::stoi(name)) : Json(name));
    if (!pattern.empty()) pattern += '|';
    for (const char letter : name) {
      pattern += std::islower(letter) != 0 ? std::string{'[', letter, static_cast<char>(std::toupper(letter)), ']'}
                                           : std::string{letter};
    }
  }
  return any_of({{"enum", list}}, {{"type", "string"}, {"pattern", "^(" + pattern + ")$"}});
}

Json map_schema(const job::Keys& keys);

Json results_schema() {
  Json kinds = Json::array();
  for (std::size_t kind = 0; kind < job::kind_key().choices.size(); ++kind) {
    job::Key only = job::kind_key();
    only.choices = {only.choices[kind]};
    Json branch;
    branch["if"]["properties"]["kind"] = choice_schema(only);
    branch["if"]["required"].push_back("kind");
    branch["then"] = map_schema(job::result_keys(kind));
    kinds.push_back(branch);
  }
  Json result{{"type", "object"}, {"allOf", kinds}};
  result["properties"]["kind"] = choice_schema(job::kind_key());
  result["required"].push_back("kind");
  return {{"type", "object"}, {"minProperties", 1}, {"additionalProperties", result}};
}

Json value_schema(const job::Key& key) {
  // Numbers may be quoted, and YAML 1.1 takes 1e6 for a string.
  switch (key.form) {
    case Form::number: return Json::parse(R"({"type": ["number", "boolean", "string"], "pattern": "^[-+]?[0-9.iI]"})");
    case Form::count: return Json::parse(R"({"type": ["integer", "string"], "minimum": 0, "pattern": "^[+]?[0-9]"})");
    case Form::id_or_auto:
      return Json::parse(
          R"json({"type": ["integer", "boolean", "string"], "pattern": "^([-+]?[0-9]|[aA][uU][tT][oO]$)"})json");
    case Form::flag: return Json::parse(R"({"type": ["boolean", "string"]})");
    case Form::choice: return choice_schema(key);
    case Form::map: return map_schema(*key.keys);
    case Form::map_or_flag: return any_of(map_schema(*key.keys), Json::parse(R"({"type": ["boolean", "null"]})"));
    case Form::map_or_text: return any_of(map_schema(*key.keys), Json::parse(R"({"type": "string"})"));
    case Form::definitions:
      return Json::parse(R"({"type": "object", "additionalProperties": {"type": ["string", "number", "array"]}})");
    case Form::column_or_number: return Json::parse(R"({"type": ["string", "number", "array"]})");
    case Form::results: return results_schema();
    default: return Json::parse(R"({"type": ["string", "number"]})");
  }
}

Json map_schema(const job::Keys& keys) {
  Json map{{"type", "object"}, {"additionalProperties", false}};
  for (const job::Key& key : keys) {
    Json value = value_schema(key);
    const Json list{{"type", "array"}, {"items", value}};
    if (key.many != job::Many::one) value = key.many == job::Many::list ? list : any_of(value, list);
    value["description"] = key.help;
    map["properties"][key.name] = value;
    if (key.required) map["required"].push_back(key.name);
  }
  return map;
}

}  // namespace

std::string job_schema() {
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "scatter-app job"}};
  schema.update(map_schema(job::job_keys()));
  return schema.dump(2) + "\n";
}

}  // namespace scatter
