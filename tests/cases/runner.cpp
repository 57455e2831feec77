#include "cases/runner.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "arrays/literal.h"
#include "cases/directives.h"
#include "support/device.h"

namespace ombre::test {
namespace {

CompileOptions optionsFrom(const Directives::Words& flags) {
  CompileOptions options{.entryPoints = {"computeMain"}, .verify = true};
  for (const std::string& flag : flags) {
    if (flag == "-g") {
      options.debugInfo = true;
    } else if (flag == "-matrix-layout-row-major") {
      options.layout.rowMajor = true;
    } else {
      throw std::runtime_error("unknown flag " + flag);
    }
  }
  return options;
}

/// Every error must be expected. Every warning must be too, once the file expects one.
void checkMessages(const std::string& path, const Directives& directives, const Compilation& compilation) {
  const auto matches = [&](const Directives::Message& wanted, const Diagnostic& got) {
    const bool inPlace = wanted.line == 0 || (got.file == path && got.line == wanted.line);
    return got.severity == wanted.severity && inPlace && got.message.find(wanted.text) != std::string::npos &&
           got.message.find("internal error") == std::string::npos;
  };
  bool warns = false;
  for (const Directives::Message& wanted : directives.messages) {
    warns = warns || wanted.severity == Severity::Warning;
    if (std::ranges::any_of(compilation.diagnostics, [&](auto& got) { return matches(wanted, got); })) continue;
    ADD_FAIL_CHECK_AT(path.c_str(), wanted.line, fmt::format("this message is missing: {}", wanted.text));
  }
  for (const Diagnostic& got : compilation.diagnostics) {
    if (got.severity != Severity::Error && !warns) continue;
    if (std::ranges::any_of(directives.messages, [&](auto& wanted) { return matches(wanted, got); })) continue;
    ADD_FAIL_CHECK_AT(path.c_str(), got.line, "this message is not expected:\n", render({got}));
  }
}

class Run {
 public:
  Run(const Directives& directives, const Compilation& compilation)
      : directives_(directives), kernel_(device(), compilation), arguments_(kernel_) {
    bindBuffers();
    for (const auto& [name, image] : directives.textures) bindTexture(name, image);
    for (const auto& [name, sampler] : directives.samplers) arguments_.set(name, Sampler(device(), sampler));
    bindWords();
    for (const auto& [name, value] : directives.values) arguments_.set(name, value.numbers());
  }

  Printed dispatch() { return Batch(device()).dispatch(arguments_, directives_.groups).submit(); }

  arrays::Array contentsOf(const std::string& name) const {
    if (const auto texture = textures_.find(name); texture != textures_.end()) {
      return {texture->second.description().scalar, {}, texture->second.read()};
    }
    for (const auto& [declared, initial] : directives_.buffers) {
      if (declared == name) return {initial.type, {}, buffers_.at(name).read<std::byte>()};
    }
    throw std::runtime_error("no directive makes a buffer or texture named " + name);
  }

 private:
  bool isParameter(const std::string& name) const {
    try {
      return kernel_.typeOf(name).kind >= TypeKind::Pointer;
    } catch (const Error&) {
      return false;
    }
  }

  const Descriptor* descriptorAt(size_t binding) const {
    const std::vector<Descriptor>& all = kernel_.layout().descriptors;
    const auto found = std::ranges::find_if(all, [&](auto& each) { return each.set == 0 && each.binding == binding; });
    return found == all.end() ? nullptr : &*found;
  }

  void bindBuffers() {
    for (const auto& [name, initial] : directives_.buffers) buffers_.emplace(name, Buffer(device(), initial.bytes));
    size_t binding = directives_.uniforms.empty() ? 0 : 1;
    for (const auto& [name, initial] : directives_.buffers) {
      const Descriptor* inOrder = descriptorAt(binding++);
      if (isParameter(name)) {
        arguments_.set(name, buffers_.at(name));
      } else if (inOrder != nullptr && inOrder->kind == DescriptorKind::StorageBuffer &&
                 !buffers_.contains(inOrder->name)) {
        arguments_.set(inOrder->name, buffers_.at(name));
      }
    }
  }

  void bindTexture(const std::string& name, const Directives::Image& image) {
    const TypeLayout& type = kernel_.typeOf(name);
    TextureDescription description = image.description;
    description.dimension = type.dimension;
    description.channels = type.element->count == 3 ? 4 : std::max(type.element->count, 1U);
    if (type.arrayed) description.layers = std::exchange(description.size[2], 1);
    arguments_.set(name, textures_.emplace(name, Texture(device(), description, image.texels.bytes)).first->second);
  }

