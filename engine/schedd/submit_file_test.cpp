// The expected attributes are those that condor_submit -dry-run gives in HTCondor 25.7.2.
#include <doctest/doctest.h>

#include "engine/classad/unparse.h"
#include "engine/pool/pool.h"
#include "engine/schedd/jobs.h"

namespace condor_policy::schedd {
namespace {

// For each job the attribute's text, or else the error; then any warnings.
std::string submitted(const std::string& lines, classad::Name attribute, const std::string& hostConfig = "") {
  const MemoryFileSystem files({{"job.sub", "executable = job\n" + lines},
                                {"items.txt", "1 a b\r\n\r\n2,c\r\n"},
                                {"more.sub", "+A = 4\n"},
                                {"a.dat", ""},
                                {"b.dat", ""}});
  Sources sources(files);
  const pool::Pool pool = pool::Pool::fromTexts({{"ap", "use ROLE : Submit\n" + hostConfig}});
  const Result<Submission> made = submit(**sources.open("job.sub"), sources,
                                         {.schedd = &pool.daemonOrDefaults(pool::DaemonKind::Schedd)});
  if (!made) return made.error().message;
  std::vector<std::string> texts;
  for (const SubmittedJob& job : made->jobs) {
    texts.push_back(job.ad.has(attribute) ? classad::unparse(job.ad.find(attribute)) : "absent");
  }
  for (const Diagnostic& note : made->notes) texts.push_back(note.message);
  return join(texts, "; ");
}

bool requirementsHave(const std::string& lines, std::string_view clause) {
  return submitted(lines + "\nqueue", "Requirements").find(clause) != std::string::npos;
}

TEST_CASE("sizes take units and are rounded up") {
  CHECK(submitted("request_memory = 1.5G\nqueue", "RequestMemory") == "1536");
  CHECK(submitted("RequestMemory = 1.2345 GB\nqueue", "RequestMemory") == "1264");
  CHECK(submitted("request_disk = 10 MB\nqueue", "RequestDisk") == "10240");
  CHECK(submitted("request_memory = 1G, 2G\nqueue", "RequestMemory") == "1024");
  CHECK(submitted("queue", "RequestMemory") == "128");
  CHECK(submitted("request_cpus = undefined\nqueue", "RequestCpus") == "absent");
}

TEST_CASE("clauses are added to Requirements, unless the user's own mentions their attribute") {
  CHECK(submitted("queue", "Requirements") ==
        R"((TARGET.Arch == "X86_64") && (TARGET.OpSys == "LINUX") && (TARGET.Disk >= RequestDisk) && )"
        "(TARGET.Memory >= RequestMemory) && ((TARGET.FileSystemDomain == MY.FileSystemDomain) || "
        "(TARGET.HasFileTransfer))");
  CHECK(requirementsHave("request_cpus = 2", "(TARGET.Cpus >= RequestCpus)"));
  CHECK_FALSE(requirementsHave("request_cpus = 2\nrequirements = Cpus > 1", "RequestCpus"));
  CHECK_FALSE(requirementsHave("requirements = OpSysAndVer == \"x\"", "LINUX"));
  CHECK(requirementsHave("+RequestWallTime = 60", "(TARGET.WallTime >= RequestWallTime)"));
  CHECK(requirementsHave("request_gpus = 1\ngpus_minimum_memory = 2G", "countMatches(MY.RequireGPUs"));
  CHECK(requirementsHave("docker_image = debian", "TARGET.HasContainer && TARGET.HasDockerURL"));
  CHECK(requirementsHave("transfer_input_files = a, osdf:///b", "stringListIMember(\"osdf\""));
  CHECK(submitted("+Requirements = own\nqueue", "Requirements") == "own");
}

TEST_CASE("macros, conditions and continued lines") {
  CHECK(submitted("+A = x\n+A = $(MY.A) + \\\n  $(Process)\nqueue 2", "A") == "x + 0; x + 1");
  CHECK(submitted("k = A\nv_A = $(n:3) * 2\nw = $(v_$(k))\n+$(k) = $INT(w)\nqueue", "A") == "6");
  CHECK(submitted("x =\n+A = \"$(x:d) $(DOLLAR)(x) $$(Memory)\"\nqueue", "A") == "\"d $(x) $$(Memory)\"");
  CHECK(submitted("if defined x\n+A = 1\nelif version >= 8.0\n+A = 2\nelse\n+A = 3\nendif\nqueue", "A") ==
        "2");
  CHECK(submitted("+A = 1\r\n\r\nQueue\r\n", "A") == "1");
}

TEST_CASE("each form of the queue statement") {
  CHECK(submitted("n = 1\nqueue $(n) * 2", "ProcId") == "0; 1");
  CHECK(submitted("queue\nqueue\nexecutable = other\nqueue", "ClusterId") == "1; 1; 2");
  CHECK(submitted("+A = $(Item)$(Step)\nqueue 2 in (1, 2)", "A") == "10; 11; 20; 21");
  CHECK(submitted("+A = $(Item)\nqueue in [1::2] (a b c d)", "A") == "b; d");
  CHECK(submitted("+A = \"$(y)\"\n+B = \"$(x)\"\nqueue x,y from items.txt", "A") == R"("a b"; ""; "c")");
  CHECK(submitted("+A = \"$(y)\"\n+B = \"$(x)\"\nqueue x y from (\n p q\n# no\n s\n)", "A") == R"("q"; "")");
  CHECK(submitted("+A = $Fn(f)\nqueue f matching files *.dat", "A") == "a; b");
  CHECK(submitted("queue x in (1)", "ProcId").starts_with("0; nothing uses $(x)"));
  CHECK(submitted("queue request_cpus in (2, 3)", "RequestCpus") == "2; 3");
  CHECK(submitted("output = $(x)\nqueue x from ls |", "ProcId") ==
        "0; the items come from a command, which is never run; one item of unknown value is assumed");
}

TEST_CASE("a universe may be given by its number") {
  CHECK(submitted("universe = 7\nqueue", "JobUniverse") == "7");
  CHECK(submitted("queue", "JobUniverse", "DEFAULT_UNIVERSE = 12") == "12");
}

TEST_CASE("accounting") {
  CHECK(submitted("accounting_group = g\n+Owner = \"bob\"\nqueue", "AccountingGroup") == "\"g.bob\"");
  CHECK(submitted("nice_user = true\nqueue", "AccountingGroup") == "\"nice-user.user\"");
  CHECK(submitted("concurrency_limits = B:2, a\nqueue", "ConcurrencyLimits") == "\"a,b:2\"");
}

TEST_CASE("the submit host's config takes part") {
  CHECK(submitted("rank = a\nqueue", "Rank", "APPEND_RANK = b\n") == "(a) + (b)");
  CHECK(submitted("queue", "Site", "Site = 3\nSUBMIT_ATTRS = Site\n") == "3");
  CHECK(submitted("queue", "User", "UID_DOMAIN = lab\n") == "\"user@lab\"");
}

TEST_CASE("files, arguments and the environment are in the ad") {
  CHECK(submitted("container_image = osdf:///a/b.sif\nqueue", "ContainerImage") == "\"b.sif\"");
  CHECK(submitted("container_image = /cvmfs/a/b\nqueue", "ContainerImage") == "\"/cvmfs/a/b\"");
  CHECK(submitted("transfer_input_files = osdf:///a\nqueue", "WantTransferPluginMethods") == "\"osdf\"");
  CHECK(submitted("arguments = a  $(Process)\nqueue 2", "Args") == R"("a 0"; "a 1")");
  CHECK(submitted("environment = \"A=1 B=2\"\nqueue", "Environment") == "\"A=1 B=2\"");
  CHECK(submitted("max_retries = 3\nqueue", "OnExitRemove") ==
        "NumJobCompletions > JobMaxRetries || ExitCode =?= 0");
  CHECK(submitted("include : more.sub\nqueue", "A") == "4");
}

TEST_CASE("what condor_submit warns of is among the notes") {
  CHECK(submitted("requst_memory = 1G\nqueue", "ProcId").ends_with("did you mean 'request_memory'?"));
  CHECK(submitted("size = 1G\nif false\nrequest_memory = $(size)\nendif\nqueue", "ProcId") == "0");
  CHECK(submitted("long_job = true\nqueue", "ProcId", "EXTENDED_SUBMIT_COMMANDS = long_job = true\n") == "0");
  CHECK(submitted("job_lease_duration = 5\nqueue", "JobLeaseDuration").starts_with("20; "));
}

TEST_CASE("what cannot be submitted gets its cause") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"request_cpus = 1", "no queue statement"},
      {"queue x from", "no items follow 'from'"},
      {"queue abc", "not a number of jobs"},
      {"queue 100001", "the limit for one submit file is 100000"},
      {"queue 9000000000000000000 in (a b c)", "the limit for one submit file"},
      {"queue x in (\na", "no line that closes it"},
      {"if true\nqueue", "no endif"},
      {"foo bar = 3\nqueue", "neither NAME = VALUE"},
      {"include : other\nqueue", "is not here"},
      {"include : job.sub\nqueue", "nested too deep"},
      {"arguments = -n \"a b\"\nqueue", "bare double quote"},
      {"arguments = \"a\" \"b\"\nqueue", "text follows the closing double quote"},
      {"notification = sometimes\nqueue", "must be Never, Always"},
      {"should_transfer_files = no\ntransfer_input_files = a\nqueue", "cannot be used with"},
      {"transfer_output_remaps = a=b\nqueue", "must stand in double quotes"},
      {"max_retries = many\nqueue", "must be a whole number"},
      {"a = $(b)\nb = $(a)\n+A = $(a)\nqueue", "refers to itself"},
      {"requirements = a =\nqueue", "not a valid expression"},
      {"request_memory = 2GiB\nqueue", "the units are K, M, G and T"},
      {"universe = vanila\nqueue", "did you mean 'vanilla'?"},
      {"universe = parallel\nqueue", "needs a machine_count"},
  };
  for (const auto& [lines, cause] : cases) {
    const std::string message = submitted(lines, "ProcId");
    CAPTURE(message);
    CHECK(message.find(cause) != std::string::npos);
  }
}

TEST_CASE("a submit file is told from ads") {
  CHECK(looksLikeSubmitFile("\xEF\xBB\xBFQueue 3"));
  CHECK(looksLikeSubmitFile("Executable = job\n"));
  CHECK_FALSE(looksLikeSubmitFile("Queue = \"long\"\nClusterId = 1\n"));
}

}  // namespace
}  // namespace condor_policy::schedd
