#include "passes/common/scratch.h"

namespace lensref {

Image Scratch(const Shape& shape) {
  thread_local Image::Memory memory;
  thread_local size_t capacity = 0;
  if (const size_t floats = Image::FloatsFor(shape); floats > capacity) {
    memory = Image::Allocate(floats);
    capacity = floats;
  }
  return {shape, memory};
}

}  // namespace lensref
