#include <doctest/doctest.h>

#include "engine/repository/shell/packages.h"
#include "engine/repository/shell/render.h"
#include "engine/repository/shell/script.h"
#include "engine/repository/shell/testing.h"

namespace condor_policy::repository::shell {
namespace {

// $F is the file `f` in config.d.
std::string written(const std::string& script, TestFiles files = {}) {
  files.emplace_back("setup.sh", "F=/etc/condor/config.d/f\n" + script);
  return sketchOf(files, [](const Tree& tree, const Data& given) { return readScripts(tree, given); });
}

TEST_CASE("here-documents") {
  CHECK_EQ(written("N=4\ncat > $F <<EOF\nA = $N \\$(B) $(C) `d` \"$U\"\nEOF\n"), "f: A = 4 $(B) ? ? \"?\"");
  CHECK_EQ(written("cat <<'EOF' >$F\nA = $N $(B) \\\n c\nEOF"), "f: A = $N $(B) \\\n c");
  CHECK_EQ(written("sudo tee -a $F <<-END >/dev/null\r\n\tA = 1\r\n\tEND\r\n"), "+f: A = 1");
  CHECK_EQ(written("T=$(cat <<EOF\nA = 1\nB = 2\nEOF\n)\necho \"$T\" > $F"), "f: A = 1\nB = 2");
}

TEST_CASE("echo, printf and groups") {
  CHECK_EQ(written("echo A = 0 > $F; echo 'A = 1' > $F && echo -e \"B = *\\nC = 3\" >> $F"),
           "f: A = 1\nB = *\nC = 3");
  CHECK_EQ(written("{ printf '%s = %d\\n' A 1 B 2; echo no >&2; } > $F 2>/dev/null"), "f: A = 1\nB = 2");
  CHECK_EQ(written("sudo bash -c \"echo 'A = 1' >> $F\""), "+f: A = 1");
}

TEST_CASE("variables") {
  CHECK_EQ(written(": ${M:=8}; E=; echo \"A = ${N:-4} $((M * 2 + 1)) ${E:-x} ${E-y}. ${U:-} ${M:+z}\" > $F"),
           "f: A = 4 17 x . ? z");
  CHECK_EQ(written("H=a.b.c; L=(x y); L+=(z); echo \"A = ${H%%.*} ${H#*.} ${H//./-} ${L[@]} ${#L[@]}\" > $F"),
           "f: A = a b.c a-b-c x y z 3");
  CHECK_EQ(written("N=1; if [ -n \"$U\" ]; then N=2; fi; echo A = $N > $F"), "f: A = ?");
  CHECK_EQ(written("N=1; if [ -z \"$U\" ]; then N=2; exit 1; fi; echo A = $N > $F"), "f: A = 1");
}

TEST_CASE("conditions and loops") {
  CHECK_EQ(written("echo A = 1 > $F; if grep -q x y; then echo B = 1 >> $F; else echo B = 2 >> $F; fi"),
           "f: A = 1\n<B = 1\n|B = 2\n>");
  CHECK_EQ(written("R=cm; case $R in wn) echo A = 1;; c*|x) echo A = 2;; esac > $F"),
           "f: A = 2\n\n~A = 1\n>");
  CHECK_EQ(written("for i in {1..2} $(seq 3 3); do [[ $i == 2 ]] && continue; echo A$i = 1; done > $F"),
           "f: A1 = 1\nA3 = 1");
  CHECK_EQ(written("i=0; while read l; do echo A = $i >> $F; i=$((i+1)); done < x"), "?+f: A = ?");
  CHECK_EQ(written("put() { local k=$1; [ -f /x ] && return; echo \"$k = $2\" >> $F; }\nput A 1"),
           "?+f: A = 1");
}

TEST_CASE("files of the repository") {
  const TestFiles files = {{"conf/a.in", "A = @HOST@\nB = ${N}\n#C = 1\n"}, {"lib.sh", "export N=4"}};
  CHECK_EQ(written("install -m 644 \"$(dirname $0)\"/conf/* /etc/condor/config.d", files),
           "a.in from conf/a.in");
  CHECK_EQ(
      written(". ./lib.sh; envsubst < conf/a.in | sed -e \"s|@HOST@|$H|\" -e '/^#C/s/#\\(.\\)/\\1\\1/' > $F",
              files),
      "f: A = ?\nB = 4\nCC = 1");
  CHECK_EQ(written("cp conf/a.in $F; [ \"$H\" ] && sed -i 's/@HOST@/x/;/^B/d' $F", files),
           "f: A = ?\n<B = ${N}\n>#C = 1");
  CHECK_EQ(
      written("curl -so $F https://example.org/x; echo A = 1 > $F.2"),
      "f.2: A = 1\nunseen: setup.sh fills /etc/condor/config.d/f with text that is not in the repository");
}

TEST_CASE("the environment counts only for daemons") {
  CHECK_EQ(written("export _condor_A=1; condor_q"), "");
  CHECK_EQ(written("if [ $U ]; then _condor_A=1 condor_master; else _condor_A=2 condor_master; fi"),
           "_condor_A=?");
  CHECK_EQ(written("export _condor_A=1; _CONDOR_B=2 exec /usr/sbin/condor_master -f"),
           "_CONDOR_B=2\n_condor_A=1");
}

TEST_CASE("a spec file's packages are machines") {
  const std::string spec = R"(Name: site
Source1: https://example.org/all.conf
%global dir %{_sysconfdir}/condor/config.d
%install
install -m 644 %{SOURCE1} %{buildroot}%{dir}/00-all
%if 0%{?rhel} > 8
echo 'A = %{name}' >> $RPM_BUILD_ROOT%{dir}/10-wn
%endif
cp cm.conf %{buildroot}/%{dir}/10-cm
%files
%config(noreplace) %{dir}/00-*
%files wn
%{dir}/10-wn
%files -n head
%{dir}/10-cm
)";
  CHECK_EQ(sketchOf({{"rpm/a.spec", spec}, {"rpm/all.conf", ""}, {"cm.conf", ""}}, readPackages),
           "[site-wn]\n00-all from rpm/all.conf\n?+10-wn: A = site\n[head]\n00-all from rpm/all.conf\n10-cm "
           "from cm.conf");
}

TEST_CASE("a Makefile's install targets are machines") {
  const std::string rules =
      "ETC ?= /etc\nD := $(ETC)/condor/config.d\nall:\n\tcp b $(D)\n"
      "install: all\n\t@for f in a; do \\\n\t$(INSTALL) $$f $(DESTDIR)${D}; done\n";
  CHECK_EQ(sketchOf({{"Makefile", rules}, {"a", ""}, {"b", ""}}, readPackages), "a from a");
}

TEST_CASE("lines that are added to the package's root file are not all of it") {
  CHECK_EQ(written("echo A = 1 >> /etc/condor/condor_config"),
           "+condor_config: A = 1\nunseen: the rest of /etc/condor/condor_config is not in the repository");
}

TEST_CASE("a template for j2") {
  CHECK_EQ(written("j2 t > $F", {{"t", "A = {{ x }}\n{% if y %}B = 1\n{% endif %}"}}), "f: A = ?\n<B = 1\n>");
}

TEST_CASE("a function may get more words than a hole shows") {
  CHECK_EQ(written("put() { echo \"$1 = $2\" >> $F; }; put $U; put A"), "+f: ? = ?\nA =");
}

TEST_CASE("endless scripts are given up") {
  CHECK_NE(written("echo A = 1 > $F; f() { f; f; }; f").find("too long or too deep"), std::string::npos);
  CHECK_NE(written("echo A = 1 > $F; x=a; while true; do x=$x$x; done").find("too long or too deep"),
           std::string::npos);
}

TEST_CASE("templates for envsubst") {
  Output out;
  render(madeAt("A = $N ${N} ${U:-${N}} $U @N@ $(K) $ENV(N) $$(M) a@b@c"),
         Data::map({{"N", Data::integer(4)}}), out);
  CHECK_EQ(sketchOf(out.asConfig()), "A = 4 4 4 ? 4 $(K) $ENV(N) $$(M) a@b@c");
}

}  // namespace
}  // namespace condor_policy::repository::shell
