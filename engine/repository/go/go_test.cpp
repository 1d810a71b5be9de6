#include <doctest/doctest.h>

#include "engine/repository/common/text_edits.h"
#include "engine/repository/common/yaml.h"
#include "engine/repository/go/render.h"

namespace condor_policy::repository::go {
namespace {

// `?` is a hole.
std::string printed(std::string_view source) {
  const Data values =
      parseYaml(madeAt("{n: 4, s: ab, none: '', l: [x, z], m: {b: 2, a: 1}, t: '{{ .n }}'}"))->front();
  Output out;
  render(madeAt(source), values, out);
  return out.failure() ? out.failure()->message
                       : withReplaced(out.asText(), config::kHoleText, madeAt("?")).str();
}

TEST_CASE("actions and white space") {
  CHECK_EQ(printed("a {{- .n -}}\n b {{/* }} */}}{{ .Values.m.a }} {{ -3 }} {{ \"}}\" }} {{ .other.x }}"),
           "a4b 1 -3 }} ?");
  CHECK_EQ(printed("{{ $x := 1 }}{{ if .n }}{{ $x = 2 }}{{ $y := 3 }}{{ end }}{{ $x }}{{ $y }}"), "2?");
  CHECK_EQ(printed("{{ $x := 1 }}{{ if .other }}{{ $x = 2 }}{{ end }}{{ $x }}"), "??");
  CHECK_EQ(printed("{{ .n + 1 }} {{ mystery .n }}"), "? ?");
}

TEST_CASE("conditions and loops") {
  CHECK_EQ(printed("{{ if .none }}a{{ else if and (gt .n 3) (eq .s \"x\" \"ab\") }}b{{ else }}c{{ end }}"),
           "b");
  CHECK_EQ(
      printed("{{ range $k, $v := .m }}{{ $k }}{{ $v }}{{ $.n }} {{ end }}{{ with .m }}{{ .b }}{{ end }}"),
      "a14 b24 2");
  CHECK_EQ(printed("{{ range until 5 }}{{ if eq . 1 }}{{ continue }}{{ end }}{{ if eq . 3 }}{{ break }}{{ "
                   "end }}{{ . }}{{ end }}"),
           "02");
}

TEST_CASE("functions") {
  CHECK_EQ(printed("{{ .none | default \"d\" | upper | quote }} {{ join \", \" .l }} {{ mul .n 2 | printf "
                   "\"%d%%\" }}"),
           "\"D\" x, z 8%");
  CHECK_EQ(printed("k:{{ toYaml .m | nindent 2 }} {{ toJson .l }} {{ .l }}"),
           "k:\n  a: 1\n  b: 2 [\"x\",\"z\"] [x z]");
  CHECK_EQ(printed("{{ define \"d\" }}<{{ .v }}>{{ end }}{{ include \"d\" (dict \"v\" .s) }}{{ tpl .t . }}"),
           "<ab>4");
  CHECK_EQ(printed("{{ $d := dict }}{{ $_ := set $d \"k\" 1 }}{{ $d.k }} {{ mul 9223372036854775807 2 }}"),
           "1 ?");
}

TEST_CASE("an unknown separator or affix is not an empty one") {
  CHECK_EQ(printed("{{ join .other .l }} {{ join .other (list 1) }}"), "? 1");
  CHECK_EQ(printed("{{ trimPrefix .other .s }} {{ trimSuffix .other .s }}"), "? ?");
  CHECK_EQ(printed("{{ trimPrefix \"a\" .s }} {{ trimSuffix \"b\" .s }} {{ trimSuffix \"a\" .s }}"),
           "b a ab");
}

TEST_CASE("a broken or endless template fails with a reason") {
  CHECK_EQ(printed("{{ if .n }}"), "this block has no {{ end }}");
  CHECK_EQ(printed("{{ .n"), "this '{{' is not closed");
  CHECK_EQ(printed("{{ define \"d\" }}{{ template \"d\" }}{{ end }}{{ template \"d\" }}"),
           "this is nested past the limit of 100 levels");
}

}  // namespace
}  // namespace condor_policy::repository::go
