#include "passes/catalogue.h"

#include "base/text.h"

namespace lensref {

#define LENSREF_PASS(Name) PassType Name##Pass();
#include "passes/catalogue.inc"
#undef LENSREF_PASS

const std::vector<PassType>& BuiltInPasses() {
  static const std::vector<PassType> kTypes = {
#define LENSREF_PASS(Name) Name##Pass(),
#include "passes/catalogue.inc"
#undef LENSREF_PASS
  };
  return kTypes;
}

const PassType& FindPassType(const PassSpec& spec, const std::vector<PassType>& types) {
  std::vector<std::string> names;
  for (const PassType& type : types) {
    if (type.name == Lowercase(spec.name)) return type;
    names.push_back(type.name);
  }
  FailAt(spec.where, "{}", UnknownName("pass", spec.name, names));
}

Pass MakePass(const PassSpec& spec, const std::vector<PassType>& types) {
  return {FindPassType(spec, types), spec.settings, spec.where};
}

}  // namespace lensref
