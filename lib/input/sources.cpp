#include "input/sources.hpp"

#include <fmt/core.h>

#include "input/storage/holders.hpp"

namespace scatter::input {

using Role = SourceFile::Role;

Sources::Sources(const std::vector<std::filesystem::path>& inputs) {
  for (const std::filesystem::path& path : inputs) {
    files_.push_back({FileStamp(path), Role::input});
    positions_[files_.back().stamp.identity] = files_.size() - 1;
  }
}

void Sources::add(std::size_t file, const Binding& binding, bool counts_rows) {
  if (std::exchange(checked_file_, file) != file) checked_.clear();
  for (const StoredColumn* column : binding.stored_columns()) {
    const Selection& selection = column->selection;
    const Box& box = selection.window.box;
    if (!checked_.emplace(selection.dataset_path, box.start, box.count).second) continue;
    for (const Holder& holder : holders_of(selection.dataset, box)) {
      const auto [entry, is_new] = positions_.try_emplace(identity_of(holder.file), files_.size());
      if (is_new)
        files_.push_back({FileStamp(std::filesystem::absolute(holder.file)), holder.raw ? Role::raw : Role::linked});
      const SourceFile& source = files_[entry->second];
      if (!counts_rows || source.role != Role::input || entry->second == file) continue;
      throw Error(fmt::format("{}, {} takes its rows from {}, which is an input too, so they would count twice",
                              files_[file].stamp.path.string(), selection.dataset_path, source.stamp.path.string()));
    }
  }
}

}  // namespace scatter::input
