A Puppet module gives a host for each of its roles, with the values of its defaults.

  $ mkdir -p module/manifests module/templates && cd module
  $ cat > manifests/init.pp <<'END'
  > class htcondor ($is_worker = false, $is_manager = false, $managers = ['cm.example.org'], $cores = 8) {
  >   file { '/etc/condor/config.d/10-pool': content => template('htcondor/pool.erb') }
  >   if $is_worker { file { '/etc/condor/config.d/20-worker': content => epp('htcondor/worker.epp') } }
  >   file { '/etc/rsyslog.d/condor.conf': content => template('htcondor/rsyslog.conf.erb') }
  > }
  > END
  $ cat > templates/pool.erb <<'END'
  > CONDOR_HOST = <%= @managers.join(', ') %>
  > <% if @is_manager -%>
  > use ROLE : CentralManager
  > <% end -%>
  > END
  $ cat > templates/worker.epp <<'END'
  > use ROLE : Execute
  > NUM_CPUS = <%= $htcondor::cores * 2 %>
  > <% if $facts['is_virtual'] { -%>
  > START = (Cpus > 1) &&
  > <% } -%>
  > END
  $ echo 'local3.* /var/log/condor.log' > templates/rsyslog.conf.erb
  $ condor-policy config --config . NUM_CPUS | grep '^NUM_CPUS ='
  NUM_CPUS = 16

A fault in a branch that a fact decides is found, at its line in the template.

  $ condor-policy lint --format json . | jq -r '.findings[] | select(.severity == "error") | "\(.file):\(.line)"'
  templates/worker.epp:4

In a control repository, Hiera outranks the defaults.

  $ cd .. && mkdir -p control/modules control/manifests control/data && mv module control/modules/htcondor && cd control
  $ echo "node /^wn/ { class { 'htcondor': is_worker => true } }" > manifests/site.pp
  $ printf 'version: 5\nhierarchy:\n- {name: all, path: common.yaml}\n' > hiera.yaml
  $ echo 'htcondor::cores: 32' > data/common.yaml
  $ condor-policy config --config . NUM_CPUS | grep '^NUM_CPUS ='
  NUM_CPUS = 64
