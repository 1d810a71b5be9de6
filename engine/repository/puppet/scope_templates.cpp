// Templates, and the functions that a module brings with it.
#include "engine/repository/erb/render.h"
#include "engine/repository/erb/ruby.h"
#include "engine/repository/puppet/scope.h"
#include "engine/source/file_system.h"
#include "engine/source/text.h"

namespace condor_policy::repository::puppet {
namespace {

class RubyInScope final : public erb::Ruby {
 public:
  RubyInScope(PuppetScope& scope, Output& out, erb::Effort& effort, bool hasOnlyDefaults = false)
      : Ruby(out, effort), scope_(scope) {
    hasOnlyDefaults_ = hasOnlyDefaults;
  }

 private:
  Data outerVariable(const std::string& name) override { return scope_.lookUp(name); }
  Data outerFunction(const std::string& name, const Items& arguments) override {
    return scope_.callNamed(name, arguments, {});
  }

  PuppetScope& scope_;
};

}  // namespace

void PuppetScope::renderCode(const Result<RubySyntax>& code, const std::string& function,
                             const Data& parameters, Output& out) {
  if (!code) return out.fail(code.error().message, code.error().span);
  if (function.ends_with("template")) {
    RubyInScope(*this, out, effort_, hasOnlyDefaults_ || isDormant_).evaluateBody(*code);
    return;
  }
  // An EPP file sees no variable of the class that calls it.
  const bool seesCaller = function == "inline_epp" && isNil(parameters);
  PuppetScope& scope = *catalog_.scopes_.emplace_back(
      std::make_unique<PuppetScope>(catalog_, out, seesCaller ? this : catalog_.node_, this, module_));
  for (const auto& [name, value] : parameters.members()) scope.variables_[name] = value;
  scope.bind(code->parts[0], parameters);
  scope.evaluateBody(code->parts[1]);
}

Data PuppetScope::renderTemplates(const std::string& function, const Items& arguments, const Span& span) {
  Library& library = catalog_.compiler_.library;
  const bool isEpp = function.ends_with("epp");
  const Data parameters = isEpp ? argumentAt(arguments, 1) : Data();
  RenderedTemplate rendering;
  for (const Data& argument : isEpp ? Items{argumentAt(arguments, 0)} : erb::flattened(arguments)) {
    if (!argument.is(Is::Text) || !step(10 + argument.str().size() / 4)) return {};
    if (function.starts_with("inline_")) {
      renderCode(isEpp ? parseEpp(argument.asText()) : erb::parseTemplate(argument.asText(), erb::Trim::Dash),
                 function, parameters, rendering.output);
      continue;
    }
    std::string path =
        library.pathOf(argument.str(), function == "file" ? "files" : "templates", catalog_.site_);
    if (isEpp && !library.tree().hasFile(path)) path += ".epp";
    const SourceFile* const file = argument.isKnown() ? library.tree().open(path) : nullptr;
    // file() takes the first that exists.
    if (file == nullptr && function == "file" && argument.isKnown()) continue;
    if (file == nullptr) return {};
    if (rendering.source.empty()) rendering.source = path;
    if (catalog_.skipsTemplates_) {
      rendering.output.hole(span);
    } else if (function == "file") {
      rendering.output.write(textOf(*file));
    } else {
      renderCode(library.parsed(path, isEpp ? Library::FileLanguage::Epp : Library::FileLanguage::Erb),
                 function, parameters, rendering.output);
    }
    if (function == "file") break;
  }
  if (function == "file" && rendering.source.empty()) return {};
  rendering.text = Data::text(rendering.output.failure() ? holeFor(span) : rendering.output.asText());
  Data text = rendering.text;
  catalog_.renderings_.emplace(&text.asText(), std::move(rendering));
  return text;
}

Data PuppetScope::callOwnFunction(const std::string& name, const Items& arguments) {
  Library& library = catalog_.compiler_.library;
  const Declared* const declared = library.find(name, catalog_.site_);
  if (declared != nullptr && declared->code->name == "function") {
    if (!step(10)) return {};
    PuppetScope& scope = catalog_.newScope(catalog_.top_, nullptr, declared->module);
    Data::Members values;
    for (const RubySyntax& parameter : declared->parameters().parts) {
      if (parameter.form == RubyForm::Splat) return {};
      values.emplace_back(parameter.name, argumentAt(arguments, values.size()));
    }
    scope.bind(declared->parameters(), Data::map(std::move(values)));
    return scope.evaluateBody(declared->body());
  }
  const std::vector<std::string_view> words = splitAny(name, ":");
  const Module* const holder = words.size() > 1 ? library.module(words[0], catalog_.site_) : module_;
  if (holder == nullptr || words.empty()) return {};
  for (const std::string_view folder : {"lib/puppet/functions/", "lib/puppet/parser/functions/"}) {
    const std::string path = joinPath(holder->folder, cat(folder, join(words, "/"), ".rb"));
    if (!library.tree().hasFile(path)) continue;
    const Result<RubySyntax>& code = library.parsed(path, Library::FileLanguage::Ruby);
    if (!code) return {};
    Output unused;
    RubyInScope ruby(*this, unused, effort_);
    const RubySyntax* body = nullptr;
    Items passed = arguments;
    forEachPart(*code, [&](const RubySyntax& part) {
      if (part.form == RubyForm::Definition && part.parts.size() == 2) {
        ruby.define(part);
        if (constantText(part.parts[0].parts[0]) == words.back()) body = &part.parts[1];
      } else if (part.name == "newfunction" && part.block() != nullptr) {
        body = part.block();
        passed = {Data::list(arguments)};
      }
    });
    if (body != nullptr) return ruby.callFunction(*body, passed);
  }
  return {};
}

}  // namespace condor_policy::repository::puppet
