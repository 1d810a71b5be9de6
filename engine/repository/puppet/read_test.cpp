#include "engine/repository/puppet/read.h"

#include <doctest/doctest.h>

#include "engine/repository/puppet/render.h"
#include "engine/source/file_system.h"
#include "engine/source/text.h"

namespace condor_policy::repository::puppet {
namespace {

using Files = std::vector<std::pair<std::string, std::string>>;

// "name: file[text] file<source>; ...". A `?` marks a doubtful file, `~` a dormant one and `!` something
// unseen.
std::string deployed(const Files& contents, const Data& given = Data::map({})) {
  const MemoryFileSystem files(contents);
  Sources sources(files);
  std::vector<std::string> all;
  for (const Deployment& one : read(*Tree::list({"."}, sources), given)) {
    std::string line = one.name + ':';
    for (const Installation& file : one.files) {
      line += cat(' ',
                  file.taken == config::Taken::No        ? "~"
                  : file.taken == config::Taken::Unknown ? "?"
                                                         : "",
                  fileName(file.destination));
      line += file.text ? cat('[', trim(file.text->text.str()), ']') : cat('<', fileName(file.source), '>');
    }
    all.push_back(line + (one.unseen.empty() ? "" : " !"));
  }
  return join(all, "; ");
}

std::string renderedEpp(std::string_view source) {
  Output out;
  render(Data::text(source).asText(), Data::map({{"given", Data::integer(7)}}), out);
  const auto& failure = out.failure();
  return failure ? failure->message : out.asText().str();
}

std::string valueOf(std::string_view code) { return renderedEpp(cat("<%= ", code, " %>")); }

std::string fileWith(std::string_view name, std::string_view attribute) {
  return cat("file { '/etc/condor/config.d/", name, "': ", attribute, " }\n");
}

TEST_CASE("EPP has parameters, trims and loops") {
  CHECK_EQ(
      renderedEpp(
          "<%- | Optional[String] $a = 'x', Integer $given = 1, $b | -%>\n<%= $a %><%= $given %><%= $b %>"),
      "x7_unknown_");
  CHECK_EQ(
      renderedEpp("<% {a => 1, b => 2}.each |$k, $v| { -%>  \n<%= upcase($k) %> = <%= $v %>\n  <%- } -%>\n"),
      "A = 1\nB = 2\n");
  CHECK_EQ(
      renderedEpp("<% if $given > 9 { %>a<% } elsif $given == 7 { %>b<% } else { %>c<% } %><%# x %><%% %%>"),
      "b<% %>");
  CHECK_EQ(renderedEpp("<% unless true { %>a"), "this block has no closing brace");
  CHECK_EQ(renderedEpp("a<%= 1 ^ 2 %>b"), "a_unknown_b");
}

TEST_CASE("expressions have Puppet's meaning") {
  CHECK_EQ(valueOf("['RedHat' == 'redhat', 'A' in ['a'], 'dor' in 'condor', !(1 < 2 and 2 > 3), 'x' !~ /y/]"),
           "[true, true, true, true, true]");
  CHECK_EQ(valueOf("['a' or 'b', undef and 1, '4' == 4]"), "[true, false, _unknown_]");
  CHECK_EQ(valueOf("'8' * 2 + 7 / 2 - -1"), "20");
  CHECK_EQ(valueOf("'el9' ? { default => 'no', /^el(\\d)/ => \"v${1}\" }"), "v9");
  CHECK_EQ(valueOf("[a, b].map |$i, $x| { \"${x}${$i + 1}\" }.join(', ')"), "a1, b2");
  CHECK_EQ(valueOf("[1, 2, 3].filter |$x| { $x != 2 }.reduce(10) |$sum, $x| { $sum + $x }"), "14");
  CHECK_EQ(valueOf("{a => 1} + {b => [2] + 3} - a"), "{b => [2, 3]}");
  CHECK_EQ(valueOf("\"\\$(A) $(B) \\d ${given}x $given\""), "$(A) $(B) \\d 7x 7");
  CHECK_EQ(valueOf("[$given =~ Integer, $given =~ String, 'abcd'[1, -2]]"), "[true, false, bc]");
  CHECK_EQ(valueOf("$facts['os']['family'] ? { 'a' => 1, default => 2 }"), "_unknown_");
  CHECK_EQ(valueOf("$facts['os']['family'] ? { 'a' => 1, 'b' => 1 }"), "1");
}

TEST_CASE("the common functions") {
  CHECK_EQ(valueOf("join(suffix(prefix(union([a], [b, a]), 'u@'), ':1'), ' ')"), "u@a:1 u@b:1");
  CHECK_EQ(
      valueOf("[pick(undef, '', 3), str2bool('Yes'), bool2str(false, 'T', 'F'), versioncmp('8.10', '8.9')]"),
      "[3, true, F, 1]");
  CHECK_EQ(valueOf("regsubst('a.b.c', '\\.(\\w)', '-\\1', 'G')"), "a-b-c");
  CHECK_EQ(valueOf("deep_merge({a => {b => 1}}, {a => {c => 2}})['a'].join_keys_to_values('=')"),
           "[b=1, c=2]");
  CHECK_EQ(valueOf("fqdn_rand(5)"), "_unknown_");
}

TEST_CASE("heredocs") {
  CHECK_EQ(renderedEpp("<% $t = @(\"E\"/$)\n  A = ${given} \\\n   \\$(B)\n  |- E\n%><%= $t %>"),
           "A = 7 \\\n $(B)");
  CHECK_EQ(renderedEpp("<% $t = @(E)\n A = ${given}\nE\n%><%= $t %>"), " A = ${given}\n");
}

TEST_CASE("a module on its own gives a machine for each role, and keeps what is turned off") {
  const Files module = {
      {"manifests/params.pp", "class condor::params { $port = hiera('port', 9618) }"},
      {"manifests/init.pp",
       "class condor($is_worker = false, $is_manager = false, $debug = false, $host,\n"
       "$port = $condor::params::port) inherits condor::params {\n"
       "$daemons = daemons($is_worker)\n" +
           fileWith("a", "content => template(\"${module_name}/a.erb\")") +
           "if $debug { contain condor::debug } }"},
      {"manifests/debug.pp", "class condor::debug {" + fileWith("d", "content => epp('condor/d')") + "}"},
      {"lib/puppet/parser/functions/daemons.rb",
       "module Puppet::Parser::Functions\n newfunction(:daemons, :type => :rvalue) do |args|\n"
       "l = ['MASTER']\n l.push 'STARTD' if args[0]\n return l.join(' ')\n end\nend\n"},
      {"templates/a.erb", "D = <%= @daemons %> <%= @host %>:<%= port %>"},
      {"templates/d.epp", "P = <%= $condor::port %>"}};
  CHECK_EQ(deployed(module),
           "worker: a[D = MASTER STARTD _unknown_:9618] ~d[P = 9618]; manager: a[D = MASTER _unknown_:9618]");
  CHECK_EQ(deployed(module, Data::map({{"port", Data::integer(1)}, {"is_worker", Data::boolean(false)}})),
           "manager: a[D = MASTER _unknown_:1] ~d[P = 1]");
}

TEST_CASE("a parameter may name the role") {
  CHECK_EQ(deployed({{"manifests/init.pp", "class condor(Enum['cm', 'ep'] $role) {" +
                                               fileWith("a", "content => \"R = $role\"") + "}"},
                     {"README", ""}}),
           "cm: a[R = cm]; ep: a[R = ep]");
}

TEST_CASE("a class for a role goes with the main class, and an empty default is the caller's to fill") {
  CHECK_EQ(
      deployed({{"manifests/init.pp",
                 "class condor($hosts = []) {" +
                     fileWith("a", "content => inline_template('H = <%= @hosts.join %>')") + "}"},
                {"manifests/worker.pp", "class condor::worker {" + fileWith("w", "content => 'W'") + "}"}}),
      "condor::worker: a[H = _unknown_] w[W]");
}

TEST_CASE("without a hierarchy, a key that some file sets is unknown") {
  CHECK_EQ(deployed({{"modules/condor/manifests/init.pp",
                      "class condor($a = 1, $b = 1) {" + fileWith("a", "content => \"$a $b\"") + "}"},
                     {"hiera/node/n1.yaml", "condor::a: 2"},
                     {"hiera/common.yaml", "condor::b: 3"}}),
           "condor: a[_unknown_ 3]");
}

TEST_CASE("Hiera 5, with roles, profiles and module data") {
  const Files control = {
      {"manifests/site.pp", "node default { include \"role::${trusted['extensions']['pp_role']}\" }"},
      {"hiera.yaml",
       "version: 5\nhierarchy:\n- {name: n, path: 'nodes/%{trusted.certname}.yaml'}\n"
       "- {name: r, path: 'role/%{trusted.extensions.pp_role}.yaml'}\n"
       "- {name: o, paths: ['os/%{facts.os.family}.yaml', common.yaml]}"},
      {"data/role/wn.yaml", "condor::list: [w]\ncondor::a: \"%{lookup('domain')}:%{facts.ip}\""},
      {"data/os/Debian.yaml", "tmp: /x"},
      {"data/common.yaml",
       "domain: org\ntmp: /y\ncondor::a: common\ncondor::list: [c]\nlookup_options: {condor::list: {merge: "
       "unique}}"},
      {"site-modules/role/manifests/wn.pp", "class role::wn { include profile::batch, profile::other }"},
      {"site-modules/role/manifests/cm.pp", "class role::cm { include profile::batch }"},
      {"site-modules/profile/manifests/batch.pp",
       "class profile::batch { class { 'condor': c => lookup('tmp', String) } }"},
      {"modules/condor/hiera.yaml", "version: 5\nhierarchy: [{name: c, path: common.yaml}]"},
      {"modules/condor/data/common.yaml", "condor::a: module\ncondor::b: module"},
      {"modules/condor/manifests/init.pp", "class condor($a, $b = 1, $c = 1, $list = []) {" +
                                               fileWith("a", "content => \"$a $b $c $list\"") + "}"}};
  CHECK_EQ(deployed(control),
           "wn: a[org:_unknown_ module _unknown_ [w, c]]; role::cm: a[common module _unknown_ [c]]");
}

TEST_CASE("Hiera 3 classifies nodes") {
  CHECK_EQ(deployed({{"manifests/site.pp", "hiera_include('classes')"},
                     {"hiera.yaml",
                      ":hierarchy:\n- 'node/%{::fqdn}'\n- common\n:yaml:\n  :datadir: /etc/puppet/hieradata"},
                     {"hieradata/node/n1.org.yaml", "classes: [condor]\nkeys: {b: 2}\nsecret: ENC[PKCS7,x]"},
                     {"hieradata/common.yaml", "classes: [ntp]\nkeys: {a: 1}"},
                     {"modules/condor/manifests/init.pp",
                      "class condor {" +
                          fileWith("a", "content => \"${hiera_hash('keys')} ${hiera('secret')}\"") + "}"}}),
           "n1.org: a[{a => 1, b => 2} _unknown_]");
}

TEST_CASE("Puppet 2.7 has dynamic scope and node inheritance") {
  CHECK_EQ(
      deployed(
          {{"manifests/site.pp",
            "import 'roles.pp'\nnode base { $zone = 'z' }\nnode 'a', 'b' inherits base { include role-wn }\n"
            "node c inherits base { include condor }"},
           {"manifests/roles.pp", "class role-wn { $isWorker = true include condor }"},
           {"modules/condor/files/w", ""},
           {"modules/condor/manifests/init.pp",
            "class condor {" + fileWith("a", "content => $zone") + "if $isWorker {" +
                fileWith("w", "source => 'puppet:///modules/condor/w'") + "} }"}}),
      "a: a[z] w<w>; c: a[z]");
}

std::string deployedBy(const std::string& body) {
  return deployed(
      {{"manifests/init.pp",
        "class condor {" + body +
            "}\ndefine condor::knob($value = 0, $to = 'k') {\n"
            "concat::fragment { $title: target => $to, content => \"$name = $value\", order => $value } }"},
       {"files/d/x", ""},
       {"files/d/y", ""}});
}

TEST_CASE("facts choose between alternatives") {
  const std::string a = fileWith("a", "content => 'A'");
  const std::string b = fileWith("b", "content => 'B'");
  const std::string knob = "condor::knob { []: } if true { condor::knob { 'K': to => '/x' } }";
  CHECK_EQ(deployedBy(knob + "if $::osfamily == 'x' {" + a + "} else {" + b + "}"),
           "condor-1: a[A]; condor-2: b[B]");
  CHECK_EQ(deployedBy(knob + a + "if !defined(File['/etc/condor/config.d/b']) {" + b + "}"),
           "condor: a[A] b[B]");
  CHECK_EQ(deployedBy(knob + a + "if $::gpu {" + b + "}"), "condor: a[A] ?b[B]");
  CHECK_EQ(deployedBy(knob + a + "case $::os { default: { fail('no') } 'x': {" + b + "} }"),
           "condor: a[A] b[B]");
  CHECK_EQ(
      deployedBy(
          knob +
          fileWith("a",
                   "source => [\"puppet:///modules/condor/d/$::fqdn\", 'puppet:///modules/condor/d/x']")),
      "condor-1: a<x>; condor-2: a<y>");
  CHECK_EQ(
      deployedBy(knob +
                 "file { '/etc/condor/config.d': recurse => true, source => 'puppet:///modules/condor/d' }"),
      "condor: x<x> y<y>");
  CHECK_EQ(deployedBy(knob + a + fileWith("b", "source => 'puppet:///site/b'")), "condor: a[A] !");
  CHECK_EQ(deployedBy(knob + "file { '/opt/x': source => 'puppet:///modules/condor/d/x' }" +
                      fileWith("l", "ensure => link, target => '/opt/x'")),
           "condor: x<x> l<x>");
}

TEST_CASE("fragments, lines, defined types and resource defaults") {
  CHECK_EQ(deployedBy("concat { 'k': path => '/etc/condor/config.d/k' } Condor::Knob { value => 5 }\n"
                      "file_line { 'l': path => '/etc/condor/config.d/k', line => 'L = 1' }\n"
                      "condor::knob { 'A': } -> Service['condor'] create_resources('condor::knob', { 'B' => "
                      "{ value => 2 } })"),
           "condor: k[B = 2] k[A = 5] k[L = 1]");
}

TEST_CASE("circles end") {
  CHECK_EQ(
      deployed({{"manifests/init.pp", "class condor inherits condor {" + fileWith("a", "content => 'A'") +
                                          "condor::r { x: } }\n"
                                          "define condor::r { condor::r { [a, b]: } }"},
                {"README", ""}}),
      "condor: a[A] !");
}

}  // namespace
}  // namespace condor_policy::repository::puppet
