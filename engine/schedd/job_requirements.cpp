// The clauses that condor_submit adds to a job's Requirements. Most are left out if the user's own expression
// already mentions the slot attribute that they test.
#include <algorithm>

#include "engine/classad/parser.h"
#include "engine/classad/walk.h"
#include "engine/schedd/job_draft.h"
#include "engine/startd/ad_values.h"

namespace condor_policy::schedd {
namespace {

class RequirementsWriter {
 public:
  RequirementsWriter(JobDraft& job, Universe universe) : job_(job), universe_(universe), ad_(job.ad()) {}

  void write() && {
    const SubmitValue own = job_.command("requirements");
    addWritten(own, "requirements");
    const SubmitValue vanilla =
        universe_ == facts::kVanillaUniverse ? job_.knob("APPEND_REQ_VANILLA") : SubmitValue();
    addWritten(vanilla.orElse(job_.knob("APPEND_REQUIREMENTS")), "APPEND_REQUIREMENTS");
    if (mentions("Requirements"))
      job_.refuse({"requirements refers to itself; to extend it, write $(requirements)", own.span});
    if (universe_ != facts::kGridUniverse) {
      addPlatform();
      addResources();
      addCustomResources();
      addFileTransfer();
      if (isTrue("WantFTOnCheckpoint"))
        addUnless("HasSelfCheckpointTransfers", "TARGET.HasSelfCheckpointTransfers");
    }
    if (clauses_.empty()) add("true");
    job_.set("Requirements", classad::chain(classad::Op::And, clauses_), own.span);
  }

 private:
  void addWritten(const SubmitValue& value, std::string_view what) {
    const classad::Expr expr = value ? job_.parse(value, what) : classad::Expr();
    if (!expr) return;
    clauses_.push_back(classad::Expr::parentheses(expr));
    for (const classad::Expr& reference : classad::references(expr)) mentioned_.emplace(reference.name());
  }

  bool mentions(std::string_view attribute) const { return mentioned_.contains(attribute); }
  bool isTrue(classad::Name attribute) const { return classad::evaluateAttribute(attribute, ad_).isTrue(); }
  void add(const std::string& clause) { clauses_.push_back(parsed(clause)); }
  void addUnless(std::string_view attribute, const std::string& clause) {
    if (!mentions(attribute)) add(clause);
  }

  // A clause holds names and values from the files, so it may not parse.
  classad::Expr parsed(const std::string& clause) {
    const classad::Expr expr = job_.parse({clause}, "Requirements");
    return expr ? expr : classad::Expr::unknown();
  }

  std::string sameAsSubmitHost(std::string_view attribute, std::string_view knob, const char* usual) const {
    return cat("(TARGET.", attribute, " == \"", job_.knob(knob).orElse({usual}).text, "\")");
  }

  void addPlatform() {
    if (universe_ == facts::kJavaUniverse) return add("TARGET.HasJava");
    addUnless("Arch", sameAsSubmitHost("Arch", "ARCH", "X86_64"));
    if (isTrue("WantDocker")) return add("TARGET.HasDocker");
    if (isTrue("WantContainer")) {
      add("TARGET.HasContainer");
      return add(isTrue("WantDockerImage") ? "TARGET.HasDockerURL"
                 : isTrue("WantSIF")       ? "TARGET.HasSIF"
                                           : "TARGET.HasSandboxImage");
    }
    const auto names = splitAny("OpSys OpSysAndVer OpSysLongName OpSysShortName OpSysName OpSysLegacy");
    if (std::ranges::none_of(names, [this](std::string_view name) { return mentions(name); }))
      add(sameAsSubmitHost("OpSys", "OPSYS", "LINUX"));
  }

  // A request that is an expression may turn out to be any size.
  bool mayExceed(classad::Name request, double amount) const {
    const classad::Expr expr = ad_.find(request);
    if (!expr) return false;
    const classad::Expr& bare = classad::stripParentheses(expr);
    return bare.kind() != classad::Kind::Literal || bare.literal().toNumber().value_or(amount + 1) > amount;
  }

  void addResources() {
    if (!ad_.has("RequestDisk")) {
      addUnless("Disk", "(TARGET.Disk >= DiskUsage)");
    } else if (mentions("Disk") || mayExceed("RequestDisk", 0)) {
      // A newer slot counts the files that jobs share only once, so it is left to test this itself.
      const bool slotDecides =
          universe_ == facts::kVanillaUniverse && job_.version() >= CondorVersion{25, 12};
      add(slotDecides
              ? R"((versionGE(split(TARGET.CondorVersion)[1], "25.12.0") || (TARGET.Disk >= RequestDisk)))"
              : "(TARGET.Disk >= RequestDisk)");
    }
    if (mayExceed("RequestMemory", 1)) add("(TARGET.Memory >= RequestMemory)");
    if (mayExceed("RequestCpus", 1)) addUnless("Cpus", "(TARGET.Cpus >= RequestCpus)");
  }

