#include "front/lower/conformers.h"

#include <algorithm>
#include <charconv>

#include "front/sema/types.h"

namespace ombre::lower {
namespace {

/// The colon of `A::B:C::D` that is not half of a `::`.
size_t findLoneColon(std::string_view text) {
  size_t at = text.find(':');
  while (at != std::string_view::npos && text.substr(at).starts_with("::")) at = text.find(':', at + 2);
  return at;
}

void addStructs(sema::Decls& structs, const sema::Decls& decls) {
  for (sema::Decl* each : decls) {
    const bool isType = each->is(sema::DeclKind::Struct) || each->is(sema::DeclKind::Enum);
    const bool isSupported =
        each->header != sema::Progress::Unsupported && each->definition != sema::Progress::Unsupported;
    if (!isType || !isSupported || each->arity() > 0 || each->syntax == nullptr || each->has(sema::Modifier::Extern))
      continue;
    structs.push_back(each);
    addStructs(structs, each->members);
  }
}

}  // namespace

Conformers::Conformers(sema::SemanticModel& model, std::span<const std::string> flags) : model_(model) {
  for (const std::string& each : flags) model.attempt([&] { declare(each); });
}

void Conformers::declare(const std::string& flag) {
  const size_t colon = findLoneColon(flag);
  const size_t equals = std::min(flag.find('='), flag.size());
  uint32_t id = 0;
  const char* end = flag.data() + flag.size();
  const bool hasId = equals < flag.size();
  const auto number = std::from_chars(flag.data() + equals + (hasId ? 1 : 0), end, id);
  if (colon >= equals || (hasId && (number.ptr != end || number.ec != std::errc())))
    sema::fail({}, "-conformance takes `Type:Interface` or `Type:Interface=id`, not `{}`", flag);

  sema::Context context(model_, model_.mainScope());
  const Type held = checkType(context, model_.parseExpression("-conformance", flag.substr(0, colon)));
  const Type interface =
      checkType(context, model_.parseExpression("-conformance", flag.substr(colon + 1, equals - colon - 1)));
  if (!isInterface(interface) || isInterface(held) || !context.conforms(held, interface))
    sema::fail({}, "-conformance {}: `{}` does not conform to `{}`", flag, spell(held), spell(interface));
  auto& ids = ids_[interface];
  if (hasId && std::ranges::any_of(ids, [&](const auto& each) { return each.second == id && each.first != held; }))
    sema::fail({}, "-conformance {}: another type has the id {}", flag, id);
  if (hasId) ids.emplace_back(held, id);
  idOf(interface, held);
}

bool Conformers::isNamed(Type interface, Type held) {
  return std::ranges::any_of(ids_[interface], [&](const auto& each) { return each.first == held; });
}

uint32_t Conformers::idOf(Type interface, Type held) {
  auto& ids = ids_[interface];
  uint32_t next = 0;
  for (const auto& [type, id] : ids) {
    if (type == held) return id;
    next = std::max(next, id + 1);
  }
  return ids.emplace_back(held, next).second;
}

std::optional<uint32_t> Conformers::tagOf(Type interface, Type held) {
  sema::Types& found = found_[interface];
  const auto tag = static_cast<uint32_t>(std::ranges::find(found, held) - found.begin());
  if (tag == found.size()) found.push_back(held);
  return tag < of(interface).size() ? std::optional(tag) : std::nullopt;
}

bool Conformers::admitAll(Type interface) {
  if (!named_.insert(interface).second) return !ids_[interface].empty();
  if (ids_[interface].empty()) {
    sema::Decls structs;
    for (const sema::Module& module : model_.modules())
      if (!module.builtIn) addStructs(structs, module.decls);
    sema::Solver solver(model_, model_.nowhere());
    for (sema::Decl* each : structs)
      if (solver.conforms(model_.selfType(each), interface)) idOf(interface, model_.selfType(each));
  }
  for (const auto& [type, id] : ids_[interface]) tagOf(interface, type);
  return !ids_[interface].empty();
}

void Conformers::admitNamed(Type interface, SourceLoc loc) {
  if (!admitAll(interface))
    sema::fail(loc, "no type is known to conform to `{0}`; name one with -conformance Type:{0}", spell(interface));
}

bool Conformers::settle() {
  std::erase_if(settled_, [](const auto& each) { return each.second.empty(); });
  return std::exchange(settled_, found_) != found_;
}

}  // namespace ombre::lower
