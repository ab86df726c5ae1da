// The base of engines whose state is the output array itself.
#pragma once

#include "strategies/engine.hpp"

namespace scatter {

class InPlaceEngine : public Engine {
 public:
  InPlaceEngine(Context context, const Recipe& recipe) : context_(std::move(context)), recipe_(recipe) {}

  void start_from(const Batch& initial) override;
  std::shared_ptr<std::byte> finish() override;
  void reset() override { started_ = false; }
  void save(const PieceSink& sink) override;
  void load(const Piece& piece) override;

  /// The output, filled with the op's identity on first use.
  template <class T>
  T* cells() {
    return reinterpret_cast<T*>(start());
  }

 protected:
  /// Moves what the engine keeps elsewhere into the output.
  virtual void gather() {}

  Context context_;
  Recipe recipe_;
  /// Set up by `cells`.
  Flag overflow_;

 private:
  std::byte* start();
  /// Makes the output hold all rows so far, or throws if a step overflowed.
  void complete_output();

  Buffer output_, overflow_word_;
  bool started_ = false;
};

}  // namespace scatter
