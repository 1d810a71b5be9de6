#include <doctest/doctest.h>

#include "engine/repository/common/yaml.h"
#include "engine/repository/shell/testing.h"
#include "engine/repository/terraform/read.h"
#include "engine/repository/terraform/render.h"

namespace condor_policy::repository::terraform {
namespace {

std::string templateSketch(std::string_view text) {
  Sources sources;
  const Data variables =
      parseYaml(Data::text("{n: 8, up: true, names: [b, a], m: {z: 1, a: 2}}").asText())->front();
  Output out;
  render(textOf(*sources.add("t.tftpl", std::string(text), Origin::File)), variables, out);
  return out.failure() ? out.failure()->message : shell::sketchOf(out.asConfig());
}

TEST_CASE("expressions and functions") {
  CHECK_EQ(templateSketch("A = ${n / 2} ${n / 16} ${up} ${n > 1 && !up ? 1 : -2} $${n} $(B)"),
           "A = 4 0.5 true -2 ${n} $(B)");
  CHECK_EQ(templateSketch(R"(A = ${join(",", [for x in sort(names) : upper("w${x}") if x != "c"])})"),
           "A = WA,WB");
  CHECK_EQ(
      templateSketch(
          R"(A = ${lookup(m, "q", 3)} ${try(m.q, m.z)} ${names.0} ${format("%02d", n)} ${length(concat(names, [1]))})"),
      "A = 3 1 b 08 3");
  CHECK_EQ(templateSketch("A = ${other} ${uuid()} ${names[*].x}"), "A = ? ? ?");
}

TEST_CASE("directives") {
  CHECK_EQ(templateSketch("%{ for k, v in m ~}\n  ${k} = ${v}\n%{ endfor ~}\nB = 1"),
           "a = 2\n  z = 1\nB = 1");
  CHECK_EQ(templateSketch("%{ if other ~}\nA = 1\n%{ else ~}\nA = 2\n%{ endif ~}\n"), "<A = 1\n|A = 2\n>");
  CHECK_EQ(templateSketch("%{ if !up }\nA = 1\n%{ endif }"), "~\nA = 1\n>");
  CHECK_EQ(templateSketch("%{ if up }"), "this 'if' has no 'endif'");
  CHECK_EQ(templateSketch("${" + std::string(200, '(')), "this is nested past the limit of 100 levels");
}

TEST_CASE("user data in a heredoc, with variables from defaults, locals and tfvars") {
  CHECK_EQ(shell::sketchOf({{"terraform.tfvars", "b = 2\n"}, {"main.tf", R"(
variable "a" { default = 1 }
variable "b" {
  type    = number // a comment
  default = 1
}
locals { c = var.a + var.b }
resource "x" "worker" {
  user_data = <<-EOF
    #cloud-config
    write_files:
    - path: /etc/condor/config.d/a
      content: |
        A = ${var.a} ${var.b} ${local.c} ${x.cm.ip}
    %{ if var.gpu }
        B = 1
    %{ endif }
    EOF
}
)"}},
                           read),
           "a: A = 1 2 3 ?\n<\nB = 1\n>");
}

TEST_CASE("for_each gives a host for each key") {
  CHECK_EQ(shell::sketchOf({{"main.tf", R"(
resource "x" "node" {
  for_each  = { cm = "COLLECTOR", wn = "STARTD" }
  user_data = "#!/bin/sh\necho 'DAEMON_LIST = ${each.value}' > /etc/condor/config.d/a\n"
}
)"}},
                           read),
           "[node-cm]\na: DAEMON_LIST = COLLECTOR\n[node-wn]\na: DAEMON_LIST = STARTD");
}

TEST_CASE("templates of modules, encoded or not") {
  CHECK_EQ(shell::sketchOf(
               {{"main.tf", "module \"cm\" {\n source = \"./condor\"\n role = \"CentralManager\"\n}\n"},
                {"condor/a.tftpl", "use ROLE : ${role}\n"},
                {"condor/main.tf", R"(
variable "role" { default = "Execute" }
data "template_file" "a" {
  template = file("${path.module}/a.tftpl")
  vars = { role = var.role }
}
resource "x" "node" {
  user_data = base64encode(yamlencode({
    write_files = [{ path = "/etc/condor/config.d/a", encoding = "b64", content = base64encode(data.template_file.a.rendered) }]
  }))
}
)"}},
               read),
           "a: use ROLE : CentralManager");
}

}  // namespace
}  // namespace condor_policy::repository::terraform
