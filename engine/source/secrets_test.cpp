#include "engine/source/secrets.h"

#include <doctest/doctest.h>

#include "engine/source/diagnostic.h"
#include "engine/source/sources.h"
#include "engine/source/text.h"

namespace condor_policy {
namespace {

std::string secretsFoundIn(std::string_view text) {
  const SecretKeeper keeper;
  return join(secretsInFile(text), "|");
}

}  // namespace

TEST_CASE("a secret is found in each form in which files hold one") {
  for (const char* text : {
           "DB_PASSWORD = s3cr3t\r\n",
           "STARTD.ApiToken = \"s3cr3t\"",
           "DB_PASSWROD=s3cr3t",
           "SITE_TOKN : s3cr3t",
           "# OLD_SECRET = s3cr3t",
           "DB_PASSWORD s3cr3t",
           "ENV DB_PASSWORD s3cr3t",
           "X_SECRET @=end\n s3cr3t\n@end\n",
           "echo \"DB_PASSWORD = s3cr3t\" >> file",
           "docker run -e API_KEY=s3cr3t image",
           "  pool_password: 's3cr3t'",
           "htcondor::pool_password: s3cr3t",
           "  $pool_password = 's3cr3t',",
           "{\"clientSecret\": \"s3cr3t\", \"a\": 1}",
           "password: |\n  s3cr3t\nother: 1\n",
           "- name: DB_PASSWORD\n  value: s3cr3t\n",
           "A = x --token s3cr3t -v",
           "A = https://ann:s3cr3t@host/",
           "A = https://host/?a=1&access_token=s3cr3t&b=2",
           "A = curl -u ann:s3cr3t",
           "A = \"Authorization: token s3cr3t\"",
           "A = mysql -u root -ps3cr3t",
           "START = JobToken =?= \"s3cr3t\"",
       }) {
    CHECK_MESSAGE(secretsFoundIn(text) == "s3cr3t", std::string(text));
  }
}

TEST_CASE("a secret of several words inside a string of an outer file is found whole") {
  CHECK(secretsFoundIn(R"(content: "A = 1\nDB_PASSWORD = two words\nB = 2")") == "two words");
}

TEST_CASE("under a name that says little, a value that looks random is a secret") {
  for (const char* text : {"REDIS_AUTH = pearZ9y4", "A = https://host/?sig=pearZ9y4&b=1",
                           "# old password: pearZ9y4", "LDAP_BINDPW = pearZ9y4"})
    CHECK_MESSAGE(secretsFoundIn(text) == "pearZ9y4", std::string(text));
}

TEST_CASE("what only tells of a secret is none") {
  for (const char* text : {
           "SEC_PASSWORD_FILE = secret.key",
           "POOL_PASSWORD = /etc/condor/pool",
           "SEC_TOKEN_ISSUER_KEY = POOL",
           "SEC_DEFAULT_AUTHENTICATION_METHODS = PASSWORD, IDTOKENS",
           "SEC_ENABLE_MATCH_PASSWORD_AUTHENTICATION = x",
           "TOKENS = True",
           "ENCRYPT_SECRETS = Ture",
           "SEC_SCITOKENS_FOREIGN_TOKEN_ISSUERS = https://example.org",
           "SEC_TOKEN_POOL_SIGNING_KEY_IS_PASSWORD = Ture",
           "TOKEN_OWNER = alice",
           "FIRST_PASS = physics",
           "SEC_CREDENTIAL_MONITOR = mon",
           "KILL_SIG = SIGTERM",
           "# the token: see above",
           "HasToken = Owner == \"ann\"",
           "MACHINE_RESOURCE_token = 4",
           "SLOTS_TAKEN = many",
           "JOB_TRANSFORM_Token @=end\nSET A 1\n@end\n",
           "DB_PASSWORD = {{ vault_password }}",
           "A = http://host:80/a@b",
           "A = x --password-file /a/b",
           "A = B \\\n  SiteToken Other",
           "USE_PASSWORD_AUTH = maybe",
       }) {
    CHECK_MESSAGE(secretsFoundIn(text).empty(), std::string(text));
  }
}

TEST_CASE("a secret that was read is hidden wherever it turns up") {
  const SecretKeeper keeper;
  Sources sources;
  sources.add("a", "DB_PASSWORD = $(Outer)\nOuter = $(Inner)\nx_token: {{ item.name }}\n", Origin::File);
  sources.add("b", "Inner = correct-h0rse-battery\nname: worker\n", Origin::File);
  CHECK(hideSecrets("-pcorrect-h0rse-battery on worker") == "-p<secret> on worker");
  CHECK(hideSecrets("not 'correct-h0...'") == "not '<secret>...'");
  CHECK(hideSecrets("unexpected 'battery' is not correct") == "unexpected '<secret>' is not correct");
  const SecretsShown shown;
  CHECK(hideSecrets("correct-h0rse-battery") == "correct-h0rse-battery");
}

TEST_CASE("an excerpt's caret keeps its place beside a hidden secret") {
  const SecretKeeper keeper;
  const SourceFile file("a", Contents::of("A = --token=abc typo"), Origin::File);
  CHECK(renderExcerpt({&file, 16, 20}) == "A = --token=<secret> typo\n                     ^~~~\n");
  CHECK(renderExcerpt({&file, 13, 14}) == "A = --token=<secret> typo\n            ^~~~~~~~\n");
}

}  // namespace condor_policy
