#include "engine/repository/chef/read.h"

#include <doctest/doctest.h>

#include "engine/source/file_system.h"
#include "engine/source/text.h"

namespace condor_policy::repository::chef {
namespace {

// "name: file[text or source]; ...". A `?` marks a doubtful file.
std::string converged(std::vector<std::pair<std::string, std::string>> contents) {
  contents.insert(
      contents.end(),
      {{"c/metadata.rb", "name 'htcondor'\nversion '1.0.0'\n"},
       {"c/attributes/default.rb",
        "default['condor']['host'] = 'cm'\ndefault[:condor][:list] = %w(A)\ndefault['condor']['list'] << "
        "'B'\n"
        "case node['platform']\nwhen 'debian'\n default['condor']['dir'] = '/a'\nend\n"},
       {"c/templates/default/10.conf.erb",
        "H = <%= node['condor']['host'] %> <%= @port %> <%= node['condor']['dir'] %><%= node['condor']['x'] "
        "%>\n"
        "  <% node[:condor][:list].each do |one| %>\n<%= one %> = 1\n  <% end %>\n"},
       {"c/files/w", ""},
       {"c/recipes/default.rb",
        "package 'condor'\ntemplate '/etc/condor/config.d/10.conf' do\n  mode 0644\n  variables(port: 1)\n"
        "  notifies :restart, 'service[condor]'\nend\n"},
       {"c/recipes/worker.rb",
        "include_recipe 'htcondor'\nnode.default['condor']['host'] = 'w'\n"
        "cookbook_file '/etc/condor/config.d/20' do\n  source 'w'\n  only_if { node['gpu'] }\nend\n"}});
  const MemoryFileSystem files(contents);
  Sources sources(files);
  std::vector<std::string> all;
  for (const Deployment& one : read(*Tree::list({"."}, sources), Data::map({}))) {
    all.push_back(one.name + ':');
    for (const Installation& file : one.files) {
      all.back() += cat(file.taken == config::Taken::Yes ? " " : " ?", fileName(file.destination), '[',
                        trim(file.text ? file.text->text.str() : file.source), ']');
    }
  }
  return join(all, "; ");
}

TEST_CASE("a recipe that no other includes is a machine, and templates see the last attributes") {
  CHECK_EQ(converged({}),
           "htcondor::worker: 10.conf[H = w 1 _unknown__unknown_\nA = 1\nB = 1] ?20[c/files/w]");
}

TEST_CASE("a role outranks the cookbook's defaults") {
  const std::string expected = "ep: 10.conf[H = r 1 /b_unknown_\nA = 1\nB = 1] ?20[c/files/w]";
  CHECK_EQ(
      converged(
          {{"roles/ep.json",
            R"({"run_list": ["recipe[htcondor::worker]"], "default_attributes": {"condor": {"host": "r", "dir": "/b"}}})"}}),
      expected);
  CHECK_EQ(converged({{"roles/ep.rb",
                       "run_list 'recipe[htcondor::worker]'\noverride_attributes(\n  'condor' => { :host => "
                       "'r', dir: '/b' }\n)\n"}}),
           expected);
}

}  // namespace
}  // namespace condor_policy::repository::chef
