#include "support/directives/run.h"

#include <algorithm>
#include <utility>

namespace ombre::directives {

Run::Run(Device device, const Directives& directives, const Compilation& compilation)
    : device_(std::move(device)), directives_(directives), kernel_(device_, compilation), arguments_(kernel_) {
  bindBuffers();
  for (const auto& [name, image] : directives.textures) bindTexture(name, image);
  for (const auto& [name, sampler] : directives.samplers) arguments_.set(name, Sampler(device_, sampler));
  bindWords();
  for (const auto& [name, value] : directives.values) arguments_.set(name, value.numbers());
}

Printed Run::dispatch() const { return Batch(device_).dispatch(arguments_, directives_.groups).submit(); }

arrays::Array Run::contentsOf(const std::string& name) const {
  if (const auto texture = textures_.find(name); texture != textures_.end()) {
    return {texture->second.description().scalar, {}, texture->second.read()};
  }
  for (const auto& [declared, initial] : directives_.buffers) {
    if (declared == name) return {initial.type, {}, buffers_.at(name).read<std::byte>()};
  }
  throw std::runtime_error("no directive makes a buffer or texture named " + name);
}

bool Run::isParameter(const std::string& name) const {
  try {
    return kernel_.typeOf(name).kind >= TypeKind::Pointer;
  } catch (const Error&) {
    return false;
  }
}

const Descriptor* Run::descriptorAt(size_t binding) const {
  const std::vector<Descriptor>& all = kernel_.layout().descriptors;
  const auto found = std::ranges::find_if(all, [&](auto& each) { return each.set == 0 && each.binding == binding; });
  return found == all.end() ? nullptr : &*found;
}

void Run::bindBuffers() {
  for (const auto& [name, initial] : directives_.buffers) buffers_.emplace(name, Buffer(device_, initial.bytes));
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

void Run::bindTexture(const std::string& name, const Directives::Image& image) {
  const TypeLayout& type = kernel_.typeOf(name);
  TextureDescription description = image.description;
  description.dimension = type.dimension;
  description.channels = type.element->count == 3 ? 4 : std::max(type.element->count, 1U);
  if (type.arrayed) description.layers = std::exchange(description.size[2], 1);
  arguments_.set(name, textures_.emplace(name, Texture(device_, description, image.texels.bytes)).first->second);
}

void Run::bindWords() {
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
void Run::fillBlock(const std::string& name, const TypeLayout& type, const Directives::Words& words) {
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

}  // namespace ombre::directives