  // Any attribute that starts with Request counts, even one given as +RequestSomething.
  void addCustomResources() {
    constexpr std::string_view kPrefix = "Request";
    const SubmitValue wanted = job_.knob("SUBMIT_GENERATE_CUSTOM_RESOURCE_REQUIREMENTS");
    const bool onlyGpus = wanted && classad::evaluate(parsed(wanted.text)).isFalse();
    std::vector<std::string_view> names = ad_.names();
    std::ranges::sort(names, LessIgnoreCase());
    for (const std::string_view request : names) {
      if (!startsWithIgnoreCase(request, kPrefix)) continue;
      const std::string_view resource = request.substr(kPrefix.size());
      if (resource.size() < 2 || matchesAnyWildcard(resource, {"Cpus", "Memory", "Disk", "_*"})) continue;
      if (onlyGpus && !equalsIgnoreCase(resource, "GPUs")) continue;
      const classad::Value amount = classad::evaluateAttribute(request, ad_);
      const bool isQuantity = amount.isNumber() && amount.type() != classad::Type::Boolean;
      if (!amount.toString().value_or("").empty()) {
        addUnless(resource, cat("regexp(", request, ", TARGET.", resource, ")"));
      } else if (amount.isUndefined() || amount.isUnknown() || (isQuantity && amount.toNumber() > 0.0)) {
        addUnless(resource, ad_.has(cat("Require", resource))
                                ? cat("(countMatches(MY.Require", resource, ", TARGET.Available", resource,
                                      ") >= ", request, ")")
                                : cat("(TARGET.", resource, " >= ", request, ")"));
      }
    }
  }

  // The schemes of the URLs that the slot must fetch or write, and for which the job brings no plugin.
  NameSet urlSchemes() const {
    NameSet schemes;
    for (const char* attribute : {"TransferInput", "OutputDestination", "TransferOutputRemaps"}) {
      const std::string files = startd::stringIn(ad_, attribute).value_or("");
      for (const std::string_view file : splitAny(files, ",;=\" \t")) {
        const std::string_view scheme = textBefore(file, "://");
        if (scheme.size() < file.size() && !scheme.empty())
          schemes.emplace(scheme.substr(scheme.rfind('+') + 1));
      }
    }
    const std::string plugins = startd::stringIn(ad_, "TransferPlugins").value_or("");
    for (const std::string_view plugin : splitAny(plugins, ";")) {
      for (const std::string_view scheme : splitAny(textBefore(plugin, "=")))
        schemes.erase(std::string(scheme));
    }
    return schemes;
  }

  void addFileTransfer() {
    if (universe_ != facts::kVanillaUniverse && universe_ != facts::kJavaUniverse &&
        universe_ != facts::kParallelUniverse)
      return;
    const std::string sameFiles = "(TARGET.FileSystemDomain == MY.FileSystemDomain)";
    const std::string mode = startd::stringIn(ad_, "ShouldTransferFiles").value_or("IF_NEEDED");
    if (mode == "NO") return addUnless("FileSystemDomain", sameFiles);
    if (mentions("HasFileTransfer") || mentions("HasJobTransferPlugins")) return;

    std::string transfer =
        ad_.has("TransferPlugins") ? "TARGET.HasJobTransferPlugins" : "TARGET.HasFileTransfer";
    if (ad_.has("TransferCheckpoint") || isTrue("PreserveRelativePaths") ||
        startd::stringIn(ad_, "WhenToTransferOutput") == "ON_SUCCESS") {
      transfer += " && versioncmp(split(TARGET.CondorVersion)[1], \"8.9.7\") >= 0";
    }
    const NameSet schemes = urlSchemes();
    if (!schemes.empty()) job_.setText("WantTransferPluginMethods", {join(schemes, ",")});
    if (!mentions("HasFileTransferPluginMethods")) {
      for (const std::string& scheme : schemes) {
        transfer += cat(" && stringListIMember(\"", scheme, "\", TARGET.HasFileTransferPluginMethods)");
      }
    }
    const bool eitherWay = mode == "IF_NEEDED" && !mentions("FileSystemDomain");
    add(eitherWay ? cat("(", sameFiles, " || (", transfer, "))") : cat("(", transfer, ")"));
  }

  JobDraft& job_;
  Universe universe_;
  classad::Ad ad_;
  std::vector<classad::Expr> clauses_;
  NameSet mentioned_;
};

}  // namespace

void addRequirements(JobDraft& job, Universe universe) {
  if (!job.command("MY.Requirements")) RequirementsWriter(job, universe).write();
}

}  // namespace condor_policy::schedd
