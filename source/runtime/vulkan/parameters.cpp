#include "runtime/vulkan/parameters.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/limits.h"
#include "base/suggest.h"
#include "runtime/arrays/packing.h"

namespace ombre::vulkan {
namespace {

using guards::ByteRange;

/// Of text such as `[3]`.
std::optional<uint32_t> indexIn(std::string_view step) {
  if (!step.starts_with('[')) return std::nullopt;
  uint32_t index = 0;
  const auto [rest, error] = std::from_chars(step.data() + 1, step.data() + step.size(), index);
  return error == std::errc() && step.substr(rest - step.data()) == "]" ? std::optional(index) : std::nullopt;
}

/// An array of structs has an array of descriptors for each field, so `layers[2].weights` is `layers.weights[2]`.
std::string withIndexLast(std::string_view path) {
  const size_t open = path.find('[');
  const size_t close = path.find("].", open);
  if (close == std::string_view::npos) return {};
  return fmt::format("{}{}{}", path.substr(0, open), path.substr(close + 1), path.substr(open, close + 1 - open));
}

/// Takes one `.field` or `[index]` off the path, and goes there.
std::optional<Parameters::Place> stepInto(const Parameters::Place& place, std::string_view& path) {
  const TypeLayout& type = place.type->contents();
  const std::string_view step = path.substr(0, path.find_first_of(".[", 1));
  path.remove_prefix(step.size());
  if (!place.byte) return std::nullopt;
  for (const FieldLayout& field : type.fields) {
    if (step[0] == '.' && field.name == step.substr(1))
      return {{field.type.get(), {}, *place.byte + field.offset.bytes}};
  }
  const std::optional<uint32_t> index = indexIn(step);
  if (!index || type.kind != TypeKind::Array || *index >= type.count) return std::nullopt;
  return {{type.element.get(), {}, *place.byte + *index * type.stride}};
}

std::string describe(const TypeLayout& type) {
  std::vector<std::string_view> fields;
  for (const FieldLayout& field : type.contents().fields) fields.emplace_back(field.name);
  return arrays::nameOf(type) + (fields.empty() ? "" : fmt::format(", with {}", fmt::join(fields, ", ")));
}

}  // namespace

Parameters::Parameters(const Reflection& reflection, const EntryPointLayout& entry, const guards::Usage& usage) {
  for (const Descriptor& descriptor : entry.descriptors) addDescriptor(descriptor, usage);
  if (entry.pushConstants) {
    pushConstants = addBlock(entry.pushConstants->name, *entry.pushConstants->type, usage.pushConstants, std::nullopt);
  }
  for (const ShaderParameter& parameter : reflection.parameters) {
    if (!parameter.constantId) continue;
    const auto size = static_cast<uint32_t>(arrays::sizeOnDevice(parameter.type->scalar));
    roots_[parameter.name] = {parameter.type.get(), {}, byteCount};
    constants.push_back({*parameter.constantId, {byteCount, byteCount + size}});
    byteCount += size;
  }
}

void Parameters::addDescriptor(const Descriptor& descriptor, const guards::Usage& usage) {
  const auto use = usage.descriptors.find({descriptor.set, descriptor.binding});
  const bool used = descriptor.used && use != usage.descriptors.end();
  const guards::Usage::Access* access = used ? &use->second : nullptr;
  if (descriptor.count == 0) {
    roots_[descriptor.name] = {descriptor.type.get(), static_cast<uint32_t>(resources.size())};
    resources.push_back({.name = descriptor.name, .descriptor = &descriptor, .element = 0, .access = access});
  }
  const std::vector<ByteRange> unread;
  for (uint32_t element = 0; element < descriptor.count; ++element) {
    const auto index = static_cast<uint32_t>(resources.size());
    const std::string name = descriptor.count == 1 ? descriptor.name : fmt::format("{}[{}]", descriptor.name, element);
    resources.push_back({.name = name, .descriptor = &descriptor, .element = element, .access = access});
    if (descriptor.kind == DescriptorKind::UniformBuffer) {
      resources.back().bytes = addBlock(name, *descriptor.type, used ? access->reads : unread, index);
    } else {
      roots_[name] = {descriptor.type.get(), index};
    }
  }
}

ByteRange Parameters::addBlock(const std::string& name, const TypeLayout& type, const std::vector<ByteRange>& reads,
                               std::optional<uint32_t> resource) {
  const TypeLayout& contents = type.contents();
  const uint32_t start = byteCount;
  byteCount += (contents.size.bytes + 3) / 4 * 4;
  if (name.empty()) {
    for (const FieldLayout& field : contents.fields) {
      if (field.type->size.bytes > 0) roots_[field.name] = {field.type.get(), {}, start + field.offset.bytes};
    }
  } else {
    roots_[name] = {&type, resource, start};
  }
  addInputs(name, contents, 0, {start, reads, resource});
  return {start, byteCount};
}

void Parameters::addInputs(const std::string& name, const TypeLayout& type, uint32_t offset, const BlockUse& use) {
  const ByteRange bytes{offset, offset + type.size.bytes};
  if (type.size.bytes == 0 || std::ranges::none_of(use.reads, [&](ByteRange read) { return read.overlaps(bytes); }))
    return;
  if (type.kind != TypeKind::Struct)
    inputs.push_back({name, {use.start + bytes.begin, use.start + bytes.end}, use.resource});
  for (const FieldLayout& field : type.fields) {
    addInputs(name.empty() ? field.name : name + "." + field.name, *field.type, offset + field.offset.bytes, use);
  }
}

Parameters::Place Parameters::find(std::string_view path) const {
  if (const auto moved = roots_.find(withIndexLast(path)); moved != roots_.end()) return moved->second;
  for (size_t end = path.size(); end > 0 && end != std::string_view::npos; end = path.find_last_of(".[", end - 1)) {
    const auto root = roots_.find(path.substr(0, end));
    if (root == roots_.end()) continue;
    Place place = root->second;
    if (place.resource && resources[*place.resource].unsized()) {
      place.element = indexIn(path.substr(end));
      if (place.element && *place.element < limits::kBindings) return place;
      throw Error(Error::Kind::Usage,
                  fmt::format("'{0}' is an array of resources; name its elements, from '{0}[0]' up to "
                              "at most '{0}[{1}]'",
                              root->first, limits::kBindings - 1));
    }
    for (std::string_view rest = path.substr(end); !rest.empty();) {
      const std::string_view parent = path.substr(0, path.size() - rest.size());
      const std::optional<Place> part = stepInto(place, rest);
      if (!part) {
        throw Error(Error::Kind::Usage,
                    fmt::format("there is no '{}' to set: '{}' is a {}", path, parent, describe(*place.type)));
      }
      place = *part;
    }
    return place;
  }
  std::vector<std::string_view> names;
  for (const auto& [name, place] : roots_) {
    if (!name.starts_with("__")) names.emplace_back(name);
  }
  const std::string all = names.empty() ? "; it has none" : fmt::format("; it has {}", fmt::join(names, ", "));
  throw Error(Error::Kind::Usage,
              fmt::format("the kernel has no parameter '{}'{}", path, didYouMean(path, names, "'{}'", all)));
}

}  // namespace ombre::vulkan
