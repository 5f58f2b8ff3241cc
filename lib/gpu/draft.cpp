#include "gpu/draft.h"

#include <algorithm>
#include <map>

namespace lensref {

Batch DraftBatch::Realise(Gpu& gpu) const {
  Batch batch = batch_;
  const std::vector<TextureReference> references = TexturesOf(batch);
  std::map<const GpuTexture*, size_t> last_step;
  for (const TextureReference& reference : references) last_step[*reference.place] = reference.step;

  std::vector<TextureSpec> specs;
  std::vector<size_t> busy_until;
  std::map<const GpuTexture*, size_t> index_of;
  for (const auto& [place, step] : references) {
    if (index_of.contains(*place)) continue;
    size_t index = 0;
    while (index < specs.size() && !(specs[index] == (*place)->spec() && busy_until[index] < step))
      ++index;
    if (index == specs.size()) {
      specs.push_back((*place)->spec());
      busy_until.emplace_back();
    }
    busy_until[index] = last_step[*place];
    index_of[*place] = index;
  }

  const std::vector<GpuTexture*> textures = gpu.Provide(specs);
  for (const TextureReference& reference : references)
    *reference.place = textures[index_of[*reference.place]];
  return batch;
}

}  // namespace lensref
