#include "frame/frame.h"

#include "base/error.h"
#include "frame/frame_source.h"

namespace lensref {

std::string WhyMissing(const FrameSource* source, std::string_view buffer) {
  if (source == nullptr) return "";
  const auto found = source->missing.find(buffer);
  return found == source->missing.end() ? "" : ". " + found->second;
}

const Image& Frame::Get(std::string_view name) const {
  const auto found = buffers.find(name);
  if (found == buffers.end()) Fail("the frame has no {}{}", name, WhyMissing(source.get(), name));
  return *found->second;
}

void Frame::Set(std::string_view name, Image image) {
  buffers[std::string(name)] = Share(std::move(image));
}

Frame FrameOf(Image colour) {
  Frame frame;
  frame.info.picture = {0, 0, colour.width(), colour.height()};
  frame.Set(kColour, std::move(colour));
  return frame;
}

}  // namespace lensref
