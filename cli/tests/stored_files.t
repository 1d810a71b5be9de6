What users stored with an earlier release opens whole. A project file may be indented with tabs.

  $ printf 'use ROLE : Execute\nSITE_A = 1\nSITE_B = 2\n' > node.conf
  $ opens() { printf -- "$1" > .condor-policy.yaml; condor-policy lint --format json | jq -c '[.hosts[].name, .findings[].knob]'; }
  $ opens 'hosts:\n\tep:\n\t\tfiles:\n\t\t\t-\tnode.conf\n\t\n\t# ours\nknobs: SITE_A\n'
  ["ep","SITE_B"]
  $ opens '\t\r\nhosts:\r\n  ep:\r\n  - \tnode.conf\r\n'
  ["ep","SITE_A","SITE_B"]

Spare commas and a preamble are passed over, and commas in quotes are kept.

  $ opens 'hosts: {"a,,b": [node.conf,,]}\nknobs: [, SITE_A,, SITE_B]\n'
  ["a,,b"]
  $ opens '%%YAML 1.3\n%%OTHER\n---\nhosts: {ep: node.conf}\nknobs: SITE_*\n'
  ["ep"]
  $ rm .condor-policy.yaml

A baseline accepts a finding that has moved to another rule, or whose line ends in a template's tag.

  $ printf 'use ROLE : Execute\nSLOT_REQUIREMENTS_CLAUSES = a\nRANKK = {%% if x %%}1{%% else %%}2{%% endif %%}\n' > node.conf.j2
  $ cat > stored.json <<'END'
  > {"baseline_version":1,"findings":[{"file":"node.conf.j2","rule":"knob-typo","knob":"RANKK","fingerprint":"91057c3892492272c079d63efb8501e8"},{"file":"node.conf.j2","rule":"unused-setting","knob":"SLOT_REQUIREMENTS_CLAUSES","fingerprint":"e197431177321084ba9bb6b47013a514"}]}
  > END
  $ left() { condor-policy lint --format json "$@" | jq -c '[.findings[].rule]'; }
  $ left --baseline stored.json node.conf.j2
  []
  $ sed -i 's/}1{/}3{/' node.conf.j2; left --baseline stored.json node.conf.j2
  ["knob-typo"]

It accepts one whose line Jinja joins to the next.

  $ printf 'use ROLE : Execute\nRANKK = {%% if x %%}1{%% endif %%}\nSTART = True\n' > joined.conf.j2
  $ echo '{"baseline_version":1,"findings":[{"file":"joined.conf.j2","fingerprint":"d4bff3bdac1e78a107d8ece92fb99e09"}]}' > stored.json
  $ left --select knob-typo joined.conf.j2; left --select knob-typo --baseline stored.json joined.conf.j2
  ["knob-typo"]
  []

A comment accepts a finding that has moved to another rule.

  $ printf 'use ROLE : Execute\n# condor-policy: ignore unused-setting\nSLOT_REQUIREMENTS_CLAUSES = a\n' > node.conf
  $ left node.conf
  []
