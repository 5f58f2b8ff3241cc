#include <cstdlib>

#include "base/error.h"
#include "base/module.h"
#include "base/text.h"
#include "gpu/hlsl/front_end.h"
#include "gpu/hlsl/process.h"
#include "gpu/hlsl/shader.h"

namespace lensref {
namespace {

#ifdef _WIN32
constexpr char kProgram[] = "dxc.exe";
constexpr char kPathSeparator = ';';
#else
constexpr char kProgram[] = "dxc";
constexpr char kPathSeparator = ':';
#endif

bool IsFile(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

std::optional<Path> LocateDxc() {
  if (const char* const named = std::getenv("LENSREF_DXC"); named != nullptr && *named != '\0') {
    for (const Path& path : {Path(named), Path(named) / kProgram}) {
      if (IsFile(path)) return path;
    }
    Fail("LENSREF_DXC is '{}', and there is no compiler there", named);
  }
  const char* const path = std::getenv("PATH");
  std::vector<std::string> folders = Split(path != nullptr ? path : "", kPathSeparator);
  folders.insert(folders.begin(), ProgramFolder().string());
  for (const std::string& folder : folders) {
    if (!folder.empty() && IsFile(Path(folder) / kProgram)) return Path(folder) / kProgram;
  }
  return std::nullopt;
}

std::vector<std::string> Options(const ShaderSource& source, CompilerOutput output) {
  constexpr const char* kProfiles[] = {"cs_6_0", "vs_6_0", "ps_6_0"};
  std::vector<std::string> options = {"-T",  kProfiles[static_cast<int>(source.kind)],
                                      "-E",  source.entry,
                                      "-HV", std::to_string(source.hlsl_version)};
  for (const std::string& define : source.defines) options.insert(options.end(), {"-D", define});
  if (output == CompilerOutput::kDxil) return options;

  options.insert(options.end(), {"-spirv", "-fspv-target-env=vulkan1.1"});
  // Vulkan's validator refuses some of Direct3D's layouts, and this module never runs.
  if (output == CompilerOutput::kSpirvDirect3dLayout) {
    options.insert(options.end(), {"-fvk-use-dx-layout", "-Vd"});
  }
  for (const auto kind : {ResourceKind::kTexture, ResourceKind::kSampler, ResourceKind::kStorage}) {
    options.insert(options.end(), {fmt::format("-fvk-{}-shift", RegisterLetter(kind)),
                                   std::to_string(BindingShift(kind)), "all"});
  }
  return options;
}

void EraseAll(std::string& text, const std::string& part) {
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at))
    text.erase(at, part.size());
}

class Dxc final : public FrontEnd {
 public:
  explicit Dxc(Path program) : program_(std::move(program)) {
    const ScratchFolder scratch;
    const bool ran = RunProgram(program_, {"--version"}, scratch.path() / "log");
    const std::string text = ReadFile(scratch.path() / "log");
    version_ = Trim(std::string_view(text).substr(0, text.find('\n')));
    if (!ran)
      Fail("{} does not work as DXC: {}", program_.string(),
           version_.empty() ? "it failed when asked for its version" : version_);
  }

  std::string Name() const override { return fmt::format("DXC ({})", version_); }

  Compilation Compile(const ShaderSource& source, CompilerOutput output) const override {
    const ScratchFolder scratch;
    const Path root = source.embedded.empty() ? Path() : scratch.path() / "source" / "";
    if (!root.empty()) {
      for (const auto& [name, text] : GatherSources(source).files) WriteFile(root / name, text);
    }
    const Path file = std::filesystem::absolute(root / source.file);
    const Path code = scratch.path() / "code";
    const Path listing = scratch.path() / "listing";
    std::vector<std::string> options = Options(source, output);
    options.insert(options.end(), {"-I", file.parent_path().string()});
    for (const Path& folder : source.include_folders)
      options.insert(options.end(), {"-I", (root / folder).string()});
    if (output == CompilerOutput::kDxil) options.insert(options.end(), {"-Fc", listing.string()});
    options.insert(options.end(), {"-Fo", code.string(), file.string()});

    Compilation result;
    result.succeeded = RunProgram(program_, options, scratch.path() / "log") && IsFile(code);
    result.log = ReadFile(scratch.path() / "log");
    if (!root.empty()) EraseAll(result.log, root.string());
    if (result.succeeded) result.code = ReadFile(code);
    if (result.succeeded && output == CompilerOutput::kDxil) result.listing = ReadFile(listing);
    return result;
  }

 private:
  Path program_;
  std::string version_;
};

}  // namespace

std::unique_ptr<FrontEnd> FindDxc() {
  const std::optional<Path> program = LocateDxc();
  return program ? std::make_unique<Dxc>(*program) : nullptr;
}

}  // namespace lensref
