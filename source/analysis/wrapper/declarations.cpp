#include "analysis/wrapper/declarations.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/system.h"
#include "front/syntax/reader.h"

namespace ombre::wrapper {
namespace {

using namespace syntax;
using Kind = Declaration::Kind;

std::string spelt(const Expr* expr);

std::string spelt(List<Expr> list) {
  std::string text;
  for (const Expr* each : list) text += (text.empty() ? "" : ", ") + spelt(each);
  return text;
}

std::string operand(const Expr* expr) {
  const bool binds = expr->kind != ExprKind::Binary && expr->kind != ExprKind::Unary &&
                     expr->kind != ExprKind::Conditional && expr->kind != ExprKind::Cast;
  return binds ? spelt(expr) : "(" + spelt(expr) + ")";
}

/// What a signature has no use for, such as a lambda, is `...`.
std::string spelt(const Expr* expr) {
  constexpr std::array kSuffixes = {"", "u", "ll", "ull", "h", "f", "l"};  // In the order of LiteralType.
  const auto suffixOf = [&](const auto* it) { return it->suffixed ? kSuffixes.at(static_cast<size_t>(it->type)) : ""; };
  if (expr == nullptr) return "";
  if (const auto* it = expr->as<IntegerExpr>()) return fmt::format("{}{}", it->value, suffixOf(it));
  if (const auto* it = expr->as<FloatExpr>()) return fmt::format("{:#}{}", it->value, suffixOf(it));
  if (const auto* it = expr->as<BoolExpr>()) return fmt::to_string(it->value);
  if (const auto* it = expr->as<NameExpr>()) return fmt::format("{}{}", it->global ? "::" : "", it->name);
  if (const auto* it = expr->as<MemberExpr>()) return fmt::format("{}.{}", operand(it->base), it->name);
  if (const auto* it = expr->as<GenericExpr>()) return fmt::format("{}<{}>", spelt(it->base), spelt(it->arguments));
  if (const auto* it = expr->as<CallExpr>()) return fmt::format("{}({})", operand(it->callee), spelt(it->arguments));
  if (const auto* it = expr->as<IndexExpr>()) return fmt::format("{}[{}]", operand(it->base), spelt(it->indices));
  if (const auto* it = expr->as<UnaryExpr>()) return fmt::format("{}{}", spelling(it->op), operand(it->operand));
  if (const auto* it = expr->as<BinaryExpr>())
    return fmt::format("{} {} {}", operand(it->left), spelling(it->op), operand(it->right));
  if (const auto* it = expr->as<ConditionalExpr>())
    return fmt::format("{} ? {} : {}", operand(it->condition), operand(it->whenTrue), operand(it->whenFalse));
  if (const auto* it = expr->as<CastExpr>()) return fmt::format("({}){}", spelt(it->type), operand(it->operand));
  if (const auto* it = expr->as<BracesExpr>()) return fmt::format("{{{}}}", spelt(it->elements));
  if (const auto* it = expr->as<PointerTypeExpr>()) return spelt(it->pointee) + "*";
  if (const auto* it = expr->as<ModifiedTypeExpr>()) return spelt(it->type);
  if (expr->kind == ExprKind::Null) return "nullptr";
  return expr->kind == ExprKind::None ? "none" : "...";
}

Term termOf(const Expr* expr) {
  Term term{spelt(expr)};
  if (const auto* generic = expr != nullptr ? expr->as<GenericExpr>() : nullptr) {
    term.head = spelt(generic->base);
    for (const Expr* each : generic->arguments) term.arguments.push_back(termOf(each));
  } else if (const auto* array = expr != nullptr ? expr->as<IndexExpr>() : nullptr) {
    term.head = "Array";
    term.arguments = {termOf(array->base), termOf(array->indices.empty() ? nullptr : array->indices[0])};
  }
  return term;
}

std::string modifiersOf(const Decl& decl) {
  constexpr std::pair<Modifier, std::string_view> kShown[] = {{Modifier::Static, "static "},
                                                              {Modifier::NoDiff, "no_diff "},
                                                              {Modifier::Out, "out "},
                                                              {Modifier::InOut, "inout "},
                                                              {Modifier::Ref, "__ref "}};
  std::string text;
  for (const char* attribute : {"mutating", "NoDiffThis"})
    if (decl.attribute(attribute) != nullptr) text += fmt::format("[{}] ", attribute);
  for (const auto& [modifier, word] : kShown) text += decl.modifiers.has(modifier) ? word : "";
  return text;
}

Declaration variableOf(const VariableDecl& decl) {
  return {std::string(decl.name), termOf(decl.type), modifiersOf(decl), spelt(decl.value)};
}

/// Or the type of a value. A `where` may give it.
const Expr* boundOf(const GenericParameterDecl& parameter, const Decl& generic) {
  const auto bounds = [&](const Constraint& it) {
    return it.kind == Constraint::Kind::Conforms && spelt(it.subject) == parameter.name;
  };
  const auto found = std::ranges::find_if(generic.constraints, bounds);
  return parameter.type != nullptr || found == generic.constraints.end() ? parameter.type : found->bound;
}

Declaration functionOf(const FunctionDecl& decl) {
  Declaration function{.type = termOf(decl.result), .modifiers = modifiersOf(decl), .kind = Kind::Function};
  function.isKernel = decl.attribute("CUDAKernel") != nullptr || decl.attribute("CudaKernel") != nullptr;
  function.isDifferentiable = std::ranges::any_of(decl.attributes, [](const Attribute& it) {
    return it.name.ends_with("Differentiable") || it.name.ends_with("Derivative") || it.name == "PrimalSubstitute";
  });
  for (const VariableDecl* each : decl.parameters) function.parameters.push_back(variableOf(*each));
  return function;
}

Declaration structOf(const StructDecl& decl) {
  Declaration type{.kind = Kind::Struct};
  for (const Decl* member : decl.members) {
    const auto* field = member->as<VariableDecl>();
    if (field != nullptr && !field->modifiers.has(Modifier::Static)) type.parameters.push_back(variableOf(*field));
  }
  return type;
}

class Collector {
 public:
  explicit Collector(const CompileOptions& options) : reader_(sources_, diagnostics_, readingOf(options)) {}

