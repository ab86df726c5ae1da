// A job as text again.
#include <yaml-cpp/emitter.h>

#include "core/names.hpp"
#include "job/job.hpp"
#include "job/keys.hpp"
#include "job/number_text.hpp"
#include "job/yaml_text.hpp"

namespace scatter {
namespace {

using YAML::Emitter;

template <class T>
std::string text_of(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    return name_of(value);
  } else if constexpr (std::is_same_v<T, ColumnSpec>) {
    return value.constant ? number_text(*value.constant) : value.text;
  } else if constexpr (std::is_same_v<T, InputSpec>) {
    return value.glob();
  } else if constexpr (std::is_convertible_v<T, Number>) {
    return number_text(value);
  } else {
    return value;
  }
}

template <class T>
void put(Emitter& out, const char* key, const T& value) {
  if (const std::string text = text_of(value); !text.empty()) emit_text(out << key, text);
}

template <class T>
void put(Emitter& out, const char* key, const std::optional<T>& value) {
  if (value) put(out, key, *value);
}

/// Nothing for no values, and the bare value for one.
template <class T>
void put(Emitter& out, const char* key, const std::vector<T>& values) {
  if (values.size() == 1) put(out, key, values[0]);
  if (values.size() <= 1) return;
  out << key << (std::is_same_v<T, InputSpec> ? YAML::Block : YAML::Flow) << YAML::BeginSeq;
  for (const T& value : values) emit_text(out, text_of(value));
  out << YAML::EndSeq;
}

void put_caption(Emitter& out, const Caption& caption) {
  put(out, "label", caption.label);
  put(out, "unit", caption.unit);
}

void put_kind(Emitter& out, const ResultSpec& result, const ScatterSpec& spec) {
  put(out, "index", result.keys);
  put(out, "values", result.values);
  put(out, "op", spec.op);
  if (const char* key = traits_of(spec.op).operand) put(out, key, result.operand);
  put(out, "initial", result.initial);
  put(out, "size", spec.size);
  put(out, "dtype", spec.dtype);
  put(out, "out_of_range", spec.out_of_range);
  out << "previous" << spec.previous;
}

template <class Spec>
void put_statistic(Emitter& out, const ResultSpec& result, const Spec& spec) {
  put(out, "weights", result.weights);
  put(out, "values", result.values);
  put(out, "statistic", spec.statistic);
  put(out, "normalize", spec.normalize);
}

void put_kind(Emitter& out, const ResultSpec& result, const HistogramSpec& spec) {
  out << "axes" << YAML::BeginSeq;
  for (std::size_t k = 0; k < spec.axes.size(); ++k) {
    const AxisSpec& axis = spec.axes[k];
    out << YAML::Flow << YAML::BeginMap;
    put(out, "column", result.keys.at(k));
    put(out, "edges", axis.edges);
    if (axis.finds_categories) {
      put(out, "categories", std::string("auto"));
    } else if (axis.categories) {
      out << "categories" << YAML::BeginSeq;
      for (i64 bin = 0; bin < axis.categories->size(); ++bin) emit_text(out, number_text((*axis.categories)[bin]));
      out << YAML::EndSeq;
    } else if (axis.edges.empty()) {
      put(out, "bins", axis.bins);
      if (axis.range) put(out, "range", std::vector(axis.range->begin(), axis.range->end()));
      put(out, "scale", axis.scale);
    }
    put_caption(out, axis.caption);
    out << YAML::EndMap;
  }
  out << YAML::EndSeq;
  put_statistic(out, result, spec);
  put(out, "pick", result.operand);
  if (spec.statistic != Statistic::quantile) return;
  if (const auto* q = std::get_if<double>(&spec.q)) return put(out, "q", *q);
  // Even a list of one adds an axis.
  out << "q" << YAML::Flow << YAML::BeginSeq;
  for (const double q : std::get<std::vector<double>>(spec.q)) emit_text(out, number_text(q));
  out << YAML::EndSeq;
}

void put_kind(Emitter& out, const ResultSpec& result, const DepositSpec& spec) {
  put(out, "positions", result.keys);
  put(out, "shape", spec.shape);
  put(out, "cells", spec.cells);
  put(out, "lower", spec.lower);
  put(out, "upper", spec.upper);
  put(out, "boundary", spec.boundary);
  put(out, "centering", spec.centering);
  put(out, "dtype", spec.dtype);
  put_statistic(out, result, spec);
}

void put_result(Emitter& out, const Job& job, const ResultSpec& result) {
  out << result.name << YAML::BeginMap;
  put(out, "kind", kind_name(result));
  put(out, "particles", result.particles);
  put(out, "iteration", result.iteration);
  put(out, "from", result.from);
  if (!result.let.empty()) {
    out << "let" << YAML::BeginMap;
    for (const auto& [name, source] : result.let) emit_text(out, name), emit_text(out, source.text);
    out << YAML::EndMap;
  }
  put_caption(out, result.caption);
  std::visit([&](const auto& spec) { put_kind(out, result, spec); }, result.kind);
  put(out, "nan", result.settings.nan);
  // Left out where it can be, so that --set strategy=... works on the printed job.
  if (result.settings.strategy != job.strategy) put(out, "strategy", result.settings.strategy);
  if (!result.cuts.empty()) {
    out << "where" << YAML::BeginSeq;
    for (std::size_t k = 0; k < result.cuts.size(); ++k) {
      if (result.cuts[k].is_condition) {
        emit_text(out, result.cuts[k].text);
        continue;
      }
      out << YAML::Flow << YAML::BeginMap;
      put(out, "column", result.cuts[k]);
      for (const auto& [name, member] : job::kCutBounds) put(out, name, result.settings.where.at(k).*member);
      out << YAML::EndMap;
    }
    out << YAML::EndSeq;
  }
  out << YAML::EndMap;
}

}  // namespace

std::string to_yaml(const Job& job) {
  Emitter out;
  out << YAML::BeginMap;
  put(out, "input", job.input);
  put(out, "output", job.output);
  put(out, "report", job.report);
  put(out, "strategy", job.strategy);
  put(out, "compression", job.compression == 0 ? "none" : std::to_string(job.compression));
  if (!job.decode) out << "decode" << false;
  put(out, "steps", job.steps);
  put(out, "memory", job.memory);
  put(out, "chunk_rows", job.chunk_rows);
  if (job.checkpoint) {
    out << "checkpoint" << YAML::Flow << YAML::BeginMap;
    put(out, "file", job.checkpoint->file);
    put(out, "every", number_text(job.checkpoint->every_seconds) + "s");
    out << YAML::EndMap;
  }
  if (job.compare) {
    out << "compare" << YAML::BeginMap;
    put(out, "strategies", job.compare->strategies);
    put(out, "repeats", job.compare->repeats);
    put(out, "threads", job.compare->threads);
    put(out, "shuffles", job.compare->shuffles);
    out << YAML::EndMap;
  }
  out << "results" << YAML::BeginMap;
  for (const ResultSpec& result : job.results) put_result(out, job, result);
  out << YAML::EndMap << YAML::EndMap;
  return std::string(out.c_str()) + "\n";
}

}  // namespace scatter
