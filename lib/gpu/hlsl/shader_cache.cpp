#include "gpu/hlsl/shader_cache.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/inputs.h"
#include "base/text.h"

namespace lensref {
namespace {

// Of the entry's body and of the files that it depends on.
std::string Seal(std::string_view body, const std::vector<Path>& files) {
  Digest digest;
  digest.Add(body);
  for (const Path& file : files) digest.Add(ReadFile(file));
  return digest.Hex();
}

std::string TakePart(std::string_view& bytes) {
  const size_t end = std::min(bytes.find('\0'), bytes.size());
  std::string part(bytes.substr(0, end));
  bytes.remove_prefix(std::min(end + 1, bytes.size()));
  return part;
}

}  // namespace

Path CacheEntry(const ShaderSource& source, CompilerOutput output, const std::string& compiler) {
  constexpr int kRevision = 6;  // Of the compilers' options and of the entry's layout.
  Digest digest;
  digest.Add(fmt::format("{} {} {}", kRevision, compiler, static_cast<int>(output)));
  digest.Add(KeyOf(source));
  // The compiler's list cannot tell of a new file that hides one later in the search path.
  for (const auto& [name, text] : GatherSources(source).files) digest.Add(name.string()).Add(text);
  return CacheFolder("shaders") / digest.Hex();
}

// An entry is the seal, the files, the log, the listing and the code, with zeros between them.
std::optional<Compilation> ReadCache(const Path& entry) try {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(entry, ignored)) return std::nullopt;
  const ReadingOwnFiles own;
  const std::string whole = ReadFile(entry);
  std::string_view bytes = whole;
  const std::string seal = TakePart(bytes);
  const std::string_view body = bytes;
  Compilation compilation{.succeeded = true};
  for (const std::string& file : Split(TakePart(bytes), '\n')) {
    if (!file.empty()) compilation.files.emplace_back(file);
  }
  if (seal != Seal(body, compilation.files)) return std::nullopt;
  compilation.log = TakePart(bytes);
  compilation.listing = TakePart(bytes);
  compilation.code = bytes;
  return compilation;
} catch (const Error&) {
  return std::nullopt;  // One of its files is gone.
}

void WriteCache(const Path& entry, const Compilation& compilation) try {
  std::string body;
  for (const Path& file : compilation.files) body += file.string() + '\n';
  body += '\0' + compilation.log + '\0' + compilation.listing + '\0' + compilation.code;
  WriteFile(entry, Seal(body, compilation.files) + '\0' + body);
} catch (const Error&) {
  // A cache that cannot be written costs only time.
}

}  // namespace lensref
