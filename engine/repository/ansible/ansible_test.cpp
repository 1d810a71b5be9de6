#include <doctest/doctest.h>

#include "engine/repository/ansible/read.h"
#include "engine/repository/shell/testing.h"

namespace condor_policy::repository::ansible {
namespace {

using shell::TestFiles;

const std::string kInstall = "- template: src=c.j2 dest=/etc/condor/config.d/c\n";

// The files, with a play that gives all hosts the role `condor`.
std::string played(TestFiles files, const std::string& tasks = kInstall) {
  files.emplace_back("site.yml", "- hosts: all\n  roles: [condor]\n");
  files.emplace_back("roles/condor/tasks/main.yml", tasks);
  return shell::sketchOf(files, read);
}

std::string withTemplate(TestFiles files, const std::string& text, const std::string& tasks = kInstall) {
  files.emplace_back("roles/condor/templates/c.j2", text);
  return played(std::move(files), tasks);
}

TEST_CASE("variables have Ansible's precedence, and are evaluated when used") {
  CHECK_EQ(withTemplate({{"hosts", "[wn]\nwn1 d=host\n[wn:vars]\nb=inventory\n[pool:children]\nwn\n"},
                         {"roles/condor/defaults/main.yml", "{a: default, b: default, late: '{{ c }}!'}"},
                         {"roles/condor/vars/main.yml", "e: role"},
                         {"group_vars/all.yml", "{c: all, e: all}"},
                         {"group_vars/pool/x.yml", "{c: pool, d: pool}"},
                         {"group_vars/wn", "{c: wn, d: wn}"}},
                        "A = {{ a }} {{ b }} {{ late }} {{ d }} {{ e }} {{ f }}",
                        "- set_fact: f={{ a | upper }}\n" + kInstall),
           "c: A = default inventory wn! host role DEFAULT");
}

TEST_CASE("hosts that get the same text are one deployment") {
  CHECK_EQ(
      withTemplate(
          {{"inventory.yml", "all: {children: {cm: {hosts: {head: }}, wn: {hosts: {'n[01:50]': }}}}"}},
          "A = {{ inventory_hostname == groups.cm[0] }} {{ inventory_hostname }} {{ groups.wn | last }}"),
      "[cm]\nc: A = True head n50\n[wn]\nc: A = False n01 n50");
  CHECK_EQ(withTemplate({{"hosts", "[cm]\nhead ansible_host=10.0.0.1\n"}},
                        "A = {{ groups.cm | map('extract', hostvars, 'ansible_host') | join }} {{ "
                        "hostvars.head.ansible_fqdn }}"),
           "c: A = 10.0.0.1 ?");
}

TEST_CASE("a machine's address makes no other kind of host, but its central manager does") {
  CHECK_EQ(withTemplate({{"hosts",
                          "a ip=10.0.0.1 manager=10.1.0.1\nb ip=10.0.0.2 manager=10.1.0.1\nc ip=10.0.0.3 "
                          "manager=10.1.0.2\n"}},
                        "A = {{ ip }} {{ manager }}"),
           "[site]\nc: A = 10.0.0.1 10.1.0.1\n[c]\nc: A = 10.0.0.3 10.1.0.2");
}

TEST_CASE("a variable is undefined only if nothing is out of sight") {
  const std::string text = "A = {{ x | default(1) }} {{ x is defined }} {{ ansible_domain | default(1) }}";
  CHECK_EQ(withTemplate({{"hosts", "wn1\n"}}, text), "c: A = 1 False ?");
  CHECK_EQ(withTemplate({}, text), "c: A = 1 ? ?");
  CHECK_EQ(withTemplate({{"hosts", "wn1\n"}, {"group_vars/all", "$ANSIBLE_VAULT;1.1;AES256\n00"}}, text),
           "c: A = ? ? ?");
  CHECK_EQ(withTemplate({{"group_vars/all", "{x: '{{ y }}', y: '{{ x }}'}"}}, "A = {{ x }}"), "c: A = ?");
}

TEST_CASE("conditions, loops and includes") {
  CHECK_EQ(played({{"roles/condor/files/d/a", "A = 1"},
                   {"roles/condor/tasks/more.yml",
                    "- copy: {content: 'B = {{ n }}', dest: '/etc/condor/config.d/{{ n }}'}"}},
                  R"(
- block:
  - copy: {src: d/, dest: /etc/condor/config.d}
  when: ansible_memtotal_mb > 1000
- include_tasks: more.yml
  with_items: [[1, 2], 3]
  loop_control: {loop_var: n}
  when: n != 2
- copy: {content: 'C = 1', dest: /etc/condor/config.d/off}
  when: [true, 1 > 2]
)"),
           "?a from roles/condor/files/d/a\n1: B = 1\n3: B = 3\n~off: C = 1");
}

TEST_CASE("edits, links and assembled files") {
  CHECK_EQ(played({}, R"(
- copy: {content: "A = 1\nB = 1\n", dest: /etc/condor/condor_config.local}
- lineinfile: {path: /etc/condor/condor_config.local, regexp: '^B', line: 'B = 2'}
- blockinfile: {path: /etc/condor/condor_config.local, block: 'C = 1'}
- blockinfile: {path: /etc/condor/condor_config.local, block: 'C = 2'}
)"),
           "condor_config.local: A = 1\n+condor_config.local: B = 2\n+condor_config.local: C = 2");
  CHECK_EQ(played({}, R"(
- copy: {content: 'B = 2', dest: /opt/parts/2}
- copy: {content: 'A = 1', dest: /opt/parts/1}
- assemble: {src: /opt/parts, dest: /etc/condor/config.d/all}
- file: {src: /opt/parts/2, dest: /etc/condor/config.d/link, state: link}
- shell: echo "C = {{ 1 + 2 }}" >> /etc/condor/config.d/all
)"),
           "all: A = 1\n+all: B = 2\nlink: B = 2\n+all: C = 3");
}

TEST_CASE("a task that is not taken leaves nothing unseen") {
  CHECK_EQ(played({}, R"(
- copy: {content: 'A = 1', dest: /etc/condor/config.d/a}
- {assemble: {src: /opt/parts, dest: /etc/condor/config.d/all}, when: false}
- {lineinfile: {path: /etc/condor/config.d/a, regexp: '^A', line: 'A = 2', backrefs: true}, when: false}
)"),
           "a: A = 1");
}

TEST_CASE("a file for each system gives a host for each") {
  CHECK_EQ(withTemplate({{"roles/condor/vars/Debian.yml", "x: 1"}, {"roles/condor/vars/RedHat.yml", "x: 2"}},
                        "A = {{ x }}", "- include_vars: '{{ ansible_os_family }}.yml'\n" + kInstall),
           "[site-Debian]\nc: A = 1\n[site-RedHat]\nc: A = 2");
}

TEST_CASE("files for one family of systems go together") {
  CHECK_EQ(played({}, R"(
- {copy: {content: 'A = 1', dest: /etc/condor/config.d/a}, when: ansible_os_family == 'Debian'}
- {copy: {content: 'A = 2', dest: /etc/condor/config.d/a}, when: "ansible_facts['os_family'] == 'RedHat'"}
- {copy: {content: 'B = 2', dest: /etc/condor/config.d/b}, when: ansible_os_family != 'Debian'}
)"),
           "[site-Debian]\na: A = 1\n[site-RedHat]\na: A = 2\nb: B = 2");
}

TEST_CASE("with no inventory, a group's variables may or may not apply") {
  CHECK_EQ(shell::sketchOf({{"site.yml", "- hosts: pool_wn\n  roles: [condor]\n"},
                            {"group_vars/pool", "a: 1"},
                            {"group_vars/cern", "b: 1"},
                            {"group_vars/managers", "c: 1"},
                            {"roles/condor/defaults/main.yml", "{a: 0, b: 0, c: 0}"},
                            {"roles/condor/tasks/main.yml", kInstall},
                            {"roles/condor/templates/c.j2", "A = {{ a }} {{ b }} {{ c }}"}},
                           read),
           "c: A = 1 ? 0");
}

TEST_CASE("maps are merged only if ansible.cfg says so") {
  TestFiles files{{"roles/condor/defaults/main.yml", "m: {a: 1}"}, {"group_vars/all", "m: {b: 2}"}};
  CHECK_EQ(withTemplate(files, "A = {{ m | join }}"), "c: A = b");
  files.emplace_back("ansible.cfg", "[defaults]\r\nhash_behaviour = merge\r\n");
  CHECK_EQ(withTemplate(files, "A = {{ m | join }}"), "c: A = ab");
}

TEST_CASE("a script that is installed and then run") {
  CHECK_EQ(played({{"roles/condor/templates/s.j2",
                    "#!/bin/sh\necho 'A = {{ 1 + 1 }}' > /etc/condor/config.d/a\n"}},
                  "- template: src=s.j2 dest=/root/s.sh\n- command: bash /root/s.sh\n"),
           "s.sh from roles/condor/templates/s.j2\na: A = 2");
}

TEST_CASE("look-ups") {
  CHECK_EQ(played({{"roles/condor/templates/d/a.j2", "A = {{ lookup('file', 'n') }}"},
                   {"roles/condor/files/n", "7\n"}},
                  R"(
- template: {src: '{{ item }}', dest: "/etc/condor/config.d/{{ item | basename | regex_replace('\\.j2$', '') }}"}
  with_fileglob: ../templates/d/*.j2
- template: {src: '{{ item.src }}', dest: '/etc/condor/config.d/x{{ item.path }}'}
  with_community.general.filetree: templates/d/
- copy: {content: 'B = {{ item.0.n }}', dest: '/etc/condor/config.d/{{ item.1 }}'}
  with_subelements: [[{n: 1, to: [p, q]}], to]
)"),
           "a: A = 7\nxa.j2: A = 7\np: B = 1\nq: B = 1");
}

TEST_CASE("a role alone gives a host for each role that it offers") {
  const auto alone = [](const std::string& defaults, const std::string& text) {
    return shell::sketchOf(
        {{"tasks/main.yml", kInstall}, {"defaults/main.yml", defaults}, {"templates/c.j2", text}}, read);
  };
  CHECK_EQ(alone("{is_manager: false, is_worker: false}", "A = {{ is_manager }} {{ is_worker }}"),
           "[role-is_manager]\nc: A = True False\n[role-is_worker]\nc: A = False True");
  CHECK_EQ(alone("condor_role: execute", "A = {{ 1 if condor_role == 'submit' else 2 }}"),
           "[role-execute]\nc: A = 2\n[role-submit]\nc: A = 1");
}

TEST_CASE("an absent role takes its template through a variable") {
  CHECK_EQ(shell::sketchOf({{"site.yml", "- hosts: wn\n  roles: [x.htcondor]\n"},
                            {"group_vars/wn.yml", "{condor_template: local.j2, cm: head}"},
                            {"templates/local.j2", "CONDOR_HOST = {{ cm }}\nDAEMON_LIST = MASTER\n"}},
                           read),
           "_unknown_: CONDOR_HOST = head\nDAEMON_LIST = MASTER\nunseen: the role x.htcondor is not in the "
           "repository");
}

TEST_CASE("dependencies run first and once, and cycles end") {
  CHECK_EQ(
      withTemplate(
          {{"roles/condor/meta/main.yml", "dependencies: [{role: base, n: 1}, {role: base, n: 1}, condor]"},
           {"roles/base/defaults/main.yml", "x: 5"},
           {"roles/base/tasks/main.yml",
            "- lineinfile: path=/etc/condor/config.d/b line='B = {{ n }}'\n- include_tasks: main.yml"}},
          "A = {{ x }}"),
      "+b: B = 1\nc: A = 5");
}

}  // namespace
}  // namespace condor_policy::repository::ansible
