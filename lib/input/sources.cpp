#include "input/sources.hpp"

#include <fmt/core.h>

namespace scatter::input {

using Role = SourceFile::Role;

Sources::Sources(const std::vector<std::filesystem::path>& inputs) {
  for (const std::filesystem::path& path : inputs) {
    files_.push_back({FileStamp(path), Role::input});
    positions_[files_.back().stamp.identity] = files_.size() - 1;
  }
}

void Sources::add(std::size_t file, const Binding& binding, std::optional<std::size_t> result) {
  if (std::exchange(checked_file_, file) != file) checked_.clear();
  const std::string name = files_[file].stamp.path.string();
  std::set<std::pair<FileIdentity, std::string>> numbers;
  for (const StoredColumn* column : binding.stored_columns()) {
    const Selection& selection = column->selection;
    const Box& box = selection.window.box;
    std::vector<Holder>& holders = checked_[{selection.dataset_path, box.start, box.count}];
    if (holders.empty()) holders = holders_of(selection.dataset, box);
    for (const Holder& holder : holders) {
      const auto [entry, is_new] = positions_.try_emplace(identity_of(holder.file), files_.size());
      if (is_new)
        files_.push_back({FileStamp(std::filesystem::absolute(holder.file)), holder.raw ? Role::raw : Role::linked});
      if (!holder.part.empty()) numbers.emplace(entry->first, holder.part);
      const SourceFile& source = files_[entry->second];
      if (!result || source.role != Role::input || entry->second == file) continue;
      throw Error(fmt::format("{}, {} takes its rows from {}, which is an input too, so they would count twice", name,
                              selection.dataset_path, source.stamp.path.string()));
    }
  }
  // Files may share some columns, such as a detector's geometry. They repeat rows only if they share all.
  if (!result || numbers.empty() || binding.rows == 0) return;
  const std::size_t first = readers_.try_emplace({*result, numbers}, file).first->second;
  if (first == file) return;
  throw Error(fmt::format("{} and {} both take their rows from {}, so they would count twice",
                          files_[first].stamp.path.string(), name,
                          files_[positions_.at(numbers.begin()->first)].stamp.path.string()));
}

}  // namespace scatter::input
