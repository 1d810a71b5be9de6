Config inside other files is read, and the text around it is not. The settings have one misspelt name.

  $ check() { condor-policy lint "$1" 2>&1 | grep -E ': (error|warning): ' | sed -E 's/: (error|warning): .* \[/ [/'; }
  $ value() { condor-policy config --config "$1" NUM_CPUS | grep '^NUM_CPUS'; }
  $ settings() { printf "$1%s\n" 'CONDOR_HOST = cm.example.org' 'MAX_JOBS_RUNING = 10' "NUM_CPUS = ${2:-8}"; }
  $ heredoc() { echo "$1 <<'EOF'"; settings; echo EOF; }
  $ site=/etc/condor/config.d/50-site
  $ mkdir kickstart ssh stdin batch jinja stack butane map loop ini format parts long

Scripts in a kickstart file, over ssh, in a batch job and in a template.

  $ { printf 'lang en_US\n%%post\n'; heredoc "cat > $site"; echo %end; } > kickstart/node.ks
  $ heredoc "ssh -p 22 root@\$1 'cat > $site'" > ssh/push.sh
  $ heredoc "install -m 644 /dev/stdin $site" > stdin/setup.sh
  $ { echo '#!/bin/bash'; heredoc "cat > $site"; } > batch/pilot.sbatch
  $ { printf '#!/bin/sh\necho {{ greeting }}\n'; heredoc "cat > $site"; } > jinja/setup.sh.j2
  $ for each in kickstart ssh stdin batch jinja; do check $each; done
  kickstart/node.ks:5:1 [knob-typo]
  ssh/push.sh:3:1 [knob-typo]
  stdin/setup.sh:3:1 [knob-typo]
  batch/pilot.sbatch:4:1 [knob-typo]
  jinja/setup.sh.j2:5:1 [knob-typo]

CloudFormation and Butane.

  $ { printf 'UserData:\n  Fn::Base64: !Sub |\n'; sed 's/^/    /' batch/pilot.sbatch; } > stack/stack.yaml
  $ { printf 'storage:\n files:\n - path: %s\n   contents:\n    inline: |\n' $site; settings '     '; } > butane/node.bu
  $ check stack; check butane
  stack/stack.yaml:6:5 [knob-typo]
  butane/node.bu:7:6 [knob-typo]

A ConfigMap as a template. A change to the play's variable reaches it.

  $ { printf 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: pool\ndata:\n  site: |\n'; settings '    ' '{{ cpus }}'; } > map/map.yaml.j2
  $ check map
  map/map.yaml.j2:8:5 [knob-typo]
  $ printf -- '- hosts: all\n  vars: {cpus: 4}\n  tasks:\n  - k8s: {template: map.yaml.j2}\n' > map/site.yml
  $ cp -r map changed && sed -i 's/cpus: 4/cpus: 6/' changed/site.yml
  $ condor-policy diff map changed | grep -A2 NUM_CPUS
  NUM_CPUS on site
    - 4    (map/map.yaml.j2:9, from cpus at map/site.yml:2)
    + 6    (changed/map.yaml.j2:9, from cpus at changed/site.yml:2)

The items of a loop keep their places, and ini_file writes settings.

  $ { printf -- '- hosts: all\n  tasks:\n  - lineinfile: {path: %s, line: "{{ item }}"}\n    loop:\n' $site; settings '    - '; } > loop/site.yml
  $ check loop
  loop/site.yml:6:7 [knob-typo]
  $ printf -- '- hosts: all\n  tasks:\n  - ini_file: {path: %s, option: NUM_CPUS, value: 8}\n' $site > ini/site.yml
  $ value ini
  NUM_CPUS = 8

Python's placeholders are holes.

  $ { settings '' '{cpus}'; echo 'MEMORY = %(memory)s'; } > format/condor_config.template
  $ check format
  format/condor_config.template:2:1 [knob-typo]

One part of a merged cloud-config may use a macro that another sets.

  $ part() { printf '#cloud-config\nmerge_type: list(append)\nwrite_files:\n- path: %s\n  content: |\n    %s\n' "$@"; }
  $ part $site 'MANAGER_IP=10.0.0.1' > parts/base.yaml
  $ part $site-ccb 'CCB_ADDRESS = $(MANAGER_IP)' > parts/ccb.yaml
  $ check parts

A playbook that passes the limit before it writes any config is named.

  $ cat > long/site.yml <<'EOF'
  > - hosts: all
  >   tasks:
  >   - script: condor.sh
  >     loop: [1, 2, 3, 4, 5, 6, 7]
  > EOF
  $ printf '#!/bin/sh\n# condor %0900000d\n' 0 > long/condor.sh
  $ settings | grep -v RUNING > long/condor_config
  $ condor-policy lint long 2>&1 | grep -o 'its tasks pass the limit of [0-9]* steps' | sort -u
  its tasks pass the limit of 5000000 steps