  void bindWords() {
    if (!directives_.uniforms.empty()) {
      const Descriptor* block = descriptorAt(0);
      if (block == nullptr) throw std::runtime_error("the shader has no uniforms");
      fillBlock(block->name, *block->type, directives_.uniforms);
    }
    if (!directives_.push.empty()) {
      const std::optional<PushConstants>& block = kernel_.layout().pushConstants;
      if (!block) throw std::runtime_error("the shader has no push constants");
      fillBlock(block->name, *block->type, directives_.push);
    }
  }

  /// The words go where they stand, whatever reflection says is there.
  void fillBlock(const std::string& name, const TypeLayout& type, const Directives::Words& words) {
    const TypeLayout& contents = type.kind == TypeKind::Struct || !type.element ? type : *type.element;
    std::vector<std::byte> bytes;
    const auto append = [&](auto value) {
      bytes.resize((bytes.size() + sizeof value - 1) / sizeof value * sizeof value);
      std::ranges::copy(Numbers(value).bytes, std::back_inserter(bytes));
    };
    for (const std::string& word : words) {
      if (word.starts_with('&')) {
        append(buffers_.at(word.substr(1)).address());
      } else if (word.find('.') != std::string::npos) {
        append(std::stof(word));
      } else {
        append(static_cast<uint32_t>(std::stoll(word, nullptr, 0)));
      }
    }
    bytes.resize(contents.size.bytes);
    if (!name.empty()) arguments_.setBytes(name, bytes);
    for (const FieldLayout& field : contents.fields) {
      if (!name.empty() || field.type->size.bytes == 0) continue;
      arguments_.setBytes(field.name, std::span(bytes).subspan(field.offset.bytes, field.type->size.bytes));
    }
  }

  const Directives& directives_;
  Kernel kernel_;
  Arguments arguments_;
  std::map<std::string, Buffer> buffers_;
  std::map<std::string, Texture> textures_;
};

bool isClose(const Directives& directives, ScalarType type, arrays::Number got, arrays::Number wanted) {
  if (got == wanted || (std::isnan(got) && std::isnan(wanted))) return true;
  const arrays::Number allowed = std::max<arrays::Number>(
      directives.relativeTolerance * std::max(std::abs(got), std::abs(wanted)), directives.absoluteTolerance);
  return arrays::isFloat(type) && std::isfinite(got - wanted) && std::abs(got - wanted) <= allowed;
}

void checkResults(const std::string& path, const Directives& directives, const Run& run) {
  std::map<std::string, size_t> bytesChecked;
  for (const Directives::Expectation& expected : directives.expectations) {
    arrays::Array got = run.contentsOf(expected.name);
    got.type = expected.type.value_or(got.type);
    size_t& offset = bytesChecked[expected.name];
    std::string wrong;
    for (const std::string& wanted : expected.values) {
      const size_t index = std::exchange(offset, offset + arrays::sizeOf(got.type)) / arrays::sizeOf(got.type);
      if (index >= got.count()) throw std::runtime_error(expected.name + " has fewer values than are expected");
      if (wanted == "_" || isClose(directives, got.type, got[index], arrays::parseLiteral(wanted)[0])) continue;
      wrong += fmt::format("\n  {}[{}] is {}, wanted {}", expected.name, index, arrays::toText(got.type, got[index]),
                           wanted);
    }
    if (!wrong.empty()) ADD_FAIL_CHECK_AT(path.c_str(), expected.line, wrong);
  }
}

}  // namespace

void runCase(const std::string& path, const std::vector<std::string>& extraFlags) {
  Directives directives = Directives::read(path);
  directives.flags.insert(directives.flags.end(), extraFlags.begin(), extraFlags.end());
  const bool runs = !directives.expectations.empty() || directives.printed;
  REQUIRE_MESSAGE((runs || directives.compileOnly || !directives.messages.empty()), "the file expects nothing");

  CompileOptions options = optionsFrom(directives.flags);
  if (runs && !device().info().features.subgroupOperations) options.features.subgroupOperations = false;
  if (runs && !device().info().features.floatAtomics) options.features.floatAtomics = false;
  const Compilation compilation = compile({{path}}, options);
  checkMessages(path, directives, compilation);
  if (!runs || !compilation.ok()) return;

  Run run(directives, compilation);
  const Printed printed = run.dispatch();
  checkResults(path, directives, run);
  if (directives.printed) CHECK_EQ(printed.text, *directives.printed);
}

}  // namespace ombre::test
