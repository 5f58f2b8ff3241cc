#include "gpu/glslang/spirv.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>
#include <spirv-tools/optimizer.hpp>
#include <spirv.hpp>

namespace lensref {
namespace {

constexpr size_t kHeaderWords = 5;

spv_target_env TargetOf(const std::vector<uint32_t>& words) {
  constexpr uint32_t kSpirv13 = 0x10300;  // The last that Vulkan 1.1 takes.
  return words.size() > 1 && words[1] > kSpirv13 ? SPV_ENV_VULKAN_1_3 : SPV_ENV_VULKAN_1_1;
}

spvtools::MessageConsumer ErrorsTo(std::string& log) {
  return [&log](spv_message_level_t level, const char*, const spv_position_t&, const char* text) {
    if (level <= SPV_MSG_ERROR) log += fmt::format("error: {}\n", text);
  };
}

// glslang declares a counter after its buffer, which newer validators refuse of the decoration that
// links them. No device is given that decoration.
void UnlinkCounters(std::vector<uint32_t>& words) {
  constexpr uint32_t kLink = 4 << 16 | spv::OpDecorateId;
  for (size_t at = kHeaderWords; at + 3 < words.size();) {
    if (words[at] == kLink && words[at + 2] == spv::DecorationHlslCounterBufferGOOGLE) {
      const auto link = words.begin() + static_cast<ptrdiff_t>(at);
      words.erase(link, link + (kLink >> 16));
    } else {
      at += std::max(words[at] >> 16, 1U);
    }
  }
}

bool IsValid(std::vector<uint32_t> words, bool legal, std::string& log) {
  UnlinkCounters(words);
  spvtools::SpirvTools validator(TargetOf(words));
  validator.SetMessageConsumer(ErrorsTo(log));
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  options.SetBeforeHlslLegalization(!legal);
  return validator.Validate(words.data(), words.size(), options);
}

// The validator refuses a source language that is newer than itself. Slang's rules are HLSL's.
void UseKnownLanguage(std::vector<uint32_t>& words) {
  constexpr uint32_t kSlang = 11;
  for (size_t at = kHeaderWords; at + 1 < words.size(); at += std::max(words[at] >> 16, 1U)) {
    uint32_t& language = words[at + 1];
    if ((words[at] & 0xFFFF) == spv::OpSource && language > spv::SourceLanguageHLSL)
      language = language == kSlang ? spv::SourceLanguageHLSL : spv::SourceLanguageUnknown;
  }
}

struct EntryPoint {
  size_t at;  // Of its instruction.
  std::string name;
};

std::vector<EntryPoint> EntryPointsOf(const std::vector<uint32_t>& words, ShaderKind kind) {
  constexpr spv::ExecutionModel kModels[] = {
      spv::ExecutionModelGLCompute, spv::ExecutionModelVertex, spv::ExecutionModelFragment};
  std::vector<EntryPoint> found;
  for (size_t at = kHeaderWords; at < words.size(); at += words[at] >> 16) {
    if ((words[at] & 0xFFFF) == spv::OpEntryPoint &&
        words[at + 1] == kModels[static_cast<int>(kind)])
      found.push_back({at, reinterpret_cast<const char*>(&words[at + 3])});
  }
  return found;
}

std::vector<uint32_t> WithOnly(const EntryPoint& entry, const std::vector<uint32_t>& words) {
  std::vector<uint32_t> kept(words.data(), &words[kHeaderWords]);
  for (size_t at = kHeaderWords; at < words.size(); at += words[at] >> 16) {
    const uint32_t op = words[at] & 0xFFFF;
    const bool is_mode = op == spv::OpExecutionMode || op == spv::OpExecutionModeId;
    if (op == spv::OpEntryPoint ? at != entry.at : is_mode && words[at + 1] != words[entry.at + 2])
      continue;
    kept.insert(kept.end(), &words[at], &words[at] + (words[at] >> 16));
  }
  return kept;
}

// The results that `precise` made.
std::set<uint32_t> PreciseResults(const std::vector<uint32_t>& words) {
  constexpr uint32_t kFlag = 3 << 16 | spv::OpDecorate;
  std::set<uint32_t> results;
  for (size_t at = kHeaderWords; at < words.size(); at += words[at] >> 16) {
    if (words[at] == kFlag && words[at + 2] == spv::DecorationNoContraction)
      results.insert(words[at + 1]);
  }
  return results;
}

bool Optimise(spvtools::Optimizer& optimizer, std::vector<uint32_t>& words) {
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  return optimizer.Run(words.data(), words.size(), &words, options);
}

// No valid loop has both controls, and the optimiser leaves alone one that has.
constexpr uint32_t kUnroll = spv::LoopControlUnrollMask;
constexpr uint32_t kUnrollLater = kUnroll | spv::LoopControlDontUnrollMask;

// Debian 12's optimiser drops `precise` from the copies of a loop that it unrolls, and a card then
// fuses their multiplies and adds. So such loops are marked, for the driver to unroll.
void SparePreciseLoops(std::vector<uint32_t>& words) {
  spvtools::Optimizer inliner(TargetOf(words));
  inliner.RegisterPass(spvtools::CreateWrapOpKillPass())
      .RegisterPass(spvtools::CreateDeadBranchElimPass())
      .RegisterPass(spvtools::CreateMergeReturnPass())
      .RegisterPass(spvtools::CreateInlineExhaustivePass());
  if (!Optimise(inliner, words)) return;
  const std::set<uint32_t> precise = PreciseResults(words);
  std::map<uint32_t, size_t> open;  // Where each loop has its control, by the label after it.
  for (size_t at = kHeaderWords; at < words.size(); at += words[at] >> 16) {
    const uint32_t op = words[at] & 0xFFFF;
    if (op == spv::OpLoopMerge && words[at + 3] == kUnroll) open[words[at + 1]] = at + 3;
    if (op == spv::OpLabel) open.erase(words[at + 1]);
    const bool is_arithmetic = op >= spv::OpFNegate && op <= spv::OpDot;
    if (!is_arithmetic || !precise.contains(words[at + 2])) continue;
    for (const auto& [label, control] : open) words[control] = kUnrollLater;
  }
}

void RunLegalisation(std::vector<uint32_t> words, Compilation& compilation) {
  spvtools::Optimizer optimizer(TargetOf(words));
  optimizer.SetMessageConsumer(ErrorsTo(compilation.log));
  optimizer.RegisterPass(spvtools::CreateFreezeSpecConstantValuePass());
  optimizer.RegisterPass(spvtools::CreateFoldSpecConstantOpAndCompositePass());
  optimizer.RegisterLegalizationPasses();
  const bool optimised = Optimise(optimizer, words);
  for (size_t at = kHeaderWords; at < words.size(); at += words[at] >> 16) {
    if ((words[at] & 0xFFFF) == spv::OpLoopMerge && words[at + 3] == kUnrollLater)
      words[at + 3] = kUnroll;
  }
  compilation.succeeded = optimised && IsValid(words, /*legal=*/true, compilation.log);
  compilation.code.assign(reinterpret_cast<const char*>(words.data()), words.size() * 4);
}

}  // namespace

void Legalise(std::vector<uint32_t> words, Compilation& compilation) {
  if (!PreciseResults(words).empty()) {
    std::vector<uint32_t> spared = words;
    SparePreciseLoops(spared);
    Compilation attempt = compilation;
    RunLegalisation(std::move(spared), attempt);
    // It fails where a loop must be unrolled to choose among local textures.
    if (attempt.succeeded) {
      compilation = std::move(attempt);
      return;
    }
  }
  RunLegalisation(std::move(words), compilation);
}

bool PadMatrices(std::vector<uint32_t>& words) {
  constexpr uint32_t kRowBytes = 16, kWithNumber = 5 << 16 | spv::OpMemberDecorate;
  using Member = std::pair<uint32_t, uint32_t>;  // A struct, and a place in it.
  std::map<Member, uint32_t*> offsets;
  std::set<Member> matrices;
  for (size_t at = kHeaderWords; at < words.size(); at += words[at] >> 16) {
    if (words[at] != kWithNumber) continue;
    const Member member = {words[at + 1], words[at + 2]};
    if (words[at + 3] == spv::DecorationOffset) offsets[member] = &words[at + 4];
    if (words[at + 3] == spv::DecorationMatrixStride && words[at + 4] == kRowBytes)
      matrices.insert(member);
  }
  bool padded = false;
  uint32_t shift = 0;
  for (const auto& [member, offset] : offsets) {
    if (member.second == 0) shift = 0;
    if (matrices.contains({member.first, member.second - 1}) && *offset % kRowBytes != 0) {
      shift += kRowBytes;
      padded = true;
    }
    *offset += shift;
  }
  return padded;
}

void KeepEntryPoint(const ShaderSource& source, Compilation& compilation) {
  std::vector<uint32_t> words(compilation.code.size() / 4);
  if (!words.empty()) std::memcpy(words.data(), compilation.code.data(), words.size() * 4);
  compilation.succeeded = false;
  if (words.size() <= kHeaderWords || words[0] != spv::MagicNumber) {
    compilation.log = "it is not SPIR-V";
    return;
  }
  UseKnownLanguage(words);
  if (!IsValid(words, /*legal=*/false, compilation.log)) return;
  const std::vector<EntryPoint> entries = EntryPointsOf(words, source.kind);
  // A file's only entry point need not be named.
  const auto entry = entries.size() == 1 && source.entry == "main"
                         ? entries.begin()
                         : std::ranges::find(entries, source.entry, &EntryPoint::name);
  if (entry != entries.end()) return Legalise(WithOnly(*entry, words), compilation);
  compilation.log = "there is no such entry point for this kind of stage";
  for (const EntryPoint& other : entries)
    compilation.log +=
        fmt::format("{} '{}'", &other == entries.data() ? "; it has" : ",", other.name);
}

void IndexByConstants(std::vector<uint32_t>& words) {
  spvtools::Optimizer optimizer(TargetOf(words));
  optimizer.RegisterPass(spvtools::CreateReplaceDescArrayAccessUsingVarIndexPass());
  Optimise(optimizer, words);
}

}  // namespace lensref
