#include "graph/buffer_pool.h"

#include <map>
#include <mutex>

namespace lensref {

struct BufferPool::Shelf {
  struct Block {
    Image::Memory memory;
    bool used = true;
  };
  std::mutex mutex;
  std::multimap<size_t, Block> idle;  // By size in floats.
};

BufferPool::BufferPool() : shelf_(std::make_shared<Shelf>()) {}

Image BufferPool::Take(const Shape& shape) {
  size_t floats = Image::FloatsFor(shape);
  Image::Memory memory;
  {
    // A much larger block is left for an image that needs it.
    const std::scoped_lock lock(shelf_->mutex);
    const auto fit = shelf_->idle.lower_bound(floats);
    if (fit != shelf_->idle.end() && fit->first <= 2 * floats) {
      floats = fit->first;
      memory = std::move(shelf_->idle.extract(fit).mapped().memory);
    }
  }
  if (!memory) memory = Image::Allocate(floats);
  const auto give_back = [weak = std::weak_ptr(shelf_), floats, memory](float*) {
    if (const auto shelf = weak.lock()) {
      const std::scoped_lock lock(shelf->mutex);
      shelf->idle.insert({floats, {memory}});
    }
  };
  return {shape, Image::Memory(memory.get(), give_back)};
}

void BufferPool::Trim() {
  const std::scoped_lock lock(shelf_->mutex);
  std::erase_if(shelf_->idle, [](const auto& entry) { return !entry.second.used; });
  for (auto& [floats, block] : shelf_->idle) block.used = false;
}

}  // namespace lensref
