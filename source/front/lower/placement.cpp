// What attributes, modifiers and semantics say about a field or a parameter.

#include <charconv>

#include "front/lower/types.h"
#include "front/sema/constants.h"
#include "front/sema/names.h"

namespace ombre::lower {
namespace {

constexpr std::pair<sema::Modifier, ir::Interpolation> kInterpolations[] = {
    {sema::Modifier::NoInterpolation, ir::Interpolation::Flat},
    {sema::Modifier::NoPerspective, ir::Interpolation::NoPerspective},
    {sema::Modifier::Centroid, ir::Interpolation::Centroid},
    {sema::Modifier::Sample, ir::Interpolation::Sample},
    {sema::Modifier::PerVertex, ir::Interpolation::PerVertex},
};

/// The number in a name such as `t3` or `space1`.
uint32_t numberIn(const syntax::Expr& source) {
  const auto* name = source.as<syntax::NameExpr>();
  const size_t digits = name != nullptr ? name->name.find_first_of("0123456789") : std::string_view::npos;
  uint32_t number = 0;
  if (digits == std::string_view::npos ||
      std::from_chars(&name->name[digits], name->name.data() + name->name.size(), number).ec != std::errc())
    sema::fail(source.loc, "a register such as `t0` or `space1` is needed here");
  return number;
}

void readRegister(const syntax::Attribute& attribute, ir::Placement& placement) {
  for (const syntax::Expr* each : attribute.arguments) {
    const uint32_t number = numberIn(*each);
    const std::string_view name = each->to<syntax::NameExpr>().name;
    if (!name.starts_with("space")) {
      placement.slot = number;
      placement.registerClass = name[0];
    } else if (!placement.binding) {
      placement.set = number;
    }
  }
}

/// `c1.y` is 20 bytes in.
uint32_t packedOffset(const syntax::Expr& source) {
  const auto* member = source.as<syntax::MemberExpr>();
  if (member == nullptr) return 16 * numberIn(source);
  return 16 * numberIn(*member->base) + 4 * (std::string_view("xyzw").find(member->name) % 4);
}

std::string_view semanticOf(const syntax::Decl& source) {
  if (const auto* variable = source.as<syntax::VariableDecl>()) return variable->semantic;
  const auto* function = source.as<syntax::FunctionDecl>();
  return function != nullptr ? function->semantic : "";
}

}  // namespace

bool isShaderRecord(const sema::Decl& global) {
  return global.marked("vk::shader_record") || global.marked("shader_record") ||
         global.marked("layout::shaderRecordEXT") || global.marked("layout::shaderRecordNV");
}

/// `[Range(0, 1)]` is the user's if a struct `RangeAttribute` is in sight.
std::vector<UserAttribute> TypeLowering::userAttributesOf(sema::Decl* decl, sema::TypeSpan args) {
  std::vector<UserAttribute> all;
  if (decl->syntax == nullptr || decl->isBuiltIn()) return all;
  for (const syntax::Attribute& each : decl->syntax->attributes) {
    sema::Context context(model_, decl);
    std::string name(each.name);
    for (size_t at = 0; (at = name.find("::")) != std::string::npos;) name.replace(at, 2, "_");
    const sema::Candidates found = findOutward(context, name + "Attribute", decl->parent, {});
    if (found.empty() || !found[0].ref.decl->is(sema::DeclKind::Struct)) continue;
    const sema::Decls& fields = model_.define(found[0].ref.decl)->fields;
    auto& arguments = all.emplace_back(UserAttribute{name}).arguments;
    for (const syntax::Expr* argument : each.arguments) {
      if (const auto* text = argument->as<syntax::StringExpr>()) {
        arguments.emplace_back(std::string(text->value));
        continue;
      }
      const Type term = solver_.substitute(checkConstant(context, *argument), args);
      const Type field = arguments.size() < fields.size() ? model_.resolve(fields[arguments.size()])->type : term;
      if (ir::isFloat(term->scalar) || (field->is(sema::TypeKind::Scalar) && ir::isFloat(field->scalar))) {
        arguments.emplace_back(valueOf(term, ir::kF64).asFloat());
      } else {
        arguments.emplace_back(term->integer());
      }
    }
  }
  return all;
}

ir::MatrixOrder TypeLowering::declaredOrder(sema::Decl* decl, sema::TypeSpan args) {
  if (decl->has(sema::Modifier::RowMajor)) return ir::MatrixOrder::RowMajor;
  if (decl->has(sema::Modifier::ColumnMajor)) return ir::MatrixOrder::ColumnMajor;
  const Type declared = decl->is(sema::DeclKind::Function) ? decl->signature.result : model_.resolve(decl)->type;
  Type type = solver_.substitute(declared, args);
  while (type->is(sema::TypeKind::Array) ||
         (type->is(sema::TypeKind::Struct) && type->decl->marked("__resource") && !type->args.empty()))
    type = type->element();
  return orderOf(type);
}

ir::Placement TypeLowering::placementOf(sema::Decl* decl, sema::TypeSpan args) {
  ir::Placement placement;
  placement.order = declaredOrder(decl, args);
  if (decl->syntax == nullptr) return placement;
  placement.coherent = decl->has(sema::Modifier::Coherent);
  placement.inShaderRecord = isShaderRecord(*decl);
  placement.semantic = semanticOf(*decl->syntax);
  placement.attributes = userAttributesOf(decl, args);
  for (const auto& [modifier, bit] : kInterpolations)
    if (decl->has(modifier)) placement.interpolation |= static_cast<uint8_t>(bit);
  for (const syntax::Attribute& each : decl->syntax->attributes) {
    if (each.arguments.empty()) continue;
    const std::string_view name = each.name;
    const auto number = [&](size_t position) {
      const int64_t value = integerWithin(model_, decl, *each.arguments[position], args);
      if (value < 0 || value > INT32_MAX) sema::fail(each.loc, "[{}] takes numbers from 0 to {}", name, INT32_MAX);
      return static_cast<uint32_t>(value);
    };
    if (name == "vk::binding" || name == "gl::binding") {
      placement.binding = number(0);
      placement.set = each.arguments.size() > 1 ? number(1) : 0;
    } else if (name == "layout::binding" || name == "vk::constant_id" || name == "layout::constant_id") {
      placement.binding = number(0);
    } else if (name == "layout::set") {
      placement.set = number(0);
    } else if (name == "vk::offset" || name == "layout::offset") {
      placement.offset = number(0);
    } else if (name == "vk::location" || name == "layout::location") {
      placement.location = number(0);
    } else if (name == "vk::index" || name == "layout::index") {
      placement.blendIndex = number(0);
    } else if (name == "vk::input_attachment_index" || name == "layout::input_attachment_index") {
      placement.attachment = number(0);
    } else if (name == "packoffset") {
      placement.offset = packedOffset(*each.arguments[0]);
    } else if (name == "register" && !decl->is(sema::DeclKind::Field)) {  // On Vulkan, a field's means nothing.
      readRegister(each, placement);
    } else if (name == "format" || name == "vk::image_format") {
      const auto* format = each.arguments[0]->as<syntax::StringExpr>();
      if (format == nullptr) sema::fail(each.loc, "[{}] takes the name of a format, in quotes", name);
      placement.imageFormat = format->value == "r11g11b10f" ? "r11f_g11f_b10f" : format->value;  // DXC's name.
    }
  }
  return placement;
}

}  // namespace ombre::lower