  std::vector<Declaration> collect(const std::string& path, std::string text) {
    addFile(reader_.parse(path, std::move(text)));
    for (Declaration& each : found_) each.isDifferentiable |= withRules_.contains(each.name);
    return std::move(found_);
  }

 private:
  static Options readingOf(const CompileOptions& options) {
    Options reading{options.readFile, options.includePaths};
    for (const Macro& macro : options.macros) reading.defines.emplace_back(macro.name, macro.value);
    return reading;
  }

  void addFile(const File& file) {
    if (seen_.insert(&file).second) add(file, file.decls, "", "");
  }

  /// `scope` is `space`, and then the types around these declarations.
  void add(const File& file, List<Decl> decls, const std::string& space, const std::string& scope) {
    for (const Decl* decl : decls) {
      const std::string name = scope + std::string(decl->name);
      if (const auto* import = decl->as<ImportDecl>()) {
        if (const File* imported = reader_.import(*import, file)) addFile(*imported);
      } else if (const auto* inner = decl->as<NamespaceDecl>()) {
        add(file, inner->members, name + ".", name + ".");
      } else if (const auto* type = decl->as<StructDecl>()) {
        keep(structOf(*type), *decl, space, name);
        add(file, type->members, space, name + ".");
      } else if (const auto* extension = decl->as<ExtensionDecl>()) {
        if (extension->target->kind == ExprKind::Name)
          add(file, extension->members, space, scope + spelt(extension->target) + ".");
      } else if (const auto* enumeration = decl->as<EnumDecl>()) {
        for (const Decl* each : enumeration->members)
          if (each->kind == DeclKind::Variable)
            keep({.type = {name}}, *each, space, fmt::format("{}.{}", name, each->name));
      } else if (decl->kind == DeclKind::Interface) {
        keep({.kind = Kind::Interface}, *decl, space, name);
      } else if (const auto* function = decl->as<FunctionDecl>()) {
        keep(functionOf(*function), *decl, space, name);
        for (const Attribute& it : decl->attributes)
          if (it.name.ends_with("DerivativeOf")) withRules_.insert(scope + spelt(it.arguments));
      } else if (const auto* variable = decl->as<VariableDecl>()) {
        if (variable->value != nullptr && decl->modifiers.has(Modifier::Static) && decl->modifiers.has(Modifier::Const))
          keep(variableOf(*variable), *decl, space, name);
      }
    }
  }

  void keep(Declaration declaration, const Decl& decl, const std::string& space, const std::string& name) {
    declaration.name = name;
    declaration.space = space;
    declaration.line = sources_.locate(decl.loc).line;
    declaration.comment = commentAbove(decl.attributes.empty() ? decl.loc : decl.attributes[0].loc);
    for (const GenericParameterDecl* each : decl.generics) {
      declaration.generics.push_back({.name = std::string(each->name),
                                      .type = termOf(boundOf(*each, decl)),
                                      .value = spelt(each->defaultValue),
                                      .kind = each->isValue ? Kind::Value : Kind::TypeParameter});
    }
    found_.push_back(std::move(declaration));
  }

  /// The lines of `//` that end just before the line of a place, without their slashes.
  std::string commentAbove(SourceLoc loc) const {
    const Position at = sources_.locate(loc);
    if (at.file == nullptr) return {};
    std::string_view before(at.file->text.data(), at.lineText.data());
    std::string comment;
    while (!before.empty()) {
      before.remove_suffix(1);
      std::string_view line = before.substr(before.rfind('\n') + 1);
      before.remove_suffix(line.size());
      line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
      if (!line.starts_with("//")) break;
      comment.insert(0, std::string(line.substr(std::min(line.find_first_not_of("/ "), line.size()))) + '\n');
    }
    return comment;
  }

  SourceMap sources_;
  Diagnostics diagnostics_;
  Reader reader_;
  std::set<const File*> seen_;
  std::vector<Declaration> found_;
  std::set<std::string> withRules_;
};

}  // namespace

std::vector<Declaration> declarationsOf(const Source& source, const CompileOptions& options) {
  std::vector<Declaration> found;
  system::runOnLargeStack([&] {
    found = Collector(options).collect(source.path, source.text ? *source.text : options.readFile(source.path).value());
  });
  return found;
}

}  // namespace ombre::wrapper
