#include "front/sema/unknown_names.h"

#include <algorithm>

#include "base/suggest.h"

namespace ombre::sema {
namespace {

/// What people bring from GLSL and C++, and what Slang has in its place.
constexpr std::pair<std::string_view, std::string_view> kForeignNames[] = {
    {"vec2", "float2"},        {"vec3", "float3"},       {"vec4", "float4"},   {"ivec2", "int2"},
    {"ivec3", "int3"},         {"ivec4", "int4"},        {"uvec2", "uint2"},   {"uvec3", "uint3"},
    {"uvec4", "uint4"},        {"mat2", "float2x2"},     {"mat3", "float3x3"}, {"mat4", "float4x4"},
    {"mix", "lerp"},           {"inversesqrt", "rsqrt"}, {"auto", "var"},      {"static_cast", "T(x)"},
    {"M_PI", "float.getPi()"},
};

std::string suggestion(std::string_view name, std::vector<std::string_view> names) {
  if (!name.starts_with("__")) std::erase_if(names, [](std::string_view each) { return each.starts_with("__"); });
  return didYouMean(name, names, "`{}`", "; check the spelling, or declare it");
}

void addNamesOf(std::vector<std::string_view>& names, const Decl& decl) {
  for (const auto& [name, members] : decl.names) names.push_back(name);
  for (const Decl* each : decl.generics) names.push_back(each->name);
}

}  // namespace

void failToFind(Context& context, std::string_view name, SourceLoc loc) {
  if (name == "__intrinsic_asm") throw Unsupported(loc, "`__intrinsic_asm` is not supported; use `spirv_asm`");
  std::vector<std::string_view> names;
  for (const Decl* local : context.locals.all) names.push_back(local->name);
  for (const Decl* scope = context.decl(); scope != nullptr; scope = scope->parent) {
    if (const Decl* hidden = scope->is(DeclKind::Namespace) ? scope->first(name) : nullptr) {
      if (hidden == context.decl()) fail(loc, "`{}` is defined in terms of itself", name);
      Message message{loc, fmt::format("`{}` is not visible from here; make it `public`, or import its module", name)};
      throw Refusal(std::move(message.note(hidden->loc, "it is declared here")));
    }
    addNamesOf(names, *scope);
  }
  if (name.starts_with("gl_"))
    throw Unsupported(loc,
                      fmt::format("`{}` belongs to GLSL's stages, which Ombre does not support; use a semantic", name));
  for (const auto& [foreign, ours] : kForeignNames)
    if (name == foreign) fail(loc, "nothing is called `{}`; Slang writes `{}`", name, ours);
  std::ranges::copy(library::Library::names(), std::back_inserter(names));
  names.insert(names.end(), {"float", "float2", "float3", "float4", "half", "double", "int", "uint", "bool", "void"});
  fail(loc, "nothing is called `{}`{}", name, suggestion(name, std::move(names)));
}

void failToFindMember(Context& context, Type type, std::string_view name, SourceLoc loc) {
  std::vector<std::string_view> names;
  Types owners = context.supertypes(type);
  owners.push_back(type);
  for (const Type each : owners)
    if (const Decl* decl = context.model().declOf(each)) addNamesOf(names, *decl);
  fail(loc, "`{}` has no member `{}`{}", spell(type), name, suggestion(name, std::move(names)));
}

void failToFindIn(const Decl& space, std::string_view name, SourceLoc loc) {
  std::vector<std::string_view> names;
  addNamesOf(names, space);
  fail(loc, "the namespace `{}` has no `{}` that is visible from here{}", space.name, name,
       suggestion(name, std::move(names)));
}

}  // namespace ombre::sema
