// What tests of files and of the program share. Link scatter_test_support.
#pragma once

#include <cstdio>
#include <filesystem>
#include <scatter/column.hpp>
#include <string>
#include <vector>

#include "core/numbers.hpp"

namespace scatter::test {

using Words = std::vector<std::string>;

/// The source tree, for committed examples and fixtures.
std::filesystem::path source_folder();

struct Outcome {
  /// The exit status, or 128 plus the signal that ended the process.
  int status = 0;
  std::string out{};
  std::string err{};
  i64 peak_bytes = 0;
};

/// A running scatter-app. It is killed if it is dropped before `wait`.
class Process {
 public:
  /// With `ranks` above 0 it runs under mpiexec. `environment` holds NAME=VALUE words.
  Process(const std::filesystem::path& folder, const Words& arguments, int ranks = 0, const Words& environment = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  void signal(int number) const;
  [[nodiscard]] bool running() const;
  Outcome wait();

 private:
  int id_ = 0;
  std::FILE* out_;
  std::FILE* err_;
};

/// Whether the program was built with MPI.
bool has_mpi();

/// A temporary folder, removed with all that it holds. File names are relative to it.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  [[nodiscard]] bool has(const std::string& name) const { return std::filesystem::exists(path_ / name); }
  /// The names of its files, sorted.
  [[nodiscard]] Words files() const;

  void write_text(const std::string& name, const std::string& text) const;
  [[nodiscard]] std::string read_text(const std::string& name) const;

  /// Adds an (N) or (N,`components`) dataset to an HDF5 file. Missing files and groups are created.
  template <class T>
  void write(const std::string& file, const std::string& dataset, const std::vector<T>& data,
             int components = 0) const {
    write_array(file, dataset, data.data(), type_of<T>(), static_cast<i64>(data.size()), components);
  }

  /// A whole dataset, flattened and converted to T.
  template <class T = double>
  [[nodiscard]] std::vector<T> read(const std::string& file, const std::string& dataset) const {
    i64 count = 1;
    for (const i64 extent : shape(file, dataset)) count *= extent;
    std::vector<T> data(static_cast<std::size_t>(count));
    read_array(file, dataset, data.data(), type_of<T>());
    return data;
  }

  [[nodiscard]] std::vector<i64> shape(const std::string& file, const std::string& dataset) const;
  [[nodiscard]] double number_attribute(const std::string& file, const std::string& object,
                                        const std::string& name) const;
  [[nodiscard]] std::string text_attribute(const std::string& file, const std::string& object,
                                           const std::string& name) const;

  /// Runs scatter-app in the folder, to its end.
  Outcome run(const Words& arguments, int ranks = 0, const Words& environment = {}) const {
    return Process(path_, arguments, ranks, environment).wait();
  }

 private:
  void write_array(const std::string& file, const std::string& dataset, const void* data, Type type, i64 count,
                   int components) const;
  void read_array(const std::string& file, const std::string& dataset, void* data, Type type) const;

  std::filesystem::path path_;
};

}  // namespace scatter::test
