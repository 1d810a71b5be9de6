A playbook's hosts get their text from templates and variables.

  $ mkdir -p group_vars roles/condor/tasks roles/condor/templates roles/condor/defaults
  $ printf '[managers]\ncm.example.org\n[workers]\nwn[01:20].example.org\n' > hosts
  $ printf -- '- hosts: all\n  roles: [condor]\n' > site.yml
  $ printf 'daemons: [MASTER, STARTD]\nworklife: 20\n' > roles/condor/defaults/main.yml
  $ echo 'daemons: [MASTER, COLLECTOR, NEGOTIATOR]' > group_vars/managers.yml
  $ echo 'worklife: 45' > group_vars/workers.yml
  $ cat > roles/condor/templates/site.j2 <<'END'
  > CONDOR_HOST = {{ groups.managers | first }}
  > DAEMON_LIST = {{ daemons | join(', ') }}
  > CLAIM_WORKLIFE = {{ worklife * 60 }}
  > END
  $ cat > roles/condor/tasks/main.yml <<'END'
  > - template: src=site.j2 dest=/etc/condor/config.d/10-site
  > - copy:
  >     dest: /etc/condor/config.d/20-policy
  >     content: |
  >       START = (TotalCpus > {{ ansible_processor_vcpus }}
  >   when: "'STARTD' in daemons"
  > END
  $ condor-policy config --config . DAEMON_LIST | grep '^DAEMON_LIST\|^  on'
  DAEMON_LIST = MASTER, COLLECTOR, NEGOTIATOR
    on managers
  DAEMON_LIST = MASTER, STARTD
    on workers

A finding in a block points into the file of tasks.

  $ condor-policy lint . | grep '^roles.*error'
  roles/condor/tasks/main.yml:5:15: error: the startd will not start, since START does not parse: this '(' is never closed [expression-syntax]
