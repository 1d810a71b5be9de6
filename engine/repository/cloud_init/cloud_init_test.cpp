#include <doctest/doctest.h>

#include "engine/repository/cloud_init/read.h"
#include "engine/repository/shell/testing.h"

namespace condor_policy::repository::cloud_init {
namespace {

TEST_CASE("write_files and runcmd") {
  CHECK_EQ(shell::sketchOf({{"user-data", R"(#cloud-config
runcmd:
  - echo "B = 2" >> /etc/condor/config.d/a
  - [sh, -c, "echo 'C = 3' >> /etc/condor/config.d/a"]
write_files:
  - {path: /etc/motd, content: "A = 0"}
  - {path: /etc/condor/config.d/a, content: "A = ${host}"}
  - {path: /etc/condor/config.d/b, content: QSA9IDE=, encoding: b64}
)"}},
                           read),
           "a: A = ?\n+a: B = 2\nC = 3\nunseen: the text of /etc/condor/config.d/b is encoded or comes "
           "from elsewhere");
}

TEST_CASE("a template's open conditions outlast the YAML") {
  CHECK_EQ(shell::sketchOf({{"worker.yaml.j2", R"(#cloud-config
write_files:
  - path: /etc/condor/config.d/a
    content: |
      A = {{ x }}
{% if gpu %}
      B = 1
{% else %}
      B = 2
{% endif %}
{% if y %}
  - path: /etc/condor/config.d/b
    content: |
      C = 1
{% endif %}
)"}},
                           read),
           "a: A = ?\n<B = 1\n|B = 2\n>\n?b: C = 1");
}

TEST_CASE("Heat") {
  CHECK_EQ(shell::sketchOf({{"stack.yaml", R"(heat_template_version: 2018-08-31
parameters: {cm: {default: head}}
resources:
  worker:
    properties:
      cloud_config:
        write_files:
          - path: /etc/condor/config.d/a
            content:
              str_replace:
                template: A = $cm $ip
                params: {$cm: {get_param: cm}, $ip: {get_attr: [port, ip]}}
)"}},
                           read),
           "a: A = head ?");
}

}  // namespace
}  // namespace condor_policy::repository::cloud_init
